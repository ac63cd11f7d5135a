//! Each edge rule, for a 10 px square in an area that runs from 20 to 50.

use crate::stage::*;

/// Where the square is on one axis in the first frames. Both axes must agree.
fn along(start: f64, speed: f64, keys: &str) -> Vec<f64> {
    let [x, y] = [0, 1].map(|axis| {
        let pair = |value: f64, other: f64| if axis == 0 { [value, other] } else { [other, value] };
        let moving = format!("{{ type = 'move', velocity = {:?}, area = [20, 20, 30, 30], {keys} }}", pair(speed, 0.));
        let scene = scene(&square("a", &format!("position = {:?}", pair(start, 30.)), &moving));
        track(&scene, "a", 5, |sprite| sprite.position[axis])
    });
    assert_eq!(x, y);
    x
}

#[test]
fn none_ignores_the_area() {
    assert_eq!(along(45., 5., "edge = 'none'"), [45., 50., 55., 60., 65.]);
}

#[test]
fn wrap_waits_until_the_box_is_past_the_side() {
    assert_eq!(along(45., 5., "edge = 'wrap'"), [45., 50., 10., 15., 20.]);
    assert_eq!(along(15., -5., "edge = 'wrap'"), [15., 10., 50., 45., 40.]);
    assert_eq!(along(-10., 5., "edge = 'wrap'"), [-10., -5., 0., 5., 10.]);
}

#[test]
fn remove_acts_when_wrap_would() {
    assert_eq!(along(45., 5., "edge = 'remove'"), [45., 50.]);
    assert_eq!(along(15., -5., "edge = 'remove'"), [15., 10.]);
}

#[test]
fn torus_shifts_by_the_size_of_the_area() {
    assert_eq!(along(36., 4., "edge = 'torus'"), [36., 40., 14., 18., 22.]);
    assert_eq!(along(18., -4., "edge = 'torus'"), [18., 14., 40., 36., 32.]);
}

#[test]
fn bounce_clamps_and_turns_back() {
    assert_eq!(along(36., 4., "edge = 'bounce'"), [36., 40., 40., 36., 32.]);
    assert_eq!(along(23., -4., "edge = 'bounce', restitution = 0.5"), [23., 20., 22., 24., 26.]);
}

#[test]
fn stop_halts_both_axes_and_slide_only_one() {
    let diagonal = |edge| {
        let moving = format!("{{ type = 'move', velocity = [5, 1], edge = {edge} }}");
        track(&scene(&square("a", "position = [85, 0]", &moving)), "a", 4, |sprite| sprite.position)
    };
    assert_eq!(diagonal("'stop'"), [[85., 0.], [90., 1.], [90., 2.], [90., 2.]]);
    assert_eq!(diagonal("'slide'"), [[85., 0.], [90., 1.], [90., 2.], [90., 3.]]);
    assert_eq!(diagonal("['none', 'stop']"), [[85., 0.], [90., 1.], [95., 2.], [100., 3.]]);
}

#[test]
fn slide_acts_on_touching_and_stop_only_on_crossing() {
    let first =
        |rule| frames_with(&doing(&format!("{{ type = 'move', velocity = [45, 1], edge = '{rule}' }}")), "edge", 5);
    assert_eq!([first("slide"), first("stop")], [[2], [3]]);
}

#[test]
fn rules_see_the_scaled_box_round_the_anchor_unrotated() {
    let keys = "position = [70, 50]\nanchor = 'center'\nscale = 3\nrotation = 45";
    assert_eq!(xs(&scene(&square("a", keys, "{ type = 'move', velocity = [10, 0], edge = 'stop' }"))), [70., 80., 85.]);
}
