//! JSON atlases, and Aseprite's ways of exporting them.

use serde_json::{Value, json};
use spriteanim::{Direction, Files, Result, Scene, Sheet, SheetOptions};

use crate::{Folder, drawings, png};

/// A folder that holds `a.json`, and the drawing `page` as `a.png`.
struct Export(Folder);

impl Export {
    fn of_text(page: &str, text: &str) -> Self {
        let folder = Folder::empty();
        folder.write("a.png", png(page));
        folder.write("a.json", text);
        Self(folder)
    }

    /// The page is one row, which the frames share equally. `names` has `|` between names.
    fn with_meta(page: &str, names: &str, meta: Value) -> Self {
        let width = page.len() / names.split('|').count();
        let frame = |(number, name)| json!({ "filename": name, "frame": rect(number * width, width) });
        let frames: Vec<Value> = names.split('|').enumerate().map(frame).collect();
        Self::of_text(page, &json!({ "frames": frames, "meta": meta }).to_string())
    }

    fn new(page: &str, names: &str, tags: &str) -> Self {
        Self::with_meta(page, names, meta(tags))
    }

    fn open(&self, options: &SheetOptions) -> Result<Sheet> {
        Sheet::open(&self.0.path("a.json"), options, &Files::new())
    }

    fn sheet(&self) -> Sheet {
        self.open(&SheetOptions::default()).unwrap()
    }

    /// The pictures of one cycle of what `options` choose, with spaces between them.
    fn shown(&self, options: &SheetOptions) -> Result<String> {
        let sheet = self.open(options)?;
        let pictures = drawings(&sheet);
        let cycle = sheet.choose(options)?.cycle();
        Ok(cycle.iter().map(|step| pictures[step.cell].as_str()).collect::<Vec<_>>().join(" "))
    }

    fn all(&self) -> String {
        self.shown(&SheetOptions::default()).unwrap()
    }

    fn tag(&self, name: &str) -> String {
        self.shown(&sequence(name)).unwrap()
    }

    #[track_caller]
    fn assert_stops(&self, tag: &str, option: &str) {
        let error = self.shown(&sequence(tag)).unwrap_err().to_string();
        assert!(error.contains(option), "{error}");
        assert!(self.sheet().notes().iter().any(|note| note.contains(tag) && note.contains(option)));
    }

    /// The numbers of the cells that a sprite shows in a scene of one step for each frame.
    fn in_scene(&self, tag: &str, keys: &str, frames: usize) -> String {
        let sheet = format!("[sheets.a]\nfile = 'a.json'\n{keys}");
        let text =
            format!("size = [1, 1]\nfps = 10\nduration = '9s'\n{sheet}\n[[sprites]]\nsheet = 'a'\nplay = '{tag}'");
        let scene = Scene::parse(&text, self.0.path("scene.toml")).unwrap();
        let mut simulation = spriteanim::Simulation::new(&scene).unwrap();
        let mut shown = String::new();
        for frame in 0..frames {
            simulation.advance_to(frame).unwrap();
            shown += &simulation.sprites().next().unwrap().cell.unwrap().to_string();
        }
        shown
    }
}

fn rect(x: usize, width: usize) -> Value {
    json!({ "x": x, "y": 0, "w": width, "h": 1 })
}

/// `tags` is a list such as `run 0 3, hit 4 5 pingpong 2`, in which direction and repeat may be left out.
fn meta(tags: &str) -> Value {
    let tag = |text: &str| {
        let words: Vec<&str> = text.split_whitespace().collect();
        json!({ "name": words[0], "from": words[1], "to": words[2], "direction": words.get(3), "repeat": words.get(4) })
    };
    let tags: Vec<Value> = tags.split_terminator(',').map(tag).collect();
    json!({ "app": "https://www.aseprite.org/", "image": "a.png", "frameTags": tags })
}

fn sequence(name: &str) -> SheetOptions {
    SheetOptions { sequence: Some(name.into()), ..SheetOptions::default() }
}

