//! The options of a download, and the command that does the same.

use image::{Rgba, RgbaImage};
use percent_encoding::percent_decode_str;

use crate::Folder;

/// Four cells of 24 pixels, each a square of noise in a clear margin.
fn paint_noise(folder: &Folder, name: &str) {
    let mut random = fastrand::Rng::with_seed(1);
    let is_art = |at: u32| (4..20).contains(&(at % 24));
    let pixel = |x, y| Rgba(if is_art(x) && is_art(y) { [random.u8(..200), 0, 0, 255] } else { [0; 4] });
    folder.image(name, &RgbaImage::from_fn(96, 24, pixel));
}

#[test]
fn a_download_says_what_it_gave_up_or_why_it_cannot_fit() {
    let folder = Folder::new();
    paint_noise(&folder, "a.png");
    let server = folder.preview("a.png --cell 24 --zoom 0.5");
    assert_eq!(server.state(|_| true)["loaded"]["zoom"], 0.5);
    assert_eq!(server.frame("picture", 0, 0).0["width"], 24);
    assert!(server.current("gif", "0").body == folder.output("render a.png --cell 24 --zoom 0.5 -o - --format gif"));

    let limit = server.current("gif", "0?zoom=8").body.len() * 19 / 20;
    let reply = server.current("gif", &format!("0?zoom=8&max-size={limit}"));
    assert!(reply.body.len() <= limit);
    let head = percent_decode_str(&reply.head).decode_utf8_lossy();
    assert!(head.contains(r#""hasLosses":true"#), "{head}");

    for (format, query, reason) in [
        ("gif", "max-size=20", "raise the size limit"),
        ("apng", "max-size=20", "no file worth watching"),
        ("gif", "max-size=lots", "expected a size"),
        ("gif", "zoom=1.5", "whole number"),
        ("gif", "zoom=1e30", "pixels"),
    ] {
        let reply = server.current(format, &format!("0?{query}"));
        let text = String::from_utf8_lossy(&reply.body);
        assert!(reply.status == 422 && text.contains(reason), "{query}: {text}");
    }
}

#[test]
#[cfg(unix)]
fn the_command_writes_the_same_file_in_a_shell_whatever_the_names_and_replaces_nothing() {
    use std::{collections::HashSet, fs, path::Path, process::Command};

    let folder = Folder::new();
    let sheet = "-it's $(echo a) {name} \"b\".sheet.toml";
    let keys = r#"
        file = "art/noise.png"
        cell = 24
        sequences = { '-a `b`; \ c*'.frames = "3-1", short.frames = "0-1" }
    "#;
    paint_noise(&folder, "art/noise.png");
    paint_noise(&folder, "loose.png");
    folder.image("still.png", &RgbaImage::from_fn(60, 20, |x, y| Rgba([x as u8, y as u8, 0, 255])));
    folder.write(sheet, keys).write("scene.toml", crate::scene_of("art/noise.png"));
    let files = || HashSet::<_>::from_iter(fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().path()));

    for (options, query) in
        [("--fps 5 --range 0", "zoom=3&trim=true"), ("--background #123 --zoom 0.5", "max-size=1%20MB")]
    {
        let server = folder.preview(&format!(". --recursive {options}"));
        for name in [sheet, "loose.png", "scene.toml", "still.png"] {
            let loaded = server.entry(name, |_| true)["loaded"].clone();
            for clip in 0..loaded["clips"].as_array().expect(name).len() {
                let address = format!("{}/{clip}?{query}", loaded["revision"]);
                for format in ["gif", "apng"] {
                    let command = server.json(&format!("/commands/{address}"))[format].as_str().unwrap().to_owned();
                    let before = files();
                    let mut shell = Command::new("/bin/sh");
                    shell.args(["-c", &command]).current_dir(&folder.0);
                    let output = shell.env("PATH", Path::new(crate::PROGRAM).parent().unwrap()).output().unwrap();
                    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
                    let [written] = &Vec::from_iter(&files() - &before)[..] else { panic!("{command}") };
                    assert!(
                        fs::read(written).unwrap() == server.get(&format!("/{format}/{address}")).body,
                        "{command}"
                    );
                    fs::remove_file(written).unwrap();
                }
            }
        }
    }
}
