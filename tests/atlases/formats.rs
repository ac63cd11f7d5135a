//! What is read from each format.

use image::{Rgba, RgbaImage, imageops};
use serde_json::json;
use spriteanim::Time;

use crate::{
    Folder, lints, names,
    packer::{FORMATS, Format, animation, gradient, json_frame, part},
    pictures, sequences,
};

#[test]
fn trimming_and_rotation_never_show() {
    for format in FORMATS {
        for (trimmed, rotated) in [(false, false), (true, false), (false, true), (true, true)] {
            let (page, text) = format.pack("hero.png", trimmed, rotated && format.can_rotate());
            let sheet = Folder::new().image("hero.png", &page).write(format.file(), &text).open(format.file()).unwrap();
            assert!(pictures(&sheet) == animation(), "{format:?}, trimmed {trimmed}, rotated {rotated}");
            assert_eq!(sequences(&sheet), ["run: 0 1 2"], "{format:?}");
            assert!(matches!(format, Format::Godot(_)) || names(&sheet) == ["run_0", "run_1", "run_2"]);
            assert!(sheet.notes().is_empty() && lints(&sheet).is_empty(), "{format:?}");
        }
    }
}

#[test]
fn encodings_line_ends_and_letter_case_do_not_matter() {
    for format in FORMATS {
        let (page, text) = format.pack(r"Art\HERO.png", true, format.can_rotate());
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let classic_mac = text.replace('\n', "\r").into();
        for bytes in [classic_mac, marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            let name = format.file().to_uppercase();
            let sheet = Folder::new().image("art/hero.png", &page).write(&name, bytes).open(&name).unwrap();
            assert!(pictures(&sheet) == animation() && sheet.notes().is_empty(), "{format:?}");
        }
    }
}

#[test]
fn aseprite_gives_durations_directions_and_pivots_and_hides_inner_padding() {
    let trim = json!({ "x": 0, "y": 0, "w": 2, "h": 2 });
    let padded = json!({ "frame": { "x": 3, "y": 0, "w": 4, "h": 4 }, "spriteSourceSize": trim, "duration": 0 });
    let frames = [
        json_frame("a 0.aseprite", 0, json!({ "duration": 83 })),
        json_frame("a 1.aseprite", 2, json!({ "duration": 30.0 })),
        json_frame("a 2.aseprite", 0, padded),
    ];
    let tags = ["reverse", "pingpong", "pingpong_reverse"]
        .map(|direction| json!({ "name": "fall", "from": 0, "to": 2, "direction": direction, "repeat": "2" }));
    let key =
        |frame, w| json!({ "frame": frame, "bounds": { "x": 1, "y": 0, "w": w, "h": 1 }, "pivot": { "x": 0, "y": 2 } });
    let meta = json!({ "image": "a.png", "frameTags": tags, "slices": [{ "keys": [key(1, 1), key(2, 0)] }] });
    let (page, text) = (gradient(8, 4), json!({ "frames": frames, "meta": meta }).to_string());
    let sheet = Folder::new().image("a.png", &page).write("a.json", text).open("a.json").unwrap();
    assert_eq!(names(&sheet), ["a 0", "a 1", "a 2"]);
    assert_eq!(sequences(&sheet), ["fall: 2 1 0", "fall-2: 0 1 2 1", "fall-3: 2 1 0 1"]);
    let fall = sheet.sequence("fall").unwrap();
    assert_eq!(Vec::from_iter(fall.steps.iter().map(|step| step.hold)), [83, 30, 100].map(Time::from_millis));
    assert_eq!(fall.plays, Some(2));
    assert_eq!(Vec::from_iter(sheet.cells().iter().map(|cell| cell.pivot)), [None, Some([1.0, 2.0]), None]);
    assert!(pictures(&sheet)[2] == part(&page, [4, 1, 2, 2]));
}

