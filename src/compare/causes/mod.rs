//! Says in words why two animations differ.

mod art;
mod capture;
mod frames;
mod lag;
mod pictures;
mod sprites;

use std::sync::Arc;

pub(super) use self::{
    capture::zoomed_side,
    pictures::{PictureKind, PictureSet},
};
use self::{pictures::ArtCauses, sprites::SnapshotDiff};
use super::{
    comparison::Comparison,
    mismatch::Mismatch,
    snapshot::Snapshot,
    source::{FrameOrigin, FrameSource},
    timing,
};
use crate::{
    base::{Raster, Rect, Result, Sides, Time, words},
    sheet::Cell,
};

const MOST_CAUSES: usize = 10;
/// Each search for a cause looks at no more pixels on each side than this, and at no more frames.
const MOST_PIXELS: usize = 64 << 20;
const MOST_FRAMES: usize = 2_000;

/// One thing that changed, in words.
pub(crate) struct Cause {
    pub edit: String,
    /// Where it shows, such as ` in 12 cells`, if the same edit may show elsewhere in other inputs.
    pub place: String,
}

impl From<String> for Cause {
    fn from(edit: String) -> Self {
        Self { edit, place: String::new() }
    }
}

/// The causes of a mismatch, the most useful first; none if nothing is known but the pixels.
pub(super) fn explain(comparison: &Comparison, mismatch: &Mismatch) -> Result<Vec<Cause>> {
    let sources = &comparison.sources;
    let mut causes = Vec::new();
    if let Some([expected, actual]) = mismatch.sizes {
        causes.push(format!("the size is {actual}, not {expected}"));
    }
    let retimings: Vec<String> = changed_hold(comparison).into_iter().chain(changed_length(comparison)).collect();
    let is_retimed = !retimings.is_empty();
    causes.extend(retimings);
    let lag = if mismatch.most_pixels > 0 { lag::describe(comparison, mismatch)? } else { None };
    let is_lagging = lag.is_some();
    causes.extend(lag);
    if is_lagging && sources.any(|source| source.timed && matches!(source.origin, FrameOrigin::RoundedFile)) {
        causes.push("GIF and WebP round their delays; an APNG or a folder of frames does not".into());
    }

    // Frames show other moments if the timing is off, so their pixels say nothing about the art.
    let are_in_step = !is_lagging && (!is_retimed || common_tick(comparison).is_some());
    let mut needs_pixels = are_in_step && mismatch.most_pixels > 0 && mismatch.sizes.is_none();
    // A side that has no snapshot may be an engine's screenshots.
    let is_capture = !sources.all(FrameSource::may_have_snapshot);
    if is_capture && comparison.setup.alignment.is_adjustable {
        let advice = capture::alignment_advice(comparison, mismatch);
        needs_pixels &= advice.is_none();
        causes.extend(advice);
    }
    let mut causes: Vec<Cause> = causes.into_iter().map(Cause::from).collect();
    if !is_capture && let Some(snapshots) = snapshots_of(sources)? {
        let art = cell_art(comparison, mismatch, snapshots.as_ref())?;
        let diff = SnapshotDiff {
            expected: &snapshots.expected,
            actual: &snapshots.actual,
            mismatch,
            region: region_before_zoom(comparison, mismatch),
            tolerance: comparison.rules().tolerance.channel,
            is_retimed,
            explained_cells: &art.explained,
            explain_cells: &|sheet, cells| scene_cell_art(comparison, sheet, cells).unwrap_or_default(),
        };
        let found = diff.causes(|frame| own_frames(comparison, frame).filter(|_| !mismatch.region.is_empty()));
        // A record has only checksums of a scene's cells, so its frames may say more about how they changed.
        needs_pixels &= found.of_sprites.is_empty() && !found.are_cells_explained && snapshots.actual.steps.is_empty();
        causes.extend(art.sentences);
        causes.extend(found.of_cells);
        causes.extend(found.of_sprites.into_iter().map(Cause::from));
    }
    if needs_pixels {
        causes.extend(frames::by_frame(comparison, mismatch)?);
    }
    if is_capture {
        causes.extend(capture::tolerance_advice(comparison, mismatch).map(Cause::from));
    }
    Ok(shortened(causes))
}

/// The snapshots, if both sides have one that describes sprites or cells.
fn snapshots_of(sources: &Sides<FrameSource>) -> Result<Option<Sides<Snapshot>>> {
    let snapshots = sources.as_ref().map(FrameSource::snapshot).transpose()?;
    Ok(snapshots.both().filter(|snapshots| snapshots.all(|snapshot| !snapshot.is_from_program)))
}

