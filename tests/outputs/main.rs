//! What `render` writes and where, through the program itself.

mod baked;
#[cfg(unix)]
mod faults;
mod framing;
mod gallery;
mod guard;
mod kinds;
mod names;
mod ownership;
mod search;
mod sheet_options;
mod stickers;
mod video;
mod wildcards;

#[path = "../common/folder.rs"]
mod folder;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::json;

use crate::folder::Folder;

/// Six frames of 8x2, in which a red block crosses a transparent canvas.
const SCENE: &str = r#"
size = [8, 2]
fps = 10
frames = 6
[[sprites]]
color = "red"
size = [2, 2]
actions = [{ type = "move", velocity = [1, 0] }]
"#;

/// The colour of each cell of an atlas. The last column of a cell is transparent.
const COLORS: [[u8; 4]; 3] = [[255, 0, 0, 255], [0, 160, 40, 255], [30, 60, 255, 255]];
const CELL: [u32; 2] = [17, 9];

impl Folder {
    /// One that has `scene.toml`.
    fn new() -> Self {
        let folder = Self::empty();
        folder.write("scene.toml", SCENE);
        folder
    }

    /// Writes `STEM.json` and `STEM.png`: three cells with these durations, and a sequence of all three for each tag.
    fn atlas(&self, stem: &str, millis: [u32; 3], tags: &[&str]) {
        let [w, h] = CELL;
        let frame = |n: u32| json!({ "frame": { "x": n * w, "y": 0, "w": w, "h": h }, "duration": millis[n as usize] });
        let tags: Vec<_> = tags.iter().map(|name| json!({ "name": name, "from": 0, "to": 2 })).collect();
        let image = format!("{}.png", stem.rsplit('/').next().unwrap());
        let meta = json!({ "app": "aseprite", "image": image, "frameTags": tags });
        let frames = json!({ "a": frame(0), "b": frame(1), "c": frame(2) });
        self.write(&format!("{stem}.json"), json!({ "frames": frames, "meta": meta }).to_string());
        let pixel = |x, _| image::Rgba(if x % w == w - 1 { [0; 4] } else { COLORS[(x / w) as usize] });
        self.image(&format!("{stem}.png"), &image::RgbaImage::from_fn(3 * w, h, pixel));
    }

    /// Every file below a folder, hidden or not, in order.
    fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let is_listed = |path: &Path| !path.is_dir() || path.extension().is_some_and(|extension| extension == "tmp");
        let paths = self.walk(folder).flatten().filter(|path| is_listed(path));
        let mut names: Vec<String> =
            paths.map(|path| path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/")).collect();
        names.sort();
        names
    }

    /// `spriteanim render`, with arguments that are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        self.program(format!("render {arguments}").split(' '))
    }

    /// What a run that succeeds says.
    #[track_caller]
    fn render(&self, arguments: &str) -> String {
        said(self.command(arguments).output().unwrap(), 0)
    }

    #[track_caller]
    fn stdout(&self, arguments: &str) -> Vec<u8> {
        let output = self.command(arguments).output().unwrap();
        said(output.clone(), 0);
        output.stdout
    }

    /// Checks that a run fails with these words, and changes no file.
    #[track_caller]
    fn refuse(&self, arguments: &str, words: &str) {
        self.refuse_command(&mut self.command(arguments), words);
    }

    #[track_caller]
    fn refuse_command(&self, command: &mut Command, words: &str) {
        let contents = || self.files("").into_iter().map(|name| (fs::read(self.path(&name)).ok(), name));
        let before: Vec<_> = contents().collect();
        assert_has(&said(command.output().unwrap(), 2), words);
        assert!(contents().eq(before), "files changed: {:?}", self.files(""));
    }
}

/// The standard error of a run that ended with this status.
#[track_caller]
fn said(output: Output, status: i32) -> String {
    let text = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in:\n{text}");
}
