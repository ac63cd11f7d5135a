//! Finds the frames of a PNG or an APNG, passing over their data.

use std::{ops::Range, path::Path, sync::Arc};

use super::{
    contents::{AnimationContents, Disposal, Extract, Subimage},
    cursor::FileCursor,
};
use crate::{
    base::{
        Error, Files, InFile, Result, Size, Time, limits,
        png_chunk::{self, SIGNATURE},
    },
    import::bytes::{Bytes, damaged},
};

/// A chunk's length, its kind, its checksum and a sequence number each take this many bytes.
const FIELD: usize = 4;
/// A longer private chunk is taken for damage.
const LONGEST_EXTRA: usize = 4 << 20;
/// What a delay's denominator of 0 stands for.
const DEFAULT_TICKS_PER_SECOND: u64 = 100;

/// What a PNG says outside its pixels.
pub(crate) struct PngIndex {
    /// How long each frame shows; none for a still picture.
    pub holds: Vec<Time>,
    /// How many times it plays, if it gives a number.
    pub plays: Option<u32>,
    /// The data of the chunk that was asked for, if it is there and sound.
    pub extra: Option<Vec<u8>>,
}

impl PngIndex {
    /// `None` unless the file is a PNG.
    pub fn read(path: &Path, extra: [u8; 4], files: &Files) -> Result<Option<Self>> {
        if !files.starts_with(path, SIGNATURE) {
            return Ok(None);
        }
        Self::of(&mut FileCursor::new(files.open(path)?), extra).map(Some).in_file(path)
    }

    fn of(file: &mut FileCursor, extra_kind: [u8; 4]) -> Result<Self> {
        let mut scan = ChunkScan::start(file)?;
        scan.extra_kind = Some(extra_kind);
        scan.continue_to(b"IEND", file)?;
        let extra = scan.extra.take().and_then(|chunk| chunk.read(file).ok());
        if !scan.is_animated() {
            return Ok(Self { holds: Vec::new(), plays: None, extra });
        }
        let contents = scan.into_contents(file)?;
        Ok(Self { holds: contents.holds().collect(), plays: contents.plays, extra })
    }
}

/// The frames of any PNG. A still one has one.
pub(super) fn contents(file: &mut FileCursor) -> Result<AnimationContents> {
    let mut scan = ChunkScan::start(file)?;
    scan.continue_to(b"IEND", file)?;
    scan.into_contents(file)
}

/// `None` for a PNG that is not animated, of which only the start is read.
pub(super) fn contents_if_animated(file: &mut FileCursor) -> Result<Option<AnimationContents>> {
    let mut scan = ChunkScan::start(file)?;
    scan.continue_to(b"IDAT", file)?;
    if !scan.is_animated() {
        return Ok(None);
    }
    scan.continue_to(b"IEND", file)?;
    scan.into_contents(file).map(Some)
}

/// A chunk whose data has not been read.
#[derive(Clone)]
struct ChunkPlace {
    kind: [u8; 4],
    data: Range<usize>,
}

impl ChunkPlace {
    /// The chunk that begins at byte `start`.
    fn at(start: usize, file: &mut FileCursor) -> Result<Self> {
        let data_start = start + 2 * FIELD;
        let fields = file.read(start..data_start)?;
        let mut fields = Bytes::new(&fields);
        let length = fields.u32_big_endian()?;
        limits::FILE.check(length.into())?;
        Ok(Self { kind: fields.array()?, data: data_start..data_start + length as usize })
    }

    /// Where the next chunk begins.
    fn end(&self) -> usize {
        self.data.end + FIELD
    }

    /// Its data, if that matches its checksum.
    fn read(&self, file: &mut FileCursor) -> Result<Vec<u8>> {
        let mut data = file.read(self.data.start..self.end())?;
        let checksum = data.split_off(self.data.len());
        if checksum != png_chunk::checksum(&self.kind, &[&data]).to_be_bytes() {
            return Err(damaged(format!("the chunk at byte {} fails its checksum", self.data.start - 2 * FIELD)));
        }
        Ok(data)
    }
}

