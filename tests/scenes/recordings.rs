//! Motion recorded from three classic sprite programs, which scenes must be able to reproduce.

use std::fs;

use spriteanim::Scene;

use crate::stage::*;

fn recording(name: &str) -> (Scene, String) {
    let path = repository().join("tests/scenes/motion").join(name);
    (Scene::open(path.with_extension("toml")).unwrap(), fs::read_to_string(path.with_extension("csv")).unwrap())
}

#[test]
fn every_position_and_cell_agrees() {
    for case in ["birds", "turns", "edges", "thrust", "chase"] {
        let (scene, csv) = recording(case);
        let ours = each_frame(&scene, scene.frames().unwrap(), |now| {
            now.sprites().map(|sprite| (now.frame(), sprite.name, sprite.position, sprite.cell)).collect::<Vec<_>>()
        });
        let (ours, theirs) = (ours.concat(), csv.lines().skip(1));
        assert_eq!(ours.len(), theirs.clone().count(), "{case}");
        for ((frame, name, position, cell), line) in ours.into_iter().zip(theirs) {
            let fields: Vec<&str> = line.split(',').collect();
            let near = |axis: usize| (position[axis] - fields[2 + axis].parse::<f64>().unwrap()).abs() <= 0.01;
            assert_eq!((Ok(frame), &*name, cell), (fields[0].parse(), fields[1], fields[4].parse().ok()), "{case}");
            assert!(near(0) && near(1), "{case}: {position:?} against {line}");
        }
    }
}

#[test]
fn the_chaser_first_hits_in_frame_179() {
    assert_eq!(frames_with(&recording("chase").0, "hit", 240)[0], 179);
}
