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
        let played = [self.play(paths[0], files)?, self.play(paths[1], files)?];
        let is_still = |side: usize| {
            !sheet::names_frames(paths[side]) && played[side].as_ref().is_some_and(|footage| !footage.timed)
        };
        let stills = [is_still(0), is_still(1)];
        let has_still = stills.contains(&true);
        let has_sheet = played.iter().any(Option::is_none);
        // Settings are for the sides that have keys. If neither has, opening one as a sheet says so.
        let has_keys = |path: &Path| Input::is_scene(path) || Sheet::is_keys_file(path);
        let settings_apply = paths.into_iter().any(has_keys);
        let has_options = SheetOptions { settings: Vec::new(), ..self.sheets.clone() } != SheetOptions::default()
            || (!settings_apply && !self.sheets.settings.is_empty());
        let uncut = SheetOptions { cell: None, grid: None, margin: None, spacing: None, ..self.sheets.clone() };

        let open_sheet = |path, options: &SheetOptions| {
            let mut options = options.clone();
            options.settings.retain(|_| has_keys(path) || !settings_apply);
            Sheet::open(path, &options, files).map(|sheet| Side::Sheet(Arc::new(sheet)))
        };
        let settle = |footage: Option<Footage>, path, is_still: bool| {
            let Some(footage) = footage else {
                // Beside a still picture, options that cut are meant for the picture.
                return open_sheet(path, if has_still { &uncut } else { &self.sheets });
            };
            let as_footage = Side::Footage(Box::new(footage));
            if Input::is_scene(path) {
                Ok(as_footage)
            } else if is_still && self.sheets != uncut {
                open_sheet(path, &self.sheets)
            } else if is_still && has_sheet {
                // Beside an atlas, a picture is a grid if it plainly is one.
                open_sheet(path, &self.sheets).or(Ok(as_footage))
            } else if has_options && !has_sheet && (is_still || !has_still) {
                open_sheet(path, &self.sheets)
            } else {
                Ok(as_footage)
            }
        };
        let [expected, actual] = played;
        Ok([settle(expected, paths[0], stills[0])?, settle(actual, paths[1], stills[1])?])
    }

    /// `None` for what can only be a sheet.
    fn play(&self, path: &Path, files: &Files) -> Result<Option<Footage>> {
        if Input::is_scene(path) {
            Footage::of_scene(&Scene::open_with_settings(path, &self.sheets.settings, files)?, &self.whole_view())
                .map(Some)
        } else if sheet::names_frames(path) {
            Footage::of_stills(path, files).map(Some)
        } else if Sheet::is_picture_file(path) {
            Footage::of_file(path, files).map(Some)
        } else {
            Ok(None)
        }
    }
}
