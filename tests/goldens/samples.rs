//! A small project for each format. A format without one does not compile.

use std::io::Cursor;

use image::{ImageFormat, RgbaImage};
use spriteanim::app::InputFormat;

use crate::strip;

/// The files of a project that has one file of some format.
pub struct Sample {
    /// That file.
    pub name: &'static str,
    /// What `render` is given: that file, or else the one that reads it. `None` if nothing can be drawn.
    pub input: Option<&'static str>,
    pub files: Vec<(String, Vec<u8>)>,
}

impl Sample {
    fn new(name: &'static str, contents: impl Into<Vec<u8>>) -> Self {
        Self { name, input: Some(name), files: Vec::new() }.with(name, contents)
    }

    fn undrawn(name: &'static str, contents: &str) -> Self {
        Self { input: None, ..Self::new(name, contents) }
    }

    fn with(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.push((name.into(), contents.into()));
        self
    }

    /// With the four cells of `strip`, of which most samples use only some.
    fn with_page(self) -> Self {
        self.with("page.png", png(&strip()))
    }

    fn with_frames(mut self, names: &[&str]) -> Self {
        for (number, name) in (0..).zip(names) {
            self = self.with(name, png(&image::imageops::crop_imm(&strip(), 4 * number, 0, 4, 4).to_image()));
        }
        self
    }

    /// The same project, as the sample of one of its other files.
    fn of_part(self, name: &'static str) -> Self {
        Self { name, ..self }
    }
}

