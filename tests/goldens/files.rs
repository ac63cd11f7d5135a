//! What is written, deleted and left alone, and goldens that other tools have touched.

use std::io::Cursor;

use image::{AnimationDecoder, codecs::png::PngDecoder};

use crate::{COIN, GULL, Project, strip};

const GOLDEN: &str = "golden/a.png";

/// Rewrites a PNG, with `edit` given each chunk's kind and data and saying whether it stays.
fn edit_chunks(project: &Project, name: &str, mut edit: impl FnMut(&[u8], &mut Vec<u8>) -> bool) {
    let file = project.read(name);
    let mut edited = file[..8].to_vec();
    let mut rest = &file[8..];
    while let Some((length, after)) = rest.split_first_chunk() {
        let length = u32::from_be_bytes(*length) as usize;
        let kind = &after[..4];
        let mut data = after[4..][..length].to_vec();
        if edit(kind, &mut data) {
            let body = [kind, &data].concat();
            edited.extend(
                [&(data.len() as u32).to_be_bytes(), &body[..], &crc32fast::hash(&body).to_be_bytes()].concat(),
            );
        }
        rest = &after[length + 8..];
    }
    project.write(name, edited);
}

pub fn keep_chunks(project: &Project, name: &str, keep: impl Fn(&[u8]) -> bool) {
    edit_chunks(project, name, |kind, _| keep(kind));
}

#[test]
fn a_second_update_touches_no_file_and_a_later_one_only_what_differs() {
    let project = Project::new();
    project.write("a.toml", GULL).write("deep/b.toml", GULL).image("s.png", &strip());
    project.run("test . s.png --cell 4x4 --update", 0).says("3 created");
    let before = project.files();
    project.run("test . s.png --cell 4x4 --update", 0).says("3 passed");
    assert_eq!(project.files(), before);

    let before = project.replace("a.toml", "[0, 3]", "[0, 4]").files();
    project.run("test --cell 4x4", 1);
    assert_eq!(project.files(), before);
    project.run("test --cell 4x4 --update", 0).says("1 updated, 2 passed");
    let touched = project.files().into_iter().filter(|(path, written)| before[path] != *written);
    assert_eq!(touched.map(|(path, _)| path).collect::<Vec<_>>(), [project.path(GOLDEN)]);
}

#[test]
fn an_orphan_fails_until_it_is_pruned_and_other_files_stay() {
    let project = Project::with_golden(GULL);
    project.write("golden/old.png", project.read(GOLDEN)).write("golden/README.md", "ours");
    project.image("web/golden/button.png", &strip());
    project.run("test --update", 1).says("orphan golden/old.png").lacks("button");
    project.run("test a.toml --prune", 0);
    assert!(project.path("golden/old.png").exists());
    project
        .image("golden/sketch.png", &strip())
        .run("test --prune", 1)
        .says("pruned golden/old.png")
        .says("did not write it");
    let left = ["a.toml", "golden/README.md", GOLDEN, "golden/sketch.png", "web/golden/button.png"];
    assert!(project.files().into_keys().eq(left.map(|name| project.path(name))));
}

#[test]
fn shards_test_everything_once_and_prune_only_orphans() {
    let project = Project::new();
    for number in 0..7 {
        project.write(&format!("s{number}.toml"), GULL);
    }
    project.run("test --update", 0);
    project.remove("s2.toml").remove("s5.toml");
    let mut seen = Vec::new();
    for shard in 1..=6 {
        let json = project.run(&format!("test . s0.toml ./ --shard {shard}/6 --prune --json"), 0).json();
        let results = json["results"].as_array().unwrap().iter();
        seen.extend(results.map(|result| format!("{} {}", result["verdict"], result["name"]).replace('"', "")));
    }
    seen.sort();
    let passed = [0, 1, 3, 4, 6].map(|number| format!("passed s{number}.toml"));
    assert_eq!(seen, [&passed[..], &["pruned golden/s2.png".into(), "pruned golden/s5.png".into()]].concat());
    project.run("test", 0).says("5 passed");
    project.run("test --shard 0/4", 2);
}

