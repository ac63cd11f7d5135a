//! One picture or animation on the page.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{
    base::{Result, Size, Time},
    encode::png_bytes,
    output::Format,
    pipeline::Animation,
    sheet::Cell,
};

/// An animation that is larger would make the page slow to open, so only its first frame goes in.
const LARGEST_EMBEDDED: usize = 16 << 20;
/// Small art is enlarged by a whole number to about this many CSS pixels.
const SMALL_ART_SIDE: u32 = 144;
/// Larger art is shrunk to fit this many CSS pixels.
const LARGEST_SHOWN: Size = Size::new(960, 540);
/// A still with a longer side is reduced to this. A game's backdrops would otherwise be most of the page.
const THUMBNAIL_SIDE: u32 = 256;

/// One animation or picture in a [`Gallery`](super::Gallery).
pub struct Card {
    pub(super) name: String,
    pub(super) size: Size,
    /// Its frames and its duration; `None` for a cell.
    pub(super) length: Option<(usize, Time)>,
    pub(super) media: Media,
    /// The format and the URL of each output.
    pub(super) links: Vec<(Format, String)>,
}

/// What a card shows, by URL.
#[derive(Hash)]
pub(super) enum Media {
    Image(String),
    Video(String),
    /// In place of an animation that is too large to embed.
    FirstFrame(String),
    /// A still, reduced to this size.
    Thumbnail(String, Size),
}

impl Card {
    /// A card that holds one cell, reduced if it is large.
    pub(super) fn of_cell(cell: &Cell) -> Result<Self> {
        let pixels = cell.to_pixmap()?;
        let size = fitted(cell.size, Size::new(THUMBNAIL_SIDE, THUMBNAIL_SIDE));
        let media = if size == cell.size {
            Media::Image(png_url(&png_bytes(&pixels)?))
        } else {
            Media::Thumbnail(png_url(&png_bytes(&pixels.thumbnail(size))?), size)
        };
        Ok(Self { name: cell.name.clone(), size: cell.size, length: None, media, links: Vec::new() })
    }

    /// Its size on the page, unless the window is narrower.
    pub(super) fn shown(&self) -> Size {
        if let Media::Thumbnail(_, size) = self.media {
            return size;
        }
        let zoom = (SMALL_ART_SIDE / self.size.width.max(self.size.height)).max(1);
        fitted(self.size.times(zoom), LARGEST_SHOWN)
    }

    /// Whether it is shown smaller than it is, when dropping pixels would look worse than blending them.
    pub(super) fn is_shrunk(&self) -> bool {
        self.shown().area() < self.size.area()
    }
}

/// `size`, made smaller in proportion if it does not fit in `room`.
fn fitted(size: Size, room: Size) -> Size {
    let across = f64::from(room.width) / f64::from(size.width);
    let down = f64::from(room.height) / f64::from(size.height);
    let scale = across.min(down).min(1.0);
    let scaled = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
    Size::new(scaled(size.width), scaled(size.height))
}

fn png_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}

/// Collects the APNG that goes into the page.
#[derive(Default)]
pub(super) struct EmbeddedPng {
    /// Emptied once there are too many.
    bytes: Vec<u8>,
    is_too_large: bool,
}

impl EmbeddedPng {
    pub fn media(&self, animation: &Animation) -> Result<Media> {
        if !self.is_too_large {
            return Ok(Media::Image(png_url(&self.bytes)));
        }
        let first_frame = animation.player()?.frame(animation.extent().range.start)?;
        Ok(Media::FirstFrame(png_url(&png_bytes(&first_frame)?)))
    }
}

impl Write for EmbeddedPng {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_too_large |= self.bytes.len() + bytes.len() > LARGEST_EMBEDDED;
        if self.is_too_large {
            self.bytes = Vec::new();
        } else {
            self.bytes.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
