//! `diff --git`.

use std::process::Command;

use image::{Rgba, RgbaImage};
use serde_json::json;

use crate::{GULL, Project, strip};

impl Project {
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> &Self {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        let output = git.args(arguments).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self
    }

    pub fn commit(&self) -> &Self {
        self.git(&["add", "--all"]).git(&["commit", "--quiet", "--message=art"])
    }

    /// The verdict and the name of each result that did not simply pass.
    #[track_caller]
    pub fn verdicts(&self, arguments: &str, status: i32) -> Vec<String> {
        let json = self.run(&format!("diff --json --git {arguments}"), status).json();
        let results = json["results"].as_array().unwrap().iter().filter(|result| result["verdict"] != "passed");
        results.map(|result| format!("{} {}", result["verdict"], result["name"]).replace('"', "")).collect()
    }
}

/// An atlas of the four cells of `strip`, which begin at row `top` of its page.
fn atlas(top: u32) -> String {
    let frame = |n: u32| json!({ "filename": format!("run_{n}"), "frame": { "x": 4 * n, "y": top, "w": 4, "h": 4 } });
    json!({ "frames": Vec::from_iter((0..4).map(frame)), "meta": { "image": "page.png" } }).to_string()
}

fn game() -> Project {
    let project = Project::new();
    let scene = "size = [8, 8]\nframes = 12\nfps = 10\nsheets.hero.file = '../art/hero.json'\n[[sprites]]\nsheet = 'hero'\nplay = 'run'";
    project.git(&["init", "--quiet", "--initial-branch=main"]);
    project.write("art/hero.json", atlas(0)).image("art/page.png", &strip()).write("scenes/run.toml", scene);
    project.write("scenes/gull.toml", GULL).image("icon.png", &RgbaImage::from_pixel(3, 3, Rgba([9, 9, 9, 255])));
    project.write("package.json", "{}").write("broken.json", "{").commit();
    project
}

#[test]
fn a_changed_image_is_compared_through_what_reads_it_and_nothing_is_written() {
    let project = game();
    project.write("scenes/gull.toml", GULL).write("package.json", "{ \"a\": 1 }").write("notes.txt", "");
    project.run("diff --git HEAD", 0).ends_with("no scene or sheet changed");

    let before = project.paint("art/page.png", (8, 0), [1, 2, 3, 255]).files();
    let all = ["changed art/hero.json: run", "changed scenes/run.toml"];
    assert_eq!(project.verdicts("HEAD", 1), all);
    assert_eq!(project.verdicts("HEAD scenes", 1), all[1..]);
    project.run("diff --git HEAD", 1).says("cell run_2 has 1 stray pixel at 0,0").lacks("gull").lacks("broken");
    assert_eq!(project.files(), before);

    let from_below = project.command("diff --git HEAD").current_dir(project.path("scenes")).output().unwrap();
    let said = String::from_utf8(from_below.stderr).unwrap();
    assert!(said.contains("changed ../art/hero.json: run") && said.contains("changed run.toml"), "{said}");
}

