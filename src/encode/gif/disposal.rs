//! Plans how pixels become transparent again.
//!
//! A GIF image can only paint. To erase, it asks for its whole rectangle to be cleared after it has shown, and the next
//! image must paint again whatever stays there. If that image erases too, its own rectangle is as large, and so on: a
//! bird over still scenery would repeat the scenery in every frame. So a frame's time may be split between two
//! images. The first paints and is kept. The second paints nothing, and covers only what is about to vanish.
//!
//! Some sites limit the number of images. So one plan is made with splits and one without, and the first is used only
//! if it saves much.

use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::clock::{GifClock, SHORTEST_DELAY};
use crate::{
    base::{Pixmap, Raster, Rect, Result, lock, unlock},
    encode::{Commit, Encoder, Frame, FrameChoice, FrameSupply, Needs, Setup, delta::is_shown, shown::ShownFrames},
};

/// The bytes of an image's control block and descriptor, and of the shortest image data.
const IMAGE_OVERHEAD: usize = 23;
/// The cost of repainting is judged by one row in this many.
const ROW_STEP: usize = 4;
/// Splits must save this many bytes, and this share of the file.
const LEAST_SAVING: usize = 10_000;
const LEAST_SHARE_SAVED: f64 = 0.25;

/// Where one frame paints, and what it erases afterward.
#[derive(Clone, Copy, Default)]
pub(super) struct DisposalChoice {
    /// What the frame before left transparent.
    pub cleared_before: Rect,
    /// The rectangle of its image. It holds every pixel that must be painted.
    pub rect: Rect,
    pub erasure: Erasure,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Erasure {
    #[default]
    None,
    /// The image's own rectangle is cleared.
    Own,
    /// A second image takes the end of the frame's time, and clears this.
    Separate(Rect),
}

/// The disposal of each frame that is stored, in order of frame.
#[derive(Default)]
pub(super) struct DisposalPlan(Vec<(usize, DisposalChoice)>);

impl DisposalPlan {
    /// Looks through every frame. It is needed only where frames may have transparent pixels.
    pub fn new(setup: &Setup, shown: &ShownFrames, supply: &dyn FrameSupply) -> Result<Self> {
        let splitting = DisposalPlanner { may_split: !setup.settings.keep_duplicates, ..DisposalPlanner::default() };
        let planners = Mutex::new([DisposalPlanner::default(), splitting]);
        let survey = DisposalSurvey { setup, clock: GifClock::new(&setup.timeline), shown, planners };
        supply.feed(&survey)?;
        let [whole, split] = unlock(survey.planners).map(|planner| planner.finish(setup));
        let saving = whole.bytes.saturating_sub(split.bytes);
        let saves_much = saving >= LEAST_SAVING && saving as f64 >= LEAST_SHARE_SAVED * whole.bytes as f64;
        Ok(if saves_much { split.plan } else { whole.plan })
    }

    /// `None` for a frame that repeats the one before, and is merged into it.
    pub fn of(&self, frame: usize) -> Option<DisposalChoice> {
        let position = self.0.binary_search_by_key(&frame, |&(frame, _)| frame).ok()?;
        Some(self.0[position].1)
    }
}

/// Hands the frames to the planners, in order.
struct DisposalSurvey<'a> {
    setup: &'a Setup,
    clock: GifClock,
    shown: &'a ShownFrames,
    planners: Mutex<[DisposalPlanner; 2]>,
}

/// What the planner needs to know of a frame.
#[derive(Clone)]
struct FrameChanges {
    number: usize,
    picture: Arc<Raster>,
    /// About the bytes of the pixels that it changes.
    bytes: usize,
    /// In centiseconds, with those of any frames that repeat it.
    delay: u64,
    /// Around the pixels that it shows and the frame before does not, or not in the same colour.
    painted: Rect,
    /// Around the pixels that the frame before shows and it does not.
    erased: Rect,
}

impl DisposalSurvey<'_> {
    fn in_order<'a>(&'a self, step: impl FnMut(&mut DisposalPlanner) + Send + 'a) -> Commit<'a> {
        Box::new(move || {
            lock(&self.planners).iter_mut().for_each(step);
            Ok(())
        })
    }
}

impl Encoder for DisposalSurvey<'_> {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        if self.setup.palette.is_some() { 1 } else { 4 }
    }

    fn frames(&self) -> FrameChoice {
        self.shown.choice()
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let delay = self.clock.delay(frame.slot);
        let [painted, erased] = match frame.previous {
            None => [frame.picture.content(self.setup.canvas.rect()), Rect::EMPTY],
            Some((_, change)) if change.rect.is_empty() && !self.setup.settings.keep_duplicates => {
                return Ok(self.in_order(move |planner| planner.lengthen(delay)));
            }
            Some((_, change)) if !change.erases => [change.rect, Rect::EMPTY],
            Some((before, change)) => painted_and_erased(before, frame.picture, change.rect),
        };
        let number = frame.slot.frames.start;
        let before = frame.previous.map_or(frame.picture, |(before, _)| before);
        // All of the first frame is like itself.
        let bytes = painting_bytes(before, frame.picture, painted, self.setup.zoom, frame.previous.is_none());
        let changes = FrameChanges { number, picture: Arc::new(frame.picture.clone()), bytes, delay, painted, erased };
        Ok(self.in_order(move |planner| planner.add(changes.clone(), self.setup)))
    }
}

#[derive(Default)]
struct DisposalPlanner {
    may_split: bool,
    plan: DisposalPlan,
    /// About the size of the file so far.
    bytes: usize,
    /// The first picture, which follows the last when the GIF loops.
    first: Option<Arc<Raster>>,
    /// The latest frame, whose disposal depends on the next.
    pending: Option<FrameChanges>,
    /// What the frame before that one clears.
    cleared: Rect,
    /// About how many bytes have gone on painting the same pixels again since the last split.
    wasted: usize,
}

