//! Follows Godot's references from a frame to the pixels of an image.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use super::syntax::{self, Kind, Section, Value};
use crate::{
    base::{Diagnostic, Files, Result, Span, Text, limits},
    sheet::read::{atlas::Atlas, extension, page::Page, region::Region, text},
};

/// A parsed `.tres` or `.tscn`.
pub(super) struct Resources {
    pub text: Text,
    pub sections: Vec<Section>,
    /// The class of the main resource, which the header gives, and the section that holds that resource.
    main_class: Option<String>,
    main: Option<usize>,
    /// Sections by the function that refers to them, and their id.
    ids: HashMap<(&'static str, String), usize>,
}

impl Resources {
    pub fn parse(text: &Text) -> Result<Self> {
        let sections = syntax::parse(text)?;
        let ids = sections.iter().enumerate().filter_map(|(index, section)| {
            let function = match section.kind.as_str() {
                "ext_resource" => "ExtResource",
                "sub_resource" => "SubResource",
                _ => return None,
            };
            Some(((function, section.attributes.word("id")?.into()), index))
        });
        let main_class = sections.first().and_then(|header| header.attributes.word("type")).map(String::from);
        let main = sections.iter().position(|section| section.kind == "resource").filter(|_| main_class.is_some());
        Ok(Self { text: text.clone(), main_class, main, ids: ids.collect(), sections })
    }

    /// The number of the section that `value` refers to.
    pub fn target(&self, value: &Value) -> Option<usize> {
        let (function, id) = value.reference()?;
        let function = ["ExtResource", "SubResource"].into_iter().find(|known| *known == function)?;
        self.ids.get(&(function, id.into())).copied()
    }

    /// The class of a resource that this file holds.
    pub fn class_of<'a>(&'a self, section: &'a Section) -> Option<&'a str> {
        match section.kind.as_str() {
            "resource" => self.main_class.as_deref(),
            "sub_resource" => section.attributes.word("type"),
            _ => None,
        }
    }

    pub fn problem(&self, span: &Span, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(message).at(&self.text, span.clone())
    }

    fn rect(&self, section: &Section, key: &str) -> Result<[f64; 4]> {
        let Some(value) = section.properties.get(key) else { return Ok([0.0; 4]) };
        let numbers: Option<Vec<f64>> = match &value.kind {
            Kind::Call(_, arguments) => arguments.iter().map(|each| text::number(each.word()?)).collect(),
            _ => None,
        };
        let rect = numbers.and_then(|numbers| numbers.try_into().ok());
        rect.ok_or_else(|| self.problem(&value.span, "expected Rect2(x, y, width, height)").into())
    }
}

/// Part of an image.
#[derive(Clone)]
pub(super) struct Texture {
    pub page: Page,
    pub region: Region,
    /// Whether it is the image itself, and no AtlasTexture.
    pub is_whole: bool,
}

impl Texture {
    /// An AtlasTexture of this one.
    fn part(self, [x, y, width, height]: [f64; 4], margin: [f64; 4]) -> Self {
        let (outer, mut region) = (self.region, Region::default());
        let mut untrimmed = [0.0; 2];
        for (axis, (start, length)) in [(x, width), (y, height)].into_iter().enumerate() {
            let length = if length == 0.0 { outer.untrimmed_size()[axis] } else { length };
            let (mut low, mut high) = (start, start + length);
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
        Self { page: self.page, region: Region { untrimmed: Some(untrimmed), ..region }, is_whole: false }
    }
}

/// Finds textures, each once.
#[derive(Default)]
pub(super) struct Textures {
    files: HashMap<PathBuf, Rc<Resources>>,
    /// In all those files.
    values: u64,
    /// By file and section. An entry is `None` while it is being found, which is how a cycle shows.
    found: HashMap<(PathBuf, usize), Option<Texture>>,
    /// What `res://` means.
    project: Option<PathBuf>,
    depth: u64,
}

impl Textures {
    /// The texture that `value` in `file` refers to.
    pub fn get(&mut self, file: &Resources, value: &Value, atlas: &mut Atlas) -> Result<Texture> {
        let index = file.target(value).ok_or_else(|| file.problem(&value.span, "this file has no such resource"))?;
        self.section(file, index, atlas)
    }

