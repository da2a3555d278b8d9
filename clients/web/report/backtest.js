// The page of `takens backtest`.

function backtestSections({ history, status, scores, forecasts, events, attractor }) {
  const timeline = new Timeline(history);
  const marks = { alarms: status.alarms, events, utc: true };
  const width = timeline.xOf(8 * Math.max(status.horizon_steps, 16)) - timeline.xOf(0);
  const [start, end] = [timeline.xOf(timeline.firstStep), timeline.xOf(history.last_step)];

  const closeUp = new Chart();
  closeUp.draw({ ...timeline.spec({ ...marks, forecasts }), options: { dateWindow: [Math.max(end - width, start), end] } });
  const clickCallback = (_event, x) => closeUp.showRange(x - width / 2, x + width / 2);
  const whole = chartOf({ ...timeline.spec(marks), options: { clickCallback } });

  const when = (event) => (history.last_time_ms === null ? `step ${grouped(event.origin)}` : timeText(event.time_ns / 1e6, true));
  const errors = scores.error.length ? chartOf(errorByLeadSpec(scores)) : caption("No outcomes.");
  return [
    card("The series", whole, zoomCaption(timeline, "Click to see the forecasts there. Triangles mark events. ")),
    element("section.card.tall", element("h2", "Forecasts against what came"), closeUp.node,
      caption("Each forecast saw only what came before its start. Shift-drag to pan.")),
    element(
      "div.cards",
      card("Error by lead", errors, caption("The mean absolute error over the backtest.")),
      element("section.card", coverageAndWeights({ ...status.accuracy, coverage: scores.coverage })),
      attractorCard(attractor),
    ),
    card("Events", element("div.events", eventTable(events, when))),
  ];
}
