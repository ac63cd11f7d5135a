//! Tells sheets from other files, and names the formats of animation that are known but not read.

use std::path::Path;

use crate::base::{Diagnostic, Error, Files, file_names::extension};

/// What a file is to a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileClass {
    /// A sheet, though perhaps a faulty one.
    Sheet,
    /// Art that has to be exported first.
    Unread(UnreadFormat),
    /// Anything else.
    Other,
}

impl FileClass {
    pub fn sheet_if(is_sheet: bool) -> Self {
        if is_sheet { Self::Sheet } else { Self::Other }
    }
}

/// A format that is known but not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UnreadFormat {
    /// What one such file is, in words that follow "a" and take an "s": `Krita document`.
    pub name: &'static str,
    /// How to get a file that is read.
    pub advice: &'static str,
}

impl UnreadFormat {
    pub const SPINE: Self =
        Self { name: "Spine skeleton", advice: "in Spine, export the animation as PNG frames or APNG" };
    pub const DRAGON_BONES: Self =
        Self { name: "DragonBones skeleton", advice: "in DragonBones, export the animation as an image sequence" };
    const PISKEL: Self = Self { name: "Piskel file", advice: "in Piskel, export a PNG sprite sheet or a GIF" };
    const PIXELORAMA: Self =
        Self { name: "Pixelorama project", advice: "in Pixelorama, export a sprite sheet, PNG frames or APNG" };
    const PHOTOSHOP: Self = Self { name: "Photoshop document", advice: "export its frames or layers as PNG files" };
    const KRITA: Self =
        Self { name: "Krita document", advice: "in Krita, use Render Animation to export an image sequence" };
    const PVR: Self = Self { name: "PVR texture", advice: "export the atlas again with PNG as its texture format" };
    const BINARY_UNITY: Self = Self {
        name: "binary Unity clip",
        advice: "in Unity, set Project Settings > Editor > Asset Serialization to Force Text",
    };

    /// The format that a file's name or first bytes show. Skeletons in JSON are known only once they are parsed.
    pub(super) fn of(path: &Path, files: &Files) -> Option<Self> {
        let inner_extension = || extension(&path.with_extension(""));
        match extension(path).as_str() {
            "piskel" => Some(Self::PISKEL),
            "pxo" => Some(Self::PIXELORAMA),
            "psd" | "psb" => Some(Self::PHOTOSHOP),
            "kra" | "krz" => Some(Self::KRITA),
            "spine" | "skel" => Some(Self::SPINE),
            // Unity takes a binary file only if it ends in `.bytes`.
            "bytes" if inner_extension() == "skel" => Some(Self::SPINE),
            "dbbin" | "dbproj" => Some(Self::DRAGON_BONES),
            "pvr" => Some(Self::PVR),
            "ccz" | "gz" if inner_extension() == "pvr" => Some(Self::PVR),
            // It begins with the length of its header in four bytes, of which the highest two are 0.
            "anim" if files.starts_with(path, &[0, 0]) => Some(Self::BINARY_UNITY),
            _ => None,
        }
    }

    /// The error for such a file that was named as an input.
    pub(super) fn error(self) -> Error {
        Diagnostic::new(format!("this is a {}, which spriteanim does not read", self.name))
            .with_hint(self.advice)
            .into()
    }
}
