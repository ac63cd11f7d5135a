//! The bytes of one output, on their way to a file or a stream.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use crc32fast::Hasher;

use super::{SharedBytes, SharedWriter, Staged, Target, paths, signature};
use crate::base::{Error, InFile, Result, lock};

const WRITE_BUFFER_BYTES: usize = 64 << 10;
/// What errors call an output that has no path.
const STREAM_NAME: &str = "the output stream";

/// Writes a file, and any missing folders above it. It appears whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut sink = Sink::file(path, false)?;
    sink.put(bytes)?;
    Staged::commit_all([sink.finish()?])
}

/// Takes the bytes of one output. It has a temporary file, a stream, or a file that is copied to a stream at the end.
pub(crate) struct Sink {
    /// What errors call it.
    name: PathBuf,
    /// Written first, if there is one.
    file: Option<BufWriter<File>>,
    stream: Option<SharedWriter>,
    /// The stream again, if it is a buffer in memory.
    memory: Option<SharedBytes>,
    staged: Staged,
    /// Of everything so far; `None` once earlier bytes may have been changed.
    checksum: Option<Hasher>,
    length: u64,
}

impl Sink {
    /// A sink for a file. With `revised`, what was written can be changed before it is finished.
    pub fn file(path: &Path, revised: bool) -> Result<Self> {
        if paths::is_stream(path) {
            return Self::stream(path, open_stream(path).in_file(path)?, revised);
        }
        Ok(Self::new(path, Some(Staged::file(path)?), None))
    }

    /// A sink for an output that is a single file or a stream.
    pub fn open(target: &Target, revised: bool) -> Result<Self> {
        match target {
            Target::File { path, .. } => Self::file(path, revised),
            Target::Stream(stream) => Self::stream(Path::new(STREAM_NAME), stream.clone(), revised),
            Target::Memory(bytes) => {
                Ok(Self { memory: Some(bytes.clone()), ..Self::new(Path::new(STREAM_NAME), None, Some(bytes.clone())) })
            }
            Target::Frames(pattern) => Err(Error::new("this format is written as one file").in_file(&pattern.written)),
        }
    }

    /// A sink that has a file whatever its target, for another program to write.
    #[cfg(feature = "video")]
    pub fn with_file(target: &Target) -> Result<Self> {
        match target {
            Target::Memory(bytes) => Self::stream(Path::new(STREAM_NAME), bytes.clone(), true),
            _ => Self::open(target, true),
        }
    }

    fn stream(name: &Path, stream: SharedWriter, revised: bool) -> Result<Self> {
        Ok(Self::new(name, revised.then(Staged::scratch).transpose()?, Some(stream)))
    }

    fn new(name: &Path, file: Option<(Staged, File)>, stream: Option<SharedWriter>) -> Self {
        let (staged, file) = match file {
            Some((staged, file)) => (staged, Some(BufWriter::with_capacity(WRITE_BUFFER_BYTES, file))),
            None => (Staged::none(), None),
        };
        Self { name: name.into(), file, stream, memory: None, staged, checksum: Some(Hasher::new()), length: 0 }
    }

    /// Appends bytes.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).in_file(&self.name)
    }

    /// How many bytes it has.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// What to call it in an error.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The signature to write next, given that `after` more bytes will follow it.
    pub fn signature(&mut self, after: usize) -> Result<String> {
        let checksum = match self.checksum.clone() {
            Some(checksum) => checksum,
            None => self.revise(|file| file.rewind().and_then(|()| signature::checksum(file)))?,
        };
        Ok(signature::text(checksum, after))
    }

    /// Overwrites bytes that were written earlier, such as a count in a header. The sink must be a `revised` one.
    pub fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        if let Some(memory) = &self.memory {
            let mut memory = lock(memory);
            memory[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            self.checksum = Some(signature::checksum(&memory[..])?);
            return Ok(());
        }
        self.revise(|file| file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes)))
    }

    /// The file of a `revised` sink. If another program writes it, call `adopt` when that has finished.
    pub fn temporary_path(&self) -> &Path {
        self.staged.path()
    }

    /// Starts the program that writes [`temporary_path`](Self::temporary_path). It does not outlive the file.
    #[cfg(feature = "video")]
    pub fn spawn(&self, command: std::process::Command) -> io::Result<super::Program> {
        self.staged.spawn(command)
    }

    /// Takes whatever is now in the file as written.
    #[cfg(feature = "video")]
    pub fn adopt(&mut self) -> Result<()> {
        self.revise(|_| Ok(()))
    }

    fn revise<T>(&mut self, change: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        self.checksum = None;
        let file = self.file.as_mut().ok_or("a stream cannot be revised").in_file(&self.name)?;
        let changed = file.flush().and_then(|()| change(file.get_mut())).in_file(&self.name)?;
        self.length = file.seek(SeekFrom::End(0)).in_file(&self.name)?;
        Ok(changed)
    }

    /// Ends the writing. A file appears only when the result is committed.
    pub fn finish(mut self) -> Result<Staged> {
        self.flush().in_file(&self.name)?;
        if let (Some(file), Some(stream)) = (&mut self.file, &self.stream) {
            let stream = &mut *lock(stream);
            file.rewind().in_file(&self.name)?;
            io::copy(file.get_mut(), stream).in_file(&self.name)?;
            stream.flush().in_file(&self.name)?;
        }
        Ok(self.staged)
    }

    fn with_writer(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match (&mut self.file, &self.stream) {
            (Some(file), _) => write(file),
            (_, Some(stream)) => write(&mut *lock(stream)),
            _ => Ok(()),
        }
    }
}

/// Opens a pipe, a device or a file that is open already, without losing what it has been given so far.
fn open_stream(path: &Path) -> io::Result<SharedWriter> {
    // Opening these again by name would not share the shell's place in the file.
    Ok(match paths::file_descriptor(path) {
        Some(1) => Arc::new(Mutex::new(BufWriter::new(io::stdout()))),
        Some(2) => Arc::new(Mutex::new(BufWriter::new(io::stderr()))),
        _ => Arc::new(Mutex::new(BufWriter::new(File::options().append(true).open(path)?))),
    })
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_writer(|writer| writer.write_all(bytes))?;
        if let Some(checksum) = &mut self.checksum {
            checksum.update(bytes);
        }
        self.length += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_writer(|writer| writer.flush())
    }
}
