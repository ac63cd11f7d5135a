//! Adobe Animate's texture atlases.

use serde_json::{Value, json};
use spriteanim::{Files, MemoryFiles, Result, Sheet, SheetOptions};

use super::{Pixel, assert_refused, cycles, drawings, encoded, millis, pixels, png};

const STILL: [f64; 6] = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

fn moved(x: f64, y: f64) -> [f64; 6] {
    [1.0, 0.0, 0.0, 1.0, x, y]
}

fn matrix([a, b, c, d, x, y]: [f64; 6]) -> Value {
    json!([a, b, 0, 0, c, d, 0, 0, 0, 0, 1, 0, x, y, 0, 1])
}

fn sprite(name: &str, transform: [f64; 6]) -> Value {
    json!({"ASI": {"N": name, "M3D": matrix(transform)}})
}

/// A looping graphic, unless `keys` say otherwise.
fn instance(name: &str, transform: [f64; 6], mut keys: Value) -> Value {
    keys["SN"] = name.into();
    keys["M3D"] = matrix(transform);
    json!({"SI": keys})
}

/// A layer of keyframes, each with its duration and elements.
fn layer(keyframes: &[(u32, &[Value])]) -> Value {
    let mut index = 0;
    let mut written = Vec::new();
    for (duration, elements) in keyframes {
        written.push(json!({"I": index, "DU": duration, "E": elements}));
        index += duration;
    }
    json!({"FR": written})
}

fn symbol(name: &str, layers: &[Value]) -> Value {
    json!({"SN": name, "TL": {"L": layers}})
}

/// One frame of these elements.
fn still(name: &str, elements: &[Value]) -> Value {
    symbol(name, &[layer(&[(1, elements)])])
}

/// Red, green and blue in turn.
fn lights() -> Value {
    let [red, green, blue] = ["r", "g", "b"].map(|name| [sprite(name, STILL)]);
    symbol("lights", &[layer(&[(1, &red), (1, &green), (1, &blue)])])
}

fn spritemap(sprites: &[(&str, [u32; 4], bool)]) -> String {
    let entry = |&(name, [x, y, w, h], rotated): &(&str, [u32; 4], bool)| json!({"SPRITE": {"name": name, "x": x, "y": y, "w": w, "h": h, "rotated": rotated}});
    format!("\u{feff}{}", json!({"ATLAS": {"SPRITES": sprites.iter().map(entry).collect::<Vec<_>>()}}))
}

/// Three dots, and a bar of red and green that is packed on its side in a second spritemap.
fn parts() -> MemoryFiles {
    let mut files = MemoryFiles::new();
    let dots = [("r", [0, 0, 1, 1], false), ("g", [1, 0, 1, 1], false), ("b", [2, 0, 1, 1], false)];
    files.insert("spritemap1.json", spritemap(&dots));
    files.insert("spritemap1.png", png("rgb"));
    files.insert("spritemap2.json", spritemap(&[("bar", [0, 0, 1, 2], true)]));
    files.insert("spritemap2.png", png("r/g"));
    files
}

fn open_json(mut files: MemoryFiles, animation: &Value) -> Result<Sheet> {
    files.insert("Animation.json", animation.to_string());
    Sheet::open("Animation.json".as_ref(), &SheetOptions::default(), &Files::from_source(files))
}

fn export(main: Value, symbols: &[Value]) -> Value {
    json!({"AN": main, "SD": {"S": symbols}, "MD": {"FRT": 25}})
}

fn open(main: Value, symbols: &[Value]) -> Sheet {
    open_json(parts(), &export(main, symbols)).unwrap()
}

