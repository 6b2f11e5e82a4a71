//! MagicaVoxel's `.vox`, with its scene graph. Only the exposed faces of the whole scene are kept.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use dot_vox::{Dict, DotVoxData, SceneNode};
use glam::{Affine3A, IVec3, Mat3, UVec3, Vec2, Vec3};

use super::draft::{Colouring, Draft, PLAIN_COLOUR, Space, corner};
use super::limits::{MOST_TRIANGLES, MOST_VOXELS, check_count};
use super::voxel_faces::{self, DIRECTIONS, Rectangle};
use crate::limits::{check_memory, excerpt};

const SIGNATURE: &[u8] = b"VOX ";
/// The signature and the version.
const FILE_HEADER_BYTES: usize = 8;
/// A chunk's name, and the sizes of its content and of its children.
const CHUNK_HEADER_BYTES: usize = 12;
const DAMAGED: &str = "it is damaged or only partly saved";
/// With every instance counted, which also ends a circle.
const MOST_NODES: usize = 1 << 18;
/// Within this distance of the origin, the centre of a voxel is exact in single precision.
const FARTHEST_VOXEL: f32 = (1 << 20) as f32;
/// Voxels are kept in cubes of this side, since a scene is mostly air.
const BRICK_SIDE: i32 = 8;
const BRICK_VOLUME: usize = BRICK_SIDE.pow(3) as usize;
const MOST_BRICKS: usize = 1 << 18;
/// Before they are merged.
const MOST_EXPOSED_FACES: usize = 4 * MOST_TRIANGLES;

pub(super) fn read(bytes: &[u8]) -> Result<Draft> {
    check_chunks(bytes)?;
    check_memory(2 * bytes.len(), "the model")?;
    let file = dot_vox::load_bytes(bytes).map_err(|_| anyhow!(DAMAGED))?;
    let mut faces = Grid::of(&placements(&file)?)?.exposed_faces()?;
    voxel_faces::merge(&mut faces);
    let mut draft = Draft::new(Space::ZUp);
    draft.reserve(2 * faces.len())?;
    for face in faces {
        let colour = file.palette.get(usize::from(face.colour)).map_or(PLAIN_COLOUR, |own| [own.r, own.g, own.b]);
        draft.add_face(&face.corners().map(|point| corner(point, Vec2::ZERO, None)), Colouring::plain(colour))?;
    }
    Ok(draft)
}

/// The parser follows nested chunks to any depth, and stops without a word at one that is cut short.
fn check_chunks(bytes: &[u8]) -> Result<()> {
    ensure!(bytes.starts_with(SIGNATURE), "it is not a MagicaVoxel file");
    let (mut rest, _) = split_chunk(bytes.get(FILE_HEADER_BYTES..).context(DAMAGED)?).context(DAMAGED)?;
    let mut count = 0;
    while !rest.is_empty() {
        let children;
        (children, rest) = split_chunk(rest).context(DAMAGED)?;
        ensure!(children.is_empty(), DAMAGED);
        count += 1;
        check_count(count, MOST_NODES, "chunks")?;
    }
    Ok(())
}

/// The children of the chunk that `bytes` starts with, and what follows that chunk.
fn split_chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, rest) = bytes.split_at_checked(CHUNK_HEADER_BYTES)?;
    let size = |word: usize| u32::from_le_bytes(header.as_chunks().0[word]) as usize;
    rest.get(size(1)..)?.split_at_checked(size(2))
}

/// Each model that is shown, with the transform of its centre.
fn placements(file: &DotVoxData) -> Result<Vec<(&dot_vox::Model, Affine3A)>> {
    if file.scenes.is_empty() {
        // Without a scene graph, further models are the frames of an animation.
        return Ok(file.models.first().map(|model| (model, Affine3A::IDENTITY)).into_iter().collect());
    }
    let is_hidden = |attributes: &Dict| attributes.get("_hidden").is_some_and(|value| value == "1");
    let (mut placed, mut waiting, mut visits) = (Vec::new(), vec![(0, Affine3A::IDENTITY)], 0);
    while let Some((node, transform)) = waiting.pop() {
        visits += 1;
        ensure!(
            visits + waiting.len() <= MOST_NODES,
            "its scene goes round in a circle, or has over {MOST_NODES} nodes"
        );
        match file.scenes.get(node as usize).context("its scene names a node that it does not have")? {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                if !is_hidden(attributes) && !file.layers.get(*layer_id as usize).is_some_and(|layer| layer.hidden()) {
                    let own = frames.first().map(|frame| frame_transform(&frame.attributes)).transpose()?;
                    waiting.push((*child, transform * own.unwrap_or_default()));
                }
            }
            SceneNode::Group { children, .. } => waiting.extend(children.iter().rev().map(|&child| (child, transform))),
            SceneNode::Shape { models, .. } => {
                let model = models.first().and_then(|first| file.models.get(first.model_id as usize));
                placed.push((model.context("its scene names a model that it does not have")?, transform));
            }
        }
    }
    Ok(placed)
}

