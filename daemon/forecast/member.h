#pragma once

#include <memory>
#include <vector>

#include "forecast/participation.h"
#include "models/model_kind.h"

namespace takens {

// One model's place in an ensemble.
struct Member {
  explicit Member(const ModelKind& kind)
      : kind(&kind), model(kind.traits.needs_no_fit ? kind.blank() : nullptr) {}

  bool present() const { return model && !participation.resting(); }

  // A fit of another revision is left unread, and one that cannot be read costs no other model anything.
  void Transfer(Archive& archive) {
    uint32_t revision = outdated || archive.loading() ? 0 : kind->revision;
    archive(1, revision)(4, participation);
    if (!archive.loading()) {
      if (model && !outdated) archive(2, const_cast<Model&>(*model))(3, memory);
    } else if (!archive.Has(2)) {
      outdated = revision == 0;
    } else {
      outdated = revision != kind->revision || !LoadFit(archive);
    }
  }

  bool LoadFit(Archive& archive) try {
    Fit fit = kind->blank();
    std::vector<double> saved;
    archive(2, *fit)(3, saved);
    if (saved.size() != fit->memory_size()) return false;
    model = std::move(fit);
    memory = std::move(saved);
    return true;
  } catch (const DamagedState&) {
    return false;
  }

  const ModelKind* kind;
  std::shared_ptr<const Model> model;  // Null until it is fitted.
  std::vector<double> memory;          // As in Model::Track.
  Participation participation;
  bool outdated = false;  // It is new, or its saved fit was of no use, and none has been tried since.
};

}  // namespace takens
