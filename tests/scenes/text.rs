//! Fonts, and how text is set.

use std::path::{Path, PathBuf};

use spriteanim::{Pixmap, Result, Scene, Simulation};

use crate::stage::*;

/// `a` is a red pixel, `b` a green one and `-` a blue one. Each moves the pen by 1, and "ab" is kerned 1 apart.
const TEXT_FORM: &str = "info face=\"A \"B\" size=-4\r
common lineHeight=1 base=1\r
page id=0 file=\"the page.png\"\r
char id=97 x=0 y=0 width=1 height=1 xadvance=1 letter=\"\"\"\r
char id=98 x=1 y=0 width=1 height=1 xadvance=1\r
char id=45 x=2 y=0 width=1 height=1 xadvance=1\r
char id=32 xadvance=1\r
kerning first=97 second=98 amount=1\r\n";

const XML_FORM: &str = r#"<font><info size="4"/><common lineHeight="1"/><pages><page id="0" file="the page.png"/></pages>
<chars><char id="97" x="0" width="1" height="1" xadvance="1"/><char id="98" x="1" width="1" height="1" xadvance="1"/></chars>
<kernings><kerning first="97" second="98" amount="1"/></kernings></font>"#;

fn binary_form() -> Vec<u8> {
    let block = |kind: u8, body: &[u8]| [&[kind, body.len() as u8, 0, 0, 0], body].concat();
    let character = |id: u8, x: u8| [id, 0, 0, 0, x, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 15];
    let blocks = [
        b"BMF\x03".to_vec(),
        block(2, &[1, 0, 1, 0, 3, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]),
        block(3, b"the page.png\0"),
        block(4, &[character(b'a', 0), character(b'b', 1)].concat()),
        block(5, &[b'a', 0, 0, 0, b'b', 0, 0, 0, 1, 0]),
    ];
    blocks.concat()
}

fn load(font: impl AsRef<[u8]>, page: &str, top: &str, keys: &str) -> Result<Scene> {
    let folder = Folder::new().with("fonts/own.fnt", font).with_picture("fonts/the page.png", page);
    folder.load(&format!("fps = 10\nfonts.own.file = 'fonts/own.fnt'\n{top}\n[[sprites]]\nfont = 'own'\n{keys}"))
}

fn set(size: &str, keys: &str) -> String {
    letters(&draw(&load(TEXT_FORM, "rgb", &format!("size = {size}"), keys).unwrap(), 0))
}

#[test]
fn the_three_forms_of_bmfont_are_kerned_alike() {
    for font in [TEXT_FORM.into(), XML_FORM.into(), binary_form()] {
        let scene = load(font, "rgb", "size = [6, 1]", "text = 'abba'").unwrap();
        assert_eq!(letters(&draw(&scene, 0)), "r.ggr.");
    }
}

#[test]
fn a_tab_may_follow_a_quoted_value() {
    let font = TEXT_FORM.replace("char id=98", "char letter=\"b\"\tid=98");
    let scene = load(font, "rgb", "size = [6, 1]", "text = 'abba'").unwrap();
    assert_eq!(letters(&draw(&scene, 0)), "r.ggr.");
}

/// A font of `a` to `d` that declares so many characters, and has one kerning pair.
fn counted_font(declared: i32) -> String {
    let character = |id: u32| format!("char id={id} x=0 y=0 width=1 height=1 xadvance=1 page=0 chnl=15\n");
    let characters: String = (97..=100).map(character).collect();
    let start = "common lineHeight=1\npage id=0 file=\"the page.png\"";
    format!("{start}\nchars count={declared}\n{characters}kernings count=1\nkerning first=97 second=98 amount=1")
}

#[test]
fn a_bmfont_may_miscount_by_one() {
    let loaded = |font: String| load(font, "rgb", "size = [1, 1]", "text = 'a'");
    for declared in [-1, 3, 4, 5] {
        assert_eq!(letters(&draw(&loaded(counted_font(declared)).unwrap(), 0)), "r");
    }
    assert_refused(loaded(counted_font(6)), &["4 of its 6 characters"]);
    assert_refused(loaded(XML_FORM.replace("<chars>", "<chars count='9'>")), &["2 of its 9 characters"]);
    let from_hiero = counted_font(4).replace("kernings count=1", "kernings count=9");
    assert_eq!(letters(&draw(&loaded(from_hiero).unwrap(), 0)), "r");
}

