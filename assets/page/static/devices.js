// Keyboard, mouse, gamepads and touch, as the names of controls. What each control does is the window's own code, in the worker.

/** @import {Haptic, Screen} from "./messages.js" */

/** These keys stay the browser's. */
const browserKeys = /^(Tab|F[2-9]|F1[0-2])$/;
/** A finger has less room than a mouse, so it turns the head this much faster. */
const fingerGain = 1.8;
/** A touch stick that is pushed this many times its radius runs. */
const runBeyond = 1.4;
const pixelsPerNotch = 100, linesPerNotch = 3;

export class Devices {
  /** @type {Map<string | number, string>} The control that each key, button or finger holds. */
  #held = new Map();
  /** @type {string[]} */
  #pressed = [];
  /** @type {string[]} */
  #pads = [];
  #moved = [0, 0];
  #pointer = [0, 0];
  #stick = [0, 0];
  #wheel = 0;
  /** @type {Map<number, number[]>} Where each pointer that drags the view was last. */
  #drags = new Map();
  /** True while the mouse is let go on purpose, and not by Esc. */
  #freeing = false;
  #touch = false;
  /** Seen from above, or for a card or a flat item, the mouse points and is never captured. For those two a finger clicks. */
  #pointing = false;
  #fingerClicks = false;

  /** @param {HTMLCanvasElement} canvas @param {HTMLElement} stick @param {() => void} changed is called for each press, which must not wait for a slow frame */
  constructor(canvas, stick, changed) {
    this.canvas = canvas;
    this.changed = changed;
    this.#setTouch(matchMedia("(pointer: coarse)").matches);
    this.#watchKeys();
    this.#watchPointers();
    this.#watchStick(stick);
  }

  get captured() {
    return document.pointerLockElement === this.canvas;
  }

