//! `against`, series, relative spawns, sequences by heading, and chains that repeat.

use fastrand::Rng;
use spriteanim::Scene;

use crate::stage::*;

const FLOOR: &str = "[[sprites]]\nname = 'floor'\ncolor = 'blue'\nsize = [10, 1]\n";

fn places(scene: &Scene, name: &str, frames: usize) -> Vec<[f64; 2]> {
    track(scene, name, frames, |sprite| sprite.position.map(tidy).to_array())
}

#[test]
fn a_jump_is_one_action() {
    let jump =
        "{ type = 'move', velocity = [1, -5], acceleration = [0, 2], against = 'floor', until = { hits = 'floor' } }";
    let scene = scene(&format!("{FLOOR}position = [0, 10]\n{}", square("a", "", jump)));
    let heights: Vec<f64> = places(&scene, "a", 7).iter().map(|place| place[1]).collect();
    assert_eq!(heights, [0.0, -3.0, -4.0, -3.0, 0.0, 0.0, 0.0]);
    assert_eq!(xs(&scene), [0.0, 1.0, 2.0, 3.0, 4.0, 4.0]);
    assert_eq!(frames_with(&scene, "hit", 9), [4]);
    assert_eq!(scene.frames().unwrap(), 5);
}

#[test]
fn it_stops_exactly_at_any_speed_on_that_axis_only() {
    let mut random = Rng::with_seed(4);
    for _ in 0..100 {
        let speed = 10f64.powf(random.f64() * 7.0) + 20.0;
        let start = random.f64() * 9.0;
        let action = format!("{{ type = 'thrust', friction = 1, velocity = [0.5, {speed}], against = ['floor'] }}");
        let a = square("a", &format!("position = [0, {start}]"), &action);
        let scene = scene(&format!("{a}{FLOOR}position = [0, 30]"));
        assert_eq!(track(&scene, "a", 4, |a| a.position.to_array())[1..], [[0.5, 20.0], [1.0, 20.0], [1.5, 20.0]]);
        assert_eq!(frames_with(&scene, "hit", 4), [1]);
    }
}

#[test]
fn it_crosses_the_joints_of_a_floor_and_falls_off_the_end() {
    let walk = "{ type = 'move', velocity = [5, 0], acceleration = [0, 1], against = 'floor' }";
    let scene =
        scene(&format!("{FLOOR}count = 3\nposition = [{{ from = 0, by = 10 }}, 10]\n{}", square("a", "", walk)));
    let expected = [0, 0, 0, 0, 0, 0, 0, 1, 3].map(f64::from);
    for (frame, place) in places(&scene, "a", 9).into_iter().enumerate() {
        assert_eq!(place, [5.0 * frame as f64, expected[frame]]);
    }
}

#[test]
fn resting_is_one_hit_and_a_lift_carries_it() {
    let fall =
        "{ type = 'move', acceleration = [0, 1], against = 'floor' }, { type = 'toggle', when = { hits = 'floor' } }";
    let lift = "actions = [{ type = 'move', velocity = [0, -2], when = '3f' }]";
    let scene = scene(&format!("{FLOOR}position = [0, 11]\n{lift}\n{}", square("a", "", fall)));
    assert_eq!(track(&scene, "a", 6, |a| a.position.y), [0.0, 1.0, 1.0, 1.0, -1.0, -3.0]);
    assert_eq!(blinks(&scene, 6), "#.....");
}

#[test]
fn what_is_not_solid_or_is_already_overlapped_stops_nothing() {
    let fall = square("a", "", "{ type = 'move', velocity = [0, 3], against = 'floor' }");
    for floor in ["position = [0, 12]\nsolid = false", "position = [0, 9]"] {
        assert_eq!(places(&scene(&format!("{FLOOR}{floor}\n{fall}")), "a", 6)[5], [0.0, 15.0]);
    }
}

