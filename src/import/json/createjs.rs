//! The sprite sheets of CreateJS (EaselJS), as Zoë, Animate and TexturePacker export them.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use serde_json_lenient::Value;

use super::{
    frame_grid::FrameGrid,
    slowed,
    syntax::{self, Entries, JsonNumber, JsonWhole},
    web,
};
use crate::{
    base::{Files, NoteKind, Result, Text, Time, limits},
    import::{
        atlas::Atlas,
        page::{AtlasPage, PageRequest},
        region::AtlasRegion,
        text::Place,
    },
    sheet::{Sequence, Sheet, Step, notes::quoted},
};

/// A sheet with no `framerate` moves on at each tick, and CreateJS ticks this often unless a game says otherwise.
const TICKS_A_SECOND: u64 = 20;

#[derive(Deserialize)]
struct EaselSheet {
    images: Vec<String>,
    frames: EaselFrames,
    animations: Option<Entries<Value>>,
    framerate: Option<JsonNumber>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`frames` must be rows of numbers, or have a `width` and a `height`")]
enum EaselFrames {
    /// Each is x, y, width and height, and then perhaps the image's number and the pivot.
    Rows(Vec<Vec<Option<JsonNumber>>>),
    Grid(EaselGrid),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EaselGrid {
    width: JsonNumber,
    height: JsonNumber,
    /// With 0, there are as many as fit.
    count: JsonNumber,
    reg_x: JsonNumber,
    reg_y: JsonNumber,
    margin: JsonNumber,
    spacing: JsonNumber,
}

/// An entry of `animations`, in whichever of its three forms it was written.
struct EaselAnimation<'a> {
    frames: Vec<u64>,
    next: Option<&'a Value>,
    speed: Option<&'a Value>,
}

pub fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let file: EaselSheet = syntax::parse(text)?;
    let mut atlas = Atlas::new(files);
    let mut pages = Vec::new();
    for image in &file.images {
        pages.push(match web::locate(image, &text.path, files) {
            Some(path) => atlas.pages.at(&path)?,
            None => atlas.find_page(&PageRequest {
                place: Place::Quoted(text, image),
                image: Some(image),
                size: None,
                single: file.images.len() == 1,
                premultiplied: false,
            })?,
        });
    }
    let place = Place::Quoted(text, "frames");
    match &file.frames {
        EaselFrames::Rows(rows) => add_rows(&mut atlas, &pages, rows, &place)?,
        EaselFrames::Grid(grid) => add_grid(&mut atlas, &pages, grid, &place)?,
    }

    let period = file.framerate.and_then(JsonNumber::period);
    if period.is_none() {
        let note = format!("the sheet has no `framerate`, so it plays at CreateJS's {TICKS_A_SECOND} frames a second");
        atlas.sheet.add_note(NoteKind::Guessed, note);
    }
    let period = period.unwrap_or(Time::new(1, TICKS_A_SECOND));
    for cell in atlas.sheet.cells_mut() {
        cell.duration = Some(period);
    }
    add_animations(&mut atlas, text, &file.animations.unwrap_or_default().0, period)?;
    Ok(atlas.finish())
}

fn add_rows(atlas: &mut Atlas, pages: &[AtlasPage], rows: &[Vec<Option<JsonNumber>>], place: &Place) -> Result<()> {
    for (number, row) in rows.iter().enumerate() {
        if row.len() < 4 {
            return Err(place.problem(format!("frame {number} needs an x, a y, a width and a height")).into());
        }
        let [x, y, width, height, image, pivot_x, pivot_y] =
            std::array::from_fn(|index| row.get(index).copied().flatten().unwrap_or_default().0);
        let Some(&page) = pages.get(image as usize) else {
            return Err(place.problem(format!("frame {number} is on image {image}, which is not listed")).into());
        };
        let region = AtlasRegion { corner: [x, y], size: [width, height], ..AtlasRegion::default() };
        atlas.add(&number.to_string(), page, &region, place)?.pivot = Some([pivot_x, pivot_y]);
    }
    Ok(())
}

