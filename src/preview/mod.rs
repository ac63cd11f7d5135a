//! The live page: a server on the loopback address that shows an input, and loads it again on every save.

mod connection;
mod marks;
mod packet;
mod server;
mod show;
mod state;
mod watcher;

use std::{
    convert::Infallible,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    sync::Arc,
    time::Duration,
};

pub use watcher::Watcher;

use self::{show::Show, state::State};
use crate::{
    base::{Diagnostic, Error, Files, Result},
    pipeline::{Input, View},
    sheet::SheetOptions,
};

/// A failed load is kept quiet for this long, in case the file was only half written.
const GRACE: Duration = Duration::from_millis(100);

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
        Ok(Self { server: tiny_http::Server::from_listener(listener, None).map_err(Error::new)?.into(), port })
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
        let pool = Arc::new(show::pool(rayon::current_num_threads())?);
        let state = Arc::new(State::new(path));
        let mut watcher = Watcher::new()?;
        let _serving = server::start(self.server, state.clone())?;
        loop {
            let files = Files::new();
            let loaded = pool.install(|| {
                let input = Input::open(path, options, &files)?;
                Ok((Show::new(&input, view, pool.clone())?, input))
            });
            watcher.follow(files.paths().into_iter().chain([path.into()]), |_| false)?;
            match loaded.map_err(|error: Error| error.in_file(path)) {
                Ok((show, input)) => {
                    state.publish(Ok(show));
                    report(Ok(&input));
                }
                Err(_) if watcher.changes_within(GRACE)? => continue,
                Err(error) => {
                    state.publish(Err(&error));
                    report(Err(&error));
                }
            }
            watcher.wait()?;
        }
    }
}
