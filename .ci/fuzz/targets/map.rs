//! Tiled maps and LDtk projects.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let is_ldtk = data.windows(6).any(|key| key == b"\"defs\"");
    spriteanim_fuzz::atlas(if is_ldtk { "input.ldtk" } else { "input.tmx" }, data);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    spriteanim_fuzz::mutate_text(data, size, most, seed)
});
