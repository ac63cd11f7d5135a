//! `preview` and `render --watch`, through the program.

mod browser;
mod download;
mod options;
mod project;
mod reload;
mod server;
mod watch;

#[path = "../common/folder.rs"]
mod folder;

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use image::{Rgba, RgbaImage};
use serde_json::Value;

use crate::folder::Folder;

const PROGRAM: &str = env!("CARGO_BIN_EXE_spriteanim");
/// What has not happened by then never will.
const PATIENCE: Duration = Duration::from_secs(30);
/// Long enough for a reload that should not happen to show itself.
const LULL: Duration = Duration::from_millis(400);

/// What the server sends during a long download, to learn whether the page is still there.
const INTERIM: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A scene that is one picture, two pixels square.
fn scene_of(file: &str) -> String {
    format!("size = [2, 2]\nframes = 3\nsheets.art.file = '{file}'\nsprites = [{{ sheet = 'art' }}]\n")
}

impl Folder {
    fn new() -> Self {
        Self::empty()
    }

    fn paint(&self, name: &str, color: [u8; 4]) -> &Self {
        self.image(name, &RgbaImage::from_pixel(2, 2, Rgba(color)))
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.program(line.split_whitespace());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("TMPDIR", self.root()).env("TMP", self.root());
        command
    }

    fn output(&self, line: &str) -> Vec<u8> {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// What a command that must end with status 2 says.
    fn refusal(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }

    fn start(&self, line: &str) -> Running {
        let mut child = self.command(line).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Running { child, lines }
    }

    fn preview(&self, arguments: &str) -> Server {
        self.serve(&format!("preview --no-open {arguments}"))
    }

    /// Starts a command line that opens a preview.
    fn serve(&self, line: &str) -> Server {
        let mut running = self.start(line);
        let mut url = String::new();
        BufReader::new(running.child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let port = url.strip_prefix("http://127.0.0.1:").and_then(|rest| rest.strip_suffix("/\n")).expect(&url);
        Server { running, port: port.parse().unwrap() }
    }
}

/// The program, which is ended when this is dropped.
struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    #[track_caller]
    fn says(&self, text: &str) {
        while !self.lines.recv_timeout(PATIENCE).expect(text).contains(text) {}
    }

    #[track_caller]
    fn says_no_more(&self) {
        assert_eq!(self.lines.recv_timeout(LULL).ok(), None);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

struct Server {
    running: Running,
    port: u16,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Server {
    /// `request` is the first line without its version, and `headers` end in CRLF.
    fn ask(&self, request: &str, headers: &str) -> Reply {
        let (mut stream, mut bytes) = (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), Vec::new());
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_end(&mut bytes).unwrap();
        while bytes.starts_with(INTERIM) {
            bytes.drain(..INTERIM.len());
        }
        let body = bytes.split_off(bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    fn get(&self, path: &str) -> Reply {
        self.ask(&format!("GET {path}"), &format!("Host: 127.0.0.1:{}\r\n", self.port))
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).body).unwrap()
    }

    /// The first state from now on that `suits`.
    fn state(&self, suits: impl Fn(&Value) -> bool) -> Value {
        self.state_at("", suits)
    }

    /// The same, for the addresses that have this `ending` after the revision.
    fn state_at(&self, ending: &str, suits: impl Fn(&Value) -> bool) -> Value {
        let mut state = self.json(&format!("/state/0{ending}"));
        while !suits(&state) {
            state = self.json(&format!("/state/{}{ending}", state["revision"]));
        }
        state
    }

    /// The names in the list of a project.
    fn names(&self) -> Vec<String> {
        self.state(|_| true);
        let entries = self.json("/entries");
        entries.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap().into()).collect()
    }

    /// Chooses an entry by its name, and gives its first state from now on that `suits`.
    fn entry(&self, name: &str, suits: impl Fn(&Value) -> bool) -> Value {
        let place = self.names().iter().position(|listed| listed == name).expect(name);
        self.state_at(&format!("/{}", self.json("/entries")[place]["number"]), suits)
    }

    /// Asks about the latest good load, again if another replaces it meanwhile.
    fn current(&self, what: &str, rest: &str) -> Reply {
        let ask = || {
            let state = self.state(|state| state["loaded"].is_object());
            self.get(&format!("/{what}/{}/{rest}", state["loaded"]["revision"]))
        };
        std::iter::repeat_with(ask).find(|reply| reply.status != 410).unwrap()
    }

    /// The header of a frame, and its RGBA bytes.
    fn frame(&self, detail: &str, clip: usize, frame: usize) -> (Value, Vec<u8>) {
        let packet = self.current(detail, &format!("{clip}/{frame}")).body;
        let (length, rest) = packet.split_first_chunk().unwrap();
        let (header, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let header: Value = serde_json::from_slice(header).unwrap();
        let (palette, pixels) = rest.split_at(4 * header["colors"].as_u64().unwrap() as usize);
        let color = |&index: &u8| &palette[4 * usize::from(index)..][..4];
        (header, if palette.is_empty() { pixels.into() } else { pixels.iter().flat_map(color).copied().collect() })
    }

    /// Waits until the first pixel has this colour.
    #[track_caller]
    fn shows(&self, color: [u8; 4]) {
        eventually(|| self.frame("picture", 0, 0).1[..4] == color);
    }
}

#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
