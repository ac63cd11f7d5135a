//! Saves, as editors really make them.

use std::fs;

use crate::{BLUE, Folder, RED, Server, scene_of};

fn red_scene(art: &str) -> (Folder, Server) {
    let folder = Folder::new();
    let server = folder.paint(art, RED).write("a.toml", scene_of(art)).preview("a.toml");
    server.shows(RED);
    (folder, server)
}

#[test]
fn saves_by_renaming_are_seen_time_after_time() {
    let (folder, server) = red_scene("art/a.png");
    for color in [BLUE, RED, BLUE] {
        folder.rename("art/a.png", "art/a.png~").paint("art/new.png", color).rename("art/new.png", "art/a.png");
        server.shows(color);
    }
}

#[test]
fn a_half_written_file_keeps_the_last_good_picture() {
    let (folder, server) = red_scene("a.png");
    let whole = fs::read(folder.paint("blue.png", BLUE).path("blue.png")).unwrap();
    folder.write("a.png", &whole[..40]);
    server.state(|state| state["error"].as_str().is_some_and(|error| error.contains("a.png")));
    server.running.says("error");
    server.shows(RED);
    folder.write("a.png", whole);
    server.shows(BLUE);
    assert!(server.state(|_| true)["error"].is_null());
}

#[test]
fn a_missing_file_is_awaited_in_folders_that_do_not_exist_yet_and_in_any_case() {
    let folder = Folder::new();
    let server = folder.write("a.toml", scene_of("art/deep/a.png")).preview("a.toml");
    assert!(server.state(|state| state["error"].is_string())["loaded"].is_null());
    folder.paint("art/deep/A.PNG", BLUE);
    server.shows(BLUE);
}

#[test]
fn a_folder_that_is_replaced_is_still_watched() {
    let (folder, server) = red_scene("art/a.png");
    folder.paint("new/a.png", BLUE).rename("art", "old").rename("new", "art");
    server.shows(BLUE);
    folder.paint("art/a.png", RED);
    server.shows(RED);
    fs::remove_dir_all(folder.path("art")).unwrap();
    folder.paint("art/a.png", BLUE);
    server.shows(BLUE);
}

#[test]
fn a_folder_further_up_that_is_replaced_is_seen() {
    let (folder, server) = red_scene("art/deep/a.png");
    folder.paint("new/deep/a.png", BLUE).rename("art", "old").rename("new", "art");
    server.shows(BLUE);
}

#[test]
#[cfg(unix)]
fn a_link_is_followed() {
    let folder = Folder::new();
    folder.paint("elsewhere/a.png", RED).write("here/a.toml", scene_of("link.png"));
    std::os::unix::fs::symlink("../elsewhere/a.png", folder.path("here/link.png")).unwrap();
    let server = folder.preview("here/a.toml");
    server.shows(RED);
    folder.paint("elsewhere/a.png", BLUE);
    server.shows(BLUE);
}

#[test]
fn frames_come_and_go_in_a_glob() {
    let folder = Folder::new();
    let server = folder.paint("run/f2.png", RED).paint("run/f3.png", RED).preview("run/f*.png");
    server.shows(RED);
    folder.paint("run/f1.png", BLUE);
    server.shows(BLUE);
    fs::remove_file(folder.path("run/f1.png")).unwrap();
    server.shows(RED);
}

#[test]
fn only_the_files_of_the_last_load_are_watched() {
    let folder = Folder::new();
    let server = folder.paint("a.png", RED).paint("b.png", BLUE).write("a.toml", scene_of("a.png")).preview("a.toml");
    server.running.says("loaded");
    folder.write("new.toml", scene_of("b.png")).rename("new.toml", "a.toml");
    server.running.says("reloaded");
    server.shows(BLUE);
    folder.paint("a.png", BLUE).write("notes.txt", "unrelated");
    server.running.says_no_more();
}
