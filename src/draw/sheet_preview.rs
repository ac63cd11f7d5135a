//! The draw lists of a sheet shown by itself: one sequence, or a board of them all.

use std::sync::Arc;

use super::{
    DeferredArt, DrawList,
    item::{Figure, Item},
    order::DrawOrder,
    parts::PartedPicture,
};
use crate::{
    base::{Affine, Area, Diagnostic, Error, Pixmap, Rect, Result, Rgba, Size, Time, Vec2, limits, words},
    sheet::{Cell, Sequence, Sheet, TileMap},
    sprite::{Assets, CellId, Look, SpriteId, in_font, text_cell},
};

/// Pixels around each tile of a board.
const PADDING: u32 = 4;
/// A longer name is cut short, so that one sequence cannot stretch every tile.
const LONGEST_LABEL: usize = 24;
/// A board is about as wide as this for its height, like a screen.
const BOARD_ASPECT: [u64; 2] = [16, 9];
/// The plate behind a label keeps it readable on any page behind a transparent board.
const PLATE_COLOR: Rgba = Rgba::new(32, 34, 44, 255);

/// The canvas of a sheet that is shown by itself, and all that is on it.
pub(crate) struct SheetPreview {
    /// The sheet's cells, which all its sequences share. A board adds a dot for its plates, and then its labels.
    pub cells: Arc<Vec<Cell>>,
    pub size: Size,
    /// The colour behind everything, which only a map has.
    pub background: Rgba,
    /// What each of the first cells shows, if the sheet holds maps.
    maps: Vec<Arc<TileMap>>,
    /// Takes a map's pixels to the canvas's. It is below 1 only for a map that is too large for a picture.
    map_scale: Vec2,
    /// One for each sequence.
    tracks: Vec<PreviewTrack>,
    /// A board's plates and names, which are the same in every frame.
    labels: Vec<Item>,
}

/// A sequence that loops in one place.
struct PreviewTrack {
    /// Each step's cell, and the time within the loop at which it ends. There is at least one.
    steps: Vec<(CellId, Time)>,
    /// Where on the canvas the pivots of its cells go.
    pivot: [i32; 2],
}

/// A cell of a sheet, and where it is on the canvas.
#[cfg(feature = "preview")]
pub(crate) struct ShownCell {
    /// Its number in the sheet.
    pub number: usize,
    pub name: String,
    /// Its untrimmed box.
    pub bounds: Area,
    pub pivot: Vec2,
}

impl SheetPreview {
    /// One sequence, on a canvas just large enough for its cells when their pivots are lined up.
    pub fn new(sheet: &Sheet, sequence: &Sequence) -> Result<Self> {
        let preview = Self::of_any_size(sheet, sequence)?;
        let whole = preview.size.rect();
        preview.narrowed(whole, 1.0)
    }

    /// The same, but its canvas may be larger than any picture until it is [`narrowed`](Self::narrowed).
    pub fn of_any_size(sheet: &Sheet, sequence: &Sequence) -> Result<Self> {
        let mut preview = Self::unplaced(sheet, std::slice::from_ref(sequence))?;
        let extent = preview.extent(&preview.tracks[0]);
        preview.tracks[0].pivot = [extent.left.saturating_neg(), extent.top.saturating_neg()];
        preview.size = extent.size();
        Ok(preview)
    }

    /// Only a `window` of its canvas, at a `scale` that must be 1 unless it shows a map.
    pub fn narrowed(mut self, window: Rect, scale: f64) -> Result<Self> {
        let sides = window.size().to_vec2();
        let scaled = (sides * scale).map(|side| side.floor().max(1.0));
        self.size = limits::picture(scaled.x as u64, scaled.y as u64).map_err(|why| {
            let [crop, size, zoom] = ["crop", "size", "zoom"].map(words::option);
            let hint =
                format!("shrink the map with {size} or {zoom}, or show part of it with {crop} or a scene's camera");
            if self.maps.is_empty() { Diagnostic::new(why) } else { Diagnostic::new(why).with_hint(hint) }
        })?;
        self.map_scale = Vec2::new(scaled.x / sides.x, scaled.y / sides.y);
        self.tracks[0].pivot[0] -= window.left;
        self.tracks[0].pivot[1] -= window.top;
        Ok(self)
    }

