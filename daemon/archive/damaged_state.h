#pragma once

#include <stdexcept>

namespace takens {

// Saved bytes that do not describe a valid object.
class DamagedState : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace takens
