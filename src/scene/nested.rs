//! Loads the scenes that a scene uses as sheets.

use std::{
    cell::{Cell, RefCell},
    path::{Path, PathBuf},
    rc::Rc,
};

use super::Scene;
use crate::{
    base::{Error, Files, Result, limits},
    keys::Sources,
    sheet::Sheet,
};

/// The scenes directly inside one that is being loaded.
#[derive(Default)]
pub(super) struct NestedScenes {
    /// The file of that scene, after those of the scenes that it is inside.
    chain: Vec<PathBuf>,
    /// The texts of each scene within the outermost one, at any depth. While they are kept, they share one limit.
    all_sources: Rc<RefCell<Vec<Sources>>>,
    /// How many scenes the outermost one has tried to load, at any depth. Those that failed cost time too.
    attempts: Rc<Cell<u64>>,
    loaded: RefCell<Vec<Scene>>,
}

impl NestedScenes {
    /// Loads a scene, and gives the sheet that plays it.
    pub fn open(&self, path: &Path, files: &Files) -> Result<Sheet> {
        let identity = files.identity(path);
        if self.chain.contains(&identity) {
            return Err(Error::new(format!("{} leads back to itself", path.display())));
        }
        limits::SCENE_DEPTH.check(self.chain.len() as u64 + 1)?;
        self.attempts.update(|attempts| attempts + 1);
        limits::SCENES.check(self.attempts.get())?;
        let sources = Sources::gather(&files.read_text(path)?, &[], files)?;
        self.all_sources.borrow_mut().push(sources.clone());

        let mut chain = self.chain.clone();
        chain.push(identity);
        let inner = Self {
            chain,
            all_sources: self.all_sources.clone(),
            attempts: self.attempts.clone(),
            loaded: RefCell::default(),
        };
        let scene = Scene::read(&sources, files, inner)?;
        let frames = scene.frames()?;

        let mut loaded = self.loaded.borrow_mut();
        let sheet = Sheet::of_scene(loaded.len(), scene.size(), frames, scene.rate());
        loaded.push(scene);
        Ok(sheet)
    }

    /// The scenes, by the numbers that their sheets have for them.
    pub fn into_scenes(self) -> Vec<Scene> {
        self.loaded.into_inner()
    }
}
