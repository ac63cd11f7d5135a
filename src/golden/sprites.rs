//! What the sprites and cells of two casts say about a mismatch.

use std::collections::{HashMap, HashSet};

use super::{
    cells::{self, CellNote, Groups},
    pair::Mismatch,
    record::{COLOR_KEYS, MOST_POSES_IN_A_FRAME, Pose, Snapshot},
};
use crate::base::{Rect, words};

/// The causes. `frames` gives each side's number for a reported frame, and `region` is before zoom.
pub(super) fn changes(
    snapshots: &[Snapshot; 2],
    mismatch: &Mismatch,
    frames: impl Fn(usize) -> Option<[usize; 2]>,
    region: Rect,
) -> Vec<String> {
    let [old, new] = snapshots;
    // What is first true of each sprite and when, and whether something else is later.
    let (mut told, mut firsts, mut shown) = (Vec::new(), HashMap::<&str, (String, usize, bool)>::new(), HashSet::new());
    // Where only some frames have poses, a change may have begun before the one in which it is seen.
    let since = if old.every.max(new.every) == 1 { "from" } else { "by" };
    let longest = snapshots.iter().map(Snapshot::frames).max().unwrap_or(0);
    for frame in mismatch.bad.iter().flat_map(|bad| bad.start..bad.end.min(longest)) {
        let Some([ours, theirs]) = frames(frame) else { continue };
        let Some((before, after)) = old.poses(ours).zip(new.poses(theirs)) else { continue };
        let is_complete = before.len().max(after.len()) < MOST_POSES_IN_A_FRAME;
        let mut unmatched: HashMap<&str, usize> = before.iter().map(|pose| old.word(pose.name)).zip(0..).collect();
        let mut tell = |name, said: String| {
            let (first, _, varies) = firsts.entry(name).or_insert_with(|| {
                told.push(name);
                (said.clone(), frame, false)
            });
            *varies |= *first != said;
        };
        for (place, pose) in after.iter().enumerate() {
            let (name, earlier) = (new.word(pose.name), unmatched.remove(new.word(pose.name)));
            if !touches(pose, region) && !earlier.is_some_and(|earlier| touches(&before[earlier], region)) {
                continue;
            }
            shown.insert((new.word(pose.sheet), new.word(pose.cell)));
            let said = match earlier {
                Some(earlier) => change(snapshots, &before[earlier], pose)
                    .or_else(|| recolored(old.colors(ours, earlier)?, new.colors(theirs, place)?)),
                None => is_complete.then(|| "appeared".into()),
            };
            said.into_iter().for_each(|said| tell(name, said));
        }
        let is_gone =
            |pose: &&Pose| is_complete && unmatched.contains_key(old.word(pose.name)) && touches(pose, region);
        before.iter().filter(is_gone).for_each(|pose| tell(old.word(pose.name), "vanished".into()));
    }

    let mut groups = Groups::default();
    for name in told {
        let (said, frame, varies) = &firsts[name];
        groups.add(name, format!("{said} {since} frame {frame}{}", if *varies { " (this varies later)" } else { "" }));
    }
    [art_changes(snapshots, &shown), groups.sentences(["", ""])].concat()
}

/// What changed in the background, the cells and the steps. `shown` has the sheet and name of each cell seen where the pixels differ.
fn art_changes([old, new]: &[Snapshot; 2], shown: &HashSet<(&str, &str)>) -> Vec<String> {
    let backgrounds = old.background.as_ref().zip(new.background.as_ref()).filter(|(from, to)| from != to);
    let mut causes = Vec::from_iter(backgrounds.map(|(from, to)| format!("the background is {to}, not {from}")));
    for (sheet, after) in &new.sheets {
        let Some((_, before)) = old.sheets.iter().find(|(name, _)| name == sheet) else { continue };
        // A cell that did not show where the pixels differ is not to blame.
        let is_suspect = |cell: &&CellNote| new.every != 1 || shown.contains(&(sheet.as_str(), cell.name.as_str()));
        let [before, after] = [before, after].map(|cells| cells.iter().filter(is_suspect).cloned().collect::<Vec<_>>());
        let changed = cells::changes(&before, &after, |old, new| before[old].art != after[new].art);
        causes.extend(
            changed.into_iter().map(|said| if sheet.is_empty() { said } else { format!("sheet {sheet}: {said}") }),
        );
    }
    if old.steps != new.steps && !old.steps.is_empty() && !new.steps.is_empty() {
        causes.push(format!("the sequence plays {}, not {}", words::list(&new.steps, 12), words::list(&old.steps, 12)));
    }
    causes
}

fn touches(pose: &Pose, region: Rect) -> bool {
    let ([x, y], [width, height]) = (pose.corner, pose.size.map(i32::unsigned_abs));
    // A box says nothing of where a sprite reaches once it is turned or tiled.
    let is_near = !Rect::new(x, y, width, height).intersection(region).is_empty();
    is_near || pose.degrees != 0 || region.size().area() >= width as usize * height as usize
}

/// The most telling difference between two poses of one sprite.
fn change([old, new]: &[Snapshot; 2], before: &Pose, after: &Pose) -> Option<String> {
    let word = |field: fn(&Pose) -> i32| {
        let words = [old.word(field(before)), new.word(field(after))];
        (words[0] != words[1]).then(|| words.map(|word| if word.is_empty() { "none" } else { word }))
    };
    Some(if let Some([from, to]) = word(|pose| pose.sheet) {
        format!("{{has}} sheet {to}, not {from},")
    } else if let Some([from, to]) = word(|pose| pose.sequence) {
        format!("{{is}} playing {to}, not {from},")
    } else if before.size != after.size {
        format!("{{is}} {}x{}, not {}x{},", after.size[0], after.size[1], before.size[0], before.size[1])
    } else if before.corner != after.corner {
        let along = |(axis, ways): (usize, [&str; 2])| {
            let (from, to) = (before.corner[axis], after.corner[axis]);
            (from != to).then(|| format!("{} px further {}", from.abs_diff(to), ways[usize::from(to > from)]))
        };
        let ways: Vec<String> = [["left", "right"], ["up", "down"]].into_iter().enumerate().filter_map(along).collect();
        format!("{{is}} {}", ways.join(" and "))
    } else if let Some([from, to]) = word(|pose| pose.cell) {
        format!("{{is}} showing cell {to}, not {from},")
    } else if before.degrees != after.degrees {
        format!("{{is}} turned {} degrees, not {},", after.degrees, before.degrees)
    } else if before.percent_opaque != after.percent_opaque {
        format!("{{is}} {}% opaque, not {}%,", after.percent_opaque, before.percent_opaque)
    } else if before.z != after.z {
        format!("{{has}} z {}, not {},", after.z, before.z)
    } else {
        return None;
    })
}

fn recolored(before: [&str; 3], after: [&str; 3]) -> Option<String> {
    let key = (0..COLOR_KEYS.len()).find(|&key| before[key] != after[key])?;
    Some(format!("{{has}} {} {}, not {},", COLOR_KEYS[key], after[key], before[key]))
}
