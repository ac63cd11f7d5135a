//! Compares two folders as two versions of a project.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::{
    Diff,
    projects::{Pair, newest},
};
use crate::{
    base::{Error, Files, Side, Sides},
    compare::{
        comparison::Progress,
        outcome::Outcome,
        run::{Run, Task},
        untested::{Omission, Untested},
    },
    output::ours::Ours,
    project::{Entry, Listed, Project, SkipReason, Visibility, goldens, without_dot},
};

/// All that a diff looks at in a folder.
pub(super) fn project_of(root: &Path) -> Project {
    let files = Files::new();
    let is_golden = |path: &Path| {
        let is_in_place = goldens::is_in_goldens_place_below(root, path);
        // An optimiser may have stripped its record.
        is_in_place && (goldens::source_of(path).is_file() || Ours::Golden.is_at(path, &files))
    };
    Project::of(root, &files, |listed: &Listed| match listed.visibility {
        Visibility::Cached => Some(SkipReason::Unrelated),
        _ if listed.is_other_checkout() => Some(SkipReason::NotSearched),
        _ => is_golden(listed.path).then_some(SkipReason::Unrelated),
    })
}

/// The inputs that playing a folder as these `frames` would leave out.
pub(super) fn other_than_frames(project: &Project, frames: &[PathBuf]) -> Vec<PathBuf> {
    let frames: HashSet<&Path> = frames.iter().map(|frame| without_dot(frame)).collect();
    let is_input =
        |entry: &&Entry| entry.is_drawable() && entry.visibility < Visibility::Hidden && !frames.contains(&*entry.path);
    project.entries().iter().filter(is_input).map(|entry| entry.path.clone()).collect()
}

impl Diff {
    pub(super) fn diff_trees(&self, roots: Sides<&Path>, projects: Sides<Project>, progress: &dyn Progress) -> Run {
        let mut failures: Vec<Task<()>> = Vec::new();
        let mut untested = Vec::new();
        for side in Side::BOTH {
            let project = &projects[side];
            let mut errors = project.errors.clone();
            if project.entries().iter().all(|entry| entry.skip == Some(SkipReason::Unrelated)) {
                errors.push(Error::new("there are no scenes or sheets in this folder"));
            }
            let failure = |error| Err(Box::new(Outcome::new(roots[side], None, None).with_error(error)));
            failures.extend(errors.into_iter().map(failure));
            untested.extend(Untested::folders(&project.passed_over));
        }

        let versions = self.versions(projects, roots, None, Project::is_animation);
        let mut pairs = versions.pairs();
        let is_new_and_ignored =
            |pair: &mut Pair| pair.expected.is_none() && newest(pair).visibility == Visibility::Ignored;
        let ignored = pairs.extract_if(.., is_new_and_ignored);
        untested.extend(ignored.map(|pair| Untested::new(&newest(&pair).path, Omission::Ignored)));
        let run = self.diff_pairs(&versions, pairs, progress);
        Run::of("diff", &failures, |(), _| {}).followed_by(run).with_untested(untested)
    }
}
