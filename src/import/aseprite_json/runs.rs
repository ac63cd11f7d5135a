//! Sorts an export's cells into runs, by their names.
//!
//! Aseprite exports one run of frames for each sprite, or for each tag that is chosen or split, and that once for each
//! layer that is split. By default a frame is named `title (layer) #tag 3.aseprite`, less the parts that do not apply.
//! Its number counts from the start of its run, and counts the empty frames that were left out too.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::meta::ExportMeta;
use crate::{
    base::file_names::{ASEPRITE_EXTENSIONS, without_any_extension, without_image_extension},
    import::aseprite::tags::Tag,
    infer::names::split_off_digits,
};

/// Frames whose names differ only in layer and number.
pub struct FrameRun {
    /// Their name without layer, number or extension.
    pub stem: String,
    /// Whether the names have Aseprite's default form, whose numbers start at 0.
    pub has_default_names: bool,
    /// The cells of each frame, by the number in its name, or by its place if it has none. Never empty.
    pub frames: BTreeMap<usize, Vec<FramePiece>>,
    pub has_numbers: bool,
}

/// A cell that is a whole frame, or one layer or one tile of it.
#[derive(Clone, Copy)]
pub struct FramePiece {
    pub cell: usize,
    /// Its place in [`FrameRuns::layers`].
    pub layer: Option<usize>,
    /// Its place among the tiles of its frame; 0 unless the grid was split.
    pub tile: usize,
}

impl FrameRun {
    pub fn lowest(&self) -> usize {
        self.frames.first_key_value().map_or(0, |(&number, _)| number)
    }

    pub fn highest(&self) -> usize {
        self.frames.last_key_value().map_or(0, |(&number, _)| number)
    }

    fn has_several_layers(&self) -> bool {
        let mut layers = self.frames.values().flatten().map(|piece| piece.layer);
        let first = layers.next();
        layers.any(|layer| Some(layer) != first)
    }

    pub fn has_gaps(&self) -> bool {
        self.highest() - self.lowest() >= self.frames.len()
    }
}

/// The runs of an export, and the layers that they are split into.
pub struct FrameRuns {
    /// In order of first cell.
    pub runs: Vec<FrameRun>,
    /// The names of the layers that the export lists, or else of those in its frames' names; empty if none are split.
    pub layers: Vec<String>,
}

/// A frame's name, taken apart.
struct ExportedName<'a> {
    /// All that comes before the number.
    stem: &'a str,
    number: Option<usize>,
    is_default: bool,
}

impl FrameRuns {
    pub fn of(meta: &ExportMeta, tags: &[Tag]) -> Self {
        let tag_names = &tags.iter().map(|tag| tag.name.as_str()).collect();
        let mut names: Vec<ExportedName> = Vec::new();
        for name in &meta.names {
            names.push(ExportedName::parse(name, names.last(), tag_names));
        }
        // With no list of layers, tags that start again show that names in brackets are the titles of several files.
        if !meta.layers.is_empty() || tags.is_sorted_by_key(|tag| tag.first) {
            let layered = Self::with_layers(meta, &names, LayerNames::of(meta, &names));
            if layered.layers.is_empty() || layered.runs.iter().any(FrameRun::has_several_layers) {
                return layered;
            }
        }
        Self::with_layers(meta, &names, LayerNames::default())
    }

    fn with_layers(meta: &ExportMeta, names: &[ExportedName], layers: LayerNames) -> Self {
        let mut runs: Vec<FrameRun> = Vec::new();
        // A number that comes again begins another run, of a second sprite, tag or layer with the same name.
        let mut seen: HashMap<&str, (usize, HashSet<usize>)> = HashMap::new();
        let mut run_numbers = HashMap::new();
        let mut cell = 0;
        for tiles in names.chunk_by(|a, b| meta.is_grid && a.stem == b.stem && a.number == b.number) {
            let name = &tiles[0];
            let (restarts, numbers) = seen.entry(name.stem).or_default();
            let number = name.number.unwrap_or(if name.is_default { 0 } else { numbers.len() });
            if !numbers.insert(number) {
                *restarts += 1;
                *numbers = HashSet::from([number]);
            }
            let (stem, layer, restarts) = match layers.split.get(name.stem) {
                Some((stem, layer_name)) => {
                    let namesakes = &layers.places[layer_name];
                    (stem.as_str(), Some(namesakes[*restarts % namesakes.len()]), *restarts / namesakes.len())
                }
                None => (name.stem, None, *restarts),
            };
            let run_number = *run_numbers.entry((stem, restarts)).or_insert(runs.len());
            if run_number == runs.len() {
                runs.push(FrameRun {
                    stem: stem.into(),
                    has_default_names: name.is_default,
                    frames: BTreeMap::new(),
                    has_numbers: name.number.is_some(),
                });
            }
            let pieces = runs[run_number].frames.entry(number).or_default();
            for tile in 0..tiles.len() {
                pieces.push(FramePiece { cell, layer, tile });
                cell += 1;
            }
        }
        Self { runs, layers: layers.names.into_iter().map(String::from).collect() }
    }
}

