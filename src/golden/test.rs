//! Compares scenes and sheets with their goldens.

use std::{
    collections::{HashMap, HashSet},
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    footage::Footage,
    layout::{self, Contents},
    outcome::{Outcome, Verdict, slashed},
    pair::{Pair, Progress},
    pixels::{Rules, Tolerance},
    record::{CHUNK, Record},
    run::{Run, Tally, Task},
};
use crate::{
    base::{Diagnostic, Error, Files, InFile, Result, words},
    encode::{self, Settings, Timeline},
    output::{Claims, Staged, Target, resolve_folders},
    pipeline::{Input, Job, View},
    sheet::{self, Sheet, SheetOptions},
};

/// What `spriteanim test` does. The default compares exactly and writes nothing.
#[derive(Clone, Debug, Default)]
pub struct Test {
    /// How far a frame may be from its golden.
    pub tolerance: Tolerance,
    /// Writes the goldens that are missing, damaged or do not match.
    pub update: bool,
    /// Deletes the goldens that have no source.
    pub prune: bool,
    /// Tests every sheet in a folder, and not only those that have goldens.
    pub recursive: bool,
    /// Tests only this share of the scenes and sheets.
    pub shard: Option<Shard>,
    /// How to open sheets, and which of their sequences to test.
    pub sheets: SheetOptions,
}

/// One of several equal shares of a test, written `2/4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Counted from 0.
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok().map(NonZeroUsize::get);
        match text.split_once('/').map(|(shard, count)| (number(shard), number(count))) {
            Some((Some(shard), Some(count))) if shard <= count => Ok(Self { index: shard - 1, count }),
            _ => Err("expected a shard and how many there are, such as 2/4; the first is 1".into()),
        }
    }
}

enum Subject {
    Source(PathBuf),
    Orphan(PathBuf),
}

impl Test {
    /// Tests scenes, sheets, and the scenes and sheets in and below folders. A bad one does not stop the others.
    pub fn run(&self, paths: &[impl AsRef<Path>]) -> Run {
        self.run_with(paths, &())
    }

    /// The same, telling `progress` how it is getting on.
    pub fn run_with(&self, paths: &[impl AsRef<Path>], progress: &dyn Progress) -> Run {
        Run::of("test", &self.tasks(paths), |subject, tally| match subject {
            Subject::Source(path) => {
                if let Err(error) = self.test_source(path, tally, progress) {
                    tally.add(Outcome::new(path, None, None).stopped(error), None);
                }
            }
            Subject::Orphan(golden) => tally.add(self.orphan(golden), None),
        })
    }

