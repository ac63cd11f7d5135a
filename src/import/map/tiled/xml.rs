//! Reads Tiled's XML files: maps (`.tmx`), tilesets (`.tsx`) and templates (`.tx`).

use super::schema::{
    TileData, TiledChunk, TiledColor, TiledFrame, TiledLayer, TiledMap, TiledObject, TiledOffset, TiledTemplate,
    TiledTile, TiledTileset,
};
use crate::{
    base::Result,
    import::{
        json::syntax::{Entries, JsonBool, JsonNumber, JsonWhole},
        text,
        tree::Element,
    },
};

pub(super) fn map(element: &Element) -> Result<TiledMap> {
    expect_root(element, "map")?;
    Ok(TiledMap {
        orientation: string(element, "orientation"),
        renderorder: string(element, "renderorder"),
        width: whole(element, "width")?,
        height: whole(element, "height")?,
        tilewidth: whole(element, "tilewidth")?,
        tileheight: whole(element, "tileheight")?,
        hexsidelength: whole(element, "hexsidelength")?,
        staggeraxis: string(element, "staggeraxis"),
        staggerindex: string(element, "staggerindex"),
        infinite: flag(element, "infinite")?.unwrap_or_default(),
        backgroundcolor: color(element, "backgroundcolor")?,
        parallaxoriginx: number(element, "parallaxoriginx")?.unwrap_or_default(),
        parallaxoriginy: number(element, "parallaxoriginy")?.unwrap_or_default(),
        tilesets: each(element, "tileset", tileset)?,
        layers: layers(element)?,
    })
}

pub(super) fn tileset(element: &Element) -> Result<TiledTileset> {
    expect_root(element, "tileset")?;
    let (image, transparentcolor) = image(element)?;
    let tileoffset = match element.child("tileoffset") {
        Some(offset) => TiledOffset { x: whole(offset, "x")?, y: whole(offset, "y")? },
        None => TiledOffset::default(),
    };
    Ok(TiledTileset {
        firstgid: whole(element, "firstgid")?,
        source: element.attribute("source").map(String::from),
        name: string(element, "name"),
        tilewidth: whole(element, "tilewidth")?,
        tileheight: whole(element, "tileheight")?,
        margin: whole(element, "margin")?,
        spacing: whole(element, "spacing")?,
        image,
        transparentcolor,
        tileoffset,
        objectalignment: string(element, "objectalignment"),
        tilerendersize: string(element, "tilerendersize"),
        fillmode: string(element, "fillmode"),
        tiles: Entries(each(element, "tile", |each| Ok((String::new(), tile(each)?)))?),
    })
}

pub(super) fn template(element: &Element) -> Result<TiledTemplate> {
    expect_root(element, "template")?;
    Ok(TiledTemplate {
        tileset: element.child("tileset").map(tileset).transpose()?,
        object: element.child("object").map(object).transpose()?.unwrap_or_default(),
    })
}

fn tile(element: &Element) -> Result<TiledTile> {
    let frame =
        |frame: &Element| Ok(TiledFrame { tileid: whole(frame, "tileid")?, duration: whole(frame, "duration")? });
    let animation = element.child("animation").map(|animation| each(animation, "frame", frame));
    Ok(TiledTile {
        id: whole(element, "id")?,
        image: image(element)?.0,
        x: whole(element, "x")?,
        y: whole(element, "y")?,
        width: whole(element, "width")?,
        height: whole(element, "height")?,
        animation: animation.transpose()?.unwrap_or_default(),
    })
}

/// The layers of a map or a group.
fn layers(parent: &Element) -> Result<Box<[TiledLayer]>> {
    let is_layer = |child: &&Element| matches!(child.name, "layer" | "objectgroup" | "imagelayer" | "group");
    parent.children.iter().filter(is_layer).map(layer).collect()
}

