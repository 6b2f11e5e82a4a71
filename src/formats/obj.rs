//! Wavefront OBJ, with an MTL file and a PNG for each material beside it.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::atomic::{PendingFile, encode_png};
use super::guard::{Guard, SideFiles};
use super::model::{self, Blend, Materials, Model};
use crate::mesh::{Mesh, Vertex};

/// Writes `path` and its side files, and gives what the user should be told of their names. They take plain forms of
/// its name, since many readers split names at spaces.
pub(crate) fn write_obj(path: &Path, models: &[Model], guard: &Guard) -> Result<Vec<String>> {
    let stem = model::plain_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let (materials, mut side_files) = (Materials::of(models), SideFiles::beside(path, guard));

    let mut library = b"# Wobblebox\n".to_vec();
    for (name, model) in &materials.named {
        let mut png = Vec::new();
        encode_png(&mut png, &model.texture)?;
        write_material(&mut library, name, &side_files.add(&format!("{stem}_{name}"), "png", &png)?, model)?;
    }
    let library = side_files.add(&stem, "mtl", &library)?;
    let objects = PendingFile::with(path, |out| {
        writeln!(out, "# Wobblebox: one unit is one block, and +Y is up")?;
        side_files.stamps().iter().try_for_each(|stamp| writeln!(out, "# {stamp}"))?;
        writeln!(out, "mtllib {library}")?;
        write_objects(out, models, &materials)
    })?;
    side_files.commit(objects)
}

fn write_objects(out: &mut dyn Write, models: &[Model], materials: &Materials) -> Result<()> {
    model::check(models)?;
    let names = model::unique_names(models.iter().map(|model| model.name.as_str()));
    let (mut first_position, mut first_vertex) = (1, 1);
    for ((model, name), material) in models.iter().zip(names).zip(&materials.of_model) {
        writeln!(out, "o {name}")?;
        if let Some(material) = *material {
            let positions = write_positions(out, &model.mesh)?;
            write_attributes(out, &model.mesh)?;
            writeln!(out, "usemtl {}", materials.named[material].0)?;
            for triangle in model.mesh.indices.as_chunks::<3>().0 {
                let [p, q, r] = triangle.map(|index| positions[index as usize] + first_position);
                let [a, b, c] = triangle.map(|index| index as usize + first_vertex);
                writeln!(out, "f {p}/{a}/{a} {q}/{b}/{b} {r}/{c}/{c}")?;
            }
            first_position += positions.iter().max().map_or(0, |last| last + 1);
            first_vertex += model.mesh.vertices.len();
        }
    }
    Ok(())
}

/// Writes each position once, and gives each vertex's number among them. A surface that is cut along the seams of
/// its texture thus stays closed.
fn write_positions(out: &mut dyn Write, mesh: &Mesh) -> Result<Vec<usize>> {
    let mut numbers = HashMap::new();
    let number = |vertex: &Vertex| {
        let (position, next) = (vertex.position, numbers.len());
        let number = *numbers.entry(position.to_array().map(f32::to_bits)).or_insert(next);
        if number == next {
            writeln!(out, "v {} {} {}", position.x, position.y, position.z)?;
        }
        Ok(number)
    };
    mesh.vertices.iter().map(number).collect()
}

fn write_attributes(out: &mut dyn Write, mesh: &Mesh) -> Result<()> {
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
