// The bridge's messages in protobuf JSON, as far as the page uses them, and how
// to read their parts. A field with a neutral value is left out. bridge.proto
// and view.proto say what each means.

/**
 * @typedef {{x?: number, y?: number, z?: number, w?: number}} Vector
 * @typedef {{position?: Vector, rotation?: Vector}} Pose
 * @typedef {{width: number, height: number, pixels: string}} Image
 * @typedef {{vertices?: string, indices?: string, radius?: number, far?: number}} Mesh
 * @typedef {{id?: number, pose?: Pose, scale?: Vector, colour?: number, accent?: number, mesh?: number, finish?: number,
 *   shadow?: boolean, floor?: number, points?: string, pointUnit?: number, spans?: number}} Instance
 * @typedef {{texture?: number, colour?: number, accent?: number}} Surface
 * @typedef {{zenith?: number, horizon?: number, sunlight?: number, sun?: Vector, haze?: number, clouds?: number}} Sky
 * @typedef {{base: Surface, layers: Surface[], map?: Image, extent?: number}} Ground
 * @typedef {{meshes: Mesh[], scenery?: Instance[], sky: Sky, ground: Ground, min?: Vector, max?: Vector}} Stage
 * @typedef {{whole?: boolean, spanUs?: number, instances?: Instance[], moves?: string, goneInstances?: number[]}} View
 * @typedef {{anchor?: string, pose?: Pose, scale?: Vector, mesh?: number, colour?: number}} Prop
 * @typedef {{anchor?: string, pose?: Pose, width?: number, height?: number, left?: number, top?: number,
 *   right?: number, bottom?: number, onTop?: boolean, id?: number}} Quad
 * @typedef {{origin?: Pose, cut?: boolean, vignette?: number, props?: Prop[], quads?: Quad[], microphone?: boolean}} Overlay
 * @typedef {{left?: number, top?: number, image: Image}} Patch
 * @typedef {{number: number, view: View, overlay?: Overlay, patches?: Patch[]}} Sight
 * @typedef {{hand?: string, amplitude?: number, durationMs?: number, dueUs?: string}} Haptic
 * @typedef {{haptic?: Haptic, stage?: Stage, sight?: Sight, pong?: {bridgeUs: string, appUs: string}, audio?: {pcm?: string}}} ToBridge
 *
 * @typedef {{grip?: Pose, aim?: Pose, trigger: number, squeeze: number, stick: Vector, primary: boolean, secondary: boolean}} Controller
 * @typedef {{head?: Pose, left?: Controller, right?: Controller, timeUs?: number, recentred?: boolean, layout?: string}} Controls
 * @typedef {{input?: Controls, subscribe?: {views: boolean, voice: boolean}, ping?: {bridgeUs: number, synchronised: boolean},
 *   audio?: {pcm: string}, seen?: number}} FromBridge
 */

/** @param {string} [base64] */
export function bytesOf(base64 = "") {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {ArrayBuffer} buffer a small one */
export function base64Of(buffer) {
  return btoa(String.fromCharCode(...new Uint8Array(buffer)));
}

/** @param {Image} image */
export async function pixelsOf(image) {
  const stream = new Response(bytesOf(image.pixels)).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {Vector} [v] */
export function vectorOf(v = {}) {
  return [v.x ?? 0, v.y ?? 0, v.z ?? 0];
}

/** @param {Pose} [pose] @returns {import("./maths.js").Place} */
export function placeOf(pose = {}) {
  const rotation = [...vectorOf(pose.rotation), pose.rotation?.w ?? 0];
  if (Math.hypot(...rotation) === 0) rotation[3] = 1;
  return [...vectorOf(pose.position), ...rotation];
}

/** Returns red, green, blue and alpha, from 0 to 1. */
export function colourOf(packed = 0) {
  return [24, 16, 8, 0].map((shift) => ((packed >>> shift) & 255) / 255);
}
