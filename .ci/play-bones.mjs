// Plays jelly with a skeleton in three.js, and compares it with the same motion as morph targets, which are exact.
//
//     npm install --prefix target/npm three
//     NODE_PATH=target/npm/node_modules node .ci/play-bones.mjs WOBBLEBOX FOLDER

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { play, three } from "./three.mjs";

const [SECONDS, FPS] = [1.5, 20];
const PIXEL = 1 / 16;
const SCRIPT = 'script=[{ tick = 0, heading = 60, hold = ["forward", "jump"] }]';
// The first has an animation of its own, the second has bones, and the cube gets a skeleton made for it.
const SCENES = { bunny: ["assets/presets/jiggle.toml"], player: ["slime", "--set", "slime.model=player"], cube: ["slime"] };

/** @type {(scene: import("three").Object3D) => import("three").Vector3[]} */
function vertices(scene) {
  const meshes = [];
  scene.traverse((node) => node.isMesh && meshes.push(node));
  return meshes.flatMap((mesh) =>
    Array.from(mesh.geometry.index.array, (index) => mesh.localToWorld(mesh.getVertexPosition(index, new three.Vector3()))),
  );
}

const [wobblebox, folder] = process.argv.slice(2);
for (const [name, scene] of Object.entries(SCENES)) {
  const open = (rig) => {
    const path = `${folder}/${name}-${rig}.glb`;
    const motion = ["--part", "slime", "--seconds", SECONDS, "--fps", FPS, "--set", SCRIPT, "--set", `capture.rig=${rig}`];
    execFileSync(wobblebox, ["export", ...scene, ...motion, "-o", path].map(String));
    return play(path);
  };
  const played = [await open("morphs"), await open("bones")];
  const gaps = Array.from({ length: SECONDS * FPS }, (_, frame) => {
    const [exact, skinned] = played.map(({ at }) => vertices(at(frame / FPS)));
    assert(exact.length > 0 && exact.length === skinned.length, `${name} has ${skinned.length} corners of ${exact.length}`);
    return exact.map((vertex, index) => vertex.distanceTo(skinned[index]) / PIXEL);
  }).flat();
  const mean = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
  assert(mean < 0.5, `the bones of ${name} are ${mean} pixels off`);
  console.log(`${name}: in three.js, its bones come within ${mean.toFixed(2)} pixels of the jelly`);
}
