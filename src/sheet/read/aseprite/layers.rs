//! Decides which layers are drawn.

use crate::{
    base::{Diagnostic, Result, words},
    sheet::Layer,
};

/// A layer or a group, and its place among the others. They are listed bottom first, each group before its children.
#[derive(Clone, Debug)]
pub struct LayerNode {
    pub name: String,
    /// Its name, after those of its groups.
    pub path: String,
    /// The numbers of the groups that hold it, outermost first.
    pub groups: Vec<usize>,
    /// Whether its own eye is open in the editor.
    pub visible: bool,
    pub is_reference: bool,
}

impl LayerNode {
    /// A visible layer, directly inside `group`, which comes with its number.
    pub fn new(name: String, group: Option<(usize, &Self)>) -> Self {
        let mut path = name.clone();
        let mut groups = Vec::new();
        if let Some((number, group)) = group {
            path = format!("{}/{name}", group.path);
            groups.extend(&group.groups);
            groups.push(number);
        }
        Self { name, path, groups, visible: true, is_reference: false }
    }
}

/// Tells which layers are drawn: the visible ones, or those in `shown` if that names any, less the `hidden`.
///
/// A layer that is named is drawn even if the file hides it. A group that is named shows its visible children.
pub fn choose(layers: &[&LayerNode], shown: &[String], hidden: &[String]) -> Result<Vec<Layer>> {
    let is_shown = named(layers, shown)?;
    let is_hidden = named(layers, hidden)?;
    let mut chosen: Vec<Layer> = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        if is_shown[index] && layer.is_reference {
            let problem = Diagnostic::new(format!("`{}` is a reference layer, which is never drawn", layer.path));
            return Err(problem.with_hint("convert it to an ordinary layer in Aseprite").into());
        }
        let inherited = layer.groups.last().map_or(shown.is_empty(), |&group| chosen[group].visible);
        let wanted = is_shown[index] || (inherited && layer.visible);
        let left_out = is_hidden[index] || layer.groups.iter().any(|&group| is_hidden[group]);
        chosen.push(Layer { name: layer.path.clone(), visible: wanted && !left_out && !layer.is_reference });
    }
    // Only now, or the groups around a named layer would bring its siblings along.
    for (index, layer) in layers.iter().enumerate().rev() {
        if let Some(&group) = layer.groups.last() {
            chosen[group].visible |= chosen[index].visible;
        }
    }
    Ok(chosen)
}

/// For each layer, whether one of `names` means it: by its path, else by its own name, else by either in any case.
fn named(layers: &[&LayerNode], names: &[String]) -> Result<Vec<bool>> {
    let mut is_named = vec![false; layers.len()];
    for name in names {
        let lower = name.to_lowercase();
        let by_path = |layer: &LayerNode| layer.path == *name;
        let by_name = |layer: &LayerNode| layer.name == *name;
        let in_any_case = |layer: &LayerNode| layer.path.to_lowercase() == lower || layer.name.to_lowercase() == lower;
        let tests: [&dyn Fn(&LayerNode) -> bool; 3] = [&by_path, &by_name, &in_any_case];
        let Some(means) = tests.into_iter().find(|test| layers.iter().any(|layer| test(layer))) else {
            let advice = match words::nearest(name, layers.iter().map(|layer| layer.name.as_str())) {
                Some(near) => words::advice(name, [near]),
                None => words::advice(name, layers.iter().map(|layer| layer.path.as_str())),
            };
            return Err(Diagnostic::new(format!("there is no layer `{name}`")).with_hint(advice).into());
        };
        for (is_named, layer) in is_named.iter_mut().zip(layers) {
            *is_named |= means(layer);
        }
    }
    Ok(is_named)
}
