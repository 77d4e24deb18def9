import { columnOf, indexAt, valuesOf } from "./numbers.js";

/** The colours of the kinds of event come after those of the curves. */
export const firstEventColour = 2;

/** A hybrid model's outputs over time, and its events. */
export class Course {
  /** @param {HybridData} data */
  constructor(data) {
    this.data = data;
  }

  /** @param {string} name */
  values(name) {
    return valuesOf(this.data.course, name);
  }

  get times() {
    return this.values("time");
  }

  get eventKinds() {
    return columnOf(this.data.events, "kind")?.labels ?? [];
  }

  /** Those within the course. */
  get events() {
    const kinds = valuesOf(this.data.events, "kind");
    const events = Array.from(valuesOf(this.data.events, "time"), (time, row) => ({ time, kind: kinds[row] }));
    return events.filter(({ time }) => time >= this.times[0]);
  }

  /**
   * An output just before an event. It is continued from the two frames before, since a line to the next frame would
   * cut the corner. Where another event lies among those, that line is the better guess.
   * @param {string} name
   * @param {number} time
   */
  before(name, time) {
    const [{ times }, values] = [this, this.values(name)];
    const row = indexAt(times, time);
    if (name === "time") return time;
    if (row === 0 || times[row] === time) return values[row];
    const eventTimes = valuesOf(this.data.events, "time");
    const previous = eventTimes[indexAt(eventTimes, time) - 1] ?? -Infinity;
    const other = previous < times[row - 1] ? row - 1 : Math.min(row + 1, times.length - 1);
    const slope = other === row ? 0 : (values[other] - values[row]) / (times[other] - times[row]);
    return values[row] + slope * (time - times[row]);
  }

  /** @param {number} frame */
  modeAt(frame) {
    const column = columnOf(this.data.course, "mode");
    return column?.labels[column.values[frame]];
  }
}
