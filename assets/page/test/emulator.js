// Runs in the page before the page's own code: installs an emulated Quest 2, and
// watches what the page asks of it and of WebGL.
//
// Software WebGL cannot keep up with a player. So every frame's draw calls are
// counted, but only those of a frame that is photographed are carried out.

/** @import * as Iwer from "iwer" */
{
  const {XRDevice, metaQuest2} = /** @type {typeof Iwer} */ (Reflect.get(window, "IWER"));
  const device = new XRDevice(metaQuest2, {stereoEnabled: true});
  device.installRuntime({forceInstall: true});

  const watched = {
    /** @type {{hand: string, amplitude: number, milliseconds: number}[]} */
    pulses: [],
    frames: 0,
    /** The most in any one frame. */
    calls: 0,
    triangles: 0,
    /** @type {number[]} */
    errors: [],
    /** The loudest sample that was sent to the speakers. */
    loudest: 0,
    /** The world and the tick that the page has got to, and the instances that it has been sent there. */
    title: "",
    tick: 0,
    instances: new Set(),
  };
  let calls = 0, triangles = 0, skipping = false;
  /** @type {{height: number, done(png: string): void} | undefined} */
  let photograph;

  const gl = WebGL2RenderingContext.prototype;
  // Each way to draw, with the places of its count of corners and of instances among its arguments.
  for (const [name, corners, instances] of /** @type {const} */ ([
    ["drawArrays", 2, -1], ["drawElements", 1, -1], ["drawRangeElements", 3, -1], ["drawArraysInstanced", 2, 3], ["drawElementsInstanced", 1, 4],
  ])) {
    const draw = gl[name];
    Reflect.set(gl, name, /** @this {WebGL2RenderingContext} @param {number[]} values */ function (...values) {
      calls++;
      triangles += (values[0] === gl.TRIANGLES ? values[corners] / 3 : values[corners] - 2) * (values[instances] ?? 1);
      if (!skipping) Reflect.apply(draw, this, values);
    });
  }

  const request = XRSession.prototype.requestAnimationFrame;
  XRSession.prototype.requestAnimationFrame = function (callback) {
    for (const {gamepad, handedness} of this.inputSources) {
      Reflect.set(gamepad?.hapticActuators[0] ?? {}, "pulse", (/** @type {number} */ amplitude, /** @type {number} */ milliseconds) => {
        watched.pulses.push({hand: handedness, amplitude, milliseconds});
      });
    }
    return request.call(this, (time, frame) => {
      const context = /** @type {WebGL2RenderingContext} */ (Reflect.get(this.renderState.baseLayer ?? {}, "context"));
      const canvas = /** @type {HTMLCanvasElement} */ (context.canvas), height = photograph?.height ?? 8;
      if (canvas.height !== height) [canvas.width, canvas.height, canvas.hidden] = [2 * height, height, true];
      calls = triangles = 0;
      skipping = !photograph;
      callback(time, frame);
      skipping = false;
      watched.frames++;
      watched.calls = Math.max(watched.calls, calls);
      watched.triangles = Math.max(watched.triangles, triangles);
      if (!photograph) return;
      const error = context.getError();
      if (error) watched.errors.push(error);
      photograph.done(canvas.toDataURL().split(",")[1]);
      photograph = undefined;
    });
  };

  const parse = JSON.parse;
  JSON.parse = (text) => {
    const message = parse(text);
    if (message?.stage) Object.assign(watched, {title: message.stage.title, tick: 0, instances: new Set()});
    if (message?.sight) watched.tick = Number(message.sight.view.tick);
    for (const {id} of message?.sight?.view.instances ?? []) watched.instances.add(id);
    return message;
  };

  const connect = AudioWorkletNode.prototype.connect;
  Reflect.set(AudioWorkletNode.prototype, "connect", /** @this {AudioWorkletNode} @param {AudioNode} to */ function (to) {
    const meter = new AnalyserNode(this.context, {fftSize: 16384}), samples = new Float32Array(meter.fftSize);
    setInterval(() => {
      meter.getFloatTimeDomainData(samples);
      watched.loudest = Math.max(watched.loudest, ...samples);
    }, 200);
    for (const node of [meter, to]) Reflect.apply(connect, this, [node]);
  });

  /** @param {number} count */
  async function afterFrames(count) {
    for (const until = watched.frames + count; watched.frames < until; ) await new Promise((done) => setTimeout(done, 2));
  }

  /** Swings the right controller at a velocity, and lets go of the trigger on the way. @param {number[]} velocity */
  async function toss([x, y, z]) {
    const right = /** @type {NonNullable<typeof device.controllers.right>} */ (device.controllers.right), from = right.position.clone(), start = performance.now();
    const timer = setInterval(() => {
      const seconds = (performance.now() - start) / 1000;
      right.position.set(from.x + x * seconds, from.y + y * seconds, from.z + z * seconds);
    }, 1);
    await afterFrames(5);
    right.updateButtonValue("trigger", 0);
    await afterFrames(2);
    clearInterval(timer);
    right.position.copy(from);
  }

  /** Returns the next frame's two eyes, side by side, as a PNG in base 64. @param {number} height */
  const bothEyes = (height) => new Promise((done) => (photograph = {height, done}));

  Object.assign(window, {bothEyes, device, left: device.controllers.left, right: device.controllers.right, watched, afterFrames, toss});
}
