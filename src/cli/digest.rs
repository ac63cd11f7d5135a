//! What a run over many inputs says: each thing once, and after a search, like things together.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use spriteanim::{
    Diagnostic, Error, Input, Written,
    app::{SkipReason, words},
};

use crate::terminal::{Status, Terminal};

/// Up to this many outputs of a search, or notes of a comparison, each have a line.
const MOST_LISTED: usize = 20;
/// After a search, up to this many notes of one kind each have a line.
const MOST_LIKE_NOTES: usize = 2;
/// How many skipped files or folders of one kind are named.
const MOST_NAMED: usize = 3;

/// What was learnt by loading one input.
#[derive(Clone, Default)]
pub struct InputFacts {
    /// What was decided on the user's behalf.
    pub notes: Vec<String>,
    /// Its sequences and rows, or 1 for a scene, or 0 for a still.
    pub animations: usize,
}

impl InputFacts {
    pub fn of(input: &Input) -> Self {
        let animations = match input {
            _ if input.is_still() => 0,
            // Options that choose nothing are reported when it is played.
            Input::Sheet(sheet, options) => sheet.choose_each_or_rows(options).map_or(1, |chosen| chosen.len()),
            Input::Scene(_) => 1,
        };
        Self { notes: crate::terminal::notes(input), animations }
    }
}

/// The messages of a run, in the order of its inputs.
#[derive(Default)]
pub struct Digest {
    /// Whether a folder was searched, so that there may be thousands of messages.
    is_search: bool,
    notes: Vec<(PathBuf, String)>,
    outputs: Vec<(PathBuf, Written)>,
    warnings: Vec<Diagnostic>,
    errors: Vec<Diagnostic>,
    /// The text of each problem so far. Many inputs may meet one, as when they share an image.
    known_problems: HashSet<String>,
    animations: usize,
    animated_inputs: usize,
    stills: usize,
    skipped: BTreeMap<SkipReason, Vec<PathBuf>>,
}

impl Digest {
    /// Adds what a search left out, and the errors that it met.
    pub fn add_search(&mut self, skipped: Vec<(PathBuf, SkipReason)>, errors: &[Error]) {
        self.is_search = true;
        for (path, reason) in skipped {
            self.skipped.entry(reason).or_default().push(path);
        }
        for error in errors {
            self.add_error(error);
        }
    }

    pub fn add_input(&mut self, path: &Path, facts: InputFacts) {
        self.notes.extend(facts.notes.into_iter().map(|note| (path.into(), note)));
        self.animations += facts.animations;
        if facts.animations == 0 {
            self.stills += 1;
        } else {
            self.animated_inputs += 1;
        }
    }

    pub fn add_output(&mut self, path: PathBuf, written: Written) {
        self.outputs.push((path, written));
    }

