//! Unity's clips and sliced images.

use image::{Rgba, RgbaImage};
use spriteanim::{Animation, Error, Files, Scene, Sheet, SheetOptions, Size, View};

use crate::{Folder, lints, names, pictures, sequences, timed_steps};

/// It would be infinity, if it were read as a number.
const GUID: &str = "1e999999999999999999999999999999";
const CLIP: &str = "Assets/Clips/run.anim";
const IMAGE: &str = "Assets/Art/hero.png";
const META: &str = "Assets/Art/hero.png.meta";

/// Two slices of a 4x6 image: `hero_0` at its top left, and `hero_1` at its bottom right with a custom pivot.
fn sliced_meta(tables: &str, [first_id, second_id]: [i64; 2]) -> String {
    format!(
        "fileFormatVersion: 2
guid: {GUID}
TextureImporter:
  spriteMode: 2
  spriteSheet:
    sprites:
    - name: hero_0
      rect: {{x: 0, y: 4, width: 2, height: 2}}
      alignment: 7
      pivot: {{x: 0.1, y: 0.1}}
      internalID: {first_id}
    - name: hero_1
      rect: {{x: 1, y: 0, width: 3, height: 4}}
      alignment: 9
      pivot: {{x: 0.33333334, y: 0.25}}
      internalID: {second_id}
{tables}
"
    )
}

fn curve(object: &str, keys: &[(&str, i64)]) -> String {
    let mut curve = String::from("  - curve:\n");
    for (time, id) in keys {
        curve += &format!("    - time: {time}\n      value: {{fileID: {id}, guid: {GUID},\n        type: 3}}\n");
    }
    curve + &format!("    attribute: m_Sprite\n    path: {object}\n    classID: 212\n")
}

fn clip(curves: &str, stop: &str, loops: bool) -> String {
    format!(
        "%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!74 &7400000
AnimationClip:
  m_PPtrCurves:
{curves}  m_SampleRate: 12
  m_AnimationClipSettings:
    m_StopTime: {stop}
    m_LoopTime: {}
",
        u8::from(loops)
    )
}

/// A project whose image has each pixel's place for its colour, and whose slices have the ids 5 and 6.
fn project() -> Folder {
    let folder = Folder::new();
    folder.image(IMAGE, &RgbaImage::from_fn(4, 6, |x, y| Rgba([x as u8, y as u8, 0, 255])));
    folder.write(META, sliced_meta("", [5, 6]));
    folder
}

#[test]
fn a_clip_gives_order_exact_timing_looping_and_pivots() {
    let keys = curve("", &[("0", 6), ("0.083333336", 5), ("0.25", 0), ("0.33333334", 6)]);
    let windows_text = format!("\u{feff}{}", clip(&keys, "0.5", false).replace('\n', "\r\n"));
    let sheet = project().write(CLIP, windows_text).open(CLIP).unwrap();
    assert_eq!(names(&sheet), ["hero_1", "hero_0", "2"]);
    assert_eq!(sequences(&sheet), ["run: 0 1 2 0"]);
    assert_eq!(timed_steps(&sheet), [(0, (1, 12)), (1, (1, 6)), (2, (1, 12)), (0, (1, 6))]);
    assert_eq!(sheet.sequences()[0].plays, Some(1));
    assert_eq!(sheet.choose(&SheetOptions::default()).unwrap().steps, sheet.sequences()[0].steps);
    assert_eq!(sheet.cells()[0].pivot, Some([1.0, 3.0]));
    assert_eq!(sheet.cells()[1].pivot, Some([1.0, 2.0]));
    let pictures = pictures(&sheet);
    assert_eq!(pictures[0][(0, 0)].0, [1, 2, 0, 255]);
    assert_eq!(pictures[1][(1, 1)].0, [1, 1, 0, 255]);
    assert_eq!(sheet.notes(), [""; 0]);
}

