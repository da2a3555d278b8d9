#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace takens {

class Archive;

// The upper tail of a stream's scaled errors, and from it the size that steady noise passes only about
// twice in 100,000 samples. Errors are scaled so that Gaussian ones are in standard deviations.
//
// While the largest errors are no larger than a Gaussian's, that size is the Gaussian one. Otherwise the
// tail is extended as a power law, with Hill's estimate of its exponent.
class ErrorTail {
 public:
  void Note(float error);
  // Takes an error that is not part of the noise, so far as is known, into largest() alone.
  void NoteOutlier(float error);

  // Errors in the window, which is the last one to two blocks.
  uint32_t count() const { return recent_count_ + (rolled_ ? kBlock : 0); }
  float rare_size() const { return rare_size_; }
  float largest() const;

  void Transfer(Archive& archive);

 private:
  static constexpr uint32_t kBlock = 16384;
  static constexpr size_t kKept = 32;

  struct Block {
    std::array<float, kKept> top{};  // Largest first.
    float outlier = 0;
  };

  void Estimate();

  Block recent_;
  Block older_;
  uint32_t recent_count_ = 0;
  bool rolled_ = false;
  float rare_size_ = 1e30F;
};

}  // namespace takens
