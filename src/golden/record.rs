//! The private chunk of a golden: its exact timing, what its sprites and cells were, and how its sequence ends.
//!
//! One byte gives the format. A zlib stream of JSON values follows: the [`Holds`]; the [`Snapshot`], which decides no
//! verdict; and, for a sequence, the [`SequenceRecord`]. Whatever cannot be read is taken to be absent.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    io::{BufReader, Read, Write},
};

use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{cells::CellNote, sequence_record::SequenceRecord, timing};
use crate::{
    base::{Error, Result, Time, limits},
    encode::Timeline,
    pipeline::Animation,
    scene::Scene,
    sheet::{Cell, Sequence, Sheet},
    sim::{Simulation, SpriteState},
    sprite::{Draws, Sprite},
};

/// Ancillary, private, and safe to copy, so that optimisers may keep it.
pub(super) const CHUNK: [u8; 4] = *b"spRd";
const FORMAT: u8 = 1;
// The order of the JSON values.
const HOLDS_PLACE: usize = 0;
const SNAPSHOT_PLACE: usize = 1;
const SEQUENCE_PLACE: usize = 2;

// These keep a record to a few tens of kilobytes, however long or crowded its scene.
const MOST_POSES: usize = 20_000;
pub(super) const MOST_POSES_IN_A_FRAME: usize = 1_000;
const MOST_CELLS: usize = 2_000;
const MOST_HOLDS: usize = 10_000;
/// No more than this is unpacked. A snapshot that would pass it is left out.
const MOST_TEXT: usize = 3 << 20;

/// Runs of frames that last alike: a numerator and denominator of seconds, and a count.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Holds(Vec<[u64; 3]>);

impl Holds {
    pub fn of(timeline: &Timeline) -> Self {
        let run = |hold: Time, count: usize| [hold.fraction().0, hold.fraction().1, count as u64];
        if let Some(period) = timing::period(timeline) {
            return Self(vec![run(period, timeline.extent.total)]);
        }
        let holds: Vec<Time> = timeline.holds().collect();
        Self(holds.chunk_by(Time::eq).map(|alike| run(alike[0], alike.len())).collect())
    }

    pub fn timeline(&self) -> Option<Timeline> {
        let frames = self.0.iter().try_fold(0, |sum: u64, run| sum.checked_add(run[2]))?;
        if !(1..=limits::FRAMES.most).contains(&frames) || self.0.as_flattened().contains(&0) {
            return None;
        }
        let holds = |&[numerator, denominator, count]: &[u64; 3]| {
            std::iter::repeat_n(Time::new(numerator, denominator), count as usize)
        };
        Some(match self.0[..] {
            [[numerator, denominator, count]] => Timeline::even(Time::new(numerator, denominator), count as usize),
            _ => timing::of_holds(self.0.iter().flat_map(holds)),
        })
    }
}

/// A visible sprite in one frame. Its box is on the canvas; its name, sheet, cell and sequence are places in `words`.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Pose {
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
type PoseRow = [i32; size_of::<Pose>() / 4];

pub(super) const COLOR_KEYS: [&str; 3] = ["color", "tint", "flash"];

