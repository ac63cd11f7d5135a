//! GameMaker's sprites.

use image::{Rgba, RgbaImage};

use crate::{Folder, lints, pictures, sequences, timed_steps};

const SPRITE: &str = "sprites/coin/coin.yy";

/// A project with the frames `a` and `b`, whose reds are 1 and 2.
fn project() -> Folder {
    let folder = Folder::new();
    folder.image("sprites/coin/a.png", &RgbaImage::from_pixel(3, 2, Rgba([1, 0, 0, 255])));
    folder.image("sprites/coin/b.png", &RgbaImage::from_pixel(3, 2, Rgba([2, 0, 0, 255])));
    folder
}

fn new_sprite(speed: &str, speed_type: u32) -> String {
    format!(
        r#"{{"resourceType": "GMSprite", "frames": [{{"name": "b",}}, {{"name": "a",}},], "parent": {{"name": "x",}},
        "sequence": {{"playbackSpeed": {speed}, "playbackSpeedType": {speed_type}, "xorigin": 1, "yorigin": -2,
        "tracks": [{{"keyframes": {{"Keyframes": [
            {{"Key": 1.0, "Length": 2.5, "Channels": {{"0": {{"Id": {{"name": "a",}},}},}},}},
            {{"Key": 0.0, "Length": 1.0, "Channels": {{"0": {{"Id": {{"name": "b",}},}},}},}},
        ],}},}},],}},}}"#
    )
}

#[test]
fn a_sprite_gives_order_stretched_frames_and_its_origin() {
    let sheet = project().write(SPRITE, new_sprite("15.0", 0)).open(SPRITE).unwrap();
    assert_eq!(sequences(&sheet), ["coin: 0 1"]);
    assert_eq!(timed_steps(&sheet), [(0, (1, 15)), (1, (1, 6))]);
    assert_eq!(sheet.sequences()[0].plays, None);
    assert_eq!(pictures(&sheet)[0][(0, 0)][0], 2);
    assert!(sheet.cells().iter().all(|cell| cell.pivot == Some([1.0, -2.0])));
    assert_eq!(sheet.notes(), [""; 0]);
}

#[test]
fn a_speed_for_each_game_frame_follows_the_options() {
    let folder = project();
    let guessed = folder.write(SPRITE, new_sprite("0.200000003", 1)).open(SPRITE).unwrap();
    assert_eq!(timed_steps(&guessed)[0], (0, (1, 12)));
    assert!(guessed.notes()[0].contains("game speed"));
    folder.write("options/main/options_main.yy", r#"{"option_game_speed":50,}"#);
    assert_eq!(timed_steps(&folder.open(SPRITE).unwrap())[0], (0, (1, 10)));
    let stopped = folder.write(SPRITE, new_sprite("0.0", 1)).open(SPRITE).unwrap();
    assert!(stopped.notes()[0].contains("speed of 0"));
}

#[test]
fn older_versions_are_read() {
    let folder = project();
    let old = r#"{"modelName": "GMSprite", "frames": [{"id": "b"}, {"id": "a"}],
        "playbackSpeed": 0.5, "playbackSpeedType": 1, "xorig": 3, "yorig": 2}"#;
    folder.write("options/main/inherited/options_main.inherited.yy", "1.0.0←id|{\n\"option_game_speed\": 40\n}←id|{}");
    let gmx = r#"<sprite><xorig>3</xorig><yorigin>2</yorigin>
        <frames><frame index="0">Coin\b.png</frame><frame index="1">Coin\a.png</frame></frames></sprite>"#;
    for (file, text, hold) in [(SPRITE, old, (1, 20)), ("sprites/coin.sprite.gmx", gmx, (1, 30))] {
        let sheet = folder.write(file, text).open(file).unwrap();
        assert_eq!(sequences(&sheet), ["coin: 0 1"]);
        assert_eq!(timed_steps(&sheet), [(0, hold), (1, hold)]);
        assert_eq!(pictures(&sheet)[1][(0, 0)][0], 1);
        assert_eq!(sheet.cells()[1].pivot, Some([3.0, 2.0]));
    }
}

#[test]
fn a_missing_frame_is_blank_and_said() {
    let sheet = project().write(SPRITE, new_sprite("1", 0).replace("\"b\"", "\"gone\"")).open(SPRITE).unwrap();
    assert_eq!(pictures(&sheet)[0], RgbaImage::new(3, 2));
    assert_eq!(lints(&sheet), ["frames whose images are missing are blank: 0"]);
}

#[test]
fn other_resources_and_sprites_with_no_images_are_errors() {
    let error = |text: &str| Folder::new().write(SPRITE, text).error(SPRITE);
    assert!(error(r#"{"modelName": "GMFolder", "filterType": "GMSprite"}"#).contains("not a GameMaker sprite"));
    assert!(error(r#"{"resourceType": "GMSprite", "type": 2}"#).contains("Spine skeleton"));
    assert!(error(&new_sprite("1", 0)).contains("b.png"));
}

#[test]
fn numbers_may_have_points_or_quotes() {
    let text = new_sprite("\"15\"", 0).replace("Type\": 0", "Type\": 0.0");
    assert_eq!(timed_steps(&project().write(SPRITE, text).open(SPRITE).unwrap())[0], (0, (1, 15)));
}

#[test]
fn a_sprite_that_ends_before_its_type_is_a_broken_sprite() {
    for start in [r#"{"$GMSprite": "", "#, r#"{"frames": [{"resourceType": "GMSpriteFrame",},"#] {
        assert!(project().write(SPRITE, start).error(SPRITE).contains("EOF"), "{start}");
    }
}
