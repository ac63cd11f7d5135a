//! The layers of an Aseprite file, a map or a Godot scene, and which of them are drawn.

use crate::{
    base::{Diagnostic, Result, limits, words},
    sheet::Layer,
};

/// Layers and groups, bottom first, with each group before its children.
#[derive(Clone, Debug, Default)]
pub(super) struct LayerTree {
    pub nodes: Vec<LayerNode>,
    /// The length of all their paths, each of which repeats the names of its groups.
    path_bytes: u64,
}

/// A layer or a group.
#[derive(Clone, Debug)]
pub(super) struct LayerNode {
    pub name: String,
    /// Its name, after those of its groups.
    pub path: String,
    /// The numbers of the groups that hold it, outermost first.
    pub groups: Vec<usize>,
    /// Whether the editor shows it, if it shows its groups.
    pub visible: bool,
    /// Whether it is only there to draw over, and is never exported.
    pub is_reference: bool,
}

impl LayerTree {
    /// Adds a visible layer on top, directly inside the `group` with that number.
    pub fn add(&mut self, name: &str, group: Option<usize>) -> Result<&mut LayerNode> {
        let mut path = name.to_string();
        let mut groups = Vec::new();
        if let Some(group) = group {
            path = format!("{}/{name}", self.nodes[group].path);
            groups.extend(&self.nodes[group].groups);
            groups.push(group);
        }
        let number = self.nodes.len();
        self.path_bytes += path.len() as u64;
        limits::TEXT.check(self.path_bytes)?;
        limits::NESTING.check(groups.len() as u64)?;
        self.nodes.push(LayerNode { name: name.into(), path, groups, visible: true, is_reference: false });
        Ok(&mut self.nodes[number])
    }

    /// Tells which layers are drawn: the visible ones, or those in `shown` if that names any, less the `hidden`.
    ///
    /// A layer that is named is drawn even if the file hides it. A group that is named shows its visible children.
    pub fn choose(&self, shown: &[String], hidden: &[String]) -> Result<Vec<Layer>> {
        let is_shown = named(&self.nodes, shown)?;
        let is_hidden = named(&self.nodes, hidden)?;
        let mut chosen: Vec<Layer> = Vec::new();
        for (index, layer) in self.nodes.iter().enumerate() {
            if is_shown[index] && layer.is_reference {
                let problem = Diagnostic::new(format!("`{}` is a reference layer, which is never drawn", layer.path));
                return Err(problem.with_hint("convert it to an ordinary layer in Aseprite").into());
            }
            let inherited = layer.groups.last().map_or(shown.is_empty(), |&group| chosen[group].visible);
            let wanted = is_shown[index] || (inherited && layer.visible);
            let left_out = is_hidden[index] || layer.groups.iter().any(|&group| is_hidden[group]);
            chosen.push(Layer { name: layer.path.clone(), visible: wanted && !left_out && !layer.is_reference });
        }
        // The groups around a drawn layer are drawn too. Doing this in the loop above would draw its siblings as well.
        for (index, layer) in self.nodes.iter().enumerate().rev() {
            if let Some(&group) = layer.groups.last() {
                chosen[group].visible |= chosen[index].visible;
            }
        }
        Ok(chosen)
    }
}

/// For each layer, whether one of `names` means it: by its path, else by its own name, else by either in any case.
fn named(layers: &[LayerNode], names: &[String]) -> Result<Vec<bool>> {
    let mut is_named = vec![false; layers.len()];
    for name in names {
        let lower = name.to_lowercase();
        let by_path = |layer: &LayerNode| layer.path == *name;
        let by_name = |layer: &LayerNode| layer.name == *name;
        let in_any_case = |layer: &LayerNode| layer.path.to_lowercase() == lower || layer.name.to_lowercase() == lower;
        let tests: [&dyn Fn(&LayerNode) -> bool; 3] = [&by_path, &by_name, &in_any_case];
        let Some(matches) = tests.into_iter().find(|test| layers.iter().any(test)) else {
            let advice = match words::nearest(name, layers.iter().map(|layer| layer.name.as_str())) {
                Some(near) => words::advice(name, [near]),
                None => words::advice(name, layers.iter().map(|layer| layer.path.as_str())),
            };
            return Err(Diagnostic::new(format!("there is no layer `{name}`")).with_hint(advice).into());
        };
        for (is_named, layer) in is_named.iter_mut().zip(layers) {
            *is_named |= matches(layer);
        }
    }
    Ok(is_named)
}
