#include "watch/watch_writer.h"

#include "watch/csv_writer.h"
#include "watch/influx_writer.h"
#include "watch/json_writer.h"
#include "watch/table_writer.h"

namespace takens::cli {

std::unique_ptr<WatchWriter> MakeWatchWriter(WatchFormat format) {
  switch (format) {
    case WatchFormat::kJson:
      return std::make_unique<JsonWriter>();
    case WatchFormat::kCsv:
      return std::make_unique<CsvWriter>();
    case WatchFormat::kInflux:
      return std::make_unique<InfluxWriter>();
    case WatchFormat::kTable:
      break;
  }
  return std::make_unique<TableWriter>();
}

}  // namespace takens::cli
