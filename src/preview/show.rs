//! One good load of the input, ready to give any of its frames.

use std::{
    fs::File,
    io::Seek,
    sync::{Arc, Mutex},
};

use rayon::ThreadPool;
use serde_json::{Value, json};

use super::packet::{self, Detail};
use crate::{
    base::{Error, Result, lock},
    encode::Settings,
    output::{Format, Output},
    pipeline::{Animation, Input, Player, View},
};

pub(super) struct Show {
    clips: Vec<Clip>,
    /// The zoom that the user asked for.
    zoom: Option<u32>,
    pool: Arc<ThreadPool>,
}

/// A scene, or one sequence of a sheet.
struct Clip {
    name: String,
    animation: Animation,
    /// Made when first needed: a sheet may have hundreds of sequences.
    player: Mutex<Option<Player>>,
}

/// A pool apart from the caller's, whose own thread may be one of its workers and is busy waiting for saves.
pub(super) fn pool(threads: usize) -> Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::new)
}

impl Show {
    pub fn new(input: &Input, view: &View, pool: Arc<ThreadPool>) -> Result<Self> {
        let mut clips = Vec::new();
        for animation in input.animations(view)? {
            // Playing a scene through finds any limit that it outgrows, and leaves bookmarks that make seeks quick.
            let mut player = animation.scene().map(|_| animation.player()).transpose()?;
            if let Some(player) = &mut player {
                player.seek(animation.extent().range.end - 1)?;
            }
            clips.push(Clip { name: animation.name().into(), animation, player: player.into() });
        }
        // Cells that are in no sequence would otherwise go unseen. One that is broken must not hide the sequences.
        if let Some(Ok(animation)) = (clips.len() != 1).then(|| input.animation(view)) {
            clips.push(Clip { name: "all cells".into(), animation, player: Mutex::default() });
        }
        Ok(Self { clips, zoom: view.zoom, pool })
    }

    /// The `Show` of page/api.js.
    pub fn describe(&self, revision: u64) -> Value {
        let scene = self.clips.first().and_then(|clip| clip.animation.scene());
        json!({
            "revision": revision,
            "zoom": self.zoom,
            "roles": scene.map(|scene| Value::from_iter(scene.sprite_names())),
            "clips": Value::from_iter(self.clips.iter().map(Clip::describe)),
        })
    }

    pub fn animation(&self, clip: usize) -> Result<&Animation> {
        Ok(&self.clip(clip)?.animation)
    }

    pub fn frame(&self, clip: usize, frame: usize, detail: Detail) -> Result<Vec<u8>> {
        let Clip { animation, player, .. } = self.clip(clip)?;
        // Locked outside the pool, where a worker that held it could take up a job that wants it too.
        let mut player = lock(player);
        let player = match &mut *player {
            Some(player) => player,
            none => none.insert(self.pool.install(|| animation.player())?),
        };
        self.pool.install(|| packet::of(player, frame, detail))
    }

    /// What `render` would write, in a file that has no name. It gives up when `is_wanted` fails.
    pub fn download(&self, clip: usize, format: Format, is_wanted: impl Fn() -> Result<()> + Sync) -> Result<File> {
        let (animation, mut file) = (self.animation(clip)?, tempfile::tempfile()?);
        let output = Output::stream(Arc::new(Mutex::new(file.try_clone()?)), format)?;
        // Threads of its own, and one fewer, so that frames are still drawn meanwhile.
        let pool = pool(self.pool.current_num_threads().max(2) - 1)?;
        pool.install(|| animation.render(&[output], Settings::default(), &|_| is_wanted()))?;
        file.rewind()?;
        Ok(file)
    }

    fn clip(&self, clip: usize) -> Result<&Clip> {
        self.clips.get(clip).ok_or_else(|| Error::new(format!("there is no sequence {clip}")))
    }
}

impl Clip {
    fn describe(&self) -> Value {
        let Self { name, animation, .. } = self;
        let (range, size, zoom) = (&animation.extent().range, animation.size(), animation.zoom());
        let starts = || Value::from_iter(range.clone().map(|frame| animation.start_of(frame).millis()));
        json!({
            "name": name,
            "width": size.width / zoom,
            "height": size.height / zoom,
            "first": range.start,
            "last": range.end - 1,
            "duration": animation.duration().millis(),
            "starts": animation.scene().is_none().then(starts),
        })
    }
}
