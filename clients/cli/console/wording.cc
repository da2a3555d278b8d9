#include "console/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/duration.h"

namespace takens::cli {

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : "s");
}

std::string Grouped(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string Percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string Brief(double value) { return Brief(value, 0); }

std::string Brief(double value, double spread) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  const auto exponent = [](double x) { return static_cast<int>(std::floor(std::log10(x))); };
  const int digits =
      std::clamp(spread > 0 && std::isfinite(spread) ? exponent(size) - exponent(spread) + 2 : 0, 4, 12);
  if (size < 1e-4 || size >= 1e12) return fmt::format("{:.{}e}", value, digits - 1);
  return fmt::format("{:.{}f}", value, std::max(0, digits - 1 - exponent(size)));
}

std::string Steps(uint64_t steps, std::optional<int64_t> step_ns) {
  int64_t duration_ns = 0;
  if (!step_ns || steps == 0 || __builtin_mul_overflow(steps, *step_ns, &duration_ns))
    return Counted(steps, "step");
  return fmt::format("{} ({})", Counted(steps, "step"), FormatRoughDuration(duration_ns));
}

std::string Skill(double error, double naive_error) {
  if (naive_error <= 0) return "-";
  // Rounded down, so that only a perfect forecast shows 100%.
  return fmt::format("{:+.0f}%", std::trunc(100 * (1 - error / naive_error)) + 0.0);
}

}  // namespace takens::cli
