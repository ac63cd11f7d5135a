//! Cropping, trimming, padding, resizing and sampling, against plain loops over whole frames.

use image::RgbaImage;
use spriteanim::{Animation, Format, Rect, Resize, Scene, Settings, Size, Time, View};

/// A coin that rolls from (10, 8) to (38, 15), with a translucent dot beside it if `blends`.
fn scene(background: &str, blends: bool) -> Scene {
    let coin = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/art/coin.sheet.toml");
    let opacity = if blends { 0.5 } else { 1.0 };
    let toml = format!(
        "size = [61, 40]\nfps = 30\nframes = 15\nbackground = '{background}'\nsheets.coin.file = '{coin}'
        [[sprites]]\nsheet = 'coin'\nposition = [10, 8]\nactions = [{{ type = 'move', velocity = [2, 0.5] }}]
        [[sprites]]\ncolor = 'red'\nsize = [2, 2]\nposition = [20, 30]\nopacity = {opacity}"
    );
    Scene::parse(&toml, "scene.toml").unwrap()
}

fn frames(scene: &Scene, view: &View) -> Vec<RgbaImage> {
    let animation = Animation::of_scene(scene, view).unwrap();
    let mut bytes = Vec::new();
    animation.write_to(&mut bytes, Format::Rgba, Settings::default()).unwrap();
    let Size { width, height } = animation.size();
    let frame = |bytes: &[u8]| RgbaImage::from_raw(width, height, bytes.into()).unwrap();
    bytes.chunks(4 * animation.size().area()).map(frame).collect()
}

/// Left, top, right and bottom of the pixels that are not the background in some frame, left of column `limit`.
fn art_bounds(frames: &[RgbaImage], limit: u32) -> [u32; 4] {
    let background = frames[0][(0, 0)];
    let mut bounds = [u32::MAX, u32::MAX, 0, 0];
    for (x, y, _) in
        frames.iter().flat_map(RgbaImage::enumerate_pixels).filter(|&(x, _, &p)| x < limit && p != background)
    {
        bounds = [bounds[0].min(x), bounds[1].min(y), bounds[2].max(x + 1), bounds[3].max(y + 1)];
    }
    bounds
}

#[test]
fn a_crop_is_trimmed_then_padded_then_centred_at_a_whole_zoom() {
    for (background, blends) in [("navy", false), ("transparent", false), ("navy", true)] {
        let scene = scene(background, blends);
        let whole = frames(&scene, &View::default());
        let [left, top, right, bottom] = art_bounds(&whole, 40);
        for size in [Size::new(128, 128), Size::new(103, 90), Size::new(36, 40)] {
            let crop = Some(Rect::new(0, 0, 40, 40));
            let view = View { crop, trim: true, pad: 2, resize: Some(Resize::Fit(size)), ..View::default() };
            let zoom = (size.width / (right - left + 4)).min(size.height / (bottom - top + 4));
            let margin_x = (size.width - (right - left) * zoom) / 2;
            let margin_y = (size.height - (bottom - top) * zoom) / 2;
            for (framed, whole) in frames(&scene, &view).iter().zip(&whole) {
                let expected = RgbaImage::from_fn(size.width, size.height, |x, y| {
                    let x = x.checked_sub(margin_x).map(|x| left + x / zoom).filter(|&x| x < right);
                    let y = y.checked_sub(margin_y).map(|y| top + y / zoom).filter(|&y| y < bottom);
                    whole[x.zip(y).unwrap_or((0, 0))]
                });
                assert!(*framed == expected, "{background}, {size}");
            }
        }
    }
}

#[test]
fn shrinking_averages_areas_weighed_by_alpha() {
    for (background, scale) in [("navy", 0.5), ("transparent", 0.37), ("transparent", 0.9)] {
        let scene = scene(background, true);
        let shrunk = frames(&scene, &View { resize: Some(Resize::Shrink(scale)), ..View::default() });
        for (shrunk, whole) in shrunk.iter().zip(frames(&scene, &View::default())) {
            // How much of the source pixel `from` lies within the target pixel `to`.
            let overlap = |from: u32, to: u32, step: f64| {
                (f64::from(from + 1).min(f64::from(to + 1) * step) - f64::from(from).max(f64::from(to) * step)).max(0.0)
            };
            let across = f64::from(whole.width()) / f64::from(shrunk.width());
            let down = f64::from(whole.height()) / f64::from(shrunk.height());
            for (x, y, pixel) in shrunk.enumerate_pixels().step_by(7) {
                let mut sums = [0.0; 4];
                for (u, v, source) in whole.enumerate_pixels().filter(|&(_, v, _)| overlap(v, y, down) > 0.0) {
                    let alpha = overlap(u, x, across) * overlap(v, y, down) * f64::from(source[3]);
                    for (sum, level) in sums.iter_mut().zip([source[0], source[1], source[2], 1]) {
                        *sum += alpha * f64::from(level);
                    }
                }
                assert!((f64::from(pixel[3]) - sums[3] / across / down).abs() < 0.51, "{scale} at {x},{y}");
                let is_near = |channel: usize| (f64::from(pixel[channel]) - sums[channel] / sums[3]).abs() < 0.51;
                assert!(pixel[3] == 0 || (0..3).all(is_near), "{scale} at {x},{y}");
            }
        }
    }
}

#[test]
fn another_rate_samples_the_same_simulation() {
    let scene = scene("navy", false);
    let whole = frames(&scene, &View::default());
    for rate in [10, 12, 60] {
        let sampled = frames(&scene, &View { fps: rate.to_string().parse().ok(), ..View::default() });
        assert_eq!(sampled.len(), rate / 2);
        assert!(sampled.iter().enumerate().all(|(frame, picture)| *picture == whole[frame * 30 / rate]), "{rate} fps");
    }
}

#[test]
fn another_rate_keeps_the_length() {
    let scene = scene("navy", false);
    for rate in ["1", "7", "12.5", "25", "45"] {
        let view = View { fps: rate.parse().ok(), ..View::default() };
        assert_eq!(Animation::of_scene(&scene, &view).unwrap().duration(), Time::new(1, 2), "{rate} fps");
    }
}

#[test]
fn a_crop_outside_the_canvas_is_refused() {
    let view = View { crop: Some(Rect::new(50, 0, 20, 20)), ..View::default() };
    let error = Animation::of_scene(&scene("navy", false), &view).unwrap_err();
    assert!(error.to_string().contains("not within the 61x40 canvas"), "{error}");
}
