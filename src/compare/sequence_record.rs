//! What the golden of a sequence keeps that its pictures do not show.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    base::{Size, words},
    sheet::{ColorKey, Sequence, SheetOptions},
};

/// The last value of a sequence's record.
#[derive(Serialize, Deserialize)]
pub(crate) struct SequenceRecord {
    #[serde(flatten)]
    pub ending: Ending,
    pub options: KeptOptions,
}

/// What a sequence does after its first play.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Ending {
    /// `None` is endless.
    pub plays: Option<u32>,
    pub next: Option<String>,
}

impl Ending {
    pub fn of(sequence: &Sequence) -> Self {
        Self { plays: sequence.plays, next: sequence.next.clone() }
    }

    /// The cause of a failure, if this is not what was `expected`.
    pub fn change_from(&self, expected: &Self) -> Option<String> {
        (self != expected).then(|| format!("it now {self}; before, it {expected}"))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.plays {
            Some(plays) => write!(f, "plays {}", words::count(plays as usize, "time"))?,
            None => write!(f, "loops")?,
        }
        match &self.next {
            Some(next) => write!(f, " and leads to {next}"),
            None => Ok(()),
        }
    }
}

/// The options that a sheet was opened with, as a user would type them, so that later runs need not repeat them.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct KeptOptions {
    cell: Option<String>,
    grid: Option<String>,
    margin: Option<String>,
    spacing: Option<String>,
    color_key: Option<String>,
    layers: Vec<String>,
    hide_layers: Vec<String>,
    fps: Option<String>,
    direction: Option<String>,
}

impl KeptOptions {
    pub fn of(options: &SheetOptions) -> Self {
        let text = |size: Option<Size>| size.map(|size| size.to_string());
        let color_key = options.color_key.map(|key| match key {
            ColorKey::Corner => "corner".to_string(),
            ColorKey::Color(color) => color.to_string(),
        });
        let fps = options.fps.map(|rate| {
            let (seconds, frames) = rate.period().fraction();
            format!("{frames}/{seconds}")
        });
        Self {
            cell: text(options.cell),
            grid: text(options.grid),
            margin: text(options.margin),
            spacing: text(options.spacing),
            color_key,
            layers: options.layers.clone(),
            hide_layers: options.hide_layers.clone(),
            fps,
            direction: options.direction.map(|direction| direction.to_string()),
        }
    }

    /// The options that were `given`, with these in place of any that were not.
    pub fn overridden_by(&self, given: &SheetOptions) -> SheetOptions {
        fn parsed<T: std::str::FromStr>(text: &Option<String>) -> Option<T> {
            text.as_ref()?.parse().ok()
        }
        let mut options = given.clone();
        if given.cell.is_none() && given.grid.is_none() {
            options.cell = parsed(&self.cell);
            options.grid = parsed(&self.grid);
            options.margin = given.margin.or(parsed(&self.margin));
            options.spacing = given.spacing.or(parsed(&self.spacing));
        }
        if given.layers.is_empty() && given.hide_layers.is_empty() {
            options.layers.clone_from(&self.layers);
            options.hide_layers.clone_from(&self.hide_layers);
        }
        options.color_key = given.color_key.or(parsed(&self.color_key));
        options.fps = given.fps.or(parsed(&self.fps));
        options.direction = given.direction.or(parsed(&self.direction));
        options
    }
}
