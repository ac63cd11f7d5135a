//! The second pass over `[[sprites]]`: checks each one's keys and actions, and makes its definition.

use std::collections::HashMap;

use super::{
    InStep, SpriteDef,
    keys::{CameraKeys, SpriteEntry},
};
use crate::{
    action::{Scheduled, Scope, SpriteDirectory},
    base::{Span, limits},
    keys::{At, Count, KeySet, Keys, Node, PerAxis, RandomRange, Reader, Sample, Seed},
    sheet::{FrameItem, Sheet, map::Map},
    sprite::{CAMERA, ChangeKeys, Draws, FixedCell, PerDef, Play, SpriteChanges},
};

/// What each action and each child counts for in the limit on state. It is fixed so that every machine agrees.
const STATE_BYTES: u64 = 256;

/// Gives each sprite a seed that no other sprite affects: from its name, or else from all that its entry says.
///
/// `nodes` is the `sprites` array. Without it, every seed comes from a name.
pub(super) fn seeds(directory: &SpriteDirectory, scene_seed: Seed, nodes: Option<Node>) -> PerDef<Seed> {
    let mut seeds = directory.entries.map(|info| scene_seed.with_text(&info.name));
    let nodes = nodes.and_then(Node::items).into_iter().flatten();
    // Identical entries are told apart by how many came before.
    let mut times_seen = HashMap::new();
    for (seed, node) in seeds.sprites.iter_mut().zip(nodes) {
        if node.get("name").is_none() {
            let digest = node.digest(scene_seed);
            let seen = times_seen.entry(digest).or_insert(0);
            *seed = digest.with(*seen);
            *seen += 1;
        }
    }
    seeds
}

/// Makes the definitions of the sprites and of the camera. It checks them all, even after one has failed.
pub(super) fn defs(
    entries: Vec<SpriteEntry>,
    camera: &mut CameraKeys,
    seeds: &PerDef<Seed>,
    scope: &mut Scope,
) -> Option<PerDef<SpriteDef>> {
    let mut sprites = Vec::with_capacity(entries.len());
    let mut count_spans = Vec::with_capacity(entries.len());
    for (def, entry) in entries.into_iter().enumerate() {
        count_spans.push(entry.fixed().count.as_ref().map_or(entry.0.span.clone(), At::span));
        scope.owner = def;
        sprites.extend(sprite_def(entry, seeds[def], scope));
    }
    scope.owner = CAMERA;
    let camera = camera_def(camera, seeds.camera, scope)?;
    if sprites.len() < count_spans.len() {
        return None;
    }
    count_copies(&mut sprites, count_spans, scope.reader)?;
    list_children(&mut sprites);
    Some(PerDef { sprites, camera })
}

fn sprite_def(SpriteEntry(entry): SpriteEntry, seed: Seed, scope: &mut Scope) -> Option<SpriteDef> {
    let Keys { keys: (fixed, (mut changeable, text_keys)), span, .. } = entry;
    let info = scope.owner_info();
    match (info.draws, text_keys.given().first()) {
        (_, None) | (Draws::Unknown, _) => {}
        (Draws::Text(def), _) => scope.assets.typesetter.add_style(def, &text_keys, scope.reader),
        (_, Some(key)) => return scope.reader.refuse(span, format!("`{key}` is only for a sprite of text")),
    }
    let actions = Scheduled::list(fixed.actions.unwrap_or_default(), scope);
    let play_parent = changeable.play.take_if(|_| info.in_step);
    let in_step = play_parent.and_then(|play| InStep::new(play.span, scope));

    // With neither `play` nor `frame`, a sprite plays its sheet's only sequence, or else shows the first cell.
    if let (Draws::Sheet(sheet), None, None) = (info.draws, &changeable.play, &changeable.frame) {
        match only_sequence(&scope.assets.sheet_entry(sheet).sheet) {
            Some(name) if !info.in_step => changeable.play = Some(At { value: Play::Name(name.into()), span }),
            _ => changeable.frame = Some(At { value: FixedCell::Item(FrameItem::Number(0)), span }),
        }
    }
    let changes = SpriteChanges::new(changeable, info.draws, scope.assets, scope.reader)?;
    if info.in_step && in_step.is_none() {
        return None;
    }
    let count = fixed.count.map_or(RandomRange::Fixed(1), |count| count.value);
    Some(SpriteDef { count, in_step, ..single_def(changes, actions?, seed, scope) })
}

