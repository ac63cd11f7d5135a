//! Tiled maps and LDtk levels, shown by themselves.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};
use spriteanim::{Animation, Files, Input, MemoryFiles, Pixmap, Rect, Resize, Result, Rgba, SheetOptions, Size, View};

use crate::{INKS, png};

const TILESET: &str =
    r#"<tileset firstgid="1" name="set" tilewidth="2" tileheight="2"><image source="tiles.png"/></tileset>"#;

/// Opens the first of `files`. Beside it is `tiles.png`, whose first tile is `rg/bw` and whose second is all green.
fn input(files: &[(&str, &str)], options: &SheetOptions) -> Result<Input> {
    let mut memory = MemoryFiles::new();
    memory.insert("tiles.png", png("rggg/bwgg"));
    for (name, contents) in files {
        memory.insert(name, *contents);
    }
    Input::open(Path::new(files[0].0), options, &Files::from_source(memory))
}

fn show(files: &[(&str, &str)], options: &SheetOptions, view: &View) -> Result<Animation> {
    input(files, options)?.animation(view)
}

fn notes(files: &[(&str, &str)]) -> String {
    input(files, &SheetOptions::default()).unwrap().notes().iter().map(|note| note.message()).collect()
}

fn first_frame(animation: Result<Animation>) -> String {
    let picture = animation.unwrap().player().unwrap().frame(0).unwrap();
    let letter = |pixel: &Rgba| INKS.iter().find(|ink| ink.1 == pixel.channels()).map_or('?', |ink| ink.0);
    let rows = picture.pixels().chunks(picture.size().width as usize);
    rows.map(|row| row.iter().map(letter).collect()).collect::<Vec<String>>().join("/")
}

fn open(files: &[(&str, &str)]) -> Result<Animation> {
    show(files, &SheetOptions::default(), &View::default())
}

/// A map that is two squares wide and one high.
fn tmx(attributes: &str, layers: &str) -> String {
    format!(r#"<map width="2" height="1" tilewidth="2" tileheight="2" {attributes}>{TILESET}{layers}</map>"#)
}

fn layer(attributes: &str, data: &str) -> String {
    format!(r#"<layer name="ground" width="2" height="1"><data {attributes}>{data}</data></layer>"#)
}

fn drawn(layers: &str) -> String {
    first_frame(open(&[("map.tmx", &tmx("", layers))]))
}

#[track_caller]
fn assert_refused(animation: Result<Animation>, words: &str) {
    let text = animation.expect_err("it was accepted").to_string();
    assert!(text.contains(words), "{text}");
}

#[test]
fn every_encoding_gives_the_same_tiles() {
    let ids = [2, 0, 0, 0, 1, 0, 0, 0];
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
    zlib.write_all(&ids).unwrap();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&ids).unwrap();
    let mut packings = vec![("", ids.to_vec()), ("zlib", zlib.finish().unwrap()), ("gzip", gzip.finish().unwrap())];
    if cfg!(feature = "zstd") {
        // A frame of eight bytes, with one block that is stored as it is.
        packings.push(("zstd", [&[0x28, 0xB5, 0x2F, 0xFD, 0x20, 8, 0x41, 0, 0][..], &ids].concat()));
    }
    for (compression, bytes) in packings {
        let attributes = format!("encoding='base64' compression='{compression}'");
        assert_eq!(drawn(&layer(&attributes, &format!("\r\n  {}\r\n", STANDARD.encode(bytes)))), "ggrg/ggbw");
    }
    assert_eq!(drawn(&layer("encoding='csv'", "\n2,\r\n1\n")), "ggrg/ggbw");
    assert_eq!(drawn(&layer("", "<tile gid='2'/><tile gid='1'/>")), "ggrg/ggbw");
}

#[test]
fn json_maps_read_external_tilesets_of_either_form() {
    let json = r##"{"orientation": "orthogonal", "width": 2, "height": 1, "tilewidth": 2, "tileheight": 2,
        "backgroundcolor": "#0000ff", "tilesets": [{"firstgid": 5, "source": "sets\\SET.tsx"}],
        "layers": [{"type": "tilelayer", "width": 2, "height": 1, "data": [0, 5]}]}"##;
    let in_json = r#"{"tilewidth": 2, "tileheight": 2, "image": "../tiles.png"}"#;
    let in_xml = TILESET.replace("tiles.png", "../tiles.png");
    for (name, tileset) in [("map.tmj", in_json), ("map.json", &in_xml)] {
        assert_eq!(first_frame(open(&[(name, json), ("sets/set.tsx", tileset)])), "bbrg/bbbw");
    }
}

