// The daemon keeps no old forecasts, so the page keeps some of those that it has seen, end to end.
class EarlierForecasts {
  static #byStream = new Map();

  static add(name, forecast, timeline) {
    // The step follows the sensor's clock, so it varies a little from one forecast to the next.
    const sameGrid = (old) => old.step_ns === forecast.step_ns || Math.abs(old.step_ns / forecast.step_ns - 1) < 0.05;
    const kept = (this.#byStream.get(name) ?? []).filter(
      (old) => sameGrid(old) && Number(old.origin) <= Number(forecast.origin),
    );
    const last = kept.at(-1);
    if (!last || timeline.originOf(forecast) > timeline.originOf(last) + last.values.length) kept.push({ ...forecast, intervals: [] });
    this.#byStream.set(name, kept.slice(-200));
    return kept;
  }
}
