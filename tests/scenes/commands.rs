//! The commands that read a scene without writing an animation, and `--board`.

use serde_json::{Value, json};

use crate::stage::*;

const SCENE: &str = "size = [20, 4]
fps = 10
frames = 3
sheets.s = { file = 's.png', cell = 2, sequences = { flap = { hold = '200ms' }, rest.frames = 1 } }
sprites = [
  { name = 'gull', sheet = 's', play = 'flap', z = 1, actions = [{ type = 'move', velocity = [2.5, 0] }] },
  { name = 'coin', color = 'gold', size = 4, position = [6, 0] },
]";

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

fn project() -> Folder {
    Folder::new().with_picture("s.png", "rrgg rrgg").with("gull.toml", SCENE)
}

fn run(folder: &Folder, arguments: &str) -> Outcome {
    let output = folder.program(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// The standard output of a run that must succeed.
#[track_caller]
fn output(folder: &Folder, arguments: &str) -> String {
    let outcome = run(folder, arguments);
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    outcome.out
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn trace_prints_one_object_a_frame() {
    let lines: Vec<Value> = output(&project(), "trace gull.toml").lines().map(parsed).collect();
    assert_eq!(lines.len(), 3);
    let gull = json!({ "name": "gull", "x": 5.0, "y": 0.0, "cell": 1, "sequence": "flap", "visible": true,
        "world": [5.0, 0.0], "scale": [1.0, 1.0], "rotation": 0.0, "opacity": 1.0 });
    assert_eq!((&lines[2]["frame"], &lines[2]["sprites"][0]), (&json!(2), &gull));
    assert!(lines[2]["events"].as_array().unwrap().contains(&json!({ "type": "hit", "sprites": ["gull", "coin"] })));
    assert_eq!(parsed(&output(&project(), "trace gull.toml --range 2")), lines[2]);
}

#[test]
fn trace_gives_the_camera_and_takes_settings() {
    let line =
        parsed(&output(&project(), "trace gull.toml --range 0 --set camera.zoom=2 --set sprites.gull.rotation=30"));
    assert_eq!((&line["camera"]["x"], &line["camera"]["zoom"]), (&json!(0.0), &json!(2.0)));
    assert_eq!(line["sprites"][0]["rotation"], json!(30.0));
}

#[test]
fn trace_at_keeps_the_sprites_under_a_point_topmost_first() {
    let under = |point| {
        let line = parsed(&output(&project(), &format!("trace gull.toml --range 2 --at {point}")));
        line["sprites"].as_array().unwrap().iter().map(|sprite| sprite["name"].clone()).collect::<Value>()
    };
    assert_eq!([under("6,1"), under("7,1"), under("0,0")], [json!(["gull", "coin"]), json!(["coin"]), json!([])]);
}

#[test]
fn check_exits_with_0_1_or_2() {
    let folder = project().with("bad.toml", SCENE.replace("velocity", "velocty"));
    assert_eq!(output(&folder, "check gull.toml"), "");
    let jumps = run(&folder, "check gull.toml --loop");
    assert!(
        jumps.status == 1 && jumps.err.contains("`gull` is [7.5, 0]") && !jumps.err.contains("coin"),
        "{}",
        jumps.err
    );
    std::fs::create_dir(folder.path("empty")).unwrap();
    assert!(run(&folder, "check empty --recursive").err.contains("0 inputs: 1 error"));
    let bad = run(&folder, "check bad.toml gull.toml");
    assert!(bad.status == 2 && bad.err.contains("bad.toml:6:") && bad.err.contains("`velocity`?"), "{}", bad.err);
}

#[test]
fn info_describes_a_scene_and_a_sheet() {
    let scene = parsed(&output(&project(), "info gull.toml --json"));
    assert_eq!([&scene["frames"], &scene["sprites"]], [&json!(3), &json!(["gull", "coin"])]);
    let sheet = parsed(&output(&project(), "info s.png --cell 1x2 --json"));
    assert_eq!([&sheet["cells"][3]["height"], &sheet["sequences"][0]["cells"]], [&json!(2), &json!([0, 1, 2, 3])]);
    let timed = parsed(&output(&project(), "info s.png --cell 1x2 --frames 0-2 --direction pingpong --fps 8 --json"));
    let sequence = &timed["sequences"][0];
    assert_eq!([&sequence["cells"], &sequence["durations_ms"]], [&json!([0, 1, 2, 1]), &json!([125, 125, 125, 125])]);
    assert!(output(&project(), "info gull.toml").contains("flap"));
}

#[test]
fn init_writes_a_scene_that_renders_and_never_overwrites() {
    for arguments in ["init", "init s.png --cell 2x2"] {
        let folder = project();
        output(&folder, arguments);
        output(&folder, "render scene.toml -o out.gif");
        assert!(folder.read("out.gif").starts_with(b"GIF89a"));
        let folder = folder.with("scene.toml", "mine");
        assert_eq!(run(&folder, arguments).status, 2);
        assert_eq!(folder.read("scene.toml"), b"mine");
    }
}

#[test]
fn schema_and_completions_describe_the_program() {
    let schema = parsed(&output(&project(), "schema"));
    assert_eq!(schema["anyOf"], json!([{ "required": ["size"] }, { "required": ["extends"] }]));
    let actions =
        schema["properties"]["sprites"]["items"]["properties"]["actions"]["items"]["anyOf"].as_array().unwrap();
    assert!(actions.iter().any(|action| action["properties"]["type"]["const"] == "thrust"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(output(&project(), &format!("completions {shell}")).contains("keep-duplicates"), "{shell}");
    }
}

#[test]
fn a_board_plays_every_sequence_at_once() {
    let keys = "file = 's.png'\ncell = 2\nsequences = { flap.frames = '0-1', rest.frames = 2 }";
    let folder = Folder::new().with_picture("s.png", "rrggbb rrggbb").with("s.sheet.toml", keys);
    output(&folder, "render s.sheet.toml --board -o frames/");
    let counts = ["frames/0000.png", "frames/0001.png"].map(|name| {
        let frame = image::open(folder.path(name)).unwrap().into_rgba8();
        assert!(frame.width() >= 4 * 6, "there is room for a label");
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]
            .map(|ink| frame.pixels().filter(|pixel| pixel.0 == ink).count())
    });
    assert_eq!(counts, [[4, 0, 4], [0, 4, 4]]);
}
