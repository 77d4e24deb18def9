// The page of one run of particles: the moving picture, its controls, and the plots beside it.
import { plotAnalyses } from "analysis_plots.js";
import { coloursOf, colouringsOf } from "ball_colours.js";
import { BallScene } from "ball_scene.js";
import { byId, element, labelled, picker, shareSlider } from "dom.js";
import { keyTo, plainSurroundings } from "looks.js";
import { appendRow, emptyTable, extent, formatted } from "numbers.js";
import { plotObservables } from "particle_plots.js";
import { Stage } from "stage.js";

/** @param {ParticleData} data @param {Stage} stage */
function addColourPicker(data, stage) {
  const { balls, frames } = data;
  const hasMany = [data, ...frames].some((part) => (part.balls?.radii.length ?? 0) > 20);
  const bySpecies = hasMany || (balls && data.isLive && data.changesNumber);
  const select = picker("colour", colouringsOf(data), bySpecies ? 1 : 0, () => {
    const needsOrder = select.value === "order" || select.value === "crystal";
    dispatchEvent(new CustomEvent("show-order", { detail: needsOrder }));
    // A system that is shown as cells has its order only in the last frame.
    if (needsOrder && !balls) dispatchEvent(new CustomEvent("seek", { detail: frames[frames.length - 1].time }));
    stage.redraw();
  });
  stage.options.append(labelled("Colour", select));
  return select;
}

/** @param {BallScene} scene @param {Stage} stage */
function addBondPicker(scene, stage) {
  const select = picker("bonds", ["shown", "hidden"], 0, () => {
    scene.showsBonds = select.value === "shown";
    stage.redraw();
  });
  stage.options.append(labelled("Bonds", select));
}

/**
 * Adds the controls that cut a slice out of a three-dimensional box. Returns a function that gives the chosen slice.
 * @param {ParticleData} data
 * @param {Stage} stage
 * @param {Corners} reach The region that the picture shows.
 */
function addSliceControls({ balls, cells }, stage, reach) {
  const redraw = () => stage.redraw();
  const [place, thickness] = [shareSlider("slice-at", 0.5, redraw), shareSlider("slice-thickness", 0, redraw)];
  const sliders = [labelled("at", place), labelled("thickness", thickness)];
  const offerSliders = () => sliders.forEach((slider) => (slider.hidden = select.selectedIndex === 0));
  const select = picker("slice", ["none", "x", "y", "z"], 0, () => {
    offerSliders();
    redraw();
  });
  offerSliders();
  stage.options.append(labelled("Slice", select), ...sliders);
  return (/** @type {ParticleFrame | undefined} */ frame) => {
    const axis = select.selectedIndex - 1;
    if (axis < 0) return undefined;
    const [side, radii] = [reach.high[axis] - reach.low[axis], (frame?.balls ?? balls)?.radii];
    const thinnest = radii ? 2 * Math.max(extent(radii)[1], 0) : side / (cells?.[axis] ?? 1);
    const middle = reach.low[axis] + place.valueAsNumber * side;
    const half = (thinnest + thickness.valueAsNumber * side) / 2;
    return { axis, low: middle - half, high: middle + half };
  };
}

/**
 * Adds the number of particles and the key to the marks above the picture. Returns a function that updates them.
 * @param {ParticleData} data
 * @param {Stage} stage
 */
function addStatus({ dimensions }, stage) {
  const [count, key] = [element("span", { id: "count" }), element("div", { id: "marks", className: "legend" })];
  stage.clock.after(count, key);
  return (/** @type {ParticleFrame} */ frame) => {
    const noun = `${dimensions === 2 ? "disk" : "sphere"}${frame.count === 1 ? "" : "s"}`;
    count.textContent = frame.count === undefined ? "" : `${formatted(frame.count)} ${noun}`;
    key.replaceChildren(...keyTo(frame.surroundings ?? plainSurroundings));
  };
}

/** @param {ParticleData} data @returns {{film: Film, stage: Stage}} */
export function showParticles(data) {
  // A stored frame has its surroundings only if they differ from those of the frame before.
  data.frames.forEach((frame, k) => (frame.surroundings = frame.surroundings ?? data.frames[k - 1]?.surroundings));
  const scene = new BallScene(data);
  /** @type {ParticleFrame | undefined} */
  let shown;
  const paint = (/** @type {Painter} */ painter) => {
    const { colourOf, explain } = coloursOf(data, shown, colouring.value);
    explain(stage.legend);
    scene.paint(painter, stage, shown, colourOf, chosenSlice(shown));
  };
  const stage = new Stage(paint, data.dimensions === 3);
  const colouring = addColourPicker(data, stage);
  if (data.bonds) addBondPicker(scene, stage);
  const chosenSlice = data.dimensions === 3 ? addSliceControls(data, stage, scene.reach) : () => undefined;
  const showStatus = addStatus(data, stage);
  const plots = plotObservables(data);
  const markAnalyses = plotAnalyses(data.analyses, byId("side"), true);

  /** @type {Film} */
  const film = {
    times: () => data.frames.map((frame) => frame.time),
    show(frame) {
      shown = data.frames[frame];
      stage.redraw();
      if (!shown) return;
      stage.showTime(shown.time);
      showStatus(shown);
      if (!data.isLive) plots.mark(shown.time);
      markAnalyses(shown.time);
    },
    append({ frame, observables = {} }) {
      if (!frame) return;
      if (data.observables.length === 0) {
        data.observables = Object.keys(observables).map((name) => ({ name, values: [], labels: [] }));
      }
      if (shown && frame.time < shown.time) emptyTable(data.observables);
      data.frames = [frame];
      if (frame.time !== shown?.time) appendRow(data.observables, Object.values(observables), 900);
    },
    refreshPlots: plots.refresh,
  };
  return { film, stage };
}
