//! Looks up the names that actions use.

use std::collections::{BTreeMap, HashMap};

use crate::{
    base::Size,
    keys::{At, Reader},
    sprite::{Assets, Draws},
};

/// What is known of one entry of `[[sprites]]` before any action is read.
pub(crate) struct Member {
    pub name: String,
    pub draws: Draws,
    pub template: bool,
    pub parent: Option<usize>,
    /// `play = "parent"`.
    pub in_step: bool,
    pub has_position: bool,
}

/// Every entry of `[[sprites]]`.
#[derive(Default)]
pub(crate) struct Roster {
    pub members: Vec<Member>,
    /// Only the names that the user gave.
    pub by_name: HashMap<String, usize>,
}

impl Roster {
    pub fn find(&self, name: &At<String>, reader: &mut Reader) -> Option<usize> {
        let known =
            self.members.iter().map(|member| member.name.as_str()).filter(|name| self.by_name.contains_key(*name));
        self.by_name.get(name.as_str()).copied().or_else(|| reader.unknown("sprite", name.borrowed(), known))
    }

    /// The sprite whose sequence this one shows: itself, unless it keeps in step with a parent.
    pub fn leader(&self, def: usize) -> usize {
        let member = &self.members[def];
        member.parent.filter(|_| member.in_step).map_or(def, |parent| self.leader(parent))
    }
}

/// Everything that one sprite's actions can refer to.
pub(crate) struct Names<'a> {
    pub reader: &'a mut Reader,
    pub assets: &'a mut Assets,
    pub roster: &'a Roster,
    pub canvas: Size,
    /// The sprite whose actions these are.
    pub owner: usize,
    /// Its named actions: the place of each in the list, and its type.
    pub actions: BTreeMap<String, (usize, &'static str)>,
}

impl Names<'_> {
    pub fn member(&self) -> &Member {
        &self.roster.members[self.owner]
    }

    pub fn sprite(&mut self, name: &At<String>) -> Option<usize> {
        self.roster.find(name, self.reader)
    }

    /// Refuses keys other than `position` on the camera, where they would do nothing.
    pub fn check_camera(&mut self, span: crate::base::Span, given: &[&str]) -> Option<()> {
        match given.iter().find(|&&key| key != "position") {
            Some(key) if self.member().draws == Draws::Nothing => {
                self.reader.refuse(span, format!("the camera has no `{key}`"))
            }
            _ => Some(()),
        }
    }
}
