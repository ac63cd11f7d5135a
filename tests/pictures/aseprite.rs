//! Aseprite's own files.

use spriteanim::{Rect, Result, Sheet, SheetOptions, Size};

use crate::{aseprite_file::*, assert_refused, cycles, drawings, millis, open, open_with, pixels};

fn sheet(file: &File) -> Sheet {
    open("art.aseprite", &file.bytes()).unwrap()
}

#[test]
fn cels_are_placed_stacked_and_clipped() {
    let raw = on(1).at(2, 1).raw([1, 1], &[0, 0, 255, 255]);
    let file = File::new([3, 2], [IMAGE.named("a"), IMAGE.named("b"), raw, on(0).at(-1, -1).draw("wwwww/wr.gw/wrrrw")]);
    assert_eq!(drawings(&sheet(&file.then(0, []))), ["r.g/rrb", ".../..."]);
}

#[test]
fn frames_are_numbered_and_timed() {
    let sheet = sheet(&File::new([1, 1], []).then(83, []).then(0, []));
    assert_eq!(millis(&sheet), [100.0, 83.0, 70.0]);
    assert_eq!((sheet.cells()[2].name.as_str(), cycles(&sheet)), ("2", vec!["default [0, 1, 2]".into()]));
}

#[test]
fn gray_has_alpha() {
    let file = File { depth: 16, ..File::new([2, 1], [IMAGE.named("a"), on(0).packed([2, 1], &[90, 255, 7, 128])]) };
    assert_eq!(pixels(&sheet(&file).cells()[0]), [[90, 90, 90, 255], [7, 7, 7, 128]]);
}

#[test]
fn the_transparent_index_shows_only_on_a_background() {
    for (flags, expected) in [(VISIBLE, ["r.b", "w.r"]), (VISIBLE | BACKGROUND, ["rgb", "wbr"])] {
        let first = [palette("rgb"), Layer { flags, ..IMAGE }.named("a"), on(0).packed([3, 1], &[0, 1, 2])];
        let file =
            File { depth: 8, transparent: 1, ..File::new([3, 1], first).then(9, [palette("wbr"), on(0).link(0)]) };
        assert_eq!(drawings(&sheet(&file)), expected);
    }
}

#[test]
fn layer_opacity_multiplies_cel_opacity_if_the_header_allows() {
    for (flags, alpha) in [(1, 64), (0, 128)] {
        let chunks = [Layer { opacity: 128, ..IMAGE }.named("a"), Cel { opacity: 128, ..on(0) }.draw("r")];
        assert_eq!(pixels(&sheet(&File { flags, ..File::new([1, 1], chunks) }).cells()[0]), [[255, 0, 0, alpha]]);
    }
}

#[test]
fn every_blend_mode_follows_its_formula() {
    // From the formulas in W3C Compositing, for (200, 100, 40) under (60, 150, 220), rounded to the nearest.
    let expected: [[u8; 3]; 19] = [
        [60, 150, 220],
        [47, 59, 35],
        [213, 191, 225],
        [171, 118, 69],
        [60, 100, 40],
        [200, 150, 220],
        [255, 243, 255],
        [21, 0, 6],
        [94, 127, 196],
        [177, 111, 84],
        [140, 50, 180],
        [166, 132, 191],
        [53, 143, 213],
        [200, 100, 40],
        [53, 143, 213],
        [207, 107, 47],
        [255, 250, 255],
        [140, 0, 0],
        [255, 170, 46],
    ];
    for (blend, expected) in (0..).zip(expected) {
        let (below, above) =
            (on(0).raw([1, 1], &[200, 100, 40, 255]), on(1).raw([2, 1], &[60, 150, 220, 255].repeat(2)));
        let file = File::new([2, 1], [IMAGE.named("a"), Layer { blend, ..IMAGE }.named("b"), below, above]);
        let found = pixels(&sheet(&file).cells()[0]);
        assert!((0..3).all(|i| found[0][i].abs_diff(expected[i]) <= 1), "mode {blend}: {found:?}, not {expected:?}");
        assert_eq!(found[1], [60, 150, 220, 255], "mode {blend} over nothing");
    }
}

#[test]
fn groups_are_flattened_only_if_the_header_says() {
    let chunks = [Layer { opacity: 128, ..GROUP }.named("g"), CHILD.named("a"), CHILD.named("b")];
    for (flags, alpha) in [(1, 255), (3, 128)] {
        let file = File::new([3, 1], [&chunks[..], &[on(1).at(1, 0).draw("rr"), on(2).at(2, 0).draw("b")]].concat());
        assert_eq!(
            pixels(&sheet(&File { flags, ..file }).cells()[0]),
            [[0; 4], [255, 0, 0, alpha], [0, 0, 255, alpha]]
        );
    }
}

