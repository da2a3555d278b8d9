#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "engine/input_buffer.h"

// The bytes that the database holds. docs/state.md describes them.

namespace takens {

// Appends a checksum that also covers whose record it is and where it belongs.
void Seal(std::string& record, std::string_view stream, uint64_t position);
// Takes the checksum off, and returns whether it was right.
bool Unseal(std::string_view& record, std::string_view stream, uint64_t position);

// The inputs of one commit, at consecutive positions, each sealed by itself.
struct JournalPage {
  uint64_t position = 0;  // Of the first.
  std::string bytes;
};

// `inputs` is not empty.
JournalPage EncodeJournalPage(const InputBuffer& inputs);
// Visits the inputs that are whole, and returns whether all were.
bool DecodeJournalPage(uint64_t position, std::string_view bytes,
                       const std::function<void(const Input&)>& visit);

}  // namespace takens
