// The ways of colouring the balls of a particle system, or its cells.
import { palette, ramp } from "colours.js";

/** @typedef {{colourOf: (index: number) => number, explain: (legend: import("legend.js").Legend) => void}} Colours */

/**
 * The names of the colourings that this system offers.
 * @param {ParticleData} data
 */
export function colouringsOf({ balls, frames, isLive, changesNumber }) {
  const choices = balls ? ["particle", "species"] : ["density"];
  if (isLive || frames.some((frame) => frame.speed)) choices.push("speed");
  if (isLive ? balls && (changesNumber || balls.radii.length > 1) : frames.some((frame) => frame.order))
    choices.push("order", "crystal");
  return choices;
}

/** @param {string} name @param {Levels} values @returns {Colours} */
function scaled(name, { levels, top }) {
  return { colourOf: (index) => ramp[levels[index]], explain: (legend) => legend.showRamp(name, 0, top) };
}

/** @param {string[]} names @param {(index: number) => number} categoryOf @returns {Colours} */
function sorted(names, categoryOf) {
  return {
    colourOf: (index) => palette[categoryOf(index) % palette.length],
    explain: (legend) => legend.showCategories(names),
  };
}

/**
 * Gives the colour of each ball or cell, and fills in a legend. A frame that lacks what the `colouring` needs is
 * coloured by species or by density.
 * @param {ParticleData} data
 * @param {ParticleFrame | undefined} frame
 * @param {string} colouring
 * @returns {Colours}
 */
export function coloursOf(data, frame, colouring) {
  const { dimensions, orderDegree, speciesNames } = data;
  const { speed, order, crystal, density, surroundings, balls = data.balls } = frame ?? {};
  if (colouring === "speed" && speed) return scaled(surroundings?.shearRate ? "speed about the flow" : "speed", speed);
  if (colouring === "order" && order)
    return scaled(dimensions === 2 ? `|ψ${orderDegree}|` : `Q${orderDegree}`, { levels: order, top: 1 });
  if (colouring === "crystal" && crystal) return scaled("crystal fraction", { levels: crystal, top: 1 });
  if (colouring === "crystal" && order) return sorted(["disordered", "crystalline"], (index) => order[index] & 1);
  if (density) return scaled("packing fraction", density);
  if (colouring === "particle" || !balls) return sorted([], (index) => balls?.ids?.[index] ?? index);
  return sorted(speciesNames.length > 1 ? speciesNames : [], (index) => balls.species[index]);
}
