//! Replays an animation's draw lists to make its plan.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Animation, cursor::FrameCursor, deferred::ScenePictures, source::DrawSource};
use crate::{
    base::Result,
    draw::{DrawList, DrawPlan, Survey},
    encode::{Settings, Setup},
};

/// With fewer sprites than this in all frames together, a survey is over before another thread could help.
const WORTH_SHARING: usize = 20_000;
/// Each part of a survey is half as long as the one before, so more would gain nothing.
const MOST_PARTS: usize = 4;
/// Lists of this many items are kept, if they fit the memory below, so that a crowd is not simulated again to draw it.
const WORTH_KEEPING: usize = 256;
const KEPT_LIST_BYTES: usize = 64 << 20;
/// Simulating this many sprites for one frame each takes about 2 ms, which is cheap enough to reach a sample.
const QUICK_SPRITE_FRAMES: usize = 50_000;
/// Even a crowd is sampled over the first of these, and nothing beyond the second.
const FEWEST_QUICK_FRAMES: usize = 24;
const MOST_QUICK_FRAMES: usize = 256;

/// An animation with all settled that does not depend on formats or settings, ready to be written any number of times.
pub struct RenderPlan {
    pub(super) animation: Animation,
    pub(super) drawing: DrawPlan,
    /// As near the first frame as it can be.
    pub(super) start: FrameCursor,
    kept: KeptLists,
}

/// Draw lists, by the frame of the source.
type KeptLists = FxHashMap<usize, Arc<DrawList>>;

impl Animation {
    /// Simulates the whole animation once, and prepares its art for drawing.
    pub fn plan(&self) -> Result<RenderPlan> {
        self.plan_keeping(KEPT_LIST_BYTES)
    }

    /// The same, keeping at most so many `bytes` of draw lists.
    pub(super) fn plan_keeping(&self, bytes: usize) -> Result<RenderPlan> {
        let canvas = self.canvas;
        let mut source = self.source.clone();
        let whole = canvas.size.rect();
        let outside_clip = if canvas.clip == whole { DrawList::default() } else { source.list(0, whole)? };

        let drawn = self.drawn_frames();
        let first = self.drawn_frame(drawn.start);
        let mut survey = Survey::new(canvas, self.source.cells());
        survey.add(&source.list(first, canvas.clip)?);
        let start = FrameCursor::new(source.clone());
        let mut kept = KeptLists::default();
        for (part, lists) in self.survey_in_parts(source, drawn.start + 1..drawn.end, bytes / drawn.len())? {
            survey.absorb(part);
            kept.extend(lists);
        }
        match &self.source {
            DrawSource::Scene { scene, .. } => {
                let pictures = Arc::new(ScenePictures::new(scene)?);
                survey.add_deferred(pictures.clone(), pictures.nested_plans());
            }
            DrawSource::Sheet { preview, .. } => survey.add_deferred(preview.clone(), std::iter::empty()),
        }
        Ok(RenderPlan { animation: self.clone(), drawing: survey.plan(&outside_clip, self.level), start, kept })
    }

    /// The frames that must be drawn: those of the output or, with trails, all of the source's up to the last of those.
    fn drawn_frames(&self) -> Range<usize> {
        let written = self.extent().range.clone();
        if self.canvas.trails { 0..self.source_frame(written.end - 1) + 1 } else { written }
    }

    /// The source's frame for one of [`drawn_frames`](Self::drawn_frames).
    fn drawn_frame(&self, frame: usize) -> usize {
        if self.canvas.trails { frame } else { self.source_frame(frame) }
    }

    /// Making lists costs more than simulating, so other threads simulate ahead and take the later frames.
    fn survey_in_parts(
        &self,
        source: DrawSource,
        frames: Range<usize>,
        bytes_per_list: usize,
    ) -> Result<Vec<(Survey<'_>, KeptLists)>> {
        let is_worth_sharing = frames.len() * source.sprite_count() >= WORTH_SHARING;
        let threads = if is_worth_sharing { rayon::current_num_threads() } else { 1 };
        let parts = halving_parts(frames, threads.min(MOST_PARTS));
        let survey_part = |(mut source, part): (DrawSource, Range<usize>)| {
            let mut survey = Survey::new(self.canvas, self.source.cells());
            let mut kept = KeptLists::default();
            for frame in part {
                let frame = self.drawn_frame(frame);
                let list = source.list(frame, self.canvas.clip)?;
                survey.add(&list);
                if list.len() >= WORTH_KEEPING && list.bytes() <= bytes_per_list {
                    kept.insert(frame, Arc::new(list));
                }
            }
            Ok((survey, kept))
        };
        // Collected in two steps, so that of several errors the earliest is given.
        let surveys: Vec<Result<_>> = (vec![source; parts.len()], parts).into_par_iter().map(survey_part).collect();
        surveys.into_iter().collect()
    }
}

/// Cuts frames into parts, each half as long as the one before: its thread must first simulate its way there.
fn halving_parts(frames: Range<usize>, count: usize) -> Vec<Range<usize>> {
    let shares = |parts: usize| (1 << parts) - 1;
    let start_of_last = |parts: usize| frames.end - frames.len() * shares(parts) / shares(count);
    (1..=count).rev().map(|left| start_of_last(left)..start_of_last(left - 1)).collect()
}

impl RenderPlan {
    /// What a frame of the source draws: the list that was kept, or else one that `source` makes.
    pub(super) fn list(&self, frame: usize, source: &mut DrawSource) -> Result<Arc<DrawList>> {
        match self.kept.get(&frame) {
            Some(list) => Ok(list.clone()),
            None => source.list(frame, self.animation.canvas.clip).map(Arc::new),
        }
    }

    /// What encoders know before the first frame.
    pub(crate) fn setup(&self, settings: Settings) -> Setup {
        let animation = &self.animation;
        let framing = animation.framing.as_ref();
        let keeps_colors = framing.is_none_or(|framing| !framing.shrinks());
        let quick_frames = QUICK_SPRITE_FRAMES / self.start.source.sprite_count().max(1);
        Setup {
            canvas: animation.framed_size(),
            zoom: animation.zoom,
            timeline: animation.timeline.clone(),
            palette: self.drawing.palette().filter(|_| keeps_colors).cloned(),
            has_alpha: self.drawing.has_alpha || framing.is_some_and(|framing| framing.adds_alpha()),
            background: animation.canvas.background,
            settings,
            name: animation.name.clone(),
            quick_frames: quick_frames.clamp(FEWEST_QUICK_FRAMES, MOST_QUICK_FRAMES),
            level: animation.level,
        }
    }
}
