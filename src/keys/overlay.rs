//! Lays one TOML table over another, for `extends` and for settings.

use std::collections::HashMap;

use toml::{
    Spanned,
    de::{DeArray, DeTable, DeValue},
};

use super::{At, Reader};
use crate::base::Span;

type SpannedValue<'a> = Spanned<DeValue<'a>>;

/// Keys that exclude each other. An overlay that gives one of either side takes away the base's of the other.
const EXCLUSIVE_KEYS: [[&[&str]; 2]; 8] = [
    [&["frames"], &["duration"]],
    [&["cell"], &["grid"]],
    [&["hold"], &["fps"]],
    [&["row"], &["column"]],
    [&["play", "first_step"], &["frame"]],
    [&["bearing"], &["toward"]],
    [&["speed"], &["duration"]],
    [&["min", "max", "step"], &["from", "by"]],
];

/// The tables whose keys are names that the user chose, and so never exclude each other.
const TABLES_OF_NAMES: [&str; 3] = ["sheets", "sequences", "fonts"];

/// Lays `overlay` over the top level of a file.
pub(super) fn merge<'a>(base: &mut DeTable<'a>, mut overlay: DeTable<'a>, reader: &mut Reader) {
    if let Some(DeValue::Array(sprites)) = base.get_mut("sprites").map(Spanned::get_mut)
        && overlay.get("sprites").is_some_and(|more| more.get_ref().is_array())
        && let Some(DeValue::Array(more)) = overlay.remove("sprites").map(Spanned::into_inner)
    {
        merge_sprites(sprites, more, reader);
    }
    merge_tables(base, overlay, false, reader);
}

fn merge_tables<'a>(base: &mut DeTable<'a>, overlay: DeTable<'a>, has_names: bool, reader: &mut Reader) {
    if !has_names {
        remove_excluded(base, &overlay);
    }
    for (key, value) in overlay {
        let holds_names = !has_names && TABLES_OF_NAMES.contains(&key.get_ref().as_ref());
        match base.get_mut(key.get_ref().as_ref()) {
            Some(existing) => merge_values(existing, value, holds_names, reader),
            None => _ = base.insert(key, value),
        }
    }
}

/// Removes the keys of `base` that those of `overlay` exclude.
fn remove_excluded(base: &mut DeTable, overlay: &DeTable) {
    for [one, other] in EXCLUSIVE_KEYS {
        for (given, excluded) in [(one, other), (other, one)] {
            if given.iter().any(|&key| overlay.contains_key(key)) {
                for &key in excluded {
                    base.remove(key);
                }
            }
        }
    }
}

/// Tables merge, a table reaches into the items of a list, and anything else replaces what was there.
fn merge_values<'a>(base: &mut SpannedValue<'a>, overlay: SpannedValue<'a>, has_names: bool, reader: &mut Reader) {
    let span = overlay.span();
    match (base.get_mut(), overlay.into_inner()) {
        (DeValue::Table(table), DeValue::Table(overlay)) => merge_tables(table, overlay, has_names, reader),
        (DeValue::Array(items), DeValue::Table(overlay)) if picks_items(items, &overlay) => {
            let places = places_by_name(items);
            for (key, value) in overlay {
                let key = At { value: key.get_ref().as_ref(), span: key.span() };
                if let Some(index) = find_item(items, &places, key, reader) {
                    merge_values(&mut items.as_mut()[index], value, false, reader);
                }
            }
        }
        (_, value) => *base = Spanned::new(span, value),
    }
}

/// Whether a table picks items of a list. If not it replaces the list, as `{ min, max }` may replace `[x, y]`.
fn picks_items(items: &DeArray, overlay: &DeTable) -> bool {
    let is_range = ["min", "from"].iter().any(|&key| overlay.get(key).is_some_and(|value| !value.get_ref().is_table()));
    !is_range || items.iter().any(|item| name_of(item).is_some())
}

/// The item that has this name, or else this number.
fn find_item(items: &DeArray, places: &HashMap<String, usize>, key: At<&str>, reader: &mut Reader) -> Option<usize> {
    match (places.get(key.value), key.value.parse::<usize>()) {
        (Some(&index), _) => Some(index),
        (None, Ok(index)) if index < items.len() => Some(index),
        (None, Ok(_)) => reader.refuse(key.span, format!("this list has {} items, counted from 0", items.len())),
        (None, Err(_)) => reader.unknown("name", key, items.iter().filter_map(name_of)),
    }
}

/// A sprite with the name of one in the base merges with it, and keeps its place. The others go after.
fn merge_sprites<'a>(base: &mut DeArray<'a>, overlay: DeArray<'a>, reader: &mut Reader) {
    let mut places = places_by_name(base);
    for sprite in overlay {
        // Each place is used once, so a name that the overlay gives twice is still reported.
        match name_of(&sprite).and_then(|name| places.remove(name)) {
            Some(index) => merge_values(&mut base.as_mut()[index], sprite, false, reader),
            None => base.push(sprite),
        }
    }
}

/// The index of the first item that has each name.
fn places_by_name(items: &DeArray) -> HashMap<String, usize> {
    let mut places = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        if let Some(name) = name_of(item) {
            places.entry(name.to_owned()).or_insert(index);
        }
    }
    places
}

fn name_of<'a>(item: &'a SpannedValue) -> Option<&'a str> {
    item.get_ref().get("name")?.get_ref().as_str()
}

/// The same table, with every span moved on by so many bytes.
pub(super) fn shifted(table: DeTable, by: usize) -> DeTable {
    let mut moved = DeTable::new();
    for (key, value) in table {
        moved.insert(Spanned::new(shifted_span(key.span(), by), key.into_inner()), shifted_value(value, by));
    }
    moved
}

fn shifted_value(value: SpannedValue, by: usize) -> SpannedValue {
    let span = shifted_span(value.span(), by);
    let value = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(shifted(table, by)),
        DeValue::Array(items) => DeValue::Array(items.into_iter().map(|item| shifted_value(item, by)).collect()),
        plain => plain,
    };
    Spanned::new(span, value)
}

fn shifted_span(span: Span, by: usize) -> Span {
    span.start + by..span.end + by
}
