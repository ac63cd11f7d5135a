//! Compares two animations, and says in words what changed.
//!
//! A comparison opens two `source`s, lines them up in time (`comparison`), compares their `pixels`, and looks for
//! `causes`. A `run` gathers the outcomes of many.

mod causes;
pub(crate) mod cells;
pub(crate) mod comparison;
pub(crate) mod diff;
pub(crate) mod mismatch;
pub(crate) mod outcome;
pub(crate) mod pixels;
pub(crate) mod reader;
pub(crate) mod record;
pub(crate) mod renames;
pub(crate) mod run;
mod sentences;
pub(crate) mod sequence_record;
pub(crate) mod snapshot;
pub(crate) mod source;
pub(crate) mod timing;
pub(crate) mod untested;