impl<'a> ExportedName<'a> {
    fn parse(written: &'a str, previous: Option<&Self>, tag_names: &HashSet<&str>) -> Self {
        let name = without_extension(written);
        let has_extension = name.len() < written.len();
        let (stem, digits) = split_off_digits(name);
        let number = digits.parse::<u32>().ok().map(|number| number as usize);

        // A run of one frame has no number, though its tag may end in one.
        let ends_in_tag = tag_names.contains(name.rsplit_once(" #").map_or(name, |(_, tag)| tag));
        let continues_a_run = previous.is_some_and(|previous| previous.stem == stem.trim_end());
        if number.is_none() || (ends_in_tag && !continues_a_run && !stem.is_empty()) {
            return Self { stem: name, number: None, is_default: has_extension };
        }
        Self { stem: stem.strip_suffix(' ').unwrap_or(stem), number, is_default: has_extension && stem.ends_with(' ') }
    }
}

/// `hero 3` for `hero 3.aseprite`, or for `hero 3.gif`.
pub fn without_extension(name: &str) -> &str {
    let name = without_image_extension(name);
    without_any_extension(name, &ASEPRITE_EXTENSIONS)
}

/// The layers in the frames' names. All is empty if they name none.
#[derive(Default)]
struct LayerNames<'a> {
    /// Bottom first.
    names: Vec<&'a str>,
    /// Where each name stands in `names`. Layers in different groups may share one.
    places: HashMap<&'a str, Vec<usize>>,
    /// For each stem that names a layer: the rest of it, and the layer's name.
    split: HashMap<&'a str, (String, &'a str)>,
}

impl<'a> LayerNames<'a> {
    fn of(meta: &ExportMeta<'a>, frames: &[ExportedName<'a>]) -> Self {
        let mut layers = Self::default();
        let groups: HashSet<&str> = meta.layers.iter().filter_map(|layer| layer.group.as_deref()).collect();
        for layer in meta.layers {
            // A group has no blend mode, and no frames of its own.
            if layer.blend_mode.is_some() || !groups.contains(layer.name.as_str()) {
                layers.places.entry(&layer.name).or_default().push(layers.names.len());
            }
            layers.names.push(&layer.name);
        }
        for same_stem in frames.chunk_by(|a, b| a.stem == b.stem) {
            let frame = &same_stem[0];
            let found = if meta.layers.is_empty() { in_brackets(frame.stem) } else { layers.listed_in(frame) };
            let Some([before, layer, after]) = found else { continue };
            if !layers.places.contains_key(layer) {
                layers.places.insert(layer, vec![layers.names.len()]);
                layers.names.push(layer);
            }
            layers.split.insert(frame.stem, (format!("{before}{after}"), layer));
        }
        if layers.split.is_empty() { Self::default() } else { layers }
    }

    /// The name of a listed layer in a frame's stem, between the text before and after it.
    fn listed_in(&self, frame: &ExportedName<'a>) -> Option<[&'a str; 3]> {
        let stem = frame.stem;
        let edges = word_edges(stem);
        let mut longest: Option<[&str; 3]> = None;
        for (index, &start) in edges.iter().enumerate() {
            for &end in &edges[index + 1..] {
                let part = &stem[start..end];
                if !self.places.contains_key(part) {
                    continue;
                }
                if let (Some(before), Some(after)) = (stem[..start].strip_suffix(" ("), stem[end..].strip_prefix(')')) {
                    return Some([before, part, after]);
                }
                // A default name has its layer in brackets. Anything else is a title or a tag of the same name.
                if !frame.is_default && longest.is_none_or(|[_, layer, _]| layer.len() <= part.len()) {
                    longest = Some([&stem[..start], part, &stem[end..]]);
                }
            }
        }
        longest
    }
}

/// `title`, `layer` and ` #tag` for `title (layer) #tag`.
fn in_brackets(stem: &str) -> Option<[&str; 3]> {
    let (before_tag, tag) = stem.split_at(stem.find(") #").map_or(stem.len(), |bracket| bracket + 1));
    let (title, layer) = before_tag.strip_suffix(')')?.rsplit_once(" (")?;
    Some([title, layer, tag])
}

/// Trying every part of a name takes the square of its words. Real names have a few.
const MOST_WORD_EDGES: usize = 32;

/// The places in a name where a title, a layer or a tag may begin or end.
pub fn word_edges(name: &str) -> Vec<usize> {
    let mut edges = vec![0];
    for (start, separator) in name.match_indices(|c: char| !c.is_alphanumeric()) {
        edges.extend([start, start + separator.len()]);
    }
    edges.dedup();
    edges.truncate(MOST_WORD_EDGES);
    edges.push(name.len());
    edges
}