#[test]
fn the_first_key_fills_the_start_and_a_key_at_the_end_shows_only_without_a_loop() {
    let keys = curve("", &[("0.25", 5), ("0.5", 6)]);
    let steps = |loops| timed_steps(&project().write(CLIP, clip(&keys, "0.5", loops)).open(CLIP).unwrap());
    assert_eq!(steps(true), [(0, (1, 2))]);
    assert_eq!(steps(false), [(0, (1, 2)), (1, (1, 12))]);
}

#[test]
fn every_version_of_the_id_table_is_read() {
    // As an `f64` it would equal its neighbour.
    let large = -9_007_199_254_740_993;
    for (tables, ids, wanted) in [
        ("", [large + 1, large], large),
        ("    nameFileIdTable:\n      hero_1: 7", [0, 0], 7),
        ("  internalIDToNameTable:\n  - first:\n      213: 7\n    second: hero_1", [0, 0], 7),
        ("  fileIDToRecycleName:\n    21300000: gone\n    21300004: hero_1", [0, 0], 21_300_004),
        ("", [0, 0], 21_300_002),
    ] {
        let folder = project();
        folder.write(META, sliced_meta(tables, ids)).write(CLIP, clip(&curve("", &[("0", wanted)]), "1", true));
        assert_eq!(names(&folder.open(CLIP).unwrap()), ["hero_1"], "{tables}");
    }
}

#[test]
fn a_single_sprite_is_its_whole_image_and_only_its_files_are_recorded() {
    let folder = project();
    folder.write(META, format!("guid: {GUID}\nTextureImporter:\n  spriteMode: 1\n  alignment: 3\n"));
    folder.write("Assets/other.png", "").write("Assets/other.png.meta", "guid: 12");
    folder.write(CLIP, clip(&curve("", &[("0", 21_300_000)]), "1", true));
    let files = Files::new();
    let sheet = Sheet::open(&folder.path(CLIP), &SheetOptions::default(), &files).unwrap();
    assert_eq!(names(&sheet), ["hero"]);
    assert_eq!(sheet.cells()[0].pivot, Some([4.0, 0.0]));
    let mut recorded: Vec<_> = files.paths().iter().map(|path| path.file_name().unwrap().to_owned()).collect();
    recorded.sort();
    assert_eq!(recorded, ["hero.png", "hero.png.meta", "run.anim"]);
}

#[test]
fn what_is_not_drawn_is_said() {
    let curves = curve("", &[("0", 5), ("0.5", 404)]) + &curve("Arm", &[("0", 6)]);
    let text =
        clip(&curves, "1", true) + "  m_FloatCurves:\n  - attribute: m_Size.x\n  m_ScaleCurves:\n  - path: Leg\n";
    let sheet = project().write(CLIP, text).open(CLIP).unwrap();
    assert_eq!(sequences(&sheet), ["run: 0 1", "Arm: 2"]);
    let notes = sheet.notes().join("\n");
    for said in ["`m_Size`", "`scale`", "several objects", "not in the project"] {
        assert!(notes.contains(said), "{notes}");
    }
    assert_eq!(lints(&sheet).len(), 1);
}

#[test]
fn a_clip_with_nothing_to_show_or_a_fault_is_an_error() {
    let error = |text: String| project().write(CLIP, text).error(CLIP);
    assert!(error(clip("", "1", true)).contains("animates no sprite"));
    assert!(error(clip(&curve("", &[("0", 404)]), "1", true)).contains("none of its sprites"));
    assert!(error(clip(&curve("", &[("soon", 5)]), "1", true)).contains("run.anim:7:13"));
    assert!(error(clip(&curve("", &[("0", 5)]), "1e30", true)).contains("over the limit"));
    assert!(error(format!("m_Sprite: {}", "[".repeat(100) + &"]".repeat(100))).contains("levels of nesting"));
    assert!(error(format!("m_Sprite: [{}]", ",".repeat(2_000_000))).contains("over the limit"));
}

