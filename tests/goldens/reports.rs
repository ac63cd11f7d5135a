//! The page, Markdown, JUnit, JSON and annotations.

use std::process::Command;

use image::{AnimationDecoder, codecs::png::PngDecoder};
use serde_json::json;

use crate::{GULL, Project, strip};

const NAME: &str = "</script><script>document.title='run'</script>&%0A";

/// A sprite with an awkward name that jumps a pixel at frame 12, a missing golden, and a scene that passes.
fn failing() -> Project {
    let project = Project::with_golden(&GULL.replace("gull", NAME));
    project.write("ok.toml", GULL).run("test --update", 0);
    project.replace("a.toml", "}]", "}, { type = 'set', position = [13, 3], delay = '12f' }]").write("b,c.toml", GULL);
    project
}

#[test]
fn a_name_stays_text_in_every_report() {
    let project = failing();
    let printed = project.run_in_actions("test --report out/r.html --junit out/r.xml", 1, true);

    let page = project.text("out/r.html");
    assert!(page.contains("&#60;script&#62;document.title") && !page.contains("<script>document"));

    let xml = project.text("out/r.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let failures: Vec<_> = xml.descendants().filter(|node| node.has_tag_name("failure")).collect();
    assert!(
        failures[0].attribute("message").unwrap().starts_with(NAME) && failures[0].text().unwrap().starts_with(NAME)
    );
    assert_eq!((failures.len(), xml.root_element().attribute("tests")), (2, Some("3")));

    let lines: Vec<&str> = printed.out.lines().collect();
    assert_eq!(lines.len(), 2);
    assert!(lines[0].starts_with("::error file=a.toml,title=a.toml (changed)::"), "{}", lines[0]);
    assert!(lines[0].contains(&NAME.replace('%', "%25")) && lines[0].contains("%0Afirst at frame 12"));
    assert!(lines[1].starts_with("::error file=b%2Cc.toml,"));
}

#[test]
fn annotations_count_from_the_workspace_and_classes_from_the_path() {
    let project = Project::new();
    let mut command = project.write("game/v1.2/a.toml", GULL).command("test --junit ../r.xml");
    command.current_dir(project.path("game")).env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", project.path(""));
    assert!(command.output().unwrap().stdout.starts_with(b"::error file=game/v1.2/a.toml,"));
    assert!(project.text("r.xml").contains("classname=\"v1_2.a_toml\""));
}

#[test]
fn json_has_standard_output_to_itself() {
    let project = failing();
    assert_eq!(project.run("test --quiet", 1).says("changed a.toml").lacks("passed").out, "");
    let printed = project.write("z.toml", "\nsize = [").run_in_actions("test --json", 2, true);
    let json = printed.says("::error file=z.toml,line=2,col=").json();
    let verdicts: Vec<_> = json["results"].as_array().unwrap().iter().map(|result| &result["verdict"]).collect();
    assert_eq!(verdicts, ["changed", "missing", "passed", "error"]);
    let region = json!({ "x": 12, "y": 3, "width": 10, "height": 2 });
    let mismatch = json!({ "first_frame": 12, "bad_frames": 8, "frames": 20, "region": region, "most_pixels": 4, "largest_difference": 255 });
    assert_eq!((&json["passed"], &json["results"][0]["mismatch"]), (&json!(false), &mismatch));
}

#[test]
fn a_report_never_replaces_an_input_or_a_golden() {
    let project = failing();
    let before = project.files();
    for arguments in ["--report a.toml", "--junit golden/a.png", "--report x --junit x"] {
        project.run(&format!("test {arguments}"), 2).says("write it somewhere else");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn the_name_of_a_report_must_fit_its_format() {
    let project = failing();
    let before = project.write("atlas.xml", "<TextureAtlas/>").files();
    for arguments in ["--report a.toml", "--junit a.toml", "--report x.gif", "--junit x.html", "--junit atlas.xml"] {
        project.run(&format!("test --update {arguments} b,c.toml"), 2).says("such as report.");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn the_page_for_10_000_bad_frames_is_small() {
    let scene = GULL.replace("frames = 20", "frames = 10000").replace("[1, 0] }", "[1, 1], edge = 'bounce' }");
    let project = Project::new();
    project.write("a.toml", scene).run("test --update", 0);
    project.replace("a.toml", "#c86432", "red").run("test --report r.html", 1).says("10000 of 10000 frames differ");
    let page = project.text("r.html");
    assert!(page.len() < 400_000, "{} bytes", page.len());
    assert!(page.contains("\"frame\":0,") && page.contains("\"frame\":99"));
}

#[test]
fn a_summary_has_a_picture_of_each_change_and_keeps_names_as_text() {
    let project = failing();
    project.write("@all ![x](www.x.y) `#1`.toml", GULL).write("job.md", "earlier\n");
    let mut command = project.command("test --markdown review/summary.md");
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "job.md").output().unwrap();
    let summary = project.text("review/summary.md");
    assert!(
        summary.contains("| changed | <code>a.toml</code> |") && summary.contains("](summary-1.png) |"),
        "{summary}"
    );
    assert!(summary.contains("1 px further right from frame 12"));
    for markup in ["<script", "@all", "![x]", "www.", "`"] {
        assert!(!summary.contains(markup), "{markup} in {summary}");
    }
    let job = project.text("job.md");
    assert!(job.starts_with("earlier\n") && job.contains("from frame 12") && !job.contains("summary-1.png"));

    let decoder = PngDecoder::new(std::io::Cursor::new(project.read("review/summary-1.png"))).unwrap();
    let frames = decoder.apng().unwrap().into_frames().collect_frames().unwrap();
    let marked = |frame: &image::Frame| frame.buffer().pixels().filter(|pixel| pixel.0 == [255, 45, 110, 255]).count();
    // From frame 12, four pixels are off, and each is drawn 8 times as wide and high.
    assert_eq!(Vec::from_iter(frames.iter().map(marked)), [[0; 12].as_slice(), &[4 * 64; 8]].concat());

    project.run("test ok.toml --markdown review/summary.md", 0);
    assert!(!project.path("review/summary-1.png").exists());
    project
        .image("review/summary-1.png", &strip())
        .run("test a.toml --markdown review/summary.md", 2)
        .says("would be lost");
    assert_eq!(image::open(project.path("review/summary-1.png")).unwrap().into_rgba8(), strip());
}

#[test]
#[ignore = "needs Node, `npm ci` and Chromium"]
fn the_page_works_in_a_browser() {
    let project = failing();
    project.run("test --report gull.html", 1);
    project.run("diff golden/a.png a.toml --ignore 12,0,4,8 --tolerance 3 --report forgiving.html", 1);
    project
        .write("short.toml", GULL.replace("frames = 20", "frames = 15"))
        .run("diff ok.toml short.toml --report short.html", 1);
    project.run("test a.toml --update --report updated.html", 0);

    // A dot that is only there in some stretches of frames.
    let dot = |place: &str, from: usize, to: usize| {
        let actions =
            format!("{{ type = 'set', visible = true, delay = '{from}f' }}, {{ type = 'remove', delay = '{to}f' }}");
        format!(
            "[[sprites]]\ncolor = 'white'\nsize = [1, 1]\nposition = {place}\nvisible = false\nactions = [{actions}]\n"
        )
    };
    let screen = "size = [640, 360]\nframes = 4\nbackground = 'navy'\n";
    let dots = [screen, &dot("[639, 359]", 1, 2), &dot("[201, 101]", 2, 3)].concat();
    project
        .write("screen.toml", screen)
        .write("dots.toml", dots)
        .run("diff screen.toml dots.toml --report large.html", 1);
    let long = GULL.replace("frames = 20", "frames = 10000");
    let stretches = [long.clone(), dot("[0, 0]", 100, 5100), dot("[0, 0]", 6000, 6001), dot("[0, 0]", 9000, 9001)];
    project
        .write("long.toml", long)
        .write("bad.toml", stretches.concat())
        .run("diff long.toml bad.toml --report long.html", 1);
    project.image("a.png", &strip()).image("b.png", &strip()).paint("b.png", (9, 2), [1; 4]);
    project.run("diff a.png b.png --cell 4x4 --report sheets.html", 1);

    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/golden-report.mjs");
    assert!(Command::new("node").arg(script).arg(project.path("")).arg(NAME).status().unwrap().success());
}