    fn section(&mut self, file: &Resources, index: usize, atlas: &mut Atlas) -> Result<Texture> {
        let (section, key) = (&file.sections[index], (file.text.path.to_path_buf(), index));
        if let Some(found) = self.found.get(&key) {
            return found
                .clone()
                .ok_or_else(|| file.problem(&section.span, "this texture leads back to itself").into());
        }
        self.found.insert(key.clone(), None);
        self.depth += 1;
        limits::NESTING.check(self.depth).map_err(|why| file.problem(&section.span, why))?;
        let inner = |key| section.properties.get(key).ok_or_else(|| file.problem(&section.span, format!("no `{key}`")));
        let texture = match file.class_of(section) {
            None => self.external(file, section, atlas)?,
            Some("AtlasTexture") => self
                .get(file, inner("atlas")?, atlas)?
                .part(file.rect(section, "region")?, file.rect(section, "margin")?),
            Some("CanvasTexture") => self.get(file, inner("diffuse_texture")?, atlas)?,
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
        let path = self.locate(file, section, atlas)?;
        if extension(&path) != "tres" {
            let page = atlas.pages.at(&path)?;
            let region = Region { size: atlas.pages.image(page).size.sides(), ..Region::default() };
            return Ok(Texture { page, region, is_whole: true });
        }
        let identity = atlas.files.identity(&path);
        if !self.files.contains_key(&identity) {
            let text = text::read(&path, atlas.files)?;
            self.values += syntax::values(&text.body);
            limits::VALUES.check(self.values)?;
            self.files.insert(identity.clone(), Rc::new(Resources::parse(&text)?));
        }
        let other = self.files[&identity].clone();
        self.section(&other, other.main.ok_or_else(|| file.problem(&section.span, "this is not a texture"))?, atlas)
    }

    fn locate(&mut self, file: &Resources, section: &Section, atlas: &mut Atlas) -> Result<PathBuf> {
        let written = section.attributes.word("path").unwrap_or_default();
        let folder = file.text.path.parent().unwrap_or(Path::new(""));
        let path = match written.strip_prefix("res://") {
            Some(inside) => {
                if self.project.is_none() {
                    self.project = project_folder(folder, inside, atlas)?;
                }
                self.project.as_ref().map(|project| atlas.files.resolve(project, inside)).transpose()?
            }
            None => Some(atlas.files.resolve(folder, written)?),
        };
        if let Some(path) = path.filter(|path| atlas.files.exists(path)) {
            return Ok(path);
        }
        // Outside a project, a resource has often been copied together with its images.
        let beside = atlas.files.resolve(folder, written.rsplit('/').next().unwrap_or_default())?;
        if self.project.is_none() && atlas.files.exists(&beside) {
            atlas.say("there is no project.godot above this file, so its images are taken from beside it");
            return Ok(beside);
        }
        let problem = file.problem(&section.span, format!("cannot find `{written}`"));
        Err(problem.with_hint("`res://` is the nearest folder above this file that holds project.godot").into())
    }
}

/// The nearest folder upward that holds `project.godot`, or failing that, the path `inside`.
fn project_folder(folder: &Path, inside: &str, atlas: &mut Atlas) -> Result<Option<PathBuf>> {
    let files: &Files = atlas.files;
    let folder = files.identity(folder);
    let holding = |name: &str| folder.ancestors().find(|folder| files.exists(&folder.join(name)));
    if let Some(project) = holding("project.godot") {
        return Ok(Some(project.into()));
    }
    let project = holding(inside);
    if let Some(project) = project {
        atlas.say(format!("there is no project.godot above this file, so `res://` is {}", project.display()));
    }
    Ok(project.map(PathBuf::from))
}
