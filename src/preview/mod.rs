//! The live page: a server on the loopback address that shows an input or a project, and follows every save.

mod catalog;
mod clips;
mod command;
mod connection;
mod download;
mod loaded;
mod loader;
mod markers;
mod packet;
mod routes;
mod server;
mod shell;
mod state;
mod watch_roots;
mod watcher;

use std::{
    convert::Infallible,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
};

pub use watcher::Watcher;

use self::{
    catalog::{Catalog, follow_folder},
    loaded::{LoadedInput, new_pool},
    state::SharedState,
};
use crate::{
    base::{Diagnostic, Error, Result},
    pipeline::{Input, View},
    project::Search,
    sheet::SheetOptions,
};

/// The server of the live page, listening on 127.0.0.1.
pub struct Preview {
    server: Arc<tiny_http::Server>,
    port: u16,
    setup: PreviewSetup,
}

/// What the user asked to see, and how.
#[derive(Default)]
struct PreviewSetup {
    /// An input or a folder, as the user gave it.
    path: PathBuf,
    options: SheetOptions,
    view: View,
    /// Whether a folder is searched even if it holds only frames.
    is_recursive: bool,
    /// The options that the user gave for any input: the name of a field, and its value as they wrote it.
    arguments: Vec<(String, String)>,
    /// Those that are only for sheets.
    sheet_arguments: Vec<(String, String)>,
}

/// What the threads of a preview tell the one that runs it.
enum PreviewEvent {
    Loaded {
        loaded: Arc<LoadedInput>,
        is_reload: bool,
    },
    /// A load failed.
    Failed(Error),
    /// A search changed the list.
    Searched(Search),
    /// Files cannot be watched, so the preview ends.
    Stopped(Error),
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
        Ok(Self { server: Arc::new(server), port, setup: PreviewSetup::default() })
    }

    /// Whether to list what is in a folder even if it holds only frames.
    pub fn recursive(mut self, is_recursive: bool) -> Self {
        self.setup.is_recursive = is_recursive;
        self
    }

    /// The options to repeat in the command that the page shows for a download: a field's name, and its value.
    pub fn with_arguments(mut self, for_any: Vec<(String, String)>, for_sheets: Vec<(String, String)>) -> Self {
        self.setup.arguments = for_any;
        self.setup.sheet_arguments = for_sheets;
        self
    }

    /// The address of the page.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Shows an input, or lists those in a folder. It returns only if files cannot be watched.
    ///
    /// `on_load` is told of each load that fails, and of each other's path, its input and whether it follows a save.
    /// `on_search` is told of each search that changes the list.
    ///
    /// `options` are for sheets. It works on threads of its own, as many as the current rayon pool has.
    pub fn run(
        self,
        path: &Path,
        options: &SheetOptions,
        view: &View,
        mut on_load: impl FnMut(Result<(&Path, &Input, bool), &Error>),
        mut on_search: impl FnMut(&Search),
    ) -> Result<Infallible> {
        let setup = PreviewSetup { path: path.into(), options: options.clone(), view: view.clone(), ..self.setup };
        let (sender, events) = mpsc::channel();
        let state = Arc::new(SharedState::new(setup, new_pool(rayon::current_num_threads())?, sender));
        let _running = server::start(self.server, state.clone())?;
        if path.is_dir() {
            thread::Builder::new().spawn(move || {
                let Err(error) = follow_folder(&state);
                state.send(PreviewEvent::Stopped(error));
            })?;
        } else {
            state.publish_catalog(&Catalog::of_input(path))?;
        }
        loop {
            match events.recv().map_err(Error::new)? {
                PreviewEvent::Loaded { loaded, is_reload } => {
                    on_load(Ok((&loaded.found.path, &loaded.input, is_reload)))
                }
                PreviewEvent::Failed(error) => on_load(Err(&error)),
                PreviewEvent::Searched(search) => on_search(&search),
                PreviewEvent::Stopped(error) => return Err(error),
            }
        }
    }
}
