//! Property tests: on random scenes the fast paths agree with a slow renderer, and a GIF shows what was drawn.

use std::{
    cell::Cell,
    fmt::Write,
    sync::{Arc, Mutex},
};

use fastrand::Rng;
use fearless_simd::Level;
use image::{AnimationDecoder, RgbaImage, codecs::gif::GifDecoder};
use tempfile::TempDir;

use super::{Animation, FrameRange, View};
use crate::{
    base::Rgba,
    draw::reference,
    encode::Settings,
    output::{Format, Output},
    scene::Scene,
};

/// Sheets of a few flat colours, narrow and wide, and one with soft alpha.
fn art() -> TempDir {
    let folder = TempDir::new().unwrap();
    let mut random = Rng::with_seed(0);
    for (name, width, height, is_soft) in [("small", 28, 9, false), ("wide", 300, 20, false), ("soft", 44, 12, true)] {
        let mut colors = [[0; 4]; 6];
        for (index, color) in colors.iter_mut().enumerate() {
            let [red, green, blue] = [random.u8(..), random.u8(..), random.u8(..)];
            let alpha = match index {
                0..2 => 0,
                2..5 if is_soft => random.u8(..),
                _ => 255,
            };
            *color = [red, green, blue, alpha];
        }
        let mut color = colors[0];
        let image = RgbaImage::from_fn(width, height, |_, _| {
            if random.u32(..width / 4) < 2 {
                color = colors[random.usize(..6)];
            }
            color.into()
        });
        image.save(folder.path().join(format!("{name}.png"))).unwrap();
    }
    for (name, contents) in [("level.tmx", LEVEL), ("font.fnt", FONT), ("shot.toml", SHOT)] {
        std::fs::write(folder.path().join(name), contents).unwrap();
    }
    folder
}

/// Flipped and animated tiles, a layer with parallax, stretched and turned objects, and an image that repeats.
const LEVEL: &str = r##"<map orientation="orthogonal" width="6" height="3" tilewidth="7" tileheight="9" parallaxoriginx="5">
  <tileset firstgid="1" tilewidth="7" tileheight="9">
    <image source="small.png"/>
    <tile id="1"><animation><frame tileid="1" duration="70"/><frame tileid="3" duration="50"/></animation></tile>
  </tileset>
  <imagelayer name="strip" repeatx="1" offsety="3.6" parallaxx="0.25"><image source="small.png"/></imagelayer>
  <layer width="6" height="3"><data encoding="csv">1,2,0,3,2147483652,1, 0,1073741825,536870915,0,2,4, 3,3,0,1,0,2</data></layer>
  <layer name="veil" width="2" height="1" opacity="0.5" parallaxy="1.5"><data encoding="csv">4,1</data></layer>
  <objectgroup tintcolor="#80ff40">
    <object gid="3" x="11.3" y="20.1" width="15" height="5"/><object gid="2" x="30" y="9" rotation="25"/>
  </objectgroup>
</map>"##;

/// Glyphs that overlap each other, and hang out of their line.
const FONT: &str = "common lineHeight=7
page id=0 file=small.png
char id=72 x=0 y=0 width=7 height=9 xoffset=-1 yoffset=-1 xadvance=6
char id=105 x=9 y=2 width=5 height=6 xoffset=0 yoffset=2 xadvance=5
char id=32 xadvance=3
kerning first=72 second=105 amount=-2";

/// At another rate than the scenes that it is in, and with trails.
const SHOT: &str = "size = [23, 11]\nfps = 20\nframes = 4\nclear = false\nzoom = 2
sheets.small = { file = 'small.png', grid = [4, 1] }
sprites = [{ sheet = 'small', actions = [{ type = 'move', velocity = [4, 1] }] }]";

