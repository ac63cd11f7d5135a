//! Finds the best file that fits a limit on size.
//!
//! The things that can be given up are put in order, as a path from the lossless file to the poorest that is still
//! worth watching. Estimates from a few frames find the place on that path, and a whole encoding checks it.

use std::{
    io::{self, Write},
    sync::{Arc, Mutex},
};

use super::{Finished, FrameSupply, Setup, Writer, shown::SizeEstimate};
use crate::{
    base::{ByteSize, Diagnostic, Error, ErrorKind, Result, Size, Time, lock, words},
    output::{Output, Sink, Target},
};

/// A file is near enough if it takes this share of the limit. The search aims a little under the limit itself.
const NEAR_ENOUGH: f64 = 0.9;
const AIM: f64 = 0.955;
/// An estimate this near its aim ends the search on samples.
const ESTIMATE_SLACK: f64 = 0.035;
const MOST_ESTIMATES: usize = 6;
const MOST_ENCODINGS: usize = 12;
/// After this many that estimates said would fit and did not, the estimates are not believed.
const MOST_MISSES: usize = 3;
/// Between two positions this near, a gap in size is a cliff, as where a palette loses entries. No file lies in it.
const NARROWEST_GAP: f64 = 0.04;
/// Estimates are rough, so the lossless file is tried whole if it is thought to be up to this many times too large.
const WORTH_TRYING: f64 = 1.25;

/// Up to this loss, a lower quality looks better than a lower frame rate. Most limits need about as much, so a step
/// that ends here makes a near first estimate.
const MILD_LOSS: Loss = Loss(0.25);
/// Specks show later in art of many colours.
const MILD_LOSS_IN_PAINTINGS: Loss = Loss(0.75);
const WORST_LOSS: Loss = Loss(0.99);
/// Hand-drawn animation moves well at this many frames a second, and can still be followed at this many.
const SMOOTH_RATE: u64 = 12;
const LOWEST_RATE: u64 = 8;
/// A step along the path that leaves more than this share of the bytes is not taken.
pub(super) const LEAST_SAVING: f64 = 0.97;

/// Advice on what would fit is for this share of the limit, since it is only an estimate.
const ADVICE_MARGIN: f64 = 0.8;
/// Shrinking makes new colours, which can take this many times the bytes.
const COST_OF_AVERAGING: f64 = 1.6;

/// How much of its colour a file may lose: from 0, which is nothing, to 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Loss(pub f64);

impl Loss {
    pub const NONE: Self = Self(0.0);
}

/// What a file gives up.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Compromise {
    pub loss: Loss,
    /// How many frames it keeps.
    pub frames: usize,
}

/// A format, and an animation that it can write with any compromise.
pub(super) trait Shrinkable {
    /// The least that the settings give up.
    fn start(&self) -> Compromise;

    /// Whether the animation has many colours.
    fn is_painting(&self) -> bool;

    fn estimate(&self, compromise: Compromise) -> Result<SizeEstimate>;

    fn open(&self, compromise: Compromise, target: &Target) -> Result<Box<dyn Writer>>;
}

/// One step along the path.
#[derive(Clone, Copy)]
enum Concession {
    Quality(Loss),
    FrameRate(u64),
}

/// A size, estimated or measured, at a position on the path. Each step is 1 long.
#[derive(Clone, Copy)]
struct SizeAt {
    position: f64,
    bytes: f64,
}

struct SizeSearch<'a> {
    source: &'a dyn Shrinkable,
    setup: &'a Setup,
    supply: &'a dyn FrameSupply,
    limit: u64,
    /// The ends of the steps that have been taken, after the start.
    corners: Vec<Compromise>,
    /// The steps that are still to be tried, the next last.
    concessions: Vec<Concession>,
    estimates: Vec<SizeAt>,
}

/// A whole file. Its bytes are kept only as far as the limit.
struct Encoding {
    bytes: Vec<u8>,
    finished: Finished,
}

/// Writes the best file that fits `limit`.
pub(super) fn within(
    limit: ByteSize,
    source: &dyn Shrinkable,
    output: &Output,
    setup: &Setup,
    supply: &dyn FrameSupply,
) -> Result<Box<dyn Writer>> {
    let mut sink = Sink::open(&output.target, false)?;
    let mut search = SizeSearch::new(source, setup, supply, limit.0);
    let Encoding { bytes, mut finished } = search.run()?.map_err(|error| error.in_file(sink.name()))?;
    sink.put(&bytes)?;
    finished.files = vec![sink.finish()?];
    Ok(Box::new(finished))
}

impl<'a> SizeSearch<'a> {
    fn new(source: &'a dyn Shrinkable, setup: &'a Setup, supply: &'a dyn FrameSupply, limit: u64) -> Self {
        let mild_loss = if source.is_painting() { MILD_LOSS_IN_PAINTINGS } else { MILD_LOSS };
        let concessions = vec![
            Concession::FrameRate(LOWEST_RATE),
            Concession::Quality(WORST_LOSS),
            Concession::FrameRate(SMOOTH_RATE),
            Concession::Quality(mild_loss),
            Concession::Quality(MILD_LOSS),
        ];
        Self { source, setup, supply, limit, corners: vec![source.start()], concessions, estimates: Vec::new() }
    }

