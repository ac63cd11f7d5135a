//! Sheets that are described in JSON.

pub(super) mod syntax;
mod texture_packer;

pub(super) use self::{
    syntax::values,
    texture_packer::{JsonPoint, JsonRect, is_sheet, read},
};
