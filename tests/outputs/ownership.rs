//! Which files may be replaced or deleted.

use super::*;

#[test]
fn a_file_named_in_full_is_replaced() {
    let folder = Folder::new();
    folder.write("x.gif", "mine");
    folder.render("scene.toml -o x.gif");
    assert!(folder.read("x.gif").starts_with(b"GIF"));
}

#[test]
fn a_name_that_we_chose_is_replaced_only_if_the_file_is_ours_and_unedited() {
    for (arguments, name) in [
        ("scene.toml", "scene.gif"),
        ("scene.toml -o {name}.png", "scene.png"),
        ("scene.toml -o f/", "f/0002.png"),
        ("scene.toml -o x.png --format sheet", "x.json"),
    ] {
        let folder = Folder::new();
        folder.render(arguments);
        folder.render(arguments);
        let ours = folder.read(name);
        let mut edited = ours.clone();
        edited[ours.len() / 2] ^= 1;
        for other in [edited, [&ours[..], b" "].concat(), b"mine".into(), Vec::new()] {
            folder.write(name, other);
            folder.refuse(arguments, "--force");
        }
        folder.render(&format!("{arguments} --force"));
        assert_eq!(folder.read(name), ours);
    }
}

#[test]
fn a_full_run_deletes_the_frames_of_a_longer_one_and_a_range_does_not() {
    for (output, last) in [("f/", "0002.png"), ("f/x%d.png", "x2.png")] {
        let folder = Folder::new();
        folder.write("f/20270102.png", "a photo");
        folder.render(&format!("scene.toml -o {output} --duration 12f"));
        folder.render(&format!("scene.toml -o {output} --range 1-2"));
        assert_eq!(folder.files("f").len(), 13);
        folder.render(&format!("scene.toml -o {output} --duration 3f"));
        let files = folder.files("f");
        assert!(
            files.len() == 4 && files.contains(&last.into()) && files.contains(&"20270102.png".into()),
            "{files:?}"
        );
    }
}

#[test]
fn a_foreign_file_that_looks_like_a_later_frame_stops_the_run() {
    let folder = Folder::new();
    folder.write("f/0006.png", "mine");
    folder.write("f/2024.png", "a photo");
    folder.refuse("scene.toml -o f/", "0006.png would be lost");
    folder.render("scene.toml -o f/ --force");
    assert_eq!((folder.files("f").len(), folder.text("f/2024.png")), (7, "a photo".into()));
}

#[test]
fn the_frames_of_a_name_that_ends_in_a_digit_are_not_leftovers() {
    let folder = Folder::new();
    folder.write("scene2.toml", folder.read("scene.toml"));
    folder.render("scene2.toml -o f/{name}%03d.png");
    folder.render("scene.toml -o f/{name}%03d.png");
    assert_eq!(folder.files("f").len(), 12);
}

#[test]
fn the_format_of_standard_output_does_not_go_into_a_file_named_for_another() {
    let folder = Folder::new();
    assert_eq!(folder.stdout("scene.toml -o - --format rgba -o also.gif").len(), 6 * 8 * 2 * 4);
    assert!(folder.read("also.gif").starts_with(b"GIF89a"));
}
