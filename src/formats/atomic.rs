//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, RgbaImage};
use tempfile::NamedTempFile;

/// A file being written beside its target. Dropping it removes it and leaves the target as it was.
pub(super) struct PendingFile {
    temporary: NamedTempFile,
    /// As the user gave it.
    path: PathBuf,
    /// With links followed, so that saving through a link does not replace the link.
    target: PathBuf,
}

impl PendingFile {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let temporary = create_beside(&target).with_context(|| cannot_write(path))?;
        Ok(Self { temporary, path: path.to_owned(), target })
    }

    /// Makes the file and fills it.
    pub(super) fn with(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let file = Self::create(path)?;
        let mut writer = file.writer()?;
        file.named(write(&mut writer).and_then(|()| Ok(writer.flush()?)))?;
        Ok(file)
    }

    /// Flush and drop the writer before committing.
    pub(super) fn writer(&self) -> Result<BufWriter<File>> {
        self.named(self.temporary.as_file().try_clone().map(BufWriter::new).map_err(Into::into))
    }

    /// Names the file in an error.
    pub(super) fn named<T>(&self, result: Result<T>) -> Result<T> {
        result.with_context(|| cannot_write(&self.path))
    }

    pub(super) fn commit(self) -> Result<()> {
        let Self { temporary, path, target } = self;
        let synced = temporary.as_file().sync_all();
        let renamed = synced.and_then(|()| temporary.into_temp_path().persist(target).map_err(|error| error.error));
        renamed.with_context(|| cannot_write(&path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn create_beside(target: &Path) -> Result<NamedTempFile> {
    let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let existing = fs::metadata(target).ok();
    if let Some(existing) = &existing {
        ensure!(existing.is_file(), "something other than a file has that name");
        ensure!(!existing.permissions().readonly(), "it is read-only");
    }
    // Opened here because `tempfile` would make it private to its owner.
    let temporary = tempfile::Builder::new().prefix(".wobblebox-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        // Some file systems have no permissions to set.
        temporary.as_file().set_permissions(existing.permissions()).ok();
    }
    Ok(temporary)
}

/// Writes a file beside `path` and renames it into place, so that a failure never damages an existing file.
pub(crate) fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    PendingFile::with(path, write)?.commit()
}

pub(crate) fn write_png(path: &Path, image: &RgbaImage) -> Result<()> {
    write_atomically(path, |writer| encode_png(writer, image))
}

pub(super) fn encode_png(writer: &mut dyn Write, image: &RgbaImage) -> Result<()> {
    Ok(PngEncoder::new(writer).write_image(image, image.width(), image.height(), ExtendedColorType::Rgba8)?)
}
