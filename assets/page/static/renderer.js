// Draws a world for each eye, in at most eight draw calls whatever is in it.

/** @import {List} from "./batch.js" */
/** @import {Eye} from "./eye.js" */
/** @import {Patch} from "./messages.js" */
/** @import {Place} from "./maths.js" */
/** @import {World} from "./world.js" */
import {Batch, dataRows, sheetSize} from "./batch.js";
import {load} from "./constants.js";
import {Program, Texture} from "./gl.js";
import {lightingOf, sunMapSize, surfacesOf} from "./lighting.js";
import {dataWidth, runCorners} from "./meshes.js";
import {pixelsOf} from "./messages.js";
import {Picker} from "./picker.js";

/** For all eyes together, which is what a Quest 2 draws at 72 Hz. */
const mostTriangles = 150000;
/** The ground, the sky and the vignette each cover the screen with two. */
const screenTriangles = 6;
const noiseSize = 512;
/** Clouds and ripples move by the time, which wraps after this many seconds to stay exact in a float. */
const timeWraps = 7200;

export class Renderer {
  #batch = new Batch();
  #picker = new Picker();
  /** @type {Map<string, Program>} By their definitions. */
  #programs = new Map();
  /** @type {Map<List, WebGLBuffer>} */
  #buffers = new Map();
  /** @type {Texture[]} */
  #stageTextures = [];
  /** @type {{world: World, surfaces: string, lighting: ReturnType<typeof lightingOf>} | undefined} */
  #scene;
  /** Patches are unpacked together but written in turn, so that a later one is never painted over. */
  #patching = Promise.resolve();
  #patched = false;

  static async create() {
    const bytes = async (/** @type {string} */ name) => new Uint8Array(await (await load(name)).arrayBuffer());
    const [source, noise, grain] = await Promise.all(["headset.glsl", "noise.rgba", "grain.rgba"].map(bytes));
    const gl = document.createElement("canvas").getContext("webgl2", {xrCompatible: true, alpha: false});
    if (!gl) throw new Error("this browser has no WebGL2");
    return new Renderer(gl, new TextDecoder().decode(source), noise, grain);
  }

  /** @param {WebGL2RenderingContext} gl @param {string} source @param {Uint8Array} noise @param {Uint8Array} grain */
  constructor(gl, source, noise, grain) {
    this.gl = gl;
    this.source = source;
    this.data = new Texture(gl, "Data", gl.RGBA32F, dataWidth, dataRows);
    this.sheet = new Texture(gl, "Sheet", gl.RGBA8, sheetSize, sheetSize);
    this.heights = new Texture(gl, "Heights", gl.DEPTH_COMPONENT24, sunMapSize, sunMapSize);
    this.noise = new Texture(gl, "Noise", gl.RGBA8, noiseSize, noiseSize, true).write(noise, noiseSize, noiseSize).shrink();
    this.grain = new Texture(gl, "Grain", gl.RGBA8, noiseSize, noiseSize, true).write(grain, noiseSize, noiseSize).shrink();
    gl.vertexAttribI4ui(0, 0, 0, 0, 0);
    gl.vertexAttribDivisor(0, 1);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
  }

  /** @param {World} world */
  async setWorld(world) {
    const {gl} = this, {corners, rows} = world.meshes, {map} = world.stage.ground;
    const lighting = lightingOf(world.stage);
    this.#scene = {world, lighting, surfaces: surfacesOf(world.stage)};
    for (const texture of this.#stageTextures) texture.delete();
    const ground = new Texture(gl, "Map", gl.RGBA8, map?.width ?? 1, map?.height ?? 1);
    this.#stageTextures = [ground, new Texture(gl, "Corners", gl.RGBA32UI, dataWidth, rows).write(corners, dataWidth, rows)];
    this.#mapSun(world, lighting.uniforms.SunMap);
    const pixels = map ? await pixelsOf(map) : new Uint8Array([0, 0, 0, 255]);
    if (this.#scene.world === world) ground.write(pixels, map?.width ?? 1, map?.height ?? 1).shrink();
  }

  /** @param {Patch} patch */
  paint({image, left, top}) {
    const painted = Promise.all([pixelsOf(image), this.#patching]).then(([pixels]) => {
      this.sheet.write(pixels, image.width, image.height, left, top);
      this.#patched = true;
    });
    // One that cannot be read must not stop those after it.
    this.#patching = painted.catch(reportError);
  }

  /** Scenery never moves, so its shadows are drawn once. @param {World} world @param {number[]} SunMap */
  #mapSun(world, SunMap) {
    const {gl} = this, batch = this.#batch, target = gl.createFramebuffer();
    batch.clear();
    for (const item of world.scenery) batch.addItem(item, item.glide.to, item.shape);
    this.#upload();
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.heights.texture, 0);
    gl.viewport(0, 0, sunMapSize, sunMapSize);
    this.#blend(false);
    gl.disable(gl.CULL_FACE);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#draw("SUN", {SunMap}, batch.solid, runCorners);
    gl.deleteFramebuffer(target);
  }

