//! Drawing, against pixels worked out by hand.

use spriteanim::{Rgba, Scene};

use crate::stage::*;

/// A scene of one sprite that shows `art`; `top` holds the scene's own keys.
fn showing(art: &str, top: &str, keys: &str) -> Scene {
    let toml = format!("frames = 9\n{top}\nsheets.s.file = 's.png'\n[[sprites]]\nname = 'a'\nsheet = 's'\n{keys}");
    Folder::new().with_picture("s.png", art).load(&toml).unwrap()
}

/// Frame 0 of a 4x4 canvas with the picture `rg by`.
fn quad(keys: &str) -> String {
    letters(&draw(&showing("rg by", "size = [4, 4]", keys), 0))
}

/// One frame of a 6x1 canvas with the picture `rgb`.
fn row(top: &str, keys: &str, frame: usize) -> String {
    letters(&draw(&showing("rgb", &format!("size = [6, 1]\n{top}"), keys), frame))
}

/// One pixel of this colour over this background.
fn blended(background: &str, color: &str, keys: &str) -> Rgba {
    let toml = format!(
        "size = [1, 1]\nframes = 9\nbackground = '{background}'\n[[sprites]]\nsize = 1\ncolor = '{color}'\n{keys}"
    );
    draw(&Scene::parse(&toml, "scene.toml").unwrap(), 1)[(0, 0)]
}

#[test]
fn the_anchor_is_the_point_that_position_places() {
    for (anchor, expected) in [
        ("'top-left'", ".... .... ..rg ..by"),
        ("'top'", ".... .... .rg. .by."),
        ("'top-right'", ".... .... rg.. by.."),
        ("'left'", ".... ..rg ..by ...."),
        ("'center'", ".... .rg. .by. ...."),
        ("'right'", ".... rg.. by.. ...."),
        ("'bottom-left'", "..rg ..by .... ...."),
        ("'bottom'", ".rg. .by. .... ...."),
        ("'bottom-right'", "rg.. by.. .... ...."),
        ("[1, 0.5]", ".... rg.. by.. ...."),
    ] {
        assert_eq!(quad(&format!("position = [2, 2]\nanchor = {anchor}")), expected, "{anchor}");
    }
}

#[test]
fn the_corner_is_drawn_at_the_floor_of_x_plus_a_half() {
    for (x, expected) in [(0.49, "rgb..."), (0.5, ".rgb.."), (-0.5, "rgb..."), (-0.51, "gb...."), (-1.5, "gb....")] {
        assert_eq!(row("", &format!("position = [{x}, 0]"), 0), expected, "{x}");
    }
    assert_eq!(row("", "position = [0.5, 0]\nflip = 'x'", 0), ".bgr..");
    assert_eq!(row("", "position = [0.5, 0]\nscale = [2, 1]", 0), ".rrggb");
    assert_eq!(row("", "position = [3, 0]\nanchor = 'top'", 0), "..rgb.");
}

#[test]
fn flip_stays_within_the_box() {
    assert_eq!(quad("flip = 'x'"), "gr.. yb.. .... ....");
    assert_eq!(quad("flip = 'y'"), "by.. rg.. .... ....");
    assert_eq!(quad("flip = 'xy'"), "yb.. gr.. .... ....");
}

#[test]
fn faces_mirrors_about_the_pivot_to_face_the_movement() {
    let pacing = |keys| {
        format!(
            "{keys}\nposition = [2, 0]
             actions = [{{ type = 'move', velocity = [1, 0], turn_every = {{ x = '1f' }}, duration = '2f' }}]"
        )
    };
    let frames = |keys| [0, 1, 2, 3].map(|frame| row("", &pacing(keys), frame));
    assert_eq!(frames("faces = 'right'"), ["..rgb.", "...rgb", "..bgr.", "..bgr."]);
    assert_eq!(frames("faces = 'left'"), ["..bgr.", "...bgr", "..rgb.", "..rgb."]);
    assert_eq!(frames("faces = 'right'\npivot = 'left'")[2], "gr....");
}

#[test]
fn whole_scales_are_exact_and_about_the_anchor() {
    assert_eq!(quad("scale = 2\nanchor = 'center'\nposition = [2, 2]"), "rrgg rrgg bbyy bbyy");
    assert_eq!(quad("scale = [1, 2]"), "rg.. rg.. by.. by..");
    assert_eq!(quad("scale = [-1, 1]\nposition = [2, 0]"), "gr.. yb.. .... ....");
    assert_eq!(quad("scale = 0"), ".... .... .... ....");
}

