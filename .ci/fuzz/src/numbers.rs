//! Swaps whole numbers in a text for awkward ones, which changing bytes at random seldom does.

use libfuzzer_sys::fuzzer_mutate;

const AWKWARD: &str = "0 1 -1 2 3 0.5 -0.5 0.01 0.001 0.000000001 1e-300 255 1000 16384 -16384 65536 999999 999999937 \
                       1000000000 -1000000000 2147483647 -2147483648 4294967295 18446744073709551615 1e308 -1e308";

/// A mutator for `fuzz_mutator!`. Half of the time it leaves the work to libFuzzer.
pub fn mutate_text(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if random.bool() {
        return fuzzer_mutate(data, size, most);
    }
    let mut text = data[..size].to_vec();
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || b"-.e".contains(byte);
    let awkward: Vec<&str> = AWKWARD.split(' ').collect();
    for _ in 0..random.usize(1..=4) {
        let starts = (1..text.len()).filter(|&at| text[at].is_ascii_digit() && !is_numeric(&text[at - 1]));
        let Some(start) = random.choice(starts.collect::<Vec<_>>()) else { break };
        let end = start + text[start..].iter().take_while(|byte| is_numeric(byte)).count();
        text.splice(start..end, awkward[random.usize(..awkward.len())].bytes());
    }
    text.truncate(most.min(data.len()));
    data[..text.len()].copy_from_slice(&text);
    text.len()
}
