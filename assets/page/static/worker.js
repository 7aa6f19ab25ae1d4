// Starts internal/cli/browser, and carries its messages. It is a classic worker, because Go's wasm_exec.js is a classic script.

const programURL = "tandem.wasm";

/** @type {(string | ArrayBuffer)[]} Events that the program has yet to take. */
const waiting = [];
const mostWaiting = 1024;
/** In milliseconds. */
const staleSpeech = 120;
/** @type {((event: string | ArrayBuffer) => boolean) | undefined} */
let take;
/** @type {MessagePort | undefined} */
let speakers;
/** @type {string | null} */
let version = null;
/** @type {WebAssembly.Module | undefined} */
let compiled;

/** @type {Map<number, Map<string, File>>} The last few drops. A File is only a handle until a job reads it. */
const batches = new Map();
const mostBatches = 64;
let lastBatch = 0;

/** @param {Map<string, File>} files */
function keep(files) {
  batches.set(++lastBatch, files).delete(lastBatch - mostBatches);
  deliver(JSON.stringify({files: {batch: lastBatch, names: [...files.keys()]}}));
}

/** @param {string | ArrayBuffer} [event] */
function deliver(event) {
  if (event && waiting.length < mostWaiting) waiting.push(event);
  while (waiting.length > 0 && take?.(waiting[0])) waiting.shift();
}

/** A worker that has fallen behind skips the microphone, whose coding is its dearest work, until it has caught up. @param {MessageEvent} event */
function hear({data: {pcm, at}}) {
  if (Date.now() - at < staleSpeech) deliver(pcm);
}

onmessage = (event) => {
  if (event.data instanceof MessagePort) (speakers = event.data).onmessage = hear;
  else if (event.data instanceof Map) keep(event.data);
  else if (event.data.job) void help(event.data);
  else deliver(event.data);
};

/** The program finds this in the global scope. */
Reflect.set(self, "tandem", {
  /** @param {NonNullable<typeof take>} handler */
  start(handler) {
    take = handler;
    setTimeout(deliver);
  },

  /** @param {{haptic?: {sentAt: number}, connected?: boolean}} message @param {Transferable[]} buffers */
  post(message, buffers) {
    if (message.haptic) message.haptic.sentAt = performance.timeOrigin + performance.now();
    if (message.connected) void checkVersion();
    postMessage(message, buffers);
  },

  /** @param {ArrayBuffer} pcm */
  play: (pcm) => speakers?.postMessage(pcm, [pcm]),

  /** A browser decodes on a thread of its own. @param {ArrayBuffer} file @param {number} resizeWidth @param {number} resizeHeight @param {boolean} premultiply */
  decode: (file, resizeWidth, resizeHeight, premultiply) => createImageBitmap(new Blob([file]), {
    resizeWidth, resizeHeight, resizeQuality: "medium", premultiplyAlpha: premultiply ? "premultiply" : "none", colorSpaceConversion: "none",
  }),

  /** Runs a second copy of the program, for one job. @param {ArrayBuffer} job @param {number} batch @param {(share: number) => void} progress */
  compute(job, batch, progress) {
    const helper = new Worker("worker.js", {name: "helper"});
    const result = new Promise((resolve, reject) => {
      helper.onerror = () => reject("a second worker did not start");
      helper.onmessage = ({data}) => {
        if (data.share) progress(data.share);
        else if (data.result) resolve(data.result);
        else reject(data.error);
      };
    });
    helper.postMessage({program: compiled, job, files: batch ? batches.get(batch) ?? new Map() : undefined}, [job]);
    const stop = () => {
      helper.onmessage = null;
      helper.terminate();
    };
    return {result, stop};
  },

  /** Has the page capture a feed, and a second worker encode it. capture.js and encoder.js are the other two. @param {string} kind */
  capture(kind) {
    const {port1: page, port2} = new MessageChannel(), encoder = new Worker("encoder.js");
    postMessage({capture: {kind, port: port2}}, [port2]);
    if (kind === "screen") encoder.postMessage(compiled);
    /** @type {(reply: {result?: ArrayBuffer, error?: string}) => void} */
    let settle = () => {};
    /** @type {string | undefined} */
    let failure;
    const pass = (/** @type {MessageEvent} */ {data}) => {
      if (data instanceof ImageBitmap) encoder.postMessage(data, [data]);
      else settle({...data, error: (failure ??= data.error)});
    };
    page.onmessage = pass;
    encoder.onmessage = pass;
    encoder.onerror = () => settle({error: (failure ??= "the encoder did not start. Reload the page, and try again")});
    return {
      next: () => new Promise((resolve, reject) => {
        settle = ({result, error}) => (error ? reject(error) : resolve(result));
        if (failure) reject(failure);
        else page.postMessage("frame");
      }),
      stop() {
        settle({error: "ended"});
        page.postMessage("stop");
        encoder.terminate();
      },
    };
  },

  /** @param {File} file */
  read(file) {
    try {
      return new FileReaderSync().readAsArrayBuffer(file);
    } catch {
      return null;
    }
  },

  /** datagrams.js has the other half. @param {string} sdp */
  answer: (sdp) => new Promise((resolve, reject) => {
    const {port1: port, port2} = new MessageChannel();
    /** @type {object} Unless the page hands over the real channel, the port stands in for it. */
    let channel = Object.assign(port, {bufferedAmount: 0, send: (/** @type {ArrayBuffer} */ data) => port.postMessage(data, [data])});
    port.onmessage = ({data}) => {
      if (data.channel) channel = data.channel;
      else if (data.answer) resolve({answer: data.answer, channel: Object.assign(channel, {close: () => port.postMessage(null)})});
      else {
        port.postMessage(null);
        reject(data.error);
      }
    };
    postMessage({offer: {sdp, port: port2}}, [port2]);
  }),
});

