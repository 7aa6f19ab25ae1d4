// The draw list's constants, which the app serves so that a world looks the same here as in its window.

/** @param {string} name */
export async function load(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} did not load (status ${response.status})`);
  return response;
}

/**
 * @type {{textureNames: string[], longestChain: number, shadowSpread: number, shadowLean: number,
 *   shadowBlur: number, shadowStrength: number, shadowFade: number}}
 */
export const constants = await (await load("drawlist.json")).json();
