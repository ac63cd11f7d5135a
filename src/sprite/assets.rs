//! Every cell and sequence of a scene, numbered.

use std::collections::HashMap;

use super::text_cell;
use crate::{
    base::{Files, Pixmap, Rate, Result, Rgba, Size, Time},
    sheet::{Art, Cell, Sheet},
};

pub(crate) type CellId = u32;
pub(crate) type ClipId = u32;
pub(crate) type SheetId = u32;

/// A sequence ready to play: in playing order, with times in whole ticks.
pub(crate) struct Clip {
    pub name: String,
    pub steps: Vec<(CellId, i64)>,
    pub ticks_per_frame: i64,
    /// Whether the first step shows once more after the last play.
    pub returns: bool,
    pub plays: Option<u32>,
    pub next: Option<ClipId>,
}

/// A sheet, and where its cells and sequences stand among all the scene's.
pub(crate) struct SheetEntry {
    pub name: String,
    pub sheet: Sheet,
    pub first_cell: CellId,
    pub clips: HashMap<String, ClipId>,
}

pub(crate) struct Assets {
    pub cells: Vec<Cell>,
    pub clips: Vec<Clip>,
    pub sheets: Vec<SheetEntry>,
    /// Only what some sprite can show is decoded.
    wanted_cells: Vec<bool>,
    wanted_clips: Vec<bool>,
    texts: HashMap<String, CellId>,
}

impl Assets {
    /// One white pixel, which is stretched and coloured to make a rectangle.
    pub const DOT: CellId = 0;

    pub fn new() -> Self {
        let size = Size::new(1, 1);
        let dot = Cell::new("", size, move || Ok(Art::whole(Pixmap::from_fn(size, |_, _| Rgba::WHITE))));
        let (clips, sheets, wanted_clips, texts) = Default::default();
        Self { cells: vec![dot], clips, sheets, wanted_cells: vec![true], wanted_clips, texts }
    }

    pub fn add_sheet(&mut self, name: &str, sheet: Sheet, rate: Rate) -> SheetId {
        let first_cell = self.cells.len() as CellId;
        let clips: HashMap<String, ClipId> =
            sheet.sequence_names().map(String::from).zip(self.clips.len() as ClipId..).collect();
        let holds = sheet.sequences().iter().flat_map(|sequence| &sequence.steps).map(|step| step.hold);
        let finest = Time::new(1, 1_000_000_000_000_000);
        let tick = holds.fold(rate.period(), |tick, hold| tick.common_unit(hold).max(finest));
        for sequence in sheet.sequences() {
            let steps = sequence
                .cycle()
                .into_iter()
                .map(|step| (first_cell + step.cell as CellId, step.hold.covering(tick) as i64));
            self.clips.push(Clip {
                name: sequence.name.clone(),
                steps: steps.collect(),
                ticks_per_frame: rate.period().covering(tick) as i64,
                returns: sequence.returns(),
                plays: sequence.plays,
                next: sequence.next.as_ref().and_then(|next| clips.get(next).copied()),
            });
        }
        self.cells.extend_from_slice(sheet.cells());
        self.wanted_cells.resize(self.cells.len(), false);
        self.wanted_clips.resize(self.clips.len(), false);
        self.sheets.push(SheetEntry { name: name.into(), sheet, first_cell, clips });
        self.sheets.len() as SheetId - 1
    }

    pub fn add_text(&mut self, text: &str) -> Result<CellId, String> {
        if !self.texts.contains_key(text) {
            self.cells.push(text_cell(text)?);
            self.wanted_cells.push(true);
            self.texts.insert(text.into(), self.cells.len() as CellId - 1);
        }
        Ok(self.texts[text])
    }

    pub fn want_cells(&mut self, cells: impl IntoIterator<Item = CellId>) {
        cells.into_iter().for_each(|cell| self.wanted_cells[cell as usize] = true);
    }

    /// Marks the cells of a reel, and of those that follow it.
    pub fn want_clip(&mut self, first: ClipId) {
        let mut next = Some(first);
        while let Some(clip) = next.filter(|&clip| !std::mem::replace(&mut self.wanted_clips[clip as usize], true)) {
            let clip = &self.clips[clip as usize];
            clip.steps.iter().for_each(|&(cell, _)| self.wanted_cells[cell as usize] = true);
            next = clip.next;
        }
    }

    /// Decodes every wanted cell, so that drawing cannot fail.
    pub fn decode(&self, files: &Files) -> Result<()> {
        files.reserve_art(self.texts.values().map(|&text| 4 * self.cell(text).size.area() as u64).sum())?;
        let wanted = self.cells.iter().zip(&self.wanted_cells).filter(|(_, wanted)| **wanted);
        Cell::decode_all(&Vec::from_iter(wanted.map(|(cell, _)| cell)))
    }

    #[inline]
    pub fn cell(&self, id: CellId) -> &Cell {
        &self.cells[id as usize]
    }

    #[inline]
    pub fn clip(&self, id: ClipId) -> &Clip {
        &self.clips[id as usize]
    }

    pub fn sheet_entry(&self, id: SheetId) -> &SheetEntry {
        &self.sheets[id as usize]
    }
}
