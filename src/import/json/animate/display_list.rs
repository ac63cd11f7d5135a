//! Turns one frame of a symbol into a list of sprites to draw, with no timelines left in it.

use std::hash::{Hash, Hasher};

use super::{
    effects::{ColorTransform, InstanceEffects},
    sample,
    timeline::{AnimateSymbol, Placed, SpriteInstance, SymbolInstance, TimelineLayer},
};
use crate::{
    base::{Affine, Rect, Vec2, limits},
    sheet::{Cell, blend::LayerBlend},
};

/// Nesting multiplies, so a small file could ask for endless work. Over all its frames, no more layers and instances
/// than this are visited.
const MOST_VISITS: u64 = 20_000_000;

/// Something to draw. Its `bounds` are in pixels from the origin of the outermost symbol, and never empty.
#[derive(PartialEq)]
pub struct DisplayObject {
    pub bounds: Rect,
    pub color: ColorTransform,
    pub content: DisplayContent,
}

#[derive(PartialEq)]
pub enum DisplayContent {
    /// A sprite, and the transform from the frame's pixels to its own.
    Sprite { sprite: usize, to_sprite: Affine },
    /// Objects that are put together first, then filtered, coloured and blended.
    Group { objects: Vec<DisplayObject>, effects: Box<InstanceEffects> },
    /// Objects that show only where the `mask` has something.
    Masked { objects: Vec<DisplayObject>, mask: Vec<DisplayObject> },
}

/// How the symbols around something move it and colour it.
#[derive(Clone, Copy)]
struct Inherited {
    transform: Affine,
    color: ColorTransform,
    depth: u64,
}

/// The moment that a symbol is at.
#[derive(Clone, Copy)]
struct SymbolPlayhead {
    frame: u32,
    /// How many frames ago the symbol came on stage.
    age: u32,
    /// The length of its timeline.
    length: u32,
}

/// Makes the display lists of one file.
pub struct Flattener<'a> {
    symbols: &'a [AnimateSymbol],
    sprites: &'a [Cell],
    visits: u64,
    /// In the list that is being made.
    objects: u64,
}

impl<'a> Flattener<'a> {
    pub fn new(symbols: &'a [AnimateSymbol], sprites: &'a [Cell]) -> Self {
        Self { symbols, sprites, visits: 0, objects: 0 }
    }

    /// What a symbol shows `time` frames after it begins, bottom first.
    pub fn list(&mut self, symbol: usize, time: u32) -> Result<Vec<DisplayObject>, String> {
        let symbol = &self.symbols[symbol];
        let transform = Affine::scale_and_shift(Vec2::ONE, Vec2::ZERO);
        let outermost = Inherited { transform, color: ColorTransform::IDENTITY, depth: 0 };
        let mut list = Vec::new();
        self.objects = 0;
        self.add_symbol(&mut list, symbol, time % symbol.length, time, outermost)?;
        Ok(list)
    }

    fn add_symbol(
        &mut self,
        list: &mut Vec<DisplayObject>,
        symbol: &AnimateSymbol,
        frame: u32,
        age: u32,
        inherited: Inherited,
    ) -> Result<(), String> {
        if inherited.depth > limits::NESTING.most {
            return Err(format!("{}; does it contain itself?", limits::NESTING.refusal(format!("`{}`", symbol.name))));
        }
        let playhead = SymbolPlayhead { frame, age, length: symbol.length };
        for layer in symbol.layers.iter().rev() {
            self.visit()?;
            if layer.is_mask {
                continue;
            }
            let mut mask = Vec::new();
            if let Some(number) = layer.mask {
                let uncolored = Inherited { color: ColorTransform::IDENTITY, ..inherited };
                self.add_layer(&mut mask, &symbol.layers[number], playhead, uncolored)?;
            }
            // A mask with nothing in it hides nothing.
            if mask.is_empty() {
                self.add_layer(list, layer, playhead, inherited)?;
                continue;
            }
            let mut objects = Vec::new();
            self.add_layer(&mut objects, layer, playhead, inherited)?;
            let bounds = bounds_of(&objects).intersection(bounds_of(&mask));
            self.push(list, bounds, ColorTransform::IDENTITY, DisplayContent::Masked { objects, mask })?;
        }
        Ok(())
    }

    fn add_layer(
        &mut self,
        list: &mut Vec<DisplayObject>,
        layer: &TimelineLayer,
        playhead: SymbolPlayhead,
        inherited: Inherited,
    ) -> Result<(), String> {
        let Some(keyframe) = layer.keyframe_at(playhead.frame) else { return Ok(()) };
        let since_keyframe = playhead.frame - keyframe.frames.start;
        self.with_effects(list, &keyframe.effects, inherited, |this, list, inherited| {
            for placed in &keyframe.placed {
                this.visit()?;
                match placed {
                    Placed::Sprite(sprite) => this.add_sprite(list, sprite, inherited)?,
                    Placed::Symbol(instance) => {
                        this.add_instance(list, instance, playhead, since_keyframe, inherited)?
                    }
                }
            }
            Ok(())
        })
    }

