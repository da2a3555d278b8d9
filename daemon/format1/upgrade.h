#pragma once

#include <string>
#include <string_view>

#include "archive/envelope.h"

// Turns the records of format 1, which Takens 0.1.0 wrote, into sealed records of format 2. One that is
// damaged comes out empty, and so still counts as damaged.
//
// This folder is frozen. It knows only the two formats' bytes and none of the classes that they describe, so
// those may gain and lose fields with no change here.

namespace takens::format1 {

struct Checkpoint {
  std::string series;
  std::string models;
};

// From SQLite.
Checkpoint UpgradeRow(std::string_view series, std::string_view models, RecordKey key);
std::string UpgradeJournalPage(std::string_view page, uint64_t position);

// From Kafka. The marker comes without its first byte, and a checkpoint's chunks come joined.
std::string UpgradeMarker(std::string_view marker, RecordKey key);
std::string UpgradeHead(std::string_view head, RecordKey key);
Checkpoint UpgradeChunks(std::string_view chunks, size_t series_bytes, RecordKey key);

}  // namespace takens::format1
