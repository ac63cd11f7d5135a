//! Lists the animations of a scene, with their names and the sprites that they change. No image is opened.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    rc::Rc,
};

use super::{
    animation::{Animation, KeyAction},
    linked::SectionRef,
    scene::Scene,
    sprite_frames::{FrameList, SpriteFrames},
    tree::{NodeId, NodeKind},
};
use crate::base::{Result, limits};

/// An animation of a SpriteFrames or of a player.
#[derive(Clone)]
pub(super) struct Listed {
    /// That of its sequence.
    pub name: String,
    /// The AnimatedSprite or the player.
    pub holder: NodeId,
    pub source: Source,
    pub rank: Rank,
    /// The sprites that it changes, moves or tints, with those whose pictures it chooses first.
    pub sprites: Vec<NodeId>,
    /// How many of them it chooses the pictures of.
    pub pictured: usize,
    /// A player's animation, and then those that it has other players play.
    pub animations: Vec<Rc<Animation>>,
    /// Whether its position tracks are left out.
    pub keeps_positions: bool,
}

#[derive(Clone)]
pub(super) enum Source {
    Frames(Rc<FrameList>),
    /// By the name that its player has for it.
    Player(String),
}

/// The order of a scene's sequences, and of their claims to a plain name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// Of a SpriteFrames that the file itself holds.
    OwnFrames,
    /// Of a player, and chooses pictures.
    Pictures,
    /// Of a SpriteFrames in another file, or only moves or tints.
    Other,
}

