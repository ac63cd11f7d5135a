//! Plays a scene as Godot does: keys act as they are crossed, curves are followed, and AnimatedSprites run on.

use std::{collections::BTreeSet, rc::Rc};

use super::{
    animation::{Animation, KeyAction, LoopMode, SAME_TIME, exact_time},
    node::NodeState,
    player::Players,
    playhead::Playhead,
    property::{Property, Setting, Target},
    tree::{NodeId, SceneTree},
};
use crate::{
    base::{Result, Time},
    import::sampled::next_sample,
};

/// A scene that is playing.
pub(super) struct Playback<'a> {
    tree: &'a SceneTree,
    players: &'a Players,
    pub states: &'a mut [NodeState],
    /// The AnimatedSprites that run. Those that are not drawn need not.
    sprites: Vec<NodeId>,
    /// The players that are playing.
    playheads: Vec<Playhead>,
    /// The player or the sprite whose animation is being shown.
    lead: NodeId,
    /// Whether tracks are kept from moving their nodes.
    pub keeps_positions: bool,
    now: Time,
    end: Time,
}

impl<'a> Playback<'a> {
    /// A scene in which no player is playing yet, to be played until `end`.
    pub fn new(
        tree: &'a SceneTree,
        players: &'a Players,
        states: &'a mut [NodeState],
        lead: NodeId,
        end: Time,
    ) -> Self {
        Self {
            tree,
            players,
            states,
            sprites: Vec::new(),
            playheads: Vec::new(),
            lead,
            keeps_positions: false,
            now: Time::ZERO,
            end,
        }
    }

    /// Lets those of these nodes that are AnimatedSprites run.
    pub fn run_sprites(&mut self, nodes: impl Iterator<Item = NodeId>) {
        let animated: BTreeSet<NodeId> = nodes.filter(|&id| self.states[id].animated.is_some()).collect();
        self.sprites.extend(animated);
    }

    /// Starts the animation that is being shown. A loop begins with what its last cycle has left.
    pub fn lead_with(&mut self, playhead: Playhead) {
        let events = playhead.all_events().filter(|_| playhead.animation.loop_mode != LoopMode::Once);
        for event in events.map(|number| &playhead.animation.events[number]) {
            if let KeyAction::Set(target, setting) = &event.action {
                self.set(event.node, *target, setting);
            }
        }
        self.playheads.push(playhead);
    }

    pub fn is_over(&self) -> bool {
        self.now >= self.end
    }

    /// How many curves the playheads have between them.
    pub fn curve_count(&self) -> usize {
        self.playheads.iter().map(|playhead| playhead.animation.curves.len()).sum()
    }

    /// Brings the states up to date, and gives how long they stay so. Call [`end_step`](Self::end_step) after it.
    pub fn begin_step(&mut self) -> Result<Time> {
        self.cross_keys()?;
        let mut until = self.playheads.iter().map(Playhead::next_moment).fold(self.end, Time::min);
        if self.playheads.iter().any(|playhead| playhead.glides) {
            until = until.min(next_sample(self.soon()));
        }
        // Rounding may have moved the ends of a step across a key, but not its middle.
        let times = [self.now.seconds().midpoint(until.seconds()), until.seconds()];
        for index in 0..self.playheads.len() {
            let playhead = &self.playheads[index];
            self.follow_curves(&playhead.animation.clone(), times.map(|time| playhead.position_at(time)));
        }
        let times_left = self.sprites.iter().filter_map(|&id| self.time_left(id));
        until = times_left.map(|left| self.now + left).fold(until, Time::min);
        Ok(if until + exact_time(SAME_TIME) > self.end { self.end } else { until } - self.now)
    }

    /// Lets the time of a step pass.
    pub fn end_step(&mut self, hold: Time) {
        self.now = self.now + hold;
        if self.is_over() {
            return;
        }
        for &id in &self.sprites {
            let Some(sprite) = &mut self.states[id].animated else { continue };
            match sprite.time_left() {
                Some(left) if left < hold + exact_time(SAME_TIME) => sprite.finish_frame(),
                Some(_) => sprite.wait(hold),
                None => {}
            }
        }
    }

