//! A baked sheet: every frame in one grid PNG, and Aseprite-style JSON that says where each is and how long it shows.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

use serde_json_lenient::{Value, json};

use super::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer, png::encode_pixmap};
use crate::{
    base::{Diagnostic, Error, Pixmap, Result, Size, Time, limits, lock, unlock, words},
    output::{Output, Sink},
};

/// Pastes frames into a sheet in memory, and writes both files at the end.
pub(super) struct Baked {
    setup: Setup,
    layout: BakedLayout,
    sheet: Mutex<Pixmap>,
    image_path: PathBuf,
    json_path: PathBuf,
}

/// Frames go left to right and then down, with no gaps, so that the grid can also be cut without its JSON.
#[derive(Clone, Copy)]
struct BakedLayout {
    /// The size of a frame, after the zoom.
    cell: Size,
    columns: u64,
    /// The size of the whole sheet.
    size: Size,
}

impl BakedLayout {
    /// The squarest grid for `count` frames, since engines limit a texture's longer side; `None` if all are too large.
    fn new(cell: Size, count: u64) -> Option<Self> {
        let with_columns = |columns: u64| {
            let width = columns * u64::from(cell.width);
            let height = count.div_ceil(columns) * u64::from(cell.height);
            let size = limits::picture(width, height).ok()?;
            Some(Self { cell, columns, size })
        };
        let most_columns = count.min(limits::SIDE.most / u64::from(cell.width));
        let layouts = (1..=most_columns).filter_map(with_columns);
        layouts.min_by_key(|Self { size, .. }| (size.width.max(size.height), size.area(), size.height))
    }

    /// The top left corner of a frame.
    fn corner(self, index: usize) -> [i32; 2] {
        let column = index as u64 % self.columns;
        let row = index as u64 / self.columns;
        [column as i32 * self.cell.width as i32, row as i32 * self.cell.height as i32]
    }
}

impl Baked {
    pub fn new(output: &Output, setup: &Setup) -> Result<Self> {
        let Some((image_path, json_path)) = output.path().zip(output.companion()) else {
            return Err(Error::new("a sheet needs a file name"));
        };
        let count = setup.timeline.extent.range.len();
        let Some(layout) = BakedLayout::new(setup.size(), count as u64) else {
            return Err(too_large(setup.size(), count).in_file(image_path).into());
        };
        let sheet = Mutex::new(Pixmap::blank(layout.size));
        Ok(Self { setup: setup.clone(), layout, sheet, image_path: image_path.into(), json_path })
    }
}

fn too_large(cell: Size, count: usize) -> Diagnostic {
    let frames = words::count(count, "frame");
    let side = limits::SIDE.most;
    let area = limits::AREA.most;
    let message =
        format!("a sheet of {frames} of {cell} is over the limit of {side} pixels a side or {area} in a picture");
    let hint = format!("bake a part with {}, or use a smaller {}", words::option("range"), words::option("zoom"));
    Diagnostic::new(message).with_hint(hint)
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
            lock(&self.sheet).paste(&picture, x, y);
        }
        Ok(Box::new(|| Ok(())))
    }
}

impl Writer for Baked {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let Self { setup, layout, sheet, image_path, json_path } = *self;
        let mut image = Sink::file(&image_path, false)?;
        let mut json = Sink::file(&json_path, false)?;
        image.put(&encode_pixmap(&unlock(sheet), setup.level)?)?;
        write_json(&mut json, &setup, layout, &image_path)?;

        let mut losses = Vec::new();
        if !setup.timeline.representative_holds().all(is_whole_millis) {
            losses.push("engines will read durations in whole milliseconds, which do not drift".into());
        }
        Ok(Finished {
            frames: setup.timeline.extent.range.len(),
            bytes: image.length() + json.length(),
            files: vec![image.finish()?, json.finish()?],
            exact: true,
            losses,
        })
    }
}

/// Writes the JSON a frame at a time, each on one line, so that a long list is never all in memory.
fn write_json(json: &mut Sink, setup: &Setup, layout: BakedLayout, image_path: &Path) -> Result<()> {
    json.put(b"{\"frames\": [")?;
    for index in 0..setup.timeline.extent.range.len() {
        let separator = if index == 0 { "" } else { "," };
        json.put(format!("{separator}\n  {}", frame_entry(setup, layout, index)).as_bytes())?;
    }

    // Our signature is the last value in `meta`, and is known only when all before it has been written.
    const AFTER_SIGNATURE: &str = "\"\n}}\n";
    let meta = format!("{:#}", meta(setup, layout, image_path));
    let unclosed_meta = meta.trim_end_matches(['\n', '}']);
    json.put(format!("\n],\n\"meta\": {unclosed_meta},\n  \"mark\": \"").as_bytes())?;
    let signature = json.signature(AFTER_SIGNATURE.len())?;
    json.put((signature + AFTER_SIGNATURE).as_bytes())
}

fn frame_entry(setup: &Setup, layout: BakedLayout, index: usize) -> Value {
    let frame = setup.timeline.extent.range.start + index;
    let slot = setup.timeline.slot(frame..frame + 1);
    let [x, y] = layout.corner(index);
    let Size { width, height } = layout.cell;
    let mut entry = json!({
        // Phaser finds the frames of a tag only under bare numbers.
        "filename": index.to_string(),
        "frame": { "x": x, "y": y, "w": width, "h": height },
        "rotated": false,
        "trimmed": false,
        "spriteSourceSize": { "x": 0, "y": 0, "w": width, "h": height },
        "sourceSize": { "w": width, "h": height },
        // Many loaders take only an integer. Rounding the two ends keeps errors from adding up.
        "duration": (slot.end.rounded(1000) - slot.start.rounded(1000)).max(1),
    });
    let duration = slot.end - slot.start;
    if !is_whole_millis(duration) {
        let (numerator, denominator) = duration.fraction();
        entry["exactSeconds"] = format!("{numerator}/{denominator}").into();
    }
    entry
}

fn meta(setup: &Setup, layout: BakedLayout, image: &Path) -> Value {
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
