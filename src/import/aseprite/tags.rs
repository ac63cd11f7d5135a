//! Plays tags as Aseprite does: with their repeats, and with the tags nested in them.

use std::{collections::BTreeMap, ops::RangeInclusive};

use crate::{
    base::{Result, limits},
    sheet::{Direction, Sequence, Sheet, sequence::UnrolledPingPong},
};

/// A named range of a sprite's frames.
#[derive(Clone)]
pub struct Tag {
    pub name: String,
    /// Its first and last frames, counted from 0.
    pub first: usize,
    pub last: usize,
    pub direction: Direction,
    /// How many times its frames are gone through, so that out and back is 2. It is 0 for a tag that loops.
    pub repeat: u16,
}

impl Tag {
    pub fn frames(&self) -> RangeInclusive<usize> {
        self.first..=self.last
    }

    pub fn frame_count(&self) -> usize {
        (self.last + 1).saturating_sub(self.first)
    }

    fn is_ping_pong(&self) -> bool {
        matches!(self.direction, Direction::PingPong | Direction::PingPongReverse)
    }

    fn starts_backward(&self) -> bool {
        matches!(self.direction, Direction::Reverse | Direction::PingPongReverse)
    }

    /// How many times its frames are gone through inside another tag, where even a loop must end.
    fn passes(&self) -> usize {
        match self.repeat {
            0 if self.is_ping_pong() => 2,
            0 => 1,
            repeat => repeat.into(),
        }
    }
}

/// Makes sequences of the tags of one sprite.
pub struct TagPlayer<'a> {
    tags: &'a [Tag],
    /// The tags that do more than play forward once, by first and last frame. Only these change a tag around them.
    nestable: BTreeMap<(usize, usize), usize>,
}

/// What a pass through a tag consists of.
#[derive(Clone, Copy)]
enum TagPart {
    Frame(usize),
    /// The number of a tag.
    Nested(usize),
}

impl<'a> TagPlayer<'a> {
    /// `tags` are in the file's order, which has each before those inside it.
    pub fn new(tags: &'a [Tag]) -> Self {
        let mut nestable = BTreeMap::new();
        for (number, tag) in tags.iter().enumerate() {
            if tag.passes() > 1 || tag.starts_backward() {
                nestable.entry((tag.first, tag.last)).or_insert(number);
            }
        }
        Self { tags, nestable }
    }

    /// Adds the sequence of tag `number`, and gives its count of steps. `cells_of` gives at least one cell for a frame.
    pub fn add_to<C: IntoIterator<Item = usize>>(
        &self,
        sheet: &mut Sheet,
        number: usize,
        cells_of: impl Fn(usize) -> C,
    ) -> Result<u64> {
        let tag = &self.tags[number];
        let parts = self.parts(number);
        let has_nested = parts.iter().any(|part| matches!(part, TagPart::Nested(_)));
        let turns = tag.is_ping_pong() && parts.len() > 1;
        let ends_at_far_end = turns && tag.repeat % 2 == 1;

        let mut frames = Vec::new();
        let mut direction = Direction::Forward;
        let mut plays = u32::from(tag.repeat);
        if turns && has_nested && tag.repeat == 0 {
            self.play(number, 2, false, 0, &mut frames)?;
            // The next time round begins with the part on which this one would end.
            let mut turning_point = Vec::new();
            let start = if tag.starts_backward() { parts[parts.len() - 1] } else { parts[0] };
            self.play_part(start, !tag.starts_backward(), 0, &mut turning_point)?;
            frames.truncate(frames.len() - turning_point.len());
        } else if turns && (has_nested || ends_at_far_end) {
            self.play(number, tag.passes(), false, 0, &mut frames)?;
            plays = 1;
        } else if has_nested {
            self.play(number, 1, false, 0, &mut frames)?;
        } else {
            frames.extend(tag.frames());
            direction = tag.direction;
            if turns {
                // One play of a sequence goes out and back.
                plays /= 2;
            }
        }

        let mut cells = Vec::new();
        for frame in frames {
            cells.extend(cells_of(frame));
            limits::STEPS.check(cells.len() as u64)?;
        }
        let steps = cells.len() as u64;
        if ends_at_far_end && !has_nested {
            let steps_one_way = tag.frames().flat_map(cells_of).count();
            let unrolled = UnrolledPingPong { steps_one_way, direction: tag.direction };
            sheet.unrolled_ping_pongs.insert(sheet.sequences.len(), unrolled);
        }
        let plays = (plays > 0).then_some(plays);
        sheet.sequences.push(Sequence { direction, plays, ..sheet.sequence_of(&tag.name, cells) });
        Ok(steps)
    }

    /// The frames of a tag from first to last, with each tag directly inside it in place of that tag's frames.
    ///
    /// Nested tags that overlap play one after the other. Two tags with the same frames are alternatives, not nested.
    fn parts(&self, number: usize) -> Vec<TagPart> {
        let outer = &self.tags[number];
        let mut parts = Vec::new();
        let mut first_unplayed = outer.first;
        for frame in outer.frames() {
            let starting_here = self.nestable.range((frame, frame)..=(frame, outer.last));
            let mut longest_first = starting_here.rev().map(|(_, &inner)| inner);
            let nested = longest_first.find(|&inner| inner > number && self.tags[inner].frames() != outer.frames());
            if let Some(inner) = nested.filter(|&inner| self.tags[inner].last >= first_unplayed) {
                parts.push(TagPart::Nested(inner));
                first_unplayed = self.tags[inner].last + 1;
            } else if frame == first_unplayed {
                parts.push(TagPart::Frame(frame));
                first_unplayed += 1;
            }
        }
        parts
    }

    /// Appends the frames of some passes through a tag. Inside one that is going `backward`, a tag is reversed.
    fn play(&self, number: usize, passes: usize, backward: bool, depth: u64, frames: &mut Vec<usize>) -> Result<()> {
        limits::NESTING.check(depth)?;
        let tag = &self.tags[number];
        let mut backward = backward != tag.starts_backward();
        let mut parts = self.parts(number);
        if backward {
            parts.reverse();
        }
        let turns = tag.is_ping_pong() && parts.len() > 1;
        for pass in 0..passes {
            // The part at which a ping-pong turns does not show twice.
            let already_shown = usize::from(turns && pass > 0);
            for &part in &parts[already_shown..] {
                self.play_part(part, backward, depth, frames)?;
            }
            limits::STEPS.check(frames.len() as u64)?;
            if turns {
                parts.reverse();
                backward = !backward;
            }
        }
        Ok(())
    }

    fn play_part(&self, part: TagPart, backward: bool, depth: u64, frames: &mut Vec<usize>) -> Result<()> {
        match part {
            TagPart::Frame(frame) => frames.push(frame),
            TagPart::Nested(inner) => self.play(inner, self.tags[inner].passes(), backward, depth + 1, frames)?,
        }
        Ok(())
    }
}