    fn add_instance(
        &mut self,
        list: &mut Vec<DisplayObject>,
        instance: &SymbolInstance,
        parent: SymbolPlayhead,
        since_keyframe: u32,
        inherited: Inherited,
    ) -> Result<(), String> {
        // What is on stage throughout its parent's timeline stays there when that loops or holds.
        let stays = instance.on_stage == (0..parent.length);
        let age = if stays { parent.age } else { parent.frame - instance.on_stage.start };
        let transform = instance.transform.then(&inherited.transform);
        let inherited = Inherited { transform, depth: inherited.depth + 1, ..inherited };
        self.with_effects(list, &instance.effects, inherited, |this, list, inherited| {
            if let Some(bitmap) = &instance.bitmap {
                this.add_sprite(list, bitmap, inherited)?;
            }
            let Some(symbol) = instance.symbol.map(|number| &this.symbols[number]) else { return Ok(()) };
            let frame = instance.clock.frame(symbol.length, since_keyframe, age);
            this.add_symbol(list, symbol, frame, age, inherited)
        })
    }

    /// Lets `add` add some objects, which then have these effects.
    fn with_effects(
        &mut self,
        list: &mut Vec<DisplayObject>,
        effects: &InstanceEffects,
        inherited: Inherited,
        add: impl FnOnce(&mut Self, &mut Vec<DisplayObject>, Inherited) -> Result<(), String>,
    ) -> Result<(), String> {
        let color = effects.color.then(&inherited.color);
        if !effects.needs_group() {
            return add(self, list, Inherited { color, ..inherited });
        }
        let mut objects = Vec::new();
        add(self, &mut objects, Inherited { color: ColorTransform::IDENTITY, ..inherited })?;
        if objects.is_empty() {
            return Ok(());
        }
        let mut bounds = bounds_of(&objects);
        for filter in &effects.filters {
            self.count_object()?;
            let [x, y] = filter.reach();
            bounds = bounds.shifted(-x, -y).union(bounds.shifted(x, y));
            limits::SIDE.check(bounds.size().width.max(bounds.size().height).into())?;
        }
        self.push(list, bounds, color, DisplayContent::Group { objects, effects: effects.clone().into() })
    }

    fn add_sprite(
        &mut self,
        list: &mut Vec<DisplayObject>,
        instance: &SpriteInstance,
        inherited: Inherited,
    ) -> Result<(), String> {
        let transform = instance.transform.then(&inherited.transform);
        let Some(to_sprite) = transform.inverse() else { return Ok(()) };
        let bounds = sample::bounds(self.sprites[instance.sprite].size, &transform, &to_sprite)?;
        self.push(list, bounds, inherited.color, DisplayContent::Sprite { sprite: instance.sprite, to_sprite })
    }

    fn push(
        &mut self,
        list: &mut Vec<DisplayObject>,
        bounds: Rect,
        color: ColorTransform,
        content: DisplayContent,
    ) -> Result<(), String> {
        if !bounds.is_empty() && !color.hides() {
            self.count_object()?;
            list.push(DisplayObject { bounds, color, content });
        }
        Ok(())
    }

    fn count_object(&mut self) -> Result<(), String> {
        self.objects += 1;
        limits::SPRITES.check(self.objects)?;
        self.visit()
    }

    fn visit(&mut self) -> Result<(), String> {
        self.visits += 1;
        if self.visits > MOST_VISITS {
            return Err(format!("this is over the limit of {MOST_VISITS} layers and instances in all its frames"));
        }
        Ok(())
    }

    /// How many objects and filters there are in the last list, at every depth.
    pub fn objects(&self) -> u64 {
        self.objects
    }
}

pub fn bounds_of(objects: &[DisplayObject]) -> Rect {
    objects.iter().fold(Rect::EMPTY, |bounds, object| bounds.union(object.bounds))
}

/// How many pixels drawing these goes over, counting each as often as it is gone over.
pub fn pixels_drawn(objects: &[DisplayObject]) -> u64 {
    let mut total = 0;
    for object in objects {
        let area = object.bounds.size().area() as u64;
        total += match &object.content {
            DisplayContent::Sprite { .. } => area,
            DisplayContent::Group { objects, effects } => {
                let passes = 1 + effects.filters.len() as u64 + u64::from(effects.blend != LayerBlend::Normal);
                area * passes + pixels_drawn(objects)
            }
            DisplayContent::Masked { objects, mask } => 2 * area + pixels_drawn(objects) + pixels_drawn(mask),
        };
    }
    total
}

/// Equal objects hash alike, but for the sign of a zero, which costs no more than a frame that is drawn twice.
impl Hash for DisplayObject {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.color.bits().hash(state);
        match &self.content {
            DisplayContent::Sprite { sprite, to_sprite } => {
                sprite.hash(state);
                for vector in [to_sprite.x, to_sprite.y, to_sprite.shift] {
                    vector.to_array().map(f64::to_bits).hash(state);
                }
            }
            DisplayContent::Group { objects, .. } => (self.bounds, objects).hash(state),
            DisplayContent::Masked { objects, mask } => (objects, mask).hash(state),
        }
    }
}
