//! Formats that are known but not read.

use crate::Folder;

#[test]
fn an_unread_format_is_named_with_what_to_export() {
    for (file, name, advice) in [
        ("a.piskel", "Piskel", "export"),
        ("a.pxo", "Pixelorama", "export"),
        ("a.PSD", "Photoshop", "export"),
        ("a.kra", "Krita", "export"),
        ("a.skel.bytes", "Spine", "export"),
        ("a.dbbin", "DragonBones", "export"),
        ("a.pvr.ccz", "PVR", "PNG"),
        ("a.anim", "binary Unity", "Force Text"),
    ] {
        let error = Folder::new().write(file, [0, 0, 4, 2]).error(file);
        assert!(error.contains(name) && error.contains(advice) && error.contains(file), "{error}");
    }
}
