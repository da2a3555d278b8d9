#pragma once

#include <algorithm>
#include <bitset>
#include <string_view>

#include "models/fit_request.h"

namespace takens {

// All that the rest of Takens knows of a model's nature.
struct ModelTraits {
  bool needs_no_fit = false;  // Its blank is ready to serve.
  bool naive = false;         // It is a yardstick of skill, and needs no fit.
  bool fallback = false;      // It answers whenever there is any value. One naive model is this.
  bool prior = false;         // It leads a new stream, until the others have shown that they do better.
  bool requested = false;     // The user named it, so it takes all the weight wherever it answers.
  bool nonlinear = false;     // Weight on it is a sign that costly fits will pay.
  bool costly = false;        // A fit takes seconds, so it is refitted only while it earns weight.
  bool scans = false;         // Its forecasts search the history, so it must gain more than others to serve.
  bool slow = false;          // Its forecasts take long, so it serves only where it gains much.
  bool specialist = false;    // For deterministic signals, which it may forecast alone.
  bool searches = false;  // Its fit carries a search on from one refit to the next, which may yet succeed.
  bool interpolates = false;    // Between the examples that it keeps, so it gains most as the history grows.
  bool needs_calendar = false;  // It needs no fit, and is absent unless the stream's calendar forecasts.
};

struct ModelKind {
  // Its saved fits and scores are found by this. It never changes, and is never given to another model.
  uint32_t id;
  // From 1. Raise it when a saved fit would no longer load or mean the same, and that fit is made again.
  uint32_t revision;
  std::string_view name;
  ModelTraits traits;
  Fit (*fit)(const FitRequest&);
  Fit (*blank)();  // To load into.
};

template <class Kind>
constexpr ModelKind KindOf(uint32_t id, uint32_t revision, std::string_view name, ModelTraits traits,
                           Fit (*fit)(const FitRequest&) = &Kind::Train) {
  return {id, revision, name, traits, fit, []() -> Fit { return std::make_unique<Kind>(); }};
}

// The models of one stream. Their places in it serve as indices, and are never saved.
using ModelKinds = std::span<const ModelKind>;

// Sizes the scratch arrays, and nothing that is saved.
inline constexpr size_t kMostModels = 16;
using ModelSet = std::bitset<kMostModels>;

inline ModelSet ModelsWith(ModelKinds kinds, bool ModelTraits::* trait) {
  ModelSet models;
  for (size_t m = 0; m < kinds.size(); ++m) models[m] = kinds[m].traits.*trait;
  return models;
}

// kinds.size() if no model has the trait.
inline size_t FindModel(ModelKinds kinds, bool ModelTraits::* trait) {
  return std::ranges::find_if(kinds, trait, &ModelKind::traits) - kinds.begin();
}

}  // namespace takens
