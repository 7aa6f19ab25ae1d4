// What a stage gives the shaders.

/** @import {Stage} from "./messages.js" */
import {constants} from "./constants.js";
import {cross, dot, unit} from "./maths.js";
import {colourOf, vectorOf} from "./messages.js";

/** The side of the map of how high scenery stands towards the sun, in texels. */
export const sunMapSize = 2048;
/** The map covers this many metres beyond where players can go, and no more than this height. */
const margin = 8, tallest = 30;

/** Returns GLSL that names the ground's four textures. @param {Stage} stage */
export function surfacesOf({ground}) {
  return [ground.base, ...ground.layers].map((surface, i) => `#define surface${i} ${constants.textureNames[surface.texture ?? 0] ?? "plain"}\n`).join("");
}

/** @param {Stage} stage */
export function lightingOf({sky, ground, min, max}) {
  const rgb = (/** @type {number | undefined} */ packed) => colourOf(packed).slice(0, 3);
  const sun = vectorOf(sky.sun), low = vectorOf(min), high = vectorOf(max);
  high[1] = Math.min(high[1], tallest);
  const centre = low.map((part, i) => (part + high[i]) / 2), half = low.map((part, i) => (high[i] - part) / 2 + margin);
  const right = unit(cross(Math.abs(sun[1]) < 0.99 ? [0, 1, 0] : [0, 0, 1], sun));
  const axes = [right, cross(sun, right), sun.map((part) => -part)];
  const reaches = axes.map((axis, i) => dot(axis.map(Math.abs), half) * (i === 2 ? 2 : 1));
  const rows = axes.map((axis, i) => [...axis, -dot(axis, centre)].map((part) => part / reaches[i]));
  return {
    uniforms: {
      Sun: sun,
      Zenith: rgb(sky.zenith),
      Horizon: rgb(sky.horizon),
      Sunlight: rgb(sky.sunlight),
      Paints: [ground.base, ...ground.layers].flatMap((surface) => [...rgb(surface.colour), ...rgb(surface.accent)]),
      SunMap: [0, 1, 2, 3].flatMap((column) => [...rows.map((row) => row[column]), column === 3 ? 1 : 0]),
    },
    air: [sky.haze ? 1 / sky.haze : 0, sky.clouds ?? 0],
    sizes: [ground.extent || 1, (2 * Math.max(reaches[0], reaches[1])) / sunMapSize],
  };
}
