//! What happened among the cells of a sheet, or the frames of an animation.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    Cause,
    art::{self, ArtPair, ColorMap},
};
use crate::{
    base::{Pixmap, Raster, Rect, Rgba, Sides, words},
    compare::{
        pixels::{self, PixelRules},
        sentences::{Noun, SentenceGroups},
    },
};

/// The most pixels of changed pictures that are kept, on each side.
const MOST_KEPT_PIXELS: usize = 16 << 20;
/// Of a picture with more pixels than this, only the part around a small difference is kept.
const LARGE_AREA: usize = 1 << 16;
/// More recolourings than this share one sentence.
const MOST_COLOR_SENTENCES: usize = 3;

/// What the pictures are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PictureKind {
    Cell,
    Frame,
    /// There is only one, which needs no name.
    Still,
}

/// Named pictures, each as it was expected and as it is.
pub(crate) struct PictureSet<'a> {
    kind: PictureKind,
    rules: &'a PixelRules,
    /// In the order in which they were added. A picture is known by its index here.
    names: Vec<String>,
    /// The pictures that match, by the fingerprint of the actual one.
    unchanged: HashMap<u32, Vec<usize>>,
    changed: Vec<ChangedPicture>,
    /// Indices into `changed`, by fingerprints.
    indices: HashMap<Sides<u32>, usize>,
    kept_pixels: usize,
}

/// One change, and all the pictures that have it.
struct ChangedPicture {
    members: Vec<usize>,
    pixels: Sides<Pixmap>,
    /// Where those are in the picture, unless they are all of it.
    part: Option<Rect>,
    /// Of the whole pictures.
    fingerprints: Sides<u32>,
    /// The colours that have been replaced in the expected pixels, to see what else changed.
    recolored: ColorMap,
    /// What is left after that.
    finding: Option<ArtFinding>,
}

/// What accounts for the whole of a difference.
enum ArtFinding {
    /// Nothing differs, once colours have been replaced.
    Matches,
    /// A predicate for [`SentenceGroups`].
    Predicate(String),
    /// With the change at this index.
    Swapped(usize),
    /// It shows what this picture does.
    Repeats(usize),
}

/// The causes that were found, and the names of the changed pictures that they do and do not account for.
#[derive(Default)]
pub(crate) struct ArtCauses {
    pub sentences: Vec<Cause>,
    pub explained: HashSet<String>,
    pub unexplained: Vec<String>,
}

impl<'a> PictureSet<'a> {
    pub fn new(kind: PictureKind, rules: &'a PixelRules) -> Self {
        Self {
            kind,
            rules,
            names: Vec::new(),
            unchanged: HashMap::new(),
            changed: Vec::new(),
            indices: HashMap::new(),
            kept_pixels: 0,
        }
    }

    /// Adds two pictures of one size. If they differ and it has no room for them, it gives `false` and does not.
    pub fn add(&mut self, name: String, pictures: Sides<&Raster>) -> bool {
        let member = self.names.len();
        let size = pictures.actual.size();
        let fingerprints = pictures.map(|picture| self.rules.fingerprint(picture));
        if let Some(&index) = self.indices.get(&fingerprints) {
            self.changed[index].members.push(member);
            self.names.push(name);
            return true;
        }
        let off = self.rules.compare(pictures, size.rect());
        if self.rules.allows(off) {
            self.unchanged.entry(fingerprints.actual).or_default().push(member);
        } else {
            let part = self.part_to_keep(pictures.actual, off.region);
            let kept = part.unwrap_or(size.rect());
            if self.kept_pixels + kept.size().area() > MOST_KEPT_PIXELS {
                return false;
            }
            self.kept_pixels += kept.size().area();
            self.indices.insert(fingerprints, self.changed.len());
            let pixels = pictures.map(|picture| picture.to_pixmap(kept, 1));
            self.changed.push(ChangedPicture {
                members: vec![member],
                pixels,
                part,
                fingerprints,
                recolored: ColorMap::default(),
                finding: None,
            });
        }
        self.names.push(name);
        true
    }

