//! Reads the fields of a binary file, never past its end.

use std::ops::Range;

use crate::base::{Diagnostic, Error, Result};

/// What is left to read of one part of a file.
#[derive(Clone)]
pub(crate) struct Bytes<'a> {
    file: &'a [u8],
    rest: Range<usize>,
}

impl<'a> Bytes<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, rest: 0..file.len() }
    }

    /// Where the unread bytes lie in the file.
    pub fn range(&self) -> Range<usize> {
        self.rest.clone()
    }

    /// The unread bytes.
    pub fn rest(&self) -> &'a [u8] {
        &self.file[self.range()]
    }

    /// Splits off the next `length` bytes.
    pub fn part(&mut self, length: usize) -> Result<Self> {
        if length > self.rest.len() {
            return Err(damaged(format!("it is cut short at byte {}", self.rest.end)));
        }
        self.rest.start += length;
        Ok(Self { file: self.file, rest: self.rest.start - length..self.rest.start })
    }

    pub fn skip(&mut self, length: usize) -> Result<()> {
        self.part(length).map(drop)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let part = self.part(N)?.rest();
        Ok(std::array::from_fn(|index| part[index]))
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_le_bytes)
    }

    pub fn u24(&mut self) -> Result<u32> {
        self.array().map(|[low, middle, high]| u32::from_le_bytes([low, middle, high, 0]))
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn u16_big_endian(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32_big_endian(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }
}

/// The error for a file that breaks the rules of its format.
#[track_caller]
pub(crate) fn damaged(why: impl std::fmt::Display) -> Error {
    Diagnostic::new(format!("this file is damaged: {why}")).with_hint("save or export it again").into()
}
