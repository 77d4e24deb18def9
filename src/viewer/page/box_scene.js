// Paints the box of a particle system, with its flat obstacles and the marks of its flow.
import { themed } from "colours.js";
import { edgesOf, faceOf } from "cuboid.js";
import { FlatObstacles } from "flat_obstacles.js";
import { FlowMarks, stripDepth } from "flow_marks.js";
import { fillPolygon, strokeLine, trace, writeText } from "shapes.js";

/** @typedef {import("projection.js").Projection} Projection */
/** @typedef {import("looks.js").Obstacle} Obstacle */
/**
 * All but the balls, at one time.
 * @typedef {{walls: Corners, tilt: number, surroundings: Surroundings, obstacles: Obstacle[]}} Setting
 */

/**
 * Paints the edges that lie in front of the contents, or those behind. Walls are solid, and periodic sides dashed.
 * @param {Painter} painter @param {Projection} projection @param {ParticleData} data @param {Corners} walls
 * @param {boolean} inFront
 */
function paintEdges(painter, projection, { dimensions, periodic }, walls, inFront) {
  const colour = themed("solid");
  for (const { axis, from, to } of edgesOf(walls, dimensions)) {
    const others = [0, 1, 2].filter((other) => other !== axis && other < dimensions);
    const facesViewer = others.some((other) => from[other] > walls.low[other] === projection.toward[other] > 0);
    if ((dimensions === 3 && facesViewer) !== inFront) continue;
    const isWall = others.some((other) => !periodic[other]);
    strokeLine(painter, projection.allToStage([from, to]), colour, isWall ? 2 : 1, isWall ? [] : [5, 5]);
  }
}

/** @param {Painter} painter @param {Projection} projection */
function paintAxes(painter, projection) {
  const corner = { x: 34, y: painter.canvas.clientHeight - 30 };
  [..."xyz"].forEach((name, axis) => {
    const along = (/** @type {number} */ length) => ({
      x: corner.x + length * projection.right[axis],
      y: corner.y - length * projection.up[axis],
    });
    strokeLine(painter, [corner, along(18)], themed("muted"), 1);
    writeText(painter, name, along(27), themed("muted"), "center");
  });
}

/**
 * The box, with the strips in which a sheared one shows its images.
 * @param {ParticleData} data
 * @param {Corners} walls
 */
export function withStrips(data, { low, high }) {
  const depth = stripDepth(data);
  return { low: [low[0], low[1] - depth, low[2]], high: [high[0], high[1] + depth, high[2]] };
}

/**
 * Paints the box around what `paintContents` adds.
 * @param {Painter} painter
 * @param {Projection} projection
 * @param {ParticleData} data
 * @param {Setting} setting
 * @param {() => void} paintContents
 */
export function paintBox(painter, projection, data, { walls, tilt, surroundings, obstacles }, paintContents) {
  const isFlat = data.dimensions === 2;
  const marks = new FlowMarks(painter, projection, data, walls);
  fillPolygon(painter, projection.allToStage(faceOf(walls, 4)), themed("floor"));
  paintEdges(painter, projection, data, walls, false);
  marks.paintAreas(surroundings);
  marks.paintSlidingImages(tilt, surroundings.shearRate, false);
  painter.save();
  trace(painter, projection.allToStage(faceOf(withStrips(data, walls), 4)));
  if (isFlat && (data.periodic[0] || data.periodic[1] || obstacles.length > 0)) painter.clip();
  new FlatObstacles(painter, projection, data, walls).paint(obstacles);
  paintContents();
  painter.restore();
  paintEdges(painter, projection, data, walls, true);
  marks.paintLines(surroundings);
  marks.paintSlidingImages(tilt, surroundings.shearRate, true);
  if (!isFlat) paintAxes(painter, projection);
}
