//! Works out which frames of an export each tag means.
//!
//! A tag's range counts the frames of its own sprite. Those are the export's frames only if it holds all of one sprite
//! and nothing else.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::runs::{FramePiece, FrameRun, word_edges};
use crate::import::aseprite::tags::Tag;

/// Exported frames of one sprite.
pub struct SpriteFrames {
    /// By their numbers in the sprite. Never empty.
    pub frames: BTreeMap<usize, Vec<FramePiece>>,
    /// The numbers of the tags that play them, rising.
    pub tags: Vec<usize>,
}

/// What an export holds.
pub struct TagMatch {
    pub sprites: Vec<SpriteFrames>,
    /// Why there are tags that none of `sprites` plays, if there are.
    pub leftover: Leftover,
}

/// Why a tag cannot be played.
#[derive(Clone, Copy)]
pub enum Leftover {
    /// Other tags were chosen for export.
    NotExported,
    /// Frames are missing, and the names do not tell which.
    UnknownFrames,
    /// There are several sprites, and the tag could be in more than one.
    UnknownSprite,
}

/// Tries each way that Aseprite may have made the export, the most specific first.
pub fn match_tags(runs: &[FrameRun], tags: &[Tag]) -> TagMatch {
    let Some(last_tagged) = tags.iter().map(|tag| tag.last).max() else {
        return TagMatch { sprites: runs.iter().map(untagged).collect(), leftover: Leftover::NotExported };
    };
    let named = named_tags(runs, tags);
    let frame_count: usize = runs.iter().map(|run| run.frames.len()).sum();
    let tags_fit = last_tagged < frame_count;

    // The names may only tell which tag each frame of a whole sprite is in.
    if let Some(base) = base_from_named_tags(runs, tags, &named) {
        return by_number(&joined(runs), base, tags);
    }
    if names_mean_tags(runs, tags, &named, tags_fit) {
        if tags_fit && places_are_in_tags(runs, tags, &named) {
            return by_place(runs, tags, true);
        }
        return one_run_for_each_tag(runs, tags, &named);
    }
    if runs.len() == 1 || numbers_are_unique(runs) {
        return one_sprite(runs, tags, last_tagged);
    }
    let has_default_names = runs.iter().all(|run| run.has_default_names);
    // Whether the tags read as those of one sprite that has all the exported frames.
    let tags_run_through = tags_fit && tags.windows(2).all(|pair| may_follow(&pair[0], &pair[1]));
    match several_sprites(runs, tags) {
        // Names of the user's own making may differ in any way within one sprite.
        Some(found) if has_default_names || !tags_run_through || runs.iter().all(|run| run.has_numbers) => found,
        _ => by_place(runs, tags, tags_fit && (tags_run_through || !has_default_names)),
    }
}

/// A run of an export with no tags. Its numbers count only if they could be a sprite's.
fn untagged(run: &FrameRun) -> SpriteFrames {
    let frames = if run.has_default_names && run.has_gaps() {
        run.frames.clone()
    } else if run.lowest() <= 1 {
        renumbered(run, run.lowest(), 0)
    } else {
        run.frames.values().cloned().enumerate().collect()
    };
    SpriteFrames { frames, tags: Vec::new() }
}

/// The frames of a run, in which the number `base` is frame `first` of the sprite.
fn renumbered(run: &FrameRun, base: usize, first: usize) -> BTreeMap<usize, Vec<FramePiece>> {
    run.frames.iter().map(|(&number, pieces)| (number - base + first, pieces.clone())).collect()
}

/// Every frame, in the order of the export.
fn in_export_order(runs: &[FrameRun]) -> Vec<(usize, &Vec<FramePiece>)> {
    let mut frames = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        frames.extend(run.frames.values().map(|pieces| (number, pieces)));
    }
    // One run is already in the order of its numbers.
    if runs.len() > 1 {
        frames.sort_by_key(|(_, pieces)| pieces[0].cell);
    }
    frames
}

/// Takes the export's frames for those of one sprite, which the tags play if `is_whole`.
fn by_place(runs: &[FrameRun], tags: &[Tag], is_whole: bool) -> TagMatch {
    let frames = in_export_order(runs).into_iter().map(|(_, pieces)| pieces.clone()).enumerate().collect();
    let tags = if is_whole { (0..tags.len()).collect() } else { Vec::new() };
    TagMatch { sprites: vec![SpriteFrames { frames, tags }], leftover: Leftover::UnknownFrames }
}

fn numbers_are_unique(runs: &[FrameRun]) -> bool {
    let mut seen = HashSet::new();
    runs.iter().all(|run| run.has_numbers && run.frames.keys().all(|&number| seen.insert(number)))
}