    /// The surroundings of a difference, if it is in a small part of a large picture that has other things in it.
    fn part_to_keep(&self, picture: &Raster, difference: Rect) -> Option<Rect> {
        let whole = picture.size().rect();
        let part = pixels::grown(difference, 1, 1).intersection(whole);
        let is_small = whole.size().area() > LARGE_AREA.max(2 * part.size().area());
        (is_small && self.rules.ignore.is_empty() && !part.contains(picture.content(whole))).then_some(part)
    }

    /// Tries the simplest explanations first, and then each again on top of the colours that are known to have changed.
    pub fn explain(mut self) -> ArtCauses {
        self.find_rearrangements();
        let map = self.find_recolorings();
        if !map.is_empty() {
            self.recolor_the_rest(&map);
            self.find_rearrangements();
        }
        for picture in self.changed.iter_mut().filter(|picture| picture.finding.is_none()) {
            picture.finding = picture.pair(self.rules).strays().map(ArtFinding::Predicate);
        }
        self.causes()
    }

    /// Finds the pictures that are blank, swapped, repeated, moved or mirrored.
    fn find_rearrangements(&mut self) {
        let unexplained = self.changed.iter().enumerate().filter(|(_, picture)| picture.finding.is_none());
        let indices: HashMap<Sides<u32>, usize> =
            unexplained.map(|(index, picture)| (picture.fingerprints, index)).collect();
        for picture in self.changed.iter_mut().filter(|picture| picture.finding.is_none()) {
            let Sides { expected, actual } = picture.fingerprints;
            let distance = |other: &&usize| other.abs_diff(picture.members[0]);
            let original = self.unchanged.get(&actual).and_then(|alike| alike.iter().min_by_key(distance));
            picture.finding = if picture.pair(self.rules).matches() {
                Some(ArtFinding::Matches)
            } else if let Some(&other) = indices.get(&Sides { expected: actual, actual: expected }) {
                Some(ArtFinding::Swapped(other))
            } else if picture.is_blank() {
                Some(ArtFinding::Predicate("{is} blank".into()))
            } else if let Some(&original) = original {
                Some(ArtFinding::Repeats(original))
            } else {
                picture.pair(self.rules).transform().map(ArtFinding::Predicate)
            };
        }
    }

    /// Finds the pictures in which colours were replaced, with at most a few pixels besides. It gives those colours.
    fn find_recolorings(&mut self) -> ColorMap {
        let unexplained: Vec<&mut ChangedPicture> =
            self.changed.iter_mut().filter(|picture| picture.finding.is_none()).collect();
        let guesses: Vec<_> = unexplained.iter().map(|picture| picture.pair(self.rules).recolorings()).collect();
        let mut totals: HashMap<Sides<Rgba>, usize> = HashMap::new();
        for &(colors, count) in guesses.iter().flatten() {
            *totals.entry(colors).or_default() += count;
        }
        let mut proven = ColorMap::default();
        for (picture, guesses) in unexplained.into_iter().zip(guesses) {
            // A single pixel of a colour that is nowhere else is better reported by its position.
            let likely = guesses.into_iter().filter(|(colors, _)| totals[colors] > 1);
            let map: ColorMap = likely.map(|(colors, _)| (colors.expected, colors.actual)).collect();
            if map.is_empty() {
                continue;
            }
            let (expected, _) = art::recolored(&picture.pixels.expected, &map);
            let pictures = Sides { expected: &expected, actual: &picture.pixels.actual };
            let rest = ArtPair { pictures, ..picture.pair(self.rules) };
            picture.finding = if rest.matches() {
                Some(ArtFinding::Matches)
            } else {
                rest.after_recoloring(&picture.pixels.expected).map(ArtFinding::Predicate)
            };
            if picture.finding.is_some() {
                proven.extend(&map);
                picture.recolored = map;
            }
            // Another picture may be a copy of this one.
            if let Some(ArtFinding::Matches) = picture.finding {
                self.unchanged.entry(picture.fingerprints.actual).or_default().extend(&picture.members);
            }
        }
        proven
    }

    /// Replaces colours in each picture that is not yet explained, where the actual one no longer has the old.
    fn recolor_the_rest(&mut self, map: &ColorMap) {
        for picture in self.changed.iter_mut().filter(|picture| picture.finding.is_none()) {
            let (_, kept) = art::recolored(&picture.pixels.actual, map);
            let mut map = map.clone();
            map.retain(|color, _| !kept.contains_key(color));
            let (expected, used) = art::recolored(&picture.pixels.expected, &map);
            picture.fingerprints.expected = self.rules.fingerprint(&Raster::Rgba(expected.clone()));
            picture.pixels.expected = expected;
            picture.recolored = used;
        }
    }

