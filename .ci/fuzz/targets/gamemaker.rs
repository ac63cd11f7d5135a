//! GameMaker's sprites.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = if data.starts_with(b"<") { "input.sprite.gmx" } else { "input.yy" };
    spriteanim_fuzz::atlas(name, data);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    spriteanim_fuzz::mutate_text(data, size, most, seed)
});
