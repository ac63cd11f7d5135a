//! Sprites that an AnimationPlayer drives.

use spriteanim::Sheet;

use crate::{Folder, pictures, sequences, whole_frames::drawing};

pub(super) const STRIP: &str = "texture = ExtResource(1)\nhframes = 2\nvframes = 2";

/// A project with `a.png`, whose four pixels are red, green, blue and clear, and `b.png`, which is one blue pixel.
pub(super) fn project() -> Folder {
    let folder = Folder::new();
    folder.write("project.godot", "").image("a.png", &drawing("rg/b.")).image("b.png", &drawing("b"));
    folder
}

/// The properties of an animation. Each track is a path, times, values and an update mode.
pub(super) fn animation(settings: &str, tracks: &[(&str, &str, &str, u8)]) -> String {
    let mut text = format!("{settings}\n");
    for (number, (path, times, values, update)) in tracks.iter().enumerate() {
        text += &format!(
            "tracks/{number}/type = \"value\"\ntracks/{number}/path = NodePath(\"{path}\")\ntracks/{number}/keys = \
             {{\"times\": PackedFloat32Array({times}), \"update\": {update}, \"values\": [{values}]}}\n"
        );
    }
    text
}

/// A scene in `format` 2 or 3 whose player has the animation `go`, and whose root holds `nodes`.
pub(super) fn scene(format: u8, animation: &str, nodes: &str) -> String {
    let listing = if format == 2 { "anims/go = SubResource(1)" } else { "libraries = {&\"\": SubResource(2)}" };
    format!(
        "[gd_scene format={format}]\n[ext_resource path=\"res://a.png\" id=1]\n[ext_resource path=\"res://b.png\" id=2]\n\
         [ext_resource path=\"res://gone.gd\" id=3]\n[sub_resource type=\"Animation\" id=1]\n{animation}\n\
         [sub_resource type=\"AnimationLibrary\" id=2]\n_data = {{&\"RESET\": SubResource(1), &\"go\": SubResource(1)}}\n\
         [node name=\"Root\" type=\"Node2D\"]\nscript = ExtResource(3)\n{nodes}\n\
         [node name=\"Player\" type=\"AnimationPlayer\" parent=\".\"]\n{listing}\n"
    )
}

pub(super) fn sprite(name: &str, properties: &str) -> String {
    format!("[node name=\"{name}\" type=\"Sprite2D\" parent=\".\"]\n{properties}\n")
}

pub(super) fn open(format: u8, animation: &str, nodes: &str) -> Sheet {
    project().write("a.tscn", scene(format, animation, nodes)).open("a.tscn").unwrap()
}

/// Checks the picture and the milliseconds of each step of the last sequence.
#[track_caller]
pub(super) fn assert_plays(sheet: &Sheet, expected: &[(&str, f64)]) {
    let pictures = pictures(sheet);
    let steps = sheet.sequences().last().unwrap().cycle();
    let actual: Vec<_> = steps.iter().map(|step| (pictures[step.cell].clone(), step.hold.millis())).collect();
    let expected: Vec<_> = expected.iter().map(|&(picture, millis)| (drawing(picture), millis)).collect();
    assert_eq!(actual, expected);
}

#[test]
fn keys_give_the_frames_and_their_times() {
    for format in [2, 3] {
        let keys = animation("length = 0.5", &[("S:frame", "0, 0.1, 0.2, 0.3, 0.7", "2, 0, 9, 1, 3", 1)]);
        let sheet = open(format, &keys, &sprite("S", &format!("{STRIP}\noffset = Vector2(0, -4)")));
        assert_plays(&sheet, &[("b", 100.0), ("r", 200.0), ("g", 200.0)]);
        assert_eq!(sequences(&sheet), ["go: 0 1 2"]);
        assert_eq!(sheet.sequences()[0].plays, Some(1));
        assert_eq!(sheet.cells()[0].pivot, Some([0.5, 4.5]));
        assert!(sheet.notes().is_empty());
    }
}

#[test]
fn a_loop_begins_with_its_last_key_and_a_ping_pong_turns_at_its_ends() {
    let play = |mode| open(3, &animation(mode, &[("S:frame", "0.25, 0.5", "1, 2", 1)]), &sprite("S", STRIP));
    assert_plays(&play("loop_mode = 0"), &[("r", 250.0), ("g", 250.0), ("b", 500.0)]);
    assert_plays(&play("loop_mode = 1"), &[("b", 250.0), ("g", 250.0), ("b", 500.0)]);
    assert_plays(&play("loop_mode = 2"), &[("g", 500.0), ("b", 1250.0), ("g", 250.0)]);
}

#[test]
fn a_continuous_frame_rounds_down_in_godot_3_and_to_the_nearest_in_4() {
    let play = |format| open(format, &animation("", &[("S:frame", "0, 0.8", "0, 2", 0)]), &sprite("S", STRIP));
    assert_plays(&play(2), &[("r", 400.0), ("g", 400.0), ("b", 200.0)]);
    assert_plays(&play(3), &[("r", 200.0), ("g", 400.0), ("b", 400.0)]);
}

