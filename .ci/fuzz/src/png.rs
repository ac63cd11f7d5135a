//! Gets mutated PNGs past their checksums, which would otherwise stop nearly all of them.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Corrects each chunk's CRC, and packs a golden's record if it is plain text. Other files pass unchanged.
pub fn mended(file: &[u8]) -> Vec<u8> {
    let Some(mut rest) = file.strip_prefix(SIGNATURE) else { return file.to_vec() };
    let mut mended = SIGNATURE.to_vec();
    while let Some((length, after)) = rest.split_first_chunk()
        && let Some((chunk, after)) = after.split_at_checked(u32::from_be_bytes(*length) as usize + 8)
    {
        let (kind, data) = chunk[..chunk.len() - 4].split_at(4);
        let data = if kind == b"spRd" && data.starts_with(b"[") { record(data) } else { data.to_vec() };
        let body = [kind, &data].concat();
        mended.extend([&(data.len() as u32).to_be_bytes(), &body[..], &crc32fast::hash(&body).to_be_bytes()].concat());
        rest = after;
    }
    mended.extend(rest);
    mended
}

fn record(text: &[u8]) -> Vec<u8> {
    let mut packer = ZlibEncoder::new(vec![1], Compression::none());
    packer.write_all(text).unwrap();
    packer.finish().unwrap()
}
