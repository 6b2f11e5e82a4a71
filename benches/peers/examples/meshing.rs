//! Times the meshers against their peers, on one thread and on the same field, once their outputs are seen to agree.
//!
//! `cargo run --release --example meshing [JOB...]` runs the named jobs, or all: `voxel`, `greedy`, `smooth`, `vtk`,
//! `squares`, `blobs` and `threads`. `vtk` runs `flying_edges.py` with `python3`, which must have vtk and numpy.
//!
//! Turning the samples into a peer's own input is never in the peer's time.

use std::error::Error;
use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Stdio};

use block_mesh::ndshape::{ConstShape3u32, RuntimeShape};
use block_mesh::{RIGHT_HANDED_Y_UP_CONFIG, UnitQuadBuffer, Voxel, VoxelVisibility, visible_block_faces};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use rayon::{ThreadPool, ThreadPoolBuilder};
use wobblebox::bench::{Method, Outline, StillTank, Surface};
use wobblebox::{FieldMesher, Mesh, Mesher};
use wobblebox_peers::race;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// X, y, z and radius.
type Blob = [f32; 4];

const JOBS: [&str; 7] = ["voxel", "greedy", "smooth", "vtk", "squares", "blobs", "threads"];

/// The share of the samples that is inside.
const FILL: f32 = 0.15;

/// How far the volumes or areas of two smooth meshes may differ.
const AGREEMENT: f64 = 0.02;

fn main() -> Outcome {
    let named: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = named.iter().find(|name| !JOBS.contains(&name.as_str())) {
        return Err(format!("no job is called {unknown}; the jobs are {}", JOBS.join(", ")).into());
    }
    println!("| Job | Grid / blobs | Against | Theirs, ms | Ours, ms | Times faster | Target |");
    println!("|---|---|---|---:|---:|---:|---:|");
    for job in JOBS.into_iter().filter(|job| named.is_empty() || named.iter().any(|name| name == job)) {
        match job {
            "squares" => [16, 256, 1024].into_iter().try_for_each(squares)?,
            "threads" => threads()?,
            // The chunk sizes are those that waste least: binary-greedy-meshing takes at most 62 cells a side.
            _ => pool(1)?.install(|| {
                run_3d::<16, 14>(job, 8, [1.0; 2])?;
                run_3d::<64, 62>(job, 64, [35.0, 14.0])?;
                run_3d::<128, 42>(job, 64, [70.0, 28.0])?;
                run_3d::<256, 51>(job, 256, [200.0, 55.0])
            })?,
        }
    }
    Ok(())
}

fn pool(threads: usize) -> Outcome<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(threads).build()?)
}

fn run_3d<const SIDE: u32, const CHUNK: usize>(job: &str, count: usize, live_targets: [f64; 2]) -> Outcome {
    let (blobs, size) = (scatter(count, 3), format!("{SIDE}³ / {count}"));
    if job == "blobs" {
        from_blobs(&blobs, SIDE, &size, live_targets);
        return Ok(());
    }
    let samples = bordered_field(&blobs, SIDE, 3);
    let row = |name, peer, times, target| report(name, &size, peer, times, if SIDE == 16 { 1.0 } else { target });
    match job {
        "voxel" => {
            let [theirs, from_floats, from_bits] = voxel(&samples, SIDE);
            row("Voxel faces, ours from floats", "block-mesh", [theirs, from_floats], 4.0);
            row("Voxel faces, ours from bits", "block-mesh", [theirs, from_bits], 4.0);
        }
        "greedy" => {
            let target = if SIDE == 16 { 2.0 } else { 3.0 };
            report("Greedy", &size, "binary-greedy-meshing", greedy::<CHUNK>(&samples, SIDE), target);
        }
        "smooth" => {
            let [theirs, for_window, for_library] = smooth::<SIDE>(&samples)?;
            row("Marching cubes", "fast-surface-nets", [theirs, for_window], 3.0);
            row("Marching cubes, by `FieldMesher`", "fast-surface-nets", [theirs, for_library], 3.0);
        }
        _ => row("Marching cubes", "VTK FlyingEdges3D", vtk(&samples, SIDE)?, 2.5),
    }
    Ok(())
}

