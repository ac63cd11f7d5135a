//! The framing of a PNG chunk.

/// What a file has before its first chunk.
pub(crate) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The checksum that ends a chunk, whose data is `parts` end to end.
pub(crate) fn checksum(kind: &[u8; 4], parts: &[&[u8]]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(kind);
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize()
}

/// Appends a chunk, whose data is `parts` end to end.
pub(crate) fn push(file: &mut Vec<u8>, kind: &[u8; 4], parts: &[&[u8]]) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    file.extend((length as u32).to_be_bytes());
    file.extend(kind);
    for part in parts {
        file.extend_from_slice(part);
    }
    file.extend(checksum(kind, parts).to_be_bytes());
}
