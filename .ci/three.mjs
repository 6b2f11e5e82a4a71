// Opens a GLB in three.js, without a browser.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

// `require` honours NODE_PATH and `import` does not, so the package can live outside the sources.
const loaderUrl = pathToFileURL(createRequire(import.meta.url).resolve("three/addons/loaders/GLTFLoader.js"));
const { GLTFLoader } = await import(loaderUrl);
export const three = await import(new URL("../../../build/three.module.js", loaderUrl));

/**
 * `at` poses the scene as its first animation has it at a time in seconds.
 * @type {(path: string) => Promise<{durations: number[], at: (seconds: number) => import("three").Object3D}>}
 */
export async function play(path) {
  // Node cannot decode images, and only the geometry is compared.
  const loader = new GLTFLoader().register(() => ({ name: "no_textures", loadTexture: async () => null }));
  const { scene, animations } = await loader.parseAsync(new Uint8Array(await readFile(path)).buffer, "");
  const mixer = new three.AnimationMixer(scene);
  Object.assign(mixer.clipAction(animations[0]).setLoop(three.LoopOnce).play(), { clampWhenFinished: true });
  const at = (seconds) => {
    mixer.setTime(seconds);
    scene.updateMatrixWorld(true);
    return scene;
  };
  return { durations: animations.map(({ duration }) => duration), at };
}
