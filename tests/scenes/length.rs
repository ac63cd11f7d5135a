//! The length of a scene that gives none, and what breaks a loop.

use crate::stage::*;

fn length(toml: &str) -> usize {
    scene(toml).frames().unwrap()
}

fn length_of(actions: &str) -> usize {
    doing(actions).frames().unwrap()
}

#[test]
fn a_still_scene_is_one_frame() {
    assert_eq!([length(""), length_of(""), length_of("{ type = 'toggle' }")], [1, 1, 1]);
}

#[test]
fn the_last_frame_is_the_one_in_which_the_last_thing_ends() {
    assert_eq!(length_of("{ type = 'move', velocity = [1, 0], duration = '5f' }"), 6);
    assert_eq!(length_of("{ type = 'wait', duration = '3f' }, { type = 'toggle', when = '9f' }"), 10);
    assert_eq!(length_of("{ type = 'move', velocity = [20, 0], edge = 'remove' }"), 7);
    assert_eq!(length_of("{ type = 'move', velocity = [20, 0], edge = 'stop' }"), 6);
    assert_eq!(length_of("{ type = 'move', velocity = [5, 0], until = { covers = [22, 5] } }"), 4);
    assert_eq!(length_of("{ type = 'move', velocity = [5, 0] }, { type = 'toggle', when = { covers = [22, 5] } }"), 4);
    assert_eq!(length_of("{ type = 'wait', duration = '60s' }"), 601);
    assert_eq!(length(&strip("die = { frames = '0-2', hold = '2f', loop = false }", "")), 7);
}

#[test]
fn an_ending_wins_over_what_merely_loops() {
    assert_eq!(
        length(&(strip("run = { frames = '0-1' }", "") + &square("b", "", "{ type = 'remove', when = '5f' }"))),
        6
    );
}

#[test]
fn otherwise_it_is_the_first_return_to_frame_0() {
    let pacing = square("b", "", "{ type = 'move', velocity = [0.1, 0], turn_every = { x = '5f' } }");
    assert_eq!(length(&pacing), 10);
    assert_eq!(length(&(strip("run = { frames = '0-3' }", "") + &pacing)), 20);
    assert_eq!(length(&strip("run = { frames = '0-2', hold = '150ms' }", "")), 9);
    assert_eq!(length(&strip("run = { frames = [0, 0, 1] }", "")), 3);
    assert_eq!(length_of("{ type = 'move', velocity = [4, 0], edge = 'torus' }"), 25);
    assert_eq!(length_of("{ type = 'toggle', every = '3f' }"), 6);
    assert_eq!(length_of("{ type = 'tween', by = { rotation = 360 }, duration = '7f', loop = true }"), 7);
}

#[test]
fn a_tiled_layer_loops_after_one_tile() {
    let panning = "camera.actions = [{ type = 'move', velocity = [2, 0] }]\n";
    assert_eq!(length(&(panning.to_owned() + &square("a", "tile = 'x'\nparallax = 0.5", ""))), 10);
}

#[test]
fn sequences_that_lead_back_to_the_first_make_a_loop() {
    let sequences = "x = { frames = '0-1', next = 'y' }\ny = { frames = '2-4', next = 'x' }";
    assert_eq!(length(&strip(sequences, "play = 'x'")), 5);
}

#[test]
fn a_scene_that_neither_ends_nor_loops_names_the_sprite_in_the_way() {
    for action in ["{ type = 'move', velocity = [1, 0] }", "{ type = 'wait', duration = '61s' }"] {
        let scene = scene(&(square("rock", "", "") + &square("drifter", "", action)));
        assert_refused(scene.frames(), &["60 s, because of `drifter`", "duration"]);
    }
}

#[test]
fn loop_breaks_say_what_would_jump() {
    let pacing = square("b", "", "{ type = 'move', velocity = [1, 0], turn_every = { x = '3f' } }");
    let scene = scene(&(strip("run = { frames = '0-3' }", "") + &pacing));
    let breaks = |frames| scene.loop_breaks(frames).unwrap().iter().map(ToString::to_string).collect::<Vec<_>>();
    assert_eq!(breaks(4), ["`b` is [2, 0] from where it began"]);
    assert_eq!(breaks(6), ["`a` is at another point in its sequence"]);
    assert!(breaks(12).is_empty());
}