fn report(job: &str, size: &str, peer: &str, [theirs, ours]: [f64; 2], target: f64) {
    let verdict = if theirs / ours < target { " (missed)" } else { "" };
    println!("| {job} | {size} | {peer} | {theirs:.4} | {ours:.4} | {:.1} | {target}{verdict} |", theirs / ours);
}

fn assert_close(theirs: f64, ours: f64) {
    assert!((theirs / ours - 1.0).abs() < AGREEMENT, "the peer's mesh holds {theirs}, and ours {ours}");
}

/// Random blobs in the unit square or cube, scaled so that the share [`FILL`] of it is inside.
fn scatter(count: usize, dimensions: u32) -> Vec<Blob> {
    let mut state = 1u32;
    let mut random = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 24) as f32
    };
    let blobs = (0..count).map(|_| [0.1 + 0.8 * random(), 0.1 + 0.8 * random(), 0.1 + 0.8 * random(), 0.5 + random()]);
    let blobs: Vec<Blob> =
        blobs.map(|[x, y, z, radius]| [x, y, if dimensions == 3 { z } else { 0.0 }, radius]).collect();
    let mut probe = bordered_field(&blobs, if dimensions == 3 { 32 } else { 128 }, dimensions);
    probe.sort_by(|a, b| b.total_cmp(a));
    let scale = probe[(probe.len() as f32 * FILL) as usize].sqrt();
    blobs.iter().map(|&[x, y, z, radius]| [x, y, z, radius / scale]).collect()
}

/// The field from wall to wall. The peers take the outermost samples for padding, and fast-surface-nets
/// leaves the last cells open as well, so the samples there are made outside.
fn bordered_field(blobs: &[Blob], side: u32, dimensions: u32) -> Vec<f32> {
    let (last, side) = (side as usize - 1, side as usize);
    let places: Vec<f32> = (0..side).map(|index| index as f32 / last as f32).collect();
    let mut samples = vec![0.0; side.pow(dimensions)];
    for (index, row) in samples.chunks_mut(side).enumerate() {
        let (y, z) = (index % side, index / side);
        for blob in blobs {
            let across = (places[y] - blob[1]).powi(2) + (places[z] - blob[2]).powi(2) + 1e-12;
            for (sample, x) in row.iter_mut().zip(&places) {
                *sample += blob[3] * blob[3] / ((x - blob[0]).powi(2) + across);
            }
        }
        for (x, sample) in row.iter_mut().enumerate() {
            if [x, y, z][..dimensions as usize].iter().any(|&at| at == 0 || at + 1 >= last) {
                *sample = sample.min(0.9);
            }
        }
    }
    samples
}

#[derive(Clone, Copy)]
struct Block(bool);

impl Voxel for Block {
    #[inline]
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 { VoxelVisibility::Opaque } else { VoxelVisibility::Empty }
    }
}

/// The peer starts from a byte a cell. We are timed from the floats, and then from a bit a cell.
///
/// Its shape is set at run time because it is five times slower in a program that instantiates it more than once:
/// the compiler then stops inlining its iterator.
fn voxel(samples: &[f32], side: u32) -> [f64; 3] {
    let blocks: Vec<Block> = samples.iter().map(|&sample| Block(sample >= 1.0)).collect();
    let (mut faces, [mut from_floats, mut from_bits]) = (UnitQuadBuffer::new(), <[Surface; 2]>::default());
    let mut theirs = || {
        faces.reset();
        let (shape, axes) = (RuntimeShape::<u32, 3>::new([side; 3]), RIGHT_HANDED_Y_UP_CONFIG);
        visible_block_faces(&blocks, &shape, [0; 3], [side - 1; 3], &axes.faces, &mut faces);
        faces.num_quads()
    };
    from_bits.mesh_samples(Method::VOXEL, samples, side);
    assert_eq!(theirs(), from_bits.face_area());
    race([&mut theirs, &mut || from_floats.mesh_samples(Method::VOXEL, samples, side), &mut || {
        from_bits.mesh_bits(Method::VOXEL, samples)
    }])
}

