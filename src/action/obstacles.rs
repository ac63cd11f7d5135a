//! `against`: stops a moving sprite where its hitbox meets a solid one.

use super::{ActionRequest, Actor};
use crate::{
    base::{Area, Vec2},
    sprite::{DefId, SpriteId},
};

/// Hitboxes that overlap by less than this only touch: the overlap is rounding error.
const TOLERANCE: f64 = 1e-6;

/// The sprites that one running action cannot pass through.
#[derive(Clone)]
pub(super) struct Obstacles {
    defs: Vec<DefId>,
    /// Those that the sprite began inside and has not yet left, sorted. They do not stop it.
    around: Vec<SpriteId>,
}

/// A solid sprite, with its hitbox in the world.
type Obstacle = (SpriteId, Area);

/// Where a moving hitbox meets an obstacle.
#[derive(Clone, Copy)]
struct Impact {
    obstacle: Obstacle,
    /// The axis on which it is stopped.
    axis: usize,
    /// Whether it meets the obstacle's left or top side.
    on_low_side: bool,
    /// The share of the step that comes before it.
    time: f64,
    /// Whether only their corners meet.
    is_corner: bool,
}

/// A sprite's hitbox as it is moved about the world.
struct Mover {
    anchor: Vec2,
    /// The hitbox, measured from the anchor.
    offset: Area,
}

impl Mover {
    fn of(actor: &Actor) -> Self {
        let sprite = &actor.sprites[actor.index];
        let anchor = actor.sprites.in_world(sprite, sprite.position);
        let hit_area = sprite.hit_area(actor.assets);
        if sprite.parent.is_none() {
            return Self { anchor, offset: sprite.shape().bounds(hit_area) };
        }
        let hitbox = actor.sprites.place(sprite).upright.bounds(hit_area);
        Self { anchor, offset: Area { low: hitbox.low - anchor, high: hitbox.high - anchor } }
    }

    fn hitbox(&self) -> Area {
        Area { low: self.anchor + self.offset.low, high: self.anchor + self.offset.high }
    }

    /// Puts it against the side that it met. That is worked out from the side, so whole numbers give an exact result.
    fn rest(&mut self, Impact { obstacle: (_, area), axis, on_low_side, .. }: Impact) {
        let side = if on_low_side { area.low[axis] } else { area.high[axis] };
        let own_side = if on_low_side { self.offset.high[axis] } else { self.offset.low[axis] };
        self.anchor[axis] = side - own_side;
    }
}

impl Obstacles {
    pub fn new(defs: &[DefId], actor: &mut Actor) -> Self {
        let mut obstacles = Self { defs: defs.into(), around: Vec::new() };
        let hitbox = Mover::of(actor).hitbox();
        for (id, area) in obstacles.near(hitbox, actor) {
            if is_inside(hitbox, area) {
                obstacles.around.push(id);
            }
        }
        obstacles
    }

    /// Moves the sprite by `velocity`, or as far as it can go, and clears the velocity on each axis that is blocked.
    pub fn advance(&mut self, velocity: &mut Vec2, actor: &mut Actor) {
        let parent = actor.sprites.parent_of(&actor.sprites[actor.index]);
        let to_world = parent.map(|parent| actor.sprites.place(parent).turned);
        let mut step = to_world.map_or(*velocity, |to_world| to_world.apply_to_offset(*velocity));
        let mut mover = Mover::of(actor);
        let mut impacts = self.push_out(&mut mover, &mut step, actor);
        self.slide(&mut mover, &mut step, &mut impacts, actor);

        let sprite = actor.sprite();
        if impacts.is_empty() {
            sprite.position += *velocity;
            sprite.travel += *velocity;
            return;
        }
        match to_world.map(|to_world| to_world.inverse()) {
            None => {
                sprite.travel_to(mover.anchor);
                *velocity = step;
            }
            Some(Some(from_world)) => {
                sprite.travel_to(from_world.apply(mover.anchor));
                *velocity = from_world.apply_to_offset(step);
            }
            // Its parent has no size, so nothing that it does moves it in the world.
            Some(None) => {}
        }
        if sprite.solid != Some(false) {
            actor.requests.extend(impacts.iter().map(|impact| ActionRequest::Touch(impact.obstacle.0)));
        }
    }

