//! Plays one animation of an AnimationPlayer, and lists what its sprites show.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    pose::{DrivenSprite, PoseKey, SpritePose, TrackedNode},
    track::{KeyedAnimation, LoopMode, PropertyTrack, SAME_TIME},
    tree::{SceneTree, SiblingOrder, ancestors},
};
use crate::base::{Result, Time, limits};

/// The properties that choose a sprite's picture. An animation that sets none of them is no sprite animation.
const PICTURE: [&str; 8] =
    ["frame", "frame_coords", "texture", "region_rect", "animation", "flip_h", "flip_v", "offset"];
/// The other properties of a sprite that are followed.
const SUPPORTING: [&str; 6] = ["hframes", "vframes", "region_enabled", "centered", "playing", "speed_scale"];
/// The properties that are followed for a sprite's ancestors too.
const INHERITED: [&str; 3] = ["visible", "z_index", "show_behind_parent"];
/// The properties of collisions, sounds and scripts' processing, which a game does not draw either.
const UNSEEN: [&str; 12] = [
    "disabled",
    "monitoring",
    "monitorable",
    "shape",
    "collision_layer",
    "collision_mask",
    "stream",
    "playing",
    "volume_db",
    "pitch_scale",
    "process_mode",
    "pause_mode",
];
/// Times are rounded to this many a second, which keeps milliseconds and the usual frame rates exact.
const TICKS_PER_SECOND: u64 = 6000;

/// Sprites from back to front, and how long they show.
pub(super) struct PosedStep {
    pub poses: Vec<SpritePose>,
    pub hold: Time,
}

impl PosedStep {
    pub fn key(&self) -> Vec<PoseKey> {
        self.poses.iter().map(SpritePose::key).collect()
    }
}

/// An animation, bound to the nodes of a scene.
pub(super) struct BoundAnimation<'a> {
    animation: &'a KeyedAnimation<'a>,
    /// There is at least one.
    pub sprites: Vec<DrivenSprite<'a>>,
    /// The properties that it animates and that are not drawn.
    pub undrawn: BTreeSet<&'a str>,
}

impl<'a> BoundAnimation<'a> {
    /// `None` if it changes no sprite's picture. Its tracks' paths start at the node `root`.
    pub fn new(animation: &'a KeyedAnimation<'a>, root: &str, tree: &mut SceneTree) -> Result<Option<Self>> {
        let mut tracks_of: BTreeMap<String, Vec<&PropertyTrack>> = BTreeMap::new();
        for track in &animation.tracks {
            if let Some(path) = tree.follow(root, track.node)? {
                tracks_of.entry(path).or_default().push(track);
            }
        }
        let mut sprite_nodes = Vec::new();
        let mut changes_a_picture = false;
        for (path, tracks) in &tracks_of {
            let sets =
                |properties: &[&str]| tracks.iter().any(|each| each.has_keys() && properties.contains(&each.property));
            if (sets(&PICTURE) || sets(&["visible"]))
                && let Some(node) = tree.node(path)?.filter(|node| node.is_sprite())
            {
                changes_a_picture |= sets(&PICTURE);
                sprite_nodes.push(node);
            }
        }
        if !changes_a_picture {
            return Ok(None);
        }

        let has_several = sprite_nodes.len() > 1;
        let mut sprites = Vec::new();
        let mut applied = BTreeSet::new();
        for sprite in &sprite_nodes {
            let mut up_to_root = Vec::new();
            for path in ancestors(&sprite.path) {
                let Some(node) = tree.node(path)? else { continue };
                let mut tracks = tracks_of.get(path).cloned().unwrap_or_default();
                tracks.retain(|track| is_applied(track, up_to_root.is_empty(), has_several));
                applied.extend(tracks.iter().map(|&track| std::ptr::from_ref(track)));
                up_to_root.push(TrackedNode { node, tracks });
            }
            let own = up_to_root.remove(0);
            let sprite = DrivenSprite::new(own, up_to_root, &mut tree.linked)?;
            tree.count_work(sprite.frame_count() + sprite.track_count())?;
            sprites.push(sprite);
        }
        let unapplied = animation.tracks.iter().filter(|&track| !applied.contains(&std::ptr::from_ref(track)));
        let undrawn = unapplied.map(|track| track.property).filter(|property| !UNSEEN.contains(property)).collect();
        Ok(Some(Self { animation, sprites, undrawn }))
    }

    fn tracks(&self) -> impl Iterator<Item = &'a PropertyTrack<'a>> {
        self.sprites.iter().flat_map(DrivenSprite::up_to_root).flat_map(|node| node.tracks.iter().copied())
    }

    /// Whether it plays once, and changes a picture only as it ends, where no time is left to show that.
    pub fn ends_on_a_key(&self) -> bool {
        let is_cut_off =
            |track: &PropertyTrack| PICTURE.contains(&track.property) && track.changes_at(self.animation.length);
        self.animation.loop_mode == LoopMode::Once && self.tracks().any(is_cut_off)
    }

    /// What shows from start to end; nothing if no sprite ever shows. Several sprites are placed around `origin`.
    pub fn steps(&mut self, origin: [f64; 2], tree: &mut SceneTree) -> Result<Vec<PosedStep>> {
        let ticks = self.change_ticks()?;
        let tracks: usize = self.sprites.iter().map(DrivenSprite::track_count).sum();
        tree.count_work(ticks.len().saturating_mul(tracks))?;
        // A sprite that is hidden in the editor, and that no track shows, is shown by a script when its turn comes.
        for shows_hidden in [false, true] {
            let steps = self.play(&ticks, origin, shows_hidden);
            if steps.iter().any(|step| !step.poses.is_empty()) {
                return Ok(steps);
            }
        }
        Ok(Vec::new())
    }

