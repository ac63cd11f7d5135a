//! Which events a scene's actions wait for.

use crate::{
    action::{Condition, EventFilter, Trigger},
    scene::SceneData,
    sprite::{DefId, PerDef},
};

/// What an event does to an action. When both come in one frame, they are done in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Response {
    /// The event is the action's `until`.
    End,
    /// The event is the action's `when`.
    Restart,
}

/// An action's `when` or `until`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Listener {
    /// Whose action it is.
    pub def: DefId,
    /// The action's place in that list.
    pub action: usize,
    pub response: Response,
}

impl Listener {
    /// The events that it waits for; `None` if the key is missing, or is not an event.
    pub fn filter(self, scene: &SceneData) -> Option<&EventFilter> {
        let scheduled = &scene.defs[self.def].actions[self.action];
        match (self.response, &scheduled.trigger) {
            (Response::End, _) => scheduled.until.as_deref(),
            (Response::Restart, Trigger::On(filter)) => Some(filter),
            (Response::Restart, _) => None,
        }
    }
}

/// What the simulation must look for in each frame, worked out once.
pub(super) struct Subscriptions {
    /// Every event is wanted, whether or not an action waits for it.
    pub everything: bool,
    /// For each definition, the listeners to what happens to its copies, other than `covers`.
    pub listeners: PerDef<Vec<Listener>>,
    /// The listeners to `covers`, sorted.
    pub covers: Vec<Listener>,
    /// The pairs of definitions whose hits matter, each once and with the lower first.
    pub hit_pairs: Vec<(DefId, DefId)>,
    /// For each definition, those that keep in step with it.
    pub layers: PerDef<Vec<DefId>>,
    /// For each definition, whether anything may depend on the cell that a hidden copy shows.
    pub is_observed: PerDef<bool>,
}

impl SceneData {
    /// The definitions that are followed, pursued or run against. One may come more than once.
    pub(super) fn watched_defs(&self) -> impl Iterator<Item = DefId> {
        let by_actions = self.defs.values().flat_map(|def| def.watches.iter().copied());
        by_actions.chain(self.camera.follow)
    }
}

impl Subscriptions {
    pub fn new(scene: &SceneData, everything: bool) -> Self {
        let mut subscriptions = Self {
            everything,
            listeners: scene.defs.map(|_| Vec::new()),
            covers: Vec::new(),
            hit_pairs: Vec::new(),
            layers: scene.defs.map(|_| Vec::new()),
            is_observed: scene.defs.map(|def| everything || !def.children.is_empty()),
        };
        for def in scene.defs.ids() {
            let mut lineage = std::iter::successors(Some(def), |&def| scene.defs[def].parent);
            if let Some(leader) = scene.defs[def].in_step.as_ref().and_then(|in_step| lineage.nth(in_step.generations))
            {
                subscriptions.layers[leader].push(def);
            }
            for action in 0..scene.defs[def].actions.len() {
                subscriptions.add(Listener { def, action, response: Response::End }, scene);
                subscriptions.add(Listener { def, action, response: Response::Restart }, scene);
            }
        }
        for def in scene.watched_defs() {
            subscriptions.is_observed[def] = true;
        }
        subscriptions.hit_pairs.sort_unstable();
        subscriptions.hit_pairs.dedup();
        subscriptions
    }

    fn add(&mut self, listener: Listener, scene: &SceneData) {
        let Some(filter) = listener.filter(scene) else { return };
        self.is_observed[filter.def] = true;
        match filter.condition {
            Condition::Covers(_) => self.covers.push(listener),
            _ => self.listeners[filter.def].push(listener),
        }
        if let Condition::Hits(other) = filter.condition {
            self.is_observed[other] = true;
            self.hit_pairs.push((filter.def.min(other), filter.def.max(other)));
        }
    }

    /// Whether the events of this definition's copies need recording.
    #[inline]
    pub fn is_watched(&self, def: DefId) -> bool {
        self.everything || !self.listeners[def].is_empty()
    }
}
