//! An Animation resource, with its tracks bound to the nodes of a scene.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    curve::{Curve, CurveKey, Interpolation, Version},
    linked::{LinkedFiles, SectionRef, ValueRef},
    node::NodeState,
    property::{Property, Setting, Target},
    syntax::{Fields, Value, Variant},
    tree::{Node, NodeId, NodeKind, SceneTree},
};
use crate::{
    base::{Error, Result, Time, Vec2, limits},
    import::text,
    sheet::{Direction, Sequence},
};

/// Seconds that are closer than this are the same. Godot keeps them in 32 bits, and writes six digits.
pub(super) const SAME_TIME: f64 = 0.000_5;
/// Times are rounded to this many a second, which keeps milliseconds and the usual frame rates exact.
const TICKS_PER_SECOND: u64 = 6000;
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

/// What an animation does at its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopMode {
    Once,
    Repeat,
    PingPong,
}

impl LoopMode {
    /// Godot 3 and early versions of 4 write a flag, and later ones the number of a mode.
    pub fn parse(written: &str) -> Option<Self> {
        match written {
            "false" | "0" => Some(Self::Once),
            "true" | "1" => Some(Self::Repeat),
            "2" => Some(Self::PingPong),
            _ => None,
        }
    }

    /// A sequence that plays in this way, with no steps yet.
    pub fn empty_sequence(self, name: &str, is_backward: bool) -> Sequence {
        let direction = match (self, is_backward) {
            (Self::PingPong, false) => Direction::PingPong,
            (Self::PingPong, true) => Direction::PingPongReverse,
            (_, false) => Direction::Forward,
            (_, true) => Direction::Reverse,
        };
        let plays = (self == Self::Once).then_some(1);
        Sequence { direction, plays, ..Sequence::new(name, Vec::new()) }
    }
}

pub(super) struct Animation {
    /// More than zero.
    pub length: Time,
    pub loop_mode: LoopMode,
    /// What happens as the playhead crosses a key, with calls after all else, as Godot defers them.
    pub events: Vec<KeyEvent>,
    pub curves: Vec<(NodeId, Curve)>,
    /// The properties that it animates and that are not drawn.
    pub undrawn: BTreeSet<String>,
    /// The methods that it calls and that only a script has.
    pub script_calls: BTreeSet<String>,
    /// The paths of the nodes that it has tracks for and that are not in the scene.
    pub lost_nodes: BTreeSet<String>,
    /// Every other node that it has a track for.
    pub nodes: Vec<NodeId>,
}

pub(super) struct KeyEvent {
    pub seconds: f64,
    pub node: NodeId,
    pub action: KeyAction,
    is_call: bool,
}

pub(super) enum KeyAction {
    Set(Target, Setting),
    /// For an AnimatedSprite or another player, as is `Stop`.
    Play {
        name: String,
        /// A negative one plays it backward.
        speed: f64,
    },
    Stop,
}

/// The time that a number of seconds in a file stands for.
pub(super) fn exact_time(seconds: f64) -> Time {
    Time::new((seconds * TICKS_PER_SECOND as f64).round() as u64, TICKS_PER_SECOND)
}

/// One track, as it is written.
struct Track<'a> {
    fields: BTreeMap<&'a str, ValueRef<'a>>,
    /// Its `keys`, which are a dictionary of `columns`.
    table: ValueRef<'a>,
    columns: &'a Fields,
    node: NodeId,
    /// That node, before anything plays.
    rest: &'a NodeState,
    /// The path of the property within the node.
    property: &'a str,
}

impl Animation {
    /// Its tracks' paths start at the node `root`.
    pub fn read(
        resource: &SectionRef,
        root: NodeId,
        tree: &SceneTree,
        rest: &[NodeState],
        linked: &mut LinkedFiles,
    ) -> Result<Self> {
        let properties = &resource.section().properties;
        // The shortest that Godot allows.
        let length = properties.get("length").and_then(Value::number).unwrap_or(1.0).max(2.0 * SAME_TIME);
        limits::HOLD.check(length as u64)?;
        let written_loop = properties.word("loop_mode").or(properties.word("loop"));
        let mut animation = Self {
            length: exact_time(length),
            loop_mode: written_loop.and_then(LoopMode::parse).unwrap_or(LoopMode::Once),
            events: Vec::new(),
            curves: Vec::new(),
            undrawn: BTreeSet::new(),
            script_calls: BTreeSet::new(),
            lost_nodes: BTreeSet::new(),
            nodes: Vec::new(),
        };
        let mut fields_by_track: BTreeMap<usize, BTreeMap<&str, ValueRef>> = BTreeMap::new();
        for (key, value) in properties.iter() {
            if let Some((number, field)) = key.strip_prefix("tracks/").and_then(|rest| rest.split_once('/'))
                && let Ok(number) = number.parse()
            {
                fields_by_track.entry(number).or_default().insert(field, resource.holding(value));
            }
        }
        for fields in fields_by_track.into_values() {
            let is_enabled = fields.get("enabled").is_none_or(|enabled| enabled.value.word() != Some("false"));
            let Some(path) = fields.get("path").and_then(|path| path.value.node_path()).filter(|_| is_enabled) else {
                continue;
            };
            let (node_path, property) = path.split_once(':').unwrap_or((path, ""));
            let Some(node) = tree.follow(root, node_path) else {
                animation.lost_nodes.insert(node_path.into());
                continue;
            };
            // The tracks of 3D transforms list their keys as bare numbers.
            let Some(&table) = fields.get("keys") else { continue };
            let Variant::Dictionary(columns) = &table.value.variant else { continue };
            animation.nodes.push(node);
            animation.add_track(
                &Track { fields, table, columns, node, rest: &rest[node], property },
                &tree.nodes[node],
                linked,
            )?;
        }
        animation.events.sort_by_key(|event| event.is_call);
        Ok(animation)
    }

