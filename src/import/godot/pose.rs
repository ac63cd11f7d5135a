//! What a sprite shows at one moment of an animation.

use std::{collections::HashMap, rc::Rc};

use super::{
    linked::{LinkedFiles, SectionId, SectionRef, ValueRef},
    node::{NodePlacement, PlacementKey},
    sprite_frames::{DEFAULT_SPEED, loop_mode, texture_and_duration},
    syntax::{Value, Variant},
    track::{LoopMode, PropertyTrack},
    tree::TreeNode,
};
use crate::base::{Result, limits};

/// A node, and the tracks of one animation that are applied to it.
pub(super) struct TrackedNode<'a> {
    pub node: Rc<TreeNode>,
    pub tracks: Vec<&'a PropertyTrack<'a>>,
}

impl TrackedNode<'_> {
    pub fn is_tracked(&self, property: &str) -> bool {
        self.tracks.iter().any(|track| track.property == property)
    }

    /// The value that a track gives, and the time of its key.
    fn keyed(&self, property: &str, time: f64) -> Option<(ValueRef<'_>, f64)> {
        self.tracks.iter().rev().filter(|track| track.property == property).find_map(|track| track.value_at(time))
    }

    fn value(&self, property: &str, time: f64) -> Option<ValueRef<'_>> {
        self.keyed(property, time).map(|(value, _)| value).or_else(|| self.node.get(property))
    }

    pub fn flag(&self, property: &str, time: f64) -> Option<bool> {
        Some(self.value(property, time)?.value.word()? == "true")
    }

    /// The numbers of a property, which are `default` if neither the node nor a track sets them.
    pub fn numbers<const N: usize>(&self, property: &str, time: f64, default: [f64; N]) -> [f64; N] {
        let own = self.node.get(property).and_then(|own| own.value.numbers());
        let mut numbers = own.and_then(|own| own.try_into().ok()).unwrap_or(default);
        for track in self.tracks.iter().filter(|track| track.property == property) {
            let keyed = track.numbers_at(time).unwrap_or_default();
            for (number, keyed) in numbers.iter_mut().skip(track.component.unwrap_or(0)).zip(keyed) {
                *number = keyed;
            }
        }
        numbers
    }

    pub fn number(&self, property: &str, time: f64, default: f64) -> f64 {
        self.numbers(property, time, [default])[0]
    }
}

/// Part of a texture, and where it is drawn.
#[derive(Clone)]
pub(super) struct SpritePose {
    pub texture: SectionRef,
    /// The x, y, width and height of the part that is divided into frames, if that is not all of it.
    pub region: Option<[f64; 4]>,
    /// How many columns and rows of frames there are.
    pub grid: [u32; 2],
    /// The column and row of the one that shows.
    pub frame: [u32; 2],
    pub placement: NodePlacement,
}

/// Equal for poses that look the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PoseKey {
    texture: SectionId,
    region_bits: Option<[u64; 4]>,
    grid: [u32; 2],
    frame: [u32; 2],
    placement: PlacementKey,
}

impl SpritePose {
    pub fn key(&self) -> PoseKey {
        PoseKey {
            texture: self.texture.id(),
            region_bits: self.region.map(|region| region.map(f64::to_bits)),
            grid: self.grid,
            frame: self.frame,
            placement: self.placement.key(),
        }
    }
}

/// One animation of a SpriteFrames.
struct FrameList {
    /// Each frame's texture, and the time in seconds at which it ends.
    frames: Vec<(Option<SectionRef>, f64)>,
    loops: bool,
}

/// A sprite that an animation drives.
pub(super) struct DrivenSprite<'a> {
    pub tracked: TrackedNode<'a>,
    /// Its parent, and so on up to the root of the scene.
    pub ancestors: Vec<TrackedNode<'a>>,
    /// The animations of its SpriteFrames, if it has one, by name.
    frame_lists: HashMap<String, FrameList>,
    /// The frame that showed last. Godot keeps it when told to show one that does not exist.
    last_frame: u32,
}

impl<'a> DrivenSprite<'a> {
    pub fn new(tracked: TrackedNode<'a>, ancestors: Vec<TrackedNode<'a>>, linked: &mut LinkedFiles) -> Result<Self> {
        let mut frame_lists = HashMap::new();
        if let Some(value) = tracked.node.get("sprite_frames").or(tracked.node.get("frames"))
            && let Some(resource) = linked.resource(value)?
            && let Some(animations) = resource.get("animations")
        {
            for animation in resource.file.list(animations.value)? {
                frame_lists.extend(frame_list(animations.holding(animation)));
            }
        }
        Ok(Self { tracked, ancestors, frame_lists, last_frame: 0 })
    }

    /// How many frames its SpriteFrames has in all.
    pub fn frame_count(&self) -> usize {
        self.frame_lists.values().map(|list| list.frames.len()).sum()
    }

    /// How many nodes and tracks decide what it shows.
    pub fn track_count(&self) -> usize {
        self.up_to_root().map(|node| 1 + node.tracks.len()).sum()
    }

