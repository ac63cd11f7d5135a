//! What has a golden or a counterpart is compared, and the last line counts the rest.

use crate::{COIN, GULL, Project, files::keep_chunks, strip};

const SHEET: &str = "file = 'art.png'\ncell = [4, 4]\nsequences.die = { frames = [0, 1, 2], loop = false }\n";
const FIRST_CELL: &str = "size = [4, 4]\nframes = 1\nsheets.art = { file = 'art.png', cell = [4, 4] }\nsprites = [{ sheet = 'art', frame = 0 }]";

/// `player.sheet.toml` and a scene, with their goldens.
fn player() -> Project {
    let project = Project::with_golden(GULL);
    project.image("art.png", &strip()).write("player.sheet.toml", SHEET).run("test --recursive --update", 0);
    project
}

#[test]
fn scenes_with_goldens_are_found_wherever_they_are() {
    for folder in ["build/deep", ".hidden", "tests/golden"] {
        let project = Project::new();
        for tree in ["old", "new"] {
            let scene = format!("{tree}/{folder}/b.toml");
            project.write(&format!("{tree}/a.toml"), GULL).write(&format!("{tree}/.gitignore"), "build/");
            project.write(&scene, GULL).run(&format!("test {tree} {scene} --update"), 0);
        }
        project.run("test new --prune", 0).ends_with("2 passed");
        project.replace(&format!("new/{folder}/b.toml"), "[0, 3]", "[0, 4]");
        for command in ["test new", "diff old new --recursive"] {
            project.run(command, 1).ends_with("1 changed, 1 passed");
        }
    }
}

#[test]
fn gitignore_only_excuses_what_has_nothing_to_be_compared_with() {
    let project = Project::new();
    project.write(".gitignore", "draft*").write("old/a.toml", GULL).write("new/a.toml", GULL);
    project.write("new/draft.toml", GULL).run("test new --update", 0).says("1 input is left out by .gitignore");
    project.run("diff old new -r", 0).ends_with("1 passed; 1 input is left out by .gitignore");
    project.run("diff new old -r", 1).says("missing new/draft.toml");
    project.write("old/draft.toml", format!("{GULL}{COIN}")).run("diff old new -r", 1).says("coin vanished");
}

#[test]
fn folders_that_hold_more_than_frames_are_not_taken_for_frames() {
    let project = Project::new();
    project.write("a.toml", GULL).run("render a.toml -o old/ -o new/", 0);
    project.write("old/notes.txt", "").run("diff old new", 0).ends_with("1 passed");
    project.write("old/deep/b.toml", GULL).write("new/deep/b.toml", format!("{GULL}{COIN}"));
    project.run("diff old new", 1).says("changed new/deep/b.toml");
    let printed = project.run("diff a.toml new", 0);
    printed.says("not a frame: new/deep/b.toml").ends_with("1 passed; 1 file beside the frames was left out");
}

#[test]
fn a_scene_does_not_hide_the_cells_that_it_leaves_out() {
    let project = Project::new();
    for tree in ["old", "new"] {
        project.image(&format!("{tree}/art.png"), &strip()).write(&format!("{tree}/a.toml"), FIRST_CELL);
    }
    project.run("test new --update", 0).ends_with("1 created; 1 sheet has no goldens");
    project.run("test new --recursive --update", 0).ends_with("1 created, 1 passed");
    project.paint("new/art.png", (13, 2), [1; 4]);
    for command in ["test new", "diff old new --recursive"] {
        project.run(command, 1).says("changed new/art.png");
    }
}

#[test]
fn the_goldens_of_a_renamed_sheet_follow_it() {
    for command in ["test --update --prune", "test --update", "test --prune"] {
        let project = player();
        project.rename("player.sheet.toml", "people/Hero.sheet.toml").rename("art.png", "people/art.png");
        let before = project.files();
        project.run("test", 1).says("player.sheet.toml is now people/Hero.sheet.toml; --update moves");
        assert_eq!(project.files(), before);
        project.run(command, 0).ends_with("2 moved, 3 passed");
        assert!(!project.path("golden/player.sheet.toml").exists());
        project.paint("people/art.png", (1, 1), [1; 4]).run("test", 1).says("cell 0 has 1 stray");
    }
}

#[test]
fn a_source_that_was_renamed_and_changed_shows_its_change() {
    let project = player();
    project.rename("player.sheet.toml", "hero.sheet.toml").paint("art.png", (1, 1), [1; 4]);
    project.rename("a.toml", "b.toml").replace("b.toml", "#c86432", "red");
    project
        .run("test --prune", 1)
        .says("cell 0 has 1 stray")
        .says("gull has color")
        .ends_with("2 changed, 3 moved, 1 passed");
}