    fn add_track(&mut self, track: &Track, node: &Node, linked: &mut LinkedFiles) -> Result<()> {
        let is_player = node.kind() == NodeKind::Player;
        let is_godot_4 = track.table.file.is_godot_4();
        // 1 is discrete. 2 is a trigger in Godot 3, which is discrete too, and a capture in Godot 4, which is not.
        let is_discrete = matches!((track.columns.word("update"), is_godot_4), (Some("1"), _) | (Some("2"), false));
        match (track.word("type").unwrap_or_default(), Target::of(track.property, node)) {
            ("method", _) => self.add_events(track, "values", |this, call| this.call(call, node, linked))?,
            ("animation", _) if is_player => self.add_events(track, "clips", |_, name| Ok(clip(name)))?,
            ("value", _) if is_player && track.property == "current_animation" => {
                self.add_events(track, "values", |_, name| Ok(clip(name)))?;
            }
            ("value", Some(target)) if is_discrete => {
                self.add_events(track, "values", |_, value| {
                    Ok(Some(KeyAction::Set(target, target.property.setting(value, linked)?)))
                })?;
            }
            ("value", Some(target)) => self.add_curve(track, target, track.value_keys(target, linked)?, linked),
            ("bezier", Some(target)) => self.add_curve(track, target, track.bezier_keys()?, linked),
            _ if track.property.is_empty() || UNSEEN.contains(&track.property) => {}
            _ => self.undrawn.extend([track.property.into()]),
        }
        Ok(())
    }

    /// Whether the playhead ever reaches a key.
    fn reaches(&self, seconds: f64) -> bool {
        seconds <= self.length.seconds() + SAME_TIME
    }

    /// Adds what `action_of` makes of each value in a `column` of a track's keys.
    fn add_events<'a>(
        &mut self,
        track: &Track<'a>,
        column: &str,
        mut action_of: impl FnMut(&mut Self, ValueRef<'a>) -> Result<Option<KeyAction>>,
    ) -> Result<()> {
        for (seconds, value) in track.timed(column)? {
            if seconds > -SAME_TIME
                && self.reaches(seconds)
                && let Some(action) = action_of(self, value)?
            {
                let is_call = track.word("type") == Some("method");
                self.events.push(KeyEvent { seconds, node: track.node, action, is_call });
            }
        }
        Ok(())
    }

    /// What the key of a method track does, if Godot itself has that method and it changes the picture.
    fn call(&mut self, call: ValueRef, node: &Node, linked: &mut LinkedFiles) -> Result<Option<KeyAction>> {
        let Variant::Dictionary(fields) = &call.value.variant else { return Ok(None) };
        let method = fields.word("method").unwrap_or_default();
        let arguments = fields.get("args").map_or(&[][..], Value::items);
        let word = |place: usize| arguments.get(place).and_then(Value::word).unwrap_or_default();
        let set_flag = |property: Property, flag| KeyAction::Set(property.into(), Setting::Flag(flag));
        let target = method.strip_prefix("set_").and_then(|property| Target::of(property, node));
        let can_play = matches!(node.kind(), NodeKind::AnimatedSprite | NodeKind::Player);
        Ok(Some(match (method, target, arguments.first()) {
            ("play", ..) if can_play => {
                // A player takes a blend time before its speed. Godot 3's sprites take only whether to play backward.
                let speed = word(if node.kind() == NodeKind::Player { 2 } else { 1 });
                let speed = if speed == "true" { -1.0 } else { text::number(speed).unwrap_or(1.0) };
                KeyAction::Play { name: word(0).into(), speed }
            }
            ("play_backwards", ..) if can_play => KeyAction::Play { name: word(0).into(), speed: -1.0 },
            ("pause", ..) if node.kind() == NodeKind::AnimatedSprite => set_flag(Property::Playing, false),
            ("stop" | "pause", ..) if can_play => KeyAction::Stop,
            ("show" | "hide", ..) => set_flag(Property::Visible, method == "show"),
            (_, Some(target), Some(value)) => {
                KeyAction::Set(target, target.property.setting(call.holding(value), linked)?)
            }
            // The whole scene may well free itself as its last frame shows.
            ("queue_free", ..) if node.parent.is_none() => return Ok(None),
            ("queue_free", ..) => set_flag(Property::Visible, false),
            _ if node.class.starts_with("Audio") => return Ok(None),
            _ => {
                self.script_calls.insert(method.into());
                return Ok(None);
            }
        }))
    }

