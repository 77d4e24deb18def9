// How a picture shows what the obstacles, the walls and the sources do at one time.
import { themed } from "colours.js";
import { element } from "dom.js";

/**
 * `tint` names a colour of page.css. Some species pass through an obstacle that `isSelective`.
 * @typedef {{shape: string, first: number[], second: number[], radius: number, isContainer: boolean,
 *   mesh?: MeshData, tint: string, isSelective: boolean}} Obstacle
 */

/** @type {Surroundings} */
export const plainSurroundings = { shearRate: 0, roles: [], walls: [], sources: [] };

/**
 * Returns the obstacles that are there under these roles.
 * @param {ParticleData} data
 * @param {Role[]} roles
 * @returns {Obstacle[]}
 */
export function obstaclesOf({ obstacles, meshes }, roles) {
  const width = 9;
  /** @type {(Role | undefined)[]} */
  const roleOf = new Array(obstacles.length / width).fill(undefined);
  for (const role of roles) roleOf.fill(role, role.first, role.first + role.count);
  return roleOf.flatMap((role, index) => {
    if (role && !role.isActive) return [];
    const row = [...obstacles.subarray(width * index, width * (index + 1))];
    return {
      shape: ["ball", "segment", "plane", "cylinder", "mesh"][row[0]],
      first: row.slice(1, 4),
      second: row.slice(4, 7),
      radius: row[7],
      isContainer: row[8] !== 0,
      mesh: meshes[index],
      tint: role?.absorbs ? "sink" : role?.isThermal ? "thermal" : "solid",
      isSelective: role?.isSelective ?? false,
    };
  });
}

/**
 * Whether the obstacle is a ball that nothing can be inside of, so that it may hide what lies behind it.
 * @param {Obstacle} obstacle
 */
export function isOpaqueBall({ shape, isContainer, isSelective }) {
  return shape === "ball" && !isContainer && !isSelective;
}

/** @param {Obstacle} obstacle */
export function dashesOf({ isSelective }) {
  return isSelective ? [3, 4] : [];
}

/** The colour of each tint that an obstacle can have. Read them once for a picture, since that is slow. */
export function obstacleColours() {
  return Object.fromEntries(["solid", "sink", "thermal"].map((tint) => [tint, themed(tint)]));
}

/**
 * The entries of a legend for the colours and dashes that these surroundings use.
 * @param {Surroundings} surroundings
 */
export function keyTo({ roles, walls, sources }) {
  const active = roles.filter(({ isActive }) => isActive);
  /** @type {[boolean, string, string][]} */
  const entries = [
    [sources.length > 0, "source", "source"],
    [[...active, ...walls].some(({ absorbs }) => absorbs), "sink", "absorbs"],
    [active.some(({ isThermal, absorbs }) => isThermal && !absorbs), "thermal", "thermal"],
    [active.some(({ isSelective }) => isSelective), "selective", "dotted: stops some species"],
  ];
  return entries
    .filter(([isUsed]) => isUsed)
    .map(([, tint, text]) => element("span", {}, element("i", { className: `swatch mark ${tint}` }), text));
}
