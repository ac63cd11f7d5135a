//! Crops, pads and resizes a drawn canvas.

use bytemuck::Pod;

use super::{Resize, View, resample};
use crate::base::{Diagnostic, Error, Pixmap, Raster, Rect, Region, Result, Rgba, Size, limits, push_widened, words};

/// Where part of the canvas goes in a picture of another size. All else in that picture is the background.
#[derive(Clone, Debug)]
pub(super) struct Framing {
    /// The part of the canvas that is kept. It lies within the canvas.
    pub kept: Rect,
    /// `kept` with its padding, which may reach outside the canvas.
    pub window: Rect,
    /// Where `window` goes: a whole multiple of its size, or else smaller. It lies within the picture.
    pub target: Rect,
    /// The size of the picture.
    pub size: Size,
    pub background: Rgba,
}

impl Framing {
    /// Pads and resizes `kept` as `view` asks. Also gives the zoom that is left to the encoders, which do it for less.
    pub fn new(kept: Rect, view: &View, zoom: u32, background: Rgba) -> Result<(Self, u32)> {
        let padded = |side: u32| u64::from(side) + 2 * u64::from(view.pad);
        let art = limits::picture(padded(kept.size().width), padded(kept.size().height))?;
        let window = kept.grown(view.pad as i32);
        let (target, size, zoom) = match view.resize {
            None => (art.rect(), art, zoom),
            Some(Resize::Shrink(scale)) => {
                if !(scale > 0.0 && scale <= 1.0) {
                    return Err(Error::new(format!("a picture cannot be shrunk to {scale} times its size")));
                }
                let shrunk = scaled(art, scale);
                (shrunk.rect(), shrunk, 1)
            }
            Some(Resize::Fit(size)) => fit(art, size)?,
        };
        Ok((Self { kept, window, target, size, background }, zoom))
    }

    /// The part of a canvas that `crop` asks for.
    pub fn cropped(canvas: Size, crop: Option<Rect>) -> Result<Rect> {
        match crop {
            None => Ok(canvas.rect()),
            Some(crop) if !crop.is_empty() && canvas.rect().contains(crop) => Ok(crop),
            Some(crop) => {
                let problem = Diagnostic::new(format!("a crop of {crop} is not within the {canvas} canvas"));
                let hint = format!("it counts pixels before the zoom; {} adds room around them", words::option("pad"));
                Err(problem.with_hint(hint).into())
            }
        }
    }

    /// Whether it leaves a canvas of this size as it is.
    pub fn changes_nothing(&self, canvas: Size) -> bool {
        [self.kept, self.window, self.target, self.size.rect()] == [canvas.rect(); 4]
    }

    /// Whether it averages pixels, and so makes colours that the canvas does not have.
    pub fn shrinks(&self) -> bool {
        self.target.size().area() < self.window.size().area()
    }

    /// Whether it adds background that is not opaque.
    pub fn adds_alpha(&self) -> bool {
        let has_margin = self.kept != self.window || self.target != self.size.rect();
        has_margin && self.background.a < 255
    }

    /// A picture of only the background, for the frames of this canvas.
    pub fn blank(&self, canvas: &Raster) -> Raster {
        match canvas {
            Raster::Indexed(_, palette) if !self.shrinks() => {
                // The palette of a render always holds its background.
                let index = palette.find(self.background).unwrap_or(0);
                Raster::Indexed(Pixmap::from_fn(self.size, |_, _| index), palette.clone())
            }
            _ => Raster::Rgba(Pixmap::from_fn(self.size, |_, _| self.background)),
        }
    }

    /// Brings a picture up to date with a canvas that changed within `damage`, or anywhere.
    pub fn apply(&self, canvas: &Raster, damage: Option<&Region>, picture: &mut Raster) {
        let parts: Vec<Rect> = match damage {
            Some(damage) => damage.within(self.kept).collect(),
            None => vec![self.kept],
        };
        for part in parts {
            match (canvas, &mut *picture) {
                (_, Raster::Rgba(to)) if self.shrinks() => resample::shrink(canvas, self, self.place(part), to),
                (Raster::Rgba(from), Raster::Rgba(to)) => self.enlarge(from, part, to),
                (Raster::Indexed(from, _), Raster::Indexed(to, _)) => self.enlarge(from, part, to),
                _ => unreachable!("the picture comes from `blank`"),
            }
        }
    }

    /// Where the picture may change if the canvas changes within `on_canvas`.
    pub fn damage(&self, on_canvas: &Region) -> Region {
        let mut damage = Region::empty(self.size);
        for part in on_canvas.within(self.kept) {
            damage.add(self.place(part));
        }
        damage
    }

    /// The pixels of the picture that a part of `kept` goes into.
    fn place(&self, part: Rect) -> Rect {
        let from = self.window.size();
        let to = self.target.size();
        let part = part.shifted(-self.window.left, -self.window.top);
        let scaled = Rect {
            left: (part.left as u32 * to.width / from.width) as i32,
            top: (part.top as u32 * to.height / from.height) as i32,
            right: (part.right as u32 * to.width).div_ceil(from.width) as i32,
            bottom: (part.bottom as u32 * to.height).div_ceil(from.height) as i32,
        };
        scaled.shifted(self.target.left, self.target.top)
    }

    /// Copies a part of `kept`, each pixel once or more in each direction.
    fn enlarge<P: Pod + PartialEq>(&self, canvas: &Pixmap<P>, part: Rect, picture: &mut Pixmap<P>) {
        let factor = self.target.size().width / self.window.size().width;
        let place = self.place(part);
        let mut target_rows = place.rows();
        let mut widened = Vec::new();
        for y in part.rows() {
            widened.clear();
            push_widened(&mut widened, &canvas.row(y)[part.columns()], factor);
            for target_row in target_rows.by_ref().take(factor as usize) {
                picture.row_mut(target_row)[place.columns()].copy_from_slice(&widened);
            }
        }
    }
}

/// Centres art in `size`. Gives its place, the picture's size and the zoom that brings both to `size`.
fn fit(art: Size, size: Size) -> Result<(Rect, Size, u32)> {
    limits::picture(size.width.into(), size.height.into())?;
    if size.area() == 0 {
        return Err(Error::new(format!("a picture cannot be {size}")));
    }
    let factor = (size.width / art.width).min(size.height / art.height);
    let fitted = if factor >= 1 {
        art.times(factor)
    } else {
        let across = f64::from(size.width) / f64::from(art.width);
        let down = f64::from(size.height) / f64::from(art.height);
        scaled(art, across.min(down))
    };
    let left = (size.width - fitted.width) / 2;
    let top = (size.height - fitted.height) / 2;
    let margins_zoom_too = [left, top, size.width, size.height].iter().all(|length| length.is_multiple_of(factor));
    let zoom = if margins_zoom_too { factor } else { 1 };
    let target = Rect::new((left / zoom) as i32, (top / zoom) as i32, fitted.width / zoom, fitted.height / zoom);
    Ok((target, Size::new(size.width / zoom, size.height / zoom), zoom))
}

/// To the nearest pixel, and never to nothing.
fn scaled(size: Size, scale: f64) -> Size {
    let side = |length: u32| (f64::from(length) * scale).round().max(1.0) as u32;
    Size::new(side(size.width), side(size.height))
}
