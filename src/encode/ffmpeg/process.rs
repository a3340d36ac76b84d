//! Running ffmpeg. It never outlives the job, and its own words are reported when it fails.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::diag::{Error, Result};
use crate::progress::{Progress, proceed};

const INSTALL: &str = "`sudo apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`";

fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-loglevel", "error"]).env("SVT_LOG", "1").env_remove("FFREPORT");
    command
}

/// The first of `wanted` that the installed ffmpeg has. `purpose` says what it is needed for.
pub fn find_encoder(wanted: &[&'static str], purpose: &str) -> Result<&'static str> {
    let listed = command().arg("-encoders").stdin(Stdio::null()).output().map_err(|cause| {
        let hint = format!("install ffmpeg and put it on the PATH: {INSTALL}");
        Error::new(format!("{purpose} needs ffmpeg, which cannot be run: {cause}"), hint)
    })?;
    if !listed.status.success() {
        let said = String::from_utf8_lossy(&listed.stderr);
        return Err(Error::new(
            format!("ffmpeg failed ({}): {}", listed.status, said.trim()),
            format!("install it again: {INSTALL}"),
        ));
    }
    let listed = String::from_utf8_lossy(&listed.stdout);
    let has = |name: &&str| listed.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
    wanted.iter().copied().find(has).ok_or_else(|| {
        let hint = format!("install a full build of ffmpeg: {INSTALL}");
        Error::new(format!("{purpose} needs the encoder {}, which this ffmpeg lacks", wanted.join(" or ")), hint)
    })
}

pub struct Process {
    child: Child,
    /// Its standard error. A pipe would have to be drained while frames are written.
    log: File,
}

impl Process {
    pub fn start(arguments: &[OsString]) -> Result<Self> {
        let start = || {
            let log = tempfile::tempfile()?;
            let child = command()
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(log.try_clone()?)
                .spawn()?;
            std::io::Result::Ok(Self { child, log })
        };
        start().map_err(|cause| {
            Error::new(
                format!("cannot start ffmpeg: {cause}"),
                "check that it runs, and that the folder for temporary files is writable",
            )
        })
    }

    pub fn feed(&mut self, bytes: &[u8], progress: &dyn Progress) -> Result<()> {
        match self.child.stdin.as_mut().map(|input| input.write_all(bytes)) {
            Some(Ok(())) => Ok(()),
            _ => self.finish(progress).and_then(|()| Err(self.failure("it stopped before the last frame"))),
        }
    }

    /// Ends the input, and waits for the file.
    pub fn finish(&mut self, progress: &dyn Progress) -> Result<()> {
        drop(self.child.stdin.take());
        loop {
            proceed(progress)?;
            match self.child.try_wait() {
                Ok(None) => std::thread::sleep(Duration::from_millis(5)),
                // Some versions exit with 0 after they fail to write the end of the file.
                Ok(Some(status)) if status.success() && !self.said().contains("rror") => return Ok(()),
                Ok(Some(status)) => return Err(self.failure(status)),
                Err(cause) => return Err(self.failure(cause)),
            }
        }
    }

    fn said(&mut self) -> String {
        let mut bytes = Vec::new();
        _ = self.log.rewind().and_then(|()| (&self.log).take(4000).read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).lines().map(str::trim).take(6).collect::<Vec<_>>().join("; ")
    }

    fn failure(&mut self, how: impl std::fmt::Display) -> Error {
        let hint = "check the free space and the size, or try another --codec or format";
        Error::new(format!("ffmpeg failed ({how}): {}", self.said()), hint)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has already ended.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
