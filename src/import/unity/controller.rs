//! Finds how fast the states of a project's Animator Controllers play a clip.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    guids::{AssetFolders, WALK, declared_guid},
    yaml,
};
use crate::{
    base::{Files, Result, Text, limits},
    import::{Format, text, tree::Element},
};

/// A use of a clip by a controller.
#[derive(Clone)]
pub(super) struct ClipUse {
    /// The clip's GUID.
    clip: String,
    pub controller: PathBuf,
    /// A negative one plays it backward.
    pub speed: f64,
}

/// What a controller file says.
#[derive(Default)]
struct Controller {
    /// By its own states, in the file's order.
    uses: Vec<ClipUse>,
    /// For an override controller: the GUID of the one whose states it plays, and the clips that it plays instead.
    base: Option<String>,
    overrides: HashMap<String, String>,
}

/// The controllers that mention each GUID, in order of path.
type Mentions = HashMap<String, Vec<PathBuf>>;

/// Every use of the clip at `path`.
pub(super) fn uses_of(path: &Path, folders: &AssetFolders, files: &Files) -> Result<Vec<ClipUse>> {
    let mut uses = Vec::new();
    for folder in &folders.folders {
        let mentions = files.shared(folder, "controllers", |files| Arc::new(mentions_in(folder, files)));
        let meta = Some(path.with_added_extension("meta")).filter(|_| !mentions.is_empty());
        let Some((guid, _)) = meta.and_then(|meta| declared_guid(&meta, files)) else { continue };
        for controller in mentions.get(&guid).into_iter().flatten() {
            uses.extend(uses_by(controller, folders, files)?.into_iter().filter(|each| each.clip == guid));
        }
    }
    if uses.is_empty() {
        files.record_missed_lookup();
    }
    Ok(uses)
}

/// Parsing every controller of a project would take far longer than finding the few that matter.
fn mentions_in(folder: &Path, files: &Files) -> Mentions {
    let mut mentions = Mentions::new();
    WALK.run(folder, files, |entries| {
        for path in entries.iter().filter(|path| Format::UnityController.matches(path)) {
            let Ok(text) = text::read(path, files) else { continue };
            for after in text.body.split("guid:").skip(1) {
                let guid = after.split([',', '}']).next().unwrap_or_default().trim();
                mentions.entry(guid.to_ascii_lowercase()).or_default().push(path.clone());
            }
        }
    });
    for paths in mentions.values_mut() {
        paths.sort();
        paths.dedup();
    }
    mentions
}

fn uses_by(path: &Path, folders: &AssetFolders, files: &Files) -> Result<Vec<ClipUse>> {
    let controller = Controller::of(path, files)?;
    let Some(base) = controller.base.as_ref().and_then(|base| folders.find(base, files)) else {
        return Ok(controller.uses.clone());
    };
    let overridden =
        |each: &ClipUse| Some(ClipUse { clip: controller.overrides.get(&each.clip)?.clone(), ..each.clone() });
    Ok(Controller::of(&base, files)?.uses.iter().filter_map(overridden).collect())
}

impl Controller {
    fn of(path: &Path, files: &Files) -> Result<Arc<Self>> {
        files.record(path);
        files.shared(path, "Unity controller", |files| Self::parse(&text::read(path, files)?).map(Arc::new))
    }

    fn parse(text: &Text) -> Result<Self> {
        let mut controller = Self::default();
        let documents = yaml::documents(text)?;
        let mut trees = documents.iter().filter_map(|(id, root)| Some((*id, root.get("BlendTree")?))).collect();
        for (_, root) in &documents {
            if let Some(state) = root.get("AnimatorState") {
                controller.add_motion(state, state.number_or("m_Speed", 1.0)?, &mut trees, 0)?;
            } else if let Some(overrides) = root.get("AnimatorOverrideController") {
                controller.base = guid_at(overrides, "m_Controller");
                let pair = |clips: &Element| guid_at(clips, "m_OriginalClip").zip(guid_at(clips, "m_OverrideClip"));
                controller.overrides.extend(overrides.list("m_Clips").iter().filter_map(pair));
            }
        }
        Ok(controller)
    }

    /// Adds the clips that a state or a child of a blend tree plays. Each of the `trees` has one owner, which takes it.
    fn add_motion(
        &mut self,
        owner: &Element,
        speed: f64,
        trees: &mut HashMap<&str, &Element>,
        depth: u64,
    ) -> Result<()> {
        limits::NESTING.check(depth)?;
        if let Some(clip) = guid_at(owner, "m_Motion") {
            self.uses.push(ClipUse { clip, controller: owner.place.text().path.to_path_buf(), speed });
        } else if let Some(tree) = owner.get("m_Motion").and_then(|motion| trees.remove(motion.word("fileID"))) {
            for child in tree.list("m_Childs") {
                self.add_motion(child, speed * child.number_or("m_TimeScale", 1.0)?, trees, depth + 1)?;
            }
        }
        Ok(())
    }
}

fn guid_at(element: &Element, key: &str) -> Option<String> {
    Some(element.get(key)?.get("guid")?.content.to_ascii_lowercase())
}
