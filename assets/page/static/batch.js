// What one frame draws, as data for the shaders and a list for each draw call.

/** @import {Quad} from "./messages.js" */
/** @import {Place} from "./maths.js" */
/** @import {Shape} from "./meshes.js" */
/** @import {Item} from "./world.js" */
import {constants} from "./constants.js";
import {dataWidth} from "./meshes.js";

export const dataRows = 128;
export const sheetSize = 2048;

/** The instances of one draw call: for each, its first texel of data and its run of triangles. */
export class List {
  entries = new Uint32Array(1024);
  count = 0;

  /** @param {number} texel */
  add(texel, run = 0) {
    if (2 * this.count === this.entries.length) {
      const grown = new Uint32Array(2 * this.entries.length);
      grown.set(this.entries);
      this.entries = grown;
    }
    this.entries[2 * this.count] = texel;
    this.entries[2 * this.count++ + 1] = run;
  }
}

/** Whatever would overfill its data is left out. */
export class Batch {
  data = new Float32Array(4 * dataWidth * dataRows);
  texels = 0;
  solid = new List();
  glass = new List();
  balls = new List();
  shadows = new List();
  quads = new List();

  clear() {
    this.texels = this.solid.count = this.glass.count = this.balls.count = this.shadows.count = this.quads.count = 0;
  }

  /** @param {number} texels */
  #fits(texels) {
    return this.texels + texels <= dataWidth * dataRows;
  }

  /** @param {number} x @param {number} y @param {number} z @param {number} w */
  #put(x, y, z, w) {
    const at = 4 * this.texels++;
    this.data[at] = x;
    this.data[at + 1] = y;
    this.data[at + 2] = z;
    this.data[at + 3] = w;
  }

  /** @param {Place} place @param {number} extra */
  #putPlace(place, extra) {
    this.#put(place[0], place[1], place[2], extra);
    this.#put(place[3], place[4], place[5], place[6]);
  }

  /** @param {Item} item @param {Place} place @param {Shape | undefined} shape or none, for a ball drawn as a disc */
  addItem({scale, colour, accent, finish, points}, place, shape) {
    const first = this.texels;
    if (!this.#fits(5 + (points?.length ?? 0) / 4)) return;
    this.#putPlace(place, finish);
    this.#put(scale[0], scale[1], scale[2], points ? first + 5 : 0);
    this.#put(colour[0], colour[1], colour[2], colour[3]);
    this.#put(accent[0], accent[1], accent[2], accent[3]);
    if (points) {
      this.data.set(points, 4 * this.texels);
      this.texels += points.length / 4;
    }
    if (!shape) {
      this.balls.add(first);
      return;
    }
    const list = colour[3] < 1 ? this.glass : this.solid;
    for (let run = 0; run < shape.runs; run++) list.add(first, shape.firstRun + run);
  }

  /** A shadow spreads and fades as its item rises. @param {Item} item @param {Place} place @param {number[]} sun */
  addShadow({shadowWidth, height, floor, colour}, place, sun) {
    if (!this.#fits(2)) return;
    const {shadowSpread, shadowLean, shadowBlur, shadowStrength, shadowFade} = constants;
    const rise = Math.max(place[1] - floor - height, 0), lean = shadowLean * shadowWidth;
    this.shadows.add(this.texels);
    this.#put(place[0] - sun[0] * lean, floor, place[2] - sun[2] * lean, shadowSpread * shadowWidth + shadowBlur * rise);
    this.#put((shadowStrength * colour[3]) / (1 + shadowFade * rise), 0, 0, 0);
  }

  /** @param {Quad} quad @param {Place} place */
  addQuad({width = 0, height = 0, left = 0, top = 0, right = 0, bottom = 0, onTop}, place) {
    if (!this.#fits(4)) return;
    this.quads.add(this.texels);
    this.#putPlace(place, onTop ? 1 : 0);
    this.#put(width / 2, height / 2, 0, 0);
    this.#put(left / sheetSize, bottom / sheetSize, right / sheetSize, top / sheetSize);
  }
}
