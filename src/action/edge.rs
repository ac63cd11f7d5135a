//! What happens when a moving sprite reaches the side of its area, or an obstacle.

use super::{ActionRequest, Actor, Effects, Scope, obstacles::Obstacles};
use crate::{
    base::{Area, Size, Vec2},
    keys::{At, List, PerAxis, RandomRange, Rectangle, keywords, table},
    sprite::{DefId, Sprite, Torus},
};

keywords! {
    /// What a sprite does at the side of its area, on one axis.
    pub(crate) enum EdgeRule ("edge rule") {
        None = "none", Wrap = "wrap", Torus = "torus", Bounce = "bounce", Stop = "stop", Slide = "slide", Remove = "remove",
    }
}

table! {
    /// The keys that `move` and `thrust` share.
    struct EdgeKeys {
        /// The rectangle whose sides `edge` watches; the canvas unless given.
        area: Rectangle,
        /// One rule, or [for x, for y].
        edge: PerAxis<EdgeRule>,
        /// The share of its speed that it keeps in a bounce.
        restitution: RandomRange<f64>,
        /// A solid sprite, or a list of them, that it stops at and hits.
        against: List<At<String>>,
    }
}

/// Checked [`EdgeKeys`].
pub(super) struct Barriers {
    keys: EdgeKeys,
    /// The area of the edge rules, unless the keys give one.
    canvas: Size,
    against: Vec<DefId>,
}

impl Barriers {
    pub fn new(keys: EdgeKeys, scope: &mut Scope) -> Option<Self> {
        let names = keys.against.as_ref().map_or(&[][..], |names| &names.0);
        let found: Vec<_> = names.iter().map(|name| scope.sprite(name)).collect();
        let mut against: Vec<DefId> = found.into_iter().collect::<Option<_>>()?;
        against.sort_unstable();
        against.dedup();
        Some(Self { keys, canvas: scope.canvas, against })
    }

    pub fn effects(&self) -> Effects {
        Effects {
            removes: self.keys.edge.is_some_and(|rules| rules.0.contains(&EdgeRule::Remove)),
            may_end_otherwise: self.keys.edge.is_some_and(|rules| rules.0.contains(&EdgeRule::Stop)),
            watches: self.against.clone(),
            bytes_per_copy: (self.against.len() * size_of::<u64>()) as u64,
            ..Effects::default()
        }
    }
}

/// Keeps a velocity that grows at every bounce finite.
const FASTEST: f64 = 1e12;

/// The edge rules of one running action.
#[derive(Clone)]
pub(super) struct Edges {
    /// In the world.
    area: Area,
    /// For x, and for y.
    rules: [EdgeRule; 2],
    /// The share of its speed that the sprite keeps in a bounce. Never negative.
    restitution: f64,
    /// Whether the rule acted on each axis in the last tick.
    acting: [bool; 2],
    /// Boxed, since few actions have any.
    obstacles: Option<Box<Obstacles>>,
}

/// A sprite's box and its area, along one axis.
#[derive(Clone, Copy)]
struct AxisLayout {
    /// The box's left or top side.
    start: f64,
    /// The box's width or height.
    size: f64,
    /// The area's left or top side.
    low: f64,
    /// The area's right or bottom side.
    high: f64,
}

impl EdgeRule {
    /// Where it puts the start of a box that has just moved by `speed`; `None` if it does not act.
    #[inline]
    fn new_start(self, AxisLayout { start, size, low, high }: AxisLayout, speed: f64) -> Option<f64> {
        let end = start + size;
        let left_by_high_side = speed > 0.0 && start > high;
        let left_by_low_side = speed < 0.0 && end < low;
        let against_side = if start <= low { low } else { high - size };
        match self {
            Self::Wrap if left_by_high_side => Some(low - size),
            Self::Wrap if left_by_low_side => Some(high),
            Self::Remove if left_by_high_side || left_by_low_side => Some(start),
            Self::Torus if end > high => Some(start - (high - low)),
            Self::Torus if end <= low => Some(start + (high - low)),
            Self::Bounce | Self::Stop if start < low || end > high => Some(against_side),
            Self::Slide if start <= low || end >= high => Some(against_side),
            _ => None,
        }
    }
}

