//! One picture of a sheet, decoded only when it is first needed.

use std::{
    fmt,
    path::Path,
    sync::{Arc, LazyLock},
};

use rayon::prelude::*;

use super::{ColorKey, cost::Cost, swap::ColorSwaps};
use crate::base::{Pixmap, Rect, Result, Rgba, Size, Time};

/// A cell's pixels: upright, and trimmed to what is not transparent.
///
/// Every format is brought to this one form, so how a file packed a cell cannot show in a render.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Art {
    rect: Rect,
    pixels: Arc<Pixmap>,
}

impl Art {
    /// Places `pixels` with their corner at `(x, y)` in a cell of `size`, dropping any that fall outside it.
    pub(crate) fn new(mut pixels: Pixmap, x: i32, y: i32, size: Size) -> Self {
        for pixel in pixels.pixels_mut() {
            *pixel = pixel.normalized();
        }
        let inside = size.rect().shifted(x.saturating_neg(), y.saturating_neg()).intersection(pixels.size().rect());
        match pixels.content(inside) {
            Rect::EMPTY => Self::default(),
            content => Self { rect: content.shifted(x, y), pixels: pixels.trimmed(content).into() },
        }
    }

    /// The art of a cell that is exactly these pixels.
    pub(crate) fn whole(pixels: Pixmap) -> Self {
        let size = pixels.size();
        Self::new(pixels, 0, 0, size)
    }

    /// Where the pixels lie in the cell; empty for a blank cell.
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// The pixels of [`rect`](Self::rect).
    pub fn pixels(&self) -> &Pixmap {
        &self.pixels
    }

    pub(crate) fn shared_pixels(&self) -> Arc<Pixmap> {
        self.pixels.clone()
    }

    /// A copy of part of the cell.
    pub(crate) fn cropped(&self, rect: Rect) -> Pixmap {
        self.pixels.cropped(rect.shifted(-self.rect.left, -self.rect.top))
    }
}

/// Pixels that are decoded on first use. A failure is kept too.
type LazyArt = LazyLock<Result<Art>, Box<dyn FnOnce() -> Result<Art> + Send>>;

fn force(art: &LazyArt) -> Result<&Art> {
    LazyLock::force(art).as_ref().map_err(Clone::clone)
}

/// Gives the pixels in a rectangle of a cell. It must not use rayon, for the reason given at [`Cell::new`].
pub(crate) type Crop = Arc<dyn Fn(Rect) -> Result<Pixmap> + Send + Sync>;

/// The rectangle of a still image that a cell shows.
#[derive(Clone)]
pub(crate) struct Patch {
    pub image: Arc<Path>,
    pub rect: Rect,
    /// Whether the cell is the image itself. A cell that was cut from it may have been turned or padded.
    is_original: bool,
}

/// One picture of a sheet. Clones share their pixels.
#[derive(Clone)]
pub struct Cell {
    /// The file's name for it, without an image extension; its number if the file gives none.
    pub name: String,
    /// Its untrimmed size.
    pub size: Size,
    /// The file's pivot, in pixels from the untrimmed top-left corner.
    pub pivot: Option<[f64; 2]>,
    /// How long the file shows it.
    pub duration: Option<Time>,
    /// Cells with the same number here show one frame of the art, moved or tinted in different ways.
    pub(crate) art_frame: Option<usize>,
    /// Whether a render makes the part that shows when it draws a frame, instead of keeping the whole in memory.
    pub(crate) is_deferred: bool,
    /// `None` if it is put together from several pictures, which may hide one another.
    pub(crate) patch: Option<Patch>,
    art: Arc<LazyArt>,
    crop: Option<Crop>,
    cost: Option<Arc<Cost>>,
}

impl Cell {
    /// A cell whose pixels `decode` makes when they are first needed.
    ///
    /// `decode` must not use rayon: a thread that waits for its own cell could be handed a job that needs it too.
    pub(crate) fn new(name: impl ToString, size: Size, decode: impl FnOnce() -> Result<Art> + Send + 'static) -> Self {
        let art = Arc::new(LazyArt::new(Box::new(decode)));
        Self {
            name: name.to_string(),
            size,
            pivot: None,
            duration: None,
            art_frame: None,
            is_deferred: false,
            patch: None,
            art,
            crop: None,
            cost: None,
        }
    }

    /// A cell of which `draw` makes any rectangle, inside it or not.
    pub(crate) fn drawn(size: Size, draw: impl Fn(Rect) -> Result<Pixmap> + Send + Sync + 'static) -> Self {
        let draw: Crop = Arc::new(draw);
        let draw_whole = draw.clone();
        Self::new("", size, move || draw_whole(size.rect()).map(Art::whole)).with_crop(draw)
    }

    /// A cell with nothing in it.
    pub(crate) fn blank(name: impl ToString, size: Size) -> Self {
        Self::new(name, size, || Ok(Art::default()))
    }

    /// A cell with the same name, size, pivot and duration, whose pixels `decode` makes.
    pub(crate) fn with_art(&self, decode: impl FnOnce() -> Result<Art> + Send + 'static) -> Self {
        self.with_pixels_of(Self::new("", self.size, decode))
    }

    /// A cell with the same name, pivot and duration, which shows what `other` does.
    pub(crate) fn with_pixels_of(&self, other: Self) -> Self {
        Self { name: self.name.clone(), pivot: self.pivot, duration: self.duration, art_frame: self.art_frame, ..other }
    }