impl Scene<'_> {
    /// The animations of the SpriteFrames that the file holds, and then of those that its nodes take from others.
    ///
    /// Each is named after the first node that uses it, and played by the first of those that `shows`.
    pub fn list_frames(&mut self, own: &[Rc<SpriteFrames>], shows: impl Fn(NodeId) -> bool) -> Result<Vec<Listed>> {
        let mut users_of: HashMap<SectionRef, Vec<NodeId>> = HashMap::new();
        let mut others = Vec::new();
        let own_resources: HashSet<&SectionRef> = own.iter().map(|frames| &frames.resource).collect();
        for (id, state) in self.rest.iter().enumerate().filter(|&(id, _)| self.tree.nodes[id].is_own) {
            let Some(frames) = state.animated.as_ref().and_then(|sprite| sprite.frames.as_ref()) else { continue };
            let users = users_of.entry(frames.resource.clone()).or_default();
            users.push(id);
            if users.len() == 1 && !own_resources.contains(&frames.resource) {
                others.push((frames.clone(), Rank::Other));
            }
        }
        let mut listed = Vec::new();
        let mut name_bytes = 0;
        for (frames, rank) in own.iter().map(|frames| (frames.clone(), Rank::OwnFrames)).chain(others) {
            let users = users_of.remove(&frames.resource).unwrap_or_else(|| vec![self.add_sprite_for(&frames)]);
            let holder = users.iter().copied().find(|&id| shows(id)).unwrap_or(users[0]);
            let node_name = &self.tree.nodes[users[0]].name;
            let has_prefix = rank == Rank::OwnFrames && own.len() > 1 && !node_name.is_empty();
            for list in &frames.lists {
                let name = if has_prefix { format!("{node_name}/{}", list.name) } else { list.name.clone() };
                name_bytes += name.len() as u64;
                limits::TEXT.check(name_bytes)?;
                let source = Source::Frames(list.clone());
                listed.push(Listed {
                    name,
                    holder,
                    source,
                    rank,
                    sprites: vec![holder],
                    pictured: 1,
                    animations: Vec::new(),
                    keeps_positions: false,
                });
            }
        }
        Ok(listed)
    }

    /// The players whose animations are the scene's own.
    pub fn own_players(&self) -> Vec<NodeId> {
        let is_own_player = |&id: &NodeId| self.tree.nodes[id].is_own && self.tree.nodes[id].kind() == NodeKind::Player;
        (0..self.tree.nodes.len()).filter(is_own_player).collect()
    }

    /// One animation of a player, which may have no sprites.
    pub fn list_played(&mut self, player: NodeId, name: &str) -> Result<Listed> {
        let mut animations =
            Vec::from_iter(self.players.load(player, name, &self.tree, &self.rest, &mut self.linked)?);
        let mut started = HashSet::from([(player, name.to_string())]);
        let mut pictured = BTreeSet::new();
        let mut changed = BTreeSet::new();
        let mut rank = Rank::Other;
        let mut next = 0;
        while let Some(animation) = animations.get(next).cloned() {
            let mut targets: Vec<_> = animation.curves.iter().map(|(node, curve)| (*node, curve.target)).collect();
            for event in &animation.events {
                match (&event.action, self.tree.nodes[event.node].kind()) {
                    (KeyAction::Set(target, _), _) => targets.push((event.node, *target)),
                    (_, NodeKind::AnimatedSprite) => pictured.extend([event.node]),
                    (KeyAction::Play { name, .. }, _)
                        if event.node != player && started.insert((event.node, name.clone())) =>
                    {
                        animations.extend(self.players.load(
                            event.node,
                            name,
                            &self.tree,
                            &self.rest,
                            &mut self.linked,
                        )?);
                    }
                    _ => {}
                }
            }
            for (node, target) in targets {
                let chooses_picture = target.property.chooses_picture();
                if chooses_picture { &mut pictured } else { &mut changed }.insert(node);
                if chooses_picture && next == 0 {
                    rank = Rank::Pictures;
                }
            }
            next += 1;
        }

        let mut sprites = Vec::from_iter(pictured.iter().copied());
        sprites.sort_by_key(|&id| self.tree.up_from(id).count());
        sprites.extend(self.sprites_under(changed)?.difference(&pictured));
        let source = Source::Player(name.into());
        Ok(Listed {
            name: name.into(),
            holder: player,
            source,
            rank,
            sprites,
            pictured: pictured.len(),
            animations,
            keeps_positions: false,
        })
    }

    /// The sprites that are among some nodes, or that move with them.
    pub fn sprites_under(&mut self, mut nodes: BTreeSet<NodeId>) -> Result<BTreeSet<NodeId>> {
        let mut waiting = Vec::from_iter(nodes.iter().copied());
        while let Some(id) = waiting.pop() {
            let node = &self.tree.nodes[id];
            let children = node.children.iter().copied().filter(|_| node.is_canvas_item());
            waiting.extend(children.chain(self.remotes.moved_by(id)).filter(|&next| nodes.insert(next)));
        }
        self.work.add(nodes.len())?;
        nodes.retain(|&id| self.tree.nodes[id].kind().is_sprite());
        Ok(nodes)
    }

    /// Sorts animations by rank. Where a name could mean another of the same or a higher rank, its node's comes first.
    pub fn name_sequences(&self, listed: &mut [Listed]) -> Result<()> {
        let mut name_bytes = 0;
        listed.sort_by_key(|each| each.rank);
        let mut uses_of: HashMap<String, usize> = HashMap::new();
        let mut holders_named: HashMap<&str, HashSet<NodeId>> = HashMap::new();
        for same_rank in listed.chunk_by_mut(|a, b| a.rank == b.rank) {
            for each in same_rank.iter() {
                *uses_of.entry(each.name.clone()).or_default() += 1;
                holders_named.entry(&self.tree.nodes[each.holder].name).or_default().insert(each.holder);
            }
            for each in same_rank.iter_mut().filter(|each| each.rank != Rank::OwnFrames && uses_of[&each.name] > 1) {
                let holder = &self.tree.nodes[each.holder];
                // Nodes that share a name are told apart by their parents.
                let parent =
                    holder.parent.filter(|&parent| parent != 0 && holders_named[holder.name.as_str()].len() > 1);
                each.name =
                    format!("{}/{}", parent.map_or(holder.name.clone(), |parent| self.tree.path(parent)), each.name);
                name_bytes += each.name.len() as u64;
                limits::TEXT.check(name_bytes)?;
            }
        }
        Ok(())
    }
}
