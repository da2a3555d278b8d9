#pragma once

#include <chrono>
#include <string>

namespace takens::cli {

// Shows on standard error how far a long job has come: a bar on a terminal, and a line now and then in a log.
// A quick job shows nothing.
class Progress {
 public:
  Progress(std::string label, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Update(double share);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  bool quiet_;
  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace takens::cli
