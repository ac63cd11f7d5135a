//! Files of sheet keys.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| spriteanim_fuzz::atlas("input.sheet.toml", data));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    spriteanim_fuzz::mutate_text(data, size, most, seed)
});
