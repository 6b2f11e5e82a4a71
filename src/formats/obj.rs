//! Wavefront OBJ, with an MTL file and the PNGs of each material beside it.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use image::{Rgba, RgbaImage};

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
        let mut add_image = |suffix: &str, image: &RgbaImage| {
            let mut png = Vec::new();
            encode_png(&mut png, image)?;
            side_files.add(&format!("{stem}_{name}{suffix}"), "png", &png)
        };
        let (colour, opacity) = maps(model);
        let colour = add_image("", &colour)?;
        writeln!(library, "\nnewmtl {name}\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {colour}")?;
        if let Some(opacity) = opacity {
            writeln!(library, "map_d {}", add_image("_opacity", &opacity)?)?;
        }
        if model.glows {
            writeln!(library, "Ke 1 1 1\nmap_Ke {colour}")?;
        }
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

/// A material's colours and, unless it is opaque, its opacity.
///
/// Readers disagree on `map_d`: the format means its luminance, three.js takes its green and multiplies that by the
/// colours' alpha, and Blender takes its alpha. So the opacity is in all four channels, and the colours' alpha is only
/// ever none or full, which still shows the holes to a reader that ignores `map_d`.
fn maps(model: &Model) -> (RgbaImage, Option<RgbaImage>) {
    let opacity_of: fn(u8) -> u8 = match model.blend {
        Blend::Opaque => return (model.texture.clone(), None),
        Blend::Cutout => |alpha| if alpha < 128 { 0 } else { 255 },
        Blend::Translucent => |alpha| alpha,
    };
    let (mut colours, mut opacities) = (model.texture.clone(), model.texture.clone());
    for (Rgba([.., alpha]), opacity) in colours.pixels_mut().zip(opacities.pixels_mut()) {
        *opacity = Rgba([opacity_of(*alpha); 4]);
        *alpha = if opacity[3] == 0 { 0 } else { 255 };
    }
    (colours, Some(opacities))
}

fn write_objects(out: &mut dyn Write, models: &[Model], materials: &Materials) -> Result<()> {
    model::check(models)?;
    let (mut first_position, mut first_vertex) = (1, 1);
    for object in model::objects(models, materials) {
        writeln!(out, "o {}", object.name)?;
        let mut numbers = PositionNumbers::new();
        for (mesh, material) in object.meshes {
            let positions = write_positions(out, mesh, &mut numbers)?;
            write_attributes(out, mesh)?;
            writeln!(out, "usemtl {}", materials.named[material].0)?;
            for triangle in mesh.indices.as_chunks::<3>().0 {
                let [p, q, r] = triangle.map(|index| positions[index as usize] + first_position);
                let [a, b, c] = triangle.map(|index| index as usize + first_vertex);
                writeln!(out, "f {p}/{a}/{a} {q}/{b}/{b} {r}/{c}/{c}")?;
            }
            first_vertex += mesh.vertices.len();
        }
        first_position += numbers.len();
    }
    Ok(())
}

/// The number of each position within an object, by its bits.
type PositionNumbers = HashMap<[u32; 3], usize>;

/// Writes each position that is new to the object, and gives each vertex's number. A surface that is cut along the
/// seams of its textures thus stays closed.
fn write_positions(out: &mut dyn Write, mesh: &Mesh, numbers: &mut PositionNumbers) -> Result<Vec<usize>> {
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
