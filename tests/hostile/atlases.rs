//! Text atlases.

use crate::{Folder, assert_refused, repeated};

#[test]
fn json_frames_are_counted_before_they_are_read() {
    let json = format!(r#"{{"frames": [{{"frame": {{}}}}{}]}}"#, ",0".repeat(1_000_000));
    assert_refused(Folder::new().sheet("a.json", json), "1000000 cells");
}

#[test]
fn aseprite_tags_survive_a_tool_that_sorts_keys() {
    let frames = repeated(4, |place| {
        let (number, comma) = ([10, 11, 8, 9][place], if place < 3 { "," } else { "" });
        format!(r#""a {number}.aseprite": {{"frame": {{"x": {number}, "y": 0, "w": 1, "h": 1}}}}{comma}"#)
    });
    let meta = r#"{"image": "page.png", "frameTags": [{"name": "run", "from": 0, "to": 1}]}"#;
    let sheet = Folder::new().sheet("a.json", format!(r#"{{"frames": {{{frames}}}, "meta": {meta}}}"#)).unwrap();
    let played = sheet.sequence("run").unwrap().steps.iter().map(|step| &sheet.cells()[step.cell].name);
    assert_eq!(Vec::from_iter(played), ["a 8", "a 9"]);
    assert!(matches!(sheet.choices(), [only] if only.contains("out of order")));
}
