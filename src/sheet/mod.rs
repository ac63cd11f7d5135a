//! Artists' files in; a [`Sheet`] of cells and sequences out.

pub(crate) mod blend;
pub(crate) mod cell;
mod choose;
mod colors;
pub(crate) mod cost;
mod define;
pub(crate) mod grid;
pub(crate) mod keys;
pub(crate) mod map;
mod memory;
pub(crate) mod notes;
pub(crate) mod order;
mod select;
pub(crate) mod sequence;
pub(crate) mod swap;

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

pub use cell::{Art, Cell};
pub use colors::Colors;
pub use keys::{ColorKey, SheetOptions};
pub(crate) use keys::{FrameItem, Plays, SheetFileKeys, SheetKeys};
pub(crate) use map::TileMap;
pub use sequence::{Direction, Sequence, Step};

use crate::base::{Diagnostic, Files, Rate, Result, Size, Time};

/// Pictures, and the orders in which they play. Every file format is read into this.
///
/// It has at least one cell, every step names a cell that exists, and no two sequences share a name.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub(crate) cells: Arc<Vec<Cell>>,
    /// The first cell of each name. It is built on the first lookup.
    pub(crate) cell_named: OnceLock<HashMap<String, usize>>,
    pub(crate) sequences: Vec<Sequence>,
    /// Keyed by the number of the sequence.
    pub(crate) unrolled_ping_pongs: HashMap<usize, sequence::UnrolledPingPong>,
    pub(crate) unplayable: Option<UnplayableTags>,
    pub(crate) order: order::CellOrder,
    pub(crate) layers: Vec<Layer>,
    /// What each of the first cells shows, in a file of maps. The other cells are their tiles.
    pub(crate) maps: Vec<Arc<TileMap>>,
    /// What its only cell shows, if it is a scene.
    pub(crate) scene: Option<SceneInSheet>,
    /// Frames that are still in separate layers. Loading puts them together, and leaves `None`.
    pub(crate) split_layers: Option<crate::import::aseprite_json::SplitLayers>,
    /// The name of the file format.
    pub(crate) format: &'static str,
    /// The number of columns, if the cells were cut from a grid.
    pub(crate) columns: Option<usize>,
    /// How that grid was cut, whether as told or as found.
    pub(crate) grid: Option<grid::CellGrid>,
    /// Whether it is a grid that is shown by itself and defines no sequences, so that each row is offered as one.
    pub(crate) offers_rows: bool,
    /// What it was read from.
    pub(crate) files: Files,
    /// What was decided on the user's behalf, to be said on every run.
    pub(crate) notes: Vec<String>,
    /// What is wrong with the file without stopping it from loading, for `check`.
    pub(crate) warnings: Vec<Diagnostic>,
}

/// A scene that another uses as a sheet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SceneInSheet {
    /// Its place among the scenes within that other one.
    pub number: usize,
    /// Its length; at least 1.
    pub frames: usize,
}

/// Tags that a file lists, but whose frames it lacks or does not identify.
#[derive(Clone, Debug)]
pub(crate) struct UnplayableTags {
    pub(crate) names: HashSet<String>,
    /// Why, and how to export them.
    pub(crate) problem: Diagnostic,
}

/// A layer of an Aseprite file or a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// Its name, after those of its groups: `body/arm`.
    pub name: String,
    /// Whether it is drawn.
    pub visible: bool,
}

impl Sheet {
    /// The name of the sequence that plays every cell, in a file that has no names to go by.
    pub const DEFAULT_SEQUENCE: &str = "default";

    /// A sheet with no sequences yet.
    pub(crate) fn new(format: &'static str, cells: Vec<Cell>) -> Self {
        Self { format, cells: cells.into(), ..Self::default() }
    }

    /// A sheet that plays a scene once. Its one cell has no pixels, and lasts as long as the scene.
    pub(crate) fn of_scene(number: usize, size: Size, frames: usize, rate: Rate) -> Self {
        let mut cell = Cell::blank(0, size);
        cell.duration = Some(rate.period() * frames as u64);
        let mut sheet = Self { scene: Some(SceneInSheet { number, frames }), ..Self::new("a scene", vec![cell]) };
        sheet.sequences.push(Sequence { plays: Some(1), ..sheet.sequence_of(Self::DEFAULT_SEQUENCE, [0]) });
        sheet
    }

    /// The scene that it plays, if it is one.
    pub(crate) fn scene(&self) -> Option<SceneInSheet> {
        self.scene
    }