/// Even seeds use only looks that keep a scene on the palette path.
fn random_scene(seed: u64, folder: &TempDir) -> Scene {
    let mut random = Rng::with_seed(seed);
    let blends = seed % 2 == 1;
    let width = random.u32(1..110);
    let height = random.u32(1..50);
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
    maybe(&mut toml, 4, &["camera.zoom = 2", "camera.zoom = 3", "camera.zoom = 1.37", "camera.zoom = 0.73"]);
    maybe(&mut toml, 8, &["camera.bounds = [-9, -4, 130, 70]"]);
    maybe(
        &mut toml,
        3,
        &[
            "camera.actions = [{ type = 'move', velocity = [1.5, -0.5] }]",
            "camera.actions = [{ type = 'tween', to = { zoom = 2.37 }, duration = '7f' }]",
            "camera.actions = [{ type = 'shake', amount = 4 }]",
        ],
    );
    for name in ["small", "wide", "soft"] {
        writeln!(toml, "sheets.{name} = {{ file = '{name}.png', grid = [4, 1], sequences.all.hold = '2f' }}").unwrap();
    }
    let hidden = if blends { "strip" } else { "veil" };
    writeln!(toml, "sheets.level = {{ file = 'level.tmx', hide_layers = '{hidden}' }}").unwrap();
    toml += "sheets.shot.file = 'shot.toml'\nsheets.looped = { file = 'shot.toml', sequences.default.loop = true }\n";
    toml += "fonts.own.file = 'font.fnt'\n";
    if blends {
        // So large a text is never drawn, and leaves no room to keep those after it.
        let filler = format!("[[sprites]]\nvisible = false\nwidth = 16000\ntext = \"{}\"", "x\\n".repeat(99));
        maybe(&mut toml, 2, &[&filler]);
    }
    for index in 0..seed / 2 % 6 {
        writeln!(toml, "[[sprites]]\nname = 'sprite{index}'").unwrap();
        if index > 0 {
            maybe(&mut toml, 6, &["parent = 'sprite0'"]);
        }
        let start = toml.len();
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
                "sheet = 'level'",
                "text = 'Hi Hi iH'\nfont = 'own'\nwidth = 24\nalign = 'right'\ncolor = 'gold'",
                "text = 'Hi there'\noutline = 'navy'",
                if blends { "sheet = 'shot'" } else { "sheet = 'level'" },
                if blends { "sheet = 'looped'" } else { "sheet = 'wide'" },
            ],
        );
        let is_map = toml[start..].contains("level");
        let is_text = toml[start..].contains("text");
        if is_text {
            maybe(&mut toml, 2, &["reveal = { min = 0, max = 1 }"]);
        }
        writeln!(toml, "position = [{{ min = -20, max = {width}, step = 0.25 }}, {{ min = -10, max = {height} }}]")
            .unwrap();
        let looks: [&[&str]; _] = [
            &["count = 3"],
            &["pivot = 'top-left'", "pivot = [0.75, 0.4]"],
            &["z = -1", "z = 2"],
            &["anchor = 'center'", "anchor = [0.3, 1]"],
            &["flip = 'x'", "flip = 'y'", "flip = 'xy'", "faces = 'left'"],
            &["scale = 2", "scale = [3, 1]", "scale = 0.5", "scale = 0.31", "scale = [0.2, 1]", "scale = [-1.5, 1.3]"],
            &["rotation = 90", "rotation = 180", "rotation = 270", "rotation = { min = 0, max = 360 }"],
            &["tint = '#f84'"],
            &["parallax = 0", "parallax = [0.5, 1]"],
            &["flash = 'white'", "flash = '#f008'"],
            &["tile = 'x'", "tile = 'y'", "tile = 'xy'"],
            &["clip = [9, 2, 50, 21]"],
        ];
        for choices in looks {
            maybe(&mut toml, 4, choices);
        }
        if blends {
            maybe(&mut toml, 3, &["opacity = { min = 0, max = 1 }"]);
            maybe(&mut toml, 3, &["blend = 'add'", "blend = 'multiply'", "blend = 'screen'"]);
            maybe(&mut toml, 3, &[if is_map { "" } else { "filter = 'smooth'" }]);
        }
        maybe(
            &mut toml,
            1,
            &[
                "",
                "actions = [{ type = 'move', velocity = [{ min = -9, max = 9 }, { min = -4, max = 4 }], edge = 'bounce' }]",
                "actions = [{ type = 'move', velocity = [11, -5], edge = 'torus' }]",
                "actions = [{ type = 'shake', amount = [3, 1], duration = '5f' }]",
                if is_text { "actions = [{ type = 'tween', to = { reveal = 0.1 }, duration = '8f' }]" } else { "" },
                "actions = [{ type = 'toggle', every = '2f' }, { type = 'set', z = 5, when = '3f' }]",
                "actions = [{ type = 'tween', by = { rotation = 100, scale = 1 }, duration = '6f' }, { type = 'remove', when = '9f' }]",
            ],
        );
    }
    Scene::parse(&toml, folder.path().join("random.toml")).unwrap()
}

/// An output's bytes, and whether its colours are exact.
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

/// Asserts that a render has the pixels that the reference expects, and gives how many of those it left open as ties.
fn assert_agrees_with_reference(scene: &Scene, animation: &Animation, case: &str) -> usize {
    let size = animation.size();
    let zoom = scene.0.zoom as usize;
    let expected = reference::frames(scene, animation.extent().total);
    let (actual, _) = rendered(animation, Format::Rgba, 2);
    let actual: &[Rgba] = bytemuck::cast_slice(&actual);
    assert_eq!(actual.len(), expected.len() * size.area(), "{case}");

    let mut ties = 0;
    for (frame, (actual, expected)) in actual.chunks(size.area()).zip(&expected).enumerate() {
        for (index, &actual) in actual.iter().enumerate() {
            let x = index % size.width as usize / zoom;
            let y = index / size.width as usize / zoom;
            let expected = expected[y * scene.0.size.width as usize + x];
            assert!(expected.allows(actual), "{case}, frame {frame}, at {x},{y}: {actual:?} for {expected:?}");
            ties += usize::from(expected.is_tie());
        }
    }
    ties
}

