//! Scenes as sheets.

use spriteanim::{Rgba, Scene};

use crate::stage::*;

/// A red pixel crosses three blue ones, in 300 ms.
const SHOT: &str = "size = [3, 1]\nfps = 10\nframes = 3\nzoom = 4\nbackground = 'blue'
    sprites = [{ color = 'red', size = 1, actions = [{ type = 'move', velocity = [1, 0] }] }]";

fn with_shot(toml: &str) -> Scene {
    Folder::new().with("shots/one.toml", SHOT).load(&format!("size = [3, 1]\n{toml}")).unwrap()
}

fn film(scene: &Scene) -> String {
    let frames: Vec<String> = (0..scene.frames().unwrap()).map(|frame| letters(&draw(scene, frame))).collect();
    frames.join(" ")
}

#[test]
fn a_scene_plays_once_at_its_own_rate_and_stays_on_its_last_frame() {
    let scene = with_shot("fps = 20\nframes = 8\nsheets.one.file = 'shots/one.toml'\nsprites = [{ sheet = 'one' }]");
    assert_eq!(film(&scene), "rbb rbb brb brb bbr bbr bbr bbr");
    assert_eq!(frames_with(&scene, "finishes", 8), [6]);
}

#[test]
fn its_sequence_can_loop_or_change_its_speed() {
    let playing = |sequence: &str| {
        let sheet = format!("sheets.one = {{ file = 'shots/one.toml', sequences.default = {{ {sequence} }} }}");
        film(&with_shot(&format!("fps = 10\nframes = 5\n{sheet}\nsprites = [{{ sheet = 'one' }}]")))
    };
    assert_eq!(playing("loop = true"), "rbb brb bbr rbb brb");
    assert_eq!(playing("hold = '600ms'"), "rbb rbb brb brb bbr");
}

#[test]
fn a_spawned_shot_begins_at_its_own_beginning() {
    let scene = with_shot(
        "fps = 10\nframes = 6\nsheets.one.file = 'shots/one.toml'
         [[sprites]]\nsheet = 'one'\nactions = [{ type = 'spawn', sprite = 'second', when = { finishes = 'default' } }]
         [[sprites]]\nname = 'second'\nsheet = 'one'\ntemplate = true\nflip = 'x'",
    );
    assert_eq!(film(&scene), "rbb brb bbr bbr brb rbb");
}

#[test]
fn it_fades_as_one_picture() {
    let scene = with_shot("sheets.one.file = 'shots/one.toml'\nsprites = [{ sheet = 'one', opacity = 0.5 }]");
    assert_eq!(draw(&scene, 0).pixels()[..2], [Rgba::new(255, 0, 0, 128), Rgba::new(0, 0, 255, 128)]);
}

#[test]
fn scenes_nest_as_deep_as_the_limit_and_no_further() {
    let showing = |depth: usize| {
        let sprite = "{ sheet = 'inner', rotation = 90 }";
        format!("size = [2, 2]\nframes = 1\nsheets.inner.file = '{depth}.toml'\nsprites = [{sprite}]")
    };
    let mut folder = Folder::new().with("1.toml", "size = [2, 2]\nframes = 1\nbackground = 'red'");
    for depth in 2..=17 {
        folder = folder.with(&format!("{depth}.toml"), showing(depth - 1));
    }
    assert_eq!(draw(&folder.load(&showing(16)).unwrap(), 0).pixels(), [Rgba::new(255, 0, 0, 255); 4]);
    assert_refused(folder.load(&showing(17)), &["limit of 16 levels"]);
}

#[test]
fn circles_floods_and_keys_for_art_are_refused() {
    let naming = |files: &[&str]| {
        let sheets = files.iter().enumerate().map(|(number, file)| format!("sheets.s{number}.file = '{file}'\n"));
        format!("size = [1, 1]\n{}", sheets.collect::<String>())
    };
    let circle = Folder::new().with("a.toml", naming(&["b.toml"])).with("b.toml", naming(&["a.toml"]));
    assert_refused(circle.load(&naming(&["a.toml"])), &["leads back to itself"]);

    let flood = Folder::new().with("a.toml", naming(&["b.toml"; 40])).with("b.toml", naming(&[]));
    assert_refused(flood.load(&naming(&["a.toml"; 40])), &["limit of 1000 scenes"]);

    let cut = Folder::new().with("a.toml", SHOT).load("size = [1, 1]\nsheets.a = { file = 'a.toml', cell = 1 }");
    assert_refused(cut, &["`cell` does not apply to a scene"]);
}

#[test]
fn a_view_of_a_large_scene_shows_its_own_part() {
    let large = "size = [3000, 2]\nframes = 1\nbackground = 'blue'
        sprites = [{ color = 'red', size = 1, position = [2001, 0] }]";
    let sprites = "{ sheet = 'large', position = [-2000, 0] }, { sheet = 'large', position = [-998, 1], flip = 'x' }";
    let toml = format!("size = [3, 2]\nsheets.large.file = 'large.toml'\nsprites = [{sprites}]");
    let scene = Folder::new().with("large.toml", large).load(&toml).unwrap();
    assert_eq!(letters(&draw(&scene, 0)), "brb rbb");
}
