//! Which sprites of a scene are drawn, and how.

use spriteanim::{Animation, Files, Sheet, SheetOptions, Time, View, app::Search};

use super::player::{STRIP, animation, assert_plays, open, project, scene, sprite};
use crate::{lints, packer::gradient, pictures, sequences, whole_frames::drawing};

const BLUE: &str = "texture = ExtResource(2)";

fn blink() -> String {
    animation("", &[("S:frame", "0, 0.5", "0, 1", 1)])
}

fn node(name: &str, class: &str, parent: &str, properties: &str) -> String {
    format!("[node name=\"{name}\" type=\"{class}\" parent=\"{parent}\"]\n{properties}\n")
}

#[test]
fn nodes_are_layers_and_a_sprite_is_one_by_itself() {
    let nodes = sprite("S", STRIP)
        + &node("Hat", "Sprite2D", "S", &format!("{BLUE}\nposition = Vector2(0, -1)"))
        + &node("Gear", "Node2D", ".", "visible = false\nposition = Vector2(1, 0)")
        + &node("Shield", "Sprite2D", "Gear", BLUE);
    let folder = project();
    folder.write("a.tscn", scene(3, &blink(), &nodes));
    let with = |layers: &[&str], hidden: &[&str]| {
        let [layers, hide_layers] = [layers, hidden].map(|names| names.iter().map(|&name| name.into()).collect());
        let options = SheetOptions { layers, hide_layers, ..SheetOptions::default() };
        Sheet::open(&folder.path("a.tscn"), &options, &Files::new()).unwrap()
    };
    assert_plays(&with(&[], &[]), &[("b/r", 500.0), ("b/g", 500.0)]);
    assert_plays(&with(&["S"], &[]), &[("r", 500.0), ("g", 500.0)]);
    assert_plays(&with(&[], &["S/Hat"]), &[("r", 500.0), ("g", 500.0)]);
    assert_plays(&with(&["S", "Gear"], &[]), &[("rb", 500.0), ("gb", 500.0)]);
    assert_plays(&with(&["Shield"], &[]), &[("b", 1000.0)]);
    let listed: Vec<_> = with(&[], &[]).layers().iter().map(|layer| (layer.name.clone(), layer.visible)).collect();
    let expected = [("S", true), ("S/Hat", true), ("Gear", false), ("Gear/Shield", false)];
    assert_eq!(listed, expected.map(|(name, is_visible)| (name.to_string(), is_visible)));
}

#[test]
fn scenery_is_left_out_aloud_and_what_is_far_off_is_not_even_opened() {
    let nodes = sprite("Sky", "texture = ExtResource(4)")
        + &sprite("S", STRIP)
        + &sprite("Tree", "texture = ExtResource(3)\nposition = Vector2(900, 0)")
        + &sprite("Rock", &format!("{BLUE}\nposition = Vector2(0, 40)"))
        + &node("Hud", "CanvasLayer", ".", "")
        + &node("Heart", "Sprite2D", "Hud", BLUE);
    let folder = project();
    folder.image("sky.png", &gradient(200, 100));
    let text = scene(3, &blink(), &nodes).replacen('\n', "\n[ext_resource path=\"res://sky.png\" id=4]\n", 1);
    let sheet = folder.write("a.tscn", text).open("a.tscn").unwrap();
    assert_plays(&sheet, &[("r", 500.0), ("g", 500.0)]);
    assert!(matches!(sheet.notes(), [only] if only.ends_with("left out: `Hud/Heart`, `Rock`, `Sky`, `Tree`")));
}

#[test]
fn the_child_of_a_sprite_is_never_apart_from_it() {
    let shadow = node("Shadow", "Sprite2D", "S", &format!("{BLUE}\nposition = Vector2(0, 300)"));
    assert_eq!(open(3, &blink(), &(sprite("S", STRIP) + &shadow)).cells()[0].size.height, 301);
}

