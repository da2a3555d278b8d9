#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace takens::format1 {

// What a stream with this value of --model had learned, in format 2. Throws DamagedState.
std::string TranslateModels(std::string_view bytes, uint8_t method);

}  // namespace takens::format1
