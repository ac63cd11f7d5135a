//! The words for a failure.

use crate::{COIN, GULL, Project, strip};

const BIRD: &str = r#"
size = [16, 8]
fps = 10
frames = 12

[sheets.bird]
file = "bird.png"
cell = [4, 4]
sequences = { flap = { frames = [0, 3] }, glide = { frames = [1] } }

[[sprites]]
name = "gull"
sheet = "bird"
play = "flap"
"#;

fn bird() -> Project {
    let project = Project::new();
    project.image("bird.png", &strip()).write("a.toml", BIRD).run("test --update", 0);
    project
}

#[test]
fn a_sprite_moved() {
    let nudge = "}, { type = 'set', position = [13, 3], delay = '12f' }]";
    let project = Project::with_golden(&format!("{GULL}{COIN}"));
    project
        .replace("a.toml", "}]", nudge)
        .run("test", 1)
        .says("gull is 1 px further right from frame 12")
        .lacks("coin")
        .lacks("varies");
    project.write("a.toml", format!("{}{COIN}", GULL.replace("[1, 0]", "[2, 0]")));
    project.run("test", 1).says("gull is 1 px further right from frame 1 (this varies later)");
}

#[test]
fn a_sprite_appeared_or_vanished() {
    let project = Project::with_golden(GULL);
    project.write("a.toml", format!("{GULL}{COIN}")).run("test --update", 0).says("coin appeared from frame 0");
    project.write("a.toml", format!("{GULL}{COIN}actions = [{{ type = 'remove', delay = '9f' }}]"));
    project.run("test", 1).says("coin vanished from frame 9").lacks("gull");
}

#[test]
fn deleting_or_adding_an_unnamed_sprite_does_not_move_the_others() {
    let coin = |x: &u8| format!("[[sprites]]\ncolor = 'gold'\nsize = [1, 1]\nposition = [{x}, 0]\n");
    let scene = |places: &[u8]| GULL.to_string() + &places.iter().map(coin).collect::<String>();
    let project = Project::with_golden(&scene(&[2, 10, 20]));
    for (places, cause) in [(&[10, 20][..], "rectangle-0 vanished"), (&[2, 6, 10, 20], "rectangle-1 appeared")] {
        let printed = project.write("a.toml", scene(places)).run("test --json", 1);
        assert_eq!(printed.json()["results"][0]["causes"], serde_json::json!([format!("{cause} from frame 0")]));
    }
}

#[test]
fn a_change_that_was_forgiven_is_no_cause() {
    let project = Project::with_golden(&format!("background = '#000080'{GULL}{COIN}"));
    project.replace("a.toml", "#000080", "#000082").replace("a.toml", "gold", "#fed700");
    project.replace("a.toml", "[0, 3]", "[0, 0]").replace("a.toml", "[1, 0] }", "[2, 0] }");
    project.run("test --tolerance 2", 1).says("gull is 3 px further up").lacks("coin").lacks("background");

    let project = bird();
    project.write("b.sheet.toml", "file = 'bird.png'\ncell = [4, 4]").run("test --recursive --update", 0);
    project.paint("bird.png", (1, 1), [16, 60, 90, 255]).paint("bird.png", (13, 2), [1, 2, 3, 255]);
    project.run("test --tolerance 1", 1).says("sheet bird: cell 3 changed").says("- cell 3 has 1 stray").lacks("cells");
}

#[test]
fn a_colour_changed() {
    let scene = format!("{GULL}{COIN}");
    let project = Project::with_golden(&scene);
    for (old, new, cause) in [
        ("#c86432", "red", "gull has color #ff0000, not #c86432, from frame 0"),
        ("name = 'coin'", "name = 'coin'\ntint = 'gray'", "coin has tint #808080, not #ffffff, from frame 0"),
        (
            "}]",
            "}, { type = 'set', flash = 'white', when = '7f' }]",
            "gull has flash #ffffff, not #00000000, from frame 7",
        ),
        ("fps", "background = 'navy'\nfps", "the background is #000080, not #00000000"),
    ] {
        let printed = project.write("a.toml", scene.replace(old, new)).run("test --json", 1);
        assert_eq!(printed.json()["results"][0]["causes"], serde_json::json!([cause]));
    }
}

