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
    assert_eq!((lines.lines().count(), folder.files("out").len()), (400, 400));
    assert_eq!(folder.read("out/0/399.gif"), folder.stdout("art/0/399.json -o - --format gif"));
    assert_eq!(folder.render("art -r -o out/{path}.gif --threads 1"), lines);
}
