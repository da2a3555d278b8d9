#pragma once

#include <cstddef>
#include <string_view>

namespace takens {

// How many of the leading bytes are well-formed UTF-8.
size_t ValidUtf8Size(std::string_view text);

}  // namespace takens
