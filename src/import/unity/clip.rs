//! What an `.anim` file says: which sprites show, for how long, and how their objects change.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    curve::Curve,
    object::{self, SpriteObject},
    yaml,
};
use crate::{
    base::{Result, Text, Time, limits},
    import::{text, tree::Element},
};

const SPRITE_ATTRIBUTE: &str = "m_Sprite";
const SETTINGS: &str = "m_AnimationClipSettings";
const DEFAULT_SAMPLE_RATE: f64 = 60.0;
/// A time this near to a sample, in samples, is on it. Unity keeps times as `f32`, and adds up their errors.
const SAMPLE_TOLERANCE: f64 = 0.01;

/// The lists of curves that move a transform, each with its property and what a note calls it.
const TRANSFORM_CURVES: [(&str, &str, &str); 4] = [
    ("m_PositionCurves", object::POSITION, "position"),
    ("m_RotationCurves", object::QUATERNION, "rotation"),
    ("m_EulerCurves", object::EULER_ANGLES, "rotation"),
    ("m_ScaleCurves", object::SCALE, "scale"),
];

/// An animation clip.
pub(super) struct UnityClip {
    /// Those whose sprites it sets. None is always blank.
    pub objects: Vec<SpriteObject>,
    pub loops: bool,
    /// Whether it has the settings that Unity always writes after the curves.
    pub has_settings: bool,
    /// The properties that it animates and that are not drawn.
    pub other_properties: BTreeSet<String>,
}

/// A sprite, by the asset that holds it and its id there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SpriteReference {
    pub guid: String,
    pub file_id: i64,
}

/// Whether it is worth parsing. The clips of 3D models are often very long.
pub(super) fn mentions_a_sprite(text: &Text) -> bool {
    // A curve's keys come before its attribute, which a file that was cut short may lack.
    text.body.contains(SPRITE_ATTRIBUTE) || text.body.contains("value: {fileID")
}

impl UnityClip {
    pub fn parse(text: &Text) -> Result<Self> {
        let root = yaml::parse(text)?;
        let clip = root.require("AnimationClip")?;
        let timing = ClipTiming::read(clip)?;
        let has_settings = clip.get(SETTINGS).is_some_and(|settings| settings.get("m_LoopTime").is_some());
        let mut parsed =
            Self { objects: Vec::new(), loops: timing.loops, has_settings, other_properties: BTreeSet::new() };
        let mut number_of = BTreeMap::new();
        for entry in clip.list("m_PPtrCurves") {
            let attribute = &entry.require("attribute")?.content;
            if attribute != SPRITE_ATTRIBUTE {
                parsed.other_properties.insert(attribute.to_string());
                continue;
            }
            let steps = timing.steps(entry.list("curve"))?;
            if steps.iter().any(|(sprite, _)| sprite.is_some()) {
                let path = entry.word("path");
                number_of.insert(path, (parsed.objects.len(), component(entry)));
                parsed.objects.push(SpriteObject {
                    path: path.into(),
                    start: timing.start,
                    steps,
                    curves: BTreeMap::new(),
                });
            }
        }
        for entry in clip.list("m_FloatCurves") {
            let (name, axis) = split_axis(entry.word("attribute"));
            // A light has a colour too, and a collider can be turned off.
            let is_drawn =
                |&&(_, renderer): &&(usize, _)| !object::OF_RENDERER.contains(&name) || component(entry) == renderer;
            match (
                number_of.get(entry.word("path")).filter(is_drawn),
                object::DRAWN.into_iter().find(|&property| property == name),
            ) {
                (Some(&(number, _)), Some(property)) => {
                    let curve = Curve::read(entry, None, |time| timing.time(time))?;
                    parsed.objects[number].curves.extend(curve.map(|curve| ((property, axis), curve)));
                }
                _ => parsed.other_properties.extend([name.into()]),
            }
        }
        for (list, property, name) in TRANSFORM_CURVES {
            for entry in clip.list(list) {
                let Some(&(number, _)) = number_of.get(entry.word("path")) else {
                    parsed.other_properties.insert(name.into());
                    continue;
                };
                for axis in
                    ["x", "y", "z", "w"].into_iter().filter(|&axis| axis != "w" || property == object::QUATERNION)
                {
                    let curve = Curve::read(entry, Some(axis), |time| timing.time(time))?;
                    parsed.objects[number].curves.extend(curve.map(|curve| ((property, axis.chars().next()), curve)));
                }
            }
        }
        if !clip.list("m_CompressedRotationCurves").is_empty() {
            parsed.other_properties.insert("rotation".into());
        }
        Ok(parsed)
    }
}

