//! Lets frames be asked for in any order, though each is built on the one before.

use super::decoder::FrameDecoder;
use crate::base::{Error, Result};

/// Decodes the next frame, given the one before it.
type DecodeNext<F> = fn(&mut FrameDecoder, Option<&F>) -> Result<F>;

/// The frames of an animation, each kept as an `F`.
pub(super) struct FrameCache<F> {
    decoder: FrameDecoder,
    decode_next: DecodeNext<F>,
    /// The first frames.
    frames: Vec<F>,
    /// What stopped the decoder. It stands for every later frame.
    error: Option<Error>,
}

impl<F> FrameCache<F> {
    pub fn new(decoder: FrameDecoder, decode_next: DecodeNext<F>) -> Self {
        Self { decoder, decode_next, frames: Vec::new(), error: None }
    }

    /// A frame, after decoding any before it that have not been.
    pub fn frame(&mut self, number: usize) -> Result<&mut F> {
        while self.frames.len() <= number {
            if let Some(error) = &self.error {
                return Err(error.clone());
            }
            match (self.decode_next)(&mut self.decoder, self.frames.last()) {
                Ok(frame) => self.frames.push(frame),
                Err(error) => self.error = Some(error),
            }
        }
        Ok(&mut self.frames[number])
    }
}
