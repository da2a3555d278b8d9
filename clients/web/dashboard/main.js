const byId = (id) => document.getElementById(id);

// The page as a whole: the token, the daemon's totals, and which stream is open.
class Dashboard {
  #list = new StreamList();
  #view = null;
  #viewName = null;
  #earlierTotals = null;
  #overview = new Poller(2000, this.#guard(() => this.#update()));

  constructor() {
    addEventListener("hashchange", () => this.#openLinked());
    byId("login").onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem("token", byId("token").value.trim());
      byId("token").value = "";
      this.#overview.now();
    };
  }

  #guard(job) {
    return async (wanted) => {
      try {
        await job(wanted);
      } catch (error) {
        if (!wanted()) return;
        if (error instanceof Unauthorised) return this.#askForToken();
        fill(byId("problems"), element("p.notice.bad", `No answer from the daemon, so this page is out of date (${error.message}).`));
      }
    };
  }

  #showOnly(id) {
    for (const other of ["login", "welcome", "fleet"]) byId(other).hidden = other !== id;
  }

  #askForToken() {
    this.#overview.stop();
    this.#open(null);
    this.#showOnly("login");
    byId("wrong-token").hidden = !sessionStorage.getItem("token");
    byId("token").focus();
  }

  async #update() {
    const { daemon, streams } = await ask("overview");
    const lost = daemon.sources.filter(({ connected }) => !connected).map(({ endpoint }) => `${endpoint} is not connected`);
    const refused = streams.length ? [] : daemon.sources.filter(({ last_error }) => last_error).map(({ last_error }) => `A message was refused: ${last_error}`);
    fill(byId("problems"), daemon.problems.map((text) => element("p.notice.bad", text)), [...lost, ...refused].map((text) => element("p.notice.warn", text)));
    this.#summarise(daemon, streams);
    this.#showOnly(streams.length ? "fleet" : "welcome");
    if (!streams.length) {
      this.#open(null);
      return fill(byId("how-to-send"), Dashboard.#howToSend(daemon.ingest_endpoint));
    }
    this.#list.show(streams);
    this.#openLinked();
  }

  #summarise(daemon, streams) {
    const totals = { samples: Number(daemon.counters.samples), ms: performance.now() };
    const earlier = this.#earlierTotals;
    this.#earlierTotals = totals;
    const rate = earlier && totals.samples >= earlier.samples ? (1000 * (totals.samples - earlier.samples)) / (totals.ms - earlier.ms) : null;
    const firing = streams.filter(({ alarm }) => alarm === "firing").length;
    const facts = [counted(streams.length, "stream"), rate !== null && `${counted(Math.round(rate), "sample")} a second`, `version ${daemon.version}`];
    fill(byId("summary"), firing > 0 && [element("b.bad", `${counted(firing, "alarm")} firing`), " · "], facts.filter(Boolean).join(" · "));
  }

  #openLinked() {
    if (!byId("fleet").hidden) this.#open(new URLSearchParams(location.hash.slice(1)).get("stream") ?? this.#viewName ?? this.#list.first ?? null);
  }

  #open(name) {
    if (name === this.#viewName) return;
    this.#view?.destroy();
    this.#viewName = name;
    this.#view = name === null ? null : new StreamView(byId("stream"), name, (job) => this.#guard(job));
    this.#list.choose(name);
    document.title = name === null ? "Takens" : `${printable(name)} · Takens`;
  }

  static #howToSend(ingest) {
    if (!ingest) return element("p", "The ingest socket is off, so streams come only from the sources that the daemon subscribes to.");
    const endpoint = ingest.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${location.hostname}:`);
    const to = endpoint === "tcp://127.0.0.1:7570" ? "" : ` --to ${endpoint}`;
    return [
      ["Try it with a sine wave:", `seq 2000 | awk '{ print sin($1 / 8) }' | takens send - --stream sine${to}`],
      ["Send a recording:", `takens send tank.csv --stream tank${to}`],
      ["Send a live sensor, one reading a line:", `read-sensor | takens send - --stream tank${to}`],
    ].flatMap(([text, command]) => [element("p.muted", text), element("pre", command)]);
  }
}

new Dashboard();
