//! The JSON of web games: Phaser's animations, CreateJS sheets, and skeletons, which are only named.

use serde_json::{Value, json};
use spriteanim::{Files, MemoryFiles, Result, Sheet, SheetOptions};

use super::{assert_refused, drawings, png};

/// Opens the first of the `documents`, in a project that also has these images.
fn open(documents: &[(&str, Value)], images: &[(&str, &str)]) -> Result<Sheet> {
    let mut files = MemoryFiles::new();
    files.insert("game/package.json", "{}");
    for (path, document) in documents {
        files.insert(format!("game/{path}"), document.to_string());
    }
    for (path, drawing) in images {
        files.insert(format!("game/{path}"), png(drawing));
    }
    Sheet::open(format!("game/{}", documents[0].0).as_ref(), &SheetOptions::default(), &Files::from_source(files))
}

/// Each sequence: its name, each step's drawing and milliseconds, its number of plays, and what follows it.
fn described(sheet: &Sheet) -> Vec<String> {
    let drawings = drawings(sheet);
    let mut lines = Vec::new();
    for sequence in sheet.sequences() {
        let mut line = sequence.name.clone();
        for step in sequence.cycle() {
            line += &format!(" {}{}", drawings[step.cell], step.hold.millis());
        }
        line.extend(sequence.plays.map(|plays| format!(" x{plays}")));
        line.extend(sequence.next.as_ref().map(|next| format!(" then {next}")));
        lines.push(line);
    }
    lines
}

fn frames(key: &str, names: &[Value]) -> Vec<Value> {
    names.iter().map(|name| json!({"key": key, "frame": name, "duration": 0})).collect()
}

fn atlas(image: &str) -> Value {
    let frame = |x: u32| json!({"frame": {"x": x, "y": 0, "w": 1, "h": 1}, "pivot": {"x": 0.5, "y": 1}});
    json!({"frames": {"a10.png": frame(0), "a9.png": frame(1)}, "meta": {"image": image}})
}

#[test]
fn phaser_finds_textures_through_a_pack() {
    let anims = json!({"anims": [
        {"key": "walk", "frames": frames("hero", &[2.into(), 0.into()]), "frameRate": 10, "duration": 9, "repeat": -1},
        {"key": "bob", "frames": "hero", "duration": 150, "yoyo": true, "repeat": 1},
        {"key": "rest", "frames": frames("things", &["a9.png".into()]), "frameRate": 5, "repeat": -1, "repeatDelay": 7},
        {"key": "all", "frames": "things", "frameRate": 50},
        {"key": "sign", "frames": [{"key": "sign", "frame": "__BASE", "duration": 300}]},
    ]});
    let grid = json!({"frameWidth": 1, "margin": 1, "spacing": 1, "startFrame": 1});
    let pack = json!({"level": {"files": [
        {"type": "spritesheet", "key": "hero", "url": "assets/art/h.png", "frameConfig": grid},
        {"type": "atlas", "key": "things", "atlasURL": "assets/t.json", "textureURL": "assets/art/t.png"},
        {"type": "image", "key": "sign", "url": "/assets/art/s.png?v=2"},
        {"type": "scripts", "key": "code", "url": ["a.js"]},
    ]}});
    let documents = [
        ("www/assets/data/anims.json", anims),
        ("www/assets/pack.json", pack),
        ("www/assets/t.json", atlas("old.png")),
    ];
    let images =
        [("www/assets/art/h.png", "......../.w.r.g.b"), ("www/assets/art/t.png", "wb"), ("www/assets/art/s.png", "gg")];
    let sheet = open(&documents, &images).unwrap();
    let expected = [
        "walk b100 r100",
        "bob r50 g50 b50 g50 r50 g50 b50 g50 r50 x1",
        "rest b407",
        "all b20 w20 x1",
        "sign gg300 x1",
    ];
    assert_eq!(described(&sheet), expected);
    assert_eq!(sheet.cells()[3].pivot, Some([0.5, 1.0]));
    assert_eq!(sheet.notes(), [""; 0]);
}