/// Both start from inside bits.
fn greedy<const CHUNK: usize>(samples: &[f32], side: u32) -> [f64; 2] {
    let (side, padded) = (side as usize, CHUNK + 2);
    let cube = |side: usize| (0..side.pow(3)).map(move |at| [at % side, at / side % side, at / side / side]);
    let chunk_at = |chunk: [usize; 3]| {
        let cells = cube(padded).map(|cell| [0, 1, 2].map(|axis| (chunk[axis] * CHUNK + cell[axis]).min(side - 1)));
        let blocks: Vec<u16> = cells.map(|[x, y, z]| (samples[(z * side + y) * side + x] >= 1.0).into()).collect();
        (binary_greedy_meshing::compute_opaque_mask::<CHUNK>(&blocks, &Default::default()), blocks)
    };
    let (chunks, no_glass): (Vec<_>, _) =
        (cube((side - 2).div_ceil(CHUNK)).map(chunk_at).collect(), vec![0; padded * padded]);
    let (mut mesher, mut surface) = (binary_greedy_meshing::Mesher::<CHUNK>::new(), Surface::default());
    let mut theirs = |measure: fn(&[binary_greedy_meshing::Quad]) -> usize| {
        let measures = chunks.iter().map(|(opaque, blocks)| {
            mesher.clear();
            mesher.fast_mesh(blocks, opaque, &no_glass);
            mesher.quads.iter().map(|quads| measure(quads)).sum::<usize>()
        });
        measures.sum::<usize>()
    };
    let triangles = surface.mesh_samples(Method::GREEDY, samples, side as u32);
    assert_eq!(
        theirs(|quads| quads.iter().map(|quad| (quad.width() * quad.height()) as usize).sum()),
        surface.face_area()
    );
    eprintln!("greedy at {side}³: {} quads of theirs, {} of ours", theirs(<[_]>::len), triangles / 2);
    race([&mut || theirs(<[_]>::len), &mut || surface.mesh_bits(Method::GREEDY, samples)])
}

/// We are timed into the window's buffers, and then into the library's.
fn smooth<const SIDE: u32>(samples: &[f32]) -> Outcome<[f64; 3]> {
    let distances: Vec<f32> = samples.iter().map(|sample| 1.0 - sample).collect();
    let (mut nets, mut surface) = (SurfaceNetsBuffer::default(), Surface::default());
    let theirs = |nets: &mut SurfaceNetsBuffer| {
        surface_nets(&distances, &ConstShape3u32::<SIDE, SIDE, SIDE>, [0; 3], [SIDE - 1; 3], nets);
        nets.indices.len()
    };
    theirs(&mut nets);
    surface.mesh_samples(Method::SMOOTH, samples, SIDE);
    let columns = nets.indices.as_chunks::<3>().0.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| nets.positions[index as usize].map(f64::from));
        ((b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])) * (a[0] + b[0] + c[0]) / 6.0
    });
    // It makes a quad for each crossed edge, where we make a vertex.
    assert_eq!(nets.indices.len() / 6, surface.vertex_count());
    // It also rounds the surface inward, which costs 4% of the volume of blobs only a few cells wide.
    if SIDE > 16 {
        assert_close(columns.sum(), surface.volume());
    }
    let (mut mesher, mut mesh) = (FieldMesher::new(Mesher::Smooth), Mesh::default());
    mesher.mesh(samples, [SIDE; 3], 1.0, &mut mesh)?;
    assert_eq!(mesh.positions.len(), surface.vertex_count());
    Ok(race([&mut || theirs(&mut nets), &mut || surface.mesh_samples(Method::SMOOTH, samples, SIDE), &mut || {
        mesher.mesh(samples, [SIDE; 3], 1.0, &mut mesh).map_or(0, |()| mesh.indices.len())
    }]))
}

fn vtk(samples: &[f32], side: u32) -> Outcome<[f64; 2]> {
    let mut command = Command::new("python3");
    command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/flying_edges.py"), &side.to_string()]);
    let mut script =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(|why| format!("python3: {why}"))?;
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_ne_bytes()).collect();
    let sent = script.stdin.take().map(|mut input| input.write_all(&bytes));
    let output = String::from_utf8(script.wait_with_output()?.stdout)?;
    let (milliseconds, volume) =
        output.trim().split_once(' ').ok_or("flying_edges.py failed; it needs vtk and numpy")?;
    sent.transpose()?;

    let mut surface = Surface::default();
    surface.mesh_samples(Method::SMOOTH, samples, side);
    assert_close(volume.parse()?, surface.volume());
    let [ours] = race([&mut || surface.mesh_samples(Method::SMOOTH, samples, side)]);
    Ok([milliseconds.parse()?, ours])
}

