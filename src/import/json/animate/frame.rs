//! Turns one frame of a symbol into a tree of parts, with no timelines left in it.

use super::timeline::{AnimateSymbol, Placed, SpriteInstance, SymbolInstance, TimelineLayer};
use crate::{
    base::{Affine, limits},
    sheet::{
        Cell,
        parts::{self, Content, Part, Picture, Sampling},
    },
};

/// The moment that a symbol is at.
#[derive(Clone, Copy)]
struct SymbolPlayhead {
    frame: u32,
    /// How many frames ago the symbol came on stage.
    age: u32,
    /// The length of its timeline.
    length: u32,
    /// How many symbols are around it.
    depth: u64,
}

/// Builds the frames of one file.
pub struct FrameBuilder<'a> {
    symbols: &'a [AnimateSymbol],
    sprites: Vec<Picture>,
    visits: u64,
    /// In the frame that is being built.
    sprites_placed: u64,
}

impl<'a> FrameBuilder<'a> {
    pub fn new(symbols: &'a [AnimateSymbol], sprites: &[Cell]) -> Self {
        Self { symbols, sprites: sprites.iter().cloned().map(Picture::new).collect(), visits: 0, sprites_placed: 0 }
    }

    /// What a symbol shows `time` frames after it begins, bottom first.
    pub fn parts(&mut self, symbol: usize, time: u32) -> Result<Vec<Part>, String> {
        let symbol = &self.symbols[symbol];
        let playhead = SymbolPlayhead { frame: time % symbol.length, age: time, length: symbol.length, depth: 0 };
        let mut parts = Vec::new();
        self.sprites_placed = 0;
        self.add_symbol(&mut parts, symbol, playhead)?;
        Ok(parts)
    }

    fn add_symbol(&mut self, parts: &mut Vec<Part>, symbol: &AnimateSymbol, at: SymbolPlayhead) -> Result<(), String> {
        if at.depth > limits::NESTING.most {
            return Err(format!("{}; does it contain itself?", limits::NESTING.refusal(format!("`{}`", symbol.name))));
        }
        for layer in symbol.layers.iter().rev() {
            self.visit()?;
            if layer.is_mask {
                continue;
            }
            let mut mask = Vec::new();
            if let Some(number) = layer.mask {
                self.add_layer(&mut mask, &symbol.layers[number], at)?;
            }
            // A mask with nothing in it hides nothing.
            if parts::bounds(&mask).is_empty() {
                self.add_layer(parts, layer, at)?;
                continue;
            }
            let mut masked = Vec::new();
            self.add_layer(&mut masked, layer, at)?;
            parts.push(Part::new(Content::Masked { parts: masked, mask }));
        }
        Ok(())
    }

    fn add_layer(&mut self, parts: &mut Vec<Part>, layer: &TimelineLayer, at: SymbolPlayhead) -> Result<(), String> {
        let Some(keyframe) = layer.keyframe_at(at.frame) else { return Ok(()) };
        let since_keyframe = at.frame - keyframe.frames.start;
        let mut placed_parts = Vec::new();
        for placed in &keyframe.placed {
            self.visit()?;
            match placed {
                Placed::Sprite(sprite) => placed_parts.push(self.sprite(sprite)?),
                Placed::Symbol(instance) => placed_parts.extend(self.instance(instance, at, since_keyframe)?),
            }
        }
        parts.extend(keyframe.effects.applied_to(placed_parts, Affine::IDENTITY));
        Ok(())
    }

    fn instance(
        &mut self,
        instance: &SymbolInstance,
        parent: SymbolPlayhead,
        since_keyframe: u32,
    ) -> Result<Vec<Part>, String> {
        let mut parts = Vec::new();
        if let Some(bitmap) = &instance.bitmap {
            parts.push(self.sprite(bitmap)?);
        }
        if let Some(symbol) = instance.symbol.map(|number| &self.symbols[number]) {
            // What is on stage throughout its parent's timeline stays there when that loops or holds.
            let stays = instance.on_stage == (0..parent.length);
            let age = if stays { parent.age } else { parent.frame - instance.on_stage.start };
            let frame = instance.clock.frame(symbol.length, since_keyframe, age);
            let playhead = SymbolPlayhead { frame, age, length: symbol.length, depth: parent.depth + 1 };
            self.add_symbol(&mut parts, symbol, playhead)?;
        }
        Ok(instance.effects.applied_to(parts, instance.transform))
    }

    fn sprite(&mut self, instance: &SpriteInstance) -> Result<Part, String> {
        self.sprites_placed += 1;
        limits::SPRITES.check(self.sprites_placed)?;
        Ok(Part::of(self.sprites[instance.sprite].clone(), instance.transform, Sampling::Smooth))
    }

    fn visit(&mut self) -> Result<(), String> {
        self.visits += 1;
        limits::VISITS.check(self.visits)
    }
}
