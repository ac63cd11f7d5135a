//! Finds the sprites that a clip refers to.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    clip::{SpriteReference, UnityClip},
    guids::AssetFolders,
    meta::ImageMeta,
};
use crate::{
    base::{Error, Files, Result},
    import::{Format, UnreadFormat},
};

pub(super) const BROKEN_CLIP: UnreadFormat = UnreadFormat {
    name: "broken Unity clip",
    advice: "none of its sprites is in the project; restore their images and `.meta` files, or set them again in Unity",
};
const CLIP_OF_OTHER_ART: UnreadFormat = UnreadFormat {
    name: "non-image Unity clip",
    advice: "its sprites come from a file such as a PSD; export them as PNG, and use those in the clip",
};

/// Where the sprites of a clip are.
pub(super) struct ClipSprites {
    pub folders: AssetFolders,
    pub found: HashMap<SpriteReference, FoundSprite>,
    /// Whether any has been deleted. Unity shows nothing in its place.
    pub has_missing: bool,
    /// Whether any is in an asset that is not an image.
    pub has_other_art: bool,
    /// The images whose `.meta` files cannot be read, each with the reason.
    pub damaged: BTreeMap<PathBuf, Error>,
}

/// A sprite in an image.
pub(super) struct FoundSprite {
    pub image: PathBuf,
    pub meta: Arc<ImageMeta>,
    /// Its place among the sprites of `meta`.
    pub number: usize,
}

impl ClipSprites {
    pub fn find(clip: &UnityClip, path: &Path, files: &Files) -> Self {
        let mut sprites = Self {
            folders: AssetFolders::around(path, files),
            found: HashMap::new(),
            has_missing: false,
            has_other_art: false,
            damaged: BTreeMap::new(),
        };
        for (reference, _) in clip.objects.iter().flat_map(|object| &object.steps) {
            if let Some(reference) = reference.as_ref().filter(|reference| !sprites.found.contains_key(reference)) {
                sprites.look_up(reference, files);
            }
        }
        sprites
    }

    fn look_up(&mut self, reference: &SpriteReference, files: &Files) {
        match self.folders.find(&reference.guid, files) {
            Some(image) if Format::Image.matches(&image) || Format::Aseprite.matches(&image) => {
                let meta = match ImageMeta::of(&image, files) {
                    Ok(meta) => meta,
                    Err(error) => {
                        self.damaged.insert(image, error);
                        return;
                    }
                };
                match meta.sprite_number(reference.file_id) {
                    Some(number) => {
                        self.found.insert(reference.clone(), FoundSprite { image, meta, number });
                    }
                    None if meta.sprites.is_empty() && !meta.is_sliced => self.has_other_art = true,
                    None => self.has_missing = true,
                }
            }
            Some(_) => self.has_other_art = true,
            None => self.has_missing = true,
        }
    }

    /// Why there is nothing to show, if there is not. It is an error if a damaged `.meta` may be the reason.
    pub fn why_unread(&self) -> Result<Option<UnreadFormat>> {
        if !self.found.is_empty() {
            return Ok(None);
        }
        if let Some(error) = self.damaged.values().next() {
            return Err(error.clone());
        }
        Ok(Some(if self.has_other_art { CLIP_OF_OTHER_ART } else { BROKEN_CLIP }))
    }
}
