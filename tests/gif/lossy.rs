//! A quality below 100, and a limit on size.

use image::RgbaImage;
use spriteanim::{Animation, ByteSize, ErrorKind, Format, Quality, Scene, Settings, View};

use crate::{Rendered, painting, render};

/// A painting that pans behind a still strip of itself.
fn painted(settings: Settings) -> Rendered {
    let toml = "size = [96, 64]\nfps = 25\nframes = 20\nsheets.art.file = 'art.png'
        [[sprites]]\nsheet = 'art'\ntile = 'x'\nactions = [{ type = 'move', velocity = [3, 0] }]
        [[sprites]]\nsheet = 'art'\nposition = [0, 50]";
    render(toml, &[("art.png", &painting(96, 64))], settings)
}

const CROWD: &str = concat!(
    "size = [120, 80]\nfps = 25\nframes = 50\nbackground = 'navy'\nsheets.coin.file = '",
    env!("CARGO_MANIFEST_DIR"),
    "/scenes/art/coin.sheet.toml'
    [[sprites]]\nsheet = 'coin'\ncount = 12\nposition = [{ min = 0, max = 100 }, { min = 0, max = 60 }]
    actions = [{ type = 'move', velocity = [{ min = 1, max = 3 }, 1], edge = 'bounce' }]"
);

fn crowd(settings: Settings) -> Rendered {
    render(CROWD, &[], settings)
}

fn quality(quality: u8) -> Settings {
    Settings { quality: Quality::new(quality), ..Settings::default() }
}

fn at_most(bytes: usize) -> Settings {
    Settings { max_size: Some(ByteSize(bytes as u64)), ..Settings::default() }
}

#[test]
fn a_lower_quality_is_smaller_with_bounded_error_and_still_areas_still() {
    let mut larger = painted(Settings::default()).gif;
    assert!(painted(quality(100)).gif == larger);
    for (level, most_error) in [(80, 40), (50, 70), (20, 110)] {
        let rendered = painted(quality(level));
        assert!(rendered.gif.len() < larger.len() * 9 / 10, "quality {level}");
        assert!(rendered.largest_error() <= most_error, "quality {level}: {}", rendered.largest_error());
        assert!(rendered.written.to_string().ends_with(&format!("quality {level}")), "{}", rendered.written);
        rendered.assert_still_stays_still(&format!("quality {level}"));
        larger = rendered.gif;
    }
}

#[test]
fn a_soft_sprite_leaves_no_trace_on_the_scenery_or_on_transparency() {
    let mist = RgbaImage::from_fn(24, 24, |x, y| [250, 10 * x as u8, 10 * y as u8, 20 + 9 * x as u8].into());
    let toml = "size = [96, 64]\nfps = 25\nframes = 30\nsheets = { art.file = 'art.png', mist.file = 'mist.png' }
        [[sprites]]\nsheet = 'art'\nposition = [0, 30]
        [[sprites]]\nsheet = 'mist'\nposition = [-30, 20]\nactions = [{ type = 'move', velocity = [5, 0] }]";
    for level in [90, 30] {
        let rendered = render(toml, &[("art.png", &painting(96, 64)), ("mist.png", &mist)], quality(level));
        let shown = rendered.shown();
        assert!(shown[0] == shown[29] && shown[0] != shown[15], "quality {level}");
        rendered.assert_still_stays_still(&format!("quality {level}"));
    }
}

#[test]
fn pixel_art_is_never_larger_for_a_lower_quality() {
    let exact = crowd(Settings::default());
    for level in [99, 40] {
        let rendered = crowd(quality(level));
        assert!(rendered.gif.len() <= exact.gif.len(), "quality {level}");
        rendered.assert_still_stays_still(&format!("quality {level}"));
    }
}

#[test]
fn a_gif_that_fits_already_is_unchanged() {
    for scene in [painted, crowd] {
        let default = scene(Settings::default()).gif;
        assert!(scene(at_most(default.len())).gif == default);
    }
}

#[test]
fn a_limit_is_nearly_filled_and_never_passed_and_the_duration_is_kept() {
    for scene in [painted, crowd] {
        let default = scene(Settings::default());
        for percent in [90, 60, 35] {
            let limit = default.gif.len() * percent / 100;
            let rendered = scene(at_most(limit));
            let context = format!("{percent}%: {}", rendered.written);
            assert!((limit * 9 / 10..=limit).contains(&rendered.gif.len()), "{limit}, {context}");
            assert_eq!(rendered.delays().iter().sum::<u32>(), default.delays().iter().sum::<u32>(), "{context}");
            assert!(context.contains("quality") || context.contains("dropped to fit"), "{context}");
        }
    }
}

#[test]
fn a_limit_is_met_where_size_falls_off_a_cliff() {
    // Two near colours scroll: one tolerance paints all of them, and the next paints none.
    let mut random = fastrand::Rng::with_seed(8);
    let art = RgbaImage::from_fn(96, 64, |_, _| [100 + 9 * random.u8(..2), 100, 100, 255].into());
    let toml = "size = [96, 64]\nfps = 25\nframes = 30\nsheets.art.file = 'art.png'
        [[sprites]]\nsheet = 'art'\ntile = 'x'\nactions = [{ type = 'move', velocity = [1, 0] }]";
    let bytes = |settings| render(toml, &[("art.png", &art)], settings).gif.len();
    let default = bytes(Settings::default());
    for percent in [95, 85, 60, 20] {
        assert!(bytes(at_most(default * percent / 100)) <= default * percent / 100);
    }
}

#[test]
fn the_result_does_not_depend_on_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| painted(at_most(40_000)).gif)
    };
    assert!(on(1) == on(5));
}

#[test]
fn nothing_is_written_where_nothing_fits() {
    let animation = Animation::of_scene(&Scene::parse(CROWD, "crowd.toml").unwrap(), &View::default()).unwrap();
    for format in [Format::Gif, Format::Apng] {
        let mut bytes = Vec::new();
        let error = animation.write_to(&mut bytes, format, at_most(1000)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DoesNotFit);
        assert!(bytes.is_empty() && error.to_string().contains("`size`"), "{error}");
    }
}
