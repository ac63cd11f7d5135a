//! A page is decoded only as far as its frames need, which must not show.

use image::{DynamicImage, RgbaImage};
use serde_json::json;

use crate::{Folder, packer::part};

/// Long enough as a file that its header is read apart from its pixels.
fn noise() -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(1);
    RgbaImage::from_fn(300, 300, |_, _| [random.u8(..), random.u8(..), random.u8(..), random.u8(1..)].into())
}

/// An atlas of `image` whose frames are squares of 10 pixels at these heights.
fn atlas(folder: &Folder, image: &str, tops: &[u32]) -> spriteanim::Sheet {
    let frames = Vec::from_iter(tops.iter().map(|y| json!({ "frame": { "x": 5, "y": y, "w": 10, "h": 10 } })));
    folder.write("a.json", json!({ "frames": frames, "meta": { "image": image } }).to_string()).open("a.json").unwrap()
}

#[test]
fn frames_are_the_same_in_any_order_and_from_any_kind_of_image() {
    let (color, tops) = (DynamicImage::from(noise()), [100, 0, 105, 290, 200]);
    let kinds = [color.to_rgb8().into(), color.to_luma_alpha8().into(), color.to_rgba16().into(), color.clone()];
    for (name, image) in kinds.iter().map(|image| ("a.png", image)).chain([("a.bmp", &color), ("a.qoi", &color)]) {
        let folder = Folder::new();
        image.save(folder.path(name)).unwrap();
        for (cell, top) in atlas(&folder, name, &tops).cells().iter().zip(tops) {
            let expected = part(&image.to_rgba8(), [5, top, 10, 10]);
            assert!(cell.to_pixmap().unwrap().bytes() == expected.as_raw(), "{name}, {:?}, at {top}", image.color());
        }
    }
}

#[test]
fn damage_below_the_last_frame_is_still_an_error() {
    let folder = Folder::new();
    let mut bytes = folder.image("a.png", &noise()).read("a.png");
    *bytes.iter_mut().nth_back(100).unwrap() ^= 1;
    let error = atlas(folder.write("a.png", bytes), "a.png", &[0]).lint().unwrap_err().to_string();
    assert!(error.contains("fails its checksum") && error.contains("a.png"), "{error}");
}