    pub fn add_warning(&mut self, warning: Diagnostic) {
        if self.is_new(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn add_error(&mut self, error: &Error) {
        for problem in error.diagnostics() {
            if self.is_new(problem) {
                self.errors.push(problem.clone());
            }
        }
    }

    fn is_new(&mut self, problem: &Diagnostic) -> bool {
        // One file may be reached as `art/a.png` and as `scenes/../art/a.png`.
        let file = problem.path().map(|path| dunce::canonicalize(path).unwrap_or_else(|_| path.into()));
        self.known_problems.insert(format!("{file:?} {:?} {}", problem.line_and_column(), problem.message()))
    }

    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Says the notes of a comparison's inputs, with like ones together if there are many.
    pub fn say_notes_together(notes: &[(PathBuf, String)], terminal: &Terminal) {
        Self { is_search: notes.len() > MOST_LISTED, ..Self::default() }.say_notes(notes, terminal);
    }

    /// Says all of it, and ends with what a search found and skipped. Warnings do not change the status.
    pub fn say(&self, terminal: &Terminal) -> Status {
        self.say_notes(&self.notes, terminal);
        self.say_outputs(terminal);
        let status = self.say_problems(terminal);
        if self.is_search {
            let animations = words::count(self.animations, "animation");
            let inputs = words::count(self.animated_inputs, "input");
            terminal.say(format_args!("found {animations} in {inputs}, and {}", words::count(self.stills, "still")));
            for (&reason, paths) in &self.skipped {
                terminal.say(format_args!("skipped {}", skipped_line(reason, paths)));
            }
        }
        status
    }

    fn say_notes(&self, notes: &[(PathBuf, String)], terminal: &Terminal) {
        for alike in self.grouped(notes, |(_, note)| kind_of(note)) {
            if let [(path, note), others @ ..] = &alike[..]
                && alike.len() > MOST_LIKE_NOTES
            {
                terminal.say(format_args!("{}: {note} (and {} more like it)", path.display(), others.len()));
                continue;
            }
            for (path, note) in alike {
                terminal.say(format_args!("{}: {note}", path.display()));
            }
        }
    }

    fn say_outputs(&self, terminal: &Terminal) {
        if !self.is_search || self.outputs.len() <= MOST_LISTED {
            for (path, written) in &self.outputs {
                terminal.say(format_args!("wrote {}: {written}", path.display()));
            }
            return;
        }
        let mut losses = Vec::new();
        for (path, written) in &self.outputs {
            losses.extend(written.losses.iter().map(|loss| (path.clone(), loss.clone())));
        }
        self.say_notes(&losses, terminal);
        terminal.say(format_args!("wrote {} outputs, such as {}", self.outputs.len(), self.outputs[0].0.display()));
    }

    /// The first problem of each kind is shown in full, and each of the others has a line.
    pub fn say_problems(&self, terminal: &Terminal) -> Status {
        let kind = |problem: &Diagnostic| kind_of(problem.message());
        for alike in self.grouped(&self.warnings, kind) {
            terminal.warn(alike[0], &lines_after_first(&alike));
        }
        let mut status = Status::Success;
        for alike in self.grouped(&self.errors, kind) {
            status = status.max(terminal.fail_with(alike[0], &lines_after_first(&alike)));
        }
        status
    }

    /// Items of one kind together, in order of first appearance. Without a search, each stays by itself.
    fn grouped<'a, T>(&self, items: &'a [T], kind: impl Fn(&T) -> String) -> Vec<Vec<&'a T>> {
        if !self.is_search {
            return items.iter().map(|item| vec![item]).collect();
        }
        let mut places = HashMap::new();
        let mut groups = Vec::new();
        for item in items {
            let place = *places.entry(kind(item)).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Vec::new());
            }
            groups[place].push(item);
        }
        groups
    }
}

/// A message without its particulars: numbers, quoted names, and what follows a colon.
fn kind_of(message: &str) -> String {
    // Every other piece is between backticks.
    let unquoted: String = message.split('`').step_by(2).collect();
    let mut clauses = unquoted.split(": ");
    // A scene puts `sheet NAME: ` before a message about one of its sheets.
    if unquoted.starts_with("sheet ") {
        clauses.next();
    }
    let general = clauses.next().unwrap_or(&unquoted);
    let words = general.split([' ', ',']).filter(|word| !word.contains(|letter: char| letter.is_ascii_digit()));
    let mut kind = String::new();
    for word in words {
        // "1 cell" is of a kind with "2 cells".
        kind.push_str(word.trim_end_matches('s'));
    }
    kind
}

fn lines_after_first(alike: &[&Diagnostic]) -> Vec<String> {
    let mut lines = Vec::new();
    for problem in &alike[1..] {
        let mut parts = Vec::new();
        if let Some(path) = problem.path() {
            let place = problem.line_and_column().map(|(line, column)| format!(":{line}:{column}"));
            parts.push(format!("{}{}", path.display(), place.unwrap_or_default()));
        }
        if problem.message() != alike[0].message() || parts.is_empty() {
            parts.push(problem.message().into());
        }
        lines.push(format!("  also {}", parts.join(": ")));
    }
    lines
}

fn skipped_line(reason: SkipReason, paths: &[PathBuf]) -> String {
    let count = |noun: &str| words::count(paths.len(), noun);
    let names = words::list(paths.iter().map(|path| path.display()), MOST_NAMED);
    match reason {
        SkipReason::Owned => format!("{} that other inputs show", count("file")),
        SkipReason::EarlierOutput => count("earlier output"),
        SkipReason::Cache => format!("{} of an engine or a build tool: {names}", count("folder")),
        SkipReason::RepeatedFolder => format!("{} that would repeat the search: {names}", count("link")),
        SkipReason::NotJson => format!("{} without any JSON: {names}", count(".json file")),
        SkipReason::Unread { format, advice } => format!("{} ({names}): {advice}", count(format)),
        _ => format!("{}: {names}", count("file")),
    }
}
