//! What the sprites and cells of an animation were, so that a later failure can be explained.
//!
//! A snapshot is stored in a golden's record, and so the names of its fields are part of that format.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::cells::CellSummary;
use crate::{
    base::{Result, Rgba, limits},
    pipeline::Animation,
    scene::Scene,
    sheet::{Cell, Sequence},
    sim::{Simulation, SpriteState},
    sprite::{CellId, Sprite},
};

// These keep a snapshot to a few tens of kilobytes, however long or crowded its scene.
const MOST_POSES: usize = 20_000;
pub(crate) const MOST_POSES_IN_A_FRAME: usize = 1_000;
const MOST_CELLS: usize = 2_000;
const MOST_TEXT_BYTES: usize = 64 << 10;

/// A visible sprite in one frame. Its box is on the canvas; its name, sheet, cell and sequence are indices into
/// `words`.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Pose {
    pub name: i32,
    pub corner: [i32; 2],
    pub size: [i32; 2],
    pub sheet: i32,
    pub cell: i32,
    pub sequence: i32,
    pub degrees: i32,
    pub percent_opaque: i32,
    pub z: i32,
}

/// A [`Pose`] as it is stored.
type PoseRow = [i32; size_of::<Pose>() / size_of::<i32>()];

/// The keys of a sprite whose colours are recorded.
pub(crate) const COLOR_KEYS: [&str; 3] = ["color", "tint", "flash"];

/// The sprites of a scene or the steps of a sequence, and their cells.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// Frames 0, `every`, 2 × `every` and so on have poses. It is a power of two, or 0 for a sequence.
    pub every: usize,
    /// Each string that the poses need, once.
    words: Vec<String>,
    /// For each frame that has poses, those of its visible sprites.
    poses: Vec<Vec<PoseRow>>,
    /// For each pose, its [`COLOR_KEYS`] as indices into `words`. A golden may lack them.
    #[serde(default)]
    colors: Vec<Vec<[i32; 3]>>,
    /// For each pose, its blend mode as an index into `words`, and the checksum of its text or else 0. A golden may
    /// lack them.
    #[serde(default)]
    styles: Vec<Vec<(i32, u32)>>,
    /// What the texts say, by their checksums in `styles`. A golden may lack some or all.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub texts: BTreeMap<u32, String>,
    /// A scene's background, if it is known.
    pub background: Option<String>,
    /// Each sheet's name and cells. A sequence's sheet has no name.
    pub sheets: Vec<(String, Vec<CellSummary>)>,
    /// The names of the cells that a sequence plays.
    pub steps: Vec<String>,
    /// Whether the frames came from a program, so that the golden has no source among the files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_program: bool,
}

impl Snapshot {
    pub fn of_program() -> Self {
        Self { is_from_program: true, ..Self::default() }
    }

    pub fn of_sequence(cells: &[Cell], sequence: &Sequence) -> Result<Self> {
        let played: Vec<usize> = sequence.cycle().iter().take(MOST_CELLS).map(|step| step.cell).collect();
        let mut notes = Vec::new();
        for &cell in BTreeSet::from_iter(&played) {
            notes.push(CellSummary::of(&cells[cell])?);
        }
        let steps = played.iter().map(|&cell| cells[cell].name.clone()).collect();
        Ok(Self { sheets: vec![(String::new(), notes)], steps, ..Self::default() })
    }

    pub fn of_scene(scene: &Scene, animation: &Animation) -> Result<Self> {
        let frames = animation.extent().total;
        let every = sampling_interval(scene, frames)?;
        let snapshot = Self { every, background: Some(animation.background().to_string()), ..Self::default() };
        let mut recorder = PoseRecorder::new(scene, snapshot);
        let mut simulation = Simulation::new(scene)?;
        for frame in (0..frames).step_by(every) {
            simulation.advance_to(frame)?;
            recorder.add_frame(&simulation)?;
        }

        let mut snapshot = recorder.snapshot;
        let cells_per_sheet = MOST_CELLS / scene.sheets().count().max(1);
        for (name, sheet) in scene.sheets() {
            // A cell that the scene never shows may not decode.
            let cells = sheet.drawn_cells().iter().take(cells_per_sheet).filter_map(|cell| CellSummary::of(cell).ok());
            snapshot.sheets.push((name.into(), cells.collect()));
        }
        Ok(snapshot)
    }

