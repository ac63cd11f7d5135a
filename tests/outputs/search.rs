//! Many inputs.

use super::*;

#[test]
fn a_bad_input_does_not_stop_the_others() {
    let folder = Folder::new();
    folder.write("bad.toml", "size = [");
    let text = said(folder.command("bad.toml missing.json scene.toml -o out/{name}.gif").output().unwrap(), 2);
    assert_has(&text, "bad.toml:1");
    assert_has(&text, "missing.json");
    assert_eq!(folder.files("out"), ["scene.gif"]);
}

#[test]
fn a_search_skips_what_is_no_input() {
    let folder = Folder::new();
    folder.atlas("art/hero", [100; 3], &["run"]);
    folder.atlas("art/golden/old", [100; 3], &["run"]);
    folder.write("Cargo.toml", "[package]\nname = 'game'");
    folder.write("package.json", r#"{"name": "game"}"#);
    folder.write("tsconfig.json", "{\r\n  // strict\r\n  \"compilerOptions\": {}\r\n}");
    folder.write("jsconfig.json", "/* é */ {}");
    folder.write("settings.json", "{\"a\": [1, 2,],\n}");
    folder.write("more.json", "{\"a\": 1,\n}");
    // The second run must not take the outputs of the first for inputs.
    for _ in 0..2 {
        folder.render(". -r -o out/{path}.gif");
        assert_eq!(folder.files("out"), ["art/hero.gif", "scene.gif"]);
    }
    for broken in ["{\"frames\": [], // cut\n", "{\"fra", "{ oops }"] {
        folder.write("broken.json", broken);
        assert_has(&said(folder.command(". -r -o out/{path}.gif").output().unwrap(), 2), "broken.json");
    }
}

#[test]
fn an_earlier_output_beside_its_source_is_no_input() {
    let folder = Folder::new();
    folder.render("scene.toml");
    folder.render(". -r -o out/{path}.webp");
    assert_eq!(folder.files("out"), ["scene.webp"]);
}

#[test]
fn a_sheet_that_we_baked_is_still_found() {
    let folder = Folder::new();
    folder.render("scene.toml --format sheet -o art/baked.png");
    assert_has(&folder.render("art -r"), "wrote baked.gif");
}

#[test]
fn four_hundred_inputs() {
    let folder = Folder::new();
    (0..400).for_each(|n| folder.atlas(&format!("art/{}/{n}", n % 7), [20 + 10 * n, 100, 100], &["run"]));
    let lines = folder.render("art -r -o out/{path}.gif");
    assert_has(&lines, "wrote 400 outputs");
    assert_eq!((lines.lines().count(), folder.files("out").len()), (3, 400));
    assert_eq!(folder.read("out/0/399.gif"), folder.stdout("art/0/399.json -o - --format gif"));
    assert_eq!(folder.render("art -r -o out/{path}.gif --threads 1"), lines);
}

impl Folder {
    /// Writes a row of cells of 16x16, each with a block of this colour.
    fn strip(&self, name: &str, cells: u32, color: [u8; 4]) {
        let is_block = |x: u32, y: u32| (3..13).contains(&(x % 16)) && (3..13).contains(&y);
        let pixel = |x, y| image::Rgba(if is_block(x, y) { color } else { [0; 4] });
        self.write(name, "");
        image::RgbaImage::from_fn(16 * cells, 16, pixel).save(self.path(name)).unwrap();
    }

    /// Writes a frame for each number, in place of the `#` in `name`.
    fn frames(&self, name: &str, numbers: impl IntoIterator<Item = u8>) {
        for number in numbers {
            self.strip(&name.replace('#', &number.to_string()), 1, [200, number, 0, 255]);
        }
    }

    fn check(&self, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spriteanim"));
        command.current_dir(self.0.path()).arg("check").args(arguments.split(' '));
        said(command.output().unwrap(), status)
    }
}

#[test]
fn loose_frames_are_one_animation_in_order_of_number() {
    let folder = Folder::new();
    folder.frames("art/run_#.png", 8..=11);
    folder.frames("art/run_left_#.png", 1..=2);
    folder.frames("art/Ghost (#).PNG", 1..=3);
    folder.frames("art/hero/Idle/#.png", 0..=2);
    folder.render("art -r -o out/{path}.gif");
    assert_eq!(folder.files("out"), ["Ghost.gif", "hero/Idle.gif", "run.gif", "run_left.gif"]);
    folder.frames("only/#.png", 8..=11);
    assert_eq!(folder.read("out/run.gif"), folder.stdout("only -o - --format gif"));
    assert_eq!(folder.read("out/run.gif"), folder.stdout("art/run_%d.png -o - --format gif"));
}

#[test]
fn strips_tiles_sizes_and_unlike_pictures_are_not_frames() {
    let folder = Folder::new();
    folder.strip("art/Attack_1.png", 4, COLORS[0]);
    folder.strip("art/Attack_2.png", 4, COLORS[0]);
    folder.frames("art/tile_#.png", 1..=3);
    folder.frames("art/tiles/#.png", 1..=3);
    folder.frames("art/RunwayTree#.png", 1..=3);
    folder.frames("art/logo#.png", [16, 32]);
    for (number, color) in COLORS.into_iter().enumerate() {
        folder.strip(&format!("art/gem{number}.png"), 1, color);
    }
    assert_has(&folder.check("art -r", 0), "found 2 animations in 2 inputs, and 14 stills");
}

#[test]
fn without_outputs_every_sequence_is_written_and_stills_are_counted() {
    let folder = Folder::new();
    folder.atlas("art/hero", [100; 3], &["run", "idle"]);
    folder.strip("art/props/logo.png", 1, COLORS[0]);
    for _ in 0..2 {
        assert_has(&folder.render("art -r"), "skipped 1 still; -o");
        assert_eq!(folder.files("hero"), ["idle.gif", "run.gif"]);
        assert!(folder.path("hero.gif").exists() && !folder.path("props").exists());
    }
    folder.render("art -r -o all/{path}.gif");
    assert_eq!(folder.files("all"), ["hero.gif", "props/logo.gif"]);
    folder.render("art -r -o few/{path}.gif --skip-stills");
    assert_eq!(folder.files("few"), ["hero.gif"]);
    assert_has(&folder.render("art/props -r"), "wrote logo.gif");
}

#[test]
fn an_image_that_cannot_be_cut_is_a_still() {
    let folder = Folder::new();
    folder.strip("art/odd_strip7.png", 3, COLORS[0]);
    folder.check("art/odd_strip7.png", 2);
    assert_has(&folder.check("art -r", 0), "and 1 still");
}

#[test]
fn caches_and_formats_that_are_not_read_are_named() {
    let folder = Folder::new();
    for stem in ["Library/copy", "node_modules/demo", "coin/layers/top", "art/Library/shelf", "art/layers/sky"] {
        folder.atlas(stem, [100; 3], &["run"]);
    }
    folder.write("ProjectSettings/ProjectVersion.txt", "");
    folder.write("coin/coin.yy", "{}");
    folder.write("art/title.psd", "8BPS");
    folder.write("empty.json", "");
    folder.write("script.json", "callback({})");
    let text = folder.render(". -r -o out/{path}.gif");
    assert_eq!(folder.files("out"), ["art/Library/shelf.gif", "art/layers/sky.gif", "scene.gif"]);
    assert_has(&text, "skipped 3 folders of an engine or a build tool");
    assert_has(&text, "skipped 1 Photoshop document");
    assert_has(&text, "skipped 2 .json files without any JSON");
    folder.strip("empty.png", 1, COLORS[0]);
    assert_has(&folder.check(". -r", 2), "this file is empty");
}

#[test]
fn a_search_only_notes_what_an_engine_plays_on_purpose() {
    let folder = Folder::new();
    folder.strip("art/spark.png", 1, COLORS[0]);
    let frame = r#"{"duration": 1.0, "texture": ExtResource("1")}"#;
    let resource = format!(
        r#"[gd_resource type="SpriteFrames" format=3]
[ext_resource type="Texture2D" path="spark.png" id="1"]
[resource]
animations = [{{"frames": [{frame}, {frame}], "loop": true, "name": &"fast", "speed": 60.0}}]"#
    );
    folder.write("art/spark.tres", resource);
    assert_has(&folder.check("art/spark.tres", 1), "steps under 20 ms");
    assert_has(&folder.check("art -r", 0), "steps under 20 ms");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_searched_once() {
    let folder = Folder::new();
    folder.atlas("shared/coin", [100; 3], &["run"]);
    folder.atlas("game/real/hero", [100; 3], &["run"]);
    for (target, link) in [("../shared", "a"), ("../shared", "b"), ("real", "alias"), (".", "here"), ("..", "up")] {
        std::os::unix::fs::symlink(target, folder.path("game").join(link)).unwrap();
    }
    assert_has(&folder.render("game -r -o out/{path}.gif"), "skipped 4 links");
    assert_eq!(folder.files("out"), ["a/coin.gif", "real/hero.gif"]);
}

#[test]
fn a_pointer_is_named_once_however_many_inputs_use_it() {
    let folder = Folder::new();
    for image in ["a.png", "b.png"] {
        folder.write(image, "version https://git-lfs.github.com/spec/v1\n");
    }
    for name in ["one", "two", "more/three"] {
        let file = if name.contains('/') { "../a.png" } else { "a.png" };
        folder.write(&format!("{name}.sheet.toml"), format!("file = '{file}'"));
    }
    let text = folder.check(". -r", 2);
    assert_eq!(["a.png", "b.png", "Git LFS"].map(|words| text.matches(words).count()), [1; 3], "{text}");
}

#[test]
fn like_notes_are_summed_up() {
    let folder = Folder::new();
    for (cells, name) in (3..).zip(["ant", "bat", "cat", "dog"]) {
        folder.strip(&format!("art/{name}.png"), cells, COLORS[0]);
    }
    let text = folder.check("art -r", 0);
    assert_has(&text, "(and 3 more like it)");
    assert_eq!(text.lines().count(), 3, "{text}");
}

#[test]
fn a_strip_that_a_map_uses_is_still_an_animation() {
    let folder = Folder::new();
    folder.strip("art/saw.png", 4, [200, 0, 0, 255]);
    folder.strip("art/rock.png", 1, [90, 90, 90, 255]);
    let map = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
        <tileset firstgid="1" tilewidth="16" tileheight="16" columns="4"><image source="saw.png"/></tileset>
        <tileset firstgid="5" tilewidth="16" tileheight="16" columns="1"><image source="rock.png"/></tileset>
        <layer name="ground" width="2" height="1"><data encoding="csv">1,5</data></layer></map>"#;
    folder.write("art/level.tmx", map);
    folder.render("art -r -o out/{path}.gif");
    assert_eq!(folder.files("out"), ["level.gif", "saw.gif"]);
}
