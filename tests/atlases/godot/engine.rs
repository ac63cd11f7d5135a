//! Small scenes, against what Godot itself shows. Frame N of their `strip.png` has a red of 30 times N.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use image::RgbaImage;
use spriteanim::Sheet;

use crate::{Folder, pictures};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/atlases/godot/cases");

/// A project whose `a.tscn` is one of the cases.
fn project(case: &str, settings: &str) -> Folder {
    let folder = Folder::new();
    let read = |name: &str| fs::read(Path::new(CASES).join(name)).unwrap();
    folder.write("project.godot", settings).write("a.tscn", read(&format!("{case}.tscn")));
    folder.write("strip.png", read("strip.png")).write("base.tscn", read("base.tscn"));
    folder
}

/// `0+7:100` for each step that shows frames 0 and 7 for 100 ms.
fn shown(sheet: &Sheet, name: &str) -> String {
    let pictures = pictures(sheet);
    let describe = |step: &spriteanim::Step| {
        let drawn = pictures[step.cell].pixels().filter(|pixel| pixel[3] > 0);
        let frames: BTreeSet<String> = drawn.map(|pixel| (pixel[0] / 30).to_string()).collect();
        format!("{}:{}", Vec::from_iter(frames).join("+"), step.hold.millis())
    };
    sheet.sequence(name).unwrap().cycle().iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn keys_and_calls_act_as_in_the_engine() {
    for (case, version, name, expected) in [
        ("godot3-backward", "", "a", "0:400 2:100 1:100"),
        ("godot3-end-key", "", "continuous", "0:100 1:100 2:100 3:1"),
        ("godot3-end-key", "", "discrete", "0:100 1:100 2:100 3:1"),
        ("godot3-frame-key-freezes", "", "a", "0:100 1:100 2:100 0:100 1:100 2:100"),
        ("godot3-inherited-speed", "", "idle", "5:100 6:100 7:100"),
        ("godot3-playback-track", "", "attack", "0+6:100 1+7:100"),
        ("godot3-playing-keys", "", "stops", "0:100 1:100 2:400"),
        ("godot3-playing-keys", "", "starts", "0:300 1:100 2:100 0:100"),
        ("godot3-playing-keys", "", "samekey", "0:100 1:100 2:100 0:100 1:100 2:100"),
        ("godot3-playing-keys", "", "method", "4:50 5:50 6:50 7:250"),
        ("godot3-undriven-sprite", "", "a", "0+7:100 1+7:100"),
        ("godot4-continuous-texture", "4.4", "a", "0:200 1:200 2:200"),
        ("godot4-continuous-texture", "4.1", "a", "0:100 1:200 2:300"),
        ("godot4-pingpong-end-key", "4.4", "a", "0:100 1:100 2:100 1:100"),
        ("godot4-pingpong-holds", "4.4", "a", "0:100 1:100 2:100 3:300 2:100 1:100"),
        ("godot40-continuous-frame", "4.0", "a", "0:100 1:100 2:100 3:100"),
        ("godot40-continuous-frame", "4.2", "a", "0:50 1:100 2:100 3:150"),
    ] {
        let folder = project(case, &format!("[application]\r\nconfig/features=PackedStringArray(\"{version}\")\r\n"));
        assert_eq!(shown(&folder.open("a.tscn").unwrap(), name), expected, "{case} {name} {version}");
    }
}

type PlacedPixel = ([f64; 2], [u8; 4]);

/// Each pixel that is drawn, premultiplied, with its place from a point.
fn drawn_pixels(picture: &RgbaImage, [origin_x, origin_y]: [f64; 2], is_premultiplied: bool) -> Vec<PlacedPixel> {
    let drawn = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0);
    let placed = drawn.map(|(x, y, &image::Rgba([r, g, b, a]))| {
        let scaled = |level: u8| if is_premultiplied { level } else { (u32::from(level) * u32::from(a) / 255) as u8 };
        ([f64::from(x) - origin_x, f64::from(y) - origin_y], [scaled(r), scaled(g), scaled(b), a])
    });
    placed.collect()
}

#[test]
#[ignore = "needs godot3 and xvfb-run"]
fn the_real_godot_3_draws_the_same() {
    const SETTINGS: &str =
        "config_version=4\n[rendering]\nquality/driver/driver_name=\"GLES2\"\nquality/2d/use_pixel_snap=true\n";
    /// The two round each blend differently.
    const TOLERANCE: u8 = 2;
    let names = fs::read_dir(CASES).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut compared = 0;
    for case in names.filter(|name| name.starts_with("godot3")) {
        let folder = project(case.trim_end_matches(".tscn"), SETTINGS);
        folder.write("capture.gd", include_str!("capture.gd")).write("shots/.gdignore", "");
        let run = Command::new("xvfb-run")
            .args([
                "-a",
                "timeout",
                "120",
                "godot3",
                "--audio-driver",
                "Dummy",
                "--fixed-fps",
                "60",
                "-s",
                "capture.gd",
            ])
            .current_dir(folder.path(""))
            .env("HOME", folder.path(""))
            .output()
            .unwrap();
        let sheet = folder.open("a.tscn").unwrap();
        let pictures = pictures(&sheet);
        let was_captured = |name: &str| folder.path(&format!("shots/{name}-0.png")).exists();
        let sequences: Vec<_> = sheet.sequences().iter().filter(|sequence| was_captured(&sequence.name)).collect();
        assert!(!sequences.is_empty(), "{case}: {}", String::from_utf8_lossy(&run.stderr));
        for sequence in sequences {
            let mut start = 0.0;
            // Where our pivot is in Godot's view.
            let mut origin = None;
            for step in sequence.cycle() {
                let frame = ((start + step.hold.seconds() / 2.0) * 60.0) as u32;
                start += step.hold.seconds();
                let shot =
                    image::open(folder.path(&format!("shots/{}-{frame}.png", sequence.name))).unwrap().into_rgba8();
                let ours = drawn_pixels(&pictures[step.cell], sheet.cells()[step.cell].pivot.unwrap(), false);
                let first = drawn_pixels(&shot, [0.0; 2], true)[0].0;
                let origin = *origin.get_or_insert([0, 1].map(|axis| first[axis] - ours[0].0[axis]));
                let theirs = drawn_pixels(&shot, origin, true);
                let agree = |(ours, theirs): (&PlacedPixel, &PlacedPixel)| {
                    ours.0 == theirs.0 && (0..4).all(|channel| ours.1[channel].abs_diff(theirs.1[channel]) <= TOLERANCE)
                };
                let label = format!("{case}: {} at frame {frame}", sequence.name);
                assert_eq!(ours.iter().zip(&theirs).find(|&pair| !agree(pair)), None, "{label}");
                assert_eq!(ours.len(), theirs.len(), "{label}");
                compared += 1;
            }
        }
    }
    assert!(compared > 150, "{compared}");
}
