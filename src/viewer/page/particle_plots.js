// Plots the observables beside a particle system.
import { byId } from "dom.js";
import { extent, valuesOf } from "numbers.js";
import { Plot } from "plot.js";
import { curvesOf } from "plot_curves.js";

/**
 * Whether the values change by more than rounding.
 * @param {Numbers} values
 */
function varies(values) {
  const [low, high] = extent(values);
  return high - low > 1e-9 * Math.max(Math.abs(low), Math.abs(high));
}

/**
 * The plots of the pressure and of what the walls do. A quantity that is missing or zero throughout is left out.
 * @param {Column[]} observables
 * @returns {[string, string[]][]}
 */
function fluxPlots(observables) {
  const largest = (/** @type {Numbers} */ values) =>
    Math.max(0, ...extent(values).filter(Number.isFinite).map(Math.abs));
  const matching = (/** @type {RegExp} */ pattern, floor = 0) =>
    observables.filter(({ name, values }) => pattern.test(name) && largest(values) > floor).map(({ name }) => name);
  // An elastic wall at rest gives the balls no heat but rounding.
  const rounding = (1e-9 * largest(valuesOf(observables, "kinetic_energy"))) / largest(valuesOf(observables, "time"));
  return [
    ["Pressure", matching(/^pressure$/)],
    ["Pressure tensor", matching(/^pressure_[xyz]{2}$/)],
    ["Force on the walls", matching(/^wall_.*_force$/)],
    ["Heat from the walls", matching(/^wall_.*_heat$/, rounding)],
  ];
}

/**
 * A column's name, without what the title of its plot says already.
 * @param {string} name
 */
function labelOf(name) {
  return name.replace(/_energy$|^pressure_/, "").replace(/^wall_(._m..).*/, "$1").replace("_", " ");
}

/**
 * The title and the columns of each plot over time.
 * @param {ParticleData} data
 * @returns {[string, string[]][]}
 */
function observablePlots({ observables, isLive, wallsTravel, liveObservables = [] }) {
  const shows = (/** @type {string} */ name) => isLive || varies(valuesOf(observables, name));
  const has = (/** @type {string} */ name) => liveObservables.includes(name) || valuesOf(observables, name).length > 0;
  const energies = ["kinetic_energy", ...["rotational_energy"].filter(has), ...["potential_energy"].filter(shows)];
  if (energies.length > 1) energies.push("total_energy");
  const counts = ["collisions", "wall_collisions", "step_events"].filter((name) => !isLive && shows(name));
  /** @type {[string, string[]][]} */
  const plots = [
    // The result of `carom analyse` has no energies.
    ["Energy", energies.filter((name) => isLive || valuesOf(observables, name).some(Number.isFinite))],
    ["Collisions so far", counts],
  ];
  if (shows("packing_fraction")) plots.splice(isLive ? 1 : 0, 0, ["Packing fraction", ["packing_fraction"]]);
  const temperatures = ["temperature", ...["rotational_temperature"].filter(has)];
  // Without spin, a live page leaves out the temperature, which has the shape of the kinetic energy.
  if (isLive ? temperatures.length > 1 : temperatures.some(shows)) plots.push(["Temperature", temperatures]);
  plots.push(["Pair energy for each particle", ["pair_energy"].filter(has)]);
  plots.push(["Asleep", ["sleeping"].filter(has)]);
  plots.unshift(["Number of particles", ["particles"].filter(has)]);
  plots.push(["Absorbed and inserted so far", ["absorbed", "inserted"].filter(has).filter(shows)]);
  const places = [..."xyz"].flatMap((axis) => [`wall_${axis}_min`, `wall_${axis}_max`]);
  plots.push(["Places of the walls", wallsTravel ? places.filter(has).filter(shows) : []]);
  return [...plots, ...fluxPlots(observables)].filter(([, names]) => names.length > 0);
}

/**
 * Plots the observables over time. Returns one function that draws them anew, and one that moves their cursors.
 * @param {ParticleData} data
 */
export function plotObservables(data) {
  const plots = observablePlots(data).map(([title, names]) => ({ title, names, plot: new Plot(byId("side")) }));
  plots.forEach(({ plot, names }) => plot.card.classList.toggle("last", names[0].endsWith("collisions")));
  if (!data.isLive) plots.forEach(({ plot }) => plot.offerSeeking());
  const refresh = () => {
    const times = valuesOf(data.observables, "time");
    // Frames that are spaced in even ratios of time get a logarithmic axis.
    const isLogTime = !data.isLive && times.length > 8 && times[times.length >> 1] < times[times.length - 1] / 20;
    for (const { title, names, plot } of plots) {
      const series = names.map((name) => ({
        label: labelOf(name),
        coordinates: times,
        values: valuesOf(data.observables, name),
      }));
      const all = series.flatMap(({ values }) => [...values]);
      const [low, high] = extent(all);
      const isLog = !data.isLive && low > 0 && high > 1000 * low && names.length === 1;
      // Otherwise the axis would magnify rounding.
      const isSteady = high > 0 && low >= 0 && !series.some(({ values }) => varies(values));
      const range = isSteady ? { low: 0, high: 1.25 * high } : {};
      const x = { title: "time", isLog: isLogTime, isTight: true };
      // A single curve has no key to name its wall.
      const wall = names.length === 1 && /^wall_._m/.test(names[0]) ? `wall ${series[0].label}` : "";
      plot.show(title, x, { title: wall, isLog, ...range }, curvesOf(series, isLogTime, isLog));
    }
  };
  refresh();
  return { refresh, mark: (/** @type {number} */ time) => plots.forEach(({ plot }) => plot.mark(time)) };
}
