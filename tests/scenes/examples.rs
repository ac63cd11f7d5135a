//! The example scenes, and the manual's TOML blocks, links, keys and options.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use spriteanim::{Animation, Scene, View, scene_schema};

use crate::stage::*;

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

fn text_of(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// The README, the other pages beside it, and those in `docs/`.
fn pages() -> Vec<PathBuf> {
    [files_in("", "md"), files_in("docs", "md")].concat()
}

/// The text of all the pages in `docs/`.
fn manual() -> String {
    files_in("docs", "md").iter().map(|page| text_of(page)).collect()
}

fn example(name: &str) -> Scene {
    Scene::open(repository().join(format!("scenes/{name}.toml"))).unwrap()
}

/// Renders a scene to a GIF, and says whether its colours are exact.
fn render(scene: &Scene) -> bool {
    let animation = Animation::of_scene(scene, &View { zoom: Some(1), ..View::default() }).unwrap();
    animation.save(Folder::new().path("out.gif")).unwrap().exact
}

/// The contents of each fenced `toml` block, without the fence's indentation.
fn toml_blocks(markdown: &str) -> Vec<String> {
    let (mut lines, mut blocks) = (markdown.lines(), Vec::new());
    while let Some(fence) = lines.find(|line| line.trim_start().starts_with("```toml")) {
        let indent = &fence[..fence.len() - fence.trim_start().len()];
        let inside = lines.by_ref().take_while(|line| line.trim() != "```");
        blocks.push(inside.map(|line| format!("{}\n", line.strip_prefix(indent).unwrap_or(line))).collect());
    }
    blocks
}

#[test]
fn every_example_renders_with_exact_colours_and_no_lints() {
    for path in files_in("scenes", "toml") {
        let scene = Scene::open(&path).unwrap();
        assert!(render(&scene) && scene.lint().unwrap().is_empty(), "{path:?}");
    }
}

#[test]
fn the_looping_examples_are_seamless() {
    for scene in ["birds", "city", "walk", "rain", "layers"].map(example) {
        assert_eq!(scene.loop_breaks(scene.frames().unwrap()).unwrap(), [], "{scene:?}");
    }
}

#[test]
fn the_quest_plays_to_its_end() {
    let scene = example("quest");
    let frames = scene.frames().unwrap();
    let story = |name| {
        let mut sequences = track(&scene, name, frames, |sprite| sprite.sequence.unwrap().to_owned());
        let survives = sequences.len() == frames;
        sequences.dedup();
        (sequences.join(" "), survives)
    };
    assert_eq!(story("hero"), ("walk attack idle walk idle".into(), true));
    assert_eq!(story("slime"), ("idle die".into(), false));
    assert_eq!(track(&scene, "score#0", frames, |_| ()).len(), 31, "a second of score ends the shot");
}

#[test]
fn every_toml_block_in_the_docs_is_a_scene_that_renders_or_part_of_an_example() {
    let examples: Vec<String> = ["scenes", "scenes/art"]
        .iter()
        .flat_map(|folder| files_in(folder, "toml"))
        .map(|path| text_of(&path))
        .collect();
    let mut checked = 0;
    for page in pages() {
        for block in toml_blocks(&text_of(&page)) {
            let is_manifest = block.lines().any(|line| line == "[dependencies]" || line.starts_with("spriteanim ="));
            let mut top_level = block.lines().take_while(|line| !line.starts_with('['));
            if top_level.any(|line| line.starts_with("size =")) {
                let scene = Scene::parse(&block, repository().join("scenes/docs.toml"));
                render(&scene.unwrap_or_else(|error| panic!("{page:?}: {error}")));
            } else if !is_manifest {
                assert!(examples.iter().any(|example| example.contains(&block)), "{page:?}: in no example:\n{block}");
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(markdown: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    for heading in markdown.lines().filter(|line| line.starts_with('#')) {
        let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || letter == '-' || letter == '_');
        anchors.push(anchor);
    }
    anchors
}

#[test]
fn every_link_between_pages_reaches_its_heading() {
    let mut checked = 0;
    for page in pages() {
        for after_label in text_of(&page).split("](").skip(1) {
            let (link, _) = after_label.split_once(')').unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            // The crate's package has all of `docs/*.md`, but not the pictures or the other folders' pages.
            let is_in_docs = target.parent().unwrap().ends_with("docs");
            if !is_in_docs || target.extension().is_none_or(|extension| extension != "md") {
                continue;
            }
            assert!(target.exists(), "{page:?}: {link}");
            assert!(anchor.is_empty() || anchors(&text_of(&target)).contains(&anchor.into()), "{page:?}: {link}");
            checked += 1;
        }
    }
    assert!(checked > 0);
}

/// Adds the name of every property that a JSON Schema declares, at any depth.
fn collect_keys(schema: &Value, keys: &mut Vec<String>) {
    if let Some(properties) = schema["properties"].as_object() {
        keys.extend(properties.keys().cloned());
    }
    let children = match schema {
        Value::Object(object) => object.values().collect(),
        Value::Array(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    for child in children {
        collect_keys(child, keys);
    }
}

#[test]
fn the_manual_names_every_key_of_a_scene() {
    let mut keys = Vec::new();
    collect_keys(&serde_json::from_str(&scene_schema()).unwrap(), &mut keys);
    assert!(keys.contains(&"velocity".into()));

    let manual = manual();
    keys.retain(|key| !manual.contains(&format!("`{key}`")) && !manual.contains(&format!("{key} = ")));
    assert!(keys.is_empty(), "not in the manual: {keys:?}");
}

#[test]
#[cfg(feature = "cli")]
fn the_manual_names_every_option() {
    let manual = manual();
    for command in ["render", "preview", "test", "diff", "trace", "info", "check", "init", "schema"] {
        let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_spriteanim"));
        let help = String::from_utf8(program.args([command, "--help"]).output().unwrap().stdout).unwrap();
        let words = help.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
        let mut options: Vec<&str> = words.filter(|word| word.starts_with("--")).collect();
        assert!(options.contains(&"--help"));

        options.retain(|option| !manual.contains(option));
        assert!(options.is_empty(), "{command}: not in the manual: {options:?}");
    }
}
