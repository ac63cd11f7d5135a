//! What is served, and to whom.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
};

use image::{Rgba, RgbaImage};
use serde_json::json;

use crate::{BLUE, Folder, INTERIM, RED, eventually, scene_of};

const CHASE: &str = r#"
    size = [120, 6]
    frames = 100

    [[sprites]]
    name = "wall"
    color = "blue"
    size = [2, 6]
    position = [50, 0]

    [[sprites]]
    name = "dot"
    color = "red"
    size = [2, 2]
    actions = [{ type = "move", velocity = [1, 0] }]
"#;

#[test]
fn frames_in_any_order_equal_renders() {
    let soft = CHASE.replace("\"red\"", "\"#ff000080\"");
    for (scene, options) in [(CHASE, ""), (&soft, ""), (&format!("clear = false\n{soft}"), "--background white")] {
        let folder = Folder::new();
        let rendered = folder.write("a.toml", scene).output(&format!("render a.toml -o - --format rgba {options}"));
        let rendered: Vec<&[u8]> = rendered.chunks(120 * 6 * 4).collect();
        let (server, mut random) = (folder.preview(&format!("a.toml {options}")), fastrand::Rng::with_seed(1));
        for frame in (0..30).map(|_| random.usize(..100)).chain([99, 0, 49, 50]) {
            assert!(server.frame("picture", 0, frame).1 == rendered[frame], "frame {frame} of {scene}");
        }
    }
}

#[test]
fn a_frame_has_its_sprites_and_the_timeline_its_events() {
    let folder = Folder::new();
    let server = folder.write("a.toml", CHASE).preview("a.toml --range 5-60");
    let dot = &server.frame("sprites", 0, 7).0["sprites"][1];
    assert_eq!((&dot["name"], &dot["bounds"]), (&json!("dot"), &json!([7.0, 0.0, 9.0, 2.0])));
    assert_eq!(server.current("picture", "0/4").status, 422);

    let events: serde_json::Value = serde_json::from_slice(&server.current("events", "0").body).unwrap();
    assert_eq!(events["markers"], json!([{ "kind": "hit", "frame": 49, "sprites": ["wall", "dot"], "count": 1 }]));
}

#[test]
fn a_crowd_is_not_searched_for_hits() {
    let folder = Folder::new();
    folder.write("a.toml", "size = [4, 4]\nframes = 2\nsprites = [{ color = 'red', size = [4, 4], count = 9000 }]");
    assert_eq!(folder.preview("a.toml").current("events", "0").body, br#"{"markers":[],"crowded":true}"#);
}

#[test]
fn a_sheet_has_a_clip_for_each_sequence_with_small_thumbnails() {
    let folder = Folder::new();
    let cell = |x: u32, _| Rgba([(x / 200) as u8, 0, 0, 255]);
    folder.image("a.png", &RgbaImage::from_fn(600, 100, cell));
    let keys = "file = 'a.png'\ncell = [200, 100]\n[sequences]\none.frames = [0]\n\
                two = { frames = [2, 1], hold = ['50ms', '70ms'] }";
    let server = folder.write("a.sheet.toml", keys).preview("a.sheet.toml --zoom 3");
    let clips = &server.state(|_| true)["loaded"]["clips"];
    assert_eq!([0, 1, 2].map(|clip| &clips[clip]["name"]), ["one", "two", "all cells"]);
    assert_eq!((&clips[1]["starts"], &clips[1]["duration"]), (&json!([0.0, 50.0]), &json!(120.0)));

    let (header, pixels) = server.frame("sprites", 1, 0);
    assert_eq!(header["sprites"][0]["cell"], 2);
    assert!(pixels == folder.output("render a.sheet.toml --sequence two --range 0 -o - --format rgba"));
    assert!(server.frame("thumbnail", 1, 1).1 == [1, 0, 0, 255].repeat(100 * 50));
}

#[test]
fn all_cells_are_offered_unless_one_sequence_has_them_or_options_choose() {
    let folder = Folder::new();
    folder.image("a.png", &RgbaImage::from_pixel(3, 1, Rgba(RED)));
    for (frames, options, expected) in
        [("0-1", "", &["run", "all cells"][..]), ("2-0", "", &["run"]), ("0-1", "--sequence run", &["run"])]
    {
        folder.write("a.sheet.toml", format!("file = 'a.png'\ncell = 1\nsequences.run.frames = '{frames}'"));
        let state = folder.preview(&format!("a.sheet.toml {options}")).state(|_| true);
        let names: Vec<_> = state["loaded"]["clips"].as_array().unwrap().iter().map(|clip| &clip["name"]).collect();
        assert_eq!(json!(names), json!(expected), "{frames} {options}");
    }
    let state = folder.preview("a.sheet.toml --range 1-3").state(|_| true);
    assert!(state["error"].as_str().unwrap().contains("there is no frame 3"));
}

/// Each sprite has one colour, so the rendered picture says which is on top.
#[test]
fn the_sprite_picked_at_each_pixel_is_the_one_whose_colour_it_has() {
    let scene = r#"
        size = [20, 14]
        frames = 9
        sheets.art.file = "art.png"
        sprites = [
          { name = "red", sheet = "art", tint = "red", tile = "x", position = [1, 1], z = 1 },
          { name = "lime", color = "lime", size = [14, 3], position = [3, 5], rotation = 50 },
          { name = "blue", sheet = "art", tint = "blue", scale = 3, position = [6, 2], clip = [0, 0, 14, 9] },
          { name = "yellow", sheet = "art", tint = "yellow", position = [10, 10], actions = [
            { type = "move", velocity = [1, 0], edge = "torus" },
          ] },
          { name = "glass", color = "transparent", size = [20, 14], z = 9 },
        ]
    "#;
    let folder = Folder::new();
    let triangle = |x, y| Rgba(if x <= y { [255; 4] } else { [0; 4] });
    folder.image("art.png", &RgbaImage::from_fn(4, 4, triangle));
    let rendered = folder.write("a.toml", scene).output("render a.toml --range 8 -o - --format rgba");
    let server = folder.preview("a.toml");
    let revision = server.state(|_| true)["revision"].clone();
    for (index, pixel) in rendered.chunks(4).enumerate() {
        let expected = match pixel {
            [_, _, _, 0] => None,
            [255, 0, 0, _] => Some("red"),
            [0, 255, 0, _] => Some("lime"),
            [0, 0, 255, _] => Some("blue"),
            _ => Some("yellow"),
        };
        let address = format!("/pick/{revision}/0/8/{}/{}", index % 20, index / 20);
        assert_eq!(server.json(&address)[0].as_str(), expected, "{address}");
    }
    assert_eq!(server.json(&format!("/pick/{revision}/0/8/{0}/{0}", u32::MAX)), json!([]));
}

#[test]
fn downloads_are_what_render_writes_even_on_one_thread() {
    let folder = Folder::new();
    let server = folder.write("a.toml", CHASE).preview("a.toml --zoom 2 --threads 1");
    for format in ["gif", "apng"] {
        let rendered = folder.output(&format!("render a.toml --zoom 2 -o - --format {format}"));
        assert!(server.current(format, "0").body == rendered, "{format}");
    }
}

#[test]
fn frames_and_saves_go_on_during_a_download_which_ends_with_its_page() {
    let folder = Folder::new();
    let endless = "size = [100, 100]\nzoom = 20\nframes = 200000\n[[sprites]]\ncolor = 'red'\nsize = [90, 90]\n\
                   actions = [{ type = 'move', velocity = [1, 1], edge = 'wrap' }]";
    let server = folder.write("a.toml", endless).preview("a.toml --threads 1");
    let revision = server.state(|_| true)["revision"].clone();
    let mut download = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    write!(download, "GET /apng/{revision}/0 HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    for frame in 0..20 {
        assert_eq!(server.frame("picture", 0, frame).0["width"], 100);
    }
    folder.write("a.toml", endless.replace("red", "blue"));
    server.shows(BLUE);

    let mut first = [0; INTERIM.len()];
    download.read_exact(&mut first).unwrap();
    assert_eq!(first, INTERIM);
    let is_encoding = || {
        let mut names = fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().file_name());
        names.any(|name| name.to_string_lossy().starts_with(".spriteanim-"))
    };
    assert!(is_encoding());
    drop(download);
    eventually(|| !is_encoding());
}