#[test]
fn what_is_out_of_scope_or_broken_is_named_and_the_rest_is_drawn() {
    let keys = animation(
        "",
        &[
            ("S:frame", "0", "0", 1),
            ("S:material:shader_parameter/flash", "0", "1.0", 0),
            ("Arm:visible", "0", "true", 1),
        ],
    ) + "tracks/3/type = \"method\"\ntracks/3/path = NodePath(\".\")\n\
           tracks/3/keys = {\"times\": PackedFloat32Array(0), \"values\": [{\"args\": [], \"method\": &\"shoot\"}]}\n\
           [sub_resource type=\"ShaderMaterial\" id=9]\n[ext_resource path=\"res://gone.tscn\" id=8]\n";
    let nodes = sprite("S", &format!("{STRIP}\nmaterial = SubResource(9)"))
        + &sprite("Lost", "texture = ExtResource(3)")
        + &node("Dust", "CPUParticles2D", ".", "")
        + &node("Sparks", "CPUParticles2D", ".", "emitting = false")
        + &node("Glow", "PointLight2D", ".", "")
        + "[node name=\"Gun\" parent=\".\" instance=ExtResource(8)]";
    let sheet = open(3, &keys, &nodes);
    assert_plays(&sheet, &[("r", 1000.0)]);
    let notes = sheet.notes().join("\n");
    let others = "`Dust` (CPUParticles2D), `Glow` (PointLight2D)\n";
    for said in ["without theirs: `S`", others, "`shoot`", "shader_parameter/flash", "`Lost`", "`Arm`", "gone.tscn"] {
        assert!(notes.contains(said), "{said}: {notes}");
    }
}

#[test]
fn a_glide_is_an_animation_of_60_steps_a_second_that_share_their_pixels() {
    let keys = animation("length = 0.1", &[(".:position", "0, 0.1", "Vector2(0, 0), Vector2(12, 0)", 0)]);
    let sheet = open(3, &keys, &sprite("S", BLUE));
    let steps = &sheet.sequences()[0].steps;
    assert!(steps.iter().all(|step| step.hold == Time::new(1, 60)));
    let pivots: Vec<f64> = steps.iter().map(|step| sheet.cells()[step.cell].pivot.unwrap()[0]).collect();
    assert_eq!(pivots, [-1.5, -3.5, -5.5, -7.5, -9.5, -11.5]);
    assert!(std::ptr::eq(sheet.cells()[0].art().unwrap(), sheet.cells()[5].art().unwrap()));
}

#[test]
fn an_angle_track_turns_the_shorter_way() {
    let turn = |interpolation: u8| {
        let keys = animation("length = 0.05", &[("S:rotation", "0, 0.05", "0.0, 4.71239", 0)]);
        let art = "texture = ExtResource(1)\nvframes = 2\ntexture_filter = 1";
        pictures(&open(3, &format!("{keys}tracks/0/interp = {interpolation}"), &sprite("S", art)))
    };
    // A third of the way is a quarter turn clockwise, or else a twelfth the other way.
    assert!(turn(1)[0] == drawing("r/g") && turn(1)[2] == drawing("g/r"));
    assert!(turn(3)[0] != drawing("r/g") && turn(3)[2] == drawing("g/r"));
}

#[test]
fn the_filter_is_the_nodes_or_the_projects_or_the_images() {
    let is_smooth = |format: u8, file: &str, text: &str, properties: &str| {
        let nodes = sprite("S", &format!("texture = ExtResource(1)\nvframes = 2\nscale = Vector2(2, 1)\n{properties}"));
        let folder = project();
        folder.write(file, text).write("a.tscn", scene(format, &animation("", &[("S:frame", "0", "0", 1)]), &nodes));
        pictures(&folder.open("a.tscn").unwrap())[0].pixels().any(|pixel| pixel[0] > 0 && pixel[1] > 0)
    };
    let nearest = "[rendering]\ntextures/canvas_textures/default_texture_filter=0\n";
    assert!(is_smooth(3, "project.godot", "", ""));
    assert!(!is_smooth(3, "project.godot", nearest, ""));
    assert!(!is_smooth(3, "project.godot", "", "texture_filter = 1"));
    assert!(is_smooth(3, "project.godot", nearest, "texture_filter = 2"));
    assert!(is_smooth(2, "a.png.import", "[params]\nflags/filter=true\n", ""));
    assert!(!is_smooth(2, "a.png.import", "[params]\nflags/filter=false\n", ""));
}

