//! Over 256 colours, what is brief, small or flat is still shown as it was drawn.

use std::collections::HashSet;

use image::RgbaImage;
use spriteanim::Settings;

use crate::{Rendered, painting, render};

fn over_painting(frames: usize, pan: u32, sprites: &str) -> Rendered {
    let hero = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/art/hero.sheet.toml");
    let toml = format!(
        "size = [96, 64]\nfps = 25\nframes = {frames}\nsheets = {{ art.file = 'art.png', hero.file = '{hero}' }}
        [[sprites]]\nsheet = 'art'\ntile = 'x'\nactions = [{{ type = 'move', velocity = [{pan}, 0] }}]\n{sprites}"
    );
    render(&toml, &[("art.png", &painting(96, 64))], Settings::default())
}

fn shown_during(first: usize, end: usize) -> String {
    format!(
        "visible = false\nactions = [{{ type = 'toggle', when = '{first}f' }}, {{ type = 'toggle', when = '{end}f' }}]"
    )
}

fn color_count(picture: &RgbaImage) -> usize {
    picture.pixels().collect::<HashSet<_>>().len()
}

/// Fails if a pixel that was drawn in a colour which the painting does not have is more than 8 levels off.
fn assert_sprites_keep_their_colors(rendered: &Rendered, frames: impl Iterator<Item = usize>, context: &str) {
    let background: HashSet<_> = painting(96, 64).pixels().copied().collect();
    let shown = rendered.shown();
    let mut checked = 0;
    for frame in frames {
        for (shown, drawn) in shown[frame].pixels().zip(rendered.drawn[frame].pixels()) {
            if !background.contains(drawn) {
                let is_near = (0..3).all(|channel| shown[channel].abs_diff(drawn[channel]) <= 8);
                assert!(is_near, "{context}, frame {frame}: {shown:?} for {drawn:?}");
                checked += 1;
            }
        }
    }
    assert!(checked > 0, "{context}");
}

#[test]
fn a_sprite_and_labels_between_the_sampled_frames_keep_their_colours() {
    let brief = shown_during(3, 6);
    let sprites = format!(
        "[[sprites]]\nsheet = 'hero'\nplay = 'walk'\n{brief}
        [[sprites]]\ntext = 'I'\ncolor = 'red'\nposition = [50, 5]\n{brief}
        [[sprites]]\ntext = '!'\ncolor = 'magenta'\nposition = [50, 25]\n{brief}"
    );
    assert_sprites_keep_their_colors(&over_painting(70, 1, &sprites), 3..6, "panning");
}

#[test]
fn a_brief_dip_to_black_has_many_colours_and_reaches_black() {
    let dip = "[[sprites]]\ncolor = 'black'\nsize = [96, 64]\nopacity = 0
        actions = [{ type = 'tween', to = { opacity = 1 }, duration = '5f', yoyo = true, when = '1f' }]";
    let rendered = over_painting(100, 0, dip);
    let shown = rendered.shown();
    assert!(shown[6].pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]));
    assert!(color_count(&shown[5]) > 200, "{}", color_count(&shown[5]));
    assert!(shown[99] == shown[0]);
}

#[test]
fn pixels_that_reach_black_early_in_a_slow_fade_are_black_at_its_end() {
    let dip = "[[sprites]]\ncolor = 'black'\nsize = [96, 64]\nopacity = 0
        actions = [{ type = 'tween', to = { opacity = 1 }, duration = '40f', when = '1f' }]";
    assert!(over_painting(45, 0, dip).shown()[44].pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]));
}

#[test]
fn a_gradient_of_near_colours_uses_the_whole_palette() {
    let sky =
        RgbaImage::from_fn(2, 450, |_, y| [y / 3, (y + 1) / 3, y.div_ceil(3), 255].map(|level| level as u8).into());
    let toml = "size = [2, 450]\nfps = 25\nsheets.sky.file = 'sky.png'\n[[sprites]]\nsheet = 'sky'";
    let rendered = render(toml, &[("sky.png", &sky)], Settings::default());
    assert!(color_count(&rendered.shown()[0]) >= 240, "{}", color_count(&rendered.shown()[0]));
    assert!(rendered.largest_error() <= 1);
}

#[test]
fn random_effects_leave_flat_colours_true_and_still_areas_still() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sprites = String::new();
        for _ in 0..4 {
            let first = random.usize(1..14);
            let color = format!("#{:06x}", random.u32(..1 << 24));
            let look = ["size = [3, 2]", "text = 'Go'", "sheet = 'hero'\nplay = 'walk'"][random.usize(..3)];
            let key = if look.starts_with("sheet") { "tint" } else { "color" };
            let position = [random.u8(..64), random.u8(..32)];
            let timing = shown_during(first, first + random.usize(1..5));
            sprites += &format!("[[sprites]]\n{look}\n{key} = '{color}'\nposition = {position:?}\n{timing}\n");
        }
        // A flash that stays at part of its strength, and a sprite that moves on under it.
        sprites += "[[sprites]]\ncolor = '#0008'\nsize = [20, 20]\nvisible = false
            actions = [{ type = 'toggle', when = '20f' }, { type = 'move', velocity = [2, 1] }]
            [[sprites]]\ncolor = 'white'\nsize = [96, 40]\nopacity = 0
            actions = [{ type = 'tween', to = { opacity = 0.7 }, duration = '3f', when = '24f' }]";
        let rendered = over_painting(32, seed as u32 % 2, &sprites);
        assert_sprites_keep_their_colors(&rendered, 0..20, &format!("seed {seed}"));
        rendered.assert_still_stays_still(&format!("seed {seed}"));
    }
}
