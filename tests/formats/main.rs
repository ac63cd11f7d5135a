//! PNG frames, APNG and WebP, decoded and compared with the raw frames.

mod cases;
mod decode;
mod lossless;
mod programs;

#[path = "../common/folder.rs"]
mod folder;

use std::path::PathBuf;

use spriteanim::{Animation, Output, Scene, Settings, Time, View, Written};

use crate::folder::Folder;

/// Pictures as RGBA bytes, each with how long it shows.
type Film = Vec<(Vec<u8>, Time)>;

/// A scene, in a folder of its own.
struct Case {
    toml: String,
    folder: Folder,
    animation: Animation,
}

impl Case {
    /// `art` becomes the file `art.png`.
    fn new(toml: &str, art: Option<image::RgbaImage>) -> Self {
        let folder = Folder::empty();
        if let Some(art) = art {
            folder.image("art.png", &art);
        }
        let scene = Scene::parse(toml, folder.path("scene.toml")).unwrap_or_else(|error| panic!("{error}"));
        Self { toml: toml.into(), animation: Animation::of_scene(&scene, &View::default()).unwrap(), folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path(name)
    }

    fn render(&self, names: &[&str], settings: Settings) -> Vec<Written> {
        let outputs: Vec<Output> = names.iter().map(|name| Output::new(self.path(name), None).unwrap()).collect();
        self.animation.render(&outputs, settings, &|_| Ok(())).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        self.folder.read(name)
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        self.render(&[name], Settings::default());
        self.read(name)
    }

    /// Cuts raw RGBA into pictures.
    fn pictures(&self, raw: &[u8]) -> Vec<Vec<u8>> {
        raw.chunks(self.animation.size().area() * 4).map(<[u8]>::to_vec).collect()
    }

    /// What every format should show.
    fn film(&self) -> Film {
        let hold = |frame| self.animation.start_of(frame + 1) - self.animation.start_of(frame);
        self.pictures(&self.bytes("raw.rgba")).into_iter().zip((0..).map(hold)).collect()
    }

    /// Asserts that `film` has the scene's pictures, and that each ends within `slack` of when it should.
    #[track_caller]
    fn assert_shown_by(&self, film: Film, slack: Time, what: &str) {
        let (shown, expected) = (changes(film), changes(self.film()));
        assert_eq!(shown.len(), expected.len(), "pictures in {what} of\n{}", self.toml);
        for (index, ((picture, end), (wanted, due))) in shown.into_iter().zip(expected).enumerate() {
            assert!(picture == wanted, "picture {index} differs in {what} of\n{}", self.toml);
            // A still picture has no time.
            let is_still = self.animation.extent().range.len() == 1;
            let is_on_time = is_still || end.max(due) - end.min(due) <= slack;
            assert!(is_on_time, "picture {index} ends at {end:?}, not {due:?}, in {what} of\n{}", self.toml);
        }
    }
}

/// Each picture that is unlike the one before, with when it ends.
fn changes(film: Film) -> Film {
    let (mut changes, mut now) = (Film::new(), Time::ZERO);
    for (picture, hold) in film {
        now = now + hold;
        changes.pop_if(|(last, _)| *last == picture);
        changes.push((picture, now));
    }
    changes
}