/// Matches frames whose numbers run through one sprite.
fn one_sprite(runs: &[FrameRun], tags: &[Tag], last_tagged: usize) -> TagMatch {
    let run = joined(runs);
    let tags_fit = last_tagged < run.frames.len();
    let starts_past_tags = run.lowest() > last_tagged + 1;
    if !run.has_numbers || starts_past_tags || (tags_fit && !run.has_gaps() && !run.has_default_names) {
        return by_place(runs, tags, tags_fit);
    }

    // Numbers that do not start at 0 were counted from 1, or else the first frames were empty.
    let ends_one_past_tags = run.highest() == last_tagged + 1;
    let counts_from_one = match run.lowest() {
        0 => false,
        1 if run.has_default_names => ends_one_past_tags && tags[0].first == 0,
        _ => !run.has_default_names && run.highest() > last_tagged,
    };
    let base = usize::from(counts_from_one);
    // A gap shows that empty frames were left out. Without one, a range of frames may have been chosen, and the numbers
    // of a range start again wherever it begins.
    let omits_empty_frames = run.has_gaps() || (run.has_default_names && run.lowest() > 0);
    let base_is_known = run.lowest() == 0 || run.has_default_names || counts_from_one;
    if !base_is_known || (last_tagged > run.highest() - base && !omits_empty_frames) {
        return by_place(runs, tags, false);
    }
    by_number(&run, base, tags)
}

/// One run of the frames of several, whose numbers are unique.
fn joined(runs: &[FrameRun]) -> FrameRun {
    let frames = runs.iter().flat_map(|run| run.frames.clone()).collect();
    FrameRun { stem: String::new(), frames, ..runs[0] }
}

/// Takes a run for a whole sprite, whose frame 0 has the number `base`.
fn by_number(run: &FrameRun, base: usize, tags: &[Tag]) -> TagMatch {
    let sprite = SpriteFrames { frames: renumbered(run, base, 0), tags: (0..tags.len()).collect() };
    TagMatch { sprites: vec![sprite], leftover: Leftover::UnknownFrames }
}

/// The letters and digits of a name, since a frame may be `hero #run` where its tag is `hero-run`.
fn letters(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
    if letters.is_empty() { name.into() } else { letters }
}

/// For each run, the tag whose name is in its stem. Tags that share a name go to such runs in turn.
fn named_tags(runs: &[FrameRun], tags: &[Tag]) -> Vec<Option<usize>> {
    let mut tags_named: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (number, tag) in tags.iter().enumerate() {
        tags_named.entry(letters(&tag.name)).or_default().push_back(number);
    }
    let mut named = Vec::new();
    for run in runs {
        let stem = run.stem.as_str();
        let mut parts = vec![stem];
        if let Some((_, tag)) = stem.split_once(" #") {
            parts.push(tag);
        } else {
            let edges = word_edges(stem);
            parts.extend(edges.iter().map(|&edge| &stem[edge..]));
            parts.extend(edges.iter().rev().map(|&edge| &stem[..edge]));
        }
        let name = parts.into_iter().map(letters).find(|part| !part.is_empty() && tags_named.contains_key(part));
        let namesakes = name.and_then(|name| tags_named.get_mut(&name));
        named.push(namesakes.and_then(VecDeque::pop_front));
    }
    named
}

/// Whether the tags in the runs' names are meant as tags. A title may be a tag's name too.
fn names_mean_tags(runs: &[FrameRun], tags: &[Tag], named: &[Option<usize>], tags_fit: bool) -> bool {
    if runs.iter().zip(named).any(|(run, tag)| tag.is_some() && run.stem.contains(" #")) {
        return true;
    }
    let could_be = |run: &FrameRun, tag: &Option<usize>| {
        tag.is_some_and(|tag| run.highest() <= tags[tag].frame_count() && run.frames.len() <= tags[tag].frame_count())
    };
    match runs {
        [only] => !only.has_default_names && !tags_fit && could_be(only, &named[0]),
        _ if runs.iter().all(|run| run.has_default_names) => {
            runs.len() == tags.len() && runs.iter().zip(named).all(|(run, tag)| could_be(run, tag))
        }
        _ => {
            let all_could_be = runs.iter().zip(named).all(|(run, tag)| could_be(run, tag));
            all_could_be || (tags_fit && named.iter().any(Option::is_some) && places_are_in_tags(runs, tags, named))
        }
    }
}

/// The number of frame 0, if counting from 0 or from 1 puts each frame that names a tag in that tag's range.
fn base_from_named_tags(runs: &[FrameRun], tags: &[Tag], named: &[Option<usize>]) -> Option<usize> {
    if runs.len() == 1 || named.iter().all(Option::is_none) || !numbers_are_unique(runs) {
        return None;
    }
    let fits = |run: &FrameRun, tag: Option<usize>, base: usize| match tag {
        Some(tag) => run.lowest() >= tags[tag].first + base && run.highest() <= tags[tag].last + base,
        None => run.lowest() >= base,
    };
    (0..=1).find(|&base| runs.iter().zip(named).all(|(run, &tag)| fits(run, tag, base)))
}

