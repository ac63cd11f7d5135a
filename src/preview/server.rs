//! Answers requests. No part of one is ever used as a path.

use std::{path::Path, sync::Arc, thread};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use tiny_http::{Header, Method, Request, Response, ResponseBox, Server};

use super::{connection::Connection, marks, packet::Detail, state::State};
use crate::{
    base::{Error, Result},
    output::{Format, safe},
    pipeline::Input,
    sheet::Sheet,
};

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each part of the page: its name, its type and its text.
const PAGE: &[(&str, &str, &str)] = &[
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("api.js", SCRIPT, include_str!("page/api.js")),
    ("clip.js", SCRIPT, include_str!("page/clip.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("playback.js", SCRIPT, include_str!("page/playback.js")),
    ("sidebar.js", SCRIPT, include_str!("page/sidebar.js")),
    ("stage.js", SCRIPT, include_str!("page/stage.js")),
    ("timeline.js", SCRIPT, include_str!("page/timeline.js")),
];

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const ON_EVERY_RESPONSE: [(&str, &str); 5] = [
    ("Content-Security-Policy", POLICY),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
];

/// Requests are taken until this is dropped.
pub(super) struct Serving(Arc<Server>);

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

/// Each request gets a thread, since one may wait for a save or encode for minutes.
pub(super) fn start(server: Arc<Server>, state: Arc<State>) -> Result<Serving> {
    let serving = Serving(server.clone());
    thread::Builder::new().spawn(move || {
        for request in server.incoming_requests() {
            let state = state.clone();
            // Without a thread the request is dropped, which answers it with status 500.
            let _ = thread::Builder::new().spawn(move || answer(request, &state));
        }
    })?;
    Ok(serving)
}

fn answer(request: Request, state: &State) {
    let refused = match request.method() {
        _ if !is_from_our_page(&request) => Some(refusal(403, "this page is served only to itself, at 127.0.0.1")),
        Method::Get | Method::Head => None,
        _ => Some(refusal(405, "only GET is answered")),
    };
    let (url, connection) = (request.url().to_owned(), Connection::new(request));
    let response = refused.map_or_else(|| route(&url, state, &connection), Ok);
    let response = response.unwrap_or_else(|error| refusal(422, &error.to_text(false)));
    connection
        .respond(ON_EVERY_RESPONSE.into_iter().fold(response, |response, (name, value)| with(response, name, value)));
}

/// Another site can reach this port under a name of its own (Host), from a script (Origin), or from a tag.
///
/// The port in Host is not checked, so that it can be forwarded to another.
fn is_from_our_page(request: &Request) -> bool {
    let header = |name| request.headers().iter().find(|header| header.field.equiv(name)).map(|it| it.value.as_str());
    let Some(host) = header("Host") else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
        && header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && (request.url() == "/" || matches!(header("Sec-Fetch-Site"), None | Some("same-origin" | "none")))
}

fn route(url: &str, state: &State, connection: &Connection) -> Result<ResponseBox> {
    let path = url.split('?').next().unwrap_or(url).trim_start_matches('/');
    if let Some(&(_, kind, text)) = PAGE.iter().find(|(name, ..)| *name == path) {
        return Ok(body(kind, text));
    }
    let not_found = || Ok(refusal(404, "there is nothing here"));
    let (what, numbers) = path.split_once('/').unwrap_or((path, "0"));
    let Ok(numbers) = numbers.split('/').map(str::parse).collect::<Result<Vec<usize>, _>>() else { return not_found() };
    let (revision, clip, rest) = match (what, &numbers[..]) {
        ("state", &[known]) => return json(&state.after(known as u64)),
        (_, &[revision, clip, ref rest @ ..]) => (revision as u64, clip, rest),
        _ => return not_found(),
    };
    let Some(show) = state.show(revision) else { return Ok(refusal(410, "the input has been saved since")) };
    let packet = |frame, detail| Ok(body("application/octet-stream", show.frame(clip, frame, detail)?));
    let download = |format, extension: &str| {
        let name = download_name(&state.input, show.animation(clip)?.name());
        let file = Response::from_file(show.download(clip, format, || connection.check())?).boxed();
        let file = with(file, "Content-Disposition", &format!("attachment; filename*=UTF-8''{name}.{extension}"));
        Ok(with(file, "Content-Type", &format!("image/{extension}")))
    };
    match (what, rest) {
        ("thumbnail", &[frame]) => packet(frame, Detail::Thumbnail),
        ("picture", &[frame]) => packet(frame, Detail::Picture),
        ("sprites", &[frame]) => packet(frame, Detail::Sprites),
        ("events", []) => json(&marks::of(show.animation(clip)?, &|| state.show(revision).is_some())?),
        ("gif", []) => download(Format::Gif, "gif"),
        ("apng", []) => download(Format::Apng, "png"),
        _ => not_found(),
    }
}

/// Without an extension, and escaped for a header.
fn download_name(input: &Path, sequence: &str) -> String {
    let stem = Input::stem(input).display().to_string();
    let name = if sequence == Sheet::DEFAULT_SEQUENCE { stem } else { format!("{stem}-{sequence}") };
    utf8_percent_encode(&safe(&name), NON_ALPHANUMERIC).to_string()
}

fn json(value: &impl Serialize) -> Result<ResponseBox> {
    Ok(body("application/json", serde_json::to_vec(value).map_err(Error::new)?))
}

fn refusal(status: u16, why: &str) -> ResponseBox {
    body("text/plain; charset=utf-8", why).with_status_code(status)
}

fn body(kind: &str, bytes: impl Into<Vec<u8>>) -> ResponseBox {
    with(Response::from_data(bytes).boxed(), "Content-Type", kind)
}

/// Every header here is ASCII, which is all that can fail.
fn with(response: ResponseBox, name: &str, value: &str) -> ResponseBox {
    Header::from_bytes(name, value).into_iter().fold(response, Response::with_header)
}
