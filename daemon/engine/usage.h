#pragma once

#include <cstddef>
#include <initializer_list>

namespace takens {

// What one stream, or all together, count for against the limits.
struct Usage {
  size_t awake = 0;
  size_t asleep = 0;
  size_t forgotten = 0;
  size_t held_bytes = 0;      // With histories as long as they are now,
  size_t reserved_bytes = 0;  // and as long as room is kept for.
  size_t training_bytes = 0;
  size_t dormant_bytes = 0;  // The part of either that is for the asleep and the forgotten.
  size_t shelved_bytes = 0;  // On disk.

  // Takes out what a stream counted for, and puts in what it does now.
  void Replace(const Usage& before, const Usage& after) {
    for (const auto member :
         {&Usage::awake, &Usage::asleep, &Usage::forgotten, &Usage::held_bytes, &Usage::reserved_bytes,
          &Usage::training_bytes, &Usage::dormant_bytes, &Usage::shelved_bytes}) {
      this->*member += after.*member - before.*member;
    }
  }
};

}  // namespace takens
