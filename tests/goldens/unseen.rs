//! Changes that no picture of an input shows by itself, and how a diff of a project tells them.

use image::{Rgba, RgbaImage};
use serde_json::json;

use crate::{
    GULL, Project,
    samples::{UNITY_CLIP, UNITY_META},
    strip,
};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];
const SHOWS_HERO: &str = "size = [16, 4]\nframes = 1\nsheets.a.file = '../art/hero.png'\nsprites = [{ sheet = 'a' }]";

fn repository() -> Project {
    let project = Project::new();
    project.git(&["init", "--quiet", "--initial-branch=main"]);
    project
}

fn unity() -> Project {
    let project = repository();
    project.image("Assets/page.png", &strip()).write("Assets/page.png.meta", UNITY_META);
    project.write("Assets/a.anim", UNITY_CLIP).commit();
    project
}

fn map(columns: usize, layer_keys: &str) -> String {
    let tiles = vec!["1"; columns].join(",");
    format!(
        r#"<map orientation="orthogonal" width="{columns}" height="1" tilewidth="4" tileheight="4">
        <tileset firstgid="1" tilewidth="4" tileheight="4"><image source="tiles.png"/></tileset>
        <layer name="a" width="{columns}" height="1" {layer_keys}><data encoding="csv">{tiles}</data></layer></map>"#
    )
}

fn frame(number: u32) -> RgbaImage {
    image::imageops::crop_imm(&strip(), 4 * number, 0, 4, 4).to_image()
}

impl Project {
    /// Puts the working tree back as it was committed.
    fn restore(&self) -> &Self {
        self.git(&["checkout", "--quiet", "."]).git(&["clean", "--quiet", "--force", "-d"])
    }
}

#[test]
fn an_image_is_told_only_where_no_clip_shows_it() {
    let project = unity();
    project.paint("Assets/page.png", (1, 1), MAGENTA);
    assert_eq!(project.verdicts("HEAD", 1), ["changed Assets/a.anim: a"]);
    project.restore().paint("Assets/page.png", (9, 1), MAGENTA);
    assert_eq!(project.verdicts("HEAD", 1), ["changed Assets/page.png: s"]);
    project.restore().paint("Assets/page.png", (13, 1), MAGENTA);
    assert_eq!(project.verdicts("HEAD", 1), ["changed Assets/page.png"]);
}

#[test]
fn what_lies_outside_every_slice_has_a_golden_or_is_named() {
    let project = unity();
    let untested = &project.run("test --json --update Assets/a.anim .", 0).json()["untested"];
    assert_eq!(*untested, json!([{ "path": "Assets/page.png", "reason": "no-goldens" }]));
    project.run("test --recursive --update", 0).says("_whole-image");
    project.paint("Assets/page.png", (13, 1), MAGENTA).run("test", 1).says("page.png: _whole-image");
    project.remove("Assets/golden/page.png/_whole-image.png").run("test", 0).says("compared only in part");
}

#[test]
fn extrusion_is_part_of_its_frame() {
    let project = repository();
    let pack = |left: u32| {
        // A frame of two columns, each repeated once outward.
        let column = |x: u32| x.checked_sub(left - 1).filter(|&x| x < 4).map(|x| x as u8 / 2);
        let page = RgbaImage::from_fn(8, 2, |x, y| Rgba(column(x).map_or([0; 4], |x| [x, y as u8, 9, 255])));
        let frame = json!({ "filename": "a", "frame": { "x": left, "y": 0, "w": 2, "h": 2 } });
        project.image("a.png", &page).write("a.json", json!({ "frames": [frame] }).to_string())
    };
    pack(1).run("test --recursive --update", 0).ends_with("1 created");
    project.commit();
    pack(4).run("test --recursive", 0).ends_with("1 passed");
    project.run("diff --git HEAD", 0);
}

#[test]
fn a_meta_matters_for_its_guid_and_its_sprites() {
    let project = unity();
    project.remove("Assets/a.anim").commit();
    project.replace("Assets/page.png.meta", "TextureImporter:", "TextureImporter:\n  serializedVersion: 13");
    project.run("diff --git HEAD", 0);
    project.replace("Assets/page.png.meta", "aa11", "bb22");
    assert_eq!(project.verdicts("HEAD", 1), ["changed Assets/page.png.meta"]);
    project.restore().rename("Assets/page.png", "Assets/b.png").rename("Assets/page.png.meta", "Assets/b.png.meta");
    assert_eq!(project.verdicts("HEAD", 0), ["moved Assets/b.png"]);
}

#[test]
fn a_removed_image_is_shown_beside_the_clip_that_it_breaks() {
    let project = unity();
    project.remove("Assets/page.png").remove("Assets/page.png.meta");
    assert_eq!(project.verdicts("HEAD", 1), ["changed Assets/a.anim", "removed Assets/page.png"]);
    project.run("diff --git HEAD --markdown review/a.md", 1).says("it is now a broken Unity clip");
    assert!(project.path("review/a-2.png").is_file());
}

