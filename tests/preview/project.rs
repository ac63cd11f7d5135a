//! A folder, and a path in place of a command.

use std::fs;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::{BLUE, Folder, RED, eventually, scene_of};

fn width_of(state: &Value) -> &Value {
    &state["loaded"]["clips"][0]["width"]
}

fn scene_of_width(width: usize) -> String {
    format!("size = [{width}, 2]\nframes = 2\nsprites = []")
}

#[test]
fn a_path_alone_opens_the_preview_and_a_mistyped_command_gets_advice() {
    let folder = Folder::new();
    folder.paint("tests/a.png", RED).write("a.toml", scene_of("tests/a.png"));
    for line in ["a.toml --no-open", "--threads 1 tests --no-open", "tests/*.png --no-open"] {
        folder.serve(line).shows(RED);
    }
    for (line, advice) in [
        ("rendr a.toml", "'render'"),
        ("rendr", "'render'"),
        ("tests a.toml", "'test'"),
        ("b.toml --no-open", "cannot read b.toml"),
        ("", "Usage:"),
    ] {
        let refusal = folder.refusal(line);
        assert!(refusal.contains(advice), "{line}: {refusal}");
    }
}

#[test]
fn a_folder_of_frames_plays_as_one_sheet_whatever_else_it_holds() {
    let folder = Folder::new();
    folder.paint("run/1.png", RED).paint("run/2.png", BLUE).write("run/notes.txt", "fast");
    let server = folder.preview("run");
    assert!(server.state(|_| true)["listing"].is_null());
    assert_eq!(server.frame("picture", 0, 1).1[..4], BLUE);

    folder.write("run/old/a.toml", scene_of_width(3));
    server.state(|state| state["listing"].is_number());
    assert_eq!(server.names()[0], "run/");
    assert_eq!(server.frame("picture", 0, 1).1[..4], BLUE);
}

#[test]
fn images_alone_are_listed_if_they_are_unlike_or_if_that_is_asked_for() {
    let folder = Folder::new();
    folder.paint("art/cat.png", RED).paint("art/dog.png", BLUE);
    assert!(folder.preview("art").names().is_empty());
    assert_eq!(folder.preview("art --recursive").names(), ["cat.png", "dog.png"]);
    folder.image("art/dog.png", &RgbaImage::from_pixel(5, 3, Rgba(RED)));
    assert_eq!(folder.preview("art/").names(), ["art/", "cat.png", "dog.png"]);
}

#[test]
fn an_entry_is_loaded_when_it_is_chosen_and_fails_alone() {
    let folder = Folder::new();
    folder.paint("icon.png", RED).write("a/good.toml", scene_of_width(3)).write("a/bad.toml", "sprites = [");
    let server = folder.write("secret.txt", "kept").preview(".");
    assert_eq!(server.names(), ["a/bad.toml", "a/good.toml", "icon.png"]);
    server.running.says("found 3 inputs");
    server.running.says_no_more();

    assert!(server.entry("a/bad.toml", |_| true)["error"].as_str().unwrap().contains("bad.toml:1"));
    let good = server.entry("a/good.toml", |_| true);
    assert_eq!((width_of(&good), &good["error"]), (&json!(3), &Value::Null));

    assert!(server.json("/state/0/3")["loaded"].is_null());
    for path in ["/state/0/icon.png", "/entries/0", "/icon.png", "/secret.txt"] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
    assert_eq!(server.ask("GET /entries", "Host: other.example\r\n").status, 403);
}

#[test]
fn files_come_and_go_and_the_others_keep_their_numbers() {
    let folder = Folder::new();
    let server = folder.preview(".");
    assert!(server.names().is_empty());
    folder.write("m/deep/m.toml", scene_of_width(3));
    eventually(|| server.names() == ["m/deep/m.toml"]);
    let number = format!("/{}", server.entry("m/deep/m.toml", |_| true)["entry"]);

    // An editor makes an empty file, which only a later save turns into a scene.
    folder.write("m/a.toml", "").paint("z/z.png", RED);
    eventually(|| server.names() == ["m/deep/m.toml", "z/z.png"]);
    std::thread::sleep(crate::LULL);
    folder.write("m/a.toml", scene_of_width(1));
    eventually(|| server.names().len() == 3);
    folder.write("m/deep/m.toml", scene_of_width(4));
    let revision = server.state_at(&number, |state| width_of(state) == 4)["loaded"]["revision"].clone();

    fs::remove_dir_all(folder.path("m/deep")).unwrap();
    server.state_at(&number, |state| state["loaded"].is_null());
    assert_eq!(server.get(&format!("/picture/{revision}/0/0")).status, 410);
}

#[test]
fn only_the_entries_that_were_chosen_last_stay_loaded() {
    let folder = Folder::new();
    for width in 1..=9 {
        folder.write(&format!("{width}.toml"), scene_of_width(width));
    }
    let server = folder.preview(". --threads 1");
    let states: Vec<Value> = (1..=9).map(|width| server.entry(&format!("{width}.toml"), |_| true)).collect();
    let status = |state: &Value| server.get(&format!("/picture/{}/0/0", state["loaded"]["revision"])).status;
    assert_eq!([&states[0], &states[7], &states[8]].map(status), [410, 200, 200]);
    assert_eq!(width_of(&server.entry("1.toml", |_| true)), 1);
}
