//! The camera's zoom, its `follow` as `set` changes it, and `shake`.

use fastrand::Rng;
use spriteanim::{Rgba, Simulation};

use crate::stage::*;

fn art() -> Folder {
    Folder::new().with_picture("tile.png", "rgb ycm wkr").with_picture("holes.png", ".... .rg. .b.. ....")
}

#[test]
fn a_whole_zoom_enlarges_the_middle_of_the_picture() {
    let mut random = Rng::with_seed(3);
    let folder = art();
    for _ in 0..60 {
        let zoom = random.u32(2..5);
        let width = random.u32(9..30);
        let height = random.u32(9..20);
        let place = "position = [{ min = 0, max = 26 }, { min = 0, max = 16 }]";
        let toml = |zoom: u32| {
            format!(
                "size = [{width}, {height}]\nframes = 1\nseed = {width}\ncamera = {{ zoom = {zoom}, position = [1.3, -0.6] }}
                 sheets = {{ tile.file = 'tile.png', holes.file = 'holes.png' }}
                 sprites = [
                   {{ sheet = 'tile', tile = 'xy', parallax = 0.4 }},
                   {{ sheet = 'holes', count = 9, flip = 'x', {place} }},
                   {{ sheet = 'holes', count = 9, rotation = 90, scale = 2, {place} }},
                   {{ color = 'blue', size = [2, 3], count = 5, anchor = 'center', {place} }},
                 ]"
            )
        };
        let plain = draw(&folder.load(&toml(1)).unwrap(), 0);
        let zoomed = draw(&folder.load(&toml(zoom)).unwrap(), 0);
        for y in 0..height {
            for x in 0..width {
                let source = |pixel: u32, side: u32| (pixel + side * (zoom - 1) / 2) / zoom;
                assert_eq!(zoomed[(x, y)], plain[(source(x, width), source(y, height))], "{x},{y} of {}", toml(zoom));
            }
        }
    }
}

#[test]
fn no_zoom_opens_a_seam_or_shows_what_is_out_of_bounds() {
    let mut sprites = String::from("{ sheet = 'tile', tile = 'x', position = [0, 18] },");
    for index in 0..60 {
        let position = [index % 10 * 3, index / 10 * 3];
        let look =
            ["flip = 'x'", "flip = 'y'", "rotation = 90", "rotation = 180", "z = 0", "z = 1", "z = 2"][index % 7];
        sprites += &format!("{{ sheet = 'tile', position = {position:?}, {look} }},");
    }
    for position in ["[-50, -50]", "[3.3, 2.5]", "[50, 50]", "[-3.1, 9.4]"] {
        let toml = format!(
            "size = [21, 14]\nframes = 81\nsheets.tile.file = 'tile.png'\nsprites = [{sprites}]
             [camera]\nposition = {position}\nzoom = 0.75\nbounds = [0, 0, 30, 21]
             actions = [{{ type = 'tween', to = {{ zoom = 4.75 }}, duration = '80f' }}, {{ type = 'shake', amount = 1 }}]"
        );
        let scene = art().load(&toml).unwrap();
        for frame in 0..81 {
            let picture = letters(&draw(&scene, frame));
            assert!(!picture.contains('.'), "frame {frame} from {position}: {picture}");
        }
    }
}

#[test]
fn a_pinned_sprite_and_a_clip_ignore_the_zoom() {
    let toml = "size = [8, 2]\ncamera.zoom = 2
                sprites = [
                  { color = 'red', size = [4, 2], position = [3, 0], clip = [0, 0, 5, 2] },
                  { color = 'blue', size = [1, 1], parallax = 0 },
                ]";
    assert_eq!(letters(&draw(&art().load(toml).unwrap(), 0)), "b.rrr... ..rrr...");
}

#[test]
fn a_zoomed_camera_keeps_what_it_follows_in_the_middle_and_reaches_its_bounds() {
    let camera = "frames = 5\ncamera = { follow = 'a', zoom = 2, bounds = [0, 0, 400, 400] }\n";
    let scene = scene(&(camera.to_owned() + &square("a", "", "{ type = 'move', velocity = [100, 100] }")));
    let corners = each_frame(&scene, 5, |now| now.visible_area().low.x);
    assert_eq!(corners, [0.0, 80.0, 180.0, 280.0, 350.0]);
    assert_eq!(track(&scene, "a", 2, |a| (a.bounds.low.x, a.bounds.high.x)), [(0.0, 20.0), (40.0, 60.0)]);
    assert_eq!(draw(&scene, 1)[(40, 59)], Rgba::new(255, 0, 0, 255));
}

#[test]
fn set_changes_what_the_camera_follows() {
    let camera = "[camera]\naxis = 'x'\nactions = [
        { type = 'set', follow = 'a', when = '1f' },
        { type = 'set', follow = 'b', zoom = 2, when = '3f' },
        { type = 'set', follow = false, when = '4f' },
        { type = 'tween', to = { position = [0, 0] }, duration = '2f', when = 'then' },
    ]\n";
    let a = square("a", "position = [100, 0]", "{ type = 'move', velocity = [1, 0] }");
    let scene = scene(&format!("{camera}{a}{}", square("b", "position = [245, 0]", "")));
    assert_eq!(each_frame(&scene, 7, |now| now.camera().x), [0.0, 56.0, 57.0, 200.0, 200.0, 100.0, 0.0]);
    assert_eq!(each_frame(&scene, 4, Simulation::camera_zoom), [1.0, 1.0, 1.0, 2.0]);
}

#[test]
fn a_shake_is_seeded_dies_away_and_moves_only_the_picture() {
    let offsets = |seed: u32| {
        let shake = "{ type = 'shake', amount = [6, 0], duration = '12f' }";
        let scene = scene(&format!("seed = {seed}\n{}", square("a", "position = [0.1, 0]", shake)));
        assert_eq!(xs(&scene), [0.1; 14]);
        assert_eq!(scene.frames().unwrap(), 13);
        track(&scene, "a", 14, |a| (tidy(a.world_position.x - 0.1), a.world_position.y))
    };
    let shaken = offsets(1);
    assert_eq!(shaken, offsets(1));
    assert_ne!(shaken, offsets(2));
    for (frame, &(x, y)) in shaken.iter().enumerate() {
        assert_eq!(x != 0.0, (1..12).contains(&frame), "{shaken:?}");
        assert!(y == 0.0 && x.abs() <= (7.0 - frame as f64 / 2.0).max(0.0), "{shaken:?}");
    }
}

#[test]
fn only_keys_that_fit_are_taken_or_suggested() {
    let camera = |action: &str| try_scene(&format!("camera.actions = [{action}]"));
    assert_refused(camera("{ type = 'tween', to = { scale = 2 }, duration = '1s' }"), &["no `scale`; use `zoom`"]);
    assert_refused(
        camera("{ type = 'tween', to = { size = 2 }, duration = '1s' }"),
        &["choose from `position`, `zoom`"],
    );
    assert_refused(camera("{ type = 'set', zoom = 0 }"), &["from 0.001 to 1000"]);
    assert_refused(try_scene(&square("a", "", "{ type = 'set', zoom = 2 }")), &["only the camera"]);
    assert_refused(
        try_scene(&square("a", "mint = 1\nmoot = 2\ncont = 3", "")),
        &["`tint`?", "choose from", "`count`?"],
    );
}