#[test]
fn a_packed_atlas_plays_in_the_order_of_its_names_and_keeps_its_cell_numbers() {
    for names in ["flap_9|flap_8|flap_10", "9|8|10", "b|a|c"] {
        let export = Export::with_meta("grb", names, json!({}));
        assert_eq!(export.all(), "r g b");
        assert_eq!(drawings(&export.sheet()), ["g", "r", "b"]);
    }
    assert_eq!(Export::with_meta("grb", "1|0|2", json!({})).in_scene("x", "sequences.x.fps = 10", 3), "102");
    assert_eq!(Export::new("grb", "b|a|c", "").all(), "g r b");
}

#[test]
fn comments_trailing_commas_and_quoted_numbers_are_read() {
    let text = r#"// edited by hand
        {"frames": {
            "a0": {"frame": {"x": "0", "y": "0", "w": "1", "h": "1.0"}, "rotated": "false", "duration": "50"},
            /* the second */ "a1": {"frame": {"x": 1, "y": 0, "w": 1, "h": 1,},},
        }, "meta": {"size": {"w": "2", "h": "1"}, "unused": [1, 2, /* more */],},} // the end"#;
    let export = Export::of_text("rg", text);
    assert_eq!(export.all(), "r g");
    assert_eq!(export.sheet().cells()[0].duration.unwrap().millis(), 50.0);
    let error = Export::of_text("rg", &text.replace("1.0", "NaN")).shown(&SheetOptions::default()).unwrap_err();
    assert!(error.to_string().contains("expected a number"), "{error}");
    assert_eq!(error.diagnostics()[0].line_and_column().unwrap().0, 3);
}

#[test]
fn a_polygon_hides_its_neighbours() {
    let frame = json!({
        "frame": { "x": 0, "y": 0, "w": 2, "h": 2 },
        "verticesUV": [[0, 0], [1.9, 0], [0, 1.9]],
        "triangles": [[0, 1, 2]],
    });
    assert_eq!(Export::of_text("rg/gg", &json!({ "frames": [frame] }).to_string()).all(), "r./..");
}

#[test]
fn each_file_counts_its_tags_from_its_own_first_frame() {
    let names = "moth 0.aseprite|moth 1.aseprite|eel 0.aseprite|eel 1.aseprite";
    let export = Export::new("rgbw", names, "flap 0 1, swim 0 1");
    assert_eq!([export.tag("flap"), export.tag("swim"), export.all()], ["r g", "b w", "r g b w"]);
    assert_eq!(Export::new("rgbw", names, "moth-rest 0 0, eel-swim 1 1").tag("eel-swim"), "w");
    assert_eq!(Export::new("rgbw", "dot.ase|eel 0.ase|eel 1.ase|eel 2.ase", "swim 1 2").tag("swim"), "b w");
    assert_eq!(Export::new("rgbw", "moth_1|moth_2|eel_1|eel_2", "flap 0 1, swim 0 1").tag("swim"), "b w");
    Export::new("rgbw", names, "flap 0 0, swim 1 1").assert_stops("swim", "--tagname-format");
}

#[test]
fn names_that_carry_a_tag_give_its_frames() {
    for names in [
        "h #rest.aseprite|h #hit2 0.aseprite|h #hit2 1.aseprite",
        "h #rest 0.aseprite|h #hit2 0.aseprite|h #hit2 1.aseprite",
        "rest_0|hit2_0|hit2_1",
        "h-rest-01.png|h-hit2-01.png|h-hit2-02.png",
        "rest:1|hit2:3|hit2:4",
        "rest|hit2|hit2",
    ] {
        let export = Export::new("rgb", names, "rest 1 1, hit2 3 4");
        assert_eq!([export.tag("rest"), export.tag("hit2")], ["r", "g b"], "{names}");
    }
    let namesakes = Export::new("rgb", "h #a.ase|h #a.ase|h #b2.ase", "a 1 1, a 3 3, b2 5 5");
    assert_eq!([namesakes.tag("a"), namesakes.tag("a-2"), namesakes.tag("b2")], ["r", "g", "b"]);
}

#[test]
fn a_title_is_not_taken_for_a_tag() {
    let export = Export::new("rgb", "walk 0.aseprite|walk 1.aseprite|walk 2.aseprite", "idle 0 0, walk 1 2");
    assert_eq!([export.tag("idle"), export.tag("walk")], ["r", "g b"]);
}