/// Adds the whole cells of each image in turn, row by row.
fn add_grid(atlas: &mut Atlas, pages: &[AtlasPage], grid: &EaselGrid, place: &Place) -> Result<()> {
    let frames = FrameGrid::new([grid.width.0, grid.height.0], grid.margin.0, grid.spacing.0, place)?;
    let mut wanted = if grid.count.0 >= 1.0 { grid.count.0 as u64 } else { u64::MAX };
    for &page in pages {
        let [columns, rows] = frames.fitting(atlas.pages.image(page).size, grid.margin.0);
        let count = columns.saturating_mul(rows).min(wanted);
        limits::CELLS.check(count)?;
        wanted -= count;
        for index in 0..count {
            let region = frames.region(index, columns);
            let name = atlas.sheet.cells.len().to_string();
            atlas.add(&name, page, &region, place)?.pivot = Some([grid.reg_x.0, grid.reg_y.0]);
        }
    }
    Ok(())
}

fn add_animations(atlas: &mut Atlas, text: &Text, animations: &[(String, Value)], period: Time) -> Result<()> {
    let frame_count = atlas.sheet.cells.len();
    let mut too_long = BTreeSet::new();
    let mut sequences_with_steps = HashSet::new();
    for (name, written) in animations {
        let animation = EaselAnimation::parse(written)
            .map_err(|why| Place::Quoted(text, name).problem(format!("animation `{name}`: {why}")))?;
        let speed = animation.speed.and_then(|speed| JsonNumber::deserialize(speed).ok());
        let hold = speed.and_then(JsonNumber::period).map_or(period, |slowness| slowed(period, slowness));
        let mut steps = Vec::new();
        for frame in animation.frames {
            if frame >= frame_count as u64 {
                too_long.insert(name);
            }
            // One blank cell after the last stands for every frame that is missing.
            steps.push(Step { cell: frame.min(frame_count as u64) as usize, hold });
        }
        if !steps.is_empty() {
            sequences_with_steps.insert(name);
        }
        let mut sequence = Sequence::new(name, steps);
        match animation.next {
            None | Some(Value::Bool(true)) => {}
            Some(Value::String(next)) if next == name => {}
            Some(next) => {
                sequence.plays = Some(1);
                sequence.next = next.as_str().filter(|next| !next.is_empty()).map(String::from);
            }
        }
        atlas.add_sequence(sequence)?;
    }
    for sequence in &mut atlas.sheet.sequences {
        sequence.next.take_if(|next| !sequences_with_steps.contains(&*next));
    }
    if !too_long.is_empty() {
        let pivot = atlas.sheet.cells.first().and_then(|cell| cell.pivot);
        atlas.add_blank("missing")?.pivot = pivot;
        let message = format!("animations play frames that the sheet lacks, which are blank: {}", quoted(too_long));
        atlas.sheet.add_warning(&text.path, message, "frames are numbered from 0, and only whole ones count");
    }
    Ok(())
}

impl<'a> EaselAnimation<'a> {
    /// Reads a frame's number, `[first, last, next, speed]`, or `{frames, next, speed}`.
    fn parse(written: &'a Value) -> Result<Self, String> {
        match written {
            Value::Array(items) => {
                let first = frame_number(&written[0])?;
                let last = items.get(1).map_or(Ok(first), frame_number)?;
                limits::STEPS.check(last.saturating_sub(first))?;
                Ok(Self { frames: (first..=last).collect(), next: items.get(2), speed: items.get(3) })
            }
            Value::Object(keys) => {
                let frames = match &written["frames"] {
                    Value::Array(frames) => frames.iter().map(frame_number).collect::<Result<_, _>>()?,
                    only => vec![frame_number(only)?],
                };
                Ok(Self { frames, next: keys.get("next"), speed: keys.get("speed") })
            }
            only => Ok(Self { frames: vec![frame_number(only)?], next: None, speed: None }),
        }
    }
}

fn frame_number(written: &Value) -> Result<u64, String> {
    match JsonWhole::deserialize(written) {
        Ok(JsonWhole(number)) => Ok(number),
        Err(_) => Err(format!("`{written}` is not a frame's number")),
    }
}
