//! What a GIF holds, as another decoder reads it.

mod colors;
mod size;
mod timing;

use std::sync::{Arc, Mutex};

use image::{AnimationDecoder, RgbaImage, codecs::gif::GifDecoder};
use spriteanim::{Animation, Format, Output, Scene, Settings, View, Written};

/// A scene rendered both as a GIF and as the frames that were drawn.
struct Rendered {
    gif: Vec<u8>,
    written: Written,
    drawn: Vec<RgbaImage>,
}

fn render(toml: &str, art: &[(&str, &RgbaImage)], settings: Settings) -> Rendered {
    let folder = tempfile::tempdir().unwrap();
    art.iter().for_each(|(name, image)| image.save(folder.path().join(name)).unwrap());
    let scene = Scene::parse(toml, folder.path().join("scene.toml")).unwrap();
    let animation = Animation::of_scene(&scene, &View::default()).unwrap();
    let [gif, raw] = [(); 2].map(|()| Arc::new(Mutex::new(Vec::new())));
    let outputs =
        [Output::stream(gif.clone(), Format::Gif).unwrap(), Output::stream(raw.clone(), Format::Rgba).unwrap()];
    let written = animation.render(&outputs, settings, &|_| Ok(())).unwrap().swap_remove(0);
    let (size, gif, raw) = (animation.size(), gif.lock().unwrap().clone(), raw.lock().unwrap());
    let drawn =
        raw.chunks(4 * size.area()).map(|bytes| RgbaImage::from_raw(size.width, size.height, bytes.into()).unwrap());
    Rendered { gif, written, drawn: drawn.collect() }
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
        self.stored().into_iter().flat_map(|(picture, delay)| vec![picture; delay as usize / 4]).collect()
    }
}