#[test]
fn a_clip_may_be_renamed_but_keeps_its_guid() {
    let project = unity();
    project.write("Assets/a.anim.meta", "fileFormatVersion: 2\nguid: 0a\ntimeCreated: 1\n").commit();
    project.replace("Assets/a.anim.meta", "timeCreated: 1", "timeCreated: 2").run("diff --git HEAD", 0);
    project.replace("Assets/a.anim.meta", "0a", "0b");
    assert_eq!(project.verdicts("HEAD", 1), ["changed Assets/a.anim.meta"]);
    project.restore().rename("Assets/a.anim", "Assets/b.anim").rename("Assets/a.anim.meta", "Assets/b.anim.meta");
    assert_eq!(project.verdicts("HEAD", 0), ["moved Assets/b.anim"]);
}

#[test]
fn a_glyph_that_no_scene_draws_is_changed_but_not_compared() {
    let project = repository();
    let font = "<font><common lineHeight='4' base='4'/><pages><page id='0' file='page.png'/></pages><chars>
        <char id='65' x='0' y='0' width='4' height='4' xadvance='4'/>
        <char id='66' x='4' y='0' width='4' height='4' xadvance='5'/></chars></font>";
    let scene = "size = [8, 4]\nframes = 1\nfonts.a.file = 'a.xml'\nsprites = [{ text = 'A', font = 'a' }]";
    project.image("page.png", &strip()).write("a.xml", font).write("a.toml", scene).commit();
    project.replace("a.xml", "'5'", "'6'").run("diff --git HEAD", 1).says("no input shows this change to a font");
}

#[test]
fn a_frameless_godot_scene_matters_only_for_its_animations() {
    let project = repository();
    let scene = r#"[gd_scene format=3]
[sub_resource type="Animation" id="1"]
length = 0.5
tracks/0/type = "value"
tracks/0/path = NodePath("Axe:rotation")
tracks/0/keys = { "times": PackedFloat32Array(0, 0.5), "update": 0, "values": [0.0, 1.5] }
[sub_resource type="AnimationLibrary" id="2"]
_data = { "swing": SubResource("1") }
[node name="Root" type="Node2D"]
editor_description = "old"
[node name="Axe" type="Sprite2D" parent="."]
[node name="AnimationPlayer" type="AnimationPlayer" parent="."]
libraries = { "": SubResource("2") }
"#;
    project.write("a.tscn", scene).commit().replace("a.tscn", "old", "new").run("diff --git HEAD", 0);
    project.replace("a.tscn", "1.5", "2.5").run("diff --git HEAD", 1).says("it is a frameless Godot scene");
}

#[test]
fn a_file_that_is_still_there_is_not_called_removed() {
    let project = repository();
    for number in 0..3 {
        project.image(&format!("art/run_{number}.png"), &frame(number));
    }
    project.commit().image("art/run_01.png", &frame(3));
    project.run("diff --git HEAD", 1).says("added: run_01.png").lacks("removed");
    project.restore().write("art/CACHEDIR.TAG", "").paint("art/run_1.png", (0, 0), MAGENTA);
    project.run("diff --git HEAD", 0).says("1 cache was not searched");
}

#[test]
fn a_clip_without_sprites_is_changed_but_not_compared() {
    let project = repository();
    project.write("a.anim", "%YAML 1.1\n---\nAnimationClip:\n  m_ScaleCurves: [1.2]\n").write("a.toml", GULL).commit();
    project.run("check . --recursive", 0).says("skipped 1 spriteless Unity clip");
    project.replace("a.anim", "\n", "\r\n").run("diff --git HEAD", 0);
    project.replace("a.anim", "1.2", "3").run("diff --git HEAD", 1).says("changed a.anim\n  - it cannot be compared");
}

#[test]
fn parallax_is_compared_and_a_map_has_one_golden() {
    let project = repository();
    project
        .image("tiles.png", &strip())
        .write("a.tmx", map(2, ""))
        .run("test a.tmx --update", 0)
        .ends_with("1 created");
    project.commit().write("a.tmx", map(2, "parallaxx='0.5'"));
    for command in ["test", "diff --git HEAD"] {
        project.run(command, 1).says("its parallax is 0.5,1 in layer 0, about 0,0; before, it was none");
    }
    project.restore().rename("a.tmx", "b.tmx");
    assert_eq!(project.verdicts("HEAD", 0), ["moved b.tmx"]);
    project.run("test --update", 0).says("1 moved, 1 passed");
}

