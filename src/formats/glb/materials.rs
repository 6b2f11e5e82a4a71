//! A material in glTF's terms.
//!
//! Jelly and liquids use the Khronos extensions for transmission, volume and the index of refraction. None of them is
//! required: a reader without them blends the texture by its alpha.

use glam::Vec3;
use image::RgbaImage;
use serde_json::{Value, json};

use crate::formats::model::{Blend, Material};

pub(super) const EXTENSIONS: [&str; 3] = ["KHR_materials_transmission", "KHR_materials_volume", "KHR_materials_ior"];

/// The texture's alpha already lets some light through, so a body that passed all the rest would hardly be seen.
const TRANSMISSION: f64 = 0.7;
/// That of water.
const REFRACTIVE_INDEX: f64 = 1.33;
const WET_ROUGHNESS: f64 = 0.1;
/// How far light is taken to go through a body by a reader that does not trace it, in blocks.
const THICKNESS: f64 = 0.25;
/// White light takes the texture's hue over this many blocks.
const ATTENUATION_DISTANCE: f64 = 2.0;
const GAMMA: f32 = 2.2;

pub(super) fn describe(name: &str, material: &Material, texture: usize) -> Value {
    let mut description = json!({
        "name": name,
        "pbrMetallicRoughness": { "baseColorTexture": { "index": texture }, "metallicFactor": 0 },
        "alphaMode": match material.blend {
            Blend::Opaque => "OPAQUE",
            Blend::Cutout => "MASK",
            Blend::Translucent | Blend::Refractive => "BLEND",
        },
        "doubleSided": material.blend == Blend::Cutout,
    });
    if material.glows {
        description["emissiveTexture"] = json!({ "index": texture });
        description["emissiveFactor"] = json!([1, 1, 1]);
    }
    if material.blend == Blend::Refractive {
        let [transmission, volume, ior] = EXTENSIONS;
        description["pbrMetallicRoughness"]["roughnessFactor"] = WET_ROUGHNESS.into();
        description["extensions"] = json!({
            transmission: { "transmissionFactor": TRANSMISSION },
            volume: {
                "thicknessFactor": THICKNESS,
                "attenuationDistance": ATTENUATION_DISTANCE,
                "attenuationColor": hue(&material.texture),
            },
            ior: { "ior": REFRACTIVE_INDEX },
        });
    }
    description
}

/// The mean colour in linear light, at full brightness. Each texel counts by its alpha.
fn hue(texture: &RgbaImage) -> Vec3 {
    let texels = texture.pixels().map(|pixel| pixel.0.map(f32::from));
    let sum: Vec3 = texels.map(|[red, green, blue, alpha]| Vec3::new(red, green, blue) * alpha).sum();
    if sum == Vec3::ZERO { Vec3::ONE } else { (sum / sum.max_element()).powf(GAMMA) }
}