#[test]
fn a_bmfont_that_is_cut_short_is_refused() {
    let refused = |font: &[u8], words| assert_refused(load(font, "rgb", "size = [1, 1]", "text = 'a'"), &[words]);
    let font = counted_font(4);
    for lost in ["char id=99", "ar id=100", " height=1 xadvance=1 page=0 chnl=15\nkernings", "nings", " amount"] {
        refused(&font.as_bytes()[..font.find(lost).unwrap()], "cut short");
    }
    refused(&XML_FORM.as_bytes()[..XML_FORM.find("</chars>").unwrap()], "never closed");
    let binary = binary_form();
    refused(&binary[..binary.len() - 1], "cut short");
}

#[test]
fn hebrew_runs_from_right_to_left_and_latin_within_it_does_not() {
    // Alef is yellow, bet cyan, and the two brackets magenta and white.
    let glyph = |(x, character): (usize, char)| {
        format!("char id={} x={} width=1 height=1 xadvance=1\n", character as u32, x + 3)
    };
    let font = TEXT_FORM.to_owned() + &"אב()".chars().enumerate().map(glyph).collect::<String>();
    let drawn =
        |size: &str, keys: &str| letters(&draw(&load(&font, "rgbycmw", &format!("size = {size}"), keys).unwrap(), 0));
    assert_eq!(drawn("[5, 1]", "text = 'ba אב'"), "gr.cy");
    assert_eq!(drawn("[5, 1]", "text = 'אב ba'"), "gr.cy");
    assert_eq!(drawn("[4, 1]", "text = '(אב)'"), "mcyw");
    assert_eq!(drawn("[3, 2]", "text = 'אב אאב'\nwidth = 3"), "cy. cyy");
    assert_eq!(drawn("[2, 1]", "text = 'אב'\nreveal = 0.5"), ".y");
}

#[test]
fn color_multiplies_a_font_and_a_grey_page_is_coverage() {
    let drawn =
        |page| letters(&draw(&load(TEXT_FORM, page, "size = [3, 1]", "text = 'ba-'\ncolor = 'yellow'").unwrap(), 0));
    assert_eq!(drawn("wcb"), "gyk");
    assert_eq!(drawn("wwk"), "yy.");
}

#[test]
fn a_bitmap_font_is_enlarged_only_by_whole_numbers() {
    let sized = |size: u32| load(TEXT_FORM, "rgb", &format!("size = [4, 2]\nfonts.own.size = {size}"), "text = 'ba'");
    assert_eq!(letters(&draw(&sized(8).unwrap(), 0)), "ggrr ggrr");
    assert_refused(sized(6), &["has size 4", "`scale`"]);
}

#[test]
fn a_missing_space_is_as_wide_as_an_l_or_else_the_first_glyph() {
    let without_space = TEXT_FORM.replace("char id=32 xadvance=1", "");
    let drawn = |font: &str| letters(&draw(&load(font, "rgb", "size = [5, 1]", "text = 'a b'").unwrap(), 0));
    assert_eq!(drawn(&without_space), "r.g..");
    assert_eq!(drawn(&format!("{without_space}char id=108 xadvance=3\n")), "r...g");
}

/// The pixels of `text` in a font that has these `records`, and whose page is one row.
fn from_row(records: &str, row: &[[u8; 4]], font_size: u32, width: u32, text: &str) -> Pixmap {
    let mut page = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(row.len() as u32, 1, row.concat()).unwrap();
    image.write_to(&mut page, image::ImageFormat::Png).unwrap();
    let font = format!("{records}\npage id=0 file=\"page.png\"\n");
    let folder = Folder::new().with("own.fnt", font).with("page.png", page.into_inner());
    let fonts = format!("fonts.own = {{ file = 'own.fnt', size = {font_size} }}");
    let toml = format!("size = [{width}, 1]\n{fonts}\nsprites = [{{ font = 'own', text = '{text}' }}]");
    draw(&folder.load(&toml).unwrap(), 0)
}

#[test]
fn packed_glyphs_come_from_their_own_channels_whatever_the_alpha() {
    let glyph = |(id, channel)| format!("char id={id} width=3 height=1 xadvance=3 chnl={channel}\n");
    let glyphs = [(97, 1), (98, 2), (99, 4), (100, 8)].map(glyph).concat();
    let drawn = |outline: u32, row: &[[u8; 4]]| {
        let records = format!("info outline={outline}\ncommon lineHeight=1 packed=1 alphaChnl=2\n{glyphs}");
        from_row(&records, row, 1, 12, "abcd")
    };
    assert_eq!(letters(&drawn(0, &[[255, 0, 0, 0], [0, 255, 0, 255], [0, 0, 255, 0]])), "..w.w.w...w.");
    let outlined = drawn(1, &[[0, 0, 64, 0], [0, 0, 128, 0], [0, 0, 255, 0]]);
    assert_eq!(outlined.bytes()[..12], [[0, 0, 0, 128], [1, 1, 1, 255], [255; 4]].concat());
}

