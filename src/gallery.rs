//! A web page that shows many animations.

use std::{
    io::{self, Write},
    path::{Component, Path, PathBuf},
    sync::{Arc, Mutex},
};

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::{
    base::{Error, InFile, Result, Size, Time, lock, words},
    encode::{Settings, png_bytes},
    output::{Format, Output, Target, resolve, write_whole},
    pipeline::{Animation, Written},
};

/// A preview that is larger would make the page slow to open, so only its first frame goes in.
const LARGEST_PREVIEW: usize = 16 << 20;
/// Small art is enlarged by a whole number to about this many CSS pixels.
const TILE: u32 = 144;

/// A page of animations, grouped by the input that they came from, and of the inputs that failed.
#[derive(Template)]
#[template(path = "gallery.html")]
pub struct Gallery {
    path: PathBuf,
    groups: Vec<Group>,
    failures: Vec<Failure>,
}

struct Group {
    input: String,
    cards: Vec<Card>,
}

struct Failure {
    input: String,
    message: String,
}

/// One animation in a [`Gallery`].
pub struct Card {
    name: String,
    size: Size,
    frames: usize,
    duration: Time,
    media: Media,
    /// The format and the URL of each output.
    links: Vec<(Format, String)>,
}

/// What plays in a card, by URL.
enum Media {
    Image(String),
    Video(String),
    FirstFrame(String),
}

impl Gallery {
    /// An empty page that will be saved at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), groups: Vec::new(), failures: Vec::new() }
    }

    /// Where it will be saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Does what [`Animation::render`] does, and also makes a card that links to the outputs.
    ///
    /// The card plays one of them. If a browser can play none, it holds a lossless preview of its own.
    pub fn render(
        &self,
        animation: &Animation,
        outputs: &[Output],
        settings: Settings,
        progress: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<(Vec<Written>, Card)> {
        let linked = |formats: &[Format]| {
            outputs.iter().find_map(|output| match &output.target {
                Target::File { path, .. } if formats.contains(&output.format) => Some(self.url(path)),
                _ => None,
            })
        };
        let image = linked(&[Format::Apng, Format::Webp, Format::Png]).or_else(|| linked(&[Format::Gif]));
        let media = image.map(Media::Image).or_else(|| linked(&[Format::Webm, Format::Mp4]).map(Media::Video));
        let (written, media) = match media {
            Some(media) => (animation.render(outputs, settings, progress)?, media),
            None => {
                let preview = Arc::new(Mutex::new(Preview(Some(Vec::new()))));
                let all = [outputs, &[Output::stream(preview.clone(), Format::Apng)?]].concat();
                let mut written = animation.render(&all, settings, progress)?;
                written.pop();
                (written, lock(&preview).media(animation)?)
            }
        };
        let link = |output: &Output| match &output.target {
            Target::File { path, .. } => Some((output.format, self.url(path))),
            Target::Frames(pattern) => Some((output.format, self.url(&pattern.folder) + "/")),
            Target::Stream(_) => None,
        };
        let card = Card {
            name: if animation.scene().is_some() { "scene" } else { animation.name() }.into(),
            size: animation.size(),
            frames: animation.extent().range.len(),
            duration: animation.duration(),
            media,
            links: outputs.iter().filter_map(link).collect(),
        };
        Ok((written, card))
    }

    /// Adds the cards of one input.
    pub fn add(&mut self, input: &Path, cards: Vec<Card>) {
        if !cards.is_empty() {
            self.groups.push(Group { input: input.display().to_string(), cards });
        }
    }

    /// Lists a failure, with the input that it belongs to if there is one.
    pub fn add_failure(&mut self, input: Option<&Path>, error: &Error) {
        let input = input.map_or("The search".into(), |input| input.display().to_string());
        self.failures.push(Failure { input, message: error.to_string() });
    }

    /// What it holds, in a few words.
    pub fn summary(&self) -> String {
        let animations = words::count(self.groups.iter().map(|group| group.cards.len()).sum(), "animation");
        let shown = format!("{animations} from {}", words::count(self.groups.len(), "input"));
        match self.failures.len() {
            0 => shown,
            failures => format!("{shown}, {}", words::count(failures, "failure")),
        }
    }

    /// Writes the page, replacing whatever is there.
    pub fn save(&self) -> Result<()> {
        write_whole(&self.path, Template::render(self).in_file(&self.path)?.as_bytes())
    }

    /// The way from the page to a file, which still holds when both are moved together.
    fn url(&self, path: &Path) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
        let (from, to) = (resolve(self.path.parent().unwrap_or(Path::new(""))), resolve(path));
        let shared = from.components().zip(to.components()).take_while(|(ours, theirs)| ours == theirs).count();
        let down = to.components().skip(shared).filter_map(|part| match part {
            Component::RootDir => None,
            Component::Prefix(drive) => Some(format!("file:///{}", drive.as_os_str().display())),
            part => Some(percent_encode(part.as_os_str().as_encoded_bytes(), ESCAPED).to_string()),
        });
        // No relative way leads to another drive.
        let up = from.components().skip(shared).filter(|_| shared > 0).map(|_| "..".into());
        let parts: Vec<String> = up.chain(down).collect();
        if parts.is_empty() { ".".into() } else { parts.join("/") }
    }
}

impl Card {
    /// Its size on the page, unless the window is narrower.
    fn shown(&self) -> Size {
        self.size.times((TILE / self.size.width.max(self.size.height)).max(1))
    }

    /// Whether it is shrunk to fit, when dropping pixels would look worse than blending them.
    fn is_large(&self) -> bool {
        self.size.width > 960 || self.size.height > 540
    }
}

/// The bytes of a preview, or `None` once there are too many.
struct Preview(Option<Vec<u8>>);

impl Preview {
    fn media(&self, animation: &Animation) -> Result<Media> {
        let url = |png: &[u8]| format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
        Ok(match &self.0 {
            Some(bytes) => Media::Image(url(bytes)),
            None => Media::FirstFrame(url(&png_bytes(&animation.player()?.frame(animation.extent().range.start)?)?)),
        })
    }
}

impl Write for Preview {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.take_if(|kept| kept.len() + bytes.len() > LARGEST_PREVIEW);
        self.0.iter_mut().for_each(|kept| kept.extend_from_slice(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
