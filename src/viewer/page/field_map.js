import { ramp } from "colours.js";
import { element, picker } from "dom.js";
import { Legend } from "legend.js";
import { clamp, extent, formatted, indexAt } from "numbers.js";
import { Plot } from "plot.js";

/** @typedef {import("plot_curves.js").Scales} Scales */

const componentNames = ["x", "y", "z"];
const mostArrowsASide = 14;

/** @param {MapPicture["layers"][0]} layer */
function valuesOfLayer({ low, high, levels }) {
  return Float64Array.from(levels, (level) => (level === 0 ? NaN : low + ((level - 1) / 254) * (high - low)));
}

/**
 * The length of each cell's vector. A member of an ensemble may lack the third component that others have.
 * @param {Float64Array[]} components
 */
function lengthsOf([xs, ys, zs]) {
  return xs.map((x, cell) => Math.hypot(x, ys[cell], zs?.[cell] || 0));
}

/**
 * Averages a vector field over blocks of cells. Returns each block's middle, as shares of the sides, and its vector.
 * @param {MapPicture} picture
 * @param {Float64Array[]} components
 */
function arrowsOf({ across, up }, components) {
  const [xs, ys] = [across, up].map(({ title }) => components[componentNames.indexOf(title)]);
  if (!xs || !ys) return [];
  const [width, height] = [across, up].map(({ count }) => Math.ceil(count / mostArrowsASide));
  const rows = Math.ceil(up.count / height);
  /** @type {{x: number, y: number, dx: number, dy: number, count: number}[]} */
  const blocks = [];
  xs.forEach((dx, cell) => {
    if (Number.isNaN(dx + ys[cell])) return;
    const [column, row] = [Math.floor(cell / up.count), cell % up.count];
    const index = Math.floor(column / width) * rows + Math.floor(row / height);
    const block = (blocks[index] = blocks[index] ?? { x: 0, y: 0, dx: 0, dy: 0, count: 0 });
    const share = 1 / ++block.count;
    block.x += share * ((column + 0.5) / across.count - block.x);
    block.y += share * ((row + 0.5) / up.count - block.y);
    block.dx += share * (dx - block.dx);
    block.dy += share * (ys[cell] - block.dy);
  });
  return blocks.filter(Boolean);
}

/** A card with a field in colours. Each picture has its own scale, since a field may change by orders of magnitude. */
export class FieldMap {
  /** @param {MapPlot} analysis @param {HTMLElement} parent @param {boolean} hasFilm */
  constructor({ title, keys, pictures }, parent, hasFilm) {
    this.title = title;
    this.pictures = pictures;
    this.times = pictures.map(({ time }) => time ?? 0);
    this.picture = pictures[0];
    /** The value of each cell of the picture, as it is shown. */
    this.values = new Float64Array();
    /** @type {ReturnType<typeof arrowsOf>} */
    this.arrows = [];
    this.image = element("canvas");
    this.legend = new Legend();
    // On a line of its own, the scale cannot push the map about as its numbers change.
    this.legend.element.classList.add("line");
    this.remark = element("span", { className: "remark" });
    this.plot = new Plot(parent, "map");
    this.plot.backdrop = (painter, scales) => this.paint(painter, scales);
    this.plot.frame.addEventListener("pointermove", (event) => this.readOut(event));

    const { layers, time } = this.picture;
    const labels = pictures.map(({ label }) => label);
    const point = picker("", hasFilm ? [] : labels, 0, () => this.show(pictures[point.selectedIndex]));
    const choices = ["speed", ...componentNames.slice(0, layers.length)];
    this.component = picker("", choices, 0, () => this.show(this.picture));
    point.ariaLabel = `Grid point of ${title}`;
    this.component.ariaLabel = `Component of ${title}`;
    if (keys !== "") this.plot.top.append(element("span", { className: "remark" }, keys), point);
    if (layers.length > 1) this.plot.top.append(this.component);
    this.plot.top.append(this.remark, this.legend.element);
    if (hasFilm && time === null) this.plot.offerSeeking();
    this.show(this.picture);
  }