impl DisposalPlanner {
    fn lengthen(&mut self, delay: u64) {
        if let Some(pending) = &mut self.pending {
            pending.delay += delay;
        }
    }

    fn add(&mut self, mut next: FrameChanges, setup: &Setup) {
        match self.pending.take() {
            Some(pending) => self.settle(&pending, &mut next, setup),
            None => self.first = Some(next.picture.clone()),
        }
        self.pending = Some(next);
    }

    fn finish(mut self, setup: &Setup) -> Self {
        if let Some((last, picture)) = self.pending.take().zip(self.first.take()) {
            // Not every viewer clears the screen before it starts again. The first frame has no time to lend.
            let [painted, erased] = painted_and_erased(&last.picture, &picture, setup.canvas.rect());
            self.settle(&last, &mut FrameChanges { number: 0, picture, bytes: 0, delay: 0, painted, erased }, setup);
        }
        self
    }

    /// Decides how a frame makes way for the next, from whose delay it may take a centisecond.
    fn settle(&mut self, frame: &FrameChanges, next: &mut FrameChanges, setup: &Setup) {
        let cleared_before = std::mem::take(&mut self.cleared);
        let painted = frame.painted.union(frame.picture.content(cleared_before));
        let mut disposal = DisposalChoice { cleared_before, rect: painted, erasure: Erasure::None };
        self.bytes += frame.bytes;
        if !next.erased.is_empty() {
            let together = painted.union(next.erased);
            let repainting = |rect| painting_bytes(&frame.picture, &next.picture, rect, setup.zoom, true);
            let unsplit_bytes = repainting(together);
            let split_bytes =
                if self.may_split && together != next.erased { repainting(next.erased) } else { unsplit_bytes };
            self.wasted += unsplit_bytes.saturating_sub(split_bytes);
            let borrowed = (2 * SHORTEST_DELAY).saturating_sub(frame.delay);
            let has_time = borrowed == 0 || (borrowed == 1 && next.delay > SHORTEST_DELAY);
            let eraser_bytes = blank_image_bytes(next.erased.times(setup.zoom));
            if has_time && self.wasted > eraser_bytes {
                self.bytes += split_bytes + eraser_bytes;
                next.delay -= borrowed;
                disposal.erasure = Erasure::Separate(next.erased);
                self.cleared = next.erased;
                self.wasted = 0;
            } else {
                self.bytes += unsplit_bytes;
                disposal.rect = together;
                disposal.erasure = Erasure::Own;
                self.cleared = together;
            }
        }
        self.plan.0.push((frame.number, disposal));
    }
}

/// About the size of a transparent image. Each LZW code covers one pixel more than the last, and takes about a byte.
fn blank_image_bytes(rect: Rect) -> usize {
    IMAGE_OVERHEAD + (2 * rect.size().area()).isqrt() * 7 / 8
}

/// About the bytes that it takes to paint the pixels of `rect` that are `alike` in two pictures, or else those that are
/// not: half a byte for each change of colour in each row.
fn painting_bytes(before: &Raster, after: &Raster, rect: Rect, zoom: u32, alike: bool) -> usize {
    fn count<P: Pod + PartialEq>(before: &Pixmap<P>, after: &Pixmap<P>, rect: Rect, alike: bool) -> usize {
        let mut edges = 0;
        for y in rect.rows().step_by(ROW_STEP) {
            let old = &before.row(y)[rect.columns()];
            let new = &after.row(y)[rect.columns()];
            let pixels = new[1..].iter().zip(&old[1..]).zip(new);
            let is_edge =
                pixels.map(|((&new, &old), &left)| ((new == old) == alike) & (new != left) & (new != P::zeroed()));
            edges += is_edge.map(u32::from).sum::<u32>() as usize;
        }
        edges * ROW_STEP
    }
    let edges = match (before, after) {
        (Raster::Indexed(before, _), Raster::Indexed(after, _)) => count(before, after, rect, alike),
        (Raster::Rgba(before), Raster::Rgba(after)) => count(before, after, rect, alike),
        _ => unreachable!("the frames of a render have one pixel type"),
    };
    edges * zoom as usize / 2
}

/// The rectangles around the pixels within `rect` that `after` must paint, and that must be erased.
fn painted_and_erased(before: &Raster, after: &Raster, rect: Rect) -> [Rect; 2] {
    fn find<P: Pod + PartialEq>(
        before: &Pixmap<P>,
        after: &Pixmap<P>,
        rect: Rect,
        shows: impl Fn(P) -> bool,
    ) -> [Rect; 2] {
        let mut masks = [Pixmap::<u8>::blank(rect.size()), Pixmap::blank(rect.size())];
        let [painted, erased] = &mut masks;
        for (row, y) in rect.rows().enumerate() {
            let pixels = before.row(y)[rect.columns()].iter().zip(&after.row(y)[rect.columns()]);
            for ((painted, erased), (&old, &new)) in
                painted.row_mut(row).iter_mut().zip(erased.row_mut(row)).zip(pixels)
            {
                *painted = u8::from(shows(new) & (new != old));
                *erased = u8::from(shows(old) & !shows(new));
            }
        }
        masks.map(|mask| mask.content(rect.size().rect()).shifted(rect.left, rect.top))
    }
    match (before, after) {
        (Raster::Indexed(before, _), Raster::Indexed(after, _)) => find(before, after, rect, |index| index != 0),
        (Raster::Rgba(before), Raster::Rgba(after)) => find(before, after, rect, is_shown),
        _ => unreachable!("the frames of a render have one pixel type"),
    }
}
