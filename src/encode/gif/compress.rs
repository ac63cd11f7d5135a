//! Compresses one image's indices by any method, and keeps the smallest result.

use fearless_simd::Level;

use super::{
    bands::BandParser,
    colors::IN_ORDER,
    gaps::{EdgeCounts, PixelBits, Skips, make_transparent},
    indices::Indices,
    interlacing::{LEAST_INTERLACED_ROWS, may_be_misread},
    lzw::{Parse, TableLife},
    method::{Method, ParserKind, Precedent, Trial},
    pack::pack,
    runs::{MarkedPixels, RowOrder, RunFinder},
    table::{RunParser, StringTable},
};
use crate::base::Size;

/// Parsing in bands is credited with this for each run's worth of time that it saves: 2% if it halves the time.
const BITS_WORTH_A_RUN: f64 = 0.2;
/// Two choices of gaps that differ in one of this many edges are not both tried.
const EDGES_PER_NEGLIGIBLE: usize = 100;
/// Finding the runs among this many pixels takes as long as parsing one run.
const PIXELS_PER_RUN_OF_WORK: usize = 256;

/// Kept between frames, to save allocating it.
#[derive(Default)]
pub(super) struct CompressorBuffers {
    bits: PixelBits,
    skipped: Vec<u64>,
    runs: RunFinder,
    /// The indices with their gaps made transparent, and then in stored order.
    pixels: [Vec<u8>; 2],
    table: Option<Box<StringTable>>,
    bands: Option<BandParser>,
    latest: Parse,
    best: Parse,
}

/// The pixels of an image, before the zoom.
#[derive(Clone, Copy)]
pub(super) struct IndexedImage<'a> {
    pub indices: &'a Indices,
    /// The palette entry of each index.
    pub entries: &'a [u8],
    pub size: Size,
    pub zoom: u32,
}

pub(super) struct Compressor<'a> {
    image: IndexedImage<'a>,
    buffers: &'a mut CompressorBuffers,
    level: Level,
    /// The gaps that the buffers have marked, and how many edges those alter.
    marked: Option<(Skips, usize)>,
    /// Whether they also have the runs that those gaps leave.
    has_runs: bool,
    attempts: Vec<Attempt>,
    /// The position among those of the one with the fewest bits.
    best: usize,
}

struct Attempt {
    method: Method,
    /// How many edges its gaps alter. Each choice of gaps includes those before it, so this says how far two differ.
    altered: usize,
    bits: f64,
    /// The runs that were parsed, as a measure of time that is the same on every machine.
    work: usize,
    sufficient_life: Option<TableLife>,
}

impl<'a> Compressor<'a> {
    pub fn new(image: IndexedImage<'a>, buffers: &'a mut CompressorBuffers, level: Level) -> Self {
        buffers.bits.find(image.indices, level);
        Self { image, buffers, level, marked: None, has_runs: false, attempts: Vec::new(), best: 0 }
    }

    pub fn counts(&self) -> EdgeCounts {
        self.buffers.bits.counts
    }

    /// Whether any pixels may be either painted or skipped.
    pub fn has_gaps(&self) -> bool {
        !self.image.indices.changes.is_empty()
    }

    /// Of all the attempts.
    pub fn work(&self) -> usize {
        self.attempts.iter().map(|attempt| attempt.work).sum()
    }

    /// Of the best attempt, which another like it would also take.
    pub fn best_work(&self) -> usize {
        self.attempts[self.best].work
    }

    pub fn best_method(&self) -> Method {
        self.attempts[self.best].method
    }

    /// The method to begin with if no other frame has been tried.
    pub fn first_guess(&self) -> Method {
        /// Skipping seldom pays unless painting has this many times its edges.
        const EXTRA_EDGES_FOR_SKIPPING: f64 = 1.15;
        let EdgeCounts { all, outside_gaps } = self.counts();
        let skips_pay = all as f64 > EXTRA_EDGES_FOR_SKIPPING * outside_gaps as f64;
        let method = Method { skips: if skips_pay { Skips::USUAL } else { Skips::Nothing }, ..Method::PLAIN };
        let parser = match self.image.zoom {
            1 if BandParser::is_quicker(self.image.size.area(), self.runs(method) / 2) => ParserKind::Bands,
            1 => ParserKind::Greedy,
            _ => ParserKind::LookingAhead,
        };
        Method { parser, ..method }
    }

