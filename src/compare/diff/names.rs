//! Pairs the cells of a file that names them with those of one that does not, such as an export and its source.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::inputs::InputFile;
use crate::{
    base::{Result, Side, Sides},
    compare::{
        cells::CellSummary,
        source::{FrameOrigin, FrameSource},
    },
    import::Format,
    pipeline::{Input, View},
    sheet::{Cell, Sequence, Sheet},
};

/// A sheet, with the names by which its cells are matched with the other side's.
pub(super) struct NamedSheet<'a> {
    pub sheet: &'a Sheet,
    /// Its cells, of which only the names may differ.
    pub cells: Arc<Vec<Cell>>,
    /// Whether only one of the two files has names, so that a name says nothing.
    pub is_renamed: bool,
    /// Whether its first sequence is called after its file, as that of a Unity clip is.
    pub is_called_after_file: bool,
    /// The cells that need no counterpart, since an export may drop empty frames, and merge or repeat others.
    pub spare: HashSet<usize>,
}

impl NamedSheet<'_> {
    /// One of its sequences, on the canvas of a golden.
    pub fn source(&self, sequence: &Sequence, view: &View) -> Result<FrameSource> {
        let origin = FrameOrigin::Sequence(sequence.clone(), self.cells.clone());
        Ok(FrameSource { origin, ..FrameSource::of_sequence(self.sheet, sequence, view, true)? })
    }
}

/// Where only one has just numbers for its cells, or their formats differ too, gives those numbers to the other's too.
pub(super) fn name_alike<'a>(sheets: Sides<&'a Sheet>, files: Sides<InputFile>) -> Result<Sides<NamedSheet<'a>>> {
    let has_only_numbers =
        |side: &Side| sheets[*side].cells().iter().enumerate().all(|(number, cell)| cell.name == number.to_string());
    let have_one_format = files.map(|file| Format::of_name(file.path)).are_equal();
    let are_named_alike = have_one_format && Sides::from_fn(|side| has_only_numbers(&side)).are_equal();
    let numbered = Side::BOTH.into_iter().find(has_only_numbers).filter(|_| !are_named_alike);
    let is_renamed = numbered.is_some();
    let mut named = Sides::from_fn(|side| {
        let sheet = sheets[side];
        let stem = Input::stem(files[side].path);
        let is_called_after_file = sheet.sequence_names().next().is_some_and(|name| stem.as_os_str() == name);
        NamedSheet { sheet, cells: sheet.cells.clone(), is_renamed, is_called_after_file, spare: HashSet::new() }
    });
    let Some(numbered) = numbered else { return Ok(named) };
    let renamed = numbered.other();
    if sheets.map(|sheet| sheet.cells().len()).are_equal() {
        for (number, cell) in Arc::make_mut(&mut named[renamed].cells).iter_mut().enumerate() {
            cell.name = number.to_string();
        }
        return Ok(named);
    }

    // With different counts, numbers mean nothing, and cells are paired by their art.
    let notes = sheets.map(|sheet| CellSummary::of_all(sheet.cells())).transpose()?;
    let first_indices = notes.as_ref().map(|notes| first_with_each_checksum(notes));
    for side in Side::BOTH {
        for (index, note) in notes[side].iter().enumerate() {
            let is_shared = first_indices[side.other()].contains_key(&note.art);
            if is_shared {
                Arc::make_mut(&mut named[side].cells)[index].name = first_indices[numbered][&note.art].to_string();
            } else if side == renamed && note.name.parse::<usize>().is_ok() {
                // Its name must not be taken for the other side's number.
                Arc::make_mut(&mut named[side].cells)[index].name.insert(0, '#');
            }
            if note.is_blank() || first_indices[side][&note.art] != index {
                named[side].spare.insert(index);
            }
        }
    }
    Ok(named)
}

/// For each checksum of art, the index of the first cell that has it.
fn first_with_each_checksum(cells: &[CellSummary]) -> HashMap<u32, usize> {
    let mut firsts = HashMap::new();
    for (index, cell) in cells.iter().enumerate() {
        firsts.entry(cell.art).or_insert(index);
    }
    firsts
}
