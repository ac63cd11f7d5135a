//! A digest by which an APNG is known to show some frames, without decoding it.
//!
//! It is one 128-bit hash of two things: the frames that the file was made from, and every byte of the file before the
//! digest. So it matches only while the file is as it was written, and the frames are as they were then. A digest that
//! does not match says nothing: the pictures may still be the same.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::Path,
    sync::{Arc, Mutex},
};

use xxhash_rust::xxh3::Xxh3Default;

use super::{
    AFTER_SIGNATURE,
    animation::{self, ExtraChunk},
    signature_chunk_start,
};
use crate::{
    base::{InFile, Raster, Rect, Result, Time, lock, png_chunk},
    encode::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer},
    output::{Target, signature},
};

/// Ancillary, private, and unsafe to copy, so that an editor drops it. It comes just before the signature's chunk.
const CHUNK: &[u8; 4] = b"spDG";
/// A chunk has a length and a name before its data, and a checksum after.
const CHUNK_BYTES: usize = 4 + 4 + size_of::<u128>() + 4;
const READ_BUFFER_BYTES: usize = 64 << 10;

/// The writers of an APNG that has a digest. They must be given their frames together.
pub(crate) fn apng_with_digest(
    target: &Target,
    setup: &Setup,
    extra_chunks: Vec<ExtraChunk>,
) -> Result<Vec<Box<dyn Writer>>> {
    let hasher = FrameHasher::new(setup);
    let frames = hasher.clone();
    let last_chunk =
        move |written: &Path| File::open(written).and_then(|file| frames.digest_chunk(file)).in_file(written);
    let apng = animation::open(target, setup, extra_chunks, Some(Box::new(last_chunk)))?;
    Ok(vec![apng, Box::new(hasher)])
}

/// A file that has a digest where we write one.
pub(crate) struct DigestedFile {
    /// The bytes before the digest's chunk.
    covered: io::Take<File>,
    chunk: Vec<u8>,
}

impl DigestedFile {
    /// `None` if the file has no digest, or cannot be read.
    pub fn open(path: &Path) -> Option<Self> {
        let signature_start = signature_chunk_start();
        let tail_length = CHUNK_BYTES + signature_start.len() + signature::LENGTH + AFTER_SIGNATURE;
        let mut file = File::open(path).ok()?;
        let covered_length = file.seek(SeekFrom::End(-(tail_length as i64))).ok()?;
        let mut tail = vec![0; tail_length];
        file.read_exact(&mut tail).ok()?;
        file.rewind().ok()?;

        // What follows the digest is not hashed, so it must leave no room for a chunk that changes the pictures.
        let (chunk, rest) = tail.split_at(CHUNK_BYTES);
        let is_as_written = chunk[4..].starts_with(CHUNK) && rest.starts_with(&signature_start);
        is_as_written.then(|| Self { covered: file.take(covered_length), chunk: chunk.to_vec() })
    }

    /// Whether the file is unchanged, and was made from the frames that `frames` has been given.
    pub fn was_made_from(self, frames: &FrameHasher) -> bool {
        frames.digest_chunk(self.covered).is_ok_and(|chunk| chunk == self.chunk)
    }
}

/// Takes the frames of a render, and hashes what they show and when. Clones share one hash.
///
/// Of each frame after the first it hashes only the smallest rectangle around what changed.
#[derive(Clone)]
pub(crate) struct FrameHasher(Arc<Mutex<Xxh3Default>>);

impl FrameHasher {
    pub fn new(setup: &Setup) -> Self {
        let colors = setup.palette.as_ref().map_or(&[][..], |palette| palette.colors());
        let mut hash = Xxh3Default::new();
        hash_time(&mut hash, setup.timeline.duration());
        hash.update(&setup.zoom.to_le_bytes());
        hash.update(&(colors.len() as u32).to_le_bytes());
        hash.update(bytemuck::cast_slice(colors));
        Self(Arc::new(Mutex::new(hash)))
    }

    /// The chunk for these frames, in a file that has the bytes of `file` before it.
    fn digest_chunk(&self, file: impl Read) -> io::Result<Vec<u8>> {
        let mut hash = Xxh3Default::new();
        hash.update(&lock(&self.0).digest128().to_le_bytes());
        io::copy(&mut BufReader::with_capacity(READ_BUFFER_BYTES, file), &mut hash)?;
        let mut chunk = Vec::new();
        png_chunk::push(&mut chunk, CHUNK, &[&hash.digest128().to_be_bytes()]);
        Ok(chunk)
    }
}

impl Encoder for FrameHasher {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        0
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let changed = frame.previous.map_or(frame.picture.size().rect(), |(_, change)| change.rect);
        if changed.is_empty() {
            return Ok(Box::new(|| Ok(())));
        }
        let mut hash = Xxh3Default::new();
        hash_time(&mut hash, frame.slot.start);
        hash_pixels(&mut hash, frame.picture, changed);
        let frame_hash = hash.digest128();
        Ok(Box::new(move || {
            lock(&self.0).update(&frame_hash.to_le_bytes());
            Ok(())
        }))
    }
}

impl Writer for FrameHasher {
    fn finish(self: Box<Self>) -> Result<Finished> {
        Ok(Finished { files: Vec::new(), frames: 0, bytes: 0, exact: true, losses: Vec::new() })
    }
}

fn hash_time(hash: &mut Xxh3Default, time: Time) {
    let (numerator, denominator) = time.fraction();
    hash.update(&numerator.to_le_bytes());
    hash.update(&denominator.to_le_bytes());
}

fn hash_pixels(hash: &mut Xxh3Default, picture: &Raster, rect: Rect) {
    for edge in [rect.left, rect.top, rect.right, rect.bottom] {
        hash.update(&edge.to_le_bytes());
    }
    for y in rect.rows() {
        match picture {
            Raster::Indexed(indices, _) => hash.update(&indices.row(y)[rect.columns()]),
            Raster::Rgba(pixels) => hash.update(bytemuck::cast_slice(&pixels.row(y)[rect.columns()])),
        }
    }
}
