#include "config/forecast_settings.h"

#include <algorithm>

#include "config/holidays_file.h"
#include "config/words.h"
#include "text/ascii.h"

namespace takens {

Extent ToExtent(const std::string& word) {
  if (ParseNumber(word)) return {.steps = ToInteger<int64_t>(word)};
  return {.duration_ns = ToDurationNs(word)};
}

namespace {

void SetHorizons(StreamSettings& settings, std::string_view list) {
  const auto next = [&] { return std::string(Trim(ConsumeWhile(list, [](char c) { return c != ','; }))); };
  settings.horizon = ToExtent(next());
  settings.further_horizons.clear();
  while (Consume(list, ",")) {
    std::string label = next();
    const Extent extent = ToExtent(label);
    std::erase(label, ' ');
    settings.further_horizons.push_back({std::move(label), extent});
  }
}

Method ToMethod(const std::string& word) { return ToChoice<Method>(word, {"auto", "ridge", "mlp"}); }

Aggregate ToAggregate(const std::string& word) {
  return ToChoice<Aggregate>(word, {"mean", "rms", "min", "max", "last"});
}

std::vector<double> ToLevels(const Words& words) {
  std::vector<double> levels = ToList(words, ToNumber);
  std::ranges::sort(levels);
  return levels;
}

Words ReadHolidays(const Words& path) {
  Words dates;
  if (path[0].empty() || MeansUnset(path[0])) return dates;
  for (const int32_t date : ReadHolidaysFile(path[0])) dates.push_back(std::to_string(date));
  return dates;
}

// Only the form of a value is checked here. Its range, and how it fits the others, is the stream's to judge.
constexpr Setting<StreamSettings> kForecastSettings[] = {
    {"horizon", Arity::kOneList, "STEPS|DURATION", "How far ahead to forecast, such as 32, 6h or 1m,1d [32]",
     [](auto& s, auto& w) { SetHorizons(s, w[0]); }},
    {"levels", Arity::kList, "P,...", "The probability that each band should cover [0.8,0.95]",
     [](auto& s, auto& w) { s.levels = ToLevels(w); }},
    {"history", Arity::kOne, "STEPS|DURATION", "How much of each stream to keep and learn from [16384]",
     [](auto& s, auto& w) { s.history = ToExtent(w[0]); }},

    {"step", Arity::kOne, "DURATION", "The spacing of the time grid, such as 1m [inferred from the times]",
     [](auto& s, auto& w) { s.step_ns = ToOptional(w[0], ToDurationNs); }},
    {"aggregate", Arity::kOne, "HOW", "How faster samples fill a step: mean, rms, min, max or last [mean]",
     [](auto& s, auto& w) { s.aggregate = ToAggregate(w[0]); }},
    {"hold", Arity::kSwitch, "", "The sensor reports only on change: its last value fills the grid",
     [](auto& s, auto& w) { s.hold = ToBool(w[0]); }},
    {"counter", Arity::kSwitch, "", "The values are a cumulative counter, which may reset or wrap",
     [](auto& s, auto& w) { s.counter = ToBool(w[0]); }},
    {"missing", Arity::kList, "CODE,...", "Values that mean \"no reading\", such as -9999",
     [](auto& s, auto& w) { s.missing_values = ToList(w, ToNumber); }},
    {"min", Arity::kOne, "VALUE", "A physical bound that no forecast goes below",
     [](auto& s, auto& w) { s.min = ToOptional(w[0], ToNumber); }},
    {"max", Arity::kOne, "VALUE", "A physical bound that no forecast goes above",
     [](auto& s, auto& w) { s.max = ToOptional(w[0], ToNumber); }},
    {"wrap", Arity::kOne, "PERIOD", "The values go round, as degrees do at 360",
     [](auto& s, auto& w) { s.wrap = ToOptional(w[0], ToNumber); }},

    {"timezone", Arity::kOne, "ZONE", kTimezoneHelp, [](auto& s, auto& w) { s.civil.zone = ToZone(w[0]); }},
    {"holidays", Arity::kPath, "FILE", "Dates that are not working days, one to a line",
     [](auto& s, auto& w) { s.civil.holidays = ToList(w, ToInteger<int32_t>); }, ReadHolidays},

    {"alarm_above", Arity::kOne, "VALUE", "Alarm when the stream is likely to rise past this",
     [](auto& s, auto& w) { s.alarm_above = ToOptional(w[0], ToNumber); }},
    {"alarm_below", Arity::kOne, "VALUE", "Alarm when the stream is likely to fall past this",
     [](auto& s, auto& w) { s.alarm_below = ToOptional(w[0], ToNumber); }},
    {"alarm_probability", Arity::kOne, "P", "How likely a crossing within the horizon must be [0.5]",
     [](auto& s, auto& w) { s.alarm_probability = ToNumber(w[0]); }},
    {"stale_after", Arity::kOne, "DURATION", "The silence that makes a stream stale [from the sensor's pace]",
     [](auto& s, auto& w) { s.stale_after_ns = ToOptional(w[0], ToDurationNs); }},
    {"publish_every", Arity::kOne, "STEPS|DURATION", "Publish at most one forecast in each such stretch [1]",
     [](auto& s, auto& w) { s.publish_every = ToExtent(w[0]); }},

    {"model", Arity::kOne, "NAME", "auto, ridge or mlp; the last two iterate on the delay vector [auto]",
     [](auto& s, auto& w) { s.learning.method = ToMethod(w[0]); }},
    {"dimension", Arity::kOne, "N", "Values in the delay vector [chosen from the data]",
     [](auto& s, auto& w) { s.learning.dimension = ToOptional(w[0], ToInteger<int>); }},
    {"delay", Arity::kOne, "STEPS", "Steps between those values [chosen from the data]",
     [](auto& s, auto& w) { s.learning.delay = ToOptional(w[0], ToInteger<int>); }},
    {"alpha", Arity::kOne, "PENALTY", "The ridge penalty, on the raw values [chosen from the data]",
     [](auto& s, auto& w) { s.learning.alpha = ToOptional(w[0], ToNumber); }},
    {"hidden", Arity::kList, "N,...", "The MLP's hidden layers, such as 128,128 [chosen from the data]",
     [](auto& s, auto& w) { s.learning.hidden = ToList(w, ToInteger<int>); }},
    {"epochs", Arity::kOne, "N", "The MLP's passes over the history in a fit [chosen from the data]",
     [](auto& s, auto& w) { s.learning.epochs = ToOptional(w[0], ToInteger<int>); }},
    {"batch_size", Arity::kOne, "N", "The MLP's examples per update [chosen from the data]",
     [](auto& s, auto& w) { s.learning.batch_size = ToOptional(w[0], ToInteger<int>); }},
    {"learning_rate", Arity::kOne, "RATE", "Adam's step size [chosen from the data]",
     [](auto& s, auto& w) { s.learning.learning_rate = ToOptional(w[0], ToNumber); }},
    {"retrain_every", Arity::kOne, "STEPS", "Refit on the whole history at each multiple of this [adaptive]",
     [](auto& s, auto& w) { s.learning.retrain_every = ToOptional(w[0], ToInteger<int>); }},
    {"seed", Arity::kOne, "N", "Seeds the training's randomness [0]",
     [](auto& s, auto& w) { s.learning.seed = ToInteger<uint64_t>(w[0]); }},
};

}  // namespace

SettingTable<StreamSettings> ForecastSettings() { return kForecastSettings; }

}  // namespace takens
