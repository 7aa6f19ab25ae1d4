import {base64Of, bytesOf} from "./messages.js";

/** The headset's speakers and microphone. The app does all the mixing and coding. */
export class Sound {
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {Promise<AudioWorkletNode> | undefined} */
  #node;
  /** @type {MediaStreamTrack | undefined} */
  #track;
  /** @type {MediaStreamAudioSourceNode | undefined} */
  #source;
  #listening = false;

  /** @param {(pcm: string) => void} heard is given each 20 ms of the microphone, while it is listened to */
  constructor(heard) {
    this.heard = heard;
  }

  /** The first call must come from a user's gesture. */
  start() {
    const context = (this.#context ??= new AudioContext({sampleRate: 48000, latencyHint: "interactive"}));
    void context.resume();
    this.#node ??= context.audioWorklet.addModule("worklet/duplex.js").then(() => {
      const node = new AudioWorkletNode(context, "duplex", {outputChannelCount: [2], channelCount: 1, channelCountMode: "explicit"});
      node.port.onmessage = (event) => this.#listening && this.heard(base64Of(event.data));
      node.connect(context.destination);
      return node;
    });
    return this.#node;
  }

  /** Opens the microphone, unless it is open. Sleep closes it. */
  async openMicrophone() {
    if (this.#track?.readyState === "live") return;
    const node = await this.start();
    const stream = await navigator.mediaDevices.getUserMedia({audio: {echoCancellation: true, noiseSuppression: true, channelCount: 1}});
    this.closeMicrophone();
    [this.#track] = stream.getAudioTracks();
    this.#source = this.#context?.createMediaStreamSource(stream);
    this.#source?.connect(node);
  }

  closeMicrophone() {
    this.#source?.disconnect();
    this.#track?.stop();
    this.#source = this.#track = undefined;
  }

  /** Nothing leaves the headset unless this is on. @param {boolean} on */
  listen(on) {
    this.#listening = on;
  }

  /** @param {string} [pcm] */
  async play(pcm) {
    if (this.#context?.state !== "running") return;
    const {buffer} = bytesOf(pcm);
    (await this.#node)?.port.postMessage(buffer, [buffer]);
  }
}
