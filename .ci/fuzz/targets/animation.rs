//! GIF, APNG and WebP files, as sheets and as goldens.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| spriteanim_fuzz::animation(data));
