//! Other people's real files, with the right answers where there are any.

use std::{
    fs,
    path::{Path, PathBuf},
};

use image::RgbaImage;
use spriteanim::{ColorKey, Files, Sheet, SheetOptions};

use crate::{lints, names, open, pictures};

const KINDS: [&str; 6] =
    ["aseprite-json", "cocos-plist", "godot-spriteframes", "libgdx-atlas", "sparrow-xml", "texturepacker-json"];

fn corpus(path: &str) -> PathBuf {
    let folder = std::env::var_os("SPRITEANIM_CORPUS").expect("set SPRITEANIM_CORPUS to the folder of artists' files");
    Path::new(&folder).join(path)
}

fn case(path: &str) -> Vec<RgbaImage> {
    pictures(&open(&corpus(path)).unwrap())
}

fn descriptors(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_descriptor = |path: &PathBuf| {
        ["json", "xml", "plist", "atlas", "pack", "txt", "tres", "tscn"]
            .iter()
            .any(|known| path.extension().unwrap() == *known)
    };
    let inside = |path: PathBuf| {
        if path.is_dir() { descriptors(&path) } else { Vec::from_iter(Some(path).filter(is_descriptor)) }
    };
    entries.flat_map(inside).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn every_atlas_opens_and_is_free_of_lints() {
    let paths: Vec<_> = KINDS.iter().flat_map(|kind| descriptors(&corpus(kind))).collect();
    assert!(paths.len() >= 42);
    let found = paths.iter().map(|path| (path, lints(&open(path).unwrap()))).filter(|(_, found)| !found.is_empty());
    assert_eq!(found.collect::<Vec<_>>(), []);
}

#[test]
#[ignore = "needs the corpus"]
fn packs_of_the_same_frames_agree() {
    let json = case("texturepacker-json/korge-rotated/atlas-test.json");
    assert_eq!(json.len(), 7);
    assert!(json == case("sparrow-xml/korge-rotated/atlas-test.xml"));
    assert!(json == case("libgdx-atlas/korge-rotated/atlas-test-spine.atlas.txt"));
    let upright = case("cocos-plist/untp-format1/v1.plist");
    assert_eq!(upright.len(), 20);
    assert!(upright == case("cocos-plist/untp-format2/v2.plist"));
    let format_3 = case("cocos-plist/untp-format3/v3.plist");
    assert!(upright.iter().zip(&format_3).filter(|(a, b)| a == b).count() >= 18);
}

#[test]
#[ignore = "needs the corpus"]
fn dark_matter_equals_its_originals() {
    let sheet = open(&corpus("libgdx-atlas/dark-matter/graphics.atlas")).unwrap();
    assert_eq!(sheet.cells().len(), 84);
    for (name, ours) in names(&sheet).into_iter().zip(pictures(&sheet)) {
        let file = name.strip_prefix("dark_matter_").map_or(name.into(), |number| format!("dark_matter_{number:0>2}"));
        let mut original =
            image::open(corpus(&format!("libgdx-atlas/dark-matter/expected/{file}.png"))).unwrap().into_rgba8();
        for pixel in original.pixels_mut().filter(|pixel| pixel[3] == 0) {
            pixel.0 = [0; 4];
        }
        assert!(ours == original, "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn grids_have_only_their_own_faults_with_the_right_cell() {
    let cell = |size: &str| SheetOptions { cell: size.parse().ok(), ..SheetOptions::default() };
    let keyed = |key: &str, options| SheetOptions { color_key: key.parse::<ColorKey>().ok(), ..options };
    let spaced = |margin: &str, spacing: &str, options| SheetOptions {
        margin: margin.parse().ok(),
        spacing: spacing.parse().ok(),
        ..options
    };
    let cases = [
        ("bmp-characters/characters.bmp", cell("32"), Some("24x32")),
        ("caveman-with-gifs/caverman.png", cell("97x71"), Some("64")),
        ("fractional-cell/explosion.png", SheetOptions { grid: "5".parse().ok(), ..cell("") }, Some("256")),
        ("lpc/skeleton.png", cell("64"), Some("48")),
        ("magenta-spacing/roguelikeSheet_magenta.png", keyed("magenta", spaced("0", "1", cell("16"))), None),
        ("magenta-spacing/expected/roguelikeSheet_transparent.png", spaced("0", "1", cell("16")), None),
        ("margin-spacing/0x72-industrial-player-32px-extruded.png", spaced("1", "2", cell("32")), Some("24")),
        ("rpgmaker-2000/Actor1.png", keyed("corner", cell("24x32")), Some("32")),
        ("strip-lizard/lizardhead3.png", cell("16x20"), Some("20")),
        ("strip-robot/robot.png", cell("16x18"), None),
        ("strip-spaceman/spaceman.png", cell("8"), None),
        ("trailing-empty/creature.png", cell("291x178"), Some("178")),
    ];
    let mut found = Vec::new();
    for (path, right, wrong) in cases {
        let lints_with =
            |options: &SheetOptions| lints(&Sheet::open(&corpus("grid").join(path), options, &Files::new()).unwrap());
        for lint in lints_with(&right) {
            found.push(format!("{path}: {lint}"));
        }
        if let Some(size) = wrong {
            let wrong = SheetOptions { cell: size.parse().ok(), grid: None, ..right.clone() };
            assert!(lints_with(&wrong).iter().any(|lint| lint.contains("continues")), "{path} with a cell of {size}");
        }
    }
    // Each of these two has a colour that is one level from another on every channel.
    let expected = [
        "caveman-with-gifs/caverman.png: colours that look the same: #362022 (cell 26 at 74,52) and #351f21",
        "strip-lizard/lizardhead3.png: colours that look the same: #2c5ff5 (cell 1 at 9,12) and #2b5ef4",
    ];
    assert_eq!(found, expected);
}
