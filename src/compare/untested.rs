//! What a run saw and did not compare.

use std::path::{Path, PathBuf};

use crate::project::SkipReason;

/// Something that a run left out without failing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Untested {
    /// The file or folder.
    pub path: PathBuf,
    /// Why it was left out.
    pub reason: Omission,
}

/// Why something was left out of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Omission {
    /// A sheet has no goldens.
    NoGoldens,
    /// `.gitignore` matches an input that has nothing to be compared with.
    Ignored,
    /// An input that has no goldens is hidden, or is in a hidden folder.
    Hidden,
    /// It is art or animation that cannot be drawn, such as a Photoshop document or a map that is too large.
    NotDrawn,
    /// An image without goldens is one that we wrote, and has not been edited.
    EarlierOutput,
    /// A golden changed in Git, and its source was compared instead.
    GoldenOfChange,
    /// An image in a folder named `golden` is neither a golden nor any input's art.
    NotAGolden,
    /// A golden holds a program's frames, and only that program can test it.
    FromProgram,
    /// A folder is a link to somewhere else, or another checkout.
    NotSearched,
    /// A folder is filled by an engine or a build tool.
    Cache,
    /// The options chose only some of a sheet's cells.
    PartlyChosen,
    /// A sequence's golden does not say how many times it plays, or what follows it.
    NoPlayCount,
    /// An earlier version wrote a sheet's goldens, which leave out something that is now tested, or hold what is not.
    Outdated,
    /// A folder that was compared as frames also holds this scene, sheet or animation.
    NotAFrame,
    /// Another shard has it.
    OtherShard,
}

impl Untested {
    pub(crate) fn new(path: &Path, reason: Omission) -> Self {
        Self { path: path.into(), reason }
    }

    /// The folders among what the walk of a project passed over.
    pub(crate) fn folders(passed_over: &[(PathBuf, SkipReason)]) -> impl Iterator<Item = Self> {
        passed_over.iter().filter_map(|(path, reason)| match reason {
            SkipReason::Cache => Some(Self::new(path, Omission::Cache)),
            SkipReason::NotSearched => Some(Self::new(path, Omission::NotSearched)),
            _ => None,
        })
    }
}

impl Omission {
    /// Its name in JSON.
    #[cfg(feature = "reports")]
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::NoGoldens => "no-goldens",
            Self::Ignored => "ignored",
            Self::Hidden => "hidden",
            Self::NotDrawn => "not-drawn",
            Self::Cache => "cache",
            Self::Outdated => "outdated",
            Self::EarlierOutput => "earlier-output",
            Self::GoldenOfChange => "golden-of-change",
            Self::NotAGolden => "not-a-golden",
            Self::FromProgram => "from-program",
            Self::NotSearched => "not-searched",
            Self::PartlyChosen => "partly-chosen",
            Self::NoPlayCount => "no-play-count",
            Self::NotAFrame => "not-a-frame",
            Self::OtherShard => "other-shard",
        }
    }

    /// Says that so many were left out for this reason.
    pub(crate) fn counted(self, count: usize) -> String {
        let [one, several] = match self {
            Self::NoGoldens => ["sheet has no goldens", "sheets have no goldens"],
            Self::Ignored => ["input is left out by .gitignore", "inputs are left out by .gitignore"],
            Self::Hidden => ["hidden input was left out", "hidden inputs were left out"],
            Self::NotDrawn => ["file cannot be drawn", "files cannot be drawn"],
            Self::Cache => ["cache was not searched", "caches were not searched"],
            Self::Outdated => ["golden is of an earlier version", "goldens are of an earlier version"],
            Self::EarlierOutput => ["earlier output was left out", "earlier outputs were left out"],
            Self::GoldenOfChange => ["golden changed with its source", "goldens changed with their sources"],
            Self::NotAGolden => ["image in golden/ is not a golden", "images in golden/ are not goldens"],
            Self::FromProgram => ["golden is of a program's frames", "goldens are of a program's frames"],
            Self::NotSearched => {
                ["linked folder or checkout was not searched", "linked folders or checkouts were not searched"]
            }
            Self::PartlyChosen => ["sheet was compared only in part", "sheets were compared only in part"],
            Self::NoPlayCount => ["golden has no play count", "goldens have no play count"],
            Self::NotAFrame => ["file beside the frames was left out", "files beside the frames were left out"],
            Self::OtherShard => ["input is in another shard", "inputs are in other shards"],
        };
        format!("{count} {}", if count == 1 { one } else { several })
    }
}
