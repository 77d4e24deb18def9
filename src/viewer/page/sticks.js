// The bonds of a particle system, as sticks between its balls.

/** While bonds are shown, the balls are drawn at this share of their size, since they would hide the sticks. */
export const ballShare = 0.62;

/**
 * Draws each bond as two halves, one from either ball. A bond across a periodic side then needs no special case, and
 * each half is hidden by the balls in front of its own.
 */
export class Sticks {
  /** @param {ParticleData} data */
  constructor(data) {
    this.data = data;
    /** @type {number[][]} The balls that each ball is bonded to. */
    this.partners = [];
    data.bonds?.forEach((ball, end, ends) => {
      if (!this.partners[ball]) this.partners[ball] = [];
      this.partners[ball].push(ends[end ^ 1]);
    });
  }

  /**
   * Returns half the way from a ball to the nearest image of each of its partners.
   * @param {number} index
   * @param {Float32Array} places The x, y and z of each ball.
   * @param {number} tilt
   */
  halvesAt(index, places, tilt) {
    const { size, periodic } = this.data;
    return (this.partners[index] ?? []).map((partner) => {
      const way = [0, 1, 2].map((axis) => places[3 * partner + axis] - places[3 * index + axis]);
      for (const axis of [2, 1, 0]) {
        const periods = periodic[axis] ? Math.round(way[axis] / size[axis]) : 0;
        way[axis] -= periods * size[axis];
        if (axis === 1) way[0] -= periods * tilt;
      }
      return way.map((part) => part / 2);
    });
  }
}
