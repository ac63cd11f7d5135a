//! `--report`.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

fn sources(page: &str) -> Vec<&str> {
    page.split(" src=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn without_outputs_the_page_holds_every_sequence_and_is_the_only_file() {
    let folder = Folder::new();
    folder.atlas("hero", [100, 50, 50], &["run", "idle"]);
    assert_has(&folder.render(". -r --report index.html"), "wrote index.html: 3 animations from 2 inputs");
    assert_eq!(folder.files(""), ["hero.json", "hero.png", "index.html", "scene.toml"]);
    let page = folder.text("index.html");
    assert_has(&page, "17x9 · 3 frames · 200 ms");
    let embedded = |url: &&str| BASE64_STANDARD.decode(url.strip_prefix("data:image/png;base64,").unwrap()).unwrap();
    let expected = ["hero.json --sequence run", "hero.json --sequence idle", "scene.toml"];
    let expected = expected.map(|input| folder.stdout(&format!("{input} -o - --format apng")));
    assert_eq!(sources(&page).iter().map(embedded).collect::<Vec<_>>(), expected);
}

#[test]
fn outputs_are_linked_by_relative_escaped_urls() {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["a #1 & é"]);
    folder.render("hero.json -o out/{sequence}.gif -o out/{sequence}/ --report site/deep/index.html");
    let page = folder.text("site/deep/index.html");
    assert_eq!(sources(&page), ["../../out/a%20%231%20%26%20%C3%A9.gif"]);
    assert_has(&page, "href=\"../../out/a%20%231%20%26%20%C3%A9/\"");
}

#[test]
fn failures_are_listed_and_markup_stays_text() {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["\"><marquee>"]);
    folder.write("bad.toml", "sprites = <blink>");
    said(folder.command(". -r --report index.html").output().unwrap(), 2);
    let page = folder.text("index.html");
    for words in ["2 animations from 2 inputs, 1 failure", "bad.toml:1", "marquee", "blink"] {
        assert_has(&page, words);
    }
    assert!(!page.contains("<marquee") && !page.contains("<blink") && page.contains("alt=\"&#34;"));
}

#[test]
fn the_page_is_claimed_like_any_output() {
    Folder::new().refuse("scene.toml -o x.gif --report X.gif", "written twice");
}

/// Two inputs with animations, a still, a cell that is in no sequence, and a failure.
fn project() -> Folder {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["run", "e\u{301}pe\u{301}e", "caf\u{e9}"]);
    folder.write("hero.json", folder.text("hero.json").replace("\"to\":2", "\"to\":1"));
    image::RgbaImage::from_pixel(1024, 512, image::Rgba(COLORS[0])).save(folder.path("backdrop.png")).unwrap();
    folder.write("bad.toml", "sprites = [");
    said(folder.command(". -r --report index.html").output().unwrap(), 2);
    folder
}

#[test]
fn stills_and_cells_in_no_sequence_come_after_the_animations() {
    let page = project().text("index.html");
    assert_has(&page, "4 animations from 2 inputs, 1 still, 1 failure");
    let places = ["scene.toml", "<summary>1 still", "backdrop.png", "<summary>1 cell in no sequence", "<b>c</b>"];
    assert!(places.map(|words| page.find(words).expect(words)).is_sorted());
    let thumbnail = BASE64_STANDARD.decode(sources(&page)[4].split_once(',').unwrap().1).unwrap();
    let expected = image::RgbaImage::from_pixel(256, 128, image::Rgba(COLORS[0]));
    assert_eq!(image::load_from_memory(&thumbnail).unwrap().into_rgba8(), expected);
}

#[test]
#[ignore = "needs chromium, node and `npm ci` in tests/browser"]
fn the_filter_works_in_a_browser() {
    let folder = project();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/gallery.mjs");
    assert!(Command::new("node").arg(script).arg(folder.path("index.html")).status().unwrap().success());
}