pub fn sample(format: InputFormat) -> Sample {
    match format {
        InputFormat::SheetFile => Sample::new("a.sheet.toml", SHEET_FILE).with_page(),
        InputFormat::Scene => Sample::new("a.toml", SCENE).with_page(),
        InputFormat::Image => Sample::new("run_strip4.png", png(&strip())),
        InputFormat::Frames => {
            let none = Sample { name: "run_%d.png", input: Some("run_%d.png"), files: Vec::new() };
            none.with_frames(&["run_1.png", "run_2.png", "run_3.png"])
        }
        InputFormat::Aseprite => Sample::new("moth.aseprite", include_bytes!("export/moth.aseprite")),
        InputFormat::JsonAtlas => Sample::new("a.json", JSON_ATLAS).with_page(),
        InputFormat::XmlAtlas => Sample::new("a.xml", XML_ATLAS).with_page(),
        InputFormat::CocosAtlas => Sample::new("a.plist", COCOS).with_page(),
        InputFormat::LibGdxAtlas => Sample::new("a.atlas", LIBGDX).with_page(),
        InputFormat::CreateJs => Sample::new("a.json", CREATE_JS).with_page(),
        InputFormat::Animate => Sample::new("Animation.json", ANIMATE).with("spritemap1.json", SPRITEMAP).with_page(),
        InputFormat::AnimateSpritemap => sample(InputFormat::Animate).of_part("spritemap1.json"),
        InputFormat::Phaser => Sample::new("anims.json", PHASER).with("hero.json", JSON_ATLAS).with_page(),
        InputFormat::Godot => {
            Sample::new("a.tscn", GODOT).with("walk.tres", GODOT_ANIMATION).with("project.godot", "").with_page()
        }
        InputFormat::UnityClip => Sample::new("Assets/a.anim", UNITY_CLIP)
            .with("Assets/page.png", png(&strip()))
            .with("Assets/page.png.meta", UNITY_META),
        InputFormat::UnityMeta => sample(InputFormat::UnityClip).of_part("Assets/page.png.meta"),
        InputFormat::GameMaker => Sample::new("hero/hero.yy", GAME_MAKER).with_frames(&["hero/a.png", "hero/b.png"]),
        InputFormat::OldGameMaker => Sample::new("a.sprite.gmx", OLD_GAME_MAKER).with_frames(&["a_0.png", "a_1.png"]),
        InputFormat::TiledMap => {
            Sample::new("a.tmx", TILED_MAP).with("a.tsx", TILESET).with("a.tx", TEMPLATE).with_page()
        }
        InputFormat::TiledWorld => {
            Sample { name: "all.world", input: Some("all.world"), ..sample(InputFormat::TiledMap) }
                .with("all.world", WORLD)
                .with("b_1_2.tmx", TILED_MAP)
        }
        InputFormat::TiledTileset => sample(InputFormat::TiledMap).of_part("a.tsx"),
        InputFormat::TiledTemplate => sample(InputFormat::TiledMap).of_part("a.tx"),
        InputFormat::Ldtk => Sample::new("a.ldtk", LDTK).with("one.ldtkl", LDTK_LEVEL).with_page(),
        InputFormat::LdtkLevel => sample(InputFormat::Ldtk).of_part("one.ldtkl"),
        InputFormat::Font => Sample::new("a.toml", TEXT_SCENE).with("a.fnt", FONT).with_page().of_part("a.fnt"),
        InputFormat::UnityController => Sample::undrawn("a.controller", "%YAML 1.1\nAnimatorState:\n  m_Speed: 1\n"),
        InputFormat::Spine => Sample::undrawn("a.json", r#"{"skeleton": {}, "bones": [{"x": 1}]}"#),
        InputFormat::DragonBones => Sample::undrawn("a.json", r#"{"armature": [{"frameRate": 24}]}"#),
        InputFormat::Piskel => Sample::undrawn("a.piskel", r#"{"modelVersion": 2}"#),
        InputFormat::Pixelorama => Sample::undrawn("a.pxo", "PK 1"),
        InputFormat::Photoshop => Sample::undrawn("a.psd", "8BPS 1"),
        InputFormat::Krita => Sample::undrawn("a.kra", "PK 1"),
        InputFormat::Pvr => Sample::undrawn("a.pvr.ccz", "CCZ! 1"),
        InputFormat::OtherImage => Sample::undrawn("a.svg", "<svg width='4'/>"),
    }
}

fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

const SHEET_FILE: &str = "file = 'page.png'\ncell = [4, 4]\nsequences.run = { frames = [0, 1], fps = 10, loop = 2 }";

const SCENE: &str = "size = [8, 8]\nframes = 4\nfps = 10
sheets.art = { file = 'page.png', cell = [4, 4], sequences.run.frames = [0, 1] }
sprites = [{ sheet = 'art', position = [1, 2] }]";

const TEXT_SCENE: &str =
    "size = [8, 8]\nframes = 1\nfonts.own.file = 'a.fnt'\nsprites = [{ text = 'AA', font = 'own' }]";

const FONT: &str = "info size=4\ncommon lineHeight=4 base=4\npage id=0 file=\"page.png\"
char id=65 x=1 y=1 width=2 height=3 xoffset=0 yoffset=0 xadvance=3 page=0";

const JSON_ATLAS: &str = r#"{"frames": [
  {"filename": "run_0", "frame": {"x": 0, "y": 0, "w": 4, "h": 4}, "duration": 100},
  {"filename": "run_1", "frame": {"x": 4, "y": 0, "w": 4, "h": 4}, "duration": 200}], "meta": {"image": "page.png"}}"#;

const XML_ATLAS: &str = r#"<TextureAtlas imagePath="page.png">
  <SubTexture name="run0" x="0" y="0" width="4" height="4"/><SubTexture name="run1" x="4" y="0" width="4" height="4"/>
</TextureAtlas>"#;

const COCOS: &str = "<plist><dict><key>frames</key><dict>
  <key>run_0.png</key><dict><key>frame</key><string>{{0,0},{4,4}}</string></dict>
  <key>run_1.png</key><dict><key>frame</key><string>{{4,0},{4,4}}</string></dict></dict>
  <key>metadata</key><dict><key>format</key><integer>2</integer><key>textureFileName</key><string>page.png</string></dict>
</dict></plist>";

const LIBGDX: &str = "page.png\nsize: 16, 4\nrun\nbounds: 0, 0, 4, 4\nindex: 0\nrun\nbounds: 4, 0, 4, 4\nindex: 1\n";

const CREATE_JS: &str = r#"{"images": ["page.png"], "framerate": 10, "frames": {"width": 4, "height": 4, "count": 3},
  "animations": {"run": [0, 1]}}"#;

const ANIMATE: &str = r#"{"AN": {"SN": "main", "TL": {"L": [{"FR": [
  {"I": 0, "DU": 2, "E": [{"ASI": {"N": "a", "MX": [1, 0, 0, 1, 0, 0]}}]},
  {"I": 2, "DU": 1, "E": [{"ASI": {"N": "b", "MX": [1, 0, 0, 1, 2, 0]}}]}]}]}}, "MD": {"FRT": 10}}"#;

