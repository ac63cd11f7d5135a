//! Loads one input, and again on every save.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use super::{PreviewEvent, Watcher, loaded::LoadedInput, state::SharedState, watcher::WatchWaker};
use crate::{
    base::{Files, Result},
    project::Found,
};

/// A failed load is not reported for this long, in case the file was only half written.
const ERROR_DELAY: Duration = Duration::from_millis(100);

/// A thread that publishes the loads of one entry, until this is dropped.
pub(super) struct EntryLoader {
    is_stopped: Arc<AtomicBool>,
    waker: WatchWaker,
}

impl EntryLoader {
    pub fn start(state: Arc<SharedState>, entry: usize, found: Found) -> Result<Self> {
        let watcher = Watcher::new()?;
        let is_stopped = Arc::new(AtomicBool::new(false));
        let loader = Self { is_stopped: is_stopped.clone(), waker: watcher.waker() };
        thread::Builder::new().spawn(move || {
            if let Err(error) = follow_saves(&state, entry, &found, watcher, &is_stopped) {
                state.send(PreviewEvent::Stopped(error));
            }
        })?;
        Ok(loader)
    }
}

impl Drop for EntryLoader {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        self.waker.wake();
    }
}

fn follow_saves(
    state: &SharedState,
    entry: usize,
    found: &Found,
    mut watcher: Watcher,
    is_stopped: &AtomicBool,
) -> Result<()> {
    let is_wanted = || !is_stopped.load(Ordering::SeqCst);
    let mut has_loaded = false;
    loop {
        let files = Files::new();
        // Asked once its turn has come, since someone who runs down the list leaves many loads waiting.
        let load = state.pool.install(|| is_wanted().then(|| LoadedInput::new(found, state, &files)));
        let Some(load) = load.filter(|_| is_wanted()) else { return Ok(()) };
        watcher.follow(files.paths().into_iter().chain([found.path.clone()]), |_| false)?;
        match load.map_err(|error| error.in_file(&found.path)) {
            Ok(loaded) => {
                let loaded = Arc::new(loaded);
                state.publish_load(entry, Ok(loaded.clone()));
                state.send(PreviewEvent::Loaded { loaded, is_reload: has_loaded });
                has_loaded = true;
            }
            Err(_) if watcher.changes_within(ERROR_DELAY)? => continue,
            Err(error) => {
                state.publish_load(entry, Err(&error));
                state.send(PreviewEvent::Failed(error));
            }
        }
        watcher.wait()?;
    }
}
