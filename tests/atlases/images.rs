//! Finding the image that an atlas means.

use crate::{
    lints,
    packer::{FORMATS, Format, animation, gradient},
    pictures,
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
    assert!(folder.image("hero.png", &gradient(64, 24)).error("hero.json").contains("`hero.png` is 64x24"));
    let padded = folder.image("hero.png", &gradient(32, 16)).open("hero.json").unwrap();
    assert!(lints(&padded).is_empty());
}

#[test]
fn a_lost_second_page_is_not_replaced_by_the_first() {
    let (folder, text) = Format::NewGdx.folder("hero.png");
    let error = folder.write("hero.atlas", text + "\nhero2.png\nidle\nbounds:0,0,1,1\n").error("hero.atlas");
    assert!(error.contains("put `hero2.png` beside this file"), "{error}");
}