    pub fn precedent(&self) -> Precedent {
        let trials = self.attempts.iter().map(|&Attempt { method, bits, .. }| Trial { method, bits }).collect();
        Precedent { counts: self.counts(), trials, best: self.best_method() }
    }

    /// Parses the image, unless an earlier attempt came to the same, and says how many bits it takes.
    pub fn attempt(&mut self, method: Method) -> f64 {
        let method = self.applicable(method);
        let altered = self.mark_skipped(method.skips);
        let negligible = self.counts().outside_gaps as usize / EDGES_PER_NEGLIGIBLE;
        let is_same = |earlier: &&Attempt| {
            let cuts_alike =
                method.life == earlier.method.life || earlier.sufficient_life.is_some_and(|life| life <= method.life);
            cuts_alike
                && earlier.altered.abs_diff(altered) <= negligible
                && Method { life: method.life, skips: method.skips, ..earlier.method } == method
        };
        if let Some(earlier) = self.attempts.iter().find(is_same) {
            return earlier.bits;
        }
        let pixels = self.image.size.times(self.image.zoom).area();
        let (work, saved_work) = match method.parser {
            ParserKind::Bands => {
                (self.parse_bands(method), self.runs(method).saturating_sub(pixels / BandParser::PIXELS_PER_RUN))
            }
            ParserKind::Greedy | ParserKind::LookingAhead => (self.parse_runs(method), 0),
        };
        let bits = self.buffers.latest.bits() as f64 - saved_work as f64 * BITS_WORTH_A_RUN;
        let sufficient_life = self.buffers.latest.sufficient_life();
        if self.attempts.get(self.best).is_none_or(|best| bits < best.bits) {
            let width = self.image.size.width * self.image.zoom;
            if method.is_interlaced && may_be_misread(&self.buffers.latest, width as usize) {
                return self.attempt(Method { is_interlaced: false, ..method });
            }
            self.best = self.attempts.len();
            std::mem::swap(&mut self.buffers.best, &mut self.buffers.latest);
        }
        self.attempts.push(Attempt {
            method,
            altered,
            bits,
            work: work + pixels / PIXELS_PER_RUN_OF_WORK,
            sufficient_life,
        });
        bits
    }

    /// The best attempt as image data, and whether it is interlaced.
    pub fn finish(self) -> (Vec<u8>, bool) {
        (pack(&self.buffers.best, self.level), self.attempts[self.best].method.is_interlaced)
    }

    /// Says how many edges that alters.
    fn mark_skipped(&mut self, skips: Skips) -> usize {
        if let Some((_, count)) = self.marked.filter(|&(marked, _)| marked == skips) {
            return count;
        }
        let count = self.buffers.bits.mark_skipped(skips, &mut self.buffers.skipped, self.level);
        self.marked = Some((skips, count));
        self.has_runs = false;
        count
    }

    /// The method without the choices that this image has no use for.
    fn applicable(&self, mut method: Method) -> Method {
        let IndexedImage { size, zoom, .. } = self.image;
        if !self.has_gaps() {
            method.skips = Skips::Nothing;
        }
        method.is_interlaced &= size.height * zoom >= LEAST_INTERLACED_ROWS;
        if method.parser == ParserKind::Bands && !BandParser::is_quicker(size.times(zoom).area(), self.runs(method)) {
            method.parser = ParserKind::Greedy;
        }
        method
    }

    /// About how many a method stores.
    fn runs(&self, method: Method) -> usize {
        method.edges(self.counts()) as usize * self.image.zoom as usize
    }

    fn order(&self, method: Method) -> RowOrder {
        let IndexedImage { size, zoom, .. } = self.image;
        RowOrder { width: size.width as usize, height: size.height as usize, zoom, is_interlaced: method.is_interlaced }
    }

