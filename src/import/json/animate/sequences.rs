//! Decides which stretches of which timelines are animations.
//!
//! Games play either the labels of the main timeline, or symbols by name. An artist gets symbols into an export by
//! laying them out on the main timeline, where they stand still.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::timeline::{AnimateSymbol, Keyframe, SymbolClock, TimelineLayer};
use crate::base::limits;

/// The main timeline's number among the symbols.
const MAIN: usize = 0;

/// Frames of a symbol that play as a sequence.
pub struct TimelineSpan {
    pub name: String,
    pub symbol: usize,
    /// They may run past a timeline of one frame, for the movie clips in it to play.
    pub frames: Range<u32>,
}

/// The animations of an export, with the one to show by default first.
pub fn spans(symbols: &[AnimateSymbol]) -> Vec<TimelineSpan> {
    let labelled = labels(symbols, MAIN);
    if !labelled.is_empty() {
        return labelled;
    }
    let mut lengths = vec![None; symbols.len()];
    let mut whole = |symbol: usize| {
        let frames = 0..playing_length(symbols, symbol, &mut lengths, 0);
        TimelineSpan { name: symbols[symbol].name.clone(), symbol, frames }
    };
    let mut spans = Vec::new();
    let (standing, does_main_move) = standing_symbols(symbols);
    for symbol in standing {
        let span = whole(symbol);
        // A still in a timeline that plays is scenery.
        if span.frames.len() > 1 || symbols[MAIN].length == 1 {
            spans.push(span);
        }
        let labelled = labels(symbols, symbol);
        if labelled.len() > 1 {
            let prefix = &symbols[symbol].name;
            for span in labelled {
                spans.push(TimelineSpan { name: format!("{prefix}/{}", span.name), ..span });
            }
        }
    }
    spans.insert(if does_main_move { 0 } else { spans.len() }, whole(MAIN));
    spans
}

/// The labelled stretches of a timeline in order, after any frames that come before the first.
fn labels(symbols: &[AnimateSymbol], symbol: usize) -> Vec<TimelineSpan> {
    let timeline = &symbols[symbol];
    let mut spans = Vec::new();
    for layer in &timeline.layers {
        let has_only_labels = layer.keyframes.iter().all(|keyframe| keyframe.placed.is_empty());
        let mut labelled: Vec<_> =
            layer.keyframes.iter().filter_map(|keyframe| Some((keyframe.label.as_ref()?, &keyframe.frames))).collect();
        // Each keyframe of a tween may repeat its label.
        labelled.dedup_by_key(|(label, _)| *label);
        for (index, &(label, frames)) in labelled.iter().enumerate() {
            let next_label = labelled.get(index + 1).map_or(timeline.length, |(_, next)| next.start);
            // On a layer of labels, a keyframe with none marks a gap between two animations.
            let end = if has_only_labels && frames.len() > 1 { frames.end } else { next_label };
            spans.push(TimelineSpan { name: label.clone(), symbol, frames: frames.start..end });
        }
    }
    spans.sort_by_key(|span| span.frames.start);
    if let Some(first) = spans.first().map(|span| span.frames.start).filter(|&first| first > 0) {
        spans.insert(0, TimelineSpan { name: timeline.name.clone(), symbol, frames: 0..first });
    }
    spans
}

/// The symbols that no timeline places, or that the main one places without moving them; and whether it moves any.
fn standing_symbols(symbols: &[AnimateSymbol]) -> (Vec<usize>, bool) {
    let mut standing = Vec::new();
    let mut is_listed = vec![false; symbols.len()];
    let mut moves_any = false;
    for layer in &symbols[MAIN].layers {
        let moving = moving_symbols(layer);
        for instance in layer.keyframes.iter().flat_map(Keyframe::instances) {
            let stands = !moving.contains(&instance.symbol);
            moves_any |= !stands;
            if let Some(symbol) = instance.symbol.filter(|&symbol| stands && !is_listed[symbol]) {
                is_listed[symbol] = true;
                standing.push(symbol);
            }
        }
    }

    let mut is_placed = vec![false; symbols.len()];
    for symbol in symbols.iter().flat_map(AnimateSymbol::instances).filter_map(|instance| instance.symbol) {
        is_placed[symbol] = true;
    }
    let is_other = |symbol: usize| symbols[symbol].name != symbols[MAIN].name;
    standing.extend((0..symbols.len()).filter(|&symbol| !is_placed[symbol] && is_other(symbol)));
    (standing, moves_any)
}

/// The symbols that are not in the same place in each of a layer's keyframes that has them.
fn moving_symbols(layer: &TimelineLayer) -> HashSet<Option<usize>> {
    let mut moving = HashSet::new();
    let mut first_places = HashMap::new();
    for keyframe in &layer.keyframes {
        // Of several copies in a keyframe, only the first is followed.
        let mut seen = HashSet::new();
        for instance in keyframe.instances().filter(|instance| seen.insert(instance.symbol)) {
            if *first_places.entry(instance.symbol).or_insert(instance.transform) != instance.transform {
                moving.insert(instance.symbol);
            }
        }
    }
    moving
}

/// The length of a timeline or, if that is one frame, of the longest movie clip in it. `known` keeps the answers.
fn playing_length(symbols: &[AnimateSymbol], symbol: usize, known: &mut [Option<u32>], depth: u64) -> u32 {
    if let Some(length) = known[symbol] {
        return length;
    }
    let mut length = symbols[symbol].length;
    // A symbol that contains itself is refused when it is drawn. Here it must only not be followed for ever.
    known[symbol] = Some(length);
    if length == 1 && depth < limits::NESTING.most {
        for instance in symbols[symbol].instances() {
            let can_play = |&inner: &usize| instance.clock == SymbolClock::MovieClip || symbols[inner].length == 1;
            if let Some(inner) = instance.symbol.filter(can_play) {
                length = length.max(playing_length(symbols, inner, known, depth + 1));
            }
        }
        known[symbol] = Some(length);
    }
    length
}
