#pragma once

#include <span>

#include "settings/learning_options.h"

namespace takens {

struct ModelKind;

// Gives the models that a method uses.
using Catalogue = std::span<const ModelKind> (*)(Method method);

std::span<const ModelKind> BuiltInCatalogue(Method method);

}  // namespace takens
