// Runs in the page after watch.js, and installs an emulated Quest 2.

/** @import * as Iwer from "iwer" */
{
  const {XRDevice, metaQuest2} = /** @type {typeof Iwer} */ (Reflect.get(window, "IWER"));
  const device = new XRDevice(metaQuest2, {stereoEnabled: true});
  device.installRuntime({forceInstall: true});
  const watched = Reflect.get(window, "watched"), watchFrame = Reflect.get(window, "watchFrame"), afterFrames = Reflect.get(window, "afterFrames");
  /** @type {{height: number, done(png: string): void} | undefined} */
  let photograph;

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
      if (canvas.height !== height) [canvas.width, canvas.height] = [2 * height, height];
      watchFrame(() => callback(time, frame), photograph !== undefined);
      photograph?.done(canvas.toDataURL().split(",")[1]);
      photograph = undefined;
    });
  };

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

  Object.assign(window, {bothEyes, device, left: device.controllers.left, right: device.controllers.right, toss});
}
