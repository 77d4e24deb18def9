// Marks what drives a flow: sources, walls that absorb or slide, and the sliding images of a sheared box.
import { themed } from "colours.js";
import { edgesOf, faceOf } from "cuboid.js";
import { dot, unit } from "projection.js";
import { fillDisk, fillPolygon, strokeArrow, strokeCircle, strokeLine } from "shapes.js";

/** @typedef {import("projection.js").Projection} Projection */

/**
 * How deep the strips are in which a sheared box shows the images above and below it.
 * @param {ParticleData} data
 */
export function stripDepth({ isSheared, size }) {
  return isSheared ? size[1] / 10 : 0;
}

/** Paints on one picture, with the walls where they are in its frame. */
export class FlowMarks {
  /** @param {Painter} painter @param {Projection} projection @param {ParticleData} data @param {Corners} walls */
  constructor(painter, projection, data, walls) {
    this.painter = painter;
    this.projection = projection;
    this.data = data;
    this.walls = walls;
  }

  /**
   * Tints the sources' regions and the walls that absorb. This goes behind the balls.
   * @param {Surroundings} surroundings
   */
  paintAreas({ sources, walls }) {
    const { painter, projection } = this;
    painter.globalAlpha = 0.15;
    for (const source of sources) {
      if (source.isRound) fillDisk(painter, ...this.circleOf(source), themed("source"));
      else fillPolygon(painter, projection.allToStage(faceOf(source, 4)), themed("source"));
    }
    for (const { side, absorbs } of walls) {
      if (absorbs) fillPolygon(painter, projection.allToStage(faceOf(this.walls, side)), themed("sink"));
    }
    painter.globalAlpha = 1;
  }

  /** @param {Surroundings} surroundings */
  paintLines({ sources, walls }) {
    const { painter, projection, data } = this;
    for (const source of sources) {
      const edges = source.isRound ? [] : edgesOf(source, data.dimensions);
      if (source.isRound) strokeCircle(painter, ...this.circleOf(source), themed("source"), 1.5);
      for (const { from, to } of edges) strokeLine(painter, projection.allToStage([from, to]), themed("source"), 1.5);
    }
    for (const { side, absorbs, slide } of walls) {
      const face = projection.allToStage(faceOf(this.walls, side));
      if (absorbs) strokeLine(painter, [...face, face[0]], themed("sink"), 3);
      if (slide.some((part) => part !== 0)) this.paintArrow(side, slide, 6 / projection.scale);
    }
  }

  /** @param {Corners} region @returns {[Point, number]} */
  circleOf({ low, high }) {
    const centre = this.projection.toStage(low.map((end, axis) => (end + high[axis]) / 2));
    return [centre, (this.projection.scale * (high[0] - low[0])) / 2];
  }

  /**
   * Paints an arrow beside the middle of a face of the box.
   * @param {number} side @param {number[]} direction @param {number} gap How far outside the box it lies.
   */
  paintArrow(side, direction, gap) {
    const { low, high } = this.walls;
    const middle = low.map((end, axis) => (end + high[axis]) / 2);
    middle[side >> 1] = side & 1 ? high[side >> 1] + gap : low[side >> 1] - gap;
    const along = unit(direction);
    const half = 0.12 * dot(along.map(Math.abs), high.map((end, axis) => end - low[axis]));
    const ends = [-half, half].map((length) => middle.map((part, axis) => part + length * along[axis]));
    // A pale border keeps it visible in front of the balls.
    strokeArrow(this.painter, this.projection.allToStage(ends), themed("card"), 4);
    strokeArrow(this.painter, this.projection.allToStage(ends), themed("ink"), 1.5);
  }

  /**
   * Pales the strips above and below the box, and marks in each where two images meet, and which way they slide.
   * @param {number} tilt @param {number} shearRate
   * @param {boolean} inFront Chooses the sides that lie in front of the balls, or the one behind them.
   */
  paintSlidingImages(tilt, shearRate, inFront) {
    const { painter, projection, data } = this;
    const [width, height, depth] = data.size;
    for (const up of data.isSheared ? [-1, 1] : []) {
      if ((data.dimensions === 2 || up * projection.toward[1] > 0) !== inFront) continue;
      const near = up > 0 ? height : 0;
      const far = near + up * stripDepth(data);
      const strip = { low: [0, near, 0], high: [width, far, 0] };
      painter.globalAlpha = 0.6;
      if (data.dimensions === 2) fillPolygon(painter, projection.allToStage(faceOf(strip, 4)), themed("card"));
      painter.globalAlpha = 1;
      const seam = (((up * tilt) % width) + width) % width;
      const fin = projection.allToStage(faceOf({ low: [seam, near, 0], high: [seam, far, depth] }, 0));
      strokeLine(painter, [...fin, fin[0]], themed("card"), 4);
      strokeLine(painter, [...fin, fin[0]], themed("ink"), 2);
      if (shearRate !== 0) this.paintArrow(up > 0 ? 3 : 2, [up * shearRate, 0, 0], stripDepth(data) / 2);
    }
  }
}
