//! One reader for each file format, all giving a [`Sheet`].
//!
//! A reader checks sizes against the limits before it allocates, reads only through [`Files`], and leaves pixels
//! undecoded until a cell is asked for them.

mod animated;
mod aseprite;
pub(crate) mod aseprite_json;
mod atlas;
#[cfg(feature = "binary-plist")]
mod binary_plist;
pub(crate) mod bytes;
mod class;
mod cocos;
mod draft;
mod folder;
mod game_maker;
mod godot;
mod ids;
mod json;
mod layers;
mod libgdx;
mod load;
mod map;
mod mask;
mod numbered;
mod overhang;
pub(crate) mod page;
mod picture;
mod png;
mod region;
mod still;
mod strips;
pub(crate) mod text;
mod totals;
#[cfg_attr(not(feature = "unity"), path = "without_unity.rs")]
mod unity;
mod xml;
pub(crate) mod xml_tree;

use std::path::Path;

#[cfg(feature = "golden")]
pub(crate) use self::animated::FrameDecoder;
#[cfg(feature = "golden")]
pub(crate) use self::animated::PngIndex;
#[cfg(feature = "search")]
pub(crate) use self::folder::has_wildcards;
pub(super) use self::folder::is_folder_or_glob;
#[cfg(feature = "golden")]
pub(crate) use self::folder::names_frames;
#[cfg(feature = "search")]
pub(crate) use self::folder::open_still;
use self::game_maker::{gmx, yy};
#[cfg(feature = "search")]
pub(crate) use self::numbered::NumberedName;
pub(crate) use self::{
    class::{FileClass, UnreadFormat},
    folder::{images, is_animated},
    load::load_all,
    numbered::pattern_stem,
};
use crate::{
    base::{
        Diagnostic, Error, Files, InFile, Result, Text,
        file_names::{IMAGE_EXTENSIONS, extension, is_aseprite},
        limits,
    },
    sheet::Sheet,
};

/// The format name of a still picture, which is the only kind whose grid may be guessed.
pub(super) const IMAGE: &str = "an image";

/// What a reader is asked for.
pub(crate) struct ReadRequest<'a> {
    pub path: &'a Path,
    pub files: &'a Files,
    pub layers: &'a [String],
    pub hide_layers: &'a [String],
}

impl<'a> ReadRequest<'a> {
    /// Asks for the layers that the file itself shows.
    pub fn whole_file(path: &'a Path, files: &'a Files) -> Self {
        Self { path, files, layers: &[], hide_layers: &[] }
    }
}

/// Reads a file with the reader that its name calls for.
pub(crate) fn read(request: &ReadRequest) -> Result<Sheet> {
    if folder::is_folder_or_glob(request.path, request.files) {
        // Adobe Animate exports a folder, whose images are not frames.
        let animation = request.files.resolve(request.path, "Animation.json")?;
        if request.files.length(&animation).is_some() {
            return read(&ReadRequest { path: &animation, ..*request });
        }
        return folder::read(request.path, request.files);
    }
    let ReadRequest { path, files, .. } = *request;
    if let Some(format) = UnreadFormat::of(path, files) {
        return Err(format.error().in_file(path));
    }
    match Descriptor::of(path) {
        Some(_) if is_binary_plist(path, files) => cocos::read_binary(path, files).in_file(path),
        Some(_) if is_git_pack(path, files) => {
            Err(Error::new("this is one of Git's packs, not an atlas").in_file(path))
        }
        Some(descriptor) => descriptor.read_file(path, files).in_file(path),
        None if extension(path) == "anim" => unity::read_clip(path, files).in_file(path),
        None if extension(path) == "meta" => unity::read_slices(path, files).in_file(path),
        None if is_aseprite(path) => aseprite::read(request),
        None if matches!(extension(path).as_str(), "fnt" | "ttf" | "otf") => {
            let hint = "to draw with it, name it in a scene's `fonts`, and give a sprite `text` and `font`";
            Err(Diagnostic::new("this is a font, not a sheet").with_hint(hint).in_file(path).into())
        }
        None => animated::open(path, files),
    }
}

impl Sheet {
    /// The format name of an image that is cut as its Unity `.meta` says.
    pub(crate) const SLICED_IMAGE: &str = "a Unity sprite sheet";

    /// What a search of a folder should take this file for.
    ///
    /// Well-formed JSON, XML and the like that describe something else, or hold more than an atlas may, are not sheets;
    /// malformed ones are errors.
    pub(crate) fn classify(path: &Path, files: &Files) -> Result<FileClass> {
        if let Some(format) = UnreadFormat::of(path, files) {
            return Ok(FileClass::Unread(format));
        }
        if map::is_map(path, files) {
            return Ok(map::classify(path, files));
        }
        match Descriptor::of(path) {
            Some(_) if is_binary_plist(path, files) => {
                cocos::is_binary_sheet(path, files).map(FileClass::sheet_if).in_file(path)
            }
            Some(_) if is_git_pack(path, files) => Ok(FileClass::Other),
            Some(descriptor) => {
                let text = text::read(path, files)?;
                match descriptor.check_size(&text) {
                    Ok(()) => (descriptor.classify)(&text, files).in_file(path),
                    Err(_) => Ok(FileClass::Other),
                }
            }
            None if extension(path) == "anim" => unity::classify_clip(path, files).in_file(path),
            None => {
                Ok(FileClass::sheet_if(is_aseprite(path) || Self::is_keys_file(path) || Self::is_picture_file(path)))
            }
        }
    }