    fn tasks(&self, paths: &[impl AsRef<Path>]) -> Vec<Task<Subject>> {
        let (mut sources, mut orphans, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            if !path.is_dir() {
                sources.push(path.to_path_buf());
                continue;
            }
            let (contents, outcome) = (Contents::of(path, self.recursive), Outcome::new(path, None, None));
            failures.extend(contents.errors.into_iter().map(|error| outcome.clone().stopped(error)));
            if contents.sources.is_empty() {
                let cause = "nothing to test: there are no scenes here, and no sheets that have goldens";
                failures.push(outcome.because(Verdict::Missing, cause));
            }
            sources.extend(contents.sources);
            orphans.extend(contents.orphans);
        }
        if paths.is_empty() {
            failures.push(Outcome::new(Path::new("."), None, None).because(Verdict::Missing, "nothing to test"));
        }

        let mut claims = Claims::new(false);
        let claimed = |source: PathBuf| {
            let golden = layout::golden_of(&source);
            if Input::is_scene(&source) && claims.claim_file(&golden).is_err() {
                let problem =
                    Diagnostic::new(format!("{} is a folder, or the golden of another scene", golden.display()));
                let problem = problem.with_hint("rename the scene; letter case does not tell names apart");
                return Err(Box::new(Outcome::new(&source, None, None).stopped(problem.into())));
            }
            Ok(Subject::Source(source))
        };
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 0, count: 1 });
        let all: Vec<_> = in_order(sources).into_iter().map(claimed).collect();
        let mut tasks: Vec<_> = all.into_iter().skip(index).step_by(count).collect();
        // These are not dealt out with the rest, or pruning one would move the others to shards that have run already.
        if index == 0 {
            tasks.extend(in_order(orphans).into_iter().map(Subject::Orphan).map(Ok));
        }
        tasks.extend(failures.into_iter().map(Box::new).map(Err));
        tasks
    }

    fn test_source(&self, path: &Path, tally: &mut Tally, progress: &dyn Progress) -> Result<()> {
        if sheet::names_frames(path) && !path.exists() {
            let hint = "write it as the `file` of a NAME.sheet.toml, and test that";
            return Err(Diagnostic::new("a glob has no name to keep its goldens under").with_hint(hint).into());
        }
        let golden = layout::golden_of(path);
        match Input::open(path, &self.sheets, &tally.files)? {
            Input::Scene(scene) => {
                let actual = Footage::of_scene(&scene, &View::default());
                let (outcome, pair) =
                    self.test(Outcome::new(path, None, Some(&golden)), &golden, actual, &tally.files, progress);
                tally.add(outcome, pair);
                Ok(())
            }
            Input::Sheet(sheet, _) => self.test_sheet(path, &golden, &Arc::new(sheet), tally, progress),
        }
    }

    fn test_sheet(
        &self,
        path: &Path,
        folder: &Path,
        sheet: &Arc<Sheet>,
        tally: &mut Tally,
        progress: &dyn Progress,
    ) -> Result<()> {
        if folder.is_file() {
            let problem = Diagnostic::new(format!("its goldens belong in {}, which is a file", folder.display()));
            return Err(problem.with_hint("rename the image, or the scene that has this golden").into());
        }
        let (mut sequences, others) = (sheet.choose_each(&self.sheets)?, layout::other_cells(sheet));
        // Names are settled among all the sequences, whichever are tested.
        let names = sheet.sequence_names().chain(others.iter().map(|others| others.name.as_str()));
        let names: Vec<&str> = names.collect();
        let files: HashMap<_, _> = names.iter().copied().zip(layout::file_names(names.iter().copied())).collect();
        let golden_of = |name: &str| folder.join(files.get(name).cloned().unwrap_or_else(|| format!("{name}.png")));
        let is_whole = !self.sheets.chooses_cells();
        sequences.extend(others.clone().filter(|_| is_whole));

        let test = |sequence: &sheet::Sequence| {
            let (golden, actual) =
                (golden_of(&sequence.name), Footage::of_sequence(sheet, sequence, &View::default(), true));
            self.test(Outcome::new(path, Some(&sequence.name), Some(&golden)), &golden, actual, &tally.files, progress)
        };
        let mut tested: Vec<(Outcome, Option<Pair>)> = sequences.par_iter().with_max_len(1).map(test).collect();
        tested.iter_mut().take(1).for_each(|(first, _)| first.notes.extend_from_slice(sheet.notes()));
        tested.into_iter().for_each(|(outcome, pair)| tally.add(outcome, pair));
        if is_whole {
            // Where letter case is ignored, a golden may be listed in another case than the one that was asked for.
            let resolved = |golden: &Path| dunce::canonicalize(golden).ok();
            let live: HashSet<PathBuf> = names.iter().filter_map(|name| resolved(&golden_of(name))).collect();
            let mut orphans = layout::entries(folder)?.0;
            orphans.retain(|golden| resolved(golden).is_none_or(|golden| !live.contains(&golden)));
            orphans.iter().for_each(|golden| tally.add(self.orphan(golden), None));
        }
        Ok(())
    }

    fn test(
        &self,
        outcome: Outcome,
        golden: &Path,
        actual: Result<Footage>,
        read: &Files,
        progress: &dyn Progress,
    ) -> (Outcome, Option<Pair>) {
        let actual = match actual {
            Ok(actual) => actual,
            Err(error) => return (outcome.stopped(error), None),
        };
        let (outcome, pair) = if golden.exists() {
            self.compare(outcome.clone(), golden, &actual, progress)
                .unwrap_or_else(|error| (outcome.stopped(error), None))
        } else {
            (
                outcome.because(
                    Verdict::Missing,
                    format!("there is no golden at {}; --update writes it", slashed(golden)),
                ),
                None,
            )
        };
        if !self.update || outcome.verdict.passes() {
            return (outcome, pair);
        }
        let written = match (write(golden, &actual, read), outcome.verdict) {
            (Err(error), _) => outcome.stopped(error),
            (Ok(()), Verdict::Missing) => outcome.because(Verdict::Created, format!("wrote {}", slashed(golden))),
            (Ok(()), Verdict::Error) => {
                Outcome { error: None, ..outcome.because(Verdict::Updated, "the golden could not be read") }
            }
            (Ok(()), _) => Outcome { verdict: Verdict::Updated, ..outcome },
        };
        (written, None)
    }

    fn compare(
        &self,
        mut outcome: Outcome,
        golden: &Path,
        actual: &Footage,
        progress: &dyn Progress,
    ) -> Result<(Outcome, Option<Pair>)> {
        let mut expected = Footage::of_file(golden, &Files::new()).map_err(|error| unreadable(golden, error))?;
        if !expected.timed {
            outcome
                .notes
                .push("the golden is a still picture, so the duration is not checked; delete it and --update".into());
            expected = Footage {
                pictures: Timeline::even(actual.pictures.duration(), 1),
                frames: None,
                timed: true,
                ..expected
            };
        }
        let pair =
            Pair::new([expected, actual.clone()], Rules { tolerance: self.tolerance, ignore: Vec::new() }, None, 0)?;
        let outcome = outcome.judged(&pair, progress)?;
        let pair = (!outcome.verdict.passes()).then_some(pair);
        Ok((outcome, pair))
    }

    fn orphan(&self, golden: &Path) -> Outcome {
        let (outcome, cause) = (Outcome::new(golden, None, None), "no scene or sequence has this golden");
        if !layout::is_golden(golden) {
            return outcome
                .because(Verdict::Orphan, format!("{cause}, and spriteanim did not write it: move or delete it"));
        }
        if !self.prune {
            return outcome.because(Verdict::Orphan, format!("{cause}; --prune deletes it"));
        }
        match fs::remove_file(golden).in_file(golden) {
            Ok(()) => {
                // This takes only a folder that is now empty.
                let _ = golden.parent().map(fs::remove_dir);
                outcome.because(Verdict::Pruned, "no scene or sequence had this golden")
            }
            Err(error) => outcome.stopped(error),
        }
    }
}

