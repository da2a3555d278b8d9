// The network's fast half.

#include <algorithm>
#include <cassert>

#include "numerics/prior/present.h"
#include "numerics/prior/weights.h"

namespace takens::numerics::prior {
namespace {

using LeadColumn = Floats<kBlock>;

// As in pretraining/network.py.
constexpr float kShiftGain = 0.3F;
constexpr float kLeastLogDistance = -7;
constexpr float kMostLogDistance = 4;

// What all the leads share.
struct Reading {
  Floats<kHeads, kResiduals> residuals;
  Floats<kLeadWidth> hidden;
  Floats<kLeadOutputs> scores = Floats<kLeadOutputs>::Zero();
};

Reading ReadPresent(const Outlook& outlook, const Present& present,
                    const Floats<kRecent, kHeads>& templates) {
  Reading reading;
  Floats<kHeads, 2> sizes;
  for (int head = 0; head < kHeads; ++head) {
    const Floats<kRecent> misses = present.recent() - templates.col(head).reverse();
    const auto latest = misses.head<kRecent / 4>();
    reading.residuals.row(head) << misses[0], latest.mean(), misses.mean(), misses[0] - misses[1];
    sizes.row(head) << latest.abs().mean(), misses.abs().mean();
  }
  Floats<kPresentFeatures + kResidualFeatures * kHeads> features;
  features << present.features(),
      Squash(reading.residuals.leftCols<kResiduals - 1>() / present.unit()).reshaped(),
      (4 * sizes / (sizes + present.unit()) - 2).eval().reshaped();
  const Floats<kPresentWidth> hidden =
      (kWeights.present_in(features) + Floats<kPresentWidth>::Map(outlook.summary.data())).max(0);
  reading.hidden = kWeights.present_out(hidden);
  reading.scores.head<kMixed>() = kWeights.present_scores(hidden);
  return reading;
}

// The median less the latest value, and the two distances.
Floats<kBlock, 3> ForecastBlock(const Background& background, float latest, const Reading& reading,
                                const Present::Leads& leads, const Floats<kBlock, kCurves>& curves) {
  const LeadColumn per_unit = leads.units.inverse();
  const auto roughness = curves.col(2 * kHeads);
  const auto mean_roughness = curves.col(2 * kHeads + 1);
  const LeadColumn consensus = curves.leftCols<kHeads>().rowwise().mean();
  Floats<kBlock, kMixed> mixed;
  mixed << curves.leftCols<kHeads>() - latest, leads.baselines;

  Floats<kBlock, kLeadFeatures + kCurves + 2> features;
  features.leftCols<kLeadFeatures>() = leads.features;
  int added = kLeadFeatures;
  const auto add = [&](const LeadColumn& column) { features.col(added++) = column; };
  for (int head = 0; head < kHeads; ++head) add(Squash(mixed.col(head) * per_unit));
  for (int head = kHeads; head < 2 * kHeads; ++head)
    add(4 * curves.col(head) / (curves.col(head) + leads.units) - 1);
  add(Squash((consensus - latest + reading.residuals.col(0).mean()) * per_unit));
  add(Squash(4 / (background.highest - background.lowest) * (consensus - background.lowest)) - 1);
  add(Squash(3 * roughness * per_unit));
  add(6 * mean_roughness / (mean_roughness + leads.units) - 1);

  const Floats<kBlock, kLeadWidth> first = kWeights.lead_in.ForRows(features, reading.hidden).max(0);
  const Floats<kBlock, kLeadWidth> second = kWeights.lead_hidden.ForRows(first).max(0);
  const auto outputs = kWeights.lead_out.ForRows(second, reading.scores);

  for (int head = 0; head < kHeads; ++head) {
    for (int i = 0; i < kResiduals; ++i)
      mixed.col(head) += reading.residuals(head, i) * outputs.col(kMixed + i);
  }
  const LeadColumn best = outputs.leftCols<kMixed>().rowwise().maxCoeff();
  LeadColumn total = LeadColumn::Zero();
  LeadColumn sum = LeadColumn::Zero();
  for (int i = 0; i < kMixed; ++i) {
    const LeadColumn weight = (outputs.col(i) - best).max(kLeastScore).exp();
    total += weight;
    sum += weight * mixed.col(i);
  }
  const auto rest = outputs.rightCols<4>();
  Floats<kBlock, 3> result;
  result.col(0) = sum / total + rest.col(0) * roughness + kShiftGain * rest.col(1) * leads.units;
  for (int side = 1; side <= 2; ++side)
    result.col(side) = leads.units * rest.col(1 + side).max(kLeastLogDistance).min(kMostLogDistance).exp();
  return result;
}

}  // namespace

void Forecast(const Outlook& outlook, std::span<const double> values, int age, Quantiles out) {
  assert(out.medians.size() <= outlook.leads() && age < OutlookSteps(outlook.background.size));
  const Background& background = outlook.background;
  const auto curves =
      Eigen::ArrayXXf::Map(outlook.curves.data(), std::ssize(outlook.curves) / kCurves, kCurves);
  Present present(background, values, age);
  const Reading reading = ReadPresent(outlook, present, curves.block<kRecent, kHeads>(age, 0));
  for (int first = 0; first < std::ssize(out.medians); first += kBlock) {
    const Floats<kBlock, 3> block =
        ForecastBlock(background, present.recent()[0], reading, present.NextLeads(),
                      curves.middleRows<kBlock>(kRecent + age + first));
    const int count = std::min(kBlock, static_cast<int>(out.medians.size()) - first);
    for (int lead = 0; lead < count; ++lead) {
      out.medians[first + lead] = values.back() + background.scale * block(lead, 0);
      out.below[first + lead] = background.scale * block(lead, 1);
      out.above[first + lead] = background.scale * block(lead, 2);
    }
  }
}

}  // namespace takens::numerics::prior
