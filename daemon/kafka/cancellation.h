#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace takens {

class Cancelled : public std::exception {};

// Asked often during a long wait. Once `requested` says so, the wait throws Cancelled.
class Cancellation {
 public:
  explicit Cancellation(std::function<bool()> requested) : requested_(std::move(requested)) {}

  void Check() const {
    if (requested_()) throw Cancelled();
  }

  void Await(const std::function<bool()>& done) const {
    for (; !done(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) Check();
  }

 private:
  std::function<bool()> requested_;
};

}  // namespace takens
