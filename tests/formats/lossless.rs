//! What the lossless formats promise.

use std::{
    num::NonZeroU16,
    sync::{Arc, Mutex},
};

use spriteanim::{
    Format, Output, Settings, Time,
    app::{Claims, Names, Template},
};

use crate::{
    Case, cases,
    decode::{self, Played},
};

type Player = fn(&[u8]) -> Played;

const ANIMATED: [(&str, Player); 2] = [("a.apng", decode::png), ("a.webp", decode::webp)];

/// A dot that goes right on a large canvas.
fn dot(keys: &str, speed: f64) -> Case {
    let sprite = format!(
        r#"color = "red", size = [1, 1], position = [11, 7], actions = [{{ type = "move", velocity = [{speed}, 0] }}]"#
    );
    Case::new(&format!("size = [40, 30]\n{keys}\nsprites = [{{ {sprite} }}]"), None)
}

fn frame_files(case: &Case) -> Vec<Vec<u8>> {
    case.animation.extent().range.clone().map(|frame| case.read(&format!("frames/{frame:04}.png"))).collect()
}

#[test]
fn apng_has_the_exact_pixels_and_times() {
    for case in cases::all(120) {
        case.assert_shown_by(decode::png(&case.bytes("a.apng")).film, Time::ZERO, "APNG");
    }
}

#[test]
fn webp_has_the_exact_pixels_and_never_drifts() {
    for case in cases::all(120) {
        case.assert_shown_by(decode::webp(&case.bytes("a.webp")).film, Time::new(1, 2000), "WebP");
    }
}

#[test]
fn png_frames_have_the_exact_pixels() {
    for case in cases::all(120) {
        case.render(&["frames/"], Settings::default());
        for (file, (picture, _)) in frame_files(&case).iter().zip(case.film()) {
            assert!(decode::png(file).film[0].0 == picture, "{}", case.toml);
        }
    }
}

#[test]
fn bytes_depend_on_neither_threads_nor_other_outputs() {
    for case in (0..12).map(cases::random).chain([dot("frames = 90", 0.3)]) {
        let names = ["a.apng", "a.webp", "a.gif", "a.rgba", "frames/"];
        // Outputs are removed as they are read, so that no render can pass on the files of the one before.
        let take_outputs = || {
            let mut outputs = Vec::new();
            for name in names {
                if name.ends_with('/') {
                    outputs.push(frame_files(&case));
                    std::fs::remove_dir_all(case.path(name)).unwrap();
                } else {
                    outputs.push(vec![case.read(name)]);
                    case.folder.remove(name);
                }
            }
            outputs
        };
        for name in names {
            case.render(&[name], Settings::default());
        }
        let alone = take_outputs();
        for threads in [1, 2, 7] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| case.render(&names, Settings::default()));
            for (index, together) in take_outputs().into_iter().enumerate() {
                assert!(together == alone[index], "{} on {threads} threads:\n{}", names[index], case.toml);
            }
        }
    }
}

#[test]
fn only_what_changed_is_stored_and_webp_begins_it_at_an_even_place() {
    let case = dot("frames = 2", 1.0);
    assert_eq!(decode::png(&case.bytes("a.apng")).rects, [[0, 0, 40, 30], [11, 7, 2, 1]]);
    assert_eq!(decode::webp(&case.bytes("a.webp")).rects, [[0, 0, 40, 30], [10, 6, 3, 2]]);
}

#[test]
fn frames_that_look_alike_merge_unless_they_are_to_be_kept() {
    // The dot is the colour of the background, so that the frames differ only in what they draw.
    let case = dot("frames = 5\nfps = 10\nbackground = \"red\"", 1.0);
    for (name, play) in ANIMATED {
        for (keep_duplicates, stored) in [(false, 1), (true, 5)] {
            let written = case.render(&[name], Settings { keep_duplicates, ..Settings::default() });
            let film = play(&case.read(name)).film;
            assert_eq!((film.len(), written[0].stored_frames), (stored, stored));
            case.assert_shown_by(film, Time::ZERO, name);
        }
    }
}

