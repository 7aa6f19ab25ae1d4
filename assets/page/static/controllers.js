/** @import {Controller, Controls, Haptic} from "./messages.js" */
/** @import {Place} from "./maths.js" */
import {placeAt, poseOf} from "./maths.js";

/** The "xr-standard" layout. */
const trigger = 0, squeeze = 1, primary = 4, secondary = 5, stickX = 2, stickY = 3;

/** These are numbered as in bridge.proto. */
const anchors = {left: {grip: 3, aim: 5}, right: {grip: 4, aim: 6}}, indexLayout = 1;

/** A session's head and two controllers. */
export class Controllers {
  /**
   * Where each anchor was at the last frame, in tracking space. One that is not tracked is absent.
   * @type {Map<number, Place>}
   */
  anchors = new Map();
  /**
   * Presses since the last frame. Gamepads are only polled, and would miss one that was over by the next.
   * @type {Set<string>}
   */
  #taps = new Set();
  #recentred = false;
  /** @type {WeakSet<XRInputSource>} Those whose position has ever been measured. */
  #measured = new WeakSet();

  /** @param {XRSession} session @param {XRReferenceSpace} space */
  constructor(session, space) {
    this.session = session;
    this.space = space;
    session.addEventListener("selectstart", (event) => this.#taps.add(event.inputSource.handedness + trigger));
    session.addEventListener("squeezestart", (event) => this.#taps.add(event.inputSource.handedness + squeeze));
    space.addEventListener("reset", () => (this.#recentred = true));
  }

  /**
   * Returns neutral controls unless the session has the focus.
   * @param {XRFrame} frame @param {XRViewerPose} viewer @param {number} time in milliseconds
   * @returns {Controls}
   */
  read(frame, viewer, time) {
    this.anchors.clear();
    if (this.session.visibilityState !== "visible") {
      this.#taps.clear();
      return {};
    }
    /** @type {Controls} */
    const controls = {head: poseOf(placeAt(viewer.transform)), time_us: Math.round(time * 1000), recentred: this.#recentred};
    for (const source of this.session.inputSources) {
      if (source.handedness !== "none") controls[source.handedness] = this.#controller(frame, source);
      if (source.profiles.includes("valve-index")) controls.layout = indexLayout;
    }
    this.#taps.clear();
    this.#recentred = false;
    return controls;
  }

  /** @param {XRFrame} frame @param {XRInputSource} source @returns {Controller} */
  #controller(frame, source) {
    const {gamepad, handedness} = source;
    /** @param {number} button */
    const value = (button) => (this.#taps.has(handedness + button) ? 1 : gamepad?.buttons[button]?.value ?? 0);
    /** @param {"grip" | "aim"} name @param {XRSpace | undefined} space */
    const track = (name, space) => {
      const pose = space && frame.getPose(space, this.space);
      if (pose && !pose.emulatedPosition) this.#measured.add(source);
      // An emulated position is a guess, from which the controller will snap back, unless it is all that it ever has.
      if (!pose || (pose.emulatedPosition && this.#measured.has(source))) return undefined;
      const place = placeAt(pose.transform);
      this.anchors.set(anchors[handedness === "right" ? "right" : "left"][name], place);
      return poseOf(place);
    };
    return {
      grip: track("grip", source.gripSpace),
      aim: track("aim", source.targetRaySpace),
      trigger: value(trigger),
      squeeze: value(squeeze),
      // WebXR's forward is -1, and the bridge's is 1.
      stick: {x: gamepad?.axes[stickX] ?? 0, y: -(gamepad?.axes[stickY] ?? 0)},
      primary: gamepad?.buttons[primary]?.pressed ?? false,
      secondary: gamepad?.buttons[secondary]?.pressed ?? false,
    };
  }

  /** @param {Haptic} haptic */
  async pulse({right, amplitude, durationMs}) {
    const handedness = right ? "right" : "left";
    const gamepad = [...this.session.inputSources].find((source) => source.handedness === handedness)?.gamepad;
    const actuator = gamepad?.hapticActuators?.[0];
    try {
      if (actuator?.pulse) await actuator.pulse(amplitude, durationMs);
      else await gamepad?.vibrationActuator?.playEffect("dual-rumble", {duration: durationMs, strongMagnitude: amplitude, weakMagnitude: amplitude});
    } catch {
      // A controller that is asleep refuses, and nobody is holding it.
    }
  }
}
