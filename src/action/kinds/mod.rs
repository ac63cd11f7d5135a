//! The kinds of action. To add one, write its file and list it in [`KINDS`].

mod movement;
mod path;
mod remove;
mod repeat;
mod reverse;
mod set;
mod shake;
mod spawn;
mod thrust;
mod toggle;
mod tween;
mod wait;

use super::{Action, ActionEntry, Scope, timing::TimingKeys};
use crate::keys::{At, Key, KeySet, Keys, Node, Reader, Schema, json};

const KINDS: &[ActionKind] = &[
    ActionKind::of::<movement::Move>("move"),
    ActionKind::of::<thrust::Thrust>("thrust"),
    ActionKind::of::<tween::Tween>("tween"),
    ActionKind::of::<path::Path>("path"),
    ActionKind::of::<set::Set>("set"),
    ActionKind::of::<toggle::Toggle>("toggle"),
    ActionKind::of::<wait::Wait>("wait"),
    ActionKind::of::<reverse::Reverse>("reverse"),
    ActionKind::of::<spawn::Spawn>("spawn"),
    ActionKind::of::<remove::Remove>("remove"),
    ActionKind::of::<shake::Shake>("shake"),
    ActionKind::of::<repeat::Repeat>("repeat"),
];

/// An action that can be made from keys.
trait FromKeys: Action + Sized + 'static {
    /// Its keys, besides those that every action takes.
    type OwnKeys: KeySet;

    /// Checks the keys and looks up their names, reporting what is wrong to `scope.reader`.
    fn new(keys: Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self>;
}

/// An action's own keys, waiting until the names that they use are known.
pub(super) trait Unchecked {
    fn check(self: Box<Self>, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Box<dyn Action>>;
}

/// The keys of one kind of action.
struct KeysOf<A: FromKeys>(A::OwnKeys);

impl<A: FromKeys> Unchecked for KeysOf<A> {
    fn check(self: Box<Self>, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Box<dyn Action>> {
        Some(Box::new(A::new(self.0, timing, scope)?))
    }
}

/// One value of an action's `type`.
struct ActionKind {
    name: &'static str,
    /// Reads an action of this kind, given its name.
    read: fn(&'static str, Node, &mut Reader) -> Option<ActionEntry>,
    schema: fn() -> Schema,
}

impl ActionKind {
    const fn of<A: FromKeys>(name: &'static str) -> Self {
        let read = |kind, node: Node, reader: &mut Reader| {
            let Keys { keys: (timing, own), span, faulty } = Keys::<(TimingKeys, A::OwnKeys)>::read(node, reader)?;
            Some(ActionEntry { kind, timing: Keys { keys: timing, span, faulty }, own: Box::new(KeysOf::<A>(own)) })
        };
        Self { name, read, schema: Keys::<(TimingKeys, A::OwnKeys)>::schema }
    }
}

/// Stands in for an action whose `type` was refused, so that the rest of its list is still checked.
struct Refused;

impl Refused {
    const KIND: &str = "";
}

impl Unchecked for Refused {
    fn check(self: Box<Self>, _: &Keys<TimingKeys>, _: &mut Scope) -> Option<Box<dyn Action>> {
        None
    }
}

/// Reads one item of an `actions` list. Even one that is refused keeps its place and its name.
pub(super) fn read(node: Node, reader: &mut Reader) -> ActionEntry {
    read_by_type(node, reader).unwrap_or_else(|| {
        let name = node.get("name").and_then(|name| Key::read(name, reader));
        let timing = Keys { keys: TimingKeys { name, ..TimingKeys::default() }, span: node.span(), faulty: true };
        ActionEntry { kind: Refused::KIND, timing, own: Box::new(Refused) }
    })
}

fn read_by_type(node: Node, reader: &mut Reader) -> Option<ActionEntry> {
    let needed = "an action is a table with a `type`, such as { type = \"move\", velocity = [1, 0] }";
    let name = node.get("type").or_else(|| reader.refuse(node.span(), needed))?;
    let name = At::<String>::read(name, reader)?;
    let kind = KINDS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name.trim()));
    let kind = kind.or_else(|| reader.unknown("action", name.borrowed(), KINDS.iter().map(|kind| kind.name)))?;
    (kind.read)(kind.name, node, reader)
}

/// The JSON Schema of an action of any kind.
pub(super) fn schema() -> Schema {
    let schemas = KINDS.iter().map(|kind| {
        let mut schema = (kind.schema)();
        schema["properties"]["type"]["const"] = kind.name.into();
        schema["required"] = json!(["type"]);
        schema
    });
    json!({ "anyOf": schemas.collect::<Vec<_>>() })
}
