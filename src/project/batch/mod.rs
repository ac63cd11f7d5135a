//! Renders many inputs to many outputs: settles every path first, then works on the inputs in parallel.

mod destination;
mod naming;

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;

pub use self::destination::Destination;
use self::naming::{OutputNamer, RenderJob};
use super::Found;
use crate::{
    base::{Error, ErrorKind, Files, Note, Result},
    encode::Settings,
    output::{Claims, Output},
    pipeline::{Animation, Input, OnProgress, View, Written},
    sheet::{Cell, SheetOptions},
};

/// Inputs stay loaded between settling and rendering while their art is under this; the rest are loaded again.
const KEPT_BYTES: usize = 256 << 20;

/// One `render` of any number of inputs.
pub struct Batch<'a, G> {
    /// There may be none if there is a gallery.
    pub destinations: Vec<Destination>,
    /// Whether a search was given no destinations. It then writes each input whole, and its other sequences apart.
    pub has_default_destinations: bool,
    /// Whether a still that a search found is given no outputs.
    pub skips_stills: bool,
    /// The page that shows the results.
    pub gallery: Option<&'a G>,
    /// How to open the inputs.
    pub options: SheetOptions,
    /// How to frame them.
    pub view: View,
    /// Whether a sheet's sequences play side by side.
    pub board: bool,
    /// How to encode them.
    pub settings: Settings,
    /// Whether protected files may be replaced.
    pub force: bool,
    /// What the loads of this run share.
    pub files: Files,
}

/// A page that has a card for each result of a batch.
pub trait Showcase: Sync {
    /// One picture or animation on the page.
    type Card: Send;

    /// Where it will be saved.
    fn path(&self) -> &Path;

    /// The card of a single picture.
    fn card(cell: &Cell) -> Result<Self::Card>;

    /// Does what [`Animation::render`] does, and also makes a card that links to the outputs.
    fn render(
        &self,
        animation: &Animation,
        outputs: &[Output],
        settings: Settings,
        progress: &OnProgress,
    ) -> Result<(Vec<Written>, Self::Card)>;
}

/// What was learnt by loading one input.
#[derive(Clone, Default)]
pub struct InputFacts {
    /// What was decided on the user's behalf.
    pub notes: Vec<Note>,
    /// Its sequences and rows, or 1 for a scene, or 0 for a still.
    pub animations: usize,
}

impl InputFacts {
    /// Counts its animations, and gathers its notes.
    pub fn of(input: &Input) -> Self {
        let animations = match input {
            _ if input.is_still() => 0,
            // Options that choose nothing are reported when it is played.
            Input::Sheet(sheet, options) => sheet.choose_each_or_rows(options).map_or(1, |chosen| chosen.len()),
            Input::Scene(_) => 1,
        };
        Self { notes: input.notes(), animations }
    }
}

/// A batch whose inputs have been loaded, and whose outputs have their names.
pub struct BatchPlan<'a, G: Showcase> {
    batch: Batch<'a, G>,
    inputs: &'a [Found],
    plans: Vec<Result<InputPlan<G::Card>>>,
    /// What was read, missed or listed.
    pub read: Vec<PathBuf>,
    /// A clash of paths that no other name would settle. Nothing may then be written.
    pub clash: Option<Error>,
}

/// What came of one input.
pub struct InputResult<Card> {
    /// `None` if it did not load.
    pub facts: Option<InputFacts>,
    /// Its outputs.
    pub written: Vec<(PathBuf, Written)>,
    /// What a gallery shows of it.
    pub cards: Vec<Card>,
    /// The same for its cells that are in no sequence.
    pub unplayed_cells: Vec<Card>,
    /// What went wrong.
    pub errors: Vec<Error>,
}

impl<Card> InputResult<Card> {
    fn new(facts: Option<InputFacts>, errors: Vec<Error>) -> Self {
        Self { facts, written: Vec::new(), cards: Vec::new(), unplayed_cells: Vec::new(), errors }
    }
}

impl<G: Showcase> BatchPlan<'_, G> {
    fn jobs(&self) -> impl Iterator<Item = &RenderJob> {
        self.plans.iter().flatten().flat_map(|plan| &plan.jobs)
    }

    /// The files and folders that it will write.
    pub fn outputs(&self) -> Vec<PathBuf> {
        let outputs = self.jobs().flat_map(|job| &job.outputs).filter_map(Output::path);
        outputs.chain(self.batch.gallery.map(G::path)).map(PathBuf::from).collect()
    }

    /// How many frames it will draw.
    pub fn frames(&self) -> usize {
        self.jobs().map(|job| job.extent.range.len()).sum()
    }

    /// How many stills get no output, though other inputs do.
    pub fn unwritten_stills(&self) -> usize {
        let has_outputs = !self.batch.destinations.is_empty();
        self.plans.iter().flatten().filter(|plan| has_outputs && plan.jobs.is_empty()).count()
    }

    /// Why some inputs did not load.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.plans.iter().filter_map(|plan| plan.as_ref().err())
    }

    /// Gives a result for each input, unless there is a clash. A bad input does not stop the others.
    pub fn render(self, progress: &OnProgress) -> Result<Vec<InputResult<G::Card>>> {
        if let Some(clash) = self.clash {
            return Err(clash);
        }
        let render = |(found, plan): (&Found, Result<InputPlan<G::Card>>)| {
            let result = plan.and_then(|plan| self.batch.render(found, plan, progress));
            result.unwrap_or_else(|error| InputResult::new(None, vec![error]))
        };
        Ok(self.inputs.par_iter().zip(self.plans).with_max_len(1).map(render).collect())
    }
}

