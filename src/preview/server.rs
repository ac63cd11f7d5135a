//! Takes requests, and refuses those that do not come from our own page.

use std::{sync::Arc, thread};

use tiny_http::{Method, Request, Server};

use super::{
    connection::Connection,
    routes::{add_header, refusal, route},
    state::SharedState,
};
use crate::base::Result;

const FORBIDDEN: u16 = 403;
const METHOD_NOT_ALLOWED: u16 = 405;
/// The status of a request that was understood, but failed. The page shows its text.
const UNPROCESSABLE: u16 = 422;

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                              connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS_OF_EVERY_RESPONSE: [(&str, &str); 5] = [
    ("Content-Security-Policy", CONTENT_POLICY),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
];

/// A server that takes requests until this is dropped.
pub(super) struct RunningServer(Arc<Server>);

impl Drop for RunningServer {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

/// Each request gets a thread, since one may wait for a save or encode for minutes.
pub(super) fn start(server: Arc<Server>, state: Arc<SharedState>) -> Result<RunningServer> {
    let running = RunningServer(server.clone());
    thread::Builder::new().spawn(move || {
        for request in server.incoming_requests() {
            let state = state.clone();
            // Without a thread the request is dropped, which answers it with status 500.
            let _ = thread::Builder::new().spawn(move || answer(request, &state));
        }
    })?;
    Ok(running)
}

fn answer(request: Request, state: &Arc<SharedState>) {
    let is_ours = is_from_our_page(&request);
    let only_reads = matches!(request.method(), Method::Get | Method::Head);
    let url = request.url().to_owned();
    let connection = Connection::new(request);

    let mut response = if !is_ours {
        refusal(FORBIDDEN, "this page is served only to itself, at 127.0.0.1")
    } else if !only_reads {
        refusal(METHOD_NOT_ALLOWED, "only GET is answered")
    } else {
        route(&url, state, &connection).unwrap_or_else(|error| refusal(UNPROCESSABLE, &error.to_text(false)))
    };
    for (name, value) in HEADERS_OF_EVERY_RESPONSE {
        add_header(&mut response, name, value);
    }
    connection.respond(response);
}

/// Another site can reach this port under a name of its own (Host), from a script (Origin), or from a tag.
fn is_from_our_page(request: &Request) -> bool {
    let Some(host) = header_value(request, "Host") else { return false };
    // The port is not checked, so that it can be forwarded to another.
    let host_name = without_port(host);
    let is_loopback = host_name == "127.0.0.1" || host_name.eq_ignore_ascii_case("localhost");
    let is_our_origin = header_value(request, "Origin").is_none_or(|origin| origin == format!("http://{host}"));
    let is_our_site = matches!(header_value(request, "Sec-Fetch-Site"), None | Some("same-origin" | "none"));
    // A link on any site may open the page itself.
    let opens_the_page = request.url() == "/";
    is_loopback && is_our_origin && (is_our_site || opens_the_page)
}

fn header_value<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    let header = request.headers().iter().find(|header| header.field.equiv(name))?;
    Some(header.value.as_str())
}

fn without_port(host: &str) -> &str {
    match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    }
}
