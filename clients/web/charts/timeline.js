// A stream's steps along an x axis: by time where it has times that a browser can tell apart, else by number.
// Step n is the nth slot of the grid, so a forecast from origin n starts at step n + 1.
class Timeline {
  constructor(history) {
    this.history = history;
    this.timed = history.last_time_ms !== null && history.step_ms >= 1;
    this.firstStep = history.last_step - history.values.length + 1;
  }

  xOf(step) {
    const { last_step, last_time_ms, step_ms, times_ms } = this.history;
    if (!this.timed) return step;
    return times_ms[step - this.firstStep] ?? last_time_ms + (step - last_step) * step_ms;
  }

  // By its time if it can, since a backfill renumbers the steps.
  originOf({ origin, start_time_ns }) {
    const { last_step, last_time_ms, step_ms } = this.history;
    return this.timed && start_time_ns ? last_step - 1 + Math.round((start_time_ns / 1e6 - last_time_ms) / step_ms) : Number(origin);
  }

  // A spec for Chart. `forecasts` are drawn with their bands and `earlier` ones without; neither may overlap.
  spec({ forecasts = [], earlier = [], alarms = [], events = [], ahead = 0, utc = false }) {
    const { values, last_step } = this.history;
    const x = countFrom(this.firstStep, values.length + ahead).map((step) => this.xOf(step));
    const along = (runs, pick, length = x.length) => {
      const y = new Array(length).fill(null);
      for (const run of runs) {
        const first = this.originOf(run) + 1 - this.firstStep;
        pick(run).forEach((value, i) => first + i in y && (y[first + i] = value));
      }
      return y;
    };
    const series = (forecasts[0]?.intervals ?? []).map(({ level }, i) => ({
      label: `${brief(100 * level)}% band`,
      colour: "forecast",
      lower: along(forecasts, (forecast) => forecast.intervals[i].lower),
      upper: along(forecasts, (forecast) => forecast.intervals[i].upper),
    }));
    const lines = [{ label: "Readings", colour: "reading", y: values, width: values.length > 2000 && !forecasts.length ? 1 : 1.3 }];
    if (forecasts.length) lines.push({ label: "Forecast", colour: "forecast", y: along(forecasts, (f) => f.values), width: 2 });
    if (earlier.length) lines.push({ label: "Earlier forecasts", colour: "earlier", y: along(earlier, (f) => f.values, values.length) });

    const underlay = (context, area, graph) => {
      const marks = new Marks(context, area, graph);
      if (ahead) marks.upright(this.xOf(last_step), "muted", "now", true);
      for (const event of events.filter(({ ended }) => !ended)) {
        marks.flag(this.timed ? event.time_ns / 1e6 : Number(event.origin), eventTone(event));
      }
      for (const alarm of alarms) marks.level(alarm.limit, "bad", `limit ${alarm.limit}`);
    };
    const include = alarms.map(({ limit }) => limit).filter((limit) => this.#isNear(limit));
    return { x, series: [...lines, ...series], time: this.timed, utc, xTitle: this.timed ? undefined : "Step", include, underlay };
  }

  // A far limit would flatten the readings.
  #isNear(limit) {
    const readings = this.history.values.filter(Number.isFinite);
    const low = readings.reduce((a, b) => Math.min(a, b), Infinity);
    const high = readings.reduce((a, b) => Math.max(a, b), -Infinity);
    return Math.max(limit - high, low - limit) <= 3 * (high - low);
  }
}

const eventTone = (event) => (event.kind === "KIND_THRESHOLD" ? "bad" : "warn");
