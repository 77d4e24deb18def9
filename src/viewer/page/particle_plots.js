// The observables and analyses beside a particle system.
import { categoryColour } from "./colours.js";
import { byId } from "./dom.js";
import { columnOf, extent, pointsOf, valuesOf } from "./numbers.js";
import { Plot } from "./plot.js";

/**
 * Whether it changes by more than rounding.
 * @param {Numbers} values
 */
function varies(values) {
  const [low, high] = extent(values);
  return high - low > 1e-9 * Math.max(Math.abs(low), Math.abs(high));
}

/**
 * The title and the columns of each plot over time.
 * @param {ParticleData} data
 * @returns {[string, string[]][]}
 */
function observablePlots({ observables, isLive }) {
  const shows = (/** @type {string} */ name) => isLive || varies(valuesOf(observables, name));
  const energies = shows("potential_energy")
    ? ["kinetic_energy", "potential_energy", "total_energy"]
    : ["kinetic_energy"];
  const counts = ["collisions", "wall_collisions"].filter((name) => !isLive && shows(name));
  /** @type {[string, string[]][]} */
  const plots = [
    ["Energy", energies],
    ["Collisions so far", counts],
  ];
  if (shows("packing_fraction")) plots.splice(isLive ? 1 : 0, 0, ["Packing fraction", ["packing_fraction"]]);
  if (shows("temperature") && !isLive) plots.push(["Temperature", ["temperature"]]);
  return plots.filter(([, names]) => names.length > 0);
}

/** @param {Numbers} xs @param {[string, Numbers][]} series @param {boolean} isLogX @param {boolean} isLogY */
function curvesOf(xs, series, isLogX, isLogY) {
  return series.map(([label, ys], index) => ({
    label,
    colour: categoryColour(index),
    points: pointsOf(xs, ys).filter(({ x, y }) => (!isLogX || x > 0) && (!isLogY || y > 0)),
  }));
}

/**
 * Returns what draws them anew, and what moves their cursors.
 * @param {ParticleData} data
 */
export function plotObservables(data) {
  const plots = observablePlots(data).map(([title, names]) => ({ title, names, plot: new Plot(byId("side")) }));
  plots.forEach(({ plot, names }) => plot.card.classList.toggle("last", names[0].endsWith("collisions")));
  if (!data.isLive) plots.forEach(({ plot }) => plot.offerSeeking());
  const refresh = () => {
    const times = valuesOf(data.observables, "time");
    // Frames that are spaced by ratios.
    const isLogTime = !data.isLive && times.length > 8 && times[times.length >> 1] < times[times.length - 1] / 20;
    for (const { title, names, plot } of plots) {
      /** @type {[string, Numbers][]} */
      const series = names.map((name) => [
        name.replace("_energy", "").replace("_", " "),
        valuesOf(data.observables, name),
      ]);
      const all = series.flatMap(([, values]) => [...values]);
      const [low, high] = extent(all);
      const isLog = !data.isLive && low > 0 && high > 1000 * low && names.length === 1;
      // Otherwise the axis would magnify rounding.
      const range = series.some(([, values]) => varies(values)) || !(high > 0) ? {} : { low: 0, high: 1.25 * high };
      const x = { title: "time", isLog: isLogTime, isTight: true };
      plot.show(title, x, { title: "", isLog, ...range }, curvesOf(times, series, isLogTime, isLog));
    }
  };
  refresh();
  return { refresh, mark: (/** @type {number} */ time) => plots.forEach(({ plot }) => plot.mark(time)) };
}

/** @param {ParticleData} data */
export function plotAnalyses({ analyses, speciesNames }) {
  const pairs = speciesNames.flatMap((first, index) => speciesNames.slice(index).map((second) => [first, second]));
  const singles = speciesNames.map((name) => [name]);
  const kinds = [
    { title: "Pair distribution g(r)", table: analyses.rdf, name: "value", parts: pairs },
    { title: "Mean squared displacement", table: analyses.msd, name: "value", parts: singles, isLog: true },
    { title: "Distribution of speeds", table: analyses.speeds, name: "value", parts: singles },
    { title: "Profile of the packing fraction", table: analyses.profile, name: "packing_fraction", parts: singles },
    { title: "Profile of the temperature", table: analyses.profile, name: "temperature", parts: [] },
  ];
  for (const { title, table, name, parts, isLog = false } of kinds.filter((kind) => kind.table)) {
    const prefix = name === "value" ? "by_species" : `${name}_by_species`;
    /** @type {[string, Numbers][]} */
    const bySpecies = parts.flatMap((names) => {
      const column = columnOf(table, [prefix, ...names].join("_"));
      return column ? [[names.join(" and "), column.values]] : [];
    });
    const series =
      bySpecies.length > 0 ? bySpecies : [/** @type {[string, Numbers]} */ (["all", valuesOf(table, name)])];
    const x = { title: table[0].name === "time" ? "lag" : table[0].name, isLog, isTight: true };
    new Plot(byId("side")).show(title, x, { title: "", isLog }, curvesOf(table[0].values, series, isLog, isLog));
  }
}
