//! Exact time.

use std::{cmp::Ordering, fmt, ops, str::FromStr};

use num_integer::gcd;

/// Decimal places after these are ignored, since a further power of ten would not fit in 63 bits.
const MOST_DECIMALS: usize = 18;
/// The largest number that can be written in a time. With all its decimals it fits easily in 128 bits.
const LARGEST_WRITTEN: u128 = 1_000_000_000_000;
/// The bits that each term may use. The spare one lets two cross products be added in 128 bits.
const TERM_BITS: u32 = 63;
/// Counts of frames or ticks stop here, which leaves room to add a few of them.
const LARGEST_COUNT: u128 = 1 << 60;

/// A length of time in seconds, as an exact fraction.
///
/// Arithmetic is exact while both terms fit in 63 bits, and as near as they allow after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Time {
    numerator: u64,
    /// Never zero, and it shares no factor with the numerator.
    denominator: u64,
}

impl Time {
    /// No time.
    pub const ZERO: Self = Self { numerator: 0, denominator: 1 };
    /// How long a step lasts when nothing says.
    pub(crate) const DEFAULT_HOLD: Self = Self { numerator: 1, denominator: 10 };
    pub(crate) const MILLISECOND: Self = Self { numerator: 1, denominator: 1000 };

    /// `numerator / denominator` seconds. A denominator of 0 counts as 1.
    pub fn new(numerator: u64, denominator: u64) -> Self {
        Self::reduced(numerator.into(), denominator.into())
    }

    /// A whole number of milliseconds.
    pub fn from_millis(millis: u64) -> Self {
        Self::new(millis, 1000)
    }

    /// The seconds that a decimal such as `0.7` or a fraction such as `1/3` spells, exactly.
    pub(crate) fn from_decimal(text: &str) -> Option<Self> {
        match text.split_once('/') {
            Some((above, below)) => Self::from_digits(above)?.divided_by(Self::from_digits(below)?),
            None => Self::from_digits(text),
        }
    }

    /// Reads digits, with or without a decimal point.
    fn from_digits(text: &str) -> Option<Self> {
        let text = text.trim();
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let fraction = fraction.get(..fraction.len().min(MOST_DECIMALS))?;
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        let scale = 10u128.pow(fraction.len() as u32);
        (digits / scale <= LARGEST_WRITTEN).then(|| Self::reduced(digits, scale))
    }

    /// Parses a time with its unit: `5f` (frames at `rate`), `120ms` or `1.5s`.
    pub fn parse(text: &str, rate: Rate) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let units = [("ms", Self::MILLISECOND), ("s", Self::new(1, 1)), ("f", rate.period())];
        for (suffix, unit) in units {
            if let Some(count) = lower.strip_suffix(suffix).and_then(Self::from_decimal) {
                return Ok(count.times(unit));
            }
        }
        Err(match Self::from_decimal(&lower) {
            Some(_) => format!("a time needs a unit: \"{lower}f\" (frames), \"{lower}ms\" or \"{lower}s\""),
            None => format!("\"{text}\" is not a time, such as \"5f\" (frames), \"120ms\" or \"1.5s\""),
        })
    }

    /// The numerator and denominator, in lowest terms.
    pub fn fraction(self) -> (u64, u64) {
        (self.numerator, self.denominator)
    }

    /// The nearest number of seconds.
    pub fn seconds(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// The nearest number of milliseconds.
    pub fn millis(self) -> f64 {
        (self * 1000).seconds()
    }

    /// The nearest whole number of ticks, at `per_second` ticks a second; halves round up.
    pub(crate) fn rounded(self, per_second: u64) -> u64 {
        let numerator = u128::from(self.numerator) * u128::from(per_second);
        let denominator = u128::from(self.denominator);
        saturated((numerator + denominator / 2) / denominator)
    }

    /// How many whole times `unit` fits.
    pub(crate) fn whole(self, unit: Self) -> u64 {
        let (ours, theirs) = self.cross(unit);
        saturated(ours / theirs.max(1))
    }

    /// How many times `unit` is needed to cover this.
    pub(crate) fn covering(self, unit: Self) -> u64 {
        let (ours, theirs) = self.cross(unit);
        saturated(ours.div_ceil(theirs.max(1)))
    }

    /// The longest time that fits a whole number of times in both.
    pub(crate) fn common_unit(self, other: Self) -> Self {
        let (ours, theirs) = self.cross(other);
        Self::reduced(gcd(ours, theirs), self.common_denominator(other))
    }

    /// The product of the two fractions.
    pub(crate) fn times(self, other: Self) -> Self {
        Self::reduced(u128::from(self.numerator) * u128::from(other.numerator), self.common_denominator(other))
    }

    /// The quotient of the two fractions, unless `other` is zero.
    pub(crate) fn divided_by(self, other: Self) -> Option<Self> {
        let (ours, theirs) = self.cross(other);
        (theirs != 0).then(|| Self::reduced(ours, theirs))
    }

    /// Both numerators over the common denominator.
    fn cross(self, other: Self) -> (u128, u128) {
        let ours = u128::from(self.numerator) * u128::from(other.denominator);
        let theirs = u128::from(other.numerator) * u128::from(self.denominator);
        (ours, theirs)
    }

    fn common_denominator(self, other: Self) -> u128 {
        u128::from(self.denominator) * u128::from(other.denominator)
    }

    /// A fraction in lowest terms, with low bits dropped from both if either is still too long.
    fn reduced(numerator: u128, denominator: u128) -> Self {
        let denominator = denominator.max(1);
        // Nearly all fractions fit already, and 64-bit division is much the quicker.
        if (numerator | denominator) >> TERM_BITS == 0 {
            let common = gcd(numerator as u64, denominator as u64);
            return Self { numerator: numerator as u64 / common, denominator: denominator as u64 / common };
        }
        let common = gcd(numerator, denominator);
        let numerator = numerator / common;
        let denominator = denominator / common;
        let bits = u128::BITS - (numerator | denominator).leading_zeros();
        let excess = bits.saturating_sub(TERM_BITS);
        Self::reduced(numerator >> excess, denominator >> excess)
    }
}

