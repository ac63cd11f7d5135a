//! The draw lists of a sheet shown by itself: one sequence, or a board of them all.

use std::sync::Arc;

use super::{
    DrawList,
    item::{Figure, Item},
    order::DrawOrder,
};
use crate::{
    base::{Affine, Rect, Result, Rgba, Size, Time, limits},
    sheet::{Cell, Sequence, Sheet},
    sprite::{Assets, CellId, Look, in_font, text_cell},
};

/// Pixels around each tile of a board.
const PADDING: u32 = 4;
/// A longer name is cut short, so that one sequence cannot stretch every tile.
const LONGEST_LABEL: usize = 24;

pub(crate) struct SheetPreview {
    /// The sheet's cells, which all its sequences share. A board adds a dot for its plates, and then its labels.
    pub cells: Arc<Vec<Cell>>,
    pub size: Size,
    tracks: Vec<Track>,
    labels: Vec<Item>,
}

/// A sequence that loops in one place.
struct Track {
    /// Each step's cell, and the time at which it ends.
    steps: Vec<(CellId, Time)>,
    /// Where the pivots of its cells go.
    pivot: [i32; 2],
}

/// A cell of a sheet, and where it is on the canvas.
#[cfg(feature = "preview")]
pub(crate) struct ShownCell {
    pub number: usize,
    pub name: String,
    pub bounds: crate::base::Area,
    pub pivot: crate::base::Vec2,
}

impl SheetPreview {
    /// One sequence, on a canvas just large enough for its cells when their pivots are lined up.
    pub fn new(sheet: &Sheet, sequence: &Sequence) -> Result<Self> {
        let mut sheet_preview = Self::empty(sheet, std::slice::from_ref(sequence))?;
        let extent = sheet_preview.extent(&sheet_preview.tracks[0]);
        sheet_preview.tracks[0].pivot = [extent.left.saturating_neg(), extent.top.saturating_neg()];
        sheet_preview.size = limits::picture(extent.size().width.into(), extent.size().height.into())?;
        Ok(sheet_preview)
    }

    /// The same, on a canvas widened to have the pivots at its centre, so that moving them all alike shows too.
    pub fn centered(sheet: &Sheet, sequence: &Sequence) -> Result<Self> {
        let mut sheet_preview = Self::empty(sheet, std::slice::from_ref(sequence))?;
        let Rect { left, top, right, bottom } = sheet_preview.extent(&sheet_preview.tracks[0]);
        let side = |low: i32, high: i32| (-2 * low).max(2 * high - 1).max(1);
        let sides = [side(left, right), side(top, bottom)];
        sheet_preview.tracks[0].pivot = sides.map(|side| side / 2);
        sheet_preview.size = limits::picture(sides[0] as u64, sides[1] as u64)?;
        Ok(sheet_preview)
    }

    /// Sequences side by side, each over its name.
    pub fn board(sheet: &Sheet, sequences: &[Sequence]) -> Result<Self> {
        let mut board = Self::empty(sheet, sequences)?;
        let extents: Vec<Rect> = board.tracks.iter().map(|track| board.extent(track)).collect();
        let labels =
            sequences.iter().map(|sequence| text_cell(&label(&sequence.name))).collect::<Result<Vec<_>, _>>()?;
        let sizes = || extents.iter().map(|extent| extent.size());
        let width =
            sizes().chain(labels.iter().map(|label| label.size)).map(|size| u64::from(size.width)).max().unwrap_or(0)
                + 2 * u64::from(PADDING);
        let floor = sizes().map(|size| u64::from(size.height)).max().unwrap_or(0) + u64::from(PADDING);
        let height = floor + u64::from(labels[0].size.height + 2 * PADDING);
        let tile = limits::picture(width, height)?;
        let count = sequences.len() as u64;
        let rows = (count * width * 9 / (height * 16)).isqrt().clamp(1, count);
        let columns = count.div_ceil(rows);
        board.size = limits::picture(columns * width, count.div_ceil(columns) * height)?;

        let dot = board.cells.len() as CellId + Assets::DOT;
        Arc::make_mut(&mut board.cells).extend(Assets::new().cells);
        for (index, (extent, label)) in extents.into_iter().zip(labels).enumerate() {
            let (left, top) = ((index as u64 % columns * width) as i32, (index as u64 / columns * height) as i32);
            let centered = |size: Size| left + (tile.width - size.width) as i32 / 2;
            let floor = top + floor as i32;
            board.tracks[index].pivot = [centered(extent.size()) - extent.left, floor - extent.bottom];
            let corner = [centered(label.size), floor + PADDING as i32];
            let plate = Rect::new(corner[0] - 2, corner[1] - 1, label.size.width + 3, label.size.height + 2);
            Arc::make_mut(&mut board.cells).push(label);
            // The plate keeps a label readable on any page behind a transparent board.
            let dark = Look { color: Rgba::new(32, 34, 44, 255), ..Look::default() };
            let plate = board.item(dot, [plate.left, plate.top], plate.size(), &dark, 2 * index);
            let text =
                board.item(board.cells.len() as CellId - 1, corner, Size::new(1, 1), &Look::default(), 2 * index + 1);
            board.labels.extend(plate.into_iter().chain(text));
        }
        Ok(board)
    }