#[test]
fn a_distance_field_is_cut_at_its_middle_level_at_any_size() {
    let drawn = |kind: &str, pixel: fn(u8) -> [u8; 4], size: u32| {
        let records = format!(
            "info size=2\ncommon lineHeight=1\ndistanceField fieldType={kind} distanceRange=8
            char id=97 width=4 height=1 xadvance=4"
        );
        letters(&from_row(&records, &[111, 144, 144, 111].map(pixel), size, 6, "a"))
    };
    assert_eq!(drawn("sdf", |level| [255, 255, 255, level], 2), ".ww...");
    assert_eq!(drawn("psdf", |level| [level, level, level, 255], 2), ".ww...");
    assert_eq!(drawn("msdf", |level| [0, 255, level, 255], 2), ".ww...");
    assert_eq!(drawn("mtsdf", |level| [level, 0, 255, 0], 2), ".ww...");

    let records = "info size=2\ncommon lineHeight=1\ndistanceField fieldType=sdf distanceRange=8
        char id=97 width=6 height=1 xadvance=6";
    let enlarged = from_row(records, &[0, 0, 255, 255, 0, 0].map(|level| [level; 4]), 3, 9, "a");
    assert_eq!(letters(&enlarged), "...www...");
}

/// The `l` of this font is one pixel wide at size 9, and half a pixel off the grid.
#[test]
#[cfg(feature = "outline-fonts")]
fn a_pixel_font_keeps_stems_that_are_off_the_grid_or_thinner_than_a_pixel() {
    let folder = Folder::new().with("half.ttf", include_bytes!("half.ttf"));
    let top_row = |size: u32, text: &str| {
        let fonts = format!("fonts.f = {{ file = 'half.ttf', size = {size} }}");
        let scene = folder.load(&format!("size = [20, 8]\n{fonts}\nsprites = [{{ font = 'f', text = '{text}' }}]"));
        letters(&draw(&scene.unwrap(), 0)).split(' ').find(|row| row.contains('w')).map(String::from)
    };
    assert_eq!(top_row(9, "HllH").unwrap(), "w..w..w....w...w..w.");
    assert_eq!(top_row(5, "ll").unwrap().matches('w').count(), 2);
}

#[test]
fn lines_wrap_at_spaces_after_hyphens_and_within_long_words() {
    assert_eq!(set("[4, 3]", "text = 'aa b  bbb a'\nwidth = 4"), "rr.g ggg. r...");
    assert_eq!(set("[4, 3]", "text = 'a-bbbbb'\nwidth = 4"), "rb.. gggg g...");
    assert_eq!(set("[4, 3]", "text = \"a\\n\\nb\"\nwidth = 4"), "r... .... g...");
}

#[test]
fn lines_are_aligned_within_the_box() {
    assert_eq!(set("[5, 2]", "text = \"aaa\\nb\"\nalign = 'center'"), "rrr.. .g...");
    assert_eq!(set("[5, 2]", "text = 'aaa bb'\nalign = 'right'\nwidth = 5"), "..rrr ...gg");
}

#[test]
fn an_outline_surrounds_the_letters_and_does_not_move_them() {
    assert_eq!(set("[5, 3]", "text = 'ba'\nposition = [1, 1]\noutline = 'white'"), "wwww. wgrw. wwww.");
    assert_eq!(set("[5, 1]", "text = 'b'\nposition = [2, 0]\noutline = { width = 2 }"), "kkgkk");
    assert_eq!(set("[5, 1]", "text = 'ba'\nposition = [1, 0]\noutline = 'white'\nreveal = 0.5"), "wgw..");
}

#[test]
fn reveal_types_text_where_it_will_end_up() {
    let keys = "text = 'ba a'\nreveal = 0\nwidth = 5\nalign = 'right'
        actions = [{ type = 'tween', to = { reveal = 1 }, duration = '4f' }]";
    let scene = load(TEXT_FORM, "rgb", "size = [5, 1]", keys).unwrap();
    assert_eq!(
        [0, 1, 2, 3, 4].map(|frame| letters(&draw(&scene, frame))),
        [".....", ".g...", ".gr..", ".gr..", ".gr.r"]
    );
}

#[test]
fn set_keeps_the_font() {
    let scene =
        load(TEXT_FORM, "rgb", "size = [2, 1]", "text = 'a'\nactions = [{ type = 'set', text = 'bb', when = '1f' }]");
    assert_eq!(letters(&draw(&scene.unwrap(), 1)), "gg");
}

