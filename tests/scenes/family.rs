//! Parents, and the camera.

use spriteanim::Scene;

use crate::stage::*;

/// The corners of the box of `a`, a child at [10, 0] of a square at [50, 50].
fn child_box(parent_keys: &str) -> [[f64; 2]; 2] {
    let parent = square("p", &format!("position = [50, 50]\n{parent_keys}"), "");
    let scene = scene(&(square("a", "parent = 'p'\nposition = [10, 0]", "") + &parent));
    track(&scene, "a", 1, |a| [a.bounds.low.map(tidy).into(), a.bounds.high.map(tidy).into()])[0]
}

#[test]
fn a_child_inherits_the_transform() {
    assert_eq!(child_box(""), [[60., 50.], [70., 60.]]);
    assert_eq!(child_box("scale = 2"), [[70., 50.], [90., 70.]]);
    assert_eq!(child_box("flip = 'x'"), [[40., 50.], [50., 60.]]);
    assert_eq!(child_box("rotation = 90"), [[50., 60.], [60., 70.]]);
}

#[test]
fn a_child_inherits_opacity_visibility_and_removal_through_every_generation() {
    let life = "{ type = 'toggle', when = '1f' }, { type = 'remove', when = '2f' }";
    let family = [
        square("a", "parent = 'p'\nopacity = 0.5", ""),
        square("p", "parent = 'g'", ""),
        square("g", "opacity = 0.5", life),
    ];
    assert_eq!(track(&scene(&family.concat()), "a", 5, |a| (a.opacity, a.visible)), [(0.25, true), (0.25, false)]);
}

#[test]
fn a_layer_shows_its_own_cells_for_the_step_that_its_parent_shows() {
    let body = strip(
        "idle = { frames = 0 }\nrun = { frames = '1-2', hold = '2f' }",
        "play = 'idle'\nactions = [{ type = 'set', play = 'run', when = '1f' }]",
    );
    let hat = "[sheets]
               hat = { file = 'strip.png', cell = 1, sequences = { idle.frames = 7, run.frames = '5-6' } }
               [[sprites]]\nname = 'hat'\nsheet = 'hat'\nparent = 'a'\nplay = 'parent'";
    assert_eq!(track(&scene(&format!("{hat}\n{body}")), "hat", 4, |hat| hat.cell.unwrap()), [7, 5, 5, 6]);
}

#[test]
fn each_copy_of_a_parent_has_its_own_children() {
    let parents = square("p", "count = 2\nposition = [{ min = 0, max = 90 }, 0]", "");
    let spawner = square("s", "", "{ type = 'spawn', sprite = 't' }");
    let children = square("c", "parent = 'p'", "") + &square("d", "parent = 't'", "");
    let scene = scene(&[parents, spawner, square("t", "template = true\nposition = [7, 7]", ""), children].concat());
    let corner = |name| track(&scene, name, 1, |sprite| sprite.bounds.low.to_array())[0];
    assert_eq!(["c#0", "c#1", "d#0"].map(corner), [corner("p#0"), corner("p#1"), [7., 7.]]);
    assert_ne!(corner("p#0"), corner("p#1"));
}

/// `a` has its centre at [105, 205], and moves by [10, 1] a frame.
fn filmed(camera: &str, others: &str) -> Scene {
    let walker = square("a", "position = [100, 200]", "{ type = 'move', velocity = [10, 1] }");
    scene(&format!("camera = {{ {camera} }}\n{walker}{others}"))
}

fn views(camera: &str) -> Vec<[f64; 2]> {
    each_frame(&filmed(camera, ""), 3, |now| now.camera().into())
}

#[test]
fn the_camera_keeps_its_sprite_in_the_middle() {
    assert_eq!(views("follow = 'a'"), [[55., 155.], [65., 156.], [75., 157.]]);
    assert_eq!(views("follow = 'a', offset = [5, -5]")[0], [60., 150.]);
    assert_eq!(views("follow = 'a', axis = 'x', position = [0, 9]"), [[55., 9.], [65., 9.], [75., 9.]]);
    assert_eq!(views("follow = 'a', bounds = [60, 0, 110, 200]"), [[60., 100.], [65., 100.], [70., 100.]]);
}

#[test]
fn camera_actions_move_it_and_add_to_following() {
    let panning = "actions = [{ type = 'move', velocity = [0, 2] }]";
    assert_eq!(views(&format!("position = [3, 4], {panning}")), [[3., 4.], [3., 6.], [3., 8.]]);
    assert_eq!(views(&format!("follow = 'a', {panning}")), [[55., 155.], [65., 158.], [75., 161.]]);
}

#[test]
fn parallax_is_a_share_of_the_camera_and_positions_stay_in_the_world() {
    for (parallax, corner) in [("1", [-40., -20.]), ("0.5", [-20., -10.]), ("0", [0., 0.]), ("[0.25, 1]", [-10., -20.])]
    {
        let scene = filmed("position = [40, 20]", &square("b", &format!("parallax = {parallax}"), ""));
        assert_eq!(track(&scene, "b", 1, |b| (b.position.to_array(), b.bounds.low.to_array())), [([0., 0.], corner)]);
    }
}
