// Loads an exported block model and resource packs with deepslate, and compares the faces that it would draw with the
// liquid's voxel mesh.
//
//     npm install --prefix target/npm deepslate fflate pngjs
//     NODE_PATH=target/npm/node_modules node .ci/load-block-model.mjs WOBBLEBOX FOLDER

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

// `require` honours NODE_PATH and `import` does not, so the package can live outside the sources.
const require = createRequire(import.meta.url);
const { BlockDefinition, BlockModel, Identifier, ItemModel } = await import(pathToFileURL(require.resolve("deepslate")));
const [{ unzipSync }, { PNG }] = [require("fflate"), require("pngjs")];

const EDGE = 16;
const START = 50;
const TICKS_PER_GAME_TICK = 3;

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

/** @type {(file: string, ticks: number, ...more: string[]) => Buffer} */
function exported(file, ticks, ...more) {
  execFileSync(wobblebox, ["export", "tank", "--part", "liquid", "--ticks", `${ticks}`, "-o", `${folder}/${file}`, ...more]);
  return readFileSync(`${folder}/${file}`);
}

const exposedAt = (ticks) => new Map(objSquares(exported("voxels.obj", ticks).toString()));

const atlas = {
  getTextureUV({ path }) {
    const file = `${folder}/${path.replace("block/", "")}.png`;
    assert(existsSync(file) && existsSync(`${file}.mcmeta`), `${path} is not beside the model`);
    return [0, 0, EDGE, EDGE];
  },
};
const exposed = exposedAt(START);
assert(exposed.size > 0, "the tank is empty");
for (const isTrimmed of [false, true]) {
  const json = JSON.parse(exported("goo.json", START, "--set", `capture.trim_faces=${isTrimmed}`));
  const { quads } = BlockModel.fromJson(json).getMesh(atlas, {});
  const corner = ({ pos, texture }) => ({ position: pos.components(), uv: texture });
  const faces = quads.map((quad) => squares(quad.vertices().map(corner)));
  const drawn = new Map(faces.flat());
  exposed.forEach((texel, square) => assert.equal(drawn.get(square), texel, `the texel of the square at ${square}`));
  assert(faces.every((face) => face.some(([square]) => exposed.has(square))), "a face is wholly covered");
  assert(!isTrimmed || faces.flat().length === exposed.size, "a trimmed face is partly covered");
  console.log(`deepslate draws ${faces.flat().length} squares for ${exposed.size}, from ${json.elements.length} elements`);
}

/** A zip's files, as the resources that deepslate asks for. Each texture has a place of its own along the atlas. */
class Pack {
  textures = [];

  constructor(zip) {
    this.files = unzipSync(zip);
  }

  read({ namespace, path }, kind, extension) {
    const name = `assets/${namespace}/${kind}/${path}.${extension}`;
    assert(name in this.files, `the pack has no ${name}`);
    return Buffer.from(this.files[name]);
  }

  getBlockModel(id) {
    // The game's own parent has no geometry and no textures.
    const model = BlockModel.fromJson(`${id}` === "minecraft:block/block" ? {} : JSON.parse(this.read(id, "models", "json")));
    model.flatten(this);
    return model;
  }

  getTextureUV(id) {
    if (!this.textures.some(({ path }) => path === id.path)) {
      const { frametime } = JSON.parse(this.read(id, "textures", "png.mcmeta")).animation;
      this.textures.push({ path: id.path, frametime, ...PNG.sync.read(this.read(id, "textures", "png")) });
    }
    const left = 2 * EDGE * this.textures.findIndex(({ path }) => path === id.path);
    return [left, 0, left + EDGE, EDGE];
  }

  /** The squares of the liquid that are not clear at a tick of the game, on the block that the pack replaces. */
  liquidAt(gameTick) {
    const block = Identifier.create("slime_block");
    const definition = BlockDefinition.fromJson(JSON.parse(this.read(block, "blockstates", "json")));
    const textureAt = (u) => this.textures[Math.floor(u / (2 * EDGE))];
    const { quads } = definition.getMesh(block, {}, this, this, {});
    const liquid = quads.filter((quad) => !textureAt(quad.v1.texture[0]).path.endsWith("_glass"));
    assert(liquid.length < quads.length, "there is no glass");
    const corner = ({ pos, texture }) => ({ position: pos.components().map((value) => value * EDGE), uv: texture });
    return liquid.flatMap((quad) => squares(quad.vertices().map(corner))).flatMap(([square, texel]) => {
      const [u, v] = texel.split(",").map(Number);
      const { width, height, data, frametime } = textureAt(u);
      const top = (Math.floor(gameTick / frametime) * width) % height;
      const alpha = data[4 * ((top + Math.floor(v)) * width + (Math.floor(u) % EDGE)) + 3];
      return alpha > 0 ? [[square, `${[u % EDGE, v].map((value) => value.toFixed(2))}`]] : [];
    });
  }
}

for (const [options, gameTicks] of [[["--set", "capture.trim_faces=true"], [0]], [["--seconds", "2"], [0, 1, 17, 39]]]) {
  const pack = new Pack(exported("goo.zip", START, "--set", "capture.namespace=demo", ...options));
  const item = ItemModel.fromJson(JSON.parse(pack.read(Identifier.parse("demo:goo"), "items", "json")).model);
  assert(pack.getBlockModel(item.modelId).elements.length > 0, "the item has no model");
  for (const gameTick of gameTicks) {
    const [drawn, wanted] = [pack.liquidAt(gameTick), exposedAt(START + TICKS_PER_GAME_TICK * gameTick)];
    assert.deepEqual(drawn.sort(), [...wanted].sort(), `the pack's liquid at game tick ${gameTick}`);
    console.log(`deepslate draws the pack's ${drawn.length} squares at game tick ${gameTick}`);
  }
}
