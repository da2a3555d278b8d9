#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "console/output.h"
#include "console/text_table.h"
#include "console/wording.h"
#include "takens/v1/takens.pb.h"
#include "views/messages.h"
#include "watch/watch_writer.h"

namespace takens::cli {

// A row for each forecast, with the heading again on every screenful.
class TableWriter final : public WatchWriter {
  void Write(std::string& out, const v1::Forecast& forecast) override {
    if (rows_++ % std::max(TerminalSize().rows - 2, 10) == 0) {
      const std::string band =
          forecast.intervals().empty() ? "" : " [" + Percent(forecast.intervals(0).level()) + "]";
      table_.Add({"Stream", "Origin", "Next" + band, "At the horizon" + band, "Skilful", "Model"});
    }
    std::string remarks = Concerns(forecast);
    if (forecast.state() != v1::STATE_READY)
      remarks.insert(0, StateName(forecast.state()) + (remarks.empty() ? "" : "; "));
    table_.Add({forecast.stream(), std::to_string(forecast.origin()), LeadWithBand(forecast, 1),
                LeadWithBand(forecast, forecast.values_size()),
                fmt::format("{}/{}", forecast.skilful_steps(), forecast.values_size()), forecast.model(),
                remarks});
    out += table_.Take();
  }

  void Write(std::string& out, const v1::Event& event) override {
    out += bold_ ? "\x1b[1m" + EventLine(event) + "\x1b[0m\n" : EventLine(event) + '\n';
  }

  TextTable table_{"<>>>><"};
  int64_t rows_ = 0;
  bool bold_ = OutputIsTerminal();
};

}  // namespace takens::cli
