//! Baked sheets.

use serde_json::Value;
use spriteanim::Animation;

use super::*;

fn starts(path: PathBuf) -> Vec<spriteanim::Time> {
    let animation = Animation::open(path).unwrap();
    (0..=animation.extent().total).map(|frame| animation.start_of(frame)).collect()
}

#[test]
fn a_sheet_reads_back_to_the_same_frames_and_times() {
    let folder = Folder::new();
    folder.atlas("hero", [100, 33, 250], &["run"]);
    // The block leaves the canvas, so the last frames are blank and alike.
    folder.write("ntsc.toml", SCENE.replace("fps = 10", "fps = '30000/1001'").replace("frames = 6", "frames = 13"));
    for input in ["scene.toml", "ntsc.toml", "hero.json"] {
        folder.render(&format!("{input} --format sheet -o out/baked.png --zoom 2"));
        let frames = folder.stdout(&format!("{input} --zoom 2 --format rgba -o -"));
        assert_eq!(folder.stdout("out/baked.json --format rgba -o -"), frames);
        assert_eq!(starts(folder.path("out/baked.json")), starts(folder.path(input)));
    }
}

#[test]
fn the_json_says_where_each_frame_is_in_whole_numbers() {
    let folder = Folder::new();
    folder.write("scene.toml", SCENE.replace("fps = 10", "fps = 30"));
    assert_has(&folder.render("scene.toml --format sheet --range 1-3 --plays 2"), "whole milliseconds");
    let json: Value = serde_json::from_slice(&folder.read("scene-sheet.json")).unwrap();
    let tag = json!({ "name": "default", "from": 0, "to": 2, "direction": "forward", "repeat": "2" });
    assert_eq!(json["meta"]["frameTags"], json!([tag]));
    let grid = image::open(folder.path(json["meta"]["image"].as_str().unwrap())).unwrap();
    assert_eq!(json["meta"]["size"], json!({ "w": grid.width(), "h": grid.height() }));
    let frames = json["frames"].as_array().unwrap();
    assert!(frames.iter().map(|frame| frame["duration"].as_u64().unwrap()).eq([33, 34, 33]));
    let cut = |frame: &Value| {
        let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| frame["frame"][key].as_u64().unwrap() as u32);
        grid.crop_imm(x, y, w, h).into_rgba8().into_raw()
    };
    assert_eq!(
        frames.iter().flat_map(cut).collect::<Vec<_>>(),
        folder.stdout("scene.toml --range 1-3 --format rgba -o -")
    );

    folder.write("scene-sheet.json", folder.text("scene-sheet.json").replace("\"duration\":34", "\"duration\":500"));
    let starts = starts(folder.path("scene-sheet.json"));
    assert_eq!((starts[2] - starts[1]).millis(), 500.0);
}

#[test]
fn what_cannot_be_a_sheet_is_refused() {
    let folder = Folder::new();
    folder.refuse("scene.toml --format sheet -o x.png --zoom 100 --duration 900000f", "over the limit");
    folder.refuse("scene.toml --format sheet -o x.json", "ends in .png");
    folder.refuse("scene.toml --format sheet -o -", "two files");
}
