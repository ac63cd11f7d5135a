//! A sheet's `colors`, which swaps its palette.

use rustc_hash::FxHashMap;

use crate::{
    base::{Pixmap, Rgba, multiply},
    keys::{Key, Named, Node, Reader, Schema},
};

/// What each of some colours becomes. No colour on the left is fully transparent.
#[derive(Clone, Default)]
pub(crate) struct ColorSwaps(FxHashMap<Rgba, Rgba>);

impl Key for ColorSwaps {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let mut swaps = FxHashMap::default();
        for (name, to) in Named::<Rgba>::read(node, reader)?.0 {
            let Some(from) = reader.accept(name.span(), name.parse::<Rgba>()) else { continue };
            if from.a == 0 {
                reader.refuse::<()>(name.span(), "a transparent pixel has no colour to swap");
            } else {
                swaps.insert(from, to);
            }
        }
        Some(Self(swaps))
    }

    fn schema() -> Schema {
        Named::<Rgba>::schema()
    }
}

impl ColorSwaps {
    /// The swaps of all these tables, of which the earlier win; `None` if there are none.
    pub(crate) fn combined<'a>(tables: impl DoubleEndedIterator<Item = &'a Self>) -> Option<Self> {
        let mut swaps = FxHashMap::default();
        for table in tables.rev() {
            swaps.extend(&table.0);
        }
        (!swaps.is_empty()).then_some(Self(swaps))
    }

    /// Swaps them all at once, so that two colours can change places.
    pub(crate) fn apply(&self, pixels: &mut Pixmap) {
        for run in pixels.pixels_mut().chunk_by_mut(|a, b| a == b) {
            run.fill(self.swapped(run[0]));
        }
    }

    /// A swap of an opaque colour holds for its translucent pixels too, which stay as translucent.
    fn swapped(&self, color: Rgba) -> Rgba {
        if let Some(&exact) = self.0.get(&color) {
            return exact;
        }
        self.0.get(&Rgba { a: 255, ..color }).map_or(color, |&to| Rgba { a: multiply(to.a, color.a), ..to })
    }
}
