#include "views/event_csv.h"

#include <fmt/format.h>

#include "text/printable.h"
#include "text/timestamp.h"
#include "views/messages.h"

namespace takens::cli {

std::string EventCsvRow(const v1::Event& event, bool timed) {
  return fmt::format("{},{},{},{},{},{},{}\n", CsvField(event.stream()), event.origin(),
                     timed ? FormatTime(event.time_ns()) : "", KindOf(event), SideOf(event), event.ended(),
                     CsvField(event.detail()));
}

}  // namespace takens::cli
