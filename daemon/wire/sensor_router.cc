#include "wire/sensor_router.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/printable.h"
#include "wire/stream_namer.h"

namespace takens {
namespace {

double FirstValue(const DecodedBatch& batch, size_t run) {
  const std::span<const double> values = batch[run].samples.values;
  return values.empty() ? NAN : values.front();
}

// The message's label under the same key, if that differs.
std::string_view OtherLabel(const DecodedBatch& batch, const Label& own) {
  const auto label = std::ranges::find(batch.labels(), own.pointer, &Label::pointer);
  return label == batch.labels().end() || label->text == own.text ? std::string_view() : label->text;
}

void NoteClash(DecodedBatch& batch, std::string_view stream, std::string_view trunk) {
  batch.Notify(
      fmt::format("the stream {} mixes its own topic's readings with those of a sensor under {}; see "
                  "--stream-name",
                  Quoted(stream), Quoted(trunk)));
}

}  // namespace

void SensorRouter::Route(DecodedBatch& batch) {
  bool whole = true;
  for (size_t run = 0; run < batch.size(); ++run) {
    std::string_view name = ByName(batch, run);
    if (name.empty()) name = ByLabel(batch, run);
    // A further key may tell apart the sensors of a branch.
    while (!name.empty() && MoveToBranch(batch, run, name)) name = ByLabel(batch, run);
    whole = whole && name.empty();
  }
  if (!whole) batch.RemoveUnnamed();
}

void SensorRouter::NoteNameless(DecodedBatch& batch, size_t run) {
  const RunName name = batch.NameOf(run);
  if (!name.may_be_shared || !sensors_.NoteNameless(name.stream, FirstValue(batch, run))) return;
  const SensorRecord* record = sensors_.Find(name.stream);
  const std::optional<std::string> owner = record != nullptr ? record->name : std::nullopt;
  if (record != nullptr && record->is_branch) NoteClash(batch, name.stream, record->trunk);
  if (owner == "") return;
  if (owner && !record->name_came_late) {
    batch.Notify(fmt::format("readings with no name join those of {} in the stream {}", Quoted(*owner),
                             Quoted(name.stream)));
    return;
  }
  sensors_.Update(name.stream, [](SensorRecord& own) { own.name = ""; });
  if (!owner) return;
  // They had not ended, so the name was another sensor's.
  name.WriteBranch(*owner, branch_);
  if (FaultOfName(branch_).empty()) OpenBranch(batch, name.stream, *owner);
}

std::string_view SensorRouter::ByName(DecodedBatch& batch, size_t run) {
  const RunName name = batch.NameOf(run);
  if (name.sensor.empty()) {
    NoteNameless(batch, run);
    return {};
  }

  const SensorRecord* record = sensors_.Find(name.stream);
  if (record != nullptr && !record->name.value_or("").empty())
    return *record->name == name.sensor ? std::string_view() : name.sensor;
  const bool taken = record != nullptr && record->name;
  // After `takens forget`, a sensor that has a branch must not leave it.
  name.WriteBranch(name.sensor, branch_);
  if (record = sensors_.Find(branch_); record != nullptr && record->is_branch) return name.sensor;
  if (taken && !(keys_name_ && sensors_.ContinueNameless(name.stream, FirstValue(batch, run))))
    return name.sensor;
  sensors_.Update(name.stream, [&](SensorRecord& own) {
    own.name = name.sensor;
    own.name_came_late = taken;
  });
  if (taken)
    batch.Notify(fmt::format("the readings of the stream {} now have the name {}", Quoted(name.stream),
                             Quoted(name.sensor)));
  return {};
}

std::string_view SensorRouter::ByLabel(DecodedBatch& batch, size_t run) {
  if (batch.labels().empty()) return {};
  const Input input = batch[run];
  if (const SensorRecord* record = sensors_.Find(input.stream)) {
    for (const Label& own : record->labels) {
      if (const std::string_view other = OtherLabel(batch, own); !other.empty()) return other;
    }
    constexpr size_t kMostLabels = 8;  // Keys may be data, and a record must stay small.
    if (record->labels.size() >= kMostLabels) return {};
  }
  const std::optional<LabelWatch::Finding> found = watch_.Note(input, batch.labels());
  if (!found) return {};
  const Label& first = found->first;
  if (found->verdict == LabelVerdict::kDoubtful) {
    batch.Notify(
        fmt::format("the values at {} may label several sensors, which the stream {} mixes; "
                    "give --name-pointer that key, or none",
                    Quoted(first.pointer), Quoted(input.stream)));
    return {};
  }
  sensors_.Update(input.stream, [&](SensorRecord& own) { own.labels.push_back(first); });
  batch.Notify(
      fmt::format("the values at {} take turns as sensors do, so the stream {} keeps only {} from now "
                  "on; see --name-pointer",
                  Quoted(first.pointer), Quoted(input.stream), Quoted(first.text)));
  return OtherLabel(batch, first);
}

void SensorRouter::OpenBranch(DecodedBatch& batch, std::string_view trunk, std::string_view name) {
  if (const SensorRecord* record = sensors_.Find(branch_)) {
    if (record->is_branch) return;
    if (record->name) NoteClash(batch, branch_, trunk);
  }
  sensors_.Update(branch_, [&](SensorRecord& own) {
    own.is_branch = true;
    own.trunk = trunk;
  });
  batch.Notify(fmt::format("the stream {} is another sensor's, so {} has the stream {}", Quoted(trunk),
                           Quoted(name), Quoted(branch_)));
}

bool SensorRouter::MoveToBranch(DecodedBatch& batch, size_t run, std::string_view name) {
  const RunName trunk = batch.NameOf(run);
  trunk.WriteBranch(name, branch_);
  if (const std::string fault = FaultOfName(branch_); !fault.empty()) {
    batch.NoteError(fault);
    batch.Rename(run, {});
    return false;
  }
  OpenBranch(batch, trunk.stream, name);
  batch.Rename(run, {.stream = branch_, .suffix_size = trunk.suffix_size});
  return true;
}

}  // namespace takens
