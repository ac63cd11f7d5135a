//! Other people's real files, against the right answers that come with them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use spriteanim::{ColorKey, Files, Sheet, SheetOptions, Size};

use crate::{Pixel, cycles, decoded, millis, open_path, pixels};

fn corpus(path: &str) -> PathBuf {
    let folder = std::env::var_os("SPRITEANIM_CORPUS").expect("set SPRITEANIM_CORPUS to the folder of artists' files");
    Path::new(&folder).join(path)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

/// The files of every case of one kind.
fn files(kind: &str) -> Vec<PathBuf> {
    entries(&corpus(kind)).iter().flat_map(|case| entries(case)).filter(|path| path.is_file()).collect()
}

/// `expected/STEM<ending>` beside a file, if it is there.
fn answer(path: &Path, ending: &str) -> Option<PathBuf> {
    let name = format!("{}{ending}", path.file_stem().unwrap().display());
    Some(path.with_file_name("expected").join(name)).filter(|answer| answer.exists())
}

fn visible(rgba: &[u8]) -> Vec<Pixel> {
    rgba.as_chunks().0.iter().map(|&pixel: &Pixel| if pixel[3] == 0 { [0; 4] } else { pixel }).collect()
}

/// Every frame's pixels, one frame after another.
fn ffmpeg(path: &Path, format: &str) -> Vec<u8> {
    let arguments = ["-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", format, "-"];
    let output = Command::new("ffmpeg").args(["-v", "error", "-i"]).arg(path).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn all_pixels(sheet: &Sheet) -> Vec<Pixel> {
    sheet.cells().iter().flat_map(pixels).collect()
}

/// A line about how two pictures differ, if they do.
fn difference(path: &Path, found: &[Pixel], expected: &[Pixel]) -> Option<String> {
    let mut wrong = found.iter().zip(expected).filter(|(a, b)| a != b);
    let (lengths, first) = ((found.len(), expected.len()), wrong.next());
    (found != expected)
        .then(|| format!("{}: lengths {lengths:?}, {first:?} and {} more", path.display(), wrong.count()))
}

#[track_caller]
fn assert_all_same(comparisons: Vec<Option<String>>, count: usize) {
    assert_eq!(comparisons.len(), count);
    let differences: Vec<String> = comparisons.into_iter().flatten().collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_opens_and_decodes() {
    let paths = [files("aseprite"), files("animated"), entries(&corpus("frames"))].concat();
    assert!(paths.len() > 130);
    for path in paths {
        open_path(&path).and_then(decoded).unwrap();
    }
    let zombie = open_path(&corpus("frames/unpadded-zombie")).unwrap();
    assert_eq!(cycles(&zombie), ["character_zombie_run [0, 1, 2]", "character_zombie_walk [3, 4, 5, 6, 7, 8, 9, 10]"]);
}

#[test]
#[ignore = "needs the corpus"]
fn aseprite_files_equal_aseprites_exports() {
    let mut comparisons = Vec::new();
    for path in files("aseprite") {
        let sheet = open_path(&path).unwrap();
        let mut compare = |frame: usize, expected: &[u8]| {
            comparisons.push(difference(&path, &pixels(&sheet.cells()[frame]), &visible(expected)));
        };
        let picture = |ending: &str| answer(&path, ending).map(|answer| image::open(answer).unwrap());
        if let Some(json) = answer(&path, ".json") {
            let (json, page): (serde_json::Value, _) =
                (serde_json::from_slice(&fs::read(json).unwrap()).unwrap(), picture(".png").unwrap());
            let frames = &json["frames"];
            let frames =
                frames.as_array().cloned().unwrap_or_else(|| frames.as_object().unwrap().values().cloned().collect());
            assert_eq!(
                millis(&sheet),
                frames.iter().map(|frame| frame["duration"].as_f64().unwrap()).collect::<Vec<_>>()
            );
            for (number, frame) in frames.iter().enumerate() {
                let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| frame["frame"][key].as_u64().unwrap() as u32);
                compare(number, &page.crop_imm(x, y, w, h).to_rgba8());
            }
        } else if answer(&path, "_01.png").is_some() {
            (0..9)
                .filter_map(|n| Some((n, picture(&format!("_0{}.png", n + 1))?)))
                .for_each(|(n, png)| compare(n, &png.to_rgba8()));
        } else if path.ends_with("blend_hue.aseprite") {
            // This answer is from before Aseprite 1.3.15.1, which changed the rare colours that have equal channels.
            let expected = visible(&picture(".png").unwrap().to_rgba8());
            let same = pixels(&sheet.cells()[0]).iter().zip(&expected).filter(|(a, b)| a == b).count();
            assert!(same * 100 > expected.len() * 99);
        } else if let Some(png) = picture(".png") {
            compare(0, &png.to_rgba8());
        }
    }
    assert_all_same(comparisons, 65);
}

#[test]
#[ignore = "needs the corpus"]
fn the_gif_suite_has_its_frames_and_delays() {
    let mut comparisons = Vec::new();
    for path in files("animated") {
        let Some(conf) = answer(&path, ".conf") else { continue };
        let (text, sheet) = (fs::read_to_string(&conf).unwrap(), open_path(&path).unwrap());
        let values = |key| text.lines().filter_map(move |line| line.strip_prefix(key));
        let expected: Vec<u8> =
            values("pixels = ").flat_map(|name| fs::read(conf.with_file_name(name)).unwrap()).collect();
        comparisons.push(difference(&path, &all_pixels(&sheet), &visible(&expected)));
        let mut delays: Vec<f64> = values("delay = ").map(|delay| 10.0 * delay.parse::<f64>().unwrap()).collect();
        delays.resize(values("pixels = ").count(), 100.0);
        assert_eq!(millis(&sheet), delays, "{}", path.display());
    }
    assert_all_same(comparisons, 35);
}

#[test]
#[ignore = "needs the corpus"]
fn one_animation_reads_the_same_from_three_formats() {
    let [gif, apng, webp] =
        ["gif", "apng", "webp"].map(|kind| open_path(&corpus(&format!("animated/iss634/iss634.{kind}"))).unwrap());
    assert_all_same(vec![difference(Path::new("WebP"), &all_pixels(&webp), &all_pixels(&gif))], 1);
    assert_eq!(millis(&gif), millis(&webp));
    // The APNG lacks the first frame, and its later ones have other pixels in any decoder.
    assert_eq!(millis(&gif)[1..], millis(&apng));
    assert!(pixels(&gif.cells()[1]) == pixels(&apng.cells()[0]));
}

#[test]
#[ignore = "needs the corpus"]
fn the_apng_suite_ends_on_the_right_colours() {
    // The corner and the middle of each last frame, as Pillow decodes them.
    for path in entries(&corpus("animated/apng-ops")) {
        let last = pixels(open_path(&path).unwrap().cells().last().unwrap());
        let expected = match path.file_stem().unwrap().to_str().unwrap() {
            "delay" | "delay_zero_denom" => [[255, 255, 0, 255]; 2],
            "num_plays_1" => [[0, 0, 255, 255]; 2],
            "blend_op_source_transparent" | "dispose_op_background_before_region" | "dispose_op_previous_first" => {
                [[0; 4]; 2]
            }
            "dispose_op_background" => [[0; 4]; 2],
            "dispose_op_previous_frame" => [[255, 0, 0, 255], [0, 255, 0, 255]],
            "dispose_op_background_p_mode" => [[255, 0, 0, 255]; 2],
            "blend_op_source_near_transparent" => [[0, 255, 0, 2]; 2],
            "dispose_op_background_region" => [[0, 0, 255, 255], [0; 4]],
            "mode_grayscale" => [[128, 128, 128, 255], [255; 4]],
            // Half-transparent colours over opaque black, which Pillow wrongly leaves translucent.
            "mode_16bit" | "mode_palette_1bit_alpha" => [[0, 0, 128, 255]; 2],
            "mode_grayscale_alpha" => [[128, 128, 128, 255]; 2],
            _ => [[0, 255, 0, 255]; 2],
        };
        assert_eq!([last[0], last[last.len() / 2 + 64]], expected, "{}", path.display());
    }
}

#[test]
#[ignore = "needs the corpus and ffmpeg"]
fn real_animations_equal_ffmpegs_frames() {
    let compare =
        |path: &PathBuf| difference(path, &all_pixels(&open_path(path).unwrap()), &visible(&ffmpeg(path, "rgba")));
    let paths = [entries(&corpus("animated/artist-gifs")), vec![corpus("animated/iss634/iss634.apng")]].concat();
    assert_all_same(paths.iter().map(compare).collect(), 10);
}

#[test]
#[ignore = "needs the corpus and ffmpeg"]
fn pngsuite_equals_ffmpegs_pixels() {
    let compare = |path: &PathBuf| {
        let rounded = |level: [u8; 2]| ((u32::from(u16::from_be_bytes(level)) + 128) / 257) as u8;
        // ffmpeg dithers when it narrows 16 bits, and scales when it changes their layout, so ask for the file's own.
        let file = fs::read(path).unwrap();
        let has_key = file.windows(4).any(|kind| kind == b"tRNS");
        let wide = |format, count: usize, order: [usize; 4]| -> Vec<u8> {
            let levels = ffmpeg(path, format).as_chunks().0.iter().copied().map(rounded).collect::<Vec<_>>();
            levels.chunks(count).flat_map(|pixel| order.map(|index| pixel.get(index).copied().unwrap_or(255))).collect()
        };
        let expected = match (file[24], file[25], has_key) {
            (16, 0, false) => wide("gray16be", 1, [0, 0, 0, 1]),
            (16, 0 | 4, _) => wide("ya16be", 2, [0, 0, 0, 1]),
            (16, 2, false) => wide("rgb48be", 3, [0, 1, 2, 3]),
            (16, ..) => wide("rgba64be", 4, [0, 1, 2, 3]),
            // ffmpeg ignores the key of a 4-bit gray image; this one's is white.
            (4, 0, true) => {
                ffmpeg(path, "gray").into_iter().flat_map(|v| [v, v, v, if v == 255 { 0 } else { 255 }]).collect()
            }
            _ => ffmpeg(path, "rgba"),
        };
        match open_path(path) {
            Ok(sheet) => difference(path, &all_pixels(&sheet), &visible(&expected)),
            Err(error) => Some(error.to_string()),
        }
    };
    assert_all_same(files("pngsuite").iter().map(compare).collect(), 161);
}

#[test]
#[ignore = "needs the corpus"]
fn the_magenta_key_equals_real_alpha() {
    let cut = |name: &str, color_key| {
        let (cell, spacing) = (Some(Size::new(16, 16)), Some(Size::new(1, 1)));
        let options = SheetOptions { cell, spacing, color_key, ..SheetOptions::default() };
        all_pixels(&Sheet::open(&corpus("grid/magenta-spacing").join(name), &options, &Files::new()).unwrap())
    };
    let keyed = cut("roguelikeSheet_magenta.png", Some(ColorKey::Color([255, 0, 255, 255].into())));
    assert_eq!(keyed.len(), 57 * 31 * 16 * 16);
    assert_all_same(
        vec![difference(Path::new("keyed"), &keyed, &cut("expected/roguelikeSheet_transparent.png", None))],
        1,
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_grid_is_either_found_or_listed() {
    let cases = [
        ("bmp-characters", "`cell` 32x32"),
        ("caveman-with-gifs", "`cell` 97x71"),
        ("fractional-cell", "`grid` 5x5"),
        ("lpc", "`cell` 64x64"),
        ("magenta-spacing", "`cell` 16x16 `spacing` 1"),
        // Cells of 32 with a border of 1 each.
        ("margin-spacing", "`cell` 34x34"),
        ("rpgmaker-2000", "`cell` 24x32"),
        ("strip-lizard", "`cell` 16x20"),
        ("strip-robot", "`cell` 16x18"),
        ("strip-spaceman", "`cell` 8x8"),
        ("trailing-empty", "`cell` 291x178"),
    ];
    for (case, option) in cases {
        let path = entries(&corpus("grid").join(case)).into_iter().find(|path| path.is_file()).unwrap();
        let said =
            open_path(&path).and_then(decoded).map_or_else(|error| error.to_string(), |sheet| sheet.notes().concat());
        assert!(said.contains(option), "{case}: {said}");
    }
}
