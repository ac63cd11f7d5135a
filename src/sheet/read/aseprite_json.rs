//! What Aseprite adds to TexturePacker's JSON: tags and slices.

use serde::Deserialize;

use super::{
    atlas::Atlas,
    json::{Bounds, Point},
    names::{sequences_from_names, stem_and_number},
    text::Place,
    without_image_extension,
};
use crate::{
    base::{Result, Text, words},
    sheet::{Cell, Direction, Sequence, Sheet},
};

#[derive(Deserialize)]
#[serde(expecting = "a tag")]
pub(super) struct Tag {
    name: String,
    from: f64,
    to: f64,
    direction: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a slice")]
pub(super) struct Slice {
    #[serde(default)]
    name: String,
    keys: Vec<SliceKey>,
}

#[derive(Deserialize)]
#[serde(expecting = "a slice key")]
struct SliceKey {
    frame: f64,
    bounds: Bounds,
    pivot: Option<Point>,
}

/// Sorts frames named as in `hero 3` by their numbers, and tells whether that moved any.
///
/// Tags count on the order of the keys, which a tool that sorts them turns into 0, 1, 10, 2.
pub(super) fn restore_order<T>(frames: &mut [(String, T)]) -> bool {
    fn parts(name: &str) -> Option<(&str, u64)> {
        stem_and_number(without_extension(without_image_extension(name)))
    }
    let Some(mut all) = frames.iter().map(|(name, _)| parts(name)).collect::<Option<Vec<_>>>() else { return false };
    let was_sorted = all.is_sorted();
    all.sort_unstable();
    let is_shuffled = !was_sorted && is_one_rising_run(&all);
    if is_shuffled {
        frames.sort_by_cached_key(|(name, _)| parts(name).map(|(_, number)| number));
    }
    is_shuffled
}

fn without_extension(name: &str) -> &str {
    name.strip_suffix(".aseprite").or(name.strip_suffix(".ase")).unwrap_or(name)
}

fn is_one_rising_run(names: &[(&str, u64)]) -> bool {
    names.windows(2).all(|pair| pair[0].0 == pair[1].0 && pair[0].1 < pair[1].1)
}

/// Gives the frames of `atlas` their pivots and sequences.
pub(super) fn finish(mut atlas: Atlas, text: &Text, tags: &[Tag], slices: &[Slice]) -> Result<Sheet> {
    for cell in atlas.sheet.cells_mut() {
        cell.name.truncate(without_extension(&cell.name).len());
    }
    let count = atlas.sheet.cells.len();
    let past_the_end: Vec<&Tag> = tags.iter().filter(|tag| tag.to >= count as f64).collect();
    // Tags count the sprite's frames, even those that the export left out.
    let sources = match numbers_in_names(&atlas.sheet.cells) {
        Some(numbers) if !past_the_end.is_empty() || numbers.windows(2).any(|pair| pair[1] > pair[0] + 1.0) => {
            if !tags.is_empty() && numbers.last() != Some(&(count as f64 - 1.0)) {
                atlas.say("the export left frames out, so tags are matched to the numbers in the frames' names");
            }
            numbers
        }
        _ => (0..count).map(|number| number as f64).collect(),
    };
    let mut with_pivots = slices.iter().filter(|slice| slice.keys.iter().any(|key| key.pivot.is_some()));
    if let Some(Slice { name, keys }) = with_pivots.next() {
        set_pivots(atlas.sheet.cells_mut(), &sources, keys);
        if with_pivots.next().is_some() {
            atlas.say(format!("several slices have a pivot; using that of the first, `{name}`"));
        }
    }
    for tag in tags {
        let cells = sources.partition_point(|&frame| frame < tag.from)..sources.partition_point(|&f| f <= tag.to);
        let sequence = Sequence { direction: tag.direction(text)?, ..atlas.sheet.sequence_of(&tag.name, cells) };
        atlas.add_sequence(sequence)?;
    }
    let mut sheet = atlas.finish();
    if let Some(first) = past_the_end.first() {
        let ranges = words::list(past_the_end.iter().map(|tag| format!("`{}` ({}-{})", tag.name, tag.from, tag.to)), 5);
        let message = format!("tags run past the {} that were exported: {ranges}", words::count(count, "frame"));
        sheet.warnings.push(Place::Quoted(text, &first.name).problem(message).with_hint(
            "export again without \"Ignore Empty\" (--ignore-empty), and with all frames (no --tag or --frame-range)",
        ));
    }
    if tags.is_empty() {
        // One stem is only the file's title. Several come from tags or layers in the names.
        sheet.sequences = Some(sequences_from_names(&sheet)).filter(|found| found.len() > 1).unwrap_or_default();
    }
    Ok(sheet)
}

impl Tag {
    fn direction(&self, text: &Text) -> Result<Direction> {
        const NAMES: [(&str, Direction); 4] = [
            ("forward", Direction::Forward),
            ("reverse", Direction::Reverse),
            ("pingpong", Direction::PingPong),
            ("pingpong_reverse", Direction::PingPongReverse),
        ];
        if !(0.0..=self.to).contains(&self.from) {
            let message = format!("tag `{}` runs from frame {} to {}", self.name, self.from, self.to);
            return Err(Place::Quoted(text, &self.name).problem(message).with_hint("export the sprite again").into());
        }
        let written = self.direction.as_deref().unwrap_or("forward");
        let known = NAMES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(written));
        known.map(|(_, direction)| direction).ok_or_else(|| {
            let problem = Place::Quoted(text, written).problem(format!("`{written}` is not a direction"));
            problem.with_hint(words::advice(written, NAMES.map(|(name, _)| name))).into()
        })
    }
}

/// The frame numbers in names such as `hero 3`, if all share a stem and the numbers rise.
fn numbers_in_names(cells: &[Cell]) -> Option<Vec<f64>> {
    let parts: Vec<_> = cells.iter().map(|cell| stem_and_number(&cell.name)).collect::<Option<_>>()?;
    is_one_rising_run(&parts).then(|| parts.iter().map(|&(_, number)| number as f64).collect())
}

/// Each key of a slice holds from its frame onward.
fn set_pivots(cells: &mut [Cell], sources: &[f64], keys: &[SliceKey]) {
    for (cell, &frame) in cells.iter_mut().zip(sources) {
        let key = keys[..keys.partition_point(|key| key.frame <= frame)].last().filter(|key| key.bounds.w > 0.0);
        cell.pivot = key.and_then(|key| key.pivot.map(|Point { x, y }| [key.bounds.x + x, key.bounds.y + y]));
    }
}
