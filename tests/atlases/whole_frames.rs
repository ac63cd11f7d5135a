//! A frame has all of its own pixels, and none of its neighbours'.

use image::{Rgba, RgbaImage};

use crate::{Folder, lints, pictures};

const INKS: [(char, [u8; 4]); 4] =
    [('.', [0; 4]), ('r', [255, 0, 0, 255]), ('g', [0, 255, 0, 255]), ('b', [0, 0, 255, 255])];

/// The picture of a drawing such as `"rg/.b"`.
pub fn drawing(text: &str) -> RgbaImage {
    let rows: Vec<&[u8]> = text.split('/').map(str::as_bytes).collect();
    RgbaImage::from_fn(rows[0].len() as u32, rows.len() as u32, |x, y| {
        let letter = char::from(rows[y as usize][x as usize]);
        Rgba(INKS.iter().find(|ink| ink.0 == letter).unwrap().1)
    })
}

#[test]
fn polygons_hide_their_neighbours() {
    let frames = [(0, "0 0 4 0 0 4"), (2, "6 0 6 4 2 4")];
    let xml = frames.map(|(x, vertices)| {
        format!(
            "<sprite n='p{x}' x='{x}' y='0' w='4' h='4'>\
             <verticesUV>{vertices}</verticesUV><triangles>0 1 2</triangles></sprite>"
        )
    });
    let plist = frames.map(|(x, vertices)| {
        format!(
            "<key>p{x}</key><dict><key>textureRect</key><string>{{{{{x},0}},{{4,4}}}}</string>\
             <key>spriteSize</key><string>{{4,4}}</string><key>triangles</key><string>0 1 2</string>\
             <key>verticesUV</key><string>{vertices}</string></dict>"
        )
    });
    let xml = format!("<TextureAtlas imagePath='a.png'>{}</TextureAtlas>", xml.concat());
    let metadata = "<key>metadata</key><dict><key>format</key><integer>3</integer></dict>";
    let plist = format!("<plist><dict><key>frames</key><dict>{}</dict>{metadata}</dict></plist>", plist.concat());
    let folder = Folder::new();
    folder.image("a.png", &drawing("rrrr.g/rrr.gg/rr.ggg/r.gggg"));
    for (name, text) in [("a.xml", xml), ("a.plist", plist)] {
        let sheet = folder.write(name, &text).open(name).unwrap();
        assert!(pictures(&sheet) == ["rrrr/rrr./rr../r...", "...g/..gg/.ggg/gggg"].map(drawing), "{name}");
        assert!(folder.write(name, text.replace("0 1 2", "0 1 3")).error(name).contains("uses vertex 3"));
    }
}

/// A Sparrow atlas of `page`. Each frame is its name, its x on the page, and its other attributes.
fn sparrow(page: &str, frames: &[(&str, u32, &str)]) -> spriteanim::Sheet {
    let frame = |(name, x, rest): &(&str, u32, &str)| format!("<SubTexture name='{name}' x='{x}' y='0' {rest}/>");
    let text =
        format!("<TextureAtlas imagePath='a.png'>{}</TextureAtlas>", frames.iter().map(frame).collect::<String>());
    Folder::new().image("a.png", &drawing(page)).write("a.xml", text).open("a.xml").unwrap()
}

#[test]
fn a_frame_that_overhangs_keeps_its_feet_and_its_corner() {
    let hop = "width='1' height='2' frameY='-1' frameWidth='1' frameHeight='2'";
    let still = "width='1' height='2'";
    let sheet = sparrow("rg/bg", &[("hop0000", 0, hop), ("hop0001", 1, still), ("sit0000", 1, still)]);
    assert!(pictures(&sheet) == ["./r/b", "g/g/.", "g/g"].map(drawing));
    assert!(matches!(sheet.notes(), [only] if only.contains("`hop0000`")) && lints(&sheet).is_empty());
}

#[test]
fn an_overhang_at_the_top_left_moves_the_pivot_too() {
    let lunge = "width='2' height='1' frameX='1' frameWidth='1' frameHeight='1' pivotX='0.5' pivotY='1'";
    let sheet = sparrow("rgb", &[("hit0000", 0, lunge), ("hit0001", 2, "width='1' height='1'")]);
    assert!(pictures(&sheet) == ["rg", ".b"].map(drawing));
    assert!(sheet.cells().iter().all(|cell| cell.pivot == Some([1.5, 1.0])));
}

#[test]
fn a_transparent_overhang_changes_nothing() {
    let sheet = sparrow("..r.", &[("a", 0, "width='4' height='1' frameX='2' frameWidth='1' frameHeight='1'")]);
    assert!(pictures(&sheet) == [drawing("r")] && sheet.notes().is_empty());
}

#[test]
fn a_frame_that_is_partly_off_its_image_is_noted() {
    let sheet = sparrow("r", &[("a", 0, "width='2' height='1'")]);
    assert!(matches!(sheet.notes(), [only] if only.contains("partly off") && only.contains("`a`")));
}
