//! `render --watch`.

use std::fs;

use crate::{BLUE, Folder, RED, eventually, scene_of};

#[test]
fn outputs_follow_saves_and_outlast_errors() {
    let folder = Folder::new();
    folder.paint("a.png", RED).write("a.toml", scene_of("a.png"));
    let watching = folder.start("render a.toml -o out.rgba --watch");
    let holds =
        |color: [u8; 4]| eventually(|| fs::read(folder.path("out.rgba")).is_ok_and(|it| it.starts_with(&color)));
    holds(RED);
    folder.paint("a.png", BLUE);
    holds(BLUE);
    folder.write("a.toml", "size = [");
    watching.says("a.toml:1:");
    holds(BLUE);
    folder.paint("b.png", RED).write("a.toml", scene_of("b.png"));
    holds(RED);
}

#[test]
fn its_own_outputs_in_a_watched_folder_do_not_start_it_again() {
    for arguments in ["f*.png -o out.gif -o out.rgba -o made/deep/", ". --recursive -o {name}.gif -o {name}_%d.png"] {
        let folder = Folder::new();
        folder.paint("f1.png", RED).paint("f2.png", BLUE);
        let watching = folder.start(&format!("render {arguments} --watch"));
        watching.says("watching");
        watching.says_no_more();
        folder.paint(".new.png", BLUE).rename(".new.png", "f1.png");
        watching.says("watching");
        watching.says_no_more();
    }
}

#[test]
fn a_search_finds_inputs_that_arrive_later() {
    let folder = Folder::new();
    let watching = folder.paint("art/a.png", RED).start("render art --recursive -o out/{path}.gif --watch");
    watching.says("watching");
    for name in ["new/b", "new/c"] {
        folder.paint(&format!("art/{name}.png"), BLUE);
        eventually(|| folder.path(&format!("out/{name}.gif")).exists());
    }
}

#[test]
fn each_sequence_of_a_search_follows_saves() {
    let folder = Folder::new();
    let keys = |sequence: &str| format!("file = 'a.png'\ncell = 1\nsequences.{sequence}.frames = '0-3'");
    folder.paint("art/a.png", RED).write("art/hero.sheet.toml", keys("walk"));
    let watching = folder.start("render art/ --recursive -o previews/{path}/{sequence}.gif --watch");
    watching.says("watching");
    assert_eq!(
        fs::read(folder.path("previews/hero/walk.gif")).unwrap(),
        folder.output("render art/hero.sheet.toml --sequence walk -o - --format gif")
    );
    folder.write("art/hero.sheet.toml", keys("run"));
    eventually(|| folder.path("previews/hero/run.gif").exists());
}

#[test]
fn the_output_of_another_render_is_an_input_like_any_other() {
    let folder = Folder::new();
    folder.paint("a.png", RED).output("render a.png -o between.gif");
    let watching = folder.start("render between.gif -o out.rgba --watch");
    watching.says("watching");
    folder.paint("a.png", BLUE).output("render a.png -o between.gif");
    eventually(|| fs::read(folder.path("out.rgba")).unwrap().starts_with(&BLUE));
}

#[test]
fn standard_output_cannot_be_written_again() {
    let refusal = Folder::new().paint("a.png", RED).refusal("render a.png -o - --format gif --watch");
    assert!(refusal.contains("name a file"), "{refusal}");
}
