//! Folders and globs of frames.

use std::fs;

use gif::DisposalMethod::Keep;

use crate::{Folder, animated, assert_refused, cycles, drawings, open_path, png};

fn folder(frames: &[(&str, &str)]) -> Folder {
    let folder = Folder::empty();
    for (name, text) in frames {
        folder.write(name, png(text));
    }
    folder
}

#[test]
fn frames_of_any_size_come_in_natural_order() {
    let folder = folder(&[("10.png", "b/b"), ("2.PNG", "gg"), ("1.png", "r"), ("._1.png", "w"), ("notes.txt", "w")]);
    fs::create_dir(folder.path("old.png")).unwrap();
    let sheet = open_path(folder.root()).unwrap();
    assert_eq!(drawings(&sheet), ["r", "gg", "b/b"]);
    assert_eq!((sheet.cells()[2].name.as_str(), cycles(&sheet)), ("10", vec!["default [0, 1, 2]".into()]));
}

#[test]
fn numbered_names_make_sequences() {
    let folder = folder(&[("walk0.png", "r"), ("walk1.png", "g"), ("run_01.png", "b"), ("run_02.png", "w")]);
    assert_eq!(cycles(&open_path(folder.root()).unwrap()), ["run [0, 1]", "walk [2, 3]"]);
}

#[test]
fn a_glob_ignores_letter_case_and_yields_to_a_real_name() {
    let folder = folder(&[("Été_2.PNG", "g"), ("été_1.png", "r"), ("a[1].png", "w"), ("a1.png", "b")]);
    let found = |name| drawings(&open_path(&folder.path(name)).unwrap());
    assert_eq!(found("ÉTÉ_*.png"), ["r", "g"]);
    assert_eq!(found("a[1].png"), ["w"]);
    assert_eq!(found("a[12].png"), ["b"]);
    assert_refused(open_path(&folder.path("run_*.png")), "the folder has a1.png");
    assert_refused(open_path(&folder.path("*/*.png")), "only the last part");
}

#[test]
fn a_preview_beside_the_frames_is_left_out_aloud() {
    let folder = folder(&[]);
    assert_refused(open_path(folder.root()), "no images");
    fs::write(folder.path("all.gif"), animated::gif([1, 1], true, &[(0, "w", 9, Keep); 2])).unwrap();
    assert_refused(open_path(folder.root()), "animations, not frames");
    folder.write("1.png", png("r"));
    let sheet = open_path(folder.root()).unwrap();
    assert_eq!((drawings(&sheet), sheet.notes()[0].contains("all.gif")), (vec!["r".into()], true));
}

#[test]
fn a_broken_frame_is_named() {
    let folder = folder(&[("1.png", "r")]);
    folder.write("2.png", &png("g")[..40]);
    assert_refused(open_path(folder.root()), "2.png");
}

#[test]
fn a_pattern_takes_just_its_own_numbers() {
    let folder = folder(&[("run_10.png", "b"), ("Run_09.PNG", "g"), ("run_left_1.png", "w"), ("run_.png", "w")]);
    let sheet = open_path(&folder.path("run_%d.png")).unwrap();
    assert_eq!((drawings(&sheet), cycles(&sheet)), (vec!["g".into(), "b".into()], vec!["run [0, 1]".into()]));
    assert_refused(open_path(&folder.path("walk_%d.png")), "no image matches");
}

#[test]
fn a_folder_of_strips_has_a_sequence_for_each() {
    let folder = folder(&[("idle_strip2.png", "rg"), ("run_strip3.png", "bwr")]);
    let sheet = open_path(folder.root()).unwrap();
    assert_eq!(drawings(&sheet), ["r", "g", "b", "w", "r"]);
    assert_eq!(cycles(&sheet), ["idle_strip2 [0, 1]", "run_strip3 [2, 3, 4]"]);

    // A sheet file, like a scene, keeps one cell for each image.
    folder.write("all.sheet.toml", "file = '.'");
    assert_eq!(drawings(&open_path(&folder.path("all.sheet.toml")).unwrap()), ["rg", "bwr"]);
}
