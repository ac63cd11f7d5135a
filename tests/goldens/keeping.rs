//! `test` changes only its own goldens.

use crate::{GULL, Project, files::keep_chunks, strip};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";

fn showing(file: &str) -> String {
    format!("size = [32, 8]\nframes = 2\nsheets.art.file = '{file}'\nsprites = [{{ sheet = 'art' }}]\n")
}

#[test]
fn art_in_a_folder_named_golden_is_never_pruned() {
    let project = Project::with_golden(GULL);
    project.run("render a.toml -o skins/golden/knight/run.png -o skins/golden/knight/unused.png -o golden/b.png", 0);
    project.write("golden/copy.png", project.read("golden/a.png"));
    for (number, art) in ["skins/golden/knight/run.png", "golden/b.png", "golden/copy.png"].iter().enumerate() {
        project.write(&format!("s{number}.toml"), showing(art));
    }
    project.run("test --update", 0);
    let before = project.files();
    for options in ["", " --force", " --force --shard 1/9"] {
        project.run(&format!("test --prune{options}"), 0).says("left skins/golden/knight/unused.png").lacks("run.png");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn a_file_without_our_record_is_replaced_or_deleted_only_by_force() {
    let project = Project::with_golden(GULL);
    keep_chunks(&project, "golden/a.png", |kind| !kind.starts_with(b"sp"));
    let stripped = project.read("golden/a.png");
    let still = project.image("golden/a.png", &strip()).read("golden/a.png");
    project.replace("a.toml", "[0, 3]", "[0, 4]");
    for (contents, reason) in
        [(stripped, "did not write it"), (still, "did not write it"), (POINTER.into(), "git lfs pull")]
    {
        let before = project.write("golden/a.png", &contents).write("golden/old.png", &contents).files();
        project.run("test --update --prune", 2).says("golden/a.png was not replaced").says(reason).says("1 orphan");
        assert_eq!(project.files(), before);
        project.run("test --update --prune --force", 0).says("1 updated, 1 pruned");
    }
}

#[test]
fn a_golden_that_another_input_reads_is_not_replaced() {
    let project = Project::with_golden(GULL);
    project.write("b.toml", showing("golden/a.png")).run("test --update", 0);
    let before = project.replace("a.toml", "[0, 3]", "[0, 4]").files();
    for options in ["", " --force", " --shard 1/2"] {
        project.run(&format!("test --update{options}"), 2).says("an input reads it");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn a_read_only_golden_stays() {
    let project = Project::with_golden(GULL);
    let mut permissions = project.path("golden/a.png").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("golden/a.png"), permissions).unwrap();
    let before = project.replace("a.toml", "[0, 3]", "[0, 4]").files();
    project.run("test --update", 2).says("it is read-only");
    assert_eq!(project.files(), before);
}

#[test]
fn naming_the_golden_folder_prunes_nothing() {
    let project = Project::with_golden(GULL);
    project.run("test golden --prune --force", 1).says("nothing to test");
    project.run("test", 0);
}

#[cfg(unix)]
#[test]
fn links_pipes_and_hard_links_lose_nothing() {
    use std::os::unix::fs::symlink;
    let project = Project::with_golden(GULL);
    // The golden of `a.toml` is kept under a name that no scene has.
    project.rename("golden/a.png", "golden/kept.png");
    symlink("kept.png", project.path("golden/a.png")).unwrap();
    project.run("test --prune", 0).ends_with("1 passed");
    std::fs::hard_link(project.path("golden/kept.png"), project.path("backup.bin")).unwrap();
    let backup = project.read("backup.bin");
    project.replace("a.toml", "[0, 3]", "[0, 4]").run("test --update", 0);
    assert!(project.path("golden/a.png").is_symlink() && project.read("backup.bin") == backup);

    // Two folders share one folder of goldens.
    project.write("other/b.toml", GULL);
    symlink("../golden", project.path("other/golden")).unwrap();
    project.run("test other --update --prune", 1).says("reached by a link");
    project.run("test --prune", 0).ends_with("2 passed");

    project.remove("golden/b.png");
    assert!(std::process::Command::new("mkfifo").arg(project.path("golden/b.png")).status().unwrap().success());
    project.run("test --update --prune --force", 2).says("not a plain file");
    project.run("test a.toml --report /dev/null --junit /dev/null", 0);
}
