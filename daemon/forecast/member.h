#pragma once

#include <memory>
#include <vector>

#include "forecast/participation.h"
#include "models/model_kind.h"

namespace takens {

// One model's place in an ensemble.
struct Member {
  explicit Member(const ModelKind& kind) : kind(&kind), model(kind.traits.naive ? kind.blank() : nullptr) {}

  // A fit of another revision is left unread.
  void Transfer(Archive& archive) {
    uint32_t revision = outdated || archive.loading() ? 0 : kind->revision;
    archive(1, revision)(4, participation);
    if (archive.loading()) {
      outdated = revision != kind->revision;
      if (!outdated && archive.Has(2)) model = kind->blank();
    }
    if (outdated || !model) return;
    archive(2, const_cast<Model&>(*model))(3, memory);
    archive.Require(memory.size() == model->memory_size(), "a model's memory does not match it");
  }

  const ModelKind* kind;
  std::shared_ptr<const Model> model;  // Null until it is fitted.
  std::vector<double> memory;          // As in Model::Track.
  Participation participation;
  bool outdated = false;  // The saved state had no fit of this revision, and none has been tried since.
};

}  // namespace takens
