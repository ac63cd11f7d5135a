//! Works out what no file says: the grid of a plain image, and the sequences in numbered names.
//!
//! It reads no files, and knows nothing of lints.

pub(crate) mod cuts;
pub(crate) mod grid;
pub(crate) mod names;
