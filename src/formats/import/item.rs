//! A picture extruded as the game does an item: its longer side is one block, and it is one pixel thick.

use std::rc::Rc;

use anyhow::{Result, ensure};
use glam::{IVec3, UVec2, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::draft::{Draft, PIXELS_PER_BLOCK, PLAIN_COLOUR, Space, corner};
use super::files::Files;
use super::pictures::{LEAST_SOLID_ALPHA, first_frame, resized};
use super::voxel_faces::{self, DIRECTIONS, Rectangle};
use crate::textures::mcmeta_path;

/// The outline of a larger picture is traced on a grid with this many cells along its longer side.
const MOST_OUTLINE_CELLS: u32 = 128;

/// A tall picture is a column of frames only if an `.mcmeta` says so.
pub(super) fn read(bytes: &[u8], files: &mut Files) -> Result<Draft> {
    let image = files.decode_picture("", bytes)?;
    let is_animated = files.find([mcmeta_path(files.model())]).is_some();
    extrude(&if is_animated { first_frame(&image, Vec2::ONE) } else { image })
}

/// The layers over each other, at the size of the first. With none, it is a plain square.
pub(super) fn stack(layers: &[Rc<RgbaImage>]) -> RgbaImage {
    let [red, green, blue] = PLAIN_COLOUR;
    let Some((bottom, upper)) = layers.split_first() else {
        return RgbaImage::from_pixel(1, 1, Rgba([red, green, blue, u8::MAX]));
    };
    let mut image = RgbaImage::clone(bottom);
    for layer in upper {
        let layer = resized(layer, image.width(), image.height());
        let solid = image.pixels_mut().zip(layer.pixels()).filter(|(_, over)| is_solid(over));
        solid.for_each(|(under, over)| *under = *over);
    }
    image
}

fn is_solid(pixel: &Rgba<u8>) -> bool {
    pixel[3] >= LEAST_SOLID_ALPHA
}

/// A closed surface around the picture's solid texels, which stands upright and faces +Z.
pub(super) fn extrude(image: &RgbaImage) -> Result<Draft> {
    let size = UVec2::from(image.dimensions());
    let cells = (size / size.max_element().div_ceil(MOST_OUTLINE_CELLS)).max(UVec2::ONE);
    let mut faces = outline(&resized(image, cells.x, cells.y));
    ensure!(!faces.is_empty(), "the picture is wholly transparent");
    voxel_faces::merge(&mut faces);

    let mut draft = Draft::new(Space::Item);
    let colouring = draft.add_picture(image, cells == size)?;
    let extent = (size.as_vec2() / size.max_element() as f32 * PIXELS_PER_BLOCK).extend(1.0);
    let grid = cells.as_vec2().extend(1.0);
    for face in faces {
        // A wall shows the middle of the cells behind it.
        let inward = face.direction.step().as_vec3() * -0.5;
        let place = |point: Vec3| {
            let share = (point + inward) / grid;
            corner(point / grid * extent, Vec2::new(share.x, 1.0 - share.y), None)
        };
        draft.add_face(&face.corners().map(place), colouring)?;
    }
    Ok(draft)
}

/// The exposed faces of one layer of voxels, with Y up, that has a voxel for each solid texel.
fn outline(mask: &RgbaImage) -> Vec<Rectangle> {
    let (width, height) = (mask.width() as i32, mask.height() as i32);
    let is_filled = |cell: IVec3| {
        cell.z == 0 && mask.get_pixel_checked(cell.x as u32, (height - 1 - cell.y) as u32).is_some_and(is_solid)
    };
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| IVec3::new(x, y, 0))).filter(|&cell| is_filled(cell));
    let sides = cells.flat_map(|cell| DIRECTIONS.map(|direction| (cell, direction)));
    let exposed = sides.filter(|&(cell, direction)| !is_filled(cell + direction.step()));
    exposed.map(|(cell, direction)| Rectangle::of_cell(cell, direction, 0)).collect()
}
