#pragma once

#include <string>
#include <string_view>

namespace takens {

// Whose a run of samples is. It owns nothing.
struct RunName {
  std::string_view stream;
  // The payload's own name for its sensor, if `stream` does not already follow from that.
  std::string_view sensor;
  size_t suffix_size = 0;      // Of what follows the topic in `stream`, as "/level" does in {topic}/level.
  bool may_be_shared = false;  // Other messages could give the same stream with a `sensor`.

  // The stream of a further sensor, for which TOPIC/NAME stands where the topic did.
  void WriteBranch(std::string_view name, std::string& branch) const {
    branch.assign(stream, 0, stream.size() - suffix_size).append("/").append(name);
    branch.append(stream, stream.size() - suffix_size);
  }
};

}  // namespace takens