  /**
   * Shows the picture that is nearest to the film's time, or moves the cursor if time runs across the picture.
   * @param {number} time
   */
  mark(time) {
    if (this.picture.time === null) return this.plot.mark(time);
    const before = indexAt(this.times, time);
    const nearest = this.pictures[this.times[before + 1] - time < time - this.times[before] ? before + 1 : before];
    if (nearest !== this.picture) this.show(nearest);
  }

  /** @param {MapPicture} picture */
  show(picture) {
    const { across, up, layers, time, remark } = picture;
    const components = layers.map(valuesOfLayer);
    const chosen = clamp(this.component.selectedIndex - 1, 0, layers.length - 1);
    const isSpeed = layers.length > 1 && this.component.selectedIndex === 0;
    this.picture = picture;
    this.values = isSpeed ? lengthsOf(components) : components[chosen];
    this.arrows = isSpeed ? arrowsOf(picture, components) : [];
    const [low, high] = extent(this.values);
    this.legend.showRamp("", Number(low.toPrecision(3)), Number(high.toPrecision(3)));
    this.remark.textContent = [time === null ? "" : `t = ${formatted(time)}`, remark].filter(Boolean).join(", ");

    const pixels = new ImageData(across.count, up.count);
    this.values.forEach((value, cell) => {
      if (Number.isNaN(value)) return;
      const colour = ramp[Math.round((255 * (value - low)) / (high - low || 1))];
      const at = (up.count - 1 - (cell % up.count)) * across.count + Math.floor(cell / up.count);
      pixels.data.set([colour >> 16, (colour >> 8) & 255, colour & 255, 255], 4 * at);
    });
    Object.assign(this.image, { width: across.count, height: up.count }).getContext("2d")?.putImageData(pixels, 0, 0);
    // Like a plot's curves, the values are kept on the canvas element for tests and other scripts.
    Object.assign(this.plot.canvas, { cells: this.values });
    this.plot.show(this.title, across, up, []);
  }

  /** @param {Painter} painter @param {Scales} scales */
  paint(painter, scales) {
    const [[left, right], [bottom, top]] = [scales.x.ends, scales.y.ends];
    painter.imageSmoothingEnabled = false;
    painter.drawImage(this.image, left, top, right - left, bottom - top);

    const fastest = Math.max(...this.arrows.map(({ dx, dy }) => Math.hypot(dx, dy)));
    const room = Math.min(right - left, bottom - top) / Math.max(Math.sqrt(this.arrows.length), 6);
    painter.beginPath();
    for (const { x, y, dx, dy } of fastest > 0 ? this.arrows : []) {
      const [alongX, alongY] = [dx, -dy].map((part) => (0.5 * room * part) / fastest);
      const [tipX, tipY] = [left + x * (right - left) + alongX, bottom + y * (top - bottom) + alongY];
      painter.moveTo(tipX - 2 * alongX, tipY - 2 * alongY);
      painter.lineTo(tipX, tipY);
      for (const side of [-0.4, 0.4]) {
        painter.moveTo(tipX, tipY);
        painter.lineTo(tipX - 0.7 * alongX + side * alongY, tipY - 0.7 * alongY - side * alongX);
      }
    }
    Object.assign(painter, { strokeStyle: "white", lineWidth: 1 }).stroke();
  }

  /** @param {PointerEvent} event */
  readOut({ offsetX, offsetY }) {
    const { plot, picture } = this;
    if (!plot.scales) return;
    const [x, y] = [plot.scales.x.valueAt(offsetX), plot.scales.y.valueAt(offsetY)];
    const indexOf = (/** @type {MapSide} */ { low, high, count }, /** @type {number} */ place) =>
      clamp(Math.floor((count * (place - low)) / (high - low)), 0, count - 1);
    const value = this.values[indexOf(picture.across, x) * picture.up.count + indexOf(picture.up, y)];
    const place = `${picture.across.title} ${formatted(x, 3)}, ${picture.up.title} ${formatted(y, 3)}`;
    plot.frame.title = `${formatted(value, 3)} at ${place}`;
  }
}
