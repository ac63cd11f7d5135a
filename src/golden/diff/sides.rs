//! Decides whether each input of a diff is footage to play or a sheet to take apart.

use std::{path::Path, sync::Arc};

use super::Diff;
use crate::{
    base::{Files, Result},
    golden::footage::Footage,
    pipeline::Input,
    scene::Scene,
    sheet::{self, Sheet, SheetOptions},
};

pub(super) enum Side {
    Footage(Box<Footage>),
    Sheet(Arc<Sheet>),
}

impl Diff {
    /// Pictures and folders are played straight from their files, unless they are meant as sheets.
    pub(super) fn open(&self, paths: [&Path; 2], files: &Files) -> Result<[Side; 2]> {
        let is_pictures = |path: &Path| sheet::names_frames(path) || Sheet::is_picture_file(path);
        let has_sheet = paths.iter().any(|path| !is_pictures(path) && !Input::is_scene(path));
        let uncut = SheetOptions { cell: None, grid: None, margin: None, spacing: None, ..self.sheets.clone() };
        let open_sheet = |path, options| Sheet::open(path, options, files).map(|sheet| Side::Sheet(Arc::new(sheet)));
        let play = |path: &Path| match path {
            _ if Input::is_scene(path) => {
                Footage::of_scene(&Scene::open_with(path, files)?, &self.whole_view()).map(Some)
            }
            _ if sheet::names_frames(path) => Footage::of_stills(path, files).map(Some),
            _ if Sheet::is_picture_file(path) => Footage::of_file(path, files).map(Some),
            _ => Ok(None),
        };
        let played = [play(paths[0])?, play(paths[1])?];
        let is_still = [0, 1].map(|side| {
            !sheet::names_frames(paths[side]) && played[side].as_ref().is_some_and(|footage| !footage.timed)
        });
        let (has_still, has_options) = (is_still.contains(&true), self.sheets != SheetOptions::default());
        let settle = |footage: Option<Footage>, path, is_still: bool| match footage {
            None => open_sheet(path, if has_still { &uncut } else { &self.sheets }),
            Some(footage) if Input::is_scene(path) => Ok(Side::Footage(Box::new(footage))),
            Some(_) if is_still && self.sheets != uncut => open_sheet(path, &self.sheets),
            // Beside an atlas, a picture is a grid if it plainly is one.
            Some(footage) if is_still && has_sheet => {
                open_sheet(path, &self.sheets).or(Ok(Side::Footage(Box::new(footage))))
            }
            Some(_) if has_options && !has_sheet && (is_still || !has_still) => open_sheet(path, &self.sheets),
            Some(footage) => Ok(Side::Footage(Box::new(footage))),
        };
        let [old, new] = played;
        Ok([settle(old, paths[0], is_still[0])?, settle(new, paths[1], is_still[1])?])
    }
}
