// The page of an ensemble, on which the user chooses an outcome and the parameters to plot it against.
import { plotAnalyses } from "analysis_plots.js";
import { Bins } from "bins.js";
import { byId, element, labelled, picker } from "dom.js";
import { bandKinds, plotCurve, plotHeatMap, plotHistogram } from "ensemble_plots.js";
import { Legend } from "legend.js";
import { columnOf, extent, valuesOf } from "numbers.js";
import { Plot } from "plot.js";

/** The page opens with the first of these outcomes that varies between the members. */
const usualOutcomes = ["compressibility", "wall_pressure", "mean_temperature", "alpha", "price", "event_count"];

/** @param {EnsembleData} data */
function sortColumns({ members, axes, inputs }) {
  const varies = (/** @type {Column} */ { values }) => extent(values)[0] < extent(values)[1];
  const named = (/** @type {string[]} */ names) =>
    names.flatMap((name) => columnOf(members, name) ?? []).filter(varies);
  const isCount = (/** @type {string} */ name) => name === "replica" || name === "member";
  const parameters = named([...axes.filter((name) => !isCount(name)), ...inputs]);
  const others = members.filter(({ name }) => ![...axes, ...inputs].includes(name) && !name.endsWith("_error"));
  return {
    parameters: parameters.length > 0 ? parameters : named(axes),
    outcomes: [...others.filter(varies), ...others.filter((column) => !varies(column))],
    usual: named(usualOutcomes)[0],
  };
}

/** @param {EnsembleData} data */
export function showEnsemble(data) {
  const { parameters, outcomes, usual } = sortColumns(data);
  const status = /** @type {Column} */ (columnOf(data.members, "status"));
  const everyRow = Uint32Array.from(status.values, (_, row) => row);
  const hasMap = parameters.length > 1;
  const names = (/** @type {Column[]} */ columns) => columns.map(({ name }) => name);

  const outcomePicker = picker("outcome", names(outcomes), Math.max(outcomes.indexOf(usual), 0), redraw);
  const xPicker = picker("across", names(parameters), 0, redraw);
  const yPicker = picker("up", names(parameters), 1, redraw);
  const bandPicker = picker("band", bandKinds, 0, redraw);
  const held = parameters.map((parameter, index) => {
    const bins = new Bins(parameter, everyRow, data.axes.includes(parameter.name) ? 500 : 10);
    const select = picker(`hold-${index}`, ["all", ...bins.centres.map((_, bin) => bins.describe(bin))], 0, redraw);
    return { bins, select, label: labelled(`${parameter.name} at`, select) };
  });
  const controls = [labelled("Outcome", outcomePicker)];
  if (parameters.length > 0) controls.push(labelled("against", xPicker), labelled("Band", bandPicker));
  if (hasMap) controls.splice(2, 0, labelled("and", yPicker));
  const rows = [controls, held.map(({ label }) => label)].map((row) => element("div", { className: "row" }, ...row));
  byId("primary").append(element("div", { className: "card" }, ...rows));

  const legend = new Legend();
  const map = hasMap ? new Plot(byId("primary"), "tall") : undefined;
  map?.top.append(legend.element);
  const curve =
    parameters.length > 0 ? new Plot(byId(hasMap ? "side" : "primary"), hasMap ? "medium" : "tall") : undefined;
  const histogram = new Plot(byId("side"), "medium");
  for (const plot of [curve, histogram]) plot?.card.classList.add("wide");
  plotAnalyses(data.analyses, byId("side"), false);

  function redraw() {
    const outcome = outcomes[outcomePicker.selectedIndex];
    const x = xPicker.selectedIndex;
    if (hasMap && yPicker.selectedIndex === x) yPicker.selectedIndex = x === 0 ? 1 : 0;
    const y = yPicker.selectedIndex;
    held.forEach(({ label }, index) => (label.hidden = index === x));
    /**
     * Returns the rows of the members that are done and that match the values at which parameters are held.
     * @param {number[]} free The indices of the parameters that are not held, because the plot runs along them.
     */
    const chosen = (...free) => {
      const binding = held.filter(({ select }, index) => select.selectedIndex > 0 && !free.includes(index));
      return everyRow.filter(
        (row) =>
          (outcome === status || status.labels[status.values[row]] === "done") &&
          binding.every(({ bins, select }) => bins.of(row) === select.selectedIndex - 1),
      );
    };
    const along = chosen(x);
    if (map) plotHeatMap(map, legend, outcome, [parameters[x], parameters[y]], chosen(x, y));
    if (curve) {
      const { name } = parameters[x];
      const ownErrors = valuesOf(data.members, `${outcome.name}_error`);
      const isOfGrid = data.axes.includes(name) && name !== "replica";
      plotCurve(curve, outcome, parameters[x], along, bandPicker.value, ownErrors, isOfGrid);
    }
    plotHistogram(histogram, outcome, along);
  }
  redraw();
}
