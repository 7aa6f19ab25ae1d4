// Chooses what to draw, and how finely, within a budget of triangles.

/** @import {Batch} from "./batch.js" */
/** @import {Eye} from "./eye.js" */
/** @import {Place} from "./maths.js" */
/** @import {Shape} from "./meshes.js" */
/** @import {Item} from "./world.js" */
import {constants} from "./constants.js";
import {runTriangles} from "./meshes.js";

/** Sizes are angular radii, in radians. Below these, an item is left out, has no shadow, or is a ball drawn as a disc. */
const leastSize = 0.0006, leastShadow = 0.004, largestDisc = 0.12;
/** At full detail, a mesh gives way to its far one when it has more triangles than this for each square radian of its size. */
const density = 90000;
/** Items are ranked by their area for each triangle, in this many steps. */
const ranks = 512;

/** @typedef {{item: Item, place: Place, shape: Shape | undefined, shadow: boolean, distance: number, cost: number, rank: number}} Pick */

export class Picker {
  /** @type {Pick[]} Kept between frames, so that thousands make no garbage. */
  #picks = [];
  #count = 0;
  #costs = new Float64Array(ranks);
  /** Falls while the budget is short, so that meshes get coarser before anything is left out. */
  #detail = 1;

  /** @param {Iterable<Item>} items @param {Eye[]} eyes @param {number} now */
  consider(items, eyes, now, essential = false) {
    const from = eyes[0].position;
    for (const item of items) {
      const place = item.glide.at(now);
      const distance = Math.sqrt((place[0] - from[0]) ** 2 + (place[1] - from[1]) ** 2 + (place[2] - from[2]) ** 2);
      const size = item.radius / Math.max(distance, 0.01);
      // A shadow may be in sight while its item is not.
      const reach = item.shadowWidth > 0 ? 2 * item.radius + Math.abs(place[1] - item.floor) : item.radius;
      if (size < leastSize || item.colour[3] === 0 || !seen(eyes, place, reach)) continue;

      const shape = item.ball && size * this.#detail < largestDisc ? undefined : this.#coarsest(item, size);
      const shadow = item.shadowWidth > 0 && size * this.#detail > leastShadow && from[1] > item.floor;
      const cost = (shape ? shape.runs * runTriangles : 2) + (shadow ? 2 : 0);
      const rank = essential ? ranks - 1 : Math.max(0, Math.min(Math.floor(ranks + 14 * Math.log2((size * size) / cost)), ranks - 2));
      const pick = (this.#picks[this.#count++] ??= {item, place, shape, shadow, distance, cost, rank});
      pick.item = item;
      pick.place = place;
      pick.shape = shape;
      pick.shadow = shadow;
      pick.distance = distance;
      pick.cost = cost;
      pick.rank = rank;
      this.#costs[rank] += cost;
    }
  }

  /** @param {Item} item @param {number} size */
  #coarsest({shape, points}, size) {
    const worth = density * (size * this.#detail) ** 2;
    for (let i = 0; i < constants.longestChain && shape.far && !points && shape.runs * runTriangles > worth; i++) shape = shape.far;
    return shape;
  }

  /** Adds the best of what was considered, and starts again. @param {Batch} batch @param {number} triangles @param {number[]} sun */
  fill(batch, triangles, sun) {
    // All above the lowest rank fit. Those of that rank share what is left.
    let lowest = ranks - 1, left = triangles;
    while (lowest >= 0 && this.#costs[lowest] <= left) left -= this.#costs[lowest--];
    if (lowest >= 0) this.#detail = Math.max(this.#detail * 0.8, 0.1);
    else if (left > triangles / 6) this.#detail = Math.min(this.#detail * 1.01, 1);

    const glass = [];
    for (let i = 0; i < this.#count; i++) {
      const pick = this.#picks[i];
      if (pick.rank < lowest || (pick.rank === lowest && (left -= pick.cost) < 0)) continue;
      if (pick.shadow) batch.addShadow(pick.item, pick.place, sun);
      if (pick.item.colour[3] < 1) glass.push(pick);
      else batch.addItem(pick.item, pick.place, pick.shape);
    }
    for (const pick of glass.sort((a, b) => b.distance - a.distance)) batch.addItem(pick.item, pick.place, pick.shape);
    this.#count = 0;
    this.#costs.fill(0);
  }
}

/** @param {Eye[]} eyes @param {Place} place @param {number} radius */
function seen(eyes, place, radius) {
  for (const eye of eyes) if (eye.sees(place, radius)) return true;
  return false;
}
