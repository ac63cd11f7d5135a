//! The private chunk of a golden: its exact timing, what its sprites and cells were, and how its sequence ends.
//!
//! One byte gives the format. A zlib stream of JSON values follows: the [`Holds`]; the [`Snapshot`], which decides no
//! verdict; and, for a sequence, the [`SequenceRecord`]. Whatever cannot be read is taken to be absent.

use std::io::{BufReader, Read, Write};

use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{sequence_record::SequenceRecord, snapshot::Snapshot, timing};
use crate::{
    base::{Error, Result, Time, limits},
    encode::Timeline,
};

const FORMAT: u8 = 1;
// The order of the JSON values.
const HOLDS_INDEX: usize = 0;
const SNAPSHOT_INDEX: usize = 1;
const SEQUENCE_INDEX: usize = 2;

/// A longer list of holds is left out.
const MOST_HOLDS: usize = 10_000;
/// No more bytes of JSON than this are inflated. A snapshot that would pass it is left out.
const MOST_TEXT: usize = 3 << 20;

/// Runs of frames that last alike: a numerator and denominator of seconds, and a count.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Holds(Vec<[u64; 3]>);

impl Holds {
    pub fn of(timeline: &Timeline) -> Self {
        if let Some(period) = timing::period(timeline) {
            let (numerator, denominator) = period.fraction();
            return Self(vec![[numerator, denominator, timeline.extent.total as u64]]);
        }
        let mut runs: Vec<[u64; 3]> = Vec::new();
        for hold in timeline.representative_holds() {
            let fraction = hold.fraction();
            match runs.last_mut() {
                Some([numerator, denominator, count]) if (*numerator, *denominator) == fraction => *count += 1,
                _ => runs.push([fraction.0, fraction.1, 1]),
            }
        }
        Self(runs)
    }

    /// `None` if the numbers are not those of any animation.
    pub fn timeline(&self) -> Option<Timeline> {
        let frames = self.0.iter().try_fold(0, |sum: u64, &[_, _, count]| sum.checked_add(count))?;
        if !(1..=limits::FRAMES.most).contains(&frames) || self.0.as_flattened().contains(&0) {
            return None;
        }
        if let [[numerator, denominator, count]] = self.0[..] {
            return Some(Timeline::even(Time::new(numerator, denominator), count as usize));
        }
        let mut holds = Vec::new();
        for &[numerator, denominator, count] in &self.0 {
            holds.extend(std::iter::repeat_n(Time::new(numerator, denominator), count as usize));
        }
        Some(timing::of_holds(holds))
    }
}

/// The data of a golden's chunk.
#[derive(Clone)]
pub(crate) struct Record(pub Vec<u8>);

impl Record {
    pub fn new(timeline: &Timeline, mut snapshot: Snapshot, sequence: Option<&SequenceRecord>) -> Result<Self> {
        snapshot.delta_encode();
        let holds = Some(Holds::of(timeline)).filter(|holds| holds.0.len() <= MOST_HOLDS);
        let mut values = vec![to_json(&holds)?, to_json(&snapshot)?];
        if let Some(sequence) = sequence {
            values.push(to_json(sequence)?);
        }
        let mut text = values.join("\n");
        if text.len() > MOST_TEXT {
            values[SNAPSHOT_INDEX] = "null".into();
            text = values.join("\n");
        }
        let mut encoder = ZlibEncoder::new(vec![FORMAT], Compression::default());
        encoder.write_all(text.as_bytes())?;
        Ok(Self(encoder.finish()?))
    }

    /// The record in a chunk, if it is of a known format and passes zlib's checksum.
    pub fn read(data: Vec<u8>) -> Option<Self> {
        let record = Self(data);
        let length = std::io::copy(&mut record.text()?, &mut std::io::sink()).ok()?;
        (length <= MOST_TEXT as u64).then_some(record)
    }

    pub fn holds(&self) -> Option<Holds> {
        self.value(HOLDS_INDEX)
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        let mut snapshot: Snapshot = self.value(SNAPSHOT_INDEX)?;
        snapshot.delta_decode();
        Some(snapshot)
    }

    pub fn sequence(&self) -> Option<SequenceRecord> {
        self.value(SEQUENCE_INDEX)
    }

    fn value<T: DeserializeOwned>(&self, index: usize) -> Option<T> {
        let mut values = serde_json_lenient::Deserializer::from_reader(self.text()?);
        for _ in 0..index {
            IgnoredAny::deserialize(&mut values).ok()?;
        }
        T::deserialize(&mut values).ok()
    }

    fn text(&self) -> Option<impl Read> {
        let stream = self.0.strip_prefix(&[FORMAT])?;
        // One byte over the limit shows that it was passed.
        Some(BufReader::new(ZlibDecoder::new(stream).take(MOST_TEXT as u64 + 1)))
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json_lenient::to_string(value).map_err(Error::new)
}