#[test]
fn numbers_may_have_decimal_points_or_quotes() {
    let tiled = r#"{"orientation": "orthogonal", "width": <2>, "height": <1>, "tilewidth": <2>, "tileheight": <2>,
        "tilesets": [{"firstgid": <1>, "tilewidth": <2>, "tileheight": <2>, "image": "tiles.png"}],
        "layers": [{"width": <2>, "height": <1>, "opacity": <1>, "data": [<2>, <2147483649>]}]}"#;
    let ldtk = r#"{"defs": {"layers": [{"uid": <1>}],
        "tilesets": [{"identifier": "Set", "uid": <2>, "relPath": "tiles.png", "tileGridSize": <2>}]},
        "levels": [{"identifier": "One", "pxWid": <4>, "pxHei": <2>, "layerInstances": [
            {"layerDefUid": <1>, "__gridSize": <2>, "__opacity": <1>, "__tilesetDefUid": <2>, "gridTiles": [
                {"px": [<0>, <0>], "src": [<2>, <0>]}, {"px": [<2>, <0>], "src": [<0>, <0>], "f": <1>}]}]}]}"#;
    for (name, map) in [("map.json", tiled), ("world.ldtk", ldtk)] {
        let written = |before: &str, after: &str| open(&[(name, &map.replace('<', before).replace('>', after))]);
        for (before, after) in [("", ""), ("", ".0"), ("\"", "\"")] {
            assert_eq!(first_frame(written(before, after)), "gggr/ggwb", "{name}");
        }
        assert_refused(written("", ".5"), "expected a whole number");
    }
    assert_eq!(drawn("<layer width='2.0' height='1'><data encoding='csv'>2,2</data></layer>"), "gggg/gggg");
}

#[test]
fn a_flag_may_be_spelt_as_scripts_write_it() {
    let ground = layer("encoding='csv'", "2,2");
    for infinite in ["infinite='False'", "infinite=''"] {
        assert_eq!(first_frame(open(&[("map.tmx", &tmx(infinite, &ground))])), "gggg/gggg");
    }
    let with_visible = |value: &str| ground.replace("name=", &format!("visible='{value}' name="));
    assert_eq!(drawn(&with_visible("True")), "gggg/gggg");
    assert_eq!(drawn(&with_visible("False")), "..../....");
    assert_refused(open(&[("map.tmx", &tmx("", &with_visible("hidden")))]), "`visible` must be true or false");
}

#[test]
fn tiles_are_transposed_before_they_are_flipped() {
    let expected =
        ["rg../bw..", "rb../gw..", "bw../rg..", "gw../rb..", "gr../wb..", "br../wg..", "wb../gr..", "wg../br.."];
    for (flags, expected) in (0u32..).zip(expected) {
        assert_eq!(drawn(&layer("encoding='csv'", &format!("{},0", flags << 29 | 1))), expected, "{flags}");
    }
}

#[test]
fn groups_pass_on_offsets_and_tints_and_offsets_widen_the_picture() {
    let inner = layer("encoding='csv'", "1,0").replace("name=", "offsetx='-2' name=");
    assert_eq!(drawn(&format!("<group offsetx='1' tintcolor='#00ff00'>{inner}</group>")), "?g.../?g...");
}