#[test]
fn a_map_that_is_too_large_is_named() {
    let project = repository();
    project.image("tiles.png", &strip()).write("a.tmx", map(5000, "")).commit();
    let untested = &project.run("test --recursive --update --json", 0).json()["untested"];
    assert_eq!(*untested, json!([{ "path": "a.tmx", "reason": "not-drawn" }]));
    project.restore().write("a.tmx", map(5001, "")).run("diff --git HEAD", 1).says("it is a very large map");
}

#[test]
fn an_image_that_is_longer_than_any_picture_is_compared_in_pieces() {
    let project = repository();
    project.image("a.png", &RgbaImage::from_fn(17_000, 2, |x, _| Rgba([x as u8, 0, 0, 255])));
    project.run("test --recursive --update", 0);
    project.commit().run("test", 0);
    for command in ["test", "diff --git HEAD"] {
        project.paint("a.png", (16_999, 1), MAGENTA).run(command, 1);
    }
}

#[test]
fn how_a_sequence_ends_is_compared() {
    let project = repository();
    let sheet = |direction| {
        format!(
            "file = 'a.png'\ncell = 4\nsequences.a = {{ frames = [0, 1], loop = false, direction = '{direction}' }}"
        )
    };
    project.image("a.png", &strip()).write("a.sheet.toml", sheet("forward")).run("test --recursive --update", 0);
    project.commit().write("a.sheet.toml", sheet("pingpong"));
    for command in ["test", "diff --git HEAD"] {
        project.run(command, 1).says("it now goes back to its first step at the end");
    }
}

#[test]
fn the_play_count_of_an_animated_file_is_compared() {
    let project = Project::new();
    project.write("a.toml", GULL);
    for ending in ["gif", "apng", "webp"] {
        project.run(&format!("render a.toml -o a.{ending}"), 0);
        for (plays, cause) in [(1, "it now plays 1 time; before, it loops"), (3, "it now plays 3 times")] {
            project.run(&format!("render a.toml -o b.{ending} --plays {plays}"), 0);
            project.run(&format!("diff a.{ending} b.{ending}"), 1).says(cause);
        }
    }
}

#[test]
fn hidden_art_is_counted_and_a_cache_is_not_compared() {
    let project = repository();
    project.image(".enemies/bat.png", &strip()).image("node_modules/a.png", &strip()).write("a.toml", GULL).commit();
    project.run("check . --recursive", 0).says("skipped 1 hidden art file: .enemies/bat.png");
    let untested =
        json!([{ "path": ".enemies/bat.png", "reason": "hidden" }, { "path": "node_modules", "reason": "cache" }]);
    assert_eq!(project.run("test --recursive --update --json", 0).json()["untested"], untested);
    project.restore().paint(".enemies/bat.png", (1, 1), MAGENTA).paint("node_modules/a.png", (1, 1), MAGENTA);
    project.run("diff --git HEAD", 1).says("changed .enemies/bat.png").ends_with("1 changed; 1 cache was not searched");
}

#[test]
fn numbered_frames_are_one_entry_and_a_name_alone_is_no_rename() {
    let project = repository();
    for number in 0..3 {
        project.image(&format!("run/{number}.png"), &frame(number));
    }
    project.image("tiles/2.png", &frame(0)).commit();
    project.paint("run/0.png", (1, 1), MAGENTA).paint("run/2.png", (1, 1), MAGENTA);
    assert_eq!(project.verdicts("HEAD", 1), ["changed run/%d.png"]);
    project
        .restore()
        .rename("run/0.png", "run/3.png")
        .run("diff --git HEAD", 1)
        .says("added: 3.png\n  - removed: 0.png");
    project.restore().remove("tiles/2.png").image("icons/2.png", &frame(3));
    assert_eq!(project.verdicts("HEAD", 1), ["added icons/2.png", "removed tiles/2.png"]);
}

#[test]
fn a_strip_plays_and_a_name_that_cuts_it_anew_is_a_change() {
    let project = repository();
    project.image("run_strip4.png", &strip()).commit().paint("run_strip4.png", (9, 2), MAGENTA);
    project.run("diff --git HEAD", 1).says("cell 2 has 1 stray pixel at 1,2").says("1 of 4 frames");
    project
        .restore()
        .rename("run_strip4.png", "run_strip2.png")
        .run("diff --git HEAD", 1)
        .says("it was run_strip4.png");
}

#[test]
fn a_cause_that_many_share_is_said_once() {
    let project = repository();
    let sequences = "a.frames = [0]\nb.frames = [0, 1]\nc.frames = [0, 1, 2, 3]";
    project.write("a.sheet.toml", format!("file = 'a.png'\ncell = 4\n[sequences]\n{sequences}"));
    let art = |red| RgbaImage::from_fn(16, 4, |x, y| Rgba(if y > 0 { [red, 0, 0, 255] } else { [x as u8, 9, 9, 255] }));
    project.image("a.png", &art(100)).commit().image("a.png", &art(200));
    let printed = project.run("diff --git HEAD --markdown review/a.md", 1);
    printed.says("changed a.sheet.toml: b\nchanged a.sheet.toml: c\n  - all 3: #640000 became #c80000\n");
    assert_eq!([printed.err, project.text("review/a.md")].map(|text| text.matches("became").count()), [1, 1]);
}

