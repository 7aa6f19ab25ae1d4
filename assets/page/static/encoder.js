// Encodes the frames of one screen or camera, away from the session's worker. It answers each frame with a result or an error.
// A camera's needs only the browser's JPEG. A screen's goes through a copy of the program, which it is sent first.

/** In pixels. A camera is cut to this shape. A screen is within what the package net/video allows. */
const cameraWidth = 320, cameraHeight = 240, screenPixels = 2560 * 1600, screenSide = 4096;
const cameraQuality = 60;

/** @param {number} width @param {number} height */
const canvasOf = (width, height) => /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d", {alpha: false, willReadFrequently: true}));

/** @param {OffscreenCanvas} canvas @param {number} quality from 1 to 100 */
const jpegOf = async (canvas, quality) => (await canvas.convertToBlob({type: "image/jpeg", quality: quality / 100})).arrayBuffer();

/** It has the last frame. */
let paper = canvasOf(cameraWidth, cameraHeight);
/** @type {Promise<(frame: ImageData) => void> | undefined} For a screen: it is settled once the program waits for a frame. */
let ready;
/** @type {(take: (frame: ImageData) => void) => void} */
let makeReady = () => {};
const expect = () => (ready = new Promise((resolve) => (makeReady = resolve)));

/** @param {unknown} error */
const giveUp = (error) => postMessage({error: `this browser could not encode the picture (${error})`});

/** @param {WebAssembly.Module} program */
async function startProgram(program) {
  void expect();
  Reflect.set(self, "tandem", {
    encodes: true,
    post: (/** @type {object} */ message, /** @type {Transferable[]} */ buffers) => postMessage(message, buffers),
    frame: () => new Promise((resolve) => makeReady(resolve)),
    /** Compresses a part of the last frame. @param {number} left @param {number} top @param {number} width @param {number} height @param {number} quality */
    jpeg(left, top, width, height, quality) {
      const part = canvasOf(width, height);
      part.drawImage(paper.canvas, -left, -top);
      return jpegOf(part.canvas, quality);
    },
  });
  importScripts("wasm_exec.js");
  const go = new (Reflect.get(self, "Go"))();
  await go.run(await WebAssembly.instantiate(program, go.importObject));
  throw new Error("the program ended");
}

/** @param {ImageBitmap} frame */
async function encodeScreen(frame) {
  const take = await ready, scale = Math.min(1, screenSide / Math.max(frame.width, frame.height), Math.sqrt(screenPixels / (frame.width * frame.height)));
  const [width, height] = [frame.width, frame.height].map((side) => Math.max(Math.floor(side * scale), 1));
  if (paper.canvas.width !== width || paper.canvas.height !== height) paper = canvasOf(width, height);
  paper.drawImage(frame, 0, 0, width, height);
  frame.close();
  void expect();
  take?.(paper.getImageData(0, 0, width, height));
}

/** @param {ImageBitmap} frame */
async function encodeCamera(frame) {
  const scale = Math.max(cameraWidth / frame.width, cameraHeight / frame.height), width = frame.width * scale, height = frame.height * scale;
  paper.imageSmoothingQuality = "medium";
  paper.drawImage(frame, (cameraWidth - width) / 2, (cameraHeight - height) / 2, width, height);
  frame.close();
  const result = await jpegOf(paper.canvas, cameraQuality);
  postMessage({result}, [result]);
}

addEventListener("message", ({data}) => void (data instanceof ImageBitmap ? (ready ? encodeScreen : encodeCamera)(data) : startProgram(data)).catch(giveUp));