/// The drawings of the sequence `main`, with spaces between them.
fn played(sheet: &Sheet) -> String {
    let drawings = drawings(sheet);
    let steps = &sheet.sequence("main").unwrap().steps;
    steps.iter().map(|step| drawings[step.cell].as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn layers_stack_from_the_top_and_the_origin_is_the_pivot() {
    let top = layer(&[(1, &[]), (1, &[sprite("b", moved(-1.0, 2.0))])]);
    let bottom = layer(&[(2, &[sprite("bar", moved(-1.0, 2.0))])]);
    let sheet = open(symbol("main", &[top, bottom]), &[]);
    assert_eq!(played(&sheet), "rg bg");
    assert_eq!(millis(&sheet), [40.0, 40.0]);
    assert_eq!(sheet.cells()[0].pivot, Some([1.0, -2.0]));
}

#[test]
fn long_keys_and_early_bitmaps_are_read() {
    let mirror: serde_json::Map<String, Value> = (0..16)
        .rev()
        .map(|index| (format!("m{}{}", index / 4, index % 4), matrix([-1.0, 0.0, 0.0, 1.0, 0.0, 0.0])[index].clone()))
        .collect();
    let bitmap = json!({"name": "bar", "Position": {"x": 3, "y": 0}});
    let element = json!({"SYMBOL_Instance": {"SYMBOL_name": "arm", "bitmap": bitmap, "Matrix3D": mirror}});
    let layers = json!([{"Frames": [{"index": 0, "duration": 1, "elements": [element]}]}]);
    let main = json!({"SYMBOL_name": "main", "TIMELINE": {"LAYERS": layers}});
    let sheet = open_json(parts(), &json!({"ANIMATION": main, "metadata": {"framerate": 10}})).unwrap();
    assert_eq!(played(&sheet), "gr");
    assert_eq!(sheet.cells()[0].pivot, Some([5.0, 0.0]));
    assert_eq!(millis(&sheet), [100.0]);
}

#[test]
fn nested_symbols_follow_their_loop_modes() {
    for (keys, expected) in [
        (json!({"LP": "LP", "FF": 1}), "g b r g g"),
        (json!({"LP": "PO", "FF": 1}), "g b b b g"),
        (json!({"LP": "SF", "FF": 2}), "b b b b b"),
        (json!({"LP": "LP", "FF": 1, "LF": 2}), "g b g b g"),
        (json!({"LP": "LPR", "FF": 1}), "g r b g g"),
        (json!({"LP": "POR", "FF": 2}), "b g r r b"),
        (json!({"ST": "MC"}), "r g b r g"),
    ] {
        let placed = [instance("lights", STILL, keys.clone())];
        let sheet = open(symbol("main", &[layer(&[(4, &placed), (1, &placed)])]), &[lights()]);
        assert_eq!(played(&sheet), expected, "{keys}");
    }
}

#[test]
fn a_movie_clip_plays_inside_a_still() {
    let holder = still("holder", &[instance("lights", STILL, json!({"ST": "MC"}))]);
    let sheet = open(still("main", &[instance("holder", STILL, json!({"LP": "SF"}))]), &[holder, lights()]);
    assert_eq!(played(&sheet), "r g b");
}

#[test]
fn labels_are_sequences() {
    let labels = json!({"FR": [{"N": "idle", "I": 1, "DU": 2}, {"I": 3, "DU": 1}, {"N": "hit", "I": 4, "DU": 1}]});
    let art = layer(&[(6, &[instance("lights", STILL, json!({}))])]);
    let sheet = open(symbol("main", &[labels, art]), &[lights()]);
    assert_eq!(cycles(&sheet), ["main [0]", "idle [1, 2]", "hit [3, 4]"]);
    assert_eq!(drawings(&sheet), ["r", "g", "b", "g", "b"]);
}

#[test]
fn without_labels_the_symbols_that_stand_on_the_main_timeline_are_sequences() {
    let laid_out = [instance("lights", STILL, json!({})), instance("pose", moved(1.0, 0.0), json!({}))];
    let sheet = open(still("main", &laid_out), &[lights(), still("pose", &[sprite("bar", STILL)])]);
    assert_eq!(cycles(&sheet), ["lights [0, 1, 2]", "pose [3]", "main [4]"]);

    let [here, there] = [0.0, 1.0].map(|x| [instance("lights", moved(x, 0.0), json!({}))]);
    let sheet = open(symbol("main", &[layer(&[(1, &here), (1, &there)])]), &[lights()]);
    assert_eq!(cycles(&sheet), ["main [0, 1]"]);
}

#[test]
fn frames_that_repeat_share_their_pixels() {
    let sheet = open(symbol("main", &[layer(&[(4, &[instance("lights", STILL, json!({}))])])]), &[lights()]);
    let art = |step: usize| sheet.cells()[sheet.sequence("main").unwrap().steps[step].cell].art().unwrap();
    assert!(std::ptr::eq(art(0), art(3)));
    assert!(!std::ptr::eq(art(0), art(1)));
}

/// The pixels of a red dot over a blue one, when the red one's instance has these keys.
fn red_on_blue(keys: Value) -> Vec<Pixel> {
    let main = still("main", &[sprite("b", STILL), instance("dot", STILL, keys)]);
    pixels(open(main, &[still("dot", &[sprite("r", STILL)])]).cells().last().unwrap())
}

#[test]
fn colour_effects_and_blend_modes_apply() {
    for (keys, expected) in [
        (json!({"C": {"M": "CA", "AM": 0.2}}), [51, 0, 204, 255]),
        (json!({"C": {"M": "T", "TC": "#00FF00", "TM": 0.2}}), [204, 51, 0, 255]),
        (json!({"C": {"M": "CBRT", "BRT": 0.2}}), [255, 51, 51, 255]),
        (json!({"C": {"M": "CBRT", "BRT": -0.2}}), [204, 0, 0, 255]),
        (json!({"C": {"M": "AD", "RM": 0.4, "RO": -2, "GO": 300, "BO": 7}}), [100, 255, 7, 255]),
        (json!({"B": 0}), [255, 0, 255, 255]),
        (json!({"IN": "shade_bl9_"}), [0, 0, 0, 255]),
    ] {
        assert_eq!(red_on_blue(keys.clone()), [expected], "{keys}");
    }
}

#[test]
fn blurs_glows_and_shadows_are_drawn_and_other_filters_are_named() {
    let blurred = red_on_blue(json!({"F": {"BLF": {"BLX": 3, "BLY": 0, "Q": 1}}}));
    assert_eq!(blurred, [[255, 0, 0, 85], [85, 0, 170, 255], [255, 0, 0, 85]]);

    let filtered = |filters: Value| {
        let main = still("main", &[instance("dot", STILL, json!({"F": filters}))]);
        open(main, &[still("dot", &[sprite("r", STILL)])])
    };
    assert_eq!(played(&filtered(json!({"GF": {"BLX": 3, "BLY": 3, "C": "#00FF00", "STR": 9}}))), "ggg/grg/ggg");
    assert_eq!(played(&filtered(json!([{"N": "GF", "BLX": 3, "C": "#00FF00", "STR": 300, "KK": true}]))), "g.g");
    assert_eq!(played(&filtered(json!({"DSF": {"DST": 1, "AL": 90, "C": "#0000FF"}}))), "./r/b");
    assert_eq!(filtered(json!({"BF": {}})).notes().last().unwrap(), "the export uses what is not drawn: bevel filters");
}

#[test]
fn a_mask_layer_shows_only_what_it_covers() {
    let mut mask = layer(&[(1, &[sprite("b", STILL)]), (1, &[sprite("b", moved(1.0, 0.0))])]);
    mask["LN"] = "window".into();
    mask["LT"] = "Clp".into();
    let mut masked = layer(&[(2, &[sprite("bar", STILL)])]);
    masked["Clpb"] = "window".into();
    assert_eq!(played(&open(symbol("main", &[mask, masked]), &[])), "r. .g");
}

#[test]
fn symbols_and_metadata_may_have_files_of_their_own() {
    let mut files = parts();
    files.insert("LIBRARY/fx/lights.json", lights()["TL"].to_string());
    files.insert("metadata.json", r#"{"FRT": 50}"#);
    let main = symbol("main", &[layer(&[(2, &[json!({"SI": {"SN": "fx/lights", "MX": STILL}})])])]);
    let sheet = open_json(files, &json!({"AN": main})).unwrap();
    assert_eq!(played(&sheet), "r g");
    assert_eq!(millis(&sheet)[0], 20.0);
}

#[test]
fn what_is_missing_is_said() {
    let sheet = open(still("main", &[sprite("r", STILL), sprite("lost", STILL)]), &[]);
    assert!(sheet.notes().iter().any(|note| note.contains("`lost`")), "{:?}", sheet.notes());
    assert_refused(open_json(MemoryFiles::new(), &export(lights(), &[])), "spritemap1.json");
}

#[test]
fn cycles_and_excess_are_refused() {
    let refuses =
        |main: Value, symbols: &[Value], words| assert_refused(open_json(parts(), &export(main, symbols)), words);
    let use_of = |name: &str| instance(name, STILL, json!({"ST": "MC"}));
    refuses(still("main", &[use_of("a")]), &[still("a", &[use_of("a"), use_of("a")])], "contain itself");
    refuses(still("main", &[sprite("r", [2e4, 0.0, 0.0, 1.0, 0.0, 0.0])]), &[], "pixels a side");
    refuses(still("main", &[sprite("r", moved(1e30, 0.0))]), &[], "distance from the origin");
    refuses(symbol("main", &[layer(&[(2_000_000, &[])])]), &[], "limit of 1000000 frames");
    refuses(still("main", &vec![sprite("r", [2e3, 0.0, 0.0, 2e3, 0.0, 0.0]); 100]), &[], "decoded art");

    let mut doubling = vec![still("0", &[sprite("r", STILL)])];
    for level in 1..40 {
        doubling.push(still(&level.to_string(), &vec![use_of(&(level - 1).to_string()); 2]));
    }
    refuses(still("main", &[use_of("39")]), &doubling, "limit of 200000");
}

/// The side of the random sprite that the reference draws.
const SIDE: usize = 7;

/// The premultiplied colour at a point of the sprite: every texel counts, by how near its centre is.
fn reference_sample(texels: &[Pixel], [u, v]: [f64; 2]) -> [f64; 4] {
    let nearness = |at: f64, texel: usize| (1.0 - (at - texel as f64 - 0.5).abs()).max(0.0);
    let mut sum = [0.0; 4];
    for (index, texel) in texels.iter().enumerate() {
        let weight = nearness(u, index % SIDE) * nearness(v, index / SIDE) * f64::from(texel[3]) / 255.0;
        for (sum, channel) in sum.iter_mut().zip([texel[0], texel[1], texel[2], 255]) {
            *sum += weight * f64::from(channel);
        }
    }
    sum
}

/// The point that `transform` takes to this one.
fn undone([a, b, c, d, shift_x, shift_y]: [f64; 6], [x, y]: [f64; 2]) -> [f64; 2] {
    let determinant = a * d - b * c;
    [(d * (x - shift_x) - c * (y - shift_y)) / determinant, (a * (y - shift_y) - b * (x - shift_x)) / determinant]
}

fn with_sprite(side: usize, texels: &[Pixel]) -> MemoryFiles {
    let mut files = MemoryFiles::new();
    files.insert("spritemap.json", spritemap(&[("art", [0, 0, side as u32, side as u32], false)]));
    files.insert("spritemap.png", encoded(side as u32, texels, image::ImageFormat::Png));
    files
}

#[test]
fn nested_matrices_match_a_slow_reference() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20 {
        // As in an export, the sprite has a clear border.
        let is_inside = |index: usize| [index % SIDE, index / SIDE].iter().all(|place| (1..SIDE - 1).contains(place));
        let texel = |index| if is_inside(index) { random.u32(..).to_le_bytes() } else { [0; 4] };
        let texels: Vec<Pixel> = (0..SIDE * SIDE).map(texel).collect();
        let [outer, first, second] = [(); 3].map(|()| {
            let (sin, cos) = (random.f64() * 7.0).sin_cos();
            let across = (1.0 + random.f64() / 2.0) * if random.bool() { 1.0 } else { -1.0 };
            [cos * across, sin * across, -sin, cos, random.f64() * 4.0, random.f64() * -4.0]
        });
        let main = still("main", &[instance("pair", outer, json!({"C": {"M": "CA", "AM": 0.75}}))]);
        let pair = still("pair", &[sprite("art", first), sprite("art", second)]);
        let sheet = open_json(with_sprite(SIDE, &texels), &export(main, &[pair])).unwrap();
        let cell = sheet.cells().last().unwrap();
        let actual = pixels(cell);
        let [pivot_x, pivot_y] = cell.pivot.unwrap();
        let width = cell.size.width as i32;
        let height = cell.size.height as i32;
        // The margin shows that the cell cuts nothing off.
        for y in -2..height + 2 {
            for x in -2..width + 2 {
                let in_pair = undone(outer, [f64::from(x) + 0.5 - pivot_x, f64::from(y) + 0.5 - pivot_y]);
                let [below, above] = [first, second].map(|inner| reference_sample(&texels, undone(inner, in_pair)));
                let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
                let pixel = if is_inside { actual[(y * width + x) as usize] } else { [0; 4] };
                for (i, channel) in [pixel[0], pixel[1], pixel[2], 255].into_iter().enumerate() {
                    let expected = 0.75 * (above[i] + below[i] * (1.0 - 0.75 * above[3] / 255.0));
                    let found = f64::from(channel) * f64::from(pixel[3]) / 255.0;
                    assert!((found - expected).abs() <= 3.0, "{found} for {expected} at {x},{y}");
                }
            }
        }
    }
}

#[test]
fn a_whole_pixel_move_keeps_every_colour_at_every_alpha() {
    let texels: Vec<Pixel> =
        (0..=255).flat_map(|level| (0..=255).map(move |a: u8| [level, !level, 1, a.max(1)])).collect();
    let main = still("main", &[sprite("art", moved(-300.0, 17.0))]);
    let sheet = open_json(with_sprite(256, &texels), &export(main, &[])).unwrap();
    assert!(pixels(&sheet.cells()[0]) == texels);
}

#[test]
fn a_shrunken_sprite_keeps_its_thin_lines() {
    let texels: Vec<Pixel> = (0..64).map(|index| if index % 8 == 1 { [255; 4] } else { [0; 4] }).collect();
    let main = still("main", &[sprite("art", [0.125, 0.0, 0.0, 0.125, 0.0, 0.0])]);
    let sheet = open_json(with_sprite(8, &texels), &export(main, &[])).unwrap();
    let alpha: u32 = pixels(&sheet.cells()[0]).iter().map(|pixel| u32::from(pixel[3])).sum();
    assert!((20..45).contains(&alpha), "an eighth of a pixel has an alpha of {alpha}");
}
