//! Counts live sprites against their limits.

use std::fmt::Display;

use crate::{
    base::{Diagnostic, Result, limits},
    scene::{SceneData, SpriteDef},
    sprite::{CAMERA, DefId},
};

/// How much of each limit is in use.
#[derive(Clone, Copy, Default)]
pub(super) struct SpriteBudget {
    /// The number of live sprites.
    live: u64,
    /// The sum of their [`SpriteDef::state_bytes`], and the camera's.
    state_bytes: u64,
}

impl SpriteBudget {
    /// Counts new copies of a definition. `when` begins the message if they are too many.
    pub fn add(&mut self, scene: &SceneData, def: DefId, copies: u64, when: impl Display) -> Result<()> {
        let SpriteDef { name, state_bytes, .. } = &scene.defs[def];
        if def != CAMERA {
            self.live = self.live.saturating_add(copies);
        }
        self.state_bytes = self.state_bytes.saturating_add(state_bytes.saturating_mul(copies));

        let refuse =
            |why, hint| Err(Diagnostic::new(format!("{when}, spawning `{name}`: {why}")).with_hint(hint).into());
        if let Err(why) = limits::SPRITES.check(self.live) {
            return refuse(why, "remove spawned sprites, with a `remove` action or edge rule");
        }
        if let Err(why) = limits::STATE.check(self.state_bytes) {
            return refuse(why, "use fewer copies, or give each fewer actions and random `points`");
        }
        Ok(())
    }

    /// The number of live sprites.
    pub fn live(&self) -> usize {
        self.live as usize
    }

    /// Stops counting copies that have been removed.
    pub fn remove(&mut self, def: &SpriteDef, copies: u64) {
        self.live -= copies;
        self.state_bytes -= copies * def.state_bytes;
    }
}