#[test]
fn a_golden_is_a_standard_apng_and_works_once_recompressed() {
    let project = Project::with_golden(GULL);
    let frames = PngDecoder::new(Cursor::new(project.read(GOLDEN))).unwrap().apng().unwrap().into_frames();
    let frames = frames.collect_frames().unwrap();
    let mut file = Vec::new();
    assert_eq!((frames.len(), frames[7].buffer()[(7, 3)].0), (20, [200, 100, 50, 255]));

    // As an optimiser might: just the square, which is disposed of, in another colour type.
    for dispose in [png::DisposeOp::Background, png::DisposeOp::Previous] {
        let mut encoder = png::Encoder::new(&mut file, 32, 8);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_animated(20, 0).and(encoder.set_frame_delay(2, 60)).and(encoder.set_dispose_op(dispose)).unwrap();
        let mut writer = encoder.write_header().unwrap();
        writer.write_image_data(frames[0].buffer()).unwrap();
        for x in 1..20 {
            writer.set_frame_dimension(2, 2).and(writer.set_frame_position(x, 3)).unwrap();
            writer.write_image_data(&[200, 100, 50, 255].repeat(4)).unwrap();
        }
        writer.finish().unwrap();
        project.write(GOLDEN, std::mem::take(&mut file)).run("test --update", 0).says("1 passed");
    }
    project.replace("a.toml", "[0, 3]", "[0, 4]").run("test", 1).says("20 of 20 frames differ");
}

#[test]
fn a_stripped_golden_still_decides() {
    for fps in ["30", "29.970031"] {
        let project = Project::with_golden(&GULL.replace("fps = 30", &format!("fps = {fps}")));
        keep_chunks(&project, GOLDEN, |kind| !kind.starts_with(b"sp"));
        project.run("test", 0);
        project.replace("a.toml", &format!("fps = {fps}"), "fps = 29.96001").run("test", 1);
    }
}

#[test]
fn a_one_frame_golden_works_as_a_plain_png() {
    let project = Project::with_golden(&format!("size = [32, 1]\nframes = 1\n{COIN}"));
    keep_chunks(&project, GOLDEN, |kind| kind != b"acTL" && kind != b"fcTL");
    project.run("test", 0).lacks("not checked");
    project.replace("a.toml", "frames = 1", "frames = 2").run("test", 1);
    keep_chunks(&project, GOLDEN, |kind| !kind.starts_with(b"sp"));
    project.run("test", 0).says("the duration is not checked");
    project.replace("a.toml", "gold", "red").run("test", 1);
}

#[test]
fn delays_outrank_the_record() {
    let project = Project::with_golden(GULL);
    edit_chunks(&project, GOLDEN, |kind, data| {
        if kind == b"fcTL" {
            data[20..24].copy_from_slice(&[0, 1, 0, 25]);
        }
        true
    });
    project.run("test", 1);
    project.replace("a.toml", "fps = 30", "fps = 25").run("test", 0);
}

#[test]
fn a_damaged_or_unknown_record_is_ignored() {
    let project = Project::with_golden(GULL);
    let mut random = fastrand::Rng::with_seed(1);
    let packed = |text: &str| {
        let mut packer = flate2::write::ZlibEncoder::new(vec![1], flate2::Compression::fast());
        std::io::Write::write_all(&mut packer, text.as_bytes()).and_then(|()| packer.finish()).unwrap()
    };
    let wild = r#"{"every":3,"words":[],"poses":[[[-5,2147483647,-2147483648,-2147483648,9,9,9,9,9,9,9]],[]],"sheets":[],"steps":[]}"#;
    let huge = u64::MAX;
    let made_up = [
        vec![],
        vec![2, 0],
        packed("[[1,0,0]]"),
        packed(&format!("[[{huge},1,9],[1,{huge},2]] {wild}")),
        packed(&format!("[[1,30,20]] {wild}")),
    ];
    let sound = project.write("b.toml", GULL.replace("[0, 3]", "[0, 4]")).read(GOLDEN);
    for trial in 0..12 {
        edit_chunks(project.write(GOLDEN, &sound), GOLDEN, |kind, data| {
            match made_up.get(trial) {
                _ if kind != b"spRd" => {}
                Some(record) => data.clone_from(record),
                None => *random.choice(data).unwrap() ^= 1 << random.u8(..8),
            }
            true
        });
        project.run("test a.toml", 0);
        project.run("diff golden/a.png b.toml", 1).says("20 of 20 frames differ");
    }
}

