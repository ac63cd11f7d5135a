//! The keys that a sprite starts with and that `set` can change.

use std::sync::Arc;

use super::{
    Assets, Axes, Blend, CellId, ClipId, Cue, DefId, Filter, SheetId, Sprite,
    heading::{HeadingClips, Play},
    look::{BoxPoint, Faces, Hitbox},
};
use crate::{
    base::{Diagnostic, Rgba, Span, Vec2},
    keys::{At, Count, Key, Node, PerAxis, RandomRange, Reader, Rectangle, Sample, Schema, Share, json, table},
    sheet::FrameItem,
};

/// A `scale` as written.
pub(crate) type Scale = PerAxis<RandomRange<f64>>;

table! {
    /// The keys of a sprite that `set` can change too.
    struct ChangeKeys {
        /// The sequence to play, "parent" to keep in step with the parent, or a table of one for each heading.
        play: At<Play>,
        /// A fixed cell: a number, a name or [column, row].
        frame: At<FixedCell>,
        /// The step of the sequence, in playing order, to begin at.
        first_step: At<RandomRange<u32>>,
        /// Text to draw.
        text: At<String>,
        /// The share of the text's characters that show, from 0 to 1.
        reveal: At<RandomRange<Share>>,
        /// The colour of a rectangle or of text.
        color: At<Rgba>,
        /// A rectangle's [width, height].
        size: At<PerAxis<RandomRange<Count>>>,
        /// Where the anchor is.
        position: [RandomRange<f64>; 2],
        /// The point of the box that `position` places.
        anchor: At<BoxPoint<RandomRange<f64>>>,
        /// The point of the box that `rotation` and `faces` turn about.
        pivot: At<BoxPoint<RandomRange<f64>>>,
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
        filter: At<Filter>,
        /// Repeats it across the canvas.
        tile: Axes,
        /// A canvas rectangle outside which it is not drawn.
        clip: Rectangle,
        /// A rectangle within the cell, or "opaque".
        hitbox: Hitbox<Rectangle>,
        /// The share of the camera's movement that applies; 0 pins it to the screen.
        parallax: PerAxis<RandomRange<f64>>,
    }
}

/// A fixed cell as written.
pub(crate) enum FixedCell {
    /// A number, a name or a place in the grid.
    Item(FrameItem),
    /// A range of cell numbers.
    Random(RandomRange<u32>),
}

impl Key for FixedCell {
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
    /// Text, set as the keys of this sprite say.
    Text(DefId),
    /// The camera draws nothing.
    Nothing,
    /// Its sheet failed to load, which has been reported.
    Unknown,
}

impl Draws {
    /// The sequence of this sprite's sheet that has this name.
    pub fn clip(self, name: At<&str>, assets: &Assets, reader: &mut Reader) -> Option<ClipId> {
        let entry = assets.sheet_entry(self.sheet(name.span(), reader)?);
        if let Some(problem) = entry.sheet.why_unplayable(name.value) {
            reader.report(name.span, problem);
            return None;
        }
        let clip = entry.clips.get(name.value).copied();
        if entry.sheet.sequences().is_empty() {
            let hint = format!("add one to the sheet, such as `sequences.{} = {{ row = 0, fps = 10 }}`", name.value);
            reader.report(name.span, Diagnostic::new("this sheet has no sequences").with_hint(hint));
            return None;
        }
        clip.or_else(|| reader.unknown("sequence", name, entry.sheet.sequence_names()))
    }

    /// Its sheet, which the key at `span` needs.
    fn sheet(self, span: Span, reader: &mut Reader) -> Option<SheetId> {
        match self {
            Self::Sheet(sheet) => Some(sheet),
            Self::Unknown => None,
            _ => reader.refuse(span, "this needs a sprite with a `sheet`"),
        }
    }
}

/// What `play`, `frame` or `text` makes a sprite show.
enum Shown {
    Clip(ClipId),
    ByHeading(Arc<HeadingClips>),
    /// The cell that comes `offset` after `first`.
    Cell {
        first: CellId,
        offset: RandomRange<u32>,
    },
}

