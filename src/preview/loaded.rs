//! One good load of an input, ready to give any of its frames.

use std::{
    fs::File,
    io::Seek,
    sync::{Arc, Mutex},
};

use rayon::ThreadPool;
use serde_json_lenient::{Value, json};

use super::{
    clips::{PreviewClip, clips_of},
    download::{DownloadOptions, zoom_of},
    packet::{FrameDetail, frame_packet},
    state::SharedState,
};
use crate::{
    base::{Error, Files, Result},
    output::{Format, Output, safe},
    pipeline::{Animation, Input, View, Written},
    project::Found,
    sheet::Sheet,
};

/// An input as it was at one save. Requests name its clips by their index.
pub(super) struct LoadedInput {
    pub found: Found,
    pub input: Input,
    /// Never empty.
    clips: Vec<PreviewClip>,
    /// The zoom that the user asked for.
    zoom: Option<f64>,
    /// The threads that draw frames.
    pool: Arc<ThreadPool>,
}

/// A pool apart from the caller's, whose own thread may be one of its workers and is busy waiting for saves.
pub(super) fn new_pool(threads: usize) -> Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::new)
}

impl LoadedInput {
    pub fn new(found: &Found, state: &SharedState, files: &Files) -> Result<Self> {
        let setup = &state.setup;
        let input = found.open(&setup.options, files)?;
        // The page shrinks the picture itself, so that clicks and boxes still meet the pixels that were drawn.
        let clips = clips_of(&input, &View { resize: None, ..setup.view.clone() })?;
        Ok(Self { found: found.clone(), input, clips, zoom: zoom_of(&setup.view), pool: state.pool.clone() })
    }

    /// The `Loaded` of page/api.js.
    pub fn describe(&self, revision: u64) -> Value {
        let scene = self.clips[0].animation.scene();
        json!({
            "revision": revision,
            "zoom": self.zoom,
            "spriteNames": scene.map(|scene| Value::from_iter(scene.sprite_names())),
            "clips": Value::from_iter(self.clips.iter().map(PreviewClip::describe)),
        })
    }

    pub fn animation(&self, clip: usize) -> Result<&Animation> {
        Ok(&self.clip(clip)?.animation)
    }

    /// A frame, as a packet for the page.
    pub fn frame(&self, clip: usize, frame: usize, detail: FrameDetail) -> Result<Vec<u8>> {
        self.clip(clip)?.with_player(&self.pool, |player| frame_packet(player, frame, detail))
    }

    /// The names of the sprites that draw on a pixel, topmost first.
    pub fn sprites_at(&self, clip: usize, frame: usize, x: u32, y: u32) -> Result<Vec<String>> {
        self.clip(clip)?.with_player(&self.pool, |player| player.sprites_at(frame, x, y))
    }

    /// What `render` would write, in a file that has no name. It gives up when `check_wanted` fails.
    pub fn download(
        &self,
        clip: usize,
        format: Format,
        options: &DownloadOptions,
        check_wanted: impl Fn() -> Result<()> + Sync,
    ) -> Result<(File, Written)> {
        let clip = self.clip(clip)?;
        let view = options.applied_to(&clip.view);
        let mut file = tempfile::tempfile()?;
        let output = Output::stream(Arc::new(Mutex::new(file.try_clone()?)), format)?;
        // Threads of its own, and one fewer, so that frames are still drawn meanwhile.
        let threads = (self.pool.current_num_threads() - 1).max(1);
        let mut written = new_pool(threads)?.install(|| {
            let animation = match (&self.input, &clip.sequence) {
                (Input::Sheet(sheet, _), Some(sequence)) => Animation::of_sequence(sheet, sequence, &view)?,
                _ => self.input.animation(&view)?,
            };
            animation.render(&[output], options.settings(), &|_| check_wanted()).map_err(|error| options.explain(error))
        })?;
        file.rewind()?;
        Ok((file, written.swap_remove(0)))
    }

    /// The name of a downloaded file, without its extension.
    pub fn download_stem(&self, clip: usize) -> Result<String> {
        let sequence = self.animation(clip)?.name();
        let stem = Input::stem(&self.found.path).display().to_string();
        let is_whole = sequence == Sheet::DEFAULT_SEQUENCE || sequence == stem;
        Ok(safe(&if is_whole { stem } else { format!("{stem}-{sequence}") }))
    }

    pub fn clip(&self, clip: usize) -> Result<&PreviewClip> {
        self.clips.get(clip).ok_or_else(|| Error::new(format!("there is no sequence {clip}")))
    }
}
