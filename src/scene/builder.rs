//! Turns the entries of `[[sprites]]` into roles: first who they are, then what they do.

use std::collections::HashMap;

use super::{
    InStep, SpriteDef,
    keys::{CameraKeys, SpriteEntry, SpriteKeys},
};
use crate::{
    action::{Member, Names, Roster, Scheduled},
    base::{Size, Span, limits},
    keys::{At, Count, Keys, Node, Pair, RandomRange, Reader, Roll, Seed},
    sheet::{FrameItem, Sheet},
    sprite::{Assets, ChangeKeys, Changes, Draws, Frame},
};

/// What each action and each child counts for in the limit on state.
const STATE_BYTES: u64 = 256;

pub(super) struct SceneBuilder {
    pub roster: Roster,
    seed: Vec<Seed>,
}

impl SceneBuilder {
    /// Names every sprite and finds its parent, so that actions can refer to sprites further down the file.
    pub fn new(entries: &[SpriteEntry], sheets: &HashMap<&str, Draws>, reader: &mut Reader) -> Self {
        let mut roster = Roster::default();
        for (index, name) in
            entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.0.0.name.as_ref()?)))
        {
            if roster.by_name.insert(name.value.clone(), index).is_some() {
                reader.refuse::<()>(
                    name.span(),
                    format!("another sprite is named `{}`; for copies, use `count`", name.value),
                );
            }
        }
        let mut unnamed = HashMap::new();
        for entry in entries {
            let (keys, changes) = &entry.0.keys;
            let name = keys.name.as_ref().map(|name| name.value.clone()).unwrap_or_else(|| {
                let kind = keys
                    .sheet
                    .as_ref()
                    .map_or(if changes.text.is_some() { "text" } else { "rectangle" }, |sheet| sheet.as_str());
                let numbers = unnamed.entry(kind).or_insert(0usize..);
                numbers
                    .map(|number| format!("{kind}-{number}"))
                    .find(|name| !roster.by_name.contains_key(name))
                    .unwrap_or_default()
            });
            roster.members.push(Member {
                name,
                draws: draws(entry, sheets, reader).unwrap_or(Draws::Unknown),
                template: keys.template.unwrap_or(false),
                parent: None,
                in_step: keys.parent.is_some()
                    && changes.play.as_ref().is_some_and(|play| play.eq_ignore_ascii_case("parent")),
                has_position: changes.position.is_some(),
            });
        }
        let children =
            || entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.0.0.parent.as_ref()?)));
        for (index, name) in children() {
            roster.members[index].parent = roster.find(name, reader);
        }
        for (index, name) in children() {
            if reader.accept(name.span(), check_ancestry(index, &roster)).is_none() {
                roster.members[index].parent = None;
            }
        }
        let camera = Member {
            name: "camera".into(),
            draws: Draws::Nothing,
            template: false,
            parent: None,
            in_step: false,
            has_position: true,
        };
        roster.members.push(camera);
        Self { roster, seed: Vec::new() }
    }

    /// Gives each sprite a random stream that no other sprite affects: by its name, or else by all that it says.
    pub fn seed(&mut self, seed: Seed, entries: Option<Node>) {
        let mut entries = entries.and_then(Node::items);
        let mut twins = HashMap::new();
        let seed = self.roster.members.iter().map(|member| match entries.as_mut().and_then(Iterator::next) {
            Some(entry) if entry.get("name").is_none() => {
                let digest = entry.digest(seed);
                digest.with(*twins.entry(digest).and_modify(|seen| *seen += 1).or_insert(0))
            }
            _ => seed.with_text(&member.name),
        });
        self.seed = seed.collect();
    }

    pub fn defs(
        self,
        mut entries: Vec<SpriteEntry>,
        camera: &mut CameraKeys,
        canvas: Size,
        assets: &mut Assets,
        reader: &mut Reader,
    ) -> Option<Vec<SpriteDef>> {
        let view = Pair([canvas.width, canvas.height].map(|side| RandomRange::Fixed(Count(side))));
        let changes =
            ChangeKeys { position: camera.position.take(), size: Some(At::nowhere(view)), ..ChangeKeys::default() };
        let keys = (SpriteKeys { actions: camera.actions.take(), ..SpriteKeys::default() }, changes.into());
        entries.push(SpriteEntry(Keys { keys, span: 0..0, faulty: false }));

        let spans: Vec<Span> =
            entries.iter().map(|entry| entry.0.0.count.as_ref().map_or(entry.0.span.clone(), At::span)).collect();
        let mut names = Names { reader, assets, roster: &self.roster, canvas, owner: 0, actions: Default::default() };
        let mut defs = Vec::with_capacity(entries.len());
        for (owner, entry) in entries.into_iter().enumerate() {
            names.owner = owner;
            defs.extend(def(entry, self.seed[owner], &mut names));
        }
        (defs.len() == spans.len()).then_some(())?;
        let mut live = 0u64;
        for (index, span) in spans.into_iter().enumerate().take(defs.len() - 1) {
            let line = || std::iter::successors(Some(&defs[index]), |def| def.parent.map(|parent| &defs[parent]));
            let copies = line().fold(1u64, |copies, def| copies.saturating_mul(def.count.roll(def.seed).into()));
            let spawned = line().any(|def| def.template);
            let numbered = spawned || line().any(|def| def.count.extremes()[1] > 1);
            reader.accept(span, limits::SPRITES.check(if spawned { copies } else { live.saturating_add(copies) }))?;
            live += if spawned { 0 } else { copies };
            defs[index].numbered = numbered;
            if let Some(parent) = defs[index].parent {
                defs[parent].children.push(index);
                defs[parent].state_bytes += STATE_BYTES;
            }
        }
        Some(defs)
    }
}

