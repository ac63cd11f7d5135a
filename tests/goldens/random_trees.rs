//! Random projects, randomly edited: a change never passes, and no command changes a file that is not its own.

use std::{collections::BTreeMap, path::Path};

use fastrand::Rng;
use image::RgbaImage;
use serde_json::Value;

use crate::{GULL, Project};

const FOLDERS: [&str; 6] = ["main", "main/deep", "art", "tests/golden", "build", ".hidden"];
const IGNORE_RULES: [&str; 6] = ["build/", "art", "*.toml", "*.png", "golden/", "main/**"];
const COMMANDS: [&str; 7] = [
    "test --prune",
    "test --update",
    "test --update --prune",
    "test --update --prune --recursive",
    "test --update --prune --shard 1/2",
    "diff main art",
    "render . --recursive -o {path}.png",
];

#[derive(Clone, Copy, PartialEq)]
enum SourceKind {
    Scene,
    SheetFile,
    /// An image that is cut on the command line, once.
    Grid,
}

/// A scene or a sheet that was given goldens.
struct TestedSource {
    kind: SourceKind,
    /// Makes it look like no other.
    id: u8,
    /// Its path without the ending.
    stem: String,
    /// How many edits it has had that show, and that change only how often it plays.
    repaints: u8,
    plays: u8,
    /// Those two numbers when its goldens were last written.
    approved: [u8; 2],
    /// Where its goldens were last seen, without any ending.
    goldens: String,
}

impl TestedSource {
    fn path(&self) -> String {
        let ending = match self.kind {
            SourceKind::Scene => "toml",
            SourceKind::SheetFile => "sheet.toml",
            SourceKind::Grid => "png",
        };
        format!("{}.{ending}", self.stem)
    }

    fn own_goldens(&self) -> String {
        let (folder, name) = self.stem.rsplit_once('/').unwrap();
        format!("{folder}/golden/{name}.")
    }

    /// Four cells, of which edits change the first.
    fn art(&self) -> RgbaImage {
        RgbaImage::from_fn(8, 2, |x, _| image::Rgba([self.id, x as u8, if x == 0 { self.repaints } else { 0 }, 255]))
    }
}

/// A project, and what should be true of it.
struct RandomTree {
    project: Project,
    random: Rng,
    sources: Vec<TestedSource>,
    /// Every file that the program did not write, and what it holds.
    users_files: BTreeMap<String, Vec<u8>>,
    /// An animation that is no golden.
    apng: Vec<u8>,
    names_used: usize,
}

impl RandomTree {
    fn new(seed: u64) -> Self {
        let project = Project::new();
        project.write("a.toml", GULL).run("render a.toml -o a.png", 0);
        // Its own signature would make it fair game for `render`.
        crate::files::keep_chunks(&project, "a.png", |kind| kind != b"spAN");
        let apng = project.read("a.png");
        project.remove("a.toml").remove("a.png");
        let random = Rng::with_seed(seed);
        let mut tree = Self { project, random, sources: Vec::new(), users_files: BTreeMap::new(), apng, names_used: 0 };
        for id in 0..5 {
            let kind = [SourceKind::Scene, SourceKind::SheetFile, SourceKind::Grid][tree.random.usize(..3)];
            let stem = tree.new_stem();
            let mut source =
                TestedSource { kind, id, stem, repaints: 0, plays: 1, approved: [0, 1], goldens: String::new() };
            source.goldens = source.own_goldens();
            let cut = if kind == SourceKind::Grid { " --cell 2x2" } else { "" };
            let command = format!("test {}{cut} --update", source.path());
            tree.sources.push(source);
            tree.save(id.into());
            tree.project.run(&command, 0);
        }
        tree
    }

    fn new_stem(&mut self) -> String {
        self.names_used += 1;
        format!("{}/n{}", self.random.choice(FOLDERS).unwrap(), self.names_used)
    }

    fn write(&mut self, name: String, contents: Vec<u8>) {
        self.project.write(&name, &contents);
        self.users_files.insert(name, contents);
    }

