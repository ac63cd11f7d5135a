//! What an `.anim` file says: which sprites show, and for how long.

use super::yaml;
use crate::{
    base::{Result, Text, Time, limits},
    import::{text, tree::Element},
};

const SPRITE_ATTRIBUTE: &str = "m_Sprite";
const SETTINGS: &str = "m_AnimationClipSettings";
const DEFAULT_SAMPLE_RATE: f64 = 60.0;
/// A time this near to a sample, in samples, is on it. Unity keeps times as `f32`, and adds up their errors.
const SAMPLE_TOLERANCE: f64 = 0.01;

/// The lists of curves that move a transform, with what a note calls each.
const TRANSFORM_CURVES: [(&str, &str); 5] = [
    ("m_PositionCurves", "position"),
    ("m_RotationCurves", "rotation"),
    ("m_CompressedRotationCurves", "rotation"),
    ("m_EulerCurves", "rotation"),
    ("m_ScaleCurves", "scale"),
];

/// An animation clip.
pub(super) struct UnityClip {
    /// One for each object whose sprite it sets. None is empty.
    pub curves: Vec<SpriteCurve>,
    pub loops: bool,
    /// Whether it has the settings that Unity always writes after the curves.
    pub has_settings: bool,
    /// The other properties that it animates, sorted and without repeats.
    pub other_properties: Vec<String>,
}

/// The sprites that one object shows.
pub(super) struct SpriteCurve {
    /// The path to the object from the animated one; empty for that one itself.
    pub object: String,
    /// Each with a hold of more than zero. `None` shows nothing.
    pub steps: Vec<(Option<SpriteReference>, Time)>,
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
        let mut curves = Vec::new();
        let mut other_properties = Vec::new();
        for curve in clip.list("m_PPtrCurves") {
            if curve.require("attribute")?.content != SPRITE_ATTRIBUTE {
                other_properties.push(property(curve));
                continue;
            }
            let steps = timing.steps(curve.list("curve"))?;
            if steps.iter().any(|(sprite, _)| sprite.is_some()) {
                curves.push(SpriteCurve { object: curve.word("path").into(), steps });
            }
        }
        other_properties.extend(clip.list("m_FloatCurves").iter().map(property));
        for (key, name) in TRANSFORM_CURVES {
            if !clip.list(key).is_empty() {
                other_properties.push(name.into());
            }
        }
        other_properties.sort();
        other_properties.dedup();
        let has_settings = clip.get(SETTINGS).is_some_and(|settings| settings.get("m_LoopTime").is_some());
        Ok(Self { curves, loops: timing.loops, has_settings, other_properties })
    }
}

/// `m_Color` for the curve of `m_Color.r`.
fn property(curve: &Element) -> String {
    let attribute = curve.word("attribute");
    let whole = attribute.rsplit_once('.').filter(|(_, component)| component.len() == 1);
    whole.map_or(attribute, |(whole, _)| whole).into()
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
