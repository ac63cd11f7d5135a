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
fn only_frames_of_the_same_output_are_deleted_or_replaced() {
    let folder = Folder::new();
    folder.write("scene1.toml", SCENE.replace("red", "blue"));
    folder.render("scene1.toml -o f/{name}%d.png");
    let theirs = folder.read("f/scene10.png");
    assert_eq!(image::load_from_memory(&theirs).unwrap().into_rgba8()[(0, 0)].0, [0, 0, 255, 255]);
    for options in ["--duration 10f", "--duration 10f --force", "--duration 10f scene1.toml", "--duration 4f"] {
        folder.render(&format!("scene.toml -o f/{{name}}%d.png {options}"));
        assert_eq!(folder.read("f/scene10.png"), theirs);
    }
    folder.refuse("scene.toml -o f/{name}%d.png --duration 11f", "scene10.png would be lost");
    folder.render("scene1.toml -o f/{name}%d.png --duration 2f");
    assert_eq!(folder.files("f").len(), 4 + 2);

    // And the other way round: frames 12 to 19 of `scene` are not leftovers of `scene1`.
    folder.render("scene.toml -o g/{name}%d.png --duration 20f");
    folder.refuse("scene1.toml -o g/{name}%d.png", "scene10.png");
    folder.render("scene1.toml -o g/{name}%d.png --duration 2f --force");
    assert_eq!(folder.files("g").len(), 20);
}

#[test]
fn a_later_frame_that_does_not_say_whose_it_is_stops_the_run() {
    let folder = Folder::new();
    folder.render("scene.toml -o f/scene10.png --range 0");
    folder.refuse("scene.toml -o f/{name}%d.png --duration 10f", "scene10.png would be lost");
}

#[test]
fn the_name_of_a_gallery_must_fit_its_format() {
    let folder = Folder::new();
    folder.write("a.toml", SCENE);
    for name in ["a.toml", "x.gif", "x"] {
        folder.refuse(&format!("--report {name} scene.toml"), "such as report.html");
    }
    folder.render("--report X.HTM scene.toml");
}

#[test]
fn a_read_only_file_is_replaced_only_by_force_and_stays_read_only() {
    for (output, name) in [("-o x.gif", "x.gif"), ("-o f/", "f/0001.png"), ("--report x.html", "x.html")] {
        let folder = Folder::new();
        folder.render(&format!("scene.toml {output}"));
        let mut permissions = folder.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path(name), permissions).unwrap();
        folder.refuse(&format!("scene.toml --zoom 2 {output}"), "is read-only");
        if cfg!(unix) {
            folder.render(&format!("scene.toml --zoom 2 {output} --force"));
            assert!(folder.path(name).metadata().unwrap().permissions().readonly());
        }
    }
}

#[cfg(unix)]
#[test]
fn links_stay_links_and_frames_keep_their_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    symlink("second.gif", folder.path("x.gif")).unwrap();
    symlink("out/real.gif", folder.path("second.gif")).unwrap();
    folder.render("scene.toml -o x.gif");
    assert!(folder.path("x.gif").is_symlink() && folder.read("out/real.gif").starts_with(b"GIF"));
    symlink("new.gif", folder.path("y.gif")).unwrap();
    folder.refuse("scene.toml -o y.gif -o new.gif", "written twice");
    symlink("loop.gif", folder.path("loop.gif")).unwrap();
    folder.refuse("scene.toml -o loop.gif", "leads back to itself");

    folder.render("scene.toml -o f/");
    fs::set_permissions(folder.path("f/0001.png"), fs::Permissions::from_mode(0o600)).unwrap();
    fs::rename(folder.path("f/0002.png"), folder.path("kept.png")).unwrap();
    symlink("../kept.png", folder.path("f/0002.png")).unwrap();
    folder.render("scene.toml -o f/ --zoom 2");
    assert_eq!(folder.path("f/0001.png").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(folder.path("f/0002.png").is_symlink());
    assert_eq!(image::image_dimensions(folder.path("kept.png")).unwrap(), (16, 4));
}

#[cfg(unix)]
#[test]
fn a_file_that_the_shell_opened_keeps_what_it_had() {
    let folder = Folder::new();
    let gif = folder.stdout("scene.toml -o - --format gif");
    for script in [
        "printf a > log; \"$0\" \"$@\" -o /dev/stdout >> log; printf z >> log",
        "{ printf a; \"$0\" \"$@\" -o /dev/stdout; printf z; } > log",
        "printf a > log; \"$0\" \"$@\" -o /dev/fd/3 -o /dev/null -o /dev/null 3>> log; printf z >> log",
    ] {
        let mut command = Command::new("sh");
        command.current_dir(folder.path("")).args(["-ec", script, env!("CARGO_BIN_EXE_spriteanim")]);
        said(command.args(["render", "scene.toml", "--format", "gif"]).output().unwrap(), 0);
        assert_eq!(folder.read("log"), [b"a", &gif[..], b"z"].concat(), "{script}");
    }
}

#[test]
fn the_null_device_takes_any_number_of_outputs() {
    let folder = Folder::new();
    let null = if cfg!(windows) { "NUL" } else { "/dev/null" };
    for format in ["gif", "apng", "webp", "rgba"] {
        folder.render(&format!("scene.toml --format {format} -o {null} -o {}", null.to_lowercase()));
    }
    folder.render(&format!("scene.toml --report {null}"));
    assert_eq!(folder.files(""), ["scene.toml"]);
}

#[test]
fn the_format_of_standard_output_does_not_go_into_a_file_named_for_another() {
    let folder = Folder::new();
    assert_eq!(folder.stdout("scene.toml -o - --format rgba -o also.gif").len(), 6 * 8 * 2 * 4);
    assert!(folder.read("also.gif").starts_with(b"GIF89a"));
}