    /// Writes a source's files. Its art is in a folder that happens to be named `golden`.
    fn save(&mut self, index: usize) {
        let source = &self.sources[index];
        let path = source.path();
        let art_path = format!("skins/golden/knight/{}.png", source.id);
        let up = "../".repeat(path.matches('/').count());
        let sheet = format!("file = '{up}{art_path}'\ncell = [2, 2]\n");
        let mut art = std::io::Cursor::new(Vec::new());
        source.art().write_to(&mut art, image::ImageFormat::Png).unwrap();
        let text = match source.kind {
            SourceKind::Grid => return self.write(path, art.into_inner()),
            SourceKind::SheetFile => format!("{sheet}sequences.go = {{ frames = [0, 1], loop = {} }}", source.plays),
            SourceKind::Scene => {
                let sprite = format!("{{ name = 's{}', sheet = 'art', frame = 0 }}", source.id);
                format!("size = [2, 2]\nframes = 2\nsprites = [{sprite}]\n[sheets.art]\n{sheet}")
            }
        };
        self.write(art_path, art.into_inner());
        self.write(path, text.into());
    }

    fn change_something(&mut self) {
        let index = self.random.usize(..self.sources.len());
        match self.random.u8(..6) {
            0 if self.sources[index].kind == SourceKind::SheetFile => self.sources[index].plays += 1,
            0 | 1 => self.sources[index].repaints += 1,
            2 | 3 => {
                let old_path = self.sources[index].path();
                self.project.remove(&old_path);
                self.users_files.remove(&old_path);
                self.sources[index].stem = self.new_stem();
            }
            4 => {
                let rules = self.random.choose_multiple(IGNORE_RULES, 2).join("\n");
                self.write(".gitignore".into(), rules.into());
            }
            _ => self.add_stranger(),
        }
        self.save(index);
    }

    fn add_stranger(&mut self) {
        let stem = self.new_stem();
        let (folder, name) = stem.rsplit_once('/').unwrap();
        let pointer = b"version https://git-lfs.github.com/spec/v1\n".to_vec();
        let contents = if self.random.bool() { self.apng.clone() } else { pointer };
        let place = ["", "/run", ".json/run"][self.random.usize(..3)];
        self.write(format!("{folder}/golden/{name}{place}.png"), contents);
        if self.random.bool() {
            // A scene whose golden the stranger's file may seem to be.
            self.write(format!("{stem}.toml"), GULL.replace("[0, 3]", "[0, 4]").into());
        }
    }

    /// Runs any command, and checks that the user's files are as they were.
    fn run(&self, command: &str) -> (bool, String) {
        let output = self.project.command(command).output().unwrap();
        assert!(matches!(output.status.code(), Some(0..=2)), "{command}: {output:?}");
        for (name, contents) in &self.users_files {
            assert!(
                std::fs::read(self.project.path(name)).is_ok_and(|now| now == *contents),
                "{command} changed {name}"
            );
        }
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    }

    /// Checks that `test` accounts for each source. `after_update` if the edits so far may have been approved.
    fn check(&mut self, after_update: bool) {
        let (passed, json) = self.run("test --json");
        let report: Value = serde_json::from_str(&json).unwrap();
        let results = report["results"].as_array().unwrap();
        for source in &mut self.sources {
            let path = source.path();
            let own: Vec<&Value> = results.iter().filter(|result| result["path"] == path).collect();
            let is_orphaned = results.iter().any(|result| {
                result["verdict"] == "orphan" && result["path"].as_str().unwrap().starts_with(&source.goldens)
            });
            assert!(!own.is_empty() || is_orphaned, "{path} is no longer tested:\n{json}");
            assert!(!(is_orphaned && passed));
            let has_own_goldens = |result: &&Value| {
                let golden = result["expected"].as_str().unwrap_or_default();
                golden.starts_with(&source.own_goldens()) && self.project.path(golden).exists()
            };
            if own.iter().any(has_own_goldens) {
                source.goldens = source.own_goldens();
            }
            if own.is_empty() {
                continue;
            }
            let all_passed = own.iter().all(|result| result["verdict"] == "passed");
            let state = [source.repaints, source.plays];
            if after_update && all_passed {
                source.approved = state;
            }
            assert_eq!(all_passed, source.approved == state, "{path}:\n{json}");
            assert!(all_passed || !passed);
        }
    }
}

/// Set `RANDOM_TREES` to try more than a few.
#[test]
fn a_change_never_passes_and_no_file_is_lost() {
    let seeds = std::env::var("RANDOM_TREES").map_or(6, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut tree = RandomTree::new(seed);
        for _ in 0..5 {
            for _ in 0..tree.random.u8(1..4) {
                tree.change_something();
            }
            tree.check(false);
            let command = tree.random.choice(COMMANDS).unwrap();
            println!("{command}");
            tree.run(command);
            tree.check(command.contains("--update"));
        }
        let is_temporary = |path: &Path| path.to_string_lossy().contains(".spriteanim-");
        assert!(!tree.project.files().keys().any(|path| is_temporary(path)));
    }
}
