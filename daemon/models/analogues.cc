#include "models/analogues.h"

#include <array>

#include "archive/archive.h"
#include "numerics/vectors.h"
#include "numerics/window_search.h"

namespace takens {
namespace {

double AnalogueError(const Analogues& analogues, const Lesson& lesson, std::span<const size_t> origins) {
  const Series& series = lesson.series;
  std::vector<double> values(lesson.reach());
  std::vector<double> spreads(values.size());
  double sum = 0;
  for (const size_t origin : origins) {
    const bool made =
        analogues.Predict(series.values().first(origin), series.standard().scale, {values, spreads});
    for (size_t lead = 0; lead < values.size(); ++lead) {
      const double target = series.Target(origin + lead);
      if (!std::isnan(target)) sum += made ? std::abs(values[lead] - target) : 2 * series.standard().scale;
    }
  }
  return sum;
}

}  // namespace

bool Analogues::Predict(std::span<const double> past, double scale, Outlook out) const {
  if (past.size() < length) return false;
  const size_t leads = out.size();
  std::array<numerics::WindowMatch, kMost> matches;
  const size_t found = numerics::FindNearestWindows(past, {length, leads, shifted, scale, staleness},
                                                    std::span(matches).first(count));
  if (found == 0) return false;

  thread_local std::vector<double> futures;
  futures.resize(found * leads);
  for (size_t lead = 0; lead < leads; ++lead) {
    out.spreads[lead] = lead == 0 ? persistence : persistence * out.spreads[lead - 1];
  }
  for (size_t i = 0; i < found; ++i) {
    const double* future = &past[matches[i].end];
    const double offset = matches[i].offset;
    const double miss = past.back() - future[-1] - offset;
    for (size_t lead = 0; lead < leads; ++lead) {
      futures[i * leads + lead] = future[lead] + offset + miss * out.spreads[lead];
    }
  }
  numerics::SortColumns(futures, leads);

  const auto rank = [&](size_t i, size_t lead) { return futures[i * leads + lead]; };
  const double mismatch = 0.25 * scale * std::sqrt(std::max(matches[0].distance, 0.0));
  const size_t low = (found - 1) / 2 - (found >= 5 ? 1 : 0);
  for (size_t lead = 0; lead < leads; ++lead) {
    const double middle = rank(found / 2, lead);
    out.values[lead] =
        middle + (rank(low, lead) + rank(found - 1 - low, lead) - 2 * middle) / (2 + found % 2);
    out.spreads[lead] = 0.5 * (rank(found - 1 - found / 5, lead) - rank(found / 5, lead)) + mismatch;
  }
  return true;
}

void Analogues::Transfer(Archive& archive) {
  archive(length, count, shifted, persistence, staleness);
  archive.Require(length > 0 && length <= 4096 && count > 0 && count <= kMost, "a window search is invalid");
}

Analogues ChooseAnalogues(const Lesson& lesson) {
  const size_t longest = std::clamp<size_t>(lesson.series.typical_run() / 6, 2, 1024);
  const std::vector<size_t> origins = lesson.HeldBack(longest, 144);
  Analogues best{.length = origins.empty() ? static_cast<uint32_t>(std::min<size_t>(longest, 32)) : 2,
                 .count = 11U,
                 .persistence = 0.8,
                 .staleness = 4e-4};
  double least = AnalogueError(best, lesson, origins);
  const auto consider = [&](Analogues candidate) {
    if (!lesson.proceed()) return;
    const double error = AnalogueError(candidate, lesson, origins);
    if (error >= least) return;
    least = error;
    best = candidate;
  };
  const auto vary = [&]<class T>(T Analogues::* setting, std::initializer_list<T> values) {
    for (const T value : values) {
      Analogues candidate = best;
      candidate.*setting = value;
      consider(candidate);
    }
  };

  for (Analogues candidate = best; (candidate.length *= 2) <= longest;) {
    for (const bool shifted : {false, true}) {
      candidate.shifted = shifted;
      consider(candidate);
    }
  }
  vary(&Analogues::staleness, {0.0, 3e-3});
  vary(&Analogues::persistence, {0.0, 0.95, 0.99});
  vary(&Analogues::count, {5U, 19U});
  return best;
}

}  // namespace takens
