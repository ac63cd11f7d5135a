//! The first pass over `[[sprites]]`: each one's name, its parent and what it draws.

use std::collections::HashMap;

use super::keys::SpriteEntry;
use crate::{
    action::{SpriteDirectory, SpriteInfo},
    base::limits,
    keys::Reader,
    sprite::{DefId, Draws, PerDef},
};

/// Lists the sprites. `sheets` says what a sprite draws for each name of a sheet.
pub(super) fn list_sprites(
    entries: &[SpriteEntry],
    sheets: &HashMap<&str, Draws>,
    reader: &mut Reader,
) -> SpriteDirectory {
    let by_name = given_names(entries, reader);
    let mut next_numbers = HashMap::new();
    let mut sprites = Vec::with_capacity(entries.len());
    for (def, entry) in entries.iter().enumerate() {
        let keys = entry.fixed();
        let name = match &keys.name {
            Some(name) => name.value.clone(),
            None => make_up_name(entry, &by_name, &mut next_numbers),
        };
        let plays_parent = entry.changeable().play.as_ref().is_some_and(|play| play.is_parent());
        sprites.push(SpriteInfo {
            name,
            draws: draws(def, entry, sheets, reader).unwrap_or(Draws::Unknown),
            template: keys.template.unwrap_or(false),
            parent: None,
            in_step: keys.parent.is_some() && plays_parent,
            has_position: entry.changeable().position.is_some(),
        });
    }
    let camera = SpriteInfo {
        name: "camera".into(),
        draws: Draws::Nothing,
        template: false,
        parent: None,
        in_step: false,
        has_position: true,
    };
    let mut directory = SpriteDirectory { entries: PerDef { sprites, camera }, by_name };
    link_parents(entries, &mut directory, reader);
    directory
}

/// The names that the user gave. It reports any that is given twice.
fn given_names(entries: &[SpriteEntry], reader: &mut Reader) -> HashMap<String, DefId> {
    let mut by_name = HashMap::new();
    for (def, entry) in entries.iter().enumerate() {
        let Some(name) = &entry.fixed().name else { continue };
        if by_name.insert(name.value.clone(), def).is_some() {
            let message = format!("another sprite is named `{}`; for copies, use `count`", name.value);
            reader.refuse::<()>(name.span(), message);
        }
    }
    by_name
}

/// A name such as `hero-0` or `text-2` that no other sprite has. `next_numbers` counts for each first half.
fn make_up_name<'a>(
    entry: &'a SpriteEntry,
    taken: &HashMap<String, DefId>,
    next_numbers: &mut HashMap<&'a str, usize>,
) -> String {
    let stem = match &entry.fixed().sheet {
        Some(sheet) => sheet.as_str(),
        None if entry.changeable().text.is_some() => "text",
        None => "rectangle",
    };
    let number = next_numbers.entry(stem).or_insert(0);
    loop {
        let name = format!("{stem}-{number}");
        *number += 1;
        if !taken.contains_key(&name) {
            return name;
        }
    }
}

fn draws(def: DefId, entry: &SpriteEntry, sheets: &HashMap<&str, Draws>, reader: &mut Reader) -> Option<Draws> {
    let keys = entry.changeable();
    if let Some(name) = &entry.fixed().sheet {
        sheets.get(name.as_str()).copied().or_else(|| {
            let mut known: Vec<&str> = sheets.keys().copied().collect();
            known.sort_unstable();
            reader.unknown("sheet", name.borrowed(), known)
        })
    } else if keys.text.is_some() {
        Some(Draws::Text(def))
    } else if keys.color.is_some() && keys.size.is_some() {
        Some(Draws::Rectangle)
    } else {
        entry.0.missing(reader, "a sprite needs a `sheet`, a `color` with a `size`, or `text`")
    }
}

/// Looks up each `parent`. One that is refused is left out, so that later passes meet no cycle.
fn link_parents(entries: &[SpriteEntry], directory: &mut SpriteDirectory, reader: &mut Reader) {
    for (def, entry) in entries.iter().enumerate() {
        if let Some(name) = &entry.fixed().parent {
            directory.entries[def].parent = directory.find(name, reader);
        }
    }
    for (def, entry) in entries.iter().enumerate() {
        let Some(name) = &entry.fixed().parent else { continue };
        if reader.accept(name.span(), check_ancestors(def, directory)).is_none() {
            directory.entries[def].parent = None;
        }
    }
}

fn check_ancestors(child: DefId, directory: &SpriteDirectory) -> Result<(), String> {
    let parent_of = |def: DefId| directory.entries[def].parent;
    let ancestors = std::iter::successors(parent_of(child), |&def| parent_of(def));
    let mut seen = Vec::new();
    for ancestor in ancestors.take(limits::NESTING.most as usize + 1) {
        if ancestor == child {
            return Err("this makes a cycle: a sprite cannot be its own ancestor".into());
        }
        // A cycle further up is reported for a sprite that is part of it.
        if seen.contains(&ancestor) {
            break;
        }
        seen.push(ancestor);
    }
    if directory.entries[child].template {
        return Err("a template cannot have a parent; the children of a template are spawned with it".into());
    }
    limits::NESTING.check(seen.len() as u64)
}
