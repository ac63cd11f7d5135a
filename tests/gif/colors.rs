//! Exact whenever the colours fit; close and steady when they do not.

use image::{Rgba, RgbaImage};
use spriteanim::Settings;

use crate::{Rendered, render};

/// A picture with exactly `count` opaque colours, far apart.
fn swatches(count: u32) -> RgbaImage {
    RgbaImage::from_fn(20, 15, |x, y| {
        let n = (y * 20 + x) % count;
        Rgba([n % 7 * 36, n / 7 % 7 * 36, n / 49 * 36, 255].map(|channel| channel as u8))
    })
}

/// A smooth picture with thousands of colours.
fn gradient() -> RgbaImage {
    RgbaImage::from_fn(120, 80, |x, y| Rgba([x as u8, (60 + y * 2) as u8, (200 - x / 2 - y) as u8, 255]))
}

fn psnr(rendered: &Rendered) -> f64 {
    let (shown, mut error, mut count) = (rendered.shown(), 0.0, 0.0);
    for (shown, drawn) in shown.iter().zip(&rendered.drawn).flat_map(|(shown, drawn)| shown.iter().zip(drawn.iter())) {
        (error, count) = (error + f64::from(shown.abs_diff(*drawn)).powi(2), count + 0.75);
    }
    10.0 * (255.0 * 255.0 * count / error).log10()
}

#[test]
fn colours_are_exact_up_to_the_last_entry_of_the_palette() {
    for (count, transparent, exact) in [
        (255, false, true),
        (256, false, true),
        (257, false, false),
        (255, true, true),
        (256, true, false),
        (257, true, false),
    ] {
        // Two copies with a gap between them need the transparent index as well.
        let (width, second) = if transparent { (45, 22) } else { (40, 20) };
        let toml = format!(
            "size = [{width}, 15]\nfps = 25\nframes = 4\nsheets.art.file = 'art.png'
            [[sprites]]\nsheet = 'art'\nactions = [{{ type = 'set', flip = 'xy', when = '2f' }}]
            [[sprites]]\nsheet = 'art'\nposition = [{second}, 0]"
        );
        let rendered = render(&toml, &[("art.png", &swatches(count))], Settings::default());
        assert_eq!(
            (rendered.written.exact, rendered.shown() == rendered.drawn),
            (exact, exact),
            "{count}, {transparent}"
        );
        assert!(psnr(&rendered) > 40.0, "{count}, {transparent}: {}", psnr(&rendered));
    }
}

#[test]
fn frames_with_their_own_colours_are_each_exact() {
    let toml = "size = [20, 15]\nfps = 25\nframes = 30\nsheets.art.file = 'art.png'
        [[sprites]]\nsheet = 'art'\nactions = [{ type = 'tween', to = { tint = '#304050' }, duration = '29f' }]";
    let rendered = render(toml, &[("art.png", &swatches(200))], Settings::default());
    assert!(rendered.written.exact && rendered.shown() == rendered.drawn);
}

#[test]
fn a_blank_frame_in_the_middle_and_a_single_frame_are_kept() {
    for frames in [1, 5] {
        let toml = format!(
            "size = [24, 18]\nfps = 25\nframes = {frames}\nsheets.art.file = 'art.png'\n[[sprites]]\nsheet = 'art'
            actions = [{{ type = 'move', velocity = [1, 1] }}, {{ type = 'toggle', when = '2f' }}, {{ type = 'toggle', when = '3f' }}]"
        );
        let rendered = render(&toml, &[("art.png", &swatches(9))], Settings::default());
        assert_eq!(rendered.shown(), rendered.drawn);
    }
}

const OVER_GRADIENT: &str = "size = [120, 80]\nfps = 25\nframes = 100\nsheets.art.file = 'art.png'
    [[sprites]]\nsheet = 'art'
    [[sprites]]\ncolor = '#0008'\nsize = [30, 20]\nactions = [{ type = 'move', velocity = [3, 2], edge = 'bounce' }]
    [[sprites]]\ncolor = 'magenta'\nsize = [3, 3]\nposition = [100, 5]\nvisible = false
    actions = [{ type = 'toggle', when = '20f' }, { type = 'toggle', when = '23f' }]";

