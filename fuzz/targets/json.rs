//! JSON atlases.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| spriteanim_fuzz::atlas("input.json", data));
