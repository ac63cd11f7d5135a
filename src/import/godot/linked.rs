//! Follows references from one Godot file into others.

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
    path::PathBuf,
    rc::Rc,
};

use super::{
    paths::ResourcePaths,
    resources::Resources,
    sprite_frames::SpriteFrames,
    syntax::{self, Section, Value},
};
use crate::{
    base::{Diagnostic, Files, Result, Text, file_names::extension, limits},
    import::{Format, text},
};

/// A section, with the file that holds it.
#[derive(Clone)]
pub(super) struct SectionRef {
    pub file: Rc<Resources>,
    pub number: usize,
}

// Each file is parsed once, so its address identifies it.
impl PartialEq for SectionRef {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.file, &other.file) && self.number == other.number
    }
}

impl Eq for SectionRef {}

impl Hash for SectionRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Rc::as_ptr(&self.file), self.number).hash(state);
    }
}

impl SectionRef {
    pub fn section(&self) -> &Section {
        &self.file.sections[self.number]
    }

    pub fn get(&self, key: &str) -> Option<ValueRef<'_>> {
        Some(self.holding(self.section().properties.get(key)?))
    }

    /// A value that stands in this section.
    pub fn holding<'a>(&'a self, value: &'a Value) -> ValueRef<'a> {
        ValueRef { file: &self.file, value }
    }
}

/// A value, with the file whose ids it uses.
#[derive(Clone, Copy)]
pub(super) struct ValueRef<'a> {
    pub file: &'a Rc<Resources>,
    pub value: &'a Value,
}

impl<'a> ValueRef<'a> {
    /// The section that it refers to in its own file.
    pub fn target(self) -> Option<SectionRef> {
        Some(SectionRef { file: self.file.clone(), number: self.file.target(self.value)? })
    }

    /// A value that stands inside this one.
    pub fn holding(self, value: &'a Value) -> Self {
        Self { file: self.file, value }
    }

    #[track_caller]
    pub fn problem(self, message: &str) -> Diagnostic {
        self.file.problem(&self.value.span, message)
    }
}

/// The files that one Godot file leads to, each parsed once.
pub(super) struct LinkedFiles<'a> {
    pub paths: ResourcePaths<'a>,
    pub files: &'a Files,
    /// That of `project.godot`, once it has been looked for.
    pub project_text: Option<Option<Text>>,
    /// By their identities.
    parsed: HashMap<PathBuf, Rc<Resources>>,
    /// By the section that names them.
    opened: HashMap<SectionRef, Rc<Resources>>,
    sprite_frames: HashMap<SectionRef, Rc<SpriteFrames>>,
    /// How many values they hold in all.
    values: u64,
}

impl<'a> LinkedFiles<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            paths: ResourcePaths::new(files),
            files,
            project_text: None,
            parsed: HashMap::new(),
            opened: HashMap::new(),
            sprite_frames: HashMap::new(),
            values: 0,
        }
    }

    /// The text file that an `[ext_resource]` names; `None` if it is in another form, such as a binary `.res`.
    pub fn open(&mut self, external: &SectionRef) -> Result<Option<Rc<Resources>>> {
        if let Some(file) = self.opened.get(external) {
            return Ok(Some(file.clone()));
        }
        // A model that a scene instances holds no sprites, so it need not even be there.
        let written = external.section().attributes.word("path").unwrap_or_default();
        if matches!(extension(written.as_ref()).as_str(), "glb" | "gltf" | "blend" | "fbx" | "dae") {
            return Ok(None);
        }
        let path = self.paths.locate(&external.file, external.section())?;
        if !Format::Godot.matches(&path) {
            return Ok(None);
        }
        let identity = self.files.identity(&path);
        if !self.parsed.contains_key(&identity) {
            let text = text::read(&path, self.files)?;
            self.values += syntax::values(&text.body);
            limits::VALUES.check(self.values)?;
            self.parsed.insert(identity.clone(), Rc::new(Resources::parse(&text)?));
        }
        let file = self.parsed[&identity].clone();
        self.opened.insert(external.clone(), file.clone());
        Ok(Some(file))
    }

    /// The section that holds the resource which `value` refers to; `None` if that is null or not in a text file.
    pub fn resource(&mut self, value: ValueRef) -> Result<Option<SectionRef>> {
        let Some(target) = value.target() else { return Ok(None) };
        if target.section().kind != "ext_resource" {
            return Ok(Some(target));
        }
        let Some(file) = self.open(&target)? else { return Ok(None) };
        Ok(file.main.map(|number| SectionRef { file, number }))
    }

    /// The SpriteFrames that a section holds, read once.
    pub fn sprite_frames(&mut self, resource: SectionRef) -> Result<Rc<SpriteFrames>> {
        if !self.sprite_frames.contains_key(&resource) {
            self.sprite_frames.insert(resource.clone(), Rc::new(SpriteFrames::read(resource.clone())?));
        }
        Ok(self.sprite_frames[&resource].clone())
    }
}
