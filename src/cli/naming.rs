//! Fills in the fields of output paths so that no two outputs clash.

use std::{collections::HashMap, path::PathBuf};

use spriteanim::{
    Extent, Output, Result,
    app::{Claims, Found},
};

use crate::destination::Destination;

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
    /// The last number that was put after each name, so that a thousand namesakes do not each count from 2.
    last_numbers: HashMap<PathBuf, usize>,
}

impl<'a> OutputNamer<'a> {
    pub fn new(destinations: &'a [Destination], claims: Claims) -> Self {
        Self { destinations, claims, last_numbers: HashMap::new() }
    }

    /// Claims the outputs of one input's jobs. It gives a note for each name that had to change.
    ///
    /// `hero.json` after `hero.ase` becomes `hero-json`, and `run` after `Run` becomes `run-2`.
    pub fn claim(&mut self, found: &Found, jobs: &mut [RenderJob]) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let stem = self.free_stem(found, jobs)?;
        if stem != found.stem {
            let name = stem.file_name().unwrap_or_default().display();
            notes.push(format!("its name is taken, so its outputs are called `{name}`"));
        }
        let renamed = Found { stem, ..found.clone() };
        for job in jobs {
            let mut name = job.sequence.clone();
            let mut number = 1;
            while self.is_taken(&renamed, job, &name, Destination::is_per_sequence)? {
                number += 1;
                name = numbered(&job.sequence, &number.to_string());
            }
            if name != job.sequence {
                notes.push(format!("the name `{}` is taken, so that sequence is written as `{name}`", job.sequence));
            }
            for destination in self.destinations_of(job) {
                let output = destination.output(&renamed, &name)?;
                self.claims.claim(&output, &job.extent)?;
                job.outputs.push(output);
            }
        }
        Ok(notes)
    }

    /// One stem for all of an input's outputs, so that they stay together.
    fn free_stem(&mut self, found: &Found, jobs: &[RenderJob]) -> Result<PathBuf> {
        let name = found.stem.file_name().unwrap_or_default().to_string_lossy();
        let mut extension = found.path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let mut candidate = found.clone();
        while self.is_any_taken(&candidate, jobs)? {
            let ending = extension.take().unwrap_or_else(|| {
                let number = self.last_numbers.entry(name.as_ref().into()).or_insert(1);
                *number += 1;
                number.to_string()
            });
            candidate.stem.set_file_name(numbered(&name, &ending));
        }
        Ok(candidate.stem)
    }

    fn is_any_taken(&mut self, found: &Found, jobs: &[RenderJob]) -> Result<bool> {
        for job in jobs {
            if self.is_taken(found, job, &job.sequence, Destination::is_per_input)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Looks only at the destinations that a new name would change. A clash in the others is the user's to settle.
    fn is_taken(
        &mut self,
        found: &Found,
        job: &RenderJob,
        sequence: &str,
        varies: fn(&Destination) -> bool,
    ) -> Result<bool> {
        for destination in self.destinations_of(job).filter(|destination| varies(destination)) {
            let output = destination.output(found, sequence)?;
            // In a search, a project's own `intro.gif` would otherwise be its own output.
            let avoids_inputs = !found.is_named;
            if self.claims.is_taken(&output, &job.extent, avoids_inputs) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn destinations_of(&self, job: &RenderJob) -> impl Iterator<Item = &'a Destination> + use<'a> {
        let is_per_sequence = job.is_per_sequence;
        self.destinations.iter().filter(move |destination| destination.is_per_sequence() == is_per_sequence)
    }
}

/// `run-2`. A long name is cut first, or the ending would be what a path cuts off.
fn numbered(name: &str, ending: &str) -> String {
    const KEPT_BYTES: usize = 96;
    format!("{}-{ending}", &name[..name.floor_char_boundary(KEPT_BYTES)])
}
