// Checks GLB files with the Khronos validator, prints every error and warning, and fails on any error.
//
//     npm install --prefix target/npm gltf-validator
//     NODE_PATH=target/npm/node_modules node .ci/validate-glb.mjs FILE...

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";

// `require` honours NODE_PATH and `import` does not, so the package can live outside the sources.
const { validateBytes } = createRequire(import.meta.url)("gltf-validator");
// The validator's lower severities, information and hints, are not faults.
const SEVERITIES = ["error", "warning"];

const paths = process.argv.slice(2);
if (paths.length === 0) {
  console.error("usage: validate-glb.mjs FILE...");
  process.exit(2);
}
for (const path of paths) {
  // A file that is missing, or is not glTF at all, throws and so fails the run.
  const { issues } = await validateBytes(new Uint8Array(await readFile(path)));
  console.log(`${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
  for (const { severity, pointer, message } of issues.messages.filter((issue) => issue.severity in SEVERITIES)) {
    console.log(`  ${SEVERITIES[severity]} at ${pointer ?? "the container"}: ${message}`);
  }
  if (issues.numErrors > 0) process.exitCode = 1;
}
