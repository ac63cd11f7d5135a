//! Two revisions of a project in Git, each narrowed to what has changed and what that bears on.

mod changes;
mod command;
mod revision;
mod users;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use self::{changes::Changes, command::Repository, revision::GitRevision, users::PathSet};
use super::{Listed, NumberedImages, Project, SkipReason, Visibility, frame_runs};
use crate::{
    base::{Diagnostic, Error, Files, Result, Side, Sides},
    import::{Format, NumberedName},
    output::resolve,
};

/// Two states of the checkout that holds the current folder. Paths are counted from that folder.
pub(crate) struct Revisions {
    /// What the user calls the older one.
    pub old_name: String,
    /// They hold the affected files, and those that decide what part these play: other frames, and their users.
    pub projects: Sides<Project>,
    /// The files that changed, or that read one which did.
    pub affected: HashSet<PathBuf>,
    /// The patterns of the changed images that look like frames in either revision.
    pub animations: HashSet<PathBuf>,
    /// The submodules that differ, but whose commits are not at hand.
    pub missing_submodules: Vec<PathBuf>,
    /// Other checkouts, and the caches in which something changed.
    pub passed_over: Vec<(PathBuf, SkipReason)>,
}

impl Revisions {
    /// Takes `REV`, `A..B` or `A...B`, and keeps to what is at or below `paths` if there are any.
    pub fn open(revisions: &str, paths: &[&Path]) -> Result<Self> {
        let (repository, range) =
            rayon::join(Repository::find, || RevisionRange::parse(revisions, &Repository::here()));
        let repository = repository?;
        let here = resolve(Path::new("."));
        let RevisionRange { old_name, old_id, new_id } = range?;
        let mut changes = Changes::default();
        changes.add(&repository, &old_id, new_id.as_deref())?;
        let files = std::mem::take(&mut changes.overrides).map(|overrides| match overrides.is_empty() {
            true => Files::new(),
            false => Files::from_source(GitRevision::new(changes.repositories.clone(), here.clone(), overrides)),
        });

        let scope = scope(paths, &repository.root, files.as_ref())?;
        let is_in_scope = |path: &&PathBuf| scope.iter().any(|named| path.starts_with(named));
        let Reach { affected, animations, related } = Reach::of(&changes, files.as_ref(), &is_in_scope);
        let mut focus = HashSet::new();
        for path in affected.iter().chain(&related) {
            focus.extend(path.ancestors());
        }
        let skips = |listed: &Listed| {
            let is_wanted = listed.visibility != Visibility::Cached && focus.contains(listed.path);
            (!is_wanted).then_some(SkipReason::Unrelated)
        };
        let project = |side: Side| Project::of(&repository.root, &files[side], skips);
        let (expected, actual) = rayon::join(|| project(Side::Expected), || project(Side::Actual));
        let mut projects = Sides { expected, actual };

        let relative = |path: &PathBuf| relative(path, &here);
        let mut passed_over = Vec::new();
        for side in Side::BOTH {
            let project = &mut projects[side];
            project.passed_over.retain(|(path, reason)| *reason == SkipReason::Cache && focus.contains(&**path));
            let entries = project.entries.iter_mut().map(|entry| &mut entry.path);
            for path in entries.chain(project.passed_over.iter_mut().map(|(path, _)| path)) {
                *path = relative(path);
            }
            passed_over.extend_from_slice(&project.passed_over);
        }
        let checkouts = changes.other_checkouts.iter().filter(is_in_scope);
        passed_over.extend(checkouts.map(|path| (relative(path), SkipReason::NotSearched)));
        // A scene in the scope may use art from any submodule.
        let missing_submodules = changes.missing_submodules.iter().map(relative).collect();
        Ok(Self {
            old_name,
            projects,
            affected: affected.iter().map(relative).collect(),
            animations: animations.iter().map(relative).collect(),
            missing_submodules,
            passed_over,
        })
    }
}

/// How far some changes reach, by absolute paths.
struct Reach {
    /// The files that changed, or that read one which did.
    affected: Vec<PathBuf>,
    /// The patterns of the changed images that are frames in either revision.
    animations: HashSet<PathBuf>,
    /// All the frames of those, and the files that read them.
    related: Vec<PathBuf>,
}

