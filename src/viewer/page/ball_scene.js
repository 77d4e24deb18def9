import { paintBox, withStrips } from "box_scene.js";
import { periodicShifts } from "cuboid.js";
import { stripDepth } from "flow_marks.js";
import { Glass } from "glass.js";
import { isOpaqueBall, obstacleColours, obstaclesOf, plainSurroundings } from "looks.js";
import { dot, Projection } from "projection.js";
import { Raster } from "raster.js";
import { ballShare, Sticks } from "sticks.js";

/** @typedef {{axis: number, low: number, high: number}} Slice */

/** This grey stands out from a light and from a dark page. */
const stickColour = 0x808890;
/** @type {number[][]} */
const noHalves = [];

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
    this.glass = new Glass();
    this.sticks = new Sticks(data);
    this.showsBonds = Boolean(data.bonds);
    this.box = { low: [0, 0, 0], high: [...data.size] };
    /** The region that the picture must show: the box, and every place outside it that a moving wall has reached. */
    this.reach = withStrips(data, this.box);
    data.frames.forEach((frame) => this.makeRoomFor(frame));
    /** The roles for which the obstacles have been chosen, as JSON. */
    this.roles = "";
    /** @type {import("looks.js").Obstacle[]} */
    this.obstacles = [];
    /** In three dimensions, round obstacles and particles can hide each other, so both are sorted by depth together. */
    this.fixedSpheres = this.obstacles;
  }

  /** @param {ParticleFrame} frame */
  makeRoomFor({ walls }) {
    for (let axis = 0; walls && axis < 3; ++axis) {
      this.reach.low[axis] = Math.min(this.reach.low[axis], walls.low[axis]);
      this.reach.high[axis] = Math.max(this.reach.high[axis], walls.high[axis]);
    }
  }

  /** @param {Role[]} roles */
  chooseObstacles(roles) {
    const wanted = JSON.stringify(roles);
    if (wanted === this.roles) return;
    this.roles = wanted;
    this.obstacles = obstaclesOf(this.data, roles);
    if (this.data.dimensions === 2) return;
    this.fixedSpheres = this.obstacles.filter(isOpaqueBall);
    this.glass.choose(this.obstacles);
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
    const { walls = this.box, tilt = 0, surroundings = plainSurroundings } = frame ?? {};
    this.chooseObstacles(surroundings.roles);
    const projection = new Projection(stage, this.reach);
    const paintBalls = () => {
      if (!frame) return;
      this.raster.clear(painter.canvas.width, painter.canvas.height);
      this.addContents(projection, frame, colourOf, slice);
      this.raster.paintOn(painter);
    };
    paintBox(painter, projection, this.data, { walls, tilt, surroundings, obstacles: this.obstacles }, () =>
      this.glass.paintAround(painter, projection, this.reach, paintBalls),
    );
  }

  /**
   * The sides of a field's cells, which divide the space between the walls.
   * @param {ParticleFrame} frame
   */
  cellSize({ walls = this.box }) {
    return walls.high.map((end, axis) => (end - walls.low[axis]) / (this.data.cells?.[axis] ?? 1));
  }

  /**
   * Returns the x, y and z of each ball or cell, followed by those of each fixed sphere.
   * @param {ParticleFrame} frame
   */
  placesIn(frame) {
    const { dimensions, cells = [0, 0, 0] } = this.data;
    const { positions, walls = this.box } = frame;
    const count = positions ? positions.length / dimensions : cells[0] * cells[1] * cells[2];
    const places = new Float32Array(3 * (count + this.fixedSpheres.length));
    const [cellSize, strides] = [this.cellSize(frame), [1, cells[0], cells[0] * cells[1]]];
    for (let index = 0; index < count; ++index) {
      for (let axis = 0; axis < dimensions; ++axis) {
        places[3 * index + axis] = positions
          ? positions[dimensions * index + axis]
          : walls.low[axis] + ((Math.floor(index / strides[axis]) % cells[axis]) + 0.5) * cellSize[axis];
      }
    }
    this.fixedSpheres.forEach(({ first }, index) => places.set(first, 3 * (count + index)));
    return places;
  }

  /**
   * Returns the indices of the `places` in the order in which to draw them.
   * @param {Projection} projection
   * @param {Float32Array} places
   */
  drawingOrder({ toward }, places) {
    if (this.data.dimensions === 2) return new Uint32Array(places.length / 3).map((_, index) => index);
    const depths = new Float32Array(places.length / 3).map(
      (_, k) => toward[0] * places[3 * k] + toward[1] * places[3 * k + 1] + toward[2] * places[3 * k + 2],
    );
    const { low, high } = this.reach;
    return nearestFirst(depths, Math.hypot(...high.map((end, axis) => Math.max(end, -low[axis]))));
  }

  /**
   * @param {Projection} projection
   * @param {ParticleFrame} frame
   * @param {(index: number) => number} colourOf
   * @param {Slice | undefined} slice
   */
  addContents(projection, frame, colourOf, slice) {
    const { data, raster, fixedSpheres } = this;
    const { right, up, origin } = projection;
    const scale = projection.scale * devicePixelRatio;
    const isSolid = data.dimensions === 3;
    const wraps = !isSolid && (data.periodic[0] || data.periodic[1]);
    const [balls, places, colours] = [frame.balls ?? data.balls, this.placesIn(frame), obstacleColours()];
    const [count, strip] = [places.length / 3 - fixedSpheres.length, stripDepth(data)];
    const halfCell = this.cellSize(frame).map((side) => (scale * side) / 2);
    const addCell = raster.cuboidAdder(projection, halfCell);
    for (const index of this.drawingOrder(projection, places)) {
      if (slice && !(places[3 * index + slice.axis] >= slice.low && places[3 * index + slice.axis] <= slice.high))
        continue;
      const x = places[3 * index],
        y = places[3 * index + 1],
        z = places[3 * index + 2];
      const across = origin.x * devicePixelRatio + scale * (right[0] * x + right[1] * y);
      const down = origin.y * devicePixelRatio - scale * (up[0] * x + up[1] * y + up[2] * z);
      if (index >= count) {
        const { radius, tint } = fixedSpheres[index - count];
        raster.addBall(across, down, scale * radius, parseInt(colours[tint].slice(1), 16), true);
      } else if (!balls) {
        if (frame.density?.levels[index]) addCell(across, down, colourOf(index));
      } else {
        const halves = this.showsBonds ? this.sticks.halvesAt(index, places, frame.tilt ?? 0) : noHalves;
        const radius = balls.radii[index] * (frame.growth ?? 1) * (this.showsBonds ? ballShare : 1);
        const angle = frame.angles ? (frame.angles[index] * Math.PI) / 128 : NaN;
        const tall = radius + strip;
        if (!wraps || (Math.min(x, data.size[0] - x) > radius && Math.min(y, data.size[1] - y) > tall)) {
          raster.addBall(across, down, scale * radius, colourOf(index), isSolid, angle);
        } else {
          for (const [dx, dy] of periodicShifts(data, [x - radius, y - tall], [x + radius, y + tall], frame.tilt))
            raster.addBall(across + scale * dx, down - scale * dy, scale * radius, colourOf(index), false, angle);
        }
        const thickness = 0.3 * scale * radius;
        for (const half of halves)
          raster.addStick(across, down, scale * dot(right, half), -scale * dot(up, half), thickness, stickColour);
      }
    }
  }
}