    /// One sequence, on a canvas widened to have the pivots at its centre, so that moving them all alike shows too.
    #[cfg(feature = "golden")]
    pub fn centered(sheet: &Sheet, sequence: &Sequence) -> Result<Self> {
        // A map's pivot is its corner, so centring that would only leave three quarters of the canvas empty.
        if sheet.map().is_some() {
            return Self::new(sheet, sequence);
        }
        let mut preview = Self::unplaced(sheet, std::slice::from_ref(sequence))?;
        let extent = preview.extent(&preview.tracks[0]);
        // The centre rounds down, so an odd side has one more pixel after it than before.
        let side_to_hold = |low: i32, high: i32| (-2 * low).max(2 * high - 1).max(1);
        let width = side_to_hold(extent.left, extent.right);
        let height = side_to_hold(extent.top, extent.bottom);
        preview.tracks[0].pivot = [width / 2, height / 2];
        preview.size = limits::picture(width as u64, height as u64)?;
        Ok(preview)
    }

    /// Sequences in a grid of equal tiles, each standing over its name.
    pub fn board(sheet: &Sheet, sequences: &[Sequence]) -> Result<Self> {
        let mut board = Self::unplaced(sheet, sequences)?;
        let extents: Vec<Rect> = board.tracks.iter().map(|track| board.extent(track)).collect();
        let mut labels = Vec::new();
        let mut widest = 0;
        let mut tallest = 0;
        for (sequence, extent) in sequences.iter().zip(&extents) {
            let label = text_cell(&label_text(&sequence.name))?;
            widest = widest.max(extent.size().width).max(label.size.width);
            tallest = tallest.max(extent.size().height);
            labels.push(label);
        }

        // From the top of a tile to the line that its art stands on.
        let baseline = u64::from(tallest) + u64::from(PADDING);
        let tile_width = u64::from(widest) + u64::from(2 * PADDING);
        let tile_height = baseline + u64::from(labels[0].size.height + 2 * PADDING);
        let tile = limits::picture(tile_width, tile_height)?;
        let count = sequences.len() as u64;
        let ideal_rows = (count * tile_width * BOARD_ASPECT[1] / (tile_height * BOARD_ASPECT[0])).isqrt();
        let columns = count.div_ceil(ideal_rows.clamp(1, count));
        let rows = count.div_ceil(columns);
        board.size = limits::picture(columns * tile_width, rows * tile_height)?;

        let dot = board.cells.len() as CellId + Assets::DOT;
        Arc::make_mut(&mut board.cells).extend(Assets::new().cells);
        for (index, (extent, label)) in extents.into_iter().zip(labels).enumerate() {
            let tile_left = (index as u64 % columns * tile_width) as i32;
            let tile_top = (index as u64 / columns * tile_height) as i32;
            let centered_left = |size: Size| tile_left + (tile.width - size.width) as i32 / 2;
            let floor = tile_top + baseline as i32;
            board.tracks[index].pivot = [centered_left(extent.size()) - extent.left, floor - extent.bottom];
            let label_corner = [centered_left(label.size), floor + PADDING as i32];
            board.add_label(label, label_corner, dot);
        }
        Ok(board)
    }

    /// Adds a cell of text with its corner at `[x, y]`, and a plate behind it that is made from `dot`.
    fn add_label(&mut self, text: Cell, [x, y]: [i32; 2], dot: CellId) {
        // The plate has a margin of one pixel, and one more on the left to match the blank column after each letter.
        let plate = Rect::new(x - 2, y - 1, text.size.width + 3, text.size.height + 2);
        let plate_look = Look { color: PLATE_COLOR, ..Look::default() };
        let plate_item = self.item(dot, plate, &plate_look, self.labels.len());
        self.labels.extend(plate_item);

        let text_id = self.cells.len() as CellId;
        let text_rect = text.size.rect().shifted(x, y);
        Arc::make_mut(&mut self.cells).push(text);
        let text_item = self.item(text_id, text_rect, &Look::default(), self.labels.len());
        self.labels.extend(text_item);
    }

