//! Tells the loose frames of an animation from numbered strips, tiles and variants.
//!
//! No file says which they are, so names decide where they can, and sizes and colours decide the rest.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use crate::{
    base::{Files, Size},
    import::{NumberedName, open_still},
    sheet::{Art, Cell, Sheet},
};

/// Words that say outright what a folder holds.
const ANIMATION_WORDS: &str = "anim animated animation";
/// Words for what moves.
const MOTION_WORDS: &str = "appear attack atk blast blink bounce burn cast charge climb crouch dash dead death die \
    dying disappear explode explosion fall flame flap flicker fly frame glow hit hurt idle jump kick landing lava \
    move punch roll rotate run shoot slash sleep slide smoke spawn sparkle spin splash stand swim swing talk throw \
    walk waterfall wave";
/// Words for pictures that are numbered because they come in sets. They outweigh a word for motion: `icon_attack_1`.
const SET_WORDS: &str = "avatar backdrop background bg button card digit face faceset font glyph icon layer level map \
    mask number page portrait screen screenshot sheet slot strip terrain tile tilemap tileset v variant";
/// Words for scenery, which is numbered by variant unless a word for motion follows: `tree_fall_1`.
const SCENERY_WORDS: &str = "barrel block box brick building bush cliff cloud crate decor decoration dirt floor \
    flower grass ground hill house item mountain plant platform prop road rock stone tree wall";
/// A word of this many letters is also known at the end of a longer one, as in `herowalk`.
const LEAST_JOINED_LETTERS: usize = 4;

/// How many pairs of neighbours are decoded.
const SAMPLED_PAIRS: usize = 3;
/// Neighbouring frames have at least this share of their pixels in the same colours.
const LEAST_SHARED_COLOR: f64 = 0.6;
/// Two pictures that look alike are more often variants than frames.
const LEAST_UNNAMED_FRAMES: usize = 3;
/// Opaque images, or images of several sizes, are more often a set than an animation if there are fewer than this.
const LEAST_UNUSUAL_FRAMES: usize = 8;
/// Opaque frames differ from their neighbours in less than this share of their pixels. Tiles differ in more.
const MOST_OPAQUE_CHANGE: f64 = 0.25;
/// The high bits of each channel that tell colours apart.
const COLOR_BITS: usize = 3;
/// An image that is this many squares long, with gaps between them, is a strip even if its grid is in doubt.
const LEAST_STRIP_SQUARES: u32 = 3;

/// The images in one folder whose names differ only in a number at the end.
pub(crate) struct NumberedImages<'a, T> {
    /// The path that opens them as one sheet, such as `art/run_%d.png`.
    pub pattern: PathBuf,
    /// In order of number.
    pub frames: Vec<&'a T>,
    /// What comes before the number.
    prefix: String,
    /// Whether their numbers count up, as those of frames do.
    is_counted: bool,
}

/// The numbered images among these, which may or may not be animations.
pub(crate) fn frame_runs<'a, T: AsRef<Path>>(images: impl Iterator<Item = &'a T>) -> Vec<NumberedImages<'a, T>> {
    let mut groups: BTreeMap<_, Vec<(NumberedName, &T)>> = BTreeMap::new();
    for image in images {
        let path = image.as_ref();
        if let Some(name) = NumberedName::of(path) {
            groups.entry((path.parent(), name.pattern().to_lowercase())).or_default().push((name, image));
        }
    }
    let mut runs = Vec::new();
    for mut group in groups.into_values() {
        group.sort_by_key(|(name, _)| name.number);
        if !repeats_a_number(&group) {
            runs.extend(NumberedImages::new(&group));
            continue;
        }
        // `Run_1.png` and `run_1.png` begin two runs.
        group.sort_by_key(|(name, _)| name.pattern());
        let spellings = group.chunk_by(|a, b| a.0.pattern() == b.0.pattern());
        runs.extend(spellings.filter_map(NumberedImages::new));
    }
    runs
}

fn repeats_a_number<T>(sorted: &[(NumberedName, T)]) -> bool {
    sorted.windows(2).any(|pair| pair[0].0.number == pair[1].0.number)
}

