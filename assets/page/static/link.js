/** @import {Controls, FromBridge, ToBridge} from "./messages.js" */

/** In milliseconds. */
const pingPeriod = 1000, retryAfter = 1000;
/** A socket that leaves this many pings unanswered is half open, as one is after sleep. */
const mostUnanswered = 6;
/** The clock is read from the quickest of this many round trips. */
const clockWindow = 8;
/** With more bytes than this waiting to go, what comes next would be stale by the time it went. */
const mostWaiting = 64 * 1024;
/** In milliseconds. While a frame is slow its controls are repeated, since the app lets go of all after 220. */
const repeatAfter = 80, slowestFrame = 3000;

/** The socket to the app. It comes back by itself, and knows the app's clock. */
export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  #code = "";
  #unanswered = 0;
  #pingedAt = performance.now();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #repeat;
  /** @type {{trip: number, offset: number}[]} */
  #samples = [];

  /**
   * @param {{opened(): void, message(m: ToBridge): void, lost(): void, refused(reason: string, sentence: string): void}} listener
   */
  constructor(listener) {
    this.listener = listener;
    this.connected = false;
    setInterval(() => this.#ping(), pingPeriod);
  }

  /** @param {string} code */
  open(code) {
    this.#drop();
    this.#code = code;
    const url = new URL("bridge", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.searchParams.set("code", code);
    const socket = new WebSocket(url);
    this.#socket = socket;
    socket.onopen = () => this.#ping();
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = (event) => this.#closed(event.reason);
  }

  /** @param {FromBridge} message */
  send(message) {
    const socket = this.#socket;
    const perishable = message.input || message.audio;
    if (socket?.readyState === WebSocket.OPEN && !(perishable && socket.bufferedAmount > mostWaiting)) {
      socket.send(JSON.stringify(message));
    }
  }

  /** Sends controls, and again until the next come or the frames seem to have stopped. @param {Controls} input @param {number} seen */
  control(input, seen, since = performance.now()) {
    clearTimeout(this.#repeat);
    if (performance.now() - since > slowestFrame) return;
    this.send({input, seen});
    if (input.head) this.#repeat = setTimeout(() => this.control({...input, recentred: false}, seen, since), repeatAfter);
  }

  /** Returns the milliseconds until a time of the app's clock. @param {string} microseconds */
  until(microseconds) {
    if (this.#samples.length === 0) return 0;
    const quickest = this.#samples.reduce((a, b) => (b.trip < a.trip ? b : a));
    return Number(microseconds) / 1000 - quickest.offset - performance.now();
  }

  #ping() {
    const now = performance.now();
    if (now - this.#pingedAt > 4 * pingPeriod) {
      // The page has slept. Its clock may have stopped, and the socket gets little benefit of the doubt.
      this.#samples = [];
      this.#unanswered = Math.max(this.#unanswered, mostUnanswered - 3);
    }
    this.#pingedAt = now;
    if (this.#socket && ++this.#unanswered > mostUnanswered) this.#closed("");
    this.send({ping: {bridgeUs: Math.round(now * 1000), synchronised: this.#samples.length > 0}});
  }

  /** @param {ToBridge} message */
  #receive(message) {
    this.#unanswered = 0;
    if (!message.pong) {
      this.listener.message(message);
      return;
    }
    const sent = Number(message.pong.bridgeUs) / 1000, trip = performance.now() - sent;
    this.#samples = [...this.#samples.slice(1 - clockWindow), {trip, offset: Number(message.pong.appUs) / 1000 - sent - trip / 2}];
    // A wrong code is refused only after the socket has opened, so an answer is the first proof of a connection.
    if (!this.connected) {
      this.connected = true;
      this.listener.opened();
    }
  }

  /** @param {string} text */
  #closed(text) {
    this.#drop();
    const [reason, ...sentence] = text.split(": ");
    // Trying a code again by itself would only use up guesses.
    if (["need-code", "wrong-code", "too-many-guesses", "replaced"].includes(reason)) {
      this.listener.refused(reason, sentence.join(": "));
      return;
    }
    this.listener.lost();
    this.#retry = setTimeout(() => this.open(this.#code), retryAfter);
  }

  #drop() {
    clearTimeout(this.#retry);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = undefined;
    this.#samples = [];
    this.#unanswered = 0;
    this.connected = false;
  }
}