#[test]
fn quarter_turns_are_exact_and_clockwise() {
    assert_eq!(quad("rotation = 90"), "br.. yg.. .... ....");
    assert_eq!(quad("rotation = 180"), "yb.. gr.. .... ....");
    assert_eq!(quad("rotation = -90"), "gy.. rb.. .... ....");
    assert_eq!(quad("rotation = 450\nscale = 2"), "bbrr bbrr yygg yygg");
    assert_eq!(quad("rotation = 90\npivot = 'bottom-right'"), "..br ..yg .... ....");
    assert_eq!(quad("rotation = 90\nflip = 'x'"), "yg.. br.. .... ....");
}

#[test]
fn tile_repeats_across_the_canvas() {
    assert_eq!(quad("tile = 'x'\nposition = [1, 1]"), ".... grgr ybyb ....");
    assert_eq!(quad("tile = 'y'\nposition = [1, -7]"), ".by. .rg. .by. .rg.");
    assert_eq!(quad("tile = 'xy'\nflip = 'x'"), "grgr ybyb grgr ybyb");
    assert_eq!(row("", "tile = 'x'\nscale = [2, 1]\nposition = [3, 0]", 0), "gbbrrg");
}

#[test]
fn a_torus_draws_both_sides_of_the_seam_within_its_area() {
    let sailing =
        "position = [2, 0]\nactions = [{ type = 'move', velocity = [1, 0], edge = 'torus', area = [1, 0, 4, 1] }]";
    assert_eq!([0, 1, 2].map(|frame| row("", sailing, frame)), ["..rgb.", ".b.rg.", ".gb.r."]);
    let with_hat = format!("{sailing}\n[[sprites]]\nparent = 'a'\ncolor = 'white'\nsize = 1");
    assert_eq!([0, 1, 2].map(|frame| row("", &with_hat, frame)), ["..wgb.", ".b.wg.", ".gb.w."]);
}

#[test]
fn a_sprites_clip_is_on_the_canvas() {
    assert_eq!(row("camera.position = [9, 0]", "position = [10, 0]\nclip = [2, 0, 1, 1]", 0), "..g...");
}

#[test]
fn the_scenes_clip_holds_after_frame_0_and_trails_stay() {
    let moving = "actions = [{ type = 'move', velocity = [1, 0] }]";
    let frames = |top| [0, 1, 3].map(|frame| row(top, moving, frame));
    assert_eq!(frames("clip = [2, 0, 3, 1]"), ["rgb...", "rggb..", "rg.rg."]);
    assert_eq!(frames("clear = false\nbackground = 'black'"), ["rgbkkk", "rrgbkk", "rrrrgb"]);
    assert_eq!(frames("clear = false\nclip = [2, 0, 3, 1]"), ["rgb...", "rggb..", "rgrrg."]);
}

#[test]
fn higher_z_is_in_front_and_ties_go_by_order() {
    let over = |z| row("", &format!("[[sprites]]\ncolor = 'white'\nsize = [2, 1]\nposition = [2, 0]\nz = {z}"), 0);
    assert_eq!([over(0.), over(-0.5)], ["rgww..", "rgbw.."]);
    assert_eq!(row("", "visible = false", 0), "......");
}

#[test]
fn tint_multiplies_and_flash_covers_only_the_sprites_own_pixels() {
    assert_eq!(blended("black", "#ff8040", "tint = '#80ff80'"), Rgba::new(128, 128, 32, 255));
    assert_eq!(blended("black", "#ff0000", "flash = '#0000ff33'"), Rgba::new(204, 0, 51, 255));
    assert_eq!(letters(&draw(&showing("r.b", "size = [3, 1]", "flash = 'white'"), 0)), "w.w");
}

#[test]
fn colours_can_be_tweened() {
    let halfway =
        |to| blended("black", "red", &format!("actions = [{{ type = 'tween', to = {to}, duration = '2f' }}]"));
    assert_eq!(halfway("{ tint = '#010101' }"), Rgba::new(128, 0, 0, 255));
    assert_eq!(halfway("{ flash = 'white' }"), Rgba::new(255, 128, 128, 255));
}

#[test]
fn blending_is_source_over_on_srgb_values() {
    assert_eq!(blended("blue", "red", "opacity = 0.2"), Rgba::new(51, 0, 204, 255));
    // Alpha is 0.2 + 0.2 x 0.8 = 0.36, of which red has 0.2 and blue 0.16.
    assert_eq!(blended("#0000ff33", "#ff000033", ""), Rgba::new(142, 0, 113, 92));
}

