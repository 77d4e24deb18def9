import { obstaclesOf, paintBox, periodicShifts } from "box_scene.js";
import { Projection } from "projection.js";
import { Raster } from "raster.js";

/** @typedef {{axis: number, low: number, high: number}} Slice */

const obstacleColour = 0x8791a3;

/**
 * Returns the indices in order from the nearest to the farthest. It is a counting sort, which tells depths apart to
 * about a ten-thousandth of their range.
 * @param {Float32Array} depths A larger depth is nearer to the viewer.
 * @param {number} limit No depth is larger than this in magnitude.
 */
function nearestFirst(depths, limit) {
  const levels = 16384;
  const levelOf = Uint16Array.from(depths, (depth) => Math.min(Math.max((1 - depth / limit) / 2, 0), 1) * (levels - 1));
  const starts = new Uint32Array(levels + 1);
  for (const level of levelOf) ++starts[level + 1];
  for (let level = 1; level < levels; ++level) starts[level] += starts[level - 1];
  const order = new Uint32Array(depths.length);
  levelOf.forEach((level, index) => (order[starts[level]++] = index));
  return order;
}

/**
 * Paints a particle system in its box: each ball or, for a system too large for that, each cell of its density field.
 * The contents go through a Raster, which needs them in order from the front to the back.
 */
export class BallScene {
  /** @param {ParticleData} data */
  constructor(data) {
    this.data = data;
    this.raster = new Raster();
    /** The region that the picture must show: the box, and every place outside it that a moving wall has reached. */
    this.reach = { low: [0, 0, 0], high: [...data.size] };
    data.frames.forEach((frame) => this.makeRoomFor(frame));
    this.obstacles = obstaclesOf(data);
    // In three dimensions, round obstacles and particles can hide each other, so both are sorted by depth together.
    this.fixedSpheres = data.dimensions === 3 ? this.obstacles.filter(({ shape }) => shape === "ball") : [];
    const cells = data.cells ?? [1, 1, 1];
    this.count = data.balls?.radii.length ?? cells[0] * cells[1] * cells[2];
    this.cellSize = data.size.map((side, axis) => side / cells[axis]);
    /** The x, y and z of each ball or cell, followed by those of each fixed sphere. */
    this.places = new Float32Array(3 * (this.count + this.fixedSpheres.length));
    for (let cell = 0; data.cells && cell < this.count; ++cell) {
      const indices = [cell % cells[0], Math.floor(cell / cells[0]) % cells[1], Math.floor(cell / cells[0] / cells[1])];
      this.places.set(
        indices.map((index, axis) => (index + 0.5) * this.cellSize[axis]),
        3 * cell,
      );
    }
    this.fixedSpheres.forEach(({ first }, index) => this.places.set(first, 3 * (this.count + index)));
  }

  /** @param {ParticleFrame} frame */
  makeRoomFor({ walls }) {
    for (let axis = 0; walls && axis < 3; ++axis) {
      this.reach.low[axis] = Math.min(this.reach.low[axis], walls.low[axis]);
      this.reach.high[axis] = Math.max(this.reach.high[axis], walls.high[axis]);
    }
  }

  /**
   * @param {Painter} painter
   * @param {import("stage.js").Stage} stage
   * @param {ParticleFrame | undefined} frame
   * @param {(index: number) => number} colourOf
   * @param {Slice | undefined} slice
   */
  paint(painter, stage, frame, colourOf, slice) {
    if (frame) this.makeRoomFor(frame);
    const projection = new Projection(stage, this.reach);
    paintBox(painter, projection, this.data, frame?.walls, this.obstacles, () => {
      if (!frame) return;
      this.raster.clear(painter.canvas.width, painter.canvas.height);
      this.addContents(projection, frame, colourOf, slice);
      this.raster.paintOn(painter);
    });
  }

  /**
   * Copies the frame's positions into `places`, and returns their indices in the order in which to draw them.
   * @param {Projection} projection
   * @param {ParticleFrame} frame
   */
  placeAndSort({ toward }, { positions }) {
    const {
      places,
      count,
      data: { dimensions, size },
    } = this;
    for (let index = 0; positions && index < count; ++index) {
      for (let axis = 0; axis < dimensions; ++axis) places[3 * index + axis] = positions[dimensions * index + axis];
    }
    if (dimensions === 2) return new Uint32Array(count).map((_, index) => index);
    const depths = new Float32Array(places.length / 3).map(
      (_, k) => toward[0] * places[3 * k] + toward[1] * places[3 * k + 1] + toward[2] * places[3 * k + 2],
    );
    return nearestFirst(depths, Math.hypot(...size));
  }

  /**
   * @param {Projection} projection
   * @param {ParticleFrame} frame
   * @param {(index: number) => number} colourOf
   * @param {Slice | undefined} slice
   */
  addContents(projection, frame, colourOf, slice) {
    const { data, places, raster, count } = this;
    const { right, up, origin } = projection;
    const scale = projection.scale * devicePixelRatio;
    const isSolid = data.dimensions === 3;
    const wraps = !isSolid && (data.periodic[0] || data.periodic[1]);
    const addCell = raster.cuboidAdder(
      projection,
      this.cellSize.map((side) => (scale * side) / 2),
    );
    for (const index of this.placeAndSort(projection, frame)) {
      if (slice && !(places[3 * index + slice.axis] >= slice.low && places[3 * index + slice.axis] <= slice.high))
        continue;
      const x = places[3 * index],
        y = places[3 * index + 1],
        z = places[3 * index + 2];
      const across = origin.x * devicePixelRatio + scale * (right[0] * x + right[1] * y);
      const down = origin.y * devicePixelRatio - scale * (up[0] * x + up[1] * y + up[2] * z);
      if (index >= count) {
        raster.addBall(across, down, scale * this.fixedSpheres[index - count].radius, obstacleColour, true);
      } else if (!data.balls) {
        if (frame.density?.levels[index]) addCell(across, down, colourOf(index));
      } else {
        const radius = data.balls.radii[index] * (frame.growth ?? 1);
        const angle = frame.angles ? (frame.angles[index] * Math.PI) / 128 : NaN;
        if (!wraps || Math.min(x, y, data.size[0] - x, data.size[1] - y) > radius) {
          raster.addBall(across, down, scale * radius, colourOf(index), isSolid, angle);
          continue;
        }
        for (const [dx, dy] of periodicShifts(data, [x - radius, y - radius], [x + radius, y + radius])) {
          raster.addBall(across + scale * dx, down - scale * dy, scale * radius, colourOf(index), false, angle);
        }
      }
    }
  }
}
