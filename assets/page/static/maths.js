/**
 * A position and a rotation: x, y and z, then a quaternion's x, y, z and w.
 * @typedef {number[]} Place
 */

/** @returns {Place} */
export const nowhere = () => [0, 0, 0, 0, 0, 0, 1];

/** @param {XRRigidTransform} transform @returns {Place} */
export function placeAt({position: p, orientation: q}) {
  return [p.x, p.y, p.z, q.x, q.y, q.z, q.w];
}

/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @param {number[]} a @param {number[]} b */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @param {number[]} v */
export function unit(v) {
  const length = Math.hypot(...v) || 1;
  return v.map((part) => part / length);
}

/** Rotates a vector as a place is rotated. @param {Place} place @param {number[]} v */
export function turn(place, v) {
  const axis = place.slice(3, 6);
  const outer = cross(axis, cross(axis, v).map((part, i) => part + place[6] * v[i]));
  return outer.map((part, i) => v[i] + 2 * part);
}

/** Returns a place that is given in a space, as seen from outside it. @param {Place} space @param {Place} place */
export function within(space, place) {
  const [, , , ax, ay, az, aw] = space;
  const [, , , bx, by, bz, bw] = place;
  return [
    ...turn(space, place).map((part, i) => part + space[i]),
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

/** Returns a place's x, y and z axes. @param {Place} place */
export function axesOf(place) {
  return [turn(place, [1, 0, 0]), turn(place, [0, 1, 0]), turn(place, [0, 0, 1])];
}

/** Beyond this many metres, something was put there and did not travel. */
const leap = 8;

/** A place that moves smoothly to each new one. Thousands do so at every frame, so it allocates nothing. */
export class Glide {
  /** @param {Place} place */
  constructor(place) {
    this.to = place;
    this.from = place.slice();
    this.now = place.slice();
    this.start = 0;
    this.length = 0;
  }

  /** Sets off from where it is, in milliseconds. @param {Place} place @param {number} start @param {number} length */
  aim(place, start, length) {
    const now = this.at(start);
    for (let i = 0; i < 7; i++) this.from[i] = now[i];
    let apart = 0, alike = 0;
    for (let i = 0; i < 3; i++) apart += (place[i] - now[i]) ** 2;
    for (let i = 3; i < 7; i++) alike += place[i] * now[i];
    for (let i = 0; i < 7; i++) this.to[i] = i >= 3 && alike < 0 ? -place[i] : place[i];
    this.start = start;
    this.length = apart < leap * leap ? length : 0;
  }

  /** The result holds until the next call. @param {number} time */
  at(time) {
    const {from, to, now} = this;
    if (time >= this.start + this.length || this.length === 0) return to;
    const share = Math.max(time - this.start, 0) / this.length;
    for (let i = 0; i < 7; i++) now[i] = from[i] + (to[i] - from[i]) * share;
    const length = Math.sqrt(now[3] ** 2 + now[4] ** 2 + now[5] ** 2 + now[6] ** 2);
    for (let i = 3; i < 7; i++) now[i] /= length;
    return now;
  }
}