#[test]
fn a_new_timestamp_is_no_change_and_a_staged_one_is() {
    let project = game();
    for name in ["icon.png", "art/page.png", "scenes/gull.toml"] {
        let file = std::fs::File::options().write(true).open(project.path(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    }
    project.write("player.gd", "extends Node").run("diff --git HEAD", 0).ends_with("no scene or sheet changed");

    project.paint("icon.png", (1, 1), [200, 0, 0, 255]).git(&["add", "icon.png"]);
    assert_eq!(project.verdicts("HEAD", 1), ["changed icon.png"]);
    project.git(&["rm", "--quiet", "scenes/run.toml"]).commit().remove("scenes/gull.toml");
    assert_eq!(project.verdicts("HEAD~ scenes", 1), ["removed scenes/gull.toml", "removed scenes/run.toml"]);
}

#[test]
fn repacking_passes() {
    let project = game();
    let mut page = RgbaImage::new(16, 9);
    image::imageops::replace(&mut page, &strip(), 0, 5);
    project
        .write("art/hero.json", atlas(5))
        .image("art/page.png", &page)
        .run("diff --git HEAD", 0)
        .ends_with("3 passed");
}

#[test]
fn moves_are_paired_and_additions_told_from_removals() {
    let project = game();
    project
        .rename("art", "sprites")
        .replace("scenes/run.toml", "../art", "../sprites")
        .rename("icon.png", "ui/ñ [1].png");
    assert_eq!(project.verdicts("HEAD", 0), ["moved sprites/hero.json", "moved ui/ñ [1].png"]);

    project.rename("sprites/hero.json", "sprites/knight.json").replace("scenes/run.toml", "hero.json", "knight.json");
    project.paint("sprites/page.png", (8, 0), [1, 2, 3, 255]).remove("scenes/gull.toml").image("new.png", &strip());
    let printed = project.run("diff --git HEAD", 1);
    printed.says("changed sprites/knight.json: run\n  - it was art/hero.json\n  - cell run_2 has 1 stray pixel");
    printed.says("added new.png").says("removed scenes/gull.toml").lacks("page.png");
}

#[test]
fn two_revisions_are_compared_whatever_the_working_tree_holds() {
    let project = game();
    project.git(&["branch", "side"]).replace("scenes/gull.toml", "[0, 3]", "[0, 4]").commit();
    project.git(&["switch", "--quiet", "side"]).paint("art/page.png", (8, 0), [1, 2, 3, 255]).commit();
    std::fs::remove_dir_all(project.path("art")).unwrap();
    project.write("scenes/run.toml", "[");
    let art = ["changed art/hero.json: run", "changed scenes/run.toml"];
    assert_eq!(project.verdicts("main...side", 1), art);
    assert_eq!(project.verdicts("HEAD~..", 1), art);
    assert_eq!(project.verdicts("main..side scenes", 1), ["changed scenes/gull.toml", "changed scenes/run.toml"]);
}

#[test]
fn a_folder_of_frames_a_link_and_a_mended_file_are_followed() {
    let project = game();
    let frame = RgbaImage::from_pixel(2, 2, Rgba([5, 5, 5, 255]));
    project.image("walk/1.png", &frame).image("walk/2.png", &frame).write("walk.sheet.toml", "file = 'walk'");
    project.write("bad.toml", GULL.replace("color", "colr")).commit().remove("walk/2.png").write("bad.toml", GULL);
    project.run("diff --git HEAD", 1).says("changed walk.sheet.toml").says("in HEAD it cannot be read");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("art/page.png", project.path("link.png")).unwrap();
        project.write("cut.sheet.toml", "file = 'link.png'\ncell = [4, 4]").commit();
        project.paint("art/page.png", (8, 0), [1, 2, 3, 255]).run("diff --git HEAD", 1).says("changed cut.sheet.toml");
    }
}

#[cfg(unix)]
#[test]
fn filters_are_applied_as_they_are_for_lfs() {
    let project = game();
    project.git(&["config", "filter.pack.clean", "gzip -n"]).git(&["config", "filter.pack.smudge", "gunzip"]);
    project.write(".gitattributes", "*.png filter=pack").git(&["add", "--renormalize", "."]).commit();
    project.paint("icon.png", (1, 1), [200, 0, 0, 255]).run("diff --git HEAD", 1).says("1 stray pixel at 1,1");
}

#[test]
fn mistakes_are_errors() {
    let project = game();
    project.run("diff --git nowhere", 2).says("Git knows no revision `nowhere`");
    project.run("diff --git=--output=x", 2).says("Git knows no revision");
    project.run("diff --git HEAD nothing", 2).says("neither revision has this path");
    project.run("diff icon.png", 2).says("two inputs");
    project.remove("art/page.png").run("diff --git HEAD", 2).says("page.png");
}

#[test]
fn the_pictures_of_a_summary_are_not_taken_for_new_art() {
    let project = game();
    project.image("new.png", &strip()).run("diff --git HEAD --markdown review/summary.md", 1);
    assert!(project.path("review/summary-1.png").is_file());
    assert_eq!(project.verdicts("HEAD", 1), ["added new.png"]);
}

#[test]
fn a_review_and_earlier_renders_do_not_fail_the_test_that_follows() {
    let project = game();
    project.remove("broken.json").run("test --recursive --update", 0);
    project.commit().paint("icon.png", (1, 1), [200, 0, 0, 255]).run("test --recursive --update", 0);
    project.commit().run("diff --git HEAD^..HEAD --markdown review/changes.md", 1);
    project.run("render art -r -o previews/{path}/{sequence}.gif", 0);
    project.run("test --recursive", 0).says("2 earlier outputs were left out");
    project.paint("review/changes-1.png", (0, 0), [1, 2, 3, 255]).run("test --recursive", 1);
}

#[test]
fn a_golden_is_reported_only_if_its_source_is_not() {
    let project = game();
    project.run("test scenes art/hero.json --update", 0);
    project.commit().paint("art/page.png", (1, 1), [200, 0, 0, 255]).run("test --update", 0);
    let sources = ["changed art/hero.json: run", "changed scenes/run.toml"];
    assert_eq!(project.verdicts("HEAD", 1), sources);
    project.run("diff --git HEAD", 1).says("2 goldens changed with their sources");
    project.git(&["checkout", "art/page.png"]);
    assert_eq!(project.verdicts("HEAD scenes", 1), ["changed scenes/golden/run.png"]);
}

#[test]
fn a_change_to_a_tile_that_no_map_shows_is_reported() {
    let project = game();
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="4" tileheight="4">
        <tileset firstgid="1" tilewidth="4" tileheight="4" columns="4"><image source="tiles.png"/></tileset>
        <layer name="ground" width="1" height="1"><data encoding="csv">1</data></layer></map>"#;
    project.write("level.tmx", map).image("tiles.png", &strip()).commit();
    project.paint("tiles.png", (13, 1), [200, 0, 0, 255]);
    assert!(project.verdicts("HEAD", 1).iter().any(|verdict| verdict.starts_with("changed tiles.png")));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_folder_that_now_leads_elsewhere_is_a_change() {
    let project = game();
    let link = |target| std::os::unix::fs::symlink(target, project.path("current")).unwrap();
    project.image("v1/a.png", &strip()).image("v2/a.png", &strip()).paint("v2/a.png", (1, 1), [200, 0, 0, 255]);
    link("v1");
    project.write("a.toml", "size = [16, 4]\nframes = 1\nsheets.a.file = 'current/a.png'\n[[sprites]]\nsheet = 'a'");
    project.commit().remove("current");
    link("v2");
    assert_eq!(project.verdicts("HEAD", 1), ["changed a.toml"]);
}
