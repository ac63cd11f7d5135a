//! Maps as sheets.

use spriteanim::{Result, Scene};

use crate::stage::*;

/// A map of tiles one pixel square. Ids 1 to 4 are red, green, blue and yellow; 5 is red for 200 ms, then white.
fn map(width: u32, height: u32, layers: &str) -> Folder {
    let tmx = format!(
        r#"<map width="{width}" height="{height}" tilewidth="1" tileheight="1" backgroundcolor="ff00ff">
           <tileset firstgid="1" tilewidth="1" tileheight="1"><image source="tiles.png"/>
           <tile id="4"><animation><frame tileid="0" duration="200"/><frame tileid="4" duration="100"/></animation></tile>
           </tileset>{layers}</map>"#
    );
    Folder::new().with_picture("tiles.png", "rgbyw").with("map.tmx", tmx)
}

fn row(attributes: &str, ids: &str) -> String {
    let width = ids.split(',').count();
    format!(r#"<layer {attributes} width="{width}" height="1"><data encoding="csv">{ids}</data></layer>"#)
}

fn showing(folder: &Folder, top: &str, keys: &str) -> Result<Scene> {
    folder.load(&format!("fps = 10\n{top}\nsheets.map.file = 'map.tmx'\n[[sprites]]\nsheet = 'map'\n{keys}"))
}

#[test]
fn a_sprite_stands_between_two_layers_of_one_map() {
    let folder = map(4, 1, &(row("name='back'", "1,1,1,0") + &row("name='front'", "0,0,3,0")));
    let toml = "size = [5, 1]
        sheets.back = { file = 'map.tmx', hide_layers = 'front' }
        sheets.front = { file = 'map.tmx', layers = 'front' }
        sprites = [{ sheet = 'back' }, { color = 'lime', size = [2, 1], position = [1, 0] }, { sheet = 'front' }]";
    let scene = folder.load(toml).unwrap();
    assert_eq!(letters(&draw(&scene, 0)), "rgb..");
    assert_eq!(scene.frames().unwrap(), 1);
}

#[test]
fn layers_keep_their_parallax() {
    let folder = map(12, 1, &row("parallaxx='0.5'", "1,2,3,4,1,2,3,4,1,2,3,4"));
    let camera =
        "size = [4, 1]\nframes = 5\ncamera.position = [-2, 0]\ncamera.actions = [{ type = 'move', velocity = [2, 0] }]";
    let scene = showing(&folder, camera, "").unwrap();
    assert_eq!([0, 1, 2, 4].map(|frame| letters(&draw(&scene, frame))), ["..rg", ".rgb", "rgby", "byrg"]);
}

#[test]
fn each_map_of_a_world_has_its_own_parallax_origin() {
    let world = r#"{"maps": [{"fileName": "map.tmx"}, {"fileName": "map.tmx", "x": 100}]}"#;
    let folder = map(4, 1, &row("parallaxx='0.5'", "1,2,3,4")).with("all.world", world);
    for x in [-2, 98] {
        let sprites = "sheets.all.file = 'all.world'\nsprites = [{ sheet = 'all' }]";
        let scene = folder.load(&format!("size = [4, 1]\ncamera.position = [{x}, 0]\n{sprites}")).unwrap();
        assert_eq!(letters(&draw(&scene, 0)), "..rg");
    }
}

#[test]
fn animated_tiles_play_and_give_the_scene_its_length() {
    let scene = showing(&map(2, 1, &row("", "5,2")), "size = [2, 1]", "").unwrap();
    assert_eq!(scene.frames().unwrap(), 3);
    assert_eq!([0, 1, 2].map(|frame| letters(&draw(&scene, frame))), ["rg", "rg", "wg"]);
}

#[test]
fn no_seam_opens_between_tiles_at_any_scale() {
    let flipped = (1u32 << 31 | 2).to_string();
    let folder = map(40, 1, &row("", &["1", &flipped].repeat(20).join(",")));
    for scale in ["0.5", "1.5", "2.5", "1.3", "-1.5"] {
        for zoom in ["1", "1.5", "0.75"] {
            let top = format!("size = [12, 1]\ncamera.zoom = {zoom}");
            let keys = format!("scale = [{scale}, 9]\nanchor = 'center'\nposition = [6, 0]");
            let drawn = letters(&draw(&showing(&folder, &top, &keys).unwrap(), 0));
            assert!(!drawn.contains('.'), "scale {scale}, zoom {zoom}: {drawn}");
        }
    }
}

#[test]
fn a_map_may_be_larger_than_any_picture() {
    let far =
        r#"<layer><data encoding="csv"><chunk x="900000" y="800000" width="2" height="1">3,4</chunk></data></layer>"#;
    let folder = map(900_002, 800_001, far);
    let scene = showing(&folder, "size = [3, 1]\ncamera.position = [899999, 800000]", "").unwrap();
    assert_eq!(letters(&draw(&scene, 0)), ".by");
}

#[test]
fn a_map_tiles_and_flips_as_one_picture() {
    let folder = map(3, 1, &row("", "1,2,0"));
    assert_eq!(letters(&draw(&showing(&folder, "size = [7, 1]", "tile = 'x'\nflip = 'x'").unwrap(), 0)), ".gr.gr.");
    assert_refused(showing(&folder, "size = [7, 1]", "filter = 'smooth'"), &["a map cannot be smoothed"]);
}

#[test]
fn translucent_tiles_on_a_torus_are_drawn_once() {
    let toml = "size = [4, 1]\nframes = 3\n[[sprites]]\ncolor = '#fff8'\nsize = [2, 1]\ntile = 'x'
        actions = [{ type = 'move', velocity = [1, 0], edge = 'torus' }]";
    let picture = draw(&Scene::parse(toml, "scene.toml").unwrap(), 2);
    assert!(picture.pixels().iter().all(|pixel| pixel.a == 0x88), "{:?}", picture.pixels());
}

#[test]
fn an_image_over_65535_pixels_long_tiles() {
    let folder = Folder::new().with_picture("long.png", &format!("r{}b", "g".repeat(65_537)));
    let toml = "size = [4, 1]\nsheets.s.file = 'long.png'\nsprites = [{ sheet = 's', tile = 'x', position = [2, 0] }]";
    assert_eq!(letters(&draw(&folder.load(toml).unwrap(), 0)), "gbrg");
}