/// Checked keys, ready to apply to a sprite.
pub(crate) struct SpriteChanges {
    pub keys: Box<ChangeKeys>,
    /// `None` leaves the picture as it is.
    shown: Option<Shown>,
}

impl SpriteChanges {
    /// Checks keys against what their sprite draws, and marks the cells that they can show for decoding.
    pub fn new(keys: Box<ChangeKeys>, draws: Draws, assets: &mut Assets, reader: &mut Reader) -> Option<Self> {
        report_misplaced_keys(&keys, draws, reader);
        check_sheet_pivots(&keys, draws, assets, reader)?;
        report_smooth_map(&keys, draws, assets, reader);
        let shown = match (&keys.play, &keys.frame, &keys.text) {
            (Some(_), Some(frame), _) => return reader.refuse(frame.span(), "give `play` or `frame`, not both"),
            (Some(At { value: Play::ByHeading(names), .. }), None, _) => {
                Some(Shown::ByHeading(Arc::new(HeadingClips::new(names, draws, assets, reader)?)))
            }
            (Some(At { value: Play::Name(name), span }), None, _) => {
                let clip = draws.clip(At { value: name, span: span.clone() }, assets, reader)?;
                assets.want_clip(clip);
                Some(Shown::Clip(clip))
            }
            (None, Some(frame), _) => {
                let sheet = draws.sheet(frame.span(), reader)?;
                Some(fixed_cell(frame, sheet, assets, reader)?)
            }
            (None, None, Some(text)) => {
                let Draws::Text(sprite) = draws else { return None };
                let first = assets.add_text(sprite, text, reader)?;
                Some(Shown::Cell { first, offset: RandomRange::Fixed(0) })
            }
            (None, None, None) => None,
        };
        if let Some(first_step) = keys.first_step.as_ref().filter(|_| draws != Draws::Unknown) {
            let steps = |clip| assets.clip(clip).steps.len() as u32;
            let last = match &shown {
                Some(Shown::Clip(clip)) => steps(*clip) - 1,
                Some(Shown::ByHeading(clips)) => clips.all().map(steps).min()? - 1,
                _ => return reader.refuse(first_step.span(), "`first_step` needs a sequence to `play`"),
            };
            if first_step.greatest() > last {
                return reader.refuse(first_step.span(), format!("the steps of this sequence run from 0 to {last}"));
            }
        }
        Some(Self { keys, shown })
    }

    /// Changes `sprite` in frame `now`, and gives the cue of a sequence that this begins.
    pub fn apply(&self, sprite: &mut Sprite, assets: &Assets, now: u64) -> Option<Cue> {
        /// Overwrites a field if its key was given.
        fn set<T>(field: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *field = value;
            }
        }
        let keys = &self.keys;
        let seed = sprite.seed;
        set(&mut sprite.position, keys.position.sample(seed).map(Vec2::from));
        set(&mut sprite.anchor, keys.anchor.sample(seed));
        set(&mut sprite.pivot, keys.pivot.sample(seed));
        set(&mut sprite.z, keys.z.sample(seed));
        set(&mut sprite.visible, keys.visible);
        set(&mut sprite.solid, keys.solid.map(Some));
        set(&mut sprite.scale, keys.scale.sample(seed).map(Vec2::from));
        set(&mut sprite.flip, keys.flip);
        set(&mut sprite.faces, keys.faces);
        set(&mut sprite.mirrored, keys.faces.map(|_| false));
        set(&mut sprite.rotation, keys.rotation.sample(seed));
        set(&mut sprite.opacity, keys.opacity.sample(seed));
        set(&mut sprite.hitbox, keys.hitbox.sample(seed));
        set(&mut sprite.parallax, keys.parallax.sample(seed).map(Vec2::from));
        set(&mut sprite.picture.size, keys.size.sample(seed).map(|size| size.map(f64::from).into()));
        set(&mut sprite.look.color, keys.color.as_deref().copied());
        set(&mut sprite.look.reveal, keys.reveal.sample(seed));
        set(&mut sprite.look.tint, keys.tint);
        set(&mut sprite.look.flash, keys.flash.map(Rgba::normalized));
        set(&mut sprite.look.blend, keys.blend);
        set(&mut sprite.look.filter, keys.filter.as_deref().copied());
        set(&mut sprite.look.tile, keys.tile);
        set(&mut sprite.look.clip, keys.clip.sample(seed).map(|clip| Some(clip.rounded())));

