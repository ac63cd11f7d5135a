//! Renders many inputs to many outputs: settles every path first, then works on the inputs in parallel.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use spriteanim::{
    Animation, Card, Claims, Error, Extent, Files, Found, Gallery, Input, Output, Result, Settings, SheetOptions, View,
};

use crate::{
    destination::Destination,
    terminal::{self, Status, Terminal},
};

/// Inputs stay loaded between settling and rendering while their art is under this; the rest are loaded again.
const KEPT_BYTES: usize = 256 << 20;

/// One `render` of any number of inputs.
pub struct Batch {
    /// There may be none if there is a gallery.
    pub destinations: Vec<Destination>,
    pub gallery: Option<Gallery>,
    pub options: SheetOptions,
    pub view: View,
    pub board: bool,
    pub settings: Settings,
    pub force: bool,
}

/// The paths of one run, which `--watch` needs even if it fails.
#[derive(Default)]
pub struct Seen {
    /// What was read, missed or listed. A folder that `--recursive` searched stands for everything below it.
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
}

/// What one input will write.
struct InputPlan {
    notes: Vec<String>,
    jobs: Vec<(Vec<Output>, Extent)>,
    /// One for each job, if they were kept.
    animations: Option<Vec<Animation>>,
}

/// What came of one input.
#[derive(Default)]
struct InputResult {
    notes: Vec<String>,
    lines: Vec<String>,
    cards: Vec<Card>,
    errors: Vec<Error>,
}

impl Batch {
    /// A bad input does not stop the others, but a clash of paths stops everything.
    pub fn run(mut self, inputs: &[Found], terminal: &Terminal, seen: &mut Seen) -> Result<Status> {
        let plans = self.plan_all(inputs, &mut seen.inputs);
        let jobs = || plans.iter().flatten().flat_map(|plan| &plan.jobs);
        let outputs = jobs().flat_map(|(outputs, _)| outputs).filter_map(Output::path);
        seen.outputs.extend(outputs.chain(self.gallery.as_ref().map(Gallery::path)).map(PathBuf::from));
        if let Err(clash) = self.claim(inputs, &plans, &seen.inputs) {
            terminal.fail_each(plans.iter().filter_map(|plan| plan.as_ref().err()));
            return Err(clash);
        }

        let bar = terminal.progress(jobs().map(|(_, extent)| extent.range.len()).sum());
        let progress = |frames: usize| {
            bar.inc(frames as u64);
            Ok(())
        };
        let render = |(found, plan): (&Found, Result<InputPlan>)| {
            let outcome = plan.and_then(|plan| self.render(found, plan, &progress));
            outcome.unwrap_or_else(|error| InputResult { errors: vec![error], ..InputResult::default() })
        };
        let outcomes: Vec<InputResult> = inputs.par_iter().zip(plans).with_max_len(1).map(render).collect();
        drop(bar);

        let mut status = Status::Success;
        for (found, InputResult { notes, lines, cards, errors }) in inputs.iter().zip(outcomes) {
            terminal.say_choices(&found.path, &notes);
            for line in &lines {
                terminal.say(line);
            }
            status = status.max(terminal.fail_each(&errors));
            if let Some(gallery) = &mut self.gallery {
                gallery.add(&found.path, cards);
                for error in &errors {
                    gallery.add_failure(Some(&found.path), error);
                }
            }
        }
        if let Some(gallery) = &self.gallery {
            gallery.save()?;
            terminal.say(format_args!("wrote {}: {}", gallery.path().display(), gallery.summary()));
        }
        Ok(status)
    }

    fn plan_all(&self, inputs: &[Found], seen: &mut Vec<PathBuf>) -> Vec<Result<InputPlan>> {
        let kept = AtomicUsize::new(0);
        let plan = |found: &Found| {
            let files = Files::new();
            let mut plan = self.plan(found, &files).map_err(|error| error.in_file(&found.path));
            if let Ok(InputPlan { animations, .. }) = &mut plan {
                let bytes = animations.iter().flatten().next().map_or(0, Animation::art_bytes);
                animations.take_if(|_| kept.fetch_add(bytes, Ordering::Relaxed) > KEPT_BYTES);
            }
            (plan, files.paths())
        };
        let (plans, read): (Vec<_>, Vec<_>) = inputs.par_iter().with_max_len(1).map(plan).unzip();
        seen.extend(read.into_iter().flatten());
        plans
    }

