//! Every cell and sequence of a scene, numbered.

use std::{collections::HashMap, sync::Arc};

use super::{DefId, TextBlock, text::Typesetter};
use crate::{
    base::{Files, Pixmap, Rate, Result, Rgba, Size, Time},
    keys::{At, Reader},
    sheet::{Art, Cell, SceneInSheet, Sheet, TileMap},
};

/// A place in [`Assets::cells`].
pub(crate) type CellId = u32;
/// A place in [`Assets::clips`].
pub(crate) type ClipId = u32;
/// A place in [`Assets::sheets`].
pub(crate) type SheetId = u32;

/// The most ticks in a second. Holds with no longer unit in common are rounded up to this, so that counts fit 64 bits.
const MOST_TICKS_PER_SECOND: u64 = 1_000_000_000_000_000;

/// A sequence ready to play. Its times are in ticks: a unit that divides both a frame and every hold of its sheet.
pub(crate) struct Clip {
    pub name: String,
    /// One play, in playing order. Never empty.
    pub steps: Vec<ClipStep>,
    pub ticks_per_frame: i64,
    /// The sum of its steps.
    pub ticks_per_play: i128,
    /// Whether the first step shows once more after the last play.
    pub returns: bool,
    /// How many times it plays; `None` is endless.
    pub plays: Option<u32>,
    /// What plays when it finishes.
    pub next: Option<ClipId>,
}

/// A cell, and how long it shows.
pub(crate) struct ClipStep {
    pub cell: CellId,
    pub ticks: i64,
}

/// A sheet, and where its cells and sequences stand among all the scene's.
pub(crate) struct SheetEntry {
    /// Its key in the scene's `sheets`.
    pub name: String,
    pub sheet: Sheet,
    /// The id of its cell 0. The rest follow in order.
    pub first_cell: CellId,
    /// Its sequences, by name.
    pub clips: HashMap<String, ClipId>,
}

/// What is drawn for a cell that is more than its own pixels.
pub(crate) enum Composite {
    Map(Arc<TileMap>),
    Text(Box<TextBlock>),
    Scene(SceneInSheet),
}

/// All the art of a scene.
pub(crate) struct Assets {
    /// [`DOT`](Self::DOT), the cells of every sheet, and those of each text.
    pub cells: Vec<Cell>,
    pub clips: Vec<Clip>,
    pub sheets: Vec<SheetEntry>,
    /// For each cell, whether some sprite can show it. Only those are decoded.
    wanted_cells: Vec<bool>,
    /// For each clip, whether its cells have been marked as wanted.
    wanted_clips: Vec<bool>,
    /// For each cell up to the last that has one.
    composites: Vec<Option<Composite>>,
    pub typesetter: Typesetter,
}

impl Assets {
    /// One white pixel, which is stretched and coloured to make a rectangle.
    pub const DOT: CellId = 0;

    pub fn new() -> Self {
        let size = Size::new(1, 1);
        let dot = Cell::new("", size, move || Ok(Art::whole(Pixmap::from_fn(size, |_, _| Rgba::WHITE))));
        Self {
            cells: vec![dot],
            clips: Vec::new(),
            sheets: Vec::new(),
            wanted_cells: vec![true],
            wanted_clips: Vec::new(),
            composites: Vec::new(),
            typesetter: Typesetter::new(),
        }
    }

