#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "engine/input_buffer.h"

namespace takens {

// The inputs of one commit, at consecutive positions, each sealed by itself.
struct JournalPage {
  uint64_t position = 0;  // Of the first.
  std::string bytes;
};

// `inputs` is not empty.
JournalPage EncodeJournalPage(const InputBuffer& inputs);
// Visits the inputs that are whole, and returns whether all were. Throws NewerState.
bool DecodeJournalPage(uint64_t position, std::string_view bytes,
                       const std::function<void(const Input&)>& visit);

}  // namespace takens