    fn empty(sheet: &Sheet, sequences: &[Sequence]) -> Result<Self> {
        let steps = || sequences.iter().flat_map(|sequence| &sequence.steps);
        if sequences.iter().any(|sequence| sequence.steps.is_empty())
            || steps().any(|step| step.cell >= sheet.cells().len() || step.hold == Time::ZERO)
        {
            return Err(
                String::from("a sequence needs steps that each name a cell of its sheet and last some time").into()
            );
        }
        limits::HOLD.check(steps().map(|step| step.hold.rounded(1)).max().unwrap_or(0))?;
        sheet.decode(steps().map(|step| step.cell))?;
        let track = |sequence: &Sequence| {
            let steps = sequence.cycle().into_iter().scan(Time::ZERO, |end, step| {
                *end = *end + step.hold;
                Some((step.cell as CellId, *end))
            });
            Track { steps: steps.collect(), pivot: [0; 2] }
        };
        let cells = sheet.shared_cells();
        Ok(Self { cells, size: Size::default(), tracks: sequences.iter().map(track).collect(), labels: Vec::new() })
    }

    /// How long the longest sequence takes.
    pub fn longest(&self) -> Time {
        self.tracks.iter().map(Track::length).max().unwrap_or_default()
    }

    /// The first moment after `time` at which any sequence moves to its next step.
    pub fn next_change(&self, time: Time) -> Time {
        self.tracks.iter().map(|track| track.step_at(time).1).min().unwrap_or(time)
    }

    pub fn list(&self, time: Time) -> DrawList {
        let shown = self.tracks.iter().enumerate().filter_map(|(index, track)| {
            let cell = track.step_at(time).0;
            let corner = self.around_pivot(cell).shifted(track.pivot[0], track.pivot[1]);
            self.item(cell, [corner.left, corner.top], Size::new(1, 1), &Look::default(), 2 * self.tracks.len() + index)
        });
        DrawList::new(self.labels.iter().cloned().chain(shown).collect())
    }

    /// What the first sequence shows at `time`.
    #[cfg(feature = "preview")]
    pub fn shown_cell(&self, time: Time) -> ShownCell {
        let (id, [x, y]) = (self.tracks[0].step_at(time).0, self.tracks[0].pivot);
        let (cell, rect) = (&self.cells[id as usize], self.around_pivot(id).shifted(x, y));
        let bounds = crate::base::Area::new([rect.left, rect.top].map(f64::from), cell.size.to_vec2());
        let pivot = cell.pivot.map_or(bounds.center(), |pivot| bounds.low + pivot.into());
        ShownCell { number: id as usize, name: cell.name.clone(), bounds, pivot }
    }

    fn item(&self, id: CellId, corner: [i32; 2], stretch: Size, look: &Look, order: usize) -> Option<Item> {
        let corner = corner.map(f64::from).into();
        let (cell, transform) = (&self.cells[id as usize], Affine::scale_and_shift(stretch.to_vec2(), corner));
        Item::new(
            DrawOrder::default().with_part(order as u32),
            &Figure {
                id,
                cell,
                is_dot: stretch.area() > 1,
                look,
                opacity: 1.0,
                transform,
                corner,
                clip: self.size.rect(),
            },
        )
    }

    /// A cell's box with its pivot, or else its centre, at the origin.
    fn around_pivot(&self, id: CellId) -> Rect {
        let cell = &self.cells[id as usize];
        let [x, y] = cell
            .pivot
            .unwrap_or(cell.size.sides().map(|side| side / 2.0))
            .map(|x| (0.5 - x).floor().clamp(-1e6, 1e6) as i32);
        cell.size.rect().shifted(x, y)
    }

    fn extent(&self, track: &Track) -> Rect {
        let extent = track.steps.iter().fold(Rect::EMPTY, |extent, &(cell, _)| extent.union(self.around_pivot(cell)));
        if extent.is_empty() { Rect::new(0, 0, 1, 1) } else { extent }
    }
}

impl Track {
    fn length(&self) -> Time {
        self.steps[self.steps.len() - 1].1
    }

    /// The cell that shows at `time`, and when it stops showing.
    fn step_at(&self, time: Time) -> (CellId, Time) {
        let loop_began = self.length() * time.whole(self.length());
        let step = self.steps.partition_point(|&(_, end)| loop_began + end <= time).min(self.steps.len() - 1);
        (self.steps[step].0, loop_began + self.steps[step].1)
    }
}

fn label(name: &str) -> String {
    let letters: Vec<char> = name.chars().map(|letter| if in_font(letter) { letter } else { '?' }).collect();
    match letters.len().checked_sub(LONGEST_LABEL) {
        Some(excess @ 1..) => ['.', '.'].iter().chain(&letters[excess + 2..]).collect(),
        _ => letters.into_iter().collect(),
    }
}
