//! `play` as a table, which chooses a sequence by the way that the sprite moves.

use super::{Assets, ClipId, Draws, state::LEAST_TRAVEL};
use crate::{
    base::Vec2,
    keys::{At, Key, Keys, Node, Reader, Schema, json, table},
};

table! {
    /// `play` as a table.
    struct HeadingKeys {
        /// The sequence for moving down.
        down: At<String>,
        /// The sequence for moving right.
        right: At<String>,
        /// The sequence for moving left.
        left: At<String>,
        /// The sequence for moving up.
        up: At<String>,
    }
}

/// A `play` as written.
pub(crate) enum Play {
    Name(String),
    ByHeading(Box<Keys<HeadingKeys>>),
}

impl Play {
    /// Whether it is the word that makes a child a layer.
    pub fn is_parent(&self) -> bool {
        matches!(self, Self::Name(name) if name.eq_ignore_ascii_case("parent"))
    }
}

impl Key for Play {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_table() {
            Keys::read(node, reader).map(|keys| Self::ByHeading(Box::new(keys)))
        } else {
            String::read(node, reader).map(Self::Name)
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [String::schema(), Keys::<HeadingKeys>::schema()] })
    }
}

/// The way that a sprite goes. One that has not yet moved takes the first of these that it has a sequence for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    Down,
    Right,
    Left,
    Up,
}

/// A sequence for each [`Heading`], in that order. At least one is given.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct HeadingClips([Option<ClipId>; 4]);

impl HeadingClips {
    /// Looks up the sequences, and marks their cells for decoding.
    pub fn new(keys: &Keys<HeadingKeys>, draws: Draws, assets: &mut Assets, reader: &mut Reader) -> Option<Self> {
        let mut clips = [None; 4];
        let mut all_found = true;
        for (clip, name) in clips.iter_mut().zip([&keys.down, &keys.right, &keys.left, &keys.up]) {
            let Some(name) = name else { continue };
            *clip = draws.clip(name.borrowed(), assets, reader);
            match *clip {
                Some(clip) => assets.want_clip(clip),
                None => all_found = false,
            }
        }
        if all_found && clips == [None; 4] {
            return keys.missing(reader, "name a sequence for `up`, `down`, `left` or `right`");
        }
        all_found.then_some(Self(clips))
    }

    /// Every sequence that is given.
    pub fn all(&self) -> impl Iterator<Item = ClipId> {
        self.0.into_iter().flatten()
    }

    /// The sequence for a heading, or else the first that is given.
    pub fn clip(&self, heading: Heading) -> ClipId {
        self.0[heading as usize].or(self.all().next()).unwrap_or_default()
    }

    /// The heading after a tick's travel: along the axis of most travel, of those that have a sequence.
    pub fn heading_after(&self, travel: Vec2, current: Heading) -> Heading {
        let across = if travel.x > 0.0 { Heading::Right } else { Heading::Left };
        let along = if travel.y > 0.0 { Heading::Down } else { Heading::Up };
        let distance = |heading: Heading, travel: f64| self.0[heading as usize].map_or(0.0, |_| travel.abs());
        let sideways = distance(across, travel.x);
        let upright = distance(along, travel.y);
        if sideways.max(upright) <= LEAST_TRAVEL {
            return current;
        }
        // On a diagonal it keeps its heading if it can, so that rounding errors do not flick it between two.
        let is_diagonal = (sideways - upright).abs() <= LEAST_TRAVEL;
        let goes_upright = if is_diagonal { current == along } else { upright > sideways };
        if goes_upright { along } else { across }
    }
}
