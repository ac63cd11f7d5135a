//! When an action begins and ends: the keys that every action takes.

use super::{
    Action, ChainPlays, Lasts, Scope,
    event::{EventFilter, EventKeys},
    kinds::{self, Unchecked},
};
use crate::{
    base::{Rate, Span, Time},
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
        let is_range = ["min", "max", "from", "by"].iter().any(|key| node.get(key).is_some());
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
    /// `Some` for a `repeat`.
    pub repeat: Option<Box<ChainRepeat>>,
    /// Whether it is in a chain that repeats for ever, so that its end is no ending for the scene.
    pub recurs: bool,
}

/// What a `repeat` does.
pub(crate) struct ChainRepeat {
    /// The place in the sprite's list of the chain's first action.
    pub first: usize,
    pub plays: ChainPlays,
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
        let mut chain_start = 0;
        // The least time that the chain takes so far; `None` if an action in it has failed.
        let mut chain_time = Some(Time::ZERO);
        for entry in entries {
            if let Some(when) = entry.timing.when.as_ref().filter(|when| matches!(when.value, When::Then)) {
                Self::check_then(when.span(), list.last(), scope.reader);
            } else {
                chain_start = list.len();
                chain_time = Some(Time::ZERO);
            }
            let span = entry.timing.span.clone();
            let scheduled = Self::new(entry, chain_start, scope);
            let rate = scope.reader.rate;
            chain_time = chain_time.zip(scheduled.as_ref()).map(|(time, next)| time + next.least_time(rate));
            let is_repeat = scheduled.as_ref().is_some_and(|scheduled| scheduled.repeat.is_some());
            if is_repeat && chain_time.is_some_and(|time| time < rate.period()) {
                scope.reader.refuse::<()>(span, "a chain that repeats must last at least one frame");
            }
            list.push(scheduled);
        }
        let mut list: Vec<Self> = list.into_iter().collect::<Option<_>>()?;
        Self::mark_recurring(&mut list);
        Some(list)
    }

    /// The least time from its trigger to its end. An event, or a path with a `speed`, takes a frame or more.
    fn least_time(&self, rate: Rate) -> Time {
        let delay = self.delay.as_ref().map_or(Time::ZERO, RandomRange::least);
        match &self.duration {
            Some(duration) => delay + duration.least(),
            None if self.action.lasts() == Lasts::Instant => delay,
            None => delay + rate.period(),
        }
    }

    fn is_endless_repeat(&self) -> bool {
        self.repeat.as_ref().is_some_and(|repeat| repeat.plays.is_none())
    }

    fn mark_recurring(list: &mut [Self]) {
        let mut recurs = false;
        for scheduled in list.iter_mut().rev() {
            recurs |= scheduled.is_endless_repeat();
            scheduled.recurs = recurs;
            recurs &= matches!(scheduled.trigger, Trigger::Then);
        }
    }

    /// Reports a "then" that can never come. `previous` is `None` for the first action, and holds `None` if it failed.
    fn check_then(span: Span, previous: Option<&Option<Self>>, reader: &mut Reader) -> Option<()> {
        let Some(previous) = previous else { return reader.refuse(span, "\"then\" needs an action before it") };
        let previous = previous.as_ref()?;
        if previous.is_endless_repeat() {
            return reader
                .refuse(span, "\"then\" never comes, because the chain repeats for ever; give the repeat `times`");
        }
        let ends = match previous.action.lasts() {
            Lasts::Instant | Lasts::Plays => true,
            Lasts::Duration => previous.duration.is_some() || previous.until.is_some(),
            Lasts::Endless => previous.until.is_some(),
        };
        let never = "\"then\" never comes, because the action before it never ends; give that a `duration`, an `until` or a number of plays";
        if ends { Some(()) } else { reader.refuse(span, never) }
    }

    fn new(ActionEntry { kind, timing, own }: ActionEntry, chain_start: usize, scope: &mut Scope) -> Option<Self> {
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
        let repeat = action.effects().repeats.map(|plays| Box::new(ChainRepeat { first: chain_start, plays }));
        Some(Self { action, trigger, delay, duration, until, once: once.unwrap_or(false), repeat, recurs: false })
    }
}