#[test]
fn a_series_counts_through_copies_or_else_spawns() {
    let keys = "count = 3\nposition = [{ from = 5, by = -2 }, 0]\nopacity = { from = 0.2, by = -0.1 }";
    let row = scene(&square("a", keys, "{ type = 'remove', when = { from = '3f', by = '-1f' } }"));
    let seen = each_frame(&row, 4, |now| now.sprites().map(|a| a.position.x).collect::<Vec<_>>());
    assert_eq!(seen, [&[5.0, 3.0, 1.0][..], &[5.0, 3.0], &[5.0], &[]]);

    for (count, expected) in [(1, &[0.0, 30.0][..]), (2, &[0.0, 30.0, 0.0, 30.0])] {
        let template =
            square("t", &format!("template = true\ncount = {count}\nrotation = {{ from = 0, by = 30 }}"), "");
        let scene = scene(&(square("a", "", "{ type = 'spawn', sprite = 't', every = '1f' }") + &template));
        let angles = each_frame(&scene, 3, |now| now.sprites().skip(1).map(|t| t.rotation).collect::<Vec<_>>());
        assert_eq!(angles[2], expected);
    }
    assert_refused(try_scene(&square("a", "count = 9\nopacity = { from = 0, by = 0.25 }", "")), &["copy 5"]);
    assert_refused(try_scene(&square("a", "z = { from = 0, max = 2 }", "")), &["`from` and `by`"]);
}

#[test]
fn a_relative_spawn_takes_the_rotation_and_the_facing() {
    let shot = |keys: &str, action: &str| {
        let gun =
            square("a", &format!("position = [50, 50]\n{keys}"), "{ type = 'spawn', sprite = 't', relative = true }");
        let scene = scene(&(gun + &square("t", "template = true\nposition = [10, 0]", action)));
        (places(&scene, "t#0", 2), track(&scene, "t#0", 1, |t| t.rotation)[0])
    };
    for action in [
        "{ type = 'move', velocity = [3, 0] }",
        "{ type = 'thrust', bearing = 90, power = 3 }",
        "{ type = 'tween', by = { position = [6, 0] }, duration = '2f' }",
    ] {
        assert_eq!(shot("", action), (vec![[60.0, 50.0], [63.0, 50.0]], 0.0));
        assert_eq!(shot("flip = 'x'", action), (vec![[40.0, 50.0], [37.0, 50.0]], 0.0));
        assert_eq!(shot("faces = 'left'", action), (vec![[40.0, 50.0], [37.0, 50.0]], 0.0));
        assert_eq!(shot("rotation = 90", action), (vec![[50.0, 60.0], [50.0, 63.0]], 90.0));
        assert_eq!(shot("rotation = 90\nflip = 'x'", action), (vec![[50.0, 40.0], [50.0, 37.0]], 90.0));
    }
}

#[test]
fn the_heading_chooses_the_sequence() {
    let sequences = "n.frames = 0\ne = { frames = '1-3', hold = '1f' }\ns.frames = 4\nw.frames = 5";
    let path = "{ type = 'path', speed = 1, points = [[0, 0], [3, 0], [3, -1], [2, -1], [2, 0]] }";
    let play = "play = { up = 'n', right = 'e', down = 's', left = 'w' }";
    assert_eq!(cells(&scene(&strip(sequences, &format!("{play}\nactions = [{path}]")))), [1, 2, 3, 1, 0, 5, 4, 4]);
    let sideways = "play = { right = 'e', left = 'w' }\nactions = [{ type = 'move', velocity = [-1, 9] }]";
    assert_eq!(cells(&scene(&strip(sequences, sideways))), [5, 5]);
    assert_refused(try_scene(&strip(sequences, "play = { up = 'x' }")), &["unknown sequence `x`"]);
}

#[test]
fn a_chain_repeats_without_a_gap() {
    let there = "{ type = 'move', velocity = [1, 0], duration = '2f' }";
    let back = "{ type = 'move', velocity = [-2, 0], duration = '1f', when = 'then' }";
    let endless = doing(&format!("{there}, {back}, {{ type = 'repeat', when = 'then' }}"));
    assert_eq!(xs(&endless), [0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0]);
    assert_eq!(endless.frames().unwrap(), 3);
    let patrol = square("a", "faces = 'left'", &format!("{there}, {back}, {{ type = 'repeat', when = 'then' }}"));
    assert_eq!(scene(&patrol).frames().unwrap(), 3);

    let after = "{ type = 'set', position = [9, 0], when = 'then' }";
    let twice = doing(&format!("{there}, {back}, {{ type = 'repeat', times = 2, when = 'then' }}, {after}"));
    assert_eq!(xs(&twice), [0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 9.0, 9.0]);
    assert_eq!(twice.frames().unwrap(), 7);

    let refused = |actions: String, why| assert_refused(try_scene(&square("a", "", &actions)), &[why]);
    refused("{ type = 'toggle' }, { type = 'repeat', when = 'then' }".into(), "at least one frame");
    refused(format!("{there}, {{ type = 'repeat' }}"), "when = \"then\"");
    refused(format!("{there}, {{ type = 'repeat', when = 'then' }}, {after}"), "repeats for ever");
}
