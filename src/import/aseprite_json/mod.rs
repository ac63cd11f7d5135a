//! Aseprite's exports: TexturePacker's JSON, with tags, layers and slices.
//!
//! The exported frames are the sheet's first cells. After them come the frames that the export implies: blank ones
//! that it left out, and whole ones whose layers it split.

mod matching;
mod meta;
mod runs;
mod split_layers;

use std::collections::{BTreeMap, HashSet};

pub(super) use self::meta::{ExportMeta, ExportedLayer, ExportedSlice, ExportedTag};
use self::{
    matching::{Leftover, SpriteFrames},
    runs::{FramePiece, FrameRuns, without_extension},
    split_layers::LayerStack,
};
use super::{
    ReadRequest,
    aseprite::{
        several_pivots_note,
        tags::{Tag, TagPlayer},
    },
    atlas::Atlas,
    text::Place,
};
use crate::{
    base::{Note, NoteKind, Result, limits, words},
    infer::names::{sequences_from_names, stem_and_number},
    sheet::{Art, Sheet, UnplayableTags, notes::quoted, order::CellOrder},
};

/// An Aseprite file counts its frames in 16 bits, so a higher number in a name is something else.
const MOST_FRAMES: usize = u16::MAX as usize;

/// Sorts frames named as in `hero 3` by their numbers, and tells whether that moved any.
///
/// A tool that sorts keys turns their order into 0, 1, 10, 2.
pub(super) fn restore_order<T>(frames: &mut [(String, T)]) -> bool {
    fn parts(name: &str) -> Option<(&str, u64)> {
        stem_and_number(without_extension(name))
    }
    let all: Option<Vec<_>> = frames.iter().map(|(name, _)| parts(name)).collect();
    let Some(mut all) = all else { return false };
    if all.is_sorted() {
        return false;
    }
    all.sort_unstable();
    let is_one_run = all.is_sorted_by(|(stem, number), (next_stem, next)| stem == next_stem && number < next);
    if is_one_run {
        frames.sort_by_cached_key(|(name, _)| parts(name).map(|(_, number)| number));
    }
    is_one_run
}

/// Gives the frames of `atlas` their pivots, order and sequences.
pub(super) fn finish(atlas: Atlas, meta: &ExportMeta, request: &ReadRequest) -> Result<Sheet> {
    let mut sheet = atlas.finish();
    for cell in sheet.cells_mut() {
        cell.name.truncate(without_extension(&cell.name).len());
    }
    let tags = meta.tags.iter().map(|tag| tag.checked(meta.text)).collect::<Result<Vec<_>>>()?;
    limits::STEPS.check(tags.iter().map(|tag| tag.frame_count() as u64).sum())?;
    if sheet.cells.is_empty() {
        return Ok(sheet);
    }
    if tags.is_empty() {
        // One stem is only the file's title. Several come from tags or layers in the names.
        let from_names = sequences_from_names(&sheet);
        if from_names.len() > 1 {
            sheet.sequences = from_names;
        }
    }

    let FrameRuns { runs, layers } = FrameRuns::of(meta, &tags);
    let found = matching::match_tags(&runs, &tags);
    set_pivots(&mut sheet, &found.sprites, meta.slices);
    let is_one_plain_sprite = tags.is_empty() && runs.len() == 1 && runs[0].has_default_names;

    let mut builder = ExportBuilder { sheet, meta, stacks: Vec::new(), blanks: 0 };
    let mut sprites = Vec::new();
    for sprite in &found.sprites {
        let mut frames = builder.whole_frames(sprite)?;
        for &tag in &sprite.tags {
            builder.fill_gaps(&mut frames, tags[tag].frames())?;
        }
        let first = frames.keys().next().copied().unwrap_or(0);
        let last = frames.keys().next_back().copied().unwrap_or(0);
        if is_one_plain_sprite && last < MOST_FRAMES {
            builder.fill_gaps(&mut frames, first..=last)?;
        }
        sprites.push(frames);
    }
    builder.note_choices(!tags.is_empty());

    let ExportBuilder { mut sheet, stacks, .. } = builder;
    sheet.order = CellOrder::Listed(sprites.iter().flat_map(BTreeMap::values).flatten().copied().collect());
    if !layers.is_empty() {
        split_layers::flatten(&mut sheet, &layers, meta.layers, &stacks, request)?;
    }
    let played = add_sequences(&mut sheet, &tags, &found.sprites, &sprites)?;
    let unplayed = (0..tags.len()).filter(|number| !played.contains(number));
    let unplayed: Vec<&Tag> = unplayed.map(|number| &tags[number]).collect();
    explain_unplayed(&mut sheet, meta, &unplayed, found.leftover);
    Ok(sheet)
}

