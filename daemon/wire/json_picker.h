#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace takens {

// Finds the scalars at some JSON Pointers in one pass, building no document. Numbers come as the text that
// was sent, since Boost.JSON's own conversion can be off in the last digit, and a time has nineteen.
class JsonPicker {
 public:
  // Gets the pointer's index and the scalar: a number's or a string's text, "1" for true, "0" for false and
  // nothing for null, NaN and Infinity. A pointer to an array gets each of its scalars in turn.
  using Take = std::function<void(size_t pointer, std::string_view scalar)>;

  // Gets each other member of an object that could be a label: a string, or a whole number under a key that
  // ends as an identifier's does.
  using TakeOther = std::function<void(std::string_view pointer, std::string_view scalar, bool is_number)>;

  JsonPicker(std::vector<std::string> pointers, Take take, TakeOther take_other = {});
  ~JsonPicker();

  // Throws MalformedPayload unless `json` is one document.
  void Pick(std::string_view json);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace takens
