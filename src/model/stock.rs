//! The two models that come from no file: the cube, for when it is cut, and the player.

use glam::{Affine3A, Vec3};

use super::{Arms, Bone, Corner, Influences, Model, Paint};
use crate::mesh::{Mesh, body, lattice};
use crate::physics::soft_body::corner_step;

const PIXEL: f32 = 1.0 / 16.0;
/// The name, the parent, the centre, the size and the pivot, in pixels.
type BodyPart = (&'static str, Option<usize>, [f32; 3], [f32; 3], [f32; 3]);
/// In the order of `mesh::body`.
const PLAYER_PARTS: [BodyPart; 6] = [
    ("head", Some(0), [0.0, 28.0, 0.0], [8.0, 8.0, 8.0], [0.0, 24.0, 0.0]),
    ("body", None, [0.0, 18.0, 0.0], [8.0, 12.0, 4.0], [0.0, 12.0, 0.0]),
    ("right_arm", Some(0), [-6.0, 18.0, 0.0], [4.0, 12.0, 4.0], [-5.0, 22.0, 0.0]),
    ("left_arm", Some(0), [6.0, 18.0, 0.0], [4.0, 12.0, 4.0], [5.0, 22.0, 0.0]),
    ("right_leg", Some(0), [-2.0, 6.0, 0.0], [4.0, 12.0, 4.0], [-2.0, 12.0, 0.0]),
    ("left_leg", Some(0), [2.0, 6.0, 0.0], [4.0, 12.0, 4.0], [2.0, 12.0, 0.0]),
];
/// The bone of each of those parts. The body comes first, since a parent must.
const PLAYER_BONES: [u16; 6] = [1, 0, 2, 3, 4, 5];
const INDICES_PER_BOX: usize = 36;

impl Model {
    /// The slime of one block.
    pub(crate) fn cube() -> Self {
        let corners: Vec<Vec3> =
            (0..8).map(|corner| corner_step(corner).as_vec3() - Vec3::new(0.5, 0.0, 0.5)).collect();
        let mut model = Self::default();
        for (paint, mesher) in [Paint::SlimeShell, Paint::SlimeCore].into_iter().zip([lattice::shell, lattice::core]) {
            let mut mesh = Mesh::default();
            mesher(&corners, 2, &mut mesh, &mut Vec::new());
            model.push(&mesh, &mesh.indices, paint, Influences::default());
        }
        model
    }

    /// It has both kinds of arms, of which the slim lie within the wide. So a skin never changes how it moves.
    pub(crate) fn player() -> Self {
        let bone = |part: u16| {
            let (name, parent, .., pivot) = PLAYER_PARTS[usize::from(part)];
            Bone { name: name.to_owned(), parent, pivot: Vec3::from(pivot) * PIXEL, ..Bone::default() }
        };
        let mut model = Self { bones: PLAYER_BONES.map(bone).to_vec(), ..Self::default() };
        for (arms, is_overlay) in [Arms::Wide, Arms::Slim].into_iter().flat_map(|arms| [(arms, false), (arms, true)]) {
            let (mut mesh, layer) = (Mesh::default(), if is_overlay { body::overlay } else { body::base });
            layer(&player_boxes(arms), arms == Arms::Slim, &mut mesh);
            for (part, indices) in mesh.indices.chunks(INDICES_PER_BOX).enumerate() {
                let paint = Paint::Skin { is_overlay, arms: is_arm(part).then_some(arms) };
                if is_arm(part) || arms == Arms::Wide {
                    model.push(&mesh, indices, paint, Influences::of(PLAYER_BONES[part]));
                }
            }
        }
        let lift = -model.bounds().min.y;
        model.corners.iter_mut().for_each(|corner| corner.position.y += lift);
        model.bones.iter_mut().for_each(|bone| bone.pivot.y += lift);
        model
    }

    fn push(&mut self, mesh: &Mesh, indices: &[u32], paint: Paint, influences: Influences) {
        let number = self.paints.iter().position(|known| *known == paint).unwrap_or(self.paints.len());
        self.paints.extend((number == self.paints.len()).then_some(paint));
        let vertices = indices.iter().map(|&index| mesh.vertices[index as usize]);
        self.corners.extend(vertices.map(|own| Corner {
            position: own.position,
            normal: own.normal,
            uv: own.uv,
            influences,
        }));
        self.triangle_paints.resize(self.corners.len() / 3, number as u16);
    }
}

fn is_arm(part: usize) -> bool {
    PLAYER_PARTS[part].0.ends_with("_arm")
}

/// Each takes the cube from -1 to 1 to a part.
fn player_boxes(arms: Arms) -> [Affine3A; 6] {
    std::array::from_fn(|part| {
        let (mut centre, mut size) = (Vec3::from(PLAYER_PARTS[part].2), Vec3::from(PLAYER_PARTS[part].3));
        if is_arm(part) && arms == Arms::Slim {
            (centre.x, size.x) = (centre.x - 0.5 * centre.x.signum(), size.x - 1.0);
        }
        Affine3A::from_translation(centre * PIXEL) * Affine3A::from_scale(size * (PIXEL / 2.0))
    })
}
