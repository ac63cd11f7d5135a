//! Renders many inputs to many outputs: settles every path first, then works on the inputs in parallel.

use std::{
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use spriteanim::{
    Animation, Error, ErrorKind, Files, Input, Output, Result, Settings, SheetOptions, View, Written,
    app::{Card, Claims, Found, Gallery, words},
};

use crate::{
    destination::Destination,
    digest::{Digest, InputFacts},
    naming::{OutputNamer, RenderJob},
    terminal::{Status, Terminal},
};

/// Inputs stay loaded between settling and rendering while their art is under this; the rest are loaded again.
const KEPT_BYTES: usize = 256 << 20;

/// One `render` of any number of inputs.
pub struct Batch {
    /// There may be none if there is a gallery.
    pub destinations: Vec<Destination>,
    /// Whether a search was given no destinations. It then writes each input whole, and its other sequences apart.
    pub has_default_destinations: bool,
    /// Whether a still that a search found is given no outputs.
    pub skips_stills: bool,
    pub gallery: Option<Gallery>,
    pub options: SheetOptions,
    pub view: View,
    pub board: bool,
    pub settings: Settings,
    pub force: bool,
    /// What the loads of this run share.
    pub files: Files,
}

/// The paths of one run, which `--watch` needs even if it fails.
#[derive(Default)]
pub struct RunPaths {
    /// What was read, missed or listed.
    pub inputs: Vec<PathBuf>,
    /// The folders that `--recursive` searched.
    pub searched: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
}

/// What one input will write.
struct InputPlan {
    facts: InputFacts,
    jobs: Vec<RenderJob>,
    /// The input, and an animation for each job, if they were kept.
    loaded: Option<(Input, Vec<Animation>)>,
    /// What the gallery shows of a still that has no job.
    thumbnail: Option<Card>,
}

impl InputPlan {
    /// The size of the art that it keeps in memory, which all its animations share.
    fn art_bytes(&self) -> usize {
        let Some((_, animations)) = &self.loaded else { return 0 };
        animations.first().map_or(0, Animation::art_bytes)
    }
}

/// What came of one input.
#[derive(Default)]
struct InputResult {
    /// `None` if it did not load.
    facts: Option<InputFacts>,
    written: Vec<(PathBuf, Written)>,
    cards: Vec<Card>,
    unplayed_cells: Vec<Card>,
    errors: Vec<Error>,
}

/// Is told each time that so many more frames are done.
type FrameCounter<'a> = &'a (dyn Fn(usize) -> Result<()> + Sync);

impl Batch {
    /// A bad input does not stop the others, but a clash of paths that no other name would settle stops everything.
    pub fn run(
        mut self,
        inputs: &[Found],
        mut digest: Digest,
        terminal: &Terminal,
        paths: &mut RunPaths,
    ) -> Result<Status> {
        let mut plans = self.plan_all(inputs, &mut paths.inputs);
        // Whoever renders a folder of nothing but stills means those.
        let has_only_stills = plans.iter().flatten().all(|plan| plan.jobs.is_empty());
        if self.has_default_destinations && has_only_stills {
            self.skips_stills = false;
            plans = self.plan_all(inputs, &mut paths.inputs);
        }
        let claimed = self.claim(inputs, &mut plans, &paths.inputs);
        let jobs = || plans.iter().flatten().flat_map(|plan| &plan.jobs);
        for job in jobs() {
            paths.outputs.extend(job.outputs.iter().filter_map(Output::path).map(PathBuf::from));
        }
        paths.outputs.extend(self.gallery.as_ref().map(|gallery| gallery.path().into()));
        if let Err(clash) = claimed {
            for error in plans.iter().filter_map(|plan| plan.as_ref().err()) {
                digest.add_error(error);
            }
            digest.say_problems(terminal);
            return Err(clash);
        }
        let unwritten_stills = plans.iter().flatten().filter(|plan| plan.jobs.is_empty()).count();

        let bar = terminal.progress(jobs().map(|job| job.extent.range.len()).sum());
        let progress = |frames: usize| {
            bar.inc(frames as u64);
            Ok(())
        };
        let render = |(found, plan): (&Found, Result<InputPlan>)| {
            let result = plan.and_then(|plan| self.render(found, plan, &progress));
            result.unwrap_or_else(|error| InputResult { errors: vec![error], ..InputResult::default() })
        };
        let results: Vec<InputResult> = inputs.par_iter().zip(plans).with_max_len(1).map(render).collect();
        drop(bar);

        for (found, result) in inputs.iter().zip(results) {
            self.record(&found.path, result, &mut digest);
        }
        let status = digest.say(terminal);
        if unwritten_stills > 0 && !self.destinations.is_empty() {
            let advice = if self.has_default_destinations { "; -o \"{path}.gif\" writes stills too" } else { "" };
            terminal.say(format_args!("skipped {}{advice}", words::count(unwritten_stills, "still")));
        }
        if let Some(mut gallery) = self.gallery {
            for problem in digest.errors() {
                gallery.add_failure(problem);
            }
            gallery.save()?;
            terminal.say(format_args!("wrote {}: {}", gallery.path().display(), gallery.summary()));
        }
        Ok(status)
    }

    fn plan_all(&self, inputs: &[Found], read: &mut Vec<PathBuf>) -> Vec<Result<InputPlan>> {
        let art_bytes_so_far = AtomicUsize::new(0);
        let plan = |found: &Found| {
            let files = self.files.for_another_load();
            let mut plan = self.plan(found, &files).map_err(|error| error.in_file(&found.path));
            if let Ok(plan) = &mut plan
                && art_bytes_so_far.fetch_add(plan.art_bytes(), Ordering::Relaxed) > KEPT_BYTES
            {
                plan.loaded = None;
            }
            (plan, files.paths())
        };
        let (plans, read_by_each): (Vec<_>, Vec<_>) = inputs.par_iter().with_max_len(1).map(plan).unzip();
        read.extend(read_by_each.into_iter().flatten());
        plans
    }

    fn plan(&self, found: &Found, files: &Files) -> Result<InputPlan> {
        let input = found.open(&self.options, files)?;
        let mut plan = InputPlan { facts: InputFacts::of(&input), jobs: Vec::new(), loaded: None, thumbnail: None };
        if let Input::Sheet(sheet, _) = &input
            && input.is_still()
            && !found.is_named
            && (self.skips_stills || self.destinations.is_empty())
        {
            plan.thumbnail = self.gallery.as_ref().map(|_| Card::of_cell(&sheet.cells()[0])).transpose()?;
            return Ok(plan);
        }
        let mut animations = Vec::new();
        for is_per_sequence in [false, true] {
            for animation in self.animations(found, &input, is_per_sequence)? {
                let sequence = animation.name().into();
                plan.jobs.push(RenderJob {
                    sequence,
                    extent: animation.extent().clone(),
                    is_per_sequence,
                    outputs: Vec::new(),
                });
                animations.push(animation);
            }
        }
        plan.loaded = Some((input, animations));
        Ok(plan)
    }

    /// What the destinations that have `{sequence}` need of an input, or what the others need.
    fn animations(&self, found: &Found, input: &Input, is_per_sequence: bool) -> Result<Vec<Animation>> {
        // A gallery without outputs shows each sequence, or else one board.
        let is_for_gallery = self.destinations.is_empty() && is_per_sequence != self.board;
        let is_for_output =
            self.destinations.iter().any(|destination| destination.is_per_sequence() == is_per_sequence);
        if !is_for_gallery && !is_for_output {
            Ok(Vec::new())
        } else if is_per_sequence && self.has_default_destinations {
            if found.is_named { Ok(Vec::new()) } else { input.other_animations(&self.view) }
        } else if is_per_sequence {
            input.animations(&self.view)
        } else if self.board {
            Ok(vec![input.board(&self.view)?])
        } else {
            Ok(vec![input.animation(&self.view)?])
        }
    }

    fn claim(&self, inputs: &[Found], plans: &mut [Result<InputPlan>], read: &[PathBuf]) -> Result<()> {
        let mut namer = OutputNamer::new(&self.destinations, Claims::new(self.force));
        namer.claims.protect(read.iter().cloned());
        for (found, plan) in inputs.iter().zip(plans) {
            if let Ok(plan) = plan {
                let notes = namer.claim(found, &mut plan.jobs).map_err(|error| error.in_file(&found.path))?;
                plan.facts.notes.extend(notes);
            }
        }
        match &self.gallery {
            Some(gallery) => namer.claims.claim_report(gallery.path(), &["html", "htm"]),
            None => Ok(()),
        }
    }

    fn render(&self, found: &Found, plan: InputPlan, progress: FrameCounter) -> Result<InputResult> {
        let mut result = InputResult { facts: Some(plan.facts), ..InputResult::default() };
        if plan.jobs.is_empty() {
            result.cards.extend(plan.thumbnail);
            return Ok(result);
        }
        let loaded = match plan.loaded {
            Some(loaded) => Some(loaded),
            None => self.plan(found, &self.files.for_another_load())?.loaded,
        };
        // The paths were claimed for these frames, so a second load must have the same.
        let claimed = plan.jobs.iter().map(|job| &job.extent);
        let Some((input, animations)) = loaded.filter(|(_, loaded)| loaded.iter().map(Animation::extent).eq(claimed))
        else {
            return Err(Error::new("this changed during the run").in_file(&found.path));
        };

        let render = |(animation, job): (&Animation, &RenderJob)| self.render_job(animation, job, progress);
        let rendered: Vec<Result<_>> = animations.par_iter().zip(&plan.jobs).with_max_len(1).map(render).collect();
        for (rendered, job) in rendered.into_iter().zip(&plan.jobs) {
            match rendered {
                Ok((all_written, card)) => {
                    result.cards.extend(card);
                    for (output, written) in job.outputs.iter().zip(all_written) {
                        result.written.push((output.path().unwrap_or(Path::new("standard output")).into(), written));
                    }
                }
                Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe) && job.outputs.len() > 1 => {
                    result.errors.push(Error::new("a pipe was closed early, so the other outputs were not written"));
                }
                Err(error) => result.errors.push(error.in_file(&found.path)),
            }
        }
        // One bad cell, or a missing ffmpeg, fails each sequence in the same words.
        result.errors.dedup_by_key(|error| error.diagnostics().first().map(|first| first.message().to_owned()));

        // An animation of the whole sheet has shown every cell already.
        if self.gallery.is_some() && (self.board || plan.jobs.iter().all(|job| job.is_per_sequence)) {
            match Card::of_unplayed_cells(&input) {
                Ok(cards) => result.unplayed_cells = cards,
                Err(error) => result.errors.push(error.in_file(&found.path)),
            }
        }
        Ok(result)
    }

    fn render_job(
        &self,
        animation: &Animation,
        job: &RenderJob,
        progress: FrameCounter,
    ) -> Result<(Vec<Written>, Option<Card>)> {
        let Some(gallery) = &self.gallery else {
            return Ok((animation.render(&job.outputs, self.settings, progress)?, None));
        };
        let (written, card) = gallery.render(animation, &job.outputs, self.settings, progress)?;
        Ok((written, Some(card)))
    }

    fn record(&mut self, input: &Path, result: InputResult, digest: &mut Digest) {
        for error in &result.errors {
            digest.add_error(error);
        }
        for (path, written) in result.written {
            digest.add_output(path, written);
        }
        let Some(facts) = result.facts else { return };
        if let Some(gallery) = &mut self.gallery {
            if facts.animations == 0 {
                gallery.add_still(input, result.cards, &facts.notes);
            } else {
                gallery.add(input, result.cards, &facts.notes);
            }
            gallery.add_unplayed_cells(input, result.unplayed_cells);
        }
        digest.add_input(input, facts);
    }
}