    /// Leaves the states as an animation that has played once leaves them, on its very last keys.
    pub fn come_to_rest(&mut self) -> Result<()> {
        self.playheads.retain(|playhead| playhead.animation.loop_mode == LoopMode::Once);
        self.cross_keys()
    }

    /// How long a sprite stays on its frame. One that is too fast for any screen cannot make endless steps.
    fn time_left(&self, id: NodeId) -> Option<Time> {
        let left = self.states[id].animated.as_ref()?.time_left()?;
        Some(if id == self.lead || left == Time::ZERO { left } else { left.max(Time::MILLISECOND) })
    }

    /// The latest time that counts as now.
    fn soon(&self) -> Time {
        self.now + exact_time(SAME_TIME)
    }

    /// Acts on the keys that each playhead has reached. One that they start takes its turn after the others.
    fn cross_keys(&mut self) -> Result<()> {
        let soon = self.soon();
        let mut waiting: Vec<NodeId> = self.playheads.iter().map(|playhead| playhead.player).collect();
        let mut turn = 0;
        while let Some(&player) = waiting.get(turn) {
            turn += 1;
            let Some(index) = self.playhead_of(player) else { continue };
            let animation = self.playheads[index].animation.clone();
            let mut events = self.playheads[index].events_until(soon);
            let has_ended = self.playheads[index].cycle_end() <= soon;
            let plays_once = animation.loop_mode == LoopMode::Once;
            if has_ended && !plays_once {
                self.playheads[index].begin_next_cycle();
                events.extend(self.playheads[index].events_until(soon));
            }
            let finished = (has_ended && plays_once).then(|| self.playheads.remove(index));
            for event in events.into_iter().map(|number| &animation.events[number]) {
                self.act(event.node, &event.action)?;
                // Each has one turn, so players that start one another cannot go on for ever.
                if self.playhead_of(event.node).is_some() && !waiting.contains(&event.node) {
                    waiting.push(event.node);
                }
            }
            if let Some(playhead) = finished {
                // Just past the end, so that the last key counts however its time was rounded.
                let position = playhead.position_at(playhead.cycle_end().seconds());
                self.follow_curves(&animation, [position + SAME_TIME, position]);
            }
        }
        Ok(())
    }

    fn playhead_of(&self, player: NodeId) -> Option<usize> {
        self.playheads.iter().position(|playhead| playhead.player == player)
    }

    fn act(&mut self, node: NodeId, action: &KeyAction) -> Result<()> {
        match (action, &mut self.states[node].animated) {
            (KeyAction::Set(target, setting), _) => self.set(node, *target, setting),
            (KeyAction::Play { name, speed }, Some(sprite)) => sprite.play(name, *speed),
            (KeyAction::Stop, Some(sprite)) => sprite.stop(),
            (KeyAction::Stop, None) => self.playheads.retain(|playhead| playhead.player != node),
            // What it goes on to is a sequence of its own.
            (KeyAction::Play { .. }, None) if self.lead == node => {}
            (KeyAction::Play { name, speed }, None) => {
                let Some(started) = self.players.play(node, name, *speed, self.now, self.tree)? else { return Ok(()) };
                match self.playhead_of(node) {
                    // Playing the animation that is on already does not restart it.
                    Some(index) if Rc::ptr_eq(&self.playheads[index].animation, &started.animation) => {}
                    Some(index) => self.playheads[index] = started,
                    None => self.playheads.push(started),
                }
            }
        }
        Ok(())
    }

    fn follow_curves(&mut self, animation: &Animation, [middle, end]: [f64; 2]) {
        for (node, curve) in &animation.curves {
            if let Some(setting) = curve.value_in_step(middle, end) {
                self.set(*node, curve.target, &setting);
            }
        }
    }

    fn set(&mut self, node: NodeId, target: Target, setting: &Setting) {
        if !(self.keeps_positions && target.property == Property::Position) {
            self.states[node].set(target, setting);
        }
    }
}
