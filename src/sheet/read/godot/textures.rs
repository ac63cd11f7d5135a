//! Follows Godot's references from a frame to the pixels of an image.

use std::{collections::HashMap, path::PathBuf, rc::Rc};

use super::{
    paths::ResourcePaths,
    resources::Resources,
    syntax::{self, Section, Value},
};
use crate::{
    base::{Result, limits},
    sheet::read::{atlas::Atlas, extension, page::AtlasPage, region::AtlasRegion, text},
};

/// Part of an image.
#[derive(Clone)]
pub(super) struct Texture {
    pub page: AtlasPage,
    pub region: AtlasRegion,
    /// Whether it is the image itself, and no AtlasTexture.
    pub is_whole: bool,
}

impl Texture {
    /// An AtlasTexture of this one. `rect` and `margin` are each x, y, width and height.
    fn part(self, rect: [f64; 4], margin: [f64; 4]) -> Self {
        let outer = self.region;
        let mut region = AtlasRegion::default();
        let mut untrimmed = [0.0; 2];
        for axis in 0..2 {
            let start = rect[axis];
            let length = if rect[axis + 2] == 0.0 { outer.untrimmed_size()[axis] } else { rect[axis + 2] };
            let mut low = start;
            let mut high = start + length;
            // What lies off an image is left for the atlas to report; what lies off a texture is its margin.
            if !self.is_whole {
                low = low.max(outer.offset[axis]);
                high = high.min(outer.offset[axis] + outer.size[axis]).max(low);
            }
            region.corner[axis] = outer.corner[axis] + low - outer.offset[axis];
            region.size[axis] = high - low;
            region.offset[axis] = margin[axis] + low - start;
            untrimmed[axis] = length + margin[axis + 2];
        }
        region.untrimmed = Some(untrimmed);
        Self { page: self.page, region, is_whole: false }
    }
}

/// Finds textures, each once.
#[derive(Default)]
pub(super) struct Textures {
    paths: ResourcePaths,
    /// The other files that have been parsed, by their identities.
    parsed: HashMap<PathBuf, Rc<Resources>>,
    /// How many values those hold in all.
    values: u64,
    /// By file and section. An entry is `None` while it is being found, which is how a cycle shows.
    found: HashMap<(PathBuf, usize), Option<Texture>>,
    /// How many textures are being found, each for the one before.
    depth: u64,
}

impl Textures {
    /// The texture that `value` in `file` refers to.
    pub fn get(&mut self, file: &Resources, value: &Value, atlas: &mut Atlas) -> Result<Texture> {
        let number = file.target(value).ok_or_else(|| file.problem(&value.span, "this file has no such resource"))?;
        self.section(file, number, atlas)
    }

    fn section(&mut self, file: &Resources, number: usize, atlas: &mut Atlas) -> Result<Texture> {
        let section = &file.sections[number];
        let key = (file.text.path.to_path_buf(), number);
        if let Some(found) = self.found.get(&key) {
            return found
                .clone()
                .ok_or_else(|| file.problem(&section.span, "this texture leads back to itself").into());
        }
        self.found.insert(key.clone(), None);
        self.depth += 1;
        limits::NESTING.check(self.depth).map_err(|why| file.problem(&section.span, why))?;
        let properties = &section.properties;
        let needed = |key| properties.get(key).ok_or_else(|| file.problem(&section.span, format!("no `{key}`")));
        let texture = match file.class_of(section) {
            None => self.external(file, section, atlas)?,
            Some("AtlasTexture") => {
                let outer = self.get(file, needed("atlas")?, atlas)?;
                outer.part(file.rect(properties, "region")?, file.rect(properties, "margin")?)
            }
            Some("CanvasTexture") => self.get(file, needed("diffuse_texture")?, atlas)?,
            Some(class) => {
                let problem = file.problem(&section.span, format!("cannot read frames from a {class}"));
                return Err(problem.with_hint("use an image file, or an AtlasTexture of one").into());
            }
        };
        self.depth -= 1;
        self.found.insert(key, Some(texture.clone()));
        Ok(texture)
    }

    fn external(&mut self, file: &Resources, section: &Section, atlas: &mut Atlas) -> Result<Texture> {
        let path = self.paths.locate(file, section, atlas)?;
        if extension(&path) != "tres" {
            let page = atlas.pages.at(&path)?;
            let size = atlas.pages.image(page).size;
            let region = AtlasRegion { size: [size.width.into(), size.height.into()], ..AtlasRegion::default() };
            return Ok(Texture { page, region, is_whole: true });
        }
        let identity = atlas.files.identity(&path);
        if !self.parsed.contains_key(&identity) {
            let text = text::read(&path, atlas.files)?;
            self.values += syntax::values(&text.body);
            limits::VALUES.check(self.values)?;
            self.parsed.insert(identity.clone(), Rc::new(Resources::parse(&text)?));
        }
        let other = self.parsed[&identity].clone();
        let main = other.main.ok_or_else(|| file.problem(&section.span, "this is not a texture"))?;
        self.section(&other, main, atlas)
    }
}