    /// The outer error is a failure to encode, and the inner one says that nothing fits.
    fn run(&mut self) -> Result<Result<Encoding>> {
        let limit = self.limit as f64;
        let mut measured: Vec<SizeAt> = Vec::new();
        let mut best: Option<(f64, Encoding)> = None;
        // How many times as large the last whole encoding was as its estimate.
        let mut correction = 1.0;
        while measured.len() < MOST_ENCODINGS {
            let is_measured = |position: f64| measured.iter().any(|size| size.position == position);
            let position = if !is_measured(0.0) && self.estimate_at(0.0)? * correction <= limit * WORTH_TRYING {
                0.0
            } else if is_settled(&measured, limit) {
                break;
            } else if let Some(between) = interpolate(&measured, limit * AIM) {
                between
            } else {
                self.next_guess(&measured, correction)?
            };
            if is_measured(position) {
                break;
            }
            let estimate = self.estimate_at(position)?;
            let encoding = self.encode(position)?;
            let bytes = encoding.finished.bytes as f64;
            // The least loss may leave a file well under the limit, and then no nearer position gains anything.
            let is_stuck = measured.iter().any(|size| size.bytes == bytes) && bytes <= limit;
            measured.push(SizeAt { position, bytes });
            correction = bytes / estimate;
            if bytes <= limit && position == 0.0 {
                return Ok(Ok(encoding));
            }
            if bytes <= limit && best.as_ref().is_none_or(|(best, _)| position < *best) {
                best = Some((position, encoding));
            }
            if is_stuck {
                break;
            }
        }
        let smallest = measured.iter().map(|size| size.bytes as u64).min().unwrap_or(0);
        match best {
            Some((_, encoding)) => Ok(Ok(encoding)),
            None => Ok(Err(self.refusal(smallest)?)),
        }
    }

    /// The position to try when all that were `measured` are too large, or all fit.
    fn next_guess(&mut self, measured: &[SizeAt], correction: f64) -> Result<f64> {
        let limit = self.limit as f64;
        let is_measured = |position: f64| measured.iter().any(|size| size.position == position);
        let tries = measured.iter().filter(|size| size.position > 0.0).count();
        // Once a whole encoding has been near, one more estimate is enough.
        let position = self.estimated_position(limit * AIM / correction, if tries > 0 { 1 } else { MOST_ESTIMATES })?;

        // Where estimates keep misleading, as at a cliff in the curve, the end of the step is tried.
        if measured.iter().all(|size| size.bytes > limit) && (tries >= MOST_MISSES || is_measured(position)) {
            let end = measured.iter().map(|size| size.position.floor() + 1.0).fold(1.0, f64::max);
            let has_step = (end as usize) < self.corners.len() || self.take_step()?;
            return Ok(if has_step { end } else { end - 1.0 });
        }
        // A few dropped frames show as jerks, so no step is begun if the end of the last may just fit.
        let corner = position.floor();
        let may_fit = !is_measured(corner) && self.estimate_at(corner)? * correction <= limit;
        Ok(if may_fit { corner } else { position })
    }

    /// Where up to `most` more estimates put a file of `bytes`; the end of the path if even that is larger.
    fn estimated_position(&mut self, bytes: f64, most: usize) -> Result<f64> {
        while self.estimates.iter().all(|estimate| estimate.bytes > bytes) {
            if !self.take_step()? {
                return Ok((self.corners.len() - 1) as f64);
            }
        }
        let mut position = 0.0;
        for _ in 0..most {
            let Some(between) = interpolate(&self.estimates, bytes) else { break };
            position = between;
            if (self.estimate_at(position)? / bytes - 1.0).abs() <= ESTIMATE_SLACK {
                break;
            }
        }
        Ok(position)
    }

    /// Lengthens the path by the next concession that saves anything. False if there is none.
    fn take_step(&mut self) -> Result<bool> {
        let end = self.corners.len() - 1;
        let from = self.corners[end];
        let bytes_before = self.estimate_at(end as f64)?;
        while let Some(concession) = self.concessions.pop() {
            let to = match concession {
                Concession::Quality(loss) => Compromise { loss: Loss(loss.0.max(from.loss.0)), ..from },
                Concession::FrameRate(rate) => {
                    let frames = self.setup.timeline.duration().covering(Time::new(1, rate));
                    Compromise { frames: from.frames.min(frames.max(2) as usize), ..from }
                }
            };
            if to == from {
                continue;
            }
            self.corners.push(to);
            if self.estimate_at((end + 1) as f64)? <= bytes_before * LEAST_SAVING {
                return Ok(true);
            }
            self.corners.pop();
            self.estimates.pop();
        }
        Ok(false)
    }

    fn estimate_at(&mut self, position: f64) -> Result<f64> {
        if let Some(known) = self.estimates.iter().find(|estimate| estimate.position == position) {
            return Ok(known.bytes);
        }
        let bytes = self.source.estimate(self.compromise_at(position))?.whole;
        self.estimates.push(SizeAt { position, bytes });
        Ok(bytes)
    }