const SPRITEMAP: &str = r#"{"ATLAS": {"SPRITES": [{"SPRITE": {"name": "a", "x": 0, "y": 0, "w": 4, "h": 4}},
  {"SPRITE": {"name": "b", "x": 4, "y": 0, "w": 4, "h": 4}}]}, "meta": {"image": "page.png"}}"#;

const PHASER: &str = r#"{"anims": [{"key": "go", "frameRate": 10, "repeat": 1,
  "frames": [{"key": "hero", "frame": "run_1"}, {"key": "hero", "frame": "run_0"}]}]}"#;

const GODOT: &str = r#"[gd_scene format=2]
[ext_resource path="res://page.png" type="Texture" id=1]
[ext_resource path="res://walk.tres" type="Animation" id=2]
[node name="Hero" type="Node2D"]
[node name="Sprite" type="Sprite" parent="."]
texture = ExtResource( 1 )
hframes = 4
[node name="AnimationPlayer" type="AnimationPlayer" parent="."]
anims/walk = ExtResource( 2 )
"#;

const GODOT_ANIMATION: &str = r#"[gd_resource type="Animation" format=2]
[resource]
length = 0.4
loop = true
tracks/0/type = "value"
tracks/0/path = NodePath("Sprite:frame")
tracks/0/keys = { "times": PoolRealArray( 0, 0.2 ), "update": 1, "values": [ 0, 1 ] }
"#;

pub const UNITY_CLIP: &str = "%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!74 &7400000
AnimationClip:
  m_PPtrCurves:
  - curve:
    - time: 0
      value: {fileID: 1, guid: aa11, type: 3}
    - time: 0.1
      value: {fileID: 2, guid: aa11, type: 3}
    attribute: m_Sprite
  m_SampleRate: 10
  m_AnimationClipSettings:
    m_StopTime: 0.2
    m_LoopTime: 1
";

pub const UNITY_META: &str = "fileFormatVersion: 2
guid: aa11
TextureImporter:
  spriteMode: 2
  spriteSheet:
    sprites:
    - {name: s_0, rect: {x: 0, y: 0, width: 4, height: 4}, internalID: 1}
    - {name: s_1, rect: {x: 4, y: 0, width: 4, height: 4}, internalID: 2}
    - {name: s_2, rect: {x: 8, y: 0, width: 4, height: 4}, internalID: 3}
";

const GAME_MAKER: &str = r#"{"resourceType": "GMSprite", "type": 0, "frames": [{"name": "a"}, {"name": "b"}],
  "sequence": {"playbackSpeed": 10, "playbackSpeedType": 0, "xorigin": 2, "yorigin": 3, "tracks": []}}"#;

const OLD_GAME_MAKER: &str = r#"<sprite><xorig>2</xorig><yorigin>3</yorigin>
  <frames><frame>a_0.png</frame><frame>a_1.png</frame></frames></sprite>"#;

const TILED_MAP: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4">
  <tileset firstgid="1" source="a.tsx"/>
  <layer name="ground" width="2" height="1"><data encoding="csv">1,2</data></layer>
  <objectgroup><object template="a.tx" x="2" y="4"/></objectgroup></map>"#;

const WORLD: &str = r#"{"maps": [{"fileName": "a.tmx", "x": 1, "y": 2}],
  "patterns": [{"regexp": "b_(\\d+)_(\\d+)", "multiplierX": 8, "multiplierY": 4}]}"#;

const TILESET: &str = r#"<tileset name="t" tilewidth="4" tileheight="4"><image source="page.png"/>
  <tile id="0"><animation><frame tileid="0" duration="100"/><frame tileid="1" duration="200"/></animation></tile>
</tileset>"#;

const TEMPLATE: &str =
    r#"<template><tileset firstgid="1" source="a.tsx"/><object gid="3" width="4" height="4"/></template>"#;

const LDTK: &str = r#"{"defs": {"layers": [{"identifier": "T", "uid": 1, "tilesetDefUid": 2}],
  "tilesets": [{"identifier": "t", "uid": 2, "relPath": "page.png", "tileGridSize": 4}]},
  "levels": [{"identifier": "One", "pxWid": 8, "pxHei": 4, "externalRelPath": "one.ldtkl"}]}"#;

const LDTK_LEVEL: &str = r#"{"identifier": "One", "pxWid": 8, "pxHei": 4, "layerInstances": [{"layerDefUid": 1,
  "__gridSize": 4, "__tilesetDefUid": 2, "gridTiles": [{"px": [0, 0], "src": [4, 0]}]}]}"#;
