// Parts that the dashboard and the reports share. `accuracy` and `events` are as in the protocol.

function errorByLeadSpec({ error, naive_error, skilful_steps }) {
  const points = error.length < 4;
  const ends = skilful_steps > 0 && skilful_steps < error.length;
  return {
    x: countFrom(1, error.length),
    xTitle: "Steps ahead",
    series: [
      { label: "Takens", colour: "forecast", y: error, width: 2, points },
      { label: "Best naive", colour: "naive", y: naive_error, dashed: true, points },
    ],
    options: { includeZero: true },
    underlay: (...chart) => ends && new Marks(...chart).upright(skilful_steps, "muted", "skill ends"),
  };
}

// rows: {label, share, target}.
function meters(rows) {
  if (!rows.length) return caption("No outcomes yet.");
  const meter = ({ share, target }) =>
    element("div.meter", styled(element("div"), { width: percent(share) }), target && styled(element("i"), { left: percent(target) }));
  return element("div.meters", rows.flatMap((row) => [element("span", row.label), meter(row), element("span", percent(row.share))]));
}

function coverageAndWeights({ coverage, levels, models }) {
  return [
    element("h2", "Outcomes inside the bands"),
    meters(coverage.map((share, i) => ({ label: `${brief(100 * levels[i])}% band`, share, target: levels[i] }))),
    element("h2", "Models' weights"),
    meters(models.filter(({ weight }) => weight >= 0.005).map(({ name, weight }) => ({ label: name, share: weight }))),
  ];
}

// Newest first. `when` words an event's moment.
function eventTable(events, when) {
  if (!events.length) return caption("None.");
  const row = (event) => {
    const kind = enumText(event.kind).replace("threshold", "alarm") + (event.ended ? " ended" : "");
    return element("tr", element("th", when(event)), element(`th.${event.ended ? "muted" : eventTone(event)}`, kind), element("td", event.detail));
  };
  return element("table", events.map(row).reverse());
}
