// Paints planes, and all the obstacles of a two-dimensional box.
import { edgesOf, faceOf, periodicShifts } from "cuboid.js";
import { dashesOf, isOpaqueBall, obstacleColours } from "looks.js";
import { dot } from "projection.js";
import { fillDisk, fillPolygon, strokeCircle, strokeLine, trace } from "shapes.js";

/** @typedef {import("projection.js").Projection} Projection */
/** @typedef {import("looks.js").Obstacle} Obstacle */

/**
 * Sorts the corners of a convex polygon by their angle around its middle.
 * @param {Point[]} corners
 */
function convexOrder(corners) {
  const [x, y] = corners.reduce(([sumX, sumY], corner) => [sumX + corner.x, sumY + corner.y], [0, 0]);
  const angle = (/** @type {Point} */ at) => Math.atan2(at.y - y / corners.length, at.x - x / corners.length);
  return corners.sort((first, second) => angle(first) - angle(second));
}

/**
 * Returns the corners of the polygon in which a plane cuts the box. With `withBack`, the polygon also takes in the
 * corners of the box that lie behind the plane.
 * @param {Corners} walls @param {number} dimensions @param {Obstacle} plane @param {boolean} withBack
 */
function cutOf(walls, dimensions, plane, withBack) {
  const height = (/** @type {number[]} */ place) => dot(plane.second, place) - dot(plane.second, plane.first);
  return edgesOf(walls, dimensions).flatMap(({ from, to }) => {
    const behind = withBack ? [from, to].filter((corner) => height(corner) <= 0) : [];
    if (height(from) > 0 === height(to) > 0) return behind;
    const share = height(from) / (height(from) - height(to));
    return [...behind, from.map((start, axis) => start + share * (to[axis] - start))];
  });
}

/** Paints on one picture, between the walls where they are in its frame. */
export class FlatObstacles {
  /** @param {Painter} painter @param {Projection} projection @param {ParticleData} data @param {Corners} walls */
  constructor(painter, projection, data, walls) {
    this.painter = painter;
    this.projection = projection;
    this.data = data;
    this.walls = walls;
  }

  /** @param {Obstacle[]} obstacles */
  paint(obstacles) {
    const colours = obstacleColours();
    for (const obstacle of obstacles) {
      if (obstacle.shape === "plane") this.paintPlane(obstacle, colours[obstacle.tint]);
      else if (this.data.dimensions === 2) this.paintBallOrSegment(obstacle, colours[obstacle.tint]);
    }
  }

  /** @param {Obstacle} plane @param {string} colour */
  paintPlane(plane, colour) {
    const { painter, data, walls } = this;
    const polygon = (/** @type {boolean} */ withBack) =>
      convexOrder(this.projection.allToStage(cutOf(walls, data.dimensions, plane, withBack)));
    painter.globalAlpha = plane.isSelective ? 0.15 : 0.45;
    fillPolygon(painter, polygon(data.dimensions === 2), colour);
    painter.globalAlpha = 1;
    if (!plane.isSelective) return;
    const cut = polygon(false);
    strokeLine(painter, cut.length > 2 ? [...cut, cut[0]] : cut, colour, 1.5, dashesOf(plane));
  }

  /** @param {Obstacle} obstacle @param {string} colour */
  paintBallOrSegment(obstacle, colour) {
    const { painter, projection } = this;
    const { shape, first, radius } = obstacle;
    const second = shape === "ball" ? first : obstacle.second;
    const low = first.map((value, axis) => Math.min(value, second[axis]) - radius);
    const high = first.map((value, axis) => Math.max(value, second[axis]) + radius);
    const images = periodicShifts(this.data, low, high).map(([x, y]) =>
      [first, second].map((end) => projection.toStage([end[0] + x, end[1] + y, 0])),
    );
    const pixels = Math.max(radius * projection.scale, 1);
    if (obstacle.isContainer && !obstacle.isSelective) this.shadeOutside(images, pixels, colour);
    for (const ends of images) {
      if (isOpaqueBall(obstacle)) fillDisk(painter, ends[0], pixels, colour);
      else if (shape === "ball") strokeCircle(painter, ends[0], pixels, colour, 2, dashesOf(obstacle));
      else strokeLine(painter, ends, colour, obstacle.tint === "solid" ? 1.5 : 3, dashesOf(obstacle));
    }
  }

  /**
   * Shades the part of the box that lies outside a round container.
   * @param {Point[][]} images Each begins with a centre. @param {number} radius @param {string} colour
   */
  shadeOutside(images, radius, colour) {
    const { painter } = this;
    trace(painter, this.projection.allToStage(faceOf(this.walls, 4)));
    for (const [{ x, y }] of images) {
      painter.moveTo(x + radius, y);
      painter.arc(x, y, radius, 0, 2 * Math.PI);
    }
    Object.assign(painter, { fillStyle: colour, globalAlpha: 0.3 });
    painter.fill("evenodd");
    painter.globalAlpha = 1;
  }
}
