//! Writes an animation to its outputs.

use std::{fmt, path::Path};

use super::{Animation, cursor::FrameCursor, pass::Pass, scheduler::LONGEST_RUN};
use crate::{
    base::{Result, Size, Time, words},
    draw::Plan,
    encode::{self, Encoder, Finished, GifClock, Sampler, Settings, Setup},
    output::{Claims, Format, Output, Staged},
};

/// What a render wrote to one output. `Display` gives it as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// How many frames the animation has.
    pub frames: usize,
    /// How many pictures the output holds, after merging and dropping.
    pub stored_frames: usize,
    /// The size of a frame.
    pub size: Size,
    /// How long it lasts.
    pub duration: Time,
    /// The size of the file, or of all the files.
    pub bytes: u64,
    /// Whether every colour is as it was drawn.
    pub exact: bool,
    /// What the format cost, and what would keep it.
    pub losses: Vec<String>,
}

impl Animation {
    /// Writes a file, a folder of frames or a pattern, in the format that its name asks for.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Written> {
        let output = Output::new(path, None)?;
        let mut claims = Claims::new(false);
        claims.protect(self.files.paths());
        claims.claim(&output, self.extent())?;
        Ok(self.render(&[output], Settings::default(), &|_| Ok(()))?.swap_remove(0))
    }

    /// Writes several outputs from one drawing of the frames. Either all of them appear or none does.
    ///
    /// It replaces whatever is at their paths, so check those with [`Claims`] first. `progress` is told each time that
    /// so many more frames are done, and can stop the render with an error.
    pub fn render(
        &self,
        outputs: &[Output],
        settings: Settings,
        progress: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<Vec<Written>> {
        let job = Job::new(self, settings)?;
        let (setup, clock) = (&job.setup, GifClock::new(&self.timeline));
        let gif_shows = |frame| clock.shows(&self.timeline, frame);
        let sampler = Sampler::new(setup);
        if sampler.wants_any() && outputs.iter().any(|output| output.format == Format::Gif) {
            // Samples come in pairs, and are so few that each pair is a thread's fair share.
            Pass {
                shows: &|frame| sampler.wants(frame),
                merges: false,
                longest_run: 2,
                ..job.pass(&[&sampler], &|_| Ok(()))
            }
            .run(job.cursor.clone())?;
        }
        let writers = outputs.iter().map(|output| encode::open(output, setup, &sampler)).collect::<Result<Vec<_>>>()?;

        // A GIF that drops frames has other neighbours than the rest, and so a pass of its own.
        let (mut dropping, mut others): (Vec<&dyn Encoder>, Vec<&dyn Encoder>) = Default::default();
        for (output, writer) in outputs.iter().zip(&writers) {
            if output.format == Format::Gif && clock.samples { &mut dropping } else { &mut others }.push(&**writer);
        }
        if !dropping.is_empty() {
            let progress = if others.is_empty() { progress } else { &|_| Ok(()) };
            Pass { shows: &gif_shows, ..job.pass(&dropping, progress) }.run(job.cursor.clone())?;
        }
        if !others.is_empty() {
            job.run(&others, progress)?;
        }
        // Video has no count of plays, so it takes the frames again for each.
        let videos =
            outputs.iter().zip(&writers).filter(|(output, _)| matches!(output.format, Format::Mp4 | Format::Webm));
        let videos: Vec<&dyn Encoder> = videos.map(|(_, writer)| &**writer as _).collect();
        if let Some(plays) = settings.plays.filter(|_| !videos.is_empty()) {
            (1..plays.get()).try_for_each(|_| job.run(&videos, &|_| Ok(())))?;
        }

        let mut finished = writers.into_iter().map(|writer| writer.finish()).collect::<Result<Vec<_>>>()?;
        Staged::commit_all(finished.iter_mut().flat_map(|finished| finished.files.drain(..)))?;
        let (frames, size, duration) = (self.extent().range.len(), self.size(), self.duration());
        let written = |Finished { frames: stored_frames, bytes, exact, losses, .. }| Written {
            frames,
            stored_frames,
            size,
            duration,
            bytes,
            exact,
            losses,
        };
        Ok(finished.into_iter().map(written).collect())
    }
}

/// An animation that has been planned, ready for any encoders.
pub(crate) struct Job {
    plan: Plan,
    cursor: FrameCursor,
    pub setup: Setup,
}

impl Job {
    pub fn new(animation: &Animation, settings: Settings) -> Result<Self> {
        let (plan, cursor) = animation.plan()?;
        let setup = Setup {
            canvas: animation.backing.size,
            zoom: animation.zoom,
            timeline: animation.timeline.clone(),
            palette: plan.palette().cloned(),
            has_alpha: plan.has_alpha,
            settings,
            name: animation.name.clone(),
            level: animation.level,
        };
        Ok(Self { plan, cursor, setup })
    }

    /// Gives every frame to each of `encoders`.
    pub fn run(&self, encoders: &[&dyn Encoder], progress: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
        self.pass(encoders, progress).run(self.cursor.clone())
    }

    fn pass<'a>(
        &'a self,
        encoders: &'a [&'a dyn Encoder],
        progress: &'a (dyn Fn(usize) -> Result<()> + Sync),
    ) -> Pass<'a> {
        Pass {
            plan: &self.plan,
            setup: &self.setup,
            encoders,
            shows: &|_| true,
            merges: !self.setup.settings.keep_duplicates,
            longest_run: LONGEST_RUN,
            progress,
        }
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", words::count(self.frames, "frame"))?;
        if self.stored_frames != self.frames {
            write!(f, " ({} stored)", self.stored_frames)?;
        }
        write!(f, ", {}, {}, ", self.size, self.duration)?;
        match self.bytes {
            ..10_000 => write!(f, "{} bytes", self.bytes),
            10_000..1_000_000 => write!(f, "{:.1} kB", self.bytes as f64 / 1e3),
            _ => write!(f, "{:.2} MB", self.bytes as f64 / 1e6),
        }?;
        if self.exact {
            write!(f, ", exact colours")?;
        }
        self.losses.iter().try_for_each(|cost| write!(f, "; {cost}"))
    }
}
