//! Broken descriptors.

use crate::{
    Folder,
    packer::{FORMATS, Format},
};

#[test]
fn damaged_files_load_or_give_an_error_that_names_them() {
    let mut random = fastrand::Rng::with_seed(3);
    for format in FORMATS {
        let (folder, text) = format.folder("hero.png");
        let cut = (0..text.len()).step_by(7).map(|length| text.as_bytes()[..length].to_vec());
        let splices = ["-", "0", "99999", "1e308", "4294967296", "NaN", ".5", "\"", "é", "\\", "[", "<", "\n\n", ""];
        let changed = (0..300).map(|_| {
            let (mut bytes, at) = (text.clone().into_bytes(), random.usize(..text.len()));
            match text[at..].find(|c: char| c.is_ascii_digit()).map(|digit| at + digit) {
                Some(digit) if random.bool() => {
                    drop(bytes.splice(digit..=digit, random.choice(splices).unwrap().bytes()))
                }
                _ => bytes[at] = random.u8(..),
            }
            bytes
        });
        for bytes in cut.chain(changed) {
            if let Err(error) = folder.write(format.file(), bytes).open(format.file()).and_then(|sheet| sheet.lint()) {
                assert!(error.to_string().contains(format.file()), "{error}");
            }
        }
    }
}

#[test]
fn errors_point_at_their_line() {
    let cases = [
        ("a.json", "{\"frames\": [\n{\"frame\": {\"x\": 0}}]}", "missing field `y`"),
        ("a.json", "{\"é\": 1,\n\"frames\" 1}", "expected `:`"),
        ("a.json", "{\"frames\": [\n{\"frame\": {\"x\": \"zero\"}}]}", "expected a number"),
        ("a.xml", "<TextureAtlas>\n<a b></TextureAtlas>", "expected `=`"),
        ("a.xml", "<TextureAtlas>\n<a/>", "never closed"),
        ("a.plist", "<plist>\n<dict></plist>", "expected `</dict>`"),
        ("a.atlas", "a.png\nsize: 1\nrun\n", "`size` must hold 2 numbers"),
        ("a.tres", "[resource]\na = [1 2]", "expected `,` or `]`"),
    ];
    for (name, text, message) in cases {
        let error = Folder::new().write(name, text).open(name).unwrap_err();
        let problem = &error.diagnostics()[0];
        assert!(problem.message().contains(message) && problem.line_and_column().unwrap().0 == 2, "{error}");
    }
}

#[test]
fn frames_that_cannot_be_right_are_errors() {
    let (folder, text) = Format::NewGdx.folder("hero.png");
    for (region, message) in [
        ("bounds:40,0,2,2", "wholly off its 32x12 image"),
        ("bounds:0,0,-2,2", "is not a size"),
        ("bounds:0,0,2,2\noffsets:0,0,16000,16000", "over the limit"),
        ("bounds:0,0,2,2\nrotate:45", "`rotate` must be"),
    ] {
        let error = folder.write("hero.atlas", format!("{text}idle\n{region}")).error("hero.atlas");
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn an_empty_file_is_called_that() {
    for format in FORMATS {
        assert!(Folder::new().write(format.file(), "\n").error(format.file()).contains("this file is empty"));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, close: &str| open.repeat(70) + &close.repeat(70);
    let json = format!("{{\"frames\": [{{\"frame\": {{}}}}], \"a\": {}}}", nested("[", "]"));
    let tres = format!("[resource]\na = {}", nested("[", "]"));
    for (name, text) in
        [("a.json", json), ("a.xml", nested("<a>", "</a>")), ("a.tres", tres), ("b.json", "[".repeat(999))]
    {
        assert!(Folder::new().write(name, text).error(name).contains("64 levels of nesting"), "{name}");
    }
}
