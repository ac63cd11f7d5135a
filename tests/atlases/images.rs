//! Finding the image that an atlas means.

use serde_json::json;

use crate::{
    Folder, lints,
    packer::{FORMATS, Format, animation, gradient},
    pictures,
    whole_frames::drawing,
};

#[test]
fn a_lost_image_is_replaced_by_the_one_beside_the_atlas_and_that_is_said() {
    for format in FORMATS.into_iter().filter(|format| !matches!(format, Format::Godot(_))) {
        for written in [r"G:\art\hero.png", "/no/such/hero.png", "out/hero.png", "sheet.png", "hero.pvr.ccz"] {
            let sheet = format.folder(written).0.open(format.file()).unwrap();
            assert!(pictures(&sheet) == animation(), "{format:?} {written}");
            assert!(matches!(sheet.notes(), [only] if only.contains("`hero.png`") && only.contains(written)));
        }
    }
}

#[test]
fn an_image_of_the_stated_size_wins_over_the_named_one() {
    let (folder, _) = Format::Hash.folder("other.png");
    assert!(pictures(&folder.image("other.png", &gradient(64, 64)).open("hero.json").unwrap()) == animation());
}

#[test]
fn a_scaled_image_is_an_error_and_a_padded_one_is_not() {
    let (folder, _) = Format::Hash.folder("hero.png");
    for [width, height] in [[64, 24], [16, 6]] {
        let sheet = folder.image("hero.png", &gradient(width, height)).open("hero.json");
        let error = sheet.and_then(|sheet| sheet.cells()[0].to_pixmap()).unwrap_err().to_string();
        assert!(error.contains(&format!("`hero.png` is {width}x{height}")), "{error}");
    }
    let padded = folder.image("hero.png", &gradient(32, 16)).open("hero.json").unwrap();
    assert!(lints(&padded).is_empty());
}

#[test]
fn a_stale_size_is_only_noted_where_the_frames_fit() {
    let page = drawing("rgb...../......../......../........");
    let open = |image: &str, [w, h]: [u32; 2], last_x: u32| {
        let frames = [0, 1, last_x].map(|x| json!({ "frame": { "x": x, "y": 0, "w": 1, "h": 1 } }));
        let text = json!({ "frames": frames, "meta": { "image": image, "size": { "w": w, "h": h } } });
        Folder::new().image("a.png", &page).write("a.json", text.to_string()).open("a.json")
    };
    for image in ["a.png", "old-name.png"] {
        // Another shape; padded in proportion; grown in proportion; shrunk in proportion.
        for stated in [[3, 1], [4, 2], [2, 1], [16, 8]] {
            let sheet = open(image, stated, 2).unwrap();
            assert!(pictures(&sheet) == ["r", "g", "b"].map(drawing), "{image} {stated:?}");
            assert!(sheet.notes().last().unwrap().contains("`a.png` is 8x4"));
        }
    }
    assert!(open("old-name.png", [10, 1], 9).unwrap_err().to_string().contains("`a.png` is 8x4"));
}

#[test]
fn a_lost_second_page_is_not_replaced_by_the_first() {
    let (folder, text) = Format::NewGdx.folder("hero.png");
    let error = folder.write("hero.atlas", text + "\nhero2.png\nidle\nbounds:0,0,1,1\n").error("hero.atlas");
    assert!(error.contains("put `hero2.png` beside this file"), "{error}");
}
