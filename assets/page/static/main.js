// The page that pairs with the app, and joins the socket to the headset.

/** @import {Controllers} from "./controllers.js" */
/** @import {Haptic, ToBridge} from "./messages.js" */
import {Link} from "./link.js";
import {Renderer} from "./renderer.js";
import {enter} from "./session.js";
import {Sound} from "./sound.js";
import {World} from "./world.js";

/** In milliseconds: a haptic later than this is not played, and a headset whose app is gone this long leaves VR. */
const staleHaptic = 1000, patience = 15000;

/** @template {HTMLElement} T @param {string} id @param {new () => T} type */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

const statusLine = element("status", HTMLElement), problemLine = element("problem", HTMLElement);
const pairForm = element("pair", HTMLFormElement), codeField = element("code", HTMLInputElement), ready = element("ready", HTMLElement);
const enterButton = element("enter", HTMLButtonElement), microphoneBox = element("microphone", HTMLInputElement);

/** @type {Renderer | undefined} */
let renderer;
/** @type {World | undefined} */
let world;
/** @type {Controllers | undefined} Set while in VR. */
let controllers;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let givingUp;
let seen = 0;

const sound = new Sound((pcm) => link.send({audio: {pcm}}));
const link = new Link({
  opened() {
    seen = 0;
    clearTimeout(givingUp);
    givingUp = undefined;
    show("Connected to Tandem.", ready);
    subscribe();
  },
  message: receive,
  lost() {
    show("Tandem is not answering. Is it running, and on the same network? Trying again…");
    sound.listen(false);
    givingUp ??= setTimeout(() => controllers?.session.end(), patience);
  },
  refused(reason, sentence) {
    sessionStorage.removeItem("code");
    void controllers?.session.end();
    if (reason === "replaced") show("Another headset or program has taken over. Reload this page to come back.");
    else show(`${sentence[0].toUpperCase()}${sentence.slice(1)}.`, pairForm);
  },
});

/** @param {string} sentence @param {HTMLElement} [part] */
function show(sentence, part) {
  statusLine.textContent = sentence;
  for (const each of [pairForm, ready]) each.hidden = each !== part;
}

/** @param {string} what @param {unknown} error */
function complain(what, error) {
  problemLine.textContent = `${what}: ${error instanceof Error ? error.message : error}`;
}

/** A headset that has been taken off gives the sound back to the computer. */
function subscribe() {
  const worn = controllers !== undefined && controllers.session.visibilityState !== "hidden";
  link.send({subscribe: {views: worn, voice: worn}});
  if (!worn) sound.listen(false);
  if (controllers?.session.visibilityState !== "visible") link.control({}, seen);
}

/** @param {ToBridge} message */
function receive({haptic, stage, sight, audio}) {
  if (haptic) feel(haptic);
  if (audio) void sound.play(audio.pcm);
  if (stage) {
    world = new World(stage);
    renderer?.setWorld(world).catch((error) => complain("The world cannot be drawn", error));
  }
  if (sight) {
    seen = sight.number;
    world?.read(sight, performance.now());
    for (const patch of sight.patches ?? []) renderer?.paint(patch);
    sound.listen(sight.overlay?.microphone === true && controllers !== undefined && controllers.session.visibilityState !== "hidden");
  }
}

/** @param {Haptic} haptic */
function feel(haptic) {
  const wait = haptic.dueUs ? link.until(haptic.dueUs) : 0;
  if (wait > 0) setTimeout(() => controllers?.pulse(haptic), wait);
  else if (wait > -staleHaptic) void controllers?.pulse(haptic);
}

async function wake() {
  try {
    await sound.start();
    if (microphoneBox.checked) await sound.openMicrophone();
  } catch (error) {
    microphoneBox.checked = false;
    complain("You can listen but not speak, because the microphone did not open", error);
  }
}

/** @param {XRSystem} xr @param {Renderer} by */
async function enterVR(xr, by) {
  problemLine.textContent = "";
  enterButton.disabled = true;
  // A browser cannot ask for the microphone once it is in VR.
  await wake();
  try {
    controllers = await enter(xr, by, {
      world: () => world,
      controls: (input) => link.control(input, seen),
      changed() {
        subscribe();
        if (controllers?.session.visibilityState === "visible") void wake();
      },
      ended() {
        controllers = undefined;
        enterButton.disabled = false;
        sound.closeMicrophone();
        subscribe();
      },
      failed: (error) => complain("The world cannot be drawn", error),
    });
    subscribe();
  } catch (error) {
    enterButton.disabled = false;
    // Answering the microphone's question can outlast the press that allowed VR.
    if (error instanceof DOMException && error.name === "SecurityError") problemLine.textContent = "Press Enter VR once more.";
    else complain("VR did not start", error);
  }
}

async function prepare() {
  const {xr} = navigator;
  if (!(await xr?.isSessionSupported("immersive-vr")) || !xr) {
    problemLine.textContent = "This browser has no headset. Open this address in the headset's own browser.";
    return;
  }
  const created = await Renderer.create();
  created.gl.canvas.addEventListener("webglcontextlost", () => location.reload());
  renderer = created;
  enterButton.onclick = () => enterVR(xr, created);
  enterButton.disabled = false;
}

pairForm.onsubmit = (event) => {
  event.preventDefault();
  const code = codeField.value.replace(/\s/g, "");
  sessionStorage.setItem("code", code);
  show("Pairing…");
  link.open(code);
};
enterButton.disabled = true;
link.open(sessionStorage.getItem("code") ?? "");
prepare().catch((error) => complain("The page cannot start", error));
