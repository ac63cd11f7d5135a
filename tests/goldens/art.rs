//! Causes that are found in the pixels: mistakes in the art, and captures that are not lined up.

use image::{Rgba, RgbaImage, imageops};
use serde_json::json;
use spriteanim::{
    ErrorKind, Files, Pixmap, Sheet, SheetOptions, Size, Time,
    golden::{self, Diff, Run, Test, Tolerance},
};

use crate::{GULL, Project};

const SIDE: u32 = 16;
const CELLS: usize = 8;
/// The art keeps this far from the edges of its cell.
const MARGIN: u32 = 3;
const KINDS_OF_MISTAKE: usize = 7;

/// Cells of noise in a few colours, and the causes of the mistakes that have been planted in them.
#[derive(Clone)]
struct Art {
    cells: Vec<RgbaImage>,
    palette: Vec<Rgba<u8>>,
    causes: Vec<String>,
}

impl Art {
    fn random(random: &mut fastrand::Rng) -> Self {
        let palette: Vec<_> =
            (0..5).map(|n| Rgba([40 * n + random.u8(..20), random.u8(..), random.u8(..), 255])).collect();
        let mut cells = vec![RgbaImage::new(SIDE, SIDE); CELLS];
        for cell in &mut cells {
            for y in MARGIN..SIDE - MARGIN {
                for x in MARGIN..SIDE - MARGIN {
                    if random.u8(..10) > 0 {
                        cell[(x, y)] = palette[random.usize(..palette.len())];
                    }
                }
            }
        }
        Self { cells, palette, causes: Vec::new() }
    }

    /// Plants a mistake in cells that it takes from `free`. `noun` is what the cause calls a cell.
    fn plant(&mut self, kind: usize, free: &mut Vec<usize>, noun: &str, random: &mut fastrand::Rng) {
        let mut take = || free.swap_remove(random.usize(..free.len()));
        let cause = match kind {
            0 => {
                let cell = take();
                let (x, y, words) = [
                    (0, -2, "2 px higher"),
                    (0, 1, "1 px lower"),
                    (-3, 0, "3 px further left"),
                    (1, -4, "1 px further right and 4 px higher"),
                ][random.usize(..4)];
                let old = std::mem::replace(&mut self.cells[cell], RgbaImage::new(SIDE, SIDE));
                imageops::replace(&mut self.cells[cell], &old, x, y);
                format!("{noun} {cell} is {words}")
            }
            1 => {
                let [first, second] = [take(), take()];
                self.cells.swap(first, second);
                format!("{noun}s {} and {} are swapped", first.min(second), first.max(second))
            }
            2 => {
                let [copy, original] = [take(), take()];
                self.cells[copy] = self.cells[original].clone();
                format!("{noun} {copy} repeats {noun} {original}")
            }
            3 => {
                let cell = take();
                let place = (random.u32(..SIDE), random.u32(..MARGIN - 1));
                self.cells[cell][place] = Rgba([255, 0, 255, random.u8(1..)]);
                format!("{noun} {cell} has 1 stray pixel at {},{}", place.0, place.1)
            }
            4 => {
                let cell = take();
                imageops::flip_horizontal_in_place(&mut self.cells[cell]);
                format!("{noun} {cell} is mirrored left to right")
            }
            5 => {
                let old = self.palette[random.usize(..self.palette.len())];
                let new = Rgba([old[0] + 3, old[1], old[2], 255]);
                for pixel in self.cells.iter_mut().flat_map(|cell| cell.pixels_mut()).filter(|pixel| **pixel == old) {
                    *pixel = new;
                }
                let [old, new] = [old, new].map(|Rgba([r, g, b, _])| format!("#{r:02x}{g:02x}{b:02x}"));
                format!("{old} became {new} in {CELLS} {noun}s")
            }
            _ => {
                let cell = take();
                self.cells[cell] = RgbaImage::new(SIDE, SIDE);
                format!("{noun} {cell} is blank")
            }
        };
        self.causes.push(cause);
    }