#[test]
fn a_colour_that_appears_in_only_three_frames_is_shown() {
    let rendered = render(OVER_GRADIENT, &[("art.png", &gradient())], Settings::default());
    let shown = rendered.shown().into_iter().enumerate();
    let frames: Vec<usize> =
        shown.filter(|(_, picture)| picture[(101, 6)].0 == [255, 0, 255, 255]).map(|(frame, _)| frame).collect();
    assert_eq!(frames, [20, 21, 22]);
    assert!(!rendered.written.exact && psnr(&rendered) > 36.0, "{}", psnr(&rendered));
}

#[test]
fn what_is_as_it_was_in_the_scene_is_as_it_was_in_the_gif() {
    for dither in [false, true] {
        let rendered = render(OVER_GRADIENT, &[("art.png", &gradient())], Settings { dither, ..Settings::default() });
        let shown = rendered.shown();
        for (frame, (picture, drawn)) in shown.iter().zip(&rendered.drawn).enumerate() {
            let mut as_at_first = drawn.enumerate_pixels().filter(|&(x, y, pixel)| *pixel == rendered.drawn[0][(x, y)]);
            assert!(as_at_first.all(|(x, y, _)| picture[(x, y)] == shown[0][(x, y)]), "frame {frame}, dither {dither}");
        }
    }
}

#[test]
fn soft_alpha_is_cut_at_128_and_said() {
    let art = RgbaImage::from_fn(2, 1, |x, _| Rgba([9, 9, 9, 127 + x as u8]));
    let rendered = render(
        "size = [2, 1]\nfps = 25\nframes = 1\nsheets.a.file = 'a.png'\n[[sprites]]\nsheet = 'a'",
        &[("a.png", &art)],
        Settings::default(),
    );
    assert_eq!(rendered.shown()[0].as_raw(), &[0, 0, 0, 0, 9, 9, 9, 255]);
    assert!(rendered.written.to_string().contains("soft alpha"));
}

/// Large enough to fill the code table many times, to keep a full one, and to meet runs that a full table has not seen.
#[test]
fn crowds_noise_and_long_runs_decode_exactly() {
    let mut random = fastrand::Rng::with_seed(5);
    let sprite =
        RgbaImage::from_fn(9, 9, |_, _| Rgba([random.u8(..4) * 60, 0, 0, if random.u8(..6) == 0 { 0 } else { 255 }]));
    let noise = RgbaImage::from_fn(300, 120, |_, _| Rgba([random.u8(..200), 9, 9, 255]));
    let crowd = "size = [400, 260]\nfps = 25\nframes = 6\nbackground = 'navy'\nsheets.a.file = 'a.png'
        [[sprites]]\nsheet = 'a'\ncount = 700\nposition = [{ min = 0, max = 390 }, { min = 0, max = 250 }]
        actions = [{ type = 'move', velocity = [{ min = 1, max = 3 }, { min = 1, max = 3 }], edge = 'bounce' }]";
    let static_and_sky = "size = [300, 600]\nfps = 25\nframes = 3\nbackground = 'navy'\nsheets.a.file = 'a.png'
        [[sprites]]\nsheet = 'a'\nactions = [{ type = 'move', velocity = [0, 70] }]";
    for (toml, art) in [(crowd, &sprite), (static_and_sky, &noise)] {
        let rendered = render(toml, &[("a.png", art)], Settings::default());
        assert!(rendered.shown() == rendered.drawn);
    }
}

#[test]
fn each_frame_of_a_fade_is_shown_well() {
    let toml = "size = [120, 80]\nfps = 25\nframes = 30\nbackground = 'black'\nsheets.art.file = 'art.png'
        [[sprites]]\nsheet = 'art'\nactions = [{ type = 'tween', to = { opacity = 0.1 }, duration = '29f' }]";
    let rendered = render(toml, &[("art.png", &gradient())], Settings::default());
    for (frame, (shown, drawn)) in rendered.shown().iter().zip(&rendered.drawn).enumerate().skip(1) {
        let error: u32 = shown.iter().zip(drawn.iter()).map(|(shown, drawn)| u32::from(shown.abs_diff(*drawn))).sum();
        assert!(error < 120 * 80 * 3 * 2, "frame {frame} is off by {} a channel", error / (120 * 80 * 3));
    }
}
