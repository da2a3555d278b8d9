#pragma once

#include <vector>

#include "archive/archive.h"
#include "models/model_kind.h"

namespace takens {

// Keys saved scores by id. Arrays with a row for each model are saved raw, beside the ids of their rows, and
// loading moves each row to where its model now stands.
class ModelAxis {
 public:
  // Saves or loads, as this field, the ids of the models that have the trait, or else of all.
  ModelAxis(Archive& archive, uint32_t number, ModelKinds kinds, bool ModelTraits::* trait = nullptr)
      : archive_(archive) {
    for (const ModelKind& kind : kinds) {
      if (trait == nullptr || kind.traits.*trait) ids_.push_back(kind.id);
    }
    archive(number, saved_ = ids_);
  }

  size_t saved_size() const { return saved_.size(); }
  bool IsNew(size_t model) const { return std::ranges::count(saved_, ids_[model]) == 0; }

  // `values` is laid out as [outer][model][inner]. A new model's rows are zeros.
  template <class T>
  void Reindex(std::vector<T>& values, size_t outer, size_t inner) const {
    archive_.Require(values.size() == outer * saved_.size() * inner, "scores do not match the settings");
    if (saved_ == ids_) return;
    std::vector<T> moved(outer * ids_.size() * inner);
    for (size_t to = 0; to < ids_.size(); ++to) {
      const size_t from = std::ranges::find(saved_, ids_[to]) - saved_.begin();
      for (size_t i = 0; i < outer && from < saved_.size(); ++i) {
        std::copy_n(values.data() + (i * saved_.size() + from) * inner, inner,
                    moved.data() + (i * ids_.size() + to) * inner);
      }
    }
    values = std::move(moved);
  }

 private:
  const Archive& archive_;
  std::vector<uint32_t> ids_;
  std::vector<uint32_t> saved_;
};

}  // namespace takens
