//! `extends`, settings, and a sheet's `colors`.

use spriteanim::{Files, Result, Rgba, Scene, Sheet, SheetOptions};

use crate::stage::*;

const BASE: &str = "size = [4, 1]\nframes = 3\nsheets.hero = { file = 'hero.png', cell = [1, 1] }
sprites = [
  { name = 'hero', sheet = 'hero', frame = 0, actions = [{ type = 'move', name = 'run', velocity = [1, 0] }] },
  { name = 'wall', color = 'white', size = [1, 1], position = [3, 0] },
]";

fn project() -> Folder {
    Folder::new().with("base/base.toml", BASE).with_picture("base/hero.png", "rg").with_picture("hero.png", "bc")
}

fn set(folder: &Folder, settings: &[&str]) -> Result<Scene> {
    let settings: Vec<_> = settings.iter().map(|setting| setting.parse().unwrap()).collect();
    Scene::open_with_settings(&folder.path("base/base.toml"), &settings, &Files::new())
}

#[test]
fn tables_merge_and_sprites_merge_by_name() {
    let scene = project().load(
        "extends = 'base/base.toml'\nduration = '2f'
         sprites = [{ color = 'black', size = [1, 1], position = [2, 0] }, { name = 'hero', frame = 1 }]",
    );
    let scene = scene.unwrap();
    assert_eq!(scene.sprite_names().collect::<Vec<_>>(), ["hero", "wall", "rectangle-0"]);
    assert_eq!(scene.frames().unwrap(), 2);
    assert_eq!(letters(&draw(&scene, 1)), ".gkw");
}

#[test]
fn a_path_counts_from_the_file_that_wrote_it() {
    let first_frame = |toml: &str| letters(&draw(&project().load(toml).unwrap(), 0));
    assert_eq!(first_frame("extends = 'base\\base.toml'"), "r..w");
    assert_eq!(first_frame("extends = 'base/base.toml'\nsheets.hero.file = 'hero.png'"), "b..w");
}

#[test]
fn extending_keeps_random_values() {
    let random = "size = [9, 9]\nsprites = [{ text = 'a', count = 3, position = [{ min = 0, max = 9 }, 0] }]";
    let folder = Folder::new().with("base.toml", random);
    let places =
        |toml| each_frame(&folder.load(toml).unwrap(), 1, |now| now.sprites().map(|a| a.position).collect::<Vec<_>>());
    assert_eq!(places("extends = 'base.toml'\nbackground = 'red'"), places(random));
}

#[test]
fn errors_point_into_the_right_file() {
    let folder = Folder::new().with("base.toml", "size = [4, 1]\n\nzoom = 0");
    let error = folder.load("extends = 'base.toml'\nfps = 'x'").unwrap_err();
    let places =
        error.diagnostics().iter().map(|each| (each.path().unwrap().to_owned(), each.line_and_column().unwrap()));
    assert_eq!(places.collect::<Vec<_>>(), [(folder.path("base.toml"), (3, 8)), (folder.path("scene.toml"), (2, 7))]);
    let twice = "extends = 'base/base.toml'\nsprites = [{ name = 'wall', z = 1 }, { name = 'wall', text = 'a' }]";
    assert_refused(project().load(twice), &["another sprite is named `wall`"]);
}

#[test]
fn cycles_and_long_chains_are_refused() {
    let mut folder = Folder::new().with("a.toml", "extends = 'b.toml'").with("b.toml", "extends = './a.toml'");
    assert_refused(folder.load("extends = 'a.toml'"), &["cycle", "a.toml extends", "b.toml extends"]);
    for number in 1..65 {
        folder = folder.with(&format!("{number}.toml"), format!("extends = '{}.toml'", number + 1));
    }
    folder = folder.with("65.toml", "size = [1, 1]");
    assert!(Scene::open(folder.path("2.toml")).is_ok());
    assert_refused(Scene::open(folder.path("1.toml")), &["64 levels of nesting"]);
}

#[test]
fn a_setting_reaches_any_key() {
    let folder = project();
    let file = format!("sheets.hero.file={}", folder.path("hero.png").display());
    let settings = [&file, "background=#000", "sprites.wall.position.0=1", "sprites.hero.actions.run.velocity=[2, 0]"];
    assert_eq!(letters(&draw(&set(&folder, &settings).unwrap(), 1)), "kwbk");
    assert_eq!(letters(&draw(&set(&folder, &["sheets.hero.colors.#f00=yellow"]).unwrap(), 0)), "y..w");
    assert_refused(set(&folder, &["sprites.hreo.z=1"]), &["setting `sprites.hreo.z=1`", "did you mean `hero`?"]);
    assert_refused(set(&folder, &["zoom=big"]), &["setting `zoom=big`: expected a number"]);
    assert_refused(set(&folder, &["size.2=1"]), &["2 items"]);
    assert_refused(set(&folder, &["extends=a.toml"]), &["only be written in a file"]);
}

#[test]
fn a_sheet_file_extends_another_and_swaps_its_colours() {
    let folder = Folder::new()
        .with_picture("art/hero.png", "rgb.")
        .with("art/hero.sheet.toml", "file = 'hero.png'\ncell = [1, 1]\nsequences.go.frames = 0\ncolors.blue = 'white'")
        .with(
            "skin.sheet.toml",
            "extends = 'art/hero.sheet.toml'\ngrid = [1, 1]\ncolors = { red = 'lime', lime = 'red' }",
        );
    let open = |settings: &[&str]| {
        let settings = settings.iter().map(|setting| setting.parse().unwrap()).collect();
        let options = SheetOptions { settings, ..SheetOptions::default() };
        Sheet::open(&folder.path("skin.sheet.toml"), &options, &Files::new()).unwrap()
    };
    assert!(open(&[]).sequence("go").is_some());
    assert_eq!(letters(&open(&[]).cells()[0].to_pixmap().unwrap()), "grw.");
    assert_eq!(letters(&open(&["colors.#f00=transparent"]).cells()[0].to_pixmap().unwrap()), ".rw.");

    let scene =
        "size = [4, 1]\nsheets.s = { file = 'skin.sheet.toml', colors.red = 'black' }\nsprites = [{ sheet = 's' }]";
    assert_eq!(letters(&draw(&folder.load(scene).unwrap(), 0)), "krw.");
}

#[test]
fn a_swap_keeps_soft_edges() {
    let folder = Folder::new();
    image::RgbaImage::from_pixel(1, 1, [255, 0, 0, 90].into()).save(folder.path("soft.png")).unwrap();
    let scene = "size = [1, 1]\nsheets.s = { file = 'soft.png', colors.red = 'blue' }\nsprites = [{ sheet = 's' }]";
    assert_eq!(draw(&folder.load(scene).unwrap(), 0)[(0, 0)], Rgba::new(0, 0, 255, 90));
}
