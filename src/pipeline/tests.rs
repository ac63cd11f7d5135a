//! Property tests: on random scenes the fast paths equal a slow compositor, and a GIF shows what was drawn.

use std::{
    fmt::Write,
    sync::{Arc, Mutex},
};

use fastrand::Rng;
use fearless_simd::Level;
use image::{AnimationDecoder, RgbaImage, codecs::gif::GifDecoder};
use tempfile::TempDir;

use super::{Animation, FrameRange, View, cursor::FrameCursor};
use crate::{
    base::{Pixmap, Rgba},
    draw::reference,
    encode::Settings,
    output::{Format, Output},
    scene::Scene,
};

/// Sheets of a few flat colours, narrow and wide, and one with soft alpha.
fn art() -> TempDir {
    let (folder, mut random) = (TempDir::new().unwrap(), Rng::with_seed(0));
    for (name, width, height, soft) in [("small", 28, 9, false), ("wide", 300, 20, false), ("soft", 44, 12, true)] {
        let colors: Vec<[u8; 4]> = (0..6)
            .map(|n| {
                [
                    random.u8(..),
                    random.u8(..),
                    random.u8(..),
                    if n < 2 {
                        0
                    } else if soft && n < 5 {
                        random.u8(..)
                    } else {
                        255
                    },
                ]
            })
            .collect();
        let mut color = colors[0];
        let image = RgbaImage::from_fn(width, height, |_, _| {
            if random.u32(..width / 4) < 2 {
                color = colors[random.usize(..6)];
            }
            color.into()
        });
        image.save(folder.path().join(format!("{name}.png"))).unwrap();
    }
    folder
}

/// Even seeds use only looks that keep a scene on the palette path.
fn random_scene(seed: u64, folder: &TempDir) -> Scene {
    let (mut random, blends) = (Rng::with_seed(seed), seed % 2 == 1);
    let (width, height) = (random.u32(1..110), random.u32(1..50));
    let mut toml =
        format!("size = [{width}, {height}]\nfps = 25\nframes = {}\nzoom = {}\n", random.u32(1..12), random.u32(1..3));
    let mut maybe = |toml: &mut String, one_in: u8, choices: &[&str]| {
        if random.u8(..one_in) == 0 {
            writeln!(toml, "{}", choices[random.usize(..choices.len())]).unwrap();
        }
    };
    maybe(&mut toml, 2, &["background = '#246'", if blends { "background = '#2468'" } else { "" }]);
    maybe(&mut toml, 6, &["clear = false"]);
    maybe(&mut toml, 6, &["clip = [5, 3, 41, 22]"]);
    maybe(&mut toml, 5, &["camera.actions = [{ type = 'move', velocity = [1.5, -0.5] }]"]);
    for name in ["small", "wide", "soft"] {
        writeln!(toml, "sheets.{name} = {{ file = '{name}.png', grid = [4, 1], sequences.all.hold = '2f' }}").unwrap();
    }
    for _ in 0..seed / 2 % 6 {
        toml += "[[sprites]]\n";
        maybe(
            &mut toml,
            1,
            &[
                "sheet = 'small'",
                "sheet = 'wide'",
                "sheet = 'wide'\nframe = 1",
                "color = 'gold'\nsize = [37, 5]",
                "text = 'Hi'",
                if blends { "sheet = 'soft'" } else { "sheet = 'small'" },
            ],
        );
        writeln!(toml, "position = [{{ min = -20, max = {width}, step = 0.25 }}, {{ min = -10, max = {height} }}]")
            .unwrap();
        let looks: [&[&str]; 10] = [
            &["count = 3"],
            &["z = -1", "z = 2"],
            &["anchor = 'center'", "anchor = [0.3, 1]"],
            &["flip = 'x'", "flip = 'y'", "flip = 'xy'", "faces = 'left'"],
            &["scale = 2", "scale = [3, 1]", "scale = 0.5", "scale = [-1.5, 1.3]"],
            &["rotation = 90", "rotation = 180", "rotation = 270", "rotation = { min = 0, max = 360 }"],
            &["tint = '#f84'"],
            &["flash = 'white'", "flash = '#f008'"],
            &["tile = 'x'", "tile = 'y'", "tile = 'xy'"],
            &["clip = [9, 2, 50, 21]"],
        ];
        looks.iter().for_each(|choices| maybe(&mut toml, 4, choices));
        if blends {
            maybe(&mut toml, 3, &["opacity = { min = 0, max = 1 }"]);
            maybe(&mut toml, 3, &["blend = 'add'", "blend = 'multiply'", "blend = 'screen'"]);
            maybe(&mut toml, 3, &["filter = 'smooth'"]);
        }
        maybe(
            &mut toml,
            1,
            &[
                "",
                "actions = [{ type = 'move', velocity = [{ min = -9, max = 9 }, { min = -4, max = 4 }], edge = 'bounce' }]",
                "actions = [{ type = 'move', velocity = [11, -5], edge = 'torus' }]",
                "actions = [{ type = 'toggle', every = '2f' }, { type = 'set', z = 5, when = '3f' }]",
                "actions = [{ type = 'tween', by = { rotation = 100, scale = 1 }, duration = '6f' }, { type = 'remove', when = '9f' }]",
            ],
        );
    }
    Scene::parse(&toml, folder.path().join("random.toml")).unwrap()
}

