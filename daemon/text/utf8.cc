#include "text/utf8.h"

#include <boost/locale/utf.hpp>

namespace takens {

size_t ValidUtf8Size(std::string_view text) {
  namespace utf = boost::locale::utf;
  auto valid_end = text.begin();
  for (auto at = valid_end; utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()));)
    valid_end = at;
  return valid_end - text.begin();
}

}  // namespace takens