#[test]
fn an_image_is_sliced_by_itself_but_in_a_scene_only_through_its_meta() {
    let folder = project();
    assert_eq!(sequences(&folder.open(IMAGE).unwrap()), ["hero: 0 1"]);
    let cut = SheetOptions { cell: "2x2".parse().ok(), ..SheetOptions::default() };
    assert_eq!(Sheet::open(&folder.path(IMAGE), &cut, &Files::new()).unwrap().cells().len(), 6);
    for (file, has_second_cell) in [(IMAGE, false), (META, true)] {
        let sheet = format!("[sheets.a]\nfile = '{file}'\nsequences.b = {{ frames = '1' }}");
        folder.write("scene.toml", format!("size = [8, 8]\nduration = '1f'\n{sheet}\n[[sprites]]\nsheet = 'a'"));
        assert_eq!(Scene::open(folder.path("scene.toml")).is_ok(), has_second_cell, "{file}");
    }
}

#[test]
fn a_clip_may_use_the_frames_of_an_aseprite_file() {
    let meta = format!(
        "guid: {GUID}
ScriptedImporter:
  asepriteImporterSettings: {{fileImportMode: 1}}
  animatedSpriteImportData:
  - {{name: Frame_1, spriteID: ab12, alignment: 9, pivot: {{x: 0.5, y: -1}}}}
  asepriteLayers:
  - cells:
    - {{frameIndex: 1, spriteId: ab12, cellRect: {{x: 1, y: 1, width: 2, height: 1}}}}
"
    );
    let folder = Folder::new();
    folder.write("Assets/a.ase", include_bytes!("../outputs/layers.aseprite")).write("Assets/a.ase.meta", meta);
    // The XXH64 of `Type:Sprite->ab120`.
    let id = -2_889_613_449_046_774_118;
    let sheet = folder.write(CLIP, clip(&curve("", &[("0", id)]), "1", true)).open(CLIP).unwrap();
    assert_eq!(pictures(&sheet), pictures(&folder.open("Assets/a.ase").unwrap())[1..]);
    assert_eq!(sheet.cells()[0].pivot, Some([2.0, 4.0]));
}

