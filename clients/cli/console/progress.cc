#include "console/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "console/output.h"
#include "console/wording.h"
#include "text/duration.h"

namespace takens::cli {

Progress::Progress(std::string label, bool quiet)
    : label_(std::move(label)), quiet_(quiet), on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
}

void Progress::Update(double share) {
  constexpr int kBarWidth = 30;
  const Clock::time_point now = Clock::now();
  const bool first = shown_ == start_;
  if (quiet_ || now - shown_ < std::chrono::milliseconds(on_terminal_ ? 100 : first ? 1000 : 5000)) return;
  shown_ = now;
  const std::string elapsed =
      FormatDuration(std::chrono::floor<std::chrono::seconds>(now - start_).count() * kSecondNs);
  if (!on_terminal_) return Note(fmt::format("{}: {} after {}", label_, Percent(share), elapsed));
  const std::string bar(std::clamp(static_cast<int>(share * kBarWidth), 0, kBarWidth), '#');
  std::fputs(
      fmt::format("\r{} [{:<{}}] {} {}\x1b[K", label_, bar, kBarWidth, Percent(share), elapsed).c_str(),
      stderr);
  drawn_ = true;
}

}  // namespace takens::cli