    /// Checks the sequences and decodes their cells, but leaves the size and the pivots at zero.
    fn unplaced(sheet: &Sheet, sequences: &[Sequence]) -> Result<Self> {
        let steps = || sequences.iter().flat_map(|sequence| &sequence.steps);
        let has_empty_sequence = sequences.iter().any(|sequence| sequence.steps.is_empty());
        let has_bad_step = steps().any(|step| step.cell >= sheet.cells().len() || step.hold == Time::ZERO);
        if has_empty_sequence || has_bad_step {
            let message = "a sequence needs steps that each name a cell of its sheet and last some time";
            return Err(Error::new(message));
        }
        let longest_seconds = steps().map(|step| step.hold.rounded(1)).max();
        limits::HOLD.check(longest_seconds.unwrap_or(0))?;
        sheet.decode(steps().map(|step| step.cell))?;

        let tracks = sequences.iter().map(|sequence| PreviewTrack::new(sheet, sequence)).collect();
        let maps = sheet.levels().to_vec();
        let background = steps().next().and_then(|step| maps.get(step.cell)).map_or(Rgba::CLEAR, |map| map.background);
        Ok(Self {
            cells: sheet.drawn_cells().clone(),
            size: Size::default(),
            background,
            maps,
            map_scale: Vec2::ONE,
            tracks,
            labels: Vec::new(),
        })
    }

    /// How long the longest sequence takes.
    pub fn longest(&self) -> Time {
        self.tracks.iter().map(PreviewTrack::length).max().unwrap_or_default()
    }

    /// The first moment after `time` at which any sequence moves to its next step.
    pub fn next_change(&self, time: Time) -> Time {
        let next_of = |track: &PreviewTrack| {
            let (cell, step_end) = track.step_at(time);
            let tiles_move = self.maps.get(cell as usize).and_then(|map| map.next_change(time));
            tiles_move.map_or(step_end, |moment| moment.min(step_end))
        };
        self.tracks.iter().map(next_of).min().unwrap_or(time)
    }

    /// What is drawn at `time`.
    pub fn list(&self, time: Time) -> DrawList {
        let mut items = self.labels.clone();
        for (index, track) in self.tracks.iter().enumerate() {
            let (id, rect) = self.cell_at(track, time);
            let Some(map) = self.maps.get(id as usize) else {
                items.extend(self.item(id, rect, &Look::default(), self.labels.len() + index));
                continue;
            };
            let transform = Affine::scale_and_shift(self.map_scale, Area::from(rect).low * self.map_scale);
            let picture = PartedPicture {
                cells: &self.cells,
                size: rect.size().to_vec2(),
                transform,
                zoom: None,
                look: &Look::default(),
                opacity: 1.0,
                clip: transform.bounds(rect.size().rect().into()).rounded().intersection(self.size.rect()),
                order: DrawOrder::of_sprite(0.0, SpriteId::new(index, 0)),
            };
            picture.draw_map(map, id, TileMap::clock(time), None, &mut items);
        }
        DrawList::new(items)
    }

    /// What the first sequence shows at `time`.
    #[cfg(feature = "preview")]
    pub fn shown_cell(&self, time: Time) -> ShownCell {
        let (id, rect) = self.cell_at(&self.tracks[0], time);
        let cell = &self.cells[id as usize];
        let bounds = Area::from(rect);
        let pivot = cell.pivot.map_or(bounds.center(), |pivot| bounds.low + pivot.into());
        ShownCell { number: id as usize, name: cell.name.clone(), bounds, pivot }
    }