#[test]
fn a_meta_is_found_however_it_was_saved() {
    let meta = sliced_meta("", [5, 6]);
    let utf_16: Vec<u8> = format!("\u{feff}{meta}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, contents) in
        [(META, meta.replace('\n', "\r").into_bytes()), (META, utf_16), ("Assets/Art/Hero.PNG.meta", meta.into_bytes())]
    {
        let folder = project();
        folder.remove(META);
        folder.write(name, contents).write(CLIP, clip(&curve("", &[("0", 6)]), "1", true));
        assert_eq!(names(&folder.open(CLIP).unwrap()), ["hero_1"], "{name}");
    }
}

#[test]
fn a_damaged_meta_blanks_only_its_own_sprites() {
    let folder = project();
    // A script has put `\n` where a line should end.
    let damaged = "guid: 12\nTextureImporter:\n  width: 4\\n  height: 6\n";
    folder.write("Assets/other.png", "").write("Assets/other.png.meta", damaged);
    let text = clip(&curve("", &[("0", 5), ("0.5", 6)]), "1", true);
    let sheet = folder.write(CLIP, text.replacen(GUID, "12", 1)).open(CLIP).unwrap();
    assert_eq!(names(&sheet), ["0", "hero_1"]);
    assert!(sheet.notes()[0].contains("`other.png.meta` cannot be read"));
    assert!(Error::from(sheet.lint().unwrap().remove(0)).to_string().contains("other.png.meta:3:"));
    assert!(folder.write(CLIP, text.replace(GUID, "12")).error(CLIP).contains("other.png.meta:3:"));
}

#[test]
fn a_clip_that_was_cut_short_is_never_taken_in_silence() {
    let text = clip(&curve("", &[("0", 5), ("0.5", 6)]), "1", true);
    let before = |key: &str| &text[..text.find(key).unwrap()];
    assert!(project().write(CLIP, before("attribute")).error(CLIP).contains("`attribute` is missing"));
    for key in ["m_SampleRate", "m_LoopTime"] {
        let sheet = project().write(CLIP, before(key)).open(CLIP).unwrap();
        assert!(sheet.notes()[0].contains("cut short"), "{key}");
    }
}

/// An entry of a list of curves. Each key is a time, a value, and the slope on both its sides.
fn keys(keys: &[(&str, &str, &str)], rest: &str) -> String {
    let key = |(time, value, slope): &(&str, &str, &str)| {
        format!("{{time: {time}, value: {value}, inSlope: {slope}, outSlope: {slope}}}")
    };
    format!("  - {{curve: {{m_Curve: [{}]}}, {rest}}}\n", keys.iter().map(key).collect::<Vec<_>>().join(", "))
}

/// The clip of `hero_1`, which is 3x4 with its pivot at 1,3, for a quarter of a second with these curves.
fn with_curves(list: &str, curves: &str) -> Sheet {
    let text = clip(&curve("", &[("0", 6)]), "0.25", false) + &format!("  {list}:\n{curves}");
    project().write(CLIP, text).open(CLIP).unwrap()
}

#[test]
fn colours_follow_their_tangents_and_flags_hold() {
    let alphas = |slope| {
        let sheet = with_curves(
            "m_FloatCurves",
            &keys(&[("0", "1", slope), ("0.25", "0.2", slope)], "attribute: m_Color.a, classID: 212"),
        );
        assert_eq!(sheet.notes(), [""; 0]);
        pictures(&sheet).iter().map(|picture| picture[(0, 0)][3]).collect::<Vec<_>>()
    };
    // A step for each sixtieth of a second, and then the last key to rest on.
    let share = |step: u8| f64::from(step) / 15.0;
    let expected = |ease: fn(f64) -> f64| {
        (0..=15).map(|step| (255.0 - 204.0 * ease(share(step))).round() as u8).collect::<Vec<_>>()
    };
    assert_eq!(alphas("-3.2"), expected(|share| share));
    assert_eq!(alphas("0"), expected(|share| share * share * (3.0 - 2.0 * share)));
    assert_eq!(alphas("Infinity"), [255, 51]);

    let flips = keys(&[("0", "0", "Infinity"), ("0.083333336", "1", "Infinity")], "attribute: m_FlipX, classID: 212");
    let hides = keys(&[("0", "1", "Infinity"), ("0.16666667", "0", "Infinity")], "attribute: m_Enabled, classID: 212");
    let collider = keys(&[("0", "0", "Infinity")], "attribute: m_Enabled, classID: 61");
    let light = keys(&[("0", "0", "0")], "attribute: m_Color.g, classID: 108");
    let sheet = with_curves("m_FloatCurves", &(flips + &hides + &collider + &light));
    assert_eq!(timed_steps(&sheet), [(0, (1, 12)), (1, (1, 12)), (2, (1, 12))]);
    assert_eq!(sheet.cells()[1].pivot, Some([2.0, 3.0]));
    let corners: Vec<_> = pictures(&sheet).iter().map(|picture| picture[(0, 0)].0).collect();
    assert_eq!(corners, [[1, 2, 0, 255], [3, 2, 0, 255], [0; 4]]);
}

#[test]
fn an_object_moves_turns_and_grows_about_its_pivot_with_y_upward() {
    const STEP: &str = "{x: Infinity, y: Infinity, z: Infinity, w: Infinity}";
    let last = |list, from, to| {
        let sheet = with_curves(list, &keys(&[("0", from, STEP), ("0.1", to, STEP)], "path: ''"));
        let picture = pictures(&sheet).pop().unwrap();
        (picture.dimensions(), sheet.cells().last().unwrap().pivot.unwrap(), picture[(0, 0)].0)
    };
    let moved = last("m_PositionCurves", "{x: 7, y: 7, z: 0}", "{x: 7.02, y: 7.05, z: 0}");
    assert_eq!(moved, ((3, 4), [-1.0, 8.0], [1, 2, 0, 255]));
    // Anticlockwise, so the top right corner comes to the top left.
    let turned = ((4, 3), [3.0, 2.0], [3, 2, 0, 255]);
    assert_eq!(last("m_EulerCurves", "{x: 0, y: 0, z: 0}", "{x: 0, y: 0, z: 90}"), turned);
    let quarter_turn = "{x: 0, y: 0, z: 0.7071068, w: 0.7071068}";
    assert_eq!(last("m_RotationCurves", "{x: 0, y: 0, z: 0, w: 1}", quarter_turn), turned);
    let mirrored = last("m_EulerCurves", "{x: 0, y: 0, z: 0}", "{x: 0, y: 180, z: 0}");
    assert_eq!(mirrored, ((3, 4), [2.0, 3.0], [3, 2, 0, 255]));
    assert_eq!(
        last("m_ScaleCurves", "{x: 1, y: 1, z: 1}", "{x: 2, y: 3, z: 1}"),
        ((6, 12), [2.0, 9.0], [1, 2, 0, 255])
    );
}

#[test]
fn a_key_with_no_sprite_does_not_grow_the_canvas() {
    let sheet = project().write(CLIP, clip(&curve("", &[("0", 5), ("0.5", 0)]), "1", true)).open(CLIP).unwrap();
    let shown = Animation::of_sequence(&sheet, &sheet.sequences()[0], &View::default()).unwrap();
    assert_eq!(shown.size(), Size::new(2, 2));
}

#[test]
fn a_clip_plays_at_the_speed_of_the_first_state_that_uses_it() {
    let motion = |guid: &str| format!("{{fileID: 7400000, guid: {guid},\n    type: 2}}");
    let state = |speed: &str, motion: &str| {
        format!("--- !u!1102 &1\nAnimatorState:\n  m_Speed: {speed}\n  m_Motion: {motion}\n")
    };
    let open = |documents: &str, overrides: &str| {
        let folder = project();
        let header = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";
        folder.write("Assets/a.controller", format!("{header}{documents}").replace('\n', "\r\n"));
        folder
            .write("Assets/a.controller.meta", "guid: aa")
            .write("Assets/b.overrideController", format!("{header}{overrides}"));
        folder.write(&format!("{CLIP}.meta"), "guid: cc");
        folder.write(CLIP, clip(&curve("", &[("0", 5), ("0.5", 6)]), "1", true)).open(CLIP).unwrap()
    };
    let slow = open(&(state("3", &motion("dd")) + &state("0.2", &motion("cc"))), "");
    assert_eq!((timed_steps(&slow)[0], slow.notes().len()), ((0, (5, 2)), 0));

    let both = open(&(state("-2", &motion("cc")) + &state("1", &motion("cc"))), "");
    assert_eq!((timed_steps(&both)[0], sequences(&both)), ((0, (1, 4)), vec!["run: 1 0".into()]));
    assert!(both.notes()[0].contains("using the first, -2 in `a.controller`"));

    let tree =
        format!("--- !u!206 &-5\nBlendTree:\n  m_Childs:\n  - {{m_TimeScale: 2.5, m_Motion: {}}}\n", motion("cc"));
    assert_eq!(timed_steps(&open(&(state("2", "{fileID: -5}") + &tree), ""))[0], (0, (1, 10)));

    let overrides = "--- !u!221 &1\nAnimatorOverrideController:\n  m_Controller: {guid: aa}\n  m_Clips:\n\
                     \x20 - {m_OriginalClip: {guid: dd}, m_OverrideClip: {guid: cc}}\n";
    assert_eq!(timed_steps(&open(&state("3", &motion("dd")), overrides))[0], (0, (1, 6)));

    let damaged = open(&state("fast", &motion("cc")), "");
    assert!(Error::from(damaged.warnings()[0].clone()).to_string().contains("a.controller:5:12"));
}
