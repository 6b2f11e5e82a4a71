//! Each test saves its own files and loads them as a user would.

mod biomes;
mod editions;
mod fluids;
mod packs;
mod refusals;
mod reloading;
mod sheets;

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use image::codecs::gif::GifEncoder;
use image::{Delay, Frame, ImageFormat, Rgba, RgbaImage};

use super::{Report, Slot, Textures};
use crate::scene::texture_id::TextureId;
use crate::world::settings::textures::TextureSettings;

const RED: [u8; 4] = [200, 0, 0, 255];
const GREY: [u8; 4] = [128, 128, 128, 255];

/// A scratch folder, with textures loaded from it.
struct Studio {
    folder: tempfile::TempDir,
    settings: TextureSettings,
    textures: Textures,
}

impl Studio {
    fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("mes créations ").tempdir().unwrap();
        Self { folder, settings: TextureSettings::default(), textures: Textures::built_in() }
    }

    fn save(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Saves a file as `Art.PNG`, and loads it into a slot.
    fn fill(&mut self, slot: Slot, bytes: impl AsRef<[u8]>) -> Report {
        let path = self.save("Art.PNG", bytes);
        self.choose(slot, path.to_str().unwrap())
    }

    fn choose(&mut self, slot: Slot, value: &str) -> Report {
        *self.settings.slot_mut(slot) = value.into();
        self.load()
    }

    /// Saves an archive of these files, and loads it as the pack.
    fn fill_pack(&mut self, files: &[(impl AsRef<str>, Vec<u8>)]) -> Report {
        self.fill(Slot::Pack, zip(files))
    }

    fn load(&mut self) -> Report {
        self.textures.load(&self.settings)
    }

    fn image(&self, id: TextureId) -> RgbaImage {
        self.textures.image(id, 0).into_owned()
    }

    fn colour(&self, id: TextureId, tick: u64) -> [u8; 4] {
        self.textures.image(id, tick)[(1, 1)].0
    }
}

#[track_caller]
fn clean(report: Report) {
    assert_eq!(report, Report::default());
}

/// Checks that there is one message, and that it has all these words.
#[track_caller]
fn says(messages: &[String], words: &[&str]) {
    assert!(messages.len() == 1 && words.iter().all(|word| messages[0].contains(word)), "{messages:?}");
}

fn plain(width: u32, height: u32, colour: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(width, height, Rgba(colour))
}

/// A small PNG of one colour.
fn tile(colour: [u8; 4]) -> Vec<u8> {
    png(&plain(4, 4, colour))
}

/// A PNG's header, which claims a size, and next to no data.
fn png_header(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, width, height).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0]).unwrap();
    bytes
}

/// The path in a Java pack of one of the game's own textures.
fn java(name: &str) -> String {
    format!("assets/minecraft/textures/{name}")
}

/// Each pixel records where it is.
fn numbered(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba([x as u8, y as u8, 99, 255]))
}

fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Each frame comes with its delay in milliseconds.
fn gif(frames: impl IntoIterator<Item = (RgbaImage, u32)>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let frame = |(image, delay)| Frame::from_parts(image, 0, 0, Delay::from_numer_denom_ms(delay, 1));
    GifEncoder::new(&mut bytes).encode_frames(frames.into_iter().map(frame)).unwrap();
    bytes
}

fn zip(files: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

impl TextureSettings {
    fn slot_mut(&mut self, slot: Slot) -> &mut String {
        match slot {
            Slot::Pack => &mut self.pack,
            Slot::Skin => &mut self.skin,
            Slot::Cape => &mut self.cape,
            Slot::Slime => &mut self.slime,
            Slot::Fluid => &mut self.fluid,
        }
    }
}