#[test]
fn other_sites_are_refused() {
    let folder = Folder::new();
    let server = folder.write("a.toml", CHASE).preview("a.toml");
    let status = |headers: &str| server.ask("GET /state/0", &headers.replace("PORT", &server.port.to_string())).status;
    assert_eq!(status("Host: localhost:PORT\r\nOrigin: http://localhost:PORT\r\n"), 200);
    for headers in [
        "",
        "Host: other.example:PORT\r\n",
        "Host: 127.0.0.1.other.example:PORT\r\n",
        "Host: 127.0.0.1:PORT\r\nOrigin: http://other.example\r\n",
        "Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:1\r\n",
        "Host: 127.0.0.1:PORT\r\nOrigin: null\r\n",
        "Host: 127.0.0.1:PORT\r\nSec-Fetch-Site: cross-site\r\n",
    ] {
        assert_eq!(status(headers), 403, "{headers}");
    }
    assert!(server.get("/").head.contains("Content-Security-Policy: default-src 'none'; script-src 'self';"));
}

#[test]
fn no_file_is_served_and_no_bad_request_stops_it() {
    let folder = Folder::new();
    let server = folder.paint("a.png", RED).write("a.toml", scene_of("a.png")).preview("a.toml");
    let absolute = folder.path("a.toml").to_string_lossy().replace(' ', "%20");
    for path in ["/a.toml", "/a.png", "/./a.toml", "/main.js/../a.toml", &absolute, "/picture/1/0/-1", "/state/x"] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
    assert_eq!(server.current("picture", &format!("0/{}", usize::MAX)).status, 422);
    assert_eq!(server.current("gif", "1").status, 422);
    assert_eq!(server.ask("DELETE /", "Host: localhost\r\n").status, 405);
    server.shows(RED);
}

#[test]
fn a_taken_port_or_a_mistyped_name_is_an_error() {
    let folder = Folder::new();
    let server = folder.write("chase.toml", CHASE).preview("chase.toml");
    let refusal = folder.refusal(&format!("preview chase.toml --no-open --port {}", server.port));
    assert!(refusal.contains("choose another port"), "{refusal}");
    assert!(folder.refusal("preview chas.toml --no-open").contains("did you mean `chase.toml`?"));
}
