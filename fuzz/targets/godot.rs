//! Godot resources and scenes.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| spriteanim_fuzz::atlas("input.tres", data));
