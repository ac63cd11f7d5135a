//! Many copies of a sprite.

use spriteanim::{Animation, FrameRange, Length, Result, Simulation, View};

use crate::{Folder, assert_refused, repeated};

const DOT: &str = "[[sprites]]\ncolor = 'red'\nsize = [1, 1]";

fn start(toml: &str) -> Result<Simulation> {
    Simulation::new(&Folder::new().scene(toml).unwrap())
}

#[test]
fn what_each_copy_holds_is_limited() {
    let actions = format!("actions = [{}]", "{ type = 'move' },".repeat(2000));
    let points = repeated(1000, |x| format!("[{x}, {{ min = 0, max = 9 }}],"));
    let path = format!("actions = [{{ type = 'path', smooth = true, speed = 1, points = [{points}] }}]");
    let children = format!("{DOT}\nparent = 'a'\ncount = 0\n").repeat(1000);
    for burden in [actions, path, children] {
        assert_refused(start(&format!("{DOT}\nname = 'a'\ncount = 200_000\n{burden}")), "1073741824 bytes of state");
    }
}

#[test]
fn removed_sprites_give_their_state_back() {
    let emitter = format!("{DOT}\nactions = [{{ type = 'spawn', sprite = 't', every = '1f' }}]");
    let points = "[0, { min = 0, max = 9 }],".repeat(1000);
    let unused = format!("{{ type = 'path', when = '9s', smooth = true, speed = 1, points = [{points}] }}");
    let template = format!("name = 't'\ntemplate = true\ncount = 100\nactions = [{{ type = 'remove' }}, {unused}]");
    start(&format!("{emitter}\n{DOT}\n{template}")).unwrap().advance_to(20).unwrap();
}

/// Trying each of the 10,000,000,000 pairs would take minutes.
#[test]
fn two_heaps_that_touch_do_not_hit() {
    let heap = |name, x| format!("{DOT}\nname = '{name}'\ncount = 100_000\nposition = [{x}, 0]\n");
    let toml = heap("a", 0) + &heap("b", 1) + "actions = [{ type = 'remove', when = { hits = 'a' } }]";
    assert_eq!(start(&toml).unwrap().sprites().count(), 200_000);
}

/// The same, where one heap is in two parts with the other between them.
#[test]
fn a_heap_between_two_others_does_not_hit() {
    let heap = |name, x| format!("{DOT}\nname = '{name}'\ncount = 100_000\nposition = [{x}, 0]\n");
    let toml = heap("a", "1") + &heap("b", "{ min = 0, max = 2, step = 2 }");
    let waiting = toml + "actions = [{ type = 'remove', when = { hits = 'a' } }]";
    assert_eq!(start(&waiting).unwrap().sprites().count(), 200_000);
}

#[test]
fn crowds_pursue_and_watch_each_other() {
    let crowd = format!("{DOT}\ncount = 50_000\nposition = [{{ min = 0, max = 9999 }}, {{ min = 0, max = 9999 }}]");
    let covered = "{ type = 'remove', when = { sprite = 'a', covers = [{ min = -99, max = -9 }, 0] } }";
    let toml = format!("{crowd}\nname = 'a'\n{crowd}\nactions = [{{ type = 'thrust', toward = 'a' }}, {covered}]");
    assert_eq!(start(&toml).unwrap().sprites().count(), 100_000);
}

/// Simulating as far as the limit would take 20,000,000,000 ticks.
#[test]
fn a_slow_runaway_is_refused_without_being_simulated() {
    let emitter = format!("{DOT}\nactions = [{{ type = 'spawn', sprite = 't', every = '1f' }}]");
    let scene = Folder::new().scene(&format!("{emitter}\n{DOT}\nname = 't'\ntemplate = true")).unwrap();
    let up_to = |last| {
        let range = Some(FrameRange { first: 0, last: Some(last) });
        Animation::of_scene(&scene, &View { duration: Some(Length::Frames(1_000_000)), range, ..View::default() })
    };
    assert!(up_to(199_999).is_ok());
    assert_refused(up_to(200_000), "by frame 200000, spawning `t`: 200001 is over the limit of 200000 live sprites");
    assert_refused(scene.loop_breaks(200_000), "200000 live sprites");
}

