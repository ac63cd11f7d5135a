//! Looks up the names that actions use.

use std::collections::{BTreeMap, HashMap};

use crate::{
    base::{Size, Span},
    keys::{At, KeySet, Reader},
    sprite::{Assets, CAMERA, ChangeKeys, DefId, Draws, PerDef},
};

/// What is known of one entry of `[[sprites]]`, or of the camera, before any action is checked.
pub(crate) struct SpriteInfo {
    /// As given, or else made up from what it draws.
    pub name: String,
    pub draws: Draws,
    /// Whether it appears only when spawned.
    pub template: bool,
    pub parent: Option<DefId>,
    /// Whether it has `play = "parent"`.
    pub in_step: bool,
    /// Whether its `position` is given.
    pub has_position: bool,
}

/// Every sprite of a scene, so that an action can refer to one further down the file.
pub(crate) struct SpriteDirectory {
    pub entries: PerDef<SpriteInfo>,
    /// Only the names that the user gave.
    pub by_name: HashMap<String, DefId>,
}

impl SpriteDirectory {
    /// The sprite with this name. If there is none, it reports that.
    pub fn find(&self, name: &At<String>, reader: &mut Reader) -> Option<DefId> {
        if let Some(&def) = self.by_name.get(name.as_str()) {
            return Some(def);
        }
        let names = self.entries.sprites.iter().map(|info| info.name.as_str());
        reader.unknown("sprite", name.borrowed(), names.filter(|name| self.by_name.contains_key(*name)))
    }

    /// The sprite whose sequence this one shows, and how many parents up it is: itself, unless it keeps in step.
    pub fn leader(&self, mut def: DefId) -> (DefId, usize) {
        let mut generations = 0;
        while let SpriteInfo { parent: Some(parent), in_step: true, .. } = self.entries[def] {
            def = parent;
            generations += 1;
        }
        (def, generations)
    }
}

/// Everything that one list of actions can refer to.
pub(crate) struct Scope<'a> {
    /// Takes the mistakes that are found.
    pub reader: &'a mut Reader,
    pub assets: &'a mut Assets,
    pub directory: &'a SpriteDirectory,
    pub canvas: Size,
    /// Whose actions these are.
    pub owner: DefId,
    /// The owner's named actions: the place of each in the list, and its type.
    pub actions: BTreeMap<String, (usize, &'static str)>,
}

impl<'a> Scope<'a> {
    pub fn new(reader: &'a mut Reader, assets: &'a mut Assets, directory: &'a SpriteDirectory, canvas: Size) -> Self {
        Self { reader, assets, directory, canvas, owner: CAMERA, actions: BTreeMap::new() }
    }

    pub fn owner_info(&self) -> &'a SpriteInfo {
        &self.directory.entries[self.owner]
    }

    /// The sprite with this name. If there is none, it reports that.
    pub fn sprite(&mut self, name: &At<String>) -> Option<DefId> {
        self.directory.find(name, self.reader)
    }

    /// Refuses keys that would do nothing: a sprite's on the camera, or the camera's on a sprite.
    pub fn check_owner(&mut self, span: Span, given: &[&str]) -> Option<()> {
        let is_camera = self.owner == CAMERA;
        for &key in given.iter().filter(|&&key| key != "position") {
            let message = match (is_camera, CAMERA_KEYS.contains(&key)) {
                (true, false) if key == "scale" => "the camera has no `scale`; use `zoom`".into(),
                (true, false) => format!("the camera has no `{key}`"),
                (false, true) if key == "zoom" => "only the camera has a `zoom`; use `scale`".into(),
                (false, true) => format!("only the camera has a `{key}`"),
                _ => continue,
            };
            return self.reader.refuse(span, message);
        }
        Some(())
    }
}

/// The keys of `set` and `tween` that only the camera has.
const CAMERA_KEYS: [&str; 2] = ["zoom", "follow"];

/// The words that are not worth suggesting in the actions of the camera, or else of a sprite, which would refuse them.
pub(crate) fn unfit_words(is_camera: bool) -> Vec<&'static str> {
    if !is_camera {
        return CAMERA_KEYS.into();
    }
    let mut words = vec!["remove"];
    ChangeKeys::names(&mut words);
    words.retain(|&word| word != "position");
    words
}
