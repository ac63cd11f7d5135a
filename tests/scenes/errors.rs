//! Mistakes in a scene file, and what is said about them.

use spriteanim::Scene;

use crate::stage::*;

#[track_caller]
fn assert_action_refused(actions: &str, phrases: &[&str]) {
    let sprite = strip("run = { frames = '0-2' }", &format!("actions = [{actions}]"));
    assert_refused(try_scene(&(sprite + &square("coin", "", ""))), phrases);
}

#[test]
fn an_error_shows_the_file_line_column_excerpt_and_nearest_spelling() {
    let error =
        Scene::parse("size = [9, 9]\n[[sprites]]\ntext = 'é'\n  positon = [1, 2]", "my/scene.toml").unwrap_err();
    let text = error.to_text(false);
    for part in ["unknown key `positon`", "my/scene.toml:4:3", "4 |   positon = [1, 2]", "^^^^^^^", "`position`?"] {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn columns_count_characters() {
    let error = Scene::parse("size = [9, 9]\nsprites = [{ text = 'ééé', zz = 1 }]", "scene.toml").unwrap_err();
    assert_eq!(error.diagnostics()[0].line_and_column(), Some((2, 28)));
}

#[test]
fn one_run_reports_every_error_in_file_order() {
    let toml = "backgrund = 'red'
        sheets.bird = { file = 'strip.png', cell = 1, sequences.flap.direction = 'pinpong' }
        [[sprites]]
        sheet = 'brid'
        anchor = 'middel'
        [[sprites]]
        sheet = 'bird'
        play = 'flop'
        actions = [
            { type = 'mvoe' },
            { type = 'remove', when = { hits = 'nobody' } },
            { type = 'move', edge = 'warp' },
        ]";
    let error = try_scene(toml).unwrap_err();
    let lines: Vec<usize> = error.diagnostics().iter().map(|each| each.line_and_column().unwrap().0 - 2).collect();
    assert_eq!(lines, [1, 2, 4, 5, 8, 10, 11, 12], "{error}");
    assert_refused(try_scene(toml), &["`background`?", "`pingpong`?", "`bird`?", "`flap`?", "`move`?", "`wrap`?"]);
}

#[test]
fn names_in_actions_get_spelling_advice() {
    assert_action_refused("{ type = 'remove', when = { hits = 'con' } }", &["`coin`?"]);
    assert_action_refused("{ type = 'remove', when = { plays = 'rum' } }", &["`run`?"]);
    assert_action_refused("{ type = 'remove', when = 'than' }", &["`then`?"]);
    assert_action_refused("{ type = 'tween', to = { opactiy = 0 }, duration = '1s' }", &["`opacity`?"]);
    assert_action_refused(
        "{ type = 'tween', to = { scale = 2 }, duration = '1s', ease = 'out-qaud' }",
        &["`out-quad`?"],
    );
    assert_action_refused(
        "{ type = 'move', name = 'go' }, { type = 'set', action = 'og', velocity = [1, 1] }",
        &["`go`?"],
    );
}

#[test]
fn a_bare_time_shows_the_three_spellings() {
    let spellings = ["\"5f\"", "\"5ms\"", "\"5s\""];
    assert_refused(try_scene("duration = 5"), &spellings);
    assert_refused(try_scene(&strip("run.hold = '5'", "")), &spellings);
    for key in ["when", "delay", "duration", "turn_every.x"] {
        assert_action_refused(&format!("{{ type = 'move', {key} = 5 }}"), &spellings);
    }
}

#[test]
fn a_period_shorter_than_a_frame_is_refused() {
    assert_action_refused("{ type = 'toggle', every = '99ms' }", &["shorter than one frame"]);
    assert_action_refused("{ type = 'move', turn_every.y = '0f' }", &["shorter than one frame"]);
    assert_action_refused("{ type = 'tween', by.scale = 1, duration = '9ms', loop = true }", &["at least one frame"]);
}

#[test]
fn what_could_never_happen_is_refused() {
    for endless in
        ["type = 'move'", "type = 'toggle', every = '1s'", "type = 'tween', by.scale = 1, duration = '1s', loop = true"]
    {
        assert_action_refused(&format!("{{ {endless} }}, {{ type = 'remove', when = 'then' }}"), &["never"]);
    }
    assert_action_refused("{ type = 'remove', when = 'then' }", &["an action before it"]);
    assert_action_refused("{ type = 'remove', when = { finishes = 'run' } }", &["never finishes"]);
    assert_action_refused("{ type = 'remove', when = { plays = 'run', step = 3 } }", &["0 to 2"]);
    assert_action_refused("{ type = 'remove', duration = '1s' }", &["instant"]);
    assert_action_refused("{ type = 'spawn', sprite = 'coin' }", &["template = true"]);
}

#[test]
fn missing_and_clashing_keys_are_refused() {
    assert_refused(Scene::parse("", "scene.toml"), &["`size`"]);
    assert_refused(try_scene("frames = 3\nduration = '1s'"), &["not both"]);
    assert_refused(try_scene("[[sprites]]\ncolor = 'red'"), &["`size`"]);
    assert_refused(try_scene("sheets.s.file = ''"), &["needs a `file`"]);
    assert_refused(try_scene("sheets.s.file = 'gone.png'"), &["gone.png"]);
    assert_refused(try_scene(&square("a", "", "").repeat(2)), &["another sprite is named `a`"]);
    assert_refused(try_scene(&strip("run.frames = '6-8'", "")), &["0 to 7"]);
    assert_refused(try_scene(&strip("run.hold = ['1f', '2f']", "")), &["2 times for 8 steps"]);
}

#[test]
fn cycles_are_refused() {
    assert_refused(try_scene(&square("a", "parent = 'a'", "")), &["cycle"]);
    assert_refused(try_scene(&(square("a", "parent = 'b'", "") + &square("b", "parent = 'a'", ""))), &["cycle"]);
    assert_refused(try_scene(&strip("run = { hold = '0f', next = 'run' }", "")), &["at least 1 ms"]);
    let folder =
        Folder::new().with("a.sheet.toml", "file = 'b.sheet.toml'").with("b.sheet.toml", "file = 'a.sheet.toml'");
    assert_refused(folder.load("size = [1, 1]\nsheets.s.file = 'a.sheet.toml'"), &["leads back to itself"]);
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    for number in ["nan", "inf", "-inf", "1e999"] {
        for keys in ["position = [N, 0]", "scale = N", "z = { min = 0, max = N }", "count = N", "clip = [0, 0, N, 1]"] {
            assert_refused(try_scene(&square("a", &keys.replace('N', number), "")), &["finite"]);
        }
        assert_action_refused(&format!("{{ type = 'move', velocity = ['{number}/s', 0] }}"), &["finite"]);
        for keys in ["fps = N", "duration = 'Ns'", "seed = N", "zoom = N"] {
            assert!(Scene::parse(&format!("size = [1, 1]\n{}", keys.replace('N', number)), "scene.toml").is_err());
        }
    }
}

#[test]
fn characters_that_look_right_are_pointed_out() {
    assert_refused(try_scene(r#"sheets.s.file = "art\hero.png""#), &["single quotes"]);
    assert_refused(try_scene(r#"sheets.s.file = "art\bird.png""#), &["single quotes"]);
    assert_refused(try_scene("background = “red”"), &["curly"]);
    assert_refused(try_scene("zoom\u{a0}= 2"), &["no-break space"]);
}

#[test]
fn a_file_that_two_sheets_cannot_read_is_named_once() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n", "0".repeat(64));
    let scene = "size = [4, 4]\nsheets = { a.file = 'art.png', b.file = 'art.png' }";
    let error = Folder::new().with("art.png", pointer).load(scene).unwrap_err();
    assert_eq!(error.diagnostics().len(), 1, "{error}");
}

#[test]
fn playing_a_tag_that_was_not_exported_says_so() {
    let export = r#"{
        "frames": { "hero #run 0.png": { "frame": { "x": 0, "y": 0, "w": 1, "h": 1 }, "duration": 100 } },
        "meta": { "app": "https://www.aseprite.org/", "image": "hero.png", "frameTags": [
            { "name": "idle", "from": 0, "to": 0, "direction": "forward" },
            { "name": "run", "from": 1, "to": 1, "direction": "forward" }
        ] }
    }"#;
    let folder = Folder::new().with_picture("hero.png", "r").with("hero.json", export);
    let scene = "size = [1, 1]\nsheets.hero.file = 'hero.json'\nsprites = [{ sheet = 'hero', play = 'idle' }]";
    assert_refused(folder.load(scene), &["cannot be played", "`idle`"]);
}
