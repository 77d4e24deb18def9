import { button, byId, download, element, labelled, onKey } from "dom.js";
import { parsePacked } from "numbers.js";
import { Sliders } from "sliders.js";
import { Transport } from "transport.js";

/** @param {string} method @param {string} path @param {Record<string, string>} query @returns {Promise<LiveReply>} */
async function askServer(method, path, query = {}) {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  const response = await fetch(`${path}?${new URLSearchParams({ ...query, token })}`, { method });
  return parsePacked(await response.text());
}

/**
 * Plays a model that `carom live` runs, by asking the server for one step for each picture. It sends one request at a
 * time, so that the user's changes reach the server in the order in which they were made.
 */
export class LivePlayer {
  /** @param {ParticleData | HybridData} data @param {Film} film @param {HTMLElement} row */
  constructor(data, film, row) {
    this.film = film;
    this.transport = new Transport(row);
    /**
     * The requests that wait to be sent, by slider or path. A later change of a slider replaces an earlier one.
     * @type {Map<string, () => Promise<LiveReply>>}
     */
    this.waiting = new Map();
    this.sliders = new Sliders((name, value) => {
      this.waiting.set(name, () => askServer("POST", "/set", { name, value: `${value}` }));
    });
    addEventListener("show-order", (event) => {
      const value = /** @type {CustomEvent<boolean>} */ (event).detail ? "1" : "0";
      this.waiting.set("show_order", () => askServer("POST", "/set", { name: "show_order", value }));
    });
    this.isStale = true;
    this.plotsDue = 0;

    const restart = () => this.restart();
    this.transport.button.after(button("restart", "Restart", "Start again with these settings", restart));
    onKey(["r"], restart);
    // A bouncing ball soon comes to rest, and then no slider has a visible effect; so those models repeat by default.
    this.end = data.summary.t_end ?? Infinity;
    this.repeats = element("input", {
      id: "repeat",
      type: "checkbox",
      checked: ["bouncing_ball", "stairs"].includes(data.model),
    });
    if (data.kind === "hybrid" && this.end > 0) row.append(labelled(`Repeat at t = ${this.end}`, this.repeats));

    const save = async () => {
      const reply = await askServer("GET", "/scenario");
      if (reply.toml) download(new Blob([reply.toml], { type: "application/toml" }), `${data.title}-live.toml`);
      return reply;
    };
    const title = "Save these settings as a file for carom run";
    byId("actions").prepend(button("save-scenario", "Save scenario", title, () => this.waiting.set("/scenario", save)));
  }

  restart() {
    this.waiting.set("/restart", () => askServer("POST", "/restart"));
  }

  async run() {
    try {
      for (;;) {
        const nextPicture = new Promise(requestAnimationFrame);
        await this.sendChanges();
        if (this.transport.isPlaying || this.isStale) await this.step();
        await nextPicture;
      }
    } catch (error) {
      if (!(error instanceof TypeError || error instanceof SyntaxError)) throw error;
      this.transport.play(false);
      this.sliders.say("carom live has stopped. Start it again, and open the address that it prints.");
    }
  }

  async sendChanges() {
    const changes = [...this.waiting.values()];
    this.waiting.clear();
    const reasons = [];
    for (const send of changes) {
      const { refusal, failure } = await send();
      reasons.push(refusal ?? failure ?? "");
    }
    if (changes.length === 0) return;
    this.sliders.say(reasons.join(" ").trim());
    this.isStale = true;
  }

  async step() {
    const { film, sliders, transport } = this;
    const state = await askServer("POST", "/step", { speed: `${transport.speed}` });
    const wasStale = this.isStale;
    this.isStale = false;
    if (state.refusal ?? state.failure) sliders.say(state.refusal ?? state.failure ?? "");
    if (!state.sliders) return transport.play(false);

    sliders.show(state.sliders.filter(({ name }) => !this.waiting.has(name)));
    film.append(state);
    const times = film.times();
    film.show(times.length - 1);
    if (this.repeats.checked && this.end > 0 && times[times.length - 1] >= this.end) this.restart();
    // Plots are slow to draw. Waiting 12 times as long as they took leaves most of the time to the moving picture.
    const now = performance.now();
    if (now < this.plotsDue && !(wasStale && !transport.isPlaying)) return;
    film.refreshPlots();
    this.plotsDue = now + Math.max(150, 12 * (performance.now() - now));
  }
}