/// The sprites of a scene or the steps of a sequence, and their cells.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    /// Frames 0, `every`, 2 × `every` and so on have poses. It is a power of two, or 0 for a sequence.
    pub every: usize,
    words: Vec<String>,
    poses: Vec<Vec<PoseRow>>,
    /// For each pose, its [`COLOR_KEYS`] as places in `words`. A golden may lack them.
    #[serde(default)]
    colors: Vec<Vec<[i32; 3]>>,
    /// For each pose, its blend mode as a place in `words`, and the checksum of its text or else 0. A golden may lack them.
    #[serde(default)]
    styles: Vec<Vec<(i32, u32)>>,
    /// A scene's background, if it is known.
    pub background: Option<String>,
    /// Each sheet's name and cells. A sequence's sheet has no name.
    pub sheets: Vec<(String, Vec<CellNote>)>,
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
        let played = sequence.cycle().into_iter().take(MOST_CELLS).map(|step| step.cell);
        let played: Vec<usize> = played.collect();
        let notes = BTreeSet::from_iter(&played).into_iter().map(|&cell| CellNote::of(&cells[cell]));
        Ok(Self {
            sheets: vec![(String::new(), notes.collect::<Result<_>>()?)],
            steps: played.iter().map(|&cell| cells[cell].name.clone()).collect(),
            ..Self::default()
        })
    }

    /// The more frames and sprites a scene has, the fewer of its frames get poses.
    pub fn of_scene(scene: &Scene, animation: &Animation) -> Result<Self> {
        let frames = animation.extent().total;
        let mut simulation = Simulation::new(scene)?;
        let mut poses = 0;
        for frame in 0..frames {
            simulation.advance_to(frame)?;
            poses += simulation.population().min(MOST_POSES_IN_A_FRAME);
        }
        let every = poses.div_ceil(MOST_POSES).next_power_of_two();
        let mut snapshot = Self { every, background: Some(animation.background().to_string()), ..Self::default() };

        let sheets: HashMap<&str, &Sheet> = scene.sheets().collect();
        let mut places = HashMap::new();
        simulation = Simulation::new(scene)?;
        for frame in (0..frames).step_by(snapshot.every) {
            simulation.advance_to(frame)?;
            let states = simulation.sprites().zip(simulation.live().iter());
            let mut sprites: Vec<(SpriteState, &Sprite)> = states.filter(|(state, _)| state.visible).collect();
            // A crowd of copies must not push out the sprites that have names of their own.
            sprites.sort_by_key(|(state, _)| state.name.contains('#'));
            sprites.truncate(MOST_POSES_IN_A_FRAME);
            let mut word = |word: &str| {
                *places.entry(word.to_string()).or_insert_with(|| {
                    snapshot.words.push(word.into());
                    snapshot.words.len() as i32 - 1
                })
            };
            let rows = sprites.iter().map(|(sprite, _)| {
                let cell = || sheets.get(sprite.sheet?)?.cells().get(sprite.cell?);
                let whole = |value: f64| (value + 0.5).floor() as i32;
                bytemuck::cast(Pose {
                    name: word(&sprite.name),
                    corner: sprite.bounds.low.to_array().map(whole),
                    size: sprite.bounds.size().to_array().map(whole),
                    sheet: word(sprite.sheet.unwrap_or_default()),
                    cell: word(cell().map_or("", |cell| &cell.name)),
                    sequence: word(sprite.sequence.unwrap_or_default()),
                    degrees: whole(sprite.rotation),
                    percent_opaque: whole(sprite.opacity * 100.0),
                    z: whole(sprite.z),
                })
            });
            snapshot.poses.push(rows.collect());
            let colors = sprites.iter().map(|(sprite, _)| [sprite.color, sprite.tint, sprite.flash]);
            snapshot.colors.push(colors.map(|colors| colors.map(|color| word(&color.to_string()))).collect());
            let mut styles = Vec::new();
            for (_, sprite) in &sprites {
                let is_text = matches!(scene.0.defs[sprite.id.def()].draws, Draws::Text(_));
                let text =
                    if is_text { CellNote::of(&scene.0.assets.cells[sprite.picture.cell as usize])?.art } else { 0 };
                styles.push((word(&sprite.look.blend.to_string()), text));
            }
            snapshot.styles.push(styles);
        }

        let share = MOST_CELLS / sheets.len().max(1);
        for (name, sheet) in scene.sheets() {
            // A cell that the scene never shows may not decode.
            let cells = sheet.cells().iter().take(share).filter_map(|cell| CellNote::of(cell).ok());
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
        let place = frame.checked_div(self.every).filter(|_| frame.is_multiple_of(self.every))?;
        self.poses.get(place).map(|rows| bytemuck::cast_slice(rows))
    }

    /// The [`COLOR_KEYS`] of one of a frame's poses, if it has them.
    pub fn colors(&self, frame: usize, pose: usize) -> Option<[&str; 3]> {
        Some(self.colors.get(frame.checked_div(self.every)?)?.get(pose)?.map(|place| self.word(place)))
    }

    /// The blend mode of one of a frame's poses, and the checksum of its text, if it has them.
    pub fn style(&self, frame: usize, pose: usize) -> Option<(&str, u32)> {
        let &(blend, text) = self.styles.get(frame.checked_div(self.every)?)?.get(pose)?;
        Some((self.word(blend), text))
    }

    /// The cell of a sequence that has this name.
    pub fn sequence_cell(&self, name: &str) -> Option<&CellNote> {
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

    pub fn word(&self, place: i32) -> &str {
        usize::try_from(place).ok().and_then(|place| self.words.get(place)).map_or("", String::as_str)
    }

    /// Combines each row of a frame with the one in its place in the frame before. Differences pack far better.
    fn combine(&mut self, frame: usize, combine: fn(i32, i32) -> i32) {
        let (earlier, later) = self.poses.split_at_mut(frame);
        for (value, &before) in later[0].as_flattened_mut().iter_mut().zip(earlier[frame - 1].as_flattened()) {
            *value = combine(*value, before);
        }
    }
}

/// The data of a golden's chunk.
#[derive(Clone)]
pub(super) struct Record(pub Vec<u8>);

impl Record {
    pub fn new(timeline: &Timeline, mut snapshot: Snapshot, sequence: Option<&SequenceRecord>) -> Result<Self> {
        for frame in (1..snapshot.poses.len()).rev() {
            snapshot.combine(frame, i32::wrapping_sub);
        }
        let holds = Some(Holds::of(timeline)).filter(|holds| holds.0.len() <= MOST_HOLDS);
        let mut values = vec![serde_json_lenient::to_string(&holds).map_err(Error::new)?];
        values.push(serde_json_lenient::to_string(&snapshot).map_err(Error::new)?);
        values.extend(sequence.map(serde_json_lenient::to_string).transpose().map_err(Error::new)?);
        let mut text = values.join("\n");
        if text.len() > MOST_TEXT {
            values[SNAPSHOT_PLACE] = "null".into();
            text = values.join("\n");
        }
        let mut packer = ZlibEncoder::new(vec![FORMAT], Compression::default());
        packer.write_all(text.as_bytes())?;
        Ok(Self(packer.finish()?))
    }

    /// The record in a chunk, if it is of a known format and passes zlib's checksum.
    pub fn read(data: Vec<u8>) -> Option<Self> {
        let record = Self(data);
        let length = std::io::copy(&mut record.text()?, &mut std::io::sink()).ok()?;
        (length <= MOST_TEXT as u64).then_some(record)
    }

    pub fn holds(&self) -> Option<Holds> {
        self.value(HOLDS_PLACE)
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        let mut snapshot: Snapshot = self.value(SNAPSHOT_PLACE)?;
        for frame in 1..snapshot.poses.len() {
            snapshot.combine(frame, i32::wrapping_add);
        }
        Some(snapshot)
    }

    pub fn sequence(&self) -> Option<SequenceRecord> {
        self.value(SEQUENCE_PLACE)
    }

    fn value<T: DeserializeOwned>(&self, place: usize) -> Option<T> {
        let mut values = serde_json_lenient::Deserializer::from_reader(self.text()?);
        for _ in 0..place {
            IgnoredAny::deserialize(&mut values).ok()?;
        }
        T::deserialize(&mut values).ok()
    }

    fn text(&self) -> Option<impl Read> {
        Some(BufReader::new(ZlibDecoder::new(self.0.strip_prefix(&[FORMAT])?).take(MOST_TEXT as u64 + 1)))
    }
}
