//! The choices that make a GIF smaller, none of which may change what it shows.

use image::RgbaImage;
use spriteanim::Settings;

use crate::{Rendered, render};

/// Runs of a few pixels, in four colours that change every `band` rows.
fn speckled(width: u32, height: u32, band: u32) -> RgbaImage {
    let (mut random, mut shade) = (fastrand::Rng::with_seed(4), 0);
    RgbaImage::from_fn(width, height, |_, y| {
        shade = if random.u8(..3) == 0 { random.u8(..4) } else { shade };
        [60 * shade, (y / band * 20) as u8, 99, 255].into()
    })
}

fn rendered_exactly(sprites: &str) -> Rendered {
    let hero = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/art/hero.png");
    let sheets = format!("sheets = {{ hero = {{ file = '{hero}', cell = 32 }}, land.file = 'land.png' }}");
    let toml = format!("size = [640, 480]\nfps = 25\nframes = 12\nbackground = 'navy'\n{sheets}\n{sprites}");
    let rendered = render(&toml, &[("land.png", &speckled(640, 480, 40))], Settings::default());
    assert!(rendered.shown() == rendered.drawn);
    rendered
}

fn heroes(count: u32) -> String {
    let position = "position = [{ min = 0, max = 620 }, { min = 0, max = 460 }]";
    format!(
        "[[sprites]]\nsheet = 'hero'\ncount = {count}\n{position}\nactions = [{{ type = 'move', velocity = [1, 2] }}]"
    )
}

/// Each stored image, not decoded.
fn images(rendered: &Rendered) -> Vec<gif::Frame<'static>> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.read_info(&rendered.gif[..]).unwrap().into_iter().map(Result::unwrap).collect()
}

/// The most table entries that a decoder which never stops counting them, as stb_image does not, would reach.
fn most_entries(data: &[u8]) -> usize {
    let code_size = usize::from(data[0]);
    let clear = 1 << code_size;
    let bit = |at: usize| usize::from(data[1 + at / 8] >> (at % 8) & 1);
    let mut at = 0;
    let mut width = code_size + 1;
    let mut entries = 0;
    let mut most = 0;
    loop {
        let code: usize = (0..width).map(|place| bit(at + place) << place).sum();
        at += width;
        if code == clear + 1 {
            return most;
        } else if code == clear {
            // The first code after a clear defines nothing.
            entries = clear + 1;
            width = code_size + 1;
        } else {
            entries += 1;
            most = most.max(entries);
            width += usize::from(entries == 1 << width && width < 12);
        }
    }
}

#[test]
fn no_table_is_kept_for_more_codes_than_stb_image_allows() {
    let mut random = fastrand::Rng::with_seed(6);
    let noise = RgbaImage::from_fn(300, 200, |_, _| [random.u8(..200), 9, 9, 255].into());
    let pan = "size = [300, 200]\nfps = 25\nframes = 12\nsheets.a.file = 'a.png'
        [[sprites]]\nsheet = 'a'\ntile = 'x'\nactions = [{ type = 'move', velocity = [1, 0] }]";
    let scenes = [rendered_exactly(&heroes(900)), render(pan, &[("a.png", &noise)], Settings::default())];
    let most = scenes.iter().flat_map(images).map(|image| most_entries(&image.buffer)).max().unwrap();
    // Some table must have been kept well past full, or the test would show nothing.
    assert!((7000..=8192).contains(&most), "{most}");
}

#[test]
fn scenery_under_a_transparent_sky_is_stored_about_once() {
    for fps in [10, 25, 30] {
        let toml = format!(
            "size = [320, 150]\nfps = {fps}\nframes = 30\nsheets.land.file = 'land.png'
            [[sprites]]\nsheet = 'land'\nposition = [0, 30]
            [[sprites]]\ncolor = 'red'\nsize = [6, 6]\nactions = [{{ type = 'move', velocity = [3, 1] }}]"
        );
        let rendered = render(&toml, &[("land.png", &speckled(320, 120, 20))], Settings::default());
        let scenery = images(&rendered)[0].buffer.len();
        assert!(rendered.gif.len() < 2 * scenery + 30 * 60, "{fps} fps: {} for {scenery}", rendered.gif.len());
        assert!(rendered.delays().iter().all(|&delay| delay >= 2));

        // Each frame may begin up to a centisecond late, and shows unchanged from then until it ends.
        let shown = rendered.each_centisecond();
        assert_eq!(shown.len(), 3000 / fps);
        let start = |frame: usize| (frame * 100 + fps / 2) / fps;
        for (frame, drawn) in rendered.drawn.iter().enumerate() {
            assert!(shown[start(frame) + 1..start(frame + 1)].iter().all(|shown| shown == drawn), "{fps} fps, {frame}");
        }
    }
}

#[test]
fn a_small_sprite_that_fades_takes_a_small_palette() {
    let fade = "actions = [{ type = 'tween', to = { opacity = 0 }, duration = '1s' }]";
    let sprites = format!("[[sprites]]\nsheet = 'land'\n[[sprites]]\ncolor = 'gold'\nsize = [9, 9]\n{fade}");
    let images = images(&rendered_exactly(&sprites));
    assert!(images[1..].iter().all(|image| image.palette.as_ref().is_none_or(|palette| palette.len() <= 3 * 8)));
}

#[test]
fn still_scenery_between_sprites_is_not_stored_again() {
    let images = images(&rendered_exactly(&format!("[[sprites]]\nsheet = 'land'\n{}", heroes(6))));
    assert!(images[1..].iter().all(|image| image.buffer.len() * 8 < images[0].buffer.len()));
}

/// Discord's resizer maps the whole screen onto the palette of an image that follows a disposal.
#[test]
fn a_palette_that_follows_a_disposal_has_every_colour_on_screen() {
    // Each cell has 100 colours of its own, too many for one palette, beside a green square that stays.
    let strip = RgbaImage::from_fn(40 * 6, 10, |x, y| match (x / 40, x % 40) {
        (_, ..10) => [0, 200, 0, 255].into(),
        (cell, x) if (14 + 3 * cell..24 + 3 * cell).contains(&x) => [x as u8, y as u8, 40 * cell as u8, 255].into(),
        _ => [0; 4].into(),
    });
    let toml = "size = [40, 10]\nfps = 25\nframes = 6
        sheets.a = { file = 'a.png', cell = [40, 10], sequences.go = { frames = '0-5', fps = 25 } }
        [[sprites]]\nsheet = 'a'\nplay = 'go'";
    let rendered = render(toml, &[("a.png", &strip)], Settings::default());
    assert!(rendered.shown() == rendered.drawn);
    let global = gif::Decoder::new(&rendered.gif[..]).unwrap().global_palette().unwrap().to_vec();
    let images = images(&rendered);
    assert!(images.iter().any(|image| image.palette.is_some()));
    for (pair, (screen, _)) in images.windows(2).zip(&rendered.stored()[1..]) {
        assert_eq!(pair[0].dispose, gif::DisposalMethod::Background);
        let palette = pair[1].palette.as_ref().unwrap_or(&global);
        let is_listed = |color: &[u8]| palette.chunks(3).any(|entry| entry == color);
        assert!(screen.pixels().all(|pixel| pixel[3] == 0 || is_listed(&pixel.0[..3])));
    }
}
