// The page of one run of a hybrid model: a moving scene, plots over time, and a phase portrait.
import { categoryColour } from "colours.js";
import { Course, firstEventColour } from "course.js";
import { byId } from "dom.js";
import { paintBallOnGround, paintPendulum } from "hybrid_scenes.js";
import { paintMarket } from "market_scene.js";
import { appendRow, emptyTable, extent, pointsOf } from "numbers.js";
import { Plot } from "plot.js";
import { fillDisk, strokeLine } from "shapes.js";
import { Stage } from "stage.js";
import { StateChart } from "state_chart.js";
import { TypedScene } from "typed_scene.js";

/**
 * How one model is shown.
 * @typedef {object} Showing
 * @property {(painter: Painter, stage: Stage, course: Course, frame: number) => void} paint
 * @property {string[][]} overTime For each plot against time, the names of its outputs.
 * @property {string[]} phasePlane The outputs along the horizontal and the vertical axis of the phase portrait.
 */

/**
 * Each built-in model has a scene of its own, and a typed model may have shapes. Any other is shown as the path of its
 * first two outputs.
 * @param {Course} trajectory
 * @returns {Showing}
 */
function showingOf(trajectory) {
  const { model, course, drawing } = trajectory.data;
  switch (model) {
    case "pendulum":
      return { paint: paintPendulum, overTime: [["alpha"], ["omega"]], phasePlane: ["alpha", "omega"] };
    case "bouncing_ball":
      return { paint: paintBallOnGround, overTime: [["y"], ["vy"]], phasePlane: ["y", "vy"] };
    case "stairs":
      return {
        paint: paintBallOnGround,
        overTime: [
          ["y", "x"],
          ["vy", "vx"],
        ],
        phasePlane: ["y", "vy"],
      };
    case "price":
      return {
        paint: paintMarket,
        overTime: [["price"], ["stock"], ["supply", "demand"]],
        phasePlane: ["stock", "price"],
      };
  }
  const columns = course
    .slice(1)
    .filter(({ labels, name }) => labels.length === 0 && !name.startsWith("shape "))
    .map(({ name }) => name);
  // A stored run's columns are in alphabetical order, so a typed model's variables are put first again.
  const outputs = [...new Set([...(drawing?.variables ?? []), ...columns])];
  // A stored run can tell which outputs never change, and those make dull plots.
  const changing = outputs.filter((name) => {
    const [low, high] = extent(trajectory.values(name));
    return trajectory.data.isLive || low < high;
  });
  const plotted = changing.length > 0 ? changing : outputs;
  const phasePlane = ["time", "time", ...plotted.slice(0, 2)].slice(-2);
  const overTime = plotted.slice(0, 8).map((name) => [name]);
  if (drawing && drawing.shapes.length > 0) {
    const scene = new TypedScene(trajectory, drawing.shapes);
    return { paint: (painter, stage, _, frame) => scene.paint(painter, stage, frame), overTime, phasePlane };
  }
  /** @type {Showing["paint"]} */
  const paint = (painter, stage, path, frame) => {
    const { x, y, scale } = stage.fit(1.1, 1.1);
    const [across, up] = phasePlane.map((name) => {
      const [low, high] = extent(path.values(name));
      return Array.from(path.values(name), (value) => scale * ((value - low) / (high - low || 1) - 0.5));
    });
    const points = pointsOf(
      across.map((value) => x + value),
      up.map((value) => y - value),
    );
    strokeLine(painter, points, categoryColour(0, 0.4), 1.5);
    fillDisk(painter, points[frame], 7, categoryColour(0));
  };
  return { paint, overTime, phasePlane };
}

/**
 * Returns a curve against `x` for each output in `ys`, and dots that mark the events on the first of those curves.
 * @param {Course} course
 * @param {string} x
 * @param {string[]} ys
 * @returns {Curve[]}
 */
function curvesWithEvents(course, x, ys) {
  const { events } = course;
  const lines = ys.map((y, index) => ({
    label: y,
    colour: categoryColour(index),
    points: pointsOf(course.values(x), course.values(y)),
  }));
  const marks = course.eventKinds.map((_, index) => ({
    label: "",
    colour: categoryColour(firstEventColour + index),
    style: /** @type {const} */ ("dots"),
    points: events
      .filter(({ kind }) => kind === index)
      .map((event) => ({ x: course.atEvent(x, event), y: course.atEvent(ys[0], event) })),
  }));
  return [...lines, ...marks];
}

/**
 * A member that has stopped or failed has no outputs in its later frames, so the film ends before those.
 * @param {Column[]} course
 */
function dropMissingFrames(course) {
  const isMissing = (/** @type {number} */ frame) =>
    course.slice(1).every(({ values }) => Number.isNaN(values[frame]));
  let count = course[0].values.length;
  while (count > 1 && isMissing(count - 1)) --count;
  for (const column of course) column.values = column.values.slice(0, count);
}

/** @param {HybridData} data @returns {{film: Film, stage: Stage}} */
export function showHybrid(data) {
  if (!data.isLive) dropMissingFrames(data.course);
  const course = new Course(data);
  const {
    paint,
    overTime,
    phasePlane: [across, up],
  } = showingOf(course);
  let shown = 0;
  /** @type {Stage} */
  const stage = new Stage((painter) => {
    if (Number.isFinite(course.values(up)[shown])) paint(painter, stage, course, shown);
  }, false);
  stage.legend.showCategories(course.eventKinds, firstEventColour);
  const { drawing } = data;
  const hasChart = drawing && drawing.modes.length + drawing.arrows.length > 0;
  const chart = hasChart ? new StateChart(drawing, course.eventKinds) : null;
  const timePlots = overTime.map(() => new Plot(byId("side")));
  if (!data.isLive) timePlots.forEach((plot) => plot.offerSeeking());
  const portrait = new Plot(byId("side"));

  /** @type {Film} */
  const film = {
    times: () => course.times,
    show(frame) {
      shown = frame;
      stage.showTime(course.times[frame]);
      stage.mode.textContent = course.modeAt(frame) ?? "";
      stage.mode.hidden = stage.mode.textContent === "";
      chart?.light(drawing?.modes.length ? drawing.modes.indexOf(course.modeAt(frame) ?? "") : 0);
      stage.redraw();
      if (!data.isLive) timePlots.forEach((plot) => plot.mark(course.times[frame]));
      portrait.mark(course.values(across)[frame], course.values(up)[frame]);
    },
    append({ rows = [], events = [], sliders = [] }) {
      for (const { name, value } of sliders) data.parameters[name] = value;
      const latest = course.times[course.times.length - 1];
      if (rows.length === 0 || rows[0][0] === latest) return;
      if (Number(rows[0][0]) < latest) [data.course, data.events].forEach(emptyTable);
      for (const row of rows) appendRow(data.course, row, 1500);
      for (const event of events) appendRow(data.events, event, 300);
    },
    refreshPlots() {
      overTime.forEach((names, index) => {
        const curves = curvesWithEvents(course, "time", names);
        timePlots[index].show(names.join(" and "), { title: "time", isTight: true }, { title: "" }, curves);
      });
      portrait.show("Phase portrait", { title: across }, { title: up }, curvesWithEvents(course, across, [up]));
    },
  };
  film.refreshPlots();
  return { film, stage };
}
