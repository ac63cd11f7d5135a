//! A running ffmpeg.

use std::{
    ffi::OsString,
    io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write},
    process::{Command, Stdio},
    thread::{self, JoinHandle},
};

use crate::{
    base::{Diagnostic, Error, InFile, Result},
    output::{Program, Sink},
};

/// How much of what it says is kept. The cause comes first.
const MOST_STDERR_BYTES: u64 = 2000;

pub(super) struct Ffmpeg {
    /// Dropped before `input`, so that an abandoned ffmpeg is killed and not left to finish.
    sink: Sink,
    program: Program,
    input: Option<PipeWriter>,
    stderr: Option<JoinHandle<String>>,
}

impl Ffmpeg {
    /// Starts it writing to the file of a `revised` sink. `options` are our own, and so may be split at spaces.
    pub fn start(options: &str, sink: Sink) -> Result<Self> {
        // The protocol keeps a path from being read as an option or a URL.
        let mut file = OsString::from("file:");
        file.push(sink.temporary_path());
        let (its_input, input) = io::pipe()?;
        let (errors, its_errors) = io::pipe()?;
        let mut command = Command::new("ffmpeg");
        // Without -xerror, it can fail to write the end of a file and still succeed.
        command.args(["-hide_banner", "-loglevel", "error", "-xerror", "-y"]).args(options.split(' ')).arg(file);
        command.stdin(its_input).stdout(Stdio::null()).stderr(its_errors);
        let program = sink.spawn(command).map_err(|error| {
            let problem = match error.kind() {
                ErrorKind::NotFound => Diagnostic::new("video needs ffmpeg, and there is none on the PATH"),
                _ => Diagnostic::new(format!("cannot start ffmpeg: {error}")),
            };
            problem.with_hint("install ffmpeg, or write .gif, .apng or .webp, which need nothing").in_file(sink.name())
        })?;
        let stderr = thread::Builder::new().spawn(|| read_stderr(errors))?;
        Ok(Self { sink, program, input: Some(input), stderr: Some(stderr) })
    }

    /// Gives it one picture. A broken pipe here is its failure, and not a reader of ours that has seen enough.
    pub fn send(&mut self, planes: &[u8]) -> Result<()> {
        match self.input.as_mut().map(|input| input.write_all(planes)) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and_then(|stderr| Err(self.failure("stopped before the last frame", &stderr))),
        }
    }

    /// Waits for it to end, and gives back the sink with what it wrote.
    pub fn finish(mut self) -> Result<Sink> {
        let stderr = self.wait()?;
        self.sink.adopt()?;
        if self.sink.length() == 0 { Err(self.failure("wrote nothing", &stderr)) } else { Ok(self.sink) }
    }

    /// What it said, if it ends well.
    fn wait(&mut self) -> Result<String> {
        self.input = None;
        let stderr = self.stderr.take().and_then(|stderr| stderr.join().ok()).unwrap_or_default();
        let status = self.program.wait().in_file(self.sink.name())?;
        if status.success() { Ok(stderr) } else { Err(self.failure(&format!("failed ({status})"), &stderr)) }
    }

    fn failure(&self, what: &str, stderr: &str) -> Error {
        let lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        let problem = Diagnostic::new(lines.fold(format!("ffmpeg {what}"), |message, line| message + "\n" + line));
        let hint = if ["Unknown encoder", "Unrecognized option"].iter().any(|sign| stderr.contains(sign)) {
            "install an ffmpeg that has libx264 (for MP4) and libvpx (for WebM)"
        } else {
            "see that the disk has room; .gif, .apng and .webp need no ffmpeg"
        };
        problem.with_hint(hint).in_file(self.sink.name()).into()
    }
}

/// Reads to the end, so that ffmpeg never waits for room to complain.
fn read_stderr(mut errors: PipeReader) -> String {
    let mut stderr = Vec::new();
    let _ = errors.by_ref().take(MOST_STDERR_BYTES).read_to_end(&mut stderr);
    let _ = io::copy(&mut errors, &mut io::sink());
    String::from_utf8_lossy(&stderr).into()
}
