//! Sheets that are read from somewhere other than the disk.

use std::path::Path;

use spriteanim::{Files, MemoryFiles, Sheet, SheetOptions};

use crate::{
    packer::{FORMATS, animation},
    pictures,
};

#[test]
fn every_format_opens_from_memory() {
    for format in FORMATS {
        let (folder, text) = format.folder("HERO.png");
        let mut memory = MemoryFiles::new();
        memory.insert("game/hero.png", folder.read("hero.png"));
        memory.insert(Path::new("game").join(format.file()), text);
        let files = Files::from_source(memory);
        let open = |path: &Path| Sheet::open(path, &SheetOptions::default(), &files);

        let sheet = open(&Path::new("./other/../game").join(format.file())).unwrap();
        assert!(pictures(&sheet) == animation(), "{format:?}");
        assert_eq!(open("game".as_ref()).unwrap().cells().len(), 1);
        assert_eq!(open("game/h*.png".as_ref()).unwrap().cells().len(), 1);
        assert!(open("game/hiro.png".as_ref()).unwrap_err().to_string().contains("did you mean `hero.png`?"));
    }
}
