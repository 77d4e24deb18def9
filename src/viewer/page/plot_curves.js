// Paints a plot's curves as lines, dots, bars and bands.
import { categoryColour } from "colours.js";
import { pointsOf } from "numbers.js";

/** @typedef {{x: import("scale.js").Scale, y: import("./scale.js").Scale}} Scales */

/**
 * Makes a curve of each series, in a colour of its own, without the points that logarithmic axes cannot show.
 * @param {{label: string, coordinates: Numbers, values: Numbers}[]} series
 * @param {boolean} isLogX
 * @param {boolean} isLogY
 * @returns {Curve[]}
 */
export function curvesOf(series, isLogX, isLogY) {
  return series.map(({ label, coordinates, values }, index) => ({
    label,
    colour: categoryColour(index),
    points: pointsOf(coordinates, values).filter(({ x, y }) => (!isLogX || x > 0) && (!isLogY || y > 0)),
  }));
}

/**
 * Converts points from the plot's values to pixels.
 * @param {Point[]} points
 * @param {Scales} scales
 */
export function pixelsOf(points, { x, y }) {
  return points.map((point) => ({ x: x.pixelOf(point.x), y: y.pixelOf(point.y) }));
}

/**
 * Splits a curve wherever a point is missing, and returns the indices of each unbroken stretch.
 * @param {Point[]} pixels
 */
function stretchesOf(pixels) {
  /** @type {number[][]} */
  const stretches = [[]];
  pixels.forEach(({ x, y }, index) => {
    if (Number.isFinite(x + y)) stretches[stretches.length - 1].push(index);
    else stretches.push([]);
  });
  return stretches.filter((stretch) => stretch.length > 0);
}

/** @param {Painter} painter @param {Point[]} pixels */
function traceThrough(painter, pixels) {
  painter.beginPath();
  for (const { x, y } of pixels) painter.lineTo(x, y);
}

/** @param {Painter} painter @param {Point[]} pixels @param {number} radius */
function paintDots(painter, pixels, radius) {
  painter.beginPath();
  for (const { x, y } of pixels) {
    painter.moveTo(x + radius, y);
    painter.arc(x, y, radius, 0, 2 * Math.PI);
  }
  painter.fill();
}

/**
 * A curve of the style "bars" is filled as the polygon of its points. A "band" fills the space between its own points
 * and those of the curve before it in the list.
 * @param {Painter} painter
 * @param {Curve[]} curves
 * @param {Scales} scales
 */
export function paintCurves(painter, curves, scales) {
  Object.assign(painter, { lineWidth: 1.5, lineJoin: "round" });
  const layerOf = (/** @type {Curve} */ { style }) => Number(style === "dots") - Number(style === "band");
  for (const curve of [...curves].reverse().sort((one, other) => layerOf(one) - layerOf(other))) {
    const { points, colour, style = "line" } = curve;
    const pixels = pixelsOf(points, scales);
    const others = style === "band" ? pixelsOf(curves[curves.indexOf(curve) - 1].points, scales) : [];
    painter.fillStyle = painter.strokeStyle = colour;
    for (const stretch of style === "hidden" ? [] : stretchesOf(pixels)) {
      const own = stretch.map((index) => pixels[index]);
      traceThrough(painter, style === "band" ? [...own, ...stretch.map((index) => others[index]).reverse()] : own);
      if (style === "band" || style === "bars") painter.fill();
      if (style === "line" || style === "marked") painter.stroke();
      if (style === "dots") paintDots(painter, own, points.length > 200 ? 1.5 : 3);
      if (style === "marked" || (style === "line" && own.length === 1)) paintDots(painter, own, 3);
    }
  }
}