    /// The cells, in the file's order. A map has one with no pixels for each level, and then one for each tile.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub(crate) fn shared_cells(&self) -> Arc<Vec<Cell>> {
        self.cells.clone()
    }

    /// How many of its first cells are the levels of a map. It is 0 for any other sheet.
    pub fn level_count(&self) -> usize {
        self.maps.len()
    }

    /// What each of its first cells shows, if it is a file of maps.
    pub(crate) fn maps(&self) -> &[Arc<TileMap>] {
        &self.maps
    }

    /// Whether it holds maps, and none of their tiles is animated.
    pub(crate) fn is_still_map(&self) -> bool {
        !self.maps.is_empty() && self.maps.iter().all(|map| map.timings.is_empty())
    }

    pub(crate) fn cells_mut(&mut self) -> &mut Vec<Cell> {
        Arc::make_mut(&mut self.cells)
    }

    /// The sequences, in the file's order.
    pub fn sequences(&self) -> &[Sequence] {
        &self.sequences
    }

    /// The sequence with this name.
    pub fn sequence(&self, name: &str) -> Option<&Sequence> {
        self.sequences.iter().find(|sequence| sequence.name == name)
    }

    /// Why there is no sequence with this name, if the file has a tag of that name which cannot be played.
    pub(crate) fn why_unplayable(&self, name: &str) -> Option<Diagnostic> {
        let tags = self.unplayable.as_ref()?;
        (tags.names.contains(name) && self.sequence(name).is_none()).then(|| tags.problem.clone())
    }

    pub(crate) fn sequence_names(&self) -> impl Iterator<Item = &str> {
        self.sequences.iter().map(|sequence| sequence.name.as_str())
    }

    /// The layers, bottom first; empty unless the file has layers.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The name of the file format that it was read from.
    pub fn format(&self) -> &str {
        self.format
    }

    /// What was decided because no option said, such as the cell size. Show these to the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What is wrong with the file without stopping it from loading. [`lint`](Self::lint) begins with these.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The keys that would cut its image the same way, one to a line; empty if it is no grid.
    pub(crate) fn grid_keys(&self) -> String {
        self.grid.map(|grid| grid.to_string()).unwrap_or_default()
    }

    /// A sequence of these cells, each held for the file's own duration.
    pub(crate) fn sequence_of(&self, name: &str, cells: impl IntoIterator<Item = usize>) -> Sequence {
        let step = |cell: usize| Step { cell, hold: self.cells[cell].duration.unwrap_or(Time::DEFAULT_HOLD) };
        Sequence::new(name, cells.into_iter().map(step).collect())
    }

    /// Decodes these cells in parallel, so that [`Cell::art`] cannot fail on them later.
    pub(crate) fn decode(&self, cells: impl IntoIterator<Item = usize>) -> Result<()> {
        let mut cells: Vec<usize> = cells.into_iter().collect();
        let levels: HashSet<usize> = cells.iter().copied().filter(|&cell| cell < self.maps.len()).collect();
        for level in levels {
            cells.extend(self.maps[level].tile_cells(level));
        }
        cells.sort_unstable();
        cells.dedup();
        let cells: Vec<&Cell> = cells.into_iter().map(|cell| &self.cells[cell]).collect();
        Cell::decode_all(&cells)
    }

    /// Adds a sequence of every cell, unless there is another.
    pub(crate) fn ensure_a_sequence(&mut self) {
        if self.sequences.is_empty() {
            self.offers_rows = self.columns.is_some();
            self.sequences.push(self.sequence_of(Self::DEFAULT_SEQUENCE, self.playing_order()));
        }
    }

    /// Drops empty sequences, names those with no name as Aseprite would, and renames a second `fall` to `fall-2`.
    pub(crate) fn tidy_sequences(&mut self) {
        self.sequences.retain(|sequence| !sequence.steps.is_empty());
        for sequence in &mut self.sequences {
            if sequence.name.is_empty() {
                sequence.name = "Tag".into();
            }
        }
        let mut taken: HashSet<String> = self.sequences.iter().map(|sequence| sequence.name.clone()).collect();
        let mut last_number = HashMap::new();
        for sequence in &mut self.sequences {
            let number = last_number.entry(sequence.name.clone()).or_insert(0);
            *number += 1;
            if *number > 1 {
                while !taken.insert(format!("{}-{number}", sequence.name)) {
                    *number += 1;
                }
                sequence.name = format!("{}-{number}", sequence.name);
            }
        }
    }
}
