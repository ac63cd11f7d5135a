//! The sizes and qualities of GIFs, against their record and against gifsicle.

use std::process::Command;

#[test]
#[ignore = "needs gifsicle, and Python with NumPy and Pillow"]
fn no_gif_has_got_larger_or_poorer() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/guard.py");
    let output = Command::new("python3").args(["-B", script, env!("CARGO_BIN_EXE_spriteanim")]).output().unwrap();
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&said));
}