impl<'a, T: AsRef<Path>> NumberedImages<'a, T> {
    fn new(sorted: &[(NumberedName, &'a T)]) -> Option<Self> {
        let (first, image) = sorted.first()?;
        let (last, _) = sorted.last()?;
        // Some exporters count in twos. Sparser numbers, as in `icon16` and `icon32`, are not a count.
        let is_dense = last.number - first.number <= 2 * (sorted.len() as u64 - 1);
        Some(Self {
            pattern: image.as_ref().with_file_name(first.pattern()),
            frames: sorted.iter().map(|&(_, image)| image).collect(),
            prefix: first.prefix.into(),
            is_counted: sorted.len() > 1 && is_dense && !repeats_a_number(sorted),
        })
    }

    /// Whether something holds of at least half of its frames.
    pub fn is_mostly(&self, holds: impl Fn(&&T) -> bool) -> bool {
        2 * self.frames.iter().filter(|frame| holds(frame)).count() >= self.frames.len()
    }

    /// Whether they are the frames of one animation. It decodes a few, and reads all only if those say so.
    pub fn is_animation(&self, files: &Files) -> bool {
        let by_name = if self.is_counted { self.verdict_of_names(files) } else { Some(false) };
        if by_name == Some(false) {
            return false;
        }
        let files = files.for_another_load();
        let is_named = by_name == Some(true);
        if !(is_named || self.samples_look_alike(&files)) || self.are_strips(&files) {
            return false;
        }
        let sizes: Option<Vec<Size>> =
            (0..self.frames.len()).map(|place| Some(self.open(place, &files)?.size)).collect();
        sizes.is_some_and(|sizes| is_named || sizes.windows(2).all(|pair| self.may_follow(pair[0], pair[1])))
    }

    fn open(&self, place: usize, files: &Files) -> Option<Cell> {
        open_still(self.frames[place].as_ref(), files)
    }

    fn is_long(&self) -> bool {
        self.frames.len() >= LEAST_UNUSUAL_FRAMES
    }

    /// Trimmed frames grow and shrink a little at a time: here, by up to a quarter.
    fn may_follow(&self, a: Size, b: Size) -> bool {
        let is_near = |a: u32, b: u32| 4 * a.abs_diff(b) <= a.max(b);
        a == b || (self.is_long() && is_near(a.width, b.width) && is_near(a.height, b.height))
    }

    /// Whether a few pairs of neighbours are as alike as the frames of an animation.
    fn samples_look_alike(&self, files: &Files) -> bool {
        if self.frames.len() < LEAST_UNNAMED_FRAMES {
            return false;
        }
        let are_alike = |place: usize| {
            let [first, second] = [self.open(place, files)?, self.open(place + 1, files)?];
            self.may_follow(first.size, second.size).then_some(())?;
            let [before, after] = [first.art().ok()?, second.art().ok()?];
            Some(if is_opaque(before, first.size) && is_opaque(after, second.size) {
                self.is_long() && changed_share(before, after) < MOST_OPAQUE_CHANGE
            } else {
                shared_color(before, after) >= LEAST_SHARED_COLOR
            })
        };
        let pairs = self.frames.len() - 1;
        let verdicts: Option<Vec<bool>> = (0..pairs).step_by(pairs.div_ceil(SAMPLED_PAIRS)).map(are_alike).collect();
        verdicts.is_some_and(|verdicts| 2 * verdicts.iter().filter(|&&is_alike| is_alike).count() > verdicts.len())
    }

    /// Whether their names, or else their folder's, say that they are an animation or that they are not.
    fn verdict_of_names(&self, files: &Files) -> Option<bool> {
        let folder = files.identity(self.pattern.parent()?);
        let folder = words_in(&folder.file_name().unwrap_or_default().to_string_lossy());
        let own = words_in(&self.prefix);
        // Tools that cut up a strip call its frames `tile000` and so on.
        if own == ["tile"] && has_any(&folder, MOTION_WORDS) {
            return Some(true);
        }
        let is_animation_folder = has_any(&folder, ANIMATION_WORDS);
        verdict_of_words(&own).or(is_animation_folder.then_some(true)).or_else(|| verdict_of_words(&folder))
    }

    /// One frame may look like a grid by chance, as when a blast has flown apart, so most of a sample must.
    fn are_strips(&self, files: &Files) -> bool {
        let mut places = vec![0, self.frames.len() / 2, self.frames.len() - 1];
        places.dedup();
        let sample: Vec<_> = places.into_iter().filter_map(|place| Some((place, self.open(place, files)?))).collect();
        let is_strip = |(place, cell): &&(usize, Cell)| {
            is_row_of_squares(cell) || Sheet::is_surely_a_grid(self.frames[*place].as_ref(), &files.for_another_load())
        };
        let strips = sample.iter().filter(is_strip).count();
        // Strips differ in length, where frames seldom do.
        let differ_in_size = sample.windows(2).any(|pair| pair[0].1.size != pair[1].1.size);
        2 * strips > sample.len() || (differ_in_size && 2 * strips == sample.len())
    }
}

/// Whether the words of one name speak of an animation, or of something else.
fn verdict_of_words(words: &[String]) -> Option<bool> {
    if has_any(words, SET_WORDS) {
        return Some(false);
    }
    for word in words.chunks(1).rev() {
        if has_any(word, MOTION_WORDS) || has_any(word, ANIMATION_WORDS) {
            return Some(true);
        }
        if has_any(word, SCENERY_WORDS) {
            return Some(false);
        }
    }
    None
}

/// The words of a name in lower case: `hero`, `walk` and `left` for `HeroWalk_left`.
fn words_in(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if !letter.is_alphabetic() || (letter.is_uppercase() && follows_lower_case) {
            spaced.push(' ');
        }
        if letter.is_alphabetic() {
            spaced.extend(letter.to_lowercase());
        }
        follows_lower_case = letter.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn has_any(words: &[String], known: &str) -> bool {
    words.iter().any(|word| known.split(' ').any(|known| is_form_of(word, known)))
}

/// `runs`, `running` and `sliding` are forms of `run` and `slide`.
fn is_form_of(word: &str, known: &str) -> bool {
    if let Some(root) = word.strip_suffix("ing") {
        let doubled = root.strip_prefix(known).is_some_and(|rest| rest.len() <= 1 && known.ends_with(rest));
        if doubled || known.strip_suffix('e') == Some(root) {
            return true;
        }
    }
    let singular = word.strip_suffix('s').unwrap_or(word);
    word == known || singular == known || (known.len() >= LEAST_JOINED_LETTERS && word.ends_with(known))
}

/// Whether it is several squares long, and has nearly as many separate drawings.
fn is_row_of_squares(cell: &Cell) -> bool {
    let Size { width, height } = cell.size;
    let squares = width / height;
    if squares < LEAST_STRIP_SQUARES || !width.is_multiple_of(height) {
        return false;
    }
    let Ok(art) = cell.art() else { return false };
    let size = art.pixels().size();
    let is_drawn = |x: u32| (0..size.height).any(|y| art.pixels()[(x, y)].a > 0);
    let columns: Vec<bool> = (0..size.width).map(is_drawn).collect();
    let drawings = columns.chunk_by(|a, b| a == b).filter(|band| band[0]).count();
    2 * drawings > squares as usize
}

fn is_opaque(art: &Art, size: Size) -> bool {
    art.rect() == size.rect() && art.pixels().pixels().iter().all(|pixel| pixel.a == u8::MAX)
}

fn changed_share(before: &Art, after: &Art) -> f64 {
    let before = before.pixels().pixels();
    let changed = before.iter().zip(after.pixels().pixels()).filter(|(old, new)| old != new).count();
    changed as f64 / before.len() as f64
}

/// The overlap of two histograms of colour, from 0 to 1.
fn shared_color(before: &Art, after: &Art) -> f64 {
    color_shares(before).into_iter().zip(color_shares(after)).map(|(old, new)| old.min(new)).sum()
}

/// The share of the visible pixels that each coarse colour has.
fn color_shares(art: &Art) -> Vec<f64> {
    let mut counts = vec![0_u32; 1 << (3 * COLOR_BITS)];
    for pixel in art.pixels().pixels().iter().filter(|pixel| pixel.a > 0) {
        let [red, green, blue] = [pixel.r, pixel.g, pixel.b].map(|level| usize::from(level) >> (8 - COLOR_BITS));
        counts[(red << (2 * COLOR_BITS)) | (green << COLOR_BITS) | blue] += 1;
    }
    let total = counts.iter().sum::<u32>().max(1);
    counts.into_iter().map(|count| f64::from(count) / f64::from(total)).collect()
}
