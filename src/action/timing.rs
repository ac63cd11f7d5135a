//! When an action begins and ends: the keys that every action takes.

use super::{
    Action, Lasts, Scope,
    event::{EventFilter, EventKeys},
    kinds::{self, Unchecked},
};
use crate::{
    base::{Span, Time},
    keys::{At, Key, Keys, Node, RandomRange, Reader, Schema, json, keywords, table},
};

table! {
    /// The keys that every action takes.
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

keywords! {
    /// A `when` or an `until` as a word.
    enum WhenWord ("event") { Then = "then", Edge = "edge", }
}

/// A `when` or an `until`, as written.
pub(crate) enum When {
    Time(RandomRange<Time>),
    Then,
    Event(Box<Keys<EventKeys>>),
}

impl Key for When {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let is_word = node.value().as_str().is_some_and(|text| text.trim().starts_with(char::is_alphabetic));
        if is_word {
            return match WhenWord::read(node, reader)? {
                WhenWord::Then => Some(Self::Then),
                WhenWord::Edge => {
                    let keys = EventKeys { edge: Some(true), ..EventKeys::default() };
                    Some(Self::Event(Box::new(Keys { keys, span: node.span(), faulty: false })))
                }
            };
        }
        let is_range = node.get("min").is_some() || node.get("max").is_some();
        if node.value().is_table() && !is_range {
            return Some(Self::Event(Box::new(Keys::read(node, reader)?)));
        }
        RandomRange::read(node, reader).map(Self::Time)
    }

    fn schema() -> Schema {
        json!({ "anyOf": [WhenWord::schema(), RandomRange::<Time>::schema(), Keys::<EventKeys>::schema()] })
    }
}

/// What begins an action.
pub(crate) enum Trigger {
    /// This long after its sprite appears.
    After(RandomRange<Time>),
    /// The end of the action before it.
    Then,
    /// An event, each time it happens.
    On(Box<EventFilter>),
}

/// An action, with when it begins and ends.
pub(crate) struct Scheduled {
    pub action: Box<dyn Action>,
    pub trigger: Trigger,
    /// A wait after the trigger.
    pub delay: Option<RandomRange<Time>>,
    /// How long it lasts; for `tween` and `path`, how long one pass takes.
    pub duration: Option<RandomRange<Time>>,
    /// The events that end it.
    pub until: Option<Box<EventFilter>>,
    /// Whether only its first trigger counts.
    pub once: bool,
}

/// One item of an `actions` list, with its keys read and its names not yet looked up.
pub(crate) struct ActionEntry {
    /// Its `type`.
    pub(super) kind: &'static str,
    pub(super) timing: Keys<TimingKeys>,
    /// The keys that belong to its type.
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

    /// Reports a "then" that can never come. `previous` is `None` for the first action, and holds `None` if it failed.
    fn check_then(span: Span, previous: Option<&Option<Self>>, reader: &mut Reader) -> Option<()> {
        let Some(previous) = previous else { return reader.refuse(span, "\"then\" needs an action before it") };
        let previous = previous.as_ref()?;
        let ends = match previous.action.lasts() {
            Lasts::Instant | Lasts::Plays => true,
            Lasts::Duration => previous.duration.is_some() || previous.until.is_some(),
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
            Some(When::Event(keys)) => EventFilter::new(keys, scope).map(|event| Trigger::On(event.into())),
        };
        let until = match &timing.until {
            None => None,
            Some(At { value: When::Event(keys), .. }) => Some(EventFilter::new(keys, scope)?.into()),
            Some(other) => {
                return scope.reader.refuse(other.span(), "`until` takes an event; for a time, use `duration`");
            }
        };
        // Only now does it give up, so that mistakes in every part have been reported.
        let action = action?;
        let trigger = trigger?;
        let ending_span = timing.duration.as_ref().map(At::span).or(timing.until.as_ref().map(At::span));
        if let Some(span) = ending_span
            && action.lasts() == Lasts::Instant
        {
            let message = format!("this `{kind}` is instant, so it takes no `duration` or `until`");
            return scope.reader.refuse(span, message);
        }
        let TimingKeys { delay, duration, once, .. } = timing.keys;
        let duration = duration.map(|duration| duration.value);
        Some(Self { action, trigger, delay, duration, until, once: once.unwrap_or(false) })
    }
}
