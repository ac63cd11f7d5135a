//! `test` and `diff`, through the program.

mod art;
mod causes;
mod coverage;
mod diff;
mod every_format;
mod files;
mod git;
mod keeping;
mod loose_frames;
mod random_trees;
mod released;
mod reports;
mod samples;
mod scenes;
mod sheets;
mod unseen;

#[path = "../common/folder.rs"]
mod folder;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::Command,
    time::SystemTime,
};

use image::RgbaImage;

use crate::folder::Folder as Project;

/// What the program printed.
struct Printed {
    out: String,
    err: String,
}

impl Project {
    fn new() -> Self {
        Self::empty()
    }

    /// One with `a.toml` and its golden.
    fn with_golden(scene: &str) -> Self {
        let project = Self::new();
        project.write("a.toml", scene).run("test --update", 0);
        project.run("test", 0);
        project
    }

    fn paint(&self, name: &str, (x, y): (u32, u32), color: [u8; 4]) -> &Self {
        let mut image = image::open(self.path(name)).unwrap().into_rgba8();
        image[(x, y)].0 = color;
        self.image(name, &image)
    }

    /// The program, with arguments that are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        self.program(arguments.split(' '))
    }

    /// Runs the program, which must end with `status`.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Printed {
        self.run_in_actions(arguments, status, false)
    }

    #[track_caller]
    fn run_in_actions(&self, arguments: &str, status: i32, actions: bool) -> Printed {
        let output = self.command(arguments).env("GITHUB_ACTIONS", actions.to_string()).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}:\n{err}");
        Printed { out, err }
    }

    /// Every file, and when it was written.
    fn files(&self) -> BTreeMap<PathBuf, SystemTime> {
        let files = self.walk("").map(Result::unwrap).filter(|path| path.is_file());
        let written = |path: &Path| path.metadata().unwrap().modified().unwrap();
        files.map(|path| (path.clone(), written(&path))).collect()
    }
}

impl Printed {
    #[track_caller]
    fn says(&self, words: &str) -> &Self {
        assert!(has(&self.err, words), "no `{words}` in:\n{}", self.err);
        self
    }

    #[track_caller]
    fn lacks(&self, words: &str) -> &Self {
        assert!(!has(&self.err, words), "`{words}` in:\n{}", self.err);
        self
    }

    #[track_caller]
    fn ends_with(&self, line: &str) -> &Self {
        assert_eq!(self.err.lines().last(), Some(line), "in:\n{}", self.err);
        self
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// A square that crosses the canvas, a pixel each frame.
const GULL: &str = r##"
size = [32, 8]
fps = 30
frames = 20

[[sprites]]
name = "gull"
color = "#c86432"
size = [2, 2]
position = [0, 3]
actions = [{ type = "move", velocity = [1, 0] }]
"##;

/// A dot that stands still, to add to [`GULL`].
const COIN: &str = "[[sprites]]\nname = 'coin'\ncolor = 'gold'\nsize = [1, 1]\nposition = [30, 0]\n";

/// Four 4x4 cells in a row, each with another 2x3 block of colours.
fn strip() -> RgbaImage {
    RgbaImage::from_fn(16, 4, |x, y| {
        image::Rgba(if (1..3).contains(&(x % 4)) && y > 0 { [x as u8 * 15, y as u8 * 60, 90, 255] } else { [0; 4] })
    })
}

/// Whether `text` holds `words`, whichever way this system separates the parts of a path.
fn has(text: &str, words: &str) -> bool {
    let with_slashes = |text: &str| text.replace(std::path::MAIN_SEPARATOR, "/");
    with_slashes(text).contains(&with_slashes(words))
}