/// The peer gives polygons, which would still have to be cut into triangles.
fn squares(side: usize) -> Outcome {
    let count = if side == 16 { 8 } else { 64 };
    let samples = bordered_field(&scatter(count, 2), side as u32, 2);
    let (builder, mut outline) = (contour::ContourBuilder::new(side, side, true), Outline::default());
    let contours = builder.contours(&samples, &[1.0]).map_err(|why| why.to_string())?;
    let rings =
        contours[0].geometry().iter().flat_map(|polygon| polygon.interiors().iter().chain([polygon.exterior()]));
    let area: f64 = rings
        .flat_map(|ring| ring.lines())
        .map(|line| f64::from(line.start.x + line.end.x) * f64::from(line.dy()) / 2.0)
        .sum();
    outline.mesh_samples(&samples, side);
    assert_close(area.abs(), outline.area() * (side - 1).pow(2) as f64);

    let mut theirs = || builder.contours(&samples, &[1.0]).map_or(0, |contours| black_box(contours).len());
    let times = race([&mut theirs, &mut || outline.mesh_samples(&samples, side)]);
    report("Marching squares", &format!("{side}² / {count}"), "contour", times, if side == 16 { 1.0 } else { 3.0 });
    Ok(())
}

/// The usual way to sample a tank: every blob at the centre of every cell. It makes no mesh.
fn naive_field(blobs: &[Blob], side: u32, samples: &mut Vec<f32>) -> usize {
    let place = |index: u32| (index as f32 + 0.5) / side as f32;
    samples.clear();
    for z in (0..side).map(place) {
        for y in (0..side).map(place) {
            for x in (0..side).map(place) {
                samples.push(blobs.iter().fold(0.0, |sum, blob| {
                    let (x, y, z) = (x - blob[0], y - blob[1], z - blob[2]);
                    sum + blob[3] * blob[3] / (x * x + (y * y + z * z + 1e-12))
                }));
            }
        }
    }
    samples.len()
}

fn from_blobs(blobs: &[Blob], side: u32, size: &str, targets: [f64; 2]) {
    let [mut blocky, mut smooth] =
        [Method::VOXEL, Method::SMOOTH].map(|method| (StillTank::new(method, blobs, side), Surface::default()));
    let mut samples = Vec::new();
    naive_field(blobs, side, &mut samples);
    for (tank, surface) in [&mut blocky, &mut smooth] {
        surface.mesh_tank(tank);
        let cells = (0..side.pow(3)).map(|at| [at % side, at / side % side, at / side / side]);
        assert!(cells.map(|cell| surface.is_inside(cell)).eq(samples.iter().map(|&sample| sample >= 1.0)));
    }
    let [naive, blocky, smooth] =
        race([&mut || naive_field(blobs, side, &mut samples), &mut || blocky.1.mesh_tank(&blocky.0), &mut || {
            smooth.1.mesh_tank(&smooth.0)
        }]);
    report("Blobs to voxel buffers", size, "the naive field loop", [naive, blocky], targets[0]);
    report("Blobs to smooth buffers", size, "the naive field loop", [naive, smooth], targets[1]);
}

fn threads() -> Outcome {
    let (blobs, pools) = (scatter(256, 3), [pool(1)?, pool(2)?]);
    for (name, method) in [("voxel", Method::VOXEL), ("greedy", Method::GREEDY), ("smooth", Method::SMOOTH)] {
        let [mut one, mut two] =
            pools.each_ref().map(|pool| (pool, StillTank::new(method, &blobs, 256), Surface::default()));
        let run =
            |(pool, tank, surface): &mut (&ThreadPool, StillTank, Surface)| pool.install(|| surface.mesh_tank(tank));
        assert!(run(&mut one) == run(&mut two) && one.2.is_identical_to(&two.2));
        let times = race([&mut || run(&mut one), &mut || run(&mut two)]);
        report(&format!("Blobs to {name} buffers, two threads"), "256³ / 256", "one thread", times, 1.6);
    }
    Ok(())
}
