//! Fields in output paths, and paths that clash.

use super::*;

#[test]
fn fields_give_one_output_each() {
    let folder = Folder::new();
    folder.atlas("art/people/hero", [100; 3], &["run", "idle"]);
    folder.render("art -r -o out/{path}/{sequence}.gif -o out/{name}.{ext}.gif");
    assert_eq!(folder.files("out"), ["hero.json.gif", "people/hero/idle.gif", "people/hero/run.gif"]);
    folder.refuse("scene.toml -o {sequnce}.gif", "did you mean `sequence`");
    folder.refuse("art/people/hero.json --board -o {sequence}.gif", "leave out one");
}

#[test]
fn a_name_from_a_file_fills_one_part_of_the_path() {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["../x", "a/b", "c\\d", "CON", "..", "/root", "%d", "{name}", "x\ny"]);
    folder.render("hero.json -o out/{sequence}.gif");
    let expected = ["_._", "_._x", "_CON", "_d", "_root", "a_b", "c_d", "x_y", "{name}"];
    assert_eq!(folder.files("out"), expected.map(|name| format!("{name}.gif")));
    folder.render("hero.json -o frames/{sequence}/ --range 0");
    assert_eq!(folder.files("frames"), expected.map(|name| format!("{name}/0000.png")));
    assert_eq!(folder.files("").len(), 3 + 2 * expected.len());
}

#[test]
fn two_outputs_on_one_path_stop_everything() {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["run", "Run"]);
    folder.refuse("scene.toml -o {name}.gif -o {path}.gif", "written twice");
    folder.refuse("scene.toml hero.json -o x.gif", "written twice");
    folder.refuse("scene.toml -o x.gif -o new/../X.GIF", "written twice");
    folder.refuse("scene.toml -o f/ -o f/0003.png", "written twice");
    folder.refuse("scene.toml -o x.gif -o x.gif/y.gif", "inside another output");
    folder.refuse("scene.toml -o x.gif/y.gif -o x.gif", "is a folder");
}

#[test]
fn an_output_never_lands_on_an_input() {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["run"]);
    folder.render("scene.toml -o frames/");
    for arguments in [
        "hero.json -o hero.png",
        "hero.json -o new/../HERO.png",
        "scene.toml hero.json -o hero.png",
        "scene.toml -o scene.toml --format gif",
        "hero.json -o hero.apng --format sheet",
        "hero.json --report hero.json",
        "frames -o frames/",
    ] {
        folder.refuse(&format!("{arguments} --force"), "is an input");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    folder.atlas("art/hero", [100; 3], &["run"]);
    folder.write("real.gif", "old");
    for (target, link) in [("art/hero.png", "link.png"), ("art", "linked"), ("real.gif", "link.gif")] {
        symlink(target, folder.path(link)).unwrap();
    }
    folder.refuse("art/hero.json -o link.png", "is an input");
    folder.refuse("art/hero.json -o linked/hero.png", "is an input");
    folder.refuse("link.png --cell 17x9 -o art/hero.png", "is an input");
    folder.render("scene.toml -o link.gif");
    assert!(folder.path("link.gif").is_symlink() && folder.read("real.gif").starts_with(b"GIF"));
}

#[test]
fn names_that_we_fill_in_never_clash() {
    let folder = Folder::new();
    folder.atlas("art/hero", [100; 3], &["Run", "run", "a/b", "a_b"]);
    folder.write("art/hero.toml", SCENE);
    let text = folder.render("art -r -o out/{path}/{sequence}.gif -o out/{name}.gif");
    let hero = ["hero.gif", "hero/Run.gif", "hero/a_b-2.gif", "hero/a_b.gif", "hero/run-2.gif"];
    assert_eq!(folder.files("out"), [&["hero-toml.gif", "hero-toml/default.gif"][..], &hero].concat());
    assert_has(&text, "called `hero-toml`");
    assert_has(&text, "written as `run-2`");

    for place in ["a", "b", "c"] {
        folder.write(&format!("many/{place}/intro.toml"), SCENE);
    }
    folder.render("many -r -o flat/{name}.gif");
    assert_eq!(folder.files("flat"), ["intro-2.gif", "intro-toml.gif", "intro.gif"]);
}

#[test]
fn a_clash_is_numbered_within_its_own_folder() {
    let folder = Folder::new();
    for name in
        ["a/intro.toml", "a/Intro.toml", "a/intro-toml.toml", "b/intro.toml", "b/Intro.toml", "b/intro-toml.toml"]
    {
        folder.write(&format!("many/{name}"), SCENE);
    }
    folder.render("many -r -o out/{path}.gif");
    assert_eq!(folder.files("out/a"), folder.files("out/b"));
}

#[test]
fn a_gif_that_a_search_finds_is_not_its_own_output() {
    let folder = Folder::new();
    let mut edited = folder.stdout("scene.toml -o - --format gif");
    edited.push(0);
    folder.write("intro.gif", &edited);
    for _ in 0..2 {
        folder.render(". -r");
        assert_eq!(folder.files(""), ["intro-gif.gif", "intro.gif", "scene.gif", "scene.toml"]);
    }
    assert_eq!(folder.read("intro.gif"), edited);
}