    /// Itself, and then its ancestors.
    pub fn up_to_root(&self) -> impl Iterator<Item = &TrackedNode<'a>> {
        std::iter::once(&self.tracked).chain(&self.ancestors)
    }

    /// What it shows, if anything, around its own origin. Call it with times that increase.
    pub fn pose_at(&mut self, time: f64) -> Option<SpritePose> {
        let sprite = &self.tracked;
        let offset = sprite.numbers("offset", time, [0.0; 2]);
        let placement = NodePlacement::new(sprite.node.class(), offset, |key| sprite.flag(key, time));
        if sprite.node.has_sprite_frames() {
            let texture = self.listed_texture(time)?;
            return Some(SpritePose { texture, region: None, grid: [1; 2], frame: [0; 2], placement });
        }

        let texture = sprite.value("texture", time)?.target()?;
        let has_region = sprite.flag("region_enabled", time) == Some(true);
        let region = has_region.then(|| sprite.numbers("region_rect", time, [0.0; 4]));
        if region.is_some_and(|[_, _, width, height]| width <= 0.0 || height <= 0.0) {
            return None;
        }
        let grid = ["hframes", "vframes"].map(|count| (sprite.number(count, time, 1.0) as u32).max(1));
        let [columns, rows] = grid.map(f64::from);
        let mut frame = sprite.number("frame", time, 0.0).floor();
        if sprite.is_tracked("frame_coords") {
            let [column, row] = sprite.numbers("frame_coords", time, [frame % columns, (frame / columns).floor()]);
            frame = row.floor() * columns + column.floor();
        }
        if (0.0..columns * rows).contains(&frame) {
            self.last_frame = frame as u32;
        }
        let frame = [self.last_frame % grid[0], self.last_frame / grid[0] % grid[1]];
        Some(SpritePose { texture, region, grid, frame, placement })
    }

    /// The animation of its SpriteFrames that shows, and since when.
    fn frame_list_at(&self, time: f64) -> Option<(&FrameList, f64)> {
        let since = self.tracked.keyed("animation", time).map_or(0.0, |(_, since)| since);
        let name = self.tracked.value("animation", time).and_then(|name| name.value.word());
        Some((self.frame_lists.get(name.unwrap_or("default"))?, since))
    }

    /// How fast its SpriteFrames plays by itself. It does not where a track sets the frame, or it is told to stop.
    fn own_speed(&self, time: f64) -> Option<f64> {
        let sprite = &self.tracked;
        let is_playing = !sprite.is_tracked("frame") && sprite.flag("playing", time) != Some(false);
        Some(sprite.number("speed_scale", time, 1.0)).filter(|&speed| is_playing && speed > 0.0)
    }

    fn listed_texture(&self, time: f64) -> Option<SectionRef> {
        let (list, since) = self.frame_list_at(time)?;
        let (_, length) = list.frames.last()?;
        let frame = match self.own_speed(time) {
            Some(speed) => {
                let played = (time - since) * speed;
                let played = if list.loops { played % length } else { played };
                list.frames.partition_point(|&(_, end)| end <= played)
            }
            None => self.tracked.number("frame", time, 0.0) as usize,
        };
        list.frames[frame.min(list.frames.len() - 1)].0.clone()
    }

    /// Adds the times between `start` and `end` at which its SpriteFrames moves on by itself.
    pub fn add_own_changes(&self, start: f64, end: f64, times: &mut Vec<f64>) -> Result<()> {
        let middle = start.midpoint(end);
        let Some((list, since)) = self.frame_list_at(middle) else { return Ok(()) };
        let Some(speed) = self.own_speed(middle) else { return Ok(()) };
        let Some(&(_, length)) = list.frames.last() else { return Ok(()) };
        let played = (start - since) * speed;
        let mut loops_done = if list.loops { (played / length).floor() } else { 0.0 };
        let mut next = list.frames.partition_point(|&(_, frame_end)| frame_end <= played - loops_done * length);
        loop {
            if next == list.frames.len() && list.loops {
                next = 0;
                loops_done += 1.0;
            }
            let Some((_, frame_end)) = list.frames.get(next) else { return Ok(()) };
            let change = since + (loops_done * length + frame_end) / speed;
            // At a speed of 0 the frames have no end, and this is not a number.
            if change.is_nan() || change >= end {
                return Ok(());
            }
            times.push(change);
            limits::STEPS.check(times.len() as u64)?;
            next += 1;
        }
    }
}

/// One item of a SpriteFrames' `animations`, and its name.
fn frame_list(animation: ValueRef) -> Option<(String, FrameList)> {
    let Variant::Dictionary(fields) = &animation.value.variant else { return None };
    let speed = fields.get("speed").and_then(Value::number).unwrap_or(DEFAULT_SPEED as f64);
    let mut frames = Vec::new();
    let mut end = 0.0;
    for frame in animation.file.list(fields.get("frames")?).ok()? {
        let (texture, duration) = texture_and_duration(frame);
        end += duration.and_then(Value::number).unwrap_or(1.0) / speed;
        frames.push((animation.holding(texture).target(), end));
    }
    let loops = loop_mode(fields) != LoopMode::Once;
    Some((fields.word("name")?.into(), FrameList { frames, loops }))
}
