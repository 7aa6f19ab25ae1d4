// Draws the worker's lists, in eight draw calls an eye and about one more for each texture. It chooses nothing.

/** @import {Calls, Frame, Image, List, Pass, Picture, Skin, Stage} from "./messages.js" */
/** @import {Place} from "./maths.js" */
import {Program, Texture} from "./gl.js";
import {axesOf, within} from "./maths.js";

/** In texels. The worker and the shaders know the first two too, and the worker the third. */
const dataWidth = 2048, sheetSize = 2048, modelRows = 1024, sunMapSize = 2048;
const stripCorners = 36, heldNumbers = 9, callNumbers = 9;
const mirrored = "MESH\n#define MIRROR", skinned = "\n#define SKIN", cutout = "\n#define CUTOUT", mirrorSize = 512;
const passes = ["SUN", "MESH", `MESH${skinned}`, "BALL", "GROUND", "SKY", "SHADOW", "QUAD", "VIGNETTE"];

/** @typedef {{place: Place, projection: Float32List, viewport: {x: number, y: number, width: number, height: number}}} Eye Its place is from the picture's origin. */

export class Renderer {
  /** @type {Map<string, Texture>} */
  #textures = new Map();
  /** @type {Map<number, Texture>} The textures of meshes, by their ids. */
  #skins = new Map();
  /** @type {Texture | undefined} The corners of models. */
  #models;
  /** @type {Map<string, Program>} */
  #programs = new Map();
  /** @type {Stage | undefined} */
  #stage;
  /** @type {WebGLFramebuffer | undefined} */
  #mirrorTarget;
  /** @type {Frame | undefined} */
  frame;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.vertexAttribI4ui(0, 0, 0, 0, 0);
    gl.vertexAttribDivisor(0, 1);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
    this.#replace("Sheet", gl.RGBA8, 1, 1);
    this.clearMirror = new Texture(gl, "Mirror", gl.RGBA8, 1, 1);
  }

  /** @param {import("./gl.js").Sampler} sampler @param {GLenum} format @param {number} width @param {number} height */
  #replace(sampler, format, width, height, repeats = false) {
    const texture = new Texture(this.gl, sampler, format, width, height, repeats);
    this.#textures.get(sampler)?.delete();
    this.#textures.set(sampler, texture);
    return texture;
  }

  /** Like replace, but keeps a texture that is tall enough. @param {import("./gl.js").Sampler} sampler @param {GLenum} format @param {number} width @param {number} height */
  #atLeast(sampler, format, width, height) {
    const texture = this.#textures.get(sampler);
    return texture && texture.height >= height ? texture : this.#replace(sampler, format, width, height);
  }

  /** @param {import("./gl.js").Sampler} sampler @param {Image} image */
  setImage(sampler, {width, height, pixels}, repeats = false) {
    this.#replace(sampler, this.gl.RGBA8, width, height, repeats).write(new Uint8Array(pixels), width, height).shrink();
  }

  /** Takes the newest picture. Every one must be given, since some have what the later ones need. @param {Picture} picture */
  take(picture) {
    if (picture.problem) throw new Error(picture.problem);
    if (picture.patches?.length) {
      const sheet = this.#atLeast("Sheet", this.gl.RGBA8, sheetSize, sheetSize);
      for (const {pixels, width, height, left, top} of picture.patches) sheet.write(new Uint8Array(pixels), width, height, left, top);
      sheet.shrink();
    }
    for (const skin of picture.skins ?? []) this.#setSkin(skin);
    for (const {first, texels} of picture.corners ?? []) this.#setCorners(first, new Uint32Array(texels));
    if (picture.stage) this.#load(picture.stage);
    if (picture.scenery && this.#stage) this.#stage.scenery = picture.scenery;
    this.frame = picture.list ? picture : undefined;
  }

  /** @param {Skin} skin */
  #setSkin({id, image}) {
    const {gl} = this;
    if (!image) {
      this.#skins.get(id)?.delete();
      this.#skins.delete(id);
      return;
    }
    const {width, height} = image, texture = new Texture(gl, "Skin", gl.RGBA8, width, height);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, image.premultiply === true);
    this.#skins.set(id, texture.write("bitmap" in image ? image.bitmap : new Uint8Array(image.pixels), width, height).shrink());
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
    if ("bitmap" in image) image.bitmap.close();
  }

  /** Returns the texture of a shared screen or a camera. @param {number} id @param {number} width @param {number} height */
  moving(id, width, height) {
    const texture = this.#skins.get(-id) ?? new Texture(this.gl, "Skin", this.gl.RGBA8, width, height);
    this.#skins.set(-id, texture);
    return texture;
  }

  /** @param {number} id */
  freeMoving(id) {
    this.#setSkin({id: -id});
  }

  /** Writes texels that may begin and end within a row. @param {number} first @param {Uint32Array} words */
  #setCorners(first, words) {
    this.#models ??= new Texture(this.gl, "Corners", this.gl.RGBA32UI, dataWidth, modelRows);
    for (let at = first, end = first + words.length / 4; at < end; ) {
      const left = at % dataWidth, width = Math.min(dataWidth - left, end - at), rows = width === dataWidth ? Math.floor((end - at) / dataWidth) : 1;
      this.#models.write(words.subarray(4 * (at - first)), width, rows, left, Math.floor(at / dataWidth));
      at += width * rows;
    }
  }

  /** @param {Stage} stage */
  #load(stage) {
    const {gl} = this, corners = new Uint32Array(stage.corners), rows = corners.length / 4 / dataWidth;
    if (stage.source !== this.#stage?.source) {
      for (const program of this.#programs.values()) gl.deleteProgram(program.program);
      this.#programs.clear();
      // All are begun before any is waited for, so that a driver can compile them side by side.
      for (const pass of passes) this.#program(pass, stage);
    }
    this.#stage = stage;
    this.setImage("Map", stage.map);
    this.#replace("Corners", gl.RGBA32UI, dataWidth, rows).write(corners, dataWidth, rows);

    const target = gl.createFramebuffer(), heights = this.#atLeast("Heights", gl.DEPTH_COMPONENT24, sunMapSize, sunMapSize);
    this.#upload(stage.scenery);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, heights.texture, 0);
    gl.viewport(0, 0, sunMapSize, sunMapSize);
    this.#blend(false);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#meshes("SUN", {SunMap: new Float32Array(stage.uniforms.SunMap)}, stage.scenery.solid);
    gl.deleteFramebuffer(target);
  }

  /** @param {string} pass @param {Stage} stage */
  #program(pass, stage) {
    const program = this.#programs.get(pass) ?? new Program(this.gl, `#define ${pass}\n${stage.source}`);
    this.#programs.set(pass, program);
    return program;
  }

  /** @param {List} list */
  #upload({texels, entries}) {
    const {gl} = this, data = new Float32Array(texels), rows = data.length / 4 / dataWidth;
    this.#atLeast("Data", gl.RGBA32F, dataWidth, rows).write(data, dataWidth, rows);
    gl.bufferData(gl.ARRAY_BUFFER, entries, gl.STREAM_DRAW);
  }

  /** @param {boolean} on */
  #blend(on) {
    const {gl} = this;
    gl.enable(gl.DEPTH_TEST);
    gl.depthMask(!on);
    gl[on ? "enable" : "disable"](gl.BLEND);
  }

  /**
   * Draws each of some entries, or with none covers the screen.
   * @param {string} pass @param {Record<string, Float32List>} uniforms @param {Pass} [entries]
   */
  #draw(pass, uniforms, entries, corners = 4) {
    const {gl} = this, [first, count] = entries ?? [0, 1];
    if (count === 0 || !this.#stage) return;
    this.#program(pass, this.#stage).use(uniforms);
    gl[entries ? "enableVertexAttribArray" : "disableVertexAttribArray"](0);
    if (entries) gl.vertexAttribIPointer(0, 2, gl.UNSIGNED_INT, 0, 8 * first);
    gl.drawArraysInstanced(corners === 4 ? gl.TRIANGLE_STRIP : gl.TRIANGLES, 0, corners, count);
  }

  /** @param {string} pass @param {Record<string, Float32List>} uniforms @param {Calls} calls */
  #meshes(pass, uniforms, calls) {
    const {gl} = this, numbers = new Float32Array(calls), sun = pass === "SUN";
    let last = "";
    for (let i = 0; i < numbers.length; i += callNumbers) {
      const [first, count, model, twoSided, id, across, down, cutoff, blend] = numbers.subarray(i, i + callNumbers);
      // A moving picture may be freed before the list that has it is replaced.
      if ((sun && cutoff > 0) || (id < 0 && !this.#skins.has(id))) continue;
      const skin = sun ? undefined : this.#skins.get(id), variant = pass + (skin ? skinned : "") + (cutoff > 0 ? cutout : "");
      skin?.wrap(across, down);
      (model ? this.#models : this.#textures.get("Corners"))?.bind();
      gl[sun || twoSided ? "disable" : "enable"](gl.CULL_FACE);
      this.#draw(variant, {...(variant === last ? {} : uniforms), Coat: [cutoff, blend, 0]}, [first, count], stripCorners);
      if (count > 0) last = variant;
    }
    gl.enable(gl.CULL_FACE);
  }

  /** @param {WebGLFramebuffer | null} target @param {Eye[]} eyes @param {Map<number, Place>} [anchors] the controllers' newest places */
  draw(target, eyes, anchors, frame = this.frame) {
    const {gl} = this, stage = this.#stage;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    this.#blend(false);
    gl.clearColor(0.04, 0.07, 0.11, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!frame || !stage || !this.#textures.has("Grain")) return;

    const origin = [...new Float32Array(frame.origin)], held = new Float32Array(frame.held), texels = new Float32Array(frame.list.texels);
    // The list is a frame old, but what is fixed to a controller must not lag.
    for (let i = 0; i < held.length; i += heldNumbers) {
      const [texel, anchor, ...from] = held.subarray(i, i + heldNumbers), space = anchors?.get(anchor);
      if (!space) continue;
      const place = within(origin, within(space, from));
      texels.set(place.slice(0, 3), 4 * texel);
      texels.set(place.slice(3), 4 * texel + 4);
    }

    const [haze, clouds] = new Float32Array(stage.air);
    const uniforms = {
      ...Object.fromEntries(Object.entries(stage.uniforms).map(([name, value]) => [name, new Float32Array(value)])),
      Air: [frame.overhead ? 0 : haze, clouds, frame.seconds], Sizes: [stage.extent, (2 * stage.sunRadius) / sunMapSize, frame.vignette],
    };
    const views = eyes.map(({place, projection, viewport: {width, height}}) => {
      const eye = within(origin, place);
      return {...uniforms, Eye: eye.slice(0, 3), Axes: axesOf(eye).flat(), Projection: projection, Frame: [width, height, 0]};
    });
    if (frame.mirror) this.#reflect(frame.mirror, views[0]);
    else this.clearMirror.bind();
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    this.#upload(frame.list);
    eyes.forEach(({viewport: {x, y, width, height}}, i) => {
      gl.viewport(x, y, width, height);
      this.#drawEye(views[i], frame);
    });
  }

  /** Draws what water shows one eye. @param {List} list @param {Record<string, Float32List> & {Eye: number[], Axes: number[]}} uniforms */
  #reflect(list, uniforms) {
    const {gl} = this, flip = (/** @type {number[]} */ vectors) => vectors.map((part, i) => (i % 3 === 1 ? -part : part));
    const mirror = this.#atLeast("Mirror", gl.RGBA8, mirrorSize, mirrorSize), made = this.#mirrorTarget !== undefined;
    gl.bindFramebuffer(gl.FRAMEBUFFER, (this.#mirrorTarget ??= gl.createFramebuffer()));
    if (!made) {
      const depths = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, depths);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, mirrorSize, mirrorSize);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depths);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, mirror.texture, 0);
    }
    gl.viewport(0, 0, mirrorSize, mirrorSize);
    gl.clearColor(0, 0, 0, 0);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.frontFace(gl.CW);
    this.#upload(list);
    this.#meshes(mirrored, {...uniforms, Eye: flip(uniforms.Eye), Axes: flip(uniforms.Axes)}, list.solid);
    gl.frontFace(gl.CCW);
    mirror.shrink();
  }

  /** The stage's scenery from far above, once all that it needs has come. @returns {Frame | undefined} */
  get overhead() {
    const stage = this.#stage;
    if (!stage || !this.#textures.has("Grain")) return undefined;
    return {list: stage.scenery, origin: stage.overhead, held: new ArrayBuffer(0), seconds: 0, vignette: 0, overhead: true};
  }

  /** The ground and sky cost most for each pixel, so they come after what hides them. @param {Record<string, Float32List>} uniforms @param {Frame} frame */
  #drawEye(uniforms, {list, vignette}) {
    const {gl} = this;
    this.#blend(false);
    this.#meshes("MESH", uniforms, list.solid);
    gl.enable(gl.SAMPLE_ALPHA_TO_COVERAGE);
    // Alpha must stay 1, or a headset's compositor would show through the balls' edges.
    gl.colorMask(true, true, true, false);
    this.#draw("BALL", uniforms, list.balls);
    gl.colorMask(true, true, true, true);
    gl.disable(gl.SAMPLE_ALPHA_TO_COVERAGE);
    this.#draw("GROUND", uniforms);
    this.#draw("SKY", uniforms);
    this.#blend(true);
    this.#draw("SHADOW", uniforms, list.shadows);
    this.#meshes("MESH", uniforms, list.glass);
    gl.disable(gl.CULL_FACE);
    this.#draw("QUAD", uniforms, list.quads);
    gl.disable(gl.DEPTH_TEST);
    if (vignette > 0) this.#draw("VIGNETTE", uniforms);
  }
}
