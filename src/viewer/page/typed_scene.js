// Paints the shapes of a typed model. Their numbers are columns of the trajectory, so the page evaluates no formula.
import { categoryColour, themed } from "colours.js";
import { fillDisk, fillPolygon, strokeLine } from "shapes.js";

/** @typedef {import("course.js").Course} Course */

/** The colours that a shape can name, in the order of the palette. Any other is grey. */
const colourNames = ["blue", "orange", "green", "red", "purple"];

/** A trail reaches back so many frames. */
const trailLength = 80;

/** @param {TypedShape} shape */
function colourOf({ colour, kind }) {
  const index = colourNames.indexOf(colour || (kind === "circle" ? "blue" : "gray"));
  return index < 0 ? themed("solid") : categoryColour(index);
}

/**
 * Returns the ends of a line, the corners of a rectangle, or two opposite corners of the square around a circle. A
 * shape that is hidden has none.
 * @param {TypedShape} shape
 * @param {ArrayLike<number>[]} columns
 * @param {number} frame
 * @returns {number[][]}
 */
function cornersOf({ kind }, columns, frame) {
  const numbers = columns.map((column) => column[frame]);
  if (!numbers.every(Number.isFinite)) return [];
  const [x, y, width, height, angle] = numbers;
  if (kind === "line") return [numbers.slice(0, 2), numbers.slice(2)];
  if (kind === "circle") return [-1, 1].map((side) => [x + side * Math.abs(width), y + side * Math.abs(width)]);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [-1, 1, 1, -1].map((side, corner) => {
    const [across, up] = [(side * width) / 2, (corner < 2 ? -height : height) / 2];
    return [x + across * cos - up * sin, y + across * sin + up * cos];
  });
}

export class TypedScene {
  /** @param {Course} course @param {TypedShape[]} shapes */
  constructor(course, shapes) {
    this.course = course;
    this.shapes = shapes;
    this.bounds = { left: 0, right: 0, bottom: 0, top: 0 };
    this.boundedUntil = NaN;
  }

  /** @param {TypedShape} shape */
  columnsOf(shape) {
    return shape.outputs.map((name) => this.course.values(name));
  }

  /** Finds the rectangle that holds every shape at all times, unless the trajectory is still the same. */
  measure() {
    const { times } = this.course;
    if (times[times.length - 1] === this.boundedUntil) return;
    this.boundedUntil = times[times.length - 1];
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const shape of this.shapes) {
      const columns = this.columnsOf(shape);
      for (let frame = 0; frame < times.length; ++frame) {
        for (const [x, y] of cornersOf(shape, columns, frame)) {
          [left, right, bottom, top] = [Math.min(left, x), Math.max(right, x), Math.min(bottom, y), Math.max(top, y)];
        }
      }
    }
    if (left <= right) this.bounds = { left, right, bottom, top };
  }

  /** @param {Painter} painter @param {import("stage.js").Stage} stage @param {number} frame */
  paint(painter, stage, frame) {
    this.measure();
    const { left, right, bottom, top } = this.bounds;
    const margin = 0.08 * (Math.max(right - left, top - bottom) || 1);
    const { x: middleX, y: middleY, scale } = stage.fit(right - left + margin, top - bottom + margin);
    const at = (/** @type {number[]} */ [x, y]) => ({
      x: middleX + scale * (x - (left + right) / 2),
      y: middleY - scale * (y - (bottom + top) / 2),
    });
    for (const shape of this.shapes) {
      const columns = this.columnsOf(shape);
      if (shape.hasTrail) paintTrail(painter, shape, columns, frame, at);
      const corners = cornersOf(shape, columns, frame).map(at);
      if (corners.length === 0) continue;
      if (shape.kind === "line") strokeLine(painter, corners, colourOf(shape), 2.5);
      if (shape.kind === "rectangle") fillPolygon(painter, corners, colourOf(shape));
      if (shape.kind !== "circle") continue;
      const centre = at([columns[0][frame], columns[1][frame]]);
      fillDisk(painter, centre, Math.max(corners[1].x - centre.x, 4), colourOf(shape));
    }
  }
}

/**
 * @param {Painter} painter
 * @param {TypedShape} shape
 * @param {ArrayLike<number>[]} columns
 * @param {number} frame
 * @param {(place: number[]) => Point} at
 */
function paintTrail(painter, shape, columns, frame, at) {
  const [xs, ys] = columns.slice(shape.kind === "line" ? 2 : 0);
  for (let row = Math.max(frame - trailLength, 0); row < frame; ++row) {
    const ends = [row, row + 1].map((index) => [xs[index], ys[index]]);
    if (!ends.flat().every(Number.isFinite)) continue;
    painter.globalAlpha = 0.7 * (1 - (frame - row - 1) / trailLength);
    strokeLine(painter, ends.map(at), colourOf(shape), 2.5);
  }
  painter.globalAlpha = 1;
}
