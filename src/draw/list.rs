//! Everything that one frame draws.

use super::item::{Item, Shape};
use crate::{
    base::{Region, Size},
    warp::Warp,
};

/// A comparison of two lists checks after every so many items whether most of the canvas has changed already.
const ITEMS_BETWEEN_CHECKS: usize = 256;

/// Items from back to front. Frames are compared by their lists, before any pixel is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DrawList {
    /// Sorted by their `order`.
    pub(super) items: Vec<Item>,
}

impl DrawList {
    pub(super) fn new(mut items: Vec<Item>) -> Self {
        if !items.is_sorted_by_key(|item| item.order) {
            items.sort_by_key(|item| item.order);
        }
        Self { items }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let warps = self.items.iter().filter(|item| matches!(item.shape, Shape::Warped(_))).count();
        self.items.capacity() * size_of::<Item>() + warps * size_of::<Warp>()
    }

    /// Where a picture of this list may differ from one of `other`.
    pub fn damage(&self, other: &Self, canvas: Size) -> Region {
        let whole_canvas = || Region::of(canvas.rect(), canvas);
        let mut damage = Region::empty(canvas);
        // Both lists are sorted, so one pass pairs each item with its counterpart.
        let mut others = other.items.iter().peekable();
        for (index, item) in self.items.iter().enumerate() {
            if (index + 1) % ITEMS_BETWEEN_CHECKS == 0 && damage.is_most() {
                return whole_canvas();
            }
            while let Some(unpaired) = others.next_if(|other| other.order < item.order) {
                damage.add(unpaired.bounds);
            }
            match others.next_if(|other| other.order == item.order) {
                Some(counterpart) if counterpart == item => {}
                Some(counterpart) => {
                    damage.add(item.bounds);
                    damage.add(counterpart.bounds);
                }
                None => damage.add(item.bounds),
            }
        }
        for unpaired in others {
            damage.add(unpaired.bounds);
        }
        if damage.is_most() { whole_canvas() } else { damage }
    }
}
