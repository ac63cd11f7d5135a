//! What must fail, and what must pass, for a scene.

use std::path::Path;

use crate::{COIN, GULL, Project, strip};

const STILL: &str =
    "size = [16, 4]\nframes = 1\nfps = 10\nsheets.art.file = 'art.png'\nsprites = [{ sheet = 'art' }]\n";

fn still() -> Project {
    let project = Project::new();
    project.image("art.png", &strip()).write("a.toml", STILL).run("test --update", 0);
    project
}

#[test]
fn our_own_scenes_match_their_goldens() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // The published package leaves them out for their size.
    if !root.join("Cargo.toml.orig").exists() {
        spriteanim::golden::check(root.join("scenes")).unwrap();
    }
}

#[test]
fn the_helper_follows_the_same_rules_and_writes_nothing() {
    let project = Project::with_golden(GULL);
    let check = || spriteanim::golden::check(project.path("a.toml"));
    check().unwrap();
    project.replace("a.toml", "[0, 3]", "[1, 3]");
    assert!(check().unwrap_err().to_string().contains("gull is 1 px further right"));
    project.remove("golden/a.png");
    assert!(check().unwrap_err().to_string().contains("there is no golden"));
    assert_eq!(project.files().len(), 1);
}

#[test]
fn one_channel_of_one_pixel_off_by_one_fails() {
    for channel in 0..4 {
        let project = still();
        let mut color = strip()[(5, 2)].0;
        color[channel] -= 1;
        project
            .paint("art.png", (5, 2), color)
            .run("test", 1)
            .says("within 1x1 at 5,2; up to 1 pixel a frame, off by up to 1");
        project.run("test --tolerance 1", 0);
        project.run("test --max-pixels 1", 0);
    }
}

#[test]
fn the_allowance_counts_every_pixel_of_a_frame_that_is_over_the_tolerance() {
    let project = Project::with_golden(&format!("{GULL}{COIN}"));
    project.replace("a.toml", "'gold'", "'red'").replace("a.toml", "#c86432", "#c86435");
    project.run("test --max-pixels 4", 1).says("20 of 20 frames differ");
    project.run("test --max-pixels 5", 0);
    project.run("test --tolerance 2 --max-pixels 1", 1);
    project.run("test --tolerance 3 --max-pixels 1", 0);
}

#[test]
fn clear_is_neither_black_nor_white() {
    for color in [[0, 0, 0, 255], [255; 4]] {
        let project = still();
        project.paint("art.png", (0, 0), color).run("test --tolerance 254", 1).says("1x1 at 0,0");
        project.run("test --update", 0);
        project.image("art.png", &strip()).run("test", 1);
    }
}

#[test]
fn colour_hidden_under_alpha_0_passes() {
    let project = still();
    project.paint("art.png", (0, 0), [9, 99, 199, 0]).run("test", 0);
    project.image("plain.png", &strip()).run("diff plain.png art.png", 0);
}

#[test]
fn a_change_to_frame_7_alone_fails() {
    let project = Project::with_golden(GULL);
    let blink = "visible = false\nactions = [{ type = 'set', visible = true, delay = '7f' }, { type = 'remove', delay = '8f' }]";
    project.write("a.toml", format!("{GULL}{COIN}{blink}"));
    project.run("test", 1).says("first at frame 7; 1 of 20 frames differs, within 1x1 at 30,0").lacks("same frames");
}

#[test]
fn a_change_of_duration_alone_fails() {
    Project::with_golden(GULL)
        .replace("a.toml", "fps = 30", "fps = 31")
        .run("test", 1)
        .says("each frame lasts 32.26 ms, not 33.33 ms");
    still().replace("a.toml", "fps = 10", "fps = 5").run("test", 1).says("the duration is 200 ms, not 100 ms");
    still().replace("a.toml", "fps = 10", "fps = 20").run("test", 1).says("the duration is 50 ms, not 100 ms");
}

#[test]
fn one_frame_more_or_fewer_fails() {
    let project = Project::with_golden(GULL);
    project
        .replace("a.toml", "frames = 20", "frames = 21")
        .run("test", 1)
        .says("it has 21 frames, not 20")
        .says("first at frame 20; 1 of 21");
    project
        .replace("a.toml", "frames = 21", "frames = 19")
        .run("test", 1)
        .says("it has 19 frames, not 20")
        .says("first at frame 19; 1 of 20");
    still().replace("a.toml", "frames = 1\n", "frames = 2\n").run("test --max-pixels 99", 1);
}

#[test]
fn the_same_on_screen_at_another_rate_passes() {
    still().replace("a.toml", "frames = 1\nfps = 10", "frames = 3\nfps = 30").run("test", 0);
}

#[test]
fn times_that_apng_cannot_hold_pass_and_the_least_change_to_them_fails() {
    for (fps, other) in
        [("29.970031", "29.970032"), ("30.000001", "30"), ("30", "30.000001"), ("0.0123457", "0.0123458")]
    {
        let project = Project::with_golden(&GULL.replace("fps = 30", &format!("fps = {fps}")));
        project
            .replace("a.toml", &format!("fps = {fps}"), &format!("fps = {other}"))
            .run("test", 1)
            .says("each frame lasts");
    }
    let long = Project::with_golden(&format!("size = [32, 1]\nfps = '30000/1001'\nframes = 2003\n{COIN}"));
    long.replace("a.toml", "2003", "2004").run("test", 1).says("it has 2004 frames, not 2003");
}

#[test]
fn zoom_trails_and_soft_alpha_are_compared_too() {
    for keys in ["zoom = 3", "clear = false", "zoom = 2\nbackground = '#0000ff80'"] {
        let project = Project::with_golden(&format!("{keys}\n{GULL}"));
        project.run("render a.toml -o frames/", 0);
        project.run("diff golden/a.png frames", 0);
        project.replace("a.toml", "[0, 3]", "[0, 4]").run("test", 1).says("gull is 1 px further down from frame 0");
    }
}

#[test]
fn a_missing_golden_fails_and_is_not_written() {
    let project = Project::new();
    project.write("a.toml", GULL).run("test --prune", 1).says("there is no golden at golden/a.png");
    assert!(!project.path("golden").exists());
}

#[test]
fn an_unparsable_scene_is_an_error_that_stops_nothing_else() {
    let project = Project::with_golden(GULL);
    project
        .write("b.toml", "size = [")
        .write("Cargo.toml", "[package]")
        .run("test", 2)
        .says("b.toml:1")
        .says("1 error, 1 passed");
    project.run("test missing.toml", 2);
    // A scene that no longer looks like one must not drop out of the test.
    project.remove("b.toml").write("a.toml", "").run("test", 2);
}

#[test]
fn an_empty_folder_fails() {
    Project::new().run("test", 1).says("nothing to test");
    Project::new().write("a.toml", GULL).write(".gitignore", "a.toml").run("test --update", 1).says("nothing to test");
}
