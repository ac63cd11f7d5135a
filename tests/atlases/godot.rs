//! Godot's references, timing and scenes.

use spriteanim::Time;

use crate::{
    Folder, names,
    packer::{Format, animation, gradient, part},
    pictures, sequences,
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
    assert_eq!([sheet.cells()[0].pivot, sheet.cells()[1].pivot], [Some([2.0, 1.0]), None]);
}

#[test]
fn cycles_and_long_chains_are_errors() {
    let link = |id, to| format!("[sub_resource type=\"AtlasTexture\" id={id}]\natlas = SubResource({to})\n");
    let error = |links: String| Folder::new().write("a.tres", frames(&links, "SubResource(0)")).error("a.tres");
    assert!(error(link(0, 1) + &link(1, 0)).contains("leads back to itself"));
    assert!(error((0..100).map(|id| link(id, id + 1)).collect()).contains("64 levels of nesting"));
}
