#include "calendar/calendar.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "archive/archive.h"
#include "text/duration.h"

namespace takens {
namespace {

// A slot this long has a bin to itself. Shorter ones share quarter hours, on which timetables change.
constexpr int64_t kShortestOwnBinNs = 10 * kMinuteNs;
constexpr int kQuarterHours = 96;
// A slot is placed by this point of its step or first hour, since jitter would move a round time from bin to
// bin.
constexpr double kPointOfStep = 0.3;
constexpr double kLeastShareOfDay = 0.25;           // Tuned: that has had readings, before it forecasts.
constexpr double kSilenceMarginNs = 1.5 * kHourNs;  // Tuned: a dark day is so much shorter at either end.
constexpr double kLongestSilenceNs = 7 * kDayNs;

double SlotsPerDay(const Table& table) { return static_cast<double>(kDayNs) / table.time_base->step_ns; }

// A fleet of fast sensors must not all rebuild their profiles at midnight, so each takes a moment of the
// first hour.
uint64_t SlotsBeforeRebuild(const Table& table, double first_reading) {
  constexpr uint64_t kHashFactor = 0x9e37'79b9'7f4a'7c15;  // 2^64 over the golden ratio.
  if (table.time_base->step_ns >= kShortestOwnBinNs) return 0;
  const uint64_t hash = (std::bit_cast<uint64_t>(first_reading) * kHashFactor) >> 32;
  return hash % static_cast<uint64_t>(kHourNs / table.time_base->step_ns);
}

// The slope within a bin of many slots. It is the smaller of those to its neighbours, and 0 if they differ in
// sign (minmod), so a smooth day is smooth and a switch stays sharp.
double SlopeIn(std::span<const float> means, size_t bin) {
  const double before = means[bin] - means[bin > 0 ? bin - 1 : means.size() - 1];
  const double after = means[bin + 1 < means.size() ? bin + 1 : 0] - means[bin];
  return before * after <= 0 ? 0 : std::abs(before) < std::abs(after) ? before : after;
}

// From a bin's middle to that of the slot which is placed at its start, in bins. Nothing if that is its only
// slot.
std::optional<double> ToMiddle(double bins_per_slot) {
  constexpr double kMostSharedBins = 0.75;
  if (bins_per_slot > kMostSharedBins) return std::nullopt;
  return (0.5 - kPointOfStep) * bins_per_slot - 0.5;
}

}  // namespace

int Calendar::BinsPerDay(int64_t step_ns) {
  constexpr int64_t kLongestStepNs = kDayNs + kHourNs;  // A day on which the clocks go back.
  if (step_ns > kLongestStepNs) return 0;
  return step_ns < kShortestOwnBinNs ? kQuarterHours : static_cast<int>((kDayNs + step_ns / 2) / step_ns);
}

Calendar::Place Calendar::PlaceAt(const Table& table, int64_t slot_ns) const {
  const int64_t time_ns =
      Shifted(slot_ns, kPointOfStep * std::min<double>(table.time_base->step_ns, kHourNs));
  const int64_t local_ns = Shifted(time_ns, static_cast<double>(clock_.OffsetAt(time_ns).east_ns));
  const double share =
      static_cast<double>((local_ns % kDayNs + kDayNs) % kDayNs) / static_cast<double>(kDayNs);
  return {static_cast<int32_t>(FloorDivided(local_ns, kDayNs)), share * record_.bins()};
}

void Calendar::Follow(const Table& table) {
  if (table.time_base == nullptr) return;
  uint64_t slot = std::max(end_, table.first());
  if (slot + 1 < table.end) {
    const auto remembered =
        static_cast<uint64_t>(static_cast<double>(record_.most_days()) * SlotsPerDay(table));
    slot = std::max(slot, table.end - std::min(table.end, remembered));
  }
  for (; slot < table.end; ++slot) {
    if (table.slots[slot - table.first()] == Slot::kObserved) Learn(table, slot);
  }
  end_ = table.end;
}

void Calendar::Learn(const Table& table, uint64_t slot) {
  const int64_t time_ns = table.time_base->TimeOf(slot);
  if (record_.days().empty()) clock_.Start(table.civil->zone, first_ns_ = time_ns);
  first_ns_ = std::min(first_ns_, time_ns);
  clock_.Advance(time_ns);
  Place place = PlaceOf(table, slot);
  // A clock that has just moved back may show yesterday again.
  if (record_.days().empty() ||
      (place.date != record_.days().back().date && place.date != record_.days().back().date - 1)) {
    if (!record_.days().empty()) CloseDay(table, slot);
    record_.Open(place.date);
    day_first_ = slot;
    if (ready()) rebuild_slot_ = slot + SlotsBeforeRebuild(table, record_.pivot());
    clock_.Presume(profile_.seems_natural());
    place = PlaceOf(table, slot);
  }
  if (rebuild_slot_ && slot >= *rebuild_slot_) Rebuild(table);

  latest_ns_ = time_ns;
  latest_ = table.target[slot - table.first()];
  latest_scale_ = 1;
  const auto bin = static_cast<int>(place.bins);
  if (ready()) {
    const WeekProfile::Course course = profile_.On(place.date, *table.civil);
    const std::optional<double> to_middle = ToMiddle(record_.bins() / SlotsPerDay(table));
    const double usual =
        course.means[bin] + (to_middle ? (place.bins - bin + *to_middle) * SlopeIn(course.means, bin) : 0);
    latest_scale_ = course.scales[bin];
    departures_.Note(slot, latest_ - record_.pivot() - usual, latest_scale_, SlotsPerDay(table));
  }
  const bool new_bin = std::isnan(record_.days().back().means[bin]);
  if (place.date == record_.days().back().date) record_.Add(bin, latest_);
  if (!ready() && new_bin && record_.CountMeans() >= kLeastShareOfDay * record_.bins() &&
      Between(first_ns_, time_ns) + table.time_base->step_ns >= static_cast<double>(kDayNs)) {
    Rebuild(table);
    departures_.Renumber(slot);
  }
}

void Calendar::Rebuild(const Table& table) {
  profile_ = WeekProfile(record_, *table.civil);
  rebuild_slot_.reset();
}

void Calendar::CloseDay(const Table& table, uint64_t end) {
  const DayRecord::Day& day = record_.days().back();
  // A bin without readings may have had some since: late ones, or suspects that proved real.
  if (std::ranges::any_of(day.means, [](float mean) { return std::isnan(mean); })) {
    const std::vector<float> before = day.means;
    for (uint64_t slot = std::max(day_first_, table.first()); slot < end; ++slot) {
      if (table.slots[slot - table.first()] != Slot::kObserved) continue;
      const Place place = PlaceOf(table, slot);
      const auto bin = static_cast<int>(place.bins);
      if (place.date == day.date && std::isnan(before[bin]))
        record_.Add(bin, table.target[slot - table.first()]);
    }
  }
  if (ready()) clock_.Compare(day.date, day.means, profile_.On(day.date, *table.civil).means);
}

void Calendar::Reread(const Table& table) {
  if (table.time_base == nullptr) return;
  // Starting afresh loses nothing if the table reaches as far back, and days of another zone are of no use.
  const double reach_ns = std::min(Between(first_ns_, table.time_base->TimeOf(table.end)),
                                   static_cast<double>(record_.most_days() * kDayNs));
  if (record_.days().empty() || clock_.zone() != table.civil->zone ||
      static_cast<double>(table.target.size() + 1) * table.time_base->step_ns >= reach_ns) {
    *this = Calendar(record_.bins(), horizon_);
    return Follow(table);
  }
  if (std::exchange(end_, table.end) != table.end) {
    departures_.Renumber(table.end - 1);
    day_first_ = table.end;
  }
  if (ready()) Rebuild(table);
}

bool Calendar::WriteForecast(const Table& table, size_t leads, CalendarForecast& out) const {
  if (!ready() || table.time_base == nullptr) return false;
  out.values.resize(leads);
  out.spreads.resize(leads);
  out.scales.resize(leads);
  out.silent.resize(leads);
  out.holiday.resize(leads);
  out.informed_leads = leads;
  out.verified = departures_.count() >= SlotsPerDay(table);
  departures_.Write(table.end, out.values, out.spreads);

  const double bins_per_slot = record_.bins() / SlotsPerDay(table);
  const std::optional<double> to_middle = ToMiddle(bins_per_slot);
  // A sensor that still sends, well into its usual silence, is taken to go on.
  bool awake = has_silence() && IsSilentAt(table, latest_ns_) &&
               IsSilentAt(table, Shifted(latest_ns_, -kSilenceMarginNs));
  for (size_t lead = 0; lead < leads;) {
    const Place place = PlaceOf(table, table.end + lead);
    const WeekProfile::Course course = profile_.On(place.date, *table.civil);
    const auto bin = static_cast<int>(place.bins);
    if (!course.informed) out.informed_leads = std::min(out.informed_leads, lead);
    awake = awake && course.silent[bin] != 0;
    const double slope = to_middle ? SlopeIn(course.means, bin) : 0;
    const double start = record_.pivot() + course.means[bin] + slope * to_middle.value_or(0);
    const double scale = course.scales[bin];
    for (double within = place.bins - bin; within < 1 && lead < leads; within += bins_per_slot, ++lead) {
      out.values[lead] = start + slope * within + scale * out.values[lead];
      out.spreads[lead] *= scale;
      out.scales[lead] = scale;
      out.silent[lead] = awake ? 0 : course.silent[bin];
      out.holiday[lead] = course.holiday ? 1 : 0;
    }
  }

  // An excess takes the forecast no further than the signal has been.
  const double lowest = std::min(record_.pivot() + profile_.lowest(), latest_);
  const double highest = std::max(record_.pivot() + profile_.highest(), latest_);
  for (size_t lead = 0; lead < leads && departures_.excess() != 0; ++lead) {
    double& value = out.values[lead];
    value = std::clamp(value + departures_.excess() * departures_.ExcessLeft(table.end + lead),
                       std::min(lowest, value), std::max(highest, value));
    out.spreads[lead] += std::abs(departures_.excess());
  }
  return true;
}

bool Calendar::IsSilentAt(const Table& table, int64_t slot_ns) const {
  const Place place = PlaceAt(table, slot_ns);
  return profile_.On(place.date, *table.civil).silent[static_cast<size_t>(place.bins)] != 0;
}

double Calendar::UsualSilenceNs(const Table& table) const {
  if (!profile_.has_silence() || table.time_base == nullptr) return 0;
  const double bin_ns = static_cast<double>(kDayNs) / record_.bins();
  double silence_ns = 0;
  for (int bins = 1;
       bins * bin_ns <= std::max(silence_ns, kSilenceMarginNs) + bin_ns && bins * bin_ns < kLongestSilenceNs;
       ++bins) {
    if (IsSilentAt(table, Shifted(latest_ns_, bins * bin_ns))) silence_ns = bins * bin_ns;
  }
  return silence_ns > 0 ? silence_ns + kSilenceMarginNs : 0;
}

void Calendar::Transfer(Archive& archive) {
  archive(1, clock_)(2, record_)(3, profile_)(4, departures_)(5, end_)(6, day_first_)(7, first_ns_)(
      8, latest_)(9, latest_ns_)(10, rebuild_slot_);
  archive.Require(
      profile_.Suits(record_.bins()) && (ready() || !rebuild_slot_) && std::abs(latest_) <= kLargestValue,
      "the calendar does not match the step");
}

}  // namespace takens
