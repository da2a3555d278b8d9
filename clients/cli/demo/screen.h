#pragma once

#include <span>

#include "demo/scoreboard.h"

namespace takens::cli {

// The demo's live chart. It has the whole terminal while it exists, and gives it back as it was.
class DemoScreen {
 public:
  DemoScreen();
  DemoScreen(const DemoScreen&) = delete;
  DemoScreen& operator=(const DemoScreen&) = delete;
  ~DemoScreen();

  // `truth` ends at the forecast's last step.
  void Draw(const v1::Forecast& forecast, std::span<const double> truth, const ErrorScore& score) const;
};

}  // namespace takens::cli
