//! Pairs up the inputs of two folders.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use crate::{
    base::{Error, Sides},
    compare::{
        outcome::{Outcome, Verdict, path_order, slashed},
        run::Task,
        untested::{Omission, Untested},
    },
    golden::{
        inventory::{Inventory, OpenIgnored, SourceRole},
        stored,
    },
    project::without_dot,
};

/// One of the two folders of a diff.
pub(super) struct InputTree<'a> {
    root: &'a Path,
    /// What it has to compare, by path below the root.
    inputs: BTreeSet<PathBuf>,
    /// Those of them that Git ignores, which need no counterpart if they are new.
    ignored: BTreeSet<PathBuf>,
    unsearched: Vec<PathBuf>,
    errors: Vec<Error>,
}

impl<'a> InputTree<'a> {
    pub fn of(root: &'a Path) -> Self {
        let Inventory { sources, strays, unsearched, errors, .. } = Inventory::of(root, OpenIgnored::All);
        let below = |path: &Path| path.strip_prefix(without_dot(root)).unwrap_or(path).to_path_buf();
        let mut tree = Self { root, inputs: BTreeSet::new(), ignored: BTreeSet::new(), unsearched, errors };
        for source in sources {
            match source.role {
                // Repacking changes a page, and nothing that the atlas shows.
                SourceRole::AtlasPage if !source.has_goldens => continue,
                SourceRole::Ignored if !source.has_goldens => {
                    tree.ignored.insert(below(&source.path));
                }
                _ => {}
            }
            tree.inputs.insert(below(&source.path));
        }
        for image in strays.iter().filter(|stray| stray.is_file() && !stored::has_record(stray)) {
            tree.inputs.insert(below(image));
        }
        tree
    }

    /// The inputs that playing the folder as frames would leave out.
    pub fn other_than_frames(&self, frames: &[PathBuf]) -> Vec<PathBuf> {
        let frames: BTreeSet<_> = frames.iter().filter_map(|frame| frame.file_name()).map(Path::new).collect();
        let others = self.inputs.iter().filter(|input| !frames.contains(input.as_path()));
        others.map(|input| self.path_of(input)).chain(self.unsearched.iter().cloned()).collect()
    }

    fn path_of(&self, input: &Path) -> PathBuf {
        without_dot(&self.root.join(input)).into()
    }
}

/// The inputs that have the same path in each tree, a failure for each that has no counterpart, and what is left out.
pub(super) fn pairs(expected: &InputTree, actual: &InputTree) -> (Vec<Task<Sides<PathBuf>>>, Vec<Untested>) {
    let mut tasks = Vec::new();
    let mut untested = Vec::new();
    for tree in [expected, actual] {
        let mut errors = tree.errors.clone();
        if tree.inputs.is_empty() {
            errors.push(Error::new("there are no scenes or sheets in this folder"));
        }
        for error in errors {
            tasks.push(Err(Box::new(Outcome::new(tree.root, None, None).with_error(error))));
        }
        untested.extend(tree.unsearched.iter().map(|folder| Untested::new(folder, Omission::NotSearched)));
    }
    let missing = |path: &Path, other: &InputTree| {
        let cause = format!("{} has no such input", slashed(other.root));
        Err(Box::new(Outcome::new(path, None, None).with_verdict(Verdict::Missing, cause)))
    };
    let mut inputs: Vec<&PathBuf> = expected.inputs.union(&actual.inputs).collect();
    inputs.sort_by(|a, b| path_order(a, b));
    for input in inputs {
        let expected_path = expected.path_of(input);
        let actual_path = actual.path_of(input);
        if expected_path.is_file() && actual_path.is_file() {
            tasks.push(Ok(Sides { expected: expected_path, actual: actual_path }));
        } else if expected.inputs.contains(input) {
            tasks.push(missing(&expected_path, actual));
        } else if actual.ignored.contains(input) {
            untested.push(Untested::new(&actual_path, Omission::Ignored));
        } else {
            tasks.push(missing(&actual_path, expected));
        }
    }
    (tasks, untested)
}
