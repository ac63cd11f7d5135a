//! Compares any two inputs, or two trees of them.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    causes,
    cells::{self, CellNote},
    footage::Footage,
    layout,
    outcome::{Outcome, Progress, Run, Tally, Verdict, slashed},
    pair::Pair,
    pixels::{Rules, Tolerance},
};
use crate::{
    base::{Diagnostic, Files, Raster, Rect, Result, words},
    pipeline::{Input, View, search},
    scene::Scene,
    sheet::{self, Sequence, Sheet, SheetOptions},
};

/// What `spriteanim diff` does. The default compares everything, exactly.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// How far two frames may be apart.
    pub tolerance: Tolerance,
    /// Parts of the picture that are not compared.
    pub ignore: Vec<Rect>,
    /// How many frames later than the first input the second is.
    pub offset: i64,
    /// Its range applies to both inputs, and the rest to those that are drawn: scenes and sheets.
    pub view: View,
    /// How to open sheets, and what to play.
    pub sheets: SheetOptions,
    /// Takes two folders for trees, and compares the scenes and sheets that have the same path in each.
    pub recursive: bool,
}

enum Side {
    Footage(Box<Footage>),
    Sheet(Arc<Sheet>),
}

enum Task {
    Both([PathBuf; 2]),
    Settled(Box<Outcome>),
}

impl Diff {
    /// Compares what the two show over time.
    pub fn run(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>) -> Run {
        self.run_with(expected, actual, &())
    }

    /// The same, telling `progress` how it is getting on.
    pub fn run_with(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>, progress: &dyn Progress) -> Run {
        let paths = [expected.as_ref(), actual.as_ref()];
        let is_trees = self.recursive && paths.iter().all(|path| path.is_dir());
        let tasks = if is_trees { tasks_in_trees(paths) } else { vec![Task::Both(paths.map(Into::into))] };
        Run::of("diff", &tasks, |task, tally| match task {
            Task::Both([old, new]) => {
                if let Err(error) = self.diff([old, new], tally, progress) {
                    tally.add(Outcome::new(new, None, Some(old)).stopped(error), None);
                }
            }
            Task::Settled(outcome) => tally.add((**outcome).clone(), None),
        })
    }

    fn diff(&self, paths: [&Path; 2], tally: &mut Tally, progress: &dyn Progress) -> Result<()> {
        let (sides, mut outcome) = (self.open(paths, &tally.files)?, Outcome::new(paths[1], None, Some(paths[0])));
        for side in &sides {
            if let Side::Sheet(sheet) = side {
                outcome.notes.extend_from_slice(sheet.choices());
            }
        }
        outcome.notes.dedup();
        let is_whole = !self.sheets.chooses_cells() && self.view.range.is_none() && self.offset == 0;
        if let ([Side::Sheet(old), Side::Sheet(new)], true) = (&sides, is_whole) {
            return self.diff_sheets([old, new], outcome, tally, progress);
        }
        let centered = sides.iter().all(|side| matches!(side, Side::Sheet(_)));
        let is_golden = |side: &Side| matches!(side, Side::Footage(footage) if footage.has_record());
        let centered = centered || sides.iter().any(is_golden);
        let [old, new] = sides.map(|side| match side {
            Side::Footage(footage) => Ok(*footage),
            Side::Sheet(sheet) => {
                Footage::of_sequence(&sheet, &sheet.choose(&self.sheets)?, &self.whole_view(), centered)
            }
        });
        let pair = Pair::new([old?, new?], self.rules(), self.view.range, self.offset)?;
        tally.add(outcome.judged(&pair, progress)?, Some(pair));
        Ok(())
    }

    fn rules(&self) -> Rules {
        Rules { tolerance: self.tolerance, ignore: self.ignore.clone() }
    }

    fn whole_view(&self) -> View {
        View { range: None, ..self.view.clone() }
    }

