//! What the sprites and cells of two snapshots say about a mismatch.

use std::collections::{HashMap, HashSet};

use super::{Cause, pictures::ArtCauses};
use crate::{
    base::{Rect, Sides, words},
    compare::{
        cells::{self, CellSummary},
        mismatch::Mismatch,
        pixels,
        sentences::{self, Noun, SentenceGroups},
        snapshot::{COLOR_KEYS, MOST_POSES_IN_A_FRAME, Pose, Snapshot},
    },
};

/// How many steps of a sequence a cause lists.
const MOST_STEPS: usize = 12;

/// A mismatch, and what is known of its two sides.
pub(super) struct SnapshotDiff<'a> {
    pub expected: &'a Snapshot,
    pub actual: &'a Snapshot,
    pub mismatch: &'a Mismatch,
    /// Where the pixels differ, before zoom.
    pub region: Rect,
    /// A colour that differs by no more than this was forgiven, and so is no cause.
    pub tolerance: u8,
    /// Whether the timing differs, which makes pixels differ whatever the cells look like.
    pub is_retimed: bool,
    /// The cells of a sequence whose new art has a cause already.
    pub explained_cells: &'a HashSet<String>,
    /// Says what happened to these cells of a scene's sheet, where both sides have their pixels.
    pub explain_cells: &'a dyn Fn(&str, &[&str]) -> ArtCauses,
}

/// What two snapshots say.
pub(super) struct SnapshotCauses {
    pub of_cells: Vec<Cause>,
    /// Whether those say what was done to every cell that changed, and there is one.
    pub are_cells_explained: bool,
    /// These include the background.
    pub of_sprites: Vec<String>,
}

/// A pose with its words looked up, so that poses of the two sides can be compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Appearance<'a> {
    sheet: &'a str,
    cell: &'a str,
    sequence: &'a str,
    corner: [i32; 2],
    size: [i32; 2],
    degrees: i32,
    percent_opaque: i32,
    z: i32,
}

/// One visible sprite in one frame of one side.
#[derive(Clone, Copy)]
struct PosedSprite<'a> {
    name: &'a str,
    appearance: Appearance<'a>,
    /// Its [`COLOR_KEYS`], if they were recorded.
    colors: Option<[&'a str; 3]>,
    /// Its blend mode, and the checksum of its text or else 0, if they were recorded.
    blend: Option<&'a str>,
    text_checksum: Option<u32>,
    /// What its text says, if that was recorded.
    text: Option<&'a str>,
}

/// The first difference that was seen in a sprite.
struct SpriteChange<'a> {
    name: &'a str,
    predicate: String,
    frame: usize,
    /// Whether the difference is another one in some later frame.
    varies: bool,
}

/// The sheet and the name of a cell.
type CellName<'a> = (&'a str, &'a str);

impl<'a> SnapshotDiff<'a> {
    /// The causes. `frames` gives each side's number for a reported frame, if frames pair up.
    pub fn causes(&self, frames: impl Fn(usize) -> Option<Sides<usize>>) -> SnapshotCauses {
        let mut changes: Vec<SpriteChange> = Vec::new();
        let mut indices: HashMap<&str, usize> = HashMap::new();
        let mut suspects = HashSet::new();
        let longest = self.expected.frames().max(self.actual.frames());
        for frame in self.mismatch.bad.iter().flat_map(|bad| bad.start..bad.end.min(longest)) {
            let Some(frames) = frames(frame) else { continue };
            let Some(expected) = sprites_in(self.expected, frames.expected) else { continue };
            let Some(actual) = sprites_in(self.actual, frames.actual) else { continue };
            for (name, predicate) in self.differences(&expected, &actual, &mut suspects) {
                let index = *indices.entry(name).or_insert(changes.len());
                match changes.get_mut(index) {
                    Some(first) => first.varies |= first.predicate != predicate,
                    None => changes.push(SpriteChange { name, predicate, frame, varies: false }),
                }
            }
        }

        // Where only some frames have poses, a change may have begun before the one in which it is seen.
        let since = if self.expected.every.max(self.actual.every) == 1 { "from" } else { "by" };
        let mut groups = SentenceGroups::default();
        for SpriteChange { name, predicate, frame, varies } in changes {
            let later = if varies { " (this varies later)" } else { "" };
            groups.add(name, format!("{predicate} {since} frame {frame}{later}"));
        }
        let (mut of_cells, are_cells_explained) = self.cell_changes(&suspects);
        of_cells.extend(self.step_change().map(Cause::from));
        let mut of_sprites = Vec::from_iter(self.background_change());
        of_sprites.extend(groups.sentences(Noun::NONE));
        SnapshotCauses { of_cells, are_cells_explained, of_sprites }
    }

