//! Godot's references, timing and scenes.

mod character;
mod engine;
mod player;

use spriteanim::{Files, Sheet, SheetOptions, Time};

use crate::{
    Folder, names,
    packer::{Format, animation, gradient, part},
    pictures, sequences,
    whole_frames::drawing,
};

fn frames(resources: &str, frames: &str) -> String {
    format!(
        "[gd_resource type=\"SpriteFrames\" format=3]\n{resources}\n[resource]\n\
         animations = [{{\"frames\": [{frames}], \"loop\": 2, \"name\": &\"a\\\"b\", \"speed\": 6.5}}]"
    )
}

#[test]
fn textures_nest_across_files_and_durations_are_exact() {
    let strip = "[gd_resource type=\"AtlasTexture\"]\n[ext_resource path=\"page.png\" id=1]\n\
                 [resource]\natlas = ExtResource(1)\nregion = Rect2(2, 0, 4, 0)\nmargin = Rect2(1, 0, 1, 0)";
    let resources = "[ext_resource path=\"res://art/strip.tres\" id=1]\n[ext_resource path=\"../art/page.png\" id=2]\n\
                     [sub_resource type=\"AtlasTexture\" id=1]\natlas = ExtResource(1)\nregion = Rect2(0, 1, 3, 2)";
    let steps = "{\"duration\": 2.0, \"texture\": SubResource(1)}, ExtResource(2), {\"texture\": null}";
    let (folder, page) = (Folder::new(), gradient(8, 4));
    folder.write("project.godot", "").image("art/page.png", &page).write("art/strip.tres", strip);
    let sheet = folder.write("hero/a.tres", frames(resources, steps)).open("hero/a.tres").unwrap();
    assert_eq!(sequences(&sheet), ["a\"b: 0 1 2 1"]);
    assert_eq!(names(&sheet), ["0", "page", "2"]);
    assert_eq!(sheet.sequences()[0].steps[0].hold, Time::new(4, 13));
    let nested = &pictures(&sheet)[0];
    assert!(part(nested, [1, 0, 2, 2]) == part(&page, [2, 1, 2, 2]) && nested[(0, 0)][3] == 0);
    assert!(sheet.notes().is_empty());
}

#[test]
fn a_missing_project_is_worked_around_aloud() {
    for written in ["res://hero.png", "res://art/hero.png"] {
        let sheet = Format::Godot(4).folder(written).0.open("hero.tres").unwrap();
        assert!(pictures(&sheet) == animation());
        assert!(matches!(sheet.notes(), [only] if only.contains("project.godot")));
    }
}

#[test]
fn paths_may_be_typed_as_on_windows_even_with_no_project() {
    for written in [r"res://ART\\Page.png", r"res://moved\\Beside.png"] {
        let folder = Folder::new();
        folder.image("art/page.png", &gradient(2, 2)).image("hero/beside.png", &gradient(2, 2));
        folder.write("hero/a.tres", frames(&format!("[ext_resource path=\"{written}\" id=1]"), "ExtResource(1)"));
        assert!(pictures(&folder.open("hero/a.tres").unwrap()) == [gradient(2, 2)], "{written}");
    }
}

#[test]
fn a_scene_with_several_sprites_names_sequences_after_their_nodes() {
    let mut scene = String::from("[gd_scene format=3]\n[ext_resource path=\"a.png\" id=\"1\"]\n");
    for node in ["Body", "Hat"] {
        scene += &format!(
            "[sub_resource type=\"SpriteFrames\" id=\"{node}\"]\n\
             animations = [{{\"frames\": [ExtResource(\"1\")], \"name\": &\"idle\", \"speed\": 0.0}}]\n\
             [node name=\"{node}\" groups=[\"a\"]]\nsprite_frames = SubResource(\"{node}\")\ncentered = {}\n\
             text = \"two\n[lines]\"\ntracks/0/keys = Array[int]([1, -2e-05])\nkey = Object(Input,\"a\":null)\n",
            node == "Body"
        );
    }
    let sheet = Folder::new().image("a.png", &gradient(4, 2)).write("a.tscn", scene).open("a.tscn").unwrap();
    assert_eq!(sequences(&sheet), ["Body/idle: 0", "Hat/idle: 1"]);
    assert_eq!([sheet.cells()[0].pivot, sheet.cells()[1].pivot], [Some([2.0, 1.0]), Some([0.0; 2])]);
}

#[test]
fn cycles_and_long_chains_are_errors() {
    let link = |id, to| format!("[sub_resource type=\"AtlasTexture\" id={id}]\natlas = SubResource({to})\n");
    let error = |links: String| Folder::new().write("a.tres", frames(&links, "SubResource(0)")).error("a.tres");
    assert!(error(link(0, 1) + &link(1, 0)).contains("leads back to itself"));
    assert!(error((0..100).map(|id| link(id, id + 1)).collect()).contains("64 levels of nesting"));
}

