//! Writes an animation to its outputs.

use std::{
    fmt,
    io::Write,
    path::Path,
    sync::{Arc, Mutex},
};

use super::{Animation, RenderPlan, cursor::FrameContent, painter::FramePainter, pass::Pass};
use crate::{
    base::{ByteSize, Diagnostic, ErrorKind, Raster, Result, Size, Time, lock, words},
    draw::ArtColors,
    encode::{self, Encoder, FrameChoice, FrameSupply, Settings, Setup, Writer},
    output::{Claims, Format, Output, Staged},
};

/// Told each time that so many more frames are done, from any thread. An error stops the render.
pub type OnProgress<'a> = dyn Fn(usize) -> Result<()> + Sync + 'a;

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

    /// Encodes it for any writer, as [`RenderPlan::write_to`] does.
    pub fn write_to(&self, writer: impl Write, format: Format, settings: Settings) -> Result<Written> {
        self.plan()?.write_to(writer, format, settings)
    }

    /// Writes several outputs from one drawing of the frames, as [`RenderPlan::render`] does.
    pub fn render(&self, outputs: &[Output], settings: Settings, progress: &OnProgress) -> Result<Vec<Written>> {
        self.plan()?.render(outputs, settings, progress)
    }
}

impl RenderPlan {
    /// Encodes the animation in memory, and then gives it to `writer`. To stream it, use [`Output::stream`].
    pub fn write_to(&self, mut writer: impl Write, format: Format, settings: Settings) -> Result<Written> {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let output = Output::memory(bytes.clone(), format)?;
        let written = self.render(&[output], settings, &|_| Ok(()))?.swap_remove(0);
        writer.write_all(&lock(&bytes))?;
        Ok(written)
    }

    /// Writes several outputs from one drawing of the frames. Either all of them appear or none does.
    ///
    /// It replaces whatever is at their paths, so check those with [`Claims`] first.
    pub fn render(&self, outputs: &[Output], settings: Settings, progress: &OnProgress) -> Result<Vec<Written>> {
        let setup = self.setup(settings);
        let supply = PlannedFrames { plan: self, setup: &setup, progress };
        let mut writers = Vec::new();
        for output in outputs {
            writers.push(encode::open(output, &setup, &supply)?);
        }
        let mut written = self.write(writers, &setup, progress)?;
        let is_lossy = |output: &Output| matches!(output.format, Format::Gif | Format::Mp4 | Format::Webm);
        if settings.quality.is_some() && !outputs.iter().any(is_lossy) {
            for written in &mut written {
                written.losses.push(format!("{} is only for .gif, .mp4 and .webm", words::option("quality")));
            }
        }
        Ok(written)
    }

    /// Gives each writer the frames that it asks for, and puts all that they wrote in place.
    pub(crate) fn write(
        &self,
        writers: Vec<Box<dyn Writer + '_>>,
        setup: &Setup,
        progress: &OnProgress,
    ) -> Result<Vec<Written>> {
        let quiet = |_| progress(0);
        for (index, (choice, encoders)) in shared_passes(&writers).into_iter().enumerate() {
            let progress: &OnProgress = if index == 0 { progress } else { &quiet };
            Pass { plan: self, setup, encoders: &encoders, choice, progress }.run()?;
        }

        let mut files = Vec::new();
        let mut written = Vec::new();
        for writer in writers {
            let finished = writer.finish()?;
            check_size(finished.bytes, setup.settings)?;
            files.extend(finished.files);
            written.push(Written {
                frames: self.animation.extent().range.len(),
                stored_frames: finished.frames,
                size: self.animation.size(),
                duration: self.animation.duration(),
                bytes: finished.bytes,
                exact: finished.exact,
                losses: finished.losses,
            });
        }
        Staged::commit_all(files)?;
        Ok(written)
    }
}

/// Refuses an output that is over the limit on size, which only a format that can lose nothing may be.
fn check_size(bytes: u64, settings: Settings) -> Result<()> {
    let Some(limit) = settings.max_size.filter(|limit| bytes > limit.0) else { return Ok(()) };
    let message = format!("this format is lossless, and takes {}, which is over {limit}", ByteSize(bytes));
    let hint = format!(
        "write .gif, .apng, .webp or video, which can give something up; or give a smaller {} or a shorter {}",
        words::option("size"),
        words::option("duration")
    );
    Err(Diagnostic::new(message).with_hint(hint).with_kind(ErrorKind::DoesNotFit).into())
}

/// The passes that some writers need, in order. Writers that want the same frames share one.
fn shared_passes<'a>(writers: &'a [Box<dyn Writer + '_>]) -> Vec<(FrameChoice, Vec<&'a dyn Encoder>)> {
    let mut passes: Vec<(FrameChoice, Vec<&dyn Encoder>)> = Vec::new();
    let rounds = writers.iter().map(|writer| writer.passes()).max().unwrap_or(0);
    for round in 0..rounds {
        let first_of_round = passes.len();
        for writer in writers.iter().filter(|writer| round < writer.passes()) {
            let choice = writer.frames();
            match passes[first_of_round..].iter_mut().find(|(other, _)| *other == choice) {
                Some((_, encoders)) => encoders.push(&**writer),
                None => passes.push((choice, vec![&**writer])),
            }
        }
    }
    passes
}

/// Draws frames for a format that looks at some before it writes any.
struct PlannedFrames<'a> {
    plan: &'a RenderPlan,
    setup: &'a Setup,
    progress: &'a OnProgress<'a>,
}

impl FrameSupply for PlannedFrames<'_> {
    fn feed(&self, encoder: &dyn Encoder) -> Result<()> {
        // These frames are not progress, but the caller may still want to stop.
        let progress = |_| (self.progress)(0);
        Pass { plan: self.plan, setup: self.setup, encoders: &[encoder], choice: encoder.frames(), progress: &progress }
            .run()
    }

    fn backdrop(&self) -> Raster {
        let backdrop = FrameContent::Drawn(Arc::new(self.plan.drawing.backdrop()));
        let picture = FramePainter::default().paint(&backdrop, self.plan);
        drop(backdrop);
        Arc::unwrap_or_clone(picture)
    }

    fn art_colors(&self) -> ArtColors {
        self.plan.drawing.art_colors()
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", words::count(self.frames, "frame"))?;
        if self.stored_frames != self.frames {
            write!(f, " ({} stored)", self.stored_frames)?;
        }
        write!(f, ", {}, {}, {}", self.size, self.duration, ByteSize(self.bytes))?;
        if self.exact {
            write!(f, ", exact colours")?;
        }
        for loss in &self.losses {
            write!(f, "; {loss}")?;
        }
        Ok(())
    }
}
