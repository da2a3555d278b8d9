// The page of `takens analyze` and of the textbook experiment.

function attractorCard(attractor) {
  const view = new AttractorView();
  view.draw(attractor);
  return card("Attractor", view.node, caption(attractorCaption(attractor)));
}

function singularValuesCard({ singular_values, dominant }) {
  if (!singular_values.length) return null;
  const shares = singular_values.map((share) => Math.max(share, 1e-8));
  const series = [
    { label: "Dominant", colour: "forecast", y: shares.slice(0, dominant), points: true },
    { label: "The rest", colour: "naive", y: shares.map((share, i) => (i < dominant ? null : share)), points: true },
  ];
  const chart = chartOf({ x: countFrom(1, shares.length), series, log: true, xTitle: "Rank" });
  return card("Singular values", chart, caption("Of the delay matrix, as shares of the first. Noise makes them level."));
}

function delayCard({ lags, bits }, delay) {
  const underlay = (...chart) => new Marks(...chart).upright(delay, "muted", `delay ${delay}`);
  const series = [{ label: "Bits", colour: "forecast", y: bits }];
  const chart = chartOf({ x: lags, series, underlay, xTitle: "Lag in steps", options: { includeZero: true } });
  return card("Mutual information", chart, caption("What a reading tells of a later one. Its first minimum is a good delay."));
}

function dimensionCard(shares) {
  if (!shares.length) return null;
  const series = [{ label: "Per cent", colour: "forecast", y: shares.map((share) => 100 * share), points: true }];
  const chart = chartOf({ x: countFrom(1, shares.length), series, xTitle: "Dimension", options: { includeZero: true } });
  return card("False neighbours", chart, caption("They vanish once the dimension is enough, and never do in noise."));
}

function divergenceCard({ steps, log_distances, line }) {
  if (!steps.length) return null;
  const x = line ? steps.filter((step) => step <= 1.8 * line.last_step) : steps;
  const series = [{ label: "Distance", colour: "forecast", y: log_distances.map(Math.exp) }];
  const fitted = (step) => (step >= line.first_step && step <= line.last_step ? Math.exp(line.intercept + line.exponent * step) : null);
  if (line) series.push({ label: "Fit", colour: "earlier", y: x.map(fitted), dashed: true, width: 2 });
  const chart = chartOf({ x, series, log: true, xTitle: "Steps later" });
  return card("Divergence of neighbours", chart, caption("In standard deviations. A straight rise is chaos, and its slope is the Lyapunov exponent."));
}

function trialCards(runs, timeline) {
  const { values } = timeline.history;
  const truth = values.slice(runs.origin);
  const axis = { x: countFrom(timeline.firstStep + runs.origin, truth.length).map((step) => timeline.xOf(step)), time: timeline.timed, utc: true };
  const models = [["Ridge", "earlier", runs.ridge], ["MLP", "forecast", runs.mlp]].filter(([, , trial]) => trial);
  if (!models.length) return [card("Free runs", caption("The series is too broken to fit a model to."))];

  // A run that blows up leaves the chart rather than flatten the truth.
  const readings = truth.filter(Number.isFinite);
  const [low, high] = [Math.min(...readings), Math.max(...readings)];
  const inSight = (run) => run.map((value) => (Math.abs(value - (low + high) / 2) <= 2 * (high - low) ? value : null));
  const against = (looks, ...series) => chartOf({ ...axis, series: [{ label: "Truth", y: truth, ...looks }, ...series] });
  const freeRun = ([label, colour, trial]) =>
    card(
      `${label} running free`,
      against({ colour: "naive" }, { label, colour, y: inSight(trial.free_run) }),
      caption(`Fitted once to the ${counted(runs.training_steps, "step")} before these, and then fed its own output. ` +
        `It stays within 0.4 standard deviations of the truth for ${stepsText(trial.valid_steps, timeline.history.step_ms)}.`),
    );
  const errors = models.map(([label, , trial]) => `${label} ${trial.one_step_error === null ? "unknown" : brief(trial.one_step_error)}`);
  const oneStep = card(
    "One-step fits",
    against({ colour: "faint", width: 6 }, ...models.map(([label, colour, trial], i) => ({ label, colour, y: trial.one_step, dashed: i > 0 }))),
    caption(`Each value is predicted from the true ones before it. Root mean square error: ${errors.join(", ")}.`),
  );
  const loss = runs.mlp_loss.length > 0 && card(
    "Training loss",
    chartOf({ x: countFrom(1, runs.mlp_loss.length), series: [{ label: "MLP", colour: "forecast", y: runs.mlp_loss }], log: true, xTitle: "Epoch" }),
    caption("The mean squared error on standardised values."),
  );
  return [...models.map(freeRun), element("div.cards", oneStep, loss)];
}

function analysisSections({ history, analysis, attractor, runs, status }) {
  const timeline = new Timeline(history);
  const errors = status?.accuracy.error.length > 0 &&
    card("Error by lead", chartOf(errorByLeadSpec(status.accuracy)), caption("The mean absolute error of the daemon's latest forecasts."));
  return [
    card("The series", chartOf(timeline.spec({ utc: true })), zoomCaption(timeline)),
    element("div.cards.tall", singularValuesCard(attractor), attractorCard(attractor)),
    ...trialCards(runs, timeline),
    element("div.cards", delayCard(analysis.mutual_information, analysis.delay), dimensionCard(analysis.false_neighbours)),
    element("div.cards", divergenceCard(analysis.divergence), errors),
  ];
}

function zoomCaption(timeline, more = "") {
  return caption(`${more}Drag to zoom, and double-click to go back.${timeline.timed ? " Times are UTC." : ""}`);
}
