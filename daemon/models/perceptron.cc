#include "models/perceptron.h"

#include <algorithm>

#include "archive/archive.h"

namespace takens {

constexpr int kWidestSavedLayer = 1 << 20;  // A sanity bound.

bool Perceptron::Start(std::vector<int> shape, const Perceptron* earlier, uint64_t seed) {
  widths = std::move(shape);
  const bool warm = earlier != nullptr && earlier->widths == widths;
  parameters = warm ? earlier->parameters : numerics::InitialParameters(widths, seed);
  return warm;
}

void Perceptron::ShrinkAndPerturb(double keep, uint64_t seed) {
  const std::vector<float> fresh = numerics::InitialParameters(widths, seed);
  for (size_t i = 0; i < fresh.size(); ++i) parameters[i] = keep * parameters[i] + (1 - keep) * fresh[i];
}

void Perceptron::Transfer(Archive& archive) {
  archive(1, widths)(2, parameters);
  const auto sane = [](int width) { return width > 0 && width < kWidestSavedLayer; };
  archive.Require(widths.size() >= 2 && std::ranges::all_of(widths, sane) &&
                      parameters.size() == numerics::ParameterCount(widths),
                  "a network's parameters do not match its shape");
}

}  // namespace takens
