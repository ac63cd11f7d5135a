//! What a run over many inputs says: each thing once, and after a search, like things together.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::PathBuf,
};

use spriteanim::{
    Diagnostic, Error, Note, NoteKind, Written,
    app::{Card, InputFacts, InputResult, SkipReason, Topic, words},
};

use crate::terminal::{Status, Terminal};

/// Up to this many outputs of a search, or notes of a comparison, each have a line.
const MOST_LISTED: usize = 20;
/// After a search, up to this many notes of one kind each have a line.
const MOST_LIKE_NOTES: usize = 2;
/// How many skipped files or folders of one kind are named.
const MOST_NAMED: usize = 3;

/// The messages of a run, in the order of its inputs.
#[derive(Default)]
pub struct Digest {
    /// Whether a folder was searched, so that there may be thousands of messages.
    is_search: bool,
    notes: Vec<Note>,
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

    pub fn add_input(&mut self, facts: &InputFacts) {
        self.notes.extend_from_slice(&facts.notes);
        self.animations += facts.animations;
        if facts.animations == 0 {
            self.stills += 1;
        } else {
            self.animated_inputs += 1;
        }
    }

    /// Adds what came of rendering an input, and takes its outputs.
    pub fn add_result(&mut self, result: &mut InputResult<Card>) {
        result.errors.iter().for_each(|error| self.add_error(error));
        self.outputs.append(&mut result.written);
        if let Some(facts) = &result.facts {
            self.add_input(facts);
        }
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
    pub fn say_notes_together(notes: &[Note], terminal: &Terminal) {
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

    fn say_notes(&self, notes: &[Note], terminal: &Terminal) {
        for alike in self.grouped(notes, Note::topic) {
            if let [note, others @ ..] = &alike[..]
                && alike.len() > MOST_LIKE_NOTES
            {
                terminal.say(format_args!("{}: {note} (and {} more like it)", note.file().display(), others.len()));
                continue;
            }
            for note in alike {
                terminal.say(format_args!("{}: {note}", note.file().display()));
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
            losses.extend(written.losses.iter().map(|loss| Note::new(NoteKind::Lost, loss).in_file(path)));
        }
        self.say_notes(&losses, terminal);
        terminal.say(format_args!("wrote {} outputs, such as {}", self.outputs.len(), self.outputs[0].0.display()));
    }

    /// The first problem of each kind is shown in full, and each of the others has a line.
    pub fn say_problems(&self, terminal: &Terminal) -> Status {
        for alike in self.grouped(&self.warnings, Diagnostic::topic) {
            terminal.warn(alike[0], &lines_after_first(&alike));
        }
        let mut status = Status::Success;
        for alike in self.grouped(&self.errors, Diagnostic::topic) {
            status = status.max(terminal.fail_with(alike[0], &lines_after_first(&alike)));
        }
        status
    }

    /// Items on one topic together, in order of first appearance. Without a search, each stays by itself.
    fn grouped<'a, T>(&self, items: &'a [T], topic: fn(&T) -> Topic) -> Vec<Vec<&'a T>> {
        if !self.is_search {
            return items.iter().map(|item| vec![item]).collect();
        }
        let mut places = HashMap::new();
        let mut groups = Vec::new();
        for item in items {
            let place = *places.entry(topic(item)).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Vec::new());
            }
            groups[place].push(item);
        }
        groups
    }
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
        SkipReason::Hidden => format!("{}: {names}", count("hidden art file")),
        SkipReason::Goldens => format!("{} of goldens", count("folder")),
        SkipReason::Unread(format) => format!("{} ({names}): {}", count(format.name), format.advice),
        _ => format!("{}: {names}", count("file")),
    }
}
