/** @import {Place} from "./maths.js" */
import {axesOf, dot, turn, unit} from "./maths.js";

/** One eye in the world, for one frame. */
export class Eye {
  /** @param {Place} place @param {Float32Array} projection @param {XRViewport} viewport */
  constructor(place, projection, viewport) {
    this.position = place.slice(0, 3);
    this.axes = axesOf(place).flat();
    this.projection = projection;
    this.viewport = viewport;
    const [p0, p5, p8, p9] = [0, 5, 8, 9].map((i) => projection[i]);
    /** The four sides of what it sees: each an inward normal and an offset. */
    this.sides = [[p0, 0, p8 - 1], [-p0, 0, -p8 - 1], [0, p5, p9 - 1], [0, -p5, -p9 - 1]].flatMap((side) => {
      const normal = turn(place, unit(side));
      return [...normal, -dot(normal, place)];
    });
  }

  /** @param {number[]} centre @param {number} radius */
  sees(centre, radius) {
    const {sides} = this;
    for (let i = 0; i < sides.length; i += 4) {
      if (sides[i] * centre[0] + sides[i + 1] * centre[1] + sides[i + 2] * centre[2] + sides[i + 3] < -radius) return false;
    }
    return true;
  }
}
