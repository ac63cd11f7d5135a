//! Each kind of action.

use crate::stage::*;

fn positions(actions: &str, frames: usize) -> Vec<[f64; 2]> {
    track(&doing(actions), "a", frames, |sprite| sprite.position.to_array().map(tidy))
}

#[test]
fn move_accelerates_before_it_moves() {
    assert_eq!(xs(&doing("{ type = 'move', velocity = [3, 0], acceleration = [-1, 0] }")), [0., 2., 3., 3., 2.]);
}

#[test]
fn move_turns_after_every_period_of_movement() {
    let turning = |keys| doing(&format!("{{ type = 'move', velocity = [1, 0], turn_every = {{ x = '3f' }}, {keys} }}"));
    assert_eq!(xs(&turning("when = '0f'")), [0., 1., 2., 3., 2., 1., 0., 1.]);
    assert_eq!(xs(&turning("when = '2f'")), [0., 0., 0., 1., 2., 3., 2.]);
    assert_eq!(xs(&turning("turn_phase = { x = '2f' }")), [0., 1., 0., -1., -2., -1.]);
}

#[test]
fn each_move_and_thrust_owns_its_velocity() {
    let scene = doing("{ type = 'move', velocity = [1, 0] }, { type = 'thrust', velocity = [8, 0], friction = 0.5 }");
    assert_eq!(xs(&scene), [0., 5., 8., 10.]);
}

#[test]
fn thrust_pushes_along_its_bearing_against_friction() {
    assert_eq!(positions("{ type = 'thrust', power = 1 }", 3), [[0., 0.], [0., -1.], [0., -2.98]]);
    assert_eq!(xs(&doing("{ type = 'thrust', power = 4, bearing = 90, friction = 0.5 }")), [0., 4., 10., 17.]);
}

#[test]
fn toward_aims_centre_to_centre_in_whole_degrees() {
    // The target's centre is at [30, -52] from the chaser's: 29.98 degrees, and sin 30 is a half.
    let chaser = square("a", "", "{ type = 'thrust', toward = 'b', power = 10, orient = 'up' }");
    let scene = scene(&(chaser + &square("b", "position = [25, -57]\nscale = 2", "")));
    assert_eq!((xs(&scene), track(&scene, "a", 1, |a| a.rotation)), ([0., 5.], vec![30.]));
}

#[test]
fn toward_takes_the_nearest_copy_and_the_oldest_of_a_tie() {
    // On so coarse a lattice, many are equally near and some share a spot.
    let crowd = "count = 60\nposition = [{ min = 0, max = 90, step = 9 }, { min = 0, max = 90, step = 9 }]";
    let scene = scene(&square("a", crowd, "{ type = 'thrust', toward = 'a', power = 3, orient = 'up' }"));
    let frames = each_frame(&scene, 4, |now| Vec::from_iter(now.sprites().map(|a| (a.bounds.center(), a.rotation))));
    for (before, after) in frames.iter().zip(&frames[1..]) {
        for (index, &(here, aimed)) in before.iter().enumerate() {
            let others = before.iter().enumerate().filter(|&(other, _)| other != index);
            let offsets = others.map(|(_, (there, _))| [there[0] - here[0], there[1] - here[1]]);
            let [x, y] = offsets.min_by(|[a, b], [c, d]| (a * a + b * b).total_cmp(&(c * c + d * d))).unwrap();
            let bearing = if [x, y] == [0.0; 2] { aimed } else { (x.atan2(-y).to_degrees() + 0.5).floor() };
            assert_eq!(after[index].1, bearing);
        }
    }
}

#[test]
fn toward_sees_a_target_that_its_parent_has_just_moved() {
    let pursuer = |name| square(name, "", "{ type = 'thrust', toward = 'cargo', orient = 'up' }");
    let ship = square("ship", "position = [50, 0]", "{ type = 'set', position = [0, 50], when = '1f' }");
    let scene = scene(&[square("cargo", "parent = 'ship'", ""), pursuer("early"), ship, pursuer("late")].concat());
    let bearings = ["early", "late"].map(|name| track(&scene, name, 2, |pursuer| pursuer.rotation)[1]);
    assert_eq!(bearings, [90., 180.]);
}

#[test]
fn a_spawned_sprite_is_aimed_in_its_first_frame() {
    let gun = square("a", "", "{ type = 'spawn', sprite = 'shot', when = '2f' }");
    for flight in ["type = 'thrust', bearing = 180", "type = 'path', points = [[0, 0], [0, 9]], speed = 1"] {
        let shot = square("shot", "template = true", &format!("{{ {flight}, orient = true }}"));
        assert_eq!(track(&scene(&format!("{gun}{shot}")), "shot#0", 4, |shot| shot.rotation), [90., 90.], "{flight}");
    }
}