    fn plan(&self, found: &Found, files: &Files) -> Result<InputPlan> {
        let input = Input::open(&found.path, &self.options, files)?;
        let mut jobs = Vec::new();
        let mut animations = Vec::new();
        for per_sequence in [false, true] {
            let destinations =
                || self.destinations.iter().filter(move |destination| destination.is_per_sequence() == per_sequence);
            let is_for_gallery = self.destinations.is_empty() && per_sequence != self.board;
            if !is_for_gallery && destinations().next().is_none() {
                continue;
            }
            let shown = if per_sequence {
                input.animations(&self.view)?
            } else if self.board {
                vec![input.board(&self.view)?]
            } else {
                vec![input.animation(&self.view)?]
            };
            for animation in shown {
                let outputs = destinations().map(|destination| destination.output(found, &animation));
                jobs.push((outputs.collect::<Result<_>>()?, animation.extent().clone()));
                animations.push(animation);
            }
        }
        Ok(InputPlan { notes: terminal::notes(&input), jobs, animations: Some(animations) })
    }

    fn claim(&self, inputs: &[Found], plans: &[Result<InputPlan>], read: &[PathBuf]) -> Result<()> {
        let mut claims = Claims::new(self.force);
        claims.protect(read.iter().cloned());
        for (found, plan) in inputs.iter().zip(plans) {
            for (outputs, extent) in plan.iter().flat_map(|plan| &plan.jobs) {
                for output in outputs {
                    claims.claim(output, extent).map_err(|error| error.in_file(&found.path))?;
                }
            }
        }
        match &self.gallery {
            Some(gallery) => claims.claim_report(gallery.path(), &["html", "htm"]),
            None => Ok(()),
        }
    }

    fn render(
        &self,
        found: &Found,
        plan: InputPlan,
        progress: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<InputResult> {
        let animations = match plan.animations {
            Some(animations) => animations,
            None => self.plan(found, &Files::new())?.animations.unwrap_or_default(),
        };
        if !animations.iter().map(Animation::extent).eq(plan.jobs.iter().map(|(_, extent)| extent)) {
            return Err(Error::new("this changed during the run").in_file(&found.path));
        }
        let render = |(animation, (outputs, _)): (&Animation, &(Vec<Output>, Extent))| match &self.gallery {
            Some(gallery) => {
                gallery.render(animation, outputs, self.settings, progress).map(|(written, card)| (written, Some(card)))
            }
            None => animation.render(outputs, self.settings, progress).map(|written| (written, None)),
        };
        let results: Vec<Result<_>> = animations.par_iter().zip(&plan.jobs).with_max_len(1).map(render).collect();

        let mut outcome = InputResult { notes: plan.notes, ..InputResult::default() };
        for (result, (outputs, _)) in results.into_iter().zip(&plan.jobs) {
            match result {
                Ok((written, card)) => {
                    outcome.cards.extend(card);
                    outcome.lines.extend(outputs.iter().zip(written).map(|(output, written)| {
                        format!("wrote {}: {written}", output.path().unwrap_or(Path::new("standard output")).display())
                    }));
                }
                Err(error)
                    if error.kind() == spriteanim::ErrorKind::Io(std::io::ErrorKind::BrokenPipe)
                        && outputs.len() > 1 =>
                {
                    outcome.errors.push(Error::new("a pipe was closed early, so the other outputs were not written"));
                }
                Err(error) => outcome.errors.push(error.in_file(&found.path)),
            }
        }
        // One bad cell, or a missing ffmpeg, fails each sequence in the same words.
        outcome.errors.dedup_by_key(|error| error.diagnostics().first().map(|first| first.message().to_owned()));
        Ok(outcome)
    }
}
