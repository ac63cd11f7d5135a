//! Small files for chat apps, which limit their bytes and their frames.

use std::io::Cursor;

use image::{
    AnimationDecoder, Frame, RgbaImage,
    codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder},
};

use crate::{Folder, assert_has, said};

const SIDE: u32 = 64;

/// A grainy ball with a soft edge crosses a transparent canvas in 20 frames.
fn sticker() -> Folder {
    let mut random = fastrand::Rng::with_seed(5);
    let ball = RgbaImage::from_fn(40, 40, |x, y| {
        let from_middle = (x.abs_diff(20).pow(2) + y.abs_diff(20).pow(2)).isqrt();
        let alpha = (20u32.saturating_sub(from_middle) * 40).min(255);
        [5 * x as u8 + random.u8(..12), 5 * y as u8 + random.u8(..12), 90, alpha as u8].into()
    });
    let folder = Folder::empty();
    let scene = "size = [64, 64]\nfps = 25\nframes = 20\nsheets.ball.file = 'ball.png'
        [[sprites]]\nsheet = 'ball'\nactions = [{ type = 'move', velocity = [1, 1] }]";
    folder.image("ball.png", &ball).write("scene.toml", scene);
    folder
}

fn frames(folder: &Folder, name: &str) -> Vec<Frame> {
    let file = Cursor::new(folder.read(name));
    let frames = match name.rsplit('.').next() {
        Some("gif") => GifDecoder::new(file).unwrap().into_frames(),
        Some("webp") => WebPDecoder::new(file).unwrap().into_frames(),
        _ => PngDecoder::new(file).unwrap().apng().unwrap().into_frames(),
    };
    frames.collect_frames().unwrap()
}

fn millis(frames: &[Frame]) -> u128 {
    frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_millis()).sum()
}

#[test]
fn apng_and_webp_give_up_colours_and_then_frames() {
    let folder = sticker();
    let drawn = folder.stdout("scene.toml --format rgba -o -");
    for name in ["x.apng", "x.webp"] {
        folder.render(&format!("scene.toml -o {name}"));
        let lossless = folder.read(name);
        folder.render(&format!("scene.toml -o {name} --max-size {}", lossless.len()));
        assert!(folder.read(name) == lossless, "{name}");

        let limit = lossless.len() * 2 / 3;
        assert_has(&folder.render(&format!("scene.toml -o {name} --max-size {limit}")), "colours to fit");
        assert!(folder.read(name).len() <= limit, "{name}");
        let shown = frames(&folder, name);
        assert_eq!(shown.len(), 20, "{name}");
        for (frame, drawn) in shown.iter().zip(drawn.chunks((4 * SIDE * SIDE) as usize)) {
            for (shown, drawn) in frame.buffer().pixels().zip(drawn.chunks(4)) {
                let as_seen = |pixel: &[u8], channel: usize| u32::from(pixel[channel]) * u32::from(pixel[3]) / 255;
                let is_near = (0..3).all(|channel| as_seen(&shown.0, channel).abs_diff(as_seen(drawn, channel)) <= 48);
                assert!(is_near && shown[3].abs_diff(drawn[3]) <= 48, "{name}: {shown:?} for {drawn:?}");
                assert!(drawn[3] != 0 || shown[3] == 0, "{name}: {shown:?} where nothing was drawn");
            }
        }

        let limit = lossless.len() / 7;
        assert_has(&folder.render(&format!("scene.toml -o {name} --max-size {limit}")), "dropped to fit");
        assert!(folder.read(name).len() <= limit, "{name}");
        assert_eq!(millis(&frames(&folder, name)), 800, "{name}");
    }
}

/// A block flies over a strip of still, detailed ground, under a transparent sky.
fn over_ground(width: u32, height: u32) -> Folder {
    let mut random = fastrand::Rng::with_seed(6);
    let folder = Folder::empty();
    let scene = format!(
        "size = [{width}, {height}]\nfps = 10\nframes = 8\nsheets.ground.file = 'ground.png'
        [[sprites]]\nsheet = 'ground'\nposition = [0, 8]
        [[sprites]]\ncolor = 'red'\nsize = [4, 4]\nactions = [{{ type = 'move', velocity = [3, 0] }}]"
    );
    let ground = RgbaImage::from_fn(width, height, |_, _| [0, 60 * random.u8(..4), 0, 255].into());
    folder.image("ground.png", &ground).write("scene.toml", scene);
    folder
}

#[test]
fn a_small_gif_has_one_image_for_each_frame() {
    let folder = over_ground(48, 48);
    assert_has(&folder.render("scene.toml -o x.gif"), "8 frames, ");
    assert_eq!(frames(&folder, "x.gif").len(), 8);
}

#[test]
fn a_gif_with_more_images_than_frames_says_so_and_equals_its_frames() {
    let folder = over_ground(200, 160);
    let message = folder.render("scene.toml -o x.gif");
    let images = frames(&folder, "x.gif").len();
    assert!(images > 8);
    assert_has(&message, &format!("8 frames ({images} stored)"));
    folder.render("scene.toml -o frames/");
    for other in ["scene.toml", "frames"] {
        said(folder.program(["diff", "x.gif", other]).output().unwrap(), 0);
    }
}
