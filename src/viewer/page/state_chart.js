// The state chart of a typed model: a box for each mode, an arrow for each transition, and a list of their triggers.
import { categoryColour, themed } from "colours.js";
import { firstEventColour } from "course.js";
import { byId, element } from "dom.js";

/** A larger chart could not be read, so it shows only this many modes and transitions. */
const mostModes = 24;
const mostArrows = 60;

/** The size of a mode's box, in the units of the drawing. */
const [boxWidth, boxHeight] = [104, 34];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function drawn(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

/**
 * The point at which the ray from a box's middle towards `aim` leaves the box.
 * @param {Point} middle
 * @param {Point} aim
 */
function edgeOf(middle, aim) {
  const [dx, dy] = [aim.x - middle.x, aim.y - middle.y];
  const share = Math.min((boxWidth / 2 + 2) / Math.abs(dx), (boxHeight / 2 + 2) / Math.abs(dy));
  return { x: middle.x + share * dx, y: middle.y + share * dy };
}

/**
 * Returns the four points of an arrow's Bézier curve. Arrows between the same two modes bow out further with their
 * `rank`, and those back to the same mode are ever larger loops on the side away from the chart's middle.
 * @param {Point} from
 * @param {Point} to
 * @param {number} rank
 */
function curveBetween(from, to, rank) {
  if (from === to) {
    const [outward, reach, half] = [from.y > 1 ? 1 : -1, 34 + 24 * rank, 10 + 9 * Math.min(rank, 4)];
    const y = from.y + (outward * boxHeight) / 2;
    const tips = [-half, half].map((side) => ({ x: from.x + side, y }));
    const [first, second] = tips.map(({ x }) => ({ x: x + 0.8 * (x - from.x), y: y + outward * reach }));
    return [tips[0], first, second, tips[1]];
  }
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bow = (24 + 24 * rank) / Math.hypot(dx, dy);
  const [first, second] = [0.35, 0.65].map((share) => ({
    x: from.x + share * dx + bow * dy,
    y: from.y + share * dy - bow * dx,
  }));
  return [edgeOf(from, first), first, second, edgeOf(to, second)];
}

/** @param {Point[]} curve @param {string} name @param {string} colour */
function arrowAlong([start, first, second, tip], name, colour) {
  const heading = Math.atan2(tip.y - second.y, tip.x - second.x);
  const barb = (/** @type {number} */ turn) =>
    `${tip.x - 8 * Math.cos(heading + turn)} ${tip.y - 8 * Math.sin(heading + turn)}`;
  const line = `M${start.x} ${start.y}C${first.x} ${first.y} ${second.x} ${second.y} ${tip.x} ${tip.y}`;
  const middle = (/** @type {"x" | "y"} */ axis) => (start[axis] + 3 * first[axis] + 3 * second[axis] + tip[axis]) / 8;
  return [
    drawn("path", { d: `${line}M${barb(-0.45)}L${tip.x} ${tip.y}L${barb(0.45)}`, stroke: colour }),
    drawn("text", { x: middle("x"), y: middle("y") + (middle("y") > start.y ? 8 : -8), class: "label" }, name),
  ];
}

export class StateChart {
  /** @param {Drawing} drawing @param {string[]} eventKinds */
  constructor({ modes, arrows }, eventKinds) {
    const names = modes.length > 0 ? modes.slice(0, mostModes) : ["running"];
    // The modes stand on an ellipse, clockwise from the left.
    const radius = names.length === 1 ? 0 : Math.max(115, 30 * names.length);
    const places = names.map((_, index) => {
      const angle = (2 * Math.PI * index) / names.length;
      return { x: -radius * Math.cos(angle), y: -0.62 * radius * Math.sin(angle) };
    });
    this.boxes = places.map(({ x, y }, index) =>
      drawn(
        "g",
        { class: "state" },
        drawn("rect", { x: x - boxWidth / 2, y: y - boxHeight / 2, width: boxWidth, height: boxHeight, rx: 12 }),
        drawn("text", { x, y }, names[index].length > 14 ? `${names[index].slice(0, 13)}…` : names[index]),
      ),
    );
    const { x, y } = places[0];
    const entry = drawn("path", { d: `M${x - boxWidth / 2 - 22} ${y}h20m-7 -4l7 4l-7 4`, class: "entry" });
    const picture = drawn("svg", { role: "img", "aria-label": "The state chart" }, entry, ...this.boxes);
    const list = element("ul");
    /** @type {Map<string, number>} */
    const ranks = new Map();
    for (const { name, trigger, from, to, stops } of arrows.slice(0, mostArrows)) {
      // A transition that has never fired has no colour among the events.
      const kind = eventKinds.indexOf(name);
      const colour = kind < 0 ? themed("solid") : categoryColour(firstEventColour + kind);
      for (const source of from.filter((mode) => Math.max(mode, to ?? mode) < names.length)) {
        const pair = `${source} ${to ?? source}`;
        const rank = ranks.get(pair) ?? 0;
        ranks.set(pair, rank + 1);
        picture.append(...arrowAlong(curveBetween(places[source], places[to ?? source], rank), name, colour));
      }
      list.append(element("li", {}, element("b", {}, name), ` ${trigger}${stops ? ", stop" : ""}`));
    }
    if (modes.length > mostModes || arrows.length > mostArrows)
      list.append(element("li", {}, `Only the first ${mostModes} modes and ${mostArrows} transitions are shown.`));
    const heading = element("div", { className: "status" }, element("h2", {}, "State chart"));
    byId("side").append(element("div", { id: "chart", className: "card chart wide" }, heading, picture, list));
    const box = /** @type {SVGSVGElement} */ (picture).getBBox();
    picture.setAttribute("viewBox", `${box.x - 8} ${box.y - 8} ${box.width + 16} ${box.height + 16}`);
    picture.setAttribute("height", `${box.height + 16}`);
  }

  /** @param {number} mode The index of the mode to light, or -1 for none. */
  light(mode) {
    this.boxes.forEach((box, index) => box.setAttribute("aria-current", `${index === mode}`));
  }
}