fn layer(element: &Element) -> Result<TiledLayer> {
    let (image, transparentcolor) = image(element)?;
    let mut layer = TiledLayer {
        kind: element.name.into(),
        name: string(element, "name"),
        visible: flag(element, "visible")?,
        opacity: number(element, "opacity")?,
        tintcolor: color(element, "tintcolor")?,
        mode: string(element, "mode"),
        offsetx: number(element, "offsetx")?,
        offsety: number(element, "offsety")?,
        x: number(element, "x")?.unwrap_or_default(),
        y: number(element, "y")?.unwrap_or_default(),
        parallaxx: number(element, "parallaxx")?,
        parallaxy: number(element, "parallaxy")?,
        draworder: string(element, "draworder"),
        objects: each(element, "object", object)?.into(),
        image,
        transparentcolor,
        repeatx: flag(element, "repeatx")?.unwrap_or_default(),
        repeaty: flag(element, "repeaty")?.unwrap_or_default(),
        layers: layers(element)?,
        ..TiledLayer::default()
    };
    if let Some(data) = element.child("data") {
        layer.width = whole(element, "width")?;
        layer.height = whole(element, "height")?;
        layer.encoding = string(data, "encoding");
        layer.compression = string(data, "compression");
        layer.chunks = each(data, "chunk", chunk)?;
        let is_blank = data.children.is_empty() && data.content.trim().is_empty();
        if layer.chunks.is_empty() && !is_blank {
            layer.data = Some(tile_data(data)?);
        }
    }
    Ok(layer)
}

fn chunk(element: &Element) -> Result<TiledChunk> {
    Ok(TiledChunk {
        x: whole(element, "x")?,
        y: whole(element, "y")?,
        width: whole(element, "width")?,
        height: whole(element, "height")?,
        data: tile_data(element)?,
    })
}

fn tile_data(element: &Element) -> Result<TileData> {
    if element.children.is_empty() {
        return Ok(TileData::Encoded(element.content.to_string()));
    }
    each(element, "tile", |tile| whole(tile, "gid").map(|id| id.0)).map(TileData::Ids)
}

fn object(element: &Element) -> Result<TiledObject> {
    Ok(TiledObject {
        gid: element.attribute("gid").map(|_| whole(element, "gid")).transpose()?,
        template: element.attribute("template").map(String::from),
        x: number(element, "x")?.unwrap_or_default(),
        y: number(element, "y")?.unwrap_or_default(),
        width: number(element, "width")?,
        height: number(element, "height")?,
        rotation: number(element, "rotation")?,
        opacity: number(element, "opacity")?,
        visible: flag(element, "visible")?,
    })
}

/// The path of an element's image, or nothing, and the colour that stands for transparency in it.
fn image(parent: &Element) -> Result<(String, Option<TiledColor>)> {
    match parent.child("image") {
        Some(image) => Ok((string(image, "source"), color(image, "trans")?)),
        None => Ok((String::new(), None)),
    }
}

fn expect_root(element: &Element, name: &str) -> Result<()> {
    if element.name == name {
        return Ok(());
    }
    Err(element.problem(format!("expected the <{name}> of a Tiled file, not <{}>", element.name)).into())
}

/// Reads each child of this name.
fn each<T>(parent: &Element, name: &str, read: impl Fn(&Element) -> Result<T>) -> Result<Vec<T>> {
    parent.children.iter().filter(|child| child.name == name).map(read).collect()
}

fn string(element: &Element, name: &str) -> String {
    element.attribute(name).unwrap_or_default().into()
}

fn flag(element: &Element, name: &str) -> Result<Option<JsonBool>> {
    Ok(element.flag(name)?.map(JsonBool))
}

/// A whole number, which is 0 if it is not given.
fn whole<T: TryFrom<i64> + Default>(element: &Element, name: &str) -> Result<JsonWhole<T>> {
    let value =
        attribute(element, name, "a whole number in range", |value| JsonNumber(text::number(value)?).try_into().ok())?;
    Ok(value.unwrap_or_default())
}

fn number(element: &Element, name: &str) -> Result<Option<JsonNumber>> {
    attribute(element, name, "a number", |value| text::number(value).map(JsonNumber))
}

fn color(element: &Element, name: &str) -> Result<Option<TiledColor>> {
    attribute(element, name, "a colour such as #RRGGBB", |value| String::from(value).try_into().ok())
}

fn attribute<T>(element: &Element, name: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let Some(written) = element.attribute(name).filter(|written| !written.is_empty()) else { return Ok(None) };
    match parse(written) {
        Some(value) => Ok(Some(value)),
        None => Err(element.problem(format!("`{name}` must be {expected}, not `{written}`")).into()),
    }
}
