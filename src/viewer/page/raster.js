import { element } from "dom.js";
import { dot } from "projection.js";

/**
 * An image into which balls are drawn pixel by pixel, because a canvas's own paths are too slow for tens of thousands
 * of them. Each ball goes behind those that were added before it, so a hidden pixel costs only one test. All lengths
 * are in device pixels.
 */
export class Raster {
  constructor() {
    this.canvas = element("canvas");
    this.image = new ImageData(1, 1);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /** @param {number} width @param {number} height */
  clear(width, height) {
    if (width !== this.image.width || height !== this.image.height) {
      Object.assign(this.canvas, { width, height });
      this.image = new ImageData(width, height);
      this.pixels = new Uint32Array(this.image.data.buffer);
    }
    this.pixels.fill(0);
  }

  /**
   * @param {number} x @param {number} y @param {number} radius @param {number} colour @param {boolean} isSphere
   * @param {number} angle Unless this is NaN, a disk gets a pale spoke in this direction, anticlockwise from the right.
   * @param {boolean} hasRim
   */
  addBall(x, y, radius, colour, isSphere, angle = NaN, hasRim = true) {
    const {
      pixels,
      image: { width, height },
    } = this;
    // A ball with a smaller radius would flicker as it moves from pixel to pixel.
    const drawn = Math.max(radius, 0.6);
    const outer = drawn + 0.5;
    const whole = (drawn - 0.5) ** 2;
    // A darker rim tells touching disks apart.
    const rim = hasRim && drawn > 2.5 ? drawn - Math.min(1.5, drawn / 5) : Infinity;
    // On a smaller disk, the spoke would hide the colour.
    const hasSpoke = drawn > 2.5 && !Number.isNaN(angle);
    const spokeX = hasSpoke ? Math.cos(angle) : 0,
      spokeY = hasSpoke ? -Math.sin(angle) : 0,
      spokeReach = Math.max(drawn / 9, 0.6) + 0.5;
    const red = colour >> 16,
      green = (colour >> 8) & 255,
      blue = colour & 255;
    const lastRow = Math.min(Math.floor(y + outer), height - 1);
    for (let row = Math.max(Math.floor(y - outer), 0); row <= lastRow; ++row) {
      const dy = row + 0.5 - y;
      const half = Math.sqrt(Math.max(outer * outer - dy * dy, 0));
      const lastColumn = Math.min(Math.floor(x + half - 0.5), width - 1);
      for (let column = Math.max(Math.ceil(x - half - 0.5), 0); column <= lastColumn; ++column) {
        const at = row * width + column;
        const before = pixels[at];
        const covered = before >>> 24;
        if (covered === 255) continue;
        const dx = column + 0.5 - x;
        const squared = dx * dx + dy * dy;
        const distance = Math.sqrt(squared);
        const added = squared <= whole ? 255 - covered : Math.floor((outer - distance) * (255 - covered));
        if (added <= 0) continue;
        let light = distance > rim - 0.5 ? 1 - 0.3 * Math.min(distance - rim + 0.5, 1) : 1;
        let glint = 0;
        if (isSphere) {
          // The light comes from the upper left.
          const facing = (0.79 * Math.sqrt(Math.max(drawn * drawn - squared, 0)) - 0.36 * dx - 0.5 * dy) / drawn;
          light = 0.42 + 0.58 * Math.min(Math.max(facing, 0), 1);
          glint = facing > 0.9 ? Math.min(facing - 0.9, 0.1) ** 2 * 45 : 0;
        } else if (hasSpoke) {
          const along = Math.max(dx * spokeX + dy * spokeY, 0);
          const fromSpoke = Math.sqrt(Math.max(squared - along * along, 0));
          glint = 0.85 * Math.max(Math.min(spokeReach - fromSpoke, rim - distance, 1), 0);
        }
        const own = added / (covered + added),
          kept = 1 - own;
        const lit = light * (1 - glint) * own,
          white = 255 * glint * own;
        pixels[at] =
          ((covered + added) << 24) |
          ((((before >> 16) & 255) * kept + blue * lit + white) << 16) |
          ((((before >> 8) & 255) * kept + green * lit + white) << 8) |
          ((before & 255) * kept + red * lit + white);
      }
    }
  }

  /**
   * Adds a line with round ends, from (x, y) to (x + dx, y + dy), as a row of disks.
   * @param {number} x @param {number} y @param {number} dx @param {number} dy
   * @param {number} radius @param {number} colour
   */
  addStick(x, y, dx, dy, radius, colour) {
    const steps = Math.min(Math.ceil(Math.hypot(dx, dy) / Math.max(radius / 4, 0.7)), 400);
    for (let step = steps; step > 0; --step)
      this.addBall(x + (dx * step) / steps, y + (dy * step) / steps, radius, colour, false, NaN, false);
  }

  /**
   * Returns a function that adds a cuboid, given its centre and colour. Each pair of faces has its own shade.
   * @param {import("projection.js").Projection} projection
   * @param {number[]} halfSides
   * @returns {(x: number, y: number, colour: number) => void}
   */
  cuboidAdder({ right, up, toward }, halfSides) {
    const {
      pixels,
      image: { width, height },
    } = this;
    const [halfWidth, halfHeight] = [right, up].map((direction) => dot(direction.map(Math.abs), halfSides) + 1);
    const shades = [0.72, 0.86, 1];
    // This is the slab test of ray tracing. The line of sight through the pixel (dx, dy) lies between an axis' two
    // faces at the depths within `reach` of byX dx + byY dy. It hits the cuboid if the three intervals overlap.
    const slabs = toward.map((part, axis) => {
      const slope = Math.abs(part) > 1e-6 ? part : 1e-6;
      return { reach: (halfSides[axis] + 0.01) / Math.abs(slope), byX: -right[axis] / slope, byY: up[axis] / slope };
    });
    const shadeAt = (/** @type {number} */ dx, /** @type {number} */ dy) => {
      let far = -Infinity,
        near = Infinity,
        face = 0;
      for (let axis = 0; axis < 3; ++axis) {
        const { reach, byX, byY } = slabs[axis];
        const middle = byX * dx + byY * dy;
        far = Math.max(far, middle - reach);
        if (middle + reach < near) [near, face] = [middle + reach, axis];
      }
      return far <= near ? shades[face] : 0;
    };
    return (x, y, colour) => {
      const [left, end] = [Math.max(Math.floor(x - halfWidth), 0), Math.min(x + halfWidth, width)];
      for (let row = Math.max(Math.floor(y - halfHeight), 0); row < Math.min(y + halfHeight, height); ++row) {
        for (let column = left; column < end; ++column) {
          const shade = pixels[row * width + column] === 0 ? shadeAt(column + 0.5 - x, row + 0.5 - y) : 0;
          if (shade === 0) continue;
          pixels[row * width + column] =
            (255 << 24) |
            (((colour & 255) * shade) << 16) |
            ((((colour >> 8) & 255) * shade) << 8) |
            ((colour >> 16) * shade);
        }
      }
    };
  }

  /**
   * Copies the image onto a canvas.
   * @param {Painter} painter It must be scaled so that its lengths are CSS pixels.
   */
  paintOn(painter) {
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
    painter.drawImage(this.canvas, 0, 0, this.image.width / devicePixelRatio, this.image.height / devicePixelRatio);
  }
}
