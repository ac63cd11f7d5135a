//! Renders many inputs to many outputs: settles every path first, then works on the inputs in parallel.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use spriteanim::{
    Animation, Claims, Extent, Files, Found, Input, Names, Output, Result, Settings, SheetOptions, Template, View,
    Written,
};

use crate::terminal::{self, Status, Terminal};

/// Inputs stay loaded between settling and rendering while their art is under this; the rest are loaded again.
const KEPT_BYTES: usize = 256 << 20;

pub enum Destination {
    Path(Template),
    Stream(Output),
}

impl Destination {
    /// Whether an earlier run wrote this file here.
    pub fn wrote(&self, path: &Path) -> bool {
        matches!(self, Self::Path(template) if template.wrote(path))
    }

    fn is_per_sequence(&self) -> bool {
        matches!(self, Self::Path(template) if template.is_per_sequence())
    }
}

pub struct Batch {
    pub destinations: Vec<Destination>,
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
struct Plan {
    choices: Vec<String>,
    jobs: Vec<(Vec<Output>, Extent)>,
    /// One for each job, if they were kept.
    animations: Option<Vec<Animation>>,
}

impl Batch {
    /// A bad input does not stop the others, but a clash of paths stops everything.
    pub fn run(&self, inputs: &[Found], terminal: &Terminal, seen: &mut Seen) -> Result<Status> {
        let kept = AtomicUsize::new(0);
        let plan = |found| {
            let files = Files::new();
            let mut plan = self.plan(found, &files);
            if let Ok(Plan { animations, .. }) = &mut plan {
                let bytes = animations.iter().flatten().next().map_or(0, Animation::art_bytes);
                animations.take_if(|_| kept.fetch_add(bytes, Ordering::Relaxed) > KEPT_BYTES);
            }
            (plan, files.paths())
        };
        let (plans, read): (Vec<Result<Plan>>, Vec<_>) = inputs.par_iter().map(plan).unzip();
        seen.inputs.extend(read.into_iter().flatten());

        let mut claims = Claims::new(self.force);
        claims.protect(seen.inputs.iter().cloned());
        let jobs = || plans.iter().flatten().flat_map(|plan| &plan.jobs);
        seen.outputs.extend(jobs().flat_map(|(outputs, _)| outputs).filter_map(Output::path).map(PathBuf::from));
        jobs().try_for_each(|(outputs, extent)| outputs.iter().try_for_each(|output| claims.claim(output, extent)))?;

        let bar = terminal.progress(jobs().map(|(_, extent)| extent.range.len()).sum());
        let render = |(found, plan): (&Found, Result<Plan>)| {
            let mut lines = Vec::new();
            let result = plan.and_then(|plan| self.render(found, plan, &|frames| bar.inc(frames as u64), &mut lines));
            (lines, result.map_err(|error| error.in_file(&found.path)))
        };
        let results: Vec<(Vec<String>, Result<()>)> =
            inputs.par_iter().zip(plans).with_max_len(1).map(render).collect();
        drop(bar);

        let mut status = Status::Success;
        for (lines, result) in results {
            lines.iter().for_each(|line| terminal.say(line));
            status = result.err().map_or(status, |error| terminal.fail(&error).max(status));
        }
        Ok(status)
    }

    fn plan(&self, found: &Found, files: &Files) -> Result<Plan> {
        let input = Input::open(&found.path, &self.options, files)?;
        let (mut jobs, mut animations) = (Vec::new(), Vec::new());
        for per_sequence in [false, true] {
            let destinations =
                || self.destinations.iter().filter(move |destination| destination.is_per_sequence() == per_sequence);
            let shown = match (destinations().next(), per_sequence, self.board) {
                (None, ..) => continue,
                (_, true, _) => input.animations(&self.view)?,
                (_, false, true) => vec![input.board(&self.view)?],
                (_, false, false) => vec![input.animation(&self.view)?],
            };
            for animation in shown {
                let outputs = destinations().map(|destination| match destination {
                    Destination::Path(template) => {
                        template.output(Names { path: &found.stem, sequence: animation.name() })
                    }
                    Destination::Stream(output) => Ok(output.clone()),
                });
                jobs.push((outputs.collect::<Result<_>>()?, animation.extent().clone()));
                animations.push(animation);
            }
        }
        Ok(Plan { choices: terminal::choices(&input), jobs, animations: Some(animations) })
    }

    fn render(
        &self,
        found: &Found,
        plan: Plan,
        progress: &(dyn Fn(usize) + Sync),
        lines: &mut Vec<String>,
    ) -> Result<()> {
        lines.extend(plan.choices.iter().map(|choice| format!("{}: {choice}", found.path.display())));
        let animations = plan
            .animations
            .map_or_else(|| Ok(self.plan(found, &Files::new())?.animations.unwrap_or_default()), Result::<_>::Ok)?;
        let render = |(animation, (outputs, _)): (&Animation, &(Vec<Output>, Extent))| {
            animation.render(outputs, self.settings, progress)
        };
        let results: Vec<Result<Vec<Written>>> =
            animations.par_iter().zip(&plan.jobs).with_max_len(1).map(render).collect();
        for (written, (outputs, _)) in results.iter().zip(&plan.jobs) {
            lines.extend(outputs.iter().zip(written.iter().flatten()).map(|(output, written)| {
                format!("wrote {}: {written}", output.path().unwrap_or(Path::new("standard output")).display())
            }));
        }
        results.into_iter().try_for_each(|result| result.map(drop))
    }
}
