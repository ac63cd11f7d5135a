//! Which events a scene's actions wait for.

use crate::{
    action::{Event, EventKind, Trigger},
    scene::Script,
};

/// An action's `when` or `until`. These sort in the order in which they are answered: an end before a restart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Listener {
    pub role: usize,
    pub action: usize,
    pub starts: bool,
}

impl Listener {
    pub fn event(self, script: &Script) -> Option<&Event> {
        let scheduled = &script.roles[self.role].actions[self.action];
        match &scheduled.trigger {
            _ if !self.starts => scheduled.until.as_deref(),
            Trigger::On(event) => Some(event),
            _ => None,
        }
    }
}

/// What a scene needs to have looked for, worked out once.
pub(super) struct Watch {
    pub everything: bool,
    /// For each role, who waits for something to happen to it.
    pub listeners: Vec<Vec<Listener>>,
    pub covers: Vec<Listener>,
    /// The pairs of roles whose hits matter, each with the lower first.
    pub pairs: Vec<(usize, usize)>,
    /// The roles that keep in step with a parent.
    pub layers: Vec<usize>,
}

impl Watch {
    pub fn new(script: &Script, everything: bool) -> Self {
        let roles = 0..script.roles.len();
        let layers = roles.clone().filter(|&role| script.roles[role].in_step.is_some()).collect();
        let mut watch = Self {
            everything,
            listeners: vec![Vec::new(); roles.len()],
            covers: Vec::new(),
            pairs: Vec::new(),
            layers,
        };
        for (role, action) in
            roles.flat_map(|role| (0..script.roles[role].actions.len()).map(move |action| (role, action)))
        {
            for listener in [false, true].map(|starts| Listener { role, action, starts }) {
                let Some(event) = listener.event(script) else { continue };
                match event.kind {
                    EventKind::Covers(_) => watch.covers.push(listener),
                    _ => watch.listeners[event.role].push(listener),
                }
                if let EventKind::Hits(other) = event.kind {
                    watch.pairs.push((event.role.min(other), event.role.max(other)));
                }
            }
        }
        watch.pairs.sort_unstable();
        watch.pairs.dedup();
        watch
    }

    #[inline]
    pub fn is_watched(&self, role: usize) -> bool {
        self.everything || !self.listeners[role].is_empty()
    }
}
