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
use super::{Commit, Encoder, Finished, Frame, FrameSupply, Needs, Setup, Writer};
use crate::{
    base::{ByteSize, Diagnostic, ErrorKind, InFile, Pixmap, Result, Size, limits, lock, unlock, words},
    output::{Format, Output, Sink, signature},
};

const MP4: &str = "-c:v libx264 -preset fast -tune animation -movflags +faststart -f mp4";
/// libvpx cannot keep alpha together with alternate reference frames.
const WEBM: &str = "-c:v libvpx-vp9 -cpu-used 4 -row-mt 1 -auto-alt-ref 0 -f webm";
/// Constant rate factors for a quality of 100, at which pixel art stays clean, and of 0, at which it is barely legible.
const BEST_RATE_FACTOR: u32 = 16;
const WORST_RATE_FACTOR: u32 = 46;
/// Old versions of ffmpeg take the tags from the options, and new ones from the frames.
const TAGS: &str = "-vf setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 -color_range tv \
                    -colorspace bt709 -color_primaries bt709 -color_trc bt709 -chroma_sample_location center";

/// Windows decodes no H.264 that is smaller than this.
const SHORTEST_MP4_SIDE: u32 = 48;
/// Encoders miss a bit rate by a little, so it is set for this share of a limit on size, and lowered this many times.
const RATE_MARGIN: f64 = 0.93;
const MOST_ATTEMPTS: usize = 8;
/// In bits a second. libx264 counts in thousands, and takes 0 for no limit.
const LOWEST_RATE: f64 = 1000.0;

/// Begins a video. With a limit on its size, it is written at once, at lower bit rates until it fits.
pub(super) fn open(output: &Output, setup: &Setup, supply: &dyn FrameSupply) -> Result<Box<dyn Writer>> {
    let Some(limit) = setup.settings.max_size else { return Ok(Box::new(Video::new(output, setup, None)?)) };
    let mut bit_rate = None;
    let mut attempts = 0;
    loop {
        let video = Video::new(output, setup, bit_rate)?;
        let seconds = setup.timeline.duration().seconds() * video.passes() as f64;
        for _ in 0..video.passes() {
            supply.feed(&video)?;
        }
        let encoded = video.end()?;
        let bytes = encoded.sink.length();
        if bytes <= limit.0 {
            return Ok(Box::new(encoded.finish()?));
        }
        let lower = bit_rate.unwrap_or(bytes as f64 * 8.0 / seconds) * RATE_MARGIN * limit.0 as f64 / bytes as f64;
        bit_rate = Some(lower);
        attempts += 1;
        if lower < LOWEST_RATE || attempts == MOST_ATTEMPTS {
            let problem = Diagnostic::new(format!("no video fits in {limit}: the smallest takes {}", ByteSize(bytes)));
            let hint = format!("give a smaller {} or a shorter {}", words::option("size"), words::option("duration"));
            return Err(problem.with_hint(hint).with_kind(ErrorKind::DoesNotFit).in_file(encoded.sink.name()).into());
        }
    }
}

struct Video {
    setup: Setup,
    format: Format,
    /// That of the output, after padding for H.264.
    size: Size,
    keeps_alpha: bool,
    /// In bits a second, if it is limited.
    bit_rate: Option<f64>,
    clock: VideoClock,
    /// How many pictures all the plays come to.
    pictures: u64,
    /// Whether any transparency was made black.
    flattened: AtomicBool,
    ffmpeg: Mutex<Ffmpeg>,
}

/// A whole video, which a stream has not yet been given.
struct EncodedVideo {
    sink: Sink,
    pictures: u64,
    losses: Vec<String>,
}

impl Video {
    fn new(output: &Output, setup: &Setup, bit_rate: Option<f64>) -> Result<Self> {
        let format = output.format;
        let clock = VideoClock::new(&setup.timeline);
        let pictures = clock.ticks(setup.timeline.duration()).saturating_mul(plays(setup) as u64);
        limits::FRAMES.check(pictures).map_err(|why| {
            let hint = format!("give fewer {}, or a {}", words::option("plays"), words::option("range"));
            Diagnostic::new(format!("the video would be too long: {why}")).with_hint(hint)
        })?;
        let mut size = setup.size();
        if format == Format::Mp4 {
            let padded = |side: u32| side.next_multiple_of(2).max(SHORTEST_MP4_SIDE);
            size = Size::new(padded(size.width), padded(size.height));
        }
        let keeps_alpha = format == Format::Webm && setup.has_alpha;
        let layout = if keeps_alpha { "yuva420p" } else { "yuv420p" };
        let codec = if format == Format::Mp4 { MP4 } else { WEBM };
        let quality = match bit_rate {
            Some(rate) => format!("-b:v {rate:.0}"),
            None => format!("-crf {} -b:v 0", rate_factor(setup)),
        };
        let (seconds, ticks) = clock.tick.fraction();
        let options = format!(
            "-f rawvideo -pixel_format {layout} -video_size {size} -framerate {ticks}/{seconds} -i pipe:0 \
             {TAGS} -pix_fmt {layout} -fflags +bitexact {quality} {codec}"
        );
        let ffmpeg = Mutex::new(Ffmpeg::start(&options, Sink::with_file(&output.target)?)?);
        let flattened = AtomicBool::new(false);
        Ok(Self { setup: setup.clone(), format, size, keeps_alpha, bit_rate, clock, pictures, flattened, ffmpeg })
    }

