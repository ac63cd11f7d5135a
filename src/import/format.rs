//! Every format of input, in one table. A new format is a row here and a reader, and then works in every command.

use std::path::Path;

use super::{
    ReadRequest, Reading, Refusal, UnreadFormat, animated, aseprite, cocos, folder,
    game_maker::{gmx, yy},
    godot, json, libgdx, map, unity, xml,
};
use crate::base::{
    Diagnostic,
    file_names::{ASEPRITE_EXTENSIONS, IMAGE_EXTENSIONS},
};

/// What part the files of a format play in a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One of our scenes.
    Scene,
    /// One of our sheet files.
    SheetFile,
    /// Pixels, in one file or in a file for each frame.
    Art,
    /// Frames that a tool has packed into images.
    Atlas,
    /// A game engine's own animations.
    Engine,
    /// Levels of tiles.
    Map,
    /// No input by itself, but inputs read it.
    Part,
    /// Art that is known but not read, with how to get a file that is.
    Unread(&'static str),
}

/// A line of the table.
struct Row {
    /// In lower case, without the first dot.
    endings: &'static [&'static str],
    name: &'static str,
    kind: Kind,
    reads_others: bool,
    /// Our own files have none, since they have keys, which the loaders of scenes and sheets apply.
    reader: Option<fn(&ReadRequest) -> Reading>,
}

/// Declares [`Format`] and its rows together, so that neither can lack an entry.
macro_rules! formats {
    ($($format:ident, $endings:expr, $name:literal, $kind:expr, $reads_others:literal $(, $reader:path)?;)*) => {
        /// A format of input.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Format {
            $(#[doc = $name] $format,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$format,)*];
        }

        const TABLE: &[Row] = {
            use Kind::*;
            &[$(Row {
                endings: &$endings,
                name: $name,
                kind: $kind,
                reads_others: $reads_others,
                reader: formats!(@reader $($reader)?),
            },)*]
        };
    };
    (@reader) => { None };
    (@reader $reader:path) => { Some($reader) };
}

// The first row with a file's ending wins, and `detect` then tells apart the formats that share one. Unity takes other
// programs' files only if they end in `.txt` or `.bytes`. The name of a format with a reader is the one that `info`
// prints. The others are counted in messages, and so have no article.
formats! {
    // format         endings                         name                      kind       reads others, reader
    SheetFile,        ["sheet.toml"],                 "sheet file",             SheetFile, true;
    Scene,            ["toml"],                       "scene",                  Scene,     true;
    Image,            IMAGE_EXTENSIONS,               "an image",               Art,       false, animated::read;
    Frames,           [],                             "a folder of frames",     Art,       true,  folder::read;
    Aseprite,         ASEPRITE_EXTENSIONS,            "Aseprite",               Art,       false, aseprite::read;

    JsonAtlas,        ["json"],                       "TexturePacker JSON",     Atlas,     true,  json::read_atlas;
    XmlAtlas,         ["xml"],                        "Sparrow XML",            Atlas,     true,  xml::read;
    CocosAtlas,       ["plist"],                      "a Cocos property list",  Atlas,     true,  cocos::read;
    LibGdxAtlas,      ["atlas", "atlas.txt", "pack"], "a libGDX atlas",         Atlas,     true,  libgdx::read;
    CreateJs,         ["json"],                       "a CreateJS sheet",       Atlas,     true,  json::read_createjs;
    AnimateSpritemap, ["json"],                       "an Animate spritemap",   Atlas,     true,  json::read_spritemap;

    Animate,          ["json"],                       "an Adobe Animate atlas", Engine,    true,  json::read_animate;
    Phaser,           ["json"],                       "Phaser animations",      Engine,    true,  json::read_phaser;
    Godot,            ["tres", "tscn"],               "Godot SpriteFrames",     Engine,    true,  godot::read;
    UnityClip,        ["anim"],                       "a Unity clip",           Engine,    true,  unity::read_clip;
    GameMaker,        ["yy"],                         "a GameMaker sprite",     Engine,    true,  yy::read;
    OldGameMaker,     ["sprite.gmx"],                 "a GameMaker sprite",     Engine,    true,  gmx::read;

    TiledMap,         ["tmx", "tmj", "json"],         "a Tiled map",            Map,       true,  map::read_tiled;
    TiledWorld,       ["world"],                      "a Tiled world",          Map,       true,  map::read_world;
    Ldtk,             ["ldtk"],                       "an LDtk project",        Map,       true,  map::read_ldtk;

    UnityMeta,        ["meta"],                       "Unity .meta file",       Part,      false, unity::read_meta;
    UnityController,  ["controller", "overridecontroller"], "Unity controller", Part,      false;
    TiledTileset,     ["tsx", "tsj", "json"],         "Tiled tileset",          Part,      false;
    TiledTemplate,    ["tx", "tj"],                   "Tiled template",         Part,      false;
    LdtkLevel,        ["ldtkl"],                      "level of LDtk",          Part,      false;
    Font,             ["fnt", "ttf", "otf", "xml"],   "font",                   Part,      false;

    Spine,            ["spine", "skel", "skel.bytes", "json"], "Spine skeleton",
        Unread("in Spine, export the animation as PNG frames or APNG"), false;
    DragonBones,      ["dbbin", "dbproj", "json"],    "DragonBones skeleton",
        Unread("in DragonBones, export the animation as an image sequence"), false;
    Piskel,           ["piskel"],                     "Piskel file",
        Unread("in Piskel, export a PNG sprite sheet or a GIF"), false;
    Pixelorama,       ["pxo"],                        "Pixelorama project",
        Unread("in Pixelorama, export a sprite sheet, PNG frames or APNG"), false;
    Photoshop,        ["psd", "psb"],                 "Photoshop document",
        Unread("export its frames or layers as PNG files"), false;
    Krita,            ["kra", "krz"],                 "Krita document",
        Unread("in Krita, use Render Animation to export an image sequence"), false;
    Pvr,              ["pvr", "pvr.ccz", "pvr.gz"],   "PVR texture",
        Unread("export the atlas again with PNG as its texture format"), false;
    OtherImage,       ["svg", "tif", "tiff", "avif", "jxl", "pcx", "xcf", "ora", "pyxel", "dds", "ktx", "ktx2"],
        "non-PNG picture", Unread("export it as PNG"), false;
}

