// Paints lines, polygons, disks and text on a canvas. Points are in CSS pixels.

/** @param {Painter} painter @param {Point[]} points */
export function trace(painter, points) {
  painter.beginPath();
  for (const { x, y } of points) painter.lineTo(x, y);
}

/**
 * @param {Painter} painter
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} width
 * @param {number[]} dashes
 */
export function strokeLine(painter, points, colour, width, dashes = []) {
  trace(painter, points);
  Object.assign(painter, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
  painter.setLineDash(dashes);
  painter.stroke();
}

/**
 * @param {Painter} painter
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 * @param {number} width
 * @param {number[]} dashes
 */
export function strokeCircle(painter, centre, radius, colour, width, dashes = []) {
  painter.beginPath();
  painter.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
  Object.assign(painter, { strokeStyle: colour, lineWidth: width });
  painter.setLineDash(dashes);
  painter.stroke();
}

/** @param {Painter} painter @param {Point[]} ends Tail and tip. @param {string} colour @param {number} width */
export function strokeArrow(painter, [tail, tip], colour, width) {
  const heading = Math.atan2(tip.y - tail.y, tip.x - tail.x);
  const barb = (/** @type {number} */ turn) => ({
    x: tip.x - 8 * Math.cos(heading + turn),
    y: tip.y - 8 * Math.sin(heading + turn),
  });
  strokeLine(painter, [tail, tip], colour, width);
  strokeLine(painter, [barb(-0.45), tip, barb(0.45)], colour, width);
}

/** @param {Painter} painter @param {Point[]} corners @param {string} colour */
export function fillPolygon(painter, corners, colour) {
  trace(painter, corners);
  painter.fillStyle = colour;
  painter.fill();
}

/** @param {Painter} painter @param {Point} centre @param {number} radius @param {string} colour */
export function fillDisk(painter, centre, radius, colour) {
  painter.beginPath();
  painter.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
  painter.fillStyle = colour;
  painter.fill();
}

/**
 * @param {Painter} painter
 * @param {string} text
 * @param {Point} at
 * @param {string} colour
 * @param {CanvasTextAlign} align
 */
export function writeText(painter, text, at, colour, align = "left") {
  Object.assign(painter, { font: "13px system-ui, sans-serif", fillStyle: colour, textAlign: align });
  painter.textBaseline = "middle";
  painter.fillText(text, at.x, at.y);
}
