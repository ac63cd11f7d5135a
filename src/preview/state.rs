//! What the thread that loads hands to the server: the last good load, and the error of a later one.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::{Duration, UNIX_EPOCH},
};

use serde_json::{Value, json};

use super::loaded::LoadedInput;
use crate::base::{Error, lock};

/// A page that waits for the next load is answered after this long anyway, which frees its thread if it was closed.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// The latest load of one input, shared by the thread that loads it and those that answer requests.
pub(super) struct SharedState {
    /// The input's path, as the user gave it.
    pub input: PathBuf,
    latest: Mutex<LatestLoad>,
    /// Signalled after each load.
    changed: Condvar,
}

/// How the latest load went.
#[derive(Clone, Default)]
struct LatestLoad {
    /// The number that names it, or 0 before the first load. See [`next_revision`].
    revision: u64,
    /// The last load that went well, with its own revision.
    last_good: Option<(u64, Arc<LoadedInput>)>,
    /// Why the latest load failed, if it did.
    error: Option<String>,
}

impl SharedState {
    pub fn new(input: &Path) -> Self {
        Self { input: input.into(), latest: Mutex::default(), changed: Condvar::new() }
    }

    /// Records a load, and wakes the requests that wait for one.
    pub fn publish(&self, load: Result<LoadedInput, &Error>) {
        let mut latest = lock(&self.latest);
        latest.revision = next_revision(latest.revision);
        match load {
            Ok(loaded) => {
                latest.last_good = Some((latest.revision, Arc::new(loaded)));
                latest.error = None;
            }
            Err(error) => latest.error = Some(error.to_text(false)),
        }
        self.changed.notify_all();
    }

    /// The last good load, if it has this revision.
    pub fn loaded(&self, revision: u64) -> Option<Arc<LoadedInput>> {
        let (good_revision, loaded) = lock(&self.latest).last_good.clone()?;
        (good_revision == revision).then_some(loaded)
    }

    /// Waits for a load other than the `known` revision, and describes it as the `State` of page/api.js.
    pub fn describe_next(&self, known: u64) -> Value {
        let is_old = |latest: &mut LatestLoad| latest.revision == known || latest.revision == 0;
        let waited = self.changed.wait_timeout_while(lock(&self.latest), LONGEST_WAIT, is_old);
        let latest = waited.unwrap_or_else(PoisonError::into_inner).0.clone();
        json!({
            "revision": latest.revision,
            "input": self.input.to_string_lossy(),
            "error": latest.error,
            "loaded": latest.last_good.map(|(revision, loaded)| loaded.describe(revision)),
        })
    }
}

/// The time in milliseconds, so that a page never mistakes the load of a restarted server for one that it has seen.
fn next_revision(previous: u64) -> u64 {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
    now.max(previous + 1)
}
