//! Delays, plays and merged frames.

use spriteanim::Settings;

use crate::{Rendered, render};

/// A dot that is at x = n in frame n.
fn dot(header: &str, settings: Settings) -> Rendered {
    let sprite = "[[sprites]]\ncolor = 'red'\nsize = [1, 1]\nactions = [{ type = 'move', velocity = [1, 0] }]";
    render(&format!("size = [200, 1]\n{header}\n{sprite}"), &[], settings)
}

#[test]
fn thirty_frames_at_thirty_fps_last_one_second() {
    let delays = dot("fps = 30\nframes = 30", Settings::default()).delays();
    assert_eq!((delays.len(), delays.iter().sum::<u32>()), (30, 100));
    assert_eq!(delays[..3], [3, 4, 3]);
}

#[test]
fn sixty_fps_is_sampled_evenly_at_fifty() {
    let rendered = dot("fps = 60\nframes = 60", Settings::default());
    assert_eq!(rendered.delays(), [2; 50]);
    let places =
        rendered.stored().into_iter().map(|(picture, _)| picture.pixels().position(|pixel| pixel[3] != 0).unwrap());
    assert!(places.eq((0..50).map(|sample| sample * 60 / 50)));
    assert!(rendered.written.to_string().contains("10 frames dropped"), "{}", rendered.written);
}

#[test]
fn no_rate_drifts_or_has_a_delay_that_browsers_would_slow() {
    for (fps, rate) in
        [("7", 7.0), ("12.5", 12.5), ("'30000/1001'", 30000.0 / 1001.0), ("51", 51.0), ("144", 144.0), ("1000", 1000.0)]
    {
        for frames in [1, 2, 3, 37, 150] {
            let delays = dot(&format!("fps = {fps}\nframes = {frames}"), Settings::default()).delays();
            let expected = (f64::from(frames) * 100.0 / rate).round().max(2.0);
            assert_eq!(f64::from(delays.iter().sum::<u32>()), expected, "{frames} at {fps}");
            assert!(delays.iter().all(|&delay| delay >= 2), "{frames} at {fps}");
        }
    }
}

#[test]
fn plays_are_stored_as_repeats() {
    let stored_count = |plays: u16| {
        let gif = dot("frames = 2", Settings { plays: plays.try_into().ok(), ..Settings::default() }).gif;
        let at = gif.windows(11).position(|window| window == b"NETSCAPE2.0")?;
        Some(u16::from_le_bytes([gif[at + 13], gif[at + 14]]))
    };
    assert_eq!([0, 1, 3].map(stored_count), [Some(0), None, Some(2)]);
}

#[test]
fn frames_that_look_alike_are_merged_unless_kept() {
    // The dot moves behind the wall, so the draw lists differ while the pictures do not.
    let toml = "size = [9, 1]\nfps = 25\nframes = 7
        [[sprites]]\ncolor = 'red'\nsize = [1, 1]\nactions = [{ type = 'move', velocity = [1, 0] }]
        [[sprites]]\ncolor = 'blue'\nsize = [3, 1]\nposition = [2, 0]\nactions = [{ type = 'remove', when = '5f' }]";
    let merged = render(toml, &[], Settings::default());
    assert_eq!(merged.delays(), [4, 4, 12, 4, 4]);
    assert_eq!(merged.shown(), merged.drawn);
    let kept = render(toml, &[], Settings { keep_duplicates: true, ..Settings::default() });
    assert_eq!(kept.delays(), [4; 7]);
    assert_eq!(kept.shown(), kept.drawn);
}

#[test]
fn a_hold_too_long_for_one_delay_is_split() {
    let rendered = render("size = [1, 1]\nfps = 0.01\nframes = 15\nbackground = 'red'", &[], Settings::default());
    assert_eq!(rendered.delays(), [50_000; 3]);
}
