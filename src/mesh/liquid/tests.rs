use super::*;
use crate::mesh::assert_closed_manifold;
use crate::physics::contact::{Aabb, Collider};
use crate::physics::liquid::Material;
use crate::physics::liquid::tests::{Rig, block, panes};

fn surface(liquid: &Liquid, kind: Option<u8>, mesher: Mesher, grid: f32) -> Mesh<SurfaceVertex> {
    let (mut mesh, mut liquid_mesher) = (Mesh::default(), LiquidMesher::default());
    let surfaces = kind.map_or(Surfaces::Whole, |kind| Surfaces::Of(KindSet::of(kind)));
    liquid_mesher.mesh(liquid, Surfacing { mesher, cell: grid.recip(), threshold: 0.6 }, surfaces);
    liquid_mesher.join(kind.unwrap_or(0), &mut mesh);
    mesh
}

fn whole(liquid: &Liquid, mesher: Mesher, grid: f32) -> Mesh<SurfaceVertex> {
    surface(liquid, None, mesher, grid)
}

#[test]
fn a_pool_across_several_bricks_is_closed_and_holds_its_volume() {
    let basin = block([1.0, 1.0, 1.0], [2.5, 3.0, 2.5]);
    let mut rig = Rig::new(12.0, Material::WATER, panes(basin)).filled(block([1.0; 3], [1.75, 2.5, 2.5]), Vec3::ZERO);
    for (ticks, tolerance) in [(40, 0.2), (300, 0.05)] {
        rig.run(ticks);
        for grid in [8.0_f32, 12.0, 16.0, 29.0] {
            assert_closed_manifold(&whole(&rig.liquid, Mesher::Smooth, grid));
            for mesher in
                [Mesher::Smooth, Mesher::Voxel, Mesher::Greedy].into_iter().take(if grid < 12.0 { 1 } else { 3 })
            {
                let share = whole(&rig.liquid, mesher, grid).volume() as f32 / grid.powi(3) / rig.liquid.volume();
                let tolerance = if mesher == Mesher::Smooth { tolerance } else { 2.0 * tolerance };
                assert!((share - 1.0).abs() < tolerance, "{mesher:?} at {grid} holds {share}");
            }
        }
    }
}

#[test]
fn bricks_give_the_surface_of_one_whole_grid() {
    let mut rig = Rig::new(12.0, Material::WATER, panes(block([0.3; 3], [2.7; 3])));
    rig = rig.filled(block([0.3; 3], [1.3, 2.6, 2.2]), Vec3::ONE * 3.0);
    rig.run(12);
    for mesher in [Mesher::Voxel, Mesher::Smooth] {
        let (surfacing, mut cube) = (Surfacing { mesher, cell: 1.0 / 36.0, threshold: 0.6 }, Isosurface::default());
        LiquidMesher::default().mesh_cube(&rig.liquid, surfacing, 108, &mut cube);
        let mut in_bricks = LiquidMesher::default();
        in_bricks.mesh(&rig.liquid, surfacing, Surfaces::Whole);
        let bricks = in_bricks.pieces(0).count();
        assert!(bricks >= 6, "{bricks} for {:?}", rig.liquid.bounds());
        assert_eq!(whole(&rig.liquid, mesher, 36.0).triangle_count(), cube.triangle_count());
    }
}

#[test]
fn two_puddles_take_the_same_room_however_far_apart_they_are() {
    const CELL: f32 = 1.0 / 13.0;
    // The gap is a number of bricks, so that the seams cut both puddles alike. The larger is over 1,000 blocks.
    let samples_at = |gap: i32| {
        let puddle = Aabb::about(Vec3::Y * 0.25, Vec3::new(0.5, 0.25, 0.5));
        let mut rig = Rig::new(12.0, Material::WATER, [Collider::floor()]).filled(puddle, Vec3::ZERO);
        rig = rig.filled(puddle.moved((BRICK.with_y(0) * gap).as_vec3() * CELL), Vec3::ZERO);
        rig.run(5);
        let (mut mesher, surfacing) =
            (LiquidMesher::default(), Surfacing { mesher: Mesher::Smooth, cell: CELL, threshold: 0.6 });
        mesher.mesh(&rig.liquid, surfacing, Surfaces::Whole);
        mesher.pieces(0).map(|piece| piece.surface.inside.whole().cell_count()).sum::<usize>() as f32
    };
    assert!((samples_at(120) / samples_at(1) - 1.0).abs() < 0.1);
}

#[test]
fn a_lone_drop_is_seen() {
    let mut rig = Rig::new(12.0, Material::WATER, []).filled(block([0.0; 3], [0.09; 3]), Vec3::new(0.3, 0.2, 0.1));
    for _ in 0..20 {
        rig.run(1);
        assert!(whole(&rig.liquid, Mesher::Smooth, 16.0).triangle_count() > 0);
    }
}

#[test]
fn the_kinds_are_each_closed_and_fill_the_whole_between_them() {
    let mut rig = Rig::new(12.0, Material::WATER, panes(block([1.0; 3], [2.5, 4.0, 2.5])));
    for (kind, material) in (0..).zip([Material::WATER, Material::GEL, Material::LAVA]) {
        rig = rig.with_kind(kind, material, block([1.0; 3], [1.5, 2.0, 2.5]).moved(Vec3::X * 0.5 * f32::from(kind)));
    }
    rig.run(40);
    for (mesher, grid) in
        [(Mesher::Voxel, 12.0), (Mesher::Greedy, 17.0), (Mesher::Smooth, 12.0), (Mesher::Smooth, 17.0)]
    {
        let parts = [0, 1, 2].map(|kind| surface(&rig.liquid, Some(kind), mesher, grid));
        let share = parts.iter().map(Mesh::volume).sum::<f64>() / whole(&rig.liquid, mesher, grid).volume();
        if mesher == Mesher::Smooth {
            parts.iter().for_each(assert_closed_manifold);
            assert!((1.0..1.12).contains(&share), "{share} at {grid}");
        } else {
            assert!((share - 1.0).abs() < 1e-4, "{share} for {mesher:?}");
        }
    }
}

#[test]
fn a_surface_flows_as_its_liquid_moves() {
    let velocity = Vec3::new(1.0, -0.5, 2.0);
    let rig = Rig::new(12.0, Material::WATER, []).filled(block([-3.0; 3], [-2.0; 3]), velocity);
    let (mut surface, mut flow) = (Isosurface::default(), FlowField::default());
    surface.triangles = whole(&rig.liquid, Mesher::Smooth, 16.0);
    flow.update(&rig.liquid, 0);
    flow.paint(&mut surface, IVec3::ZERO, 1.0 / 16.0);
    let wanted = velocity / crate::mesh::Flow::FASTEST * 127.0;
    assert!(surface.flow.len() == surface.triangles.vertices.len() && surface.flow.len() > 100);
    assert!(surface.flow.iter().all(|flow| Vec3::from_slice(&flow.0.map(f32::from)).distance(wanted) < 2.0));
}
