//! Turns the poses of an AnimationPlayer's sprites into cells and sequences.

use std::collections::{HashMap, HashSet};

use super::{
    linked::LinkedFiles,
    player::PlayedAnimation,
    pose::{PoseKey, SpritePose},
    textures::Textures,
    timeline::PosedStep,
    track::LoopMode,
};
use crate::{
    base::{Error, Pixmap, Rect, Result, limits},
    sheet::{
        Art, Cell, Sequence, Step,
        cost::Cost,
        read::{aseprite::blend::LayerBlend, atlas::Atlas, region::AtlasRegion, text::Place},
    },
};

/// Adds the animations to `atlas`, after what it has. Those that cannot be drawn are given back, each with its reason.
pub(super) fn add_animations(
    atlas: &mut Atlas,
    animations: &[PlayedAnimation],
    linked: &mut LinkedFiles,
) -> Vec<(String, Error)> {
    let names = sequence_names(atlas, animations);
    let mut cutter =
        PoseCutter { parts: Atlas::new("", atlas.files), textures: Textures::default(), part_of: HashMap::new() };
    let mut failed = Vec::new();
    let mut drawable = Vec::new();
    for (animation, name) in animations.iter().zip(&names) {
        let mut poses = animation.steps.iter().flat_map(|step| &step.poses);
        match poses.try_for_each(|pose| cutter.cut(pose, linked)) {
            Ok(()) => drawable.push((animation, name)),
            Err(error) => failed.push((name.clone(), error)),
        }
    }
    let parts = cutter.parts.finish();
    atlas.sheet.notes.extend_from_slice(&parts.notes);
    atlas.sheet.warnings.extend_from_slice(&parts.warnings);

    let mut composer = StepComposer { parts: &parts.cells, part_of: cutter.part_of, cell_of: HashMap::new() };
    for (animation, name) in drawable {
        if let Err(error) = composer.add_sequence(atlas, animation, name) {
            failed.push((name.clone(), error));
        }
    }
    failed
}

/// An animation keeps its own name, unless several players or a SpriteFrames could be meant. Then its player's comes first.
fn sequence_names(atlas: &Atlas, animations: &[PlayedAnimation]) -> Vec<String> {
    let taken: HashSet<&str> = atlas.sheet.sequence_names().collect();
    let mut players_named: HashMap<&str, HashSet<&str>> = HashMap::new();
    let mut uses_of: HashMap<&str, usize> = HashMap::new();
    for PlayedAnimation { player, name, .. } in animations {
        players_named.entry(player.name()).or_default().insert(&player.path);
        *uses_of.entry(name).or_default() += 1;
    }
    let name_of = |PlayedAnimation { player, name, .. }: &PlayedAnimation| {
        if uses_of[name.as_str()] == 1 && !taken.contains(name.as_str()) {
            name.clone()
        } else if players_named[player.name()].len() == 1 {
            format!("{}/{name}", player.name())
        } else {
            // Players that share a name are told apart by the nodes that hold them.
            let holder = player.path.rsplit_once('/').map_or(player.name(), |(parent, _)| parent);
            format!("{holder}/{name}")
        }
    };
    animations.iter().map(name_of).collect()
}

/// Cuts the picture of each pose, once.
struct PoseCutter<'a> {
    /// Holds them as its cells, each with its pivot.
    parts: Atlas<'a>,
    textures: Textures,
    part_of: HashMap<PoseKey, usize>,
}

impl PoseCutter<'_> {
    fn cut(&mut self, pose: &SpritePose, linked: &mut LinkedFiles) -> Result<()> {
        if self.part_of.contains_key(&pose.key()) {
            return Ok(());
        }
        let mut texture = self.textures.get(&pose.texture, linked, &mut self.parts)?;
        let [width, height] = texture.region.untrimmed_size();
        let [left, top, width, height] = pose.region.unwrap_or([0.0, 0.0, width, height]);
        let width = width / f64::from(pose.grid[0]);
        let height = height / f64::from(pose.grid[1]);
        let [column, row] = pose.frame.map(f64::from);
        // A grid that does not divide its image evenly may round past the edge, which is no fault of the file.
        let rect = [left + column * width, top + row * height, width, height].map(|side| (side + 0.5).floor());
        texture.is_whole &= pose.region.is_some();
        let texture = texture.part(rect, [0.0; 4]);

        let region = AtlasRegion { mirror: pose.placement.flip, ..texture.region };
        let place = Place::Span(&pose.texture.file.text, pose.texture.section().span.clone());
        let number = self.parts.sheet.cells.len();
        let cell = self.parts.add(&number.to_string(), texture.page, &region, &place)?;
        cell.pivot = Some(pose.placement.pivot(region.cutout()?.size).unwrap_or_default());
        self.part_of.insert(pose.key(), number);
        Ok(())
    }
}