    /// Says how many runs there were.
    fn parse_runs(&mut self, method: Method) -> usize {
        let order = self.order(method);
        let CompressorBuffers { bits, skipped, runs, table, latest, .. } = self.buffers;
        if !self.has_runs {
            let pixels = MarkedPixels { indices: &self.image.indices.all, edges: &bits.edges, skipped };
            runs.find(pixels, self.image.entries, order, self.level);
            self.has_runs = true;
        }
        latest.reset(&IN_ORDER[..=usize::from(runs.highest_entry)]);
        let runs = runs.in_order(order);
        let table = table.get_or_insert_with(bytemuck::zeroed_box);
        latest.fill(&mut RunParser::new(table, runs, method.parser == ParserKind::LookingAhead), method.life);
        runs.len()
    }

    /// Says how many runs would have taken as long.
    fn parse_bands(&mut self, method: Method) -> usize {
        let order = self.order(method);
        let CompressorBuffers { skipped, pixels: [skipping, stored], bands, latest, .. } = self.buffers;
        let pixels = order.apply(make_transparent(&self.image.indices.all, skipped, skipping, self.level), stored);
        latest.reset(self.image.entries);
        bands.get_or_insert_default().parse(pixels, method.life, latest, self.level);
        latest.narrow();
        pixels.len() / BandParser::PIXELS_PER_RUN
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Compresses random runs, checks what the `gif` crate reads, and says whether the image was interlaced.
    fn round_trip(method: Method, size: Size, colors: usize, longest_run: usize, random: &mut fastrand::Rng) -> bool {
        let run = || vec![random.usize(..colors) as u8; random.usize(1..longest_run)];
        let all = std::iter::repeat_with(run).flatten().take(size.area()).collect();
        let indices = Indices { all, changes: Vec::new() };
        let image = IndexedImage { indices: &indices, entries: &IN_ORDER[..colors], size, zoom: 1 };
        let mut buffers = CompressorBuffers::default();
        let mut compressor = Compressor::new(image, &mut buffers, Level::new());
        compressor.attempt(method);
        let (data, interlaced) = compressor.finish();

        let [width, height] = [size.width as u16, size.height as u16];
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[0; 768]).unwrap();
        let frame = gif::Frame { width, height, interlaced, buffer: data.into(), ..gif::Frame::default() };
        encoder.write_lzw_pre_encoded_frame(&frame).unwrap();
        let file = encoder.into_inner().unwrap();
        let mut decoder = gif::Decoder::new(&file[..]).unwrap();
        let decoded = decoder.read_next_frame().unwrap().unwrap();
        assert!(*decoded.buffer == indices.all, "{method:?}, {size}, {colors} colours, runs under {longest_run}");
        interlaced
    }

    #[test]
    fn another_decoder_reads_back_every_method_and_code_size() {
        let mut random = fastrand::Rng::with_seed(2);
        let lives = [TableLife::UntilHalfFull, TableLife::UntilFull, TableLife::UntilPastItsBest, TableLife::Longest];
        let parsers = [ParserKind::Greedy, ParserKind::LookingAhead, ParserKind::Bands];
        for (life, parser) in lives.into_iter().flat_map(|life| parsers.map(|parser| (life, parser))) {
            for (colors, longest_run) in [(2, 2), (5, 400), (17, 6), (64, 2), (65, 6), (256, 2), (256, 400)] {
                let size = Size::new(random.u32(1..500), random.u32(16..300));
                let method = Method { skips: Skips::Nothing, is_interlaced: random.bool(), life, parser };
                round_trip(method, size, colors, longest_run, &mut random);
            }
        }
    }

    #[test]
    fn the_gif_crate_reads_back_narrow_interlaced_images() {
        let mut random = fastrand::Rng::with_seed(7);
        let method = Method { is_interlaced: true, ..Method::PLAIN };
        let stays_interlaced = |_: &usize| {
            let size = Size::new(random.u32(1..80), random.u32(16..60));
            round_trip(method, size, random.usize(2..70), 2 << random.u32(..8), &mut random)
        };
        let count = (0..3000).filter(stays_interlaced).count();
        assert!((500..2500).contains(&count), "{count}");
    }
}
