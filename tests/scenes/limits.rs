//! Every limit refuses with its name and value. A check that came after the allocation would exhaust memory here.

use std::fs::File;

use spriteanim::{Scene, Simulation};

use crate::stage::*;

fn parse(toml: &str) -> spriteanim::Result<Scene> {
    Scene::parse(toml, "scene.toml")
}

/// A PNG that claims this size, and holds one pixel.
fn boastful_png(width: u32, height: u32) -> Vec<u8> {
    let mut png = std::fs::read(Folder::new().with_picture("s.png", "r").path("s.png")).unwrap();
    png[16..24].copy_from_slice(&[width.to_be_bytes(), height.to_be_bytes()].concat());
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    png
}

#[test]
fn pictures() {
    assert!(parse("size = [16384, 4096]").is_ok());
    assert_refused(parse("size = [16385, 1]"), &["16384 pixels a side"]);
    assert_refused(parse("size = [16384, 4097]"), &["67108864 pixels"]);
    assert_refused(parse("size = [4097, 4096]\nzoom = 2"), &["67108864 pixels"]);
    assert_refused(parse("size = [1e9, 1e9]\nzoom = 1e9"), &["16384 pixels a side"]);
    assert_refused(try_scene(&format!("[[sprites]]\ntext = '{}'", "x".repeat(3000))), &["16384 pixels a side"]);
    let folder = Folder::new().with("s.png", boastful_png(100_000, 100_000));
    assert_refused(folder.load("size = [1, 1]\nsheets.s.file = 's.png'"), &["67108864 pixels"]);
}

#[test]
fn frames() {
    assert_eq!(scene("frames = 1_000_000").frames().unwrap(), 1_000_000);
    assert_refused(try_scene("frames = 1_000_001"), &["1000000 frames"]);
    assert_refused(try_scene("duration = '999999999999s'"), &["1000000 frames"]);
}

#[test]
fn cells_and_steps() {
    let folder = Folder::new().with("s.png", boastful_png(8000, 8000));
    let sheet = |keys: &str| folder.load(&format!("size = [1, 1]\n[sheets.s]\nfile = 's.png'\n{keys}"));
    assert_refused(sheet("cell = 1"), &["1000000 cells"]);
    assert_refused(
        sheet(&format!("cell = 80\nsequences.x.frames = [{}]", "'0-9999',".repeat(50_000))),
        &["1000000 steps"],
    );
}

#[test]
fn tokens_in_a_file() {
    assert_refused(try_scene(&",".repeat(16_000_000)), &["16000000 tokens in a TOML file"]);
    assert!(try_scene(&format!("# {}", ",".repeat(16_000_000))).is_ok());
}

#[test]
fn sprites() {
    assert_refused(try_scene(&square("a", "count = 1e9", "")), &["200000 live sprites"]);
    let halves = square("a", "count = 100_000", "") + &square("b", "count = 100_001", "");
    assert_refused(try_scene(&halves), &["200000 live sprites"]);
    let family = square("a", "count = 1000", "") + &square("b", "count = 1000\nparent = 'a'", "");
    assert_refused(try_scene(&family), &["200000 live sprites"]);
}

#[test]
fn runaway_spawning() {
    for breeding in [
        "{ type = 'spawn', sprite = 't' }",
        "{ type = 'remove' }, { type = 'spawn', sprite = 't' }",
        "{ type = 'spawn', sprite = 't', every = '1f' }",
    ] {
        let first = square("a", "", "{ type = 'spawn', sprite = 't' }");
        let scene = scene(&(first + &square("t", "template = true\ncount = 9", breeding)));
        let outcome = Simulation::new(&scene).and_then(|mut simulation| simulation.advance_to(100));
        assert_refused(outcome, &["`t`", "200000 live sprites"]);
    }
}

#[test]
fn removed_sprites_make_room() {
    let emitter = square("a", "", "{ type = 'spawn', sprite = 't', every = '1f' }");
    let scene = scene(&(emitter + &square("t", "template = true\ncount = 50_000", "{ type = 'remove', when = '1f' }")));
    let mut simulation = Simulation::new(&scene).unwrap();
    simulation.advance_to(5).unwrap();
    assert_eq!(simulation.sprites().count(), 50_001);
}

#[test]
fn overlaps() {
    let heap = scene(&square("a", "count = 100_000", "{ type = 'reverse', when = { hits = 'a' } }"));
    assert_refused(Simulation::new(&heap).map(drop), &["5000000 overlapping pairs", "solid = false"]);
}

#[test]
fn decoded_art() {
    // Each frame would decode to 256 MiB.
    let mut encoder = gif::Encoder::new(Vec::new(), 8192, 8192, &[0; 6]).unwrap();
    let frame = gif::Frame { delay: 10, ..gif::Frame::from_indexed_pixels(1, 1, [0], None) };
    (0..9).for_each(|_| encoder.write_frame(&frame).unwrap());
    let folder = Folder::new().with("s.gif", encoder.into_inner().unwrap());
    let scene = folder.load("size = [1, 1]\nsheets.s.file = 's.gif'\nsprites = [{ sheet = 's' }]");
    assert_refused(scene, &["2147483648 bytes of decoded art"]);
}

#[test]
fn text() {
    let folder = Folder::new();
    File::create(folder.path("scene.toml")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_refused(Scene::open(folder.path("scene.toml")), &["67108864 bytes of text"]);
}

#[test]
fn nesting() {
    assert_refused(parse(&format!("size = {}", "[".repeat(100_000))), &["64 levels of nesting"]);
    assert_refused(parse(&format!("{}a = 1", "a.".repeat(100_000))), &["64 levels of nesting"]);
    let line = |generations: usize| {
        let child = |n| square(&format!("s{n}"), &format!("parent = 's{}'", n - 1), "");
        square("s0", "", "") + &(1..=generations).map(child).collect::<String>()
    };
    assert!(try_scene(&line(64)).is_ok());
    assert_refused(try_scene(&line(65)), &["64 levels of nesting"]);
    let link = |folder: Folder, n| folder.with(&format!("{n}.sheet.toml"), format!("file = '{}.sheet.toml'", n + 1));
    let folder = (0..70).fold(Folder::new(), link);
    assert_refused(folder.load("size = [1, 1]\nsheets.s.file = '0.sheet.toml'"), &["64 levels of nesting"]);
}

#[test]
fn the_largest_numbers_draw_without_overflow() {
    for keys in
        ["scale = 1e9", "scale = 1e-9\ntile = 'xy'", "position = [-1e9, 1e9]\nscale = 1e9\nrotation = 1e9\ntile = 'x'"]
    {
        for edge in ["none", "torus", "bounce"] {
            let moving = format!("{{ type = 'move', acceleration = [1e9, -1e9], restitution = 1e9, edge = '{edge}' }}");
            let scene = scene(&format!("frames = 50\n{}", square("a", keys, &moving)));
            assert_eq!(draw(&scene, 49).size(), scene.size());
            assert!(xs::<50>(&scene).iter().all(|x| x.is_finite()));
        }
    }
}
