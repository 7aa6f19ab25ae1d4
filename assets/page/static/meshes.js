// Every mesh lies in one texture, cut into runs of a few triangles. A run is one
// GL instance, so one draw call draws any number of different meshes.

/** @import {Mesh} from "./messages.js" */
import {bytesOf} from "./messages.js";

/** A box is exactly one run. Longer runs would waste more on padding. */
export const runTriangles = 12;
export const runCorners = 3 * runTriangles;
/** The width of a texture of data, in texels. The shaders know it too. */
export const dataWidth = 2048;
const vertexWords = 7, cornerWords = 8;

/**
 * @typedef {object} Shape
 * @property {number} firstRun
 * @property {number} runs
 * @property {number} radius
 * @property {number[]} half how far it reaches along each axis
 * @property {Shape} [far]
 * @property {Uint16Array} indices
 */

/**
 * A corner is two texels: position and colour, then normal and vertex number.
 * @param {Mesh[]} meshes
 */
export function packMeshes(meshes) {
  let runs = 0;
  /** @type {Shape[]} */
  const shapes = meshes.map((mesh) => {
    const indices = new Uint16Array(bytesOf(mesh.indices).buffer), firstRun = runs;
    runs += Math.ceil(indices.length / runCorners);
    return {firstRun, runs: runs - firstRun, radius: mesh.radius ?? 0, half: [0, 0, 0], indices};
  });
  const rows = Math.ceil((2 * runs * runCorners) / dataWidth);
  const corners = new Uint32Array(4 * dataWidth * rows);
  meshes.forEach((mesh, m) => {
    const shape = shapes[m], {buffer} = bytesOf(mesh.vertices);
    const words = new Uint32Array(buffer), floats = new Float32Array(buffer);
    if (mesh.far) shape.far = shapes[mesh.far];
    shape.indices.forEach((index, i) => {
      const from = index * vertexWords, to = (shape.firstRun * runCorners + i) * cornerWords;
      for (let axis = 0; axis < 3; axis++) {
        corners[to + axis] = words[from + axis];
        corners[to + 4 + axis] = words[from + 3 + axis];
        shape.half[axis] = Math.max(shape.half[axis], Math.abs(floats[from + axis]));
      }
      corners[to + 3] = words[from + 6];
      corners[to + 7] = index;
    });
  });
  return {shapes, corners, rows};
}

/**
 * Returns two texels for each vertex of a deformed mesh: its position, and a normal of any length.
 * @param {Shape} shape @param {string} packed @param {number} unit
 */
export function deform({indices}, packed, unit) {
  const numbers = new Int16Array(bytesOf(packed).buffer), points = new Float32Array((numbers.length / 3) * 8);
  for (let i = 0; i < numbers.length; i++) points[8 * Math.floor(i / 3) + (i % 3)] = numbers[i] * unit;
  for (let i = 0; i < indices.length; i += 3) {
    const a = 8 * indices[i], b = 8 * indices[i + 1], c = 8 * indices[i + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3, v = (axis + 2) % 3;
      const area = (points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) - (points[b + v] - points[a + v]) * (points[c + u] - points[a + u]);
      points[a + 4 + axis] += area;
      points[b + 4 + axis] += area;
      points[c + 4 + axis] += area;
    }
  }
  return points;
}
