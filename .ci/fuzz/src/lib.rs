//! What the targets do with their bytes: write them beside a tiny image, and use the file as the commands would.
//!
//! An error is a fine answer. A panic, a hang or a lack of memory is a bug.

mod numbers;
mod png;

use std::{fs, path::PathBuf, sync::LazyLock};

pub use numbers::mutate_text;
use spriteanim::{Animation, Files, Result, Scene, Sheet, SheetOptions, Simulation, Size, View, golden::Diff};
use tempfile::TempDir;

/// Larger pictures are within the limits, but too slow to draw thousands of times.
const MOST_PIXELS: u64 = 256 * 256;
const MOST_FRAMES: usize = 8;
const MOST_SPRITES: usize = 500;
/// What follows this line in a text is a second file, which the first can name.
const LINKED_FILE: &[u8] = b"#linked\n";

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("page.png"), include_bytes!("../beside/page.png")).unwrap();
    fs::write(folder.path().join("page.png.meta"), include_bytes!("../beside/page.png.meta")).unwrap();
    fs::write(folder.path().join("spritemap1.json"), include_bytes!("../beside/spritemap1.json")).unwrap();
    fs::write(folder.path().join("sliced.png"), include_bytes!("../beside/page.png")).unwrap();
    fs::write(folder.path().join("dot.toml"), include_bytes!("../beside/dot.toml")).unwrap();
    folder
});

/// Loads a scene, simulates a few frames, and draws them.
pub fn scene(data: &[u8]) {
    if stays_in_its_folder(data) {
        show(play_scene(write_text("input.toml", data)));
    }
}

/// Sets a few words in a font, and draws them.
pub fn font(data: &[u8]) {
    const SCENE: &[u8] = b"size = [40, 20]\nframes = 1\nfonts.own.file = 'input.fnt'
        sprites = [{ text = 'AV A', font = 'own', width = 30, outline = 'red' }]";
    if stays_in_its_folder(data) {
        write("input.fnt", data);
        scene(SCENE);
    }
}

/// The same as [`sheet`], for a text file that names images.
pub fn atlas(name: &str, data: &[u8]) {
    if stays_in_its_folder(data) {
        show(play_sheet(write_text(name, data)));
    }
}

/// Loads a sheet, decodes and lints it, and draws a few frames.
pub fn sheet(name: &str, data: &[u8]) {
    show(play_sheet(write(name, data)));
}

/// Reads an animation as a sheet, and as the golden of a scene.
pub fn animation(data: &[u8]) {
    let path = write("input.png", &png::mended(data));
    let played = play_sheet(path.clone());
    if !matches!(played, Ok(false)) {
        let run = Diff::default().run(path, FOLDER.path().join("dot.toml"));
        for outcome in run.outcomes() {
            outcome.lines();
        }
        run.to_json();
    }
    show(played);
}

fn play_scene(path: PathBuf) -> Result<()> {
    let scene = Scene::open(path)?;
    // Listing every overlap in a crowd is within the limits, but takes seconds.
    if Simulation::new(&scene)?.sprites().count() > MOST_SPRITES {
        return Ok(());
    }
    let mut simulation = Simulation::with_all_events(&scene)?;
    for _ in 0..MOST_FRAMES {
        if simulation.sprites().count() + simulation.events().count() > MOST_SPRITES {
            return Ok(());
        }
        simulation.step()?;
    }
    scene.lint()?;
    draw(&Animation::of_scene(&scene, &View::default())?)
}

/// Whether the sheet was small enough to decode.
fn play_sheet(path: PathBuf) -> Result<bool> {
    let sheet = Sheet::open(&path, &SheetOptions::default(), &Files::new())?;
    if !sheet.cells().iter().all(|cell| is_small(cell.size)) {
        return Ok(false);
    }
    for problem in sheet.lint()? {
        problem.to_warning_text(false);
    }
    for sequence in sheet.sequences().iter().take(3) {
        draw(&Animation::of_sequence(&sheet, sequence, &View::default())?)?;
    }
    Ok(true)
}

fn draw(animation: &Animation) -> Result<()> {
    animation.duration();
    if is_small(animation.size()) && animation.zoom() <= 4 {
        let mut player = animation.player()?;
        for frame in 0..animation.extent().total.min(MOST_FRAMES) {
            player.frame(frame)?;
        }
    }
    Ok(())
}

fn is_small(size: Size) -> bool {
    u64::from(size.width) * u64::from(size.height) <= MOST_PIXELS
}

/// Formats an error, since quoting its place in the file can go wrong too.
fn show<T>(result: Result<T>) {
    if let Err(error) = result {
        drop(error.to_string());
    }
}

fn write(name: &str, data: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, data).unwrap();
    path
}

/// Writes `input.EXT`, and whatever follows [`LINKED_FILE`] as `linked.EXT`.
fn write_text(name: &str, text: &[u8]) -> PathBuf {
    let (input, linked) = match text.windows(LINKED_FILE.len()).position(|line| line == LINKED_FILE) {
        Some(at) => (&text[..at], &text[at + LINKED_FILE.len()..]),
        None => (text, &[][..]),
    };
    if name.starts_with("input") {
        write(&name.replace("input", "linked"), linked);
    }
    write(name, input)
}

/// Rules out what looks like `..` or an absolute path, so that a run does not depend on the machine's other files.
fn stays_in_its_folder(text: &[u8]) -> bool {
    let leaves = |three: &[u8]| match *three {
        [b'.', b'.', _] => true,
        [before, b'/' | b'\\', after] => b"\"'>\n".contains(&before) && after != b'>',
        _ => false,
    };
    !text.starts_with(b"/") && !text.windows(3).any(leaves)
}
