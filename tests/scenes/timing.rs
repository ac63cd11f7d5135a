//! When actions begin and end. Scenes run at 10 fps unless they say otherwise.

use spriteanim::Scene;

use crate::stage::*;

fn at_rate(fps: &str, rest: &str) -> Scene {
    Scene::parse(&format!("size = [9, 9]\nfps = {fps}\n{rest}"), "scene.toml").unwrap()
}

#[test]
fn a_time_is_floored_to_frames_exactly() {
    // As floats, 0.29 x 100 and 4.35 x 100 are a hair under 29 and 435.
    for (fps, time, frames) in [
        ("30", "0.7s", 21),
        ("100", "0.29s", 29),
        ("100", "4.35s", 435),
        ("30", "120ms", 3),
        ("12.5", "2s", 25),
        ("'30000/1001'", "1001ms", 30),
        ("'30000/1001'", "1s", 29),
        ("'30000/1001'", "5f", 5),
    ] {
        assert_eq!(at_rate(fps, &format!("duration = '{time}'")).frames().unwrap(), frames, "{time} at {fps}");
    }
}

#[test]
fn the_default_rate_is_30() {
    assert_eq!(Scene::parse("size = [1, 1]\nduration = '2s'", "scene.toml").unwrap().frames().unwrap(), 60);
}

#[test]
fn speeds_and_accelerations_may_be_per_second() {
    assert_eq!(xs(&doing("{ type = 'move', velocity = ['25/s', 0] }")), [0., 2.5, 5.]);
    assert_eq!(xs(&doing("{ type = 'move', acceleration = ['200/s2', 0] }")), [0., 2., 6., 12.]);
}

#[test]
fn an_instant_action_shows_in_its_own_frame() {
    assert_eq!(xs(&doing("{ type = 'set', position = [7, 0] }")), [7., 7.]);
    assert_eq!(xs(&doing("{ type = 'set', position = [7, 0], when = '2f' }")), [0., 0., 7., 7.]);
}

#[test]
fn a_lasting_action_shows_from_the_next_frame_to_the_end_of_its_duration() {
    let scene = doing("{ type = 'move', velocity = [1, 0], when = '2f', duration = '3f' }");
    assert_eq!(xs(&scene), [0., 0., 0., 1., 2., 3., 3.]);
}

#[test]
fn delay_is_added_to_when_before_flooring() {
    assert_eq!(xs(&doing("{ type = 'set', position = [7, 0], when = '150ms', delay = '150ms' }")), [0., 0., 0., 7.]);
    assert_eq!(xs(&doing("{ type = 'move', velocity = [1, 0], delay = '1f' }")), [0., 0., 1.]);
}

#[test]
fn then_leaves_no_gap_and_no_overlap() {
    let scene = doing(
        "{ type = 'move', velocity = [1, 0], duration = '2f' },
         { type = 'move', velocity = [10, 0], duration = '2f', when = 'then' },
         { type = 'set', position = [50, 0], when = 'then' },
         { type = 'move', velocity = [-1, 0], when = 'then', delay = '1f' }",
    );
    assert_eq!(xs(&scene), [0., 1., 2., 12., 50., 50., 49.]);
}

#[test]
fn a_chain_is_summed_first_and_floored_after() {
    // 4 x 1.5 frames is 6; flooring each would give 4.
    let waits = "{ type = 'wait', duration = '150ms', when = 'then' },".repeat(3);
    let scene =
        doing(&format!("{{ type = 'wait', duration = '150ms' }}, {waits} {{ type = 'toggle', when = 'then' }}"));
    assert_eq!(blinks(&scene, 8), "######..");
}

#[test]
fn periods_do_not_drift() {
    // Flips at 1.5, 3, 4.5, 6, 7.5 and 9 frames.
    assert_eq!(blinks(&doing("{ type = 'toggle', every = '150ms' }"), 10), "#..#..#..#");
}

#[test]
fn actions_run_in_list_order() {
    let (step, jump) = ("{ type = 'move', velocity = [1, 0] }", "{ type = 'set', position = [20, 0], when = '1f' }");
    assert_eq!(xs(&doing(&format!("{step}, {jump}"))), [0., 20., 21.]);
    assert_eq!(xs(&doing(&format!("{jump}, {step}"))), [0., 21., 22.]);
}