    fn add_curve(&mut self, track: &Track, target: Target, mut keys: Vec<CurveKey>, linked: &mut LinkedFiles) {
        keys.retain(|key| self.reaches(key.time));
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        if keys.is_empty() {
            return;
        }
        // 3 and 4 are linear and cubic for angles.
        let interpolation = match (track.word("type"), track.word("interp")) {
            (Some("bezier"), _) => Interpolation::Bezier,
            (_, Some("0")) => Interpolation::Nearest,
            (_, Some("2" | "4")) => Interpolation::Cubic,
            _ => Interpolation::Linear,
        };
        let is_angle = matches!(track.word("interp"), Some("3" | "4"));
        let version = linked.version(track.table.file);
        let captures = track.columns.word("update") == Some(if version == Version::Godot3 { "3" } else { "2" });
        if let Some(own) = track.rest.numbers(target).filter(|_| captures) {
            // It starts from the node's own value. In Godot 3, that takes the place of a key at the start.
            let start = CurveKey {
                time: 0.0,
                setting: Setting::Numbers(own),
                is_integer: false,
                easing: 1.0,
                handles: [Vec2::ZERO; 2],
            };
            if keys[0].time > 0.0 {
                keys.insert(0, start);
            } else if version == Version::Godot3 {
                keys[0].setting = start.setting;
            }
        }
        let is_bezier = interpolation == Interpolation::Bezier;
        let wraps = self.loop_mode == LoopMode::Repeat && track.word("loop_wrap") != Some("false") && !is_bezier;
        let wraps_at = wraps.then_some(self.length.seconds());
        let waits_for_first_key =
            version == Version::Godot3 && self.loop_mode == LoopMode::Once && keys.len() > 1 && !is_bezier;
        self.curves.push((
            track.node,
            Curve { target, keys, interpolation, is_angle, wraps_at, waits_for_first_key, version },
        ));
    }
}

/// What a key that names another player's animation does.
fn clip(name: ValueRef) -> Option<KeyAction> {
    Some(match name.value.word()? {
        "[stop]" | "" => KeyAction::Stop,
        name => KeyAction::Play { name: name.into(), speed: 1.0 },
    })
}

impl<'a> Track<'a> {
    fn word(&self, field: &str) -> Option<&'a str> {
        self.fields.get(field)?.value.word()
    }

    fn numbers(&self, column: &str) -> Option<Vec<f64>> {
        self.columns.get(column)?.numbers()
    }

    fn malformed(&self) -> Error {
        self.table.problem("a track's keys need as many `times` as values").into()
    }

    /// The time of each key, and its value in a `column`.
    fn timed(&self, column: &str) -> Result<Vec<(f64, ValueRef<'a>)>> {
        let values = self.columns.get(column).map_or(&[][..], Value::items);
        let times =
            self.numbers("times").filter(|times| times.len() == values.len()).ok_or_else(|| self.malformed())?;
        Ok(times.into_iter().zip(values.iter().map(|value| self.table.holding(value))).collect())
    }

    fn value_keys(&self, target: Target, linked: &mut LinkedFiles) -> Result<Vec<CurveKey>> {
        let mut easings = self.numbers("transitions").unwrap_or_default().into_iter();
        let mut keys = Vec::new();
        for (time, value) in self.timed("values")? {
            let setting = target.property.setting(value, linked)?;
            let is_integer = value.value.word().is_some_and(|word| word.parse::<i64>().is_ok());
            keys.push(CurveKey {
                time,
                setting,
                is_integer,
                easing: easings.next().unwrap_or(1.0),
                handles: [Vec2::ZERO; 2],
            });
        }
        Ok(keys)
    }

    fn bezier_keys(&self) -> Result<Vec<CurveKey>> {
        let (times, points) = self.numbers("times").zip(self.numbers("points")).ok_or_else(|| self.malformed())?;
        let key = |(time, &[value, in_x, in_y, out_x, out_y]): (f64, &[f64; 5])| {
            let handles = [Vec2::new(in_x, in_y), Vec2::new(out_x, out_y)];
            CurveKey { time, setting: Setting::Numbers(vec![value]), is_integer: false, easing: 1.0, handles }
        };
        Ok(times.into_iter().zip(points.as_chunks().0).map(key).collect())
    }
}
