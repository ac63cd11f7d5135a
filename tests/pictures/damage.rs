//! Cut and corrupted files give errors that name them, and never a panic.

use gif::DisposalMethod::{Background, Keep, Previous};
use image::ImageFormat;
use png::{BlendOp, DisposeOp};

use crate::{Folder, animated, aseprite_file::*, decoded, drawing, encoded, open_path};

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let chunks = [
        palette("rgb"),
        tileset("../../rg/bw"),
        GROUP.named("g"),
        Layer { blend: 12, ..CHILD }.named("a"),
        TILEMAP.named("t"),
        tags(&[("run", 0, 1, 2)]),
        slice(&[[0, 1, 1, 2, 2, 1, 1]]),
        on(1).draw("rg/bw"),
        on(2).at(-1, 0).tiles(&[1, 1 | FLIP_DIAGONAL]),
    ];
    let aseprite = File { flags: 3, ..File::new([4, 2], chunks).then(9, [on(1).link(0), on(2).raw([1, 1], &[9; 4])]) };
    let apng =
        [(0, "rgb", [1, 9], DisposeOp::None, BlendOp::Source), (1, "w", [1, 9], DisposeOp::Previous, BlendOp::Over)];
    let still = |format| encoded(4, &drawing("rgbw/w.rg/bbgr").2, format);
    vec![
        ("bad.aseprite", aseprite.bytes()),
        (
            "bad.gif",
            animated::gif([3, 1], true, &[(0, "rgb", 5, Keep), (1, "w", 5, Previous), (2, "r", 5, Background)]),
        ),
        ("bad.apng", animated::apng(false, &apng)),
        ("bad.webp", animated::webp(4, &[(0, drawing("rgbw").2, 9, 0), (2, drawing("w.").2, 9, animated::DISPOSE)])),
        ("bad.png", still(ImageFormat::Png)),
        ("bad.bmp", still(ImageFormat::Bmp)),
        ("bad.jpg", still(ImageFormat::Jpeg)),
        ("bad.qoi", still(ImageFormat::Qoi)),
        ("bad.tga", still(ImageFormat::Tga)),
        ("still.webp", still(ImageFormat::WebP)),
    ]
}

/// Whether the file decodes. If it does not, the error must name it.
fn survives(folder: &Folder, name: &str, bytes: &[u8]) -> bool {
    let path = folder.write(name, bytes).path(name);
    let result = open_path(&path).and_then(decoded);
    result.inspect_err(|error| assert_eq!(error.diagnostics()[0].path(), Some(&*path), "{error}")).is_ok()
}

#[test]
fn a_file_that_lacks_any_of_its_pixels_is_refused() {
    let folder = Folder::empty();
    for (name, bytes) in samples() {
        assert!(survives(&folder, name, &bytes), "{name}");
        // A still PNG has all its pixels before its closing chunk.
        let needed = bytes.len() - if name == "bad.png" { 12 } else { 0 };
        for length in 0..needed {
            // A GIF needs no trailer, so one that is cut between two images opens, with a note.
            let ends_an_image = bytes[..length].ends_with(&[0]) && matches!(bytes[length..], [0x21, 0xF9, ..] | [0x3B]);
            if name == "bad.gif" && ends_an_image && survives(&folder, name, &bytes[..length]) {
                assert!(open_path(&folder.path(name)).unwrap().notes()[0].contains("cut short"));
                continue;
            }
            assert!(!survives(&folder, name, &bytes[..length]), "{name} cut to {length} of {} bytes", bytes.len());
        }
    }
}

#[test]
fn corrupt_bytes_never_cause_a_panic() {
    let (folder, mut random) = (Folder::empty(), fastrand::Rng::with_seed(3));
    for (name, bytes) in samples() {
        let mut refused = 0;
        for index in 0..bytes.len() {
            for value in [0, 0xFF, random.u8(..)] {
                let mut corrupt = bytes.clone();
                corrupt[index] = value;
                refused += usize::from(!survives(&folder, name, &corrupt));
            }
        }
        assert!(refused > 0, "{name}");
    }
}

#[test]
fn any_flipped_bit_in_a_pngs_header_or_data_is_refused() {
    let (folder, bytes) = (Folder::empty(), crate::png("rg/b."));
    for index in 0..bytes.len() - 12 {
        let mut corrupt = bytes.clone();
        corrupt[index] ^= 4;
        assert!(!survives(&folder, "bad.png", &corrupt), "byte {index}");
    }
}
