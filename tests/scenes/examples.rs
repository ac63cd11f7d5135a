//! The example scenes, and every TOML block in the README and the docs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use spriteanim::{Animation, Scene, View};

use crate::stage::*;

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

fn text_of(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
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
    for page in [files_in("", "md"), files_in("docs", "md")].concat() {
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
