#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace takens {

enum class Method : uint8_t { kAuto, kRidge, kMlp };

// How a series is learned. Whatever is unset is chosen from the data.
struct LearningOptions {
  Method method = Method::kAuto;
  std::optional<int> dimension;
  std::optional<int> delay;
  std::optional<double> alpha;
  std::vector<int> hidden;
  std::optional<int> epochs;
  std::optional<int> batch_size;
  std::optional<double> learning_rate;
  std::optional<int> retrain_every;
  uint64_t seed = 0;

  bool operator==(const LearningOptions&) const = default;

  template <class Archive>
  void Transfer(Archive& archive) {
    archive(1, method)(2, dimension)(3, delay)(4, alpha)(5, hidden)(6, epochs)(7, batch_size)(
        8, learning_rate)(9, retrain_every)(10, seed);
  }
};

}  // namespace takens
