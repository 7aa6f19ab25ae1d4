// What the page and its worker say to each other. These are only types: internal/cli/browser/worker says what each means.

/**
 * @typedef {{x: number, y: number, z?: number, w?: number}} Vector
 * @typedef {{position: Vector, rotation: Vector}} Pose
 * @typedef {{grip?: Pose, aim?: Pose, trigger: number, squeeze: number, stick: Vector, primary: boolean, secondary: boolean}} Controller
 * @typedef {{head?: Pose, left?: Controller, right?: Controller, time_us?: number, recentred?: boolean, layout?: number}} Controls As in bridge.proto.
 * @typedef {{down: string[], pressed: string[], moved: number[], wheel: number, sticks: number[][],
 *   size: number[], pointer: number[], captured: boolean, touch: boolean}} Screen
 * @typedef {{open?: {link: string, paired: boolean, kept: string, letters: Record<string, string>, captures: Record<string, boolean>}, enter?: string, pair?: string,
 *   screen?: Screen, worn?: boolean, controls?: Controls, draw?: {height?: number, head?: Pose, tangent?: number},
 *   act?: {id: string, value: string}, say?: string, deaf?: string, moved?: number}} ToWorker
 *
 * @typedef {{width: number, height: number, pixels: ArrayBuffer, left?: number, top?: number}} Image
 * @typedef {[first: number, count: number]} Pass
 * @typedef {ArrayBuffer} Calls Nine floats for each: its first entry and their count; 1 for models; 1 if two-sided; its skin's id, or 0; two ways to wrap; the cutoff; 1 to blend.
 * @typedef {{id: number, image?: {width: number, height: number, premultiply?: boolean} & ({pixels: ArrayBuffer} | {bitmap: ImageBitmap})}} Skin Without an image, it is freed.
 * @typedef {{id: number, width: number, height: number, patches: {id: number, file: ArrayBuffer}[], dropped: ArrayBuffer, places?: ArrayBuffer}} Moving
 *   A change to the skin whose id is minus its own. Each place is seven uint32: a patch's id, and what Texture.copy takes. Without places, it is freed.
 * @typedef {{kind: "screen" | "camera", port: MessagePort}} Capture
 * @typedef {{texels: ArrayBuffer, entries: ArrayBuffer, solid: Calls, glass: Calls, balls: Pass, shadows: Pass, quads: Pass}} List
 * @typedef {{source: string, uniforms: Record<string, ArrayBuffer>, air: ArrayBuffer, extent: number, sunRadius: number,
 *   map: Image, corners: ArrayBuffer, scenery: List, overhead: ArrayBuffer}} Stage
 * @typedef {{list: List, origin: ArrayBuffer, held: ArrayBuffer, seconds: number, vignette: number,
 *   mirror?: List, overhead?: boolean, tangent?: number, above?: boolean, free?: boolean, flat?: boolean, marks?: string}} Frame
 * @typedef {(Frame | {list: undefined}) & {stage?: Stage, scenery?: List, patches?: Image[],
 *   skins?: Skin[], corners?: {first: number, texels: ArrayBuffer}[], problem?: string}} Picture
 * @typedef {{right: boolean, amplitude: number, durationMs: number, waitMs: number, sentAt: number}} Haptic
 * @typedef {{part?: ArrayBuffer, name?: string}} Download
 * @typedef {{phase: string, sentence?: string, problem?: string}} Status
 * @typedef {{status?: Status, html?: Record<string, string>, textures?: {noise: Image, grain: Image}, picture?: Picture, haptic?: Haptic,
 *   microphone?: boolean, focus?: string, keep?: string, link?: string, title?: string, upgraded?: boolean, download?: Download,
 *   moving?: Moving, capture?: Capture, offer?: {sdp: string, port: MessagePort}}} FromWorker
 */

export {};
