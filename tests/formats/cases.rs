//! The scenes that every decoder is given.

use fastrand::Rng;
use image::RgbaImage;

use crate::Case;

/// Two long holds at a rate that no format has, and a blank frame between them.
pub fn long_hold() -> Case {
    let toml = r#"
        size = [5, 3]
        fps = "30000/1001"
        frames = 700

        [[sprites]]
        color = "red"
        size = [2, 1]
        position = [1, 1]
        actions = [
          { type = "move", velocity = [1, 0], duration = "2f" },
          { type = "toggle", when = "400f" },
          { type = "toggle", when = "401f" },
        ]
    "#;
    Case::new(toml, None)
}

/// A strip of exactly so many colours, which slides along.
pub fn colors(count: u32, alpha: u8, background: &str) -> Case {
    let art = RgbaImage::from_fn(count, 2, |x, _| [x as u8, (x >> 8) as u8, 9, alpha].into());
    let toml = format!(
        r#"
        size = [{count}, 3]
        frames = 3
        background = "{background}"
        sheets.art.file = "art.png"
        sprites = [{{ sheet = "art", tile = "x", actions = [{{ type = "move", velocity = [1, 0] }}] }}]
        "#
    );
    Case::new(&toml, Some(art))
}

/// Noise, tiled or not, on a canvas that outruns a format's window, block or longest copy.
fn large(size: [u32; 2], art: RgbaImage, zoom: u32) -> Case {
    let toml = format!(
        r#"
        size = {size:?}
        frames = 2
        zoom = {zoom}
        sheets.art.file = "art.png"
        sprites = [{{ sheet = "art", tile = "xy", actions = [{{ type = "move", velocity = [1, 1] }}] }}]
        "#
    );
    Case::new(&toml, Some(art))
}

/// Pixel art, a painting, noise or a flat colour, with no, hard or soft transparency.
fn art(random: &mut Rng, kind: u64, [width, height]: [u32; 2]) -> RgbaImage {
    let inks: Vec<[u8; 3]> = (0..random.usize(1..40)).map(|_| [(); 3].map(|()| random.u8(..))).collect();
    let mut last = inks[0];
    RgbaImage::from_fn(width, height, |x, y| {
        last = match kind % 4 {
            0 if random.u8(..3) == 0 => inks[random.usize(..inks.len())],
            1 => [x * 3 + y, x + y * 2, x * y / 8].map(|level| (level + random.u32(..3)) as u8),
            2 => [(); 3].map(|()| random.u8(..)),
            _ => last,
        };
        let alpha = [255, if (x / 3 + y / 2) % 3 == 0 { 0 } else { 255 }, (x * 9 + y) as u8][kind as usize / 4 % 3];
        [last[0], last[1], last[2], alpha].into()
    })
}

pub fn random(seed: u64) -> Case {
    let random = &mut Rng::with_seed(seed);
    let size = [(); 2].map(|()| if random.u8(..10) == 0 { random.u32(1..4) } else { random.u32(4..60) });
    let mut toml = format!(
        "size = {size:?}\nframes = {}\nzoom = {}\nfps = \"{}\"\nbackground = \"{}\"\nsheets.art.file = \"art.png\"\n",
        if seed % 11 == 10 { 1 } else { random.u32(2..9) },
        random.choice([1, 1, 1, 2, 3, 4, 5]).unwrap(),
        random.choice(["10", "12.5", "30", "30000/1001", "60"]).unwrap(),
        random.choice(["transparent", "transparent", "#203040", "#203040", "#ff000080"]).unwrap(),
    );
    for _ in 0..random.u32(1..4) {
        toml += &format!(
            "[[sprites]]\nsheet = \"art\"\nposition = {:?}\nactions = [{{ type = \"move\", velocity = {:?} }}]\n",
            size.map(|side| random.i32(-4..side as i32 / 2)),
            [(); 2].map(|()| random.choice([0.0, 0.0, 0.4, 1.0, -3.0, 9.0]).unwrap()),
        );
    }
    let art_size = [(); 2].map(|()| random.u32(1..48));
    Case::new(&toml, Some(art(random, seed, art_size)))
}

/// The chosen cases, and so many random ones.
pub fn all(random_ones: u64) -> impl Iterator<Item = Case> {
    let rng = &mut Rng::with_seed(0);
    let mut chosen = vec![
        long_hold(),
        Case::new("size = [3, 3]\nframes = 4", None),
        large([300, 200], art(rng, 0, [290, 130]), 1),
        large([150, 120], art(rng, 1, [150, 120]), 1),
        large([60, 40], art(rng, 9, [60, 40]), 3),
        large([9000, 3], art(rng, 2, [8200, 2]), 1),
        large([521, 2], art(rng, 3, [1, 1]), 9),
    ];
    for count in [2, 16, 17, 255, 256, 257] {
        chosen.extend([
            colors(count, 255, "#000009"),
            colors(count, 255, "transparent"),
            colors(count, 99, "transparent"),
        ]);
    }
    chosen.into_iter().chain((0..random_ones).map(random))
}