#[test]
fn tween_goes_to_a_value_or_by_an_amount() {
    let from_8 =
        |keys| scene(&square("a", "position = [8, 0]", &format!("{{ type = 'tween', duration = '4f', {keys} }}")));
    assert_eq!(xs(&from_8("to = { position = [16, 0] }")), [8., 10., 12., 14., 16., 16.]);
    assert_eq!(xs(&from_8("by = { position = [16, 0] }")), [8., 12., 16., 20., 24., 24.]);
    let scene = from_8("to = { scale = [3, 5], opacity = 0 }, by = { rotation = 90 }");
    assert_eq!(
        track(&scene, "a", 3, |a| (a.bounds.size().to_array(), a.opacity, a.rotation))[2],
        ([20., 30.], 0.5, 45.)
    );
}

#[test]
fn a_tween_by_an_amount_adds_to_other_movement() {
    let scene =
        doing("{ type = 'tween', by = { position = [20, 0] }, duration = '2f' }, { type = 'move', velocity = [1, 0] }");
    assert_eq!(xs(&scene), [0., 11., 22., 23.]);
}

#[test]
fn tweens_loop_and_yoyo() {
    let tween = |keys| doing(&format!("{{ type = 'tween', by = {{ position = [4, 0] }}, duration = '2f', {keys} }}"));
    assert_eq!(xs(&tween("yoyo = true")), [0., 2., 4., 2., 0., 0.]);
    assert_eq!(xs(&tween("loop = true")), [0., 2., 0., 2., 0., 2.]);
    assert_eq!(xs(&tween("loop = 2")), [0., 2., 0., 2., 4., 4.]);
    assert_eq!(xs(&tween("loop = 2, yoyo = true")), [0., 2., 4., 2., 0., 2., 4., 2., 0., 0.]);
}

#[test]
fn eases_follow_their_formulas() {
    // Thousandths of the way at a quarter, a half and three quarters of the time.
    for (ease, expected) in [
        ("in-quad", [62.5, 250., 562.5]),
        ("out-quad", [437.5, 750., 937.5]),
        ("in-out-quad", [125., 500., 875.]),
        ("easeInCubic", [15.6, 125., 421.9]),
        ("in-quart", [3.9, 62.5, 316.4]),
        ("out-quint", [762.7, 968.8, 999.]),
        ("in-out-sine", [146.4, 500., 853.6]),
        ("in-expo", [5.5, 31.3, 176.8]),
        ("out-circ", [661.4, 866., 968.2]),
        ("in-back", [-64.1, -87.7, 182.6]),
        ("in-out-back", [-99.7, 500., 1099.7]),
        ("out-elastic", [911.6, 1015.6, 1005.5]),
        ("out-bounce", [472.7, 765.6, 972.7]),
        ("steps(2)", [0., 500., 500.]),
        ("cubic-bezier(0.25, 0.1, 0.25, 1)", [408.5, 802.4, 960.5]),
    ] {
        let tween = format!("{{ type = 'tween', to = {{ position = [1000, 0] }}, duration = '4f', ease = '{ease}' }}");
        let [first, between @ .., last] = xs::<5>(&doing(&tween));
        assert_eq!([first, last], [0., 1000.], "{ease}");
        assert!(between.iter().zip(expected).all(|(x, expected)| (x - expected).abs() < 0.1), "{ease}: {between:?}");
    }
}

#[test]
fn a_path_is_followed_at_a_constant_speed() {
    let path = |keys| positions(&format!("{{ type = 'path', points = [[0, 0], [6, 0], [6, 2]], {keys} }}"), 5);
    assert_eq!(path("duration = '4f'"), [[0., 0.], [2., 0.], [4., 0.], [6., 0.], [6., 2.]]);
    assert_eq!(path("speed = 3"), [[0., 0.], [3., 0.], [6., 0.], [6., 2.], [6., 2.]]);
    assert_eq!(path("duration = '2f', yoyo = true"), [[0., 0.], [4., 0.], [6., 2.], [4., 0.], [0., 0.]]);
    assert_eq!(path("duration = '2f', loop = true"), [[0., 0.], [4., 0.], [0., 0.], [4., 0.], [0., 0.]]);
    assert_eq!(path("duration = '2f', ease = 'in-quad'")[1], [2., 0.]);
}

