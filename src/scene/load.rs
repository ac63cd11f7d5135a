//! Reads a scene file.

use std::{collections::HashMap, path::Path, sync::Arc};

use super::{
    CameraRules, Scene, SceneData, SpriteDef, builder, directory,
    keys::{CameraKeys, SceneKeys},
    nested::NestedScenes,
};
use crate::{
    action::{Scope, SpriteDirectory},
    base::{Area, Files, Rate, Result, Rgba, Size, Text, limits},
    import,
    keys::{At, Key, Keys, Named, Node, Reader, Sample, Seed, Setting, Sources},
    sheet::SheetKeys,
    sprite::{Assets, Draws},
};

impl Scene {
    /// Loads a scene file and the art that it shows.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), &Files::new())
    }

    /// Loads a scene file, recording in `files` every path that it reads or misses, even if it fails.
    pub fn open_with(path: &Path, files: &Files) -> Result<Self> {
        Self::open_with_settings(path, &[], files)
    }

    /// The same as [`open_with`](Self::open_with), with some of the file's keys set to other values.
    pub fn open_with_settings(path: &Path, settings: &[Setting], files: &Files) -> Result<Self> {
        let sources = Sources::gather(&files.read_text(path)?, settings, files)?;
        Self::read(&sources, files, NestedScenes::default())
    }

    /// Loads a scene from text. `path` is its name in errors, and the place from which its own paths count.
    pub fn parse(toml: &str, path: impl AsRef<Path>) -> Result<Self> {
        limits::TEXT.check(toml.len() as u64)?;
        let text = Text { path: path.as_ref().into(), body: Arc::new(toml.into()) };
        let files = Files::new();
        Self::read(&Sources::gather(&text, &[], &files)?, &files, NestedScenes::default())
    }

    pub(super) fn read(sources: &Sources, files: &Files, nested: NestedScenes) -> Result<Self> {
        let scene = Self::read_undecoded(sources, files, nested)?;
        scene.assets.decode(files).map_err(|error| error.in_file(&sources.main.path))?;
        Ok(Self(Arc::new(scene)))
    }

    /// Records in `files` what loading a scene would read or miss, without decoding its art or making its sprites.
    pub(crate) fn record_paths(path: &Path, files: &Files) -> Result<()> {
        let sources = Sources::gather(&files.read_text(path)?, &[], files)?;
        Self::read_keys(&sources, |keys, _, reader| {
            let nested = NestedScenes::default();
            let tables = keys.sheets.as_ref().map_or(&[][..], |sheets| &sheets.0);
            import::open_all(tables, files, &|path| nested.open(path, files), reader);
            add_fonts(&keys, &mut Assets::new(), files, reader);
            // Without a size it may be no scene at all.
            canvas(&keys, 1, reader).map(drop)
        })
    }

    fn read_undecoded(sources: &Sources, files: &Files, nested: NestedScenes) -> Result<SceneData> {
        Self::read_keys(sources, |keys, root, reader| scene_data(keys, root, files, nested, reader))
    }

    fn read_keys<T>(
        sources: &Sources,
        read: impl FnOnce(Keys<SceneKeys>, Node, &mut Reader) -> Option<T>,
    ) -> Result<T> {
        let document = sources.parse()?;
        let root = document.root();
        // Other keys are read in terms of the rate. Its own errors are reported with theirs.
        let rate = root.get("fps").and_then(|fps| Rate::read(fps, &mut Reader::of(sources, Rate::default())));
        let mut reader = Reader::of(sources, rate.unwrap_or_default());
        let scene = Keys::read(root, &mut reader).and_then(|keys| read(keys, root, &mut reader));
        reader.finish(scene)
    }
}

