//! The keys that a sprite starts with and that `set` can change.

use super::{
    Assets, Axes, Blend, CellId, ClipId, Cue, Filter, SheetId, Sprite,
    look::{Faces, Hitbox, Point},
    playback::Playback,
};
use crate::{
    base::{Rgba, Span, Vec2},
    keys::{At, Count, Key, Node, Pair, RandomRange, Reader, Rectangle, Roll, Schema, Share, json, table},
    sheet::FrameItem,
};

pub(crate) type Scale = Pair<RandomRange<f64>>;

table! {
    struct ChangeKeys {
        /// The sequence to play, or "parent" to keep in step with the parent.
        play: At<String>,
        /// A fixed cell: a number, a name or [column, row].
        frame: At<Frame>,
        /// The step of the sequence, in playing order, to begin at.
        first_step: At<RandomRange<u32>>,
        /// Text to draw in the built-in pixel font.
        text: At<String>,
        /// The colour of a rectangle or of text.
        color: At<Rgba>,
        /// A rectangle's [width, height].
        size: At<Pair<RandomRange<Count>>>,
        /// Where the anchor is.
        position: [RandomRange<f64>; 2],
        /// The point of the box that `position` places.
        anchor: At<Point<RandomRange<f64>>>,
        /// The point of the box that `rotation` and `faces` turn about.
        pivot: At<Point<RandomRange<f64>>>,
        /// Higher is in front; ties go by order in the file.
        z: RandomRange<f64>,
        /// A hidden sprite still moves and animates.
        visible: bool,
        /// Whether it can hit and be hit; as `visible` unless given.
        solid: bool,
        /// A number or [x, y], about the anchor.
        scale: Scale,
        /// Mirrors the picture within its box.
        flip: Axes,
        /// The way the art looks; the sprite then turns to face the way it moves.
        faces: Faces,
        /// Degrees, clockwise.
        rotation: RandomRange<f64>,
        /// From 0 to 1.
        opacity: RandomRange<Share>,
        /// Multiplies the sprite's colours.
        tint: Rgba,
        /// A colour laid over the sprite's own pixels; its alpha is its strength.
        flash: Rgba,
        /// How its colours combine with what is behind.
        blend: Blend,
        /// "smooth" also draws between pixels.
        filter: Filter,
        /// Repeats it across the canvas.
        tile: Axes,
        /// A canvas rectangle outside which it is not drawn.
        clip: Rectangle,
        /// A rectangle within the cell, or "opaque".
        hitbox: Hitbox<Rectangle>,
        /// The share of the camera's movement that applies; 0 pins it to the screen.
        parallax: Pair<RandomRange<f64>>,
    }
}

/// A fixed cell as written.
pub(crate) enum Frame {
    Item(FrameItem),
    Random(RandomRange<u32>),
}

impl Key for Frame {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_table() {
            Key::read(node, reader).map(Self::Random)
        } else {
            Key::read(node, reader).map(Self::Item)
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [FrameItem::schema(), RandomRange::<u32>::schema()] })
    }
}

/// The kind of thing that a sprite draws, which never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Draws {
    Sheet(SheetId),
    Rectangle,
    Text,
    /// The camera.
    Nothing,
    /// Its sheet failed to load, which has been reported.
    Unknown,
}

impl Draws {
    /// The sequence of this sprite's sheet that has this name.
    pub fn clip(self, name: At<&str>, assets: &Assets, reader: &mut Reader) -> Option<ClipId> {
        let sheet_entry = assets.sheet_entry(self.sheet(name.span(), reader)?);
        sheet_entry
            .clips
            .get(name.value)
            .copied()
            .or_else(|| reader.unknown("sequence", name, sheet_entry.sheet.sequence_names()))
    }

    fn sheet(self, span: Span, reader: &mut Reader) -> Option<SheetId> {
        match self {
            Self::Sheet(sheet) => Some(sheet),
            Self::Unknown => None,
            _ => reader.refuse(span, "this needs a sprite with a `sheet`"),
        }
    }
}

enum Show {
    Clip(ClipId),
    /// A cell, counted from the first.
    Cell(CellId, RandomRange<u32>),
}

/// Checked keys, ready to apply to a sprite.
pub(crate) struct Changes {
    pub keys: Box<ChangeKeys>,
    show: Option<Show>,
}

