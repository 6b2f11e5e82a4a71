// Reads exported builds with SchematicJS and deepslate, and compares a pack's blocks with the faces that deepslate would
// draw for them.
//
//     npm install --prefix target/npm deepslate pngjs @enginehub/schematicjs
//     NODE_PATH=target/npm/node_modules node .ci/check-builds.mjs WOBBLEBOX FOLDER [MORE BUILDS]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";

// `require` honours NODE_PATH and `import` does not, so the packages can live outside the sources.
const require = createRequire(import.meta.url);
const { BlockDefinition, BlockModel, Identifier, NbtFile, Structure } = await import(pathToFileURL(require.resolve("deepslate")));
const [{ loadSchematic }, { decode }, { PNG }] = ["@enginehub/schematicjs", "@enginehub/nbt-ts", "pngjs"].map(require);

const [wobblebox, folder, ...builds] = process.argv.slice(2);

/** @type {(...words: string[]) => string} */
const run = (...words) => execFileSync(wobblebox, words, { maxBuffer: 1 << 28, stdio: "pipe" }).toString();

/** @type {(name: string, properties: Record<string, string>) => string} */
function text(name, properties) {
  const pairs = Object.keys(properties).sort().map((key) => `${key}=${properties[key]}`);
  return pairs.length ? `${name}[${pairs}]` : name;
}

/** @type {(scene: string) => void} Both outside readers must find the scene's blocks in its exports. */
function checkExports(scene) {
  const { cells } = JSON.parse(run("simulate", scene, "--ticks", "1", "--state")).blocks;
  const corner = [0, 1, 2].map((axis) => cells.reduce((least, { at }) => Math.min(least, at[axis]), Infinity));
  const expected = cells.map(({ at, block }) => `${at.map((own, axis) => own - corner[axis])} ${block}`).sort();
  const [schem, nbt] = ["out.schem", "out.nbt"].map((name) => {
    run("export", scene, "--ticks", "1", "--part", "blocks", "-o", `${folder}/${name}`);
    return readFileSync(`${folder}/${name}`);
  });

  const schematic = loadSchematic(decode(gunzipSync(schem), { useMaps: true }).value);
  const named = ({ type, properties }) => text(type, properties ?? {});
  const listed = [...schematic].map((at) => `${[at.x, at.y, at.z]} ${named(schematic.getBlock(at) ?? { type: "air" })}`);
  // SchematicJS drops each name's namespace.
  const bare = expected.map((cell) => cell.replace(/ [^:]*:/, " ")).sort();
  assert.deepEqual(listed.filter((cell) => !cell.endsWith(" air")).sort(), bare, `${scene} as a schematic`);

  const blocks = Structure.fromNbt(NbtFile.read(new Uint8Array(nbt)).root).getBlocks();
  assert.deepEqual(blocks.map(({ pos, state }) => `${pos} ${text(`${state.getName()}`, state.getProperties())}`).sort(), expected, `${scene} as a structure`);
}

const SIDES = ["north", "east", "south", "west", "up", "down"];
// Where a top or a bottom names no `uv`, deepslate does not follow the game, and its `rescale` is right only at 45 degrees.
const face = (side) => ({ texture: side === "up" ? "#top" : "#side", uv: side === "up" || side === "down" ? [3, 1, 14, 8] : undefined });
const faces = (more = {}) => Object.fromEntries(SIDES.map((side) => [side, { ...face(side), ...more }]));
const MODELS = {
  chair: {
    textures: { top: "#side" },
    elements: [
      { from: [2, 0, 3], to: [13, 7, 15], faces: faces() },
      { from: [2, 7, 12], to: [9, 15, 14], faces: faces({ uv: [1, 2, 12, 9], rotation: 90 }) },
    ],
  },
  red_chair: { parent: "test:block/chair", textures: { side: "test:block/red", top: "test:block/blue" } },
  arm: { textures: { side: "test:block/blue", top: "test:block/red" }, elements: [{ from: [7, 3, 0], to: [10, 5, 6], faces: faces() }] },
  fin: {
    textures: { side: "test:block/red", top: "#side" },
    elements: [{ from: [4, 9, 7], to: [12, 11, 9], rotation: { origin: [8, 8, 8], axis: "y", angle: 45, rescale: true }, faces: faces() }],
  },
};
const TURNS = [0, 90, 180, 270];
const STATES = {
  chair: { variants: Object.fromEntries(TURNS.flatMap((x) => TURNS.map((y) => [`x=${x},y=${y}`, [{ model: "test:block/red_chair", x, y }]]))) },
  pipe: {
    multipart: [
      { apply: { model: "test:block/fin" } },
      { when: { north: "low|tall" }, apply: { model: "test:block/arm" } },
      { when: { OR: [{ north: "tall" }, { east: "true" }] }, apply: { model: "test:block/arm", y: 90 } },
      { when: { AND: [{ north: "none" }, { east: "true" }] }, apply: { model: "test:block/arm", x: 270 } },
    ],
  },
};
const BLOCKS = [
  ...TURNS.flatMap((x) => TURNS.map((y) => ["chair", { x: `${x}`, y: `${y}` }])),
  ...["none", "low", "tall"].flatMap((north) => ["false", "true"].map((east) => ["pipe", { north, east }])),
];
const COLOURS = { red: [255, 0, 0, 255], blue: [0, 0, 255, 255] };

