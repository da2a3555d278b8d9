#pragma once

#include <cstdint>
#include <string_view>

#include "engine/input.h"
#include "engine/shelf.h"

namespace takens {

// What a store needs to hear from the engine. Only WaitForRoom may block, and none may call the engine.
class Recorder {
 public:
  virtual ~Recorder() = default;

  // Hears each admitted input, one at a time and before it is applied. Returns its position, which never
  // falls within a stream.
  virtual uint64_t Record(const Input& input) = 0;
  // The stream has changed in a way that its inputs do not tell: it has new models or new settings.
  virtual void NoteUnrecordedChange(std::string_view stream) = 0;
  // Slows the input down while the store is behind.
  virtual void WaitForRoom() = 0;
  // Without one, no stream sleeps.
  virtual Shelf* shelf() { return nullptr; }
};

}  // namespace takens
