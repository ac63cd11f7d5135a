//! MP4 and WebM, through the user's ffmpeg, which is given planes that it has only to compress.

mod clock;
mod ffmpeg;
mod planes;

use std::{
    fs::File,
    io::Read,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use self::{clock::VideoClock, ffmpeg::Ffmpeg};
use super::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer};
use crate::{
    base::{Diagnostic, InFile, Result, Size, limits, lock, unlock, words},
    output::{Format, Output, Sink, mark},
};

const MP4: &str = "-c:v libx264 -preset fast -tune animation -crf 16 -movflags +faststart -f mp4";
/// libvpx cannot keep alpha together with alternate reference frames.
const WEBM: &str = "-c:v libvpx-vp9 -crf 16 -b:v 0 -cpu-used 4 -row-mt 1 -auto-alt-ref 0 -f webm";
/// Old versions of ffmpeg take the tags from the options, and new ones from the frames.
const TAGS: &str = "-vf setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 -color_range tv \
                    -colorspace bt709 -color_primaries bt709 -color_trc bt709 -chroma_sample_location center";

pub(super) struct Video {
    setup: Setup,
    format: Format,
    /// That of the output, made even for H.264.
    size: Size,
    keeps_alpha: bool,
    clock: VideoClock,
    /// How many pictures all the plays come to.
    pictures: u64,
    flattened: AtomicBool,
    ffmpeg: Mutex<Ffmpeg>,
}

impl Video {
    /// It must be given all the frames once for each play, since video has no count of plays.
    pub fn new(output: &Output, setup: &Setup) -> Result<Self> {
        let (format, clock, drawn) = (output.format, VideoClock::new(&setup.timeline), setup.size());
        let plays = setup.settings.plays.map_or(1, |plays| plays.get().into());
        let pictures = clock.ticks(setup.timeline.duration()).saturating_mul(plays);
        limits::FRAMES.check(pictures).map_err(|why| {
            Diagnostic::new(format!("the video would be too long: {why}")).with_hint(format!(
                "give fewer {}, or a {}",
                words::option("plays"),
                words::option("range")
            ))
        })?;
        let (size, codec) = match format {
            Format::Mp4 => (Size::new(drawn.width.next_multiple_of(2), drawn.height.next_multiple_of(2)), MP4),
            _ => (drawn, WEBM),
        };
        let keeps_alpha = format == Format::Webm && setup.has_alpha;
        let (layout, (seconds, ticks)) = (if keeps_alpha { "yuva420p" } else { "yuv420p" }, clock.tick.fraction());
        let options = format!(
            "-f rawvideo -pixel_format {layout} -video_size {size} -framerate {ticks}/{seconds} -i pipe:0 \
             {TAGS} -pix_fmt {layout} -fflags +bitexact {codec}"
        );
        let ffmpeg = Mutex::new(Ffmpeg::start(&options, Sink::open(&output.target, true)?)?);
        Ok(Self { setup: setup.clone(), format, size, keeps_alpha, clock, pictures, flattened: false.into(), ffmpeg })
    }

    fn losses(&self) -> Vec<String> {
        let mut losses = vec!["lossy colours (.apng and .webp are exact)".to_owned()];
        if self.flattened.load(Ordering::Relaxed) {
            losses.push(format!(
                "transparency made black ({} chooses the colour, and .webm keeps it)",
                words::option("background")
            ));
        }
        if self.size != self.setup.size() {
            losses.push(format!("padded to {}, as H.264 needs even sides", self.size));
        }
        losses.extend(self.clock.losses(&self.setup.timeline));
        let plays = self.setup.settings.plays.filter(|plays| plays.get() > 1);
        losses.extend(plays.map(|plays| format!("written {plays} times over, as video has no count of plays")));
        losses
    }
}

impl Encoder for Video {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn bytes_per_pixel(&self) -> usize {
        3
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let mut ticks = self.clock.ticks(frame.slot.start)..self.clock.ticks(frame.slot.end);
        let picture = frame.picture.to_pixmap(self.setup.canvas.rect(), self.setup.zoom);
        if self.setup.has_alpha && !self.keeps_alpha && picture.pixels().iter().any(|pixel| pixel.a < 255) {
            self.flattened.store(true, Ordering::Relaxed);
        }
        let planes = planes::convert(picture, self.size, self.keeps_alpha);
        Ok(Box::new(move || ticks.try_for_each(|_| lock(&self.ffmpeg).send(&planes))))
    }
}

impl Writer for Video {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let losses = self.losses();
        let mut sink = unlock(self.ffmpeg).finish()?;
        // The mark goes in what each container skips.
        match self.format {
            Format::Mp4 => sink.put(&[(8 + mark::LENGTH as u32).to_be_bytes(), *b"free"].concat())?,
            _ => begin_void(&mut sink)?,
        }
        let mark = sink.mark(0)?;
        sink.put(mark.as_bytes())?;
        let (frames, bytes) = (self.pictures as usize, sink.length());
        Ok(Finished { files: vec![sink.finish()?], frames, bytes, exact: false, losses })
    }
}

/// Begins a WebM Void element for the mark, and lengthens the Segment to hold it: ffmpeg warns of one that is outside.
fn begin_void(sink: &mut Sink) -> Result<()> {
    /// The Segment's ID, and the sign that its length takes the next seven bytes.
    const SEGMENT: [u8; 5] = [0x18, 0x53, 0x80, 0x67, 0x01];
    sink.put(&[0xec, 0x80 | mark::LENGTH as u8])?;
    let mut head = Vec::new();
    File::open(sink.temporary_path()).and_then(|file| file.take(128).read_to_end(&mut head)).in_file(sink.name())?;
    let Some(at) = head.windows(12).position(|window| window.starts_with(&SEGMENT)) else { return Ok(()) };
    let length = sink.length() + mark::LENGTH as u64 - (at as u64 + 12);
    sink.patch((at + SEGMENT.len()) as u64, &length.to_be_bytes()[1..])
}
