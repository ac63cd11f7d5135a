//! What the golden of a sequence keeps that its pictures do not show.

use serde::{Deserialize, Serialize};

use crate::{
    base::{Size, words},
    sheet::{ColorKey, Sequence, Sheet, SheetOptions},
};

/// The last value of a sequence's record.
#[derive(Serialize, Deserialize)]
pub(crate) struct SequenceRecord {
    #[serde(flatten)]
    pub playback: Playback,
    pub options: KeptOptions,
    /// A checksum of each layer of a map, by which it is recognised if it is renamed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<u32>,
}

/// How a sequence plays in a scene, beyond what one play of it shows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Playback {
    /// `None` is endless.
    pub plays: Option<u32>,
    pub next: Option<String>,
    /// Whether it shows its first step again after the last play, as a ping-pong does. A golden may not say.
    pub returns: Option<bool>,
    /// That of a map's layers, in words. A golden may not say.
    pub parallax: Option<String>,
}

impl Playback {
    pub fn of(sheet: &Sheet, sequence: &Sequence) -> Self {
        let level = sequence.steps.first().and_then(|step| sheet.levels().get(step.cell));
        Self {
            plays: sequence.plays,
            next: sequence.next.clone(),
            returns: Some(sequence.plays.is_some() && sequence.returns()),
            parallax: Some(level.map(|level| level.parallax_text()).unwrap_or_default()),
        }
    }

    /// The causes of a failure, as far as what was `expected` can tell.
    pub fn changes_from(&self, expected: &Self) -> Vec<String> {
        let mut causes = Vec::new();
        if (self.plays, &self.next) != (expected.plays, &expected.next) {
            causes.push(format!("it now {}; before, it {}", self.ending(), expected.ending()));
        } else if expected.returns.is_some() && self.returns != expected.returns {
            let verb = if self.returns == Some(true) { "now goes" } else { "no longer goes" };
            causes.push(format!("it {verb} back to its first step at the end"));
        }
        if let (Some(actual), Some(expected)) = (&self.parallax, &expected.parallax)
            && actual != expected
        {
            let [actual, expected] = [actual, expected].map(|text| if text.is_empty() { "none" } else { text });
            causes.push(format!("its parallax is {actual}; before, it was {expected}"));
        }
        causes
    }

    /// Whether it has something unusual that what was `expected` does not say.
    pub fn has_more_than(&self, expected: &Self) -> bool {
        let has_parallax = self.parallax.as_ref().is_some_and(|text| !text.is_empty());
        (self.returns == Some(true) && expected.returns.is_none()) || (has_parallax && expected.parallax.is_none())
    }

    fn ending(&self) -> String {
        let plays =
            self.plays.map_or("loops".into(), |plays| format!("plays {}", words::count(plays as usize, "time")));
        self.next.as_ref().map_or(plays.clone(), |next| format!("{plays} and leads to {next}"))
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
        if !given.cuts() {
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
