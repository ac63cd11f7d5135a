//! Files that are not quite right, and that their own engines open.

use image::RgbaImage;
use serde_json::json;

use crate::{
    Folder, names,
    packer::{FORMATS, Format, animation},
    pictures, sequences,
    whole_frames::drawing,
};

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 99\n";

#[test]
fn anything_may_come_before_the_xml_declaration() {
    for format in
        FORMATS.into_iter().filter(|format| format.file().ends_with("xml") || format.file().ends_with("plist"))
    {
        let (folder, text) = format.folder("hero.png");
        for lead in ["<!-- packed -- today -->\n<?xml version='1.0'?>", "\n\n  <?xml version='1.0'?>"] {
            let sheet = folder.write(format.file(), format!("{lead}{text}")).open(format.file()).unwrap();
            assert!(pictures(&sheet) == animation(), "{format:?}");
        }
    }
}

#[test]
fn a_raw_sign_in_an_xml_name_stands_for_itself() {
    let written = ["<0000", "a>b", "R&D &amp; &#233;;&", "&nbsp;"];
    let frames = written.map(|name| format!("<SubTexture name=\"{name}\" x='0' y='0' width='1' height='1'/>"));
    let folder = Folder::new();
    folder.image("a.png", &drawing("r")).write("a.xml", format!("<TextureAtlas>{}</TextureAtlas>", frames.concat()));
    assert_eq!(names(&folder.open("a.xml").unwrap()), ["<0000", "a>b", "R&D & é;&", "&nbsp;"]);

    let (folder, text) = Format::Cocos(2).folder("hero.png");
    let sheet = folder.write("hero.plist", text.replace("run_", "R&D &lt;<![CDATA[&lt;]]>_")).open("hero.plist");
    assert_eq!(sequences(&sheet.unwrap()), ["R&D <&lt;: 0 1 2"]);
}

#[test]
fn a_flag_may_be_spelt_as_scripts_write_it() {
    for (format, clean, spellings) in [
        (Format::Cocos(2), "<true/>", ["<True/>", "<string>True</string>", "<string>YES</string>"]),
        (Format::Cocos(3), "<true/>", ["<TRUE/>", "<string>true</string>", "<integer>1</integer>"]),
        (Format::Hash, "true", ["\"True\"", "\"yes\"", "1"]),
        (Format::Sparrow, "true", ["True", "YES", "1"]),
    ] {
        let (folder, text) = format.folder("hero.png");
        assert!(text.contains(clean));
        for spelling in spellings {
            let sheet = folder.write(format.file(), text.replace(clean, spelling)).open(format.file()).unwrap();
            assert!(pictures(&sheet) == animation(), "{format:?} {spelling}");
        }
    }
    let (folder, text) = Format::Cocos(2).folder("hero.png");
    let error = folder.write("hero.plist", text.replace("<true/>", "<string>left</string>")).error("hero.plist");
    assert!(error.contains("`rotated` must be true or false, not `left`"), "{error}");
}

#[test]
fn an_image_may_be_inside_its_atlas() {
    let image = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAYAAAACCAYAAAB7Xa1eAAAAG0lEQVR4nGP8z8Dwn4GBgYHxPwMEQBlMDDg\
                 AAKY5BAKoP29ZAAAAAElFTkSuQmCC";
    let frames = [0, 2, 4].map(|x| json!({ "frame": { "x": x, "y": 0, "w": 2, "h": 1 } }));
    let text = json!({ "frames": frames, "meta": { "image": image } }).to_string();
    let sheet = Folder::new().write("a.json", &text).open("a.json").unwrap();
    assert!(pictures(&sheet) == ["rr", "gg", "bb"].map(drawing) && sheet.notes().is_empty());
    assert!(Folder::new().write("a.json", text.replace("iVBOR", "i*BOR")).error("a.json").contains("not valid base64"));
}