#[test]
fn every_way_to_change_a_picture_is_followed() {
    let whole = "texture = ExtResource(1)\nregion_enabled = true\nregion_rect = Rect2(0, 0, 2, 1)";
    for (properties, path, values, first, second) in [
        (STRIP, "S:frame_coords", "Vector2i(1, 0), Vector2i(0, 1)", "g", "b"),
        (STRIP, "S:frame_coords:y", "0, 1", "r", "b"),
        (STRIP, "S:flip_h", "false, true", "r", "r"),
        ("unique_name_in_owner = true", "%S:texture", "ExtResource(2), ExtResource(1)", "b", "rg/b."),
        (whole, "S:region_rect", "Rect2(1, 0, 1, 1), Rect2(0, 0, 1, 2)", "g", "r/b"),
        (whole, "S:flip_h", "false, true", "rg", "gr"),
    ] {
        let sheet = open(3, &animation("", &[(path, "0, 0.5", values, 1)]), &sprite("S", properties));
        assert_plays(&sheet, &[(first, 500.0), (second, 500.0)]);
    }
}

#[test]
fn sprites_that_are_driven_together_are_drawn_together() {
    let keys = animation(
        "",
        &[
            ("Body:frame", "0", "0", 1),
            ("Hat:visible", "0, 0.75", "true, false", 1),
            ("Hat:position", "0, 0.25", "Vector2(8, 7), Vector2(8, 8)", 1),
            ("Hat:z_index", "0, 0.5", "0, -1", 1),
            ("Hat:mood", "0", "2", 1),
        ],
    );
    let nodes =
        sprite("Body", &format!("{STRIP}\nposition = Vector2(8, 8)")) + &sprite("Hat", "texture = ExtResource(2)");
    let sheet = open(3, &keys, &nodes);
    assert_plays(&sheet, &[("b/r", 250.0), ("b", 250.0), ("r", 250.0), ("r", 250.0)]);
    assert_eq!(sheet.notes(), ["tracks of these properties are not drawn: `mood`"]);
}

#[test]
fn an_animated_sprite_keeps_its_own_cells_and_names() {
    let frames = "[sub_resource type=\"SpriteFrames\" id=3]\n\
                  animations = [{\"name\": \"go\", \"speed\": 4.0, \"frames\": [ExtResource(2), ExtResource(1)]}]";
    let nodes =
        "[node name=\"S\" type=\"AnimatedSprite2D\" parent=\".\"]\nsprite_frames = SubResource(3)\nanimation = &\"go\"";
    let play =
        |track, more: &str| open(3, &(animation("length = 0.6", &[track]) + frames), &format!("{nodes}\n{more}"));
    let sheet = play(("S:frame", "0, 0.1", "1, 0", 1), "");
    assert_eq!(sequences(&sheet), ["go: 0 1", "Player/go: 2 3"]);
    assert_plays(&sheet, &[("rg/b.", 100.0), ("b", 500.0)]);
    let chooses = ("S:animation", "0", "&\"go\"", 1);
    assert_plays(&play(chooses, ""), &[("b", 600.0)]);
    assert_plays(&play(chooses, "autoplay = \"go\""), &[("b", 250.0), ("rg/b.", 250.0), ("b", 100.0)]);
}

#[test]
fn libraries_and_scenes_are_followed_into_other_files() {
    let folder = project();
    let keys = animation("", &[("S:frame", "0, 0.5", "0, 1", 1)]);
    folder.write("base.tscn", scene(3, &keys, &sprite("S", STRIP)));
    folder.write("hop.tres", format!("[gd_resource type=\"Animation\" format=3]\n[resource]\n{keys}"));
    let library = "[gd_resource type=\"AnimationLibrary\" format=3]\n[ext_resource path=\"res://hop.tres\" id=1]\n\
                   [resource]\n_data = {\"hop\": ExtResource(1)}";
    folder.write("moves.tres", library);
    let open = |nodes: &str| {
        let header = "[gd_scene format=3]\n[ext_resource path=\"res://base.tscn\" id=1]\n\
                      [ext_resource path=\"res://moves.tres\" id=2]\n[ext_resource path=\"res://a.tscn\" id=3]";
        folder.write("a.tscn", format!("{header}\n{nodes}")).open("a.tscn")
    };
    let heir = open(
        "[node name=\"Heir\" instance=ExtResource(1)]\n[node name=\"S\" parent=\".\"]\nhframes = 1\n\
         [node name=\"Player\" parent=\".\"]\nlibraries/moves = ExtResource(2)\nspeed_scale = 2.0",
    );
    let heir = heir.unwrap();
    assert_eq!(sequences(&heir), ["go: 0 1", "moves/hop: 0 1"]);
    assert_plays(&heir, &[("rg", 250.0), ("b.", 250.0)]);

    let level = "[node name=\"Level\" type=\"Node2D\"]\n[node name=\"Hero\" parent=\".\" instance=ExtResource(1)]";
    assert!(open(level).unwrap_err().to_string().contains("no AnimationPlayer"));
    let endless = open("[node name=\"Itself\" instance=ExtResource(3)]");
    assert!(endless.unwrap_err().to_string().contains("levels of nesting"));
    assert!(folder.error("moves.tres").contains("open a scene that plays it"));
}

#[test]
fn scenes_that_inherit_each_other_are_an_error() {
    let inheriting = |base: &str| {
        let text = scene(3, &animation("", &[("S:frame", "0, 0.5", "0, 1", 1)]), "");
        text.replace("gone.gd", base).replace("type=\"Node2D\"", "instance=ExtResource(3)")
    };
    let error = project().write("a.tscn", inheriting("b.tscn")).write("b.tscn", inheriting("a.tscn")).error("a.tscn");
    assert!(error.contains("inherit or instance itself"), "{error}");
}
