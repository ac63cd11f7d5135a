//! Git.

pub(crate) mod command;
pub(crate) mod revision;