    fn causes(&self) -> ArtCauses {
        let mut causes = ArtCauses::default();
        let mut groups = SentenceGroups::default();
        let mut swaps = Vec::new();
        let mut recolorings: BTreeMap<[[u8; 4]; 2], Vec<usize>> = BTreeMap::new();
        for (index, picture) in self.changed.iter().enumerate() {
            let names = picture.members.iter().map(|&member| &self.names[member]);
            let predicate = match &picture.finding {
                None => {
                    causes.unexplained.extend(names.cloned());
                    continue;
                }
                Some(ArtFinding::Matches) => None,
                Some(ArtFinding::Predicate(predicate)) => Some(predicate.clone()),
                Some(ArtFinding::Repeats(original)) => Some(format!("{{repeats}} {}", self.subject(&[*original]))),
                Some(ArtFinding::Swapped(other)) => {
                    // Only the first of the two reports it.
                    if index < *other {
                        swaps.push(self.swap_text(picture, &self.changed[*other]));
                    }
                    None
                }
            };
            for name in names {
                causes.explained.insert(name.clone());
                if let Some(predicate) = &predicate {
                    groups.add(if self.kind == PictureKind::Still { "" } else { name }, predicate.clone());
                }
            }
            for (from, to) in &picture.recolored {
                recolorings.entry([from.channels(), to.channels()]).or_default().extend(&picture.members);
            }
        }
        causes.sentences = self.recoloring_texts(recolorings);
        causes.sentences.extend(swaps.into_iter().chain(groups.sentences(self.noun())).map(Cause::from));
        causes
    }

    fn noun(&self) -> Noun {
        match self.kind {
            PictureKind::Cell => Noun::CELL,
            PictureKind::Frame => Noun::FRAME,
            PictureKind::Still => Noun::PICTURE,
        }
    }

    /// Such as "cell 4", or "frames 1, 5".
    fn subject(&self, members: &[usize]) -> String {
        let names: Vec<&str> = members.iter().map(|&member| self.names[member].as_str()).collect();
        self.noun().with_names(&names)
    }

    fn swap_text(&self, first: &ChangedPicture, second: &ChangedPicture) -> String {
        match (&first.members[..], &second.members[..]) {
            (&[first], &[second]) => {
                format!("{}{} and {} are swapped", self.noun().plural, self.names[first], self.names[second])
            }
            (first, second) => format!("{} and {} are swapped", self.subject(first), self.subject(second)),
        }
    }

    /// `recolorings` has the pictures in which each colour became another.
    fn recoloring_texts(&self, recolorings: BTreeMap<[[u8; 4]; 2], Vec<usize>>) -> Vec<Cause> {
        let became = |[from, to]: &[[u8; 4]; 2]| format!("{} became {}", Rgba::from(*from), Rgba::from(*to));
        let location = |members: &[usize]| match members {
            _ if self.kind == PictureKind::Still => String::new(),
            [_] => format!(" in {}", self.subject(members)),
            _ => format!(" in {} {}", members.len(), self.noun().plural.trim_end()),
        };
        if recolorings.len() <= MOST_COLOR_SENTENCES {
            return recolorings
                .iter()
                .map(|(colors, members)| Cause { edit: became(colors), place: location(members) })
                .collect();
        }
        let members: HashSet<usize> = recolorings.values().flatten().copied().collect();
        let list = words::list(recolorings.keys().map(became), MOST_COLOR_SENTENCES);
        let place = format!("{}: {list}", location(&Vec::from_iter(members)));
        vec![Cause { edit: format!("{} colours changed", recolorings.len()), place }]
    }
}

impl ChangedPicture {
    fn is_blank(&self) -> bool {
        self.part.is_none() && self.pixels.actual.pixels().iter().all(|&pixel| pixel == Rgba::CLEAR)
    }

    fn pair<'a>(&'a self, rules: &'a PixelRules) -> ArtPair<'a> {
        ArtPair { pictures: self.pixels.as_ref(), part: self.part, rules }
    }
}
