// Its own legend sets inline styles, which the dashboard's content security policy forbids.
Dygraph.PLUGINS = Dygraph.PLUGINS.filter((plugin) => plugin !== Dygraph.Plugins.Legend);

// A line chart with a legend that reads out the values under the pointer. Drag to zoom, shift-drag to pan,
// and double-click to go back.
class Chart {
  #plot = element("div.plot");
  #legend = element("div.legend");
  #stopWatching = watchLooks(this.#plot, () => this.#render());
  #graph = null;
  #spec = null;
  node = element("div", this.#legend, this.#plot);

  // x: ascending numbers, which are Unix milliseconds if `time` is set.
  // series: {label, colour, y, dashed, points, width}, or {label, colour, lower, upper} for a band. null is a gap.
  // include: values that the y axis must reach.  underlay(context, area, graph): draws beneath the series.
  // options: more for dygraphs.
  draw(spec) {
    this.#spec = spec;
    this.#render();
  }

  showRange(low, high) {
    this.#graph?.updateOptions({ dateWindow: low === undefined ? null : [low, high], valueRange: null });
  }

  destroy() {
    this.#stopWatching();
    this.#graph?.destroy();
  }

  #render() {
    if (!this.#spec || !this.#plot.clientWidth) return;
    const { x, series, time, utc, xTitle, log, underlay, options, include = [] } = this.#spec;
    // A series that is never drawn stretches the axis, and follows a zoom as a fixed range would not.
    const reach = { lower: x.map(() => Math.min(...include)), upper: x.map(() => Math.max(...include)), colour: "line" };
    const all = include.length ? [...series, reach] : series;
    const bars = all.some((one) => one.lower);
    const cell = (one, i) => {
      const y = (one.y ?? one.lower)[i] ?? null;
      return bars ? [y, y, one.upper?.[i] ?? y] : y;
    };
    const settings = {
      file: x.map((at, i) => [at, ...all.map((one) => cell(one, i))]),
      labels: ["x", ...all.map((_, i) => `y${i}`)],
      series: Object.fromEntries(all.map((one, i) => [`y${i}`, Chart.#looks(one, one === reach)])),
      customBars: bars,
      logscale: Boolean(log),
      labelsUTC: Boolean(utc),
      xlabel: xTitle,
      xLabelHeight: 16,
      xRangePad: 4,
      yRangePad: 8,
      rightGap: 14,
      gridLineColor: colourOf("line"),
      gridLineWidth: 1,
      axisLineColor: colourOf("line"),
      axes: { x: Chart.#xAxis(time), y: Chart.#yAxis(log) },
      highlightCallback: (_event, _x, _points, row) => this.#showLegend(row),
      unhighlightCallback: () => this.#showLegend(),
      underlayCallback: underlay ?? null,
      ...options,
    };
    if (this.#graph) {
      this.#graph.resize();
      delete settings.dateWindow; // The range is now the viewer's.
      this.#graph.updateOptions(settings);
    } else {
      this.#graph = new Dygraph(this.#plot, settings.file, settings);
    }
    this.#showLegend();
  }

  static #looks(one, unseen) {
    return {
      color: colourOf(one.colour),
      strokeWidth: one.lower ? 0 : (one.width ?? 1.6),
      strokePattern: one.dashed ? [5, 3] : null,
      fillAlpha: one.lower && !unseen ? 0.15 : 0,
      drawPoints: Boolean(one.points),
      pointSize: one.lower ? 0 : one.points ? 3 : 1.2,
      highlightCircleSize: one.lower ? 0 : 3,
    };
  }

  static #xAxis(time) {
    const wholeTicks = (...axis) => Dygraph.numericTicks(...axis).filter((tick) => Number.isInteger(tick.v));
    return {
      drawGrid: false,
      pixelsPerLabel: time ? 90 : 55,
      axisLabelWidth: 80,
      ticker: time ? Dygraph.dateTicker : (low, high, pixels, option, graph) =>
        wholeTicks(low, high, pixels, (name) => name !== "logscale" && option(name), graph),
      axisLabelFormatter: time ? Dygraph.dateAxisLabelFormatter : grouped,
    };
  }

  static #yAxis(log) {
    const label = (value, graph) => brief(value, log ? 0 : graph.yAxisRange()[1] - graph.yAxisRange()[0]);
    return {
      axisLabelWidth: 52,
      pixelsPerLabel: 26,
      axisLabelFormatter: (value, _unit, _options, graph) => label(value, graph),
      ticker: log ? Chart.#powersOfTen : Dygraph.numericTicks,
    };
  }

  static #powersOfTen(low, high) {
    const first = Math.floor(Math.log10(low));
    const decades = Math.ceil(Math.log10(high)) - first;
    const ticks = [];
    for (let power = first; power <= first + decades; power += Math.ceil(decades / 10) || 1) {
      for (const digit of decades > 2 ? [1] : [1, 2, 5]) ticks.push(digit * 10 ** power);
    }
    return ticks.map((v) => ({ v, label: brief(v) }));
  }

  #showLegend(row) {
    const { x, series, time, utc, log } = this.#spec;
    const [low, high] = this.#graph.yAxisRange();
    const entry = (one) => {
      const values = (one.y ? [one.y] : [one.lower, one.upper]).map((y) => y[row]).filter(Number.isFinite);
      const key = element(one.lower ? "i.band" : one.dashed ? "i.dashed" : "i");
      const reading = values.map((value) => brief(value, log ? 0 : high - low)).join(" to ");
      return element("span", styled(key, { color: `var(--${one.colour})` }), one.label, reading && element("b", reading));
    };
    const where = row in x && element("b", `at ${time ? timeText(x[row], utc) : grouped(x[row])}`);
    fill(this.#legend, series.map(entry), where);
  }
}

function chartOf(spec) {
  const chart = new Chart();
  chart.draw(spec);
  return chart.node;
}

const countFrom = (first, count) => Array.from({ length: count }, (_, i) => first + i);