/// One pass over a file's chunks, and what it has found so far.
struct ChunkScan {
    /// The first chunk that has not been taken in.
    next: ChunkPlace,
    size: Size,
    /// The fields of `IHDR` after the size, which every frame shares.
    coding: [u8; 5],
    /// The `PLTE` and `tRNS` chunks, which every frame shares too.
    colors: Vec<ChunkPlace>,
    /// The numbers of frames and of plays that `acTL` gives.
    frame_count: Option<u32>,
    plays: u32,
    /// The data before any control chunk: a still picture, or one for viewers that cannot animate.
    default_image: Vec<ChunkPlace>,
    frames: Vec<ApngFrame>,
    /// The number that the next `fcTL` or `fdAT` must begin with.
    sequence_number: u64,
    /// A private chunk to look out for, and the last one seen.
    extra_kind: Option<[u8; 4]>,
    extra: Option<ChunkPlace>,
}

/// A frame's `fcTL`, and the chunks that hold its data.
struct ApngFrame {
    control: Vec<u8>,
    data: Vec<ChunkPlace>,
}

impl ChunkScan {
    /// Reads the header.
    fn start(file: &mut FileCursor) -> Result<Self> {
        let first = ChunkPlace::at(SIGNATURE.len(), file)?;
        let header = first.read(file)?;
        match &first.kind {
            b"IHDR" => {}
            b"CgBI" => return Err(Error::new("Xcode has rewritten this PNG for iOS alone; use the original image")),
            _ => return Err(damaged("it does not begin with a header")),
        }
        let mut header = Bytes::new(&header);
        Ok(Self {
            size: Size::new(header.u32_big_endian()?, header.u32_big_endian()?),
            coding: header.array()?,
            next: ChunkPlace::at(first.end(), file)?,
            colors: Vec::new(),
            frame_count: None,
            plays: 0,
            default_image: Vec::new(),
            frames: Vec::new(),
            sequence_number: 0,
            extra_kind: None,
            extra: None,
        })
    }

    fn is_animated(&self) -> bool {
        self.frame_count.is_some()
    }

    /// Takes in chunks until the next is of this kind, or the last.
    fn continue_to(&mut self, kind: &[u8; 4], file: &mut FileCursor) -> Result<()> {
        while &self.next.kind != kind && &self.next.kind != b"IEND" {
            let chunk = self.next.clone();
            let end = chunk.end();
            self.take_in(chunk, file)?;
            self.next = ChunkPlace::at(end, file)?;
        }
        if &self.next.kind == b"IEND" && self.is_animated() {
            self.next.read(file)?;
        }
        Ok(())
    }

    fn take_in(&mut self, chunk: ChunkPlace, file: &mut FileCursor) -> Result<()> {
        // An animation must say that it is one before its first data.
        let may_animate = self.is_animated() || self.default_image.is_empty();
        match &chunk.kind {
            b"PLTE" | b"tRNS" => {
                self.colors.retain(|earlier| earlier.kind != chunk.kind);
                self.colors.push(chunk);
                self.colors.sort_by_key(|color| &color.kind != b"PLTE");
            }
            b"acTL" if may_animate => {
                let data = chunk.read(file)?;
                let mut fields = Bytes::new(&data);
                self.frame_count = Some(fields.u32_big_endian()?);
                self.plays = fields.u32_big_endian()?;
            }
            b"fcTL" if may_animate => {
                limits::FRAMES.check(self.frames.len() as u64 + 1)?;
                let control = chunk.read(file)?;
                self.check_sequence(&control)?;
                self.frames.push(ApngFrame { control, data: Vec::new() });
            }
            b"fdAT" if self.is_animated() => {
                let number = chunk.data.start..chunk.data.end.min(chunk.data.start + FIELD);
                self.check_sequence(&file.read(number)?)?;
                if let Some(frame) = self.frames.last_mut() {
                    frame.data.push(chunk);
                }
            }
            b"IDAT" => match self.frames.last_mut() {
                Some(frame) if self.frame_count.is_some() => frame.data.push(chunk),
                _ => self.default_image.push(chunk),
            },
            kind if Some(*kind) == self.extra_kind && chunk.data.len() <= LONGEST_EXTRA => self.extra = Some(chunk),
            _ => {}
        }
        Ok(())
    }