/// Whether the frames that name a tag stand in its range.
fn places_are_in_tags(runs: &[FrameRun], tags: &[Tag], named: &[Option<usize>]) -> bool {
    let mut frames = in_export_order(runs).into_iter().enumerate();
    frames.all(|(place, (run, _))| named[run].is_none_or(|tag| tags[tag].frames().contains(&place)))
}

/// Matches runs that each hold the frames of the tag that they name. A tag inside that one plays them too.
fn one_run_for_each_tag(runs: &[FrameRun], tags: &[Tag], named: &[Option<usize>]) -> TagMatch {
    let numbered = || runs.iter().zip(named).filter(|(run, _)| run.has_numbers);
    let ends_one_past = |run: &FrameRun, tag: usize| run.highest() == tags[tag].frame_count();
    let counts_from_one = numbered().all(|(run, _)| run.lowest() > 0)
        && numbered().any(|(run, tag)| tag.is_some_and(|tag| ends_one_past(run, tag)));

    let has_run: HashSet<usize> = named.iter().flatten().copied().collect();
    let mut sprites = Vec::new();
    for (run, tag) in runs.iter().zip(named) {
        let Some(number) = *tag else {
            sprites.push(untagged(run));
            continue;
        };
        let tag = &tags[number];
        let base = usize::from(counts_from_one && run.has_numbers);
        let mut played = vec![number];
        for inner in number + 1..tags.len() {
            if tags[inner].first > tag.last || !may_follow(&tags[inner - 1], &tags[inner]) {
                break;
            }
            // With several tags exported, one that is missing may belong to another sprite, or be wholly empty.
            if tags[inner].last <= tag.last && (has_run.len() == 1 || has_run.contains(&inner)) {
                played.push(inner);
            }
        }
        sprites.push(SpriteFrames { frames: renumbered(run, base, tag.first), tags: played });
    }
    TagMatch { sprites, leftover: Leftover::NotExported }
}

/// Whether `next` may follow `tag` in one sprite, whose tags are listed by first frame, and then longest first.
///
/// Two with the same frames are much more often the only tags of two sprites.
fn may_follow(tag: &Tag, next: &Tag) -> bool {
    next.first > tag.first || (next.first == tag.first && next.last < tag.last)
}

/// Matches runs that are each a sprite, whose tags are listed one sprite after another. `None` if they cannot be.
fn several_sprites(runs: &[FrameRun], tags: &[Tag]) -> Option<TagMatch> {
    let counts_from_one = runs.iter().all(|run| !run.has_numbers || run.lowest() > 0);
    let base = |run: &FrameRun| usize::from(counts_from_one && run.has_numbers);
    let titles = titles_in_tags(runs, tags);
    let fits = |tag: usize, run: usize| match &titles {
        Some(titles) => titles[tag] == run,
        None => tags[tag].last <= runs[run].highest() - base(&runs[run]),
    };
    let begins_sprite = |tag: usize| titles.is_none() && tag > 0 && !may_follow(&tags[tag - 1], &tags[tag]);

    // A tag's sprite is certain if the earliest that it can be in is also the latest.
    let mut earliest = Vec::new();
    let mut run = 0;
    for tag in 0..tags.len() {
        run = (run + usize::from(begins_sprite(tag))..runs.len()).find(|&run| fits(tag, run))?;
        earliest.push(run);
    }
    let frames_of = |run: &FrameRun| SpriteFrames { frames: renumbered(run, base(run), 0), tags: Vec::new() };
    let mut sprites: Vec<SpriteFrames> = runs.iter().map(frames_of).collect();
    let mut end = runs.len();
    for tag in (0..tags.len()).rev() {
        let latest = (0..end).rfind(|&run| fits(tag, run))?;
        if latest == earliest[tag] {
            sprites[latest].tags.push(tag);
        }
        end = latest + usize::from(!begins_sprite(tag));
    }
    for sprite in &mut sprites {
        sprite.tags.reverse();
    }
    Some(TagMatch { sprites, leftover: Leftover::UnknownSprite })
}

/// For each tag, the run whose title begins or ends its name; `None` unless every tag has one, in the runs' order.
fn titles_in_tags(runs: &[FrameRun], tags: &[Tag]) -> Option<Vec<usize>> {
    let run_titled: HashMap<String, usize> = runs.iter().map(|run| letters(&run.stem)).zip(0..).collect();
    let mut titles = Vec::new();
    for Tag { name, .. } in tags {
        let edges = word_edges(name);
        let beginnings = edges.iter().rev().map(|&edge| &name[..edge]);
        let endings = edges.iter().map(|&edge| &name[edge..]);
        titles.push(*beginnings.chain(endings).find_map(|part| run_titled.get(&letters(part)))?);
    }
    titles.is_sorted().then_some(titles)
}
