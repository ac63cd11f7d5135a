//! Output paths with `{name}`, `{path}`, `{ext}` and `{sequence}` in them.

use std::path::{Component, Path, PathBuf};

use super::{Format, FramePattern, Output, Target, mark};
use crate::base::{Diagnostic, Result, words};

const FIELDS: [&str; 4] = ["name", "path", "ext", "sequence"];

/// An output path as the user wrote it.
#[derive(Clone, Debug)]
pub struct Template {
    path: PathBuf,
    format: Option<Format>,
}

/// What fills a [`Template`].
#[derive(Clone, Copy, Debug)]
pub struct Names<'a> {
    /// The input's path below the folder that was searched, without its extension. Its last part is `{name}`.
    pub path: &'a Path,
    /// The input's extension, which tells `hero.aseprite` from `hero.json`.
    pub extension: &'a str,
    /// The sequence that is played.
    pub sequence: &'a str,
}

impl Template {
    /// Checks the fields in `path`, and that its format is known.
    pub fn new(path: impl Into<PathBuf>, format: Option<Format>) -> Result<Self> {
        let template = Self { path: path.into(), format };
        let text = template.path.to_string_lossy();
        let fields = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        for field in fields.filter(|field| !FIELDS.contains(field) && field.chars().all(char::is_alphabetic)) {
            if !template
                .path
                .ancestors()
                .any(|folder| folder.to_string_lossy().contains(&format!("{{{field}}}")) && folder.is_dir())
            {
                let problem = Diagnostic::new(format!("unknown field `{{{field}}}` in the output path"));
                return Err(problem.with_hint(words::advice(field, FIELDS)).into());
            }
        }
        template.output(Names { path: Path::new("name"), extension: "ext", sequence: "sequence" })?;
        Ok(template)
    }

    /// Whether it gives one output for each sequence.
    pub fn is_per_sequence(&self) -> bool {
        self.path.to_string_lossy().contains("{sequence}")
    }

    /// Whether `path` is an unedited output of ours, of the kind and in the folder that this writes, and so no input for
    /// a search.
    pub fn wrote(&self, path: &Path) -> bool {
        let is_our_kind = Output::new(&self.path, self.format).is_ok_and(|output| match &output.target {
            Target::Frames(_) => path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")),
            _ => [Some(self.path.clone()), output.companion()]
                .iter()
                .flatten()
                .any(|ours| ours.extension() == path.extension()),
        });
        let fixed = self
            .path
            .ancestors()
            .skip(usize::from(!self.path.is_dir()))
            .find(|folder| !folder.to_string_lossy().contains('{'));
        let [folder, file] = [&fixed.unwrap_or(Path::new("")).join("."), path].map(dunce::canonicalize);
        is_our_kind
            && matches!((folder, file), (Ok(folder), Ok(file)) if file.starts_with(&folder))
            && mark::is_ours(path)
    }

    /// The output for one input and sequence. A name fills one part of the path, and cannot leave its folder.
    pub fn output(&self, names: Names) -> Result<Output> {
        let text = self.path.to_string_lossy();
        if !FIELDS.iter().any(|field| text.contains(&format!("{{{field}}}"))) {
            return Output::new(&self.path, self.format);
        }
        let parts = names.path.components().filter_map(|part| {
            if let Component::Normal(part) = part { Some(safe(&part.to_string_lossy())) } else { None }
        });
        let parts: Vec<String> = parts.collect();
        let values = [
            parts.last().cloned().unwrap_or_else(|| safe("")),
            parts.join("/"),
            safe(names.extension),
            safe(names.sequence),
        ];
        // One pass, so that a value is never searched for fields itself.
        let (mut filled, mut rest) = (String::new(), &*text);
        while let Some((before, after)) = rest.split_once('{') {
            let field = FIELDS
                .iter()
                .zip(&values)
                .find_map(|(field, value)| Some((value.as_str(), after.strip_prefix(field)?.strip_prefix('}')?)));
            let (value, after) = field.unwrap_or(("{", after));
            filled.extend([before, value]);
            rest = after;
        }
        let filled = PathBuf::from(filled + rest);
        // The template decides the kind of output: a sequence named `a.gif` in `out/{sequence}` must not.
        let kind = Output::new(&self.path, self.format)?;
        let target = match kind.target {
            Target::Frames(_) => {
                Target::Frames(FramePattern::parse(&filled).unwrap_or_else(|| FramePattern::in_folder(&filled)))
            }
            _ => Target::File { path: filled, chosen: true },
        };
        Ok(Output { format: kind.format, target })
    }
}

/// A name made fit to be one part of a path on any system.
pub(crate) fn safe(name: &str) -> String {
    const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    let unfit = |letter: char| letter.is_control() || r#"/\:*?"<>|%"#.contains(letter);
    let mut name = name[..name.floor_char_boundary(120)].replace(unfit, "_");
    if name.starts_with('.') {
        name.replace_range(..1, "_");
    }
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let numbered = stem.strip_suffix(|digit: char| digit.is_ascii_digit());
    if DEVICES[..4].contains(&stem.as_str()) || numbered.is_some_and(|stem| DEVICES[4..].contains(&stem)) {
        name.insert(0, '_');
    }
    if name.is_empty() || name.ends_with(['.', ' ']) {
        name.push('_');
    }
    name
}
