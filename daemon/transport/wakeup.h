#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>

namespace takens {

// A descriptor by which any thread can end another's poll().
class Wakeup {
 public:
  Wakeup() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  }
  Wakeup(const Wakeup&) = delete;
  Wakeup& operator=(const Wakeup&) = delete;
  ~Wakeup() { close(descriptor_); }

  void Raise() const { eventfd_write(descriptor_, 1); }
  void Clear() const {
    eventfd_t ignored = 0;
    eventfd_read(descriptor_, &ignored);
  }
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace takens
