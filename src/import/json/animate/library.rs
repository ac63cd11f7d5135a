//! The symbols of an export, with every name resolved to a number.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use super::{
    effects::{InstanceEffects, Undrawn},
    schema::{InstanceJson, KeyframeJson, SymbolJson, TimelineJson},
    timeline::{AnimateSymbol, Keyframe, Looping, Placed, SpriteInstance, SymbolClock, SymbolInstance, TimelineLayer},
};
use crate::{
    base::{Affine, Files, InFile, Result, file_names::without_image_extension, limits},
    import::{
        json::syntax::{self, JsonText},
        text,
    },
    sheet::Cell,
};

/// All the symbols of an export, and what they use that cannot be drawn.
#[derive(Default)]
pub struct SymbolLibrary {
    /// The main timeline is the first.
    pub symbols: Vec<AnimateSymbol>,
    /// The names of symbols and sprites that are placed but not defined.
    pub missing: BTreeSet<String>,
    pub undrawn: Undrawn,
}

/// Adds the symbols that have files of their own in the `LIBRARY` folder, as far as they are used.
pub fn add_separate_symbols(symbols: &mut Vec<SymbolJson>, folder: &Path, files: &Files) -> Result<()> {
    let folder = files.resolve(folder, "LIBRARY")?;
    if !files.is_folder(&folder) {
        return Ok(());
    }
    let mut known: HashSet<String> = symbols.iter().map(|symbol| symbol.name.0.clone()).collect();
    let mut values = 0;
    let mut searched = 0;
    while let Some(symbol) = symbols.get(searched) {
        searched += 1;
        let elements = symbol.timeline.layers.iter().flat_map(|layer| &layer.keyframes).flat_map(|key| &key.elements);
        let mut wanted = Vec::new();
        for instance in elements.filter_map(|element| element.symbol.as_ref()) {
            if known.insert(instance.symbol.0.clone()) {
                wanted.push(instance.symbol.0.clone());
            }
        }
        for name in wanted {
            let path = files.resolve(&folder, &format!("./{name}.json"))?;
            if files.exists(&path) {
                let text = text::read(&path, files)?;
                values += syntax::values(&text.body);
                limits::VALUES.check(values).in_file(&path)?;
                symbols.push(SymbolJson { name: JsonText(name), timeline: syntax::parse(&text)? });
            }
        }
    }
    Ok(())
}

pub fn resolve(symbols: &[SymbolJson], sprites: &[Cell]) -> Result<SymbolLibrary> {
    let mut resolver = NameResolver {
        // Of two namesakes the later wins, so the main timeline does not hide a symbol of its own name.
        symbols: symbols.iter().enumerate().map(|(number, symbol)| (symbol.name.0.as_str(), number)).collect(),
        sprites: sprites.iter().enumerate().map(|(number, sprite)| (sprite.name.as_str(), number)).collect(),
        library: SymbolLibrary::default(),
    };
    for symbol in symbols {
        let layers = resolver.layers(&symbol.timeline)?;
        resolver.library.symbols.push(AnimateSymbol::new(&symbol.name.0, layers));
    }
    Ok(resolver.library)
}

/// Builds a library, turning the names of symbols and sprites into their numbers.
struct NameResolver<'a> {
    symbols: HashMap<&'a str, usize>,
    sprites: HashMap<&'a str, usize>,
    library: SymbolLibrary,
}

