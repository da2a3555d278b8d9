#pragma once

#include <memory>
#include <string>

namespace takens::v1 {
class Event;
class Forecast;
}  // namespace takens::v1

namespace takens::cli {

// How `takens watch` writes what it hears. Each call appends whole lines.
class WatchWriter {
 public:
  virtual ~WatchWriter() = default;

  virtual void Write(std::string& out, const v1::Forecast& forecast) = 0;
  virtual void Write(std::string& out, const v1::Event& event) = 0;
};

enum class WatchFormat : uint8_t { kTable, kJson, kCsv, kInflux };

std::unique_ptr<WatchWriter> MakeWatchWriter(WatchFormat format);

}  // namespace takens::cli