impl Changes {
    pub fn new(keys: Box<ChangeKeys>, draws: Draws, assets: &mut Assets, reader: &mut Reader) -> Option<Self> {
        let misplaced = [
            (keys.text.as_ref().map(At::span), draws == Draws::Text, "`text` is only for a sprite of text"),
            (
                keys.size.as_ref().map(At::span),
                draws == Draws::Rectangle,
                "`size` is only for a rectangle; use `scale`",
            ),
            (
                keys.color.as_ref().map(At::span),
                !matches!(draws, Draws::Sheet(_)),
                "`color` is only for a rectangle or text; use `tint`",
            ),
        ];
        for (span, fits, message) in misplaced {
            if let Some(span) = span.filter(|_| !fits && draws != Draws::Unknown) {
                reader.refuse::<()>(span, message);
            }
        }
        let has_pivots = |sheet| assets.sheet_entry(sheet).sheet.cells().iter().any(|cell| cell.pivot.is_some());
        for point in
            [&keys.anchor, &keys.pivot].into_iter().flatten().filter(|point| matches!(point.value, Point::Sheet))
        {
            if !has_pivots(draws.sheet(point.span(), reader)?) {
                reader.refuse::<()>(point.span(), "the sheet's file has no pivots");
            }
        }
        let show = match (&keys.play, &keys.frame, &keys.text) {
            (Some(_), Some(frame), _) => return reader.refuse(frame.span(), "give `play` or `frame`, not both"),
            (Some(name), ..) => Some(Show::Clip(draws.clip(name.borrowed(), assets, reader)?)),
            (_, Some(frame), _) => Some(Self::fixed_cell(frame, draws.sheet(frame.span(), reader)?, assets, reader)?),
            (.., Some(text)) => {
                Some(Show::Cell(reader.accept(text.span(), assets.add_text(text))?, RandomRange::Fixed(0)))
            }
            _ => None,
        };
        if let Some(Show::Clip(clip)) = show {
            assets.want_clip(clip);
        }
        if let Some(first_step) = keys.first_step.as_ref().filter(|_| draws != Draws::Unknown) {
            let Some(Show::Clip(clip)) = show else {
                return reader.refuse(first_step.span(), "`first_step` needs a sequence to `play`");
            };
            let last = assets.clip(clip).steps.len() as u32 - 1;
            if first_step.extremes()[1] > last {
                return reader.refuse(first_step.span(), format!("the steps of this sequence run from 0 to {last}"));
            }
        }
        Some(Self { keys, show })
    }

    fn fixed_cell(frame: &At<Frame>, sheet: SheetId, assets: &mut Assets, reader: &mut Reader) -> Option<Show> {
        let sheet_entry = assets.sheet_entry(sheet);
        let mut find = |item| sheet_entry.sheet.find_cell(&At { value: item, span: frame.span() }, reader);
        let number = match &frame.value {
            Frame::Item(item) => RandomRange::Fixed(find(item.clone())? as u32),
            Frame::Random(range) => find(FrameItem::Number(range.extremes()[1])).map(|_| range.clone())?,
        };
        let (first, [least, most]) = (sheet_entry.first_cell, number.extremes());
        assets.want_cells(first + least..=first + most);
        Some(Show::Cell(first, number))
    }

    /// Changes `body` in frame `now`, and gives the cue of a sequence that this begins.
    pub fn apply(&self, body: &mut Sprite, assets: &Assets, now: u64) -> Option<Cue> {
        fn set<T>(field: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *field = value;
            }
        }
        let (keys, seed) = (&self.keys, body.seed);
        set(&mut body.position, keys.position.roll(seed).map(Vec2::from));
        set(&mut body.anchor, keys.anchor.roll(seed));
        set(&mut body.pivot, keys.pivot.roll(seed));
        set(&mut body.z, keys.z.roll(seed));
        set(&mut body.visible, keys.visible);
        set(&mut body.solid, keys.solid.map(Some));
        set(&mut body.scale, keys.scale.roll(seed).map(Vec2::from));
        set(&mut body.flip, keys.flip);
        set(&mut body.faces, keys.faces);
        set(&mut body.mirrored, keys.faces.map(|_| false));
        set(&mut body.rotation, keys.rotation.roll(seed));
        set(&mut body.opacity, keys.opacity.roll(seed));
        set(&mut body.hitbox, keys.hitbox.roll(seed));
        set(&mut body.parallax, keys.parallax.roll(seed).map(Vec2::from));
        set(&mut body.picture.size, keys.size.roll(seed).map(|size| size.map(f64::from).into()));
        set(&mut body.look.color, keys.color.as_deref().copied());
        set(&mut body.look.tint, keys.tint);
        set(&mut body.look.flash, keys.flash.map(Rgba::normalized));
        set(&mut body.look.blend, keys.blend);
        set(&mut body.look.filter, keys.filter);
        set(&mut body.look.tile, keys.tile);
        set(&mut body.look.clip, keys.clip.roll(seed).map(|clip| Some(clip.rounded())));
        let (playback, cell) = match self.show.as_ref()? {
            Show::Cell(first, number) => (None, first + number.roll(seed)),
            Show::Clip(clip) => {
                let playback = Playback::new(*clip, keys.first_step.roll(seed).unwrap_or(0), assets);
                (Some(playback), playback.cell(assets))
            }
        };
        (body.playback, body.playing_since) = (playback, now);
        body.show(cell, assets);
        playback.map(|playback| playback.cue())
    }
}
