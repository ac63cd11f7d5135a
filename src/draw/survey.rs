//! What a pass over the draw lists shows: the cells in use, whether anything blends, and what stays still.

use std::{hash::Hash, sync::Arc};

use rustc_hash::FxHashSet;

use super::{
    DeferredArt, DrawList, DrawPlan,
    art_colors::PaintedArt,
    item::{Item, Paint, Shape},
    prepared::CellKey,
};
use crate::{
    base::{Pixmap, Rect, Rgba, Size},
    sheet::Cell,
};

/// Recoloured copies of cells may take this many pixels before drawing in colour is the better choice.
const MOST_RECOLORED: usize = 64 << 20;
/// What each such copy costs however small it is, counted in pixels.
const COPY_OVERHEAD: usize = 1024;
/// A tween of tint makes a new look in every frame, so only this many are remembered.
const MOST_LOOKS: usize = 4096;
/// An item that hides the whole background is looked for among this many at the back.
const BACK_ITEMS: usize = 8;

/// What frames are drawn on.
#[derive(Clone, Copy)]
pub(crate) struct CanvasSpec {
    pub size: Size,
    pub background: Rgba,
    /// Outside this, frame 0 stays.
    pub clip: Rect,
    /// Whether each frame is drawn over the last.
    pub trails: bool,
}

/// What a pass over the draw lists has shown so far.
pub(crate) struct Survey<'a> {
    pub(super) canvas: CanvasSpec,
    pub(super) cells: &'a [Cell],
    /// The items at the back that are the same in every list; `None` before the first list.
    pub(super) still: Option<Vec<Item>>,
    /// The cells that must be prepared for drawing.
    pub(super) keys: FirstSeen<CellKey>,
    /// Each cell with each opaque paint that it is drawn in. Unlike `keys`, it keeps the paint when items blend.
    pub(super) looks: FirstSeen<CellKey>,
    /// The pixels that recoloured copies of the cells would take.
    recolored: usize,
    /// Whether any item mixes colours.
    pub(super) blends: bool,
    /// For each list, a cell that hides the whole background if it is solid; `None` once a list has none.
    pub(super) covers: Option<FxHashSet<CellKey>>,
    pub(super) deferred_art: Option<Arc<dyn DeferredArt>>,
    /// The art that is drawn by the scenes which are used as sheets.
    pub(super) scene_looks: Vec<PaintedArt>,
}

/// Distinct values in the order first seen, so that nothing made from them depends on hashing.
pub(super) struct FirstSeen<T> {
    pub list: Vec<T>,
    set: FxHashSet<T>,
}

impl<T: Copy + Eq + Hash> FirstSeen<T> {
    fn new() -> Self {
        Self { list: Vec::new(), set: FxHashSet::default() }
    }

    /// Says whether it is new.
    #[inline]
    fn insert(&mut self, value: T) -> bool {
        // Nearly every value is known, and looking is quicker than inserting.
        if self.set.contains(&value) {
            return false;
        }
        self.set.insert(value);
        self.list.push(value);
        true
    }
}

impl<'a> Survey<'a> {
    pub fn new(canvas: CanvasSpec, cells: &'a [Cell]) -> Self {
        Self {
            canvas,
            cells,
            // With trails even a still item is drawn again in each frame, over the trails of others.
            still: canvas.trails.then(Vec::new),
            keys: FirstSeen::new(),
            looks: FirstSeen::new(),
            recolored: 0,
            blends: !matches!(canvas.background.a, 0 | 255),
            covers: Some(FxHashSet::default()),
            deferred_art: None,
            scene_looks: Vec::new(),
        }
    }

    /// Supplies what makes the deferred cells, and the plans of the scenes among them.
    pub fn add_deferred<'p>(&mut self, art: Arc<dyn DeferredArt>, plans: impl Iterator<Item = &'p DrawPlan>) {
        self.deferred_art = Some(art);
        for plan in plans {
            self.scene_looks.extend_from_slice(&plan.looks);
        }
    }

    pub fn add(&mut self, list: &DrawList) {
        self.keep_still(&list.items);
        for item in &list.items {
            self.note(item);
        }
        if self.covers.is_none() {
            return;
        }
        let cover = list.items.iter().take(BACK_ITEMS).find(|item| self.spans_canvas(item));
        match (cover, &mut self.covers) {
            (Some(Item { shape: Shape::Deferred(_), .. }), _) => {}
            (Some(cover), Some(covers)) => _ = covers.insert(CellKey::of::<u8>(cover)),
            _ => self.covers = None,
        }
    }

    /// Adds a survey of later lists, with the same result as adding those lists.
    pub fn absorb(&mut self, later: Self) {
        if let Some(items) = &later.still {
            self.keep_still(items);
        }
        self.blends |= later.blends;
        for key in later.keys.list {
            self.note_key(key);
        }
        for look in later.looks.list {
            self.note_look(look);
        }
        self.covers = self.covers.take().zip(later.covers).map(|(ours, theirs)| &ours | &theirs);
    }

    fn keep_still(&mut self, items: &[Item]) {
        let still = self.still.get_or_insert_with(|| items.into());
        let unchanged = still.iter().zip(items).take_while(|(before, now)| before == now).count();
        still.truncate(unchanged);
    }

    #[inline]
    pub(super) fn note(&mut self, item: &Item) {
        let needs_color = match &item.shape {
            Shape::Filled | Shape::Placed { .. } => false,
            Shape::Warped(warp) => warp.is_smooth(),
            Shape::Deferred(_) => {
                self.blends = true;
                return;
            }
        };
        self.blends |= !item.paint.covers() || needs_color;
        let is_new = self.note_key(if self.blends { CellKey::of::<Rgba>(item) } else { CellKey::of::<u8>(item) });
        let is_plain = item.paint == Paint::PLAIN;
        // Once items blend, a plain key may also stand for a painted item, and so says nothing of the look.
        if item.paint.covers() && (is_new || !is_plain || self.blends) {
            self.note_look(CellKey { cell: item.cell, flip: [false; 2], paint: item.paint });
        }
    }

    /// Says whether the key is new.
    #[inline]
    fn note_key(&mut self, key: CellKey) -> bool {
        let is_new = self.keys.insert(key);
        if is_new && key.paint != Paint::PLAIN {
            self.recolored += self.cells[key.cell as usize].size.area() + COPY_OVERHEAD;
            self.blends |= self.recolored > MOST_RECOLORED;
        }
        is_new
    }

    #[inline]
    fn note_look(&mut self, look: CellKey) {
        if self.looks.list.len() < MOST_LOOKS {
            self.looks.insert(look);
        }
    }

    /// Whether an item hides the whole background if its cell is solid. A deferred cell is also checked for that.
    fn spans_canvas(&self, item: &Item) -> bool {
        if item.paint.tint.a != 255 || item.bounds != self.canvas.size.rect() {
            return false;
        }
        let cell = &self.cells[item.cell as usize];
        let Shape::Deferred(shown) = &item.shape else { return item.shape.has_no_gaps(cell.decoded().rect().size()) };
        let is_solid = |picture: Pixmap| picture.pixels().iter().fold(true, |all, pixel| all & (pixel.a == 255));
        shown.shape.has_no_gaps(shown.window.size()) && cell.cropped(shown.window).is_ok_and(is_solid)
    }
}