    /// The start, every moment at which something may change, and the end, in order.
    fn change_ticks(&self) -> Result<Vec<u64>> {
        // The shortest that Godot allows.
        let length = self.animation.length.max(2.0 * SAME_TIME);
        limits::HOLD.check(length as u64)?;
        let mut times = Vec::new();
        for time in self.tracks().flat_map(PropertyTrack::change_times) {
            times.push(time);
            limits::STEPS.check(times.len() as u64)?;
        }
        let keyed = distinct_times(times, length);
        let mut times = keyed.clone();
        for sprite in self.sprites.iter().filter(|sprite| sprite.tracked.node.has_sprite_frames()) {
            for span in keyed.windows(2) {
                sprite.add_own_changes(span[0], span[1], &mut times)?;
            }
        }
        let to_tick = |time: f64| (time * TICKS_PER_SECOND as f64).round() as u64;
        Ok(distinct_times(times, length).into_iter().map(to_tick).collect())
    }

    fn play(&mut self, ticks: &[u64], origin: [f64; 2], shows_hidden: bool) -> Vec<PosedStep> {
        let mut steps: Vec<PosedStep> = Vec::new();
        for span in ticks.windows(2) {
            // The middle of a span is sampled, since rounding may have moved its ends across a key.
            let time = (span[0] + span[1]) as f64 / (2 * TICKS_PER_SECOND) as f64;
            let hold = Time::new(span[1] - span[0], TICKS_PER_SECOND);
            let step = PosedStep { poses: self.poses_at(time, origin, shows_hidden), hold };
            match steps.last_mut() {
                Some(last) if last.key() == step.key() => last.hold = last.hold + hold,
                _ => steps.push(step),
            }
        }
        steps
    }

    fn poses_at(&mut self, time: f64, origin: [f64; 2], shows_hidden: bool) -> Vec<SpritePose> {
        let has_several = self.sprites.len() > 1;
        let mut layers = Vec::new();
        for sprite in &mut self.sprites {
            let Some(mut pose) = sprite.pose_at(time) else { continue };
            let hides = |node: &TrackedNode| {
                node.flag("visible", time) == Some(false) && (!shows_hidden || node.is_tracked("visible"))
            };
            if sprite.up_to_root().any(hides) {
                continue;
            }
            if has_several {
                let position = position(sprite.up_to_root(), time);
                for axis in 0..2 {
                    pose.placement.offset[axis] += position[axis] - origin[axis];
                }
            }
            layers.push((depth(sprite, time), pose));
        }
        layers.sort_by(|(a, _), (b, _)| a.cmp(b));
        layers.into_iter().map(|(_, pose)| pose).collect()
    }
}

/// Whether a track of a sprite, or of an ancestor of one, is drawn.
fn is_applied(track: &PropertyTrack, is_sprites_own: bool, has_several_sprites: bool) -> bool {
    let property = track.property;
    let is_for_sprites = PICTURE.contains(&property) || SUPPORTING.contains(&property);
    // A jump in position keeps a weapon in a hand. A glide is movement, which would take a cell for each pixel.
    let arranges_sprites = property == "position" && has_several_sprites && !track.glides();
    track.has_keys() && (INHERITED.contains(&property) || arranges_sprites || (is_for_sprites && is_sprites_own))
}

/// 0, the times that are inside an animation and apart from each other, and its `length`.
fn distinct_times(mut times: Vec<f64>, length: f64) -> Vec<f64> {
    times.retain(|&time| SAME_TIME < time && time < length - SAME_TIME);
    times.extend([0.0, length]);
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
    times
}

/// Where a node is in its scene, given the node and its ancestors.
pub(super) fn position<'a>(up_to_root: impl Iterator<Item = &'a TrackedNode<'a>>, time: f64) -> [f64; 2] {
    let mut sum = [0.0; 2];
    for node in up_to_root {
        let [x, y] = node.numbers("position", time, [0.0; 2]);
        sum = [sum[0] + x, sum[1] + y];
    }
    sum
}

/// Where a sprite comes in the order of drawing: by `z_index`, and then by its way down the tree.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SpriteDepth {
    z_index: i64,
    /// One for each node from the root down, and then one for the sprite's own picture among its children.
    branches: Vec<Branch>,
}

/// The order in which a node draws its children and itself.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Branch {
    ChildBehind(SiblingOrder),
    Itself,
    ChildInFront(SiblingOrder),
}

fn depth(sprite: &DrivenSprite, time: f64) -> SpriteDepth {
    let mut z_index = 0.0;
    let mut is_relative = true;
    let mut branches = vec![Branch::Itself];
    for node in sprite.up_to_root() {
        if is_relative {
            z_index += node.number("z_index", time, 0.0);
            is_relative = node.node.word("z_as_relative") != Some("false");
        }
        let is_behind = node.flag("show_behind_parent", time) == Some(true);
        let order = node.node.sibling_order;
        branches.push(if is_behind { Branch::ChildBehind(order) } else { Branch::ChildInFront(order) });
    }
    branches.reverse();
    SpriteDepth { z_index: z_index as i64, branches }
}
