// Steps the playground in WebAssembly, and prints the hash that `wobblebox simulate playground --ticks N` reaches too.
//
//     rustup target add wasm32-unknown-unknown
//     cargo build --release --target wasm32-unknown-unknown -p wobblebox-node
//     node examples/node/step.mjs target/wasm32-unknown-unknown/release/wobblebox_node.wasm 300

import { readFile } from "node:fs/promises";

/** @typedef {{ memory: WebAssembly.Memory, step(): void, report(): number, report_length(): number }} Playground */

const [file, ticks] = [process.argv[2], Number(process.argv[3])];
if (!Number.isInteger(ticks) || ticks < 0) {
    console.error("usage: node step.mjs MODULE.wasm TICKS");
    process.exit(2);
}

const { instance } = await WebAssembly.instantiate(await readFile(file));
const playground = /** @type {Playground} */ (instance.exports);
for (let tick = 0; tick < ticks; tick++) {
    playground.step();
}

// Writing the report may grow the memory, which replaces its buffer, so the buffer is asked for afterwards.
const address = playground.report();
const bytes = new Uint8Array(playground.memory.buffer, address, playground.report_length());
console.log(JSON.parse(new TextDecoder().decode(bytes)).hash);
