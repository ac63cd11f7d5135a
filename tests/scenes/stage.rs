//! Builds small scenes, and reads back what they do.

use std::path::Path;

use image::RgbaImage;
use spriteanim::{Animation, Pixmap, Result, Scene, Simulation, SpriteState, View};

pub use crate::folder::Folder;

/// The colours of pictures that are written as text: a letter for each pixel, and a space between rows.
const INKS: [(char, [u8; 4]); 9] = [
    ('.', [0, 0, 0, 0]),
    ('r', [255, 0, 0, 255]),
    ('g', [0, 255, 0, 255]),
    ('b', [0, 0, 255, 255]),
    ('y', [255, 255, 0, 255]),
    ('c', [0, 255, 255, 255]),
    ('m', [255, 0, 255, 255]),
    ('w', [255, 255, 255, 255]),
    ('k', [0, 0, 0, 255]),
];

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Folder {
    pub fn new() -> Self {
        Self::empty()
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn with_picture(self, name: &str, letters: &str) -> Self {
        let rows: Vec<&[u8]> = letters.split(' ').map(str::as_bytes).collect();
        let ink = |letter: u8| INKS.iter().find(|(known, _)| *known == char::from(letter)).unwrap().1;
        let (width, height) = (rows[0].len() as u32, rows.len() as u32);
        let image = RgbaImage::from_fn(width, height, |x, y| ink(rows[y as usize][x as usize]).into());
        self.image(name, &image);
        self
    }

    pub fn load(&self, toml: &str) -> Result<Scene> {
        Scene::parse(toml, self.path("scene.toml"))
    }
}

/// A 100x100 scene at 10 fps, in which `strip.png` is a row of eight coloured pixels.
pub fn try_scene(toml: &str) -> Result<Scene> {
    Folder::new().with_picture("strip.png", "rgbycmwk").load(&format!("size = [100, 100]\nfps = 10\n{toml}"))
}

pub fn scene(toml: &str) -> Scene {
    try_scene(toml).unwrap()
}

/// An entry of `[[sprites]]`: a 10x10 square.
pub fn square(name: &str, keys: &str, actions: &str) -> String {
    format!("[[sprites]]\nname = '{name}'\ncolor = 'red'\nsize = [10, 10]\n{keys}\nactions = [{actions}]\n")
}

/// A scene of one square, `a`, at [0, 0].
pub fn doing(actions: &str) -> Scene {
    scene(&square("a", "", actions))
}

/// The sheet `strip` with these sequences, and a sprite `a` that shows it.
pub fn strip(sequences: &str, keys: &str) -> String {
    let sheet = format!("[sheets.strip]\nfile = 'strip.png'\ncell = [1, 1]\n[sheets.strip.sequences]\n{sequences}");
    format!("{sheet}\n[[sprites]]\nname = 'a'\nsheet = 'strip'\n{keys}\n")
}

/// Something from each of the first `frames` frames.
pub fn each_frame<T>(scene: &Scene, frames: usize, read: impl Fn(&Simulation) -> T) -> Vec<T> {
    let mut simulation = Simulation::new(scene).unwrap();
    let read = |frame| simulation.advance_to(frame).map(|()| read(&simulation)).unwrap();
    (0..frames).map(read).collect()
}

/// Something of one sprite from each of the first `frames` frames in which it is alive.
pub fn track<T>(scene: &Scene, name: &str, frames: usize, read: impl Fn(&SpriteState) -> T) -> Vec<T> {
    let read = |now: &Simulation| now.sprites().find(|sprite| sprite.name == name).as_ref().map(&read);
    each_frame(scene, frames, read).into_iter().flatten().collect()
}

/// The x of `a` from frame 0 on; the list that it is compared with gives the length.
pub fn xs<const N: usize>(scene: &Scene) -> [f64; N] {
    track(scene, "a", N, |sprite| tidy(sprite.position[0])).try_into().unwrap()
}

/// The cells of `a` from frame 0 on.
pub fn cells<const N: usize>(scene: &Scene) -> [usize; N] {
    track(scene, "a", N, |sprite| sprite.cell.unwrap()).try_into().unwrap()
}

/// `#` for each frame in which `a` is visible, and `.` for each in which it is not.
pub fn blinks(scene: &Scene, frames: usize) -> String {
    track(scene, "a", frames, |sprite| if sprite.visible { '#' } else { '.' }).into_iter().collect()
}

/// The frames, among the first `frames`, that have an event of this kind.
pub fn frames_with(scene: &Scene, kind: &str, frames: usize) -> Vec<usize> {
    let mut simulation = Simulation::with_all_events(scene).unwrap();
    let has_event = |&frame: &usize| {
        simulation.advance_to(frame).unwrap();
        simulation.events().any(|event| event.kind == kind)
    };
    (0..frames).filter(has_event).collect()
}

/// Rounds away the last bits of a float.
pub fn tidy(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}

pub fn draw(scene: &Scene, frame: usize) -> Pixmap {
    Animation::of_scene(scene, &View::default()).unwrap().player().unwrap().frame(frame).unwrap()
}

/// A picture as text, with `?` for a colour that has no letter.
pub fn letters(picture: &Pixmap) -> String {
    let letter = |pixel: &[u8]| INKS.iter().find(|(_, ink)| ink == pixel).map_or('?', |(letter, _)| *letter);
    let rows = picture.bytes().chunks(4 * picture.size().width as usize);
    rows.map(|row| row.chunks(4).map(letter).collect()).collect::<Vec<String>>().join(" ")
}

/// Asserts that `result` is an error that says each of `phrases`.
#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T>, phrases: &[&str]) {
    let error = result.unwrap_err();
    let said = error.diagnostics().iter().flat_map(|each| [each.message(), each.hint().unwrap_or_default()]);
    let said = said.collect::<Vec<_>>().join("\n");
    for phrase in phrases {
        assert!(said.contains(phrase), "{phrase:?} is not in:\n{error}");
    }
}