    /// Numbers a sheet's cells, and makes clips of its sequences for a scene of this rate.
    pub fn add_sheet(&mut self, name: &str, sheet: Sheet, rate: Rate) -> SheetId {
        let first_cell = self.cells.len() as CellId;
        let first_clip = self.clips.len() as ClipId;
        let clips: HashMap<String, ClipId> = sheet.sequence_names().map(String::from).zip(first_clip..).collect();
        let tick = tick_length(&sheet, rate);
        for sequence in sheet.sequences() {
            let steps = sequence.cycle().into_iter().map(|step| ClipStep {
                cell: first_cell + step.cell as CellId,
                ticks: step.hold.covering(tick) as i64,
            });
            let steps: Vec<ClipStep> = steps.collect();
            self.clips.push(Clip {
                name: sequence.name.clone(),
                ticks_per_play: steps.iter().map(|step| i128::from(step.ticks)).sum(),
                steps,
                ticks_per_frame: rate.period().covering(tick) as i64,
                returns: sequence.returns(),
                plays: sequence.plays,
                next: sequence.next.as_ref().and_then(|next| clips.get(next).copied()),
            });
        }
        let maps = sheet.levels().iter().cloned().map(Composite::Map);
        for (id, composite) in (first_cell..).zip(maps.chain(sheet.scene().map(Composite::Scene))) {
            self.add_composite(id, composite);
        }
        self.cells.extend_from_slice(sheet.drawn_cells());
        self.wanted_cells.resize(self.cells.len(), false);
        self.wanted_clips.resize(self.clips.len(), false);
        self.sheets.push(SheetEntry { name: name.into(), sheet, first_cell, clips });
        self.sheets.len() as SheetId - 1
    }

    /// The cell that shows this text, set as the keys of `sprite` say.
    pub fn add_text(&mut self, sprite: DefId, text: &At<String>, reader: &mut Reader) -> Option<CellId> {
        let set = self.typesetter.set(sprite, text, &mut self.cells, reader);
        self.wanted_cells.resize(self.cells.len(), true);
        let (id, new_block) = set?;
        if let Some(block) = new_block {
            self.add_composite(id, Composite::Text(Box::new(block)));
        }
        Some(id)
    }

    /// `id` must be later than that of any other composite.
    fn add_composite(&mut self, id: CellId, composite: Composite) {
        self.composites.resize_with(id as usize, || None);
        self.composites.push(Some(composite));
    }

    /// Marks cells for decoding.
    pub fn want_cells(&mut self, cells: impl IntoIterator<Item = CellId>) {
        for cell in cells {
            self.wanted_cells[cell as usize] = true;
        }
    }

    /// Marks for decoding the cells of a clip, and of those that follow it.
    pub fn want_clip(&mut self, first: ClipId) {
        let mut next = Some(first);
        while let Some(id) = next
            && !self.wanted_clips[id as usize]
        {
            self.wanted_clips[id as usize] = true;
            let clip = &self.clips[id as usize];
            for step in &clip.steps {
                self.wanted_cells[step.cell as usize] = true;
            }
            next = clip.next;
        }
    }

    /// Decodes every wanted cell, so that drawing cannot fail.
    pub fn decode(&self, files: &Files) -> Result<()> {
        // Sheets were counted against the limit on art as they were loaded. Texts were not.
        files.reserve_art(self.typesetter.bytes)?;
        let mut is_wanted = self.wanted_cells.clone();
        for (id, composite) in self.composites.iter().enumerate().filter(|&(id, _)| self.wanted_cells[id]) {
            if let Some(Composite::Map(map)) = composite {
                for tile in map.tile_cells(id) {
                    is_wanted[tile] = true;
                }
            }
        }
        let mut wanted = Vec::new();
        for (cell, is_wanted) in self.cells.iter().zip(is_wanted) {
            if is_wanted {
                wanted.push(cell);
            }
        }
        Cell::decode_all(&wanted)
    }

    #[inline]
    pub fn cell(&self, id: CellId) -> &Cell {
        &self.cells[id as usize]
    }

    #[inline]
    pub fn composite(&self, id: CellId) -> Option<&Composite> {
        self.composites.get(id as usize)?.as_ref()
    }

    #[inline]
    pub fn clip(&self, id: ClipId) -> &Clip {
        &self.clips[id as usize]
    }

    pub fn sheet_entry(&self, id: SheetId) -> &SheetEntry {
        &self.sheets[id as usize]
    }
}

/// The longest time that divides a frame and every hold of a sheet.
fn tick_length(sheet: &Sheet, rate: Rate) -> Time {
    let shortest = Time::new(1, MOST_TICKS_PER_SECOND);
    let mut tick = rate.period();
    for step in sheet.sequences().iter().flat_map(|sequence| &sequence.steps) {
        tick = tick.common_unit(step.hold).max(shortest);
    }
    tick
}