#[test]
fn a_hold_too_long_for_one_delay_is_split() {
    let case = dot("frames = 700\nfps = 0.01", 0.0);
    for ((name, play), stored) in ANIMATED.into_iter().zip([2, 5]) {
        let film = play(&case.bytes(name)).film;
        assert_eq!(film.len(), stored);
        case.assert_shown_by(film, Time::ZERO, name);
    }
}

#[test]
fn a_rate_that_apng_cannot_store_does_not_drift() {
    let case = dot("frames = 25\nfps = \"100003/3001\"", 1.0);
    case.assert_shown_by(decode::png(&case.bytes("a.apng")).film, Time::new(1, 120_000), "APNG");
}

#[test]
fn plays_are_counted_in_all_and_one_frame_is_a_still_picture() {
    for (name, play) in ANIMATED {
        let case = dot("frames = 2", 1.0);
        for plays in [0, 1, 3, u16::MAX] {
            case.render(&[name], Settings { plays: NonZeroU16::new(plays), ..Settings::default() });
            assert_eq!(play(&case.read(name)).plays, Some(plays.into()));
        }
        assert_eq!(play(&dot("frames = 1", 0.0).bytes(name)).plays, None);
    }
}

#[test]
fn frames_too_brief_for_browsers_keep_their_time_and_are_reported() {
    for (name, play) in ANIMATED {
        let case = dot("frames = 4\nfps = 100", 1.0);
        let written = case.render(&[name], Settings::default());
        assert!(written[0].losses[0].starts_with("browsers slow 4 frames of 10 ms or less to 100 ms"), "{written:?}");
        case.assert_shown_by(play(&case.read(name)).film, Time::ZERO, name);
        assert!(dot("frames = 4\nfps = 90", 1.0).render(&[name], Settings::default())[0].losses.is_empty());
    }
}

#[test]
fn webp_refuses_a_side_over_its_limit_and_leaves_nothing() {
    let case = Case::new("size = [16384, 1]\nframes = 2", None);
    let error = case.animation.save(case.path("a.webp")).unwrap_err().to_string();
    assert!(error.contains("16383") && error.contains("a.webp"), "{error}");
    assert_eq!(case.folder.root().read_dir().unwrap().count(), 0);
    let widest = Case::new("size = [16383, 1]\nframes = 2", None);
    widest.assert_shown_by(decode::webp(&widest.bytes("a.webp")).film, Time::new(1, 2000), "WebP");
}

#[test]
fn a_stream_gets_the_bytes_of_the_file() {
    let case = cases::long_hold();
    for (name, format) in [("a.apng", Format::Apng), ("a.webp", Format::Webp)] {
        let stream = Arc::new(Mutex::new(Vec::new()));
        let output = Output::stream(stream.clone(), format).unwrap();
        case.animation.render(&[output], Settings::default(), &|_| Ok(())).unwrap();
        assert_eq!(*stream.lock().unwrap(), case.bytes(name));
    }
}

#[test]
fn a_file_is_known_as_ours_until_it_is_edited() {
    for case in [dot("frames = 1", 0.0), dot("frames = 3", 1.0)] {
        for (name, _) in ANIMATED {
            // A name from a field is one that the user did not give in full.
            let path = case.path(name);
            let template = Template::new(case.path("{name}").with_extension(path.extension().unwrap()), None).unwrap();
            let output = template.output(Names { path: &path.with_extension(""), extension: "", sequence: "" });
            let is_replaceable = || Claims::new(false).claim(&output, case.animation.extent()).is_ok();
            let mut bytes = case.bytes(name);
            assert!(is_replaceable(), "{name}");
            bytes[40] ^= 1;
            case.folder.write(name, bytes);
            assert!(!is_replaceable(), "{name}");
        }
    }
}
