//! When the machine lets a run down: a clear message, the old output intact, and no temporary file left.

use std::{
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::{Child, Stdio},
    time::Duration,
};

use super::*;

/// Writes the file that is its last argument.
const WRITE: &str = r#"for last; do :; done; echo video > "${last#file:}""#;

/// A run whose `ffmpeg` is this shell script.
fn with_ffmpeg(folder: &Folder, script: &str, arguments: &str) -> Command {
    // A file that this process had open for writing could be busy in another test's child.
    folder.write("bin/script", format!("#!/bin/sh\n{script}\n"));
    let install = Command::new("install").args([folder.path("bin/script"), folder.path("bin/ffmpeg")]).status();
    assert!(install.unwrap().success());
    let mut command = folder.command(arguments);
    command.env("PATH", format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap()));
    command
}

fn wait_until(condition: impl Fn() -> bool) {
    assert!((0..3000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(10)), false).1));
}

fn interrupt(child: Child) {
    let kill = Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
    assert!(kill.unwrap().success());
    assert_has(&said(child.wait_with_output().unwrap(), 130), "interrupted");
}

#[test]
fn a_limit_on_file_size() {
    let folder = Folder::new();
    for output in ["-o x.gif", "-o x.png", "-o f/", "-o x.rgba", "-o s.png --format sheet", "--report x.html"] {
        folder.render(&format!("scene.toml {output}"));
        let script = format!("ulimit -f 0; exec \"$0\" render scene.toml --zoom 2 {output}");
        let mut command = Command::new("sh");
        command.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_spriteanim")]);
        folder.refuse_command(&mut command, "File too large");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_one_output_keeps_the_others_old() {
    let folder = Folder::new();
    folder.write("x.gif", "old");
    for format in ["gif", "apng", "rgba"] {
        let mut command = folder.command(&format!("scene.toml -o x.gif -o - --format {format}"));
        command.stdout(fs::File::options().write(true).open("/dev/full").unwrap());
        folder.refuse_command(&mut command, "No space left");
    }
}

#[test]
fn a_named_pipe_is_written_to_and_not_replaced() {
    let folder = Folder::new();
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    for arguments in ["scene.toml --report pipe", "scene.toml -o pipe --format apng"] {
        let child = folder.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
        assert!(!folder.read("pipe").is_empty());
        said(child.wait_with_output().unwrap(), 0);
        assert!(!folder.path("pipe").is_file());
    }
}

#[test]
fn an_unwritable_folder() {
    let folder = Folder::new();
    folder.write("locked/x.gif", "old");
    let allow = |name, mode| fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    allow("", 0o755);
    allow("locked", 0o555);
    let is_root = tempfile::tempfile_in(folder.path("locked")).is_ok();
    // Root may write anywhere, so it runs a copy that an ordinary user can reach.
    let install = Command::new("install").arg(env!("CARGO_BIN_EXE_spriteanim")).arg(folder.path("program")).status();
    assert!(install.unwrap().success());
    for output in ["locked/x.gif", "locked/", "locked/new/x.gif"] {
        let mut command = Command::new(folder.path("program"));
        command.current_dir(folder.path("")).args(["render", "scene.toml", "-o", output]);
        if is_root {
            command.uid(65534);
        }
        folder.refuse_command(&mut command, "cannot write in");
    }
    allow("locked", 0o755);
    folder.refuse("scene.toml -o scene.toml/x.gif", "cannot write in");
}

#[test]
fn ctrl_c_in_mid_render() {
    let folder = Folder::new();
    folder.render("scene.toml -o x.gif -o f/");
    let (files, old) = (folder.files(""), folder.read("x.gif"));
    // Nothing reads the pipe, so the render cannot end first.
    let (_unread, writer) = std::io::pipe().unwrap();
    let mut command = folder.command("scene.toml --zoom 40 --duration 2000f --format png -o f/ -o -");
    let child = command.stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| folder.files("").len() > files.len() + 1);
    interrupt(child);
    assert_eq!((folder.files(""), folder.read("x.gif")), (files, old));
}

#[test]
fn ctrl_c_also_ends_ffmpeg() {
    let folder = Folder::new();
    folder.write("out/x.mp4", "old");
    let script = "echo $$ > starting; mv starting pid; exec sleep 60";
    let child = with_ffmpeg(&folder, script, "scene.toml -o out/x.mp4").stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| folder.path("pid").exists());
    interrupt(child);
    let probe = Command::new("sh").args(["-c", &format!("kill -0 {}", folder.text("pid"))]).output();
    assert!(!probe.unwrap().status.success());
    assert_eq!((folder.files("out"), folder.text("out/x.mp4")), (vec!["x.mp4".into()], "old".into()));
}

#[test]
fn ffmpeg_missing_or_dying() {
    let folder = Folder::new();
    folder.write("x.mp4", "old");
    folder.refuse_command(folder.command("scene.toml -o x.mp4").env("PATH", folder.path("none")), "video needs ffmpeg");
    for (script, words) in [
        ("echo Unknown encoder >&2; exit 1", "Unknown encoder"),
        (&format!("cat > /dev/null; {WRITE}; echo out of luck >&2; exit 3"), "out of luck"),
        (&format!("{WRITE}; kill -KILL $$"), "SIGKILL"),
        ("yes grumble | head -n 200000 >&2; exit 1", "grumble"),
        (WRITE, "stopped before the last frame"),
        ("cat > /dev/null", "wrote nothing"),
    ] {
        for output in ["-o x.mp4 -o x.gif", "-o - --format webm"] {
            let mut command = with_ffmpeg(&folder, script, &format!("scene.toml --zoom 50 {output}"));
            folder.refuse_command(command.env("TMPDIR", folder.path("")), words);
        }
    }
}

#[test]
fn a_talkative_ffmpeg_gets_every_picture_of_every_play() {
    let folder = Folder::new();
    let script = format!("yes grumble | head -n 200000 >&2; wc -c > count; {WRITE}");
    // The second run replaces the first one's file, which it knows by its mark.
    for _ in 0..2 {
        let mut command = with_ffmpeg(&folder, &script, "scene.toml --zoom 50 --format mp4 --plays 3");
        assert_has(&said(command.output().unwrap(), 0), "written 3 times over");
    }
    assert_eq!(folder.text("count").trim().parse(), Ok(3 * 6 * 400 * 100 * 3 / 2));
}

#[test]
fn two_runs_onto_one_output_leave_one_of_them_whole() {
    let folder = Folder::new();
    let run = |options: &str, to: &str| format!("scene.toml {options} -o {to}/x.gif -o {to}/");
    let contents = |name: &str| folder.files(name).iter().map(|file| folder.read(&format!("{name}/{file}"))).collect();
    let options = ["--duration 300f --background blue", "--duration 200f"];
    folder.render(&run(options[0], "a"));
    folder.render(&run(options[1], "b"));
    let alone: [Vec<Vec<u8>>; 2] = [contents("a"), contents("b")];
    for _ in 0..5 {
        let children = options.map(|options| folder.command(&run(options, "both")).stderr(Stdio::piped()).spawn());
        for child in children {
            said(child.unwrap().wait_with_output().unwrap(), 0);
        }
        assert!(alone.contains(&contents("both")), "{:?}", folder.files("both"));
    }
}
