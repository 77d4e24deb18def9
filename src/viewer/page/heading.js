// Fills in what every page shares: the title, the main figures, the notes, the list of keys and the scenario's text.
import { byId, element } from "dom.js";
import { clamp, formatted } from "numbers.js";

/**
 * Writes one value of the summary. An estimate's error gets two digits, and its mean is rounded to the same place.
 * @param {any} value
 * @returns {string}
 */
function factText(value) {
  if (typeof value !== "object") return typeof value === "number" ? formatted(value) : `${value}`;
  const { mean, error } = value;
  if (Array.isArray(mean))
    return `(${mean.map((part, axis) => factText({ mean: part, error: error?.[axis] })).join(", ")})`;
  if (!(error > 0 && mean !== 0)) return formatted(mean);
  const digits = Math.floor(Math.log10(Math.abs(mean))) - Math.floor(Math.log10(error)) + 2;
  return `${formatted(mean, clamp(digits, 1, 15))} ± ${formatted(error, 2)}`;
}

/** The keys of the summary that analyses fill. */
const analysisFigures = [
  "diffusion",
  "relaxation_time",
  "global_order",
  "local_order",
  "crystal_fraction",
  "viscosity",
  "bulk_viscosity",
  "thermal_conductivity",
  "contact_number",
  "rattler_fraction",
  "radius_of_gyration",
  "end_to_end_distance",
];

/**
 * What the walls and the obstacles do to the balls.
 * @param {PageData["summary"]} summary
 * @returns {[string, unknown][]}
 */
function boundaryFacts(summary) {
  // An elastic wall at rest gives the balls no heat but rounding.
  const rounding = (1e-9 * summary.kinetic_energy) / summary.time;
  const heats = Object.entries(summary.heat_by_wall ?? {}).filter(([, heat]) => Math.abs(heat?.mean) > rounding);
  const forces = Object.entries(summary.force_by_obstacle ?? []);
  const named = (/** @type {string} */ words, /** @type {[string, unknown][]} */ entries) =>
    entries.map(([key, value]) => /** @type {[string, unknown]} */ ([`${words} ${key}`, value]));
  return [
    ...named("heat from wall", heats),
    ...named("force on obstacle", forces),
    ["force on all obstacles", summary.force_on_obstacles],
  ];
}

/** @param {PageData} data @returns {[string, string][]} */
function factsOf(data) {
  const { model, summary, kind } = data;
  const travels = data.kind === "particles" && data.wallsTravel;
  const when = data.kind === "particles" && data.changesNumber ? (data.isLive ? " at the start" : " at the end") : "";
  const { particles, dimensions, members, failed, compressibility, wall_pressure: wallPressure } = summary;
  /** @type {[string, unknown][]} */
  const facts = [
    ["model", model === "particles" && kind === "particles" ? undefined : model],
    [`${dimensions === 2 ? "disks" : "spheres"}${when}`, particles],
    ["members", kind === "ensemble" ? members : undefined],
    ["failed", failed || undefined],
    ["absorbed", summary.absorbed || undefined],
    ["inserted", summary.inserted || undefined],
    ["absorption rate", summary.absorption_rate],
    ["box at the end", travels ? summary.box_size?.map(factText).join(" × ") : undefined],
    ["packing fraction", summary.packing_fraction],
    ["collisions", summary.collisions],
    ["step events", summary.step_events || undefined],
    ["pair energy", summary.pair_energy],
    ["swap acceptance", summary.swap_acceptance],
    compressibility ? ["compressibility", compressibility] : ["wall pressure", wallPressure],
    ["shear viscosity", summary.shear_viscosity],
    ["final compressibility", summary.final_compressibility],
    ...analysisFigures.map((key) => /** @type {[string, unknown]} */ ([key, summary[key]])),
    ...boundaryFacts(summary),
    ["measured from", summary.measured_from || undefined],
    ...Object.entries(summary.event_counts ?? {}).filter(([, count]) => count > 0),
    ...Object.entries(summary.figures ?? {}),
  ];
  return facts
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => [name.replace(/_/g, " "), factText(value)]);
}

/** @param {PageData} data */
function keysOf(data) {
  if (data.kind === "ensemble") return "S saves a picture.";
  const moving = data.isLive ? "R restarts" : "← → step, Home and End jump";
  const looking =
    data.kind === "particles" && data.dimensions === 3
      ? "Dragging or , . ↑ ↓ turns, and dragging with Shift moves"
      : "Dragging moves";
  const zooming = "+ − or the wheel zoom, 0 fits";
  return `Space plays or pauses, ${moving}, [ ] change the speed, ${zooming}, S saves a picture. ${looking}.`;
}

/** @param {PageData} data */
export function showHeading(data) {
  document.title = `${data.title} · Carom`;
  byId("title").textContent = data.isLive ? `${data.title}, live` : data.title;
  for (const [name, text] of factsOf(data))
    byId("facts").append(element("div", {}, element("dt", {}, name), element("dd", {}, text)));
  const failures = (data.summary.failures ?? []).slice(0, 1);
  const notes = failures.map(
    (/** @type {{member: number, reason: string}} */ { member, reason }) => `Member ${member} failed: ${reason}.`,
  );
  for (const note of [...data.notes, ...(data.summary.notes ?? []), ...notes])
    byId("notes").append(element("li", {}, note));
  byId("footer").append(element("p", {}, keysOf(data)));
  if (data.config)
    byId("footer").append(element("details", {}, element("summary", {}, "Scenario"), element("pre", {}, data.config)));
}
