//! The options of `preview`, each of which means what it does to `render`.

use std::net::TcpListener;

use image::{Rgba, RgbaImage};

use crate::{Folder, RED, scene_of};

#[test]
fn each_option_gives_the_frames_and_times_of_a_render() {
    let folder = Folder::new();
    let unlike_pixels = |x: u32, y: u32| Rgba([20 * x as u8, 20 * y as u8, 0, if x == 5 { 0 } else { 255 }]);
    folder.image("hero.png", &RgbaImage::from_fn(8, 8, unlike_pixels));
    folder
        .write("hero.sheet.toml", "file = 'hero.png'\ncell = 2\n[sequences]\nwalk.frames = '0-1'\nrun.frames = '4-7'");
    folder.write("hero.aseprite", include_bytes!("../outputs/layers.aseprite"));
    folder.write("scene.toml", scene_of("hero.png"));
    for arguments in [
        "scene.toml --duration 7f --range 2-5",
        "hero.png --cell 2x2 --row 2 --fps 12",
        "hero.png --grid 4x2 --column 1 --direction pingpong",
        "hero.png --cell 2x2 --margin 1 --spacing 2 --color-key #141400",
        "hero.png --cell 2x2 --frames 2,4-6 --background white",
        "hero.sheet.toml --sequence run --duration 1s",
        "hero.aseprite --layer a --frames 0",
        "hero.aseprite --hide-layer a --frames 0",
    ] {
        let server = folder.preview(arguments);
        let state = server.state(|_| true);
        let number = |key: &str| state["loaded"]["clips"][0][key].as_u64().expect(arguments) as usize;
        let mut shown = Vec::new();
        for frame in number("first")..=number("last") {
            shown.extend(server.frame("picture", 0, frame).1);
        }
        let render = |format: &str| folder.output(&format!("render {arguments} -o - --format {format}"));
        assert!(shown == render("rgba"), "{arguments}");
        assert!(server.current("apng", "0").body == render("apng"), "{arguments}");
    }
}

#[test]
fn it_listens_on_the_port_that_is_given() {
    let folder = Folder::new();
    let free_port = TcpListener::bind(("127.0.0.1", 0)).unwrap().local_addr().unwrap().port();
    let server = folder.paint("a.png", RED).preview(&format!("a.png --port {free_port}"));
    assert_eq!(server.port, free_port);
    server.shows(RED);
}
