//! `diff` of scenes, animations, screenshots and trees.

use crate::{COIN, GULL, Project, strip};

/// A scene that stands still for a while, so that files merge some of its frames.
fn pausing() -> Project {
    let project = Project::new();
    project.write("a.toml", GULL.replace("[1, 0] }", "[1, 0], delay = '6f' }"));
    project.run("render a.toml -o shots/ -o a.gif -o a.png", 0);
    project
}

#[test]
fn a_folder_is_compared_with_merged_frames_counted_in_full() {
    let project = pausing();
    let commands =
        ["a.toml", "a.gif", "a.png"].map(|other| [format!("diff {other} shots"), format!("diff shots/*.png {other}")]);
    for command in commands.as_flattened() {
        project.run(command, 0);
    }
    project.paint("shots/0003.png", (20, 1), [0, 0, 0, 255]);
    for command in commands.as_flattened() {
        project.run(command, 1).says("first at frame 3; 1 of 20");
    }
    project
        .remove("shots/0003.png")
        .run("diff a.toml shots", 1)
        .says("it has 19 frames, not 20")
        .says("one tick early");
    project.run("diff a.png shots", 1);
}

#[test]
fn animations_are_compared_over_time() {
    let project = pausing();
    project.run("render a.toml -o kept.png --keep-duplicates", 0);
    project.run("diff a.png kept.png", 0);
    project.run("diff a.toml a.png", 0);
    project.run("diff a.toml a.gif", 1).says("same frames").says("GIF and WebP round their delays");
    project.replace("a.toml", "fps = 30", "fps = 25").run("render a.toml -o a.gif", 0);
    project.run("diff a.toml a.gif", 0);
    project.run("diff a.toml nothing.gif", 2).says("cannot read");
}

#[test]
fn offset_range_and_ignore_line_up_screenshots() {
    let project = Project::new();
    project.write("a.toml", GULL).write("engine.toml", format!("{}{COIN}", GULL.replace("[0, 3]", "[-2, 3]")));
    project.run("render engine.toml -o shots/", 0);
    project.run("diff a.toml shots --offset 2", 1).says("1x1 at 30,0");
    project.run("diff a.toml shots --ignore 30,0,1,1", 1).says("same frames, 2 ticks late");
    for arguments in [
        "a.toml shots --offset 2",
        "shots a.toml --offset -2",
        "a.toml engine.toml --offset 2",
        "a.toml shots --offset 2 --range 5-9",
    ] {
        project.run(&format!("diff {arguments} --ignore 30,0,1,1"), 0);
    }
    project.paint("shots/0009.png", (0, 0), [9; 4]);
    project.run("diff a.toml shots --offset 2 --ignore 30,0,1,1 --range 5-9", 1).says("first at frame 7; 1 of 5");
    project.run("diff a.toml shots --offset 2 --ignore 30,0,1,1 --range 8-12", 0);
    project.run("diff a.toml shots --offset 2 --ignore 30,0,1,1 --range 8-19", 1).says("it has 10 frames, not 12");
    project.run("diff a.toml shots --offset 20", 2).says("leaves no frames");
    project.run("diff a.toml shots --range 30", 2).says("there is no frame 30");
}

#[test]
fn a_folder_may_hold_just_the_range() {
    let project = Project::new();
    project.write("a.toml", GULL).run("render a.toml -o part/ --range 10-14", 0);
    project.run("diff a.toml part --range 10-14", 0);
    project.run("diff part a.toml --range 10-14", 0);
    project.run("diff a.toml part --range 11-15", 1);
}

#[test]
fn pictures_are_sheets_when_options_cut_them() {
    let project = Project::new();
    project.image("a.png", &strip()).image("b.png", &strip()).paint("b.png", (9, 2), [1; 4]);
    project.run("diff a.png b.png", 1).says("1x1 at 9,2");
    project.run("diff a.png b.png --cell 4x4", 1).says("cell 2 has 1 stray pixel at 1,2");
    project.run("render a.png --cell 4x4 -o a.gif -o frames/", 0);
    project.run("diff a.png a.gif --cell 4x4", 0);
    project.run("diff a.png frames --cell 4x4", 0);
}

