//! `count`, and random ranges.

use std::collections::BTreeSet;

use crate::stage::*;

/// The x in `frame` of every sprite whose name begins with `prefix`.
fn xs_of(toml: &str, prefix: &str, frame: usize) -> Vec<f64> {
    let all = each_frame(&scene(toml), frame + 1, |now| {
        now.sprites().filter(|sprite| sprite.name.starts_with(prefix)).map(|sprite| sprite.position[0]).collect()
    });
    all.into_iter().next_back().unwrap()
}

fn distinct(values: Vec<f64>) -> Vec<i64> {
    values.into_iter().map(|x| (x * 1e6).round() as i64).collect::<BTreeSet<_>>().into_iter().collect()
}

fn scattered(name: &str, range: &str) -> String {
    square(name, &format!("count = 1000\nposition = [{range}, 0]"), "")
}

#[test]
fn a_range_is_real_valued_and_even() {
    let xs = xs_of(&scattered("a", "{ min = 10, max = 14 }"), "a", 0);
    assert!(xs.iter().all(|x| (10.0..=14.0).contains(x)));
    for quarter in [10., 11., 12., 13.] {
        assert!((200..300).contains(&xs.iter().filter(|x| x.floor() == quarter).count()));
    }
    assert!(distinct(xs).len() > 990);
}

#[test]
fn a_step_gives_every_multiple_with_both_ends() {
    let xs = xs_of(&scattered("a", "{ min = 0, max = 0.3, step = 0.1 }"), "a", 0);
    assert_eq!(distinct(xs), [0, 100_000, 200_000, 300_000]);
}

#[test]
fn two_ranges_in_one_sprite_are_independent() {
    let coin = "{ min = 0, max = 1, step = 1 }";
    let scene = scene(&square("a", &format!("count = 100\nposition = [{coin}, {coin}]"), ""));
    let sums = each_frame(&scene, 1, |now| now.sprites().map(|a| a.position[0] + 2.0 * a.position[1]).collect());
    assert_eq!(distinct(sums.into_iter().next().unwrap()).len(), 4);
}

#[test]
fn speeds_times_and_plays_may_be_ranges() {
    for action in [
        "type = 'move', velocity = [{ min = '10/s', max = '30/s', step = '10/s' }, 0], duration = '1f'",
        "type = 'move', velocity = [1, 0], duration = { min = '1f', max = '3f', step = '1f' }",
        "type = 'move', velocity = [1, 0], when = { min = '5f', max = '7f', step = '1f' }",
    ] {
        let xs = xs_of(&square("a", "count = 50", &format!("{{ {action} }}")), "a", 8);
        assert_eq!(distinct(xs), [1_000_000, 2_000_000, 3_000_000], "{action}");
    }
    let spins = "{ type = 'tween', by = { rotation = 360 }, duration = '2f', loop = { min = 1, max = 3 } },
                 { type = 'move', velocity = [1, 0], when = 'then' }";
    assert_eq!(distinct(xs_of(&square("a", "count = 50", spins), "a", 8)), [2_000_000, 4_000_000, 6_000_000]);
}

#[test]
fn the_seed_chooses_the_values() {
    let seeded = |seed| xs_of(&format!("{seed}\n{}", scattered("a", "{ min = 0, max = 9 }")), "a", 0);
    assert_eq!(seeded(""), seeded("seed = 0"));
    assert_ne!(seeded("seed = 1"), seeded("seed = 0"));
}

#[test]
fn adding_a_sprite_or_a_copy_changes_no_other() {
    let named = scattered("a", "{ min = 0, max = 9 }");
    let unnamed = named.replace("name = 'a'", "");
    let newcomer = "[[sprites]]\ntext = 'new'\ncount = 5\nposition = [{ min = 0, max = 9 }, 0]\n";
    for (sprite, prefix) in [(&named, "a"), (&unnamed, "rectangle")] {
        assert_eq!(xs_of(&format!("{newcomer}{sprite}{newcomer}"), prefix, 0), xs_of(sprite, prefix, 0));
    }
    assert_eq!(xs_of(&named.replace("1000", "1001"), "a", 0)[..1000], xs_of(&named, "a", 0));
}

#[test]
fn every_spawned_copy_draws_its_own_values() {
    let emitters = square("a", "count = 2", "{ type = 'spawn', sprite = 't', every = '1f' }");
    let template = square("t", "template = true\ncount = 3\nposition = [{ min = 0, max = 90 }, 0]", "");
    assert_eq!(distinct(xs_of(&(emitters + &template), "t", 4)).len(), 2 * 3 * 4);
}

#[test]
fn a_name_in_an_event_matches_every_copy_and_each_copy_answers_for_itself() {
    let coins = square(
        "coin",
        "count = 30\nposition = [{ min = 20, max = 60, step = 20 }, 0]",
        "{ type = 'remove', when = { hits = 'a' } }",
    );
    let actions = "{ type = 'move', velocity = [20, 0] }, { type = 'toggle', when = { hits = 'coin' } }";
    let toml = square("a", "solid = true", actions) + &coins;
    assert_eq!([0, 1, 2, 3].map(|frame| distinct(xs_of(&toml, "coin", frame)).len()), [3, 2, 1, 0]);
    assert_eq!(blinks(&scene(&toml), 5), "#.#..");
}