    /// The same cell, counting toward the limit on decoded art.
    pub(crate) fn with_cost(self, cost: Arc<Cost>) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// The same cell, known to be the whole of the still image at this path.
    pub(crate) fn with_image(self, image: &Path) -> Self {
        Self { patch: Some(Patch { image: image.into(), rect: self.size.rect(), is_original: true }), ..self }
    }

    /// The same cell, with a way to decode a part of it that is quicker than decoding the whole.
    pub(crate) fn with_crop(self, crop: Crop) -> Self {
        Self { crop: Some(crop), ..self }
    }

    /// A cell of `size`, which `arrange` makes from the pixels in `rect` of this one.
    pub(crate) fn part(
        &self,
        name: impl ToString,
        size: Size,
        rect: Rect,
        arrange: impl FnOnce(Pixmap) -> Art + Send + 'static,
    ) -> Self {
        let whole = self.art.clone();
        let crop = self.crop.clone();
        let pixels = move || match crop {
            Some(crop) => crop(rect),
            None => Ok(force(&whole)?.cropped(rect)),
        };
        let original = self.patch.clone().filter(|patch| patch.is_original);
        let patch = original.map(|whole| Patch { rect, is_original: false, ..whole });
        Self { patch, cost: self.cost_of_copy(rect.size()), ..Self::new(name, size, move || pixels().map(arrange)) }
    }

    fn cost_of_copy(&self, part: Size) -> Option<Arc<Cost>> {
        self.cost.as_ref().map(|cost| cost.of_copy(part))
    }

    /// Decodes these cells in parallel, unless together they would pass the limit on decoded art.
    pub(crate) fn decode_all(cells: &[&Self]) -> Result<()> {
        for cell in cells {
            cell.reserve()?;
        }
        // A few backdrops may be most of the work, so each cell is a job of its own.
        let first_error = cells.par_iter().with_max_len(1).find_map_first(|cell| cell.decode().err());
        first_error.map_or(Ok(()), Err)
    }

    /// Does all that can fail in making its pixels.
    fn decode(&self) -> Result<()> {
        if self.is_deferred { self.cropped(Rect::EMPTY).map(drop) } else { self.art().map(drop) }
    }

    /// About the most memory that it holds once it is decoded.
    pub(crate) fn most_bytes(&self) -> usize {
        let is_drawn_from_glyphs = self.is_deferred && self.cost.is_none();
        // Four bytes a pixel for the image that was decoded, and four for the cell that is cut from it.
        if is_drawn_from_glyphs { 0 } else { 8 * self.size.area() }
    }

    /// Counts its pixels toward the limit on decoded art.
    pub(crate) fn reserve(&self) -> Result<()> {
        self.cost.as_deref().map_or(Ok(()), Cost::reserve)
    }

    /// Its pixels, decoded on the first call.
    pub fn art(&self) -> Result<&Art> {
        self.reserve()?;
        force(&self.art)
    }

    /// Its pixels, for one look at them. Those of a deferred cell are not kept.
    pub(crate) fn art_for_now(&self) -> Result<Art> {
        if self.is_deferred {
            self.reserve()?;
            return self.cropped(self.size.rect()).map(Art::whole);
        }
        self.art().cloned()
    }

    /// Its pixels, where loading has already reported any failure to decode them.
    #[inline]
    pub(crate) fn decoded(&self) -> &Art {
        static BLANK: LazyLock<Art> = LazyLock::new(Art::default);
        LazyLock::force(&self.art).as_ref().unwrap_or_else(|_| &BLANK)
    }

    /// The whole untrimmed picture.
    pub fn to_pixmap(&self) -> Result<Pixmap> {
        Ok(self.art_for_now()?.cropped(self.size.rect()))
    }

    /// A rectangle of it, without decoding the rest if it can do that.
    pub(crate) fn cropped(&self, rect: Rect) -> Result<Pixmap> {
        match &self.crop {
            Some(crop) => crop(rect),
            None => Ok(self.art()?.cropped(rect)),
        }
    }

    /// The same cell with some of its colours swapped.
    pub(crate) fn swapped(&self, swaps: Arc<ColorSwaps>) -> Self {
        self.recolored(move |pixels| {
            swaps.apply(pixels);
            Ok(())
        })
    }

    /// The same cell with one colour made transparent. The corner is that of the sheet's `first` cell.
    pub(crate) fn keyed(&self, key: ColorKey, first: &Self) -> Self {
        let first = first.clone();
        self.recolored(move |pixels| {
            let key = match key {
                ColorKey::Color(color) => color,
                ColorKey::Corner => first.art()?.cropped(Rect::new(0, 0, 1, 1))[(0, 0)],
            };
            for pixel in pixels.pixels_mut() {
                *pixel = if *pixel == key { Rgba::CLEAR } else { *pixel };
            }
            Ok(())
        })
    }

    /// The same cell, with a copy of its pixels that `recolor` has changed.
    fn recolored(&self, recolor: impl FnOnce(&mut Pixmap) -> Result<()> + Send + 'static) -> Self {
        let size = self.size;
        let plain = self.art.clone();
        let recolored = self.with_art(move || {
            let plain = force(&plain)?;
            let mut pixels = plain.pixels().clone();
            recolor(&mut pixels)?;
            Ok(Art::new(pixels, plain.rect.left, plain.rect.top, size))
        });
        Self { patch: self.patch.clone(), cost: self.cost_of_copy(size), ..recolored }
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cell({:?}, {})", self.name, self.size)
    }
}
