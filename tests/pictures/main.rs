//! Files that hold their own pixels: Aseprite files, animations, folders of frames and plain images.

mod animate;
mod animated;
mod aseprite;
mod aseprite_file;
mod corpus;
mod damage;
mod exports;
mod folders;
mod grids;
mod maps;
mod web_games;

#[path = "../common/folder.rs"]
mod folder;

use std::{io::Cursor, path::Path};

use spriteanim::{Cell, Files, Result, Sheet, SheetOptions};

use crate::folder::Folder;

type Pixel = [u8; 4];

/// The letters that tests draw with.
const INKS: [(char, Pixel); 5] =
    [('.', [0; 4]), ('r', [255, 0, 0, 255]), ('g', [0, 255, 0, 255]), ('b', [0, 0, 255, 255]), ('w', [255; 4])];

/// The width, height and pixels of a drawing such as `"rg/.b"`.
fn drawing(text: &str) -> (u16, u16, Vec<Pixel>) {
    let pixels: Vec<Pixel> =
        text.chars().filter_map(|letter| Some(INKS.iter().find(|ink| ink.0 == letter)?.1)).collect();
    let height = text.split('/').count();
    ((pixels.len() / height) as u16, height as u16, pixels)
}

fn pixels(cell: &Cell) -> Vec<Pixel> {
    cell.to_pixmap().unwrap().pixels().iter().map(|pixel| pixel.channels()).collect()
}

/// Every cell as a drawing, with `?` for a colour that has no letter.
fn drawings(sheet: &Sheet) -> Vec<String> {
    let letter = |pixel: &Pixel| INKS.iter().find(|ink| ink.1 == *pixel).map_or('?', |ink| ink.0);
    let text = |cell: &Cell| {
        let rows: Vec<String> =
            pixels(cell).chunks(cell.size.width as usize).map(|row| row.iter().map(letter).collect()).collect();
        rows.join("/")
    };
    sheet.cells().iter().map(text).collect()
}

fn millis(sheet: &Sheet) -> Vec<f64> {
    sheet.cells().iter().map(|cell| cell.duration.unwrap().millis()).collect()
}

/// Each sequence's name, and the cells of one cycle.
fn cycles(sheet: &Sheet) -> Vec<String> {
    let cells = |sequence: &spriteanim::Sequence| sequence.cycle().iter().map(|step| step.cell).collect::<Vec<_>>();
    sheet.sequences().iter().map(|sequence| format!("{} {:?}", sequence.name, cells(sequence))).collect()
}

fn encoded(width: u32, pixels: &[Pixel], format: image::ImageFormat) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    image::DynamicImage::from(image).write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn png(text: &str) -> Vec<u8> {
    let (width, _, pixels) = drawing(text);
    encoded(width.into(), &pixels, image::ImageFormat::Png)
}

fn open_path(path: &Path) -> Result<Sheet> {
    Sheet::open(path, &SheetOptions::default(), &Files::new())
}

fn open_with(name: &str, bytes: &[u8], options: &SheetOptions) -> Result<Sheet> {
    let folder = Folder::empty();
    folder.write(name, bytes);
    Sheet::open(&folder.path(name), options, &Files::new())
}

fn open(name: &str, bytes: &[u8]) -> Result<Sheet> {
    open_with(name, bytes, &SheetOptions::default())
}

fn decoded(sheet: Sheet) -> Result<Sheet> {
    sheet.cells().iter().try_for_each(|cell| cell.art().map(drop))?;
    Ok(sheet)
}

#[track_caller]
fn assert_refused(result: Result<Sheet>, words: &str) {
    let text = result.and_then(decoded).expect_err("it was accepted").to_string();
    assert!(text.contains(words), "{text}");
}
