//! Times 1,000 rotating, fading 64 px sprites at 1280x720 beside tiny-skia, on the same threads.
//!
//! Ours includes simulating and planning; tiny-skia is handed the finished lists.

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

use rayon::prelude::*;
use spriteanim::{Animation, Format, Output, Result, Scene, Settings, Simulation, View};
use tiny_skia::{Color, ColorU8, Pixmap, PixmapPaint, Transform};

const FRAMES: usize = 60;
const SCENE: &str = r##"
    size = [1280, 720]
    frames = 60
    background = "#203040"
    sheets.puff.file = "art/puff.png"

    [[sprites]]
    sheet = "puff"
    count = 1000
    position = [{ min = 0, max = 1216 }, { min = 0, max = 656 }]
    rotation = { min = 0, max = 360 }
    actions = [
      { type = "move", velocity = [{ min = -3, max = 3 }, { min = -3, max = 3 }], edge = "bounce" },
      { type = "tween", by = { rotation = 360 }, duration = { min = "1s", max = "3s" }, loop = true },
      { type = "tween", to = { opacity = 0.1 }, duration = { min = "1s", max = "2s" }, yoyo = true, loop = true },
    ]
"##;

/// The shortest of three runs.
fn best_seconds(work: impl Fn() -> Result<()>) -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..3 {
        let start = Instant::now();
        work()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn main() -> Result<()> {
    let scene = Scene::parse(SCENE, concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/bench.toml"))?;
    let animation = Animation::of_scene(&scene, &View::default())?;
    let nowhere = [Output::stream(Arc::new(Mutex::new(std::io::sink())), Format::Rgba)?];
    let ours = best_seconds(|| animation.render(&nowhere, Settings::default(), &|_| Ok(())).map(drop))?;

    let art = scene.sheets().next().expect("the scene has a sheet").1.cells()[0].to_pixmap()?;
    let mut sprite = Pixmap::new(art.size().width, art.size().height).expect("the art has a size");
    for (to, from) in sprite.pixels_mut().iter_mut().zip(art.pixels()) {
        *to = ColorU8::from_rgba(from.r, from.g, from.b, from.a).premultiply();
    }
    let mut simulation = Simulation::new(&scene)?;
    let mut lists = Vec::new();
    for frame in 0..FRAMES {
        simulation.advance_to(frame)?;
        let list = simulation.sprites().map(|state| {
            let [x, y] = state.bounds.low.to_array().map(|x| x as f32);
            let [pivot_x, pivot_y] = state.pivot.to_array().map(|x| x as f32);
            let transform = Transform::from_translate(x, y).post_rotate_at(state.rotation as f32, pivot_x, pivot_y);
            (transform, PixmapPaint { opacity: state.opacity as f32, ..PixmapPaint::default() })
        });
        lists.push(list.collect::<Vec<_>>());
    }
    let theirs = best_seconds(|| {
        let canvas = || Pixmap::new(1280, 720).expect("the canvas has a size");
        lists.par_iter().for_each_init(canvas, |canvas, list| {
            canvas.fill(Color::from_rgba8(0x20, 0x30, 0x40, 255));
            for (transform, paint) in list {
                canvas.draw_pixmap(0, 0, sprite.as_ref(), paint, *transform, None);
            }
        });
        Ok(())
    })?;
    println!("spriteanim {ours:.3} s, tiny-skia {theirs:.3} s: {:.1} times as fast", theirs / ours);
    Ok(())
}