#[test]
fn objects_stand_on_their_position_and_may_come_from_templates() {
    assert_eq!(
        drawn("<objectgroup><object gid='1' y='2' width='4'/><object width='4' height='2'/></objectgroup>"),
        "rrgg/bbww"
    );
    assert_eq!(drawn("<objectgroup><object gid='1' x='1' rotation='90'/></objectgroup>"), ".br./.wg.");
    let map = tmx("", "<objectgroup><object template='thing.tx' x='2' y='2'/></objectgroup>");
    let template = "<template><tileset firstgid='7' source='set.tsx'/><object gid='8'/></template>";
    assert_eq!(first_frame(open(&[("map.tmx", &map), ("thing.tx", template), ("set.tsx", TILESET)])), "..gg/..gg");
}

/// A map of two tiles, each of which has two frames of so many milliseconds.
fn animated(first: u32, second: u32) -> String {
    let tile = |id: u32, millis: u32| {
        format!(
            "<tile id='{id}'><animation><frame tileid='0' duration='{millis}'/><frame tileid='1' duration='{millis}'/></animation></tile>"
        )
    };
    let tiles = format!("{}{}</tileset>", tile(0, first), tile(1, second));
    tmx("", &layer("encoding='csv'", "1,2")).replace("</tileset>", &tiles)
}

#[test]
fn an_animated_map_lasts_until_its_tiles_line_up() {
    let animation = open(&[("map.tmx", &animated(100, 150))]).unwrap();
    let starts: Vec<f64> = animation.extent().range.clone().map(|frame| animation.start_of(frame).millis()).collect();
    assert_eq!(starts, [0.0, 100.0, 150.0, 200.0, 300.0, 400.0, 450.0, 500.0]);
    assert_eq!(animation.duration().millis(), 600.0);
}

#[test]
fn a_loop_that_is_cut_has_a_note() {
    assert_eq!(notes(&[("map.tmx", &animated(100, 150))]), "");
    assert_eq!(notes(&[("map.tmx", &animated(100, 40_000))]), "");
    let cut = notes(&[("map.tmx", &animated(499, 500))]);
    assert!(cut.contains("cut to 1") && cut.contains("will jump"), "{cut}");
}