  /** Gives the world the keys and, if the browser allows, the mouse. */
  capture() {
    this.canvas.focus();
    // A browser may refuse, and dragging then turns the head.
    if (!this.#touch && !this.#pointing && !this.captured) Promise.resolve(this.canvas.requestPointerLock?.()).catch(() => {});
  }

  /** @param {boolean} above @param {boolean} free */
  point(above, free) {
    const ended = this.#fingerClicks && !free;
    [this.#pointing, this.#fingerClicks] = [above || free, free];
    if (this.#pointing) this.free();
    else if (ended && document.activeElement === this.canvas) this.capture();
  }

  free() {
    this.#freeing ||= this.captured;
    if (this.captured) document.exitPointerLock();
  }

  /** @param {boolean} on */
  #setTouch(on) {
    this.#touch = on;
    document.body.classList.toggle("touch", on);
  }

  /** @param {string} control @param {string | number} [holder] none for a tap */
  #press(control, holder) {
    this.#pressed.push(control);
    if (holder !== undefined) this.#held.set(holder, control);
    this.changed();
  }

  /** @param {string | number} holder */
  #release(holder) {
    if (this.#held.delete(holder)) this.changed();
  }

  #watchKeys() {
    const {canvas} = this;
    canvas.addEventListener("keydown", (event) => {
      if ((event.ctrlKey || event.metaKey) && event.key === "z" && !event.repeat) this.#press("KeyU");
      if (event.ctrlKey || event.metaKey || event.altKey || browserKeys.test(event.code)) return;
      event.preventDefault();
      this.#setTouch(false);
      if (!event.repeat) this.#press(event.code, event.code);
    });
    addEventListener("keyup", (event) => this.#release(event.code));
    // A finger on a button takes no focus, so this is the keyboard or the whole window going elsewhere.
    canvas.addEventListener("blur", () => {
      this.#held.clear();
      this.free();
      this.changed();
    });
    document.addEventListener("pointerlockchange", () => {
      // The browser keeps the Esc that frees the mouse to itself.
      if (!this.captured && !this.#freeing && document.hasFocus()) this.#press("Escape");
      this.#freeing = false;
      // The browser may grant the mouse only after a menu has taken the focus.
      if (document.activeElement !== canvas) this.free();
    });
  }

  #watchPointers() {
    const {canvas} = this;
    /** @param {Event} event */
    const controlOf = ({target}) => (target instanceof HTMLElement ? target.dataset.control : undefined);
    addEventListener("pointerdown", (event) => {
      this.#setTouch(event.pointerType !== "mouse");
      const control = controlOf(event);
      if (control) {
        event.preventDefault();
        this.#press(control, event.pointerId);
      } else if (event.target === canvas && !this.captured) {
        this.#pointer = [event.clientX, event.clientY];
        this.#drags.set(event.pointerId, this.#pointer);
        if (this.#touch && this.#fingerClicks && event.isPrimary) this.#press("Mouse0", event.pointerId);
      }
    });
    // A screen reader presses a button with no pointer.
    addEventListener("click", (event) => {
      const control = controlOf(event);
      if (control && event.detail === 0) this.#press(control);
    });
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(end, (event) => {
        this.#drags.delete(event.pointerId);
        this.#release(event.pointerId);
      });
    }
    addEventListener("pointermove", (event) => {
      const from = this.#drags.get(event.pointerId), to = [event.clientX, event.clientY], gain = this.#touch ? fingerGain : 1;
      if (event.target === canvas) this.#pointer = to;
      if (from) this.#drags.set(event.pointerId, to);
      const [x, y] = this.captured ? [event.movementX, event.movementY] : from && !this.#pointing ? [to[0] - from[0], to[1] - from[1]] : [0, 0];
      this.#moved = [this.#moved[0] + gain * x, this.#moved[1] - gain * y];
      // Handwriting needs every point, however slow the frames are.
      if (from && this.#fingerClicks) this.changed();
    });
    // Pointer events tell only of the first of a mouse's buttons.
    canvas.addEventListener("mousedown", (event) => {
      // The click that takes the mouse grabs nothing.
      if (this.#touch || !(this.captured || this.#pointing)) this.capture();
      else this.#press(`Mouse${event.button}`, `Mouse${event.button}`);
    });
    addEventListener("mouseup", (event) => this.#release(`Mouse${event.button}`));
    addEventListener("contextmenu", (event) => (event.target === canvas || controlOf(event)) && event.preventDefault());
    canvas.addEventListener("wheel", (event) => {
      this.#wheel -= event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? pixelsPerNotch : linesPerNotch);
    }, {passive: true});
  }

  /** @param {HTMLElement} stick */
  #watchStick(stick) {
    /** @param {number} x @param {number} y */
    const tilt = (x, y) => {
      const length = Math.hypot(x, y);
      this.#stick = [x / Math.max(length, 1), y / Math.max(length, 1)];
      if (length > runBeyond) this.#held.set("stick", "ShiftLeft");
      else this.#held.delete("stick");
      stick.style.setProperty("--x", `${this.#stick[0]}`);
      stick.style.setProperty("--y", `${this.#stick[1]}`);
    };
    stick.onpointerdown = stick.onpointermove = (event) => {
      if (event.type === "pointerdown") stick.setPointerCapture(event.pointerId);
      if (!stick.hasPointerCapture(event.pointerId)) return;
      const {left, top, width} = stick.getBoundingClientRect(), radius = width / 2;
      tilt((event.clientX - left) / radius - 1, 1 - (event.clientY - top) / radius);
    };
    stick.onlostpointercapture = () => tilt(0, 0);
  }

  /** Returns how things are, and what has happened since the last call. @returns {Screen} */
  read() {
    const sticks = [this.#stick, [0, 0]], pads = [];
    for (const {axes, buttons} of gamepads()) {
      pads.push(...buttons.flatMap((button, i) => (button.pressed ? [`Pad${i}`] : [])));
      for (const i of [0, 1]) if (Math.hypot(axes[2 * i], axes[2 * i + 1]) > Math.hypot(...sticks[i])) sticks[i] = [axes[2 * i], -axes[2 * i + 1]];
    }
    const screen = {
      down: [...this.#held.values(), ...pads], pressed: [...this.#pressed, ...pads.filter((pad) => !this.#pads.includes(pad))],
      moved: this.#moved, wheel: this.#wheel, sticks, size: [innerWidth, innerHeight], pointer: this.#pointer, captured: this.captured, touch: this.#touch,
    };
    [this.#pressed, this.#pads, this.#moved, this.#wheel] = [[], pads, [0, 0], 0];
    return screen;
  }

  /** Shakes the phone and every gamepad, where they can. @param {Haptic} haptic */
  pulse({amplitude, durationMs}) {
    // A phone has one strength, so a faint haptic is made shorter.
    if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(Math.ceil(durationMs * Math.sqrt(amplitude)));
    for (const pad of gamepads()) {
      pad.vibrationActuator?.playEffect("dual-rumble", {duration: durationMs, strongMagnitude: amplitude, weakMagnitude: amplitude}).catch(() => {});
    }
  }
}

function gamepads() {
  return (navigator.getGamepads?.() ?? []).flatMap((pad) => (pad?.mapping === "standard" ? [pad] : []));
}