    /// Pictures and folders are played straight from their files, unless they are meant as sheets.
    fn open(&self, paths: [&Path; 2], files: &Files) -> Result<[Side; 2]> {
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

    /// One outcome for the cells, and one for each sequence.
    fn diff_sheets(
        &self,
        sheets: [&Arc<Sheet>; 2],
        whole: Outcome,
        tally: &mut Tally,
        progress: &dyn Progress,
    ) -> Result<()> {
        let part = |name: &str| Outcome::new(&whole.path, Some(name), whole.expected.as_deref());
        let causes = causes::shortened(self.cell_changes(sheets)?);
        let verdict = if causes.is_empty() { Verdict::Passed } else { Verdict::Changed };
        tally.add(Outcome { verdict, causes, notes: whole.notes.clone(), ..part("cells") }, None);

        let [old, new] = sheets.map(|sheet| sheet.choose_each(&self.sheets));
        let (mut old, mut new) = (old?, new?);
        if let [Some(before), Some(after)] = sheets.map(|sheet| layout::other_cells(sheet)) {
            old.push(before);
            new.push(after);
        }
        let mut unmatched: HashMap<&str, &Sequence> =
            old.iter().map(|sequence| (sequence.name.as_str(), sequence)).collect();
        let pairs: Vec<_> = new.iter().map(|after| (unmatched.remove(after.name.as_str()), after)).collect();
        let compare = |(before, after): (Option<&Sequence>, &Sequence)| {
            let outcome = part(&after.name);
            let Some(before) = before else {
                return Ok((outcome.because(Verdict::Changed, format!("sequence {} is new", after.name)), None));
            };
            let footage = |side: usize, sequence| Footage::of_sequence(sheets[side], sequence, &self.view, true);
            let pair = Pair::new([footage(0, before)?, footage(1, after)?], self.rules(), None, 0)?;
            let mut outcome = outcome.judged(&pair, progress)?;
            if ending(before) != ending(after) {
                outcome.verdict = Verdict::Changed;
                outcome.causes.push(format!("it now {}; before, it {}", ending(after), ending(before)));
            }
            let pair = outcome.mismatch.is_some().then_some(pair);
            Ok((outcome, pair))
        };
        for compared in pairs.into_par_iter().with_max_len(1).map(compare).collect::<Vec<Result<_>>>() {
            compared.map(|(outcome, pair)| tally.add(outcome, pair))?;
        }
        for gone in old.iter().filter(|sequence| unmatched.contains_key(sequence.name.as_str())) {
            tally.add(part(&gone.name).because(Verdict::Changed, format!("sequence {} is gone", gone.name)), None);
        }
        Ok(())
    }

    fn cell_changes(&self, sheets: [&Arc<Sheet>; 2]) -> Result<Vec<String>> {
        let notes = |sheet: &Arc<Sheet>| {
            sheet.decode(0..sheet.cells().len())?;
            sheet.cells().iter().map(CellNote::of).collect::<Result<Vec<_>>>()
        };
        let rules = self.rules();
        let art_differs = |old: usize, new: usize| {
            let cells = [&sheets[0].cells()[old], &sheets[1].cells()[new]];
            let (arts, whole) = (cells.map(|cell| cell.decoded()), cells[0].size.rect());
            let pictures = || arts.map(|art| Raster::Rgba(art.cropped(whole)));
            arts[0] != arts[1] && !rules.allows(rules.compare(pictures().each_ref(), whole))
        };
        Ok(cells::changes(&notes(sheets[0])?, &notes(sheets[1])?, art_differs))
    }
}

/// What a sequence does after its first play, which its pictures do not show.
fn ending(sequence: &Sequence) -> String {
    let plays =
        sequence.plays.map_or("loops".into(), |plays| format!("plays {}", words::count(plays as usize, "time")));
    sequence.next.iter().fold(plays, |plays, next| format!("{plays} and leads to {next}"))
}

fn tasks_in_trees(roots: [&Path; 2]) -> Vec<Task> {
    let (mut tasks, mut inputs) = (Vec::new(), BTreeMap::<String, [Option<PathBuf>; 2]>::new());
    for (side, root) in roots.into_iter().enumerate() {
        let (found, mut errors) = search(root);
        if found.is_empty() {
            errors.push(Diagnostic::new("there are no scenes or sheets in this folder").into());
        }
        tasks.extend(
            errors.into_iter().map(|error| Task::Settled(Box::new(Outcome::new(root, None, None).stopped(error)))),
        );
        for path in found.into_iter().map(|found| found.path) {
            let below = path.strip_prefix(root.strip_prefix(".").unwrap_or(root)).unwrap_or(&path);
            inputs.entry(slashed(below)).or_default()[side] = Some(path.clone());
        }
    }
    let mut inputs: Vec<_> = inputs.into_iter().collect();
    inputs.sort_by(|a, b| words::natural_order(&a.0, &b.0));
    let only_in = |path: &Path, side: usize| {
        let cause = format!("{} has no such input", slashed(roots[1 - side]));
        Task::Settled(Box::new(Outcome::new(path, None, None).because(Verdict::Missing, cause)))
    };
    tasks.extend(inputs.into_iter().filter_map(|(_, paths)| match paths {
        [Some(old), Some(new)] => Some(Task::Both([old, new])),
        [old, new] => old.map(|old| only_in(&old, 0)).or(new.map(|new| only_in(&new, 1))),
    }));
    tasks
}