#[test]
fn fast_drawing_agrees_with_the_reference() {
    let pixels = Cell::new(0);
    let ties = Cell::new(0);
    each_scene(180, |seed, scene, animation| {
        assert!(
            seed % 2 == 1 || animation.plan().unwrap().drawing.palette().is_some(),
            "seed {seed} left the palette path"
        );
        let toml = &scene.0.source.body;
        let tied = assert_agrees_with_reference(scene, &animation, &format!("seed {seed}:\n{toml}"));
        // At a scale of one half, every pixel of a sprite is a tie.
        if !toml.contains("scale = 0.5") {
            ties.set(ties.get() + tied);
            pixels.set(pixels.get() + animation.extent().total * animation.size().area());
        }
    });
    assert!(ties.get() * 100 < pixels.get(), "{ties:?} of {pixels:?} pixels were not checked");
}

#[test]
fn smooth_sprites_agree_with_the_reference_at_every_scale_and_angle() {
    let folder = art();
    for scale in ["2.3", "0.5", "0.49", "[0.15, 1.7]", "[-0.3, 0.11]"] {
        for rotation in [0, 90, 33, 200] {
            for tile in ["none", "x", "xy"] {
                let keys = format!("scale = {scale}\nrotation = {rotation}\ntile = '{tile}'");
                let toml = format!(
                    "size = [16, 12]\nframes = 1\nsheets.s = {{ file = 'soft.png', grid = [2, 1] }}
                     [[sprites]]\nsheet = 's'\nframe = 1\nfilter = 'smooth'\nanchor = 'center'
                     position = [7.3, 6.6]\n{keys}"
                );
                let scene = Scene::parse(&toml, folder.path().join("smooth.toml")).unwrap();
                let animation = Animation::of_scene(&scene, &View::default()).unwrap();
                assert_eq!(assert_agrees_with_reference(&scene, &animation, &keys), 0);
            }
        }
    }
}

#[test]
fn a_frame_by_itself_equals_that_frame_of_a_render() {
    each_scene(120, |seed, _, animation| {
        let (whole, _) = rendered(&animation, Format::Rgba, 2);
        let frames: Vec<&[u8]> = whole.chunks(4 * animation.size().area()).collect();
        let mut player = animation.player().unwrap();
        for frame in [frames.len() - 1, 0, frames.len() / 2] {
            assert!(player.frame(frame).unwrap().bytes() == frames[frame], "seed {seed}, frame {frame}");
        }
    });
}

#[test]
fn a_gif_shows_the_frames_that_were_drawn() {
    each_scene(120, |seed, _, animation| {
        let (gif, exact) = rendered(&animation, Format::Gif, 2);
        assert!(exact || seed % 2 == 1, "seed {seed}");
        let stored = GifDecoder::new(std::io::Cursor::new(gif)).unwrap().into_frames().collect_frames().unwrap();
        // Over transparency, a frame may be stored as two images, of which the second only erases.
        let is_opaque = stored.iter().all(|frame| frame.buffer().pixels().all(|pixel| pixel[3] == 255));
        let has_duplicate = stored.windows(2).any(|pair| pair[0].buffer() == pair[1].buffer());
        assert!(!(has_duplicate && is_opaque && seed % 2 == 0), "seed {seed} kept a duplicate");
        let halves: Vec<_> = stored
            .iter()
            .flat_map(|frame| vec![frame.buffer(); frame.delay().numer_denom_ms().0 as usize / 20])
            .collect();
        assert!(halves.chunks(2).all(|halves| halves[0] == halves[1]), "seed {seed} changed within a frame");
        let shown: Vec<_> = halves.into_iter().step_by(2).collect();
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
    each_scene(24, |seed, _, animation| {
        for format in [Format::Gif, Format::Png, Format::Apng, Format::Webp] {
            let expected = rendered(&animation, format, 1);
            for threads in [2, 7] {
                assert!(
                    rendered(&animation, format, threads) == expected,
                    "seed {seed}, {format:?}, {threads} threads"
                );
            }
            // The level reaches the encoders as well as the compositor.
            for level in levels() {
                let animation = Animation { level, ..animation.clone() };
                assert!(rendered(&animation, format, 2) == expected, "seed {seed}, {format:?}, {level:?}");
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
        let total = animation.extent().total;
        let frame_bytes = 4 * animation.size().area();
        let first = total / 2;
        let last = total * 4 / 5;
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
