//! Tiled maps and LDtk projects.

use spriteanim::Animation;

use crate::{Folder, assert_refused, repeated};

fn tmx(side: u32, contents: &str) -> String {
    let tileset = "<tileset firstgid='1' tilewidth='8' tileheight='8'><image source='page.png'/></tileset>";
    format!("<map width='{side}' height='{side}' tilewidth='8' tileheight='8'>{tileset}{contents}</map>")
}

/// The data is not valid, so decoding any would give another error.
#[test]
fn squares_and_size_are_checked_before_any_layer_is_decoded() {
    let layer = "<layer width='6000' height='6000'><data encoding='csv'>x</data></layer>";
    assert_refused(Folder::new().sheet("a.tmx", tmx(6000, &layer.repeat(2))), "50000000 squares");
    assert_refused(Folder::new().sheet("a.tmx", tmx(200_000, layer)), "1048576 pixels");
}

#[test]
fn a_frame_of_too_many_tiles_is_refused() {
    let side = 2049;
    let tiles = vec!["1"; side * side].join(",");
    let layer = format!("<layer width='{side}' height='{side}'><data encoding='csv'>{tiles}</data></layer>");
    let folder = Folder::new();
    folder.write("a.tmx", tmx(side as u32, &layer).replace("='8'", "='1'"));
    let saved = Animation::open(folder.path("a.tmx")).and_then(|map| map.save(folder.path("a.gif")));
    assert_refused(saved, "4194304 tiles and sprites");
}

#[test]
fn a_long_name_is_not_copied_without_end() {
    let name = "n".repeat(100_000);
    let group = format!("<group name='{name}'>{}</group>", "<layer/>".repeat(1000));
    assert_refused(Folder::new().sheet("a.tmx", tmx(1, &group)), "bytes of text");

    let levels = repeated(1000, |number| format!(r#"{{"identifier": "{number}", "pxWid": 1, "pxHei": 1}},"#));
    let project = |layer: &str, world: &str| {
        let worlds =
            format!(r#"[{{"identifier": "{world}", "levels": [{levels}]}}, {{"identifier": "", "levels": []}}]"#);
        format!(r#"{{"defs": {{"layers": [{{"identifier": "{layer}"}}], "tilesets": []}}, "worlds": {worlds}}}"#)
    };
    assert_refused(Folder::new().sheet("a.ldtk", project(&name, "")), "bytes of text");
    assert_refused(Folder::new().sheet("a.ldtk", project("", &name)), "bytes of text");
}

#[test]
fn a_template_that_names_itself_is_read_once() {
    let folder = Folder::new();
    let tileset = "<tileset firstgid='1' source='self.tx'/>";
    folder.write("self.tx", format!("<template>{tileset}<object template='self.tx' gid='1'/></template>"));
    let objects = "<objectgroup><object template='self.tx'/></objectgroup>";
    assert_refused(folder.sheet("a.tmx", tmx(1, objects)), "expected the <tileset>");
}

#[test]
fn the_maps_that_a_file_names_are_counted_together() {
    let folder = Folder::new();
    let world = |count: usize| format!(r#"{{"maps": [{}]}}"#, vec![r#"{"fileName": "a.tmx"}"#; count].join(","));
    assert_refused(folder.sheet("a.world", world(10_001)), "10000 maps");
    folder.write("a.tmx", tmx(1, &"<!-- <<<<<<<<<< -->".repeat(1000)));
    assert_refused(folder.sheet("a.world", world(200)), "2000000 values");

    let within = |number: u32| tmx(1, &format!("<imagelayer><image source='{}.tmx'/></imagelayer>", number + 1));
    for number in 1..20 {
        folder.write(&format!("{number}.tmx"), within(number));
    }
    assert_refused(folder.sheet("0.tmx", within(0)), "16 levels of maps");
}
