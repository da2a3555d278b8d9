#include "views/phrases.h"

#include <fmt/format.h>

#include <algorithm>

#include "console/wording.h"

namespace takens::cli {

std::vector<size_t> LeadsToShow(size_t horizon) {
  std::vector<size_t> leads;
  for (size_t lead = 1; lead < horizon; lead *= 2) leads.push_back(lead);
  if (horizon > 0) leads.push_back(horizon);
  return leads;
}

std::string ModelShares(const std::vector<std::pair<std::string, double>>& weights) {
  std::vector<std::string> shares;
  for (const auto& [name, weight] : weights) {
    if (weight >= 0.005) shares.push_back(fmt::format("{} {}", name, Percent(weight)));
  }
  return shares.empty() ? "none yet" : fmt::format("{}", fmt::join(shares, ", "));
}

std::string CounterList(const std::vector<std::pair<std::string, uint64_t>>& counters) {
  std::vector<std::string> items;
  for (auto [name, count] : counters) {
    std::ranges::replace(name, '_', ' ');
    if (count > 0) items.push_back(fmt::format("{} {}", name, Grouped(count)));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

std::string LimitName(bool above, double limit) {
  return fmt::format("{} {}", above ? "above" : "below", limit);
}

std::string AlarmPhrase(const std::string& limit_name, std::optional<bool> firing, double probability,
                        std::optional<uint64_t> likely_step, std::optional<int64_t> step_ns) {
  if (!firing) return limit_name + ": unknown";
  const std::string state = limit_name + (*firing ? ": FIRING, " : ": clear, ");
  if (likely_step == 0U) return state + "already past";
  const std::string odds = state + Percent(probability) + " likely";
  return likely_step && *firing ? fmt::format("{}, in about {}", odds, Steps(*likely_step, step_ns)) : odds;
}

}  // namespace takens::cli