#[test]
fn only_the_tag_that_was_exported_plays() {
    let export = Export::new("bw", "h #run 0.aseprite|h #run 1.aseprite", "idle 0 1, run 2 3");
    assert_eq!(export.tag("run"), "b w");
    export.assert_stops("idle", "--tag");
    Export::new("bw", "h #idle 0.aseprite|h #idle 1.aseprite", "idle 0 1, run 2 3").assert_stops("run", "--tag");
}

#[test]
fn nested_tags_survive_splitting_and_naming() {
    let tags = "all 0 2, buzz 1 1 forward 2";
    let split = Export::new("rgbg", "h #all 0.ase|h #all 1.ase|h #all 2.ase|h #buzz.ase", tags);
    let named = Export::new("rgb", "all_0|buzz_0|all_2", tags);
    let chosen = Export::new("rgb", "h #all 0.ase|h #all 1.ase|h #all 2.ase", tags);
    for export in [split, named, chosen] {
        assert_eq!([export.tag("all"), export.tag("buzz")], ["r g g b", "g"]);
    }
}

#[test]
fn numbers_may_count_from_one() {
    for names in ["h 1|h 2|h 4|h 5", "h 1.ase|h 2.ase|h 4.ase|h 5.ase", "0|1|3|4"] {
        let export = Export::new("rgbw", names, "a 0 1, b 3 4");
        assert_eq!([export.tag("a"), export.tag("b")], ["r g", "b w"], "{names}");
    }
}

#[test]
fn empty_frames_that_were_left_out_play_as_blanks() {
    for (names, tags, expected) in [
        ("a:0|a:2", "a 0 2", "r . g"),
        ("h 1.ase|h 2.ase", "a 0 2", ". r g"),
        ("h 0.ase|h 2.ase", "a 0 3", "r . g ."),
        ("H 0.ASE|H 2.ASE", "a 0 3", "r . g ."),
        ("h #a 0.ase|h #a 1.ase", "a 4 6", "r g ."),
    ] {
        let export = Export::new("rg", names, tags);
        assert_eq!([export.tag("a"), export.all()], [expected; 2], "{names}");
        assert!(export.sheet().notes()[0].contains("blank"));
    }
    assert_eq!(Export::new("rg", "h 0.ase|h 2.ase", "").all(), "r . g");
}

#[test]
fn tags_stop_where_the_names_do_not_tell_which_frames_are_missing() {
    for names in ["h 0.ase|h 1.ase", "x|y", "h_1|h_2"] {
        let export = Export::new("rg", names, "a 0 0, b 1 2");
        export.assert_stops("a", "--ignore-empty");
        export.assert_stops("b", "--frame-range");
        assert_eq!(export.all(), "r g");
    }
}

#[test]
fn split_layers_play_together_and_can_be_chosen() {
    let mut listed = meta("flap 0 1");
    listed["layers"] = json!([
        { "name": "body", "blendMode": "normal" },
        { "name": "air" },
        { "name": "wings", "group": "air", "blendMode": "normal" },
    ]);
    let default_names = "h (body) 0.aseprite|h (body) 1.aseprite|h (wings) 0.aseprite|h (wings) 1.aseprite";
    let with_tags = "h (body) #flap 0.ase|h (body) #flap 1.ase|h (wings) #flap 0.ase|h (wings) #flap 1.ase";
    for (names, meta) in [
        (default_names, listed.clone()),
        (default_names, meta("flap 0 1")),
        (with_tags, listed.clone()),
        ("body/0|body/1|wings/0|wings/1", listed.clone()),
    ] {
        let export = Export::with_meta("rrgg.bw.", names, meta);
        assert_eq!([export.tag("flap"), export.all()], ["rb wg"; 2], "{names}");
        assert_eq!(drawings(&export.sheet())[..4], ["rr", "gg", ".b", "w."]);
        let mut options = sequence("flap");
        options.layers = vec!["wings".into()];
        assert_eq!(export.shown(&options).unwrap(), ".b w.");
    }

    let mut options = sequence("flap");
    options.hide_layers = vec!["air".into()];
    assert_eq!(Export::with_meta("rrgg.bw.", default_names, listed.clone()).shown(&options).unwrap(), "rr gg");
    listed["layers"][0]["cels"] = json!([{ "frame": 1, "zIndex": 2 }]);
    listed["layers"][2]["blendMode"] = "difference".into();
    assert_eq!(Export::with_meta("rrgg.rw.", default_names, listed).all(), "r? gg");
}

