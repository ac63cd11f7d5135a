//! Text atlases.

use crate::{Folder, assert_refused, repeated};

const TOO_MANY: &str = "2000000 values";

/// None of these is well-formed, so parsing them would give another error.
#[test]
fn values_are_counted_before_they_are_parsed() {
    for (name, value) in
        [("a.json", "0,"), ("a.xml", "<a"), ("a.plist", "a="), ("a.atlas", ":\r"), ("a.tres", "["), ("a.tscn", "0,")]
    {
        assert_refused(Folder::new().sheet(name, value.repeat(2_000_001)), TOO_MANY);
    }
}

#[test]
fn the_files_that_an_atlas_names_count_together() {
    let folder = Folder::new();
    let commas = ",".repeat(1_100_000);
    let pack = format!(
        r#"{{"frames": [], "meta": {{"image": "page.png", "related_multi_packs": ["b.json"]}}, "": "{commas}"}}"#
    );
    folder.write("b.json", &pack);
    assert_refused(folder.sheet("a.json", pack), TOO_MANY);

    let texture = |path| {
        let header = format!(r#"[gd_resource type="AtlasTexture"] [ext_resource id=1 path="{path}"]"#);
        format!("{header} [resource] atlas = ExtResource(1) ; {commas}")
    };
    folder.write("b.tres", texture("c.tres"));
    folder.write("c.tres", texture("page.png"));
    let frames = r#"[gd_resource type="SpriteFrames"] [ext_resource id=1 path="b.tres"]
        [resource] animations = [{"name": "a", "frames": [ExtResource(1)]}]"#;
    assert_refused(folder.sheet("a.tres", frames), TOO_MANY);
}

#[test]
fn xml_that_takes_quadratic_time_to_parse_is_refused() {
    let attributes = format!("<TextureAtlas {}/>", repeated(101, |n| format!("a{n} = '' ")));
    assert_refused(Folder::new().sheet("a.xml", attributes), "100 attributes");
}

#[test]
fn entities_are_never_expanded() {
    let doctype = "<!DOCTYPE a [<!ENTITY a '&b;&b;'><!ENTITY b '&a;&a;'>]>";
    let frame = "<SubTexture name='&a;' x='0' y='0' width='1' height='1'/>";
    let sheet =
        Folder::new().sheet("a.xml", format!("{doctype}<TextureAtlas imagePath='page.png'>{frame}</TextureAtlas>"));
    assert_eq!(sheet.unwrap().cells()[0].name, "&a;");
}

#[cfg(feature = "binary-plist")]
#[test]
fn a_binary_plist_cannot_multiply_its_values_without_end() {
    // Each of 40 arrays holds the next one twice.
    let mut file = b"bplist00".to_vec();
    let mut offsets = Vec::new();
    for next in 1..=40 {
        offsets.push(file.len() as u8);
        file.extend([0xA2, next, next]);
    }
    offsets.push(file.len() as u8);
    file.push(0x09);
    let table = file.len() as u64;
    file.extend(&offsets);
    file.extend([0, 0, 0, 0, 0, 0, 1, 1]);
    file.extend([offsets.len() as u64, 0, table].map(u64::to_be_bytes).concat());
    assert_refused(Folder::new().sheet("a.plist", file), TOO_MANY);
}

#[test]
fn a_long_node_name_is_not_copied_without_end() {
    let animations = r#"{"name": "a", "frames": []},"#.repeat(1000);
    let set = |id| format!("[sub_resource type=\"SpriteFrames\" id={id}]\nanimations = [{animations}]\n");
    let node = format!("[node name=\"{}\"]\nframes = SubResource(1)", "n".repeat(100_000));
    assert_refused(Folder::new().sheet("a.tscn", set(1) + &set(2) + &node), "bytes of text");
}

#[test]
fn aseprite_tags_survive_a_tool_that_sorts_keys() {
    let frames = repeated(4, |place| {
        let number = [10, 11, 8, 9][place];
        let comma = if place < 3 { "," } else { "" };
        format!(r#""a {number}.aseprite": {{"frame": {{"x": {number}, "y": 0, "w": 1, "h": 1}}}}{comma}"#)
    });
    let meta = r#"{"image": "page.png", "frameTags": [{"name": "run", "from": 0, "to": 1}]}"#;
    let sheet = Folder::new().sheet("a.json", format!(r#"{{"frames": {{{frames}}}, "meta": {meta}}}"#)).unwrap();
    let played = sheet.sequence("run").unwrap().steps.iter().map(|step| &sheet.cells()[step.cell].name);
    assert_eq!(Vec::from_iter(played), ["a 8", "a 9"]);
    assert!(matches!(sheet.notes(), [only] if only.contains("out of order")));
}

#[test]
fn an_error_quotes_only_the_start_of_a_huge_name() {
    let error = Folder::new().sheet("a.atlas", format!("page.png\n{}", "x".repeat(1 << 20))).unwrap_err();
    assert!(error.to_string().len() < 100_000);
}
