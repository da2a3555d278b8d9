#pragma once

#include <string_view>

#include "models/lesson.h"

namespace takens {

enum class Role : uint8_t {
  kNaive,       // Needs no fit to serve, and is the yardstick of skill.
  kCheap,       // Always fitted.
  kCostly,      // Fitted only for as long as it earns weight.
  kIterated,    // Costly, and slow to forecast too, so it serves only with a large share of the weight.
  kSpecialist,  // Iterated too, and only for deterministic signals, which it may forecast alone.
};

struct ModelKind {
  std::string_view name;
  Role role;
  Fit (*fit)(const Lesson&);
  Fit (*blank)();  // To load into; for a naive model, also ready to serve.

  bool costly() const { return role >= Role::kCostly; }
  bool slow() const { return role >= Role::kIterated; }
};

template <class Kind>
constexpr ModelKind KindOf(std::string_view name, Role role) {
  return {name, role, &Kind::Train, []() -> Fit { return std::make_unique<Kind>(); }};
}

inline constexpr size_t kNaiveModels = 3;
inline constexpr size_t kMostModels = 10;

// The models that a method uses, in order of role and starting with the last value.
std::span<const ModelKind> Catalogue(Method method);

}  // namespace takens