/// What happened to the cells, if both sides play the same ones in the same order.
fn cell_art(comparison: &Comparison, mismatch: &Mismatch, snapshots: Sides<&Snapshot>) -> Result<ArtCauses> {
    let steps = snapshots.map(|snapshot| &snapshot.steps);
    let are_frames_known = comparison.sources.all(|source| source.frames.is_some());
    if steps.actual.is_empty() || !steps.are_equal() || !are_frames_known || mismatch.sizes.is_some() {
        return Ok(ArtCauses::default());
    }
    // Without timing, each step meets its counterpart even if their holds differ.
    let mut setup = comparison.setup.clone();
    setup.sources[comparison.lead].timed = false;
    let mut by_step = setup.line_up()?;
    by_step.lead = comparison.lead;
    frames::by_cell(&by_step, snapshots)
}

/// What happened to the cells with these `names` in one sheet, if both sides are scenes.
fn scene_cell_art(comparison: &Comparison, sheet: &str, names: &[&str]) -> Option<ArtCauses> {
    let cells = comparison.sources.as_ref().map(|source| {
        let FrameOrigin::Scene(scene) = &source.origin else { return None };
        scene.sheets().find(|(name, _)| *name == sheet).map(|(_, sheet)| sheet.drawn_cells())
    });
    let cells = cells.both()?;
    let mut set = PictureSet::new(PictureKind::Cell, comparison.rules());
    for &name in names {
        let picture = |cells: &Arc<Vec<Cell>>| cells.iter().find(|cell| cell.name == name)?.to_pixmap().ok();
        let pictures = cells.map(picture).both()?.map(Raster::Rgba);
        if pictures.as_ref().map(Raster::size).are_equal() {
            set.add(name.into(), pictures.as_ref());
        }
    }
    // Parts of the canvas that are ignored mean nothing in a cell.
    Some(set.explain()).filter(|_| comparison.rules().ignore.is_empty())
}

fn region_before_zoom(comparison: &Comparison, mismatch: &Mismatch) -> Rect {
    let zoom = comparison.sources[comparison.lead].zoom as i32;
    let Rect { left, top, right, bottom } = mismatch.region;
    Rect { left: left / zoom, top: top / zoom, right: right / zoom + 1, bottom: bottom / zoom + 1 }
}

/// Each side's own number for a frame that is reported. Frames of different lengths do not pair up.
fn own_frames(comparison: &Comparison, frame: usize) -> Option<Sides<usize>> {
    let tick = common_tick(comparison)?;
    let skipped = comparison.skips.map(|skip| skip.whole(tick) as usize);
    Some(skipped.map(|own| (frame + own).saturating_sub(skipped[comparison.lead])))
}

/// The first few, and how many more there are.
pub(super) fn shortened(mut causes: Vec<Cause>) -> Vec<Cause> {
    if causes.len() > MOST_CAUSES {
        let others = causes.split_off(MOST_CAUSES - 1).len();
        causes.push(format!("and {}", words::count(others, "other change")).into());
    }
    causes
}

/// How long every frame of both sides lasts, if that is known and they are all alike.
fn common_tick(comparison: &Comparison) -> Option<Time> {
    let ticks = comparison.sources.as_ref().map(|source| source.frames.as_ref().and_then(timing::period));
    ticks.expected.filter(|_| ticks.are_equal())
}

fn changed_hold(comparison: &Comparison) -> Option<String> {
    let frames = comparison.sources.as_ref().map(|source| source.frames.as_ref()).both()?;
    let total = frames.actual.extent.total;
    if let Some(periods) = frames.map(timing::period).both().filter(|_| total > 1) {
        let Sides { expected, actual } = timing::distinct_texts(periods);
        return (!periods.are_equal()).then(|| format!("each frame lasts {actual}, not {expected}"));
    }
    if frames.expected.extent.total != total || total == 1 {
        return None;
    }
    let holds = |frame| frames.map(|timeline| timing::hold(timeline, frame));
    let frame = (0..total).find(|&frame| !holds(frame).are_equal())?;
    let Sides { expected, actual } = timing::distinct_texts(holds(frame));
    Some(format!("frame {frame} lasts {actual}, not {expected}"))
}

fn changed_length(comparison: &Comparison) -> Option<String> {
    if comparison.lengths.are_equal() {
        return None;
    }
    Some(match common_tick(comparison) {
        Some(tick) => {
            let Sides { expected, actual } = comparison.lengths.map(|length| length.covering(tick) as usize);
            format!("it has {}, not {expected}", words::count(actual, "frame"))
        }
        None => {
            let Sides { expected, actual } = timing::distinct_texts(comparison.lengths);
            format!("the duration is {actual}, not {expected}")
        }
    })
}
