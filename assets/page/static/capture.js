// Captures a screen or a camera when the worker asks, and hands it the frames. The worker sets the pace, since a hidden tab's own timers are slow.

/** @import {Capture} from "./messages.js" */

/** What this browser has a way to capture. */
export const captures = {screen: Boolean(navigator.mediaDevices?.getDisplayMedia), camera: Boolean(navigator.mediaDevices?.getUserMedia)};

const open = {
  screen: () => navigator.mediaDevices.getDisplayMedia({audio: false, video: {width: {max: 1920}, height: {max: 1200}, frameRate: {max: 15}}}),
  camera: () => navigator.mediaDevices.getUserMedia({video: {width: 640, height: 480, frameRate: 15, facingMode: "user"}}),
};

/** @type {Record<Capture["kind"], Record<string, string>>} What to say for each name of an error. */
const causes = {
  screen: {
    NotAllowedError: "nothing was chosen, or the browser may not record the screen. Try again from Share; if no choice appears, allow the browser in the system's privacy settings",
    InvalidStateError: "the browser did not take that as your own press. Try again from Share",
  },
  camera: {
    NotAllowedError: "the browser was told not to use the camera. Allow it in the site's settings, beside the address, and try again",
    NotFoundError: "there is no camera. Connect one, and try again",
    NotReadableError: "another program has the camera. Close that, and try again",
  },
};

export class Captures {
  /** @type {Set<() => void>} Each ends one. */
  #stops = new Set();

  /** @param {HTMLVideoElement} mirror shows the player their own camera */
  constructor(mirror) {
    this.mirror = mirror;
  }

  stop() {
    for (const stop of this.#stops) stop();
  }

  /** Answers each "frame" from the port with a bitmap or an error, until "stop". @param {Capture} capture */
  async serve({kind, port}) {
    const video = kind === "camera" ? this.mirror : Object.assign(document.createElement("video"), {muted: true, playsInline: true});
    /** @type {MediaStream | undefined} */
    let stream;
    const release = () => {
      for (const track of stream?.getTracks() ?? []) track.stop();
      if (stream && video.srcObject === stream) Object.assign(video, {srcObject: null, hidden: true});
    };
    const stop = (error = "ended") => {
      if (this.#stops.delete(stop)) port.postMessage({error});
      port.close();
      release();
    };
    const fail = (/** @type {unknown} */ error) => stop(`your ${kind} is not shared: ${causes[kind][error instanceof Error ? error.name : ""] ?? error}`);
    this.#stops.add(stop);

    const playing = (async () => {
      stream = await open[kind]();
      // The player may have stopped, or left, while the browser was asking.
      if (!this.#stops.has(stop)) return release();
      stream.getVideoTracks()[0].onended = () => stop(kind === "camera" ? "your camera has stopped. Check that it is connected, and try again" : undefined);
      Object.assign(video, {srcObject: stream, hidden: false});
      await video.play();
    })();
    port.onmessage = async ({data}) => {
      if (data === "stop") return stop();
      try {
        await playing;
        const frame = await createImageBitmap(video);
        port.postMessage(frame, [frame]);
      } catch (error) {
        fail(error);
      }
    };
    await playing.catch(fail);
  }
}
