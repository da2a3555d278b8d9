#pragma once

#include <string_view>

#include "events/event.h"
#include "stream/forecast.h"
#include "stream/samples.h"

namespace takens {

// Receives the engine's output. Calls about one stream come in order, an input's events before its
// forecast. Calls about different streams may come at once from different threads. A sink must not call
// the engine.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void OnForecast(std::string_view stream, const Forecast& forecast) = 0;
  virtual void OnEvent(std::string_view stream, const Event& event) = 0;
  virtual void OnBackfill(std::string_view stream, const BackfillReport& report) = 0;
  // A stream has lost its models or more, to a damaged record or a limit. `what` is one line for the log.
  virtual void OnLoss(std::string_view stream, std::string_view what) = 0;

  // What this thread puts out between these two, about a millisecond's worth, may be held back and sent
  // together. An end may come twice.
  virtual void BeginBurst() {}
  virtual void EndBurst() {}
};

}  // namespace takens
