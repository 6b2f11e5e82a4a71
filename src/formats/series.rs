//! One file, or a numbered file for each frame.
//!
//! The frames wait in a spool until the last one is ready, so a failure or a cancel before then changes nothing.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use image::RgbaImage;

use super::atomic::{PendingFile, Spool, encode_png, naming};
use super::guard::{Guard, is_same_file};
use super::side_files::SideFiles;

/// As many as four digits can number.
const MOST_FILES: u32 = 10_000;
/// Of all the numbered files together.
const MOST_BYTES: u64 = 4 << 30;

/// The files that an export is to write.
#[derive(Clone, Debug)]
pub(crate) struct Destination {
    /// As the user gave it.
    pub(crate) path: PathBuf,
    /// How many numbered files there are, unless there is just the one.
    count: Option<u32>,
}

impl From<PathBuf> for Destination {
    fn from(path: PathBuf) -> Self {
        Self { path, count: None }
    }
}

impl Destination {
    pub(crate) fn new(path: &Path, count: Option<u32>) -> Self {
        Self { path: path.to_owned(), count }
    }

    /// `hop.obj` gives `hop_0000.obj` and so on.
    fn numbered(&self, index: u32) -> PathBuf {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{index:04}."));
        name.push(self.path.extension().unwrap_or_default());
        self.path.with_file_name(name)
    }

    pub(crate) fn first(&self) -> PathBuf {
        if self.count.is_some() { self.numbered(0) } else { self.path.clone() }
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let others = (1..self.count.unwrap_or(1).min(MOST_FILES)).map(|index| self.numbered(index));
        [self.first()].into_iter().chain(others)
    }

    /// Whether `file` is one of these, or is left over from a longer run of the same name.
    pub(super) fn supersedes(&self, file: &Path) -> bool {
        let number = || file.file_stem()?.to_str()?.rsplit_once('_')?.1.parse().ok();
        match self.count {
            Some(_) => number().is_some_and(|index| is_same_file(file, &self.numbered(index))),
            None => is_same_file(file, &self.path),
        }
    }

    /// Finds out before the work whether every file may be and can be written.
    pub(crate) fn check(&self, guard: &Guard) -> Result<()> {
        let count = self.count.unwrap_or(1);
        ensure!(
            count <= MOST_FILES,
            "will not write {}: it would be {count} files, and the most is {MOST_FILES}; lower the length or the frame rate",
            self.path.display()
        );
        self.files().try_for_each(|file| guard.check(&file))
    }

    /// What the user is told has been saved.
    pub(crate) fn describe(&self) -> String {
        let first = self.first();
        let first = std::path::absolute(&first).unwrap_or(first);
        match self.count {
            Some(2..) => format!("{} and the numbered files after it", first.display()),
            _ => first.display().to_string(),
        }
    }
}

/// The files of a [`Destination`], while they are being made.
pub(crate) struct Series<'a> {
    pub(super) destination: Destination,
    guard: &'a Guard,
    spool: Spool,
    lengths: Vec<u64>,
}

impl<'a> Series<'a> {
    pub(crate) fn create(destination: Destination, guard: &'a Guard) -> Result<Self> {
        destination.check(guard)?;
        Ok(Self { spool: Spool::beside(&destination.first())?, destination, guard, lengths: Vec::new() })
    }

    pub(super) fn push(&mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let start = self.spool.length();
        naming(&self.destination.path, write(&mut self.spool))?;
        self.lengths.push(self.spool.length() - start);
        let Some(count) = self.destination.count else { return Ok(()) };
        // The first frame stands for them all, so that too much work is refused before it is done.
        let expected = self.spool.length().max(self.lengths[0] * u64::from(count));
        naming(&self.destination.path, check_size(expected, MOST_BYTES))
    }

    pub(crate) fn push_png(&mut self, image: &RgbaImage) -> Result<()> {
        self.push(|out| encode_png(out, image))
    }

    pub(super) fn side_files(&self) -> SideFiles<'a> {
        SideFiles::beside(self.destination.clone(), self.guard)
    }

    /// Puts files that need no others in place, and gives what the user should be told.
    pub(crate) fn finish(self) -> Result<Vec<String>> {
        let side_files = self.side_files();
        self.finish_with(side_files, b"")
    }

    /// Puts the side files in place, and then each frame, with `head` before it.
    pub(super) fn finish_with(self, side_files: SideFiles, head: &[u8]) -> Result<Vec<String>> {
        let Self { destination, spool, lengths, .. } = self;
        let mut frames = naming(&destination.path, spool.into_reader())?;
        let mut files = destination.files().zip(lengths).map(|(path, length)| {
            PendingFile::with(&path, |out| Ok(io::copy(&mut head.chain((&mut frames).take(length)), out).map(drop)?))
        });
        // If the disk is too full for even one, the side files are left as they were too.
        let first = files.next().transpose()?;
        let mut notices = side_files.commit()?;
        first.map(Ok).into_iter().chain(files).try_for_each(|file| file?.commit())?;
        let next = destination.count.map(|count| destination.numbered(count)).filter(|next| next.exists());
        notices.extend(next.map(|next| {
            format!("{} was there already, and is no part of this export, which ends just before it", next.display())
        }));
        Ok(notices)
    }
}

/// Refuses an animation that would be too large.
pub(super) fn check_size(bytes: u64, most_bytes: u64) -> Result<()> {
    ensure!(
        bytes <= most_bytes,
        "it would take {} MiB or more, and the most is {} MiB; lower the length, the frame rate or the detail",
        bytes.div_ceil(1 << 20),
        most_bytes >> 20
    );
    Ok(())
}
