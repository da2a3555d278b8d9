#include "stream/standbys.h"

#include <algorithm>
#include <utility>

#include "stream/backfill.h"
#include "stream/pipeline.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr size_t kMostStandbys = 2;  // The right settings outlast a second mistake.
// A trial lasts for the span of the history, and at least for long enough that someone notices a mistake.
constexpr double kLeastTrialNs = kDayNs;
constexpr uint64_t kModelTrialSamples = 1024;    // Where only models are at stake. They can be trained again.
constexpr uint64_t kNoForecastWanted = 1 << 20;  // As Samples::followers, so that they cost as a batch.

bool KeepsHistory(const StreamSettings& from, const StreamSettings& to) {
  return GridRules(from) == GridRules(to) && from.history == to.history &&
         from.missing_values == to.missing_values;
}

uint64_t TrialSamples(const StreamParts& parts, const StreamSettings& settings) {
  if (KeepsHistory(parts.settings, settings)) return kModelTrialSamples;
  const size_t capacity = parts.series.history().capacity();
  if (!parts.grid.clock()) return capacity;
  const double span_ns = static_cast<double>(capacity) * static_cast<double>(*parts.grid.planned_step_ns());
  return Rounded(std::max(span_ns, kLeastTrialNs) / *parts.grid.interval_ns());
}

std::unique_ptr<StreamParts> Copy(const StreamParts& parts, std::string_view models, Training training) {
  auto copy = std::make_unique<StreamParts>(parts.settings, training, parts.catalogue);
  Archive::Load(Archive::Save(parts), *copy);
  copy->LoadModels(models);
  return copy;
}

uint64_t Readings(const StreamParts& parts) { return parts.series.history().CountObserved(); }

}  // namespace

size_t Standbys::bytes() const {
  size_t bytes = 0;
  for (const Standby& standby : standbys_) {
    bytes += sizeof(StreamParts) + standby.model_bytes + standby.parts->forecaster.index_bytes() +
             standby.parts->grid.undo_log().bytes() +
             standby.parts->series.history().size() * (sizeof(double) + sizeof(Slot));
  }
  return bytes;
}

void Standbys::PrepareChange(std::unique_ptr<StreamParts>& parts, const StreamSettings& settings) {
  if (KeepsState(parts->settings, settings)) return;
  const std::string models = Archive::Save(parts->forecaster);
  Standby outgoing{Copy(*parts, models, Training::kByJobs), TrialSamples(*parts, settings), models.size()};
  std::vector<Event> unheard;
  outgoing.parts->monitor.SetLimits({}, unheard);

  const auto merit = [&](const StreamParts& each) {
    return std::tuple(KeepsState(each.settings, settings), KeepsHistory(each.settings, settings),
                      Readings(each));
  };
  const auto best =
      std::ranges::max_element(standbys_, {}, [&](const Standby& each) { return merit(*each.parts); });
  if (best != standbys_.end() && merit(*best->parts) > merit(*parts)) {
    const std::unique_ptr<StreamParts> replaced =
        std::exchange(parts, Copy(*best->parts, Archive::Save(best->parts->forecaster), parts->training));
    parts->monitor = replaced->monitor;
    parts->monitor.ForgetErrors();
    parts->monitor.ForgetOvershoots();
    parts->counters = replaced->counters;
    parts->warmed_up = parts->warmed_up || replaced->warmed_up;
    if (KeepsState(parts->settings, settings)) standbys_.erase(best);
  }

  if (standbys_.size() == kMostStandbys) {
    standbys_.erase(std::ranges::min_element(standbys_.rbegin(), standbys_.rend(), {},
                                             [](const Standby& each) { return Readings(*each.parts); })
                        .base() -
                    1);
  }
  standbys_.push_back(std::move(outgoing));
}

void Standbys::Add(Samples samples) {
  samples.followers += kNoForecastWanted;
  std::vector<Event> unheard;
  for (Standby& standby : standbys_) {
    Pipeline(*standby.parts, unheard).Add(samples);
    if (!samples.partial) standby.parts->input.reset();
    standby.samples_left -= std::min<uint64_t>(standby.samples_left, samples.values.size());
  }
  std::erase_if(standbys_, [](const Standby& standby) { return standby.samples_left == 0; });
}

void Standbys::Backfill(const Samples& samples) {
  for (const Standby& standby : standbys_) takens::Backfill(*standby.parts, samples);
}

void Standbys::Transfer(Archive& archive, Catalogue catalogue) {
  for (uint32_t number = 1;
       archive.loading() ? number <= kMostStandbys && archive.Has(number) : number <= standbys_.size();
       ++number) {
    Standby& standby = archive.loading() ? standbys_.emplace_back() : standbys_[number - 1];
    archive(number, [&](Archive& own) {
      StreamSettings settings = own.loading() ? StreamSettings() : standby.parts->settings;
      std::string models = own.loading() ? "" : Archive::Save(standby.parts->forecaster);
      own(1, settings)(2, standby.samples_left)(3, models)(5, standby.model_bytes);
      if (own.loading())
        standby.parts = std::make_unique<StreamParts>(settings, Training::kByJobs, catalogue);
      own(4, *standby.parts);
      if (own.loading()) standby.parts->LoadModels(models);
    });
  }
}

}  // namespace takens
