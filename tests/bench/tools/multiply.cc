// multiply FROM.db TO.db COUNT: saves the streams of FROM.db over and over, as sensor/00000 and so on.

#include <fmt/core.h>

#include <cstdio>
#include <map>

#include "engine/snapshot.h"
#include "store/records.h"
#include "store/state_file.h"

namespace takens {
namespace {

std::vector<Snapshot> ReadSensors(const char* path) {
  std::map<std::string, Snapshot> by_name;
  StateFile(path).ReadCheckpoints([&](CheckpointRow row) {
    if (!Unseal(row.series, row.stream, row.position) || !Unseal(row.models, row.stream, row.position)) {
      throw std::runtime_error("a record is damaged");
    }
    by_name[std::string(row.stream)] = {{}, row.position, std::string(row.series), std::string(row.models)};
    return true;
  });
  std::vector<Snapshot> sensors;
  sensors.reserve(by_name.size());
  for (auto& [name, snapshot] : by_name) sensors.push_back(std::move(snapshot));
  if (sensors.empty()) throw std::runtime_error("there are no streams to copy");
  return sensors;
}

void WriteCopies(const std::vector<Snapshot>& sensors, const char* path, size_t count) {
  constexpr size_t kPerCommit = 200;
  StateFile file(path);
  for (size_t first = 0; first < count; first += kPerCommit) {
    file.Write([&] {
      for (size_t i = first; i < std::min(first + kPerCommit, count); ++i) {
        Snapshot copy = sensors[i % sensors.size()];
        copy.stream = fmt::format("sensor/{:05}", i);
        Seal(copy.series, copy.stream, copy.position);
        Seal(copy.models, copy.stream, copy.position);
        file.PutCheckpoint({copy.stream, copy.position, copy.series, copy.models});
      }
    });
  }
}

}  // namespace
}  // namespace takens

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: multiply FROM.db TO.db COUNT");
  takens::WriteCopies(takens::ReadSensors(argv[1]), argv[2], std::stoul(argv[3]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "multiply: %s\n", error.what());
  return 1;
}
