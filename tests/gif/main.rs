//! What a GIF holds, as another decoder reads it.

mod colors;
mod effects;
mod framing;
mod lossy;
mod size;
mod timing;

#[path = "../common/folder.rs"]
mod folder;

use image::{AnimationDecoder, RgbaImage, codecs::gif::GifDecoder};
use spriteanim::{Animation, Format, Scene, Settings, View, Written};

use crate::folder::Folder;

/// A scene rendered both as a GIF and as the frames that were drawn.
struct Rendered {
    gif: Vec<u8>,
    written: Written,
    drawn: Vec<RgbaImage>,
}

fn render(toml: &str, art: &[(&str, &RgbaImage)], settings: Settings) -> Rendered {
    let folder = Folder::empty();
    for (name, image) in art {
        folder.image(name, image);
    }
    let scene = Scene::parse(toml, folder.path("scene.toml")).unwrap();
    let animation = Animation::of_scene(&scene, &View::default()).unwrap();
    let plan = animation.plan().unwrap();
    let mut gif = Vec::new();
    let written = plan.write_to(&mut gif, Format::Gif, settings).unwrap();
    let mut raw = Vec::new();
    plan.write_to(&mut raw, Format::Rgba, Settings::default()).unwrap();
    let size = animation.size();
    let drawn =
        raw.chunks(4 * size.area()).map(|bytes| RgbaImage::from_raw(size.width, size.height, bytes.into()).unwrap());
    Rendered { gif, written, drawn: drawn.collect() }
}

/// Blues and yellows with a grain, in thousands of colours, none of which is near red, magenta or green.
fn painting(width: u32, height: u32) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(9);
    RgbaImage::from_fn(width, height, |x, y| {
        let warmth = x * 200 / width;
        let [r, g, b] = [warmth, warmth / 2 + y * 90 / height, 220 - warmth].map(|level| level as u8 + random.u8(..24));
        [r, g, b, 255].into()
    })
}

impl Rendered {
    /// Each stored frame as it looks on screen, with its delay in centiseconds.
    fn stored(&self) -> Vec<(RgbaImage, u32)> {
        let frames = GifDecoder::new(std::io::Cursor::new(&self.gif)).unwrap().into_frames();
        let stored = frames.map(Result::unwrap).map(|frame| {
            let (delay, mut picture) = (frame.delay().numer_denom_ms().0 / 10, frame.into_buffer());
            picture.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel.0 = [0; 4]);
            (picture, delay)
        });
        stored.collect()
    }

    fn delays(&self) -> Vec<u32> {
        self.stored().into_iter().map(|(_, delay)| delay).collect()
    }

    /// What is on screen in each frame of a scene at 25 fps.
    fn shown(&self) -> Vec<RgbaImage> {
        self.each_centisecond().into_iter().step_by(4).collect()
    }

    fn each_centisecond(&self) -> Vec<RgbaImage> {
        self.stored().into_iter().flat_map(|(picture, delay)| vec![picture; delay as usize]).collect()
    }

    /// The most that any channel of any pixel is off.
    fn largest_error(&self) -> u8 {
        let shown = self.shown();
        let levels = shown.iter().zip(&self.drawn).flat_map(|(shown, drawn)| shown.iter().zip(drawn.iter()));
        levels.map(|(shown, drawn)| shown.abs_diff(*drawn)).max().unwrap()
    }

    /// Fails if a pixel changes in the GIF while it is still in the scene.
    fn assert_still_stays_still(&self, context: &str) {
        let shown = self.shown();
        for frame in 1..shown.len() {
            for (x, y, drawn) in self.drawn[frame].enumerate_pixels() {
                let is_still = *drawn == self.drawn[frame - 1][(x, y)];
                assert!(!is_still || shown[frame][(x, y)] == shown[frame - 1][(x, y)], "{context}: {x},{y} in {frame}");
            }
        }
    }
}
