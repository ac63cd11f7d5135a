//! What users of released versions have: their scenes, their commands, and goldens that record less than ours do.
//!
//! Version 0.1.0 wrote every `golden`, `expected` and `printed` folder here, except that commit 41ca6a4 wrote those in
//! `released_41ca6a4`. They must never be written again.

use std::path::Path;

use serde_json::Value;

use crate::Project;

/// The uses of `render` that the manual of 0.1.0 shows. What it wrote to `out` is kept in `expected`.
const RENDERS: [&str; 11] = [
    "render scenes/motion.toml -o out/motion.gif -o out/motion.webp --threads 1",
    "render scenes/looks.toml -o out/looks.apng --range 1-3 --zoom 1 --background black",
    "render scenes/events.toml -o out/events.png --duration 4f --plays 2 --keep-duplicates --quiet",
    "render scenes/events.toml -o out/frames/ -o out/frame_%03d.png --range 6-",
    "render scenes/tweens.toml -o out/baked.png --format sheet",
    "render art/hero.aseprite -o out/previews/{sequence}.png --zoom 4",
    "render art/hero.aseprite -o out/{name}-{ext}.png --layer g --hide-layer a --sequence run",
    "render art/coin.png --cell 12x12 --row 0 --fps 12 -o out/row.gif --dither",
    "render grid/cut.png --grid 4x2 --frames 0,4-6 --direction reverse --color-key corner -o out/chosen.png",
    "render grid/cut.png --cell 2x2 --margin 1 --spacing 2 --column 1 -o out/column.png --force",
    "render art/hero.json --board -o out/board.png",
];

/// Commands that print JSON, each with the file in `printed` that keeps what 0.1.0 printed.
const QUERIES: [(&str, &str); 4] = [
    ("trace scenes/events.toml", "trace.jsonl"),
    ("info scenes/events.toml --json", "scene.json"),
    ("info art/hero.json --json", "sheet.json"),
    ("test scenes/events.toml --json", "test.json"),
];

/// The other commands that the manual shows, each with its exit status.
const OTHER_COMMANDS: [(&str, i32); 19] = [
    ("init", 0),
    ("render scene.toml", 0),
    ("render scenes/tweens.toml -o raw.rgba", 0),
    ("render art/ --recursive --report index.html", 0),
    ("render art/ --recursive --report site/index.html -o site/{path}-{ext}/{sequence}.gif", 0),
    ("test scenes/ --update", 0),
    ("test scenes/ --shard 2/4 --report report.html --junit results.xml", 0),
    ("test scenes/ --tolerance 2 --max-pixels 1 --json", 0),
    ("diff scenes/events.toml scenes/golden/events.png --offset 0 --range 1-4 --ignore 0,0,2,2", 0),
    ("diff scenes scenes --recursive", 0),
    ("trace scenes/motion.toml --range 1-3 --at 1,1", 0),
    ("info art/hero.json", 0),
    ("check scenes --recursive", 0),
    ("check scenes/motion.toml --loop", 1),
    ("schema", 0),
    ("schema --sheet", 0),
    ("completions bash", 0),
    ("man", 0),
    ("man render", 0),
];

/// The image `run_strip3.png` was cut with `--grid 4x1`.
fn released() -> Project {
    copy_of("released")
}

/// Scenes that use every action, and a sheet of each family of formats. `cut.png` was cut with `--cell 4x4`.
fn released_project() -> Project {
    copy_of("released_project")
}

fn copy_of(folder: &str) -> Project {
    let project = Project::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/goldens").join(folder);
    for entry in ignore::WalkBuilder::new(&root).standard_filters(false).build().map(Result::unwrap) {
        if entry.path().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            project.write(name, std::fs::read(entry.path()).unwrap());
        }
    }
    project
}

#[test]
fn they_pass_as_they_are() {
    let project = released();
    let before = project.files();
    for command in ["test", "test --recursive", "test --update --prune"] {
        project.run(command, 0).ends_with("5 passed; 4 goldens have no play count");
    }
    project.run("test run_strip3.png --grid 4x1", 0);
    assert_eq!(project.files(), before);
}

