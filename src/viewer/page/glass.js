import { themed } from "colours.js";
import { cornerOf } from "cuboid.js";
import { element } from "dom.js";
import { dashesOf, isOpaqueBall, obstacleColours } from "looks.js";
import { MeshSurface } from "mesh_surface.js";
import { clamp, extent } from "numbers.js";
import { cross, difference, dot, unit } from "projection.js";
import { fillDisk, fillPolygon, strokeCircle, strokeLine } from "shapes.js";

/** @typedef {import("projection.js").Projection} Projection */
/** @typedef {import("looks.js").Obstacle} Obstacle */
/** @typedef {{faces: Painter, lines: Painter, projection: Projection, colour: string, dashes: number[]}} Brush */

/**
 * Returns 49 places around a circle, beginning and ending on the side that `first` points to.
 * @param {number[]} centre @param {number} radius @param {number[]} first @param {number[]} second
 */
function ring(centre, radius, first, second) {
  return Array.from({ length: 49 }, (_, step) => {
    const angle = (step * Math.PI) / 24;
    return centre.map((part, axis) => part + radius * (first[axis] * Math.cos(angle) + second[axis] * Math.sin(angle)));
  });
}

/** @param {Brush} brush @param {Obstacle} sphere */
function paintSphere({ faces, lines, projection, colour, dashes }, { first, radius }) {
  const centre = projection.toStage(first);
  faces.globalAlpha = 0.15;
  fillDisk(faces, centre, radius * projection.scale, colour);
  strokeCircle(lines, centre, radius * projection.scale, colour, 1.5, dashes);
  strokeLine(lines, projection.allToStage(ring(first, radius, [1, 0, 0], [0, 1, 0])), colour, 0.7, dashes);
}

/** @param {Brush} brush @param {Obstacle} cylinder @param {Corners} reach A longer cylinder is cut off at this box. */
function paintCylinder({ faces, lines, projection, colour, dashes }, { first, second, radius, isContainer }, reach) {
  const axis = unit(difference(second, first));
  const along = (/** @type {number[]} */ place) => dot(difference(place, first), axis);
  const [least, most] = extent([0, 1, 2, 3, 4, 5, 6, 7].map((bits) => along(cornerOf(reach, bits))));
  const isEndOn = Math.abs(dot(axis, projection.toward)) > 1 - 1e-9;
  const sideways = isEndOn ? projection.right : unit(cross(axis, projection.toward));
  // On the stage, this points the same way as the axis, so the first half of each rim faces the second end.
  const onward = cross(axis, sideways).map((part) => (dot(axis, projection.toward) > 0 ? part : -part));
  const [start, end] = [0, along(second)].map((length) => {
    const centre = first.map((part, k) => part + clamp(length, least, most) * axis[k]);
    return projection.allToStage(ring(centre, radius, sideways, onward));
  });
  faces.globalAlpha = isContainer ? 0.15 : 0.55;
  fillPolygon(faces, [...end.slice(0, 25), ...start.slice(24)], colour);
  const sides = [0, 24].map((step) => [start[step], end[step]]);
  for (const line of [start, end, ...sides]) strokeLine(lines, line, colour, 1.5, dashes);
}

/** @param {Brush} brush @param {MeshSurface} surface */
function paintMesh({ faces, lines, projection, colour, dashes }, surface) {
  const points = projection.allToStage(surface.points);
  // Like glass, a face is darker the more obliquely it is seen. Adding the faces leaves no seams between them.
  faces.globalCompositeOperation = "lighter";
  for (const { indices, normal } of surface.faces) {
    faces.globalAlpha = 0.22 - 0.14 * Math.abs(dot(normal, projection.toward));
    fillPolygon(faces, indices.map((index) => points[index]), colour);
  }
  faces.globalCompositeOperation = "source-over";
  for (const { from, to } of surface.outline(projection.toward))
    strokeLine(lines, [points[from], points[to]], colour, 1.2, dashes);
}

/**
 * The containers, cylinders and meshes of a three-dimensional box, which must not hide the balls. Their faces go behind
 * the balls, and their outlines in front. Both are kept as images until the view or the obstacles change.
 */
export class Glass {
  constructor() {
    this.layers = [element("canvas"), element("canvas")];
    /** @type {Obstacle[]} */
    this.obstacles = [];
    this.paintedFor = "";
    /** @type {Map<MeshData, MeshSurface>} */
    this.surfaces = new Map();
  }

  /** @param {Obstacle[]} obstacles All that are in the box now. */
  choose(obstacles) {
    this.obstacles = obstacles.filter((obstacle) => obstacle.shape !== "plane" && !isOpaqueBall(obstacle));
    this.paintedFor = "";
  }

  /** @param {Painter} painter @param {Projection} projection @param {Corners} reach @param {() => void} paintBalls */
  paintAround(painter, projection, reach, paintBalls) {
    if (this.obstacles.length === 0) return paintBalls();
    const { width, height } = painter.canvas;
    const view = JSON.stringify([projection, width, height, themed("solid")]);
    if (view !== this.paintedFor) this.paintLayers(projection, reach, width, height);
    this.paintedFor = view;
    const [faces, lines] = this.layers;
    painter.drawImage(faces, 0, 0, width / devicePixelRatio, height / devicePixelRatio);
    paintBalls();
    painter.drawImage(lines, 0, 0, width / devicePixelRatio, height / devicePixelRatio);
  }

  /** @param {Projection} projection @param {Corners} reach @param {number} width @param {number} height */
  paintLayers(projection, reach, width, height) {
    const [faces, lines] = this.layers.map((layer) => {
      // Setting the size also clears the canvas.
      const painter = /** @type {Painter} */ (Object.assign(layer, { width, height }).getContext("2d"));
      painter.scale(devicePixelRatio, devicePixelRatio);
      return painter;
    });
    const colours = obstacleColours();
    for (const obstacle of this.obstacles) {
      const brush = { faces, lines, projection, colour: colours[obstacle.tint], dashes: dashesOf(obstacle) };
      const { shape, mesh } = obstacle;
      if (shape === "ball") paintSphere(brush, obstacle);
      if (shape === "cylinder") paintCylinder(brush, obstacle, reach);
      if (!mesh) continue;
      const surface = this.surfaces.get(mesh) ?? new MeshSurface(mesh);
      this.surfaces.set(mesh, surface);
      paintMesh(brush, surface);
    }
  }
}
