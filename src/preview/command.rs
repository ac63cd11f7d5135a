//! The `render` command that writes what a download holds.

use std::path::Path;

use super::{PreviewSetup, download::DownloadOptions, loaded::LoadedInput, shell::Shell};
use crate::{
    base::{Result, words},
    import,
    output::Format,
    pipeline::Input,
};

/// One line for this system's shell, to be run in the folder where the preview was started.
pub(super) fn render_command(
    setup: &PreviewSetup,
    loaded: &LoadedInput,
    clip: usize,
    options: &DownloadOptions,
    format: Format,
) -> Result<String> {
    let output = unused_name(&loaded.download_stem(clip)?, extension(format));
    let mut command = vec!["spriteanim".into(), "render".into(), operand(&loaded.found.path)];
    command.extend(["-o".into(), operand(output.as_ref())]);
    if options.trim {
        command.push(words::option("trim"));
    }
    for (field, value) in values(setup, loaded, clip, options)? {
        let option = words::option(&field);
        if value.starts_with('-') {
            command.push(format!("{option}={value}"));
        } else {
            command.extend([option, value]);
        }
    }
    Ok(Shell::of_this_system().join(&command))
}

/// How the name of a downloaded file ends.
pub(super) fn extension(format: Format) -> &'static str {
    if format == Format::Apng { "png" } else { "gif" }
}

/// The options that take a value.
fn values(
    setup: &PreviewSetup,
    loaded: &LoadedInput,
    clip: usize,
    options: &DownloadOptions,
) -> Result<Vec<(String, String)>> {
    let clip = loaded.clip(clip)?;
    let mut values = setup.arguments.clone();
    if let Input::Sheet(..) = loaded.input {
        values.extend_from_slice(&setup.sheet_arguments);
    }
    // The clip and the download have their own.
    values.retain(|(field, _)| !["sequence", "range", "zoom"].contains(&field.as_str()));
    let mut add = |field: &str, value: String| values.push((field.into(), value));

    // A search takes an image whose grid is in doubt for a still, where naming it would be an error.
    let is_found_image = !loaded.found.is_named && import::Format::Image.matches(&loaded.found.path);
    if is_found_image && loaded.input.is_still() && !setup.options.cuts() {
        add("grid", "1x1".into());
    }
    if let Some(name) = &clip.chosen_by {
        add("sequence", name.clone());
    }
    if clip.view.range.is_some() {
        let frames = &clip.animation.extent().range;
        add("range", format!("{}-{}", frames.start, frames.end - 1));
    }
    if let Some(zoom) = options.zoom {
        add("zoom", zoom.to_string());
    }
    if let Some((_, written)) = &options.max_size {
        add("max_size", written.clone());
    }
    Ok(values)
}

/// A name that no file here has. `render` replaces what it is told to, and `hero.png` is likely to be someone's art.
fn unused_name(stem: &str, extension: &str) -> String {
    // In an output's name, braces mark fields.
    let stem = stem.replace(['{', '}'], "_");
    let mut name = format!("{stem}.{extension}");
    let mut number = 1;
    while Path::new(&name).symlink_metadata().is_ok() {
        number += 1;
        name = format!("{stem}-{number}.{extension}");
    }
    name
}

/// A path that cannot be taken for an option.
fn operand(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into() }
}