/// A scene whose nodes each play the two halves of a picture, and have these properties.
fn nodes(class: &str, loops: &str, properties: &[&str]) -> Sheet {
    let mut scene = String::from("[gd_scene format=3]\n[ext_resource path=\"a.png\" id=1]\n");
    for (id, y) in [("top", 0), ("bottom", 2)] {
        scene += &format!("[sub_resource type=\"AtlasTexture\" id={id}]\natlas = ExtResource(1)\n");
        scene += &format!("region = Rect2(0, {y}, 2, 2)\n");
    }
    for (id, properties) in properties.iter().enumerate() {
        scene += &format!(
            "[sub_resource type=\"SpriteFrames\" id={id}]\nanimations = [{{\"name\": \"a\", \"loop\": {loops},\n\
             \"frames\": [SubResource(top), SubResource(bottom)]}}]\n\
             [node name=\"N{id}\" type=\"{class}\"]\nsprite_frames = SubResource({id})\n{properties}\n"
        );
    }
    Folder::new().image("a.png", &drawing("rg/b./gg/r.")).write("a.tscn", scene).open("a.tscn").unwrap()
}

#[test]
fn an_animation_that_does_not_loop_plays_once() {
    for (loops, plays) in [("false", Some(1)), ("0", Some(1)), ("true", None), ("1", None), ("2", None)] {
        assert_eq!(nodes("AnimatedSprite2D", loops, &[""]).sequences()[0].plays, plays);
    }
}

#[test]
fn a_node_flips_offsets_and_speeds_up_its_frames() {
    let node = |properties| nodes("AnimatedSprite2D", "true", &[properties]);
    let sheet = node("speed_scale = 2.0\nflip_h = true\noffset = Vector2(3, -8)");
    assert!(pictures(&sheet) == ["gr/.b", "gg/.r"].map(drawing) && sheet.notes().is_empty());
    assert_eq!(sheet.sequences()[0].steps[0].hold, Time::from_millis(100));
    assert_eq!(sheet.cells()[0].pivot, Some([-2.0, 9.0]));

    let sheet = node("speed_scale = -0.5\nflip_v = true\ncentered = false\noffset = Vector2(1, 2)");
    assert!(pictures(&sheet)[0] == drawing("b./rg"));
    assert_eq!(sequences(&sheet), ["a: 1 0"]);
    assert_eq!(sheet.sequences()[0].steps[0].hold, Time::from_millis(400));
    assert_eq!(sheet.cells()[0].pivot, Some([-1.0, -2.0]));

    assert_eq!(nodes("AnimatedSprite3D", "true", &["offset = Vector2(0, 8)"]).cells()[0].pivot, Some([1.0, 9.0]));
    assert_eq!(pictures(&node("modulate = Color(0.2, 0, 0, 0.6)"))[0][(0, 0)].0, [51, 0, 0, 153]);
}

#[test]
fn each_way_to_show_a_texture_has_a_cell() {
    let sheet = nodes("AnimatedSprite2D", "true", &["", "flip_h = true", "centered = false", ""]);
    assert_eq!(sequences(&sheet), ["N0/a: 0 1", "N1/a: 2 3", "N2/a: 4 5", "N3/a: 0 1"]);
    assert_eq!(nodes("AnimatedSprite2D", "true", &["centered = false"]).cells()[0].pivot, None);
}

#[test]
fn a_uid_wins_over_a_path() {
    let folder = Folder::new();
    folder.write("project.godot", "").write("old/.gdignore", "");
    for (name, ink, uid) in [("art/a.png", "r", "a"), ("b.png", "g", "b"), ("old/a.png", "b", "a")] {
        folder.image(name, &drawing(ink)).write(&format!("{name}.import"), format!("[remap]\nuid=\"uid://{uid}\""));
    }
    let texture = "[gd_resource type=\"AtlasTexture\" uid=\"uid://t\"]\n\
                   [ext_resource uid=\"uid://b\" path=\"res://gone.png\" id=1]\n[resource]\natlas = ExtResource(1)";
    folder.write("art/t.tres", texture).write("gone.png.import", "[remap]\nuid=\"uid://b\"");
    let run = Files::new();
    let open = |uid: &str, path: &str| {
        let resource = format!("[ext_resource uid=\"uid://{uid}\" path=\"res://{path}\" id=1]");
        let path = folder.write("a.tres", frames(&resource, "ExtResource(1)")).path("a.tres");
        let files = run.for_another_load();
        let sheet = Sheet::open(&path, &SheetOptions::default(), &files).unwrap();
        assert!(!files.paths().iter().any(|path| path.ends_with("gone.png.import") || path.is_dir()));
        pictures(&sheet).remove(0)
    };
    assert!(open("a", "moved.png") == drawing("r"));
    assert!(open("a", "b.png") == drawing("r"));
    assert!(open("t", "moved.tres") == drawing("g"));
    assert!(open("unknown", "b.png") == drawing("g"));
    // The project is indexed once for a run.
    folder.write("art/a.png.import", "");
    assert!(open("a", "moved.png") == drawing("r"));
}
