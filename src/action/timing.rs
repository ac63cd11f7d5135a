//! When an action begins and ends: the keys that every action takes, and events.

use super::{
    Action, Lasts, Scope,
    kinds::{self, Unchecked},
};
use crate::{
    base::{Span, Time},
    keys::{At, Key, Keys, Node, RandomRange, Reader, Schema, json, keywords, table},
    sprite::Cue,
};

table! {
    struct TimingKeys {
        /// The kind of action.
        r#type: String,
        /// A name by which `set` can change it.
        name: At<String>,
        /// When it begins: a time, "then" (the previous action has ended) or an event.
        when: At<When>,
        /// A wait after `when`.
        delay: RandomRange<Time>,
        /// How long it lasts; for `tween` and `path`, how long one pass takes.
        duration: At<RandomRange<Time>>,
        /// An event that ends it.
        until: At<When>,
        /// Answers only the first time that its event fires.
        once: bool,
    }
}

table! {
    struct EventKeys {
        /// Watches that sprite in place of this one.
        sprite: At<String>,
        /// Its hitbox begins to overlap that sprite's.
        hits: At<String>,
        /// Its box begins to hold this point.
        covers: [RandomRange<f64>; 2],
        /// A step of this sequence begins.
        plays: At<String>,
        /// The step for `plays`; 0 unless given.
        step: At<u32>,
        /// The last hold of this sequence runs out.
        finishes: At<String>,
        /// An edge rule begins to act on it.
        edge: bool,
    }
}

keywords! {
    enum WhenWord ("event") { Then = "then", Edge = "edge", }
}

/// A `when` or an `until`, as written.
pub(crate) enum When {
    Time(RandomRange<Time>),
    Then,
    EventFilter(Box<Keys<EventKeys>>),
}

impl Key for When {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().as_str().is_some_and(|text| text.trim().starts_with(char::is_alphabetic)) {
            let edge = || Keys {
                keys: EventKeys { edge: Some(true), ..EventKeys::default() },
                span: node.span(),
                faulty: false,
            };
            WhenWord::read(node, reader)
                .map(|word| if word == WhenWord::Then { Self::Then } else { Self::EventFilter(edge().into()) })
        } else if node.value().is_table() && node.get("min").or(node.get("max")).is_none() {
            Keys::read(node, reader).map(|keys| Self::EventFilter(Box::new(keys)))
        } else {
            Key::read(node, reader).map(Self::Time)
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [WhenWord::schema(), RandomRange::<Time>::schema(), Keys::<EventKeys>::schema()] })
    }
}

/// Something that an action waits for.
pub(crate) struct EventFilter {
    /// The role that it happens to.
    pub def: usize,
    /// Whether it must happen to the waiting copy itself, or may happen to any.
    pub own: bool,
    pub condition: Condition,
}

pub(crate) enum Condition {
    Hits(usize),
    Covers([RandomRange<f64>; 2]),
    Cue(Cue),
    Edge,
}

impl EventFilter {
    fn new(keys: &Keys<EventKeys>, scope: &mut Scope) -> Option<Self> {
        let def = keys.sprite.as_ref().map_or(Some(scope.owner), |name| scope.sprite(name))?;
        if let (Some(step), None) = (&keys.step, &keys.plays) {
            return scope.reader.refuse(step.span(), "`step` goes with `plays`");
        }
        let (leader, _) = scope.directory.leader(def);
        let mut clip =
            |name: &At<String>| scope.directory.entries[leader].draws.clip(name.borrowed(), scope.assets, scope.reader);
        let (watched, condition) = match (&keys.hits, &keys.covers, &keys.plays, &keys.finishes, keys.edge) {
            (Some(other), None, None, None, None) => (def, Condition::Hits(scope.sprite(other)?)),
            (None, Some(point), None, None, None) => (def, Condition::Covers(point.clone())),
            (None, None, None, None, Some(true)) => (def, Condition::Edge),
            (None, None, Some(name), None, None) => {
                let (clip, step) = (clip(name)?, keys.step.as_deref().copied().unwrap_or(0));
                let last = scope.assets.clip(clip).steps.len() as u32 - 1;
                if step > last {
                    return scope
                        .reader
                        .refuse(keys.span.clone(), format!("the steps of `{}` run from 0 to {last}", name.value));
                }
                (leader, Condition::Cue(Cue::Step { clip, step }))
            }
            (None, None, None, Some(name), None) => {
                let clip = clip(name)?;
                if scope.assets.clip(clip).plays.is_none() {
                    let message =
                        format!("`{}` loops, so it never finishes; give it `loop = false` or a `next`", name.value);
                    return scope.reader.refuse(name.span(), message);
                }
                (leader, Condition::Cue(Cue::Finish { clip }))
            }
            _ => {
                return keys.missing(
                    scope.reader,
                    "an event is one of `hits`, `covers`, `plays`, `finishes` and `edge = true`",
                );
            }
        };
        Some(Self { def: watched, own: keys.sprite.is_none() && watched == def, condition })
    }
}

