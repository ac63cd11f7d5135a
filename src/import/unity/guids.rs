//! Finds the asset that has a GUID.

use std::path::{Path, PathBuf};

use crate::{
    base::{Files, file_names::folder_of},
    import::{Format, ids::IdScheme, text, walk::IndexWalk},
};

/// A GUID is on the second line of its `.meta`.
const HEADER_BYTES: usize = 256;

const GUIDS: IdScheme = IdScheme { name: "guid", hides_its_folder: is_in_ignored_folder, declared_in: declared_guid };
pub(super) const WALK: IndexWalk =
    IndexWalk { is_breadth_first: false, skipped_names: &[], hides_its_folder: is_in_ignored_folder };

/// The folders that may hold what a clip uses.
pub(super) struct AssetFolders {
    pub folders: Vec<PathBuf>,
    /// Whether they are those of a whole project, so that an asset which is not there is missing in Unity too.
    pub is_project: bool,
}

impl AssetFolders {
    pub fn around(clip: &Path, files: &Files) -> Self {
        let folder = files.identity(folder_of(clip));
        let has_meta = |folder: &Path| files.length(&folder.with_added_extension("meta")).is_some();
        for ancestor in folder.ancestors() {
            // A folder inside the project may have either name too, but it then has a `.meta`.
            let is_top = (ancestor.ends_with("Assets") || ancestor.ends_with("Packages")) && !has_meta(ancestor);
            if is_top && files.is_folder(&ancestor.with_file_name("Assets")) {
                let folders = vec![ancestor.with_file_name("Assets"), ancestor.with_file_name("Packages")];
                return Self { folders, is_project: true };
            }
        }
        // In a package, or in folders copied from a project, all but the top folder have a `.meta`.
        let top = folder.ancestors().find(|ancestor| !has_meta(ancestor)).unwrap_or(&folder);
        Self { folders: vec![top.into()], is_project: false }
    }

    pub fn find(&self, guid: &str, files: &Files) -> Option<PathBuf> {
        let guid = guid.to_ascii_lowercase();
        self.folders.iter().find_map(|folder| GUIDS.find(&guid, folder, files))
    }
}

/// Unity does not import a folder whose name ends in `~`.
fn is_in_ignored_folder(entry: &Path) -> bool {
    entry.parent().is_some_and(|folder| folder.as_os_str().as_encoded_bytes().ends_with(b"~"))
}

pub(super) fn declared_guid(path: &Path, files: &Files) -> Option<(String, PathBuf)> {
    if !Format::UnityMeta.matches(path) {
        return None;
    }
    let start = text::start(path, HEADER_BYTES, files)?;
    let guid = start.split(['\r', '\n']).find_map(|line| line.strip_prefix("guid:"))?;
    Some((guid.trim().to_ascii_lowercase(), path.with_extension("")))
}
