//! MP4 and WebM, as ffmpeg reads them back.

use serde_json::Value;

use super::*;

fn run(folder: &Folder, program: &str, arguments: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    let output =
        command.current_dir(folder.path("")).args(["-v", "warning"]).args(arguments.split(' ')).output().unwrap();
    assert_eq!(said(output.clone(), 0), "");
    output.stdout
}

/// What ffprobe says of the stream, and the seconds that the file lasts.
fn probe(folder: &Folder, name: &str) -> (Value, f64) {
    let arguments = format!("-of json -count_frames -show_streams -show_format file:{name}");
    let json: Value = serde_json::from_slice(&run(folder, "ffprobe", &arguments)).unwrap();
    (json["streams"][0].clone(), json["format"]["duration"].as_str().unwrap().parse().unwrap())
}

/// One pixel of each picture.
fn pixels(folder: &Folder, name: &str, x: u32) -> Vec<[u8; 4]> {
    let decoder = if name.ends_with("webm") { "libvpx-vp9" } else { "h264" };
    let filter = format!("scale=flags=neighbor+accurate_rnd+full_chroma_int,format=rgba,crop=1:1:{x}:4");
    run(folder, "ffmpeg", &format!("-c:v {decoder} -i file:{name} -vf {filter} -v error -f rawvideo -"))
        .as_chunks()
        .0
        .into()
}

fn is_near(ours: [u8; 4], theirs: [u8; 4]) -> bool {
    ours.iter().zip(theirs).all(|(ours, theirs)| ours.abs_diff(theirs) <= 8)
}

#[test]
#[ignore = "needs ffmpeg"]
fn odd_sizes_keep_their_colours_tags_and_alpha() {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["run"]);
    let lines = folder.render("hero.json -o x.mp4 -o x.webm");
    assert_eq!((lines.matches("made black").count(), lines.matches("padded to 48x48").count()), (1, 1), "{lines}");
    for (name, width, height) in [("x.mp4", 48, 48), ("x.webm", 17, 9)] {
        let stream = probe(&folder, name).0;
        let keys = ["width", "height", "pix_fmt", "color_range", "color_space", "color_transfer", "color_primaries"];
        assert_eq!(
            json!(keys.map(|key| &stream[key])),
            json!([width, height, "yuv420p", "tv", "bt709", "bt709", "bt709"])
        );
        let (inside, edge) = (pixels(&folder, name, 4), pixels(&folder, name, 16));
        assert!(
            inside.len() == 3 && inside.iter().zip(COLORS).all(|(&ours, theirs)| is_near(ours, theirs)),
            "{inside:?}"
        );
        let is_right = |&pixel: &[u8; 4]| if name == "x.mp4" { is_near(pixel, [0, 0, 0, 255]) } else { pixel[3] <= 8 };
        assert!(edge.iter().all(is_right), "{name}: {edge:?}");
    }
    let place = |name: &[u8]| folder.read("x.mp4").windows(4).position(|window| window == name).unwrap();
    assert!(place(b"moov") < place(b"mdat"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_is_padded_to_even_sides_of_at_least_48() {
    let folder = Folder::new();
    folder.atlas("hero", [100; 3], &["run"]);
    folder.render("hero.json -o x.mp4 --zoom 3 --background white");
    let stream = probe(&folder, "x.mp4").0;
    assert_eq!([&stream["width"], &stream["height"]], [52, 48]);
    folder.render("hero.json -o x.mp4 --background white");
    assert!(pixels(&folder, "x.mp4", 40).into_iter().all(|pixel| is_near(pixel, [255; 4])));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_meets_a_limit_by_its_bit_rate() {
    let folder = Folder::new();
    let quest = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/quest.toml");
    let render = |options: &str| {
        let mut command = folder.command(&format!("--zoom 1 --range 0-59 {options}"));
        said(command.arg(&quest).output().unwrap(), 0)
    };
    for name in ["x.mp4", "x.webm"] {
        render(&format!("-o {name}"));
        let limit = folder.read(name).len() / 2;
        assert_has(&render(&format!("-o {name} --max-size {limit}")), "kbit/s to fit");
        assert!(folder.read(name).len() <= limit, "{name}");
        assert_eq!(probe(&folder, name).0["nb_read_frames"], "60");
    }
    folder.refuse("scene.toml -o y.mp4 --max-size 100", "no video fits");
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_lower_quality_makes_a_smaller_video() {
    let folder = Folder::new();
    let quest = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/quest.toml");
    for name in ["x.mp4", "x.webm"] {
        let bytes = |quality: u8| {
            let mut command = folder.command(&format!("--zoom 1 --range 0-19 --quality {quality} -o {name}"));
            said(command.arg(&quest).output().unwrap(), 0);
            folder.read(name).len()
        };
        assert!(bytes(20) < bytes(100) * 3 / 4, "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn uneven_steps_keep_their_timing() {
    let folder = Folder::new();
    for (millis, plays, counts) in
        [([100, 50, 250], 1, [2, 1, 5]), ([100, 50, 250], 3, [2, 1, 5]), ([100, 33, 251], 1, [12, 4, 30])]
    {
        folder.atlas("hero", millis, &["run"]);
        let lines = folder.render(&format!("hero.json -o x.mp4 -o x.webm --plays {plays}"));
        assert_eq!(lines.contains("frames moved by up to"), millis[1] == 33, "{lines}");
        let expected: Vec<usize> = (0..3 * plays).flat_map(|step| vec![step % 3; counts[step % 3]]).collect();
        for name in ["x.mp4", "x.webm"] {
            let cell = |pixel| COLORS.iter().position(|&color| is_near(pixel, color)).unwrap();
            assert_eq!(pixels(&folder, name, 4).into_iter().map(cell).collect::<Vec<_>>(), expected);
            let total = f64::from(millis.iter().sum::<u32>()) * plays as f64 / 1000.0;
            assert!((probe(&folder, name).1 - total).abs() < 0.0015, "{name}: {}", probe(&folder, name).1);
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_format_alone_names_the_video_and_a_report_plays_it() {
    let folder = Folder::new();
    for format in ["mp4", "webm"] {
        folder.render(&format!("scene.toml --format {format} --range 1-4 --report index.html"));
        assert_eq!(probe(&folder, &format!("scene.{format}")).0["nb_read_frames"], "4");
        let page = folder.text("index.html");
        assert_has(&page, &format!("src=\"scene.{format}\"></video>"));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_long_hold_at_ntsc_rate_does_not_drift() {
    let folder = Folder::new();
    folder.write("scene.toml", SCENE.replace("fps = 10", "fps = '30000/1001'"));
    folder.render("scene.toml --duration 900f -o x.mp4 -o x.webm");
    for name in ["x.mp4", "x.webm"] {
        let (stream, seconds) = probe(&folder, name);
        assert_eq!([&stream["avg_frame_rate"], &stream["nb_read_frames"]], ["30000/1001", "900"]);
        assert!((seconds - 30.03).abs() < 0.0015, "{name}: {seconds}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs ffmpeg"]
fn any_path_and_standard_output_get_the_same_marked_file() {
    let folder = Folder::new();
    for format in ["mp4", "webm"] {
        for _ in 0..2 {
            let bytes = folder.stdout(&format!("scene.toml --format {format} -o - --output=-a:b/{{name}}.{format}"));
            assert_eq!(bytes, folder.read(&format!("-a:b/scene.{format}")));
        }
        assert_eq!(probe(&folder, &format!("-a:b/scene.{format}")).0["nb_read_frames"], "6");
    }
}