#[test]
fn the_built_in_font_takes_curly_quotes_and_dashes() {
    let drawn = |text: &str| draw(&scene(&format!("[[sprites]]\ntext = '''{text} '''")), 0);
    assert_eq!(drawn("“It’s” – a—b…"), drawn("\"It's\" - a-b..."));
}

#[test]
fn mistakes_with_text_are_named() {
    assert_refused(load(TEXT_FORM, "rgb", "size = [1, 1]", "text = 'ax'"), &["the font `own` has no 'x'"]);
    assert_refused(load("hello", "rgb", "size = [1, 1]", "text = 'a'"), &["this is not a font"]);
    assert_refused(load(&binary_form()[..50], "rgb", "size = [1, 1]", "text = 'a'"), &["cut short"]);
    assert_refused(load(b"OTTO\0\0", "rgb", "size = [1, 1]", "text = 'a'"), &["font"]);
    assert_refused(try_scene("[[sprites]]\ntext = 'a'\nfont = 'title'"), &["font", "`title`"]);
    assert_refused(try_scene(&square("a", "outline = 'red'", "")), &["`outline` is only for a sprite of text"]);
    let tween = "{ type = 'tween', to = { reveal = 1 }, duration = '1s' }";
    assert_refused(try_scene(&square("a", "", tween)), &["`reveal` is only for a sprite of text"]);
}

fn corpus(path: &str) -> PathBuf {
    let folder = std::env::var_os("SPRITEANIM_CORPUS").expect("set SPRITEANIM_CORPUS to the folder of artists' files");
    Path::new(&folder).join("fonts").join(path)
}

/// White text on black, in a real font.
fn real(file: &str, font_keys: &str, size: (u32, u32), text: &str) -> Scene {
    let toml = format!(
        "size = [{}, {}]\nbackground = 'black'\nsprites = [{{ font = 'f', text = {text:?} }}]\n[fonts.f]\nfile = '{}'\n{font_keys}",
        size.0,
        size.1,
        corpus(file).display()
    );
    Scene::parse(&toml, "scene.toml").unwrap()
}

/// Where the pixels that are not black are, counted from the row of the first, and how bright.
fn ink(width: u32, rgba: &[u8]) -> Vec<(u32, u32, u8)> {
    let lit = (0..).zip(rgba.chunks(4)).filter(|(_, pixel)| pixel[0] > 0);
    let lit: Vec<_> = lit.map(|(place, pixel): (u32, _)| (place % width, place / width, pixel[0])).collect();
    lit.iter().map(|&(x, y, level)| (x, y - lit[0].1, level)).collect()
}

#[test]
#[ignore = "needs SPRITEANIM_CORPUS"]
fn a_corpus_pixel_font_is_as_crisp_as_freetype_draws_it() {
    for file in ["ttf", "otf"] {
        for size in [8, 16] {
            let expected =
                image::open(corpus(&format!("silkscreen-pixel/expected/hello_{size}.png"))).unwrap().to_rgba8();
            let file = format!("silkscreen-pixel/Silkscreen-Regular.{file}");
            let actual = draw(&real(&file, &format!("size = {size}"), expected.dimensions(), "HELLO 0123"), 0);
            assert_eq!(ink(expected.width(), actual.bytes()), ink(expected.width(), &expected), "{file} at {size}");
        }
    }
}

#[test]
#[ignore = "needs SPRITEANIM_CORPUS"]
fn a_corpus_font_is_kerned_as_harfbuzz_kerns_it() {
    let width = |text: &str| {
        let scene = real("atkinson/AtkinsonHyperlegible-Regular.ttf", "size = 1000", (1, 1), text);
        Simulation::new(&scene).unwrap().sprites().next().unwrap().bounds.size().x
    };
    for (pair, kerning) in [("AV", -67.0), ("To", -86.0), ("LT", -104.0)] {
        assert_eq!(width(pair) - width(&pair[..1]) - width(&pair[1..]), kerning, "{pair}");
    }
}

#[test]
#[ignore = "needs SPRITEANIM_CORPUS"]
fn a_corpus_bmfont_is_the_same_as_text_and_as_xml() {
    let drawn = |file: &str| -> Pixmap { draw(&real(file, "", (600, 160), "AVATAR To,\nquick fjord"), 0) };
    let from_text = drawn("orbitron-xml/Orbitron.fnt");
    assert!(ink(600, from_text.bytes()).len() > 5000);
    assert_eq!(from_text, drawn("orbitron-xml/Orbitron.xml"));
}
