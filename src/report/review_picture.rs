//! One small animation of a change: before, after and the difference, side by side and labelled.

use std::path::Path;

use super::{OFF_COLOR, off_mask};
use crate::{
    base::{Pixmap, Raster, Rect, Result, Rgba, Side, Sides, Size, Time, multiply},
    compare::{comparison::Comparison, mismatch::Mismatch, pixels},
    encode::{self, Settings},
    output::{Target, ours::REVIEW_CHUNK},
    pipeline::{Animation, View},
    sprite::text_cell,
};

const LABELS: [&str; 3] = ["before", "after", "difference"];
/// Art is enlarged to about this many pixels a side. Of larger art, this much around the difference is shown.
const PANEL_SIDE: u32 = 256;
const MOST_ZOOM: u32 = 8;
/// Of a difference that is wider or higher than this, only every so many pixels are shown.
const LARGEST_PANEL_SIDE: u32 = 480;
/// The most moments that are shown, and how many come before the first bad one if not all fit.
const MOST_MOMENTS: usize = 60;
const LEAD_IN: usize = 5;
/// A longer hold would look as if the picture had stopped.
const LONGEST_HOLD_MILLIS: u64 = 2_000;
/// Around and between the panels.
const GAP: u32 = 6;
const LABEL_HEIGHT: u32 = 14;
/// The side of a square of the pattern behind transparent pixels.
const CHECK_SIDE: u32 = 8;
const CHECK_COLORS: [Rgba; 2] = [Rgba::new(138, 143, 153, 255), Rgba::new(163, 168, 177, 255)];
const PAGE_COLOR: Rgba = Rgba::new(32, 34, 44, 255);
const DIFFERENCE_BACKGROUND: Rgba = Rgba::new(16, 18, 22, 255);
/// What matches is shown this faintly in the difference: the alpha is divided by it.
const FADE: u8 = 4;

/// Writes the animation as an APNG.
pub(super) fn write(comparison: &Comparison, mismatch: &Mismatch, path: &Path) -> Result<()> {
    let from = if mismatch.frames.len() <= MOST_MOMENTS { 0 } else { mismatch.first_frame().saturating_sub(LEAD_IN) };
    let mut readers = comparison.readers()?;
    let mut layout = None;
    let mut frames = Vec::new();
    for moment in comparison.moments().skip_while(|moment| moment.frames.end <= from).take(MOST_MOMENTS) {
        readers.show(moment.pictures)?;
        let pictures = Sides::from_fn(|side| moment.pictures[side].map(|_| readers.pictures()[side]));
        let sizes = readers.pictures().map(|picture| picture.size().rect());
        let layout =
            layout.get_or_insert_with(|| PanelLayout::new(sizes.expected.union(sizes.actual), mismatch.region));
        let mask = pictures.both().map(|pictures| off_mask(pictures, comparison.rules()).0);
        let hold = (moment.end - moment.start).min(Time::from_millis(LONGEST_HOLD_MILLIS));
        frames.push((layout.draw(pictures, mask.as_ref())?, hold));
    }
    let plan = Animation::of_frames(frames, &View::default())?.plan()?;
    let setup = plan.setup(Settings::default());
    let target = Target::File { path: path.into(), chosen: false };
    let writer = encode::apng(&target, &setup, vec![(REVIEW_CHUNK, Vec::new())])?;
    plan.write(vec![writer], &setup, &|_| Ok(()))?;
    Ok(())
}

/// Which pixels of the canvas a panel shows, and how large.
struct PanelLayout {
    shown: Rect,
    /// A pixel is this many across, or else `shrink` pixels share one. One of the two is 1.
    zoom: u32,
    shrink: u32,
}

