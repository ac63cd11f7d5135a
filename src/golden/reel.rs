//! Plays footage forward, holding one picture at a time.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use bytemuck::Pod;

use super::{
    footage::{Footage, Source},
    record::CHUNK,
};
use crate::{
    base::{Error, Files, Pixmap, Raster, Rect, Result, push_zoomed},
    pipeline,
    sheet::{Frames, PngIndex, PngStream},
};

/// Below this many pixels, handing one side to another thread costs more than it saves.
const SHARED_AREA: usize = 1 << 15;

pub(super) struct Reel {
    player: Player,
    /// The picture after the one that shows.
    next: usize,
}

enum Player {
    /// With the zoom, and the picture after it.
    Drawn(Box<pipeline::Player>, u32, Option<Arc<Raster>>),
    Png(Box<PngStream>),
    File(Box<Frames>, Option<Raster>),
    Stills(Arc<[PathBuf]>, Option<Box<Reel>>),
}

impl Reel {
    pub fn new(footage: &Footage) -> Result<Self> {
        let player = match &footage.source {
            Source::Scene(animation, _) | Source::Sequence(animation, ..) => {
                Player::Drawn(Box::new(animation.player()?.forward_only()), animation.zoom(), None)
            }
            Source::Png(path, _) => Player::Png(Box::new(PngStream::open(path)?)),
            Source::File(path) => Player::File(Box::new(Frames::open(path, &Files::new())?), None),
            Source::Stills(paths) => Player::Stills(paths.clone(), None),
        };
        Ok(Self { player, next: 0 })
    }

    fn of_still(path: &Path) -> Result<Self> {
        let player = match PngIndex::read(path, CHUNK, &Files::new())? {
            Some(_) => Player::Png(Box::new(PngStream::open(path)?)),
            None => Player::File(Box::new(Frames::open(path, &Files::new())?), None),
        };
        let mut reel = Self { player, next: 0 };
        reel.advance_to(0)?;
        Ok(reel)
    }

    /// Whether going to this picture is work enough for a thread. A PNG finds its own help, and is better left to.
    pub fn needs_thread_for(&self, picture: usize) -> bool {
        self.next <= picture && self.picture().size().area() >= SHARED_AREA && !matches!(self.player, Player::Png(_))
    }

    /// Goes forward to a picture. Nothing changed outside the rectangle that it gives.
    pub fn advance_to(&mut self, picture: usize) -> Result<Rect> {
        if picture < self.next {
            return Ok(Rect::EMPTY);
        }
        let mut steps = std::mem::replace(&mut self.next, picture + 1)..=picture;
        match &mut self.player {
            Player::Drawn(player, zoom, shown) => {
                // Letting go of the last picture lets the player paint over it.
                let mut enlarged = shown.take().filter(|_| *zoom > 1).map(Arc::unwrap_or_clone);
                let (drawn, changed) = player.show(picture)?;
                if *zoom > 1 {
                    enlarge(&drawn, changed, *zoom, &mut enlarged);
                }
                *shown = Some(enlarged.map_or(drawn, Arc::new));
                return Ok(changed.times(*zoom));
            }
            Player::Png(stream) => return steps.try_fold(Rect::EMPTY, |all, _| Ok(all.union(stream.step()?))),
            Player::File(frames, shown) => {
                for _ in steps {
                    let (pixels, _) = frames.next().ok_or_else(|| Error::new("a file changed while it was read"))??;
                    *shown = Some(Raster::Rgba(pixels));
                }
            }
            Player::Stills(paths, shown) => *shown = Some(Box::new(Self::of_still(&paths[picture])?)),
        }
        Ok(self.picture().size().rect())
    }

    /// The picture that it is at.
    pub fn picture(&self) -> &Raster {
        static NONE_YET: LazyLock<Raster> = LazyLock::new(|| Raster::Rgba(Pixmap::default()));
        let picture = match &self.player {
            Player::Drawn(_, _, shown) => shown.as_deref(),
            Player::Png(stream) => stream.canvas(),
            Player::File(_, shown) => shown.as_ref(),
            Player::Stills(_, shown) => shown.as_deref().map(Self::picture),
        };
        picture.unwrap_or(&NONE_YET)
    }
}

/// Brings the enlargement of a picture up to date within `rect`.
fn enlarge(small: &Raster, rect: Rect, zoom: u32, large: &mut Option<Raster>) {
    fn copy<P: Pod + PartialEq>(small: &Pixmap<P>, rect: Rect, zoom: u32, large: &mut Pixmap<P>) {
        let (target, mut rows) = (rect.times(zoom), Vec::new());
        for (y, top) in rect.rows().zip(target.rows().step_by(zoom as usize)) {
            rows.clear();
            push_zoomed(&mut rows, &small.row(y)[rect.columns()], zoom);
            for (y, row) in (top..).zip(rows.chunks(target.columns().len())) {
                large.row_mut(y)[target.columns()].copy_from_slice(row);
            }
        }
    }
    let size = small.size().times(zoom);
    let large = large.get_or_insert_with(|| match small {
        Raster::Indexed(_, palette) => Raster::Indexed(Pixmap::blank(size), palette.clone()),
        Raster::Rgba(_) => Raster::Rgba(Pixmap::blank(size)),
    });
    match (small, large) {
        (Raster::Indexed(small, _), Raster::Indexed(large, _)) => copy(small, rect, zoom, large),
        (Raster::Rgba(small), Raster::Rgba(large)) => copy(small, rect, zoom, large),
        _ => unreachable!("the frames of an animation have one pixel type"),
    }
}
