//! Each lint fires when it should, and only then.

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use spriteanim::Sheet;

use crate::{
    Folder, lints,
    packer::{gradient, json_frame, part},
    pictures, sequences,
};

fn atlas(frames: impl IntoIterator<Item = Value>, tags: Value) -> Sheet {
    let text = json!({ "frames": Vec::from_iter(frames), "meta": { "image": "a.png", "frameTags": tags } });
    Folder::new().image("a.png", &gradient(8, 2)).write("a.json", text.to_string()).open("a.json").unwrap()
}

fn named(names: &[&str], tags: Value) -> Sheet {
    atlas(names.iter().map(|name| json_frame(name, 0, json!({}))), tags)
}

/// Rows of 8x8 cells, with a block in each that is marked `#`.
fn grid(rows: &[&str], keys: &str) -> Vec<String> {
    let image = RgbaImage::from_fn(8 * rows[0].len() as u32, 8 * rows.len() as u32, |x, y| {
        let is_block = (1..7).contains(&(x % 8)) && (1..7).contains(&(y % 8));
        Rgba([9, 9, 9, if is_block && rows[y as usize / 8].as_bytes()[x as usize / 8] == b'#' { 255 } else { 0 }])
    });
    cut(&image, keys)
}

fn cut(image: &RgbaImage, keys: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.image("a.png", image).write("a.sheet.toml", format!("file = 'a.png'\n{keys}"));
    lints(&folder.open("a.sheet.toml").unwrap())
}

#[test]
fn rectangles_partly_off_the_page_keep_what_is_there() {
    let turned = json!({ "rotated": true });
    let sheet = atlas([json_frame("a", 7, json!({})), json_frame("b", 7, turned)], json!([]));
    assert_eq!(lints(&sheet), ["frame `a` (2x2 at 7,0) is partly off its 8x2 image"]);
    assert!(sheet.lint().unwrap()[0].hint().unwrap().contains("`b`"));
    let [upright, turned] = &pictures(&sheet)[..] else { panic!() };
    assert!(part(upright, [0, 0, 1, 2]) == part(&gradient(8, 2), [7, 0, 1, 2]));
    assert!(*turned == image::imageops::rotate270(upright));
}

#[test]
fn tags_past_the_frames_name_the_export_option() {
    let tags = json!([{ "name": "run", "from": 0, "to": 1 }, { "name": "hit", "from": 2, "to": 3 }]);
    let cut_short = named(&["a", "b", "c"], tags.clone());
    assert_eq!(sequences(&cut_short), ["default: 0 1 2"]);
    assert!(matches!(&lints(&cut_short)[..], [only] if only.ends_with("do not tell which: `run`, `hit`")));
    assert!(cut_short.lint().unwrap()[0].hint().unwrap().contains("--ignore-empty"));
    let numbered = named(&["a 0.ase", "a 2.ase", "a 3.ase"], tags);
    assert_eq!(sequences(&numbered), ["run: 0 3", "hit: 1 2"]);
    assert_eq!(numbered.notes().len(), 1);
}

#[test]
fn a_wrong_cell_size_cuts_art_but_tiles_may_meet() {
    assert!(grid(&["###"], "cell = 8").is_empty());
    assert_eq!(grid(&["###"], "cell = [12, 8]"), ["art continues from one cell into the next: 0 into 1"]);
    assert_eq!(grid(&["#"], "cell = [8, 4]"), ["art continues from one cell into the next: 0 into 1"]);
    assert!(cut(&gradient(16, 16), "cell = 8").is_empty());
}

#[test]
fn one_sword_that_pokes_into_the_next_cell_is_found() {
    let is_drawn = |x, y| (3..7).contains(&(x % 8)) || ((15..17).contains(&x) && (3..5).contains(&y));
    let image = RgbaImage::from_fn(64, 8, |x, y| Rgba([9, 9, 9, if is_drawn(x, y) { 255 } else { 0 }]));
    assert_eq!(cut(&image, "cell = 8"), ["art continues from one cell into the next: 1 into 2"]);
}

#[test]
fn empty_cells_matter_only_inside_a_sequence() {
    assert_eq!(grid(&["#.#."], "cell = 8"), ["empty cells inside a sequence: `default` (cell 1)"]);
    assert!(grid(&["#..", "###"], "cell = 8").is_empty());
    let across_rows = grid(&["##.", "###"], "cell = 8\nsequences.run.frames = '1-3'");
    assert_eq!(across_rows, ["empty cells inside a sequence: `run` (cell 2)"]);
}

#[test]
fn gaps_are_found_only_in_counts() {
    let gaps = |names| lints(&named(names, json!([])));
    assert_eq!(gaps(&["run1", "run2", "run5", "run4"]), ["gaps in the numbering of frames: `run` (no 3)"]);
    assert!(gaps(&["run1", "run3", "run5", "icon16", "icon32", "icon64", "a1", "a2", "a99999999999"]).is_empty());
}

#[test]
fn steps_under_20_ms_do_not_fit_a_gif() {
    let timed =
        |millis| lints(&atlas(["a1", "a2"].map(|name| json_frame(name, 0, json!({ "duration": millis }))), json!([])));
    assert_eq!(timed(19), ["steps under 20 ms, which a GIF cannot hold: `a` (19 ms)"]);
    assert!(timed(20).is_empty());
}
