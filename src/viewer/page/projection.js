/** @param {ArrayLike<number>} first @param {ArrayLike<number>} second */
export function dot(first, second) {
  return first[0] * second[0] + first[1] * second[1] + first[2] * second[2];
}

/** @param {number[]} first @param {number[]} second */
export function cross(first, second) {
  return [1, 2, 0].map((axis) => first[axis] * second[(axis + 1) % 3] - first[(axis + 1) % 3] * second[axis]);
}

/** @param {number[]} first @param {number[]} second */
export function difference(first, second) {
  return first.map((part, axis) => part - second[axis]);
}

/**
 * Scales a vector to the length 1, unless it is zero.
 * @param {number[]} vector
 */
export function unit(vector) {
  const length = Math.hypot(...vector) || 1;
  return vector.map((part) => part / length);
}

/**
 * Maps places in the box to pixels on the stage. The projection is orthographic, so a ball's size on the screen does
 * not depend on its distance. In three dimensions, z points up.
 */
export class Projection {
  /** @param {import("stage.js").Stage} stage @param {Corners} corners The region that must fit on the stage. */
  constructor(stage, { low, high }) {
    const size = high.map((end, axis) => end - low[axis]);
    const middle = high.map((end, axis) => (end + low[axis]) / 2);
    const { yaw, pitch } = stage.turns ? stage.view : { yaw: 0, pitch: Math.PI / 2 };
    const [sine, cosine] = [Math.sin(yaw), Math.cos(yaw)];
    this.right = [cosine, sine, 0];
    this.up = [-sine * Math.sin(pitch), cosine * Math.sin(pitch), Math.cos(pitch)];
    this.toward = [sine * Math.cos(pitch), -cosine * Math.cos(pitch), Math.sin(pitch)];
    // The scale must not change while the box turns about z.
    const across = Math.hypot(size[0], size[1]);
    const tall = size[2] * Math.cos(pitch) + across * Math.abs(Math.sin(pitch));
    const { x, y, scale } = stage.turns ? stage.fit(across, 1.06 * tall) : stage.fit(size[0], size[1]);
    this.scale = scale;
    this.origin = { x: x - scale * dot(this.right, middle), y: y + scale * dot(this.up, middle) };
  }

  /** @param {ArrayLike<number>} place @returns {Point} */
  toStage(place) {
    const { origin, scale } = this;
    return { x: origin.x + scale * dot(this.right, place), y: origin.y - scale * dot(this.up, place) };
  }

  /** @param {number[][]} places */
  allToStage(places) {
    return places.map((place) => this.toStage(place));
  }
}
