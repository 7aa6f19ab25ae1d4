/**
 * A position and a rotation: x, y and z, then a quaternion's x, y, z and w.
 * @typedef {number[]} Place
 */

/** @param {XRRigidTransform} transform @returns {Place} */
export function placeAt({position: p, orientation: q}) {
  return [p.x, p.y, p.z, q.x, q.y, q.z, q.w];
}

/** @param {Place} place @returns {import("./messages.js").Pose} */
export function poseOf([x, y, z, qx, qy, qz, qw]) {
  return {position: {x, y, z}, rotation: {x: qx, y: qy, z: qz, w: qw}};
}

/** @param {number[]} a @param {number[]} b */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** Rotates a vector as a place is rotated. @param {Place} place @param {number[]} v */
function turn(place, v) {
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