    /// Checks the number that `data` begins with.
    fn check_sequence(&mut self, data: &[u8]) -> Result<()> {
        if u64::from(Bytes::new(data).u32_big_endian()?) != self.sequence_number {
            return Err(damaged("its frames are out of order"));
        }
        self.sequence_number += 1;
        Ok(())
    }

    fn into_contents(self, file: &mut FileCursor) -> Result<AnimationContents> {
        let mut contents = AnimationContents::new("APNG", self.size.width, self.size.height)?;
        let mut color_chunks = Vec::new();
        for chunk in &self.colors {
            png_chunk::push(&mut color_chunks, &chunk.kind, &[&chunk.read(file)?]);
        }
        let header = Arc::new(SharedHeader { coding: self.coding, color_chunks });
        let Some(frame_count) = self.frame_count else {
            contents.push(Subimage::whole(self.size, extract(header, self.size, self.default_image)))?;
            return Ok(contents);
        };
        if frame_count as usize != self.frames.len() {
            return Err(damaged("it does not have the number of frames that its header says"));
        }
        contents.plays = (self.plays > 0).then_some(self.plays);
        for frame in self.frames {
            contents.push(subimage(&contents, frame, header.clone())?)?;
        }
        Ok(contents)
    }
}

/// What every frame takes from the start of the file.
struct SharedHeader {
    /// The fields of `IHDR` after the size.
    coding: [u8; 5],
    /// `PLTE` and `tRNS`, whole.
    color_chunks: Vec<u8>,
}

fn subimage(contents: &AnimationContents, frame: ApngFrame, header: Arc<SharedHeader>) -> Result<Subimage> {
    let mut control = Bytes::new(&frame.control);
    control.skip(FIELD)?;
    let size = [control.u32_big_endian()?, control.u32_big_endian()?];
    let corner = [control.u32_big_endian()?, control.u32_big_endian()?];
    let rect = contents.place(corner, size)?;
    let ticks = control.u16_big_endian()?;
    let ticks_per_second = match control.u16_big_endian()? {
        0 => DEFAULT_TICKS_PER_SECOND,
        given => given.into(),
    };
    let disposal = match control.u8()? {
        0 => Disposal::Keep,
        1 => Disposal::Clear,
        2 => Disposal::Restore,
        _ => return Err(damaged("a frame has an unknown disposal")),
    };
    Ok(Subimage {
        rect,
        delay: Some(Time::new(ticks.into(), ticks_per_second)),
        blends: control.u8()? != 0,
        disposal,
        extract: extract(header, rect.size(), frame.data),
    })
}

fn extract(header: Arc<SharedHeader>, size: Size, chunks: Vec<ChunkPlace>) -> Extract {
    Box::new(move |file| {
        let mut still = SIGNATURE.to_vec();
        png_chunk::push(&mut still, b"IHDR", &[&size.width.to_be_bytes(), &size.height.to_be_bytes(), &header.coding]);
        still.extend(&header.color_chunks);
        for chunk in &chunks {
            let data = chunk.read(file)?;
            let sequence_number = if &chunk.kind == b"fdAT" { FIELD } else { 0 };
            limits::FILE.check(still.len() as u64 + data.len() as u64)?;
            png_chunk::push(&mut still, b"IDAT", &[&data[sequence_number..]]);
        }
        png_chunk::push(&mut still, b"IEND", &[]);
        Ok(still)
    })
}
