//! The files that go beside a main file, such as an OBJ's materials and textures.
//!
//! The main file lists a stamp for each, made of its name and its checksum. A later export to the same name replaces
//! only what still matches a stamp, and what no other model in the folder names. So it spares a file that it never
//! wrote, one that has since been edited, and one that a copy of the earlier export still needs.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::atomic::{PendingFile, folder_of};
use super::guard::Guard;
use super::series::Destination;

/// A main file must give its stamps within this many bytes of its start.
const LONGEST_HEAD: u64 = 1 << 20;
/// In bytes. It leaves room for suffixes within the 255 that file systems allow.
const LONGEST_STEM: usize = 160;

pub(super) struct SideFiles<'a> {
    destination: Destination,
    main: PathBuf,
    guard: &'a Guard,
    /// The start of the main file that is being replaced.
    earlier_head: String,
    /// The names that this export has given out. They are in lower case, since some file systems ignore case.
    names: Vec<String>,
    /// Those that the folder's other models use, in the same form. They are only looked for if a name is in doubt.
    names_of_others: OnceCell<HashSet<String>>,
    pending: Vec<PendingFile>,
    stamps: Vec<String>,
    notices: Vec<String>,
}

/// What can be done with a name that is wanted for a side file.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Write,
    /// A file that no model uses holds the right bytes already. It gets no stamp, so it is never replaced.
    Adopt,
    Avoid,
}

impl<'a> SideFiles<'a> {
    pub(super) fn beside(destination: Destination, guard: &'a Guard) -> Self {
        let main = destination.first();
        let names = vec![main.file_name().unwrap_or_default().to_string_lossy().to_lowercase()];
        let (names_of_others, pending, stamps, notices) = Default::default();
        let earlier_head = head_of(&main);
        Self { destination, main, guard, earlier_head, names, names_of_others, pending, stamps, notices }
    }

    /// Readies files that must share a stem, each given by its extension and its contents. Gives the stem that they
    /// have: `wanted` if that is free for them all, and otherwise a numbered form of it.
    pub(super) fn add(&mut self, wanted: &str, files: &[(&str, &[u8])]) -> Result<String> {
        let wanted = &wanted[..wanted.floor_char_boundary(LONGEST_STEM)];
        let (mut stem, mut number, mut taken) = (wanted.to_owned(), 1, None);
        let is_taken = |stem: &str, &(extension, contents): &(&str, &[u8])| {
            self.use_of(&format!("{stem}.{extension}"), contents) == Use::Avoid
        };
        while let Some((extension, _)) = files.iter().find(|file| is_taken(&stem, file)) {
            taken.get_or_insert(extension);
            number += 1;
            stem = format!("{wanted}_{number}");
        }
        self.notices.extend(taken.map(|extension| {
            format!(
                "{wanted}.{extension} is in use and is left as it is; this export has {stem}.{extension} in its place"
            )
        }));
        for (extension, contents) in files {
            let name = format!("{stem}.{extension}");
            if self.use_of(&name, contents) == Use::Write {
                let path = self.main.with_file_name(&name);
                self.pending.push(PendingFile::with(&path, |out| Ok(out.write_all(contents)?))?);
                self.stamps.push(stamp(&name, contents));
            }
            self.names.push(name.to_lowercase());
        }
        Ok(stem)
    }

    fn use_of(&self, name: &str, contents: &[u8]) -> Use {
        let (path, key) = (self.main.with_file_name(name), name.to_lowercase());
        if self.names.contains(&key) || self.guard.role_of(&path).is_some() {
            return Use::Avoid;
        }
        if path.symlink_metadata().is_err() {
            return Use::Write;
        }
        let is_unchanged = read_start(&path, contents.len() as u64 + 1).is_some_and(|existing| existing == contents);
        let is_needed = || self.names_of_others.get_or_init(|| self.find_names_of_others()).contains(&key);
        match self.was_written_earlier(name, &path) {
            true if is_unchanged || !is_needed() => Use::Write,
            false if is_unchanged && !is_needed() => Use::Adopt,
            _ => Use::Avoid,
        }
    }

    fn was_written_earlier(&self, name: &str, path: &Path) -> bool {
        self.earlier_head.contains(name)
            && read_start(path, u64::MAX).is_some_and(|contents| self.earlier_head.contains(&stamp(name, &contents)))
    }

    /// The side files of every OBJ and block model in the folder, but for those that this export takes the place of.
    fn find_names_of_others(&self) -> HashSet<String> {
        let is_model = |path: &PathBuf| {
            path.extension().is_some_and(|own| ["obj", "json"].iter().any(|known| own.eq_ignore_ascii_case(known)))
        };
        let files = fs::read_dir(folder_of(&self.main)).into_iter().flatten().flatten().map(|entry| entry.path());
        let others = files.filter(is_model).filter(|path| !self.destination.supersedes(path));
        let direct: HashSet<String> = others.flat_map(|model| names_in(&head_of(&model))).collect();
        let libraries = direct.iter().filter(|name| name.ends_with(".mtl"));
        let textures = libraries.flat_map(|library| names_in(&head_of(&self.main.with_file_name(library))));
        textures.chain(direct.iter().cloned()).map(|name| name.to_lowercase()).collect()
    }

    /// The main file must hold each of these near its start, in a comment or a field that its readers pass over.
    pub(super) fn stamps(&self) -> &[String] {
        &self.stamps
    }

    /// Puts the side files in place, ahead of the main file that names them. Gives what the user should be told.
    pub(super) fn commit(self) -> Result<Vec<String>> {
        self.pending.into_iter().try_for_each(PendingFile::commit)?;
        Ok(self.notices)
    }
}

fn stamp(name: &str, contents: &[u8]) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(contents);
    format!("wrote {name} with {} bytes and CRC-32 {:08x}", contents.len(), checksum.sum())
}

/// The files that are named in the text of an OBJ, an MTL file or a block model.
fn names_in(text: &str) -> Vec<String> {
    let statements = text.lines().filter_map(|line| line.trim().split_once(' '));
    let files = statements.filter(|(keyword, _)| *keyword == "mtllib" || keyword.starts_with("map_"));
    let textures = text.split('"').filter_map(|value| Some(value.rsplit_once("block/")?.1));
    let strips = textures.flat_map(|stem| [format!("{stem}.png"), format!("{stem}.png.mcmeta")]);
    files.map(|(_, name)| name.to_owned()).chain(strips).collect()
}

/// The text that comes before a file's geometry. It is empty if there is no such file.
fn head_of(path: &Path) -> String {
    let lines = open(path).into_iter().flat_map(|file| BufReader::new(file.take(LONGEST_HEAD)).lines());
    let is_geometry = |line: &String| line.starts_with("v ") || line.trim_start().starts_with("\"elements\"");
    Vec::from_iter(lines.map_while(Result::ok).take_while(|line| !is_geometry(line))).join("\n")
}

fn read_start(path: &Path, most_bytes: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// Opens an ordinary file. Opening a pipe could wait for ever.
fn open(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path))?.ok()
}
