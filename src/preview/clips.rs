//! The animations that the page offers for an input.

use std::sync::Mutex;

use serde_json_lenient::{Value, json};

use crate::{
    base::{Result, lock},
    pipeline::{Animation, FrameRange, Input, Player, View},
    sheet::{Sequence, Sheet, SheetOptions},
};

/// A scene, or one sequence of a sheet.
pub(super) struct PreviewClip {
    /// What the list calls it.
    name: String,
    pub animation: Animation,
    /// What `animation` was made with. Its range is one that the clip has.
    pub view: View,
    /// `None` for a scene.
    pub sequence: Option<Sequence>,
    /// The name that chooses its sequence; `None` if it is what plays when no name is given.
    pub chosen_by: Option<String>,
    /// Whether it lacks some of the range of frames that the user asked for.
    is_short: bool,
    /// `None` until a frame is asked for, since a sheet may have hundreds of sequences.
    player: Mutex<Option<Player>>,
}

/// The clips of an input, of which there is at least one.
pub(super) fn clips_of(input: &Input, view: &View) -> Result<Vec<PreviewClip>> {
    match input {
        Input::Scene(_) => Ok(vec![PreviewClip::of_scene(input.animation(view)?, view)?]),
        Input::Sheet(sheet, options) => sheet_clips(sheet, options, view),
    }
}

fn sheet_clips(sheet: &Sheet, options: &SheetOptions, view: &View) -> Result<Vec<PreviewClip>> {
    let sequences = sheet.choose_each_or_rows(options)?;
    let whole = sheet.choose(options);
    let mut clips = Vec::new();
    for sequence in &sequences {
        let needs_no_name = options.sequence.is_none() && whole.as_ref().is_ok_and(|whole| whole == sequence);
        let chosen_by = (!needs_no_name).then(|| sequence.name.clone());
        clips.push(PreviewClip { chosen_by, ..PreviewClip::of_sequence(&sequence.name, sheet, sequence, view)? });
    }

    let one_shows_all = matches!(&sequences[..], [only] if has_every_cell(only, sheet));
    if !options.chooses_cells() && !one_shows_all {
        let all_cells = whole.and_then(|all| PreviewClip::of_sequence("all cells", sheet, &all, view));
        match all_cells {
            Ok(clip) => clips.push(clip),
            Err(error) if clips.is_empty() => return Err(error),
            // A broken cell that no sequence uses must not hide the sequences.
            Err(_) => {}
        }
    }

    // A range that fits no clip is a mistake, as it is in a render.
    if let Some(range) = view.range {
        let longest = clips.iter().map(|clip| clip.animation.extent().total).max();
        range.within(longest.unwrap_or(0))?;
    }
    Ok(clips)
}

fn has_every_cell(sequence: &Sequence, sheet: &Sheet) -> bool {
    let mut is_shown = vec![false; sheet.cells().len()];
    for step in &sequence.steps {
        is_shown[step.cell] = true;
    }
    !is_shown.contains(&false)
}

/// The part of a range that lies within `total` frames, if any does.
fn overlap(range: FrameRange, total: usize) -> Option<FrameRange> {
    let last = range.last.filter(|&last| last < total);
    (range.first < total).then_some(FrameRange { first: range.first, last })
}

impl PreviewClip {
    fn of_scene(animation: Animation, view: &View) -> Result<Self> {
        // Playing a scene through finds any limit that it outgrows, and leaves bookmarks that make seeks quick.
        let mut player = animation.player()?;
        player.seek(animation.extent().range.end - 1)?;
        Ok(Self {
            name: animation.name().into(),
            animation,
            view: view.clone(),
            sequence: None,
            chosen_by: None,
            is_short: false,
            player: Mutex::new(Some(player)),
        })
    }

    /// Has the frames of the view's range that the sequence reaches; if it reaches none, it is whole.
    fn of_sequence(name: &str, sheet: &Sheet, sequence: &Sequence, view: &View) -> Result<Self> {
        let mut own_view = view.clone();
        own_view.range = None;
        let mut animation = Animation::of_sequence(sheet, sequence, &own_view)?;
        if let Some(range) = view.range {
            own_view.range = overlap(range, animation.extent().total);
            animation = Animation::of_sequence(sheet, sequence, &own_view)?;
        }
        Ok(Self {
            name: name.into(),
            animation,
            is_short: own_view.range != view.range,
            view: own_view,
            sequence: Some(sequence.clone()),
            chosen_by: None,
            player: Mutex::default(),
        })
    }

    /// Runs a job with this clip's player, on the threads of `pool`.
    pub fn with_player<T: Send>(
        &self,
        pool: &rayon::ThreadPool,
        job: impl FnOnce(&mut Player) -> Result<T> + Send,
    ) -> Result<T> {
        // Locked outside the pool: a worker that held the lock could take up another job that wants it too.
        let mut slot = lock(&self.player);
        let player = match &mut *slot {
            Some(player) => player,
            empty => empty.insert(pool.install(|| self.animation.player())?),
        };
        pool.install(|| job(player))
    }

    /// The `ClipFacts` of page/api.js.
    pub fn describe(&self) -> Value {
        let animation = &self.animation;
        let range = &animation.extent().range;
        let frame_starts = || Value::from_iter(range.clone().map(|frame| animation.start_of(frame).millis()));
        json!({
            "name": self.name,
            "width": animation.size().width / animation.zoom(),
            "height": animation.size().height / animation.zoom(),
            "first": range.start,
            "last": range.end - 1,
            "isShort": self.is_short,
            "offset": animation.timeline().absolute_start(range.start).millis(),
            "duration": animation.duration().millis(),
            "starts": animation.scene().is_none().then(frame_starts),
        })
    }
}
