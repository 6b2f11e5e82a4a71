// Loads an exported block model with deepslate, and compares the faces that it would draw with the liquid's voxel mesh.
//
//     npm install --prefix target/npm deepslate
//     NODE_PATH=target/npm/node_modules node .ci/load-block-model.mjs WOBBLEBOX FOLDER

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

// `require` honours NODE_PATH and `import` does not, so the package can live outside the sources.
const { BlockModel } = await import(pathToFileURL(createRequire(import.meta.url).resolve("deepslate")));

const EDGE = 16;

/**
 * The squares of one voxel that make up a rectangle. Each is named by its middle and by the way that it faces, and
 * gives the place of its middle in the texture, in pixels.
 * @type {(corners: {position: number[], uv: number[]}[]) => [string, string][]}
 */
function squares([origin, next, , last]) {
  const [u, v] = [next, last].map(({ position }) => position.map((value, axis) => value - origin.position[axis]));
  const normal = [0, 1, 2].map((axis) => Math.sign(u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3]));
  const middles = (edge) => Array.from({ length: Math.hypot(...edge) }, (_, step) => (step + 0.5) / Math.hypot(...edge));
  const at = (key, s, t) => origin[key].map((start, axis) => (start + s * (next[key][axis] - start) + t * (last[key][axis] - start)).toFixed(2));
  return middles(u).flatMap((s) => middles(v).map((t) => [`${at("position", s, t)} facing ${normal}`, `${at("uv", s, t)}`]));
}

/** @type {(text: string) => [string, string][]} The squares of an OBJ that has two triangles for each. */
function objSquares(text) {
  const rows = (kind) => text.split("\n").filter((line) => line.startsWith(`${kind} `)).map((line) => line.split(" ").slice(1));
  const [positions, uvs, triangles] = [rows("v"), rows("vt"), rows("f")];
  const corner = (indices) => {
    const [position, uv] = indices.split("/").map((index) => index - 1);
    return { position: positions[position].map((value) => value * EDGE), uv: [uvs[uv][0] * EDGE, (1 - uvs[uv][1]) * EDGE] };
  };
  return triangles.flatMap((triangle, index) => (index % 2 ? [] : squares([...triangle, triangles[index + 1][2]].map(corner))));
}

const [wobblebox, folder] = process.argv.slice(2);

/** @type {(file: string, ...more: string[]) => string} */
function exported(file, ...more) {
  execFileSync(wobblebox, ["export", "tank", "--part", "liquid", "--ticks", "50", "-o", `${folder}/${file}`, ...more]);
  return readFileSync(`${folder}/${file}`, "utf8");
}

const atlas = {
  getTextureUV({ path }) {
    const file = `${folder}/${path.replace("block/", "")}.png`;
    assert(existsSync(file) && existsSync(`${file}.mcmeta`), `${path} is not beside the model`);
    return [0, 0, EDGE, EDGE];
  },
};
const exposed = new Map(objSquares(exported("voxels.obj")));
assert(exposed.size > 0, "the tank is empty");
for (const isTrimmed of [false, true]) {
  const json = JSON.parse(exported("goo.json", "--set", `capture.trim_faces=${isTrimmed}`));
  const { quads } = BlockModel.fromJson(json).getMesh(atlas, {});
  const corner = ({ pos, texture }) => ({ position: pos.components(), uv: texture });
  const faces = quads.map((quad) => squares(quad.vertices().map(corner)));
  const drawn = new Map(faces.flat());
  exposed.forEach((texel, square) => assert.equal(drawn.get(square), texel, `the texel of the square at ${square}`));
  assert(faces.every((face) => face.some(([square]) => exposed.has(square))), "a face is wholly covered");
  assert(!isTrimmed || faces.flat().length === exposed.size, "a trimmed face is partly covered");
  console.log(`deepslate draws ${faces.flat().length} squares for ${exposed.size}, from ${json.elements.length} elements`);
}