fn draws(SpriteEntry(entry): &SpriteEntry, sheets: &HashMap<&str, Draws>, reader: &mut Reader) -> Option<Draws> {
    let (keys, changes) = &entry.keys;
    match (&keys.sheet, &changes.text, &changes.color, &changes.size) {
        (Some(name), ..) => sheets.get(name.as_str()).copied().or_else(|| {
            let mut known: Vec<&str> = sheets.keys().copied().collect();
            known.sort_unstable();
            reader.unknown("sheet", name.borrowed(), known)
        }),
        (_, Some(_), ..) => Some(Draws::Text),
        (.., Some(_), Some(_)) => Some(Draws::Rectangle),
        _ => entry.missing(reader, "a sprite needs a `sheet`, a `color` with a `size`, or `text`"),
    }
}

fn check_ancestry(child: usize, roster: &Roster) -> Result<(), String> {
    let ancestors = std::iter::successors(roster.members[child].parent, |&index| roster.members[index].parent);
    let mut seen = Vec::new();
    for ancestor in ancestors.take(limits::NESTING.most as usize + 1) {
        if ancestor == child {
            return Err("this makes a cycle: a sprite cannot be its own ancestor".into());
        }
        if seen.contains(&ancestor) {
            break;
        }
        seen.push(ancestor);
    }
    if roster.members[child].template {
        return Err("a template cannot have a parent; the children of a template are spawned with it".into());
    }
    limits::NESTING.check(seen.len() as u64)
}

fn def(SpriteEntry(entry): SpriteEntry, seed: Seed, names: &mut Names) -> Option<SpriteDef> {
    let Keys { keys: (keys, mut changes), span, .. } = entry;
    let member = &names.roster.members[names.owner];
    let actions = Scheduled::list(keys.actions.unwrap_or_default(), names);
    let in_step = changes.play.take_if(|_| member.in_step).map(|play| in_step(play.span, names));
    if let (Draws::Sheet(sheet), None, None) = (member.draws, &changes.play, &changes.frame) {
        match only_sequence(&names.assets.sheet_entry(sheet).sheet).filter(|_| !member.in_step) {
            Some(name) => changes.play = Some(At { value: name.into(), span }),
            None => changes.frame = Some(At { value: Frame::Item(FrameItem::Number(0)), span }),
        }
    }
    let draws = if member.draws == Draws::Nothing { Draws::Rectangle } else { member.draws };
    let changes = Changes::new(changes, draws, names.assets, names.reader)?;
    let actions = actions?;
    let effects = || actions.iter().map(|scheduled| scheduled.action.effects());
    Some(SpriteDef {
        name: member.name.clone(),
        draws: member.draws,
        seed,
        count: keys.count.map_or(RandomRange::Fixed(1), |count| count.value),
        numbered: false,
        template: member.template,
        parent: member.parent,
        children: Vec::new(),
        in_step: in_step.map_or(Some(None), |checked| checked.map(Some))?,
        changes,
        pursues: effects().filter_map(|effects| effects.pursues).collect(),
        state_bytes: effects().map(|effects| STATE_BYTES + effects.bytes_per_copy).sum(),
        actions,
    })
}

/// The sequence that a sprite plays without being told. One that the user named counts before `default`.
fn only_sequence(sheet: &Sheet) -> Option<&str> {
    match sheet.sequences() {
        [only] => Some(&only.name),
        [default, only] if default.name == Sheet::DEFAULT_SEQUENCE => Some(&only.name),
        _ => None,
    }
}

/// Pairs the sequences of a layer with its leader's by name; where there is no pair, cells go by number.
fn in_step(span: Span, names: &mut Names) -> Option<InStep> {
    let members = &names.roster.members;
    let line =
        std::iter::successors(Some(names.owner), |&index| members[index].parent.filter(|_| members[index].in_step));
    let (generations, leader) = line.enumerate().last()?;
    let (own, theirs) = match (members[names.owner].draws, members[leader].draws) {
        (Draws::Sheet(own), Draws::Sheet(theirs)) => (names.assets.sheet_entry(own), names.assets.sheet_entry(theirs)),
        (Draws::Unknown, _) | (_, Draws::Unknown) => return None,
        _ => return names.reader.refuse(span, "to keep in step, both the sprite and its parent need a `sheet`"),
    };
    let mut clips = HashMap::new();
    for name in theirs.sheet.sequence_names() {
        let Some(&clip) = own.clips.get(name) else { continue };
        let [here, there] = [clip, theirs.clips[name]].map(|clip| names.assets.clip(clip).steps.len());
        if here != there {
            return names
                .reader
                .refuse(span, format!("`{name}` has {here} steps here and {there} in the parent's sheet"));
        }
        clips.insert(theirs.clips[name], clip);
    }
    let (here, there) = (own.sheet.cells().len(), theirs.sheet.cells().len());
    if here < there && clips.len() < theirs.clips.len().max(1) {
        let message = format!("this sheet lacks some of the parent's sequences, and has {here} cells to its {there}");
        return names.reader.refuse(span, message);
    }
    let (first, cell_offset) = (own.first_cell, i64::from(own.first_cell) - i64::from(theirs.first_cell));
    names.assets.want_cells(first..first + here as u32);
    Some(InStep { generations, clips, cell_offset, cells: first..first + here as u32 })
}
