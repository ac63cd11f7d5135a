//! Every machine writes the same bytes: those whose checksums are in `same_everywhere/checksums.txt`.
//!
//! After a change that is meant to alter them, run `UPDATE_CHECKSUMS=1 cargo test --test same_everywhere`.
//!
//! `SPRITEANIM_COMMAND` names another build to check, with its emulator if it needs one, as in `.ci/portability`.

#[path = "common/folder.rs"]
mod folder;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::folder::Folder;

const CHECKSUMS: &str = "tests/same_everywhere/checksums.txt";

/// Runs the program, and gives its standard output.
fn run(arguments: impl FnOnce(&mut Command) -> &mut Command) -> Vec<u8> {
    let other = env::var("SPRITEANIM_COMMAND").unwrap_or_default();
    let mut words = other.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or(env!("CARGO_BIN_EXE_spriteanim")));
    let output = arguments(command.args(words)).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The files of a folder that have this extension, in order.
fn files_in(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    paths.sort();
    paths
}

/// The name and bytes of each output of a scene, rendered with the options in `view`.
fn outputs(scene: &Path, view: &[&str]) -> Vec<(&'static str, Vec<u8>)> {
    let folder = Folder::empty();
    let render = |names: &[&str], options: &[&str]| {
        let outputs = names.iter().flat_map(|name| ["-o".into(), folder.path(name)]);
        run(|command| command.arg("render").arg(scene).args(view).args(options).args(outputs))
    };
    render(&["plain.gif", "animated.png", "lossless.webp", "frames/"], &[]);
    render(&["dithered.gif"], &["--dither"]);

    let read = |name| (name, folder.read(name));
    let frames = files_in(folder.path("frames"), "png");
    vec![
        ("trace", run(|command| command.arg("trace").arg(scene))),
        ("pixels", render(&[], &["--format", "rgba", "-o", "-"])),
        ("frames", frames.iter().flat_map(|path| fs::read(path).unwrap()).collect()),
        read("plain.gif"),
        read("dithered.gif"),
        read("animated.png"),
        read("lossless.webp"),
    ]
}

#[test]
fn outputs_have_the_recorded_checksums() {
    let mut lines = Vec::new();
    // A little of each example is all that an emulator has time for.
    for (folder, view) in [("scenes", &["--range", "10-12", "--zoom", "1"][..]), ("tests/same_everywhere", &[])] {
        for scene in files_in(folder, "toml") {
            let stem = scene.file_stem().unwrap().display();
            for (name, bytes) in outputs(&scene, view) {
                lines.push(format!("{stem} {name}: {} bytes, CRC {:08x}", bytes.len(), crc32fast::hash(&bytes)));
            }
        }
    }
    if env::var_os("UPDATE_CHECKSUMS").is_some() {
        fs::write(CHECKSUMS, lines.join("\n") + "\n").unwrap();
    }

    let recorded = fs::read_to_string(CHECKSUMS).unwrap();
    let changed: Vec<_> = lines.iter().filter(|line| !recorded.lines().any(|known| known == *line)).collect();
    let hint = "if that is meant, run `UPDATE_CHECKSUMS=1 cargo test --test same_everywhere`";
    assert!(changed.is_empty(), "these are not in {CHECKSUMS}; {hint}: {changed:#?}");
    assert_eq!(lines.len(), recorded.lines().count(), "{CHECKSUMS} lists outputs that are gone; {hint}");
}
