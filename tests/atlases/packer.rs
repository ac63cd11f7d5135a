//! Packs one small animation in every format, as each format's own packer would.

use image::{Rgba, RgbaImage, imageops};
use serde_json::{Value, json};

use crate::Folder;

const WIDTH: i32 = 9;
const HEIGHT: i32 = 7;
/// What is drawn in each frame: left, top, width and height.
const DRAWN: [[i32; 4]; 3] = [[1, 0, 4, 6], [3, 2, 6, 3], [0, 4, 5, 2]];

/// Three frames in which no two drawn pixels are alike.
pub fn animation() -> Vec<RgbaImage> {
    let frame = |(number, [left, top, width, height]): (usize, [i32; 4])| {
        RgbaImage::from_fn(WIDTH as u32, HEIGHT as u32, |x, y| {
            let is_drawn = (left..left + width).contains(&(x as i32)) && (top..top + height).contains(&(y as i32));
            Rgba(if is_drawn { [x as u8 * 25, y as u8 * 30, number as u8 * 100, 255 - x as u8] } else { [0; 4] })
        })
    };
    DRAWN.into_iter().enumerate().map(frame).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Aseprite,
    Hash,
    Array,
    Phaser,
    Sparrow,
    Generic,
    OldGdx,
    NewGdx,
    Cocos(u8),
    Godot(u8),
}

use Format::*;

#[rustfmt::skip]
pub const FORMATS: [Format; 14] = [
    Aseprite, Hash, Array, Phaser, Sparrow, Generic, OldGdx, NewGdx,
    Cocos(0), Cocos(1), Cocos(2), Cocos(3), Godot(3), Godot(4),
];

/// A frame at (`x`, 1) on the page; the other numbers describe it upright.
struct Packed {
    number: usize,
    x: i32,
    kept: [i32; 4],
    rotated: bool,
}

