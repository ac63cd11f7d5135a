//! A scene as people really save and type it gives the clean result.

use spriteanim::Scene;

use crate::stage::*;

const CLEAN: &str = "size = [8, 2]
fps = 30
frames = 3
background = 'black'
[sheets.s]
file = 'art/héros.png'
cell = [1, 1]
sequences.run = { frames = [0, 1, 2], hold = '1f', direction = 'reverse', loop = 2 }
[[sprites]]
sheet = 's'
anchor = 'top-right'
position = [1, 0]
actions = [{ type = 'move', velocity = ['60/s', 0], edge = 'wrap' }]
[[sprites]]
color = 'white'
size = [1, 1]
count = 3
position = [{ min = 0, max = 7 }, 1]
";

fn render(bytes: impl AsRef<[u8]>) -> [String; 3] {
    let folder = Folder::new().with_picture("art/héros.png", "rgb").with("scène 1.toml", bytes);
    let scene = Scene::open(folder.path("scène 1.toml")).unwrap();
    [0, 1, 2].map(|frame| letters(&draw(&scene, frame)))
}

#[test]
fn the_clean_scene_is_right() {
    assert_eq!(render(CLEAN).map(|frame| frame[..8].to_owned()), ["bkkkkkkk", "kkgkkkkk", "kkkkrkkk"]);
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(render(bytes), render(CLEAN));
    }
}

#[test]
fn spelling_does_not_matter() {
    for (clean, typed) in [
        ("art/héros.png", r"art\héros.png"),
        ("art/héros.png", r".\Art\HÉROS.PNG"),
        ("= 30", "= 30.0"),
        ("= 30", "= '30'"),
        ("= 3\n", "= 3.0\n"),
        ("[1, 1]", "[1.0, 1.0]"),
        ("[0, 1, 2]", "[0.0, 1.0, 2.0]"),
        ("loop = 2", "loop = 2.0"),
        ("max = 7", "max = 7.0"),
        ("'1f'", "'1 F'"),
        ("'60/s'", "'60 px/S'"),
        ("'white'", "'White'"),
        ("'black'", "'#000'"),
        ("'reverse'", "'REVERSE'"),
        ("'top-right'", "'Top-Right'"),
        ("'move'", "'Move'"),
        ("'wrap'", "'WRAP'"),
    ] {
        assert!(CLEAN.contains(clean));
        assert_eq!(render(CLEAN.replace(clean, typed)), render(CLEAN), "{typed}");
    }
}