impl Edges {
    pub fn new(Barriers { keys, canvas, against }: &Barriers, actor: &mut Actor) -> Self {
        let area = actor.sample(&keys.area).unwrap_or(canvas.rect().into());
        let rules = keys.edge.map_or([EdgeRule::None; 2], |pair| pair.0);
        if rules.contains(&EdgeRule::Torus) {
            let axes = rules.map(|rule| rule == EdgeRule::Torus);
            actor.sprite().torus = Some(Box::new(Torus { area, axes }));
        }
        let restitution = actor.sample(&keys.restitution).unwrap_or(1.0).abs();
        let obstacles = (!against.is_empty()).then(|| Box::new(Obstacles::new(against, actor)));
        Self { area, rules, restitution, acting: [false; 2], obstacles }
    }

    /// Moves the sprite by `velocity`, then applies the rules.
    #[inline]
    pub fn advance(&mut self, velocity: &mut Vec2, actor: &mut Actor) {
        if let Some(obstacles) = &mut self.obstacles {
            obstacles.advance(velocity, actor);
        } else {
            let sprite = actor.sprite();
            sprite.position += *velocity;
            sprite.travel += *velocity;
        }
        if self.rules == [EdgeRule::None; 2] {
            return;
        }
        let sprite = actor.sprite();
        let offset = sprite.box_offset();
        let position = sprite.position;
        let area = if sprite.parent.is_some() { self.area_in_parent(actor) } else { self.area };
        // A `stop` on x clears the velocity, and y must still know which way the sprite went.
        let moved = *velocity;
        for axis in 0..2 {
            let rule = self.rules[axis];
            let layout = AxisLayout {
                start: position[axis] + offset.low[axis],
                size: offset.size()[axis],
                low: area.low[axis],
                high: area.high[axis],
            };
            let new_start = rule.new_start(layout, moved[axis]);
            let was_acting = std::mem::replace(&mut self.acting[axis], new_start.is_some());
            let Some(new_start) = new_start else { continue };
            actor.sprite().position[axis] = new_start - offset.low[axis];
            match rule {
                EdgeRule::Bounce => {
                    let speed = (velocity[axis].abs() * self.restitution).min(FASTEST);
                    velocity[axis] = if layout.start < layout.low { speed } else { -speed };
                }
                EdgeRule::Stop => *velocity = Vec2::ZERO,
                EdgeRule::Slide => velocity[axis] = 0.0,
                EdgeRule::Remove => actor.requests.push(ActionRequest::Remove),
                EdgeRule::None | EdgeRule::Wrap | EdgeRule::Torus => {}
            }
            if !was_acting {
                actor.requests.push(ActionRequest::Edge { halts: rule == EdgeRule::Stop });
            }
        }
    }

    /// The area, measured like a child's own position.
    fn area_in_parent(&self, actor: &Actor) -> Area {
        let parent = actor.sprites.parent_of(&actor.sprites[actor.index]);
        let from_world = parent.and_then(|parent| actor.sprites.place(parent).upright.inverse());
        from_world.map_or(self.area, |from_world| from_world.bounds(self.area))
    }

    /// Whether a rule can end the sprite's movement, or the sprite.
    pub fn may_end_something(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, EdgeRule::Stop | EdgeRule::Remove))
    }

    /// Where there are rules or obstacles, the position decides when they next act, however the sprite looks on screen.
    pub fn phase(&self, sprite: &Sprite, out: &mut Vec<f64>) {
        for axis in 0..2 {
            if self.rules[axis] != EdgeRule::None || self.obstacles.is_some() {
                out.push(sprite.position[axis]);
            }
        }
    }
}
