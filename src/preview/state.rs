//! What the loads hand to the server: the last good one, and the error of a later one.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

use serde_json::{Value, json};

use super::show::Show;
use crate::base::{Error, lock};

/// A request for news is answered after this long anyway, which frees the thread of a page that was closed.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(super) struct State {
    pub input: PathBuf,
    latest: Mutex<Latest>,
    news: Condvar,
}

#[derive(Clone, Default)]
struct Latest {
    /// How many loads there have been.
    revision: u64,
    /// The last good load, with its revision.
    good: Option<(u64, Arc<Show>)>,
    error: Option<String>,
}

impl State {
    pub fn new(input: &Path) -> Self {
        Self { input: input.into(), latest: Mutex::default(), news: Condvar::new() }
    }

    pub fn publish(&self, load: Result<Show, &Error>) {
        let mut latest = lock(&self.latest);
        latest.revision += 1;
        latest.error = load.as_ref().err().map(|error| error.to_text(false));
        if let Ok(show) = load {
            latest.good = Some((latest.revision, Arc::new(show)));
        }
        self.news.notify_all();
    }

    /// The last good load, if it is still the one of this revision.
    pub fn show(&self, revision: u64) -> Option<Arc<Show>> {
        lock(&self.latest).good.clone().filter(|(current, _)| *current == revision).map(|(_, show)| show)
    }

    /// Waits for a revision other than `known`, and describes it.
    pub fn after(&self, known: u64) -> Value {
        let waited = self.news.wait_timeout_while(lock(&self.latest), LONGEST_WAIT, |latest| latest.revision == known);
        let Latest { revision, good, error } = waited.unwrap_or_else(PoisonError::into_inner).0.clone();
        let show = good.map(|(revision, show)| show.describe(revision));
        json!({ "revision": revision, "input": self.input.to_string_lossy(), "error": error, "show": show })
    }
}
