import { onThemeChange, themed } from "./colours.js";
import { element } from "./dom.js";
import { extent, formatted } from "./numbers.js";

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {boolean} [isLog]
 * @property {number} [low]
 * @property {number} [high]
 * @property {boolean} [isTight] It ends with the data, and not at round numbers.
 * @property {string[]} [labels] For the values 0, 1, 2 and so on.
 */

/** @param {Axis} axis @param {number[]} values */
function scaleOptions({ title, isLog, low, high, isTight, labels }, values) {
  const [least, greatest] = extent(values);
  const ends = isTight && least < greatest ? [least, greatest] : [];
  /** @param {number} value @param {number} _index @param {{value: number}[]} ticks */
  const callback = (value, _index, ticks) => {
    if (labels?.length) return labels[value] ?? null;
    if (!isLog) return formatted(Number(value.toPrecision(14)), 14);
    const decades = Math.log10(ticks[ticks.length - 1].value / ticks[0].value);
    const first = Number(value.toExponential(6).split("e")[0]);
    return first === 1 || decades < 0.7 || (decades < 2.5 && [2, 5].includes(first)) ? formatted(value) : null;
  };
  return {
    type: isLog ? "logarithmic" : "linear",
    bounds: "ticks",
    afterBuildTicks(/** @type {{min: number, max: number, ticks: {value: number}[]}} */ scale) {
      scale.ticks = scale.ticks.filter(({ value }) => value >= scale.min && value <= scale.max);
    },
    offset: false,
    min: low ?? ends[0],
    max: high ?? ends[1],
    title: { display: title !== "", text: title, color: () => themed("muted"), padding: 0 },
    ticks: { callback, color: () => themed("muted"), maxRotation: 0, maxTicksLimit: 8, includeBounds: false },
    grid: { color: () => themed("line"), drawBorder: false, offset: false },
  };
}

/** @param {Curve} curve */
function datasetOf({ label, points, colour, style = "line" }) {
  const byStyle = {
    line: points.length === 1 ? { pointRadius: 3 } : {},
    marked: { pointRadius: 3 },
    dots: { showLine: false, pointRadius: points.length > 200 ? 1.5 : 3, borderWidth: 0, order: -1 },
    bars: { stepped: "middle", fill: "origin", borderWidth: 0 },
    hidden: { borderWidth: 0 },
    band: { borderWidth: 0, fill: "-1" },
  };
  const usual = { showLine: true, pointRadius: 0, pointHitRadius: 6, borderWidth: 1.5, borderJoinStyle: "round" };
  return { label, data: points, borderColor: colour, backgroundColor: colour, ...usual, ...byStyle[style] };
}

/** A card with a chart. Its cursor is an element of its own, so that moving it redraws nothing. */
export class Plot {
  /**
   * @param {HTMLElement} parent
   * @param {string} height A class of page.css.
   */
  constructor(parent, height = "") {
    /**
     * Paints below the curves.
     * @type {((chart: Chart) => void) | undefined}
     */
    this.backdrop = undefined;
    /** @type {[number, number | undefined] | undefined} */
    this.marked = undefined;
    this.heading = element("h2");
    this.top = element("div", { className: "status" }, this.heading);
    this.cursor = element("div", { className: "cursor", hidden: true });
    this.canvas = element("canvas");
    this.frame = element("div", { className: `plot ${height}` }, this.canvas, this.cursor);
    this.card = element("div", { className: "card" }, this.top, this.frame);
    parent.append(this.card);

    Chart.defaults.font.family = "system-ui, sans-serif";
    const hasLabel = (/** @type {{text: string}} */ { text }) => text !== "";
    const label = (/** @type {{parsed: Point, dataset: Curve}} */ { parsed, dataset }) =>
      `${dataset.label} ${formatted(parsed.y, 6)} at ${formatted(parsed.x, 6)}`;
    this.chart = new Chart(this.canvas, {
      type: "scatter",
      data: { datasets: [] },
      options: {
        animation: false,
        maintainAspectRatio: false,
        plugins: {
          legend: { align: "end", labels: { boxWidth: 8, boxHeight: 8, padding: 8, filter: hasLabel } },
          tooltip: {
            callbacks: { label },
            filter: (/** @type {object} */ _, /** @type {number} */ index) => index < 3,
          },
        },
      },
      plugins: [
        {
          id: "carom",
          beforeDatasetsDraw: (/** @type {Chart} */ chart) => this.backdrop?.(chart),
          afterRender: () => this.marked && this.mark(...this.marked),
        },
      ],
    });
    onThemeChange(() => this.update());
  }

  /** @param {string} title @param {Axis} x @param {Axis} y @param {Curve[]} curves */
  show(title, x, y, curves) {
    const { chart } = this;
    this.heading.textContent = title;
    this.canvas.ariaLabel = title;
    chart.options.scales = {
      x: scaleOptions(x, curves[0]?.points.map((point) => point.x) ?? []),
      y: scaleOptions(y, []),
    };
    chart.options.plugins.legend.display = curves.filter(({ label }) => label !== "").length > 1;
    chart.data.datasets = curves.map(datasetOf);
    this.update();
  }

  update() {
    this.chart.options.plugins.legend.labels.color = themed("muted");
    this.chart.update("none");
  }

  /**
   * A line at `x`, or a dot.
   * @param {number} x
   * @param {number} [y]
   */
  mark(x, y) {
    this.marked = [x, y];
    const { chartArea: area, scales } = this.chart;
    if (!area || !scales.x) return;
    const across = scales.x.getPixelForValue(x);
    const down = y === undefined ? area.top : scales.y.getPixelForValue(y);
    this.cursor.hidden = !(across >= area.left - 1 && across <= area.right + 1 && Number.isFinite(down));
    this.cursor.classList.toggle("dot", y !== undefined);
    this.cursor.style.height = y === undefined ? `${area.bottom - area.top}px` : "";
    this.cursor.style.transform = `translate(${across}px, ${down}px)`;
  }

  /** Lets a click or a drag choose a time, which it announces as the event "seek". */
  offerSeeking() {
    this.frame.classList.add("seekable");
    this.frame.onpointerdown = this.frame.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      dispatchEvent(new CustomEvent("seek", { detail: this.chart.scales.x.getValueForPixel(event.offsetX) }));
    };
  }
}