#[test]
fn pixi_animations_span_packs_that_list_each_other() {
    let folder = Folder::new();
    for (name, other, frame) in [("a", "b.json", "x.png"), ("b", "a.json", "y.png")] {
        let pack = json!({
            "frames": [json_frame(frame, 0, json!({ "anchor": { "x": 0.5, "y": 1 }, "pivot": { "x": 0, "y": 0 } }))],
            "animations": { "spin": ["y.png", "x.png", "y.png"] },
            "meta": { "image": format!("{name}.png"), "scale": 2, "related_multi_packs": [other] },
        });
        folder.image(&format!("{name}.png"), &gradient(2, 2)).write(&format!("{name}.json"), pack.to_string());
    }
    let sheet = folder.open("a.json").unwrap();
    assert_eq!(sequences(&sheet), ["spin: 1 0 1"]);
    assert_eq!(sheet.cells()[1].pivot, Some([1.0, 2.0]));
    assert!(matches!(sheet.notes(), [only] if only.contains("scale 2")));
}

#[test]
fn sparrow_holds_share_pixels_and_inherit_pivots() {
    let text = "<TextureAtlas imagePath='a.png'>
        <SubTexture name='hit20000' x='0' y='0' width='3' height='2' pivotX='1.5' pivotY='2'/>
        <SubTexture name='hit20001' x='0' y='0' width='3' height='2'/>
        <SubTexture name='hit20002' x='0' y='0' width='0' height='0' frameWidth='3' frameHeight='2'/>
        <SubTexture name='left' x='0' y='0' width='3' height='2' frameWidth='4' frameHeight='2' flipX='true'/>
        </TextureAtlas>";
    let sheet = Folder::new().image("a.png", &gradient(3, 2)).write("a.xml", text).open("a.xml").unwrap();
    let cells = sheet.cells();
    assert_eq!(sequences(&sheet), ["hit2: 0 1 2"]);
    assert!(std::ptr::eq(cells[0].art().unwrap(), cells[1].art().unwrap()));
    assert_eq!([cells[2].pivot, cells[3].pivot], [Some([1.5, 2.0]), None]);
    assert!(pictures(&sheet)[2] == RgbaImage::new(3, 2));
    assert!(part(&pictures(&sheet)[3], [1, 0, 3, 2]) == imageops::flip_horizontal(&gradient(3, 2)));
}

#[test]
fn libgdx_orders_frames_across_pages_and_undoes_premultiplication() {
    let text = "one.png\npma:true\nrun\nindex:10\nbounds:0,0,1,1\n\n\
                two.png\nrun\nindex:2\nbounds:0,0,3,2\nrotate:180\nrun\nindex:3\nbounds:0,0,2,3\nrotate:270\n";
    let (folder, two) = (Folder::new(), gradient(3, 2));
    folder.image("one.png", &RgbaImage::from_pixel(1, 1, Rgba([51, 20, 0, 51]))).image("two.png", &two);
    for name in ["a.atlas", "a.atlas.txt", "a.pack"] {
        let sheet = folder.write(name, text).open(name).unwrap();
        assert_eq!(names(&sheet), ["run_2", "run_3", "run_10"]);
        let straight = RgbaImage::from_pixel(1, 1, Rgba([255, 100, 0, 51]));
        assert!(pictures(&sheet) == [imageops::rotate180(&two), imageops::rotate270(&two), straight]);
    }
}

#[test]
fn cocos_aliases_are_frames_and_anchors_count_from_the_bottom() {
    let (folder, text) = Format::Cocos(3).folder("hero.png");
    let extra = "<array><string>run_3.png</string></array><key>anchor</key><string>{1, 0}</string>";
    let sheet = folder.write("hero.plist", text.replacen("<array/>", extra, 1)).open("hero.plist").unwrap();
    assert_eq!(sequences(&sheet), ["run: 0 2 3 1"]);
    assert_eq!(sheet.cells()[1].pivot, Some([9.0, 7.0]));
}

#[test]
fn a_tag_with_no_name_gets_one() {
    let meta = json!({ "image": "a.png", "frameTags": [{ "name": "", "from": 0, "to": 0 }] });
    let text = json!({ "frames": [json_frame("a", 0, json!({}))], "meta": meta }).to_string();
    let sheet = Folder::new().image("a.png", &gradient(2, 2)).write("a.json", text).open("a.json").unwrap();
    assert_eq!(sequences(&sheet), ["Tag: 0"]);
}
