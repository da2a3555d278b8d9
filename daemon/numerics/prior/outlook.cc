// The network's slow half.

#include <algorithm>

#include "numerics/prior/context_features.h"
#include "numerics/prior/copies.h"
#include "numerics/prior/lag_features.h"
#include "numerics/prior/weights.h"

namespace takens::numerics::prior {
namespace {

using Column = Floats<kCandidates>;
using Columns = Floats<kCandidates, kHeads>;

// As in pretraining/network.py.
constexpr float kScoreGain = 3;
constexpr float kShareGain = 0.5F;
constexpr float kLeastSpreadSquared = 1e-5F;
constexpr int kMedianHeads = 2;
constexpr int kMedianRounds = 3;
constexpr float kMedianSoftness = 0.15F;

// A head's template is the weighted mean of gain x copy + shift, or for the first few their median.
struct Heads {
  Columns weights;
  Columns gains;
  Columns shifts;
};

Heads RunSlowHalf(const Floats<kContextFeatures>& context, const LagFeatures& lags, int count,
                  std::span<float, kPresentWidth> summary) {
  Column present = Column::Zero();
  present.head(count).setOnes();
  const auto mean_under = [](const Column& weights, const Floats<kCandidates, kLagWidth>& rows) {
    return Floats<kLagWidth>(rows.matrix().transpose().lazyProduct(weights.matrix()));
  };
  const Floats<kCandidates, kLagWidth> first =
      kWeights.lag_in.ForRows(lags.columns, kWeights.lag_context(context)).max(0);
  const Floats<kLagWidth> pooled = mean_under(present / static_cast<float>(count), first);
  const Floats<kCandidates, kLagWidth> second =
      kWeights.lag_hidden.ForRows(first, kWeights.lag_pool(pooled)).max(0);
  const auto outputs = kWeights.lag_out.ForRows(second);

  Heads heads;
  Floats<kHeads, kHeadTraits> traits;
  for (int head = 0; head < kHeads; ++head) {
    const auto output = [&](int which) { return outputs.col(which * kHeads + head); };
    const Column scores = kScoreGain * (output(0) - output(0).head(count).maxCoeff());
    Column weights = present * scores.max(kLeastScore).min(0).exp();
    weights /= weights.sum();
    const Column stretch = kShareGain * output(1 + kOffsets) * lags.stretch;
    heads.weights.col(head) = weights;
    heads.gains.col(head) = 1 + stretch;
    heads.shifts.col(head) = -stretch * lags.pivot;
    for (int i = 0; i < kOffsets; ++i)
      heads.shifts.col(head) += kShareGain * output(1 + i) * lags.offsets.col(i);
    traits.row(head) << 3 * weights.square().sum() - 1,
        (weights * lags.columns.col(LagFeatures::kLengthColumn)).sum(),
        (weights * lags.columns.col(LagFeatures::kMismatchColumn)).sum();
  }
  Floats<kContextFeatures + 2 * kLagWidth + kHeadTraits * kHeads> all;
  all << context, pooled, mean_under(heads.weights.rowwise().mean(), second), traits.reshaped();
  Floats<kPresentWidth>::Map(summary.data()) = kWeights.summary_out(kWeights.summary_in(all).max(0));
  return heads;
}

// For each slot of a block, the sums over the candidates under each column of factors.
template <int Sums>
Floats<kBlock, Sums> SumCopies(const Floats<kCandidates, Sums>& factors,
                               const Floats<kBlock, kCandidates>& copies, int count) {
  Floats<kBlock, Sums> sums;
  kernel::Multiply<float>({factors.data(), kCandidates, 1}, copies.data(), sums.data(), Sums, count, kBlock);
  return sums;
}

// Weiszfeld's iteration, from the mean. One odd cycle then moves nothing.
Floats<kBlock> TowardsMedian(const Heads& heads, int head, const Floats<kBlock, kCandidates>& copies,
                             int count, Floats<kBlock> centre, const Floats<kBlock>& spread) {
  for (int round = 0; round < kMedianRounds; ++round) {
    Floats<kBlock> sum = Floats<kBlock>::Zero();
    Floats<kBlock> total = Floats<kBlock>::Zero();
    for (int c = 0; c < count; ++c) {
      const Floats<kBlock> value = heads.gains(c, head) * copies.col(c) + heads.shifts(c, head);
      const Floats<kBlock> weight =
          heads.weights(c, head) / ((value - centre).abs() + kMedianSoftness * spread);
      sum += weight * value;
      total += weight;
    }
    centre = sum / total;
  }
  return centre;
}

void WriteCurves(const Heads& heads, const Copies& copies, int count, std::span<float> curves) {
  const Columns linear = heads.weights * heads.gains;
  const Columns cross = 2 * linear * heads.shifts;
  const Columns quadratic = linear * heads.gains;
  const Column shared = heads.weights.rowwise().mean();
  const Floats<kHeads> shifts = (heads.weights * heads.shifts).colwise().sum();
  const Floats<kHeads> squared_shifts = (heads.weights * heads.shifts.square()).colwise().sum();
  auto all = Eigen::ArrayXXf::Map(curves.data(), std::ssize(curves) / kCurves, kCurves);
  Floats<kBlock, kCandidates> values = Floats<kBlock, kCandidates>::Zero();
  Floats<kBlock, kCandidates> excesses = values;
  for (int row = 0; row < all.rows(); row += kBlock) {
    for (int c = 0; c < count; ++c) copies.Write(c, row - kRecent, kBlock, &values(0, c), &excesses(0, c));
    Floats<kBlock, kHeads> means = SumCopies(linear, values, count);
    Floats<kBlock, kHeads> squares =
        SumCopies(cross, values, count) + SumCopies(quadratic, values.square().eval(), count);
    for (int head = 0; head < kHeads; ++head) {
      means.col(head) += shifts[head];
      squares.col(head) += squared_shifts[head];
    }
    Floats<kBlock, kCurves> block;
    block << means, ((squares - means.square()).max(0) + kLeastSpreadSquared).sqrt(),
        SumCopies(shared, excesses, count), SumCopies(shared, excesses.abs().eval(), count);
    for (int head = 0; head < kMedianHeads; ++head) {
      block.col(head) = TowardsMedian(heads, head, values, count, means.col(head), block.col(kHeads + head));
    }
    all.middleRows<kBlock>(row) = block;
  }
}

}  // namespace

bool MakeOutlook(std::span<const double> values, size_t leads, Outlook& outlook) {
  Context context;
  if (!context.Load(values)) return false;
  LagScan scan;
  scan.Run(context);
  const Candidates candidates(context, scan);
  const Heads heads =
      RunSlowHalf(DescribeContext(context, scan, candidates, leads, outlook.background),
                  LagFeatures(context, scan, candidates), candidates.count(), outlook.summary);
  const size_t slots = kRecent + OutlookSteps(values.size()) + outlook.leads();
  outlook.curves.resize((slots + kBlock - 1) / kBlock * kBlock * kCurves);
  WriteCurves(heads, Copies(context, candidates), candidates.count(), outlook.curves);
  return true;
}

}  // namespace takens::numerics::prior
