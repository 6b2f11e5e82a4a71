//! Wavefront OBJ, with an MTL file and the PNGs of each material beside it. Numbered files share those.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;
use image::{Rgba, RgbaImage};

use super::atomic::png_bytes;
use super::model::{self, Blend, Material, Materials, Model, Motion, Names};
use super::series::Series;
use super::weld::Weld;
use crate::mesh::Mesh;

/// Writes an OBJ file for each frame that it is given.
pub(crate) struct ObjWriter<'a> {
    series: Series<'a>,
    materials: Materials,
    /// Each model of the last frame that keeps its vertices, by name, and how they were welded.
    seams: HashMap<String, (Arc<Model>, Weld)>,
}

impl<'a> ObjWriter<'a> {
    pub(crate) fn new(series: Series<'a>) -> Self {
        Self { series, materials: Materials::default(), seams: HashMap::new() }
    }

    pub(crate) fn push(&mut self, models: &[Arc<Model>]) -> Result<()> {
        let (mut earlier, mut names, mut first) = (std::mem::take(&mut self.seams), Names::default(), First::default());
        self.series.push(|out| {
            for model in models {
                model.check()?;
                let name = names.unique(&model.name);
                let positions: Vec<Vec3> = model.vertices().map(|vertex| vertex.position).collect();
                let has_seams = matches!(model.motion, Motion::Bending | Motion::Jointed(_));
                let weld = match earlier.remove(&name) {
                    Some((old, weld)) if old.has_topology_of(model) && weld.fits(&positions) => weld,
                    _ if has_seams => Weld::by_seams(model),
                    _ => Weld::by_position(&positions),
                };
                writeln!(out, "o {name}")?;
                for Vec3 { x, y, z } in weld.leaders.iter().map(|&vertex| positions[vertex as usize]) {
                    writeln!(out, "v {x} {y} {z}")?;
                }
                write_pieces(out, model, &weld, &mut self.materials, &mut first)?;
                self.seams.extend(has_seams.then(|| (name, (Arc::clone(model), weld))));
            }
            Ok(())
        })
    }

    /// Writes the side files too, and gives what the user should be told of their names. They take plain forms of the
    /// file's own name, since many readers split names at spaces.
    pub(crate) fn finish(self) -> Result<Vec<String>> {
        let stem = model::plain_name(&self.series.destination.path.file_stem().unwrap_or_default().to_string_lossy());
        let (mut side_files, mut library) = (self.series.side_files(), b"# Wobblebox\n".to_vec());
        for (name, material) in &self.materials.named {
            let mut add_image = |suffix: &str, image: &RgbaImage| {
                side_files.add(&format!("{stem}_{name}{suffix}"), &[("png", &png_bytes(image)?)])
            };
            let (colour, opacity) = maps(material);
            let colour = add_image("", &colour)?;
            writeln!(library, "\nnewmtl {name}\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {colour}.png")?;
            if let Some(opacity) = opacity {
                writeln!(library, "map_d {}.png", add_image("_opacity", &opacity)?)?;
            }
            if material.glows {
                writeln!(library, "Ke 1 1 1\nmap_Ke {colour}.png")?;
            }
        }
        let library = side_files.add(&stem, &[("mtl", &library)])?;
        let mut head = b"# Wobblebox: one unit is one block, and +Y is up\n".to_vec();
        side_files.stamps().iter().try_for_each(|stamp| writeln!(head, "# {stamp}"))?;
        writeln!(head, "mtllib {library}.mtl")?;
        self.series.finish_with(side_files, &head)
    }
}

/// A material's colours and, unless it is opaque, its opacity.
///
/// Readers disagree on `map_d`: the format means its luminance, three.js takes its green and multiplies that by the
/// colours' alpha, and Blender takes its alpha. So the opacity is in all four channels, and the colours' alpha is only
/// ever none or full, which still shows the holes to a reader that ignores `map_d`.
fn maps(material: &Material) -> (RgbaImage, Option<RgbaImage>) {
    let opacity_of: fn(u8) -> u8 = match material.blend {
        Blend::Opaque => return (material.texture.clone(), None),
        Blend::Cutout => |alpha| if alpha < 128 { 0 } else { 255 },
        Blend::Translucent | Blend::Refractive => |alpha| alpha,
    };
    let (mut colours, mut opacities) = (material.texture.clone(), material.texture.clone());
    for (Rgba([.., alpha]), opacity) in colours.pixels_mut().zip(opacities.pixels_mut()) {
        *opacity = Rgba([opacity_of(*alpha); 4]);
        *alpha = if opacity[3] == 0 { 0 } else { 255 };
    }
    (colours, Some(opacities))
}

/// Where the next object's positions and its other attributes begin, counted from 0.
#[derive(Default)]
struct First {
    point: usize,
    vertex: usize,
}

fn write_pieces(
    out: &mut dyn Write,
    model: &Model,
    weld: &Weld,
    materials: &mut Materials,
    first: &mut First,
) -> Result<()> {
    let mut points = weld.points.as_slice();
    for piece in &model.pieces {
        write_attributes(out, &piece.mesh)?;
        let material = materials.index_of(&piece.material);
        writeln!(out, "usemtl {}", materials.named[material].0)?;
        for triangle in piece.mesh.indices.as_chunks::<3>().0 {
            let [p, q, r] = triangle.map(|index| points[index as usize] as usize + first.point + 1);
            let [a, b, c] = triangle.map(|index| index as usize + first.vertex + 1);
            writeln!(out, "f {p}/{a}/{a} {q}/{b}/{b} {r}/{c}/{c}")?;
        }
        points = &points[piece.mesh.vertices.len()..];
        first.vertex += piece.mesh.vertices.len();
    }
    first.point += weld.leaders.len();
    Ok(())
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
