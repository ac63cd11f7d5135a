//! Everything that one frame draws.

use super::item::Item;
use crate::base::{Region, Size};

/// Items from back to front. Frames are compared by their lists, before any pixel is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DrawList {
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

    /// Where a picture of this list may differ from one of `other`.
    pub fn damage(&self, other: &Self, canvas: Size) -> Region {
        let (mut damage, whole) = (Region::empty(canvas), || Region::of(canvas.rect(), canvas));
        let mut theirs = other.items.iter().peekable();
        for (index, ours) in self.items.iter().enumerate() {
            if index % 256 == 255 && damage.is_most() {
                return whole();
            }
            while let Some(gone) = theirs.next_if(|item| item.order < ours.order) {
                damage.add(gone.bounds);
            }
            match theirs.next_if(|item| item.order == ours.order) {
                Some(same) if same == ours => {}
                Some(changed) => [ours, changed].iter().for_each(|item| damage.add(item.bounds)),
                None => damage.add(ours.bounds),
            }
        }
        theirs.for_each(|gone| damage.add(gone.bounds));
        if damage.is_most() { whole() } else { damage }
    }
}