impl Format {
    /// The format that a file is to be read as. Its reader may still find it to be something else.
    ///
    /// The name decides, unless several formats share its ending.
    pub(crate) fn detect(file: &ReadRequest) -> Option<Self> {
        if folder::is_folder_or_glob(file.path, file.files) {
            return Some(Self::Frames);
        }
        match Self::of_name(file.path)? {
            // What is wrong with a file that cannot be read is said when it is tried as an atlas.
            Self::JsonAtlas => Some(file.text().map_or(Self::JsonAtlas, |text| json::detect(&text))),
            Self::XmlAtlas if file.text().is_ok_and(|text| text.body.contains("xadvance=")) => Some(Self::Font),
            // TypeScript has `.tsx` files too.
            Self::TiledTileset if file.text().is_ok_and(|text| !text.body.contains("tilewidth")) => None,
            // Unity keeps one beside every file and folder.
            Self::UnityMeta => {
                let owner = Self::of_name(&file.path.with_extension(""))?;
                (owner.kind() == Kind::Art || owner == Self::UnityClip).then_some(Self::UnityMeta)
            }
            format => Some(format),
        }
    }

    /// The likeliest format for a file of this name.
    pub fn of_name(path: &Path) -> Option<Self> {
        Self::with_ending(path).map(|(format, _)| format)
    }

    /// The ending that gives a name its format, such as `sheet.toml`.
    pub(crate) fn ending_of(path: &Path) -> Option<&'static str> {
        Self::with_ending(path).map(|(_, ending)| ending)
    }

    fn with_ending(path: &Path) -> Option<(Self, &'static str)> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let fits = |ending: &&&str| name.strip_suffix(**ending).is_some_and(|stem| stem.ends_with('.'));
        Self::ALL.iter().find_map(|&format| Some((format, *format.row().endings.iter().find(fits)?)))
    }

    /// Whether this is the likeliest format for a file of this name.
    pub fn matches(self, path: &Path) -> bool {
        Self::of_name(path) == Some(self)
    }

    /// What messages call it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// What part its files play.
    pub fn kind(self) -> Kind {
        self.row().kind
    }

    /// Whether loading one of its files as an input reads others.
    pub fn reads_others(self) -> bool {
        self.row().reads_others
    }

    /// Its name and what to export instead, if it is not read.
    pub(crate) fn unread(self) -> Option<UnreadFormat> {
        let Kind::Unread(advice) = self.kind() else { return None };
        Some(UnreadFormat { name: self.name(), advice })
    }

    /// Reads a file of this format.
    pub(crate) fn read(self, file: &ReadRequest) -> Reading {
        let reading = match self.row().reader {
            Some(reader) => reader(file),
            None => Err(self.refusal()),
        };
        let mut sheet = reading.map_err(|refusal| refusal.in_file(file.path))?;
        // A reader names only a dialect, such as Aseprite's JSON.
        if sheet.format.is_empty() {
            sheet.format = self.name();
        }
        sheet.is_from_engine |= self.kind() == Kind::Engine;
        Ok(sheet)
    }

    /// Why a file of a format that has no reader is not a sheet.
    fn refusal(self) -> Refusal {
        if let Some(format) = self.unread() {
            return Refusal::unread(format);
        }
        let hint = match self {
            Self::Font => "to draw with it, name it in a scene's `fonts`, and give a sprite `text` and `font`",
            _ => "name the file that uses it",
        };
        Diagnostic::new(format!("this is a {}, not a sheet", self.name())).with_hint(hint).into()
    }

    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }
}
