//! The page, in a real browser.

use std::process::Command;

#[test]
#[ignore = "needs chromium, node and `npm ci` in tests/browser"]
fn the_page_works_in_chromium() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/preview.mjs");
    assert!(Command::new("node").args([script, crate::PROGRAM]).status().expect("node is on PATH").success());
}
