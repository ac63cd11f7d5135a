//! Pairs up the inputs of two folders.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use crate::{
    base::{Diagnostic, words},
    golden::{
        outcome::{Outcome, Verdict, slashed},
        run::Task,
    },
    pipeline::{search, without_dot},
};

/// The inputs that have the same path below each root, and a failure for each that has no counterpart.
pub(super) fn pairs(roots: [&Path; 2]) -> Vec<Task<[PathBuf; 2]>> {
    let (mut tasks, mut inputs) = (Vec::new(), BTreeMap::<String, [Option<PathBuf>; 2]>::new());
    for (side, root) in roots.into_iter().enumerate() {
        let (found, mut errors) = search(root);
        if found.is_empty() {
            errors.push(Diagnostic::new("there are no scenes or sheets in this folder").into());
        }
        tasks.extend(errors.into_iter().map(|error| Err(Box::new(Outcome::new(root, None, None).stopped(error)))));
        for path in found.into_iter().map(|found| found.path) {
            let below = path.strip_prefix(without_dot(root)).unwrap_or(&path);
            inputs.entry(slashed(below)).or_default()[side] = Some(path.clone());
        }
    }
    let mut inputs: Vec<_> = inputs.into_iter().collect();
    inputs.sort_by(|a, b| words::natural_order(&a.0, &b.0));
    let only_in = |path: &Path, side: usize| {
        let cause = format!("{} has no such input", slashed(roots[1 - side]));
        Err(Box::new(Outcome::new(path, None, None).because(Verdict::Missing, cause)))
    };
    tasks.extend(inputs.into_iter().filter_map(|(_, paths)| match paths {
        [Some(old), Some(new)] => Some(Ok([old, new])),
        [old, new] => old.map(|old| only_in(&old, 0)).or(new.map(|new| only_in(&new, 1))),
    }));
    tasks
}