/// Checks a scene's keys. It goes on after a mistake, so that all are reported together.
fn scene_data(
    mut keys: Keys<SceneKeys>,
    root: Node,
    files: &Files,
    nested: NestedScenes,
    reader: &mut Reader,
) -> Option<SceneData> {
    let zoom = keys.zoom.as_ref().map_or(1, |zoom| zoom.0);
    let size = canvas(&keys, zoom, reader);
    let frames = length(&keys, reader);
    let mut camera = keys.keys.camera.take().unwrap_or_default();
    let sprites = keys.keys.sprites.take().unwrap_or_default();
    let mut assets = Assets::new();
    let sheets = load_sheets(keys.sheets.as_ref(), &mut assets, files, &nested, reader);
    add_fonts(&keys, &mut assets, files, reader);
    let seed = Seed::default().with(keys.seed.as_ref().map_or(0, |seed| seed.0));

    let directory = directory::list_sprites(&sprites, &sheets, reader);
    // Seeding an unnamed sprite means hashing all that it says, which is wasted where nothing is random.
    let sprite_nodes = root.get("sprites").filter(|_| reader.ranges > 0);
    let seeds = builder::seeds(&directory, seed, sprite_nodes);
    let mut scope = Scope::new(reader, &mut assets, &directory, size.unwrap_or_default());
    let defs = builder::defs(sprites, &mut camera.keys, &seeds, &mut scope);
    let camera = camera_rules(&camera, defs.as_ref().map(|defs| &defs.camera), seed, &directory, reader);
    Some(SceneData {
        source: reader.sources.main.clone(),
        files: files.clone(),
        size: size?,
        rate: reader.rate,
        frames,
        background: keys.background.map_or(Rgba::CLEAR, Rgba::normalized),
        zoom,
        clear: keys.clear.unwrap_or(true),
        clip: keys.clip.sample(seed).map(Area::rounded),
        assets,
        nested: nested.into_scenes(),
        defs: defs?,
        camera,
    })
}

/// The size of the canvas, if it is within the limits both before and after zoom.
fn canvas(keys: &Keys<SceneKeys>, zoom: u32, reader: &mut Reader) -> Option<Size> {
    let size =
        keys.size.as_ref().or_else(|| keys.missing(reader, "a scene needs a `size`, such as size = [480, 270]"))?;
    let [width, height] = size.map(|side| u64::from(side.0));
    let canvas = reader.accept(size.span(), limits::picture(width, height))?;
    let zoomed = limits::picture(width * u64::from(zoom), height * u64::from(zoom));
    reader.accept(keys.zoom.as_ref().map_or(size.span(), At::span), zoomed).map(|_| canvas)
}

/// The number of frames, if the file gives a length.
fn length(keys: &SceneKeys, reader: &mut Reader) -> Option<usize> {
    let (frames, span) = match (&keys.frames, &keys.duration) {
        (Some(_), Some(duration)) => return reader.refuse(duration.span(), "give `frames` or `duration`, not both"),
        (Some(frames), _) => (frames.0.into(), frames.span()),
        (_, Some(duration)) => (reader.rate.frames(duration.value), duration.span()),
        _ => return None,
    };
    if frames == 0 {
        return reader.refuse(span, "this is shorter than one frame");
    }
    reader.accept(span, limits::FRAMES.check(frames)).map(|()| frames as usize)
}

/// Adds each sheet to `assets`, and says for each name what a sprite with that `sheet` draws.
fn load_sheets<'a>(
    entries: Option<&'a Named<Keys<SheetKeys>>>,
    assets: &mut Assets,
    files: &Files,
    nested: &NestedScenes,
    reader: &mut Reader,
) -> HashMap<&'a str, Draws> {
    let entries = entries.map_or(&[][..], |entries| &entries.0);
    let open_scene = |path: &Path| nested.open(path, files);
    let mut sheets = import::load_all(entries, files, &open_scene, reader).unwrap_or_default().into_iter();
    let mut by_name = HashMap::new();
    for (name, _) in entries {
        let draws = match sheets.next().flatten() {
            Some(sheet) => Draws::Sheet(assets.add_sheet(name, sheet, reader.rate)),
            None => Draws::Unknown,
        };
        by_name.insert(name.as_str(), draws);
    }
    by_name
}

fn add_fonts(keys: &SceneKeys, assets: &mut Assets, files: &Files, reader: &mut Reader) {
    for (name, font) in keys.fonts.iter().flat_map(|fonts| &fonts.0) {
        assets.typesetter.add_font(name, font, files, reader);
    }
}

/// Checks the camera's keys. `def` has its actions, if they are valid.
fn camera_rules(
    camera: &Keys<CameraKeys>,
    def: Option<&SpriteDef>,
    seed: Seed,
    directory: &SpriteDirectory,
    reader: &mut Reader,
) -> CameraRules {
    let never_follows = camera.follow.is_none() && def.is_some_and(|def| def.watches.is_empty());
    if never_follows && (camera.offset.is_some() || camera.axis.is_some()) {
        camera.missing::<()>(reader, "`offset` and `axis` need a sprite to `follow`");
    }
    CameraRules {
        follow: camera.follow.as_ref().and_then(|name| directory.find(name, reader)),
        offset: camera.offset.as_deref().copied().unwrap_or_default().into(),
        axes: camera.axis.as_ref().map_or([true; 2], |axis| axis.each()),
        zoom: camera.zoom.sample(seed).unwrap_or(1.0),
        bounds: camera.bounds.sample(seed),
    }
}
