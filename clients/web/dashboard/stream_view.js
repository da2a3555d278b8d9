const MOST_HISTORY_STEPS = 16384;
const SPANS = [["Recent", 4], ["Longer", 24], ["All", Infinity]]; // In horizons.

// Everything about one stream, kept up to date until destroyed.
class StreamView {
  #name;
  #horizon = 32;
  #horizons = SPANS[0][1];
  #timeline = new Chart();
  #errors = new Chart();
  #attractor = new AttractorView();
  #parts = {
    heading: element("div.row"),
    notices: element("div.stack"),
    tiles: element("div.tiles"),
    errorCaption: caption(""),
    meters: element("section.card"),
    attractorCaption: caption(""),
    events: element("div.events"),
  };
  #body;
  #pollers;

  // `guard` wraps a request so that the page reports its failure.
  constructor(parent, name, guard) {
    this.#name = name;
    const parts = this.#parts;
    this.#body = element(
      "div.stack",
      parts.tiles,
      element("section.card.tall", element("div.row", element("h2", "History and forecast"), this.#spanButtons()), this.#timeline.node),
      element(
        "div.cards",
        card("Error by lead", this.#errors.node, parts.errorCaption),
        parts.meters,
        card("Attractor", this.#attractor.node, parts.attractorCaption),
      ),
      card("Events", parts.events),
    );
    this.#body.hidden = true;
    parent.replaceChildren(parts.heading, parts.notices, this.#body);
    this.#pollers = [
      new Poller(1000, guard((wanted) => this.#update(wanted))),
      new Poller(5000, guard((wanted) => this.#updateAttractor(wanted))),
    ];
  }

  destroy() {
    for (const poller of this.#pollers) poller.stop();
    for (const chart of [this.#timeline, this.#errors, this.#attractor]) chart.destroy();
  }

  #spanButtons() {
    const buttons = SPANS.map(([label]) => element("button", label));
    const mark = () => buttons.forEach((button, i) => button.setAttribute("aria-pressed", SPANS[i][1] === this.#horizons));
    buttons.forEach((button, i) => {
      button.onclick = () => {
        this.#horizons = SPANS[i][1];
        mark();
        this.#timeline.showRange();
        this.#pollers[0].now();
      };
    });
    mark();
    return element("div.row", buttons);
  }

  async #updateAttractor(wanted) {
    const attractor = await ask("attractor", { stream: this.#name });
    if (!attractor || !wanted()) return;
    this.#attractor.draw(attractor);
    fill(this.#parts.attractorCaption, attractorCaption(attractor));
  }

  async #update(wanted) {
    const steps = Math.min(this.#horizons * Math.max(this.#horizon, 32), MOST_HISTORY_STEPS);
    const answer = await ask("history", { stream: this.#name, steps });
    if (!wanted()) return;
    if (answer && answer.status.horizon_steps !== this.#horizon) {
      this.#horizon = answer.status.horizon_steps;
      return this.#update(wanted);
    }
    const state = answer && enumText(answer.status.state);
    const badge = state && element(`span.badge.${STATE_TONES[state]}`, state);
    fill(this.#parts.heading, element("h1", element("bdi", printable(this.#name))), badge);
    this.#body.hidden = !answer?.history.values.length;
    fill(this.#parts.notices, answer ? StreamView.#notices(answer.status) : element("p.notice.muted", "There is no stream of this name."));
    if (!this.#body.hidden) this.#show(answer);
  }

  #show({ status, skill, history, events }) {
    const { forecast, accuracy, alarms } = status;
    const timeline = new Timeline(history);
    const earlier = forecast ? EarlierForecasts.add(this.#name, forecast, timeline) : [];
    this.#timeline.draw(timeline.spec({ forecasts: forecast ? [forecast] : [], earlier, alarms, events, ahead: forecast?.values.length }));

    const scored = accuracy.error.length > 0;
    this.#errors.node.hidden = !scored;
    if (scored) this.#errors.draw(errorByLeadSpec(accuracy));
    fill(this.#parts.errorCaption, scored ? "The mean absolute error of recent forecasts." : "No outcomes yet.");
    fill(this.#parts.meters, coverageAndWeights(accuracy));
    fill(this.#parts.events, eventTable(events, (event) => timeText(event.time_ns / 1e6)));

    const tile = (label, value) => element("div.card", element("span.muted", label), element("strong", value));
    fill(
      this.#parts.tiles,
      tile("Latest reading", status.last_value === undefined ? "–" : brief(status.last_value, 10 * (accuracy.error[0] ?? 0))),
      tile("Horizon", stepsText(status.horizon_steps, history.step_ms)),
      tile("Skilful for", stepsText(accuracy.skilful_steps, history.step_ms)),
      tile("Skill over the horizon", skillText(skill)),
      tile("History", counted(status.history_steps, "step")),
    );
  }

  static #notices({ alarms, anomaly, changing, reason, notice, step_ns }) {
    const alarmNotice = ({ side, limit, state, probability, likely_step }) => {
      const name = `Alarm ${enumText(side)} ${limit}`;
      if (state === "STATE_UNKNOWN") return element("p.notice.warn", `${name} cannot be judged until the stream is ready.`);
      const when = likely_step > 0 ? `, in about ${stepsText(likely_step, step_ns / 1e6)}` : "";
      const odds = likely_step === 0 ? "the readings are past the limit" : `a crossing is ${percent(probability)} likely${when}`;
      return element(`p.notice.${ALARM_TONES[enumText(state)]}`, `${name} is ${enumText(state)}: ${odds}.`);
    };
    const remarks = [anomaly && "readings depart from the forecast", changing && "the dynamics have changed", reason, notice];
    return [
      ...alarms.map(alarmNotice),
      ...remarks.filter(Boolean).map((remark) => element("p.notice.warn", `${remark[0].toUpperCase()}${remark.slice(1)}.`)),
    ];
  }
}
