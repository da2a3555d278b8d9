#pragma once

#include "models/direct/long_window.h"

namespace takens {

// A LongWindow's profiles over a whole series, computed once for training.
class WindowExamples {
 public:
  WindowExamples(const LongWindow& window, const Series& series, size_t leads, size_t most);
  const std::vector<size_t>& origins() const { return origins_; }
  LongWindow::View At(size_t origin) const;

 private:
  const double* values_;
  std::vector<std::vector<double>> profiles_;
  std::vector<size_t> origins_;
};

}  // namespace takens