    fn compromise_at(&self, position: f64) -> Compromise {
        let from = self.corners[position.floor() as usize];
        let to = self.corners[position.ceil() as usize];
        let between = |from: f64, to: f64| from + (to - from) * position.fract();
        let frames = between(from.frames as f64, to.frames as f64).round() as usize;
        Compromise { loss: Loss(between(from.loss.0, to.loss.0)), frames }
    }

    fn encode(&mut self, position: f64) -> Result<Encoding> {
        let buffer = Arc::new(Mutex::new(CappedBuffer { bytes: Vec::new(), limit: self.limit }));
        let writer = self.source.open(self.compromise_at(position), &Target::Stream(buffer.clone()))?;
        self.supply.feed(&*writer)?;
        let finished = writer.finish()?;
        Ok(Encoding { bytes: std::mem::take(&mut lock(&buffer).bytes), finished })
    }

    /// Says that the poorest file takes `smallest` bytes, and what would fit.
    fn refusal(&self, smallest: u64) -> Result<Error> {
        let setup = self.setup;
        let room = ADVICE_MARGIN * self.limit as f64;
        let size = smaller_size(setup, room / smallest as f64);
        let mut hint = format!("try {} {size}", words::option("size"));

        // The first frame costs the same however short the rest is.
        let first_frame = self.source.estimate(self.source.start())?.first_frame;
        let share_of_time = (room - first_frame) / (smallest as f64 - first_frame);
        let millis = (setup.timeline.duration().millis() * share_of_time) as u64;
        let has_two_frames = millis * LOWEST_RATE >= 2000;
        if first_frame < room && has_two_frames {
            hint += &format!(", or {} {millis}ms", words::option("duration"));
        }
        let message = format!(
            "no file worth watching fits in {}: at the lowest quality and frame rate, it takes {}",
            ByteSize(self.limit),
            ByteSize(smallest),
        );
        Ok(Diagnostic::new(message).with_hint(hint).with_kind(ErrorKind::DoesNotFit).into())
    }
}

/// A size at which the file should take `share` of its bytes.
fn smaller_size(setup: &Setup, share: f64) -> Size {
    // Bytes fall faster than the sides and slower than the area, since the detail stays: as the sides to the power of
    // 4/3. Square roots give the same advice on every machine.
    let scale = |share: f64| share.sqrt() * share.sqrt().sqrt();
    let zoom = (f64::from(setup.zoom) * scale(share)) as u32;
    if zoom >= 1 {
        return setup.canvas.times(zoom);
    }
    let shrunk = scale(share / COST_OF_AVERAGING).min(1.0 / f64::from(setup.zoom));
    let side = |length: u32| (f64::from(length) * shrunk).max(1.0) as u32;
    Size::new(side(setup.size().width), side(setup.size().height))
}

/// Whether the best of the `measured` files that fit is as near the limit as is worth seeking.
fn is_settled(measured: &[SizeAt], limit: f64) -> bool {
    let fitting = measured.iter().filter(|size| size.bytes <= limit);
    fitting.min_by(|a, b| a.position.total_cmp(&b.position)).is_some_and(|best| {
        let just_before = best.position - NARROWEST_GAP..best.position;
        best.bytes >= limit * NEAR_ENOUGH || measured.iter().any(|size| just_before.contains(&size.position))
    })
}

/// The position of a file of `bytes`, between the nearest that is larger and the nearest that is not; if there are
/// both.
fn interpolate(sizes: &[SizeAt], bytes: f64) -> Option<f64> {
    let by_position = |a: &&SizeAt, b: &&SizeAt| a.position.total_cmp(&b.position);
    let after = sizes.iter().filter(|size| size.bytes <= bytes).min_by(by_position)?;
    let before = sizes.iter().filter(|size| size.position < after.position).max_by(by_position)?;
    // Sizes fall steeply at first, and their reciprocals rise about evenly.
    let through = |a: &SizeAt, b: &SizeAt| {
        a.position + (b.position - a.position) * (1.0 / bytes - 1.0 / a.bytes) / (1.0 / b.bytes - 1.0 / a.bytes)
    };
    /// The answer is this share of the way from either, so that a step in the curve cannot stall the search.
    const LEAST_SHARE: f64 = 0.05;
    let margin = LEAST_SHARE * (after.position - before.position);
    let allowed = before.position + margin..=after.position - margin;
    // The two that are nearest in size say most, even if they are both on one side.
    let mut nearest: Vec<&SizeAt> = sizes.iter().collect();
    let gap = |size: &SizeAt| (1.0 / size.bytes - 1.0 / bytes).abs();
    nearest.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
    let by_nearest = Some(through(nearest[0], nearest[1])).filter(|position| allowed.contains(position));
    Some(by_nearest.unwrap_or_else(|| through(before, after).clamp(*allowed.start(), *allowed.end())))
}

/// Keeps what is written to it, unless that passes a limit.
struct CappedBuffer {
    bytes: Vec<u8>,
    limit: u64,
}

impl Write for CappedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() as u64 <= self.limit {
            self.bytes.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
