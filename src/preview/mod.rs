//! The live page: a server on the loopback address that shows an input, and loads it again on every save.

mod clips;
mod connection;
mod loaded;
mod markers;
mod packet;
mod routes;
mod server;
mod state;
mod watch_roots;
mod watcher;

use std::{
    convert::Infallible,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    sync::Arc,
    time::Duration,
};

pub use watcher::Watcher;

use self::{
    loaded::{LoadedInput, new_pool},
    state::SharedState,
};
use crate::{
    base::{Diagnostic, Error, Files, Result},
    pipeline::{Input, View},
    sheet::SheetOptions,
};

/// A failed load is not reported for this long, in case the file was only half written.
const ERROR_DELAY: Duration = Duration::from_millis(100);

/// The server of the live page, listening on 127.0.0.1.
pub struct Preview {
    server: Arc<tiny_http::Server>,
    port: u16,
}

impl Preview {
    /// Listens on a port; on any free one if it is 0.
    pub fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Diagnostic::new(format!("cannot listen on port {port}: {error}"))
                .with_hint("choose another port, or none to have a free one found")
        })?;
        // Connections inherit this. Without it, the end of a response can wait 40 ms for an acknowledgement.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        let port = listener.local_addr()?.port();
        let server = tiny_http::Server::from_listener(listener, None).map_err(Error::new)?;
        Ok(Self { server: Arc::new(server), port })
    }

    /// The address of the page.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Shows an input, and tells `report` how each load went. It returns only if files cannot be watched.
    ///
    /// `options` are for sheets. It works on threads of its own, as many as the current rayon pool has.
    pub fn run(
        self,
        path: &Path,
        options: &SheetOptions,
        view: &View,
        mut report: impl FnMut(Result<&Input, &Error>),
    ) -> Result<Infallible> {
        let pool = Arc::new(new_pool(rayon::current_num_threads())?);
        let state = Arc::new(SharedState::new(path));
        let mut watcher = Watcher::new()?;
        let _running = server::start(self.server, state.clone())?;
        loop {
            let files = Files::new();
            let load = pool.install(|| -> Result<_> {
                let input = Input::open(path, options, &files)?;
                let loaded = LoadedInput::new(&input, view, pool.clone())?;
                Ok((loaded, input))
            });
            watcher.follow(files.paths().into_iter().chain([path.into()]), |_| false)?;
            match load.map_err(|error| error.in_file(path)) {
                Ok((loaded, input)) => {
                    state.publish(Ok(loaded));
                    report(Ok(&input));
                }
                Err(_) if watcher.changes_within(ERROR_DELAY)? => continue,
                Err(error) => {
                    state.publish(Err(&error));
                    report(Err(&error));
                }
            }
            watcher.wait()?;
        }
    }
}
