// Plays an exported animation of the playground in three.js, and compares it with `simulate --state` at several times.
// A slime splits and merges in it, and it has more frames than one mesh has morph targets.
//
//     npm install --prefix target/npm three
//     NODE_PATH=target/npm/node_modules node .ci/play-glb.mjs WOBBLEBOX FOLDER

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { play, three } from "./three.mjs";

const { Quaternion, Vector3 } = three;
const [TICK_RATE, START, SECONDS, FPS, CHECK_EVERY] = [60, 15, 2, 40, 15];
const SCRIPT = `script=[
  { tick = 0, heading = 150, hold = ["forward", "jump"] },
  { tick = 50, action = "split" },
  { tick = 80, action = "merge" },
]`;
const SCENE = ["playground", ...["slime.count=2", "slime.others_shape=cubes", "stage.banners=2", SCRIPT].flatMap((value) => ["--set", value])];
// In blocks. It allows only for rounding.
const TOLERANCE = 1e-4;
// A cloth's particles lie in the middle of its thickness.
const HALF_THICKNESS = 1 / 32;

/** @type {(mesh: import("three").Mesh) => boolean} A hidden mesh has all its vertices at one point. */
function isShown(mesh) {
  const at = (index) => mesh.getVertexPosition(index, new Vector3());
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) => at(index)).some((position) => !position.equals(at(0)));
}

/** @type {(name: string) => import("three").Mesh[]} What is seen of all the things of a name. */
function shownMeshes(name) {
  const [pattern, meshes] = [new RegExp(`^${name}(_\\d\\d?)?$`), []];
  const add = (child) => child.isMesh && isShown(child) && meshes.push(child);
  scene.traverse((node) => pattern.test(node.name) && node.traverse(add));
  return [...new Set(meshes)];
}

/** @type {(name: string, points: Vector3[], distance: number) => void} Each point is that far from its nearest vertex. */
function checkPoints(name, points, distance) {
  const vertices = shownMeshes(name).flatMap((mesh) =>
    Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) =>
      mesh.localToWorld(mesh.getVertexPosition(index, new Vector3())),
    ),
  );
  assert(points.length > 0, `nothing to compare ${name} with`);
  for (const point of points) {
    const nearest = vertices.reduce((least, vertex) => Math.min(least, vertex.distanceTo(point)), Infinity);
    assert(Math.abs(nearest - distance) < TOLERANCE, `${name} is ${nearest} from ${point.toArray()} at ${seconds} s`);
  }
}

/** @type {(positions: number[][]) => Vector3[]} The particles on the outside of a cubic lattice. */
function outerParticles(positions) {
  const side = Math.round(Math.cbrt(positions.length));
  const isOuter = (index) => [1, side, side * side].some((step) => (Math.floor(index / step) % side) % (side - 1) === 0);
  return positions.filter((_, index) => isOuter(index)).map((position) => new Vector3(...position));
}

/** @type {(box: {centre: number[], half_extents: number[], rotation: number[]}) => Vector3[]} */
function corners({ centre, half_extents, rotation }) {
  return [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
    new Vector3(...half_extents.map((half, axis) => ((bits >> axis) & 1 ? half : -half)))
      .applyQuaternion(new Quaternion(...rotation))
      .add(new Vector3(...centre)),
  );
}

const [wobblebox, folder] = process.argv.slice(2);
const run = (...words) => execFileSync(wobblebox, words.map(String), { encoding: "utf8", maxBuffer: 1 << 28 });
const path = `${folder}/played.glb`;
run("export", ...SCENE, "--ticks", START, "--seconds", SECONDS, "--fps", FPS, "-o", path);
const lines = run("simulate", ...SCENE, "--state", "--ticks", START + SECONDS * TICK_RATE, "--every", CHECK_EVERY);
const states = lines.trim().split("\n").map((line) => JSON.parse(line)).filter(({ tick }) => tick >= START);

const { durations, at } = await play(path);
assert.deepEqual(durations, [SECONDS]);
const scene = at(0);
let seconds = 0;

const particles = (cloth) => cloth.positions.map((position) => new Vector3(...position));
for (const { tick, slimes, cape, banners, player, tank, lamp } of states) {
  seconds = (tick - START) / TICK_RATE;
  at(seconds);
  assert.equal(shownMeshes("slime_shell").length, slimes.length, `the slimes at tick ${tick}`);
  checkPoints("slime_shell", slimes.flatMap(({ positions }) => outerParticles(positions)), 0);
  checkPoints("cape", particles(cape), HALF_THICKNESS);
  checkPoints("banner", banners.flatMap(particles), HALF_THICKNESS);
  player.boxes.forEach((box) => checkPoints(box.name, corners(box), 0));
  for (const [name, { triangles }] of Object.entries({ liquid: tank, lamp })) {
    const turns = scene.getObjectByName(name).children.filter(isShown);
    const shown = turns.map((mesh) => mesh.geometry.index.count / 3);
    assert.deepEqual(shown, [triangles], `the triangles of ${name} at tick ${tick}`);
  }
}
assert(new Set(states.map(({ slimes }) => slimes.length)).size > 2, "the slimes neither split nor merged");
console.log(`${path}: three.js agrees with the simulation at ${states.length} times`);
