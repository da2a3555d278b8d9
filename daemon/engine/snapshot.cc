#include "engine/snapshot.h"

#include "engine/resident.h"

namespace takens {
namespace {

constexpr char kWholeSeries = 'S';
constexpr char kFirstInputOnly = 'F';

}  // namespace

std::optional<Snapshot> TakeSnapshot(const Resident& resident) {
  if (resident.first_input) {
    return Snapshot{resident.name, resident.position, Archive::Save(*resident.first_input) + kFirstInputOnly};
  }
  if (!resident.stream) return std::nullopt;
  return Snapshot{resident.name, resident.position, resident.stream->SaveSeries() + kWholeSeries,
                  resident.stream->SaveModels()};
}

void LoadSnapshot(const Snapshot& snapshot, Training training, Resident& resident) {
  resident.position = snapshot.position;
  resident.stream.reset();
  resident.first_input.reset();

  const std::string_view series = std::string_view(snapshot.series).substr(0, snapshot.series.size() - 1);
  if (snapshot.series.ends_with(kWholeSeries)) {
    resident.stream = Stream::LoadSeries(series, training);
    if (!snapshot.models.empty()) resident.stream->LoadModels(snapshot.models);
  } else if (snapshot.series.ends_with(kFirstInputOnly)) {
    FirstInput first_input;
    Archive::Load(series, first_input);
    resident.first_input = std::move(first_input);
  } else {
    throw DamagedState("a record of an unknown kind");
  }
}

}  // namespace takens
