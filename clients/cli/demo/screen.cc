#include "demo/screen.h"

#include <fmt/format.h>

#include <algorithm>

#include "console/chart.h"
#include "console/output.h"
#include "console/wording.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "views/messages.h"

namespace takens::cli {
namespace {

// Chosen to be legible on dark and on light backgrounds.
constexpr uint8_t kSensorColour = 39;
constexpr uint8_t kFutureColour = 246;
constexpr uint8_t kForecastColour = 208;
constexpr uint8_t kBandColour = 238;
constexpr double kChartReach = 24;  // The attractor spans about -19 to 19.
constexpr int kAxisColumns = 5;

std::string Legend(const v1::Forecast& forecast) {
  const auto entry = [](uint8_t colour, const char* name) {
    return fmt::format("\x1b[38;5;{}m\u2812\u2812\x1b[0m {}   ", colour, name);
  };
  return entry(kSensorColour, "sensor") + entry(kForecastColour, "forecast") +
         entry(kFutureColour, "what will happen") +
         fmt::format("\x1b[48;5;{}m  \x1b[0m {} band", kBandColour, Percent(forecast.intervals(0).level()));
}

}  // namespace

// The alternate screen, with no cursor and no wrapping of long lines.
DemoScreen::DemoScreen(std::string remark) : remark_(std::move(remark)) {
  Print("\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[H takensd is learning the sensor's history...");
}

DemoScreen::~DemoScreen() {
  std::fputs("\x1b[?7h\x1b[?25h\x1b[?1049l", stdout);
  std::fflush(stdout);
}

void DemoScreen::Draw(const v1::Forecast& forecast, std::span<const double> truth,
                      const ErrorScore& score) const {
  const ScreenSize size = TerminalSize();
  const int rows = std::clamp(size.rows - 7, 3, 40);
  const size_t horizon = forecast.values_size();
  truth = truth.last(std::min(truth.size(), 2 * horizon));
  const size_t past = truth.size() - horizon;
  const auto now = static_cast<double>(past - 1);
  const auto view = [](const auto& field) { return std::span(field.data(), field.size()); };

  Chart chart(std::max(size.columns - kAxisColumns - 1, 10), rows, static_cast<double>(truth.size() - 1),
              -kChartReach, kChartReach);
  chart.Band(now + 1, view(forecast.intervals(0).lower()), view(forecast.intervals(0).upper()), kBandColour);
  chart.VerticalRule(now, kFutureColour);
  chart.Line(now, truth.subspan(past - 1), kFutureColour);
  chart.Line(0, truth.first(past), kSensorColour);
  chart.Line(now + 1, view(forecast.values()), kForecastColour);

  std::string frame = "\x1b[H";
  const auto add_line = [&](const std::string& line) { frame += line + "\x1b[K\n"; };
  add_line(fmt::format(" \x1b[1mTakens\x1b[0m forecasts a chaotic sensor {} steps ahead. Ctrl-C stops it.",
                       horizon));
  add_line(" " + Legend(forecast));
  add_line("");
  for (int row = 0; row < rows; ++row) {
    std::string label;
    for (const int tick : {-20, -10, 0, 10, 20})
      label = chart.RowOf(tick) == row ? std::to_string(tick) : label;
    add_line(fmt::format("{:>{}} {}", label, kAxisColumns - 1, chart.Row(row)));
  }
  add_line(fmt::format(" Step {}   {}   model {}   skilful for {}", Grouped(forecast.origin()),
                       StateName(forecast.state()), Printable(forecast.model()),
                       Counted(forecast.skilful_steps(), "step")));
  add_line(fmt::format(" Mean error so far {}, against {} for repeating the last reading", Brief(score.error),
                       Brief(score.naive_error)));
  add_line(" \x1b[1m" + remark_ + "\x1b[0m");
  Print(frame + "\x1b[J");
}

}  // namespace takens::cli