/// What begins an action.
pub(crate) enum Trigger {
    /// This long after its sprite appears.
    After(RandomRange<Time>),
    /// The end of the action before it.
    Then,
    On(Box<EventFilter>),
}

/// An action, with when it begins and ends.
pub(crate) struct Scheduled {
    pub action: Box<dyn Action>,
    pub trigger: Trigger,
    pub delay: Option<RandomRange<Time>>,
    pub duration: Option<RandomRange<Time>>,
    pub until: Option<Box<EventFilter>>,
    pub once: bool,
}

/// One item of an `actions` list, with its keys read and its names not yet looked up.
pub(crate) struct ActionEntry {
    pub(super) kind: &'static str,
    pub(super) timing: Keys<TimingKeys>,
    pub(super) own: Box<dyn Unchecked>,
}

impl Key for ActionEntry {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        Some(kinds::read(node, reader))
    }

    fn schema() -> Schema {
        kinds::schema()
    }
}

impl Scheduled {
    /// Checks the actions of one sprite.
    pub fn list(entries: Vec<ActionEntry>, scope: &mut Scope) -> Option<Vec<Self>> {
        scope.actions.clear();
        for (index, entry) in entries.iter().enumerate() {
            let Some(name) = &entry.timing.name else { continue };
            if scope.actions.insert(name.value.clone(), (index, entry.kind)).is_some() {
                scope
                    .reader
                    .refuse::<()>(name.span(), format!("this sprite has another action named `{}`", name.value));
            }
        }
        let mut list: Vec<Option<Self>> = Vec::with_capacity(entries.len());
        for entry in entries {
            if let Some(when) = entry.timing.when.as_ref().filter(|when| matches!(when.value, When::Then)) {
                Self::check_then(when.span(), list.last(), scope.reader);
            }
            list.push(Self::new(entry, scope));
        }
        list.into_iter().collect()
    }

    fn check_then(span: Span, previous: Option<&Option<Self>>, reader: &mut Reader) -> Option<()> {
        let previous =
            previous.or_else(|| reader.refuse(span.clone(), "\"then\" needs an action before it"))?.as_ref()?;
        let ends = match previous.action.lasts() {
            Lasts::Instant | Lasts::Plays => true,
            Lasts::AsTold => previous.duration.is_some() || previous.until.is_some(),
            Lasts::Endless => previous.until.is_some(),
        };
        let never = "\"then\" never comes, because the action before it never ends; give that a `duration`, an `until` or a number of plays";
        if ends { Some(()) } else { reader.refuse(span, never) }
    }

    fn new(ActionEntry { kind, timing, own }: ActionEntry, scope: &mut Scope) -> Option<Self> {
        let action = own.check(&timing, scope);
        let trigger = match timing.when.as_deref() {
            None => Some(Trigger::After(RandomRange::Fixed(Time::ZERO))),
            Some(When::Time(time)) => Some(Trigger::After(time.clone())),
            Some(When::Then) => Some(Trigger::Then),
            Some(When::EventFilter(keys)) => EventFilter::new(keys, scope).map(|event| Trigger::On(event.into())),
        };
        let until = match &timing.until {
            None => None,
            Some(At { value: When::EventFilter(keys), .. }) => Some(EventFilter::new(keys, scope)?.into()),
            Some(other) => {
                return scope.reader.refuse(other.span(), "`until` takes an event; for a time, use `duration`");
            }
        };
        let (action, trigger) = (action?, trigger?);
        let lasting_key = timing.duration.as_ref().map(At::span).or(timing.until.as_ref().map(At::span));
        if let Some(span) = lasting_key.filter(|_| action.lasts() == Lasts::Instant) {
            return scope
                .reader
                .refuse(span, format!("this `{kind}` is instant, so it takes no `duration` or `until`"));
        }
        let TimingKeys { delay, duration, once, .. } = timing.keys;
        Some(Self { action, trigger, delay, duration: duration.map(|at| at.value), until, once: once.unwrap_or(false) })
    }
}
