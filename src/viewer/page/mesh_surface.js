import { cross, difference, dot, unit } from "projection.js";

/** Two triangles make a crease if they bend by more than 35 degrees at the edge that they share. */
const creaseCosine = Math.cos((35 * Math.PI) / 180);

/**
 * A mesh that is prepared for drawing as glass: shaded faces, and the few edges that tell its shape. Nothing depends on
 * the order of a triangle's corners, which many STL files do not keep to.
 */
export class MeshSurface {
  /** @param {MeshData} mesh */
  constructor({ points, corners }) {
    this.points = Array.from({ length: points.length / 3 }, (_, k) => [...points.subarray(3 * k, 3 * k + 3)]);
    this.faces = Array.from({ length: corners.length / 3 }, (_, k) => {
      const indices = [...corners.subarray(3 * k, 3 * k + 3)];
      const [a, b, c] = indices.map((index) => this.points[index]);
      return { indices, normal: unit(cross(difference(b, a), difference(c, a))) };
    });
    /**
     * Each edge has a normal for each of its faces, turned as if the face ran along the edge from `from` to `to`.
     * @type {Map<number, {from: number, to: number, normals: number[][]}>}
     */
    const edges = new Map();
    for (const { indices, normal } of this.faces) {
      indices.forEach((start, corner) => {
        const end = indices[(corner + 1) % 3];
        const [from, to] = start < end ? [start, end] : [end, start];
        const key = from * this.points.length + to;
        const edge = edges.get(key) ?? { from, to, normals: [] };
        edge.normals.push(start < end ? normal : normal.map((part) => -part));
        edges.set(key, edge);
      });
    }
    this.edges = [...edges.values()];
  }

  /**
   * The rims, the creases, and the edges at which the surface turns out of sight.
   * @param {number[]} toward The direction to the viewer.
   */
  outline(toward) {
    return this.edges.filter(({ normals }) => {
      if (normals.length !== 2) return true;
      const [first, second] = normals;
      return -dot(first, second) < creaseCosine || dot(first, toward) * dot(second, toward) > 0;
    });
  }
}
