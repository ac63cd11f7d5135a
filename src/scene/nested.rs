//! Loads the scenes that a scene uses as sheets.

use std::{
    cell::{Cell, RefCell},
    path::{Path, PathBuf},
    rc::Rc,
};

use super::Scene;
use crate::{
    base::{Error, Files, Result, limits},
    sheet::Sheet,
};

/// One load may take in this many scenes. Each may name others, so a few short files could ask for billions.
const MOST_SCENES: usize = 1000;

/// The scenes directly inside one that is being loaded.
#[derive(Default)]
pub(super) struct NestedScenes {
    /// The file of that scene, after those of the scenes that it is inside.
    chain: Vec<PathBuf>,
    /// How many scenes the outermost one has taken in, at any depth.
    total: Rc<Cell<usize>>,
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
        self.total.set(self.total.get() + 1);
        if self.total.get() > MOST_SCENES {
            return Err(Error::new(format!("this is over the limit of {MOST_SCENES} scenes within a scene")));
        }
        let chain = self.chain.iter().cloned().chain([identity]).collect();
        let inner = Self { chain, total: self.total.clone(), loaded: RefCell::default() };
        let scene = Scene::read(&files.read_text(path)?, &[], files, inner)?;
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