impl Reach {
    fn of(changes: &Changes, revisions: Sides<&Files>, is_in_scope: &(dyn Fn(&&PathBuf) -> bool + Sync)) -> Self {
        let changed = || changes.changed.keys();
        let mut affected: Vec<PathBuf> = changed().cloned().collect();
        // An image is shown as its `.meta` says.
        affected.extend(changed().filter(|path| Format::UnityMeta.matches(path)).map(|meta| meta.with_extension("")));

        let mut animations = HashSet::new();
        let mut related = Vec::new();
        for run in animations_among(&affected, changes, revisions) {
            animations.insert(run.pattern);
            related.extend(run.frames.into_iter().cloned());
        }

        let one_sided = changes.changed.iter().filter(|(_, is_there)| !is_there.are_equal());
        let relisted = one_sided.filter_map(|(path, _)| path.parent()).map(PathBuf::from).collect();
        let changed_paths = PathSet::new(changed().cloned().collect(), relisted);
        let related_paths = PathSet::new(related.iter().cloned().collect(), HashSet::new());
        let may_be_user =
            |path: &&PathBuf| !affected.is_empty() && Format::of_name(path).is_some_and(Format::reads_others);
        let candidates: Vec<&PathBuf> = changes.unchanged.iter().filter(may_be_user).filter(is_in_scope).collect();
        let uses = |path: &'_ PathBuf| {
            let read = users::paths_read_by(path, revisions);
            [&changed_paths, &related_paths].map(|paths| read.iter().any(|read| paths.has(read, revisions.actual)))
        };
        let used: Vec<_> = candidates.into_par_iter().map(|path| (path, uses(path))).collect();
        for (path, [uses_changed, uses_related]) in used {
            if uses_changed {
                affected.push(path.clone());
            } else if uses_related {
                related.push(path.clone());
            }
        }
        affected.retain(|path| is_in_scope(&path));
        related.retain(|path| is_in_scope(&path));
        Self { affected, animations, related }
    }
}

/// The animations of either revision that these images are numbered like.
fn animations_among<'a>(
    images: &[PathBuf],
    changes: &'a Changes,
    revisions: Sides<&Files>,
) -> Vec<NumberedImages<'a, PathBuf>> {
    let pattern = |path: &Path| Some(path.with_file_name(NumberedName::of(path)?.pattern().to_lowercase()));
    let patterns: HashSet<PathBuf> = images.iter().filter_map(|image| pattern(image)).collect();
    let folders: HashSet<_> = patterns.iter().filter_map(|pattern| pattern.parent().map(Path::as_os_str)).collect();
    let is_near = |path: &&PathBuf| path.parent().is_some_and(|folder| folders.contains(folder.as_os_str()));
    let unchanged = Vec::from_iter(changes.unchanged.iter().filter(is_near));
    let animations_on = |side: Side| {
        let changed = changes.changed.iter().filter(|(_, is_there)| is_there[side]).map(|(path, _)| path);
        let runs = frame_runs(unchanged.iter().copied().chain(changed)).into_par_iter();
        let is_wanted =
            |run: &NumberedImages<PathBuf>| pattern(run.frames[0]).is_some_and(|own| patterns.contains(&own));
        runs.filter(is_wanted).filter(move |run| run.is_animation(revisions[side])).collect::<Vec<_>>()
    };
    Side::BOTH.into_par_iter().flat_map(animations_on).collect()
}

/// The absolute paths that were named; the whole checkout if none was.
fn scope(paths: &[&Path], root: &Path, revisions: Sides<&Files>) -> Result<Vec<PathBuf>> {
    let mut scope = Vec::new();
    for path in paths {
        if revisions.all(|files| files.kind(path).is_none()) {
            return Err(Diagnostic::new("neither revision has this path").in_file(path).into());
        }
        if !resolve(path).starts_with(root) {
            return Err(Error::new("this is outside the Git checkout").in_file(path));
        }
        scope.push(resolve(path));
    }
    Ok(if scope.is_empty() { vec![root.into()] } else { scope })
}

/// The way from a folder to a path, where both are absolute.
fn relative(path: &Path, from: &Path) -> PathBuf {
    let mut way = PathBuf::new();
    for folder in from.ancestors() {
        if let Ok(rest) = path.strip_prefix(folder) {
            return way.join(rest);
        }
        way.push("..");
    }
    path.into()
}

/// The revisions that a user named.
struct RevisionRange {
    /// The older one, as it was typed.
    old_name: String,
    old_id: String,
    /// `None` for the working tree.
    new_id: Option<String>,
}

impl RevisionRange {
    /// Takes `REV`, `A..B` or `A...B`.
    fn parse(text: &str, repository: &Repository) -> Result<Self> {
        fn or_head(name: &str) -> &str {
            if name.is_empty() { "HEAD" } else { name }
        }
        let Some((old, new)) = text.split_once("..") else {
            return Ok(Self { old_name: text.into(), old_id: repository.id_of(text)?, new_id: None });
        };
        let after_third_dot = new.strip_prefix('.');
        let mut old_id = repository.id_of(or_head(old))?;
        let new_id = repository.id_of(or_head(after_third_dot.unwrap_or(new)))?;
        if after_third_dot.is_some() {
            old_id = repository.merge_base(&old_id, &new_id)?;
        }
        Ok(Self { old_name: or_head(old).into(), old_id, new_id: Some(new_id) })
    }
}