#[test]
fn trees_are_compared_path_by_path() {
    let project = Project::new();
    for name in ["old/a.toml", "old/deep/b.toml", "new/a.toml", "new/deep/b.toml"] {
        project.write(name, GULL);
    }
    project.run("diff ./old new/ --recursive", 0).says("2 passed");
    project.replace("new/deep/b.toml", "[0, 3]", "[0, 2]").write("old/c.toml", GULL).write("new/d.toml", GULL);
    let printed = project.run("diff old new --recursive", 1);
    printed
        .says("changed new/deep/b.toml")
        .says("1 px further up")
        .says("missing old/c.toml")
        .says("missing new/d.toml");
    project.write("new/a.toml", "[").run("diff old new --recursive", 2).says("1 error, 1 changed, 2 missing");
}

/// Only what changed is compared, so this checks the result against every pixel of every frame.
#[test]
fn bad_frames_agree_with_a_plain_comparison() {
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(7);
    for trial in 0..10 {
        let mut sprite = || {
            let (x, y, speed, start, end) =
                (random.u8(..40), random.u8(..20), random.i8(-2..3), random.u8(..8), random.u8(8..14));
            let actions = format!(
                "{{ type = 'move', velocity = [{speed}, 0], delay = '{start}f' }}, {{ type = 'remove', delay = '{end}f' }}"
            );
            format!(
                "[[sprites]]\ncolor = '#f0{x:02}00{}'\nsize = [3, 3]\nposition = [{x}, {y}]\nactions = [{actions}]\n",
                ["ff", "80"][trial % 2]
            )
        };
        let shared = format!("size = [44, 24]\nframes = 16\nzoom = {}\n{}{}", 1 + trial % 3, sprite(), sprite());
        project.write("a.toml", shared.clone() + &sprite()).run("test a.toml --update", 0);
        project.run("render a.toml -o old.rgba", 0);
        project.write("a.toml", shared + &sprite()).run("render a.toml -o new.rgba", 0);
        let old = project.read("old.rgba");
        let new = project.read("new.rgba");
        let allowed = 5 * (trial % 3);
        let off = |(old, new): (&[u8], &[u8])| old.chunks(4).zip(new.chunks(4)).filter(|(old, new)| old != new).count();
        let counts: Vec<usize> = old.chunks(old.len() / 16).zip(new.chunks(new.len() / 16)).map(off).collect();
        let json = project.run(&format!("test a.toml --json --max-pixels {allowed}"), 1).json();
        let mismatch = &json["results"][0]["mismatch"];
        assert_eq!(mismatch["bad_frames"], counts.iter().filter(|&&count| count > allowed).count());
        assert_eq!(mismatch["most_pixels"], *counts.iter().max().unwrap());
    }
}

#[test]
fn every_kind_of_png_equals_what_another_decoder_makes_of_it() {
    use png::{BitDepth::*, ColorType::*};
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(5);
    let kinds = [
        (Indexed, Two),
        (Indexed, Eight),
        (Grayscale, One),
        (Grayscale, Eight),
        (GrayscaleAlpha, Eight),
        (Rgb, Eight),
        (Rgba, Eight),
    ];
    for ((color, depth), clear) in kinds.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 8, 3);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == Indexed {
            encoder.set_palette((0..12).collect::<Vec<u8>>());
        }
        if clear && color.samples() % 2 == 1 {
            encoder.set_trns(vec![0; if color == Indexed { 1 } else { 2 * color.samples() }]);
        }
        let data: Vec<u8> = (0..3 * color.samples() * depth as usize).map(|_| random.u8(..3)).collect();
        encoder.write_header().unwrap().write_image_data(&data).unwrap();
        project.image("a.qoi", &image::load_from_memory(&file).unwrap().into_rgba8()).write("a.png", file);
        project.run("diff a.qoi a.png", 0);
    }
}
