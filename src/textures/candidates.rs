//! What a dropped file could be.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use image::RgbaImage;

use super::pack::{self, Pack};
use super::sheet::{self, Rectangle};
use super::source::{ImageFile, Source, open_file};
use super::{Slot, cape};

const ARCHIVES: [&str; 4] = ["zip", "jar", "mcpack", "mcaddon"];
/// The extensions of images, and of the file that animates one.
const IMAGES: [&str; 4] = ["png", "gif", "tga", "mcmeta"];
/// Enough to tell any format of image.
const SIGNATURE_BYTES: u64 = 32;
const HEAD_SIDES: Rectangle = [0, 8, 32, 8];
/// Painted on a skin, and unused on a slime.
const ARM_FRONT: Rectangle = [44, 20, 3, 12];
const SLIME_CORE_SIDES: Rectangle = [0, 22, 24, 6];
/// The share of an area that must be painted for it to count as used.
const PAINTED_SHARE: f64 = 0.9;

/// Whether a file's name or its first bytes say that it is an image or a pack. It may yet prove to be a damaged one.
pub(crate) fn is_texture_or_pack(path: &Path) -> bool {
    let starts_as_image = || {
        let mut start = Vec::new();
        let read = open_file(path).and_then(|file| Ok(file.take(SIGNATURE_BYTES).read_to_end(&mut start)?));
        read.is_ok() && image::guess_format(&start).is_ok()
    };
    is_pack(path) || has_extension(path, &IMAGES) || starts_as_image()
}

fn is_pack(path: &Path) -> bool {
    pack::folder_of(path).is_some() || has_extension(path, &ARCHIVES)
}

fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}

/// The slots that a file could fill: at least one, and several when neither its size nor its pixels decide.
pub(crate) fn candidates(path: &Path) -> Result<Vec<Slot>> {
    if is_pack(path) {
        return Pack::open(path).map(|_| vec![Slot::Pack]);
    }
    ensure!(
        !has_extension(path, &["mcmeta"]),
        "{}: choose its image instead, and this is read along with it",
        path.display()
    );
    let source = ImageFile::open(path)?.decode()?;
    if source.mcmeta.is_some() {
        return Ok(vec![Slot::Fluid]);
    }
    let by_size = by_size(&source);
    let by_pixels: Vec<_> = by_size.iter().copied().filter(|&slot| is_painted_as(source.first(), slot)).collect();
    Ok([by_pixels, by_size].into_iter().find(|slots| !slots.is_empty()).unwrap_or(vec![Slot::Cape, Slot::Fluid]))
}

/// Whether a file is a still PNG of something on a clear background, such as an item, in no layout that a texture has.
pub(crate) fn is_cut_out(path: &Path) -> bool {
    let is_bare = |source: Source| {
        source.mcmeta.is_none()
            && by_size(&source).iter().all(|&slot| slot == Slot::Fluid)
            && !is_painted_as(source.first(), Slot::Fluid)
    };
    has_extension(path, &["png"]) && ImageFile::open(path).and_then(|file| file.decode()).is_ok_and(is_bare)
}

fn by_size(source: &Source) -> Vec<Slot> {
    let size @ (width, height) = source.first().dimensions();
    let still = !source.is_animated_gif();
    let fits = [
        (Slot::Skin, still && (sheet::is_square(size) || sheet::is_half_height(size))),
        (Slot::Cape, cape::scale_of_shape(size).is_some() || (still && cape::is_strip(size))),
        (Slot::Slime, still && sheet::is_half_height(size)),
        (Slot::Fluid, height.is_multiple_of(width)),
    ];
    fits.into_iter().filter_map(|(slot, fits)| fits.then_some(slot)).collect()
}

/// Whether an image of the right size has paint where that kind of texture needs it.
fn is_painted_as(image: &RgbaImage, slot: Slot) -> bool {
    let is_painted = |rectangle| is_mostly_painted(sheet::pixels(image, rectangle).map(|pixel| pixel[3]));
    let has_background = || is_mostly_painted(image.pixels().map(|pixel| pixel[3]));
    match slot {
        Slot::Skin => is_painted(HEAD_SIDES) && is_painted(ARM_FRONT),
        Slot::Cape => !cape::is_strip(image.dimensions()) || is_painted(cape::OUTSIDE),
        Slot::Slime => is_painted(SLIME_CORE_SIDES) && (has_background() || !is_painted(ARM_FRONT)),
        Slot::Fluid | Slot::Pack => has_background(),
    }
}

fn is_mostly_painted(alphas: impl Iterator<Item = u8>) -> bool {
    let (painted, all) = alphas.fold((0, 0), |(painted, all), alpha| (painted + u32::from(alpha > 0), all + 1));
    f64::from(painted) >= PAINTED_SHARE * f64::from(all)
}
