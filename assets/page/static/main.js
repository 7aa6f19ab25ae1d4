// Joins the page's controls, devices and screens to its worker, which decides everything.

/** @import {Controllers} from "./controllers.js" */
/** @import {FromWorker, Haptic, Status, ToWorker} from "./messages.js" */
import {Captures, captures} from "./capture.js";
import {answer} from "./datagrams.js";
import {Devices} from "./devices.js";
import {element, patch} from "./dom.js";
import {Saver, watchFiles} from "./files.js";
import {Flat} from "./flat.js";
import {Movers} from "./moving.js";
import {Renderer} from "./renderer.js";
import {paired} from "./server.js";
import {Sound, whyDeaf} from "./sound.js";
import {enter} from "./vr.js";

/** In milliseconds: a haptic later than this is not played, and a headset whose app is gone this long leaves VR. */
const staleHaptic = 1000, patience = 15000;
/** A worker that takes more milliseconds than this over a picture is behind. */
const behind = 50;

/** A headset leaves VR for these phases, since only the page can show them. */
const pageOnly = ["door", "waiting", "pair", "stopped"];

const canvas = element("world", HTMLCanvasElement), menu = element("menu", HTMLDialogElement), marks = element("marks", HTMLElement);
const nameField = element("name", HTMLInputElement), codeField = element("code", HTMLInputElement), chatField = element("say", HTMLInputElement);
const microphoneBox = element("microphone", HTMLInputElement), chatLog = element("log", HTMLElement), picker = element("pick", HTMLInputElement);
const mapBox = element("map", HTMLElement);

/** A browser may refuse all storage, and then only forgets more. @param {"localStorage" | "sessionStorage"} store @param {string} name @param {string} [value] */
function kept(store, name, value) {
  try {
    if (value !== undefined) window[store].setItem(`tandem-${name}`, value);
    return window[store].getItem(`tandem-${name}`) ?? "";
  } catch {
    return "";
  }
}

/** @type {Status} */
let status = {phase: "loading"};
/** What has gone wrong in the page itself. */
let fault = "";

/** @param {Status} next */
function show(next) {
  const changed = next.phase !== status.phase;
  status = next;
  document.body.dataset.phase = next.phase;
  for (const [id, text] of [["status", next.sentence ?? ""], ["problem", next.problem || fault], ["fault", fault]]) {
    if (element(id, HTMLElement).textContent !== text) element(id, HTMLElement).textContent = text;
  }
  return changed;
}

/** @param {string} what @param {unknown} [error] */
function complain(what, error) {
  fault = error ? `${what}: ${error instanceof Error ? error.message : error}` : what;
  show(status);
}

/** Copies the link that Invite shows, or hands it to another app. @param {"copy" | "send"} how */
async function passOn(how) {
  const address = menu.querySelector(".address"), url = address?.textContent ?? "", outcome = element("copied", HTMLElement);
  try {
    await (how === "send" ? navigator.share({url}) : navigator.clipboard.writeText(url));
    outcome.textContent = how === "send" ? "" : "Copied.";
  } catch (error) {
    if (!address || (error instanceof DOMException && error.name === "AbortError")) return;
    getSelection()?.selectAllChildren(address);
    outcome.textContent = "The browser did not allow that. The link is selected, so copy it yourself.";
  }
}

const roomName = () => location.hash.split("/")[0] || "#main";

class Page {
  #worker = new Worker("worker.js");
  /** @type {Controllers | undefined} Set while in VR. */
  #controllers;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #givingUp;
  /** A picture is asked for only when the last has come, so that none queue up. */
  #awaitsPicture = false;
  #askedAt = 0;
  #buttons = "";
  #speaking = false;
  #menuShown = false;
  #saver = new Saver();
  #captures = new Captures(element("self", HTMLVideoElement));
  /** @type {Element | null} The field of the note that is being written. */
  #field = null;
  /** @type {HTMLCanvasElement | undefined} The last that was painted. */
  #map;

  /** @param {Renderer} renderer */
  constructor(renderer) {
    const audio = new MessageChannel();
    this.renderer = renderer;
    this.flat = new Flat(canvas, renderer);
    this.movers = new Movers(renderer);
    this.sound = new Sound(audio.port1);
    this.devices = new Devices(canvas, element("stick", HTMLElement), () => this.#playing && this.#send({screen: this.devices.read()}));
    this.#worker.onmessage = (event) => this.#receive(event.data);
    this.#worker.onerror = () => this.#show({phase: "stopped", sentence: "The page did not load whole. Reload it."});
    this.#worker.postMessage(audio.port2, [audio.port2]);
  }

  get #playing() {
    return status.phase === "room" && !this.#controllers;
  }