#[test]
fn a_pixel_over_nothing_keeps_its_rgba_and_nothing_is_all_zero() {
    for blend in ["normal", "add", "multiply", "screen"] {
        assert_eq!(blended("transparent", "#7b2d4303", &format!("blend = '{blend}'")), Rgba::new(123, 45, 67, 3));
    }
    assert_eq!(blended("#ffffff00", "red", "opacity = 0"), Rgba::new(0, 0, 0, 0));
}

#[test]
fn blend_modes_follow_w3c_compositing() {
    // Fifths of 255: the background is (1, 2, 5) and the sprite (2, 4, 0).
    let mode = |keys| blended("#3366ff", "#66cc00", keys);
    assert_eq!(mode("blend = 'add'"), Rgba::new(153, 255, 255, 255));
    assert_eq!(mode("blend = 'multiply'"), Rgba::new(20, 82, 0, 255));
    assert_eq!(mode("blend = 'screen'"), Rgba::new(133, 224, 255, 255));
    assert_eq!(mode("blend = 'add'\nopacity = 0.2"), Rgba::new(71, 143, 255, 255));
    assert_eq!(mode("blend = 'multiply'\nopacity = 0.2"), Rgba::new(45, 98, 204, 255));
}

#[test]
fn smooth_draws_between_pixels() {
    let scene = showing("w", "size = [2, 1]\nbackground = 'black'", "filter = 'smooth'\nposition = [0.25, 0]");
    assert_eq!(draw(&scene, 0).pixels(), [Rgba::new(191, 191, 191, 255), Rgba::new(64, 64, 64, 255)]);
}

#[test]
fn smooth_mixes_the_four_nearest_texels_by_their_alpha() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(6));
    let art =
        image::RgbaImage::from_fn(9, 9, |_, _| [random.u8(..), random.u8(..), random.u8(..), random.u8(64..)].into());
    art.save(folder.path("s.png")).unwrap();
    for degrees in [0.0, 25.0, 180.0f64] {
        let look = format!("anchor = 'center'\nposition = [6.3, 5.6]\nscale = 2.5\nrotation = {degrees}");
        let toml =
            format!("size = [12, 12]\nsheets.s.file = 's.png'\n[[sprites]]\nsheet = 's'\nfilter = 'smooth'\n{look}");
        let (picture, (sin, cos)) = (draw(&folder.load(&toml).unwrap(), 0), degrees.to_radians().sin_cos());
        for (x, y) in (0..12).flat_map(|x| (0..12).map(move |y| (x, y))) {
            let (right, down) = (f64::from(x) + 0.5 - 6.3, f64::from(y) + 0.5 - 5.6);
            let [u, v] = [right * cos + down * sin, down * cos - right * sin].map(|offset| offset / 2.5 + 4.0);
            let nearness = |at: f64, texel: u32| (1.0 - (at - f64::from(texel)).abs()).max(0.0);
            let sum = |value: &dyn Fn([u8; 4]) -> f64| {
                let weighed = art
                    .enumerate_pixels()
                    .map(|(x, y, texel)| nearness(u, x) * nearness(v, y) * f64::from(texel[3]) * value(texel.0));
                weighed.sum::<f64>()
            };
            let alpha = sum(&|_| 1.0);
            let [r, g, b] = [0, 1, 2].map(|channel| sum(&|texel| texel[channel].into()) / alpha);
            // Shares come in 256ths.
            let is_near = picture[(x, y)]
                .channels()
                .into_iter()
                .zip([r, g, b, alpha])
                .all(|(drawn, exact)| (f64::from(drawn) - exact).abs() < 3.5);
            assert!(is_near, "{degrees} degrees, at {x},{y}: {} for {:?}", picture[(x, y)], [r, g, b, alpha]);
        }
    }
}

/// Frame 0 of a smooth sprite of 30x30 pixels, in which every third column is white and the rest are `between`.
fn shrunken_stripes(between: [u8; 4], keys: &str) -> Vec<Rgba> {
    let folder = Folder::new();
    let art = image::RgbaImage::from_fn(30, 30, |x, _| if x % 3 == 1 { [255; 4] } else { between }.into());
    art.save(folder.path("s.png")).unwrap();
    let toml = format!("size = [10, 10]\nsheets.s.file = 's.png'\n[[sprites]]\nsheet = 's'\nfilter = 'smooth'\n{keys}");
    draw(&folder.load(&toml).unwrap(), 0).pixels().to_vec()
}

#[test]
fn smooth_averages_the_area_below_half_size() {
    for keys in ["scale = 0.3333333", "scale = [0.3333333, 1]", "scale = 0.3333333\nrotation = 90"] {
        assert_eq!(shrunken_stripes([0, 0, 0, 255], keys), [Rgba::new(85, 85, 85, 255); 100], "{keys}");
        // What is transparent lends no colour.
        assert_eq!(shrunken_stripes([0; 4], keys), [Rgba::new(255, 255, 255, 85); 100], "{keys}");
    }
}

