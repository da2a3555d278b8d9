#include "engine/snapshot.h"

#include "engine/stream_entry.h"

namespace takens {
namespace {

constexpr char kWholeSeries = 'S';
constexpr char kFirstInputOnly = 'F';

}  // namespace

std::optional<Snapshot> TakeSnapshot(const StreamEntry& entry) {
  if (entry.first_input) {
    return Snapshot{entry.name, entry.position, Archive::Save(*entry.first_input) + kFirstInputOnly};
  }
  if (!entry.stream) return std::nullopt;
  return Snapshot{entry.name, entry.position, entry.stream->SaveSeries() + kWholeSeries,
                  entry.stream->SaveModels()};
}

void LoadSnapshot(const Snapshot& snapshot, Training training, StreamEntry& entry) {
  entry.position = snapshot.position;
  entry.stream.reset();
  entry.first_input.reset();

  const std::string_view series = std::string_view(snapshot.series).substr(0, snapshot.series.size() - 1);
  if (snapshot.series.ends_with(kWholeSeries)) {
    entry.stream = Stream::LoadSeries(series, training);
    if (!snapshot.models.empty()) entry.stream->LoadModels(snapshot.models);
  } else if (snapshot.series.ends_with(kFirstInputOnly)) {
    FirstInput first_input;
    Archive::Load(series, first_input);
    entry.first_input = std::move(first_input);
  } else {
    throw DamagedState("a record of an unknown kind");
  }
}

}  // namespace takens