/// Every frame drawn whole, one pixel at a time.
fn slow_frames(animation: &Animation) -> Vec<Pixmap> {
    let (backing, zoom) = (animation.backing, animation.zoom);
    let blank = Pixmap::from_fn(backing.size, |_, _| backing.background);
    let (mut cursor, mut canvas) = (FrameCursor::new(animation).unwrap(), blank.clone());
    let frames = animation.extent().range.clone().map(|frame| {
        let mut drawn = if backing.trails { canvas.clone() } else { blank.clone() };
        reference::draw(&mut drawn, &cursor.list_within(frame, backing.size.rect()).unwrap(), animation.cells());
        let repainted = if frame == 0 { backing.size.rect() } else { backing.clip };
        canvas.paste(&drawn.cropped(repainted), repainted.left, repainted.top);
        Pixmap::from_fn(animation.size(), |x, y| canvas[(x / zoom, y / zoom)])
    });
    frames.collect()
}

fn rendered(animation: &Animation, format: Format, threads: usize) -> (Vec<u8>, bool) {
    let bytes = Arc::new(Mutex::new(Vec::new()));
    let outputs = [Output::stream(bytes.clone(), format).unwrap()];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let written = pool.install(|| animation.render(&outputs, Settings::default(), &|_| Ok(()))).unwrap();
    (std::mem::take(&mut bytes.lock().unwrap()), written[0].exact)
}

fn each_scene(count: u64, check: impl Fn(u64, &Scene, Animation)) {
    let folder = art();
    for seed in 0..count {
        let scene = random_scene(seed, &folder);
        check(seed, &scene, Animation::of_scene(&scene, &View::default()).unwrap());
    }
}

fn joined(frames: &[Pixmap]) -> Vec<u8> {
    frames.iter().flat_map(Pixmap::bytes).copied().collect()
}

#[test]
fn fast_drawing_equals_the_slow_compositor() {
    each_scene(180, |seed, _, animation| {
        assert!(seed % 2 == 1 || animation.plan().unwrap().0.palette().is_some(), "seed {seed} left the palette path");
        let expected = slow_frames(&animation);
        assert!(rendered(&animation, Format::Rgba, 2).0 == joined(&expected), "seed {seed}");
        let mut player = animation.player().unwrap();
        for frame in [expected.len() - 1, 0, expected.len() / 2] {
            assert!(player.frame(frame).unwrap() == expected[frame], "seed {seed}, frame {frame}");
        }
    });
}

#[test]
fn a_gif_shows_the_frames_that_were_drawn() {
    each_scene(120, |seed, _, animation| {
        let (gif, exact) = rendered(&animation, Format::Gif, 2);
        assert!(exact || seed % 2 == 1, "seed {seed}");
        let stored = GifDecoder::new(std::io::Cursor::new(gif)).unwrap().into_frames().collect_frames().unwrap();
        assert!(
            !exact || seed % 2 == 1 || stored.windows(2).all(|pair| pair[0].buffer() != pair[1].buffer()),
            "seed {seed} kept a duplicate"
        );
        let shown: Vec<_> = stored
            .iter()
            .flat_map(|frame| vec![frame.buffer(); frame.delay().numer_denom_ms().0 as usize / 40])
            .collect();
        let drawn = rendered(&animation, Format::Rgba, 1).0;
        assert_eq!(shown.len(), animation.extent().total, "seed {seed}");
        let pixels = shown.iter().flat_map(|frame| frame.pixels()).zip(bytemuck::cast_slice::<u8, Rgba>(&drawn));
        for (shown, drawn) in pixels.map(|(shown, &drawn)| (Rgba::from(shown.0).normalized(), drawn)) {
            let expected = if drawn.a < 128 { Rgba::CLEAR } else { Rgba { a: 255, ..drawn } };
            assert!(if exact { shown == expected } else { shown.a == expected.a }, "seed {seed}: {shown} for {drawn}");
        }
    });
}

#[test]
fn bytes_do_not_depend_on_threads_or_instruction_set() {
    each_scene(48, |seed, _, animation| {
        for format in [Format::Gif, Format::Png] {
            let expected = rendered(&animation, format, 1);
            assert!([2, 7].iter().all(|&threads| rendered(&animation, format, threads) == expected), "seed {seed}");
            for level in levels() {
                assert!(
                    rendered(&Animation { level, ..animation.clone() }, format, 2) == expected,
                    "seed {seed}, {level:?}"
                );
            }
        }
    });
}

/// The instruction sets that this processor has, other than its best.
fn levels() -> Vec<Level> {
    #[cfg(target_arch = "x86_64")]
    return [
        Some(Level::baseline()),
        Level::new().as_sse4_2().map(Level::Sse4_2),
        Level::new().as_avx2().map(Level::Avx2),
    ]
    .into_iter()
    .flatten()
    .collect();
    #[cfg(not(target_arch = "x86_64"))]
    vec![Level::baseline()]
}

#[test]
fn a_range_equals_those_frames_of_a_full_run() {
    each_scene(60, |seed, scene, animation| {
        let (total, frame_bytes) = (animation.extent().total, 4 * animation.size().area());
        let (first, last) = (total / 2, total * 4 / 5);
        let part = Animation::of_scene(
            scene,
            &View { range: Some(FrameRange { first, last: Some(last) }), ..View::default() },
        )
        .unwrap();
        let whole = rendered(&animation, Format::Rgba, 2).0;
        assert!(
            rendered(&part, Format::Rgba, 2).0 == whole[first * frame_bytes..(last + 1) * frame_bytes],
            "seed {seed}"
        );
    });
}
