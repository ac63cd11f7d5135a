//! Aseprite files.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| spriteanim_fuzz::sheet("input.aseprite", data));
