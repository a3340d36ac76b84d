//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::temporary::temporary;
use crate::diag::{Error, Result};
use crate::paths::folder_of;

/// Where bytes go. Dropped before [`Sink::finish`], it leaves the previous file as it was.
pub struct Sink {
    /// As the user wrote it.
    name: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    /// The temporary file and the name that it will take. A stream has none.
    pending: Option<(TempPath, PathBuf)>,
    /// Where work in progress goes: the same disk, if this is a file.
    folder: PathBuf,
    written: u64,
}

/// The place for a sink's work in progress.
pub struct Spool {
    name: PathBuf,
    folder: PathBuf,
}

impl Spool {
    /// An empty file with a name, which is removed when that is dropped.
    pub fn named(&self) -> Result<TempPath> {
        temporary(&self.folder.join(self.name.file_name().unwrap_or_default())).map(|(_, path)| path)
    }

    /// A file that goes away by itself, to write and then to read.
    pub fn open(&self) -> Result<(Sink, File)> {
        let file = tempfile::tempfile_in(&self.folder).and_then(|file| Ok((file.try_clone()?, file)));
        let (writer, reader) = file.map_err(|cause| Error::io("write in", &self.folder, &cause))?;
        Ok((Sink { folder: self.folder.clone(), ..Sink::new(&self.name, writer, None) }, reader))
    }
}

/// Standard output without the line buffering, which would search every frame for line ends.
fn standard_output() -> std::io::Result<File> {
    #[cfg(unix)]
    let own = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let own = std::os::windows::io::AsHandle::as_handle(&std::io::stdout()).try_clone_to_owned();
    own.map(File::from)
}

impl Sink {
    fn new(name: &Path, writer: impl Write + Send + 'static, pending: Option<(TempPath, PathBuf)>) -> Self {
        Self {
            name: name.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, Box::new(writer)),
            folder: pending.as_ref().map_or_else(std::env::temp_dir, |(_, target)| folder_of(target).to_owned()),
            pending,
            written: 0,
        }
    }

    pub fn stdout() -> Result<Self> {
        let name = Path::new("standard output");
        Ok(Self::new(name, standard_output().map_err(|cause| Error::io("write", name, &cause))?, None))
    }

    /// A device or a pipe is written into, and a link is written through; neither is replaced.
    pub fn create(path: &Path) -> Result<Self> {
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let stream = File::options().write(true).open(path).map_err(|cause| Error::io("write", path, &cause))?;
            return Ok(Self::new(path, stream, None));
        }
        let target =
            if path.is_symlink() { path.canonicalize().unwrap_or_else(|_| path.to_owned()) } else { path.to_owned() };
        let (file, temporary) = temporary(&target)?;
        Ok(Self::new(path, file, Some((temporary, target))))
    }

    /// Counts what is written, and keeps none of it.
    pub fn counter() -> Self {
        Self::new(Path::new("nothing"), std::io::sink(), None)
    }

    pub fn spool(&self) -> Spool {
        Spool { name: self.name.clone(), folder: self.folder.clone() }
    }

    /// For writers that need a file of their own: `write` puts the whole content at the path that it is given.
    pub fn by_name(&mut self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        if let Some((temporary, _)) = &self.pending {
            write(temporary)?;
            self.written = fs::metadata(temporary).map_err(|cause| self.failure(&cause))?.len();
            return Ok(());
        }
        let path = self.spool().named()?;
        write(&path)?;
        self.append(&File::open(&path).map_err(|cause| self.failure(&cause))?)
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    pub fn failure(&self, cause: &std::io::Error) -> Error {
        Error::io("write", &self.name, cause)
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| self.failure(&cause))
    }

    /// Appends the whole of `file`.
    pub fn append(&mut self, mut file: &File) -> Result<()> {
        file.rewind().and_then(|()| std::io::copy(&mut file, self)).map(drop).map_err(|cause| self.failure(&cause))
    }

    /// Gives the file its name, and returns its size.
    pub fn finish(self) -> Result<u64> {
        self.finish_with(|temporary, target| temporary.persist(target))
    }

    fn finish_with(
        mut self,
        rename: impl FnOnce(TempPath, &Path) -> std::result::Result<(), tempfile::PathPersistError>,
    ) -> Result<u64> {
        self.writer.flush().map_err(|cause| self.failure(&cause))?;
        let Self { name, writer, pending, written, .. } = self;
        drop(writer);
        if let Some((temporary, target)) = pending {
            rename(temporary, &target).map_err(|failed| Error::io("write", &name, &failed.error))?;
        }
        Ok(written)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.writer.write(bytes).inspect(|&count| self.written += count as u64)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.writer.flush()
    }
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut sink = Sink::create(path)?;
    sink.put(bytes)?;
    sink.finish().map(drop)
}

/// Like [`write_whole`], but nothing that is there is ever replaced.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut sink = Sink::create(path)?;
    sink.put(bytes)?;
    sink.finish_with(|temporary, target| temporary.persist_noclobber(target)).map(drop)
}

/// A file that is not there is as good as removed.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(Error::io("remove", path, &cause)),
        _ => Ok(()),
    }
}