/// Sorted, and each file once however it is spelt.
fn in_order(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by(|a, b| words::natural_order(&slashed(a), &slashed(b)));
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(resolve_folders(path)));
    paths
}

/// Explains the commonest reason that a golden is no image in CI.
fn unreadable(golden: &Path, error: Error) -> Error {
    if !Files::new().starts_with(golden, b"version https://git-lfs") {
        return error;
    }
    let problem = Diagnostic::new("this golden is a Git LFS pointer, not the image");
    problem.with_hint("run `git lfs pull`, or check out with `lfs: true`").in_file(golden).into()
}

fn write(golden: &Path, actual: &Footage, read: &Files) -> Result<()> {
    let mut claims = Claims::new(false);
    claims.protect(read.paths());
    claims.claim_file(golden)?;
    let animation = actual.animation().ok_or_else(|| Error::new("only a scene or a sheet has a golden"))?;
    let record = Record::new(&actual.pictures, actual.snapshot()?.unwrap_or_default())?;
    let job = Job::new(animation, Settings::default())?;
    let writer =
        encode::apng(&Target::File { path: golden.into(), chosen: false }, &job.setup, vec![(CHUNK, record.0)])?;
    job.run(&[&*writer], &|_| Ok(()))?;
    Staged::commit_all(writer.finish()?.files)
}
