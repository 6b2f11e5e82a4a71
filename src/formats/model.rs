//! What the mesh formats are given, and the preparation that they share.

use anyhow::{Result, ensure};
use glam::Vec3;
use image::RgbaImage;

use crate::mesh::{Mesh, Vertex};

/// What a texture's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blend {
    Opaque,
    Cutout,
    Translucent,
}

/// A mesh with one texture. Models that follow one another under the same name make one object.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(crate) name: String,
    pub(crate) mesh: Mesh<Vertex>,
    pub(crate) texture: RgbaImage,
    pub(crate) texture_name: String,
    pub(crate) blend: Blend,
    pub(crate) glows: bool,
}

/// One object of a file, which may have several materials.
pub(super) struct Object<'a> {
    /// Plain and unique.
    pub(super) name: String,
    /// Each mesh that has something to draw, and the index of its material.
    pub(super) meshes: Vec<(&'a Mesh, usize)>,
}

pub(super) fn objects<'a>(models: &'a [Model], materials: &Materials) -> Vec<Object<'a>> {
    let models: Vec<_> = models.iter().zip(&materials.of_model).collect();
    let groups = || models.chunk_by(|(one, _), (next, _)| one.name == next.name);
    let object = |(group, name): (&[(&'a Model, &Option<usize>)], String)| Object {
        name,
        meshes: group.iter().filter_map(|&(model, &material)| Some((&model.mesh, material?))).collect(),
    };
    groups().zip(unique_names(groups().map(|group| group[0].0.name.as_str()))).map(object).collect()
}

/// The distinct materials of some models.
pub(super) struct Materials<'a> {
    /// Each has a plain, unique name, and the first model that uses it.
    pub(super) named: Vec<(String, &'a Model)>,
    /// Each model's index into `named`. A model with nothing to draw has none.
    of_model: Vec<Option<usize>>,
}

impl<'a> Materials<'a> {
    pub(super) fn of(models: &'a [Model]) -> Self {
        let mut users: Vec<&Model> = Vec::new();
        let mut index_for = |model: &'a Model| {
            let look = |model: &'a Model| (&model.texture_name, model.blend, model.glows, &model.texture);
            users.iter().position(|user| look(user) == look(model)).unwrap_or_else(|| {
                users.push(model);
                users.len() - 1
            })
        };
        let of_model = models.iter().map(|model| (model.mesh.triangle_count() > 0).then(|| index_for(model))).collect();
        let names = unique_names(users.iter().map(|model| model.texture_name.as_str()));
        Self { named: names.into_iter().zip(users).collect(), of_model }
    }
}

/// Refuses what neither format can hold.
pub(super) fn check(models: &[Model]) -> Result<()> {
    for Model { name, mesh, .. } in models {
        let is_finite = |vertex: &Vertex| vertex.position.is_finite() && vertex.uv.is_finite();
        ensure!(mesh.vertices.iter().all(is_finite), "{name} has a vertex that is not a finite number");
    }
    Ok(())
}

/// A collapsed triangle may have left a vertex without a direction.
pub(super) fn unit_normal(vertex: &Vertex) -> Vec3 {
    vertex.normal.normalize_or(Vec3::Y)
}

/// One word that is safe in a file name and on a line of an OBJ or MTL file.
pub(super) fn plain_name(name: &str) -> String {
    // MTL would take a leading hyphen for an option.
    let keeps = |index, letter: char| letter.is_alphanumeric() || (index > 0 && "-.".contains(letter));
    let plain: String = name.char_indices().map(|(at, letter)| if keeps(at, letter) { letter } else { '_' }).collect();
    if plain.is_empty() { "unnamed".into() } else { plain }
}

/// Plain names, numbered where they would clash, even on a file system that ignores case.
fn unique_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut unique: Vec<String> = Vec::new();
    for plain in names.map(plain_name) {
        let (mut name, mut number) = (plain.clone(), 1);
        while unique.iter().any(|taken| taken.to_lowercase() == name.to_lowercase()) {
            number += 1;
            name = format!("{plain}_{number}");
        }
        unique.push(name);
    }
    unique
}
