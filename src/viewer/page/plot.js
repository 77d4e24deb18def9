import { onThemeChange } from "colours.js";
import { element } from "dom.js";
import { formatted } from "numbers.js";
import { paintCurves, pixelsOf } from "plot_curves.js";
import { paintAxes, paintKey } from "plot_frame.js";

/** @typedef {import("scale.js").Axis} Axis */
/** @typedef {import("plot_curves.js").Scales} Scales */

/**
 * A card on the page with one plot, painted on a canvas. The cursor, which marks the current frame, and the readout,
 * which follows the pointer, are separate elements above the canvas, so that moving them repaints nothing.
 */
export class Plot {
  /**
   * @param {HTMLElement} parent
   * @param {string} height The class of page.css that sets the height: "map", "medium", "tall", or none.
   */
  constructor(parent, height = "") {
    /**
     * If set, this paints behind the curves, as a heat map does.
     * @type {((painter: Painter, scales: Scales) => void) | undefined}
     */
    this.backdrop = undefined;
    /** @type {[number, number | undefined] | undefined} */
    this.marked = undefined;
    /** @type {[Axis, Axis] | undefined} */
    this.axes = undefined;
    /** @type {Scales | undefined} */
    this.scales = undefined;
    /** @type {ReturnType<typeof paintKey>} */
    this.key = [];
    /**
     * The labels of the curves that the user has hidden by clicking on the key.
     * @type {Set<string>}
     */
    this.hidden = new Set();
    this.heading = element("h2");
    this.top = element("div", { className: "status" }, this.heading);
    this.cursor = element("div", { className: "cursor", hidden: true });
    this.readout = element("div", { className: "readout", hidden: true });
    // The curves are kept on the canvas element, where tests and other scripts can read their numbers.
    this.canvas = Object.assign(element("canvas"), { curves: /** @type {Curve[]} */ ([]) });
    this.frame = element("div", { className: `plot ${height}` }, this.canvas, this.cursor, this.readout);
    this.card = element("div", { className: "card" }, this.top, this.frame);
    parent.append(this.card);

    this.canvas.onclick = (event) => this.toggle(this.keyAt(event));
    this.canvas.onpointermove = (event) => this.readOut(event);
    this.canvas.onpointerleave = () => (this.readout.hidden = true);
    new ResizeObserver(() => this.update()).observe(this.frame);
    onThemeChange(() => this.update());
  }

  /** @param {string} title @param {Axis} x @param {Axis} y @param {Curve[]} curves */
  show(title, x, y, curves) {
    this.heading.textContent = title;
    this.canvas.ariaLabel = title;
    this.canvas.curves = curves;
    this.axes = [x, y];
    this.update();
  }

  visibleCurves() {
    return this.canvas.curves.filter(({ label }) => !this.hidden.has(label));
  }

  update() {
    const { canvas, axes } = this;
    const { clientWidth: width, clientHeight: height } = this.frame;
    if (!axes || width === 0) return;
    [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    const painter = /** @type {Painter} */ (canvas.getContext("2d"));
    painter.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(painter, { font: "12px system-ui, sans-serif", textBaseline: "middle" });

    this.key = paintKey(painter, width, canvas.curves, this.hidden);
    const area = { width, top: this.key[this.key.length - 1]?.bottom ?? 0, bottom: height };
    const curves = this.visibleCurves();
    this.scales = paintAxes(painter, area, ...axes, curves.flatMap(({ points }) => points));
    const [[left, right], [bottom, top]] = [this.scales.x.ends, this.scales.y.ends];
    // The margin leaves room for a dot on the edge.
    painter.beginPath();
    painter.rect(left - 4, top - 4, right - left + 8, bottom - top + 8);
    painter.clip();
    this.backdrop?.(painter, this.scales);
    paintCurves(painter, curves, this.scales);
    if (this.marked) this.mark(...this.marked);
  }

  /** @param {MouseEvent} event */
  keyAt({ offsetX: x, offsetY: y }) {
    return this.key.find(({ left, right, top, bottom }) => x >= left && x < right && y >= top && y < bottom)?.label;
  }

  /** @param {string | undefined} label */
  toggle(label) {
    if (label === undefined) return;
    if (!this.hidden.delete(label)) this.hidden.add(label);
    this.update();
  }

  /**
   * Shows the numbers of the point under the pointer.
   * @param {MouseEvent} event
   */
  readOut(event) {
    const { scales, readout } = this;
    this.canvas.style.cursor = this.keyAt(event) === undefined ? "" : "pointer";
    let nearest = 12;
    readout.hidden = true;
    for (const { label, points } of scales ? this.visibleCurves().filter((curve) => curve.label !== "") : []) {
      pixelsOf(points, /** @type {Scales} */ (scales)).forEach(({ x, y }, index) => {
        const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
        if (!(distance < nearest)) return;
        nearest = distance;
        readout.hidden = false;
        readout.textContent = `${label} ${formatted(points[index].y, 6)} at ${formatted(points[index].x, 6)}`;
      });
    }
    const left = Math.max(Math.min(event.offsetX, this.frame.clientWidth - readout.offsetWidth), 0);
    readout.style.transform = `translate(${left}px, ${event.offsetY - readout.offsetHeight - 8}px)`;
  }

  /**
   * Moves the cursor: a vertical line at `x`, or a dot at (x, y) if `y` is given.
   * @param {number} x
   * @param {number} [y]
   */
  mark(x, y) {
    this.marked = [x, y];
    const { scales } = this;
    if (!scales) return;
    const [[left, right], [bottom, top]] = [scales.x.ends, scales.y.ends];
    const across = scales.x.pixelOf(x);
    const down = y === undefined ? top : scales.y.pixelOf(y);
    this.cursor.hidden = !(across >= left - 1 && across <= right + 1 && Number.isFinite(down));
    this.cursor.classList.toggle("dot", y !== undefined);
    this.cursor.style.height = y === undefined ? `${bottom - top}px` : "";
    this.cursor.style.transform = `translate(${across}px, ${down}px)`;
  }

  /** Lets a click or a drag choose a time. The time is sent to the window in a "seek" event. */
  offerSeeking() {
    this.frame.classList.add("seekable");
    this.frame.onpointerdown = this.frame.onpointermove = (event) => {
      if (event.buttons !== 1 || !this.scales || this.keyAt(event) !== undefined) return;
      dispatchEvent(new CustomEvent("seek", { detail: this.scales.x.valueAt(event.offsetX) }));
    };
  }
}
