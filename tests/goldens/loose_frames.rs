//! Loose frames are tested as one animation, unless they have goldens of their own.

use crate::{Project, strip};

fn project() -> Project {
    let project = Project::new();
    for frame in 0..3 {
        let cell = image::imageops::crop_imm(&strip(), 4 * frame, 0, 4, 4).to_image();
        project.image(&format!("run_{frame}.png"), &cell);
    }
    project
}

#[test]
fn frames_share_one_golden() {
    let project = project();
    project.run("test --recursive --update", 0);
    assert!(project.path("golden/run_%d.png/run.png").is_file());
    project.run("test --prune", 0).ends_with("1 passed");
    project.run("test run_%d.png", 0).ends_with("1 passed");
    project.paint("run_1.png", (1, 1), [9, 9, 9, 255]).run("test", 1).says("run_%d.png");
    project.remove("run_0.png").remove("run_1.png").run("test", 1);
}

#[test]
fn frames_with_goldens_of_their_own_stay_tested() {
    let project = project();
    project.run("test run_0.png run_1.png run_2.png --update", 0);
    project.run("test --recursive", 0).ends_with("3 passed");
    project.run("test run_%d.png --update", 0);
    project.run("test --recursive --prune", 0).ends_with("4 passed");
}
