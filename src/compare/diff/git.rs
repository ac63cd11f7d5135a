//! Compares the scenes and sheets of a Git revision with those of the working tree, or of another revision.

use std::{collections::HashSet, path::Path};

use rayon::prelude::*;

use super::{
    Diff,
    projects::{Pair, newest},
};
use crate::{
    base::{Result, Side, Sides},
    compare::{
        comparison::Progress,
        outcome::{Outcome, Verdict},
        renames::{self, Fingerprint},
        run::{Run, Task},
        untested::{Omission, Untested},
    },
    import::Format,
    output::ours::Ours,
    pipeline::Input,
    project::{Entry, NumberedImages, Project, SkipReason, git::Revisions, goldens},
    sheet::SheetOptions,
};

impl Diff {
    /// Compares what changed in the Git checkout that holds the current folder, at or below `paths` if there are any.
    ///
    /// `revisions` is `REV`, for that revision and the working tree; `A..B`; or `A...B`, for what B has changed since
    /// it left A. It runs `git`, and fails if that does.
    pub fn run_git(&self, revisions: &str, paths: &[impl AsRef<Path>], progress: &dyn Progress) -> Result<Run> {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let Revisions { old_name, projects, affected, animations, missing_submodules, passed_over } =
            Revisions::open(revisions, &paths)?;
        // Of other numbered images, these projects hold too few to judge by.
        let is_animation =
            |_: &Project, run: &NumberedImages<Entry>| animations.contains(&run.pattern) && !run.is_skipped();
        let versions = self.versions(projects, Sides::from_fn(|_| Path::new("")), Some(old_name), is_animation);
        let mut pairs = versions.pairs();
        // Frames are in these projects only if one of them has changed.
        pairs.retain(|pair| affected.contains(&newest(pair).path) || newest(pair).format == Some(Format::Frames));

        let mut untested: Vec<Untested> = Untested::folders(&passed_over).collect();
        let inputs: HashSet<&Path> = pairs.iter().map(|pair| newest(pair).path.as_path()).collect();
        pairs.retain(|pair| {
            let path = &newest(pair).path;
            let may_be_ours = newest(pair).skip != Some(SkipReason::Owned) && Format::Image.matches(path);
            let reason = if goldens::is_in_goldens_place(path) && inputs.contains(&*goldens::source_of(path)) {
                Omission::GoldenOfChange
            } else if may_be_ours && Ours::ReviewPicture.is_at(path, &versions.projects.actual.files) {
                Omission::EarlierOutput
            } else {
                return true;
            };
            untested.push(Untested::new(path, reason));
            false
        });

        let cause = "it cannot be compared, since it is a submodule that is not checked out with both commits";
        let failure = |path: &Path| Err(Box::new(Outcome::new(path, None, None).with_verdict(Verdict::Changed, cause)));
        let failures: Vec<Task<()>> = missing_submodules.iter().map(|path| failure(path)).collect();
        let run = self.diff_pairs(&versions, pairs, progress);
        Ok(run.followed_by(Run::of("diff", &failures, |(), _| {})).with_untested(untested))
    }

    /// Joins each file that is gone with the new one of its type that it became.
    pub(super) fn pair_moves(&self, pairs: &mut Vec<Pair>, projects: Sides<&Project>) {
        let only_on =
            |side: Side| Vec::from_iter((0..pairs.len()).filter(|&index| pairs[index][side.other()].is_none()));
        let lone = Sides::from_fn(only_on);
        if lone.any(Vec::is_empty) {
            return;
        }
        let fingerprints: Sides<Vec<Fingerprint>> = Sides::from_fn(|side| {
            lone[side].par_iter().map(|&index| self.fingerprint(newest(&pairs[index]), projects[side])).collect()
        });
        let Sides { expected: gone, actual: new } = fingerprints.as_ref().map(Vec::from_iter);
        for (from, to) in renames::pairs(&gone, &new, |_, _, likeness| likeness.same_extension) {
            pairs[lone.actual[to]].expected = pairs[lone.expected[from]].expected.take();
        }
        pairs.retain(|pair| pair.any(Option::is_some));
    }

    fn fingerprint(&self, entry: &Entry, project: &Project) -> Fingerprint {
        let files = project.files.for_another_load();
        let options = SheetOptions { still_if_unsure: true, ..self.sheets.clone() };
        let fingerprint =
            Input::open(&entry.path, &options, &files).and_then(|input| Fingerprint::of(&entry.path, &input));
        let fingerprint =
            fingerprint.ok().filter(|_| entry.is_drawable()).unwrap_or_else(|| Fingerprint::new(&entry.path));
        Fingerprint { file_checksum: files.read(&entry.path).ok().map(|bytes| crc32fast::hash(&bytes)), ..fingerprint }
    }
}