#[test]
fn they_still_explain_a_change_and_follow_a_rename() {
    let project = released();
    project.rename("hero.sheet.toml", "knight.sheet.toml").replace("walk.toml", "hero.sheet", "knight.sheet");
    project.run("test --update", 0).says("3 moved, 5 passed");
    project.paint("hero.png", (1, 1), [1; 4]).run("test", 1).says("sheet hero: cell 0 changed");
    project.run("test --update", 0).says("2 updated");
}

#[test]
fn force_gives_them_play_counts() {
    let project = released();
    project.run("test --update --force", 0).ends_with("4 updated, 1 passed");
    project.replace("hero.sheet.toml", ", loop = false", "").run("test", 1).says("it now loops");
}

/// It has a map with parallax and `_other-cells`, a GIF that plays once, and a ping-pong that ends.
#[test]
fn those_of_41ca6a4_pass_and_are_counted_until_they_are_written_again() {
    let project = copy_of("released_41ca6a4");
    let before = project.files();
    for command in ["test --recursive", "test --recursive --update"] {
        project.run(command, 0).ends_with("5 passed; 4 goldens are of an earlier version");
    }
    assert_eq!(project.files(), before);
    project.run("test --recursive --update --force --prune", 0).says("3 updated").says("1 pruned");
    project.run("test --recursive", 0).ends_with("5 passed");
}

/// Only the first lines of its pages are kept.
#[test]
fn the_reports_of_41ca6a4_are_replaced_unasked() {
    let project = copy_of("released_41ca6a4");
    project.run("test --report reports/test.html --junit reports/test.xml --markdown reports/test.md", 0);
    project.run("render once.gif --report reports/gallery.html", 0);
    assert!(project.text("reports/gallery.html").contains("once"));
}

#[test]
fn every_kind_of_scene_and_sheet_matches_its_golden() {
    let project = released_project();
    project.run("test scenes", 0).says("4 passed");
    project.run("test art", 0).says("9 passed");
    project.run("test grid/cut.png --cell 4x4", 0).says("1 passed");
}

#[test]
fn documented_renders_write_the_same_pictures_under_the_same_names() {
    let project = released_project();
    for command in RENDERS {
        project.run(command, 0);
    }
    let names = names_in(&project, "expected");
    assert_eq!(names_in(&project, "out"), names);
    for name in names {
        project.run(&format!("diff expected/{name} out/{name}"), 0);
    }
}

#[test]
fn json_keeps_every_key_and_value() {
    let project = released_project();
    for (command, file) in QUERIES {
        let printed = String::from_utf8(project.command(command).output().unwrap().stdout).unwrap();
        let expected = json_values(&project.text(&format!("printed/{file}")));
        assert_keeps(&json_values(&printed), &expected, command);
    }
}

#[test]
fn the_other_documented_commands_end_as_they_did() {
    let project = released_project();
    for (command, status) in OTHER_COMMANDS {
        project.run(command, status);
    }
    for output in ["scene.gif", "index.html", "site/hero-json/run.gif", "report.html", "results.xml"] {
        assert!(project.path(output).is_file(), "{output}");
    }
}

/// The paths of the files in a folder, from that folder.
fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let mut names = Vec::new();
    for path in project.files().keys() {
        if let Ok(name) = path.strip_prefix(project.path(folder)) {
            names.push(name.display().to_string());
        }
    }
    names
}

/// A list of the values that follow one another in `text`.
fn json_values(text: &str) -> Value {
    serde_json::Deserializer::from_str(text).into_iter::<Value>().map(Result::unwrap).collect()
}

/// Checks that `actual` says all that `expected` does. Its objects may have more keys.
fn assert_keeps(actual: &Value, expected: &Value, place: &str) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            for (key, value) in expected {
                let place = format!("{place}.{key}");
                assert_keeps(actual.get(key).expect(&place), value, &place);
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            assert_eq!(actual.len(), expected.len(), "{place}");
            for (index, value) in expected.iter().enumerate() {
                assert_keeps(&actual[index], value, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{place}"),
    }
}
