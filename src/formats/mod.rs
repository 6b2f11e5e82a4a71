//! Reading and writing files other than textures and presets.

mod animation;
mod apng;
mod atomic;
mod bone_keys;
mod build;
mod colour_table;
mod frame_spool;
mod gif;
mod glb;
mod guard;
mod import;
mod java;
mod model;
mod model_files;
mod names;
mod nrrd;
mod obj;
mod palette;
mod series;
mod side_files;
#[cfg(test)]
mod tests;
mod weld;

pub(crate) use self::animation::{AnimationKind, AnimationWriter};
pub(crate) use self::atomic::{copy_atomically, naming, write_atomically, write_png};
pub(crate) use self::bone_keys::{BoneKey, BoneKeys};
pub(crate) use self::build::{BUILD_EXTENSIONS, BuildFormat, is_build, read_build, write_build};
pub(crate) use self::glb::{GlbAnimation, write_glb};
pub(crate) use self::guard::{Guard, is_same_file};
pub(crate) use self::import::{MODEL_EXTENSIONS, ModelFormat, block_art, is_model, read_model};
pub(crate) use self::java::{BlockModelWriter, Flipbook, PackedLiquid, ResourcePack, block_uv};
pub(crate) use self::model::{Blend, Material, Model, Motion, Names, Piece};
pub(crate) use self::model_files::ModelFiles;
pub(crate) use self::names::{MeshExport, MeshFormat, PartName, PictureFormat, first_name, format_of, unused_name};
pub(crate) use self::nrrd::{read_nrrd, write_nrrd};
pub(crate) use self::obj::ObjWriter;
pub(crate) use self::series::{Destination, Series};