fn set_pivots(sheet: &mut Sheet, sprites: &[SpriteFrames], slices: &[ExportedSlice]) {
    let slices: Vec<&ExportedSlice> = slices.iter().filter(|slice| slice.has_pivot()).collect();
    let Some(first) = slices.first() else { return };
    // Sprites that were exported together list their slices in turn, and each counts from frame 0.
    let has_one_each = slices.len() == sprites.len() && sprites.iter().all(|sprite| sprite.frames.contains_key(&0));
    if slices.len() > 1 && !has_one_each {
        sheet.add_note(NoteKind::Guessed, several_pivots_note(&first.name));
    }
    let cells = sheet.cells_mut();
    for (number, sprite) in sprites.iter().enumerate() {
        let slice = if has_one_each { slices[number] } else { first };
        for (&frame, pieces) in &sprite.frames {
            for piece in pieces {
                cells[piece.cell].pivot = slice.pivot(frame);
            }
        }
    }
}

/// The cells that show each frame of a sprite: one, or its tiles if the grid was split.
type FrameCells = BTreeMap<usize, Vec<usize>>;

/// Adds the cells that an export implies.
struct ExportBuilder<'a> {
    sheet: Sheet,
    meta: &'a ExportMeta<'a>,
    stacks: Vec<LayerStack>,
    /// How many blank frames have been put back.
    blanks: usize,
}

impl ExportBuilder<'_> {
    fn whole_frames(&mut self, sprite: &SpriteFrames) -> Result<FrameCells> {
        let mut frames = FrameCells::new();
        for (&frame, pieces) in &sprite.frames {
            let mut pieces = pieces.clone();
            pieces.sort_by_key(|piece| (piece.tile, self.stacking_order(piece, frame)));
            let mut cells = Vec::new();
            for layers in pieces.chunk_by(|a, b| a.tile == b.tile) {
                let cels: Vec<_> = layers.iter().filter_map(|piece| Some((piece.layer?, piece.cell))).collect();
                if cels.is_empty() {
                    cells.push(layers[0].cell);
                } else {
                    let cell = self.add_cell_like(layers[0].cell, format!("frame {}", self.stacks.len()))?;
                    self.stacks.push(LayerStack { cell, cels });
                    cells.push(cell);
                }
            }
            frames.insert(frame, cells);
        }
        Ok(frames)
    }

    /// What a frame's layers are sorted by, bottom first.
    fn stacking_order(&self, piece: &FramePiece, frame: usize) -> (i64, i16) {
        let layer = piece.layer.unwrap_or(0);
        let z_index = self.meta.layers.get(layer).map_or(0, |layer| layer.z_index(frame));
        (layer as i64 + i64::from(z_index), z_index)
    }

    /// Adds a blank cell for each of the `wanted` frames that was left out.
    fn fill_gaps(&mut self, frames: &mut FrameCells, wanted: impl Iterator<Item = usize>) -> Result<()> {
        for frame in wanted {
            if frames.contains_key(&frame) {
                continue;
            }
            let neighbour = frames.range(..frame).next_back().or(frames.first_key_value());
            let like = neighbour.map_or(0, |(_, cells)| cells[0]);
            let cell = self.add_cell_like(like, format!("blank {}", self.blanks))?;
            self.blanks += 1;
            frames.insert(frame, vec![cell]);
        }
        Ok(())
    }

    /// Adds a blank cell with the size, pivot and duration of another, and gives its number.
    fn add_cell_like(&mut self, like: usize, name: String) -> Result<usize> {
        let number = self.sheet.cells.len();
        limits::CELLS.check(number as u64 + 1)?;
        let mut cell = self.sheet.cells[like].with_art(|| Ok(Art::default()));
        cell.name = name;
        self.sheet.cells_mut().push(cell);
        Ok(number)
    }

    fn note_choices(&mut self, has_tags: bool) {
        let notes = &mut self.sheet.notes;
        if self.blanks > 0 {
            let frames = words::count(self.blanks, "frame");
            notes.push(Note::new(
                NoteKind::Broken,
                format!("the export left out {frames}; each plays as a blank, for as long as its neighbour"),
            ));
        }
        if !self.stacks.is_empty() && self.meta.layers.is_empty() {
            notes.push(Note::new(
                NoteKind::Guessed,
                "drawing the names in brackets as layers of one sprite, with no blend modes",
            ));
        }
        if self.meta.is_grid && has_tags {
            notes.push(Note::new(
                NoteKind::LeftOut,
                "the export cut each frame into tiles, so a tag plays the tiles of its frames in turn",
            ));
        }
    }
}

