//! Wavefront OBJ, with an MTL file and a PNG for each material beside it.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::atomic::{PendingFile, encode_png};
use super::model::{self, Blend, Materials, Model};
use crate::mesh::Mesh;

/// Writes `path` and its companions. They take plain forms of its name, since many readers split names at spaces.
pub(crate) fn write_obj(path: &Path, models: &[Model]) -> Result<()> {
    let stem = model::plain_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let library = format!("{stem}.mtl");
    let image_name = |material: &str| format!("{stem}_{material}.png");
    let materials = Materials::of(models);

    let objects = PendingFile::with(path, |out| write_objects(out, &library, models, &materials))?;
    let mut files = vec![PendingFile::with(&path.with_file_name(&library), |out| {
        writeln!(out, "# Wobblebox")?;
        materials.named.iter().try_for_each(|(name, model)| write_material(out, name, &image_name(name), model))
    })?];
    for (name, model) in &materials.named {
        files.push(PendingFile::with(&path.with_file_name(image_name(name)), |out| encode_png(out, &model.texture))?);
    }
    // Nothing is replaced until everything is written, and the OBJ appears after the files that it names.
    files.into_iter().chain([objects]).try_for_each(PendingFile::commit)
}

fn write_objects(out: &mut dyn Write, library: &str, models: &[Model], materials: &Materials) -> Result<()> {
    model::check(models)?;
    writeln!(out, "# Wobblebox: one unit is one block, and +Y is up\nmtllib {library}")?;
    let names = model::unique_names(models.iter().map(|model| model.name.as_str()));
    let mut first_index = 1;
    for ((model, name), material) in models.iter().zip(names).zip(&materials.of_model) {
        writeln!(out, "o {name}")?;
        if let Some(material) = *material {
            write_vertices(out, &model.mesh)?;
            writeln!(out, "usemtl {}", materials.named[material].0)?;
            for triangle in model.mesh.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| index as usize + first_index);
                writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
            }
            first_index += model.mesh.vertices.len();
        }
    }
    Ok(())
}

fn write_vertices(out: &mut dyn Write, mesh: &Mesh) -> Result<()> {
    for position in mesh.vertices.iter().map(|vertex| vertex.position) {
        writeln!(out, "v {} {} {}", position.x, position.y, position.z)?;
    }
    for uv in mesh.vertices.iter().map(|vertex| vertex.uv) {
        // OBJ counts from the bottom of the image.
        writeln!(out, "vt {} {}", uv.x, 1.0 - uv.y)?;
    }
    for normal in mesh.vertices.iter().map(model::unit_normal) {
        writeln!(out, "vn {} {} {}", normal.x, normal.y, normal.z)?;
    }
    Ok(())
}

fn write_material(out: &mut dyn Write, name: &str, image: &str, model: &Model) -> Result<()> {
    writeln!(out, "\nnewmtl {name}\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {image}")?;
    if model.blend != Blend::Opaque {
        writeln!(out, "map_d {image}")?;
    }
    if model.glows {
        writeln!(out, "Ke 1 1 1\nmap_Ke {image}")?;
    }
    Ok(())
}