/// The camera's actions move a box the size of the canvas, so that edge rules and events apply to what is in view.
fn camera_def(camera: &mut CameraKeys, seed: Seed, scope: &mut Scope) -> Option<SpriteDef> {
    let actions = Scheduled::list(camera.actions.take().map_or(Vec::new(), |actions| actions.0), scope)?;
    let size = PerAxis([scope.canvas.width, scope.canvas.height].map(|side| RandomRange::Fixed(Count(side))));
    let keys = ChangeKeys { position: camera.position.take(), size: Some(At::nowhere(size)), ..ChangeKeys::default() };
    let changes = SpriteChanges::new(Box::new(keys), Draws::Rectangle, scope.assets, scope.reader)?;
    Some(single_def(changes, actions, seed, scope))
}

/// A definition for the scope's owner, with one copy and no children.
fn single_def(changes: SpriteChanges, actions: Vec<Scheduled>, seed: Seed, scope: &Scope) -> SpriteDef {
    let mut pursues = Vec::new();
    let mut watches = Vec::new();
    let mut state_bytes = 0;
    for scheduled in &actions {
        let effects = scheduled.action.effects();
        pursues.extend(effects.pursues);
        watches.extend(effects.pursues.into_iter().chain(effects.watches));
        state_bytes += STATE_BYTES + effects.bytes_per_copy;
    }
    pursues.sort_unstable();
    pursues.dedup();
    let info = scope.owner_info();
    SpriteDef {
        name: info.name.clone(),
        draws: info.draws,
        seed,
        count: RandomRange::Fixed(1),
        numbered: false,
        template: info.template,
        parent: info.parent,
        children: Vec::new(),
        in_step: None,
        changes,
        actions,
        pursues,
        watches,
        state_bytes,
    }
}

/// The sequence that a sprite plays without being told. One that the user named counts before `default`.
fn only_sequence(sheet: &Sheet) -> Option<&str> {
    match sheet.sequences() {
        // Playing it would give a still scene a length.
        _ if sheet.map().is_some_and(Map::is_still) => None,
        [only] => Some(&only.name),
        [default, only] if default.name == Sheet::DEFAULT_SEQUENCE => Some(&only.name),
        _ => None,
    }
}

/// Sets `numbered`, and refuses too many copies in frame 0 or in one spawn. `spans` has the place of each `count`.
fn count_copies(defs: &mut [SpriteDef], spans: Vec<Span>, reader: &mut Reader) -> Option<()> {
    let mut in_first_frame = 0u64;
    for (index, span) in spans.into_iter().enumerate() {
        let mut copies = 1u64;
        let mut is_spawned = false;
        let mut may_be_several = false;
        let lineage = std::iter::successors(Some(&defs[index]), |def| def.parent.map(|parent| &defs[parent]));
        for def in lineage {
            copies = copies.saturating_mul(def.count.sample(def.seed).into());
            is_spawned |= def.template;
            may_be_several |= def.count.greatest() > 1;
        }
        defs[index].numbered = is_spawned || may_be_several;
        if !is_spawned {
            in_first_frame = in_first_frame.saturating_add(copies);
        }
        reader.accept(span, limits::SPRITES.check(if is_spawned { copies } else { in_first_frame }))?;
    }
    Some(())
}

fn list_children(defs: &mut [SpriteDef]) {
    for child in 0..defs.len() {
        if let Some(parent) = defs[child].parent {
            defs[parent].children.push(child);
            defs[parent].state_bytes += STATE_BYTES;
        }
    }
}
