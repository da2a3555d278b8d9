#pragma once

#include <functional>
#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

// One ridge regression for each lead. The leads share most features, and each has a few of its own:
//
//   y[lead] = shared . W[:, lead] + own[:, lead] . V[:, lead]
//
// The shared block is factorised once, and each lead solves only its small Schur complement.
class TAKENS_NUMERICS MultiRidge {
 public:
  // A row is the shared features, then `own` runs of one value for each lead, then the leads' targets.
  MultiRidge(int shared, int own, int leads);

  // Folds in `count` more rows. `row(i, out)` writes one, already multiplied by the root of its weight.
  void Add(size_t count, const std::function<void(size_t, std::span<double>)>& row);

  // W and then V, row-major and `leads` wide, with only the first `used` shared features in play. Feature j
  // is penalised by penalties[j] (own features follow the shared). Empty if the system is singular.
  std::vector<double> Solve(std::span<const double> penalties, int used) const;

 private:
  int shared_, own_, leads_;
  std::vector<double> gram_;      // shared x shared, lower triangle
  std::vector<double> cross_;     // shared x ((own + 1) leads)
  std::vector<double> own_gram_;  // leads x (own + 1)^2
};

}  // namespace takens::numerics
