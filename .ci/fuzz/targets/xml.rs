//! XML atlases and property lists.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let is_plist = data.starts_with(b"bplist") || data.windows(6).any(|tag| tag == b"<plist");
    spriteanim_fuzz::atlas(if is_plist { "input.plist" } else { "input.xml" }, data);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    spriteanim_fuzz::mutate_text(data, size, most, seed)
});
