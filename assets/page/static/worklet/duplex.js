/** In frames at 48 kHz: a packet of the microphone, what must be waiting before playing starts, and the most that may wait. */
const packet = 960, cushion = 1920, mostWaiting = 5760;

/** Is posted a port to the worker. It plays the stereo that comes from there, and sends its input there in mono. Both are 16-bit. */
class Duplex extends AudioWorkletProcessor {
  /** @type {Int16Array[]} */
  #queue = [];
  #played = 0;
  #playing = false;
  #captured = new Int16Array(packet);
  #filled = 0;
  /** @type {MessagePort | undefined} */
  #worker;

  constructor() {
    super();
    this.port.onmessage = (/** @type {MessageEvent<MessagePort>} */ {data: worker}) => {
      this.#worker = worker;
      worker.onmessage = (event) => this.#add(new Int16Array(event.data));
    };
  }

  #waiting() {
    return this.#queue.reduce((sum, samples) => sum + samples.length / 2, 0);
  }

  /** @param {Int16Array} samples */
  #add(samples) {
    if (samples.length > 0) this.#queue.push(samples);
    // After a stall, catching up keeps voices in step with their avatars.
    if (this.#waiting() > mostWaiting) {
      while (this.#waiting() > cushion) this.#queue.shift();
      this.#played = 0;
    }
    this.#playing ||= this.#waiting() >= cushion;
  }

  /** @param {Float32Array[][]} inputs @param {Float32Array[][]} outputs */
  process([[microphone]], [[left, right]]) {
    for (let i = 0; i < left.length; i++) {
      const samples = this.#playing ? this.#queue[0] : undefined;
      this.#playing = samples !== undefined;
      if (!samples) break;
      left[i] = samples[this.#played++] / 32768;
      right[i] = samples[this.#played++] / 32768;
      if (this.#played >= samples.length) {
        this.#queue.shift();
        this.#played = 0;
      }
    }
    for (const sample of microphone ?? []) {
      this.#captured[this.#filled++] = Math.max(-1, Math.min(sample, 1)) * 32767;
      if (this.#filled === packet) {
        this.#worker?.postMessage({pcm: this.#captured.buffer, at: Date.now()});
        this.#filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("duplex", Duplex);