    /// Writes `FOLDER/art.sheet.toml` and its image.
    fn save(&self, project: &Project, folder: &str) -> std::path::PathBuf {
        let mut strip = RgbaImage::new(SIDE * CELLS as u32, SIDE);
        for (number, cell) in self.cells.iter().enumerate() {
            imageops::replace(&mut strip, cell, i64::from(SIDE) * number as i64, 0);
        }
        let keys = format!("{folder}/art.sheet.toml");
        project
            .image(&format!("{folder}/art.png"), &strip)
            .write(&keys, format!("file = 'art.png'\ncell = [{SIDE}, {SIDE}]"));
        project.path(&keys)
    }

    fn frames(&self) -> Vec<(Pixmap, Time)> {
        let picture = |cell: &RgbaImage| Pixmap::from_bytes(Size::new(SIDE, SIDE), cell.to_vec()).unwrap();
        self.cells.iter().map(|cell| (picture(cell), Time::new(1, 30))).collect()
    }

    #[track_caller]
    fn assert_explained_by(&self, run: &Run, seed: u64) {
        let mut expected = self.causes.clone();
        expected.sort();
        assert!(!run.outcomes().is_empty());
        for outcome in run.outcomes() {
            let mut causes = outcome.causes.clone();
            causes.sort();
            assert_eq!(causes, expected, "seed {seed}, {}", outcome.name);
        }
    }
}

/// Checks the causes of these mistakes in a diff of sheets and of plain images, in a golden, and in an engine's frames.
fn assert_explained(kinds: &[usize], seed: u64) {
    let project = Project::new();
    let original = Art::random(&mut fastrand::Rng::with_seed(seed));
    let planted = |noun| {
        let mut random = fastrand::Rng::with_seed(seed + 1);
        let mut art = original.clone();
        let mut free: Vec<usize> = (0..CELLS).collect();
        for &kind in kinds {
            art.plant(kind, &mut free, noun, &mut random);
        }
        art
    };
    let update = Test { update: true, ..Test::default() };
    let old = original.save(&project, "old");
    assert!(update.run(&[original.save(&project, "new")]).passed());
    let art = planted("cell");
    let new = art.save(&project, "new");
    art.assert_explained_by(&Diff::default().run(&old, &new), seed);
    art.assert_explained_by(&Diff::default().run(project.path("old/art.png"), project.path("new/art.png")), seed);
    art.assert_explained_by(&Test::default().run(&[new]), seed);

    let golden = project.path("golden/engine.png");
    assert!(update.run_frames(&golden, original.frames()).passed());
    let art = planted("frame");
    art.assert_explained_by(&Test::default().run_frames(&golden, art.frames()), seed);
}

#[test]
fn each_planted_mistake_gets_its_cause_and_no_other() {
    for seed in 0..4 * KINDS_OF_MISTAKE as u64 {
        assert_explained(&[seed as usize % KINDS_OF_MISTAKE], seed);
    }
}

#[test]
fn many_mistakes_in_one_export_are_all_explained() {
    for seed in 100..106 {
        assert_explained(&[0, 1, 2, 3, 4, 5], seed);
    }
}

#[test]
fn art_that_was_redrawn_is_only_said_to_have_changed() {
    let project = Project::new();
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = Art::random(&mut random);
        let mut art = original.clone();
        // A move with a little repainting is no move, and so is not called one.
        art.plant(0, &mut vec![2], "cell", &mut random);
        art.cells[2][(8, 8)] = Rgba([1, 2, 3, 255]);
        art.cells[5] = Art::random(&mut random).cells.remove(0);
        art.causes = vec!["cells 2, 5 changed".into()];
        art.assert_explained_by(&Diff::default().run(original.save(&project, "old"), art.save(&project, "new")), seed);
    }
}

