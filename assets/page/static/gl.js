// Programs and textures.

/** Each texture keeps the unit of its place here. */
const samplers = /** @type {const} */ (["Data", "Corners", "Noise", "Grain", "Map", "Sheet", "Heights", "Mirror", "Skin"]);
/** @typedef {typeof samplers[number]} Sampler */

export class Program {
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /** @param {WebGL2RenderingContext} gl @param {string} source for both shaders */
  constructor(gl, source) {
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [type, name] of /** @type {const} */ ([[gl.VERTEX_SHADER, "VERTEX"], [gl.FRAGMENT_SHADER, "FRAGMENT"]])) {
      const shader = gl.createShader(type);
      if (!shader) throw new Error("the graphics context was lost");
      gl.shaderSource(shader, `#version 300 es\n#define ${name}\n${source}`);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
  }

  /** Waits for the driver to finish compiling. */
  #finish() {
    const {gl, program} = this;
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
      const logs = gl.getAttachedShaders(program)?.map((shader) => gl.getShaderInfoLog(shader));
      throw new Error(`a shader did not compile: ${logs?.join(" ")} ${gl.getProgramInfoLog(program)}`);
    }
    gl.useProgram(program);
    samplers.forEach((name, unit) => gl.uniform1i(this.#location(name), unit));
  }

  /** @param {string} name */
  #location(name) {
    if (!this.#locations.has(name)) this.#locations.set(name, this.gl.getUniformLocation(this.program, name));
    return this.#locations.get(name) ?? null;
  }

  /** Makes it current. A uniform of 16 or 9 numbers is a matrix, and any other is of vec3. @param {Record<string, Float32List>} uniforms */
  use(uniforms) {
    const {gl} = this;
    if (this.#locations.size === 0) this.#finish();
    gl.useProgram(this.program);
    for (const [name, values] of Object.entries(uniforms)) {
      const location = this.#location(name);
      if (!location) continue;
      if (values.length === 16) gl.uniformMatrix4fv(location, false, values);
      else if (values.length === 9) gl.uniformMatrix3fv(location, false, values);
      else gl.uniform3fv(location, values);
    }
  }
}

export class Texture {
  /** @type {number[]} */
  #ways = [];

  /**
   * A texture of colours has mipmaps; one of depths is compared; any other is read texel by texel.
   * @param {WebGL2RenderingContext} gl @param {Sampler} sampler @param {GLenum} format @param {number} width @param {number} height
   */
  constructor(gl, sampler, format, width, height, repeats = false) {
    this.gl = gl;
    this.height = height;
    this.unit = gl.TEXTURE0 + samplers.indexOf(sampler);
    this.texture = gl.createTexture();
    this.bind();
    const colours = format === gl.RGBA8, depths = format === gl.DEPTH_COMPONENT24;
    const filter = colours || depths ? gl.LINEAR : gl.NEAREST;
    gl.texStorage2D(gl.TEXTURE_2D, colours ? 1 + Math.floor(Math.log2(Math.max(width, height))) : 1, format, width, height);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, colours ? gl.LINEAR_MIPMAP_LINEAR : filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
    for (const side of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, side, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    if (depths) gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    // Mesa's software renderer takes minutes over a frame with this.
    const slanted = colours && !gl.getParameter(gl.RENDERER).includes("llvmpipe") && gl.getExtension("EXT_texture_filter_anisotropic");
    if (slanted) gl.texParameterf(gl.TEXTURE_2D, slanted.TEXTURE_MAX_ANISOTROPY_EXT, 4);
  }

  bind() {
    this.gl.activeTexture(this.unit);
    this.gl.bindTexture(this.gl.TEXTURE_2D, this.texture);
  }

  /** Binds it with a way to wrap for each axis, as the worker numbers them. @param {number[]} ways */
  wrap(...ways) {
    const {gl} = this;
    this.bind();
    [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis, i) => {
      if (ways[i] !== this.#ways[i]) gl.texParameteri(gl.TEXTURE_2D, axis, [gl.REPEAT, gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT][ways[i]]);
    });
    this.#ways = ways;
  }

  /** @param {Uint8Array | Uint32Array | Float32Array | ImageBitmap} texels @param {number} width @param {number} height */
  write(texels, width, height, left = 0, top = 0) {
    const {gl} = this;
    const type = texels instanceof Float32Array ? gl.FLOAT : texels instanceof Uint32Array ? gl.UNSIGNED_INT : gl.UNSIGNED_BYTE;
    this.bind();
    if (texels instanceof ImageBitmap) gl.texSubImage2D(gl.TEXTURE_2D, 0, left, top, gl.RGBA, type, texels);
    else gl.texSubImage2D(gl.TEXTURE_2D, 0, left, top, width, height, type === gl.UNSIGNED_INT ? gl.RGBA_INTEGER : gl.RGBA, type, texels);
    return this;
  }

  /** Copies a part of a bitmap. @param {ImageBitmap} bitmap @param {ArrayLike<number> & Iterable<number>} place its left, top, width and height here, and its left and top there */
  copy(bitmap, [left, top, width, height, fromLeft, fromTop]) {
    const {gl} = this;
    this.bind();
    gl.pixelStorei(gl.UNPACK_SKIP_PIXELS, fromLeft);
    gl.pixelStorei(gl.UNPACK_SKIP_ROWS, fromTop);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, left, top, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    for (const skip of [gl.UNPACK_SKIP_PIXELS, gl.UNPACK_SKIP_ROWS]) gl.pixelStorei(skip, 0);
  }

  /** Remakes the mipmaps. */
  shrink() {
    this.bind();
    this.gl.generateMipmap(this.gl.TEXTURE_2D);
    return this;
  }

  delete() {
    this.gl.deleteTexture(this.texture);
  }
}
