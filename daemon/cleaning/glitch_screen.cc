#include "cleaning/glitch_screen.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "archive/archive.h"

namespace takens {
namespace {

constexpr uint64_t kExtremesBlock = 8192;  // Extremes are those of the last one to two blocks of readings.
constexpr uint64_t kFewestToJudge = 8;
constexpr double kMatureReadings = 256;
constexpr double kSuspectRanges = 1;
constexpr double kSuspectSizes = 2;  // In place of ranges, for a signal that has been constant.
constexpr double kSuspectLeaps = 4;
constexpr double kAbsurdRanges = 1000;
constexpr size_t kSteadyRun = 3;
constexpr size_t kLongestRun = 6;
constexpr size_t kMostSpikes = 8;
constexpr uint64_t kFrequentSpikeSteps = 512;
// Waits between spikes that show them to be part of the signal. One exact value may be a probe's error code,
// however often it comes, so it must keep time for longer than chance would have it.
constexpr size_t kWaitsOfVariedSpikes = 2;
constexpr size_t kWaitsOfExactSpikes = 5;
constexpr uint64_t kEvenWaitParts = 50;  // Even waits differ by at most one part in this many.

// A signal that has not yet varied has no scale but its size.
bool LeavesConstant(double value, double constant, double sizes) {
  return std::abs(value - constant) >= (constant == 0 ? 999 : sizes * std::abs(constant));
}

}  // namespace

bool IsSentinel(double value) {
  static constexpr std::array kSentinels = {
      327.67,  655.35,   3276.7,  3276.8,  6553.5,  999.0,        999.9,        9999.0,
      99999.0, 999999.0, 32767.0, 32768.0, 65535.0, 2147483647.0, 2147483648.0, 4294967295.0};
  constexpr double kLostProbe = -127;  // Of one-wire thermometers.
  return value == kLostProbe || std::ranges::find(kSentinels, std::abs(value)) != kSentinels.end();
}

GlitchScreen::GlitchScreen(const History& history) {
  for (size_t i = 0; i < history.size(); ++i) {
    if (history.slots()[i] == Slot::kObserved) Note(history.first() + i, history.values()[i]);
  }
}

// A young stream has seen little of what its signal can do.
double GlitchScreen::Caution(double value) const {
  const double youth = std::max(1.0, kMatureReadings / static_cast<double>(seen_));
  return IsSentinel(value) ? 1 : youth * youth;
}

bool GlitchScreen::IsFarOut(double value) const {
  const double excess = Excess(value);
  if (excess <= 0 || seen_ < kFewestToJudge) return false;
  if (range() <= 1e-12 * std::abs(high())) return LeavesConstant(value, high(), kSuspectSizes);
  return excess > Caution(value) * kSuspectRanges * range();
}

bool GlitchScreen::IsAbsurd(double value) const {
  return IsSentinel(value) || (value != 0 && range() > 0 && Excess(value) > kAbsurdRanges * range());
}

GlitchScreen::Verdict GlitchScreen::Peek(uint64_t index, double value) const {
  if (!IsFarOut(value)) return Verdict::kOrdinary;
  const double steps = std::clamp(static_cast<double>(index - last_.index - run_length_), 1.0, 16.0);
  const double usual_leap = Caution(value) * kSuspectLeaps * steps * std::max(recent_.leap, older_.leap);
  if (std::abs(value - last_.value) <= usual_leap) return Verdict::kOrdinary;
  return IsAbsurd(value) ? Verdict::kCode : Verdict::kSuspect;
}

GlitchScreen::Verdict GlitchScreen::Judge(uint64_t index, double value, uint64_t& glitches) {
  const Verdict alone = Peek(index, value);
  if (alone == Verdict::kOrdinary) {
    if (run_length_ > 0) {
      glitches += std::exchange(run_length_, 0);
      std::erase_if(run_, [&](const Held& held) { return IsAbsurd(held.value) || held.value == 0; });
      spikes_.insert(spikes_.end(), run_.begin(), run_.end());
      if (spikes_.size() > kMostSpikes) spikes_.erase(spikes_.begin(), spikes_.end() - kMostSpikes);
      run_.clear();
    }
    Note(index, value);
    return Verdict::kOrdinary;
  }

  if (run_.size() == kLongestRun) run_.erase(run_.begin());
  run_.push_back({index, value});
  ++run_length_;
  const bool real = RunIsReal();
  if (!real && !Recurs(run_.back())) return alone;

  // A run may begin with a fault and go on with a real change.
  const bool all = real && run_.size() == kLongestRun && !IsSentinel(run_.front().value);
  released_.clear();
  for (const Held& held : real ? run_ : spikes_) {
    if (held.index != index && (all || Resembles(held.value, value))) released_.push_back(held);
  }
  for (const Held& held : released_) Note(held.index, held.value);
  Note(index, value);
  run_length_ = 0;
  run_.clear();
  spikes_.clear();
  return real ? Verdict::kNewRegime : Verdict::kRecurring;
}

GlitchScreen::Verdict GlitchScreen::JudgeNext(double value) {
  uint64_t glitches = 0;
  return std::isnan(value) ? Verdict::kOrdinary : Judge(last_.index + run_length_ + 1, value, glitches);
}

bool GlitchScreen::RunIsReal() const {
  if (run_.size() < kSteadyRun) return false;
  const auto latest = std::span(run_).last(kSteadyRun);
  const double value = latest.back().value;
  // A signal that varies does not settle on one absurd number.
  const auto same = [&](const Held& held) { return held.value == value; };
  if (IsAbsurd(value) && std::ranges::count_if(run_, same) > 1) return false;
  const auto alike = [&](const Held& held) { return Resembles(held.value, value); };
  return run_.size() == kLongestRun || std::ranges::all_of(latest, alike);
}

// Whether both are on one side of the range, about as far out.
bool GlitchScreen::Resembles(double value, double other) const {
  return (value > high()) == (other > high()) && Excess(value) < 4 * Excess(other) &&
         Excess(other) < 4 * Excess(value);
}

// Whether enough of its kind have come, soon or evenly spaced.
bool GlitchScreen::Recurs(const Held& spike) const {
  if (IsAbsurd(spike.value)) return false;
  uint64_t shortest = UINT64_MAX;
  uint64_t longest = 0;
  size_t waits = 0;
  bool exact = false;
  uint64_t later = spike.index;
  for (const Held& earlier : std::views::reverse(spikes_)) {
    if (later - earlier.index <= kLongestRun || !Resembles(earlier.value, spike.value)) continue;
    shortest = std::min(shortest, later - earlier.index);
    longest = std::max(longest, later - earlier.index);
    later = earlier.index;
    exact = exact ||
            std::ranges::count(spikes_, earlier.value, &Held::value) + (earlier.value == spike.value) > 1;
    if (++waits < (exact ? kWaitsOfExactSpikes : kWaitsOfVariedSpikes)) continue;
    return longest - shortest <= longest / kEvenWaitParts ||
           (!exact && spike.index - later <= kFrequentSpikeSteps);
  }
  return false;
}

void GlitchScreen::Note(uint64_t index, double value) {
  if (seen_ > 0) {
    if (seen_ % kExtremesBlock == 0) older_ = std::exchange(recent_, {});
    recent_.leap = std::max(recent_.leap, std::abs(value - last_.value));
  }
  recent_.low = std::min(recent_.low, value);
  recent_.high = std::max(recent_.high, value);
  last_ = {index, value};
  ++seen_;
}

void GlitchScreen::Held::Transfer(Archive& archive) {
  archive(1, index)(2, value);
  archive.Require(std::abs(value) <= kLargestValue, "a held reading is out of range");
}

void GlitchScreen::Transfer(Archive& archive) {
  archive(1, recent_.low)(2, recent_.high)(3, recent_.leap)(4, older_.low)(5, older_.high)(6, older_.leap);
  archive(7, seen_)(8, last_)(9, run_length_)(10, run_)(11, spikes_);
  archive.Require(run_.size() <= kLongestRun && spikes_.size() <= kMostSpikes && seen_ < (1ULL << 62) &&
                      (seen_ == 0 || (-kLargestValue <= low() && low() <= high() && high() <= kLargestValue)),
                  "the glitch screen is out of range");
}

std::vector<uint64_t> FindEarlyGlitches(const History& history) {
  constexpr size_t kMostEachSide = 3;
  constexpr double kEarlyRanges = 200;
  constexpr double kEarlySizes = 10;
  std::vector<double> sorted;
  for (size_t i = 0; i < history.size(); ++i) {
    if (history.slots()[i] == Slot::kObserved) sorted.push_back(history.values()[i]);
  }
  if (sorted.size() < 4 * kMostEachSide) return {};
  std::ranges::sort(sorted);
  const double low = sorted[kMostEachSide];
  const double high = sorted[sorted.size() - 1 - kMostEachSide];

  std::vector<uint64_t> glitches;
  for (size_t i = 0; i < history.size(); ++i) {
    const double value = history.values()[i];
    const double excess = std::max(value - high, low - value);
    if (low == high ? LeavesConstant(value, high, kEarlySizes) : excess > kEarlyRanges * (high - low)) {
      glitches.push_back(history.first() + i);
    }
  }
  return glitches;
}

}  // namespace takens