  #upload() {
    const {gl} = this, batch = this.#batch;
    this.data.write(batch.data, dataWidth, Math.ceil(batch.texels / dataWidth));
    for (const list of [batch.solid, batch.balls, batch.shadows, batch.glass, batch.quads]) {
      const buffer = this.#buffers.get(list) ?? gl.createBuffer();
      this.#buffers.set(list, buffer);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, list.entries.subarray(0, 2 * list.count), gl.STREAM_DRAW);
    }
  }

  /** @param {boolean} on */
  #blend(on) {
    const {gl} = this;
    gl.enable(gl.DEPTH_TEST);
    gl.depthMask(!on);
    gl[on ? "enable" : "disable"](gl.BLEND);
  }

  /**
   * Draws each entry of a list, or with no list covers the screen.
   * @param {string} pass @param {Record<string, Float32List>} uniforms @param {List} [list]
   */
  #draw(pass, uniforms, list, corners = 4) {
    const {gl} = this, definitions = `#define ${pass}\n${this.#scene?.surfaces}`;
    // A pass with nothing in it yet is still compiled, so that no later frame waits for that.
    const program = this.#programs.get(definitions) ?? new Program(gl, definitions + this.source);
    this.#programs.set(definitions, program);
    if (list?.count === 0) return;
    program.use(uniforms);
    gl[list ? "enableVertexAttribArray" : "disableVertexAttribArray"](0);
    if (list) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers.get(list) ?? null);
      gl.vertexAttribIPointer(0, 2, gl.UNSIGNED_INT, 0, 0);
    }
    gl.drawArraysInstanced(corners === 4 ? gl.TRIANGLE_STRIP : gl.TRIANGLES, 0, corners, list?.count ?? 1);
  }

  /** @param {WebGLFramebuffer | null} target @param {Eye[]} eyes @param {Map<string, Place>} anchors @param {number} now */
  draw(target, eyes, anchors, now) {
    const {gl} = this, batch = this.#batch, scene = this.#scene;
    if (scene && eyes.length > 0) {
      const {world, lighting} = scene, {props, quads} = world.anchor(anchors, now);
      batch.clear();
      for (const {quad, place} of quads) batch.addQuad(quad, place);
      this.#picker.consider(props, eyes, now, true);
      this.#picker.consider(world.scenery, eyes, now);
      this.#picker.consider(world.items.values(), eyes, now);
      this.#picker.fill(batch, mostTriangles / eyes.length - screenTriangles - 2 * quads.length, lighting.uniforms.Sun);
      this.#upload();
    }
    if (this.#patched) this.sheet.shrink();
    this.#patched = false;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    this.#blend(false);
    gl.clearColor(0.04, 0.07, 0.11, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!scene) return;
    const {uniforms, air, sizes} = scene.lighting, vignette = scene.world.overlay.vignette ?? 0;
    for (const {position, axes, projection, viewport} of eyes) {
      gl.viewport(viewport.x, viewport.y, viewport.width, viewport.height);
      this.#drawEye({...uniforms, Eye: position, Axes: axes, Projection: projection, Air: [...air, (now / 1000) % timeWraps], Sizes: [...sizes, vignette]}, vignette);
    }
  }

  /** The ground and sky cost most for each pixel, so they come after what hides them. @param {Record<string, Float32List>} uniforms @param {number} vignette */
  #drawEye(uniforms, vignette) {
    const {gl} = this, batch = this.#batch;
    this.#blend(false);
    gl.enable(gl.CULL_FACE);
    this.#draw("MESH", uniforms, batch.solid, runCorners);
    gl.enable(gl.SAMPLE_ALPHA_TO_COVERAGE);
    // Alpha must stay 1, or a headset's compositor would show through the balls' edges.
    gl.colorMask(true, true, true, false);
    this.#draw("BALL", uniforms, batch.balls);
    gl.colorMask(true, true, true, true);
    gl.disable(gl.SAMPLE_ALPHA_TO_COVERAGE);
    this.#draw("GROUND", uniforms);
    this.#draw("SKY", uniforms);
    this.#blend(true);
    this.#draw("SHADOW", uniforms, batch.shadows);
    this.#draw("MESH", uniforms, batch.glass, runCorners);
    gl.disable(gl.CULL_FACE);
    this.#draw("QUAD", uniforms, batch.quads);
    gl.disable(gl.DEPTH_TEST);
    if (vignette > 0) this.#draw("VIGNETTE", uniforms);
  }
}