#[test]
fn tiny_smooth_tiles_show_their_average() {
    for scale in [0.01, 0.0001, 0.000_000_1] {
        for rotation in [0, 33] {
            let keys = format!("tile = 'xy'\nscale = {scale}\nrotation = {rotation}");
            for pixel in shrunken_stripes([0, 0, 0, 255], &keys) {
                assert!(pixel.r.abs_diff(85) <= 2 && pixel.a == 255, "{pixel} with {keys}");
            }
        }
    }
}

#[test]
fn no_filter_reads_a_neighbouring_cell() {
    let folder = Folder::new().with_picture("s.png", "rrrrrr rrrrrr rrggrr rrggrr rrrrrr rrrrrr");
    for filter in ["nearest", "smooth"] {
        let toml = format!(
            "size = [16, 16]\nframes = 20\nsheets.s = {{ file = 's.png', cell = 2 }}
             [[sprites]]\nsheet = 's'\nframe = 4\nfilter = '{filter}'\nposition = [4.3, 4.6]
             actions = [{{ type = 'tween', to = {{ scale = 4.7, rotation = 200 }}, duration = '19f' }}]"
        );
        let scene = folder.load(&toml).unwrap();
        for picture in (0..20).map(|frame| draw(&scene, frame)) {
            assert!(picture.pixels().iter().all(|pixel| pixel.r == 0) && letters(&picture).contains('g'));
        }
    }
}

#[test]
fn text_is_six_by_ten_a_character() {
    let scene = scene("frames = 1\n[[sprites]]\nname = 'a'\ntext = \"Hé!\\nx\"\ncolor = 'yellow'");
    assert_eq!(track(&scene, "a", 1, |a| a.bounds.size()), [[18., 20.]]);
    assert_eq!(letters(&draw(&scene, 0)).replace(['.', ' '], "").trim_matches('y'), "");
    assert!(letters(&draw(&scene, 0)).contains("yyyyy"), "the bar of the H");
}

/// One 5x4 picture, stored whole, trimmed, and trimmed and turned clockwise.
fn atlas() -> Folder {
    let frame = |name, x, [left, top, w, h]: [u32; 4], rotated| {
        format!(
            r#""{name}": {{ "frame": {{ "x": {x}, "y": 0, "w": {w}, "h": {h} }}, "rotated": {rotated}, "trimmed": true,
                "spriteSourceSize": {{ "x": {left}, "y": {top}, "w": {w}, "h": {h} }},
                "sourceSize": {{ "w": 5, "h": 4 }}, "pivot": {{ "x": 0.4, "y": 0.25 }} }}"#
        )
    };
    let frames = [
        frame("whole", 0, [0, 0, 5, 4], false),
        frame("trimmed", 5, [2, 0, 3, 2], false),
        frame("turned", 8, [2, 0, 3, 2], true),
    ];
    let json = format!(r#"{{ "frames": {{ {} }}, "meta": {{ "image": "atlas.png" }} }}"#, frames.join(","));
    Folder::new().with("atlas.json", json).with_picture("atlas.png", "..rgbrgbyr ..ycmycmcg .....wwwmb .....wwwww")
}

#[test]
fn trimmed_and_rotated_copies_render_as_the_original() {
    let folder = atlas();
    let render = |frame: &str, keys: &str| {
        let toml = format!(
            "size = [7, 5]\nframes = 1\nsheets.s.file = 'atlas.json'
             [[sprites]]\nsheet = 's'\nframe = '{frame}'\n{keys}"
        );
        draw(&folder.load(&toml).unwrap(), 0)
    };
    assert_eq!(letters(&render("turned", "flip = 'xy'")), "....... ....... mcy.... bgr.... .......");
    assert_eq!(
        letters(&render("turned", "anchor = 'sheet'\nposition = [1, 2]")),
        "....... .rgb... .ycm... ....... ......."
    );
    for look in ["", "scale = 1.5", "rotation = 90", "rotation = 33", "tile = 'xy'", "filter = 'smooth'\nrotation = 20"]
    {
        for flip in ["none", "x", "y", "xy"] {
            let keys = format!("{look}\nflip = '{flip}'\nanchor = 'center'\nposition = [3.3, 2.5]");
            let [whole, trimmed, turned] = ["whole", "trimmed", "turned"].map(|frame| render(frame, &keys));
            assert_eq!([trimmed.bytes(), turned.bytes()], [whole.bytes(); 2], "{keys}");
        }
    }
}