/// The class of the component that a curve is for, and the GUID of its script if it is one.
fn component<'a>(entry: &'a Element) -> (&'a str, &'a str) {
    (entry.word("classID"), entry.get("script").map_or("", |script| script.word("guid")))
}

/// `m_Color` and `r` for `m_Color.r`.
fn split_axis(attribute: &str) -> (&str, Option<char>) {
    match attribute.rsplit_once('.') {
        Some((whole, axis)) if axis.len() == 1 => (whole, axis.chars().next()),
        _ => (attribute, None),
    }
}

/// What all the curves of a clip share.
struct ClipTiming {
    /// The time between two samples; more than zero.
    sample: Time,
    start: Time,
    /// `None` if the clip does not say, or has no length.
    stop: Option<Time>,
    loops: bool,
}

impl ClipTiming {
    fn read(clip: &Element) -> Result<Self> {
        let rate = clip.number_or("m_SampleRate", DEFAULT_SAMPLE_RATE)?;
        let sample = text::typed_decimal(rate).and_then(text::period);
        let sample = sample.ok_or_else(|| clip.get("m_SampleRate").unwrap_or(clip).problem("expected more than 0"))?;
        let mut timing = Self { sample, start: Time::ZERO, stop: None, loops: false };
        if let Some(settings) = clip.get(SETTINGS) {
            timing.loops = settings.word("m_LoopTime") == "1";
            let time = |key| settings.get(key).map(|seconds| timing.time(seconds)).transpose();
            let start = time("m_StartTime")?.unwrap_or_default();
            timing.stop = time("m_StopTime")?.filter(|&stop| stop > start);
            timing.start = start;
        }
        Ok(timing)
    }

    /// The exact time that a number of seconds stands for. A time before the clip is 0.
    fn time(&self, node: &Element) -> Result<Time> {
        let seconds = node.number()?.max(0.0);
        limits::HOLD.check(seconds as u64).map_err(|why| node.problem(why))?;
        let samples = seconds / self.sample.seconds();
        if (samples - samples.round()).abs() <= SAMPLE_TOLERANCE {
            return Ok(self.sample.times(Time::new(samples.round() as u64, 1)));
        }
        Ok(text::typed_decimal(seconds).unwrap_or_default())
    }

    /// Each key lasts until the next, and the last until the clip stops. The first also fills the time before it.
    fn steps(&self, keys: &[Element]) -> Result<Vec<(Option<SpriteReference>, Time)>> {
        let mut timed = Vec::new();
        for key in keys {
            timed.push((self.time(key.require("time")?)?, reference(key.require("value")?)?));
        }
        timed.sort_by_key(|&(time, _)| time);
        let Some(&(last, _)) = timed.last() else { return Ok(Vec::new()) };
        let stop = match self.stop {
            // A clip that plays once comes to rest on a key at its very end.
            Some(stop) if self.loops || stop != last => stop,
            _ => last.max(self.start) + self.sample,
        };
        let mut steps = Vec::new();
        let mut from = self.start;
        for (index, (_, sprite)) in timed.iter().enumerate() {
            let until = timed.get(index + 1).map_or(stop, |&(next, _)| next.min(stop));
            if until > from {
                steps.push((sprite.clone(), until - from));
                from = until;
            }
        }
        Ok(steps)
    }
}

fn reference(value: &Element) -> Result<Option<SpriteReference>> {
    let file_id = value.require("fileID")?.file_id()?;
    Ok((file_id != 0).then(|| SpriteReference { guid: value.word("guid").into(), file_id }))
}
