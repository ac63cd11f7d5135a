//! Where results go: names, ownership, and files that appear whole or not at all.

mod claims;
mod frames;
pub(crate) mod ours;
mod paths;
pub(crate) mod signature;
mod sink;
mod staged;
mod template;

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

pub use claims::Claims;
pub(crate) use frames::FramePattern;
pub(crate) use paths::resolve;
#[cfg(any(feature = "golden", feature = "preview"))]
pub(crate) use paths::resolve_folders;
pub(crate) use sink::Sink;
pub use sink::write_whole;
#[cfg(feature = "video")]
pub(crate) use staged::Program;
pub(crate) use staged::Staged;
pub use staged::discard_unfinished_files;
#[cfg(any(feature = "golden", feature = "preview"))]
pub(crate) use template::safe;
pub use template::{Names, Template};

use crate::{
    base::{Diagnostic, Error, Result, words},
    keys::keywords,
};

keywords! {
    /// A kind of output.
    pub enum Format ("format") {
        /// An animated GIF.
        Gif = "gif",
        /// One PNG for each frame.
        Png = "png",
        /// An animated PNG; a plain one if there is one frame.
        Apng = "apng",
        /// A lossless animated WebP.
        Webp = "webp",
        /// H.264 video, through ffmpeg.
        Mp4 = "mp4",
        /// VP9 video with alpha, through ffmpeg.
        Webm = "webm",
        /// Raw frames, one after another.
        Rgba = "rgba",
        /// A grid PNG with Aseprite-style JSON beside it.
        Sheet = "sheet",
    }
}

/// A destination and its format.
#[derive(Clone)]
pub struct Output {
    pub(crate) format: Format,
    pub(crate) target: Target,
}

/// Where the bytes of an output go.
#[derive(Clone)]
pub(crate) enum Target {
    File {
        path: PathBuf,
        /// Whether we filled in some of the name, so that a file of the user's there must not be replaced.
        chosen: bool,
    },
    Frames(FramePattern),
    Stream(SharedWriter),
    /// Unlike a stream, memory can be revised, so it needs no temporary file.
    Memory(SharedBytes),
}

type SharedWriter = Arc<Mutex<dyn Write + Send>>;
type SharedBytes = Arc<Mutex<Vec<u8>>>;

impl Output {
    /// The output that a path asks for: a file, a folder (`frames/`) or a pattern (`x_%03d.png`).
    ///
    /// `format` overrides the extension.
    pub fn new(path: impl AsRef<Path>, format: Option<Format>) -> Result<Self> {
        let path = path.as_ref();
        let pattern = FramePattern::parse(path);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let by_name = match extension.parse() {
            _ if pattern.is_some() => Some(Format::Png),
            Ok(Format::Png) => Some(Format::Apng),
            Ok(Format::Sheet) | Err(_) => None,
            Ok(format) => Some(format),
        };
        let refuse = |message: &str, hint: &str| Err(Diagnostic::new(message).with_hint(hint).in_file(path).into());
        let (format, target) = match (format.or(by_name), pattern) {
            (None, _) => {
                let endings = ".gif, .png, .apng, .webp, .mp4, .webm or .rgba, or in / for a folder of frames";
                let hint = format!("end it in {endings}; or give {}", words::option("format"));
                return refuse("the name of this output does not say what format it is", &hint);
            }
            (Some(Format::Png), Some(pattern)) if format.is_none() && !pattern.is_png() => {
                return refuse("numbered frames are written as PNG", "end the pattern in .png");
            }
            (Some(Format::Png), Some(pattern)) => (Format::Png, Target::Frames(pattern)),
            (Some(Format::Png), None) if extension.is_empty() => {
                (Format::Png, Target::Frames(FramePattern::in_folder(path)))
            }
            (Some(format), Some(_)) => {
                return refuse(&format!("{format} output is one file"), "name a file, not a folder or a pattern");
            }
            (Some(Format::Sheet), None) if extension == "json" || paths::is_stream(path) => {
                return refuse("a sheet is a PNG file, with its JSON beside it", "give a name that ends in .png");
            }
            (Some(format), None) => (format, Target::File { path: path.into(), chosen: false }),
        };
        Ok(Self { format, target })
    }

    /// An output that goes to a writer, such as standard output.
    pub fn stream(writer: Arc<Mutex<dyn Write + Send>>, format: Format) -> Result<Self> {
        if format == Format::Sheet {
            return Err(Error::new("a sheet is two files, so it cannot go to a stream"));
        }
        Ok(Self { format, target: Target::Stream(writer) })
    }

    /// An output that fills an empty buffer.
    pub(crate) fn memory(bytes: SharedBytes, format: Format) -> Result<Self> {
        Ok(Self { target: Target::Memory(bytes.clone()), ..Self::stream(bytes, format)? })
    }

    /// The file, or the folder or pattern of the frames; `None` for a stream.
    pub fn path(&self) -> Option<&Path> {
        match &self.target {
            Target::File { path, .. } => Some(path),
            Target::Frames(pattern) => Some(&pattern.written),
            Target::Stream(_) | Target::Memory(_) => None,
        }
    }

    /// The JSON that goes beside a baked sheet.
    pub(crate) fn companion(&self) -> Option<PathBuf> {
        self.path().filter(|_| self.format == Format::Sheet).map(|path| path.with_extension("json"))
    }
}

/// Which frames of an animation a render writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The frames that are written.
    pub range: std::ops::Range<usize>,
    /// How many a full run has.
    pub total: usize,
}
