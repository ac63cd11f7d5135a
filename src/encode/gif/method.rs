//! The choices that change only the size of an image, and the search for the best of them.
//!
//! A few sampled frames are searched in full. Every other frame begins with what suited the sample that is most like
//! it, checks that against what it really takes, and searches on for as long as that is cheap.

use super::{
    compress::Compressor,
    gaps::{EdgeCounts, Skips},
    lzw::TableLife,
};

/// How one image is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Method {
    pub skips: Skips,
    /// Stores every eighth row first. A table then learns from the whole picture, which suits scattered sprites.
    pub is_interlaced: bool,
    pub life: TableLife,
    pub parser: ParserKind,
}

/// How an image is cut into strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ParserKind {
    /// Always the longest string.
    Greedy,
    /// A string may end early, so that the next begins with a whole run. That suits zoomed art.
    LookingAhead,
    /// Several bands side by side, which is much quicker where runs are short.
    Bands,
}

/// What is tried on the best method so far, the likeliest gains first.
const VARIATIONS: [fn(Method) -> Method; 12] = [
    |method| match method.parser {
        ParserKind::Bands => Method { parser: ParserKind::Greedy, life: TableLife::UntilPastItsBest, ..method },
        _ => Method { parser: ParserKind::Bands, ..method },
    },
    |method| Method { life: TableLife::UntilFull, ..method },
    |method| Method { skips: Skips::Detailed, ..method },
    // Each pass of an interlaced image has what the last had, so its tables are best kept.
    |method| Method { is_interlaced: !method.is_interlaced, life: TableLife::Longest, ..method },
    |method| Method { skips: Skips::Most, ..method },
    |method| Method { life: TableLife::UntilHalfFull, ..method },
    |method| Method { life: TableLife::UntilPastItsBest, ..method },
    |method| Method { life: TableLife::Longest, ..method },
    |method| Method { parser: ParserKind::LookingAhead, ..method },
    |method| Method { parser: ParserKind::Greedy, ..method },
    |method| Method { skips: Skips::DetailedOrLong, ..method },
    |method| Method { skips: Skips::All, ..method },
];

/// An image that takes this many times its estimate, or as many times less, is not like the sample after all.
const SURPRISE: f64 = 1.25;
/// A method that took up to this many times the best on a sample is as likely to win on another frame.
const CLOSE: f64 = 1.04;
/// Painting every pixel does not win if it has more than this many times the edges that skipping leaves.
const MOST_EXTRA_EDGES: f64 = 2.5;

/// A method, and the bits that an image takes with it, or is expected to.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub method: Method,
    pub bits: f64,
}

/// What each method that was tried made of a sampled frame.
#[derive(Clone)]
pub(super) struct Precedent {
    pub counts: EdgeCounts,
    pub trials: Vec<Trial>,
    pub best: Method,
}

/// How much work may go on methods that are not expected to win. Work is counted in runs parsed, and not in time, so
/// that every machine makes the same file.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub runs: usize,
    /// Besides, this many times the work of the first attempt.
    pub attempts: f64,
}

impl Method {
    pub const PLAIN: Self = Self {
        skips: Skips::Nothing,
        is_interlaced: false,
        life: TableLife::UntilPastItsBest,
        parser: ParserKind::Greedy,
    };

    fn paints_all(self) -> bool {
        self.skips == Skips::Nothing
    }

    /// The count of edges that its size follows.
    pub fn edges(self, counts: EdgeCounts) -> f64 {
        (if self.paints_all() { counts.all } else { counts.outside_gaps }) as f64
    }
}

/// Methods for an image, the most promising first. Without a precedent there is one, whose size is unknown.
fn estimates(image: &Compressor, precedents: &[Precedent]) -> Vec<Trial> {
    let counts = image.counts();
    let unlikeness = |precedent: &&Precedent| {
        let of = |count: fn(EdgeCounts) -> u64| ratio(count(precedent.counts) as f64, count(counts) as f64);
        of(|counts| counts.all) * of(|counts| counts.outside_gaps)
    };
    let Some(nearest) = precedents.iter().min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b))) else {
        return vec![Trial { method: image.first_guess(), bits: 0.0 }];
    };
    let scaled = |&Trial { method, bits }: &Trial| {
        // Where the gaps are settled already, as in a lossy image, the sample's order stands.
        let like = if image.has_gaps() { method } else { nearest.best };
        Trial { method, bits: bits * like.edges(counts) / like.edges(nearest.counts) }
    };
    let mut trials: Vec<Trial> = nearest.trials.iter().map(scaled).collect();
    trials.sort_by(|a, b| a.bits.total_cmp(&b.bits));
    trials
}

/// Leaves the best parse that it finds in `image`.
pub(super) fn search(image: &mut Compressor, precedents: &[Precedent], budget: Budget) {
    let expected = estimates(image, precedents);
    let likeliest = expected[0];
    let bits = image.attempt(likeliest.method);
    let most_work = (image.work() as f64 * (1.0 + budget.attempts)) as usize + budget.runs;

    // Whether to skip gaps at all matters most, so that is checked whatever the budget.
    let is_surprise = ratio(bits, likeliest.bits) > SURPRISE;
    let paints_all = likeliest.method.paints_all();
    let untried = Method { skips: if paints_all { Skips::USUAL } else { Skips::Nothing }, ..likeliest.method };
    let rival = expected.iter().find(|trial| trial.method.paints_all() != paints_all);
    let rival_method = rival.map_or(untried, |rival| rival.method);
    let has_chance = rival_method.edges(image.counts()) <= MOST_EXTRA_EDGES * image.counts().outside_gaps as f64;
    // As far as the two store the same edges, their estimates are off alike.
    let shared_error = (bits - likeliest.bits) * image.counts().outside_gaps as f64 / image.counts().all as f64;
    if has_chance && (is_surprise || rival.is_some_and(|rival| rival.bits + shared_error < bits)) {
        image.attempt(rival_method);
    }

    let is_affordable = |image: &Compressor| image.work() + image.best_work() <= most_work;
    for trial in expected.iter().take_while(|trial| trial.bits < likeliest.bits * CLOSE) {
        if is_affordable(image) {
            image.attempt(trial.method);
        }
    }
    for vary in VARIATIONS {
        if is_affordable(image) {
            image.attempt(vary(image.best_method()));
        }
    }
}

/// How many times as large the larger is.
fn ratio(a: f64, b: f64) -> f64 {
    a.max(b) / a.min(b)
}