/** @type {(path: string, contents: string | Buffer) => void} */
function write(path, contents) {
  mkdirSync(dirname(`${folder}/${path}`), { recursive: true });
  writeFileSync(`${folder}/${path}`, contents);
}

/** @type {() => string} Writes the pack, and a preset that places each of its blocks apart from the others. */
function writeScene() {
  Object.entries(MODELS).forEach(([name, model]) => write(`pack/assets/test/models/block/${name}.json`, JSON.stringify(model)));
  Object.entries(STATES).forEach(([name, state]) => write(`pack/assets/test/blockstates/${name}.json`, JSON.stringify(state)));
  for (const [name, colour] of Object.entries(COLOURS)) {
    write(`pack/assets/test/textures/block/${name}.png`, PNG.sync.write({ width: 1, height: 1, data: Buffer.from(colour) }));
  }
  const entries = BLOCKS.map(([name, properties], index) => `{ tick = 0, action = "place", to = [${2 * index}, 3, 9], block = "${text(`test:${name}`, properties)}" }`);
  write("blocks.toml", `scene = "slime"\ntextures.pack = "pack"\nscript = [${entries}]\n`);
  return `${folder}/blocks.toml`;
}

/** @type {(corners: number[][], colour: string) => string} A quad, whichever corner it starts from. */
function quad(corners, colour) {
  const shown = corners.map((numbers) => `${numbers.map((own) => Math.round(own * 997))}`);
  const first = shown.indexOf([...shown].sort()[0]);
  return `${colour}: ${[...shown.slice(first), ...shown.slice(0, first)].join(" ")}`;
}

/** @type {() => string[]} */
function deepslateQuads() {
  const models = Object.fromEntries(Object.entries(MODELS).map(([name, model]) => [`block/${name}`, BlockModel.fromJson(model)]));
  const provider = { getBlockModel: ({ path }) => models[path] };
  Object.values(models).forEach((model) => model.flatten(provider));
  // Each texture gets a row of its own, from which a face's is told again.
  const names = Object.keys(COLOURS);
  const atlas = { getTextureUV: ({ path }) => [0, 2 * names.indexOf(path.slice(6)), 1, 2 * names.indexOf(path.slice(6)) + 1] };
  return BLOCKS.flatMap(([name, properties], index) => {
    const { quads } = BlockDefinition.fromJson(STATES[name]).getMesh(Identifier.parse(`test:${name}`), properties, atlas, provider, {});
    return quads.map((own) => {
      const row = Math.floor((own.v1.texture[1] + 0.5) / 2);
      return quad(own.vertices().map(({ pos, texture: [u, v] }) => [pos.x + 2 * index, pos.y + 3, pos.z + 9, u, v - 2 * row]), `${COLOURS[names[row]]}`);
    });
  });
}

/** @type {(scene: string) => string[]} */
function exportedQuads(scene) {
  run("export", scene, "--ticks", "1", "--part", "blocks", "-o", `${folder}/blocks.obj`);
  const lines = (file) => readFileSync(`${folder}/${file}`).toString().split("\n").map((line) => line.trim().split(" "));
  const [colours, lists, triangles] = [{}, { v: [], vt: [] }, []];
  let material;
  for (const [kind, ...words] of [...lines("blocks.mtl"), ...lines("blocks.obj")]) {
    if (kind === "newmtl" || kind === "usemtl") material = words[0];
    if (kind === "map_Kd") colours[material] = `${[...PNG.sync.read(readFileSync(`${folder}/${words.at(-1)}`)).data.subarray(0, 4)]}`;
    if (kind === "f") triangles.push({ material, corners: words.map((word) => word.split("/").map((index) => index - 1)) });
    lists[kind]?.push(words.map(Number));
  }
  const corner = ([position, uv]) => [...lists.v[position], lists.vt[uv][0], 1 - lists.vt[uv][1]];
  return triangles.flatMap(({ material, corners }, index) => (index % 2 ? [] : quad([...corners, triangles[index + 1].corners[2]].map(corner), colours[material])));
}

const scene = writeScene();
const expected = deepslateQuads().sort();
assert(expected.length > 200);
assert.deepEqual(exportedQuads(scene).sort(), expected);
[scene, ...builds].forEach(checkExports);
console.log(`${expected.length} faces match deepslate's, and ${1 + builds.length} builds are read back by deepslate and SchematicJS`);
