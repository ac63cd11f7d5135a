//! What a caller may choose about how outputs are written.

use std::{num::NonZeroU16, str::FromStr};

use crate::base::{ByteSize, NonExhaustive};

/// How outputs are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// How many times an animated file plays in all; `None` is endless.
    pub plays: Option<NonZeroU16>,
    /// Stores identical neighbouring frames separately, where they would be merged into one longer frame.
    pub keep_duplicates: bool,
    /// Dithers a GIF that has too many colours to be exact.
    pub dither: bool,
    /// Below 100, a GIF takes fewer colours and leaves out small changes, where that makes it smaller. A
    /// video is compressed harder.
    pub quality: Option<Quality>,
    /// The most that each output may take. An animated file or a video gives up what it must to fit; any other
    /// format fails.
    pub max_size: Option<ByteSize>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// A quality from 1 to 100, which loses nothing that the format can keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quality(u8);

impl Quality {
    /// `None` unless it is from 1 to 100.
    pub fn new(quality: u8) -> Option<Self> {
        (1..=100).contains(&quality).then_some(Self(quality))
    }

    /// The number.
    pub fn get(self) -> u8 {
        self.0
    }
}

impl FromStr for Quality {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().ok().and_then(Self::new).ok_or_else(|| "expected a whole number from 1 to 100".into())
    }
}
