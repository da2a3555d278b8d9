#pragma once

#include <array>
#include <cstdint>

namespace takens {

class Archive;

// The size of error below which a signal's errors are rounding.
double ErrorResolution(double range, double level);

// The one detector of change. It notices when errors become several times their usual size and stay
// so.
//
// Its score is an exponentially weighted mean (Roberts, 1959) of log(1 + error / usual error), which no
// single error can move far. Many signals have bursts of error, at each dawn or each beat, so a change must
// also be well beyond what two earlier bursts reached.
class ChangeDetector {
 public:
  // `error` is a magnitude. Errors below `resolution` are rounding.
  void Note(double error, double resolution);
  // For a change known by other means.
  void Declare();
  // The errors will be of another size, for a known reason.
  void Rescale() { count_ = 0; }

  // Until the errors are back to their old size, or the new size has become the usual one.
  bool active() const { return age_ > 0; }

  void Transfer(Archive& archive);

 private:
  void EndBurst();

  double usual_ = 0;  // The running mean error. It stands still during a change,
  double fresh_ = 0;  // while this follows the new errors.
  uint32_t count_ = 0;
  uint32_t age_ = 0;
  float score_ = 0;
  float peak_ = 0;                // Of the present burst,
  std::array<float, 2> peaks_{};  // and of the two greatest before, slowly decaying.
};

}  // namespace takens