fn frame_transform(frame: &Dict) -> Result<Affine3A> {
    let rotation = frame.get("_r").map(|text| {
        text.trim().parse().ok().and_then(rotation).with_context(|| format!("`{}` is not a rotation", excerpt(text)))
    });
    let translation = frame.get("_t").map(|text| {
        let numbers: Option<Vec<i32>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        let triple = numbers.and_then(|numbers| <[i32; 3]>::try_from(numbers).ok());
        triple.map(IVec3::from).with_context(|| format!("`{}` is not a position", excerpt(text)))
    });
    let translation = translation.transpose()?.unwrap_or_default().as_vec3();
    Ok(Affine3A::from_mat3_translation(rotation.transpose()?.unwrap_or_default(), translation))
}

/// Two pairs of bits give the columns of the first two rows' entries, and three more bits give the rows' signs.
fn rotation(code: u8) -> Option<Mat3> {
    let (first, second) = (usize::from(code & 3), usize::from(code >> 2 & 3));
    let row = |column: usize, sign_bit: u8| Vec3::AXES[column] * if code >> sign_bit & 1 == 1 { -1.0 } else { 1.0 };
    (first < 3 && second < 3 && first != second)
        .then(|| Mat3::from_cols(row(first, 4), row(second, 5), row(3 - first - second, 6)).transpose())
}

/// For each cell, 0 if it is empty, and otherwise one more than its place in the palette.
#[derive(Default)]
struct Grid {
    bricks: BTreeMap<[i32; 3], Box<[u8; BRICK_VOLUME]>>,
}

impl Grid {
    /// Where placements overlap, the later one wins.
    fn of(placements: &[(&dot_vox::Model, Affine3A)]) -> Result<Self> {
        let count = placements.iter().fold(0, |count: usize, (model, _)| count.saturating_add(model.voxels.len()));
        check_count(count, MOST_VOXELS, "voxels")?;
        let mut grid = Self::default();
        for (model, transform) in placements {
            let centre = (UVec3::new(model.size.x, model.size.y, model.size.z) / 2).as_vec3();
            for voxel in &model.voxels {
                let point =
                    transform.transform_point3(Vec3::from([voxel.x, voxel.y, voxel.z].map(f32::from)) + 0.5 - centre);
                ensure!(point.abs().max_element() < FARTHEST_VOXEL, "a voxel is too far from the origin");
                let (brick, index) = locate(point.floor().as_ivec3());
                grid.bricks.entry(brick).or_insert_with(|| Box::new([0; BRICK_VOLUME]))[index] =
                    voxel.i.saturating_add(1);
                ensure!(grid.bricks.len() <= MOST_BRICKS, "its voxels are scattered too widely");
            }
        }
        Ok(grid)
    }

    fn exposed_faces(&self) -> Result<Vec<Rectangle>> {
        let mut faces = Vec::new();
        for (&brick, values) in &self.bricks {
            for direction in DIRECTIONS {
                let beyond = self.bricks.get(&(IVec3::from(brick) + direction.step()).to_array());
                for (index, &value) in (0..).zip(values.iter()).filter(|(_, value)| **value != 0) {
                    let within = IVec3::new(index, index / BRICK_SIDE, index / BRICK_SIDE.pow(2)) % BRICK_SIDE;
                    let cell = IVec3::from(brick) * BRICK_SIDE + within;
                    let (next_brick, next) = locate(cell + direction.step());
                    if if next_brick == brick { Some(values) } else { beyond }.is_none_or(|own| own[next] == 0) {
                        faces.push(Rectangle::of_cell(cell, direction, value - 1));
                    }
                }
            }
            check_count(faces.len(), MOST_EXPOSED_FACES, "exposed voxel faces")?;
        }
        Ok(faces)
    }
}

/// The brick that holds a cell, and the cell's index within it.
fn locate(cell: IVec3) -> ([i32; 3], usize) {
    let side = IVec3::splat(BRICK_SIDE);
    let within = cell.rem_euclid(side);
    (cell.div_euclid(side).to_array(), (within.x + BRICK_SIDE * (within.y + BRICK_SIDE * within.z)) as usize)
}
