//! Fills in the fields of output paths so that no two outputs clash.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::Destination;
use crate::{
    base::{Note, NoteKind, Result},
    output::{Claims, Extent, Output},
    project::Found,
};

/// One animation of an input, and where it goes.
pub struct RenderJob {
    pub sequence: String,
    pub extent: Extent,
    /// Whether it goes to the destinations that have `{sequence}`, or to the others.
    pub is_per_sequence: bool,
    /// Empty until they are claimed.
    pub outputs: Vec<Output>,
}

/// Claims the outputs of a run, input by input. The first to want a name keeps it.
pub struct OutputNamer<'a> {
    destinations: &'a [Destination],
    pub claims: Claims,
    /// The last number that was tried in place of each taken path, so that namesakes do not each count from 2.
    last_numbers: HashMap<PathBuf, usize>,
}

impl<'a> OutputNamer<'a> {
    pub fn new(destinations: &'a [Destination], claims: Claims) -> Self {
        Self { destinations, claims, last_numbers: HashMap::new() }
    }

    /// Claims the outputs of one input's jobs. It gives a note for each name that had to change.
    ///
    /// `hero.json` after `hero.ase` becomes `hero-json`, and `run` after `Run` becomes `run-2`.
    pub fn claim(&mut self, found: &Found, jobs: &mut [RenderJob]) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        let renamed = self.with_free_stem(found, jobs);
        if renamed.stem != found.stem {
            let name = renamed.stem.file_name().unwrap_or_default().display();
            let message = format!("its name is taken, so its outputs are called `{name}`");
            notes.push(Note::new(NoteKind::Guessed, message).in_file(&found.path));
        }
        for job in jobs {
            let name = self.free_sequence_name(&renamed, job);
            if name != job.sequence {
                let message = format!("the name `{}` is taken, so that sequence is written as `{name}`", job.sequence);
                notes.push(Note::new(NoteKind::Guessed, message).in_file(&found.path));
            }
            for destination in self.destinations_of(job) {
                let output = destination.output(&renamed, &name);
                self.claims.claim(&output, &job.extent)?;
                job.outputs.push(output);
            }
        }
        Ok(notes)
    }

    /// Gives an input one stem for all its outputs, so that they stay together.
    fn with_free_stem(&mut self, found: &Found, jobs: &[RenderJob]) -> Found {
        let mut renamed = found.clone();
        let Some(taken) = self.taken_by_stem(found, jobs) else { return renamed };
        let name = found.stem.file_name().unwrap_or_default().to_string_lossy();
        let mut extension = found.path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        loop {
            let ending = extension.take().unwrap_or_else(|| self.next_number(&taken));
            renamed.stem.set_file_name(with_ending(&name, &ending));
            if self.taken_by_stem(&renamed, jobs).is_none() {
                return renamed;
            }
        }
    }

    fn free_sequence_name(&mut self, found: &Found, job: &RenderJob) -> String {
        let Some(taken) = self.taken_path(found, job, &job.sequence, Destination::is_per_sequence) else {
            return job.sequence.clone();
        };
        loop {
            let name = with_ending(&job.sequence, &self.next_number(&taken));
            if self.taken_path(found, job, &name, Destination::is_per_sequence).is_none() {
                return name;
            }
        }
    }

    fn next_number(&mut self, taken: &Path) -> String {
        let number = self.last_numbers.entry(taken.into()).or_insert(1);
        *number += 1;
        number.to_string()
    }

    /// The first path that is taken, of those that depend on an input's stem.
    fn taken_by_stem(&mut self, found: &Found, jobs: &[RenderJob]) -> Option<PathBuf> {
        jobs.iter().find_map(|job| self.taken_path(found, job, &job.sequence, Destination::is_per_input))
    }

    /// The first path that is taken, among the destinations that a new name would change. A clash in the others is the
    /// user's to settle.
    fn taken_path(
        &mut self,
        found: &Found,
        job: &RenderJob,
        sequence: &str,
        would_change: fn(&Destination) -> bool,
    ) -> Option<PathBuf> {
        // In a search, a project's own `intro.gif` would otherwise be its own output.
        let avoids_inputs = !found.is_named;
        for destination in self.destinations_of(job).filter(|destination| would_change(destination)) {
            let output = destination.output(found, sequence);
            if self.claims.is_taken(&output, &job.extent, avoids_inputs) {
                return output.path().map(PathBuf::from);
            }
        }
        None
    }

    fn destinations_of(&self, job: &RenderJob) -> impl Iterator<Item = &'a Destination> + use<'a> {
        let is_per_sequence = job.is_per_sequence;
        self.destinations.iter().filter(move |destination| destination.is_per_sequence() == is_per_sequence)
    }
}

/// `run-2`. A long name is shortened first, so that the ending survives the limit on a name's length.
fn with_ending(name: &str, ending: &str) -> String {
    const KEPT_BYTES: usize = 96;
    format!("{}-{ending}", &name[..name.floor_char_boundary(KEPT_BYTES)])
}
