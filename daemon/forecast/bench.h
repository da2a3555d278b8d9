#pragma once

#include <algorithm>

#include "archive/archive.h"

namespace takens {

// Whether a costly model takes part in a refit. One that could not be fitted, or that has carried no weight
// for a few refits, sits out, and for three times as many refits each time.
class Bench {
 public:
  bool Plays(bool fitted, bool useful) {
    if (useful) *this = {};
    if (played_ && !useful && (!fitted || ++strikes_ >= (next_term_ == 1 ? 3U : 2U))) {
      refits_left_ = next_term_;
      next_term_ = std::min(3 * next_term_, 9U);
      strikes_ = 0;
    }
    played_ = refits_left_ == 0;
    if (!played_) --refits_left_;
    return played_;
  }

  void Transfer(Archive& archive) { archive(played_, strikes_, refits_left_, next_term_); }

 private:
  bool played_ = false;
  uint32_t strikes_ = 0;
  uint32_t refits_left_ = 0;
  uint32_t next_term_ = 1;
};

}  // namespace takens
