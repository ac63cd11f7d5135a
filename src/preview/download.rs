//! What the page asks of a download.

use percent_encoding::percent_decode_str;

use crate::{
    base::{ByteSize, Diagnostic, Error, ErrorKind, Result},
    encode::Settings,
    pipeline::{Resize, View},
};

/// How a download differs from the picture on the page.
pub(super) struct DownloadOptions {
    /// A whole number, or one between 0 and 1. `None` is the input's own.
    pub zoom: Option<f64>,
    pub trim: bool,
    /// The limit, and how the user wrote it.
    pub max_size: Option<(ByteSize, String)>,
}

impl DownloadOptions {
    /// Reads a query such as `zoom=2&trim=true&max-size=256kB`. Without `zoom`, that of `view` holds.
    pub fn parse(query: &str, view: &View) -> Result<Self> {
        let mut options = Self { zoom: zoom_of(view), trim: false, max_size: None };
        for (key, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            let value = percent_decode_str(value).decode_utf8_lossy();
            match (key, value.trim()) {
                ("zoom", "") => options.zoom = None,
                ("zoom", text) => options.zoom = Some(parse_zoom(text)?),
                ("trim", text) => options.trim = text == "true",
                ("max-size", "") => {}
                ("max-size", text) => {
                    let limit = text.parse().map_err(|why| Error::new(format!("the size limit: {why}")))?;
                    options.max_size = Some((limit, text.into()));
                }
                _ => return Err(Error::new(format!("a download has no option `{key}`"))),
            }
        }
        Ok(options)
    }

    /// A clip's view, with this zoom and trim.
    pub fn applied_to(&self, view: &View) -> View {
        View { trim: self.trim, ..view.clone() }.with_zoom(self.zoom)
    }

    /// Gives a download that does not fit the advice that can be followed on the page.
    pub fn explain(&self, error: Error) -> Error {
        match error.diagnostics() {
            [problem] if error.kind() == ErrorKind::DoesNotFit => {
                Diagnostic::new(problem.message()).with_hint("lower the zoom, trim it, or raise the size limit").into()
            }
            _ => error,
        }
    }

    pub fn settings(&self) -> Settings {
        Settings { max_size: self.max_size.as_ref().map(|(limit, _)| *limit), ..Settings::default() }
    }
}

/// By how much a view enlarges or shrinks, if it says.
pub(super) fn zoom_of(view: &View) -> Option<f64> {
    match view.resize {
        Some(Resize::Shrink(scale)) => Some(scale),
        _ => view.zoom.map(f64::from),
    }
}

fn parse_zoom(text: &str) -> Result<f64> {
    View::parse_zoom(text).map_err(|why| Error::new(format!("the zoom: {why}")))
}
