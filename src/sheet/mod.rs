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
pub(crate) mod parts;
mod select;
pub(crate) mod sequence;
pub(crate) mod swap;

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::{Arc, OnceLock},
};

pub use cell::{Art, Cell};
pub use colors::Colors;
pub use keys::{ColorKey, SheetOptions};
pub(crate) use keys::{FrameItem, Plays, SheetFileKeys, SheetKeys};
pub(crate) use map::TileMap;
pub use sequence::{Direction, Sequence, Step};

use crate::base::{Diagnostic, Files, Note, Rate, Result, Size, Time};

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
    pub(crate) layout: Layout,
    /// What `info` calls its format. Nothing depends on it.
    pub(crate) format: &'static str,
    /// Whether a game engine plays it as it is, so that what a lint finds in it may well be meant.
    pub(crate) is_from_engine: bool,
    /// The pictures that its cells are put together from, if they are not just those. Lints judge these instead.
    pub(crate) source_art: Option<Arc<Vec<Cell>>>,
    /// The images that it reads but does not animate, such as a character's shadow. Each is still an input by itself.
    pub(crate) borrowed_images: Vec<PathBuf>,
    /// What it was read from.
    pub(crate) files: Files,
    /// What was decided on the user's behalf, to be said on every run.
    pub(crate) notes: Vec<Note>,
    /// What is wrong with the file without stopping it from loading, for `check`.
    pub(crate) warnings: Vec<Diagnostic>,
}

/// How a sheet's cells came to be, where that changes what can be done with them.
#[derive(Clone, Debug, Default)]
pub(crate) enum Layout {
    /// The file lists them.
    #[default]
    Listed,
    /// One still image that is not cut yet. Only its grid may be guessed.
    Picture,
    /// The slices that a Unity `.meta` cuts an image into.
    Slices,
    Grid(grid::Grid),
    /// One for each level of a map.
    Map(map::Map),
    /// One, which plays a scene.
    Scene(SceneInSheet),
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

/// A layer of an Aseprite file or a map, or a node of a Godot scene.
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
    /// The name of the sequence of the cells that are in no other.
    #[cfg(feature = "golden")]
    pub(crate) const OTHER_CELLS: &str = "_other-cells";

    /// A sheet with no sequences yet.
    pub(crate) fn new(cells: Vec<Cell>) -> Self {
        Self { cells: cells.into(), ..Self::default() }
    }

    /// A sheet that is one still image.
    pub(crate) fn of_picture(image: Cell) -> Self {
        Self { layout: Layout::Picture, ..Self::new(vec![image]) }
    }

    /// A sheet that plays a scene once. Its one cell has no pixels, and lasts as long as the scene.
    pub(crate) fn of_scene(number: usize, size: Size, frames: usize, rate: Rate) -> Self {
        let mut cell = Cell::blank(0, size);
        cell.duration = Some(rate.period() * frames as u64);
        let layout = Layout::Scene(SceneInSheet { number, frames });
        let mut sheet = Self { layout, format: "a scene", ..Self::new(vec![cell]) };
        sheet.sequences.push(Sequence { plays: Some(1), ..sheet.sequence_of(Self::DEFAULT_SEQUENCE, [0]) });
        sheet
    }

    /// The scene that it plays, if it is one.
    pub(crate) fn scene(&self) -> Option<SceneInSheet> {
        if let Layout::Scene(scene) = self.layout { Some(scene) } else { None }
    }

    /// The cells, in the file's order. A map has one for each level, with no pixels of its own.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The cells that draw lists refer to by number: its own, and then the tiles of a map.
    pub(crate) fn drawn_cells(&self) -> &Arc<Vec<Cell>> {
        self.map().map_or(&self.cells, |map| &map.cells)
    }

    /// The tiles of a map. Any other sheet has none.
    pub fn tiles(&self) -> &[Cell] {
        &self.drawn_cells()[self.cells.len()..]
    }

    /// How many levels a map has. It is 0 for any other sheet.
    pub fn level_count(&self) -> usize {
        self.levels().len()
    }

