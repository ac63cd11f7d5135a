//! The way back to the page that made a request.

use std::{
    io::Write,
    sync::Mutex,
    time::{Duration, Instant},
};

use tiny_http::{HTTPVersion, Method, Request, ResponseBox};

use crate::base::{Result, lock};

/// How often a long job asks whether its page is still there: soon enough to stop, and too seldom to cost anything.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// The socket of one request that has not been answered yet. The threads of a download share it.
pub(super) struct Connection {
    writer: Mutex<Box<dyn Write + Send>>,
    last_check: Mutex<Instant>,
    version: HTTPVersion,
    /// Whether the request asked for the headers alone.
    is_head: bool,
}

impl Connection {
    pub fn new(request: Request) -> Self {
        let version = request.http_version().clone();
        let is_head = *request.method() == Method::Head;
        Self { writer: Mutex::new(request.into_writer()), last_check: Mutex::new(Instant::now()), version, is_head }
    }

    /// Fails soon after the page has gone. Only writing shows that, so it sends interim responses, which clients skip.
    pub fn check_open(&self) -> Result<()> {
        let has_interim_responses = self.version >= (1, 1);
        let mut last_check = lock(&self.last_check);
        if has_interim_responses && last_check.elapsed() >= CHECK_INTERVAL {
            *last_check = Instant::now();
            let mut writer = lock(&self.writer);
            writer.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
            writer.flush()?;
        }
        Ok(())
    }

    pub fn respond(self, response: ResponseBox) {
        // The page needs a Content-Length, which a chunked response lacks.
        let response = response.with_chunked_threshold(usize::MAX);
        let mut writer = lock(&self.writer);
        // These fail only if the page has gone.
        let _ = response.raw_print(&mut *writer, self.version, &[], self.is_head, None);
        let _ = writer.flush();
    }
}