#[cfg(feature = "binary-plist")]
#[test]
fn a_binary_plist_reads_as_its_xml_does() {
    let binary = |xml: &str| {
        let mut bytes = Vec::new();
        plist::Value::from_reader_xml(xml.as_bytes()).unwrap().to_writer_binary(&mut bytes).unwrap();
        bytes
    };
    for format in (0..=3).map(Format::Cocos) {
        let (page, text) = format.pack("hero.png", true, format.can_rotate());
        let sheet = Folder::new().image("hero.png", &page).write("a.plist", binary(&text)).open("a.plist").unwrap();
        assert!(pictures(&sheet) == animation(), "{format:?}");
    }
    let (folder, text) = Format::Cocos(3).folder("hero.png");
    let error = folder.write("a.plist", binary(&text.replace("spriteSize", "size"))).error("a.plist");
    assert!(error.contains("frame `run_0.png`: it has no `spriteSize`") && error.contains("a.plist"), "{error}");
    assert!(folder.write("a.plist", &binary(&text)[..99]).error("a.plist").contains("damaged"));
}

#[test]
fn a_libgdx_index_may_have_any_number_of_digits() {
    let regions = [10001, 9999, 10000, 250000].map(|index| format!("run\nindex:{index}\nbounds:0,0,1,1\n"));
    let folder = Folder::new();
    let sheet =
        folder.image("a.png", &drawing("r")).write("a.atlas", format!("a.png\n{}", regions.concat())).open("a.atlas");
    let sheet = sheet.unwrap();
    assert_eq!(names(&sheet), ["run_9999", "run_10000", "run_10001", "run_250000"]);
    assert_eq!(sequences(&sheet), ["run: 0 1 2 3"]);
}

#[test]
fn a_packers_scale_is_noted() {
    let folder = Folder::new();
    folder.image("a.png", &drawing("r")).write("a.atlas", "a.png\nscale:0.5\nrun\nbounds:0,0,1,1");
    let frame = "<SubTexture x='0' y='0' width='1' height='1'/>";
    folder.write("a.xml", format!("<TextureAtlas imagePath='a.png' scale='0.5'>{frame}</TextureAtlas>"));
    for name in ["a.atlas", "a.xml"] {
        assert!(matches!(folder.open(name).unwrap().notes(), [only] if only.contains("scale 0.5")), "{name}");
    }
}

#[test]
fn a_strip_may_be_longer_than_a_canvas() {
    let strip = RgbaImage::from_fn(18_000, 2, |x, _| [(x / 300) as u8, 0, 0, 255].into());
    let folder = Folder::new();
    folder.image("a.png", &strip).write("a.sheet.toml", "file = 'a.png'\ncell = [300, 2]");
    let cells = pictures(&folder.open("a.sheet.toml").unwrap());
    assert!(cells.iter().map(|cell| cell[(299, 1)][0]).eq(0..60));
    let atlas = folder.write("a.atlas", "a.png\nlast\nbounds:17700,0,300,2").open("a.atlas").unwrap();
    assert!(pictures(&atlas) == cells[59..]);
}

#[test]
fn a_git_lfs_pointer_is_named_as_such() {
    let pointers = |folder: &Folder, name| {
        let error = folder.open(name).unwrap_err();
        assert!(error.diagnostics().iter().all(|each| each.message().contains("Git LFS pointer")), "{error}");
        let file_name = |each: &spriteanim::Diagnostic| each.path().unwrap().file_name().unwrap().display().to_string();
        error.diagnostics().iter().map(file_name).collect::<Vec<_>>()
    };
    for format in FORMATS {
        let (folder, _) = format.folder("hero.png");
        assert_eq!(pointers(folder.write("hero.png", LFS_POINTER), format.file()), ["hero.png"]);
        assert_eq!(pointers(folder.write(format.file(), LFS_POINTER), format.file()), [format.file()]);
    }
    let folder = Folder::new();
    for name in ["a.aseprite", "a.gif", "a.tga", "run/1.png", "run/2.png"] {
        assert_eq!(pointers(folder.write(name, LFS_POINTER), name).len(), 1);
    }
    assert_eq!(pointers(&folder, "run"), ["1.png", "2.png"]);
}