    /// No frame from this one on has poses.
    pub fn frames(&self) -> usize {
        self.poses.len().saturating_mul(self.every).min(limits::FRAMES.most as usize)
    }

    /// The poses of a frame, if it has them.
    pub fn poses(&self, frame: usize) -> Option<&[Pose]> {
        let rows = self.poses.get(self.sample_of(frame)?)?;
        Some(bytemuck::cast_slice(rows))
    }

    /// The index in `poses`, `colors` and `styles` that a frame would have.
    fn sample_of(&self, frame: usize) -> Option<usize> {
        frame.checked_div(self.every).filter(|_| frame.is_multiple_of(self.every))
    }

    /// The [`COLOR_KEYS`] of one of a frame's poses, if it has them.
    pub fn colors(&self, frame: usize, pose: usize) -> Option<[&str; 3]> {
        let colors = self.colors.get(self.sample_of(frame)?)?.get(pose)?;
        Some(colors.map(|index| self.word(index)))
    }

    /// The blend mode of one of a frame's poses, and the checksum of its text, if it has them.
    pub fn style(&self, frame: usize, pose: usize) -> Option<(&str, u32)> {
        let &(blend, text) = self.styles.get(self.sample_of(frame)?)?.get(pose)?;
        Some((self.word(blend), text))
    }

    /// The cell of a sequence that has this name.
    pub fn sequence_cell(&self, name: &str) -> Option<&CellSummary> {
        let (_, cells) = self.sheets.first()?;
        cells.iter().find(|cell| cell.name == name)
    }

    /// For each sprite, a checksum of where it is and what it shows in every frame that has poses.
    pub fn sprite_checksums(&self) -> HashSet<u32> {
        let mut checksums: HashMap<i32, crc32fast::Hasher> = HashMap::new();
        for row in self.poses.iter().flatten() {
            let pose: Pose = bytemuck::cast(*row);
            let checksum = checksums.entry(pose.name).or_default();
            for word in [pose.name, pose.sheet, pose.cell] {
                checksum.update(self.word(word).as_bytes());
            }
            checksum.update(bytemuck::bytes_of(&[pose.corner, pose.size]));
        }
        checksums.into_values().map(crc32fast::Hasher::finalize).collect()
    }

    /// Empty for an index that a damaged record has no word for.
    pub fn word(&self, index: i32) -> &str {
        let word = usize::try_from(index).ok().and_then(|index| self.words.get(index));
        word.map_or("", String::as_str)
    }

    /// Replaces each row with its difference from the one at its index in the frame before, which compresses far
    /// better.
    pub fn delta_encode(&mut self) {
        for frame in (1..self.poses.len()).rev() {
            self.combine_with_previous(frame, i32::wrapping_sub);
        }
    }

    /// Undoes [`delta_encode`](Self::delta_encode).
    pub fn delta_decode(&mut self) {
        for frame in 1..self.poses.len() {
            self.combine_with_previous(frame, i32::wrapping_add);
        }
    }

    fn combine_with_previous(&mut self, frame: usize, combine: fn(i32, i32) -> i32) {
        let (earlier, later) = self.poses.split_at_mut(frame);
        let previous = earlier[frame - 1].as_flattened();
        for (value, &before) in later[0].as_flattened_mut().iter_mut().zip(previous) {
            *value = combine(*value, before);
        }
    }
}

/// The [`Snapshot::every`] that keeps a scene to about [`MOST_POSES`].
fn sampling_interval(scene: &Scene, frames: usize) -> Result<usize> {
    let mut simulation = Simulation::new(scene)?;
    let mut poses = 0;
    for frame in 0..frames {
        simulation.advance_to(frame)?;
        poses += simulation.population().min(MOST_POSES_IN_A_FRAME);
    }
    Ok(poses.div_ceil(MOST_POSES).next_power_of_two())
}

