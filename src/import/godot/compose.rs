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
    base::{Error, Rect, Result, limits},
    import::{atlas::Atlas, region::AtlasRegion, text::Place},
    sheet::{Art, Cell, Step, blend::LayerBlend, cell::CellLayer, cost::Cost},
};

/// Adds the animations to `atlas`, after what it has. Those that cannot be drawn are given back, each with its reason.
pub(super) fn add_animations(
    atlas: &mut Atlas,
    animations: &[PlayedAnimation],
    linked: &mut LinkedFiles,
) -> Vec<(String, Error)> {
    let names = sequence_names(atlas, animations);
    let mut cutter =
        PoseCutter { parts: Atlas::new(atlas.files), textures: Textures::default(), part_of: HashMap::new() };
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

/// An animation keeps its own name, unless several players or a SpriteFrames could be meant. Then its player's comes
/// first.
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
        let rect = [left + column * width, top + row * height, width, height].map(|side| (side + 0.5).floor());
        // A grid that does not divide its image evenly may round past the edge, which is no fault of the file. So it is
        // clipped like an AtlasTexture, and only a region that the file gives is reported for lying off its image.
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
        let mut sequence = animation.loop_mode.empty_sequence(name, animation.is_backward);
        for step in &animation.steps {
            sequence.steps.push(Step { cell: self.cell(atlas, step, animation)?, hold: step.hold });
        }
        // Time runs to the end and back, so the steps at the ends show twice over.
        if animation.loop_mode == LoopMode::PingPong
            && let [first, .., last] = &mut sequence.steps[..]
        {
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
        let number = atlas.sheet.cells.len();
        match parts[..] {
            [] => atlas.add_blank("")?,
            [only] => atlas.push("", self.parts[only].clone())?,
            _ => {
                let cells = parts.iter().map(|&part| self.parts[part].clone()).collect();
                atlas.push("", stacked(cells, atlas, animation)?)?
            }
        };
        self.cell_of.insert(parts, number);
        Ok(number)
    }
}

/// One cell that shows these from back to front, with their pivots on its own.
fn stacked(parts: Vec<Cell>, atlas: &Atlas, animation: &PlayedAnimation) -> Result<Cell> {
    let mut layers = Vec::new();
    let mut bounds = Rect::EMPTY;
    for cell in parts {
        let [left, top] = cell.pivot.unwrap_or_default().map(|pivot| (0.5 - pivot).floor());
        limits::SIDE.check(left.abs().max(top.abs()) as u64)?;
        let corner = [left as i32, top as i32];
        bounds = bounds.union(cell.size.rect().shifted(corner[0], corner[1]));
        layers.push(CellLayer { cell, corner, blend: LayerBlend::Normal });
    }
    for layer in &mut layers {
        layer.corner[0] -= bounds.left;
        layer.corner[1] -= bounds.top;
    }
    let size = limits::picture(bounds.size().width.into(), bounds.size().height.into())?;
    let mut cell = Cell::new("", size, move || Art::stacked(&layers, size));
    cell.pivot = Some([-bounds.left, -bounds.top].map(f64::from));
    let scene = animation.player.sections[0].file.text.path.clone();
    Ok(cell.with_cost(Cost::new(atlas.files, scene, size, 1)))
}
