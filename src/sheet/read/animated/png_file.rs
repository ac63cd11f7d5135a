//! Reads a PNG or an APNG from its file a chunk at a time.

use std::{
    io::{self, BufReader, Read},
    ops::Range,
    path::Path,
};

use super::{
    Outline, Patch,
    apng::{self, Shared},
    hold,
};
use crate::{
    base::{
        Files, InFile, ReadSeek, Result, Size, Time, limits,
        png_chunk::{self, SIGNATURE},
    },
    sheet::read::bytes::{Bytes, damaged},
};

/// The bytes of the number that begins `fcTL` and `fdAT`.
const SEQUENCE_NUMBER: usize = 4;
/// A longer private chunk is taken for damage.
const LONGEST_EXTRA: u32 = 4 << 20;

/// A file that has been read up to the data of a chunk.
struct Chunks {
    file: BufReader<Box<dyn ReadSeek>>,
    kind: [u8; 4],
    length: u32,
}

impl Chunks {
    fn open(path: &Path, files: &Files) -> Result<Self> {
        let mut chunks = Self { file: BufReader::new(files.open(path)?), kind: [0; 4], length: 0 };
        chunks.pass(SIGNATURE.len() as i64)?;
        Ok(chunks)
    }

    fn array(&mut self) -> Result<[u8; 4]> {
        let mut bytes = [0; 4];
        match self.file.read_exact(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(damaged("it is cut short")),
            read => Ok(read.map(|()| bytes)?),
        }
    }

    /// Passes over so many bytes, to the next chunk.
    fn pass(&mut self, bytes: i64) -> Result<()> {
        self.file.seek_relative(bytes)?;
        (self.length, self.kind) = (u32::from_be_bytes(self.array()?), self.array()?);
        Ok(())
    }

    fn skip(&mut self) -> Result<()> {
        self.pass(i64::from(self.length) + 4)
    }

    /// Appends the data to `out`, and goes to the next chunk. It gives whether the checksum matched.
    fn read_unchecked(&mut self, out: &mut Vec<u8>) -> Result<bool> {
        let start = out.len();
        limits::FILE.check(start as u64 + u64::from(self.length))?;
        out.reserve(self.length.min(LONGEST_EXTRA) as usize);
        self.file.by_ref().take(self.length.into()).read_to_end(out)?;
        let is_sound = png_chunk::checksum(&self.kind, &[&out[start..]]).to_be_bytes() == self.array()?;
        self.pass(0).map(|()| is_sound)
    }

    fn read(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.read_unchecked(out)? { Ok(()) } else { Err(damaged("a chunk fails its checksum")) }
    }

    fn data(&mut self) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        self.read(&mut data).map(|()| data)
    }
}

/// What a PNG says outside its pixels.
#[derive(Default)]
pub(crate) struct PngIndex {
    /// How long each frame shows; none for a still picture.
    pub holds: Vec<Time>,
    /// The data of the chunk that was asked for, if it is there and sound.
    pub extra: Option<Vec<u8>>,
}

impl PngIndex {
    /// `None` unless the file is a PNG.
    pub fn read(path: &Path, extra: [u8; 4], files: &Files) -> Result<Option<Self>> {
        files.starts_with(path, SIGNATURE).then(|| Self::scan(path, extra, files).in_file(path)).transpose()
    }

    fn scan(path: &Path, extra: [u8; 4], files: &Files) -> Result<Self> {
        let (mut chunks, mut index, mut promised) = (Chunks::open(path, files)?, Self::default(), None);
        while &chunks.kind != b"IEND" {
            match &chunks.kind {
                b"acTL" => promised = Some(Bytes::new(&chunks.data()?).u32_big_endian()? as usize),
                b"fcTL" if promised.is_some() => {
                    limits::FRAMES.check(index.holds.len() as u64 + 1)?;
                    let control = chunks.data()?;
                    let mut delay = Bytes::new(control.get(20..).unwrap_or_default());
                    index.holds.push(hold(apng::delay(delay.u16_big_endian()?, delay.u16_big_endian()?)));
                }
                kind if *kind == extra && chunks.length <= LONGEST_EXTRA => {
                    let mut data = Vec::new();
                    index.extra = chunks.read_unchecked(&mut data)?.then_some(data);
                }
                _ => chunks.skip()?,
            }
        }
        if promised.is_some_and(|frames| frames != index.holds.len()) {
            return Err(apng::miscounted());
        }
        Ok(index)
    }
}

/// The frames of a file, still packed.
pub(super) struct PngPatches {
    chunks: Chunks,
    outline: Outline,
    /// The signature, and the chunks that `shared` points to.
    head: Vec<u8>,
    shared: Shared,
    /// The control chunk of the next frame, if there is one.
    control: Option<Vec<u8>>,
}

impl PngPatches {
    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let mut chunks = Chunks::open(path, files)?;
        let (outline, mut shared) = apng::header(&{ chunks.kind }, Bytes::new(&chunks.data()?))?;
        let (mut head, mut is_animated) = (SIGNATURE.to_vec(), false);
        let mut first_control = None;
        while !matches!(&chunks.kind, b"IDAT" | b"IEND") {
            let (kind, start) = (chunks.kind, head.len());
            is_animated |= &kind == b"acTL";
            match &kind {
                b"PLTE" | b"tRNS" => {
                    png_chunk::push(&mut head, &kind, &[&chunks.data()?]);
                    *if &kind == b"PLTE" { &mut shared.palette } else { &mut shared.transparency } = start..head.len();
                }
                b"fcTL" => first_control = Some(chunks.data()?),
                _ => chunks.skip()?,
            }
        }
        let mut patches = Self { chunks, outline, head, shared, control: first_control };
        if !is_animated {
            let Size { width, height } = patches.size();
            patches.control = Some([0, width, height, 0, 0, 0, 0].map(u32::to_be_bytes).concat());
        } else if patches.control.is_none() {
            // This picture is only for viewers that cannot animate.
            patches.read_data()?;
        }
        Ok(patches)
    }

    pub fn size(&self) -> Size {
        self.outline.size
    }

    /// The next patch, and the bytes to give its `still`.
    pub fn next(&mut self) -> Result<Option<(Patch, Vec<u8>)>> {
        let Some(control) = self.control.take() else { return Ok(None) };
        let (file, parts) = self.read_data()?;
        let control = Bytes::new(control.get(SEQUENCE_NUMBER..).unwrap_or_default());
        Ok(Some((apng::patch(&self.outline, control, parts, self.shared.clone())?, file)))
    }

    /// The head followed by one frame's data, and where that lies. It also reads the next frame's control chunk.
    fn read_data(&mut self) -> Result<(Vec<u8>, Vec<Range<usize>>)> {
        let (mut file, mut parts) = (self.head.clone(), Vec::new());
        while self.control.is_none() && &self.chunks.kind != b"IEND" {
            match &self.chunks.kind {
                b"fcTL" => self.control = Some(self.chunks.data()?),
                kind @ (b"IDAT" | b"fdAT") => {
                    let start = file.len() + if kind == b"fdAT" { SEQUENCE_NUMBER } else { 0 };
                    self.chunks.read(&mut file)?;
                    parts.push(start.min(file.len())..file.len());
                }
                _ => self.chunks.skip()?,
            }
        }
        Ok((file, parts))
    }
}