/// What one input will write.
struct InputPlan<Card> {
    facts: InputFacts,
    jobs: Vec<RenderJob>,
    /// The input, and an animation for each job, if they were kept.
    loaded: Option<(Input, Vec<Animation>)>,
    /// What the gallery shows of a still that has no job.
    thumbnail: Option<Card>,
}

impl<Card> InputPlan<Card> {
    /// The size of the art that it keeps in memory, which all its animations share.
    fn art_bytes(&self) -> usize {
        let Some((_, animations)) = &self.loaded else { return 0 };
        animations.first().map_or(0, Animation::art_bytes)
    }
}

impl<'a, G: Showcase> Batch<'a, G> {
    /// Loads the inputs, and names their outputs.
    pub fn plan(mut self, inputs: &'a [Found]) -> BatchPlan<'a, G> {
        let mut read = Vec::new();
        let mut plans = self.plan_all(inputs, &mut read);
        // Whoever renders a folder of nothing but stills means those.
        let has_only_stills = plans.iter().flatten().all(|plan| plan.jobs.is_empty());
        if self.has_default_destinations && has_only_stills {
            self.skips_stills = false;
            plans = self.plan_all(inputs, &mut read);
        }
        let clash = self.claim(inputs, &mut plans, &read).err();
        BatchPlan { batch: self, inputs, plans, read, clash }
    }

    fn plan_all(&self, inputs: &[Found], read: &mut Vec<PathBuf>) -> Vec<Result<InputPlan<G::Card>>> {
        let art_bytes_so_far = AtomicUsize::new(0);
        let plan = |found: &Found| {
            let files = self.files.for_another_load();
            let mut plan = self.plan_input(found, &files).map_err(|error| error.in_file(&found.path));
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

    fn plan_input(&self, found: &Found, files: &Files) -> Result<InputPlan<G::Card>> {
        let input = found.open(&self.options, files)?;
        let mut plan = InputPlan { facts: InputFacts::of(&input), jobs: Vec::new(), loaded: None, thumbnail: None };
        if let Input::Sheet(sheet, _) = &input
            && input.is_still()
            && !found.is_named
            && (self.skips_stills || self.destinations.is_empty())
        {
            plan.thumbnail = self.gallery.map(|_| G::card(&sheet.cells()[0])).transpose()?;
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

    fn claim(&self, inputs: &[Found], plans: &mut [Result<InputPlan<G::Card>>], read: &[PathBuf]) -> Result<()> {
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

    fn render(&self, found: &Found, plan: InputPlan<G::Card>, progress: &OnProgress) -> Result<InputResult<G::Card>> {
        let mut result = InputResult::new(Some(plan.facts), Vec::new());
        if plan.jobs.is_empty() {
            result.cards.extend(plan.thumbnail);
            return Ok(result);
        }
        let loaded = match plan.loaded {
            Some(loaded) => Some(loaded),
            None => self.plan_input(found, &self.files.for_another_load())?.loaded,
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
        // One bad cell, or a missing ffmpeg, fails each sequence alike.
        result.errors.dedup_by_key(|error| error.diagnostics().first().map(|first| first.message().to_owned()));

        // An animation of the whole sheet has shown every cell already.
        if self.gallery.is_some() && (self.board || plan.jobs.iter().all(|job| job.is_per_sequence)) {
            match unplayed_cells(&input).and_then(|cells| cells.into_iter().map(G::card).collect()) {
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
        progress: &OnProgress,
    ) -> Result<(Vec<Written>, Option<G::Card>)> {
        let Some(gallery) = &self.gallery else {
            return Ok((animation.render(&job.outputs, self.settings, progress)?, None));
        };
        let (written, card) = gallery.render(animation, &job.outputs, self.settings, progress)?;
        Ok((written, Some(card)))
    }
}

/// The drawn cells of a sheet that are in no sequence; none if the input's options choose what to play.
fn unplayed_cells(input: &Input) -> Result<Vec<&Cell>> {
    let Input::Sheet(sheet, options) = input else { return Ok(Vec::new()) };
    if options.chooses_cells() {
        return Ok(Vec::new());
    }
    let steps = sheet.sequences().iter().flat_map(|sequence| &sequence.steps);
    let mut shown: HashSet<usize> = steps.map(|step| step.cell).collect();
    let mut cells = Vec::new();
    // Cells that are only parts of frames are not among these.
    for step in sheet.choose(options)?.steps {
        let cell = &sheet.cells()[step.cell];
        if shown.insert(step.cell) && !cell.art()?.rect().is_empty() {
            cells.push(cell);
        }
    }
    Ok(cells)
}
