//! Files of blocks. Each reader says what it found through one [`Source`], which becomes a neutral [`Build`].

mod bedrock;
mod bedrock_names;
mod legacy;
mod legacy_names;
mod litematic;
mod nbt;
#[cfg(test)]
mod samples;
mod source;
mod sponge;
mod structure;
#[cfg(test)]
mod tests;
mod writer;

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;

use self::nbt::{ByteOrder, Compound};
use self::source::Source;
pub(crate) use self::writer::{BuildFormat, write_build};
use super::import::{check_is_plain, extension};
use crate::blocks::Build;
use crate::textures::{open_file, read_limited};

/// In lower case.
pub(crate) const BUILD_EXTENSIONS: [&str; 5] = ["schem", "schematic", "litematic", "nbt", "mcstructure"];

/// Of a file, and of what it unpacks to.
const MOST_BYTES: u64 = 320 << 20;
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

pub(crate) fn is_build(path: &Path) -> bool {
    BUILD_EXTENSIONS.contains(&extension(path).as_str())
}

pub(crate) fn read_build(path: &Path) -> Result<Build> {
    let read = || {
        ensure!(path.exists(), "there is no such file");
        let mut file = open_file(path)?;
        let size = file.metadata()?.len();
        decode(read_limited(&mut file, size, MOST_BYTES)?)
    };
    read().with_context(|| path.display().to_string())
}

fn decode(mut bytes: Vec<u8>) -> Result<Build> {
    // A browser or a server sometimes packs a packed file once more.
    for _ in 0..2 {
        if bytes.starts_with(&GZIP_SIGNATURE) {
            bytes = unpack(&bytes)?;
        }
    }
    check_is_plain(&bytes)?;
    // The formats are told apart by what they hold, since people rename the files freely.
    let root = Compound::root(&bytes, ByteOrder::Big)
        .or_else(|error| Compound::root(&bytes, ByteOrder::Little).map_err(|_| error))?;
    identify(root.optional("Schematic")?.unwrap_or(root))?.build()
}

/// It is measured first, so that a file which unpacks to too much takes no memory.
fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let size = io::copy(&mut MultiGzDecoder::new(packed).take(MOST_BYTES + 1), &mut io::sink());
    let size = size.map_err(|error| anyhow!("it is damaged or only partly saved ({error})"))?;
    ensure!(size <= MOST_BYTES, "it unpacks to more than the limit of {} MiB", MOST_BYTES >> 20);
    read_limited(&mut MultiGzDecoder::new(packed), size, MOST_BYTES)
}

fn identify(root: Compound<'_>) -> Result<Source<'_>> {
    if root.has("Regions") {
        litematic::read(root)
    } else if root.has("Materials") || (root.has("Data") && root.has("Blocks")) {
        legacy::read(root)
    } else if root.has("Width") {
        sponge::read(root)
    } else if root.has("structure") {
        bedrock::read(root)
    } else if root.has("size") && root.has("blocks") {
        structure::read(root)
    } else {
        bail!("it is NBT, but not a schematic, a litematic or a structure; a world's own files cannot be opened")
    }
}
