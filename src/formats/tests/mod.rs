//! Each format is read back by an independent decoder.

mod animations;
mod models;

use std::fs;
use std::path::Path;

use image::{Rgba, RgbaImage};

use super::*;

fn file_names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|f| f.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_failed_write_names_the_file_and_leaves_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.txt");
    write_atomically(&path, |out| Ok(out.write_all(b"old")?)).unwrap();
    let error = write_atomically(&path, |out| {
        out.write_all(&[0; 100_000])?;
        anyhow::bail!("the disk is full")
    });
    assert!(format!("{:#}", error.unwrap_err()).ends_with("old.txt: the disk is full"));
    assert_eq!((fs::read(&path).unwrap(), file_names(folder.path())), (b"old".into(), vec!["old.txt".into()]));

    for (path, cause) in [(folder.path().join("no/such.png"), "no folder"), (folder.path().into(), "other than a file")]
    {
        assert!(format!("{:#}", write_png(&path, &RgbaImage::new(1, 1)).unwrap_err()).contains(cause));
    }
}

#[test]
fn a_png_reads_back_and_has_ordinary_permissions() {
    let folder = tempfile::tempdir().unwrap();
    let [path, ordinary] = ["été 1.png", "ordinary"].map(|name| folder.path().join(name));
    let image = RgbaImage::from_fn(5, 3, |x, y| Rgba([x as u8, y as u8, 0, 7]));
    write_png(&path, &image).unwrap();
    fs::write(&ordinary, "").unwrap();
    assert_eq!(image::open(&path).unwrap().into_rgba8(), image);
    assert_eq!(path.metadata().unwrap().permissions(), ordinary.metadata().unwrap().permissions());
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_keeps_the_link() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    write_atomically(&link, |out| Ok(out.write_all(b"new")?)).unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == b"new");
}