/// The times are those of Phaser's own `AnimationState`.
#[test]
fn phaser_pauses_for_a_frame_more_than_its_delay_and_a_yoyo_ends_where_it_began() {
    let frames = ["r", "g", "b"].map(|key| json!({"key": key}));
    let played = |yoyo: bool, repeat: i32, delay: u32| {
        let animation = json!({"key": "a", "frames": frames, "frameRate": 10, "yoyo": yoyo, "repeat": repeat, "repeatDelay": delay});
        let images = [("r.png", "r"), ("g.png", "g"), ("b.png", "b")];
        described(&open(&[("anims.json", json!({"anims": [animation]}))], &images).unwrap()).remove(0)
    };
    assert_eq!(played(false, -1, 300), "a r100 g100 b500");
    assert_eq!(played(false, 0, 300), "a r100 g100 b100 x1");
    assert_eq!(played(true, -1, 0), "a r100 g100 b100 g100");
    assert_eq!(played(true, -1, 300), "a r100 g100 b100 g100 r400");
    assert_eq!(played(true, 0, 300), "a r100 g100 b100 g100 r100 x1");
    assert_eq!(played(true, 1, 300), "a r100 g100 b100 g100 r400 r100 g100 b100 g100 r100 x1");
    assert_eq!(played(true, 999_999, 0), "a r100 g100 b100 g100 x1000000");
}

#[test]
fn phaser_finds_textures_by_name_and_says_what_is_missing() {
    let anims = json!({"anims": [
        {"key": "spin", "frames": frames("things", &["a9".into(), "a8".into()]), "frameRate": 10},
        {"key": "fly", "frames": frames("bird", &[1.into()])},
    ]});
    let documents = [("anims.json", anims), ("art/things.json", atlas("t.png"))];
    let sheet = open(&documents, &[("art/t.png", "wb")]).unwrap();
    assert_eq!(described(&sheet), ["spin b100 w100 x1"]);
    assert!(sheet.notes()[0].contains("`bird`") && sheet.notes()[1].contains("`things/a8`"), "{:?}", sheet.notes());
    assert_refused(open(&documents[..1], &[]), "cannot find the frames of `things`");
}

#[test]
fn createjs_plays_each_form_of_animation() {
    let animations = json!({
        "stand": 3,
        "run": [0, 2],
        "jump": [1, 2, "run", 0.5],
        "die": {"frames": [2, 0], "next": false, "speed": 2},
        "lost": {"frames": 4, "next": "nowhere"},
    });
    let grid = json!({"width": 1, "height": 1, "spacing": 1, "count": 4, "regX": 2, "regY": 3});
    let file = json!({"images": ["art/a.png", "art/b.png"], "frames": grid, "animations": animations, "framerate": 10});
    let sheet = open(&[("data/hero.json", file)], &[("art/a.png", "r.g."), ("art/b.png", "b.w.r")]).unwrap();
    let expected = ["stand w100", "run r100 g100 b100", "jump g200 b200 x1 then run", "die b50 r50 x1", "lost .100 x1"];
    assert_eq!(described(&sheet), expected);
    assert_eq!(sheet.cells()[0].pivot, Some([2.0, 3.0]));
    assert!(sheet.notes()[0].contains("`lost`"));
}

#[test]
fn createjs_rows_choose_their_images() {
    let file = json!({"images": ["a.png", "moved/b.png"], "frames": [[1, 0, 1, 1], [0, 0, 2, 1, 1, 1.5, -1]]});
    let sheet = open(&[("hero.json", file)], &[("a.png", "rg"), ("b.png", "bw")]).unwrap();
    assert_eq!(described(&sheet), ["default g50 bw50"]);
    assert_eq!(sheet.cells()[1].pivot, Some([1.5, -1.0]));
}

#[test]
fn createjs_numbers_may_be_in_quotes() {
    let file = json!({"images": ["a.png"], "frames": {"width": "1", "height": "1"}, "framerate": "10"});
    assert_eq!(described(&open(&[("hero.json", file)], &[("a.png", "rg")]).unwrap()), ["default r100 g100"]);
}

#[test]
fn createjs_faults_and_excess_are_refused() {
    for (frames, animation, words) in [
        (json!([[0, 0, 1, 1]]), json!([0, 1e15]), "limit of 1000000 steps"),
        (json!([[0, 0, 1, 1]]), json!(["a", 1]), "not a frame's number"),
        (json!([[0, 0, 1, 1, 1]]), json!(0), "image 1"),
        (json!({"width": 0, "height": 1}), json!(0), "one pixel"),
        (json!({"width": 1, "height": 1, "margin": -1e9}), json!(0), "limit of 1000000 cells"),
    ] {
        let file = json!({"images": ["a.png"], "frames": frames, "animations": {"run": animation}});
        assert_refused(open(&[("hero.json", file)], &[("a.png", "r")]), words);
    }
}

#[test]
fn skeletons_are_named() {
    assert_refused(open(&[("a.json", json!({"skeleton": {"spine": "4.1"}, "bones": []}))], &[]), "Spine skeleton");
    assert_refused(open(&[("a.json", json!({"armature": [{"bone": []}]}))], &[]), "DragonBones skeleton");
}