    /// A picture with the background to its right and below it, where it is short of the video's size by more than the
    /// one pixel that makes a side even.
    fn padded(&self, picture: Pixmap) -> Pixmap {
        let side = |drawn: u32, needed: u32| if needed > drawn.next_multiple_of(2) { needed } else { drawn };
        let drawn = picture.size();
        let size = Size::new(side(drawn.width, self.size.width), side(drawn.height, self.size.height));
        if size == drawn {
            return picture;
        }
        let mut padded = Pixmap::from_fn(size, |_, _| self.setup.background);
        padded.paste(&picture, 0, 0);
        padded
    }

    fn losses(&self) -> Vec<String> {
        let mut losses = vec!["lossy colours (.apng and .webp are exact)".to_owned()];
        if let Some(rate) = self.bit_rate {
            losses.push(format!("held to {:.0} kbit/s to fit", rate / 1000.0));
        }
        if self.flattened.load(Ordering::Relaxed) {
            let option = words::option("background");
            losses.push(format!("transparency made black ({option} chooses the colour, and .webm keeps it)"));
        }
        if self.size != self.setup.size() {
            losses.push(format!(
                "padded to {}, as H.264 needs even sides, and Windows {SHORTEST_MP4_SIDE} px",
                self.size
            ));
        }
        losses.extend(self.clock.losses(&self.setup.timeline));
        if self.passes() > 1 {
            losses.push(format!("written {} times over, as video has no count of plays", self.passes()));
        }
        losses
    }

    /// Waits for ffmpeg, and adds our signature in an element that the container skips.
    fn end(self) -> Result<EncodedVideo> {
        let losses = self.losses();
        let mut sink = unlock(self.ffmpeg).finish()?;
        match self.format {
            Format::Mp4 => begin_free_box(&mut sink)?,
            _ => begin_void(&mut sink)?,
        }
        let signature = sink.signature(0)?;
        sink.put(signature.as_bytes())?;
        Ok(EncodedVideo { sink, pictures: self.pictures, losses })
    }
}

fn rate_factor(setup: &Setup) -> u32 {
    let percent_lost = setup.settings.quality.map_or(0, |quality| 100 - u32::from(quality.get()));
    BEST_RATE_FACTOR + (WORST_RATE_FACTOR - BEST_RATE_FACTOR) * percent_lost / 100
}

fn plays(setup: &Setup) -> usize {
    setup.settings.plays.map_or(1, |plays| plays.get().into())
}

impl EncodedVideo {
    fn finish(self) -> Result<Finished> {
        let bytes = self.sink.length();
        let frames = self.pictures as usize;
        Ok(Finished { files: vec![self.sink.finish()?], frames, bytes, exact: false, losses: self.losses })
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
        let planes = planes::convert(self.padded(picture), self.size, self.keeps_alpha);
        Ok(Box::new(move || ticks.try_for_each(|_| lock(&self.ffmpeg).send(&planes))))
    }
}

impl Writer for Video {
    /// Video has no count of plays, so it takes the frames again for each.
    fn passes(&self) -> usize {
        plays(&self.setup)
    }

    fn finish(self: Box<Self>) -> Result<Finished> {
        self.end()?.finish()
    }
}

/// Begins an MP4 box of free space for the signature. A box's length counts its own header.
fn begin_free_box(sink: &mut Sink) -> Result<()> {
    const HEADER_BYTES: usize = 8;
    sink.put(&((HEADER_BYTES + signature::LENGTH) as u32).to_be_bytes())?;
    sink.put(b"free")
}

/// Begins a WebM Void element for the signature, and lengthens the Segment to hold it: ffmpeg warns of one outside.
fn begin_void(sink: &mut Sink) -> Result<()> {
    const VOID: u8 = 0xec;
    /// Marks a length as one byte long.
    const ONE_BYTE: u8 = 0x80;
    /// The Segment's ID, and the sign that its length takes the next seven bytes.
    const SEGMENT: [u8; 5] = [0x18, 0x53, 0x80, 0x67, 0x01];
    const SEGMENT_HEADER_BYTES: usize = SEGMENT.len() + 7;
    /// The Segment follows a header that is well under this long.
    const SEARCHED_BYTES: u64 = 128;

    sink.put(&[VOID, ONE_BYTE | signature::LENGTH as u8])?;
    let mut head = Vec::new();
    let file = File::open(sink.temporary_path()).in_file(sink.name())?;
    file.take(SEARCHED_BYTES).read_to_end(&mut head).in_file(sink.name())?;
    let Some(at) = head.windows(SEGMENT_HEADER_BYTES).position(|window| window.starts_with(&SEGMENT)) else {
        return Ok(());
    };
    let length = sink.length() + signature::LENGTH as u64 - (at + SEGMENT_HEADER_BYTES) as u64;
    sink.patch((at + SEGMENT.len()) as u64, &length.to_be_bytes()[1..])
}
