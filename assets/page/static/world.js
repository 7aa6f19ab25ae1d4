// What the app has said is there to be seen.

/** @import {Instance, Overlay, Sight, Stage, View} from "./messages.js" */
/** @import {Place} from "./maths.js" */
/** @import {Shape} from "./meshes.js" */
import {Glide, nowhere, within} from "./maths.js";
import {deform, packMeshes} from "./meshes.js";
import {bytesOf, colourOf, placeOf, vectorOf} from "./messages.js";

const moveSize = 18, firstNameless = 2 ** 31, sphere = 0, glossy = 1, glowing = 2;
/** Gliding this much longer than a change took rides out uneven arrivals. */
const stretch = 1.25;

/** A mesh in a place. */
export class Item {
  /** @param {Instance} instance @param {Shape[]} shapes */
  constructor(instance, shapes) {
    this.glide = new Glide(placeOf(instance.pose));
    this.shape = shapes[instance.mesh ?? 0];
    this.scale = vectorOf(instance.scale);
    this.colour = colourOf(instance.colour);
    this.accent = colourOf(instance.accent);
    // Only a sphere can have a pattern.
    const finish = instance.finish ?? 0;
    this.finish = finish > glowing && (this.shape !== shapes[sphere] || instance.points) ? glossy : finish;
    this.floor = instance.floor ?? 0;
    this.points = instance.points ? deform(this.shape, instance.points, instance.pointUnit ?? 0) : undefined;

    const [x, y, z] = this.scale.map(Math.abs), half = this.shape.half.map((reach, axis) => this.#reach(axis) ?? reach);
    this.radius = Math.min(Math.hypot(half[0] * x, half[1] * y, half[2] * z), this.points ? Infinity : this.shape.radius * Math.max(x, y, z));
    this.shadowWidth = instance.shadow ? Math.max(half[0] * x, half[2] * z) : 0;
    this.height = half[1] * y;
    // Heads and scenery are not balls: other meshes cut into them, which needs true depth.
    const named = instance.id !== undefined && instance.id < firstNameless;
    this.ball = named && this.shape === shapes[sphere] && x === y && y === z && !this.points && this.colour[3] === 1;
  }

  /** @param {number} axis */
  #reach(axis) {
    if (!this.points) return undefined;
    let reach = 0;
    for (let i = axis; i < this.points.length; i += 8) reach = Math.max(reach, Math.abs(this.points[i]));
    return reach;
  }
}

/** A stage, and the latest of its sights. */
export class World {
  /** @type {Map<number, Item>} */
  items = new Map();
  /** @type {Overlay} */
  overlay = {};
  origin = new Glide(nowhere());
  /** @type {Map<number | undefined, Glide>} */
  #quads = new Map();

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.meshes = packMeshes(stage.meshes);
    this.scenery = (stage.scenery ?? []).map((instance) => new Item(instance, this.meshes.shapes));
  }

  /** @param {Sight} sight @param {number} now in milliseconds */
  read({view, overlay = {}}, now) {
    const span = (stretch * (view.spanUs ?? 0)) / 1000;
    this.#readView(view, now, span);
    this.overlay = overlay;
    this.origin.aim(placeOf(overlay.origin), now, overlay.cut ? 0 : span);
    const before = this.#quads;
    this.#quads = new Map();
    for (const {id, pose} of overlay.quads ?? []) {
      if (!id) continue;
      const glide = before.get(id) ?? new Glide(placeOf(pose));
      glide.aim(placeOf(pose), now, span);
      this.#quads.set(id, glide);
    }
  }

  /** @param {View} view @param {number} now @param {number} span */
  #readView(view, now, span) {
    if (view.whole) this.items.clear();
    const moves = new DataView(bytesOf(view.moves).buffer), place = nowhere();
    for (let at = 0; at < moves.byteLength; at += moveSize) {
      readPlace(moves, at + 4, place);
      this.items.get(moves.getUint32(at, true))?.glide.aim(place, now, span * moves.getUint8(at + moveSize - 1));
    }
    for (const instance of view.instances ?? []) {
      const item = new Item(instance, this.meshes.shapes), old = this.items.get(instance.id ?? 0);
      if (old) {
        old.glide.aim(item.glide.to, now, span * (instance.spans ?? 0));
        item.glide = old.glide;
      }
      this.items.set(instance.id ?? 0, item);
    }
    for (const id of view.goneInstances ?? []) this.items.delete(id);
  }

  /**
   * Places the overlay in the world, by the headset's own newest poses.
   * @param {Map<string, Place>} anchors in tracking space @param {number} now
   */
  anchor(anchors, now) {
    const origin = this.origin.at(now);
    /** @param {string | undefined} anchor @param {Place} place */
    const resolve = (anchor, place) => {
      if (!anchor) return place;
      const space = anchor === "ANCHOR_TRACKING_SPACE" ? nowhere() : anchors.get(anchor);
      return space && within(origin, within(space, place));
    };
    const props = (this.overlay.props ?? []).flatMap((prop) => {
      const place = resolve(prop.anchor, placeOf(prop.pose));
      if (!place) return [];
      const item = new Item({...prop, finish: glowing}, this.meshes.shapes);
      item.glide.aim(place, now, 0);
      return [item];
    });
    const quads = (this.overlay.quads ?? []).flatMap((quad) => {
      const place = resolve(quad.anchor, this.#quads.get(quad.id)?.at(now) ?? placeOf(quad.pose));
      return place ? [{quad, place}] : [];
    });
    return {props, quads};
  }
}

/** Unpacks a move's position and rotation. @param {DataView} moves @param {number} at @param {Place} place */
function readPlace(moves, at, place) {
  for (let axis = 0; axis < 3; axis++) place[axis] = (moves.getInt32(at + 3 * axis - 1, true) >> 8) / 1000;
  let bits = moves.getUint32(at + 9, true), rest = 1;
  const largest = bits >>> 30;
  for (let i = 3; i >= 0; i--) {
    if (i === largest) continue;
    place[3 + i] = ((bits & 1023) - 511) / (511 * Math.SQRT2);
    rest -= place[3 + i] ** 2;
    bits >>>= 10;
  }
  place[3 + largest] = Math.sqrt(Math.max(rest, 0));
}
