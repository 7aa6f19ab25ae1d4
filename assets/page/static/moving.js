// Draws shared screens and cameras into their textures. Each is made of patches, which the browser decodes on threads of its own.

/** @import {Moving} from "./messages.js" */
/** @import {Renderer} from "./renderer.js" */

const placeNumbers = 7;

export class Movers {
  /** @type {Map<number, Map<number, ImageBitmap | undefined>>} The patches of each. One that is damaged is left undrawn. */
  #patches = new Map();

  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.renderer = renderer;
  }

  /** The next change of the same one must wait for this, unless it frees it. @param {Moving} moving */
  async take({id, width, height, patches, dropped, places}) {
    const kept = this.#patches.get(id) ?? new Map();
    if (places) {
      this.#patches.set(id, kept);
      const decode = (/** @type {ArrayBuffer} */ file) => createImageBitmap(new Blob([file]), {colorSpaceConversion: "none"}).catch(() => undefined);
      await Promise.all(patches.map(async (patch) => kept.set(patch.id, await decode(patch.file))));
    } else {
      this.#patches.delete(id);
      this.renderer.freeMoving(id);
    }
    const wanted = places && this.#patches.has(id);
    if (wanted) {
      const texture = this.renderer.moving(id, width, height), numbers = new Uint32Array(places);
      for (let i = 0; i < numbers.length; i += placeNumbers) {
        const bitmap = kept.get(numbers[i]);
        if (bitmap) texture.copy(bitmap, numbers.subarray(i + 1, i + placeNumbers));
      }
      texture.shrink();
    }
    for (const patch of wanted ? new Uint32Array(dropped) : [...kept.keys()]) {
      kept.get(patch)?.close();
      kept.delete(patch);
    }
  }
}