#[test]
fn an_engines_frames_have_tolerances_reports_and_a_golden_that_is_never_pruned() {
    let project = Project::with_golden(GULL);
    let golden = project.path("golden/engine.png");
    let mut art = Art::random(&mut fastrand::Rng::with_seed(1));
    assert_eq!(golden::check_frames(&golden, art.frames()).unwrap_err().kind(), ErrorKind::Mismatch);
    assert!(Test { update: true, ..Test::default() }.run_frames(&golden, art.frames()).passed());
    project.run("test --update --prune", 0).says("1 golden is of a program's frames");
    golden::check_frames(&golden, art.frames()).unwrap();

    for pixel in art.cells.iter_mut().flat_map(|cell| cell.pixels_mut()).filter(|pixel| pixel[3] > 0) {
        pixel[0] += 1;
    }
    let run = Test::default().run_frames(&golden, art.frames());
    assert!(run.outcomes()[0].causes.contains(&"it is off by at most 1 level: it matches with `tolerance` 1".into()));
    assert!(run.to_html().unwrap().contains("\"images\""));
    let lenient = Test { tolerance: Tolerance { channel: 1, ..Tolerance::default() }, ..Test::default() };
    assert!(lenient.run_frames(&golden, art.frames()).passed());
    assert_eq!(golden::check_frames(&golden, []).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_changed_text_or_blend_mode_is_named() {
    let scene = format!("background = 'navy'{GULL}[[sprites]]\nname = 'score'\ntext = '10'\nposition = [18, -1]\n");
    let project = Project::with_golden(&scene);
    for (old, new, cause) in [
        ("'10'", "'17'", "score has the text \"17\", not \"10\", from frame 0"),
        ("'10'", "'7'", "score has the text \"7\", not \"10\", from frame 0"),
        ("size = [2, 2]", "size = [2, 2]\nblend = 'add'", "gull has blend add, not normal, from frame 0"),
    ] {
        let printed = project.write("a.toml", scene.replace(old, new)).run("test --json", 1);
        assert_eq!(printed.json()["results"][0]["causes"], json!([cause]));
    }
}

#[test]
fn the_options_that_line_a_capture_up_are_named_and_work() {
    let backdrop = "[[sprites]]\ncolor = 'white'\nsize = [3, 2]\nposition = [20, 0]\n";
    let scene = format!("background = '#203040'{GULL}{backdrop}");
    let project = Project::new();
    project.write("a.toml", &scene).run("test --update", 0);
    let shifted = scene.replace("[0, 3]", "[0, 4]").replace("[20, 0]", "[20, 1]");
    let early = scene.replace("[0, 3]", "[1, 3]");
    let cases = [
        (scene.clone(), " --zoom 3", "it is 3 times the size", "--zoom 3"),
        (shifted, "", "it is 1 px lower", "--shift 0,1"),
        (early.clone(), "", "it is 1 frame early", "--offset -1"),
        (scene.clone(), " --range 1-", "it is 1 frame early", "--offset -1"),
        (scene.clone(), " --fps 60", "it is captured at 60 fps", "--capture-fps 60"),
        (scene.clone(), " --fps 15", "it is captured at 15 fps", "--capture-fps 15"),
        (scene.replace("#203040", "#213040"), "", "it is off by at most 1 level", "--tolerance 1"),
        (early.replace("#203040", "#203042"), " --zoom 2", "at most 2 levels", "--zoom 2 --offset -1 --tolerance 2"),
    ];
    for (number, (engine, capture, finding, options)) in cases.into_iter().enumerate() {
        project.write("engine.toml", engine).run(&format!("render engine.toml -o shots{number}/{capture}"), 0);
        for expected in ["a.toml", "golden/a.png"] {
            let diff = format!("diff {expected} shots{number}");
            project.run(&diff, 1).says(&format!("{finding}: it matches with {options}\n"));
            project.run(&format!("{diff} {options}"), 0);
        }
    }

    // None is named where it would not be enough, or would only hide the difference.
    project.paint("shots0/0019.png", (0, 0), [9; 4]).run("diff a.toml shots0", 1).lacks("matches with");
    project.write("still.toml", scene.replace("[1, 0]", "[0, 0]")).run("render still.toml -o still/", 0);
    let printed = project.paint("still/0019.png", (9, 6), [9; 4]).run("diff still.toml still", 1);
    printed.says("frame 19 has 1 stray pixel at 9,6").lacks("matches with");
    project.run("diff a.toml still.toml --capture-fps 60", 2).says("needs still frames on one side");
    project.run("diff a.toml still --shift 40,0", 2).says("leaves no pixels");
}

#[test]
fn a_thing_that_moved_in_a_screenshot_is_found() {
    let scene = format!("background = 'navy'{GULL}[[sprites]]\ncolor = 'white'\nsize = [3, 2]\nposition = [27, 0]\n");
    let project = Project::new();
    project
        .write("a.toml", &scene)
        .write("b.toml", scene.replace("[0, 3]", "[0, 5]"))
        .run("render b.toml -o shots/", 0);
    project.run("diff a.toml shots", 1).says("frames 0-19 have a part that is 2 px lower");

    project.write("a.toml", scene.replace("[32, 8]", "[400, 200]")).run("render a.toml -o large/ --range 0-2", 0);
    project.paint("large/0001.png", (340, 170), [9, 9, 9, 255]);
    project.run("diff a.toml large --range 0-2", 1).says("frame 1 has 1 stray pixel at 340,170");
}

#[test]
fn check_finds_slips_that_the_rest_of_the_sheet_does_not_share() {
    let lints = |art: &Art| {
        let sheet = Sheet::open(&art.save(&Project::new(), "art"), &SheetOptions::default(), &Files::new());
        Vec::from_iter(sheet.unwrap().lint().unwrap().iter().map(|lint| lint.message().to_owned()))
    };
    let mut clean = Art::random(&mut fastrand::Rng::with_seed(3));
    for (x, y, color) in clean.cells.iter_mut().flat_map(|cell| cell.enumerate_pixels_mut()) {
        if color[3] == 0 && [x, y].iter().all(|place| (MARGIN..SIDE - MARGIN).contains(place)) {
            *color = Rgba([128, 77, 54, 255]);
        }
    }
    assert_eq!(lints(&clean), [""; 0]);
    let raise = |cell: &mut RgbaImage| *cell = RgbaImage::from_fn(SIDE, SIDE, |x, y| cell[(x, (y + 1) % SIDE)]);
    type Slip = fn(&mut RgbaImage);
    let slips: [(Slip, &str); 4] = [
        (|cell| cell[(0, 0)] = Rgba([9, 9, 9, 255]), "a lone pixel: cell 5 at 0,0"),
        (|cell| cell[(2, 7)] = Rgba([9, 9, 9, 3]), "nearly invisible pixels: cell 5 at 2,7"),
        (
            |cell| cell[(7, 7)] = Rgba([129, 77, 54, 255]),
            "colours that look the same: #814d36 (cell 5 at 7,7) and #804d36",
        ),
        (raise, "one frame leaves the baseline of the others: `default` (cell 5 is 1 px higher)"),
    ];
    for (slip, lint) in slips {
        let mut art = clean.clone();
        slip(&mut art.cells[5]);
        assert_eq!(lints(&art), [lint]);
        // In most of the cells, it is a style.
        for cell in &mut art.cells[..5] {
            slip(cell);
        }
        assert_eq!(lints(&art), [""; 0], "{lint}");
    }
}

fn moth() -> Project {
    let project = Project::new();
    project.write("moth.aseprite", include_bytes!("export/moth.aseprite"));
    project.write("moth.json", include_bytes!("export/moth.json")).write("moth.png", include_bytes!("export/moth.png"));
    project
}

#[test]
fn an_export_matches_its_source_until_the_art_or_the_timing_differs() {
    let commands = ["diff moth.aseprite moth.json", "diff moth.json moth.aseprite"];
    let edit_json = |edit: fn(&mut serde_json::Value)| {
        let project = moth();
        let mut atlas = serde_json::from_str(&project.text("moth.json")).unwrap();
        edit(&mut atlas);
        project.write("moth.json", atlas.to_string());
        project
    };
    fn frame(atlas: &mut serde_json::Value, number: usize) -> &mut serde_json::Value {
        match &mut atlas["frames"] {
            serde_json::Value::Object(frames) => frames.values_mut().nth(number).unwrap(),
            frames => &mut frames[number],
        }
    }
    for command in commands {
        moth().run(command, 0);
        moth().paint("moth.png", (0, 0), [1, 2, 3, 255]).run(command, 1).says("cell 0 has 1").lacks("moth 0");
        edit_json(|atlas| frame(atlas, 1)["duration"] = json!(999))
            .run(command, 1)
            .says("frame 1 lasts")
            .lacks("plays");
        edit_json(|atlas| frame(atlas, 1)["frame"] = frame(atlas, 0)["frame"].clone()).run(command, 1).says("cell 1");
    }
}
