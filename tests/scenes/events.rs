//! Each kind of event.

use spriteanim::Scene;

use crate::stage::*;

/// `a` moves right 5 px a frame, and steps 1 px down whenever it hits `b`.
fn toward_a_wall(own_keys: &str, wall_keys: &str) -> Scene {
    let actions = "{ type = 'move', velocity = [5, 0] },
                   { type = 'tween', by = { position = [0, 1] }, duration = '0f', when = { hits = 'b' } }";
    scene(&(square("a", own_keys, actions) + &square("b", &format!("position = [20, 0]\n{wall_keys}"), "")))
}

/// The frames in which `a` answered a hit, which must be those in which a trace reports one.
fn hits(own_keys: &str, wall_keys: &str) -> Vec<usize> {
    let scene = toward_a_wall(own_keys, wall_keys);
    let ys = track(&scene, "a", 10, |sprite| sprite.position[1]);
    let answered: Vec<usize> = (1..10).filter(|&frame| ys[frame] > ys[frame - 1]).collect();
    assert_eq!(answered, frames_with(&scene, "hit", 10));
    answered
}

#[test]
fn a_hit_is_the_beginning_of_an_overlap_and_touching_is_none() {
    assert_eq!(hits("", ""), [3]);
}

#[test]
fn only_solid_sprites_hit() {
    assert_eq!(hits("", "solid = false"), [0; 0]);
    assert_eq!(hits("", "visible = false"), [0; 0]);
    assert_eq!(hits("", "visible = false\nsolid = true"), [3]);
}

#[test]
fn a_hitbox_follows_flip_and_scale_but_not_rotation() {
    assert_eq!(hits("hitbox = [0, 0, 2, 10]", ""), [4]);
    assert_eq!(hits("hitbox = [0, 0, 2, 10]\nflip = 'x'", ""), [3]);
    assert_eq!(hits("hitbox = [0, 0, 4, 10]\nscale = [3, 1]", ""), [2]);
    assert_eq!(hits("rotation = 45", ""), [3]);
}

#[test]
fn an_opaque_hitbox_is_the_rectangle_round_the_pixels() {
    let toml = "size = [9, 9]\nsheets.s.file = 's.png'
                sprites = [{ name = 'a', sheet = 's', hitbox = 'opaque', scale = 2, position = [10, 0] }]";
    let scene = Folder::new().with_picture("s.png", ".... .r.. ..r. ....").load(toml).unwrap();
    assert_eq!(
        track(&scene, "a", 1, |a| a.hitbox.map(|area| (area.low.to_array(), area.high.to_array()))),
        [Some(([12., 2.], [16., 6.]))]
    );
}

#[test]
fn sprites_that_part_and_meet_again_hit_again() {
    let pacing = square("a", "", "{ type = 'move', velocity = [5, 0], turn_every = { x = '3f' } }");
    assert_eq!(frames_with(&scene(&(pacing + &square("b", "position = [20, 0]", ""))), "hit", 12), [3, 9]);
}

#[test]
fn covers_fires_when_the_box_begins_to_hold_the_point() {
    // The box holds its near side and not its far one, so 20 is inside from x = 15 to x = 20.
    let scene = doing("{ type = 'move', velocity = [5, 0] }, { type = 'toggle', when = { covers = [20, 0] } }");
    assert_eq!(blinks(&scene, 7), "###....");
}

#[test]
fn plays_fires_at_each_beginning_of_its_step() {
    let toggling = |event| {
        let keys = format!("actions = [{{ type = 'toggle', when = {event} }}]");
        blinks(&scene(&strip("run = { frames = '0-2', hold = '2f' }", &keys)), 12)
    };
    assert_eq!(toggling("{ plays = 'run' }"), "......######");
    assert_eq!(toggling("{ plays = 'run', step = 2 }"), "####......##");
}

#[test]
fn a_step_too_short_to_show_still_fires() {
    let keys = "actions = [{ type = 'toggle', when = { plays = 'run', step = 1 } }]";
    let scene = scene(&strip("run = { frames = '0-2', hold = ['120ms', '10ms', '1s'] }", keys));
    assert_eq!((cells(&scene), &*blinks(&scene, 3)), ([0, 0, 2], "##."));
}

#[test]
fn finishes_fires_when_the_last_hold_runs_out() {
    let keys = "actions = [{ type = 'toggle', when = { finishes = 'die' } }]";
    assert_eq!(blinks(&scene(&strip("die = { frames = '0-1', hold = '2f', loop = false }", keys)), 7), "####...");
    assert_eq!(blinks(&scene(&strip("die = { frames = '0-1', hold = '1f', loop = 3 }", keys)), 8), "######..");
}

#[test]
fn edge_fires_when_a_rule_first_acts() {
    let toggling = |rule| {
        let moving = format!("{{ type = 'move', velocity = [4, 0], area = [0, -9, 20, 99], {rule} }}");
        blinks(&doing(&format!("{moving}, {{ type = 'toggle', when = 'edge' }}")), 8)
    };
    assert_eq!(toggling("edge = 'bounce'"), "###...##");
    assert_eq!(toggling("edge = 'slide', acceleration = [0.01, 0]"), "###.....");
}

#[test]
fn sprite_watches_another() {
    let runner = "{ type = 'move', velocity = [5, 0], area = [0, 0, 37, 10], edge = 'stop' }";
    let others = square("b", "", runner) + &square("c", "position = [20, 0]", "");
    for (event, seen) in [("hits = 'c'", "###....."), ("covers = [32, 5]", "#####..."), ("edge = true", "######..")] {
        let watcher =
            square("a", "position = [0, 50]", &format!("{{ type = 'toggle', when = {{ sprite = 'b', {event} }} }}"));
        assert_eq!(blinks(&scene(&(watcher + &others)), 8), seen, "{event}");
    }
}

#[test]
fn both_sides_answer_a_hit_that_removes_them() {
    let vanishing = |name, other| square(name, "", &format!("{{ type = 'remove', when = {{ hits = '{other}' }} }}"));
    let scene = scene(&(vanishing("a", "b") + &vanishing("b", "a")));
    assert_eq!(each_frame(&scene, 1, |now| now.sprites().count()), [0]);
}

#[test]
fn a_sprite_can_leave_something_behind_in_the_frame_of_its_removal() {
    for actions in [
        "{ type = 'remove', when = '2f' }, { type = 'spawn', sprite = 'puff', when = 'then' }",
        "{ type = 'move', velocity = [60, 0], edge = 'remove' }, { type = 'spawn', sprite = 'puff', when = 'edge' }",
    ] {
        let scene = scene(&(square("a", "", actions) + &square("puff", "template = true", "")));
        let alive = each_frame(&scene, 4, |now| now.sprites().map(|sprite| sprite.name).collect::<String>());
        assert_eq!(alive, ["a", "a", "puff#0", "puff#0"], "{actions}");
    }
}
