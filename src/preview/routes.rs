//! What each address gives. No part of an address is ever used as a path on disk.
//!
//! | Address | Gives |
//! |---|---|
//! | `/`, `/main.js` and so on | the page |
//! | `/entries` | what a search found, each with its number |
//! | `/state/REVISION`, then perhaps `/ENTRY` | the latest load, once there is another revision than this one |
//! | `/picture`, `/sprites` or `/thumbnail`, then `/REVISION/CLIP/FRAME` | a frame's packet |
//! | `/pick/REVISION/CLIP/FRAME/X/Y` | the names of the sprites that draw on a pixel |
//! | `/events/REVISION/CLIP` | the timeline's markers |
//! | `/gif` or `/apng`, then `/REVISION/CLIP?OPTIONS` | a download |
//! | `/commands/REVISION/CLIP?OPTIONS` | the commands that write the same as the downloads |

use std::{fs::File, sync::Arc};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json_lenient::json;
use tiny_http::{Header, Response, ResponseBox};

use super::{
    command::{extension, render_command},
    connection::Connection,
    download::DownloadOptions,
    markers::timeline_events,
    packet::FrameDetail,
    state::SharedState,
};
use crate::{
    base::{Error, Result},
    output::Format,
    pipeline::Written,
};

const NOT_FOUND: u16 = 404;
/// The status of a request about a load that a newer one has replaced.
const GONE: u16 = 410;

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each file of the page: its name, its content type and its text.
const PAGE_FILES: &[(&str, &str, &str)] = &[
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("api.js", SCRIPT, include_str!("page/api.js")),
    ("clip.js", SCRIPT, include_str!("page/clip.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("downloads.js", SCRIPT, include_str!("page/downloads.js")),
    ("list.js", SCRIPT, include_str!("page/list.js")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("markers.js", SCRIPT, include_str!("page/markers.js")),
    ("onion.js", SCRIPT, include_str!("page/onion.js")),
    ("playback.js", SCRIPT, include_str!("page/playback.js")),
    ("project.js", SCRIPT, include_str!("page/project.js")),
    ("saved.js", SCRIPT, include_str!("page/saved.js")),
    ("shortcuts.js", SCRIPT, include_str!("page/shortcuts.js")),
    ("sidebar.js", SCRIPT, include_str!("page/sidebar.js")),
    ("stage.js", SCRIPT, include_str!("page/stage.js")),
    ("status.js", SCRIPT, include_str!("page/status.js")),
    ("timeline.js", SCRIPT, include_str!("page/timeline.js")),
];

pub(super) fn route(url: &str, state: &Arc<SharedState>, connection: &Connection) -> Result<ResponseBox> {
    let (without_query, query) = url.split_once('?').unwrap_or((url, ""));
    let address = without_query.trim_start_matches('/');
    if let Some(&(_, content_type, text)) = PAGE_FILES.iter().find(|(name, ..)| *name == address) {
        return Ok(response(content_type, text));
    }
    if address == "entries" {
        return json(&state.describe_entries());
    }

    let Some((resource, revision, numbers)) = parse_address(address) else { return Ok(not_found()) };
    if resource == "state" && numbers.len() <= 1 {
        return json(&state.describe_next(revision, numbers.first().copied())?);
    }
    let Some((&clip, numbers)) = numbers.split_first() else { return Ok(not_found()) };
    let Some(loaded) = state.loaded(revision) else { return Ok(refusal(GONE, "the input has been saved since")) };

    let packet = |frame, detail| Ok(response("application/octet-stream", loaded.frame(clip, frame, detail)?));
    let options = || DownloadOptions::parse(query, &state.setup.view);
    let download = |format| {
        let (file, written) = loaded.download(clip, format, &options()?, || connection.check_open())?;
        Ok(attachment(file, &loaded.download_stem(clip)?, extension(format), &written))
    };
    let command = |format| render_command(&state.setup, &loaded, clip, &options()?, format);
    match (resource, numbers) {
        ("thumbnail", &[frame]) => packet(frame, FrameDetail::Thumbnail),
        ("picture", &[frame]) => packet(frame, FrameDetail::Picture),
        ("sprites", &[frame]) => packet(frame, FrameDetail::Sprites),
        ("pick", &[frame, x, y]) => match (u32::try_from(x), u32::try_from(y)) {
            (Ok(x), Ok(y)) => json(&loaded.sprites_at(clip, frame, x, y)?),
            _ => Ok(not_found()),
        },
        ("events", []) => {
            let is_current = || state.loaded(revision).is_some();
            json(&timeline_events(loaded.animation(clip)?, &is_current)?)
        }
        ("gif", []) => download(Format::Gif),
        ("apng", []) => download(Format::Apng),
        ("commands", []) => json(&json!({ "gif": command(Format::Gif)?, "apng": command(Format::Apng)? })),
        _ => Ok(not_found()),
    }
}

/// Splits `resource/revision/number/number…` into its parts.
fn parse_address(address: &str) -> Option<(&str, u64, Vec<usize>)> {
    let mut parts = address.split('/');
    let resource = parts.next()?;
    let revision = parts.next()?.parse().ok()?;
    let numbers = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    Some((resource, revision, numbers))
}

/// An image that the browser saves instead of showing. A header has the `Written` of page/api.js.
fn attachment(file: File, name: &str, extension: &str, written: &Written) -> ResponseBox {
    let facts = json!({ "summary": written.to_string(), "hasLosses": !written.losses.is_empty() }).to_string();
    let escaped_name = utf8_percent_encode(name, NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{escaped_name}.{extension}");
    let mut response = Response::from_file(file).boxed();
    add_header(&mut response, "Content-Disposition", &disposition);
    add_header(&mut response, "Spriteanim-Written", &utf8_percent_encode(&facts, NON_ALPHANUMERIC).to_string());
    add_header(&mut response, "Content-Type", &format!("image/{extension}"));
    response
}

fn json(value: &impl Serialize) -> Result<ResponseBox> {
    let bytes = serde_json_lenient::to_vec(value).map_err(Error::new)?;
    Ok(response("application/json", bytes))
}

fn not_found() -> ResponseBox {
    refusal(NOT_FOUND, "there is nothing here")
}

pub(super) fn refusal(status: u16, reason: &str) -> ResponseBox {
    response("text/plain; charset=utf-8", reason).with_status_code(status)
}

fn response(content_type: &str, body: impl Into<Vec<u8>>) -> ResponseBox {
    let mut response = Response::from_data(body).boxed();
    add_header(&mut response, "Content-Type", content_type);
    response
}

pub(super) fn add_header(response: &mut ResponseBox, name: &str, value: &str) {
    // Only text that is not ASCII is refused, and every header here is ASCII.
    if let Ok(header) = Header::from_bytes(name, value) {
        response.add_header(header);
    }
}
