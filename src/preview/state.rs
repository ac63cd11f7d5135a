//! What the threads that search and load hand to the server.
//!
//! The page names an entry by a number, which stands for one path for as long as the server runs. Each change has a
//! revision, which no other change has.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Condvar, Mutex, PoisonError, mpsc::Sender},
    time::{Duration, UNIX_EPOCH},
};

use rayon::ThreadPool;
use serde_json_lenient::{Value, json};

use super::{PreviewEvent, PreviewSetup, catalog::Catalog, loaded::LoadedInput, loader::EntryLoader};
use crate::{
    base::{Error, Result, lock},
    pipeline::Input,
    project::{Found, without_dot},
};

/// A page that waits for the next load is answered after this long anyway, which frees its thread if it was closed.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// How many entries stay loaded. A browser has six connections, so no more of its pages can wait for saves at once.
const MOST_OPEN: usize = 6;

/// All that the threads of one preview share.
pub(super) struct SharedState {
    pub setup: PreviewSetup,
    /// The threads that load inputs and draw frames.
    pub pool: Arc<ThreadPool>,
    events: Sender<PreviewEvent>,
    entries: Mutex<EntryTable>,
    /// Signalled after each change to `entries`.
    changed: Condvar,
}

/// What may be shown, and what is loaded.
#[derive(Default)]
struct EntryTable {
    /// That of the latest change.
    revision: u64,
    /// The latest catalog's, or 0 before the first.
    catalog_revision: u64,
    is_listed: bool,
    /// The latest catalog's entries, each with its number.
    current: Vec<(usize, Found)>,
    /// The number of each path that any catalog has had.
    numbers: HashMap<PathBuf, usize>,
    /// At most [`MOST_OPEN`] of `current`, ending with the one that was asked for last.
    open: Vec<OpenEntry>,
}

/// An entry whose saves are followed.
struct OpenEntry {
    number: usize,
    /// That of its latest load, or 0 before the first.
    revision: u64,
    /// The last load that went well, with its own revision.
    last_good: Option<(u64, Arc<LoadedInput>)>,
    /// Why the latest load failed, if it did.
    error: Option<String>,
    _loader: EntryLoader,
}

impl SharedState {
    pub fn new(setup: PreviewSetup, pool: ThreadPool, events: Sender<PreviewEvent>) -> Self {
        Self { setup, pool: Arc::new(pool), events, entries: Mutex::default(), changed: Condvar::new() }
    }

    /// Passes an event to whoever runs the preview, if they still do.
    pub fn send(&self, event: PreviewEvent) {
        let _ = self.events.send(event);
    }

    /// Replaces what may be shown, and starts to load the path that the user gave, if it is an input.
    pub fn publish_catalog(self: &Arc<Self>, catalog: &Catalog) -> Result<()> {
        let mut table = lock(&self.entries);
        table.replace(catalog);
        self.changed.notify_all();
        match table.entry(None).cloned() {
            Some((number, found)) => self.open(&mut table, number, found),
            None => Ok(()),
        }
    }

    /// Records a load, and wakes the requests that wait for one.
    pub fn publish_load(&self, number: usize, load: Result<Arc<LoadedInput>, &Error>) {
        let mut table = lock(&self.entries);
        let revision = table.next_revision();
        let Some(entry) = table.open.iter_mut().find(|entry| entry.number == number) else { return };
        entry.revision = revision;
        match load {
            Ok(loaded) => {
                entry.last_good = Some((revision, loaded));
                entry.error = None;
            }
            Err(error) => entry.error = Some(error.to_text(false)),
        }
        self.changed.notify_all();
    }

    /// The last good load of an open entry, if one has this revision.
    pub fn loaded(&self, revision: u64) -> Option<Arc<LoadedInput>> {
        let table = lock(&self.entries);
        let mut loads = table.open.iter().filter_map(|entry| entry.last_good.as_ref());
        loads.find(|(good_revision, _)| *good_revision == revision).map(|(_, loaded)| loaded.clone())
    }

    /// The `Entry` of page/api.js for each that is listed.
    pub fn describe_entries(&self) -> Value {
        let table = lock(&self.entries);
        let folder = without_dot(&self.setup.path);
        let mut entries = Vec::new();
        for (number, found) in table.current.iter().filter(|_| table.is_listed) {
            let name = if found.is_named {
                format!("{}/", Input::stem(&found.path).display())
            } else {
                let below = found.path.strip_prefix(folder).unwrap_or(&found.path);
                below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
            };
            entries.push(json!({ "number": number, "name": name, "isFolder": found.is_named }));
        }
        entries.into()
    }