/// Adds a sequence for each tag that a sprite plays, in the order of the tags, and gives their numbers.
fn add_sequences(
    sheet: &mut Sheet,
    tags: &[Tag],
    sprites: &[SpriteFrames],
    cells: &[FrameCells],
) -> Result<HashSet<usize>> {
    let tags_of = |sprite: &SpriteFrames| sprite.tags.iter().map(|&tag| tags[tag].clone()).collect();
    let own_tags: Vec<Vec<Tag>> = sprites.iter().map(tags_of).collect();
    let players: Vec<TagPlayer> = own_tags.iter().map(|tags| TagPlayer::new(tags)).collect();

    // A nested tag may be in several runs. Its own comes last.
    let mut sprite_of_tag = BTreeMap::new();
    for (number, sprite) in sprites.iter().enumerate() {
        for (place, &tag) in sprite.tags.iter().enumerate() {
            sprite_of_tag.insert(tag, (number, place));
        }
    }
    let mut steps = 0;
    for &(sprite, place) in sprite_of_tag.values() {
        steps += players[sprite].add_to(sheet, place, |frame| cells[sprite][&frame].iter().copied())?;
        limits::STEPS.check(steps)?;
    }
    Ok(sprite_of_tag.into_keys().collect())
}

/// Says which tags cannot be played, and leaves the reason for whoever asks for one.
fn explain_unplayed(sheet: &mut Sheet, meta: &ExportMeta, tags: &[&Tag], reason: Leftover) {
    let Some(first) = tags.first() else { return };
    let (why, hint) = match reason {
        Leftover::NotExported => (
            "the export has none of their frames",
            "export again with all frames: without Aseprite's --tag, and without --ignore-empty if a tag is all empty",
        ),
        Leftover::UnknownFrames => (
            "the export left frames out, and the names of the rest do not tell which",
            "export again without Aseprite's --ignore-empty, --frame-range and --tag, or with --split-tags",
        ),
        Leftover::UnknownSprite => (
            "the export holds several sprites, and does not tell whose tags these are",
            "export again with Aseprite's --split-tags or --tagname-format \"{title}-{tag}\", or one sprite to a sheet",
        ),
    };
    let names = quoted(tags.iter().map(|tag| &tag.name));
    let message = format!("some tags cannot be played, because {why}: {names}");
    sheet.add_note(NoteKind::Broken, format!("{message}; {hint}"));
    let problem = Place::Quoted(meta.text, &first.name).problem(message).with_hint(hint);
    if !matches!(reason, Leftover::NotExported) {
        sheet.warnings.push(problem.clone());
    }
    sheet.unplayable = Some(UnplayableTags { names: tags.iter().map(|tag| tag.name.clone()).collect(), problem });
}
