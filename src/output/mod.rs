//! Saving a world as pictures or meshes. The window and the commands both go through here.

pub(crate) mod models;
pub(crate) mod pictures;
mod take;
pub(crate) mod volumes;

use std::path::Path;

use anyhow::{Result, bail};

/// The one of `formats` that the extension of `path` names, in either case.
fn format_of<T: Copy>(path: &Path, formats: &[(&str, T)]) -> Result<T> {
    let extension = path.extension().unwrap_or_default();
    if let Some(&(_, format)) = formats.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)) {
        return Ok(format);
    }
    let known: Vec<_> = formats.iter().map(|(known, _)| format!(".{known}")).collect();
    bail!("{}: the name must end in {}", path.display(), known.join(" or "))
}

/// A file name in the working folder that nothing has yet.
pub(crate) fn unused_name(stem: &str, extension: &str) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names = std::iter::once(format!("{stem}.{extension}")).chain(numbered);
    names.find(|name| !Path::new(name).exists()).unwrap_or_default()
}
