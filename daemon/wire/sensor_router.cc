#include "wire/sensor_router.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/printable.h"
#include "wire/stream_namer.h"

namespace takens {

void SensorRouter::Route(DecodedBatch& batch) {
  bool whole = true;
  for (size_t run = 0; run < batch.size(); ++run) {
    const auto move = [&](std::string_view name) { return name.empty() || MoveToBranch(batch, run, name); };
    const bool kept = move(ByName(batch, run)) && (batch.labels().empty() || move(ByLabel(batch, run)));
    whole = whole && kept;
  }
  if (!whole) batch.RemoveUnnamed();
}

std::string_view SensorRouter::ByName(DecodedBatch& batch, size_t run) {
  const RunName name = batch.NameOf(run);
  if (name.sensor.empty()) {
    if (!name.may_be_shared || !sensors_.NoteNameless(name.stream)) return {};
    if (const SensorRecord* record = sensors_.Find(name.stream);
        record && !record->name.value_or("").empty()) {
      batch.Notify(fmt::format("readings with no name join those of {} in the stream {}",
                               Quoted(*record->name), Quoted(name.stream)));
    }
    return {};
  }

  const SensorRecord* record = sensors_.Find(name.stream);
  if (record != nullptr && record->name)
    return *record->name == name.sensor ? std::string_view() : name.sensor;
  // After `takens forget`, a sensor that has a branch must not leave it.
  name.WriteBranch(name.sensor, branch_);
  if (record = sensors_.Find(branch_); record != nullptr && record->is_branch) return name.sensor;
  const bool taken = sensors_.IsNameless(name.stream);
  sensors_.Update(name.stream, [&](SensorRecord& own) { own.name = taken ? "" : name.sensor; });
  return taken ? name.sensor : std::string_view();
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

bool SensorRouter::MoveToBranch(DecodedBatch& batch, size_t run, std::string_view name) {
  const RunName trunk = batch.NameOf(run);
  trunk.WriteBranch(name, branch_);
  if (const std::string fault = FaultOfName(branch_); !fault.empty()) {
    batch.NoteError(fault);
    batch.Rename(run, {});
    return false;
  }
  if (const SensorRecord* record = sensors_.Find(branch_); record == nullptr || !record->is_branch) {
    sensors_.Update(branch_, [](SensorRecord& own) { own.is_branch = true; });
    batch.Notify(fmt::format("the stream {} is another sensor's, so {} has the stream {}",
                             Quoted(trunk.stream), Quoted(name), Quoted(branch_)));
  }
  batch.Rename(run, {.stream = branch_, .suffix_size = trunk.suffix_size});
  return true;
}

}  // namespace takens
