//! Turns INPUT arguments into paths, so that wildcards mean the same in every shell.

use std::path::{Path, PathBuf};

use spriteanim::{
    Diagnostic, Files, Result,
    app::{Search, words},
};

/// How many matches a message names.
const MOST_NAMED: usize = 5;

/// All that the arguments stand for, in their order. The folders that are listed are recorded in `files`.
pub fn expand_all(arguments: &[PathBuf], files: &Files) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for argument in arguments {
        paths.extend(Search::expand(argument, files)?);
    }
    Ok(paths)
}

/// What an argument stands for, where a command has room for only one input.
pub fn expand_one(argument: &Path) -> Result<PathBuf> {
    let paths = Search::expand(argument, &Files::new())?;
    if let [only] = &paths[..] {
        return Ok(only.clone());
    }
    let problem = Diagnostic::new(format!("this matches {} inputs, where one is needed", paths.len()));
    let names = words::list(paths.iter().map(|path| path.display()), MOST_NAMED);
    Err(problem.with_hint(format!("name one of {names}")).in_file(argument).into())
}
