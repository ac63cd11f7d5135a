//! Tables with a row for each thing in a scene that can have actions: each entry of `[[sprites]]`, and the camera.

use std::ops::{Index, IndexMut};

/// An entry's place in `[[sprites]]`, or [`CAMERA`].
pub(crate) type DefId = usize;

/// Names the camera as the owner of an action or an event. It sorts after every sprite, as the camera acts last.
pub(crate) const CAMERA: DefId = u32::MAX as DefId;

/// One value for each [`DefId`].
///
/// Code that draws, counts or reports sprites reads `sprites`. Code that runs actions indexes the whole table.
#[derive(Clone, Default)]
pub(crate) struct PerDef<T> {
    /// In file order.
    pub sprites: Vec<T>,
    pub camera: T,
}

impl<T> PerDef<T> {
    /// Every id, in the order in which their owners act.
    pub fn ids(&self) -> impl Iterator<Item = DefId> + use<T> {
        self.ids_from(0)
    }

    /// The same, from `first` on.
    pub fn ids_from(&self, first: DefId) -> impl Iterator<Item = DefId> + use<T> {
        (first..self.sprites.len()).chain([CAMERA])
    }

    /// Every value, in the order of [`ids`](Self::ids).
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.sprites.iter().chain([&self.camera])
    }

    /// A table with the same rows.
    pub fn map<U>(&self, mut function: impl FnMut(&T) -> U) -> PerDef<U> {
        PerDef { sprites: self.sprites.iter().map(&mut function).collect(), camera: function(&self.camera) }
    }
}

impl<T> Index<DefId> for PerDef<T> {
    type Output = T;

    #[inline]
    fn index(&self, def: DefId) -> &T {
        debug_assert!(def < self.sprites.len() || def == CAMERA);
        self.sprites.get(def).unwrap_or(&self.camera)
    }
}

impl<T> IndexMut<DefId> for PerDef<T> {
    #[inline]
    fn index_mut(&mut self, def: DefId) -> &mut T {
        debug_assert!(def < self.sprites.len() || def == CAMERA);
        self.sprites.get_mut(def).unwrap_or(&mut self.camera)
    }
}
