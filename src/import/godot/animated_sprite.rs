//! How an AnimatedSprite goes through its frames, and how keys and calls change that.

use std::rc::Rc;

use super::{
    animation::LoopMode,
    linked::SectionRef,
    property::{Property, Setting},
    sprite_frames::{DEFAULT_NAME, FrameList, SpriteFrames},
};
use crate::{base::Time, import::text};

#[derive(Clone)]
pub(super) struct AnimatedSprite {
    pub frames: Option<Rc<SpriteFrames>>,
    animation: String,
    /// The animation of that name.
    list: Option<Rc<FrameList>>,
    frame: usize,
    /// How many beats the frame has shown for.
    beats_shown: Time,
    is_playing: bool,
    /// Without its sign.
    pub speed_scale: Time,
    /// Whether the speed scale is negative.
    pub has_negative_speed: bool,
    /// How fast it was told to play, and whether backward.
    custom_speed: Time,
    plays_backward: bool,
}

impl Default for AnimatedSprite {
    fn default() -> Self {
        Self {
            frames: None,
            animation: DEFAULT_NAME.into(),
            list: None,
            frame: 0,
            beats_shown: Time::ZERO,
            is_playing: false,
            speed_scale: Time::new(1, 1),
            has_negative_speed: false,
            custom_speed: Time::new(1, 1),
            plays_backward: false,
        }
    }
}

impl AnimatedSprite {
    pub fn texture(&self) -> Option<&SectionRef> {
        self.list.as_ref()?.frames.get(self.frame)?.0.as_ref()
    }

    /// Sets a property, and tells whether it is one of its own.
    pub fn set(&mut self, property: Property, setting: &Setting) -> bool {
        match (property, setting) {
            (Property::SpriteFrames, Setting::SpriteFrames(frames)) => self.set_frames(frames.clone()),
            (Property::Animation, Setting::Name(name)) => self.set_animation(name),
            (Property::Frame, Setting::Numbers(numbers)) if !numbers.is_empty() => self.set_frame(numbers[0] as usize),
            (Property::Playing, &Setting::Flag(is_playing)) => self.set_playing(is_playing),
            (Property::SpeedScale, Setting::Numbers(numbers)) if !numbers.is_empty() => {
                self.speed_scale = text::typed_decimal(numbers[0].abs()).unwrap_or_default();
                self.has_negative_speed = numbers[0] < 0.0;
            }
            _ => return false,
        }
        true
    }

    fn set_frames(&mut self, frames: Option<Rc<SpriteFrames>>) {
        self.frames = frames;
        self.list = self.frames.as_ref().and_then(|frames| frames.list(&self.animation)).cloned();
        let first = self.frames.as_ref().and_then(|frames| frames.lists.first()).cloned();
        if let Some(first) = first.filter(|_| self.list.is_none() && self.is_godot_4()) {
            self.set_animation(&first.name);
        }
        self.set_frame(self.frame);
    }

    /// Naming the animation that is on already does not restart it.
    fn set_animation(&mut self, name: &str) {
        let list = self.frames.as_ref().and_then(|frames| frames.list(name));
        if let Some(list) = list.filter(|_| name != self.animation) {
            self.list = Some(list.clone());
            self.animation = name.into();
            self.rewind();
        }
    }

    fn set_frame(&mut self, frame: usize) {
        let frame = frame.min(self.last_frame());
        if frame != self.frame || self.is_godot_4() {
            self.frame = frame;
            self.beats_shown = Time::ZERO;
        }
    }

    fn set_playing(&mut self, is_playing: bool) {
        if is_playing != self.is_playing && !self.is_godot_4() {
            self.beats_shown = Time::ZERO;
        }
        self.is_playing = is_playing;
    }

    /// Whether another waits on the same animation of the same frames.
    pub fn is_followed_by(&self, other: &Self) -> bool {
        !other.is_playing
            && self.list.as_ref().zip(other.list.as_ref()).is_some_and(|(own, other)| Rc::ptr_eq(own, other))
    }

    /// With no name, it goes on with the animation that it has. A negative `speed` plays it backward.
    pub fn play(&mut self, name: &str, speed: f64) {
        self.plays_backward = speed < 0.0;
        self.custom_speed = text::typed_decimal(speed.abs()).unwrap_or_default();
        self.set_animation(name);
        self.set_playing(true);
        if (self.is_godot_4() && self.is_over()) || (self.plays_backward && self.frame == 0) {
            self.rewind();
        }
    }

    /// Plays `list` forward from its start, which need not be one of its own.
    pub fn start(&mut self, list: Rc<FrameList>) {
        *self = Self { frames: self.frames.take(), list: Some(list), is_playing: true, ..Self::default() };
    }

    pub fn stop(&mut self) {
        self.set_playing(false);
        if self.is_godot_4() {
            self.set_frame(0);
        }
    }

    fn rewind(&mut self) {
        self.frame = if self.is_backward() { self.last_frame() } else { 0 };
        self.beats_shown = Time::ZERO;
    }

    /// How long it is until the next frame, if it is playing.
    pub fn time_left(&self) -> Option<Time> {
        let list = self.list.as_ref().filter(|_| self.is_playing && !self.is_over())?;
        let &(_, beats) = list.frames.get(self.frame)?;
        (beats - self.beats_shown).divided_by(self.beats_per_second(list))
    }

    /// Plays for some time, which is less than its [`time_left`](Self::time_left).
    pub fn wait(&mut self, time: Time) {
        if let Some(list) = &self.list {
            self.beats_shown = self.beats_shown + time.times(self.beats_per_second(list));
        }
    }

    /// Plays for all its [`time_left`](Self::time_left).
    pub fn finish_frame(&mut self) {
        let Some(list) = &self.list else { return };
        if !self.is_on_last_frame() {
            self.frame = if self.is_backward() { self.frame - 1 } else { self.frame + 1 };
            self.beats_shown = Time::ZERO;
        } else if list.loop_mode == LoopMode::Once {
            self.beats_shown = list.frames[self.frame].1;
            self.is_playing = !self.is_godot_4();
        } else {
            self.rewind();
        }
    }

    fn beats_per_second(&self, list: &FrameList) -> Time {
        list.speed.times(self.speed_scale).times(self.custom_speed)
    }

    /// Whether it has played once to the end.
    fn is_over(&self) -> bool {
        let Some(list) = self.list.as_ref().filter(|list| list.loop_mode == LoopMode::Once) else { return false };
        self.is_on_last_frame() && list.frames.get(self.frame).is_none_or(|&(_, beats)| self.beats_shown >= beats)
    }

    fn is_on_last_frame(&self) -> bool {
        self.frame == if self.is_backward() { 0 } else { self.last_frame() }
    }

    fn last_frame(&self) -> usize {
        self.list.as_ref().map_or(0, |list| list.frames.len().saturating_sub(1))
    }

    fn is_backward(&self) -> bool {
        self.plays_backward != self.has_negative_speed
    }

    fn is_godot_4(&self) -> bool {
        self.frames.as_ref().is_some_and(|frames| frames.resource.file.is_godot_4())
    }
}
