//! Follows Godot's references from a frame to the pixels of an image.

use std::{collections::HashMap, path::Path, rc::Rc};

use super::linked::{LinkedFiles, SectionRef, ValueRef};
use crate::{
    base::{Result, file_names::extension, limits},
    import::{atlas::Atlas, page::AtlasPage, region::AtlasRegion},
};

/// The files that Godot takes as textures, and that are not read.
const UNREAD_EXTENSIONS: [&str; 10] = ["svg", "svgz", "res", "tex", "atlastex", "stex", "dds", "ktx", "exr", "hdr"];

/// Part of an image.
#[derive(Clone)]
pub(super) struct Texture {
    pub page: AtlasPage,
    pub image: Rc<Path>,
    pub region: AtlasRegion,
    /// Whether it is the image itself, and no AtlasTexture.
    pub is_whole: bool,
}

impl Texture {
    /// An AtlasTexture of this one. `rect` and `margin` are each x, y, width and height.
    pub fn part(self, rect: [f64; 4], margin: [f64; 4]) -> Self {
        let outer = &self.region;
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
        Self { region, is_whole: false, ..self }
    }
}

/// Finds textures, each once.
#[derive(Default)]
pub(super) struct Textures {
    /// An entry is `None` while it is being found, which is how a cycle shows.
    found: HashMap<SectionRef, Option<Result<Texture>>>,
    /// How many textures are being found, each for the one before.
    depth: u64,
}

impl Textures {
    /// The texture that `value` refers to.
    fn referred(&mut self, value: ValueRef, linked: &mut LinkedFiles, atlas: &mut Atlas) -> Result<Texture> {
        let target = value.target().ok_or_else(|| value.problem("this file has no such resource"))?;
        self.get(&target, linked, atlas)
    }

    /// The texture that a section holds or names.
    pub fn get(&mut self, resource: &SectionRef, linked: &mut LinkedFiles, atlas: &mut Atlas) -> Result<Texture> {
        let problem = |message: &str| resource.file.problem(&resource.section().span, message);
        if let Some(found) = self.found.get(resource) {
            return found.clone().unwrap_or_else(|| Err(problem("this texture leads back to itself").into()));
        }
        limits::NESTING.check(self.depth + 1).map_err(|why| problem(&why))?;
        self.found.insert(resource.clone(), None);
        self.depth += 1;
        let texture = self.find(resource, linked, atlas);
        self.depth -= 1;
        self.found.insert(resource.clone(), Some(texture.clone()));
        texture
    }

    fn find(&mut self, resource: &SectionRef, linked: &mut LinkedFiles, atlas: &mut Atlas) -> Result<Texture> {
        let file = &resource.file;
        let section = resource.section();
        let properties = &section.properties;
        let needed = |key| resource.get(key).ok_or_else(|| file.problem(&section.span, format!("no `{key}`")));
        match file.class_of(section) {
            None => self.external(resource, linked, atlas),
            Some("AtlasTexture") => {
                let outer = self.referred(needed("atlas")?, linked, atlas)?;
                Ok(outer.part(file.rect(properties, "region")?, file.rect(properties, "margin")?))
            }
            Some("CanvasTexture") => self.referred(needed("diffuse_texture")?, linked, atlas),
            Some(class) => {
                let problem = file.problem(&section.span, format!("cannot read frames from a {class}"));
                Err(problem.with_hint("use an image file, or an AtlasTexture of one").into())
            }
        }
    }

    fn external(&mut self, external: &SectionRef, linked: &mut LinkedFiles, atlas: &mut Atlas) -> Result<Texture> {
        let path = linked.paths.locate(&external.file, external.section())?;
        if extension(&path) != "tres" {
            let page = atlas.pages.at(&path)?;
            let size = atlas.pages.image(page).size;
            let region = AtlasRegion { size: size.sides(), ..AtlasRegion::default() };
            return Ok(Texture { page, image: path.into(), region, is_whole: true });
        }
        let main = linked.open(external)?.and_then(|file| Some(SectionRef { number: file.main?, file }));
        let main = main.ok_or_else(|| external.file.problem(&external.section().span, "this is not a texture"))?;
        self.get(&main, linked, atlas)
    }
}

/// Whether a texture is of a kind that Godot draws and that is not read: vector art, a binary resource, a gradient.
pub(super) fn is_unread_kind(texture: &SectionRef) -> bool {
    let mut texture = texture.clone();
    for _ in 0..limits::NESTING.most {
        let inner = match texture.file.class_of(texture.section()) {
            None => {
                let path = texture.section().attributes.word("path").unwrap_or_default();
                return UNREAD_EXTENSIONS.contains(&extension(path.as_ref()).as_str());
            }
            Some("AtlasTexture") => texture.get("atlas"),
            Some("CanvasTexture") => texture.get("diffuse_texture"),
            Some(_) => return true,
        };
        let Some(inner) = inner.and_then(ValueRef::target) else { break };
        texture = inner;
    }
    false
}