fn saturated(count: u128) -> u64 {
    count.min(LARGEST_COUNT) as u64
}

impl Default for Time {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Ord for Time {
    fn cmp(&self, other: &Self) -> Ordering {
        let (ours, theirs) = self.cross(*other);
        ours.cmp(&theirs)
    }
}

impl PartialOrd for Time {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl ops::Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (ours, theirs) = self.cross(other);
        Self::reduced(ours + theirs, self.common_denominator(other))
    }
}

/// Stops at zero.
impl ops::Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let (ours, theirs) = self.cross(other);
        Self::reduced(ours.saturating_sub(theirs), self.common_denominator(other))
    }
}

impl ops::Mul<u64> for Time {
    type Output = Self;

    fn mul(self, count: u64) -> Self {
        Self::reduced(u128::from(self.numerator) * u128::from(count), self.denominator.into())
    }
}

impl std::iter::Sum for Time {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self::ZERO, ops::Add::add)
    }
}

/// Writes `120 ms` or `1.5 s`, to the nearest hundredth of a millisecond or thousandth of a second.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.numerator < self.denominator {
            write!(f, "{} ms", self.rounded(100_000) as f64 / 100.0)
        } else {
            write!(f, "{} s", self.rounded(1000) as f64 / 1000.0)
        }
    }
}

/// An exact number of frames a second, from 0.01 to 1000.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    period: Time,
}

impl Rate {
    /// How long one frame lasts.
    pub fn period(self) -> Time {
        self.period
    }

    /// The nearest number of frames a second.
    pub fn per_second(self) -> f64 {
        self.period.denominator as f64 / self.period.numerator as f64
    }

    /// floor(seconds × fps): the whole frames in `time`, which is also the frame that holds that moment.
    pub fn frames(self, time: Time) -> u64 {
        time.whole(self.period)
    }
}

/// 30 frames a second.
impl Default for Rate {
    fn default() -> Self {
        Self { period: Time::new(1, 30) }
    }
}

/// Parses `30`, `12.5` or `30000/1001`.
impl FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let allowed_periods = Time::MILLISECOND..=Time::new(100, 1);
        match Time::from_decimal(text).and_then(|rate| Time::new(1, 1).divided_by(rate)) {
            Some(period) if allowed_periods.contains(&period) => Ok(Self { period }),
            _ => Err(format!("`{text}` is not a rate from 0.01 to 1000 a second, such as 30, 12.5 or \"30000/1001\"")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> Time {
        Time::parse(text, Rate::default()).unwrap()
    }

    #[test]
    fn decimals_are_exact() {
        assert_eq!(Rate::default().frames(time("0.7s")), 21);
        assert_eq!(time("0.1s") + time("200 MS"), time("9f"));
        assert_eq!("30000/1001".parse::<Rate>().unwrap().period(), Time::new(1001, 30000));
    }

    #[test]
    fn a_bare_number_shows_the_three_spellings() {
        let message = Time::parse("5", Rate::default()).unwrap_err();
        assert!(["\"5f\"", "\"5ms\"", "\"5s\""].iter().all(|spelling| message.contains(spelling)), "{message}");
    }

    #[test]
    fn sums_that_outgrow_a_fraction_stay_close() {
        let total: Time = (1..=500).map(|n| Time::new(1, n)).sum();
        assert!((total.seconds() - (1..=500).map(|n| 1.0 / f64::from(n)).sum::<f64>()).abs() < 1e-9);
    }
}
