//! Many copies of a sprite.

use spriteanim::{Result, Simulation};

use crate::{Folder, assert_refused, repeated};

const DOT: &str = "[[sprites]]\ncolor = 'red'\nsize = [1, 1]";

fn start(toml: &str) -> Result<Simulation> {
    Simulation::new(&Folder::new().scene(toml).unwrap())
}

#[test]
fn what_each_copy_holds_is_limited() {
    let actions = format!("actions = [{}]", "{ type = 'move' },".repeat(2000));
    let points = repeated(1000, |x| format!("[{x}, {{ min = 0, max = 9 }}],"));
    let path = format!("actions = [{{ type = 'path', smooth = true, speed = 1, points = [{points}] }}]");
    let children = format!("{DOT}\nparent = 'a'\ncount = 0\n").repeat(1000);
    for burden in [actions, path, children] {
        assert_refused(start(&format!("{DOT}\nname = 'a'\ncount = 200_000\n{burden}")), "1073741824 bytes of state");
    }
}

#[test]
fn removed_sprites_give_their_state_back() {
    let emitter = format!("{DOT}\nactions = [{{ type = 'spawn', sprite = 't', every = '1f' }}]");
    let points = "[0, { min = 0, max = 9 }],".repeat(1000);
    let unused = format!("{{ type = 'path', when = '9s', smooth = true, speed = 1, points = [{points}] }}");
    let template = format!("name = 't'\ntemplate = true\ncount = 100\nactions = [{{ type = 'remove' }}, {unused}]");
    start(&format!("{emitter}\n{DOT}\n{template}")).unwrap().advance_to(20).unwrap();
}

/// Trying each of the 10,000,000,000 pairs would take minutes.
#[test]
fn two_heaps_that_touch_do_not_hit() {
    let heap = |name, x| format!("{DOT}\nname = '{name}'\ncount = 100_000\nposition = [{x}, 0]\n");
    let toml = heap("a", 0) + &heap("b", 1) + "actions = [{ type = 'remove', when = { hits = 'a' } }]";
    assert_eq!(start(&toml).unwrap().sprites().count(), 200_000);
}