#[test]
fn a_golden_that_is_no_image_is_an_error_until_updated() {
    let project = Project::with_golden(GULL);
    let sound = project.read(GOLDEN);
    project.write(GOLDEN, "version https://git-lfs.github.com/spec/v1\n").run("test", 2).says("git lfs pull");
    project.write(GOLDEN, &sound[..sound.len() - 60]).run("test", 2).says("cut short");
    project.run("test --update --threads 1", 0);
    assert_eq!(project.read(GOLDEN), sound);
}

#[test]
fn large_frames_are_unpacked_in_order_on_any_number_of_threads() {
    let scene = GULL.replace("[32, 8]", "[400, 200]").replace("[2, 2]", "[300, 150]");
    let project = Project::with_golden(&scene.replace("#c86432", "#c8643280"));
    for threads in [1, 2, 7] {
        project.run(&format!("test --threads {threads}"), 0);
    }
}

#[test]
fn a_flipped_bit_in_the_frames_of_a_golden_never_passes() {
    let project = Project::with_golden(GULL);
    let mut random = fastrand::Rng::with_seed(3);
    let sound = project.read(GOLDEN);
    let first_frame = sound.windows(4).position(|kind| kind == b"fcTL").unwrap();
    let digest = sound.windows(4).position(|kind| kind == b"spDG").unwrap() - 4;
    for _ in 0..200 {
        let mut damaged = sound.clone();
        damaged[random.usize(first_frame..digest)] ^= 1 << random.u8(..8);
        assert!(spriteanim::golden::check(project.write(GOLDEN, damaged).path("a.toml")).is_err());
    }
}

#[test]
fn a_digest_never_vouches_for_pictures_that_were_changed() {
    let project = Project::with_golden(GULL);
    let sound = project.read(GOLDEN);
    assert!(sound.windows(4).any(|kind| kind == b"spDG"));

    // Every chunk stays and has a right checksum, but a colour or a frame's position is another.
    for (edited_kind, byte) in [(b"PLTE", 3), (b"fcTL", 19)] {
        edit_chunks(project.write(GOLDEN, &sound), GOLDEN, |kind, data| {
            let is_first_frame = data.starts_with(&[0; 4]) && kind == b"fcTL";
            if kind == edited_kind && !is_first_frame {
                data[byte] ^= 1;
            }
            true
        });
        project.run("test", 1).says("frames differ");
    }

    // The pictures of another scene, with the digest of this one.
    let mut digest = Vec::new();
    edit_chunks(project.write(GOLDEN, &sound), GOLDEN, |kind, data| {
        if kind == b"spDG" {
            digest.clone_from(data);
        }
        true
    });
    project.replace("a.toml", "[0, 3]", "[0, 4]").run("test --update", 0);
    edit_chunks(&project, GOLDEN, |kind, data| {
        if kind == b"spDG" {
            data.clone_from(&digest);
        }
        true
    });
    project.run("test", 0);
    project.write("a.toml", GULL).run("test", 1);
}

#[test]
fn the_pictures_pass_without_the_digest() {
    let crowd = "[[sprites]]\ncount = 9000\ncolor = 'blue'\nsize = [2, 1]\n\
        position = [{ min = 0, max = 511 }, { min = 0, max = 255 }]\nactions = [{ type = 'move', velocity = [1, 1] }]\n";
    let crowded = format!("size = [512, 260]\nframes = 3\n{crowd}{}", crowd.replace("blue", "red"));
    let soft = GULL.replace("#c86432", "#c8643280");
    for scene in [GULL.into(), format!("zoom = 3{GULL}"), format!("clear = false{soft}"), crowded] {
        let project = Project::with_golden(&scene);
        keep_chunks(&project, GOLDEN, |kind| kind != b"spDG");
        project.run("test", 0);
    }
}