impl Format {
    pub fn file(self) -> &'static str {
        match self {
            Aseprite | Hash | Array | Phaser => "hero.json",
            Sparrow | Generic => "hero.xml",
            OldGdx | NewGdx => "hero.atlas",
            Cocos(_) => "hero.plist",
            Godot(_) => "hero.tres",
        }
    }

    pub fn can_rotate(self) -> bool {
        !matches!(self, Aseprite | Cocos(0 | 1) | Godot(_))
    }

    /// The page, and a descriptor that calls it `image`.
    pub fn pack(self, image: &str, trimmed: bool, rotated: bool) -> (RgbaImage, String) {
        // An opaque page shows any cut that is off by a pixel.
        let mut page = RgbaImage::from_pixel(32, 12, Rgba([255, 0, 255, 255]));
        let mut frames = Vec::new();
        for (number, picture) in animation().iter().enumerate() {
            let kept = if trimmed { DRAWN[number] } else { [0, 0, WIDTH, HEIGHT] };
            let [left, top, width, height] = kept.map(|side| side as u32);
            let upright = imageops::crop_imm(picture, left, top, width, height).to_image();
            let stored = match self {
                _ if !rotated => upright,
                OldGdx | NewGdx => imageops::rotate270(&upright),
                _ => imageops::rotate90(&upright),
            };
            let x = 1 + 10 * number as i32;
            imageops::replace(&mut page, &stored, x.into(), 1);
            frames.push(self.frame(&Packed { number, x, kept, rotated }));
        }
        (page, self.document(image, &frames))
    }

    /// A folder with `hero.png` and a trimmed descriptor that calls it `image`; and that descriptor.
    pub fn folder(self, image: &str) -> (Folder, String) {
        let (folder, (page, text)) = (Folder::new(), self.pack(image, true, self.can_rotate()));
        folder.image("hero.png", &page).write(self.file(), &text);
        (folder, text)
    }

    fn frame(self, &Packed { number, x, kept: [left, top, w, h], rotated }: &Packed) -> String {
        let name = format!("run_{number}.png");
        let (stored_w, stored_h) = if rotated { (h, w) } else { (w, h) };
        let bottom = HEIGHT - top - h;
        let (across, up) = (f64::from(2 * left + w - WIDTH) / 2.0, f64::from(bottom - top) / 2.0);
        let mut frame = json!({
            "frame": { "x": x, "y": 1, "w": w, "h": h },
            "rotated": rotated,
            "trimmed": (w, h) != (WIDTH, HEIGHT),
            "spriteSourceSize": { "x": left, "y": top, "w": w, "h": h },
            "sourceSize": { "w": WIDTH, "h": HEIGHT },
        });
        let string = |key: &str, value: String| format!("<key>{key}</key><string>{value}</string>\n");
        let (rect, offset) = (format!("{{{{{x},1}},{{{w},{h}}}}}"), format!("{{{across},{up}}}"));
        let source = format!("{{{WIDTH},{HEIGHT}}}");
        let entry = |fields: &[String]| format!("<key>{name}</key><dict>\n{}</dict>\n", fields.concat());
        match self {
            Aseprite | Hash => format!("\"{name}\": {frame}"),
            Array | Phaser => {
                frame["filename"] = name.into();
                frame.to_string()
            }
            Sparrow => format!(
                "<SubTexture name='{name}' x='{x}' y='1' width='{stored_w}' height='{stored_h}.0' rotated='{rotated}' \
                 frameX='{}' frameY='{}' frameWidth='{WIDTH}' frameHeight='{HEIGHT}'/>\n",
                -left, -top
            ),
            Generic => format!(
                "<sprite n='{name}' x='{x}' y='1' w='{stored_w}' h='{stored_h}' \
                 oX='{left}' oY='{top}' oW='{WIDTH}' oH='{HEIGHT}' {}/>\n",
                if rotated { "r='y'" } else { "" }
            ),
            OldGdx => format!(
                "run\n  rotate: {rotated}\n  xy: {x}, 1\n  size: {w}, {h}\n  orig: {WIDTH}, {HEIGHT}\n  \
                 offset: {left}, {bottom}\n  index: {number}\n"
            ),
            NewGdx => format!(
                "run\nindex:{number}\nbounds:{x},1,{w},{h}\noffsets:{left},{bottom},{WIDTH},{HEIGHT}\nrotate:{}\n",
                if rotated { 90 } else { 0 }
            ),
            Cocos(0) => {
                let keys = ["x", "y", "width", "height", "originalWidth", "originalHeight", "offsetX", "offsetY"];
                let values = [x, 1, w, h, -WIDTH, HEIGHT].map(f64::from).into_iter().chain([across, up]);
                entry(&Vec::from_iter(
                    values.zip(keys).map(|(value, key)| format!("<key>{key}</key><real>{value}</real>")),
                ))
            }
            Cocos(1 | 2) => entry(&[
                string("frame", rect),
                string("offset", offset),
                string("sourceSize", source),
                if self == Cocos(2) { format!("<key>rotated</key><{rotated}/>") } else { String::new() },
            ]),
            Cocos(_) => entry(&[
                string("textureRect", rect),
                string("spriteSize", format!("{{{w},{h}}}")),
                string("spriteOffset", offset),
                string("spriteSourceSize", source),
                format!("<key>textureRotated</key><{rotated}/><key>aliases</key><array/>"),
            ]),
            Godot(version) => format!(
                "[sub_resource type=\"AtlasTexture\" id={}]\natlas = ExtResource( {} )\nregion = Rect2({x}, 1, {w}, {h})\n\
                 margin = Rect2({left}, {top}, {}, {})\n\n",
                godot_id(version, number),
                godot_id(version, 1),
                WIDTH - w,
                HEIGHT - h
            ),
        }
    }

    fn document(self, image: &str, frames: &[String]) -> String {
        let (quoted, listed, joined) = (Value::from(image), frames.join(",\n"), frames.concat());
        let page = format!(r#""image": {quoted}, "size": {{"w": 32, "h": 12.0}}, "scale": "1""#);
        match self {
            Aseprite => format!(
                r#"{{"frames": {{{listed}}}, "meta": {{"app": "https://www.aseprite.org/", {page},
                "frameTags": [{{"name": "run", "from": 0, "to": 2, "direction": "forward"}}]}}}}"#
            ),
            Hash => format!(r#"{{"frames": {{{listed}}}, "meta": {{{page}}}}}"#),
            Array => format!(r#"{{"frames": [{listed}], "meta": {{{page}}}}}"#),
            Phaser => format!(r#"{{"textures": [{{{page}, "frames": [{listed}]}}]}}"#),
            Sparrow | Generic => {
                format!("<?xml version='1.0'?>\n<TextureAtlas imagePath='{image}'>\n{joined}</TextureAtlas>")
            }
            OldGdx => format!("\n{image}\nsize: 32, 12\nformat: RGBA8888\nrepeat: none\n{joined}"),
            NewGdx => format!("{image}\nsize:32,12\n{joined}"),
            Cocos(format) => format!(
                "<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" \"PropertyList-1.0.dtd\">\n<plist><dict>\n\
                 <key>frames</key><dict>{joined}</dict>\n<key>metadata</key><dict><key>format</key>\
                 <integer>{format}</integer><key>textureFileName</key><string>{image}</string></dict></dict></plist>"
            ),
            Godot(version) => {
                let steps = [0, 1, 2].map(|number| match version {
                    3 => format!("SubResource( {number} )"),
                    _ => format!("{{\n\"duration\": 1.0,\n\"texture\": SubResource(\"{number}\")\n}}"),
                });
                format!(
                    "[gd_resource type=\"SpriteFrames\" format={}]\n; a comment\n\
                     [ext_resource path={quoted} type=\"Texture\" id={}]\n\n{joined}[resource]\n\
                     animations = [{{\n\"frames\": [{}],\n\"loop\": true,\n\"name\": {}\"run\",\n\"speed\": 10.0\n}}]\n",
                    version - 1,
                    godot_id(version, 1),
                    steps.join(", "),
                    if version == 3 { "" } else { "&" }
                )
            }
        }
    }
}

fn godot_id(version: u8, id: usize) -> String {
    if version == 3 { id.to_string() } else { format!("\"{id}\"") }
}

/// A JSON frame on the top row of a page, with any further keys.
pub fn json_frame(name: &str, x: u32, more: Value) -> Value {
    let mut frame = json!({ "filename": name, "frame": { "x": x, "y": 0, "w": 2, "h": 2 } });
    frame.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    frame
}

/// An opaque image in which no two pixels are alike.
pub fn gradient(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba([x as u8, y as u8, 7, 255]))
}

pub fn part(image: &RgbaImage, [x, y, width, height]: [u32; 4]) -> RgbaImage {
    imageops::crop_imm(image, x, y, width, height).to_image()
}
