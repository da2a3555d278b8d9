#include "numerics/multi_ridge.h"

#include <Eigen/Cholesky>

namespace takens::numerics {

MultiRidge::MultiRidge(int shared, int own, int leads)
    : shared_(shared),
      own_(own),
      leads_(leads),
      gram_(shared * shared),
      cross_(shared * (own + 1) * leads),
      own_gram_(leads * (own + 1) * (own + 1)) {}

void MultiRidge::Add(size_t count, const std::function<void(size_t, std::span<double>)>& row) {
  using Eigen::MatrixXd;
  constexpr size_t kBlock = 128;
  const int runs = own_ + 1;
  MatrixXd gram = MatrixXd::Map(gram_.data(), shared_, shared_);
  MatrixXd cross = MatrixXd::Map(cross_.data(), shared_, runs * leads_);
  auto own_gram = MatrixXd::Map(own_gram_.data(), leads_, runs * runs);
  MatrixXd block;
  for (size_t first = 0; first < count; first += kBlock) {
    block.resize(shared_ + runs * leads_, std::min(kBlock, count - first));
    for (Eigen::Index i = 0; i < block.cols(); ++i) {
      row(first + i, std::span(block.col(i).data(), block.rows()));
      const auto run = [&](int a) { return block.col(i).segment(shared_ + a * leads_, leads_); };
      for (int a = 0; a < own_; ++a) {
        for (int b = a; b < runs; ++b) own_gram.col(a * runs + b) += run(a).cwiseProduct(run(b));
      }
    }
    gram.selfadjointView<Eigen::Lower>().rankUpdate(block.topRows(shared_));
    cross.noalias() += block.topRows(shared_) * block.bottomRows(runs * leads_).transpose();
  }
  std::ranges::copy(gram.reshaped(), gram_.begin());
  std::ranges::copy(cross.reshaped(), cross_.begin());
}

std::vector<double> MultiRidge::Solve(std::span<const double> penalties, int used) const {
  using Eigen::MatrixXd;
  const int runs = own_ + 1;
  MatrixXd gram = MatrixXd::Map(gram_.data(), shared_, shared_).topLeftCorner(used, used);
  gram.diagonal() += Eigen::VectorXd::Map(penalties.data(), used);
  const Eigen::LLT<MatrixXd> factor(gram);
  if (factor.info() != Eigen::Success) return {};
  const MatrixXd cross = MatrixXd::Map(cross_.data(), shared_, runs * leads_).topRows(used);
  MatrixXd solved = cross;
  factor.solveInPlace(solved);

  std::vector<double> weights((used + own_) * leads_);
  auto by_lead = MatrixXd::Map(weights.data(), leads_, used + own_);
  MatrixXd schur(own_, own_);
  MatrixXd own_weights(own_, 1);
  for (int lead = 0; lead < leads_; ++lead) {
    const auto reduced = [&](int a, int b) {
      return own_gram_[(a * runs + b) * leads_ + lead] -
             cross.col(a * leads_ + lead).dot(solved.col(b * leads_ + lead));
    };
    for (int a = 0; a < own_; ++a) {
      for (int b = a; b < own_; ++b) schur(a, b) = schur(b, a) = reduced(a, b);
      schur(a, a) += penalties[shared_ + a];
      own_weights(a) = reduced(a, own_);
    }
    if (own_ > 0) {
      const Eigen::LLT<MatrixXd> own_factor(schur);
      if (own_factor.info() != Eigen::Success) return {};
      own_factor.solveInPlace(own_weights);
    }
    auto shared_weights = solved.col(own_ * leads_ + lead);
    for (int a = 0; a < own_; ++a) {
      shared_weights -= own_weights(a) * solved.col(a * leads_ + lead);
      by_lead(lead, used + a) = own_weights(a);
    }
    by_lead.row(lead).head(used) = shared_weights;
  }
  return weights;
}

}  // namespace takens::numerics
