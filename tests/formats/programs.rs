//! The same files, as other programs play them.

use std::process::Command;

use spriteanim::{Settings, Time};

use crate::{Case, Film, cases, changes};

fn run(case: &Case, program: &str, arguments: &[&str]) -> Vec<u8> {
    let output = Command::new(program).args(arguments).current_dir(case.folder.root()).output();
    let output = output.unwrap_or_else(|error| panic!("{program}: {error}"));
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaints.is_empty(), "{program}: {complaints}\n{}", case.toml);
    output.stdout
}

fn lines(output: Vec<u8>) -> Vec<String> {
    String::from_utf8(output).unwrap().lines().map(|line| line.trim().into()).collect()
}

/// Writes the files that can show a case exactly, and gives each with how far its times may be out.
fn files(case: &Case) -> Vec<(&'static str, Time)> {
    let written = case.render(&["a.apng", "a.webp", "a.gif"], Settings::default());
    let gif = written[2].losses.is_empty().then_some(("a.gif", Time::from_millis(5)));
    [("a.apng", Time::ZERO), ("a.webp", Time::new(1, 2000))].into_iter().chain(gif).collect()
}

/// Forgets the colour under transparent pixels, which a player may choose.
fn cleaned(mut raw: Vec<u8>) -> Vec<u8> {
    raw.chunks_mut(4).filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel.fill(0));
    raw
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_plays_apng_and_gif() {
    for case in cases::all(36) {
        for (name, slack) in files(&case).into_iter().filter(|(name, _)| *name != "a.webp") {
            let raw = run(
                &case,
                "ffmpeg",
                &["-v", "error", "-i", name, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgba", "-"],
            );
            let holds = run(
                &case,
                "ffprobe",
                &["-v", "error", "-show_entries", "packet=duration_time", "-of", "csv=p=0", name],
            );
            let hold = |line: String| Time::new((line.parse::<f64>().unwrap_or(0.0) * 1e6).round() as u64, 1_000_000);
            let film = case.pictures(&cleaned(raw)).into_iter().zip(lines(holds).into_iter().map(hold)).collect();
            // It rounds each of APNG's delays to 10 microseconds.
            case.assert_shown_by(film, slack + Time::new(1, 10_000), name);
        }
    }
}

#[test]
#[ignore = "needs webpinfo and Pillow"]
fn libwebp_plays_webp() {
    const PILLOW: &str = "import sys; from PIL import Image, ImageSequence
for frame in ImageSequence.Iterator(Image.open('a.webp')): sys.stdout.buffer.write(frame.convert('RGBA').tobytes())";
    for case in cases::all(72) {
        case.render(&["a.webp"], Settings::default());
        let info = lines(run(&case, "webpinfo", &["a.webp"]));
        assert!(info.contains(&"No error detected.".into()), "{info:?}");
        let holds = info.iter().filter_map(|line| line.strip_prefix("Duration: ")?.parse().ok()).map(Time::from_millis);
        let raw = run(&case, "python3", &["-c", PILLOW]);
        let film = case.pictures(&raw).into_iter().zip(holds.chain([Time::ZERO])).collect();
        case.assert_shown_by(film, Time::new(1, 2000), "WebP");
    }
}

#[test]
#[ignore = "needs Node, playwright-core and Chromium"]
fn chromium_plays_apng_webp_and_gif() {
    let cases: Vec<_> = cases::all(36).map(|case| (files(&case), case)).collect();
    let paths = cases.iter().flat_map(|(files, case)| files.iter().map(|(name, _)| case.path(name)));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/decode.mjs");
    assert!(Command::new("node").arg(script).args(paths).status().unwrap().success());
    for (files, case) in cases {
        let expected = changes(case.film());
        for (name, slack) in files {
            let holds = lines(case.read(&format!("{name}.holds")));
            let holds = holds.iter().map(|micros| Time::new(micros.parse().unwrap(), 1_000_000));
            // A browser keeps colour multiplied by alpha, so soft pixels come back only nearly as they were.
            let as_drawn = |(index, picture): (usize, Vec<u8>)| match expected.get(index) {
                Some((drawn, _)) if drawn.chunks(4).zip(picture.chunks(4)).all(looks_the_same) => drawn.clone(),
                _ => picture,
            };
            let mut film: Film = case
                .pictures(&case.read(&format!("{name}.rgba")))
                .into_iter()
                .enumerate()
                .map(as_drawn)
                .zip(holds)
                .collect();
            if let [(_, hold)] = &mut film[..] {
                // It takes a file of one picture for a still, which has no time.
                *hold = case.animation.duration();
            }
            // It cuts each of APNG's delays down to whole milliseconds.
            let cut = Time::from_millis(if name == "a.apng" { film.len() as u64 } else { 0 });
            case.assert_shown_by(film, slack + cut, name);
        }
    }
}

fn looks_the_same((drawn, shown): (&[u8], &[u8])) -> bool {
    let is_near = |channel: usize| u32::from(drawn[channel].abs_diff(shown[channel])) * u32::from(drawn[3]) <= 2 * 255;
    drawn == shown || (drawn[3] == shown[3] && drawn[3] < 255 && (0..3).all(is_near))
}