#[test]
fn a_map_that_is_too_large_for_a_picture_can_be_shrunk() {
    // Two squares of 10,000 by 2 pixels, of which the second is green.
    let map = tmx("", &layer("encoding='csv'", "0,2"))
        .replacen(r#"tilewidth="2""#, r#"tilewidth="10000""#, 1)
        .replace("name=\"set\"", "tilerendersize='grid'");
    let shrunk = |resize: Resize, crop: Option<Rect>| {
        show(&[("map.tmx", &map)], &SheetOptions::default(), &View { resize: Some(resize), crop, ..View::default() })
    };
    assert_eq!(first_frame(shrunk(Resize::Fit(Size::new(4, 3)), None)), "..../..gg/....");
    assert_eq!(first_frame(shrunk(Resize::Shrink(0.0003), None)), "...ggg");
    assert_eq!(first_frame(shrunk(Resize::Shrink(0.000_22), Some(Rect::new(2_000, 0, 16_000, 2)))), "..gg");
    assert_refused(shrunk(Resize::Shrink(0.9), None), "too large");
}

#[test]
fn a_map_that_is_too_large_for_a_picture_can_be_cropped() {
    let chunk = |x: u32| format!("<chunk x='{x}' y='0' width='1' height='1'>1</chunk>");
    let map = tmx("infinite='1'", &layer("encoding='csv'", &(chunk(0) + &chunk(100_000))));
    assert_refused(open(&[("map.tmx", &map)]), "shrink the map");
    let view = View { crop: Some(Rect::new(199_999, 0, 3, 2)), ..View::default() };
    assert_eq!(first_frame(show(&[("map.tmx", &map)], &SheetOptions::default(), &view)), ".rg/.bw");
}

#[test]
fn an_empty_map_is_named_as_such() {
    for name in ["map.tmx", "map.tmj", "world.ldtk"] {
        assert_refused(open(&[(name, "\r\n")]), "this file is empty");
    }
}

#[test]
fn faulty_maps_are_refused_with_the_cause() {
    let refused = |layers: &str, words| assert_refused(open(&[("map.tmx", &tmx("", layers))]), words);
    refused(&layer("encoding='csv'", "1"), "layer `ground`: it has 1 tiles, but its size calls for 2");
    refused(&layer("encoding='csv'", "1,x"), "`x` is not the id of a tile");
    refused(&layer("encoding='base64' compression='zlib'", "AAAA"), "zlib data is damaged");
    refused("<layer width='99999' height='99999'><data encoding='csv'>1</data></layer>", "over the limit");
    refused("<imagelayer opacity='half'/>", "`opacity` must be a number");
    refused("<imagelayer><image source='sky.png'/></imagelayer>", "sky.png");
    // Art that nothing draws need not be there.
    assert_eq!(
        drawn(
            "<tileset firstgid='9' source='gone.tsx'/><imagelayer visible='0'><image source='sky.png'/></imagelayer>"
        ),
        "..../...."
    );
}

/// A map of 2 by 2 squares, each with the first tile.
fn four_squares(attributes: &str) -> String {
    let layer = "<layer width='2' height='2'><data encoding='csv'>1,1,1,1</data></layer>";
    format!("<map width='2' height='2' {attributes}>{TILESET}{layer}</map>")
}

/// The pictures are those of Tiled 1.12's `tmxrasterizer`.
#[test]
fn grids_of_odd_sizes_are_rounded_as_tiled_rounds_them() {
    for (grid, expected) in [
        ("orientation='hexagonal' tilewidth='2' tileheight='3' hexsidelength='1'", "...../rgrg./bwbw./.rgrg/.bwbw"),
        (
            "orientation='hexagonal' tilewidth='4' tileheight='2' hexsidelength='1' staggeraxis='x'",
            "rg.../bwrg./rgbw./bwrg./..bw.",
        ),
        ("orientation='isometric' tilewidth='5' tileheight='2'", "...rg...../rg.bwrg.../bw.rgbw.../...bw....."),
        ("orientation='isometric' tilewidth='3' tileheight='3'", "....../....../..rg../rgbrg./bw.bw./..rg.."),
    ] {
        assert_eq!(first_frame(open(&[("map.tmx", &four_squares(grid))])), expected, "{grid}");
    }
}

/// A map that is one square of 2 by 2 pixels, cut from `image`.
fn cut_from(image: &str, id: u32) -> String {
    let map = tmx("", &format!("<layer width='1' height='1'><data encoding='csv'>{id}</data></layer>"));
    map.replacen(r#"width="2""#, r#"width="1""#, 1).replace("tiles.png", image)
}

#[test]
fn a_map_may_be_the_image_of_a_tileset() {
    let flipped = layer("encoding='csv'", "0,2147483649").replace("name=", "tintcolor='#00ff00' name=");
    let hidden = layer("encoding='csv'", "2,2").replace("name=", "visible='0' name=");
    let inner = tmx("backgroundcolor='#0000ff'", &(flipped + &hidden));
    let drawn = |id: u32| first_frame(open(&[("map.tmx", &cut_from("inner.tmx", id)), ("inner.tmx", &inner)]));
    assert_eq!(drawn(1), "bb/bb");
    assert_eq!(drawn(2), "g?/g?");
    assert_eq!(drawn(1 << 31 | 2), "?g/?g");

    let circle = open(&[("a.tmx", &cut_from("b.tmx", 1)), ("b.tmx", &cut_from("a.tmx", 1))]);
    assert_refused(circle, "this map is used as an image within itself");
}

#[test]
fn a_world_places_maps_by_its_list_and_then_by_their_names() {
    let world = r#"{"maps": [{"fileName": "maps/a.tmx", "x": -1, "y": -1}, {"fileName": "gone.tmx"}],
        "patterns": [{"regexp": "^b(-?\\d+)_(\\d+)\\.tmx", "multiplierX": 2, "offsetX": 2}]}"#;
    let listed = tmx("", &layer("encoding='csv'", "1,1")).replace("tiles.png", "../tiles.png");
    let green = cut_from("tiles.png", 2);
    let files = [
        ("all.world", world),
        ("maps/a.tmx", &listed),
        ("b-1_0.tmx", &green),
        ("b1_1.tmx", &green),
        ("b1_1.tmx.import", "[remap]"),
    ];
    assert_eq!(first_frame(open(&files)), "rgrg.../bggw.../.gg..gg/.....gg");
    assert!(notes(&files).contains("missing: `gone.tmx`"));
    for layer in ["ground", "a"] {
        let options = SheetOptions { layers: vec![layer.into()], ..SheetOptions::default() };
        assert_eq!(first_frame(show(&files, &options, &View::default())), "rgrg.../bwbw.../......./.......");
    }
}

#[test]
fn faulty_worlds_are_refused_with_the_cause() {
    let refused = |world: &str, words| assert_refused(open(&[("all.world", world), ("bad.tmx", "<map/>")]), words);
    refused(r#"{"maps": []}"#, "this world has no maps");
    refused(r#"{"maps": [{"fileName": "all.world"}]}"#, "a world holds maps, and this is a world");
    refused(r#"{"maps": [{"fileName": "gone.tmx"}]}"#, "gone.tmx");
    refused(r#"{"maps": [{"fileName": "bad.tmx"}]}"#, "bad.tmx");
    refused(r#"{"patterns": [{"regexp": "(a"}]}"#, "regular expression is faulty");
    refused(r#"{"patterns": [{"regexp": "(a)"}]}"#, "must capture two numbers");
}

/// An LDtk project of one level, 4 by 2 pixels, with one layer whose squares are 1 pixel.
fn one_layer(definition: &str, instance: &str) -> Result<Animation> {
    let project = format!(
        r#"{{"defs": {{"layers": [{{"uid": 1, {definition}}}],
            "tilesets": [{{"identifier": "Set", "uid": 9, "relPath": "tiles.png", "tileGridSize": 2}}]}},
        "levels": [{{"identifier": "One", "pxWid": 4, "pxHei": 2,
            "layerInstances": [{{"layerDefUid": 1, "__gridSize": 1, "__cWid": 4, {instance}}}]}}]}}"#
    );
    open(&[("world.ldtk", &project)])
}

#[test]
fn an_int_grid_without_a_tileset_is_drawn_in_its_colours() {
    let values = r##""intGridValues": [{"value": 5, "color": "#FF0000"}, {"value": 1, "color": "#0000FF"}]"##;
    let squares = r#""intGridCsv": [5, 0, 0, 1, 0, 1, 5, 0]"#;
    assert_eq!(first_frame(one_layer(values, squares)), "r..b/.br.");
    assert_eq!(first_frame(one_layer(values, &format!(r#"{squares}, "__tilesetDefUid": 9"#))), "..../....");
    let early_values = r##""intGridValues": [{"color": "#FF0000"}, {"color": "#0000FF"}]"##;
    let early_squares = r#""intGrid": [{"coordId": 1, "v": 0}, {"coordId": 7, "v": 1}]"#;
    assert_eq!(first_frame(one_layer(early_values, early_squares)), ".r../...b");
}

#[test]
fn ldtk_flips_a_large_tile_about_its_square() {
    let drawn = |flips: u8| {
        let tile = format!(r#""gridTiles": [{{"px": [1, 0], "src": [0, 0], "f": {flips}}}]"#);
        first_frame(one_layer(r#""tilesetDefUid": 9"#, &tile))
    };
    assert_eq!([0, 1, 2].map(drawn), [".rg./.bw.", "gr../wb..", ".rg./...."]);
}

const PROJECT: &str = r##"{
    "defs": {
        "layers": [{"identifier": "Top", "uid": 1}, {"identifier": "Under", "uid": 2}],
        "tilesets": [{"identifier": "Set", "uid": 9, "relPath": "tiles.png", "tileGridSize": 2}]
    },
    "levels": [
        {"identifier": "One", "pxWid": 4, "pxHei": 2, "__bgColor": "#0000FF", "layerInstances": [
            {"layerDefUid": 1, "__gridSize": 2, "__tilesetDefUid": 9, "__pxTotalOffsetX": 1,
             "gridTiles": [{"px": [0, 0], "src": [0, 0], "f": 3}]},
            {"layerDefUid": 2, "__gridSize": 2, "__tilesetDefUid": 9, "autoLayerTiles": [{"px": [0, 0], "src": [2, 0], "f": 0}]}
        ]},
        {"identifier": "Two", "pxWid": 1, "pxHei": 1, "layerInstances": null, "externalRelPath": "two.ldtkl"}
    ]
}"##;
const SECOND_LEVEL: &str =
    r##"{"identifier": "Two", "pxWid": 1, "pxHei": 1, "__bgColor": "#FF0000", "layerInstances": []}"##;

#[test]
fn ldtk_levels_are_chosen_by_name_and_their_first_layer_is_on_top() {
    let with = |options: SheetOptions| {
        show(&[("world.ldtk", PROJECT), ("two.ldtkl", SECOND_LEVEL)], &options, &View::default())
    };
    let level = |name: &str| with(SheetOptions { level: Some(name.into()), ..SheetOptions::default() });
    assert_eq!(first_frame(with(SheetOptions::default())), "gwbb/ggrb");
    assert_eq!(
        first_frame(with(SheetOptions { hide_layers: vec!["Top".into()], ..SheetOptions::default() })),
        "ggbb/ggbb"
    );
    assert_eq!(first_frame(level("two")), "r");
    assert_refused(level("Tow"), "there is no level `Tow`");
}

fn corpus(path: &str) -> PathBuf {
    let folder = std::env::var_os("SPRITEANIM_CORPUS").expect("set SPRITEANIM_CORPUS to the folder of artists' files");
    Path::new(&folder).join(path)
}

/// A real map at a time, over its own background or none.
fn real(path: &str, options: &SheetOptions, is_bare: bool, millis: f64) -> Pixmap {
    let view = View { background: is_bare.then_some(Rgba::CLEAR), ..View::default() };
    let animation = Input::open(&corpus(path), options, &Files::new()).unwrap().animation(&view).unwrap();
    let frame = animation.extent().range.clone().rfind(|&frame| animation.start_of(frame).millis() <= millis);
    animation.player().unwrap().frame(frame.unwrap()).unwrap()
}

/// The places of the pixels that are more than 2 levels from the editor's picture, when both are premultiplied.
fn wrong_pixels(actual: &Pixmap, answer: &str) -> Vec<(u32, u32)> {
    let expected = image::open(corpus(answer)).unwrap().to_rgba8();
    assert_eq!((actual.size().width, actual.size().height), expected.dimensions(), "{answer}");
    let premultiplied = |[r, g, b, a]: [u8; 4]| [r, g, b, 255].map(|channel| f64::from(channel) * f64::from(a) / 255.0);
    let mut wrong = Vec::new();
    for (x, y, expected) in expected.enumerate_pixels() {
        let mut channels = premultiplied(actual[(x, y)].channels()).into_iter().zip(premultiplied(expected.0));
        if channels.any(|(actual, expected)| (actual - expected).abs() > 2.0) {
            wrong.push((x, y));
        }
    }
    wrong
}

#[test]
#[ignore = "needs SPRITEANIM_CORPUS"]
fn corpus_tiled_maps_equal_the_pictures_of_tmxrasterizer() {
    for (case, map, millis) in [
        ("dungeon-animated", "tiles/dungeon.tmx", 0),
        ("dungeon-animated", "tiles/dungeon.tmx", 250),
        ("flips-and-tall-tiles", "8_tiles-flips.tmx", 0),
        ("flips-and-tall-tiles", "oversized_tiles_orthogonal.tmx", 0),
        ("flips-and-tall-tiles", "test_tile_offset_orthogonal.tmx", 0),
        ("image-layers", "maps/orthogonal/finite_parallax.tmx", 0),
        ("image-layers", "maps/orthogonal/group_layers.tmx", 0),
        ("infinite-json", "orthogonal-infinite.tmj", 0),
        ("infinite-json", "orthogonal-infinite.tmx", 0),
        ("isometric-groups", "test_shifted.tmx", 0),
        ("margin-spacing", "margin.tmx", 0),
    ] {
        let actual = real(&format!("tiled/{case}/{map}"), &SheetOptions::default(), true, millis.into());
        let stem = Path::new(map).file_stem().unwrap().display();
        let time = if millis > 0 { format!("_{millis}ms") } else { String::new() };
        assert_eq!(wrong_pixels(&actual, &format!("tiled/{case}/expected/{stem}{time}.png")), [], "{map}");
    }
}

#[test]
#[ignore = "needs SPRITEANIM_CORPUS"]
fn corpus_stretched_and_turned_objects_differ_only_at_a_few_edges() {
    let map = "tiled/sticker-knight/sandbox.tmx";
    let actual = real(map, &SheetOptions::default(), true, 0.0);
    let mut wrong = wrong_pixels(&actual, "tiled/sticker-knight/expected/sandbox.png");
    // tmxrasterizer 1.8 cannot read templates, and draws a marker for each object that has one.
    for line in std::fs::read_to_string(corpus(map)).unwrap().lines().filter(|line| line.contains("template=")) {
        let number =
            |name: &str| -> f64 { line.split(name).nth(1).unwrap().split('"').next().unwrap().parse().unwrap() };
        let object = Rect::new(number(" x=\"") as i32 - 12, number(" y=\"") as i32 - 160, 142, 174);
        wrong.retain(|&(x, y)| !object.contains(Rect::new(x as i32, y as i32, 1, 1)));
    }
    assert!(wrong.len() < 200, "{} pixels differ", wrong.len());
}

#[test]
#[ignore = "needs SPRITEANIM_CORPUS"]
fn corpus_ldtk_levels_equal_their_exports() {
    let without_backdrop = SheetOptions { hide_layers: vec!["_bg".into()], ..SheetOptions::default() };
    // An export leaves out an IntGrid that has no tileset, which the editor shows.
    let only_tiles = SheetOptions { layers: vec!["Tiles".into()], ..SheetOptions::default() };
    for (answer, is_bare) in [("Tiles", true), ("_composite", false)] {
        let actual = real("ldtk/platformer/world-simplified.ldtk", &only_tiles, is_bare, 0.0);
        assert_eq!(wrong_pixels(&actual, &format!("ldtk/platformer/expected/{answer}.png")), []);
    }
    // An export leaves the backdrop unscaled, unlike the editor, so only what the tiles cover is compared.
    for level in ["West", "East", "Pit", "Treasure_room"] {
        let options = SheetOptions { level: Some(level.into()), ..without_backdrop.clone() };
        let tiles = real("ldtk/cavern-external/sample.ldtk", &options, true, 0.0);
        let mut wrong = wrong_pixels(&tiles, &format!("ldtk/cavern-external/expected/{level}.png"));
        let covered = tiles.pixels().iter().filter(|pixel| pixel.a == 255).count();
        assert!(covered > tiles.size().area() / 2, "{level}");
        wrong.retain(|&place| tiles[place].a == 255);
        assert_eq!(wrong, [], "{level}");
    }
}