    /// Whether a search of a folder should take this file for a sheet.
    pub(crate) fn recognizes(path: &Path) -> Result<bool> {
        Ok(Self::classify(path, &Files::new())? == FileClass::Sheet)
    }

    /// Whether this is the name of a file that describes frames in other files.
    #[cfg(feature = "golden")]
    pub(crate) fn is_descriptor_file(path: &Path) -> bool {
        Descriptor::of(path).is_some() || extension(path) == "anim" || Self::is_keys_file(path)
    }

    #[cfg(feature = "golden")]
    pub(crate) fn is_aseprite_file(path: &Path) -> bool {
        is_aseprite(path)
    }

    /// Whether a file is a Tiled or an LDtk map.
    #[cfg(feature = "golden")]
    pub(crate) fn is_map_file(path: &Path, files: &Files) -> bool {
        map::is_map(path, &files.for_another_load())
    }

    /// Whether this is the name of an image, still or animated.
    pub(crate) fn is_picture_file(path: &Path) -> bool {
        IMAGE_EXTENSIONS.contains(&extension(path).as_str())
    }
}

/// A kind of text file that describes frames in images.
struct Descriptor {
    /// The most values that parsing it can give.
    values: fn(&str) -> u64,
    classify: fn(&Text, &Files) -> Result<FileClass>,
    read: fn(&Text, &Files) -> Result<Sheet>,
}

impl Descriptor {
    fn of(path: &Path) -> Option<Self> {
        let inner_extension = extension(&path.with_extension(""));
        Some(match extension(path).as_str() {
            "json" => Self { values: json::values, classify: |text, _| json::classify(text), read: json::read },
            "xml" => Self {
                values: xml_tree::values,
                classify: |text, _| xml::is_sheet(text).map(FileClass::sheet_if),
                read: xml::read,
            },
            "plist" => Self {
                values: xml_tree::values,
                classify: |text, _| cocos::is_sheet(text).map(FileClass::sheet_if),
                read: cocos::read,
            },
            "tres" | "tscn" => Self { values: godot::values, classify: godot::classify, read: godot::read },
            "atlas" | "pack" => Self {
                values: libgdx::values,
                classify: |text, _| libgdx::is_sheet(text).map(FileClass::sheet_if),
                read: libgdx::read,
            },
            "yy" => Self { values: json::values, classify: |text, _| yy::classify(text), read: yy::read },
            "gmx" if inner_extension == "sprite" => {
                Self { values: xml_tree::values, classify: |text, _| gmx::classify(text), read: gmx::read }
            }
            // Unity takes a text file only if it ends in `.txt`.
            "txt" if inner_extension == "atlas" => return Self::of(&path.with_extension("")),
            _ => return None,
        })
    }

    fn read_file(&self, path: &Path, files: &Files) -> Result<Sheet> {
        let text = text::read_nonempty(path, files)?;
        self.check_size(&text)?;
        let sheet = (self.read)(&text, files);
        // For a format that is known but not read, how to export it helps more than the reader's own error.
        if sheet.is_err()
            && let Ok(FileClass::Unread(format)) = (self.classify)(&text, files)
        {
            return Err(format.error());
        }
        sheet
    }

    fn check_size(&self, text: &Text) -> Result<(), String> {
        limits::VALUES.check((self.values)(&text.body))
    }
}

fn is_binary_plist(path: &Path, files: &Files) -> bool {
    extension(path) == "plist" && files.starts_with(path, b"bplist")
}

/// Git's packs share their extension with old libGDX atlases.
fn is_git_pack(path: &Path, files: &Files) -> bool {
    extension(path) == "pack" && files.starts_with(path, b"PACK\0")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_takes_sheets_skips_other_files_and_reports_broken_ones() {
        let folder = tempfile::tempdir().unwrap();
        let recognizes = |name: &str, contents: &str| {
            std::fs::write(folder.path().join(name), contents).unwrap();
            Sheet::recognizes(&folder.path().join(name)).ok()
        };
        let godot = "[gd_resource type=\"SpriteFrames\"]\n[resource]\nanimations = []";
        let cocos = "<plist><dict><key>frames</key><dict/></dict></plist>";
        for (name, sheet, other) in [
            ("a.json", r#"{"frames": {"a": {"frame": {}}}}"#, r#"{"name": "game", "frames": 3}"#),
            ("a.xml", "<TextureAtlas/>", "<project/>"),
            ("a.plist", cocos, "<plist><dict/></plist>"),
            ("a.tres", godot, "[gd_scene]\n[node name=\"A\"]"),
        ] {
            assert_eq!(recognizes(name, sheet), Some(true), "{name}");
            assert_eq!(recognizes(name, other), Some(false), "{name}");
            assert_eq!(recognizes(name, &sheet[..sheet.len() - 1]), None, "{name}");
        }
        for name in ["a.PNG", "a.ase", "a.sheet.toml", "a.atlas.txt", "a.pack"] {
            assert_eq!(recognizes(name, "a.png\nrun\nxy: 0, 0"), Some(true), "{name}");
        }
        assert_eq!(recognizes("a.json", &format!("[{}0]", "0,".repeat(2_000_000))), Some(false));
        for (name, contents) in [("a.txt", ""), ("a.toml", ""), ("a.pack", "PACK\0")] {
            assert_eq!(recognizes(name, contents), Some(false), "{name}");
        }
    }
}
