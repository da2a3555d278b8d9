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

}  // namespace

void SensorRouter::Route(DecodedBatch& batch) {
  bool whole = true;
  for (size_t run = 0; run < batch.size(); ++run) {
    const auto move = [&](std::string_view name) { return name.empty() || MoveToBranch(batch, run, name); };
    const bool kept = move(ByName(batch, run)) && (batch.labels().empty() || move(ByLabel(batch, run)));
    whole = whole && kept;
  }
  if (!whole) batch.RemoveUnnamed();
}

void SensorRouter::NoteNameless(DecodedBatch& batch, size_t run) {
  const RunName name = batch.NameOf(run);
  if (!name.may_be_shared || !sensors_.NoteNameless(name.stream, FirstValue(batch, run))) return;
  const SensorRecord* record = sensors_.Find(name.stream);
  const std::optional<std::string> owner = record != nullptr ? record->name : std::nullopt;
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
  const Input input = batch[run];
  const SensorRecord* record = sensors_.Find(input.stream);
  if (record == nullptr || record->label_pointer.empty()) {
    const std::optional<Label> found = watch_.Note(input, batch.labels());
    if (!found) return {};
    sensors_.Update(input.stream, [&](SensorRecord& own) {
      own.label_pointer = found->pointer;
      own.label = found->text;
    });
    batch.Notify(
        fmt::format("the values at {} take turns as sensors do, so the stream {} keeps only {} from now "
                    "on; see --name-pointer",
                    Quoted(found->pointer), Quoted(input.stream), Quoted(found->text)));
    record = sensors_.Find(input.stream);
  }
  const auto label = std::ranges::find(batch.labels(), record->label_pointer, &Label::pointer);
  return label == batch.labels().end() || label->text == record->label ? std::string_view() : label->text;
}

void SensorRouter::OpenBranch(DecodedBatch& batch, std::string_view trunk, std::string_view name) {
  if (const SensorRecord* record = sensors_.Find(branch_); record != nullptr && record->is_branch) return;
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
