// multiply FROM.db TO.db COUNT: saves the streams of FROM.db over and over, as sensor/00000 and so on.

#include <fmt/core.h>

#include <cstdio>

#include "saved_streams.h"

namespace takens {
namespace {

void WriteCopies(const std::vector<Snapshot>& sensors, const char* path, size_t count) {
  constexpr size_t kPerCommit = 200;
  StateFile file(path);
  for (size_t first = 0; first < count; first += kPerCommit) {
    file.Write([&] {
      for (size_t i = first; i < std::min(first + kPerCommit, count); ++i) {
        Snapshot copy = sensors[i % sensors.size()];
        copy.stream = fmt::format("sensor/{:05}", i);
        copy.Seal();
        file.PutCheckpoint({copy.key(), copy.series, copy.models});
      }
    });
  }
}

}  // namespace
}  // namespace takens

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: multiply FROM.db TO.db COUNT");
  takens::WriteCopies(takens::bench::ReadSavedStreams(argv[1]), argv[2], std::stoul(argv[3]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "multiply: %s\n", error.what());
  return 1;
}
