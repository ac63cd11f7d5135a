//! Unity's clips, and the `.meta` files of its images.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = if data.starts_with(b"%YAML") { "input.anim" } else { "sliced.png.meta" };
    spriteanim_fuzz::atlas(name, data);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    spriteanim_fuzz::mutate_text(data, size, most, seed)
});
