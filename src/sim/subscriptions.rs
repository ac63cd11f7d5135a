//! Which events a scene's actions wait for.

use crate::{
    action::{Event, EventKind, Trigger},
    scene::SceneData,
};

/// An action's `when` or `until`. These sort in the order in which they are answered: an end before a restart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Listener {
    pub def: usize,
    pub action: usize,
    pub starts: bool,
}

impl Listener {
    pub fn event(self, script: &SceneData) -> Option<&Event> {
        let scheduled = &script.defs[self.def].actions[self.action];
        match &scheduled.trigger {
            _ if !self.starts => scheduled.until.as_deref(),
            Trigger::On(event) => Some(event),
            _ => None,
        }
    }
}

/// What a scene needs to have looked for, worked out once.
pub(super) struct Subscriptions {
    pub everything: bool,
    /// For each role, who waits for something to happen to it.
    pub listeners: Vec<Vec<Listener>>,
    pub covers: Vec<Listener>,
    /// The pairs of roles whose hits matter, each with the lower first.
    pub pairs: Vec<(usize, usize)>,
    /// The roles that keep in step with a parent.
    pub layers: Vec<usize>,
}

impl Subscriptions {
    pub fn new(script: &SceneData, everything: bool) -> Self {
        let defs = 0..script.defs.len();
        let layers = defs.clone().filter(|&def| script.defs[def].in_step.is_some()).collect();
        let mut subscriptions =
            Self { everything, listeners: vec![Vec::new(); defs.len()], covers: Vec::new(), pairs: Vec::new(), layers };
        for (def, action) in defs.flat_map(|def| (0..script.defs[def].actions.len()).map(move |action| (def, action))) {
            for listener in [false, true].map(|starts| Listener { def, action, starts }) {
                let Some(event) = listener.event(script) else { continue };
                match event.kind {
                    EventKind::Covers(_) => subscriptions.covers.push(listener),
                    _ => subscriptions.listeners[event.def].push(listener),
                }
                if let EventKind::Hits(other) = event.kind {
                    subscriptions.pairs.push((event.def.min(other), event.def.max(other)));
                }
            }
        }
        subscriptions.pairs.sort_unstable();
        subscriptions.pairs.dedup();
        subscriptions
    }

    #[inline]
    pub fn is_watched(&self, def: usize) -> bool {
        self.everything || !self.listeners[def].is_empty()
    }
}