    /// Opens an entry, waits until it or the catalog is not the `known` revision, and gives the `State` of page/api.js.
    ///
    /// If the wait ends with nothing new, the state has the `known` revision, and the page asks again.
    pub fn describe_next(self: &Arc<Self>, known: u64, chosen: Option<usize>) -> Result<Value> {
        let waited = self.changed.wait_while(lock(&self.entries), |table| table.catalog_revision == 0);
        let mut table = waited.unwrap_or_else(PoisonError::into_inner);
        let entry = table.entry(chosen).cloned();
        let number = entry.as_ref().map(|(number, _)| *number);
        if let Some((number, found)) = &entry {
            self.open(&mut table, *number, found.clone())?;
        }

        let is_closed = |table: &EntryTable| number.is_some() && table.open_entry(number).is_none();
        let is_old = |table: &mut EntryTable| !is_closed(table) && table.revision_of(number).unwrap_or(known) == known;
        let waited = self.changed.wait_timeout_while(table, LONGEST_WAIT, is_old);
        let table = waited.unwrap_or_else(PoisonError::into_inner).0;
        // The folder itself may have become an input meanwhile.
        let is_same_entry = table.entry(chosen).map(|(number, _)| *number) == number;
        let revision = table.revision_of(number).filter(|_| is_same_entry).unwrap_or(known);
        let listing = table.is_listed.then_some(table.catalog_revision);
        let open = table.open_entry(number);
        let error = open.and_then(|open| open.error.clone());
        let last_good = open.and_then(|open| open.last_good.clone());
        drop(table);

        Ok(json!({
            "revision": revision,
            "root": self.setup.path.to_string_lossy(),
            "listing": listing,
            "entry": number,
            "input": entry.as_ref().map_or(&self.setup.path, |(_, found)| &found.path).to_string_lossy(),
            "error": error,
            "loaded": last_good.map(|(revision, loaded)| loaded.describe(revision)),
        }))
    }

    /// Makes an entry the last that was asked for. If that loads it, the one that was asked for longest ago may close.
    fn open(self: &Arc<Self>, table: &mut EntryTable, number: usize, found: Found) -> Result<()> {
        if let Some(place) = table.open.iter().position(|entry| entry.number == number) {
            table.open[place..].rotate_left(1);
            return Ok(());
        }
        let loader = EntryLoader::start(self.clone(), number, found)?;
        table.open.push(OpenEntry { number, revision: 0, last_good: None, error: None, _loader: loader });
        if table.open.len() > MOST_OPEN {
            table.open.remove(0);
            self.changed.notify_all();
        }
        Ok(())
    }
}

impl EntryTable {
    /// Numbers the entries of a new catalog, and closes those that it lacks.
    fn replace(&mut self, catalog: &Catalog) {
        self.catalog_revision = self.next_revision();
        self.is_listed = catalog.is_listed;
        self.current.clear();
        for found in &catalog.entries {
            let unused = self.numbers.len();
            let number = *self.numbers.entry(found.path.clone()).or_insert(unused);
            self.current.push((number, found.clone()));
        }
        self.open.retain(|entry| self.current.iter().any(|(number, _)| *number == entry.number));
    }

    /// The entry with this number; without one, the path that the user gave, if it is an input.
    fn entry(&self, chosen: Option<usize>) -> Option<&(usize, Found)> {
        match chosen {
            Some(chosen) => self.current.iter().find(|(number, _)| *number == chosen),
            None => self.current.first().filter(|(_, found)| found.is_named),
        }
    }

    fn open_entry(&self, number: Option<usize>) -> Option<&OpenEntry> {
        self.open.iter().find(|entry| Some(entry.number) == number)
    }

    /// The latest change that a page which shows this entry, or none, would see. `None` until the entry has loaded.
    fn revision_of(&self, number: Option<usize>) -> Option<u64> {
        if number.is_none() {
            return Some(self.catalog_revision);
        }
        let entry = self.open_entry(number).filter(|entry| entry.revision != 0)?;
        Some(entry.revision.max(self.catalog_revision))
    }

    /// The time in milliseconds, so that a page never mistakes a change in a restarted server for one that it has seen.
    fn next_revision(&mut self) -> u64 {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        self.revision = now.max(self.revision + 1);
        self.revision
    }
}
