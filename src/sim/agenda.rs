//! What has work to do in which frame, so that waiting costs nothing.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::sprite::{SpriteId, SpriteIndex, Sprites};

/// So few alarms are never searched for those of removed sprites.
const FEW_ALARMS: usize = 1024;

/// An action to tick. Tasks sort in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TickTask {
    pub sprite: SpriteIndex,
    /// Its place in the sprite's list, or [`SEQUENCE`](Self::SEQUENCE).
    pub action: usize,
}

impl TickTask {
    /// No action: the sprite is visited only so that its sequence moves on.
    pub const SEQUENCE: usize = usize::MAX;
}

/// An action that has nothing to do before a certain frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Alarm {
    pub frame: u64,
    pub sprite: SpriteId,
    pub action: usize,
}

/// The work ahead. It may list more than there is to do, since ticking what is idle or not yet due does nothing.
#[derive(Clone, Default)]
pub(super) struct Agenda {
    /// For the next frame, in any order and perhaps more than once.
    pub next: Vec<TickTask>,
    /// For later frames, the earliest first.
    alarms: BinaryHeap<Reverse<Alarm>>,
    /// How many alarms there were when those of removed sprites were last dropped.
    alarms_when_tidied: usize,
}

impl Agenda {
    pub fn set_alarm(&mut self, alarm: Alarm) {
        self.alarms.push(Reverse(alarm));
    }

    /// Takes an alarm that is set for `frame` or before.
    pub fn take_alarm(&mut self, frame: u64) -> Option<Alarm> {
        self.alarms.peek().filter(|Reverse(alarm)| alarm.frame <= frame)?;
        self.alarms.pop().map(|Reverse(alarm)| alarm)
    }

    /// Takes the next frame's tasks: in order, and each once.
    pub fn take_tasks(&mut self) -> Vec<TickTask> {
        sort_and_dedup(&mut self.next);
        let room = Vec::with_capacity(self.next.len());
        std::mem::replace(&mut self.next, room)
    }

    /// Makes sure that a sprite is visited in the next frame.
    #[inline]
    pub fn visit(&mut self, sprite: SpriteIndex) {
        if self.next.last().is_none_or(|task| task.sprite != sprite) {
            self.next.push(TickTask { sprite, action: TickTask::SEQUENCE });
        }
    }

    /// Follows the dropping of sprites from `sprites`. `dropped` says where they were, in order.
    pub fn forget(&mut self, dropped: &[SpriteIndex], sprites: &Sprites) {
        sort_and_dedup(&mut self.next);
        renumber(&mut self.next, |task| &mut task.sprite, dropped);
        if self.alarms.len() > 2 * self.alarms_when_tidied + FEW_ALARMS {
            self.alarms.retain(|Reverse(alarm)| sprites.index_of(alarm.sprite).is_some());
            self.alarms_when_tidied = self.alarms.len();
        }
    }

    /// Leaves only the work of some sprites. The rest stand still from now on.
    pub fn keep_only(&mut self, is_kept: impl Fn(SpriteId) -> bool, sprites: &Sprites) {
        self.next.retain(|task| is_kept(sprites[task.sprite].id));
        self.alarms.retain(|Reverse(alarm)| is_kept(alarm.sprite));
    }

    /// How many tasks and alarms there are.
    pub fn size(&self) -> usize {
        self.next.len() + self.alarms.len()
    }
}

/// Sorts a list that is mostly in order, in little more than one pass, and drops its repeats.
pub(super) fn sort_and_dedup<T: Ord>(list: &mut Vec<T>) {
    if !list.is_sorted_by(|a, b| a < b) {
        list.sort();
        list.dedup();
    }
}

/// Takes the dropped sprites out of a list, and moves down the slots of those after them. Both lists are sorted.
pub(super) fn renumber<T>(list: &mut Vec<T>, index_of: impl Fn(&mut T) -> &mut SpriteIndex, dropped: &[SpriteIndex]) {
    // `dropped[first_of_def..passed]` are of the item's definition, and come before it.
    let mut first_of_def = 0;
    let mut passed = 0;
    list.retain_mut(|item| {
        let index = index_of(item);
        while dropped.get(first_of_def).is_some_and(|gone| gone.def < index.def) {
            first_of_def += 1;
        }
        while dropped.get(passed).is_some_and(|gone| gone < index) {
            passed += 1;
        }
        let is_kept = dropped.get(passed) != Some(index);
        index.slot -= passed - first_of_def;
        is_kept
    });
}
