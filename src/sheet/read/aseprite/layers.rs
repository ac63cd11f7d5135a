//! Decides which layers are drawn.

use super::document::Layer;
use crate::base::{Diagnostic, Result, words};

/// Sets [`Layer::drawn`] from the file's own visibility, or from `shown` if that names any, less the `hidden`.
///
/// A layer that is named is drawn even if the file hides it. A group that is named shows its visible children.
pub(super) fn choose(layers: &mut [Layer], shown: &[String], hidden: &[String]) -> Result<()> {
    let (is_shown, is_hidden) = (named(layers, shown)?, named(layers, hidden)?);
    for index in 0..layers.len() {
        let layer = &layers[index];
        if is_shown[index] && layer.is_reference {
            let problem = Diagnostic::new(format!("`{}` is a reference layer, which is never drawn", layer.path));
            return Err(problem.with_hint("convert it to an ordinary layer in Aseprite").into());
        }
        let inherited = layer.groups.last().map_or(shown.is_empty(), |&group| layers[group].drawn);
        let left_out = is_hidden[index] || layer.groups.iter().any(|&group| is_hidden[group]);
        layers[index].drawn = (is_shown[index] || (inherited && layer.visible)) && !left_out && !layer.is_reference;
    }
    // Only now, or the groups around a named layer would bring its siblings along.
    for index in (0..layers.len()).rev() {
        if let Some(&group) = layers[index].groups.last() {
            layers[group].drawn |= layers[index].drawn;
        }
    }
    Ok(())
}

/// For each layer, whether one of `names` means it: by its path, else by its own name, else by either in any case.
fn named(layers: &[Layer], names: &[String]) -> Result<Vec<bool>> {
    let mut is_named = vec![false; layers.len()];
    for name in names {
        let lower = name.to_lowercase();
        let tests: [&dyn Fn(&Layer) -> bool; 3] =
            [&|layer| layer.path == *name, &|layer| layer.name == *name, &|layer| {
                layer.path.to_lowercase() == lower || layer.name.to_lowercase() == lower
            }];
        let Some(means) = tests.into_iter().find(|test| layers.iter().any(test)) else {
            let paths = layers.iter().map(|layer| layer.path.as_str());
            let advice = match words::nearest(name, layers.iter().map(|layer| layer.name.as_str())) {
                Some(near) => words::advice(name, [near]),
                None => words::advice(name, paths),
            };
            return Err(Diagnostic::new(format!("there is no layer `{name}`")).with_hint(advice).into());
        };
        is_named.iter_mut().zip(layers).for_each(|(is_named, layer)| *is_named |= means(layer));
    }
    Ok(is_named)
}
