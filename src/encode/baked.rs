//! A baked sheet: every frame in one grid PNG, and Aseprite-style JSON that says where each is and how long it shows.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

use serde_json::{Value, json};

use super::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer, png_bytes};
use crate::{
    base::{Diagnostic, Pixmap, Result, Size, Time, limits, lock, unlock, words},
    output::{Output, Sink},
};

pub(super) struct Baked {
    setup: Setup,
    layout: Layout,
    grid: Mutex<Pixmap>,
    image: PathBuf,
    json: PathBuf,
}

/// Frames go left to right and then down, with no gaps, so that the grid can also be cut without its JSON.
#[derive(Clone, Copy)]
struct Layout {
    cell: Size,
    columns: u64,
    size: Size,
}

impl Layout {
    /// The squarest grid within the limits, since engines limit a texture's longer side.
    fn new(cell: Size, count: u64) -> Option<Self> {
        let with_columns = |columns: u64| {
            let (width, height) = (columns * u64::from(cell.width), count.div_ceil(columns) * u64::from(cell.height));
            Some(Self { cell, columns, size: limits::picture(width, height).ok()? })
        };
        let layouts = (1..=count.min(limits::SIDE.most / u64::from(cell.width))).filter_map(with_columns);
        layouts.min_by_key(|Self { size, .. }| (size.width.max(size.height), size.area(), size.height))
    }

    fn corner(self, index: usize) -> [i32; 2] {
        let (column, row) = (index as u64 % self.columns, index as u64 / self.columns);
        [column as i32 * self.cell.width as i32, row as i32 * self.cell.height as i32]
    }
}

impl Baked {
    pub fn new(output: &Output, setup: &Setup) -> Result<Self> {
        let (image, json) = output.path().zip(output.companion()).ok_or(String::from("a sheet needs a file name"))?;
        let (cell, count) = (setup.size(), setup.timeline.extent.range.len());
        let layout = Layout::new(cell, count as u64).ok_or_else(|| {
            let (frames, side, area) = (words::count(count, "frame"), limits::SIDE.most, limits::AREA.most);
            Diagnostic::new(format!(
                "a sheet of {frames} of {cell} is over the limit of {side} pixels a side or {area} in a picture"
            ))
            .with_hint(format!(
                "bake a part with {}, or use a smaller {}",
                words::option("range"),
                words::option("zoom")
            ))
            .in_file(image)
        })?;
        Ok(Self {
            setup: setup.clone(),
            layout,
            grid: Mutex::new(Pixmap::blank(layout.size)),
            image: image.into(),
            json,
        })
    }
}

impl Encoder for Baked {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn bytes_per_pixel(&self) -> usize {
        0
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let picture = frame.picture.to_pixmap(self.setup.canvas.rect(), self.setup.zoom);
        for number in frame.slot.frames.clone() {
            let [x, y] = self.layout.corner(number - self.setup.timeline.extent.range.start);
            lock(&self.grid).paste(&picture, x, y);
        }
        Ok(Box::new(|| Ok(())))
    }
}

impl Writer for Baked {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let Self { setup, layout, grid, image, json } = *self;
        let (mut png, mut text) = (Sink::file(&image, false)?, Sink::file(&json, false)?);
        png.put(&png_bytes(&unlock(grid))?)?;
        let frames = setup.timeline.extent.range.len();
        for index in 0..frames {
            let before = if index == 0 { "{\"frames\": [" } else { "," };
            text.put(format!("{before}\n  {}", entry(&setup, layout, index)).as_bytes())?;
        }
        // The mark is the last value, and is known only when all before it has been written.
        let (meta, end) = (format!("{:#}", meta(&setup, layout, &image)), "\"\n}}\n");
        text.put(format!("\n],\n\"meta\": {},\n  \"mark\": \"", meta.trim_end_matches(['\n', '}'])).as_bytes())?;
        let mark = text.mark(end.len())?;
        text.put((mark + end).as_bytes())?;

        let rounded = setup.timeline.holds().any(|hold| !is_whole_millis(hold));
        let losses = rounded.then(|| "engines will read durations in whole milliseconds, which do not drift".into());
        let bytes = png.length() + text.length();
        Ok(Finished {
            files: vec![png.finish()?, text.finish()?],
            frames,
            bytes,
            exact: true,
            losses: Vec::from_iter(losses),
        })
    }
}

fn entry(setup: &Setup, layout: Layout, index: usize) -> Value {
    let (frame, [x, y]) = (setup.timeline.extent.range.start + index, layout.corner(index));
    let (slot, Size { width, height }) = (setup.timeline.slot(frame..frame + 1), layout.cell);
    let mut entry = json!({
        // Phaser finds the frames of a tag only under bare numbers.
        "filename": index.to_string(),
        "frame": { "x": x, "y": y, "w": width, "h": height },
        "rotated": false,
        "trimmed": false,
        "spriteSourceSize": { "x": 0, "y": 0, "w": width, "h": height },
        "sourceSize": { "w": width, "h": height },
        // Many loaders take only an integer.
        "duration": (slot.end.rounded(1000) - slot.start.rounded(1000)).max(1),
    });
    if !is_whole_millis(slot.end - slot.start) {
        let (numerator, denominator) = (slot.end - slot.start).fraction();
        entry["exactSeconds"] = format!("{numerator}/{denominator}").into();
    }
    entry
}

fn meta(setup: &Setup, layout: Layout, image: &Path) -> Value {
    let last = setup.timeline.extent.range.len() - 1;
    let mut tag = json!({ "name": setup.name, "from": 0, "to": last, "direction": "forward" });
    if let Some(plays) = setup.settings.plays {
        tag["repeat"] = plays.to_string().into();
    }
    json!({
        "app": "spriteanim",
        "version": "1",
        "image": image.file_name().unwrap_or_default().to_string_lossy(),
        "format": "RGBA8888",
        "size": { "w": layout.size.width, "h": layout.size.height },
        "scale": "1",
        "frameTags": [tag],
        "layers": [],
        "slices": [],
    })
}

fn is_whole_millis(time: Time) -> bool {
    Time::from_millis(time.rounded(1000)) == time
}