/// Adds the frames of a scene to a snapshot.
struct PoseRecorder<'a> {
    scene: &'a Scene,
    /// The cells of each sheet, by its name.
    sheets: HashMap<&'a str, &'a [Cell]>,
    snapshot: Snapshot,
    /// The index of each of the snapshot's `words`.
    word_indices: HashMap<String, i32>,
    /// The same for the words that spell colours, since spelling one is slow.
    color_indices: HashMap<Rgba, i32>,
    /// What each cell of text says.
    texts: HashMap<CellId, &'a str>,
    /// The checksums of those that have been seen.
    text_checksums: HashMap<CellId, u32>,
    /// The length of all the snapshot's `texts`.
    text_bytes: usize,
}

impl<'a> PoseRecorder<'a> {
    fn new(scene: &'a Scene, snapshot: Snapshot) -> Self {
        let sheets = scene.sheets().map(|(name, sheet)| (name, sheet.cells())).collect();
        let texts = scene.0.assets.typesetter.texts().map(|(text, cell)| (cell, text)).collect();
        Self {
            scene,
            sheets,
            snapshot,
            word_indices: HashMap::new(),
            color_indices: HashMap::new(),
            texts,
            text_checksums: HashMap::new(),
            text_bytes: 0,
        }
    }

    fn add_frame(&mut self, simulation: &Simulation) -> Result<()> {
        let states = simulation.sprites().zip(simulation.live().iter());
        let mut sprites: Vec<(SpriteState, &Sprite)> = states.filter(|(state, _)| state.visible).collect();
        // A crowd of copies must not push out the sprites that have names of their own.
        sprites.sort_by_key(|(state, _)| state.name.contains('#'));
        sprites.truncate(MOST_POSES_IN_A_FRAME);

        let mut poses = Vec::new();
        let mut colors = Vec::new();
        let mut styles = Vec::new();
        for (state, sprite) in sprites {
            poses.push(bytemuck::cast(self.pose(&state)));
            colors.push([state.color, state.tint, state.flash].map(|color| self.intern_color(color)));
            styles.push((self.intern(&sprite.look.blend.to_string()), self.add_text(sprite.picture.cell)?));
        }
        self.snapshot.poses.push(poses);
        self.snapshot.colors.push(colors);
        self.snapshot.styles.push(styles);
        Ok(())
    }

    fn pose(&mut self, state: &SpriteState) -> Pose {
        let round = |value: f64| (value + 0.5).floor() as i32;
        let cells = state.sheet.and_then(|sheet| self.sheets.get(sheet).copied());
        let cell = cells.zip(state.cell).and_then(|(cells, number)| cells.get(number));
        Pose {
            name: self.intern(&state.name),
            corner: state.bounds.low.to_array().map(round),
            size: state.bounds.size().to_array().map(round),
            sheet: self.intern(state.sheet.unwrap_or_default()),
            cell: self.intern(cell.map_or("", |cell| &cell.name)),
            sequence: self.intern(state.sequence.unwrap_or_default()),
            degrees: round(state.rotation),
            percent_opaque: round(state.opacity * 100.0),
            z: round(state.z),
        }
    }

    /// Records what a cell says, if there is room. It gives the checksum of its pixels, or 0 if it is not text.
    fn add_text(&mut self, cell: CellId) -> Result<u32> {
        let Some(&text) = self.texts.get(&cell) else { return Ok(0) };
        if let Some(&checksum) = self.text_checksums.get(&cell) {
            return Ok(checksum);
        }
        let checksum = CellSummary::of(self.scene.0.assets.cell(cell))?.art;
        self.text_checksums.insert(cell, checksum);
        if self.text_bytes + text.len() <= MOST_TEXT_BYTES {
            self.text_bytes += text.len();
            self.snapshot.texts.insert(checksum, text.into());
        }
        Ok(checksum)
    }

    /// The index of a word, which is added if it is new.
    fn intern(&mut self, word: &str) -> i32 {
        if let Some(&index) = self.word_indices.get(word) {
            return index;
        }
        let index = self.snapshot.words.len() as i32;
        self.snapshot.words.push(word.into());
        self.word_indices.insert(word.into(), index);
        index
    }

    fn intern_color(&mut self, color: Rgba) -> i32 {
        if let Some(&index) = self.color_indices.get(&color) {
            return index;
        }
        let index = self.intern(&color.to_string());
        self.color_indices.insert(color, index);
        index
    }
}
