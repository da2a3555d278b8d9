#pragma once

#include <cstdint>
#include <string>

#include "archive/archive.h"

namespace takens {

// A backup travels as these, each after its 32-bit length. The records in them keep their envelopes.
struct BackupRow {
  enum class Kind : uint8_t { kBegin, kCheckpoint, kJournalPage, kFact, kEnd };

  Kind kind = Kind::kBegin;
  std::string name;
  uint64_t number =
      0;  // A position. At the beginning the format's version, and at the end 1 if it is behind.
  std::string first;
  std::string second;

  void Transfer(Archive& archive) { archive(1, kind)(2, name)(3, number)(4, first)(5, second); }
};

}  // namespace takens
