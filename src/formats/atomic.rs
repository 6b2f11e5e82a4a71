//! Files that appear whole or not at all.
//!
//! A file has no name until it is complete, so the system clears it away however the program ends.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, RgbaImage};

/// A file being written. Dropping it leaves the target as it was.
pub(super) struct PendingFile {
    draft: File,
    /// As the user gave it.
    path: PathBuf,
    /// With links followed, so that saving through a link does not replace the link.
    target: PathBuf,
}

impl PendingFile {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let draft = naming(path, create_beside(&target))?;
        Ok(Self { draft, path: path.to_owned(), target })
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
        self.named(self.draft.try_clone().map(BufWriter::new).map_err(Into::into))
    }

    /// Names the file in an error.
    pub(super) fn named<T>(&self, result: Result<T>) -> Result<T> {
        naming(&self.path, result)
    }

    pub(super) fn commit(self) -> Result<()> {
        self.named(self.replace_target())
    }

    /// Only a rename replaces a file in one step, so the draft has a name of its own for a moment.
    fn replace_target(&self) -> Result<()> {
        let folder = folder_of(&self.target);
        let mut names = tempfile::Builder::new();
        let named = names.prefix("wobblebox-").suffix(".part").make_in(folder, |name| give_name(&self.draft, name))?;
        if let Ok(existing) = fs::metadata(&self.target) {
            // Some file systems have no permissions to set.
            fs::set_permissions(named.path(), existing.permissions()).ok();
        }
        named.persist(&self.target).map_err(|failure| failure.error)?;
        // The new name should outlast a power cut, but not every system can open a folder to flush it.
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }
}

/// Puts the draft on the disk as `name`. Linux can name the draft itself on most file systems; elsewhere it is copied.
fn give_name(mut draft: &File, name: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        draft.sync_all()?;
        let link = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        if linkat(CWD, link, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    let mut copy = File::create_new(name)?;
    let copied = draft.rewind().and_then(|()| io::copy(&mut draft, &mut copy)).and_then(|_| copy.sync_all());
    drop(copy);
    copied.inspect_err(|_| drop(fs::remove_file(name)))
}

/// Bytes that wait to go into a file. They are kept on its disk, since the system's temporary folder may be memory.
pub(super) struct Spool {
    writer: BufWriter<File>,
    length: u64,
}

impl Spool {
    pub(super) fn beside(path: &Path) -> Result<Self> {
        Ok(Self { writer: BufWriter::new(PendingFile::create(path)?.draft), length: 0 })
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn into_reader(self) -> Result<BufReader<File>> {
        let mut file = self.writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        file.rewind()?;
        Ok(BufReader::new(file))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).inspect(|&count| self.length += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Names the file in an error.
pub(crate) fn naming<T>(path: &Path, result: Result<T>) -> Result<T> {
    result.with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn create_beside(target: &Path) -> Result<File> {
    let folder = folder_of(target);
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    match fs::metadata(target) {
        Ok(existing) => {
            ensure!(existing.is_file(), "something other than a file has that name");
            ensure!(!existing.permissions().readonly(), "it is read-only");
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let name = target.file_name().unwrap_or_default().as_encoded_bytes();
            let is_named = !name.is_empty() && target.as_os_str().as_encoded_bytes().ends_with(name);
            ensure!(is_named, "it is the name of a folder");
        }
        Err(error) => return Err(error.into()),
    }
    Ok(tempfile::tempfile_in(folder)?)
}

/// A failure never damages an existing file.
pub(crate) fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    PendingFile::with(path, write)?.commit()
}

pub(crate) fn copy_atomically(from: &Path, to: &Path) -> Result<()> {
    let mut original = File::open(from).with_context(|| format!("cannot open {}", from.display()))?;
    write_atomically(to, |out| Ok(io::copy(&mut original, out).map(drop)?))
}

pub(crate) fn write_png(path: &Path, image: &RgbaImage) -> Result<()> {
    write_atomically(path, |writer| encode_png(writer, image))
}

pub(super) fn png_bytes(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    encode_png(&mut png, image).map(|()| png)
}

pub(super) fn encode_png(writer: &mut dyn Write, image: &RgbaImage) -> Result<()> {
    Ok(PngEncoder::new(writer).write_image(image, image.width(), image.height(), ExtendedColorType::Rgba8)?)
}
