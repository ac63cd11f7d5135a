//! A frame has all of its own pixels, and none of its neighbours'.

use image::{Rgba, RgbaImage};

use crate::{Folder, pictures};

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