/** A server that has been out of reach may have come back as another version. */
async function checkVersion() {
  const response = await fetch(programURL, {method: "HEAD", cache: "no-store"}).catch(() => undefined);
  if (response?.ok && response.headers.get("ETag") !== version) postMessage({upgraded: true});
}

/** A browser's own cache keeps nothing from a server that signs its own certificate, as a host's app does, so the program is kept here. */
async function fetchProgram() {
  const cache = await self.caches?.open("tandem").catch(() => undefined);
  const kept = await cache?.match(programURL, {ignoreVary: true}), etag = kept?.headers.get("ETag");
  const response = await fetch(programURL, {cache: "no-store", headers: etag ? {"If-None-Match": etag} : {}});
  if (kept && response.status === 304) return kept;
  // Where there is no room to keep it, it is only fetched again.
  if (response.ok) cache?.put(programURL, response.clone()).catch(() => {});
  return response;
}

async function run() {
  const response = await fetchProgram();
  if (response.status === 501) {
    const sentence = "This copy of Tandem was built without its part for browsers. You can open the room in the app instead. " +
      "To get that part, its host can use a package of Tandem, or run “go generate ./assets/page” before building it.";
    postMessage({status: {phase: "stopped", sentence, problem: "Its host can mend that by using a package of Tandem, or by running “go generate ./assets/page” before building it."}});
    return;
  }
  if (!response.ok) throw new Error(`${programURL} did not load (status ${response.status})`);
  version = response.headers.get("ETag");
  compiled = await WebAssembly.compileStreaming(response);
  await execute(compiled);
}

/** @param {{program: WebAssembly.Module, job: ArrayBuffer, files?: Map<string, File>}} task */
async function help({program, job, files}) {
  Object.assign(Reflect.get(self, "tandem"), {job, files});
  // A result has gone before this, unless the job failed.
  await execute(program).catch((error) => postMessage({error: files ? "this browser ran out of memory for that file. Add it from the app, or make it smaller" : String(error)}));
}

/** @param {WebAssembly.Module} program */
async function execute(program) {
  importScripts("wasm_exec.js");
  const go = new (Reflect.get(self, "Go"))();
  await go.run(await WebAssembly.instantiate(program, go.importObject));
  throw new Error("the program ended");
}

if (self.name !== "helper") {
  run().catch((error) => postMessage({status: {phase: "stopped", sentence: "Tandem has stopped. Reload the page to try again.", problem: String(error)}}));
}