#[test]
fn z_index_counts_hidden_layers_and_belongs_to_each_link() {
    let layers = [IMAGE.named("a"), Layer { flags: 0, ..IMAGE }.named("hidden"), IMAGE.named("b")];
    let mut file = File::new([1, 1], [&layers[..], &[on(0).draw("r"), on(2).draw("b")]].concat());
    for (lower, upper) in [(1, 0), (2, 0), (0, -1), (0, -2)] {
        file = file.then(9, [Cel { z_index: lower, ..on(0) }.link(0), Cel { z_index: upper, ..on(2) }.link(0)]);
    }
    assert_eq!(drawings(&sheet(&file)), ["b", "b", "r", "b", "r"]);
}

#[test]
fn tiles_flip_after_their_diagonal() {
    let map = on(0).tiles(&[1, 0, 1 | FLIP_X, 1 | FLIP_Y, 1 | FLIP_DIAGONAL, 1 | FLIP_DIAGONAL | FLIP_X, 99]);
    let file = File::new([14, 2], [tileset("../../rg/bw"), TILEMAP.named("map"), map]);
    assert_eq!(drawings(&sheet(&file)), ["rg..grbwrbbr../bw..wbrggwwg.."]);
}

#[test]
fn tags_loop_in_four_directions() {
    let tags =
        tags(&[("a", 0, 2, 0), ("a", 0, 2, 1), ("b", 0, 2, 2), ("c", 0, 2, 3), ("long", 1, 9, 0), ("out", 7, 9, 0)]);
    let sheet = sheet(&File::new([1, 1], [tags]).then(9, []).then(9, []));
    assert_eq!(cycles(&sheet), ["a [0, 1, 2]", "a-2 [2, 1, 0]", "b [0, 1, 2, 1]", "c [2, 1, 0, 1]", "long [1, 2]"]);
    assert!(sheet.sequences().iter().all(|sequence| sequence.plays.is_none()));
    assert!(matches!(sheet.notes(), [only] if only.contains("`long`, `out`")));
}

#[test]
fn tags_repeat_and_nest() {
    let tags = repeating_tags(&[("all", 0, 3, 0, 0), ("buzz", 1, 2, 0, 2), ("once", 3, 4, 2, 1)]);
    let sheet = sheet(&File::new([1, 1], [tags]).then(9, []).then(9, []).then(9, []).then(9, []));
    assert_eq!(cycles(&sheet), ["all [0, 1, 2, 1, 2, 3]", "buzz [1, 2]", "once [3, 4]"]);
    assert_eq!(Vec::from_iter(sheet.sequences().iter().map(|sequence| sequence.plays)), [None, Some(2), Some(1)]);
}

#[test]
fn an_indexed_background_fills_the_canvas() {
    for (flags, expected) in [(VISIBLE | BACKGROUND, ["rb", "bb"]), (BACKGROUND, ["..", ".."])] {
        let first = [palette("rb"), Layer { flags, ..IMAGE }.named("a"), on(0).packed([1, 1], &[0])];
        let file = File { depth: 8, transparent: 1, ..File::new([2, 1], first).then(9, []) };
        assert_eq!(drawings(&sheet(&file)), expected);
    }
}

#[test]
fn hue_and_saturation_leave_no_colour_in_a_grey() {
    const HUE: u16 = 12;
    const SATURATION: u16 = 13;
    let grey = [128, 128, 128, 255];
    let red = [200, 60, 60, 255];
    for blend in [HUE, SATURATION] {
        let layers = [IMAGE.named("a"), Layer { blend, ..IMAGE }.named("b")];
        let cels = [on(0).raw([1, 1], &red), on(1).raw([1, 1], &grey)];
        let file = File::new([1, 1], [layers, cels].concat());
        assert_eq!(pixels(&sheet(&file).cells()[0]), [[102, 102, 102, 255]]);
    }
}

#[test]
fn a_linked_cel_that_overhangs_the_canvas_shows_the_right_part_in_each_frame() {
    let file = File::new([2, 1], [IMAGE.named("a"), on(0).at(-1, -1).draw("wwwww/wrgbw/wbrgw")])
        .then(9, [on(0).at(-2, -2).link(0)])
        .then(9, [on(0).at(-4, -1).link(0)])
        .then(9, [on(0).at(9, 9).link(0)]);
    assert_eq!(drawings(&sheet(&file)), ["rg", "rg", "w.", ".."]);
}

#[test]
fn slice_keys_give_pivots_from_their_frame_on() {
    let file = File::new([9, 9], [slice(&[[1, 2, 3, 4, 4, 1, 2], [3, 0, 0, 0, 0, 0, 0]])]).then(9, []).then(9, []);
    let pivots: Vec<_> = sheet(&file.then(9, [])).cells().iter().map(|cell| cell.pivot).collect();
    assert_eq!(pivots, [None, Some([3.0, 5.0]), Some([3.0, 5.0]), None]);
}