#[test]
fn a_smooth_path_curves_through_its_points_at_a_constant_speed() {
    let path =
        positions("{ type = 'path', points = [[0, 0], [40, 40], [80, 0]], smooth = true, duration = '40f' }", 41);
    assert_eq!([path[0], path[20], path[40]], [[0., 0.], [40., 40.], [80., 0.]]);
    assert!(path[17][1] > path[17][0] + 1.0, "it bulges past the straight line");
    let strides: Vec<f64> =
        path.windows(2).map(|pair| (pair[1][0] - pair[0][0]).hypot(pair[1][1] - pair[0][1])).collect();
    assert!(strides.iter().all(|stride| (stride / strides[0] - 1.0).abs() < 0.01), "{strides:?}");
}

#[test]
fn orient_turns_the_art_along_a_path() {
    for (art, expected) in [("true", [0., 0., 90.]), ("'up'", [90., 90., 180.])] {
        let scene =
            doing(&format!("{{ type = 'path', points = [[0, 0], [3, 0], [3, 9]], speed = 2, orient = {art} }}"));
        assert_eq!(track(&scene, "a", 3, |a| a.rotation), expected);
    }
}

#[test]
fn set_begins_a_sequence_with_its_first_hold_in_full() {
    let keys = "play = 'idle'
                actions = [{ type = 'set', play = 'run', when = '1f' }, { type = 'set', frame = 7, when = '6f' }]";
    let scene = scene(&strip("idle = { frames = 0 }\nrun = { frames = '4-6', hold = '2f' }", keys));
    assert_eq!(cells(&scene), [0, 4, 4, 5, 5, 6, 7, 7, 7]);
}

#[test]
fn set_steers_a_named_action() {
    let steered = |action, change| {
        doing(&format!("{{ name = 'go', {action} }}, {{ type = 'set', action = 'go', when = '1f', {change} }}"))
    };
    let thrust = "type = 'thrust', bearing = 90, power = 2, friction = 0";
    assert_eq!(xs(&steered("type = 'move', velocity = [1, 0]", "velocity = [5, 0]")), [0., 1., 6.]);
    assert_eq!(xs(&steered(thrust, "bearing = 270")), [0., 2., 0.]);
    assert_eq!(xs(&steered(thrust, "power = 7")), [0., 2., 9.]);
    assert_eq!(xs(&steered(thrust, "friction = 1")), [0., 2., 6.]);
}

#[test]
fn a_blink_ends_as_it_began() {
    assert_eq!(blinks(&doing("{ type = 'toggle', every = '2f', duration = '7f' }"), 10), "##..##.###");
}

#[test]
fn a_hidden_sprite_still_moves_and_animates() {
    let scene = scene(&strip("run = {}", "visible = false\nactions = [{ type = 'move', velocity = [1, 0] }]"));
    assert_eq!((xs(&scene), cells(&scene)), ([0., 1., 2.], [0, 1, 2]));
}

#[test]
fn reverse_undoes_the_tick_and_turns_every_velocity() {
    let actions = "{ type = 'move', velocity = [3, 0] }, { type = 'move', velocity = [1, 0] },
                   { type = 'reverse', when = { hits = 'wall' } }";
    let scene = scene(&(square("a", "", actions) + &square("wall", "position = [20, 0]", "")));
    assert_eq!(xs(&scene), [0., 4., 8., 8., 4., 0.]);
}

#[test]
fn spawn_puts_a_copy_here_with_a_clock_of_its_own() {
    let gun =
        square("a", "", "{ type = 'move', velocity = [10, 0] }, { type = 'spawn', sprite = 'shot', when = '2f' }");
    let life = "{ type = 'move', velocity = [1, 0] }, { type = 'remove', when = '3f' }";
    let scene = scene(&(gun + &square("shot", "template = true\nposition = [5, 7]", life)));
    assert_eq!(track(&scene, "shot#0", 9, |shot| shot.position), [[25., 7.], [26., 7.], [27., 7.]]);
    assert_eq!([frames_with(&scene, "spawn", 9), frames_with(&scene, "remove", 9)], [[2], [5]]);
}

#[test]
fn an_emitter_spawns_after_every_period() {
    let emitter = square("a", "", "{ type = 'spawn', sprite = 'dot', every = '250ms', when = '1f', duration = '1s' }");
    assert_eq!(frames_with(&scene(&(emitter + &square("dot", "template = true", ""))), "spawn", 20), [3, 6, 8, 11]);
}
