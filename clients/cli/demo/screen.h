#pragma once

#include <span>
#include <string>

#include "demo/scoreboard.h"

namespace takens::cli {

// The demo's live chart. It has the whole terminal while it exists, and gives it back as it was.
class DemoScreen {
 public:
  // `remark` stays beneath the chart.
  explicit DemoScreen(std::string remark);
  DemoScreen(const DemoScreen&) = delete;
  DemoScreen& operator=(const DemoScreen&) = delete;
  ~DemoScreen();

  // `truth` ends at the forecast's last step.
  void Draw(const v1::Forecast& forecast, std::span<const double> truth, const ErrorScore& score) const;

 private:
  std::string remark_;
};

}  // namespace takens::cli