#[test]
fn a_rename_is_followed_by_exactly_one_shard() {
    let project = player();
    project.rename("player.sheet.toml", "hero.sheet.toml");
    project.run("test --prune --shard 1/2", 0).ends_with("1 passed; 1 input is in another shard");
    project.run("test --prune --shard 2/2", 0).says("2 moved, 2 passed");
}

#[test]
fn goldens_are_not_pruned_while_an_untested_sheet_may_be_their_source() {
    let project = player();
    let mut repainted = strip();
    image::imageops::invert(&mut repainted);
    project.rename("player.sheet.toml", "hero.sheet.toml").image("art.png", &repainted);
    project.run("test --update --prune", 1).says("if its source is now hero.sheet.toml");
    project.run("test hero.sheet.toml --update", 0);
    project.run("test --prune", 0).ends_with("2 pruned, 3 passed");
}

#[test]
fn the_stripped_goldens_of_a_renamed_sheet_go_on_failing() {
    let project = player();
    for name in ["die", "_other-cells"] {
        keep_chunks(&project, &format!("golden/player.sheet.toml/{name}.png"), |kind| !kind.starts_with(b"sp"));
    }
    project.rename("player.sheet.toml", "hero.sheet.toml");
    project.run("test --update --prune", 1).ends_with("2 orphans, 1 passed; 1 sheet has no goldens");
}

#[test]
fn play_counts_and_what_follows_are_compared() {
    let project = player();
    project.write("old.sheet.toml", SHEET);
    for (ending, cause) in
        [("", "loops"), (", loop = 2", "plays 2 times"), (", next = 'die'", "plays 1 time and leads to die")]
    {
        project.write("player.sheet.toml", SHEET.replace(", loop = false", ending));
        for command in ["test", "diff old.sheet.toml player.sheet.toml --sequence die"] {
            project.run(command, 1).says(&format!("it now {cause}; before, it plays 1 time"));
        }
    }
    keep_chunks(&project, "golden/player.sheet.toml/die.png", |kind| !kind.starts_with(b"sp"));
    project.write("player.sheet.toml", SHEET).run("test", 0);
    project.replace("player.sheet.toml", ", loop = false", "").run("test", 1).says("it now loops");
}

#[test]
fn a_mistyped_path_fails_every_shard() {
    let project = Project::with_golden(GULL);
    for shard in 1..=3 {
        project.run(&format!("test typo a.toml --shard {shard}/3"), 2).says("cannot read typo");
    }
}

#[test]
fn the_last_line_counts_what_was_left_out() {
    let project = player();
    project.image("b.png", &strip()).image("deep/c.png", &strip());
    let printed = project.run("test --junit r.xml --json", 0);
    printed.ends_with("3 passed; 2 sheets have no goldens");
    assert_eq!(printed.json()["untested"][1], serde_json::json!({ "path": "deep/c.png", "reason": "no-goldens" }));
    project.run("test player.sheet.toml --sequence die", 0).ends_with("1 passed; 1 sheet was compared only in part");
}

#[test]
fn goldens_keep_the_options_that_opened_their_sheet() {
    let project = Project::new();
    let options = "--grid 2x2 --fps 12.5 --direction pingpong --color-key corner";
    project.image("grid.png", &strip()).run(&format!("test grid.png {options} --update"), 0);
    project.run("test", 0).ends_with("1 passed");
    project.rename("grid.png", "moved.png").run("test --update", 0).ends_with("1 moved, 1 passed");
    project.paint("moved.png", (9, 3), [1; 4]).run("test", 1).says("cell 3 has 1 stray");
    project.run("test --update", 0);
    project.run(&format!("test moved.png {options} --update"), 0).ends_with("1 passed");
}

#[test]
fn a_choice_of_cells_is_refused_with_the_sheet_file_to_write() {
    let project = Project::new();
    let printed = project.image("g.png", &strip()).run("test g.png --grid 4x1 --row 0 --frames 1-2 --update", 2);
    assert!(!project.path("golden").exists());
    let (_, keys) = printed.err.split_once("g-chosen.sheet.toml, and test that:").unwrap();
    project
        .write("g-chosen.sheet.toml", keys.replace("1 error", ""))
        .run("test --recursive --update", 0)
        .says("chosen.png");
}

#[test]
fn an_image_whose_grid_is_in_doubt_is_tested_whole() {
    let project = Project::new();
    project.image("run_strip3.png", &strip()).run("test --recursive --update", 0).says("tested as one picture");
    project.run("test", 0);
    project.paint("run_strip3.png", (15, 0), [1; 4]).run("test", 1);
}
