//! Timelines, and which frame of a nested symbol shows when.

use std::{collections::HashMap, ops::Range};

use super::effects::InstanceEffects;
use crate::base::Affine;

/// A timeline that others can place.
pub struct AnimateSymbol {
    pub name: String,
    /// Top first.
    pub layers: Vec<TimelineLayer>,
    /// In frames; at least 1.
    pub length: u32,
}

pub struct TimelineLayer {
    /// In order of their first frames.
    pub keyframes: Vec<Keyframe>,
    /// Whether it only masks other layers, and is not drawn.
    pub is_mask: bool,
    /// The number of the layer that masks it.
    pub mask: Option<usize>,
}

/// What a layer shows for some frames. Animate exports a tween as a keyframe for each of its frames.
pub struct Keyframe {
    pub frames: Range<u32>,
    pub label: Option<String>,
    /// Bottom first.
    pub placed: Vec<Placed>,
    pub effects: InstanceEffects,
}

pub enum Placed {
    Sprite(SpriteInstance),
    Symbol(SymbolInstance),
}

pub struct SpriteInstance {
    /// Its number among the cells of the spritemaps.
    pub sprite: usize,
    pub transform: Affine,
}

pub struct SymbolInstance {
    /// Its number in the library, if it is there.
    pub symbol: Option<usize>,
    /// A sprite that an early export draws under the symbol's timeline.
    pub bitmap: Option<SpriteInstance>,
    pub transform: Affine,
    pub clock: SymbolClock,
    /// The frames of all the keyframes in a row that place this symbol on this layer.
    pub on_stage: Range<u32>,
    pub effects: InstanceEffects,
}

/// What decides the frame that an instance shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolClock {
    /// It loops from when it came on stage, whatever its parent does.
    MovieClip,
    /// It follows its parent, and starts again at each keyframe.
    Graphic { looping: Looping, is_reversed: bool, first: u32, last: Option<u32> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Looping {
    Loop,
    PlayOnce,
    SingleFrame,
}

impl AnimateSymbol {
    pub fn new(name: &str, layers: Vec<TimelineLayer>) -> Self {
        let ends = layers.iter().flat_map(|layer| &layer.keyframes).map(|keyframe| keyframe.frames.end);
        let length = ends.max().unwrap_or(0).max(1);
        Self { name: name.into(), layers, length }
    }

    /// Every instance of another symbol in it, from the top layer down.
    pub fn instances(&self) -> impl Iterator<Item = &SymbolInstance> {
        self.layers.iter().flat_map(|layer| &layer.keyframes).flat_map(Keyframe::instances)
    }
}

impl Keyframe {
    /// The symbols that it places, bottom first.
    pub fn instances(&self) -> impl Iterator<Item = &SymbolInstance> {
        self.placed.iter().filter_map(|placed| match placed {
            Placed::Symbol(instance) => Some(instance),
            Placed::Sprite(_) => None,
        })
    }
}

impl TimelineLayer {
    /// A layer of these keyframes. This fills in when each instance is on stage.
    pub fn new(mut keyframes: Vec<Keyframe>, is_mask: bool, mask: Option<usize>) -> Self {
        keyframes.sort_by_key(|keyframe| keyframe.frames.start);
        // The runs of frames in which each symbol is placed, in order.
        let mut runs: HashMap<Option<usize>, Vec<Range<u32>>> = HashMap::new();
        for keyframe in &keyframes {
            for instance in keyframe.instances() {
                let runs = runs.entry(instance.symbol).or_default();
                match runs.last_mut() {
                    Some(run) if run.end >= keyframe.frames.start => run.end = run.end.max(keyframe.frames.end),
                    _ => runs.push(keyframe.frames.clone()),
                }
            }
        }
        for keyframe in &mut keyframes {
            for placed in &mut keyframe.placed {
                let Placed::Symbol(instance) = placed else { continue };
                let runs = &runs[&instance.symbol];
                let begun = runs.partition_point(|run| run.start <= keyframe.frames.start);
                instance.on_stage = runs[begun - 1].clone();
            }
        }
        Self { keyframes, is_mask, mask }
    }

    pub fn keyframe_at(&self, frame: u32) -> Option<&Keyframe> {
        let begun = self.keyframes.partition_point(|keyframe| keyframe.frames.start <= frame);
        self.keyframes[..begun].last().filter(|keyframe| keyframe.frames.contains(&frame))
    }
}

impl SymbolClock {
    /// The frame that shows of a symbol `length` frames long.
    ///
    /// Its keyframe began `since_keyframe` frames ago, and it came on stage `age` frames ago.
    pub fn frame(self, length: u32, since_keyframe: u32, age: u32) -> u32 {
        let Self::Graphic { looping, is_reversed, first, last } = self else { return age % length };
        let first = if looping == Looping::Loop { first % length } else { first.min(length - 1) };
        let end_of_timeline = if is_reversed { 0 } else { length - 1 };
        // How many frames it plays to reach this one, going round the end of the timeline if need be.
        let count_to = |last: u32| {
            let distance = if is_reversed { length + first - last } else { length + last - first };
            distance % length + 1
        };
        let last = last.map(|last| last.min(length - 1));
        let played = match looping {
            Looping::Loop => since_keyframe % last.map_or(length, count_to),
            Looping::PlayOnce => since_keyframe.min(count_to(last.unwrap_or(end_of_timeline)) - 1),
            Looping::SingleFrame => 0,
        };
        if is_reversed { (length + first - played) % length } else { (first + played) % length }
    }
}