    /// Takes the shortest way out of each obstacle that has come to overlap the sprite, as a rising lift does.
    fn push_out(&mut self, mover: &mut Mover, velocity: &mut Vec2, actor: &mut Actor) -> Vec<Impact> {
        let mut impacts = Vec::new();
        let began_inside = std::mem::take(&mut self.around);
        for obstacle @ (id, area) in self.near(mover.hitbox(), actor) {
            let hitbox = mover.hitbox();
            if !is_inside(hitbox, area) {
                continue;
            }
            if began_inside.binary_search(&id).is_ok() {
                self.around.push(id);
                continue;
            }
            let past_low_side = hitbox.high - area.low;
            let past_high_side = area.high - hitbox.low;
            let depth = |axis: usize| past_low_side[axis].min(past_high_side[axis]);
            let axis = usize::from(depth(1) <= depth(0));
            let on_low_side = past_low_side[axis] <= past_high_side[axis];
            let impact = Impact { obstacle, axis, on_low_side, time: 0.0, is_corner: false };
            mover.rest(impact);
            velocity[axis] = if on_low_side { velocity[axis].min(0.0) } else { velocity[axis].max(0.0) };
            impacts.push(impact);
        }
        impacts
    }

    /// Goes as far as the first obstacle, and then on along it. Each impact blocks an axis, so there are at most two.
    fn slide(&self, mover: &mut Mover, velocity: &mut Vec2, impacts: &mut Vec<Impact>, actor: &mut Actor) {
        let destination = mover.anchor + *velocity;
        let mut step = *velocity;
        while step != Vec2::ZERO {
            let hitbox = mover.hitbox();
            let swept = Area {
                low: hitbox.low + step.map(|distance| distance.min(0.0) - TOLERANCE),
                high: hitbox.high + step.map(|distance| distance.max(0.0) + TOLERANCE),
            };
            let met = self.near(swept, actor).into_iter().filter_map(|obstacle| impact(hitbox, step, obstacle));
            // A side counts before a corner, so that the joints in a floor or a wall catch nothing.
            let first = met.min_by(|a, b| a.time.total_cmp(&b.time).then(a.is_corner.cmp(&b.is_corner)));
            let Some(first) = first else { break };
            mover.anchor += step * first.time;
            mover.rest(first);
            step = step * (1.0 - first.time);
            step[first.axis] = 0.0;
            velocity[first.axis] = 0.0;
            impacts.push(first);
        }
        for axis in (0..2).filter(|&axis| velocity[axis] != 0.0) {
            mover.anchor[axis] = destination[axis];
        }
    }

    /// The obstacles that touch an area, in order of id. The sprite and its descendants are none.
    fn near(&self, area: Area, actor: &mut Actor) -> Vec<Obstacle> {
        let mut found = Vec::new();
        for &def in &self.defs {
            found.extend(actor.targets.solids_touching(def, area, actor.sprites, actor.assets));
        }
        let sprites = &*actor.sprites;
        let own = sprites[actor.index].id;
        let moves_along = |id| sprites.find(id).is_some_and(|other| sprites.lineage(other).any(|each| each.id == own));
        found.retain(|&(id, _)| !moves_along(id));
        found.sort_unstable_by_key(|&(id, _)| id);
        found
    }
}

/// How far two areas overlap along an axis; below zero if there is a gap.
fn overlap(a: Area, b: Area, axis: usize) -> f64 {
    (a.high[axis] - b.low[axis]).min(b.high[axis] - a.low[axis])
}

fn is_inside(a: Area, b: Area) -> bool {
    overlap(a, b, 0) > TOLERANCE && overlap(a, b, 1) > TOLERANCE
}

/// Where a hitbox that moves by `step` first meets an obstacle that it is not inside.
fn impact(hitbox: Area, step: Vec2, obstacle: Obstacle) -> Option<Impact> {
    let (_, area) = obstacle;
    // Up and down come first, so that meeting corner to corner is a landing.
    for axis in [1, 0] {
        let on_low_side = step[axis] > 0.0;
        let gap = if on_low_side { area.low[axis] - hitbox.high[axis] } else { hitbox.low[axis] - area.high[axis] };
        let distance = step[axis].abs();
        if distance == 0.0 || gap < -TOLERANCE || gap > distance + TOLERANCE {
            continue;
        }
        let time = if gap <= TOLERANCE { 0.0 } else { (gap / distance).min(1.0) };
        let there = Area { low: hitbox.low + step * time, high: hitbox.high + step * time };
        let other = 1 - axis;
        let shared = overlap(there, area, other);
        let is_corner = shared <= TOLERANCE;
        let closes_in = step[other] * (area.center()[other] - there.center()[other]) > 0.0;
        if !is_corner || (shared >= -TOLERANCE && closes_in) {
            return Some(Impact { obstacle, axis, on_low_side, time, is_corner });
        }
    }
    None
}