  get #worn() {
    return this.#controllers !== undefined && this.#controllers.session.visibilityState !== "hidden";
  }

  /** @param {ToWorker} message */
  #send(message) {
    if (this.#awaitsPicture) delete message.draw;
    if (message.draw) [this.#awaitsPicture, this.#askedAt] = [true, performance.now()];
    this.#worker.postMessage(JSON.stringify(message));
  }

  /** While the worker is behind, it is spared a headset's poses, but never a press. @param {ToWorker} message */
  #sendFrame(message) {
    const {left, right, recentred} = message.controls ?? {};
    const buttons = JSON.stringify([recentred, [left, right].map((hand) => hand && {...hand, grip: !hand.grip, aim: !hand.aim})]);
    if (this.#awaitsPicture && performance.now() - this.#askedAt > behind && buttons === this.#buttons) return;
    this.#buttons = buttons;
    this.#send(message);
  }

  async start() {
    const layout = await Reflect.get(navigator, "keyboard")?.getLayoutMap().catch(() => {});
    const open = {link: location.href, paired, kept: kept("localStorage", "choices"), letters: Object.fromEntries(layout ?? []), captures};
    this.#send({open});
    this.#watchControls();
    if (paired) this.#send({pair: kept("sessionStorage", "code")});
    // After a reload the player goes straight back to their seat.
    else if (kept("sessionStorage", "inside") === roomName()) this.#join();
    else if (status.phase === "loading") this.#show({phase: "door", sentence: "Loading…"});
    requestAnimationFrame((time) => this.#animate(time));

    const vr = await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false);
    document.body.classList.toggle("vr", vr === true);
    if (paired && !vr) complain("This browser has no headset. Open this address in the headset's own browser.");
  }

  #join() {
    if (!nameField.readOnly) kept("localStorage", "name", nameField.value);
    this.#send({enter: nameField.value});
    this.#show({phase: "joining", sentence: "Entering…"});
  }

  #watchControls() {
    /** @param {string} id @param {() => void} submitted */
    const form = (id, submitted) => element(id, HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      submitted();
    });
    // A key that an input method took has the code 229. Safari sends its Enter once the composition is over, so isComposing would miss that.
    addEventListener("keydown", (event) => {
      if (event.keyCode !== 229 || !(event.target instanceof HTMLInputElement)) return;
      event.stopPropagation();
      if (event.key === "Enter") event.preventDefault();
    }, {capture: true});
    form("join", () => this.#join());
    form("pair", () => this.#send({pair: kept("sessionStorage", "code", codeField.value.replace(/\s/g, "")) || codeField.value}));
    form("chat", () => this.#send({say: chatField.value}));
    chatField.addEventListener("keydown", (event) => event.key === "Escape" && this.devices.capture());
    chatField.onfocus = () => chatLog.scrollTo(0, chatLog.scrollHeight);

    watchFiles(picker, (files) => status.phase === "room" && this.#worker.postMessage(files));
    addEventListener("submit", (event) => {
      if (!(event.target instanceof HTMLFormElement) || !event.target.dataset.act) return;
      event.preventDefault();
      this.#send({act: {id: event.target.dataset.act, value: event.target.querySelector("input")?.value ?? ""}});
    });
    addEventListener("keydown", ({key, target}) => key === "Escape" && target === this.#field && this.#send({act: {id: "field/cancel", value: ""}}));
    element("dock", HTMLElement).addEventListener("keydown", ({key}) => {
      if (key !== "Escape") return;
      this.#send({act: {id: "bar/close", value: ""}});
      canvas.focus();
    });
    // A press on the bar or on a card leaves the keys with the world.
    addEventListener("mousedown", (event) => {
      if (!(event.target instanceof Element) || !event.target.closest(".strip, .item") || event.target.closest(".field")) return;
      event.preventDefault();
      if (!this.#field) canvas.focus();
    });

    for (const type of ["click", "change"]) {
      addEventListener(type, ({target}) => {
        const control = target instanceof Element ? target.closest("button, input, select") : null;
        if (!(control instanceof HTMLElement) || control instanceof HTMLButtonElement !== (type === "click")) return;
        if (control.dataset.focus) this.#focus(control.dataset.focus);
        else if (control.dataset.act) this.#send({act: {id: control.dataset.act, value: Reflect.get(control, "value")}});
        if (control.classList.contains("enter-vr")) void this.#enterVR();
      });
    }
    // Only the worker closes the menu, by emptying it. Escape cannot put a study's question away.
    menu.onclose = () => {
      if (menu.querySelector(".question") && document.body.dataset.phase === "room") menu.showModal();
      else if (menu.hasChildNodes()) this.#send({act: {id: "resume", value: ""}});
    };

    // Only a gesture can start sound. A phone that was locked needs it started again, and the microphone opened again.
    const wake = () => this.sound.start().catch((error) => complain("There is no sound", error));
    for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, wake);
    document.addEventListener("visibilitychange", () => document.hidden || this.#listen());
  }

  /** @param {number} time */
  #animate(time) {
    requestAnimationFrame((next) => this.#animate(next));
    if (!this.#playing) return;
    if (!this.#awaitsPicture) this.#send({screen: this.devices.read(), draw: {height: canvas.height}});
    const {frame} = this.renderer;
    if (!frame?.marks) return;
    this.devices.point(frame.above === true, frame.free === true);
    document.body.classList.toggle("free", frame.free === true);
    document.body.classList.toggle("flat", frame.flat === true);
    try {
      this.#paintMap(mapBox.querySelector("canvas"));
      this.flat.draw(time);
    } catch (error) {
      this.#cannotDraw(error);
    }
    patch(marks, JSON.parse(frame.marks));
  }

  /** @param {unknown} error */
  #cannotDraw(error) {
    this.#worker.terminate();
    this.#show({phase: "stopped", sentence: "This browser cannot draw the world. Try another, or open the room in the app.", problem: String(error)});
  }

  /** @param {FromWorker} message */
  #receive({status: next, html, textures, picture, haptic, microphone, focus, keep, link, title, upgraded, offer, download, moving, capture}) {
    if (haptic) this.#feel(haptic);
    if (offer) void answer(offer);
    if (moving) void this.movers.take(moving).then(() => this.#send({moved: moving.id}));
    if (capture) void this.#captures.serve(capture);
    if (picture) {
      this.#awaitsPicture = false;
      try {
        this.renderer.take(picture);
      } catch (error) {
        this.#cannotDraw(error);
      }
    }
    if (textures) {
      this.renderer.setImage("Noise", textures.noise, true);
      this.renderer.setImage("Grain", textures.grain, true);
    }
    if (next) this.#show(next);
    for (const [id, tree] of Object.entries(html ?? {})) this.#fill(id, tree);
    if (microphone !== undefined) {
      this.#speaking = microphone;
      void this.#listen();
    }
    if (focus) this.#focus(focus);
    if (download) this.#saver.take(download);
    if (keep) kept("localStorage", "choices", keep);
    if (link) history.replaceState(null, "", new URL(link).hash);
    if (title) document.title = `${title} · Tandem`;
    if (upgraded) element("upgraded", HTMLElement).hidden = false;
  }

  /** @param {string} what */
  #focus(what) {
    if (what === "chat") chatField.focus();
    if (what === "said") {
      chatField.value = "";
      this.devices.capture();
    }
    if (what === "pick") {
      this.devices.free();
      picker.click();
    }
    if (what === "copy" || what === "send") void passOn(what);
  }

  /** A note's field takes the keys when it appears, and gives them back when it goes. @param {HTMLInputElement | null} field */
  #followField(field) {
    if (field !== this.#field) (field ?? canvas).focus();
    this.#field = field;
  }

  /** @param {string} id @param {string} tree */
  #fill(id, tree) {
    const parent = element(id, HTMLElement);
    patch(parent, JSON.parse(tree));
    if (id === "cards") this.#followField(parent.querySelector(".field input"));
    if (parent === chatLog) chatLog.scrollTo(0, chatLog.scrollHeight);
    if (parent !== menu) return;
    const question = menu.querySelector(".question");
    if (menu.hasChildNodes() && !this.#menuShown) menu.showModal();
    if (question && !question.contains(document.activeElement)) (question.querySelector("input") ?? menu).focus();
    if (!menu.hasChildNodes() && this.#menuShown) {
      menu.close();
      if (this.#playing) this.devices.capture();
    }
    this.#menuShown = menu.hasChildNodes();
  }

  /** The worker makes a new canvas for each stage, which may come before the stage does. @param {HTMLCanvasElement | null} map */
  #paintMap(map) {
    if (map && map !== this.#map && this.flat.map(map)) this.#map = map;
  }

  /** @param {Status} next */
  #show(next) {
    const {phase} = next;
    if (!show(next)) return;
    clearTimeout(this.#givingUp);
    if (phase === "room" || phase === "door") kept("sessionStorage", "inside", phase === "room" ? roomName() : "");
    if (phase === "room") canvas.focus();
    else this.devices.free();
    // The badge that says so is seen only in the room, and a worker that has stopped cannot end a capture.
    if (phase !== "room") this.#captures.stop();
    if (phase === "pair") kept("sessionStorage", "code", "");
    if (phase === "lost") this.#givingUp = setTimeout(() => this.#controllers?.session.end(), patience);
    else if (pageOnly.includes(phase)) void this.#controllers?.session.end();
    if (phase === "stopped") menu.close();
  }

  /** @param {Haptic} haptic */
  #feel(haptic) {
    const wait = haptic.waitMs - Math.max(performance.timeOrigin + performance.now() - haptic.sentAt, 0);
    const pulse = () => void (this.#controllers ?? this.devices).pulse(haptic);
    if (wait >= 0.5) setTimeout(pulse, Math.round(wait));
    else if (wait > -staleHaptic) pulse();
  }

  /** A browser cannot ask for the microphone once it is in VR, so there it stays open. The worker uses it only while the player speaks. */
  async #listen(inVR = this.#controllers !== undefined) {
    try {
      await this.sound.listen(this.#speaking || (inVR && microphoneBox.checked));
    } catch (error) {
      microphoneBox.checked = false;
      if (paired) complain(whyDeaf(error));
      else this.#send({deaf: whyDeaf(error)});
    }
  }

  async #enterVR() {
    const {xr} = navigator;
    if (!xr || this.#controllers || (status.phase === "door" && !nameField.reportValidity())) return;
    complain("");
    if (status.phase === "door") this.#join();
    const changed = () => {
      this.#send({worn: this.#worn, controls: {}});
      void this.#listen();
    };
    await this.#listen(true);
    try {
      this.#controllers = await enter(xr, this.renderer, {
        frame: (message) => this.#sendFrame(message),
        changed,
        ended: () => {
          this.#controllers = this.renderer.frame = undefined;
          changed();
        },
        failed: (error) => complain("The world cannot be drawn", error),
      });
      if (pageOnly.includes(status.phase)) void this.#controllers.session.end();
    } catch (error) {
      // Answering the microphone's question can outlast the press that allowed VR.
      if (error instanceof DOMException && error.name === "SecurityError") complain("Press Enter VR once more.");
      else complain("VR did not start", error);
    }
    changed();
  }
}

function start() {
  // A study's link gives its participant's id in place of a name.
  const id = new URLSearchParams(location.hash.replaceAll("/", "&")).get("name");
  nameField.value = id ?? kept("localStorage", "name");
  nameField.readOnly = id !== null;
  for (const button of document.querySelectorAll(".reload")) button.addEventListener("click", () => location.reload());
  document.body.classList.toggle("sends", "share" in navigator);
  addEventListener("hashchange", () => location.reload());
  if (!paired) {
    // This is the link as an invite. It is made here, since it is the way on when the worker cannot start.
    const {protocol, hostname, port, pathname, hash} = location, secure = protocol === "https:", path = pathname.replace(/\/(index\.html)?$/, "");
    const invite = `tandem${secure ? "s" : ""}://${hostname}:${port || (secure ? 443 : 80)}/${hash.slice(1)}${path && `/path=${encodeURIComponent(path)}`}`;
    element("app", HTMLAnchorElement).href = invite;
  }
  const gl = canvas.getContext("webgl2", {xrCompatible: true, alpha: false});
  const lacks = (!window.WebAssembly && "WebAssembly") || (!window.Worker && "workers") || (!gl && "WebGL 2");
  if (lacks || !gl) {
    show({phase: "stopped", sentence: `This browser has no ${lacks}, which Tandem needs. Try a recent Chrome, Edge, Firefox or Safari, or open the room in the app.`});
  } else if (!isSecureContext) {
    show({phase: "stopped", sentence: "This page needs a secure connection. Open the link with https:// at its start."});
  } else {
    // A phone takes the graphics from a page that is out of sight.
    const reloadWhenSeen = () => document.hidden || location.reload();
    canvas.addEventListener("webglcontextlost", () => {
      document.addEventListener("visibilitychange", reloadWhenSeen);
      reloadWhenSeen();
    });
    void new Page(new Renderer(gl)).start();
  }
}

start();