impl NameResolver<'_> {
    fn layers(&mut self, timeline: &TimelineJson) -> Result<Vec<TimelineLayer>> {
        let mut layers = Vec::new();
        // A mask is above the layers that it masks, so it has been seen by then.
        let mut masks = HashMap::new();
        for layer in &timeline.layers {
            let is_mask = matches!(layer.kind.as_str(), "Clipper" | "Clp");
            let mask = layer.mask.as_ref().and_then(|name| masks.get(&name.0).copied());
            if is_mask {
                masks.insert(&layer.name.0, layers.len());
            }
            let mut keyframes = Vec::new();
            for keyframe in &layer.keyframes {
                keyframes.push(self.keyframe(keyframe)?);
            }
            layers.push(TimelineLayer::new(keyframes, is_mask, mask));
        }
        Ok(layers)
    }

    fn keyframe(&mut self, json: &KeyframeJson) -> Result<Keyframe> {
        let start = json.index.0 as u32;
        let end = start.saturating_add(json.duration.map_or(1, |duration| duration.0 as u32));
        limits::FRAMES.check(end.into())?;
        let mut placed = Vec::new();
        for element in &json.elements {
            if let Some(sprite) = &element.sprite {
                placed.extend(self.sprite(sprite).map(Placed::Sprite));
            }
            if let Some(symbol) = &element.symbol {
                placed.push(Placed::Symbol(self.symbol(symbol)));
            }
            if element.text.is_some() {
                self.library.undrawn.insert("text fields");
            }
        }
        if json.tween.is_some() && end - start > 1 {
            self.library.undrawn.insert("tweens that were not baked into keyframes");
        }
        let blend = json.blend.as_ref().map(|blend| blend.0.as_str());
        let undrawn = &mut self.library.undrawn;
        let effects = InstanceEffects::new(json.color.as_deref(), json.filters.as_ref(), blend, undrawn);
        Ok(Keyframe {
            frames: start..end,
            label: json.label.as_ref().map(|label| label.0.trim().to_string()).filter(|label| !label.is_empty()),
            placed,
            effects,
        })
    }

    fn sprite(&mut self, json: &InstanceJson) -> Option<SpriteInstance> {
        let Some(&sprite) = self.sprites.get(without_image_extension(&json.sprite.0)) else {
            self.library.missing.insert(json.sprite.0.clone());
            return None;
        };
        Some(SpriteInstance { sprite, transform: self.transform(json) })
    }

    fn symbol(&mut self, json: &InstanceJson) -> SymbolInstance {
        let symbol = self.symbols.get(json.symbol.0.as_str()).copied();
        if symbol.is_none() && json.bitmap.is_none() {
            self.library.missing.insert(json.symbol.0.clone());
        }
        // Animate exports no blend modes, so players take one from an instance name such as `glow_bl0_`.
        let named_blend = json.instance_name.0.split_once("_bl").and_then(|(_, rest)| rest.split('_').next());
        let named_blend = named_blend.filter(|number| number.parse::<u8>().is_ok());
        let blend = json.blend.as_ref().map(|blend| blend.0.as_str()).or(named_blend);
        let undrawn = &mut self.library.undrawn;
        let effects = InstanceEffects::new(json.color.as_deref(), json.filters.as_ref(), blend, undrawn);
        SymbolInstance {
            symbol,
            bitmap: json.bitmap.as_ref().and_then(|bitmap| self.sprite(bitmap)),
            transform: self.transform(json),
            clock: clock(json),
            on_stage: 0..0,
            effects,
        }
    }

    fn transform(&mut self, json: &InstanceJson) -> Affine {
        if json.is_3d() {
            self.library.undrawn.insert("perspective");
        }
        json.transform()
    }
}

fn clock(json: &InstanceJson) -> SymbolClock {
    let mode = json.looping.as_deref().unwrap_or_default().to_lowercase();
    let looping = match json.kind.as_str() {
        "movieclip" | "MC" => return SymbolClock::MovieClip,
        "button" | "B" => Looping::SingleFrame,
        _ if mode == "sf" || mode == "singleframe" => Looping::SingleFrame,
        _ if mode.starts_with("po") || mode.contains("once") => Looping::PlayOnce,
        _ => Looping::Loop,
    };
    SymbolClock::Graphic {
        looping,
        is_reversed: mode.ends_with('r') || mode.contains("reverse"),
        first: json.first_frame.unwrap_or_default().0 as u32,
        last: json.last_frame.filter(|last| last.0 >= 0.0).map(|last| last.0 as u32),
    }
}
