//! Reading and writing files other than textures and presets.

mod animation;
mod apng;
mod atomic;
mod gif;
mod glb;
mod guard;
mod model;
mod names;
mod nrrd;
mod obj;
mod palette;
#[cfg(test)]
mod tests;

pub(crate) use self::animation::{AnimationKind, AnimationWriter};
pub(crate) use self::atomic::{copy_atomically, write_atomically, write_png};
pub(crate) use self::glb::write_glb;
pub(crate) use self::guard::{Guard, is_same_file};
pub(crate) use self::model::{Blend, Model};
pub(crate) use self::names::{MeshFormat, PartName, PictureFormat, format_of, unused_name};
pub(crate) use self::nrrd::{read_nrrd, write_nrrd};
pub(crate) use self::obj::write_obj;
