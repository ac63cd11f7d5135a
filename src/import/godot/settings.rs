//! What a project's settings say about how its scenes play. They are read only where they matter.

use std::path::Path;

use super::{curve::Version, linked::LinkedFiles, paths::PROJECT_FILE, repeat::TextureRepeat, resources::Resources};
use crate::{base::Text, import::text};

impl LinkedFiles<'_> {
    /// The version of Godot that plays a file. Without a project it is taken for the newest of its kind.
    pub fn version(&mut self, file: &Resources) -> Version {
        if !file.is_godot_4() {
            return Version::Godot3;
        }
        let features = self.project_setting(file, "config/features");
        let is_early =
            features.is_some_and(|features| ["\"4.0\"", "\"4.1\""].iter().any(|early| features.contains(early)));
        if is_early { Version::EarlyGodot4 } else { Version::Godot4 }
    }

    /// Whether an `image` that a `file` uses is smoothed, where no node says. In Godot 3, one that has not been
    /// imported is left sharp.
    pub fn is_filtered(&mut self, image: &Path, file: &Resources) -> bool {
        if !file.is_godot_4() {
            return self.import_setting(image, "flags/filter").is_some_and(|filter| filter == "true");
        }
        // The others are linear, which is the default.
        !matches!(self.project_setting(file, "textures/canvas_textures/default_texture_filter"), Some("0" | "3"))
    }

    /// How an `image` that a `file` uses repeats, where no node says.
    pub fn repeat(&mut self, image: &Path, file: &Resources) -> TextureRepeat {
        let written = match file.is_godot_4() {
            true => self.project_setting(file, "textures/canvas_textures/default_texture_repeat").map(String::from),
            false => self.import_setting(image, "flags/repeat"),
        };
        match written.as_deref() {
            Some("1" | "true") => TextureRepeat::Repeat,
            Some("2") => TextureRepeat::Mirror,
            _ => TextureRepeat::Clamp,
        }
    }

    /// Godot 3 keeps these for each image.
    fn import_setting(&self, image: &Path, key: &str) -> Option<String> {
        let sidecar = image.with_added_extension("import");
        self.files.record(&sidecar);
        let text = self.files.shared(&sidecar, "Godot import", |files| text::read(&sidecar, files).ok())?;
        setting(&text, key).map(String::from)
    }

    fn project_setting(&mut self, file: &Resources, key: &str) -> Option<&str> {
        if self.project_text.is_none() {
            let path = self.paths.project_of(file).map(|project| project.join(PROJECT_FILE));
            self.project_text = Some(path.and_then(|path| text::read(&path, self.files).ok()));
        }
        setting(self.project_text.as_ref()?.as_ref()?, key)
    }
}

/// The value on the line `key=value`.
fn setting<'a>(text: &'a Text, key: &str) -> Option<&'a str> {
    text.body.lines().find_map(|line| Some(line.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim()))
}
