/** The speakers and the microphone. Their samples go straight between the audio thread and the worker, which does all the mixing and coding. */
export class Sound {
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {Promise<AudioWorkletNode> | undefined} */
  #node;
  /** @type {MediaStreamAudioSourceNode | undefined} */
  #source;
  #wanted = false;
  /** Each change of the microphone waits for the one before, which may be waiting for the player's answer. */
  #changing = Promise.resolve();

  /** @param {MessagePort} port whose other end is the worker's */
  constructor(port) {
    this.port = port;
  }

  /** Sound begins at the first call that comes from a user's gesture. A locked phone stops it, and the next call starts it again. */
  async start() {
    const context = (this.#context ??= new AudioContext({sampleRate: 48000, latencyHint: "interactive"}));
    if (context.state !== "running") context.resume().catch(() => {});
    this.#node ??= context.audioWorklet.addModule("worklet/duplex.js").then(() => {
      const node = new AudioWorkletNode(context, "duplex", {outputChannelCount: [2], channelCount: 1, channelCountMode: "explicit"});
      node.port.postMessage(this.port, [this.port]);
      node.connect(context.destination);
      return node;
    });
    return this.#node;
  }

  /** Opens or closes the microphone. Sleep closes it too, and opening it again mends that. @param {boolean} on */
  listen(on) {
    this.#wanted = on;
    const change = this.#changing.then(() => this.#change());
    this.#changing = change.catch(() => {});
    return change;
  }

  async #change() {
    const [track] = this.#source?.mediaStream.getTracks() ?? [];
    if (this.#wanted && track?.readyState === "live") return;
    track?.stop();
    this.#source?.disconnect();
    this.#source = undefined;
    if (!this.#wanted) return;
    const node = await this.start();
    const stream = await navigator.mediaDevices.getUserMedia({audio: {echoCancellation: true, noiseSuppression: true, channelCount: 1}});
    this.#source = this.#context?.createMediaStreamSource(stream);
    this.#source?.connect(node);
  }
}

/** Says why the microphone did not open, and what to do. @param {unknown} error */
export function whyDeaf(error) {
  const cause = {
    NotAllowedError: "the browser was told not to use the microphone. Allow it in the site's settings, beside the address, and try again",
    NotFoundError: "there is no microphone. Connect one, and try again",
    NotReadableError: "another program has the microphone. Close that, and try again",
  }[error instanceof Error ? error.name : ""];
  return `You can listen but not speak: ${cause ?? `the microphone did not open (${error})`}.`;
}
