//! What a pass over the draw lists shows: the stamps in use, whether anything blends, and what stays still.

use rustc_hash::FxHashSet;

use super::{
    DrawList,
    item::{Item, Paint, Shape},
    prepared::CellKey,
};
use crate::{
    base::{Rect, Rgba, Size},
    sheet::Cell,
};

/// Recoloured copies of cells may take this many pixels before drawing in colour is the better choice.
const MOST_RECOLORED: usize = 64 << 20;

/// What frames are drawn on.
#[derive(Clone, Copy)]
pub(crate) struct Backing {
    pub size: Size,
    pub background: Rgba,
    /// Outside this, frame 0 stays.
    pub clip: Rect,
    /// Whether each frame is drawn over the last.
    pub trails: bool,
}

/// What a pass over the draw lists has shown so far.
pub(crate) struct Survey<'a> {
    pub(super) backing: Backing,
    pub(super) cells: &'a [Cell],
    /// The items at the back that are the same in every list.
    pub(super) still: Option<Vec<Item>>,
    /// In the order first seen, so that the palette does not depend on hashing.
    pub(super) stamps: Vec<CellKey>,
    seen: FxHashSet<CellKey>,
    recolored: usize,
    /// Whether any item mixes colours.
    pub(super) blends: bool,
    /// For each list, a cell that hides the whole background if it is solid; `None` once a list has none.
    pub(super) covers: Option<FxHashSet<CellKey>>,
}

impl<'a> Survey<'a> {
    pub fn new(backing: Backing, cells: &'a [Cell]) -> Self {
        let (stamps, seen, covers) = (Vec::new(), FxHashSet::default(), Some(FxHashSet::default()));
        let (still, blends) = (backing.trails.then(Vec::new), !matches!(backing.background.a, 0 | 255));
        Self { backing, cells, still, stamps, seen, recolored: 0, blends, covers }
    }

    pub fn add(&mut self, list: &DrawList) {
        self.keep_still(&list.items);
        list.items.iter().for_each(|item| self.note(item));
        match (list.items.iter().take(8).find(|item| self.spans_canvas(item)), &mut self.covers) {
            (Some(cover), Some(covers)) => _ = covers.insert(CellKey::of::<u8>(cover)),
            _ => self.covers = None,
        }
    }

    /// Adds a survey of later lists, with the same result as adding those lists.
    pub fn absorb(&mut self, later: Self) {
        later.still.iter().for_each(|items| self.keep_still(items));
        self.blends |= later.blends;
        later.stamps.into_iter().for_each(|key| self.note_stamp(key));
        self.covers = self.covers.take().zip(later.covers).map(|(ours, theirs)| &ours | &theirs);
    }

    fn keep_still(&mut self, items: &[Item]) {
        let still = self.still.get_or_insert_with(|| items.into());
        still.truncate(still.iter().zip(items).take_while(|(a, b)| a == b).count());
    }

    #[inline]
    pub(super) fn note(&mut self, item: &Item) {
        self.blends |= !item.paint.covers() || matches!(&item.shape, Shape::Warped(warp) if warp.is_smooth());
        self.note_stamp(if self.blends { CellKey::of::<Rgba>(item) } else { CellKey::of::<u8>(item) });
    }

    #[inline]
    fn note_stamp(&mut self, key: CellKey) {
        if !self.seen.contains(&key) {
            self.seen.insert(key);
            self.stamps.push(key);
            if key.paint != Paint::PLAIN {
                self.recolored += self.cells[key.cell as usize].size.area() + 1024;
                self.blends |= self.recolored > MOST_RECOLORED;
            }
        }
    }

    fn spans_canvas(&self, item: &Item) -> bool {
        let art = self.cells[item.cell as usize].decoded().rect().size();
        item.has_no_gaps(art) && item.paint.tint.a == 255 && item.bounds == self.backing.size.rect()
    }
}