#[test]
fn a_record_without_colours_explains_the_rest() {
    let project = Project::new();
    project.write("golden/a.png", include_bytes!("gull-without-colors.png"));
    project.write("a.toml", GULL).run("test", 0);
    project.replace("a.toml", "#c86432", "red").run("test", 1).lacks("gull").lacks("background");
    project.replace("a.toml", "[0, 3]", "[0, 4]").run("test", 1).says("gull is 1 px further down from frame 0");
}

#[test]
fn the_same_frames_came_late_or_early() {
    let project = Project::with_golden(&GULL.replace("[1, 0] }", "[1, 0], delay = '4f' }"));
    project.replace("a.toml", "4f", "5f").run("test", 1).says("same frames, one tick late");
    project.replace("a.toml", "5f", "2f").run("test", 1).says("same frames, 2 ticks early");
}

#[test]
fn a_cell_changed() {
    let project = bird();
    project.paint("bird.png", (13, 2), [1, 2, 3, 255]).paint("bird.png", (9, 2), [1, 2, 3, 255]);
    project.run("test", 1).says("sheet bird: cell 3 changed").says("first at frame 1; 6 of 12");
}

#[test]
fn a_sequence_or_the_size_changed() {
    bird()
        .replace("a.toml", "play = \"flap\"", "play = \"glide\"")
        .run("test", 1)
        .says("gull is playing glide, not flap");
    bird().replace("a.toml", "[0, 3]", "[0, 2]").run("test", 1).says("gull is showing cell 2, not 3, from frame 1");
    bird().replace("a.toml", "[16, 8]", "[16, 9]").run("test", 1).says("the size is 16x9, not 16x8");
}

#[test]
fn the_record_of_a_crowd_or_a_long_scene_is_small_and_still_explains() {
    let crowd = "[[sprites]]\nname = 'drop'\ncount = 10000\ncolor = 'blue'\nsize = [1, 1]\nposition = [{ min = 0, max = 31 }, 0]\n";
    let long = GULL.replace("frames = 20", "frames = 100000");
    for scene in [GULL.replace("[[sprites]]", &format!("{crowd}[[sprites]]")), long] {
        let project = Project::new();
        project.write("a.toml", scene).run("test --update", 0);
        assert!(project.read("golden/a.png").len() < 30_000, "{} bytes", project.read("golden/a.png").len());
        project.replace("a.toml", "[0, 3]", "[0, 4]").run("test", 1).says("gull is 1 px further down");
    }
}

#[test]
fn a_changed_text_is_quoted_and_stays_text() {
    let scene = |keys: &str| format!("size = [600, 24]\nframes = 2\n[[sprites]]\nname = 'score'\n{keys}\n");
    let project = Project::with_golden(&scene("text = 'Score: 10'"));
    project.write("a.toml", scene(r#"text = "{is} <b>\"é\"\n12""#));
    project
        .run("test --report r.html --markdown r.md", 1)
        .says(r#"score has the text "{is} <b>\"é\"\n12", not "Score: 10", from frame 0"#);
    assert!(!project.text("r.html").contains("{is} <b>") && !project.text("r.md").contains("<b>"));

    let long = |word: &str| format!("text = '{}{word} fox'", "the quick brown ".repeat(4));
    project.write("a.toml", scene(&long("red"))).run("test a.toml --update", 0);
    project.write("a.toml", scene(&long("grey")));
    project.run("test a.toml", 1).says(r#"the text "…the quick brown grey fox", not "…the quick brown red fox","#);
    project.write("a.toml", scene(&format!("{}\nwidth = 200", long("red"))));
    project.run("test a.toml", 1).says("score has the same text in another font or layout");
}