    /// What each cell of a map shows. Any other sheet has none.
    pub(crate) fn levels(&self) -> &[Arc<TileMap>] {
        self.map().map_or(&[], |map| &map.levels)
    }

    pub(crate) fn map(&self) -> Option<&map::Map> {
        if let Layout::Map(map) = &self.layout { Some(map) } else { None }
    }

    pub(crate) fn grid(&self) -> Option<&grid::Grid> {
        if let Layout::Grid(grid) = &self.layout { Some(grid) } else { None }
    }

    /// The number of columns, if it is a grid.
    pub(crate) fn columns(&self) -> Option<usize> {
        self.grid().map(|grid| grid.columns)
    }

    /// Whether it is one still image, uncut.
    pub(crate) fn is_picture(&self) -> bool {
        matches!(self.layout, Layout::Picture)
    }

    /// Whether it is an image that is cut as its Unity `.meta` says.
    pub(crate) fn is_sliced(&self) -> bool {
        matches!(self.layout, Layout::Slices)
    }

    /// Replaces each cell that has pixels with what `change` makes of it.
    pub(crate) fn change_art(&mut self, change: impl Fn(&Cell) -> Cell) {
        let cells = if let Layout::Map(map) = &mut self.layout { &mut map.cells } else { &mut self.cells };
        *cells = Arc::new(cells.iter().map(change).collect());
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
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// What is wrong with the file without stopping it from loading. [`lint`](Self::lint) begins with these.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The keys that would cut its image the same way, one to a line; empty if it is no grid.
    pub(crate) fn grid_keys(&self) -> String {
        self.grid().map(|grid| grid.cut.to_string()).unwrap_or_default()
    }

    /// A sequence of these cells, each held for the file's own duration.
    pub(crate) fn sequence_of(&self, name: &str, cells: impl IntoIterator<Item = usize>) -> Sequence {
        let step = |cell: usize| Step { cell, hold: self.cells[cell].duration.unwrap_or(Time::DEFAULT_HOLD) };
        Sequence::new(name, cells.into_iter().map(step).collect())
    }

    /// A sequence of the cells that no other plays, in the order of their names, which repacking does not change.
    #[cfg(feature = "golden")]
    pub(crate) fn other_cells(&self) -> Option<Sequence> {
        let steps = self.sequences.iter().flat_map(|sequence| &sequence.steps);
        let played: HashSet<usize> = steps.map(|step| step.cell).collect();
        let mut others: Vec<usize> = (0..self.cells.len()).filter(|cell| !played.contains(cell)).collect();
        others.sort_by(|&a, &b| crate::base::words::natural_order(&self.cells[a].name, &self.cells[b].name));
        (!others.is_empty()).then(|| self.sequence_of(&self.unused_name(Self::OTHER_CELLS), others))
    }

    /// `name`, with as many underscores after it as keep it from being a sequence's.
    #[cfg(feature = "golden")]
    pub(crate) fn unused_name(&self, name: &str) -> String {
        let mut name = name.to_string();
        while self.sequence(&name).is_some() {
            name.push('_');
        }
        name
    }

    /// Decodes these of its [`drawn_cells`](Self::drawn_cells) in parallel, so that [`Cell::art`] cannot fail later.
    pub(crate) fn decode(&self, cells: impl IntoIterator<Item = usize>) -> Result<()> {
        let mut cells: Vec<usize> = cells.into_iter().collect();
        let levels: HashSet<usize> = cells.iter().copied().filter(|&cell| cell < self.level_count()).collect();
        for level in levels {
            cells.extend(self.levels()[level].tile_cells(level));
        }
        cells.sort_unstable();
        cells.dedup();
        let cells: Vec<&Cell> = cells.into_iter().map(|cell| &self.drawn_cells()[cell]).collect();
        Cell::decode_all(&cells)
    }

    /// Adds a sequence of every cell, unless there is another.
    pub(crate) fn ensure_a_sequence(&mut self) {
        if self.sequences.is_empty() {
            if let Layout::Grid(grid) = &mut self.layout {
                grid.offers_rows = true;
            }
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