#[test]
fn a_material_may_add_and_godot_4_sorts_a_node_among_its_children() {
    let keys = blink() + "[sub_resource type=\"CanvasItemMaterial\" id=9]\nblend_mode = 1\n";
    let sheet = open(3, &keys, &(sprite("S", STRIP) + &sprite("Glow", &format!("{BLUE}\nmaterial = SubResource(9)"))));
    assert_eq!(pictures(&sheet)[0][(0, 0)].0, [255, 0, 255, 255]);

    let above = node("Up", "Sprite2D", "S", &format!("{BLUE}\nposition = Vector2(0, -1)\noffset = Vector2(0, 1)"));
    assert_plays(&open(3, &blink(), &(sprite("S", STRIP) + &above)), &[("b", 500.0), ("b", 500.0)]);
    let sorter = sprite("S", &format!("{STRIP}\ny_sort_enabled = true"));
    assert_plays(&open(3, &blink(), &(sorter + &above)), &[("r", 500.0), ("g", 500.0)]);
}

#[test]
fn a_hidden_sprite_is_shown_by_itself_when_its_animation_plays() {
    let nodes = sprite("Body", &format!("{BLUE}\nposition = Vector2(1, 0)"))
        + &sprite("S", &format!("{STRIP}\nvisible = false"));
    assert_plays(&open(3, &blink(), &nodes), &[("r", 500.0), ("g", 500.0)]);
}

#[test]
fn a_key_at_the_very_end_takes_an_instant_but_is_shown_for_longer_by_itself() {
    let sheet = open(3, &animation("", &[("S:frame", "0, 1", "0, 1", 1)]), &sprite("S", STRIP));
    assert_plays(&sheet, &[("r", 1000.0), ("g", 1.0)]);
    let shown = Animation::of_sequence(&sheet, &sheet.sequences()[0], &View::default()).unwrap();
    assert_eq!(shown.duration(), Time::from_millis(1100));
    assert_eq!(lints(&sheet), [""; 0]);
}

#[test]
fn frames_from_another_file_take_no_name_from_a_player() {
    let folder = project();
    let frames = "[gd_resource type=\"SpriteFrames\" format=3]\n[ext_resource path=\"res://b.png\" id=1]\n[resource]\n\
                  animations = [{\"name\": \"go\", \"frames\": [ExtResource(1)]}, {\"name\": \"sit\", \"frames\": [ExtResource(1)]}]";
    let nodes = node("S", "AnimatedSprite2D", ".", "sprite_frames = ExtResource(3)");
    let text = scene(3, &animation("", &[("S:animation", "0", "&\"sit\"", 1)]), &nodes);
    folder.write("frames.tres", frames).write("a.tscn", text.replace("gone.gd", "frames.tres"));
    assert_eq!(sequences(&folder.open("a.tscn").unwrap()), ["go: 0", "S/go: 0", "sit: 0"]);
}

#[test]
fn an_animation_that_is_too_large_hides_no_other() {
    let huge = animation("", &[("S:scale", "0, 1", "Vector2(1, 1), Vector2(1e6, 1e6)", 0)]);
    let keys = format!("{}[sub_resource type=\"Animation\" id=7]\n{huge}", blink());
    let text = scene(2, &keys, &sprite("S", STRIP)) + "anims/huge = SubResource(7)";
    let sheet = project().write("a.tscn", text).open("a.tscn").unwrap();
    assert_eq!(sequences(&sheet), ["go: 0 1"]);
    assert!(sheet.notes()[0].contains("`huge`") && sheet.notes()[0].contains("limit"), "{:?}", sheet.notes());
}

