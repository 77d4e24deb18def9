// The corners, edges and faces of a box that lies along the axes, and the periodic images of a flat one.

/**
 * Bit k of `bits` chooses the high end of axis k.
 * @param {Corners} corners
 * @param {number} bits
 */
export function cornerOf({ low, high }, bits) {
  return low.map((end, axis) => ((bits >> axis) & 1 ? high[axis] : end));
}

/** @param {Corners} corners @param {number} dimensions */
export function edgesOf(corners, dimensions) {
  const edges = [];
  for (let bits = 0; bits < 1 << dimensions; ++bits) {
    for (let axis = 0; axis < dimensions; ++axis) {
      if (((bits >> axis) & 1) === 0)
        edges.push({ axis, from: cornerOf(corners, bits), to: cornerOf(corners, bits | (1 << axis)) });
    }
  }
  return edges;
}

/**
 * Returns the four corners of a face in order. The faces are numbered x-, x+, y-, y+, z-, z+.
 * @param {Corners} corners
 * @param {number} side
 */
export function faceOf(corners, side) {
  const axis = side >> 1;
  const [first, second] = [1 << (axis + 1) % 3, 1 << (axis + 2) % 3];
  return [0, first, first | second, second].map((bits) => cornerOf(corners, bits | ((side & 1) << axis)));
}

/**
 * Returns the shifts [x, y] of those periodic images of a rectangle that reach into a two-dimensional box.
 * @param {ParticleData} data
 * @param {number[]} low The rectangle's lower corner.
 * @param {number[]} high Its upper corner.
 * @param {number} tilt How far the image one box up is shifted along x.
 */
export function periodicShifts({ periodic, size }, low, high, tilt = 0) {
  const copies = (/** @type {number} */ axis, /** @type {number} */ offset) => {
    if (!periodic[axis]) return [0];
    const first = Math.max(Math.ceil(-(high[axis] + offset) / size[axis]), -4);
    const last = Math.min(Math.floor(1 - (low[axis] + offset) / size[axis]), 4);
    return Array.from({ length: last - first + 1 }, (_, copy) => first + copy);
  };
  return copies(1, 0).flatMap((up) => copies(0, up * tilt).map((along) => [along * size[0] + up * tilt, up * size[1]]));
}
