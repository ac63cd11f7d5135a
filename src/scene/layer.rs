//! Layers: sprites with `play = "parent"`, which show their own cells for the step that an ancestor shows.

use std::{collections::HashMap, ops::Range};

use crate::{
    action::Scope,
    base::Span,
    sprite::{CellId, ClipId, Draws},
};

/// How a layer keeps in step with its leader, the nearest ancestor that is not a layer itself.
pub(crate) struct InStep {
    /// How many parents up the leader is.
    pub generations: usize,
    /// For each of the leader's sequences, the layer's own of the same name. The two have as many steps.
    pub clips: HashMap<ClipId, ClipId>,
    /// The first cell of the leader's sheet.
    leaders_first_cell: CellId,
    /// The cells of the layer's sheet.
    cells: Range<CellId>,
}

impl InStep {
    /// Pairs the sequences of the scope's owner with its leader's. Mistakes are reported at `span`.
    pub(super) fn new(span: Span, scope: &mut Scope) -> Option<Self> {
        let (leader, generations) = scope.directory.leader(scope.owner);
        let (own, leaders) = match (scope.owner_info().draws, scope.directory.entries[leader].draws) {
            (Draws::Sheet(own), Draws::Sheet(leaders)) => (own, leaders),
            (Draws::Unknown, _) | (_, Draws::Unknown) => return None,
            _ => return scope.reader.refuse(span, "to keep in step, both the sprite and its parent need a `sheet`"),
        };
        let own = scope.assets.sheet_entry(own);
        let leaders = scope.assets.sheet_entry(leaders);

        let mut clips = HashMap::new();
        for name in leaders.sheet.sequence_names() {
            let Some(&own_clip) = own.clips.get(name) else { continue };
            let leaders_clip = leaders.clips[name];
            let own_steps = scope.assets.clip(own_clip).steps.len();
            let leaders_steps = scope.assets.clip(leaders_clip).steps.len();
            if own_steps != leaders_steps {
                let message = format!("`{name}` has {own_steps} steps here and {leaders_steps} in the parent's sheet");
                return scope.reader.refuse(span, message);
            }
            clips.insert(leaders_clip, own_clip);
        }

        let own_cells = own.sheet.cells().len();
        let leaders_cells = leaders.sheet.cells().len();
        let goes_by_number = clips.is_empty() || clips.len() < leaders.clips.len();
        if goes_by_number && own_cells < leaders_cells {
            let message = format!(
                "this sheet lacks some of the parent's sequences, and has {own_cells} cells to its {leaders_cells}"
            );
            return scope.reader.refuse(span, message);
        }
        let cells = own.first_cell..own.first_cell + own_cells as CellId;
        let leaders_first_cell = leaders.first_cell;
        scope.assets.want_cells(cells.clone());
        Some(Self { generations, clips, leaders_first_cell, cells })
    }

    /// The layer's cell with the same number as the leader's, for when no sequence matches; at most its last.
    pub fn cell_for(&self, leaders_cell: CellId) -> CellId {
        let number = leaders_cell - self.leaders_first_cell;
        (self.cells.start + number).min(self.cells.end - 1)
    }
}