#[test]
fn a_split_grid_shows_every_tile() {
    let tile = |place: usize| {
        json!({
            "filename": format!("h {}.aseprite", place / 2),
            "frame": rect(place, 1),
            "trimmed": place % 2 == 1,
            "spriteSourceSize": rect(place % 2, 1),
            "sourceSize": { "w": 1, "h": 1 },
        })
    };
    let text = json!({ "frames": Vec::from_iter((0..4).map(tile)), "meta": meta("a 1 1") });
    let export = Export::of_text("rgbw", &text.to_string());
    assert_eq!([export.all(), export.tag("a")], ["r g b w", "b w"]);
}

#[test]
fn pivots_follow_the_frames_of_the_sprite() {
    let key = |frame: u32| json!({ "frame": frame, "bounds": rect(0, 1), "pivot": { "x": frame, "y": 0 } });
    let mut meta = meta("idle 0 1, run 2 3");
    meta["slices"] = json!([{ "name": "feet", "keys": [key(0), key(3)] }]);
    let sheet = Export::with_meta("rg", "h #run 0.ase|h #run 1.ase", meta).sheet();
    assert_eq!([sheet.cells()[0].pivot, sheet.cells()[1].pivot], [Some([0.0, 0.0]), Some([3.0, 0.0])]);
}

/// Frames 0 to 4, named by their numbers.
fn five(tags: &str) -> Export {
    Export::new("rgbw.", "0|1|2|3|4", tags)
}

#[test]
fn repeats_and_nested_tags_play_as_in_aseprite() {
    let export = five("all 0 3, buzz 1 2 forward 2, once 0 2 pingpong 1");
    assert_eq!([export.tag("all"), export.tag("once")], ["r g b g b w", "r g b"]);
    for (tags, expected) in [
        ("a 0 1 forward 2", "0101111"),
        ("a 1 2 reverse 1", "2111"),
        ("a 0 2 pingpong 1", "01222"),
        ("a 0 2 pingpong 2", "0121000"),
        ("a 0 2 pingpong 3", "012101222"),
        ("a 0 2 pingpong_reverse 3", "210121000"),
        ("a 0 2 pingpong 4", "01210121000"),
        ("a 0 4, b 1 3 pingpong", "01232140123214"),
        ("a 0 3 reverse 1, b 1 2 reverse 2", "31212000"),
        ("a 0 3 pingpong, b 1 2 forward 2", "01212321210121232121"),
        ("a 0 3 pingpong 2, b 1 2 forward 2", "0121232121000"),
        ("a 0 4 forward 1, b 0 3 forward 2, c 1 1 forward 3", "011123011123444"),
        ("a 0 4 forward 1, b 1 2 forward 2, c 2 3 forward 2", "012122323444"),
    ] {
        assert_eq!(five(tags).in_scene("a", "", expected.len()), expected, "{tags}");
    }
}

#[test]
fn a_scene_may_say_otherwise() {
    let export = five("a 0 2 pingpong_reverse 3, b 3 4 forward 2");
    assert_eq!(export.in_scene("a", "sequences.a.loop = true", 10), "2101210121");
    assert_eq!(export.in_scene("b", "sequences.b.loop = true", 7), "3434343");
    assert_eq!(export.in_scene("b", "sequences.b.loop = false", 4), "3444");
    assert_eq!(export.in_scene("b", "sequences.b.next = 'a'", 6), "343421");
    let mut options = sequence("a");
    options.direction = Some(Direction::Forward);
    assert_eq!(export.shown(&options).unwrap(), "r g b");
}

#[test]
fn repeats_that_multiply_past_the_limit_are_refused() {
    let export = five("a 0 4, b 0 3 forward 65535, c 0 2 forward 65535");
    let error = export.open(&SheetOptions::default()).unwrap_err();
    assert!(error.to_string().contains("1000000 steps"), "{error}");
}
