//! Goldens of sheets, and diffs of two sheets.

use image::{RgbaImage, imageops};
use serde_json::json;

use crate::{Project, strip};

const NAMES: [&str; 4] = ["run_0", "run_1", "run_2", "portrait"];

/// Writes `hero.json` and its page. A tight one is trimmed, rotated and in reverse order.
fn pack(project: &Project, folder: &str, tight: bool) {
    let mut page = RgbaImage::new(20, 6);
    let mut frames = serde_json::Map::new();
    for place in 0..4 {
        let cell = if tight { 3 - place } else { place };
        let [x, y, w, h] = if tight { [1, 1, 2, 3] } else { [0, 0, 4, 4] };
        let art = imageops::crop_imm(&strip(), 4 * cell + x, y, w, h).to_image();
        imageops::replace(&mut page, &if tight { imageops::rotate90(&art) } else { art }, 5 * i64::from(place), 1);
        let frame = json!({
            "frame": { "x": 5 * place, "y": 1, "w": w, "h": h },
            "rotated": tight,
            "trimmed": tight,
            "spriteSourceSize": { "x": x, "y": y, "w": w, "h": h },
            "sourceSize": { "w": 4, "h": 4 },
            "pivot": { "x": 0.5, "y": 1.0 },
        });
        frames.insert(format!("{}.png", NAMES[cell as usize]), frame);
    }
    let atlas = json!({ "frames": frames, "meta": { "image": "page.png" } });
    project.image(&format!("{folder}/page.png"), &page).write(&format!("{folder}/hero.json"), atlas.to_string());
}

/// `old/` and `new/` with the same atlas, and goldens in `new/`.
fn heroes() -> Project {
    let project = Project::new();
    pack(&project, "old", false);
    pack(&project, "new", false);
    project.run("test new/hero.json --update", 0);
    project
}

const DIFF: &str = "diff old/hero.json new/hero.json";

#[test]
fn a_repacked_atlas_passes() {
    let project = heroes();
    pack(&project, "new", true);
    project.run("test", 0).says("2 passed");
    project.run(DIFF, 0);
    project.run("diff old new --recursive", 0);
    project.run("diff new/golden/hero.json/run.png new/hero.json --sequence run", 0);
}

#[test]
fn a_changed_cell_outside_every_sequence_fails() {
    let project = heroes();
    project.paint("new/page.png", (16, 3), [1, 2, 3, 255]);
    for command in ["test", DIFF] {
        project.run(command, 1).says("cell portrait has 1 stray").lacks("hero.json: run");
    }
}

#[test]
fn a_moved_pivot_fails_even_without_the_record() {
    for (old, new) in [("\"y\":1.0", "\"y\":0.75"), ("\"y\":1.0", "\"y\":0.0"), ("\"x\":0.5", "\"x\":0.25")] {
        let project = heroes();
        project.replace("new/hero.json", old, new);
        for command in ["test", DIFF] {
            project.run(command, 1).says("have the pivot at").says("not 2,4");
        }
        crate::files::keep_chunks(&project, "new/golden/hero.json/run.png", |kind| kind != b"spRd");
        project.run("test new/hero.json --sequence run", 1).lacks("pivot");
    }
}

#[test]
fn added_and_removed_names_fail() {
    let project = heroes();
    project
        .replace("new/hero.json", "portrait", "face")
        .run(DIFF, 1)
        .says("cell face is new")
        .says("cell portrait is gone");
    project
        .replace("new/hero.json", "run_", "walk_")
        .run(DIFF, 1)
        .says("sequence walk is new")
        .says("sequence run is gone");
    project.run("test", 1).says("missing new/hero.json: walk").says("orphan new/golden/hero.json/run.png");
    project.run("test --update --prune", 0);
    project.remove("new/hero.json").write("a.toml", crate::GULL).run("test --update --prune", 0).says("2 pruned");
    assert!(!project.path("new/golden/hero.json").exists());
}

fn keyed(sequences: &str) -> Project {
    let project = Project::new();
    project
        .image("s.png", &strip())
        .write("s.sheet.toml", format!("file = 's.png'\ncell = [4, 4]\n[sequences]\n{sequences}"));
    project.write("old.sheet.toml", project.read("s.sheet.toml")).run("test s.sheet.toml --update", 0);
    project.run("test", 0);
    project
}

#[test]
fn changed_steps_holds_and_endings_are_named() {
    let project = keyed("go = { frames = [0, 1, 2], hold = ['1/7s', '33.33333ms', '70.001s'] }");
    project
        .replace("s.sheet.toml", "33.33333ms", "33.33334ms")
        .run("test", 1)
        .says("frame 1 lasts 33.33334 ms, not 33.33333 ms");
    project
        .replace("s.sheet.toml", "[0, 1, 2]", "[0, 2, 1]")
        .run("test", 1)
        .says("the sequence plays 0, 2, 1, not 0, 1, 2");
    let project = keyed("go = { frames = [0], hold = '80ms' }");
    project
        .replace("s.sheet.toml", "80ms'", "80ms', loop = 2")
        .run("diff old.sheet.toml s.sheet.toml", 1)
        .says("now plays 2 times");
    project.replace("s.sheet.toml", "80ms", "81ms").run("test", 1).says("the duration is 81 ms, not 80 ms");
}

#[test]
fn a_shorter_last_hold_is_a_change_to_the_last_frame() {
    for (old, new) in [("'80ms', '90ms', '300ms'", "'80ms', '90ms', '200ms'"), ("'1s', '1s', '3s'", "'1s', '1s', '1s'")]
    {
        let project = keyed(&format!("go = {{ frames = [0, 1, 2], hold = [{old}] }}"));
        project.replace("s.sheet.toml", old, new).run("test", 1).says("first at frame 2; 1 of 3 frames differs");
    }
}

#[test]
fn awkward_sequence_names_get_files_of_their_own_inside_the_folder() {
    let names = ["go", "GO", "../../up", "a/b", "a:b", "_other-cells"];
    let sequences =
        names.iter().enumerate().map(|(index, name)| format!("'{name}' = {{ frames = [{}] }}\n", index % 3));
    let project = keyed(&sequences.collect::<String>());
    let inside = project.files().into_keys().filter(|file| file.parent() == Some(&project.path("golden/s.sheet.toml")));
    assert_eq!((inside.count(), project.files().len()), (7, 10));
}

#[test]
fn a_recursive_run_takes_every_sheet_that_is_not_ignored() {
    let project = Project::new();
    pack(&project, "art", false);
    pack(&project, "build", false);
    project.write(".gitignore", "build/").run("render art/hero.json -o art/hero.gif", 0);
    project.run("test", 1).says("nothing to test");
    project.run("test --recursive", 1).says("2 missing");
    project.run("test --recursive --update", 0).says("art/golden/hero.json/run.png").says("2 created");
    for command in ["test", "test --recursive", "test art --recursive"] {
        project.run(command, 0).says("2 passed");
    }
}
