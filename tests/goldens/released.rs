//! Goldens that version 0.1.0 wrote, which know nothing of play counts or options.

use std::path::Path;

use crate::Project;

/// The image `run_strip3.png` was cut with `--grid 4x1`.
fn released() -> Project {
    let project = Project::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/goldens/released");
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