    /// What differs in one frame, by sprite. It adds to `suspects` the cells whose art could be to blame.
    fn differences(
        &self,
        expected: &[PosedSprite<'a>],
        actual: &[PosedSprite<'a>],
        suspects: &mut HashSet<CellName<'a>>,
    ) -> Vec<(&'a str, String)> {
        // In a larger crowd, a sprite that is absent may only have been left out of the record.
        let is_complete = expected.len().max(actual.len()) < MOST_POSES_IN_A_FRAME;
        let counterparts = counterparts(expected, actual);
        let mut differences = Vec::new();
        for (sprite, counterpart) in actual.iter().zip(&counterparts) {
            let counterpart = counterpart.map(|index| &expected[index]);
            if !self.touches(sprite) && !counterpart.is_some_and(|counterpart| self.touches(counterpart)) {
                continue;
            }
            let predicate = match counterpart {
                Some(counterpart) => restyling(counterpart, sprite)
                    .or_else(|| self.pose_change(counterpart, sprite))
                    .or_else(|| self.recoloring(counterpart, sprite)),
                None => is_complete.then(|| "appeared".into()),
            };
            // Only a checksum of the art is kept, so a change to it may be one that was forgiven.
            if predicate.is_none() || self.tolerance == 0 {
                suspects.insert((sprite.appearance.sheet, sprite.appearance.cell));
            }
            differences.extend(predicate.map(|predicate| (sprite.name, predicate)));
        }
        let matched: HashSet<usize> = counterparts.into_iter().flatten().collect();
        for (index, sprite) in expected.iter().enumerate() {
            if is_complete && !matched.contains(&index) && self.touches(sprite) {
                differences.push((sprite.name, "vanished".into()));
            }
        }
        differences
    }

    /// Whether a sprite may reach where the pixels differ.
    fn touches(&self, sprite: &PosedSprite) -> bool {
        let Appearance { corner: [x, y], size, degrees, .. } = sprite.appearance;
        let [width, height] = size.map(i32::unsigned_abs);
        let is_near = !Rect::new(x, y, width, height).intersection(self.region).is_empty();
        // A box says nothing of where a sprite reaches once it is turned or tiled.
        let may_be_tiled = self.tolerance == 0 && self.region.size().area() >= width as usize * height as usize;
        is_near || degrees != 0 || may_be_tiled
    }

    /// The most useful difference between two poses of one sprite.
    fn pose_change(&self, expected: &PosedSprite, actual: &PosedSprite) -> Option<String> {
        fn or_none(word: &str) -> &str {
            if word.is_empty() { "none" } else { word }
        }
        let expected = expected.appearance;
        let actual = actual.appearance;
        let alpha_difference = u64::from(expected.percent_opaque.abs_diff(actual.percent_opaque)) * 255 / 100;
        Some(if expected.sheet != actual.sheet {
            format!("{{has}} sheet {}, not {},", or_none(actual.sheet), or_none(expected.sheet))
        } else if expected.sequence != actual.sequence {
            format!("{{is}} playing {}, not {},", or_none(actual.sequence), or_none(expected.sequence))
        } else if expected.size != actual.size {
            format!("{{is}} {}x{}, not {}x{},", actual.size[0], actual.size[1], expected.size[0], expected.size[1])
        } else if expected.corner != actual.corner {
            let shift = [0, 1].map(|axis| actual.corner[axis].saturating_sub(expected.corner[axis]));
            format!("{{is}} {}", sentences::sprite_shift(shift))
        } else if expected.cell != actual.cell {
            format!("{{is}} showing cell {}, not {},", or_none(actual.cell), or_none(expected.cell))
        } else if expected.degrees != actual.degrees {
            format!("{{is}} turned {} degrees, not {},", actual.degrees, expected.degrees)
        } else if alpha_difference > self.tolerance.into() {
            format!("{{is}} {}% opaque, not {}%,", actual.percent_opaque, expected.percent_opaque)
        } else if expected.z != actual.z {
            format!("{{has}} z {}, not {},", actual.z, expected.z)
        } else {
            return None;
        })
    }

    fn recoloring(&self, expected: &PosedSprite, actual: &PosedSprite) -> Option<String> {
        let expected = expected.colors?;
        let actual = actual.colors?;
        let key = (0..COLOR_KEYS.len()).find(|&key| self.colors_differ(expected[key], actual[key]))?;
        Some(format!("{{has}} {} {}, not {},", COLOR_KEYS[key], actual[key], expected[key]))
    }

    /// Whether two colours, as a record writes them, are further apart than is forgiven.
    fn colors_differ(&self, expected: &str, actual: &str) -> bool {
        if expected == actual {
            return false;
        }
        match (expected.parse(), actual.parse()) {
            (Ok(expected), Ok(actual)) => pixels::distance(expected, actual) > self.tolerance,
            _ => true,
        }
    }

    fn background_change(&self) -> Option<String> {
        let expected = self.expected.background.as_ref()?;
        let actual = self.actual.background.as_ref()?;
        self.colors_differ(expected, actual).then(|| format!("the background is {actual}, not {expected}"))
    }

    fn cell_changes(&self, suspects: &HashSet<CellName>) -> (Vec<Cause>, bool) {
        let mut causes = Vec::new();
        let mut are_all_explained = true;
        for (sheet, actual) in &self.actual.sheets {
            let Some((_, expected)) = self.expected.sheets.iter().find(|(name, _)| name == sheet) else { continue };
            // A cell that did not show where the pixels differ is not to blame.
            let has_every_frame = self.actual.every == 1;
            let is_suspect = |cell: &&CellSummary| !has_every_frame || suspects.contains(&(sheet, &cell.name));
            let expected: Vec<CellSummary> = expected.iter().filter(is_suspect).cloned().collect();
            let actual: Vec<CellSummary> = actual.iter().filter(is_suspect).cloned().collect();
            let art_differs = |indices: Sides<usize>| {
                let cell = &actual[indices.actual];
                expected[indices.expected].art != cell.art
                    && !self.explained_cells.contains(&cell.name)
                    && !self.may_be_forgiven((sheet, &cell.name), suspects)
            };
            let summaries = Sides { expected: &expected[..], actual: &actual[..] };
            let name_of = |indices: Sides<usize>| actual[indices.actual].name.as_str();
            let repainted = cells::pairs(summaries).into_iter().filter(|&indices| art_differs(indices));
            let art = (self.explain_cells)(sheet, &Vec::from_iter(repainted.map(name_of)));
            let others =
                cells::changes(summaries, |indices| art_differs(indices) && !art.explained.contains(name_of(indices)));
            are_all_explained &= others.is_empty();
            let prefix = if sheet.is_empty() { String::new() } else { format!("sheet {sheet}: ") };
            for cause in art.sentences.into_iter().chain(others.into_iter().map(Cause::from)) {
                causes.push(Cause { edit: format!("{prefix}{}", cause.edit), ..cause });
            }
        }
        let has_causes = !causes.is_empty();
        (causes, are_all_explained && has_causes)
    }

    /// Whether the mismatch is explained without a change to this cell's art, which the tolerance may then cover.
    fn may_be_forgiven(&self, cell: CellName, suspects: &HashSet<CellName>) -> bool {
        if self.tolerance == 0 || self.mismatch.sizes.is_some() {
            return false;
        }
        let steps = &self.actual.steps;
        if steps.is_empty() {
            return !suspects.contains(&cell);
        }
        let mut bad_frames = self.mismatch.bad.iter().flat_map(|bad| bad.start..bad.end.min(steps.len()));
        let (_, name) = cell;
        let both_show_it = |frame: usize| steps[frame] == name && self.expected.steps.get(frame) == Some(&steps[frame]);
        self.is_retimed || !bad_frames.any(both_show_it)
    }

    fn step_change(&self) -> Option<String> {
        let expected = &self.expected.steps;
        let actual = &self.actual.steps;
        if expected == actual || expected.is_empty() || actual.is_empty() {
            return None;
        }
        let expected = words::list(expected, MOST_STEPS);
        let actual = words::list(actual, MOST_STEPS);
        Some(format!("the sequence plays {actual}, not {expected}"))
    }
}

/// A change of text or of blend mode. A text's size follows from it, so this comes before any change of pose.
fn restyling(expected: &PosedSprite, actual: &PosedSprite) -> Option<String> {
    let checksums = Sides { expected: expected.text_checksum?, actual: actual.text_checksum? };
    if !checksums.are_equal() && checksums.all(|&checksum| checksum != 0) {
        let texts = Sides { expected: expected.text, actual: actual.text };
        return Some(texts.both().map_or("{has} another text".into(), sentences::text_change));
    }
    let expected = expected.blend?;
    let actual = actual.blend?;
    (expected != actual).then(|| format!("{{has}} blend {actual}, not {expected},"))
}

/// The sprites of a frame, if it has poses.
fn sprites_in(snapshot: &Snapshot, frame: usize) -> Option<Vec<PosedSprite<'_>>> {
    let sprite = |(index, pose): (usize, &Pose)| PosedSprite {
        name: snapshot.word(pose.name),
        appearance: Appearance {
            sheet: snapshot.word(pose.sheet),
            cell: snapshot.word(pose.cell),
            sequence: snapshot.word(pose.sequence),
            corner: pose.corner,
            size: pose.size,
            degrees: pose.degrees,
            percent_opaque: pose.percent_opaque,
            z: pose.z,
        },
        colors: snapshot.colors(frame, index),
        blend: snapshot.style(frame, index).map(|(blend, _)| blend),
        text_checksum: snapshot.style(frame, index).map(|(_, checksum)| checksum),
        text: snapshot.style(frame, index).and_then(|(_, checksum)| snapshot.texts.get(&checksum)).map(String::as_str),
    };
    Some(snapshot.poses(frame)?.iter().enumerate().map(sprite).collect())
}

/// For each actual sprite, the index of the expected one that it is.
///
/// Sprites go by name. But unnamed ones are numbered in file order, so adding or deleting one renumbers the rest. In
/// such a family, sprites that look the same and are in the same position are matched first.
fn counterparts(expected: &[PosedSprite], actual: &[PosedSprite]) -> Vec<Option<usize>> {
    let by_name: HashMap<&str, usize> = expected.iter().map(|sprite| sprite.name).zip(0..).collect();
    let expected_names: HashSet<&str> = by_name.keys().copied().collect();
    let actual_names: HashSet<&str> = actual.iter().map(|sprite| sprite.name).collect();
    let renumbered: HashSet<&str> =
        expected_names.symmetric_difference(&actual_names).filter_map(|name| family(name)).collect();

    let mut identical: HashMap<(&str, Appearance), Vec<usize>> = HashMap::new();
    for (index, sprite) in expected.iter().enumerate().rev() {
        if let Some(family) = family(sprite.name).filter(|family| renumbered.contains(family)) {
            identical.entry((family, sprite.appearance)).or_default().push(index);
        }
    }
    let mut counterparts = Vec::new();
    for sprite in actual {
        let identical = family(sprite.name).and_then(|family| identical.get_mut(&(family, sprite.appearance)));
        counterparts.push(identical.and_then(Vec::pop));
    }
    let taken: HashSet<usize> = counterparts.iter().flatten().copied().collect();
    for (sprite, counterpart) in actual.iter().zip(&mut counterparts) {
        if counterpart.is_none() {
            *counterpart = by_name.get(sprite.name).copied().filter(|index| !taken.contains(index));
        }
    }
    counterparts
}

/// `coin` for `coin-2` and its copy `coin-2#5`, which is how sprites without a name are called.
fn family(name: &str) -> Option<&str> {
    let (original, _) = name.split_once('#').unwrap_or((name, ""));
    let (family, number) = original.rsplit_once('-')?;
    number.parse::<usize>().is_ok().then_some(family)
}