#[test]
fn sprites_run_in_file_order() {
    // The target leaps from the right of the chaser to its left in frame 1.
    let target = square("b", "position = [50, 0]", "{ type = 'set', position = [-50, 0], when = '1f' }");
    let chaser = square("a", "", "{ type = 'thrust', toward = 'b', power = 1 }");
    assert_eq!(xs(&scene(&format!("{target}{chaser}"))), [0., -1.]);
    assert_eq!(xs(&scene(&format!("{chaser}{target}"))), [0., 1.]);
}

#[test]
fn until_ends_an_action_in_the_frame_of_its_event() {
    // The box [x, x + 10) first holds 14.5 at x = 6.
    let scene = doing(
        "{ type = 'move', velocity = [2, 0], until = { covers = [14.5, 5] } },
         { type = 'move', velocity = [-1, 0], when = 'then' }",
    );
    assert_eq!(xs(&scene), [0., 2., 4., 6., 5., 4.]);
}

#[test]
fn the_first_of_duration_and_until_wins() {
    let moving =
        |time| format!("{{ type = 'move', velocity = [2, 0], duration = '{time}', until = {{ covers = [13, 5] }} }}");
    assert_eq!(xs(&doing(&moving("1f"))), [0., 2., 2., 2.]);
    assert_eq!(xs(&doing(&moving("9f"))), [0., 2., 4., 4.]);
}

/// `a`, whose sequence begins again in frames 0, 4, 8 and so on.
fn on_a_beat(actions: &str) -> Scene {
    scene(&strip("beat = { frames = '0-3', hold = '1f' }", &format!("actions = [{actions}]")))
}

#[test]
fn an_event_that_fires_again_restarts_its_chain() {
    let scene = on_a_beat(
        "{ type = 'move', velocity = [1, 0], duration = '2f', when = { plays = 'beat' } },
         { type = 'move', velocity = [10, 0], when = 'then' }",
    );
    assert_eq!(xs(&scene), [0., 1., 2., 12., 22., 23., 24., 34.]);
}

#[test]
fn once_answers_only_the_first_time() {
    let scene = on_a_beat(
        "{ type = 'move', velocity = [1, 0], duration = '2f', when = { plays = 'beat' }, once = true },
         { type = 'move', velocity = [10, 0], when = 'then' }",
    );
    assert_eq!(xs(&scene), [0., 1., 2., 12., 22., 32., 42.]);
}

#[test]
fn delay_counts_from_the_event() {
    let scene = on_a_beat("{ type = 'toggle', when = { plays = 'beat', step = 1 }, delay = '2f' }");
    assert_eq!(blinks(&scene, 9), "###....##");
}

#[test]
fn an_answer_causes_events_only_in_later_frames() {
    let scene = doing(
        "{ type = 'set', position = [20, 0], when = { covers = [5, 5] } },
         { type = 'set', position = [40, 0], when = { covers = [25, 5] } },
         { type = 'set', position = [60, 0], when = { covers = [45, 5] } }",
    );
    assert_eq!(xs(&scene), [20., 40., 60.]);
}

/// With every event wanted, each sequence is ticked in each frame.
#[test]
fn a_hidden_sequence_keeps_time() {
    let sequences = "odd = { frames = [0, 1, 2, 5], hold = '70ms' }\nback = { frames = '3-6', direction = 'pingpong' }";
    let actions = "{ type = 'toggle', every = { min = '1f', max = '9f' }, when = { min = '0f', max = '9f' } },
        { type = 'set', play = 'back', when = { min = '0f', max = '40f' } },
        { type = 'toggle', when = { sprite = 'clock', edge = true }, delay = { min = '0f', max = '1f' } }";
    let keys = format!("play = 'odd'\nvisible = false\ncount = 40\nactions = [{actions}]");
    let clock = square("clock", "", "{ type = 'move', velocity = [13, 0], edge = 'bounce' }");
    let scene = scene(&(strip(sequences, &keys) + &clock));
    let mut skipping = spriteanim::Simulation::new(&scene).unwrap();
    let mut ticking = spriteanim::Simulation::with_all_events(&scene).unwrap();
    for frame in 0..60 {
        skipping.advance_to(frame).unwrap();
        ticking.advance_to(frame).unwrap();
        assert!(skipping.sprites().eq(ticking.sprites()), "frame {frame}");
    }
}

#[test]
fn a_hidden_sequence_counts_toward_the_length_of_a_loop() {
    let scene = scene(&strip("five = { frames = '0-4', hold = '2f' }", "play = 'five'\nvisible = false"));
    assert_eq!(scene.frames().unwrap(), 10);
}