#[test]
fn a_pixel_that_a_recolouring_missed_is_no_stray() {
    let project = Project::new();
    let flat = |red| RgbaImage::from_pixel(8, 8, Rgba([red, 0, 0, 255]));
    project.image("a.png", &flat(100)).image("b.png", &flat(200)).paint("b.png", (3, 3), [100, 0, 0, 255]);
    project.run("diff a.png b.png", 1).says("became #c80000").says("has the old colour still at 3,3").lacks("stray");
}

#[test]
fn a_scene_that_gains_its_first_animation_is_changed_and_stays_found_when_inherited() {
    let project = repository();
    let sample = crate::samples::sample(spriteanim::app::InputFormat::Godot);
    for (name, contents) in &sample.files {
        project.write(name, contents);
    }
    let animated = project.text("a.tscn");
    project.replace("a.tscn", "anims/walk = ExtResource( 2 )", "").commit().write("a.tscn", animated);
    project.run("diff --git HEAD", 1).says("changed a.tscn\n  - sequence walk is new");

    let heir = "[gd_scene format=2]\n[ext_resource path=\"res://a.tscn\" type=\"PackedScene\" id=1]
[node name=\"Heir\" instance=ExtResource( 1 )]\n[node name=\"Sprite\" parent=\".\" index=\"0\"]\nflip_h = true\n";
    project.write("b.tscn", heir).run("check . --recursive", 0).says("found 2 animations in 2 inputs");
}

#[test]
fn art_in_a_submodule_is_compared_if_it_is_checked_out() {
    let art = repository();
    art.image("hero.png", &strip()).commit();
    let project = repository();
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "--quiet",
        "add",
        art.root().to_str().unwrap(),
        "art",
    ]);
    project.write("scenes/a.toml", SHOWS_HERO).commit().paint("art/hero.png", (1, 1), MAGENTA);
    let both = ["changed art/hero.png", "changed scenes/a.toml"];
    assert_eq!(project.verdicts("HEAD", 1), both);
    project.git(&["-C", "art", "commit", "--quiet", "--all", "--message=art"]).commit();
    assert_eq!(project.verdicts("HEAD~..HEAD", 1), both);
    project.git(&["submodule", "--quiet", "deinit", "art"]).run("diff --git HEAD~..HEAD", 1).says("not checked out");
}

#[test]
fn a_user_outside_a_sparse_checkout_is_compared() {
    let project = repository();
    project.image("art/hero.png", &strip()).write("scenes/a.toml", SHOWS_HERO).commit();
    project.git(&["sparse-checkout", "set", "art"]).run("diff --git HEAD", 0);
    assert!(!project.path("scenes").exists());
    project.paint("art/hero.png", (1, 1), MAGENTA);
    assert_eq!(project.verdicts("HEAD", 1), ["changed art/hero.png", "changed scenes/a.toml"]);
}

#[test]
fn a_report_replaces_only_a_report() {
    let project = Project::with_golden(GULL);
    for command in
        ["render a.toml --report index.html", "test --report index.html", "diff a.toml a.toml --report index.html"]
    {
        project.write("index.html", "<!doctype html><canvas></canvas>").run(command, 2).says("would be lost");
        assert!(project.text("index.html").contains("<canvas></canvas>"));
        project.run(&format!("{command} --force"), 0);
        project.run("test --report index.html", 0);
        project.run(command, 0);
        project.run(command, 0);
    }
    for _ in 0..2 {
        project.run("test --junit a.xml --markdown a.md", 0);
    }
    project.write("README.md", "# Game").run("test --markdown README.md", 2);
}

#[cfg(unix)]
#[test]
fn a_name_is_no_command_to_github_and_init_quotes_it() {
    let project = Project::new();
    project.image("::stop-commands::x.png", &strip()).write("a\n::warning::forged.png", "junk");
    let printed = project.run("test --recursive", 2);
    assert!(!printed.err.lines().any(|line| line.trim_start().starts_with("::")), "{}", printed.err);
    assert!(project.run("info ::stop-commands::x.png --grid 1x1", 0).out.starts_with("./::stop"));

    for name in ["\"a\".png", "it's.png", "a\tb.png", "a\nb.png", "a\u{7f}.png"] {
        project.image(name, &strip()).run(&format!("init {name} --cell 4"), 0);
        project.run("render scene.toml --duration 1f", 0);
        project.remove("scene.toml");
    }
}
