// Runs in the page before the page's own code, and watches what that asks of WebGL, the speakers and the vibrator.
//
// Software WebGL cannot keep up with a player. So every frame's draw calls are
// counted, but only those of a frame that is photographed are carried out.
{
  const watched = {
    /** @type {{hand?: string, amplitude?: number, milliseconds: number, at?: number}[]} */
    pulses: [],
    /** The frames that drew something, and when the first ended. */
    frames: 0,
    firstFrameAt: 0,
    /** The most in any one frame. */
    calls: 0,
    triangles: 0,
    /** @type {number[]} */
    errors: [],
    /** The loudest sample that was sent to the speakers, and the strongest pitch when they were last loud. */
    loudest: 0,
    hertz: 0,
    /** What the worker has sent, and the most balls in one picture. */
    stages: 0,
    pictures: 0,
    balls: 0,
    /** @type {number[]} How long each of the last pictures took to come, in milliseconds. */
    waits: [],
    /** @type {number[]} How long before it was due the worker had each haptic. */
    early: [],
    /** @type {MediaStreamTrack[]} Every screen and camera that the page has opened. */
    videos: [],
  };
  const now = () => performance.timeOrigin + performance.now();
  let calls = 0, triangles = 0, skipping = false, askedAt = 0, lastFrame = 0;
  /** @type {WebGL2RenderingContext | undefined} */
  let drawnWith;
  /** @type {(() => void) | undefined} */
  let photographed;

  const gl = WebGL2RenderingContext.prototype;
  // Each way to draw, with the places of its count of corners and of instances among its arguments.
  for (const [name, corners, instances] of /** @type {const} */ ([
    ["clear", -1, -1], ["drawArrays", 2, -1], ["drawElements", 1, -1], ["drawRangeElements", 3, -1], ["drawArraysInstanced", 2, 3], ["drawElementsInstanced", 1, 4],
  ])) {
    const draw = gl[name];
    Reflect.set(gl, name, /** @this {WebGL2RenderingContext} @param {number[]} values */ function (...values) {
      if (corners > 0) {
        calls++;
        triangles += (values[0] === gl.TRIANGLES ? values[corners] / 3 : values[corners] - 2) * (values[instances] ?? 1);
      }
      drawnWith = this;
      if (!skipping) Reflect.apply(draw, this, values);
    });
  }

  /** @param {() => void} draw @param {boolean} really */
  function watchFrame(draw, really) {
    [calls, triangles, skipping, drawnWith] = [0, 0, !really, undefined];
    draw();
    skipping = false;
    if (!drawnWith) return;
    watched.frames++;
    if (calls > 0) watched.firstFrameAt ||= now();
    watched.calls = Math.max(watched.calls, calls);
    watched.triangles = Math.max(watched.triangles, triangles);
    const error = really && /** @type {WebGL2RenderingContext} */ (drawnWith).getError();
    if (error) watched.errors.push(error);
  }

  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request(function frame(time) {
    const worn = Reflect.get(window, "device")?.activeSession;
    if (Reflect.get(window, "sparing") && time > lastFrame && time < lastFrame + (worn ? 25 : 45)) {
      request(frame);
      return;
    }
    lastFrame = time;
    // An emulated headset's frames come this way too, and are watched by quest.js.
    if (worn) {
      callback(time);
      return;
    }
    // The page is told that its frames are quick, or it would shrink its picture.
    watchFrame(() => callback(Reflect.get(window, "sparing") ? 16 * watched.frames : time), photographed !== undefined);
    if (calls === 0) return;
    photographed?.();
    photographed = undefined;
  });

  window.Worker = class extends Worker {
    /** @param {string | URL} url */
    constructor(url) {
      super(url);
      this.addEventListener("message", ({data: {picture, haptic}}) => {
        if (haptic) watched.early.push(haptic.waitMs);
        if (!picture) return;
        watched.pictures++;
        watched.stages += picture.stage ? 1 : 0;
        watched.balls = Math.max(watched.balls, picture.list?.balls[1] ?? 0);
        watched.waits = [...watched.waits.slice(-200), now() - askedAt];
      });
    }

    /** @param {any} message @param {any} [transfer] */
    postMessage(message, transfer) {
      if (typeof message === "string" && message.includes(`"draw"`)) askedAt = now();
      super.postMessage(message, transfer);
    }
  };

  navigator.vibrate = (milliseconds) => watched.pulses.push({milliseconds: Number(milliseconds), at: now()}) > 0;

  for (const name of /** @type {const} */ (["getUserMedia", "getDisplayMedia"])) {
    const open = navigator.mediaDevices?.[name].bind(navigator.mediaDevices);
    if (!open) continue;
    navigator.mediaDevices[name] = async (/** @type {MediaStreamConstraints | undefined} */ wanted) => {
      const stream = await open(wanted);
      watched.videos.push(...stream.getVideoTracks());
      return stream;
    };
  }

  const connect = AudioWorkletNode.prototype.connect;
  Reflect.set(AudioWorkletNode.prototype, "connect", /** @this {AudioWorkletNode} @param {AudioNode} to */ function (to) {
    const meter = new AnalyserNode(this.context, {fftSize: 8192, smoothingTimeConstant: 0});
    const samples = new Float32Array(meter.fftSize), spectrum = new Float32Array(meter.frequencyBinCount);
    setInterval(() => {
      meter.getFloatTimeDomainData(samples);
      const level = samples.reduce((a, b) => Math.max(a, b));
      watched.loudest = Math.max(watched.loudest, level);
      if (level < 0.01) return;
      meter.getFloatFrequencyData(spectrum);
      watched.hertz = (spectrum.indexOf(Math.max(...spectrum)) * this.context.sampleRate) / meter.fftSize;
    }, 150);
    for (const node of [meter, to]) Reflect.apply(connect, this, [node]);
  });

  /** @param {number} count */
  async function afterFrames(count) {
    for (const until = watched.frames + count; watched.frames < until; ) await new Promise((done) => setTimeout(done, 2));
  }

  /** Really draws a flat screen's next frame, which then stays. */
  const develop = () => new Promise((done) => (photographed = () => done(undefined)));

  Object.assign(window, {watched, watchFrame, afterFrames, develop});
}
