//! A web page that shows many animations.

mod card;

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Component, Path, PathBuf},
    sync::{Arc, Mutex},
};

use askama::Template;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

pub use self::card::Card;
use self::card::{EmbeddedPng, Media};
use crate::{
    base::{Diagnostic, Error, InFile, Note, Result, lock, words},
    encode::Settings,
    output::{Format, Output, Target, resolve, write_whole},
    pipeline::{Animation, OnProgress, Written},
    project::{InputResult, Showcase},
    sheet::Cell,
};

/// A page of animations, grouped by the input that they came from. Stills, and cells that are in no sequence, are
/// folded away below them.
#[derive(Template)]
#[template(path = "report/gallery/page.html", config = "src/askama.toml")]
pub struct Gallery {
    path: PathBuf,
    animations: Vec<CardGroup>,
    stills: Vec<CardGroup>,
    unplayed_cells: Vec<CardGroup>,
    /// A hash of each of those cells, since many inputs may share one image.
    known_cells: HashSet<u64>,
    failures: Vec<GalleryFailure>,
}

/// Cards of one input; at least one.
struct CardGroup {
    input: String,
    cards: Vec<Card>,
    /// What was decided on the user's behalf.
    notes: Vec<Note>,
}

struct GalleryFailure {
    file: String,
    message: String,
}

impl Gallery {
    /// An empty page that will be saved at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            animations: Vec::new(),
            stills: Vec::new(),
            unplayed_cells: Vec::new(),
            known_cells: HashSet::new(),
            failures: Vec::new(),
        }
    }

    /// The output that shows best in a browser, if one plays there.
    fn playable(&self, outputs: &[Output]) -> Option<Media> {
        let linked = |formats: &[Format]| {
            outputs.iter().find_map(|output| match &output.target {
                Target::File { path, .. } if formats.contains(&output.format) => Some(self.url(path)),
                _ => None,
            })
        };
        let lossless = linked(&[Format::Apng, Format::Webp, Format::Png]);
        match lossless.or_else(|| linked(&[Format::Gif])) {
            Some(url) => Some(Media::Image(url)),
            None => linked(&[Format::Webm, Format::Mp4]).map(Media::Video),
        }
    }

    /// Adds the cards of one input. Of its cells that are in no sequence, it leaves out those that an earlier one had.
    pub fn add(&mut self, input: &Path, result: InputResult<Card>) {
        let InputResult { facts: Some(facts), cards, mut unplayed_cells, .. } = result else { return };
        let groups = if facts.animations == 0 { &mut self.stills } else { &mut self.animations };
        groups.extend(CardGroup::new(input, cards, facts.notes));
        unplayed_cells.retain(|card| {
            let mut hasher = DefaultHasher::new();
            (&card.name, &card.media).hash(&mut hasher);
            self.known_cells.insert(hasher.finish())
        });
        self.unplayed_cells.extend(CardGroup::new(input, unplayed_cells, Vec::new()));
    }

    /// Lists a failure.
    pub fn add_failure(&mut self, problem: &Diagnostic) {
        let file = problem.path().map_or("The run".into(), |path| path.display().to_string());
        self.failures.push(GalleryFailure { file, message: problem.to_error_text(false) });
    }

    /// What it holds, in a few words.
    pub fn summary(&self) -> String {
        let animations = words::count(count_cards(&self.animations), "animation");
        let mut summary = format!("{animations} from {}", words::count(self.animations.len(), "input"));
        for (count, noun) in [(count_cards(&self.stills), "still"), (self.failures.len(), "failure")] {
            if count > 0 {
                summary += &format!(", {}", words::count(count, noun));
            }
        }
        summary
    }

    /// The folded parts of the page that hold cards, with their titles.
    fn folds(&self) -> Vec<(String, &[CardGroup])> {
        let stills = words::count(count_cards(&self.stills), "still");
        let cells = format!("{} in no sequence", words::count(count_cards(&self.unplayed_cells), "cell"));
        let mut folds = vec![(stills, &self.stills[..]), (cells, &self.unplayed_cells[..])];
        folds.retain(|(_, groups)| !groups.is_empty());
        folds
    }

    /// Writes the page, replacing whatever is there.
    pub fn save(&self) -> Result<()> {
        write_whole(&self.path, Template::render(self).map_err(Error::new).in_file(&self.path)?.as_bytes())
    }

    /// The relative URL from the page to a file, which still holds when both are moved together.
    fn url(&self, path: &Path) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
        let from = resolve(self.path.parent().unwrap_or(Path::new("")));
        let to = resolve(path);
        let shared = from.components().zip(to.components()).take_while(|(ours, theirs)| ours == theirs).count();
        let mut parts = Vec::new();
        // No relative URL leads to another drive.
        if shared > 0 {
            parts.resize(from.components().count() - shared, "..".to_string());
        }
        for part in to.components().skip(shared) {
            match part {
                Component::RootDir => {}
                Component::Prefix(drive) => parts.push(format!("file:///{}", drive.as_os_str().display())),
                part => parts.push(percent_encode(part.as_os_str().as_encoded_bytes(), ESCAPED).to_string()),
            }
        }
        if parts.is_empty() { ".".into() } else { parts.join("/") }
    }
}

impl Showcase for Gallery {
    type Card = Card;

    fn path(&self) -> &Path {
        &self.path
    }

    fn card(cell: &Cell) -> Result<Card> {
        Card::of_cell(cell)
    }

    /// The card plays one of the outputs. If a browser can play none, it holds a lossless APNG of its own.
    fn render(
        &self,
        animation: &Animation,
        outputs: &[Output],
        settings: Settings,
        progress: &OnProgress,
    ) -> Result<(Vec<Written>, Card)> {
        let (written, media) = match self.playable(outputs) {
            Some(media) => (animation.render(outputs, settings, progress)?, media),
            None => {
                let embedded = Arc::new(Mutex::new(EmbeddedPng::default()));
                let mut outputs = outputs.to_vec();
                outputs.push(Output::stream(embedded.clone(), Format::Apng)?);
                let mut written = animation.render(&outputs, settings, progress)?;
                written.pop();
                (written, lock(&embedded).media(animation)?)
            }
        };
        let link = |output: &Output| match &output.target {
            Target::File { path, .. } => Some((output.format, self.url(path))),
            Target::Frames(pattern) => Some((output.format, self.url(&pattern.folder) + "/")),
            Target::Stream(_) | Target::Memory(_) => None,
        };
        let card = Card {
            name: if animation.scene().is_some() { "scene" } else { animation.name() }.into(),
            size: animation.size(),
            length: Some((animation.extent().range.len(), animation.duration())),
            media,
            links: outputs.iter().filter_map(link).collect(),
        };
        Ok((written, card))
    }
}

impl CardGroup {
    fn new(input: &Path, cards: Vec<Card>, notes: Vec<Note>) -> Option<Self> {
        (!cards.is_empty()).then(|| Self { input: input.display().to_string(), cards, notes })
    }
}

fn count_cards(groups: &[CardGroup]) -> usize {
    groups.iter().map(|group| group.cards.len()).sum()
}
