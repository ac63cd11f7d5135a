//! Wildcards that no shell has expanded.

use std::process::{Command, Output};

use super::{Folder, SCENE, assert_has, said};

fn run(folder: &Folder, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spriteanim"));
    command.current_dir(folder.path("")).args(arguments.split(' ')).output().unwrap()
}

fn paint(folder: &Folder, name: &str, red: u8) {
    folder.write(name, "");
    image::RgbaImage::from_pixel(1, 1, image::Rgba([red, 0, 0, 255])).save(folder.path(name)).unwrap();
}

#[test]
fn each_match_is_an_input() {
    let folder = Folder::new();
    folder.write("LOUD.TOML", SCENE);
    folder.write(".hidden.toml", "not a scene");
    folder.write("layers.ase", include_bytes!("layers.aseprite"));
    folder.render("*.toml *.ase -o out/{name}.gif");
    assert_eq!(folder.files("out"), ["LOUD.gif", "layers.gif", "scene.gif"]);

    // Animations are not frames.
    folder.render("out/*.gif -o again/{name}.webp");
    assert_eq!(folder.files("again"), ["LOUD.webp", "layers.webp", "scene.webp"]);
}

#[test]
fn folders_may_have_wildcards() {
    let folder = Folder::new();
    folder.atlas("art/10/hero", [100; 3], &["ten"]);
    folder.atlas("art/9/hero", [100; 3], &["nine"]);
    folder.atlas("art/9/old/hero", [100; 3], &["old"]);
    folder.write("art/empty/notes.txt", "");
    folder.write("art/notes.txt", "");
    folder.render("art/*/hero.json -o order/{name}-{sequence}.gif -o order/{name}.gif");
    assert_eq!(folder.files("order"), ["hero-json-ten.gif", "hero-json.gif", "hero-nine.gif", "hero.gif"]);
    folder.render("**/**/*.json -o any/{sequence}.gif");
    assert_eq!(folder.files("any"), ["nine.gif", "old.gif", "ten.gif"]);
    folder.render("art/[0-9]*/ --recursive -o searched/{sequence}.gif");
    assert_eq!(folder.files("searched"), ["nine.gif", "old.gif", "ten.gif"]);
}

#[test]
fn a_glob_of_images_is_one_sheet_in_each_folder() {
    let folder = Folder::new();
    for (name, red) in [("fox/run_1.png", 1), ("fox/run_2.png", 2), ("hen/run_1.png", 3)] {
        paint(&folder, name, red);
    }
    folder.write("fox/run_notes.txt", "");
    for pattern in ["fox/run_*.png", "fox/run_*", "fox/*", "f*/run_?.png", "f*/run_%d.png"] {
        assert_eq!(folder.stdout(&format!("{pattern} -o - --format rgba")), [1, 0, 0, 255, 2, 0, 0, 255], "{pattern}");
    }
    assert_has(&said(run(&folder, "check */run_*.png"), 0), "checked 2 inputs");
}

#[test]
fn a_name_that_exists_is_no_pattern() {
    let folder = Folder::new();
    for name in ["a[1].toml", "a1.toml", "old[2]/b.toml", "old2/c.toml"] {
        folder.write(name, SCENE);
    }
    folder.render("a[1].toml old[2]/*.toml -o out/{name}.gif");
    assert_eq!(folder.files("out"), ["a[1].gif", "b.gif"]);
}

#[test]
fn no_match_is_an_error_and_nothing_is_written() {
    let folder = Folder::new();
    paint(&folder, "walk_1.png", 1);
    for pattern in ["*.ase", "absent/*.toml", "*/scene.toml", "*/*.png"] {
        folder.refuse(&format!("scene.toml {pattern}"), "nothing matches this pattern");
        folder.refuse(pattern, pattern);
    }
    folder.refuse("run_*.png", "the folder has walk_1.png");
    folder.refuse("a[.toml", "unclosed");
}

#[test]
fn every_command_expands_its_inputs() {
    let folder = Folder::new();
    folder.write("other.toml", SCENE);
    assert_has(&said(run(&folder, "check *.toml"), 0), "checked 2 inputs");
    said(run(&folder, "test *.toml --update"), 0);
    assert!(folder.path("golden/other.png").is_file() && folder.path("golden/scene.png").is_file());
    said(run(&folder, "diff s*.toml o*.toml"), 0);
    for command in ["info", "trace"] {
        let output = run(&folder, &format!("{command} s*.toml"));
        assert_eq!(output.stdout, run(&folder, &format!("{command} scene.toml")).stdout);
        said(output, 0);
    }
    for command in ["info", "trace", "init", "diff scene.toml", "preview --no-open"] {
        assert_has(&said(run(&folder, &format!("{command} *.toml")), 2), "matches 2 inputs");
    }
}
