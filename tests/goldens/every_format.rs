//! Every format works in every command, and no change that `render` shows passes a test or a diff.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::Stdio,
};

use fastrand::Rng;
use rayon::prelude::*;
use spriteanim::app::InputFormat;

use crate::{
    Project,
    samples::{Sample, sample},
};

/// How many of the digits in each text are changed, one at a time.
const DIGIT_EDITS: usize = 4;

/// What is done to one file.
#[derive(Debug)]
enum Edit {
    Delete,
    /// Puts a letter before its name. A frame gets the last number instead, which reorders its animation.
    Rename,
    /// Changes the pixel that is so many eighths of the way across an image.
    Paint(u32),
    /// Changes the digit at this place.
    Digit(usize),
}

/// A sample in `new/`, with its goldens and in Git, and a copy of it in `old/`.
fn project(sample: &Sample) -> Project {
    let project = Project::new();
    for (name, contents) in &sample.files {
        project.write(&format!("old/{name}"), contents).write(&format!("new/{name}"), contents);
    }
    project.command("test new --recursive --update").output().unwrap();
    project.git(&["init", "--quiet"]).commit();
    project
}

/// The files that `render` writes of an input: each sequence, and all its cells. There are none if it fails.
fn rendered(project: &Project, input: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let out = Project::new();
    let outputs = ["each/{sequence}.apng", "all.apng"].map(|name| out.path(name));
    let mut render = project.command(&format!("render new/{input}"));
    render.arg("-o").arg(&outputs[0]).arg("-o").arg(&outputs[1]).output().unwrap();
    let read = |path: PathBuf| (path.strip_prefix(out.root()).unwrap().into(), std::fs::read(&path).unwrap());
    out.files().into_keys().map(read).collect()
}

fn edits(name: &str, contents: &[u8], random: &mut Rng) -> Vec<Edit> {
    let mut edits = vec![Edit::Delete, Edit::Rename];
    if name.ends_with(".png") {
        edits.extend([1, 7].map(Edit::Paint));
    } else {
        let digits = (0..contents.len()).filter(|&at| contents[at].is_ascii_digit());
        edits.extend(random.choose_multiple(digits, DIGIT_EDITS).into_iter().map(Edit::Digit));
    }
    edits
}

/// Makes an edit, and gives the name that the file then has.
fn apply(edit: &Edit, project: &Project, name: &str) -> String {
    let path = format!("new/{name}");
    match *edit {
        Edit::Delete => _ = project.remove(&path),
        Edit::Rename => {
            let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
            let is_frame = matches!(file, "run_1.png" | "run_2.png" | "run_3.png");
            let renamed = if is_frame { "run_4.png".into() } else { format!("{folder}x{file}") };
            project.rename(&path, &format!("new/{renamed}"));
            return renamed;
        }
        Edit::Paint(eighths) => {
            let (width, _) = image::image_dimensions(project.path(&path)).unwrap();
            project.paint(&path, (width * eighths / 8, 2), [255, 0, 255, 255]);
        }
        Edit::Digit(at) => {
            let mut bytes = project.read(&path);
            bytes[at] = b'0' + (bytes[at] - b'0' + 1) % 10;
            project.write(&path, bytes);
        }
    }
    name.into()
}

/// Checks each edit of each file of a sample, and counts those that had to be seen.
fn check_edits(format: InputFormat) -> usize {
    let sample = sample(format);
    let project = project(&sample);
    let before = sample.input.map(|input| rendered(&project, input));
    let mut random = Rng::with_seed(format as u64);
    let mut seen = 0;
    // The other files of a part's sample are edited in the sample of the input that reads it.
    let is_part = sample.input.is_some_and(|input| input != sample.name);
    for (name, contents) in sample.files.iter().filter(|(name, _)| !is_part || name == sample.name) {
        for edit in edits(name, contents, &mut random) {
            let new_name = apply(&edit, &project, name);
            let after = sample.input.map(|input| rendered(&project, if input == name { &new_name } else { input }));
            // The outputs of a renamed input may be called after it.
            let is_renamed_input = matches!(edit, Edit::Rename) && sample.name == name && !is_part;
            let pictures =
                |files: &Option<BTreeMap<_, Vec<u8>>>| files.clone().map(|files| Vec::from_iter(files.into_values()));
            let shows = if is_renamed_input { pictures(&before) != pictures(&after) } else { before != after };
            let is_art = matches!(edit, Edit::Paint(_)) || (sample.input.is_none() && !is_renamed_input);
            let mut commands = vec!["diff old new --recursive", "diff --git HEAD"];
            commands.extend(sample.input.map(|_| "test new --recursive"));
            for command in commands.into_iter().filter(|_| shows || is_art) {
                let output = project.command(command).output().unwrap();
                assert!(!output.status.success(), "{format:?}: `{command}` passes after {edit:?} of {name}");
            }
            seen += usize::from(shows || is_art);
            if new_name != *name {
                project.remove(&format!("new/{new_name}"));
            }
            project.write(&format!("new/{name}"), contents);
        }
    }
    seen
}

#[test]
fn no_change_that_a_render_shows_passes() {
    InputFormat::ALL.par_iter().for_each(|&format| assert!(check_edits(format) > 0, "{format:?}"));
}

/// Whether the preview loads an input.
fn previews(project: &Project, input: &str) -> bool {
    let mut command = project.command(&format!("preview new/{input} --no-open"));
    let mut preview = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(preview.stderr.take().unwrap()).lines().map(Result::unwrap);
    let verdict = lines.find(|line| line.starts_with("loaded") || line.starts_with("error"));
    preview.kill().unwrap();
    preview.wait().unwrap();
    verdict.is_some_and(|line| line.starts_with("loaded"))
}

#[test]
fn every_command_takes_every_format_or_says_why_not() {
    InputFormat::ALL.par_iter().for_each(|&format| {
        let sample = sample(format);
        let project = project(&sample);
        project.run("diff old new --recursive", 0);
        project.run("diff --git HEAD", 0);
        let Some(input) = sample.input else {
            let name = format!("new/{}", sample.name);
            for command in ["render", "info", "check", "init"] {
                project.run(&format!("{command} {name}"), 2).says(format.name());
            }
            let untested = &project.run("test new --recursive --json", 1).json()["untested"];
            return assert_eq!(*untested, serde_json::json!([{ "path": name, "reason": "not-drawn" }]));
        };
        assert!(!rendered(&project, input).is_empty() && previews(&project, input), "{format:?}");
        project.run(&format!("info new/{input}"), 0);
        project.run(&format!("diff old/{input} new/{input}"), 0);
        let checked = project.command("check new --recursive").output().unwrap();
        assert_ne!(checked.status.code(), Some(2), "{format:?}");
        project.run("render new --recursive --report gallery.html", 0);
        assert!(
            project.text("gallery.html").replace("<wbr>", "").contains(input.rsplit('/').next().unwrap()),
            "{format:?}"
        );
        let tested = project.run("test new --recursive --json", 0).json();
        assert_eq!(tested["untested"], serde_json::json!([]), "{format:?}");
        assert!(tested["results"].as_array().unwrap().iter().any(|result| result["path"] == format!("new/{input}")));
    });
}