impl PanelLayout {
    fn new(canvas: Rect, difference: Rect) -> Self {
        let longest = |rect: Rect| rect.size().width.max(rect.size().height).max(1);
        let mut shown = canvas.union(difference);
        if longest(shown) > LARGEST_PANEL_SIDE && !difference.is_empty() {
            let spare = |side: u32| (PANEL_SIDE.saturating_sub(side) / 2) as i32;
            let x = spare(difference.size().width);
            let y = spare(difference.size().height);
            shown = shown.intersection(pixels::grown(difference, x, y));
        }
        let zoom = (PANEL_SIDE / longest(shown)).clamp(1, MOST_ZOOM);
        Self { shown, zoom, shrink: longest(shown).div_ceil(LARGEST_PANEL_SIDE) }
    }

    /// One frame. A side that has no picture has an empty panel.
    fn draw(&self, pictures: Sides<Option<&Raster>>, mask: Option<&Pixmap>) -> Result<Pixmap> {
        let scaled = |side: u32| side.div_ceil(self.shrink) * self.zoom;
        let panel = Size::new(scaled(self.shown.size().width), scaled(self.shown.size().height));
        let mut labels = Vec::new();
        for label in LABELS {
            labels.push(text_cell(label)?.to_pixmap()?);
        }
        let column = labels.iter().map(|label| label.size().width).fold(panel.width, u32::max) + GAP;
        let size = Size::new(GAP + column * LABELS.len() as u32, LABEL_HEIGHT + panel.height + 2 * GAP);
        let mut page = Pixmap::from_fn(size, |_, _| PAGE_COLOR);
        let left = |index: usize| (GAP + column * index as u32) as i32;
        for (index, label) in labels.iter().enumerate() {
            page.paste(&Pixmap::from_fn(label.size(), |x, y| over(PAGE_COLOR, label[(x, y)])), left(index), GAP as i32);
        }

        let top = (GAP + LABEL_HEIGHT) as i32;
        let parts = pictures.map(|picture| picture.map(|picture| self.part_of(picture)));
        let source = |x: u32, y: u32| (x / self.zoom * self.shrink, y / self.zoom * self.shrink);
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            let Some(part) = &parts[side] else { continue };
            let check = |x: u32, y: u32| CHECK_COLORS[((x / CHECK_SIDE + y / CHECK_SIDE) % 2) as usize];
            page.paste(&Pixmap::from_fn(panel, |x, y| over(check(x, y), part[source(x, y)])), left(index), top);
        }
        if let Some((mask, actual)) = mask.zip(parts.actual) {
            let faded = |color: Rgba| over(DIFFERENCE_BACKGROUND, Rgba { a: color.a / FADE, ..color });
            let mut difference = Pixmap::from_fn(panel, |x, y| faded(actual[source(x, y)]));
            self.mark(&mask.cropped(self.shown), &mut difference);
            page.paste(&difference, left(LABELS.len() - 1), top);
        }
        Ok(page)
    }

    fn part_of(&self, picture: &Raster) -> Pixmap {
        let inside = self.shown.intersection(picture.size().rect());
        picture.to_pixmap(inside, 1).cropped(self.shown.shifted(-inside.left, -inside.top))
    }

    /// Marks every pixel that is off, so that shrinking loses none.
    fn mark(&self, mask: &Pixmap, panel: &mut Pixmap) {
        let dot = Pixmap::from_fn(Size::new(self.zoom, self.zoom), |_, _| OFF_COLOR);
        let scaled = |position: usize| (position as u32 / self.shrink * self.zoom) as i32;
        for y in mask.size().rect().rows() {
            for (x, _) in mask.row(y).iter().enumerate().filter(|(_, color)| color.a > 0) {
                panel.paste(&dot, scaled(x), scaled(y));
            }
        }
    }
}

/// A colour laid over an opaque one.
fn over(below: Rgba, above: Rgba) -> Rgba {
    let alpha = above.a;
    let mix = |below: u8, above: u8| multiply(above, alpha).saturating_add(multiply(below, 255 - alpha));
    Rgba::new(mix(below.r, above.r), mix(below.g, above.g), mix(below.b, above.b), 255)
}