#[test]
fn a_region_past_its_image_repeats_as_the_node_or_the_image_says() {
    let shown = |format: u8, import: &str, properties: &str| {
        let nodes = sprite("S", &format!("texture = ExtResource(1)\nregion_enabled = true\n{properties}"));
        let keys = animation("", &[("S:region_rect", "0", "Rect2(-2, 0, 6, 1)", 1)]);
        let folder = project();
        pictures(
            &folder.write("a.png.import", import).write("a.tscn", scene(format, &keys, &nodes)).open("a.tscn").unwrap(),
        )
    };
    assert!(shown(2, "", "") == [drawing("rrrggg")]);
    assert!(shown(2, "flags/repeat=1", "flip_h = true") == [drawing("grgrgr")]);
    assert!(shown(3, "", "texture_repeat = 3") == [drawing("grrggr")]);
}

#[test]
fn an_image_that_is_only_carried_along_is_still_an_input_and_only_the_art_is_linted() {
    let keys = animation("", &[("S:frame", "0", "0", 1), ("Shadow:modulate:a", "0, 1", "0.0, 1.0", 0)]);
    let folder = project();
    folder.write("a.tscn", scene(3, &keys, &(sprite("Shadow", BLUE) + &sprite("S", STRIP))));
    let search = Search::of(&folder.path(""), &SheetOptions::default(), &Files::new());
    assert_eq!(Vec::from_iter(search.found.iter().map(|found| found.stem.to_str().unwrap())), ["a", "b"]);
    assert_eq!(lints(&folder.open("a.tscn").unwrap()), [""; 0]);
}

#[test]
fn a_rate_counts_the_frames_of_the_art_and_not_the_steps_of_a_fade() {
    let keys =
        animation("loop_mode = 1", &[("S:frame", "0, 0.25", "0, 1", 1), ("S:modulate:a", "0, 1", "0.2, 1.0", 0)]);
    let sheet = open(3, &keys, &sprite("S", STRIP));
    let options = SheetOptions { sequence: Some("go".into()), fps: "10".parse().ok(), ..SheetOptions::default() };
    let steps = sheet.choose(&options).unwrap().steps;
    let length = |steps: &[spriteanim::Step]| steps.iter().map(|step| step.hold).sum::<Time>().millis();
    assert_eq!((steps.len(), length(&steps[..15]), length(&steps[15..])), (60, 100.0, 100.0));
}

#[test]
fn sprites_that_share_their_frames_play_together_and_a_hidden_one_takes_no_part() {
    let frames = "[sub_resource type=\"SpriteFrames\" id=3]\n\
                  animations = [{\"name\": \"a\", \"frames\": [ExtResource(2), null, ExtResource(2)]}]";
    let twin =
        |name, more: &str| node(name, "AnimatedSprite2D", ".", &format!("sprite_frames = SubResource(3)\n{more}"));
    let nodes = twin("Off", "visible = false") + &twin("Shadow", "position = Vector2(1, 0)") + &twin("Body", "");
    assert_plays(&open(3, frames, &nodes), &[("bb", 200.0), (".", 200.0), ("bb", 200.0)]);
}

#[test]
fn frames_that_travel_too_far_for_a_picture_are_shown_in_place() {
    let far = ("S:position", "0, 0.5", "Vector2(0, 0), Vector2(20000, 0)", 1);
    let sheet = open(3, &animation("", &[("S:frame", "0, 0.5", "0, 1", 1), far]), &sprite("S", STRIP));
    assert_eq!(sheet.cells()[0].pivot, sheet.cells()[1].pivot);
    assert!(matches!(sheet.notes(), [only] if only.contains("position tracks are not drawn: `go`")));
}