    /// The cell that a track shows at `time`, and its box on the canvas.
    fn cell_at(&self, track: &PreviewTrack, time: Time) -> (CellId, Rect) {
        let (id, _) = track.step_at(time);
        (id, self.around_pivot(id).shifted(track.pivot[0], track.pivot[1]))
    }

    /// A cell that fills `rect`. That is the cell's own size, unless the cell is the dot.
    fn item(&self, id: CellId, rect: Rect, look: &Look, order: usize) -> Option<Item> {
        let cell = &self.cells[id as usize];
        let is_dot = rect.size() != cell.size;
        let stretch = if is_dot { rect.size().to_vec2() } else { Vec2::ONE };
        let corner = Area::from(rect).low;
        let transform = Affine::scale_and_shift(stretch, corner);
        let clip = self.size.rect();
        let figure = Figure { id, cell, is_dot, is_part: false, look, opacity: 1.0, transform, corner, clip };
        Item::new(DrawOrder::default().with_part(order as u32), &figure)
    }

    /// A cell's box with its pivot, or else its centre, at the origin.
    fn around_pivot(&self, id: CellId) -> Rect {
        /// A pivot further away than this makes a canvas too large anyway. The limit keeps sums from overflowing.
        const FARTHEST: f64 = 1e6;
        let cell = &self.cells[id as usize];
        let pivot = cell.pivot.unwrap_or(cell.size.sides().map(|side| side / 2.0));
        // The corner is at minus the pivot, and rounds as a sprite's does in a scene.
        let [left, top] = pivot.map(|pivot| (0.5 - pivot).floor().clamp(-FARTHEST, FARTHEST) as i32);
        cell.size.rect().shifted(left, top)
    }

    /// The rectangle round all a track's cells, with their pivots at the origin. It is never empty.
    fn extent(&self, track: &PreviewTrack) -> Rect {
        let mut extent = Rect::EMPTY;
        for &(cell, _) in &track.steps {
            extent = extent.union(self.around_pivot(cell));
        }
        if extent.is_empty() { Rect::new(0, 0, 1, 1) } else { extent }
    }
}

impl DeferredArt for SheetPreview {
    fn picture(&self, cell: CellId, _frame: usize, window: Rect) -> Pixmap {
        // Its cells were decoded when it was made.
        self.cells[cell as usize].cropped(window).unwrap_or_else(|_| Pixmap::blank(window.size()))
    }
}

impl PreviewTrack {
    fn new(sheet: &Sheet, sequence: &Sequence) -> Self {
        let mut steps = Vec::new();
        let mut end = Time::ZERO;
        for step in sheet.shown_alone(sequence).cycle() {
            end = end + step.hold;
            steps.push((step.cell as CellId, end));
        }
        Self { steps, pivot: [0; 2] }
    }

    /// How long one loop takes.
    fn length(&self) -> Time {
        let (_, last_end) = self.steps[self.steps.len() - 1];
        last_end
    }

    /// The cell that shows at `time`, and when it stops showing.
    fn step_at(&self, time: Time) -> (CellId, Time) {
        let loop_start = self.length() * time.whole(self.length());
        let steps_ended = self.steps.partition_point(|&(_, end)| loop_start + end <= time);
        let (cell, end) = self.steps[steps_ended.min(self.steps.len() - 1)];
        (cell, loop_start + end)
    }
}

/// A name in letters that the font has. Of a long one only the end is kept, since names tend to begin alike.
fn label_text(name: &str) -> String {
    const ELLIPSIS: [char; 2] = ['.', '.'];
    let letters: Vec<char> = name.chars().map(|letter| if in_font(letter) { letter } else { '?' }).collect();
    if letters.len() <= LONGEST_LABEL {
        return letters.into_iter().collect();
    }
    let kept = &letters[letters.len() - (LONGEST_LABEL - ELLIPSIS.len())..];
    ELLIPSIS.iter().chain(kept).collect()
}
