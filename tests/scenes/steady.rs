//! A moving camera leaves what it follows still on the canvas, and the scenery on the nearest pixel.

use fastrand::Rng;
use spriteanim::{Animation, Rect, Rgba, Scene, View};

use crate::stage::*;

const RED: Rgba = Rgba::new(255, 0, 0, 255);
const BLUE: Rgba = Rgba::new(0, 0, 255, 255);
const ANCHORS: [&str; 6] = ["'top-left'", "'center'", "'bottom'", "'right'", "[0.3, 0.7]", "[0.25, 0.5]"];
const SCALES: [f64; 7] = [1.0, 1.0, 2.0, 3.0, 1.5, 1.25, 0.7];

/// For each frame, the rectangle round the pixels of one colour.
fn places(scene: &Scene, color: Rgba) -> Vec<Rect> {
    let animation = Animation::of_scene(scene, &View::default()).unwrap();
    let mut player = animation.player().unwrap();
    let mut places = Vec::new();
    for frame in 0..scene.frames().unwrap() {
        let picture = player.frame(frame).unwrap();
        let mut place = Rect::EMPTY;
        for y in 0..picture.size().height {
            for x in (0..picture.size().width).filter(|&x| picture[(x, y)] == color) {
                place = place.union(Rect::new(x as i32, y as i32, 1, 1));
            }
        }
        assert!(!place.is_empty(), "nothing is {color} in frame {frame}");
        places.push(place);
    }
    places
}

#[track_caller]
fn assert_constant<T: PartialEq + std::fmt::Debug>(values: &[T], toml: &str) {
    assert!(values.iter().all(|value| *value == values[0]), "{values:?} from:\n{toml}");
}

/// A number from 0 to `most`, with one decimal place.
fn tenths(random: &mut Rng, most: u32) -> f64 {
    f64::from(random.u32(0..=most * 10)) / 10.0
}

#[test]
fn a_followed_sprite_and_its_child_hold_still() {
    let mut random = Rng::with_seed(1);
    let folder = Folder::new().with_picture("hero.png", "rrrrr rrrrr rrrrr rrrrr");
    for _ in 0..300 {
        let rectangle = format!("color = 'red', size = [{}, {}]", random.u32(3..11), random.u32(3..11));
        let toml = format!(
            "size = [{width}, {height}]\nframes = 16\ncamera.follow = 'hero'\nsheets.hero.file = 'hero.png'
             sprites = [
               {{ name = 'hat', parent = 'hero', color = 'blue', size = [3, 3], position = [0.5, -1] , z = -1, scale = 4 }},
               {{ name = 'hero', {art}, anchor = {anchor}, scale = {scale}, flip = '{flip}', position = [{x}, {y}], actions = [
                  {{ type = 'move', velocity = ['{across}/s', '{down}/s'], duration = '6f' }},
                  {{ type = 'move', velocity = ['{down}/s', 0], when = '10f' }},
               ] }},
             ]",
            width = random.u32(60..66),
            height = random.u32(60..66),
            art = if random.bool() { "sheet = 'hero'" } else { &rectangle },
            anchor = random.choice(ANCHORS).unwrap(),
            scale = random.choice(SCALES).unwrap(),
            flip = random.choice(["none", "x"]).unwrap(),
            x = tenths(&mut random, 300),
            y = tenths(&mut random, 20),
            across = random.i32(-200..200),
            down = random.i32(-200..200),
        );
        let scene = folder.load(&toml).unwrap();
        assert_constant(&places(&scene, RED), &toml);
        assert_constant(&places(&scene, BLUE), &toml);
    }
}

#[test]
fn scenery_on_whole_pixels_is_drawn_at_the_nearest_pixel() {
    let toml = "size = [20, 2]\nframes = 6\ncamera.actions = [{ type = 'move', velocity = [0.375, 0] }]
                sprites = [{ color = 'red', size = [1, 1], position = [10, 0] }]";
    let lefts: Vec<i32> = places(&Folder::new().load(toml).unwrap(), RED).iter().map(|place| place.left).collect();
    assert_eq!(lefts, [10, 10, 9, 9, 9, 8]);
}

#[test]
fn the_world_holds_still_when_the_followed_cells_differ_in_size() {
    let folder = Folder::new()
        .with_picture("hero/0.png", "bb bb")
        .with_picture("hero/1.png", "bbbbb bbbbb bbbbb bbbbb bbbbb bbbbb bbbbb")
        .with_picture("hero/2.png", "bbb");
    for anchor in ANCHORS {
        for scale in SCALES {
            let toml = format!(
                "size = [61, 60]\nfps = 10\nframes = 4\ncamera.follow = 'hero'\nsheets.hero.file = 'hero'
                 sprites = [
                   {{ name = 'hero', sheet = 'hero', anchor = {anchor}, scale = {scale}, position = [30, 40] }},
                   {{ color = 'red', size = [4, 1], position = [10, 45] }},
                 ]"
            );
            let scene = folder.load(&toml).unwrap();
            assert_eq!(track(&scene, "hero", 3, |hero| hero.cell.unwrap()), [0, 1, 2]);
            assert_constant(&places(&scene, RED), &toml);
        }
    }
}
