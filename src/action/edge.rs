//! What happens when a moving sprite reaches the side of its area.

use super::{ActionRequest, Actor};
use crate::{
    base::{Area, Size, Vec2},
    keys::{Pair, RandomRange, Rectangle, keywords, table},
    sprite::{Sprite, Torus},
};

keywords! {
    pub(crate) enum Rule ("edge rule") {
        None = "none", Wrap = "wrap", Torus = "torus", Bounce = "bounce", Stop = "stop", Slide = "slide", Remove = "remove",
    }
}

table! {
    struct EdgeKeys {
        /// The rectangle whose sides `edge` watches; the canvas unless given.
        area: Rectangle,
        /// One rule, or [for x, for y].
        edge: Pair<Rule>,
        /// The share of its speed that it keeps in a bounce.
        restitution: RandomRange<f64>,
    }
}

impl EdgeKeys {
    pub fn removes(&self) -> bool {
        self.edge.is_some_and(|rules| rules.0.contains(&Rule::Remove))
    }
}

/// Keeps a velocity that grows at every bounce finite.
const FASTEST: f64 = 1e12;

#[derive(Clone)]
pub(super) struct Edges {
    area: Area,
    rules: [Rule; 2],
    restitution: f64,
    /// Whether the rule acted on each axis in the last tick.
    acting: [bool; 2],
}

impl Edges {
    pub fn new(keys: &EdgeKeys, canvas: Size, actor: &mut Actor) -> Self {
        let area = actor.sample(&keys.area).unwrap_or(canvas.rect().into());
        let rules = keys.edge.map_or([Rule::None; 2], |pair| pair.0);
        if rules.contains(&Rule::Torus) {
            actor.sprite().torus = Some(Box::new(Torus { area, axes: rules.map(|rule| rule == Rule::Torus) }));
        }
        Self { area, rules, restitution: actor.sample(&keys.restitution).unwrap_or(1.0).abs(), acting: [false; 2] }
    }

    /// Moves the sprite by `velocity`, then applies the rules.
    #[inline]
    pub fn advance(&mut self, velocity: &mut Vec2, actor: &mut Actor) {
        let sprite = actor.sprite();
        sprite.position += *velocity;
        sprite.travel += velocity[0];
        if self.rules == [Rule::None; 2] {
            return;
        }
        let offset = sprite.box_offset();
        let area = if sprite.parent.is_some() { self.area_in_parent(actor) } else { self.area };
        let heading = *velocity;
        for axis in 0..2 {
            let (low, high, size) = (area.low[axis], area.high[axis], offset.size()[axis]);
            let near = actor.sprite().position[axis] + offset.low[axis];
            let (before, after) = (near < low, near + size > high);
            let gone_past = heading[axis] > 0.0 && near > high;
            let gone_back = heading[axis] < 0.0 && near + size < low;
            let clamped = if near <= low { low } else { high - size };
            let moved_to = match self.rules[axis] {
                Rule::Wrap if gone_past => Some(low - size),
                Rule::Wrap if gone_back => Some(high),
                Rule::Remove if gone_past || gone_back => Some(near),
                Rule::Torus if after => Some(near - (high - low)),
                Rule::Torus if near + size <= low => Some(near + (high - low)),
                Rule::Bounce | Rule::Stop if before || after => Some(clamped),
                Rule::Slide if near <= low || near + size >= high => Some(clamped),
                _ => None,
            };
            let was_acting = std::mem::replace(&mut self.acting[axis], moved_to.is_some());
            let Some(near) = moved_to else { continue };
            actor.sprite().position[axis] = near - offset.low[axis];
            match self.rules[axis] {
                Rule::Bounce => {
                    let speed = (velocity[axis].abs() * self.restitution).min(FASTEST);
                    velocity[axis] = if before { speed } else { -speed };
                }
                Rule::Stop => *velocity = Vec2::ZERO,
                Rule::Slide => velocity[axis] = 0.0,
                Rule::Remove => actor.requests.push(ActionRequest::Remove),
                _ => {}
            }
            if !was_acting {
                actor.requests.push(ActionRequest::Edge { halts: self.rules[axis] == Rule::Stop });
            }
        }
    }

    /// The area, which is in the world, in the terms of a child's own position.
    fn area_in_parent(&self, actor: &Actor) -> Area {
        let parent = actor.sprites.parent_of(&actor.sprites[actor.index]);
        let inward = parent.and_then(|parent| actor.sprites.place(parent).upright.inverse());
        inward.map_or(self.area, |inward| inward.bounds(self.area))
    }

    pub fn may_end_something(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::Stop | Rule::Remove))
    }

    /// Where there are rules, the position decides when they next act, however the sprite looks on screen.
    pub fn phase(&self, sprite: &Sprite, out: &mut Vec<f64>) {
        out.extend((0..2).filter(|&axis| self.rules[axis] != Rule::None).map(|axis| sprite.position[axis]));
    }
}
