//! One number of an object that changes over a clip, such as its alpha.

use crate::{
    base::{Result, Time, Vec2, bezier_y},
    import::{text, tree::Element},
};

/// How far a tangent reaches toward the next key, unless it is weighted. With this, a Bézier curve is Hermite's.
const PLAIN_WEIGHT: f64 = 1.0 / 3.0;

/// Its keys, in order of time. There is at least one.
pub(super) struct Curve(Vec<CurveKey>);

struct CurveKey {
    time: Time,
    value: f64,
    /// Toward the key before, and the key after.
    tangents: [Tangent; 2],
}

#[derive(Clone, Copy)]
struct Tangent {
    /// `None` is vertical, which makes the value hold until the later key.
    slope: Option<f64>,
    weight: f64,
}

impl Curve {
    /// Reads the `m_Curve` of an entry in a list of curves, or one `axis` of it if its values are vectors.
    pub fn read(
        entry: &Element,
        axis: Option<&str>,
        time_of: impl Fn(&Element) -> Result<Time>,
    ) -> Result<Option<Self>> {
        let mut keys = Vec::new();
        for key in entry.get("curve").map_or(&[][..], |curve| curve.list("m_Curve")) {
            let field = |name: &str| axis.map_or(key.get(name), |axis| key.get(name)?.get(axis));
            // Its first bit is for the tangent in, and its second for the tangent out.
            let weighted_mode = key.number_or("weightedMode", 0.0)? as u8;
            let tangent = |slope, weight, bit: u8| Tangent {
                slope: field(slope).map_or(Some(0.0), |slope| text::number(&slope.content)),
                weight: field(weight)
                    .filter(|_| weighted_mode & bit != 0)
                    .and_then(|weight| text::number(&weight.content))
                    .unwrap_or(PLAIN_WEIGHT),
            };
            let tangents = [tangent("inSlope", "inWeight", 1), tangent("outSlope", "outWeight", 2)];
            let value = field("value").ok_or_else(|| key.problem("`value` is missing from this"))?.number()?;
            keys.push(CurveKey { time: time_of(key.require("time")?)?, value, tangents });
        }
        keys.sort_by_key(|key| key.time);
        Ok((!keys.is_empty()).then_some(Self(keys)))
    }

    /// The time of the first key after `time`.
    pub fn next_key(&self, time: Time) -> Option<Time> {
        self.0.get(self.keys_passed(time)).map(|key| key.time)
    }

    pub fn value_at(&self, time: Time) -> f64 {
        let last_passed = &self.0[self.keys_passed(time).saturating_sub(1)];
        let points = self.segment_at(time).filter(|_| time != last_passed.time);
        points.map_or(last_passed.value, |points| bezier_y(points, time.seconds()))
    }

    /// Whether the value is changing from `time` on.
    pub fn glides_at(&self, time: Time) -> bool {
        self.segment_at(time).is_some_and(|points| points.iter().any(|point| point.y != points[0].y))
    }

    /// How far apart its least and greatest keys are.
    pub fn range(&self) -> f64 {
        let values = || self.0.iter().map(|key| key.value);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    }

    fn keys_passed(&self, time: Time) -> usize {
        self.0.partition_point(|key| key.time <= time)
    }

    /// The control points between the keys around `time`; `None` where the value holds.
    fn segment_at(&self, time: Time) -> Option<[Vec2; 4]> {
        let passed = self.keys_passed(time);
        let [from, to] = self.0.get(passed.checked_sub(1)?..=passed)? else { return None };
        let [start, end] = [from, to].map(|key| Vec2::new(key.time.seconds(), key.value));
        let handle = |tangent: Tangent| Some(Vec2::new(1.0, tangent.slope?) * (tangent.weight * (end.x - start.x)));
        Some([start, start + handle(from.tangents[1])?, end - handle(to.tangents[0])?, end])
    }
}
