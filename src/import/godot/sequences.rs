//! Turns the animations of a scene into the sequences of a sheet.

use std::collections::HashMap;

use super::{
    layers::SceneLayers,
    left_out::LeftOut,
    listing::{Listed, Rank, Source},
    pictures::too_large,
    recording::Recording,
    scene::Scene,
    scenery::Surroundings,
    tree::NodeId,
};
use crate::{
    base::{Diagnostic, Error, NoteKind, Time, Vec2, limits},
    import::{Refusal, atlas::Atlas, sampled::SequenceMaker},
};

/// What a scene's cells may take. The rest of the limit on decoded art is for the images that they are made from.
const MOST_BYTES: u64 = limits::ART.most / 2;

/// Adds a scene's animations to a sheet.
pub(super) struct SceneSheet<'a> {
    pub scene: Scene<'a>,
    pub atlas: Atlas<'a>,
    pub maker: SequenceMaker,
    pub layers: SceneLayers,
    pub left_out: LeftOut,
    /// The animations that cannot be drawn, each with the reason.
    pub failed: Vec<(String, Refusal)>,
}

/// An animation, and what its own sprites draw.
struct OwnRecording {
    listed: Listed,
    recording: Recording,
    /// Whether those are hidden, and had to be revealed.
    is_revealed: bool,
}

/// What the animations of one player or AnimatedSprite share, so that they show one character and line up.
struct Character {
    /// The sprite whose origin is their pivot.
    main_sprite: Option<NodeId>,
    reach: u32,
}

impl SceneSheet<'_> {
    /// Adds a sequence for each animation, and gives how many cells those of the first rank have.
    ///
    /// A fault in the file's own SpriteFrames is an error. Any other hides only its own animation.
    pub fn add_all(&mut self, listed: Vec<Listed>) -> Result<usize, Refusal> {
        let mut recorded = Vec::new();
        let mut characters: HashMap<NodeId, Character> = HashMap::new();
        for listed in listed {
            let (name, rank) = (listed.name.clone(), listed.rank);
            match self.record_own(listed) {
                Ok(own) if rank != Rank::OwnFrames && own.recording.slips.is_empty() => {
                    self.left_out.without_textures.insert(name);
                }
                Ok(own) => {
                    let character = characters
                        .entry(own.listed.holder)
                        .or_insert(Character { main_sprite: own.main_sprite(), reach: 0 });
                    character.reach = character.reach.max(own.recording.reach());
                    recorded.push(own);
                }
                Err(refusal) => self.fail(name, rank, refusal)?,
            }
        }
        let mut surroundings = Surroundings::of(&self.scene);
        let mut main_cells = 0;
        let mut first_rank = None;
        for own in recorded {
            let listed = own.listed.clone();
            let character = &characters[&listed.holder];
            let mut added = self.add(own, character, &mut surroundings).map_err(too_large);
            // What crosses a whole level would be lost on its canvas, but its pictures are still worth showing.
            if added.is_err() && listed.rank == Rank::Pictures {
                let in_place = self.record_own(Listed { keeps_positions: true, ..listed.clone() });
                added = in_place.and_then(|own| self.add(own, character, &mut surroundings).map_err(too_large));
            }
            match added {
                Ok(()) if *first_rank.get_or_insert(listed.rank) == listed.rank => {
                    main_cells = self.atlas.sheet.cells.len()
                }
                Ok(()) => {}
                Err(refusal) => self.fail(listed.name, listed.rank, refusal)?,
            }
        }
        self.left_out.scenery.extend(surroundings.scenery().filter(|id| !self.layers.hidden.contains(id)));
        Ok(main_cells)
    }

    fn fail(&mut self, name: String, rank: Rank, refusal: Refusal) -> Result<(), Refusal> {
        if rank == Rank::OwnFrames {
            return Err(refusal);
        }
        self.failed.push((name, refusal));
        Ok(())
    }

    fn record_own(&mut self, listed: Listed) -> Result<OwnRecording, Refusal> {
        let mut recording = self.scene.record(&listed, listed.sprites.clone(), &[]).map_err(too_large)?;
        // A sprite that is hidden in the editor, and that no track shows, is shown by a script when its turn comes.
        let is_revealed = recording.slips.is_empty() && recording.faults.is_empty();
        if is_revealed {
            recording = self.scene.record(&listed, listed.sprites.clone(), &listed.sprites).map_err(too_large)?;
        }
        // The animation is still worth showing without a sprite that it only carries along.
        let needed = if recording.slips.is_empty() { &listed.sprites[..] } else { &listed.sprites[..listed.pictured] };
        match needed.iter().find_map(|sprite| recording.faults.get(sprite)) {
            Some(fault) => Err(fault.clone()),
            None => Ok(OwnRecording { listed, recording, is_revealed }),
        }
    }

    fn add(&mut self, own: OwnRecording, character: &Character, surroundings: &mut Surroundings) -> Result<(), Error> {
        let own_main_sprite = own.main_sprite();
        let OwnRecording { listed, mut recording, is_revealed } = own;
        let mut own_sprites = listed.sprites.clone();
        own_sprites.sort_unstable();
        let mut sprites = own_sprites.clone();
        let mut slips = recording.slips.clone();
        if let Some(chosen) = &self.layers.chosen {
            sprites.clone_from(chosen);
        } else if !is_revealed {
            // What shows beside a revealed sprite is unknown, since the script may well hide the rest.
            sprites.extend(surroundings.near(&mut self.scene, &own_sprites, &recording, character.reach)?);
        }
        sprites.retain(|sprite| !self.layers.hidden.contains(sprite));
        if sprites != own_sprites || !self.layers.revealed.is_empty() {
            let revealed = [&self.layers.revealed[..], if is_revealed { &own_sprites } else { &[] }].concat();
            recording = self.scene.record(&listed, sprites, &revealed)?;
            slips.extend(&recording.slips);
        }

        let main_sprite = character.main_sprite.filter(|sprite| slips.contains_key(sprite)).or(own_main_sprite);
        let origin = main_sprite.map_or(Vec2::ZERO, |sprite| {
            self.scene.canvas(Vec::new()).transform(sprite, &self.scene.rest).shift + slips[&sprite]
        });
        for step in &mut recording.steps {
            step.origin = origin;
        }
        let canvas = recording.bounds().size();
        limits::picture(canvas.width.into(), canvas.height.into())?;
        let bytes_before = self.maker.cells.bytes;
        let cells = self.maker.cells_of(&recording.steps)?;
        if self.maker.cells.bytes > MOST_BYTES {
            let bytes = std::mem::replace(&mut self.maker.cells.bytes, bytes_before) - bytes_before;
            let problem = Diagnostic::new(format!("drawing it would take {} MB", bytes >> 20));
            return Err(problem.with_hint("choose some of its nodes as layers").into());
        }
        self.left_out.add(&self.scene, &listed, &recording);
        if let Source::Frames(list) = &listed.source
            && self.scene.speed_of(list, listed.holder).is_none()
            && list.frames.len() > 1
        {
            let note = format!("`{}` has a speed of 0, so each frame is held for {}", listed.name, Time::DEFAULT_HOLD);
            self.atlas.sheet.add_note(NoteKind::Guessed, note);
        }
        self.maker.add(&mut self.atlas, self.scene.empty_sequence(&listed), recording.steps, cells)
    }
}

impl OwnRecording {
    /// The first of its sprites that shows.
    fn main_sprite(&self) -> Option<NodeId> {
        self.listed.sprites.iter().copied().find(|sprite| self.recording.slips.contains_key(sprite))
    }
}
