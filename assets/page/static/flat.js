// Draws the world on a flat screen.

/** @import {Renderer} from "./renderer.js" */

/** The worker places the camera of the map for this. */
const overheadTangent = 1 / 8;
/** No more pixels than this are drawn, however dense the screen. */
const mostPixels = 2.6e6;
/** The picture gets coarser while frames take longer than slow milliseconds, and finer again while they take less than quick. */
const slow = 40, quick = 19, coarsest = 0.4;
/** The size changes only after so many frames, or so many milliseconds, since a change costs a frame itself. */
const framesJudged = 30, longestJudged = 1000;

/** @param {number} width @param {number} height @param {number} tangent of half the angle from top to bottom @param {number} near */
function eye(width, height, tangent, near) {
  const projection = [height / width / tangent, 0, 0, 0, 0, 1 / tangent, 0, 0, 0, 0, -1, -1, 0, 0, -2 * near, 0];
  return {place: [0, 0, 0, 0, 0, 0, 1], projection, viewport: {x: 0, y: 0, width, height}};
}

export class Flat {
  #scale = 1;
  /** @type {number[]} */
  #times = [];

  /** @param {HTMLCanvasElement} canvas @param {Renderer} renderer */
  constructor(canvas, renderer) {
    this.canvas = canvas;
    this.renderer = renderer;
  }

  /** @param {number} time of the frame, in milliseconds */
  draw(time) {
    const {canvas, renderer} = this;
    this.#pace(time);
    const density = this.#scale * Math.min(devicePixelRatio, Math.sqrt(mostPixels / (innerWidth * innerHeight)));
    const width = Math.max(Math.round(innerWidth * density), 1), height = Math.max(Math.round(innerHeight * density), 1);
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    renderer.draw(null, [eye(width, height, renderer.frame?.tangent ?? 1, 0.05)]);
  }

  /** Pictures the stage from above, by way of the screen's own canvas. It returns false if that cannot be done yet. @param {HTMLCanvasElement} into */
  map(into) {
    const {canvas, renderer} = this, {overhead} = renderer, size = Math.min(into.width, canvas.width, canvas.height);
    if (!overhead) return false;
    const [, altitude] = new Float32Array(overhead.origin);
    renderer.draw(null, [eye(size, size, overheadTangent, altitude / 2)], undefined, overhead);
    into.getContext("2d")?.drawImage(canvas, 0, canvas.height - size, size, size, 0, 0, into.width, into.height);
    return true;
  }

  /** @param {number} time */
  #pace(time) {
    const times = this.#times;
    if (times.push(time) < framesJudged && (times.length < 4 || time - times[0] < longestJudged)) return;
    // The middle one ignores a stall, or a time in which the tab was hidden.
    const gaps = times.slice(1).map((each, i) => each - times[i]).sort((a, b) => a - b), gap = gaps[gaps.length >> 1];
    this.#scale = Math.max(Math.min(this.#scale * (gap > slow ? 0.8 : gap < quick ? 1.1 : 1), 1), coarsest);
    this.#times = [];
  }
}