/// Makes one cell for each different step.
struct StepComposer<'a> {
    parts: &'a [Cell],
    part_of: HashMap<PoseKey, usize>,
    /// By the parts that it shows, from back to front.
    cell_of: HashMap<Vec<usize>, usize>,
}

impl StepComposer<'_> {
    fn add_sequence(&mut self, atlas: &mut Atlas, animation: &PlayedAnimation, name: &str) -> Result<()> {
        let mut sequence = Sequence::new(name, Vec::new());
        for step in &animation.steps {
            sequence.steps.push(Step { cell: self.cell(atlas, step, animation)?, hold: step.hold });
        }
        sequence.plays = (animation.loop_mode == LoopMode::Once).then_some(1);
        sequence.direction = super::direction(animation.loop_mode == LoopMode::PingPong, animation.is_backward);
        // Time runs to the end and back, so the steps at the ends show twice over.
        if let (LoopMode::PingPong, [first, .., last]) = (animation.loop_mode, &mut sequence.steps[..]) {
            first.hold = first.hold * 2;
            last.hold = last.hold * 2;
        }
        atlas.add_sequence(sequence)
    }

    fn cell(&mut self, atlas: &mut Atlas, step: &PosedStep, animation: &PlayedAnimation) -> Result<usize> {
        let parts: Vec<usize> = step.key().iter().map(|key| self.part_of[key]).collect();
        if let Some(&number) = self.cell_of.get(&parts) {
            return Ok(number);
        }
        let picture = match parts[..] {
            [] => None,
            [only] => Some(self.parts[only].clone()),
            _ => Some(stacked(parts.iter().map(|&part| self.parts[part].clone()).collect(), atlas, animation)?),
        };
        let number = atlas.sheet.cells.len();
        let cell = atlas.add_blank("")?;
        if let Some(mut picture) = picture {
            picture.name = number.to_string();
            *cell = picture;
        }
        self.cell_of.insert(parts, number);
        Ok(number)
    }
}

/// One cell that shows these from back to front, with their pivots on its own.
fn stacked(layers: Vec<Cell>, atlas: &Atlas, animation: &PlayedAnimation) -> Result<Cell> {
    let mut boxes = Vec::new();
    for layer in &layers {
        let corner = layer.pivot.unwrap_or_default().map(|pivot| (0.5 - pivot).floor());
        limits::SIDE.check(corner[0].abs().max(corner[1].abs()) as u64)?;
        boxes.push(layer.size.rect().shifted(corner[0] as i32, corner[1] as i32));
    }
    let bounds = boxes.iter().copied().fold(Rect::EMPTY, Rect::union);
    let size = limits::picture(bounds.size().width.into(), bounds.size().height.into())?;
    let mut cell = Cell::new("", size, move || {
        let mut canvas = Pixmap::blank(size);
        for (layer, layer_box) in layers.iter().zip(boxes) {
            let art = layer.art()?;
            if !art.rect().is_empty() {
                let rect = art.rect().shifted(layer_box.left - bounds.left, layer_box.top - bounds.top);
                LayerBlend::Normal.draw(&mut canvas, art.pixels(), rect, u8::MAX);
            }
        }
        Ok(Art::whole(canvas))
    });
    cell.pivot = Some([-bounds.left, -bounds.top].map(f64::from));
    let scene = animation.player.sections[0].file.text.path.clone();
    Ok(cell.costing(Cost::new(atlas.files, scene, size, 1)))
}
