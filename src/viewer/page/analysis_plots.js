// Plots the analyses of a run of particles, or of an ensemble.
import { categoryColour } from "colours.js";
import { element, picker } from "dom.js";
import { FieldMap } from "field_map.js";
import { Plot } from "plot.js";
import { curvesOf } from "plot_curves.js";

/**
 * @param {CurvePlot} analysis
 * @param {HTMLElement} parent
 * @param {string[]} points The labels of an ensemble's grid points, which keep their colours from plot to plot.
 */
function plotCurves({ title, keys, axisTitle, isLogX, isLogY, curves }, parent, points) {
  const plot = new Plot(parent);
  const choices = [...new Set(curves.map(({ choice }) => choice))];
  const show = () => {
    const chosen = curves.filter(({ choice }) => choice === choices[select.selectedIndex]);
    const drawn = curvesOf(chosen, isLogX, isLogY);
    drawn.forEach((curve, index) => {
      if (keys !== "") curve.colour = categoryColour(points.indexOf(curve.label));
      // A line would bridge the empty bins, which a logarithmic axis cannot show.
      if (isLogY && chosen[index].values.includes(0)) curve.style = "dots";
    });
    const x = { title: axisTitle.replace(/_/g, " "), isLog: isLogX, isTight: true };
    // A single curve has no key to name its point.
    remark.textContent = keys !== "" && chosen.length === 1 ? `${keys} = ${chosen[0].label}` : keys;
    plot.show(title, x, { title: "", isLog: isLogY }, drawn);
  };
  const remark = element("span", { className: "remark line", hidden: keys === "" });
  const select = Object.assign(picker("", choices, 0, show), { ariaLabel: `Quantity of ${title}` });
  if (choices.length > 1 || choices[0] !== "") plot.top.append(select);
  plot.top.append(remark);
  show();
  return plot;
}

/**
 * Returns a function that tells the plots the film's time.
 * @param {AnalysisPlot[]} analyses
 * @param {HTMLElement} parent
 * @param {boolean} hasFilm
 */
export function plotAnalyses(analyses, parent, hasFilm) {
  /** @type {{mark(time: number): void}[]} */
  const followers = [];
  const points = [...new Set(analyses.flatMap((one) => ("curves" in one ? one.curves.map(({ label }) => label) : [])))];
  for (const analysis of analyses) {
    if ("pictures" in analysis) {
      followers.push(new FieldMap(analysis, parent, hasFilm));
      continue;
    }
    const plot = plotCurves(analysis, parent, points);
    if (!hasFilm || analysis.axisTitle !== "time") continue;
    plot.offerSeeking();
    followers.push(plot);
  }
  return (/** @type {number} */ time) => followers.forEach((follower) => follower.mark(time));
}
