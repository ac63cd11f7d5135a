//! What a project's settings say about how its scenes play. They are read only where they matter.

use std::path::Path;

use super::{curve::Version, linked::LinkedFiles, paths::PROJECT_FILE, resources::Resources};
use crate::{base::Text, import::text};

impl LinkedFiles<'_> {
    /// The version of Godot that plays a file. Without a project it is taken for the newest of its kind.
    pub fn version(&mut self, file: &Resources) -> Version {
        if !file.is_godot_4() {
            return Version::Godot3;
        }
        let features = self.project_text(file).and_then(|project| setting(project, "config/features"));
        let is_early =
            features.is_some_and(|features| ["\"4.0\"", "\"4.1\""].iter().any(|early| features.contains(early)));
        if is_early { Version::EarlyGodot4 } else { Version::Godot4 }
    }

    /// Whether an `image` that a `file` uses is smoothed, where no node says.
    pub fn is_filtered(&mut self, image: &Path, file: &Resources, is_godot_4: bool) -> bool {
        if is_godot_4 {
            // The others are linear, which is the default.
            let nearest_filters = [Some("0"), Some("3")];
            let project = self.project_text(file);
            return !nearest_filters.contains(
                &project.and_then(|project| setting(project, "textures/canvas_textures/default_texture_filter")),
            );
        }
        // Godot 3 has this among each image's import settings. One that has none is left sharp.
        let sidecar = image.with_added_extension("import");
        let files = self.files;
        files.record(&sidecar);
        files.shared(&sidecar, "Godot filter", |files| {
            text::read(&sidecar, files).is_ok_and(|import| setting(&import, "flags/filter") == Some("true"))
        })
    }

    fn project_text(&mut self, file: &Resources) -> Option<&Text> {
        if self.project_text.is_none() {
            let path = self.paths.project_of(file).map(|project| project.join(PROJECT_FILE));
            self.project_text = Some(path.and_then(|path| text::read(&path, self.files).ok()));
        }
        self.project_text.as_ref()?.as_ref()
    }
}

/// The value on the line `key=value`.
fn setting<'a>(text: &'a Text, key: &str) -> Option<&'a str> {
    text.body.lines().find_map(|line| Some(line.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim()))
}