#[test]
fn wide_pixels_are_stretched() {
    let chunks = [IMAGE.named("a"), on(0).at(1, 0).draw("rg"), slice(&[[0, 0, 0, 1, 1, 1, 1]])];
    let sheet = sheet(&File { pixel_ratio: [4, 2], ..File::new([3, 1], chunks) });
    assert_eq!((drawings(&sheet), sheet.cells()[0].pivot), (vec!["..rrgg".into()], Some([2.0, 1.0])));
}

fn with_layers(shown: &[&str], hidden: &[&str]) -> Result<Sheet> {
    let layers = [
        GROUP.named("body"),
        CHILD.named("arm"),
        Layer { flags: 0, ..CHILD }.named("wing"),
        Layer { flags: 0, ..GROUP }.named("spare"),
        CHILD.named("arm"),
        IMAGE.named("Hat"),
        Layer { flags: VISIBLE | REFERENCE, ..IMAGE }.named("photo"),
    ];
    let cels = [(1, "r"), (2, ".g"), (4, "..b"), (5, "...w"), (6, "wwww")].map(|(layer, text)| on(layer).draw(text));
    let owned = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
    let options = SheetOptions { layers: owned(shown), hide_layers: owned(hidden), ..SheetOptions::default() };
    open_with("art.ase", &File::new([4, 1], [&layers[..], &cels].concat()).bytes(), &options)
}

#[test]
fn layers_are_chosen_by_name_or_path() {
    let drawn = |shown, hidden| drawings(&with_layers(shown, hidden).unwrap()).concat();
    assert_eq!(drawn(&[], &[]), "r..w");
    assert_eq!(drawn(&[], &["body"]), "...w");
    assert_eq!(drawn(&["wing"], &[]), ".g..");
    assert_eq!(drawn(&["body", "hat"], &[]), "r..w");
    assert_eq!(drawn(&["arm"], &[]), "r.b.");
    assert_eq!(drawn(&["spare/arm"], &[]), "..b.");
    assert_eq!(drawn(&["arm"], &["spare"]), "r...");

    let sheet = with_layers(&["wing"], &[]).unwrap();
    let shown: Vec<&str> = sheet.layers().iter().filter(|layer| layer.visible).map(|layer| &*layer.name).collect();
    assert_eq!((sheet.layers().len(), shown), (7, vec!["body", "body/wing"]));
}

#[test]
fn unknown_layers_get_advice() {
    assert_refused(with_layers(&["wnig"], &[]), "did you mean `wing`?");
    assert_refused(with_layers(&[], &["spare/amr"]), "did you mean `spare/arm`?");
    assert_refused(with_layers(&["photo"], &[]), "reference layer");
}

#[test]
fn a_frame_inflates_only_its_own_visible_cels() {
    let broken = |layer| on(layer).chunk(2, b"\x01\0\x01\0not zlib");
    let first = [IMAGE.named("a"), Layer { flags: 0, ..IMAGE }.named("b"), on(0).draw("r"), broken(1)];
    let sheet = sheet(&File::new([1, 1], first).then(9, [broken(0)]));
    assert_eq!(pixels(&sheet.cells()[0]), [[255, 0, 0, 255]]);
    assert_refused(Ok(sheet), "art.aseprite");
}

#[test]
fn a_huge_canvas_costs_only_what_is_drawn() {
    // Whole canvases would pass the limit on decoded art by the ninth frame.
    let first = File::new([8192, 8192], [IMAGE.named("a"), on(0).at(5000, 7000).draw("rg")]);
    let sheet = sheet(&(0..500).fold(first, |file, _| file.then(9, [on(0).at(5000, 7000).link(0)])));
    assert_eq!(sheet.cells()[0].size, Size::new(8192, 8192));
    assert!(sheet.cells().iter().all(|cell| cell.art().unwrap().rect() == Rect::new(5000, 7000, 2, 1)));
}

#[test]
fn impossible_sizes_are_refused() {
    let refused = |file: File, words| assert_refused(open("a.ase", &file.bytes()), words);
    refused(File::new([65535, 65535], []), "too large");
    refused(File { pixel_ratio: [255, 1], ..File::new([1000, 1], []) }, "too large");
    refused(File::new([1, 1], [IMAGE.named("a"), on(0).packed([65535, 65535], &[])]), "over the limit");
    refused(File::new([1, 1], [IMAGE.named("a"), on(0).packed([8000, 8000], &[0; 4])]), "too few pixels");
    assert_refused(open("colours.ase", b"ASEF\0\x01\0\0"), "swatch");
}