#[test]
fn spawning_that_may_stay_within_the_limit_is_not_refused_beforehand() {
    let view = View { duration: Some(Length::Frames(1000)), ..View::default() };
    let is_foreseen = |spawn: &str, emitter: &str, template: &str| {
        let emitter = format!("{DOT}\nactions = [{{ type = 'spawn', sprite = 't', {spawn} }}, {emitter}]");
        let toml = format!("{emitter}\n{DOT}\nname = 't'\ntemplate = true\ncount = 1000\nactions = [{template}]");
        Animation::of_scene(&Folder::new().scene(&toml).unwrap(), &view).is_err()
    };
    assert!(is_foreseen("every = '1f'", "", ""));
    assert!(is_foreseen("every = '1f', duration = '200f'", "", ""));
    assert!(is_foreseen("every = '1f'", "", "{ type = 'remove', when = '201f' }"));
    assert!(is_foreseen("when = '9f'", "", "{ type = 'spawn', sprite = 't', when = '30s' }"));
    for spawn in [
        "every = '1f', duration = '199f'",
        "every = '1f', when = '900f'",
        "every = '1f', delay = { min = '0f', max = '900f' }",
        "every = { min = '1f', max = '9f' }",
        "every = '1f', until = { covers = [0, 0] }",
        "every = '1f', when = { covers = [9, 9] }",
    ] {
        assert!(!is_foreseen(spawn, "", ""), "{spawn}");
    }
    for removal in ["{ type = 'remove', when = '1s' }", "{ type = 'move', edge = ['none', 'remove'] }"] {
        assert!(!is_foreseen("every = '1f'", removal, "") && !is_foreseen("every = '1f'", "", removal), "{removal}");
    }
}

/// Visiting every sprite in every frame would take 5,000,000,000 ticks.
#[test]
fn sprites_that_wait_or_have_finished_cost_nothing() {
    let show = "{ type = 'set', visible = true, when = { from = '1f', by = '5f' } }";
    let hide = "{ type = 'wait', duration = '2f', when = 'then' }, { type = 'toggle', when = 'then' }";
    let mut simulation = start(&format!("{DOT}\ncount = 30_000\nvisible = false\nactions = [{show}, {hide}]")).unwrap();
    simulation.advance_to(149_997).unwrap();
    let visible: Vec<String> = simulation.sprites().filter(|dot| dot.visible).map(|dot| dot.name).collect();
    assert_eq!(visible, ["rectangle-0#29999"]);
}

/// Simulating as far as the limit would take 300,000,000 ticks.
#[test]
fn a_crowd_that_neither_ends_nor_loops_is_refused_without_being_simulated() {
    let length = |sprites: String| {
        let toml = format!("size = [99, 99]\nfps = 1000\n{sprites}");
        spriteanim::Scene::parse(&toml, "crowd.toml").unwrap().frames()
    };
    let crowd = |action: &str| format!("{DOT}\nname = 'crowd'\ncount = 5000\nactions = [{{ {action} }}]\n");
    let bouncing = crowd("type = 'move', velocity = [{ min = 1, max = 9 }, 1], edge = 'bounce'");
    assert_refused(length(bouncing), "because of `crowd`");
    assert_refused(length(crowd("type = 'move', velocity = [1, 0], duration = '61s'")), "because of `crowd`");

    let swaying = crowd("type = 'move', velocity = [1, 0], turn_every.x = '3f'");
    let stray = format!("{DOT}\nname = 'stray'\nactions = [{{ type = 'move', velocity = [1, 0] }}]");
    assert_refused(length(swaying.clone() + &stray), "because of `stray`");
    assert_eq!(length(swaying).unwrap(), 6);
}

#[test]
fn toml_that_would_take_gigabytes_is_refused_before_it_is_parsed() {
    let list_of = |item: &str, count| Folder::new().scene(&format!("x = [{}]", item.repeat(count)));
    assert_refused(list_of("{a.b=1},", 250_001), "500000 tables");
    assert_refused(list_of(&("[".repeat(50) + &"]".repeat(50) + ","), 110_000), "bytes of memory to parse");
}