        let shown = self.shown.as_ref()?;
        sprite.heading_clips = None;
        let clip = match shown {
            Shown::Cell { first, offset } => {
                sprite.playback = None;
                sprite.show(first + offset.sample(seed), assets);
                return None;
            }
            Shown::Clip(clip) => *clip,
            Shown::ByHeading(clips) => {
                sprite.heading_clips = Some(clips.clone());
                sprite.heading = clips.heading_after(sprite.travel, sprite.heading);
                clips.clip(sprite.heading)
            }
        };
        Some(sprite.play(clip, keys.first_step.sample(seed).unwrap_or(0), assets, now))
    }
}

/// Reports each key that means nothing for what the sprite draws.
fn report_misplaced_keys(keys: &ChangeKeys, draws: Draws, reader: &mut Reader) {
    if draws == Draws::Unknown {
        return;
    }
    if let Some(text) = &keys.text
        && !matches!(draws, Draws::Text(_))
    {
        reader.refuse::<()>(text.span(), "`text` is only for a sprite of text");
    }
    if let Some(reveal) = &keys.reveal
        && !matches!(draws, Draws::Text(_))
    {
        reader.refuse::<()>(reveal.span(), "`reveal` is only for a sprite of text");
    }
    if let Some(size) = &keys.size
        && draws != Draws::Rectangle
    {
        reader.refuse::<()>(size.span(), "`size` is only for a rectangle; use `scale`");
    }
    if let Some(color) = &keys.color
        && matches!(draws, Draws::Sheet(_))
    {
        reader.refuse::<()>(color.span(), "`color` is only for a rectangle or text; use `tint`");
    }
}

/// Smoothing each tile by itself would open seams between them.
fn report_smooth_map(keys: &ChangeKeys, draws: Draws, assets: &Assets, reader: &mut Reader) {
    if let (Some(At { value: Filter::Smooth, span }), Draws::Sheet(sheet)) = (&keys.filter, draws)
        && assets.sheet_entry(sheet).sheet.map().is_some()
    {
        reader.refuse::<()>(span.clone(), "a map cannot be smoothed, but a scene that shows it can, as a sheet");
    }
}

/// Reports an anchor or a pivot of "sheet" where the sheet's file gives none.
fn check_sheet_pivots(keys: &ChangeKeys, draws: Draws, assets: &Assets, reader: &mut Reader) -> Option<()> {
    for point in [&keys.anchor, &keys.pivot] {
        let Some(At { value: BoxPoint::Sheet, span }) = point else { continue };
        let sheet = &assets.sheet_entry(draws.sheet(span.clone(), reader)?).sheet;
        if sheet.cells().iter().all(|cell| cell.pivot.is_none()) {
            reader.refuse::<()>(span.clone(), "the sheet's file has no pivots");
        }
    }
    Some(())
}

/// Looks up a `frame` key in a sheet.
fn fixed_cell(frame: &At<FixedCell>, sheet: SheetId, assets: &mut Assets, reader: &mut Reader) -> Option<Shown> {
    let entry = assets.sheet_entry(sheet);
    let mut find = |item| entry.sheet.find_cell(&At { value: item, span: frame.span() }, reader);
    let offset = match &frame.value {
        FixedCell::Item(item) => RandomRange::Fixed(find(item.clone())? as u32),
        FixedCell::Random(range) => {
            // If the sheet has the last cell of the range, it has them all.
            find(FrameItem::Number(range.greatest()))?;
            range.clone()
        }
    };
    let first = entry.first_cell;
    assets.want_cells(first + offset.least()..=first + offset.greatest());
    Some(Shown::Cell { first, offset })
}
