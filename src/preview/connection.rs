//! The way back to the page that made a request.

use std::{
    io::Write,
    sync::Mutex,
    time::{Duration, Instant},
};

use tiny_http::{HTTPVersion, Method, Request, ResponseBox};

use crate::base::{Result, lock};

const BETWEEN_CHECKS: Duration = Duration::from_millis(250);

pub(super) struct Connection {
    writer: Mutex<Box<dyn Write + Send>>,
    checked: Mutex<Instant>,
    version: HTTPVersion,
    is_head: bool,
}

impl Connection {
    pub fn new(request: Request) -> Self {
        let (version, is_head) = (request.http_version().clone(), *request.method() == Method::Head);
        Self { writer: request.into_writer().into(), checked: Instant::now().into(), version, is_head }
    }

    /// Fails soon after the page has gone. Only writing shows that, so it sends interim responses, which clients skip.
    pub fn check(&self) -> Result<()> {
        let mut checked = lock(&self.checked);
        if checked.elapsed() >= BETWEEN_CHECKS && self.version >= (1, 1) {
            *checked = Instant::now();
            let mut writer = lock(&self.writer);
            writer.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
            writer.flush()?;
        }
        Ok(())
    }

    pub fn respond(self, response: ResponseBox) {
        let (mut writer, response) = (lock(&self.writer), response.with_chunked_threshold(usize::MAX));
        // It fails only if the page has gone.
        let _ = response.raw_print(&mut *writer, self.version, &[], self.is_head, None).and_then(|()| writer.flush());
    }
}
