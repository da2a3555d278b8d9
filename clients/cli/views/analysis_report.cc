#include "views/analysis_report.h"

#include <fmt/format.h>

#include <cmath>

#include "console/wording.h"
#include "text/duration.h"
#include "views/facts.h"
#include "web/chart_data.h"
#include "web/report_page.h"

namespace takens::cli {
namespace {

std::string Verdict(const Findings& findings) {
  if (!findings.trial) return findings.verdict;
  const StreamStatus& trial = *findings.trial;
  const int steps = trial.accuracy.skilful_steps;
  if (steps == 0) {
    return findings.series.values.size() < 500
               ? "No forecast has beaten a naive one yet, but the series is short: record more of it."
               : "This series could not be forecast better than naively, by its last value, its median or "
                 "its "
                 "last cycle.";
  }
  return fmt::format("This series can be forecast for {} {} ahead.",
                     steps == trial.horizon_steps ? "at least" : "about",
                     Steps(steps, findings.series.step_ns));
}

std::string ExponentFact(const Findings& findings) {
  const Divergence& divergence = findings.diagnosis.divergence;
  if (!divergence.line) return "none: " + divergence.doubt;
  const double exponent = divergence.line->exponent;
  const std::optional<int64_t> step_ns = findings.series.step_ns;
  std::string rate = fmt::format("{:.3g} per step", exponent);
  if (findings.steps_per_time_unit) {
    rate = fmt::format("{:.3g} per unit of time ({})", exponent * *findings.steps_per_time_unit, rate);
  } else if (step_ns) {
    const auto [unit_ns, unit] = *step_ns >= kHourNs     ? std::pair(kDayNs, "day")
                                 : *step_ns >= kMinuteNs ? std::pair(kHourNs, "hour")
                                                         : std::pair(kSecondNs, "second");
    rate = fmt::format("{:.3g} per {} ({})", exponent * unit_ns / *step_ns, unit, rate);
  }
  return fmt::format("{}: errors double every {}", rate,
                     Steps(std::max(std::lround(std::log(2) / exponent), 1L), step_ns));
}

std::string SingularValuesFact(const Attractor& attractor) {
  const std::span<const double> shares = attractor.singular_values;
  if (shares.empty()) return "none: no delay vector is free of gaps";
  return fmt::format("{} dominant of {}: {:.2g}{}",
                     attractor.dominant > 0 ? std::to_string(attractor.dominant) : "none", shares.size(),
                     fmt::join(shares.first(std::min<size_t>(shares.size(), 6)), ", "),
                     shares.size() > 6 ? ", ..." : "");
}

Facts FactsOf(const Findings& findings) {
  const Gridded& series = findings.series;
  const Diagnosis& diagnosis = findings.diagnosis;
  const std::optional<int> dimension = diagnosis.neighbours.dimension;
  std::vector<std::string> cycles;
  cycles.reserve(diagnosis.cycles.size());
  for (const int cycle : diagnosis.cycles) cycles.push_back(Steps(cycle, series.step_ns));
  const size_t empty = series.slots.size() - std::ranges::count(series.slots, Slot::kObserved);

  Facts facts = {
      {"Series",
       fmt::format(
           "{}{}{}{}{}", findings.increments ? "a counter's increments over " : "",
           series.values.size() < series.length ? "the latest " + Grouped(series.values.size()) + " of " : "",
           Counted(series.length, "step"), series.step_ns ? " of " + FormatDuration(*series.step_ns) : "",
           empty > 0 ? ", " + Grouped(empty) + " with no usable reading" : "")},
      {"Delay", diagnosis.information.settled
                    ? Steps(diagnosis.information.delay, series.step_ns) + ", by mutual information"
                    : "none: the series changes too slowly for its length"},
      {"Dimension", dimension ? fmt::format("{}, by false neighbours", *dimension)
                              : "none: the series looks random, or is too short to show one"},
      {"Singular values", SingularValuesFact(diagnosis.attractor)},
      {"Cycles", cycles.empty() ? "none" : fmt::format("{}", fmt::join(cycles, " and "))},
      {"Noise", fmt::format("up to {}, or {:.3g}% of the standard deviation",
                            Brief(diagnosis.neighbours.noise * diagnosis.standard.scale),
                            100 * diagnosis.neighbours.noise)},
      {"Lyapunov exponent", ExponentFact(findings)}};
  if (diagnosis.attractor.wings > 0)
    facts.emplace_back("Attractor", Counted(diagnosis.attractor.wings, "wing"));
  if (const auto& trial = findings.trial) {
    facts.emplace_back("Skilful horizon",
                       fmt::format("{}, of {} tried", Steps(trial->accuracy.skilful_steps, series.step_ns),
                                   Grouped(trial->horizon_steps)));
  }
  return facts;
}

json::object DivergenceJson(const Divergence& divergence) {
  json::object curve = {{"steps", json::value_from(divergence.steps)},
                        {"log_distances", json::value_from(divergence.log_distances)}};
  if (const auto& line = divergence.line) {
    curve["line"] = {{"first_step", line->first_step},
                     {"last_step", line->last_step},
                     {"intercept", line->intercept},
                     {"exponent", line->exponent}};
  }
  return curve;
}

json::value TrialJson(const std::optional<FreeRuns::Trial>& trial) {
  if (!trial) return nullptr;
  return {{"one_step", json::value_from(trial->one_step)},
          {"one_step_error", trial->one_step_error},
          {"free_run", json::value_from(trial->free_run)},
          {"valid_steps", trial->valid_steps}};
}

}  // namespace

std::string DescribeFindings(const Findings& findings) {
  return FactsTable(FactsOf(findings)) + "\n" + Verdict(findings) + "\n";
}

json::value FindingsJson(const Findings& findings) {
  const Diagnosis& diagnosis = findings.diagnosis;
  const double step_seconds =
      findings.series.step_ns ? static_cast<double>(*findings.series.step_ns) / kSecondNs : NAN;
  const double exponent = diagnosis.divergence.line ? diagnosis.divergence.line->exponent : NAN;
  const MutualInformation& information = diagnosis.information;
  return {{"steps", findings.series.values.size()},
          {"step_seconds", step_seconds},
          {"delay", information.settled ? information.delay : NAN},
          {"dimension", json::value_from(diagnosis.neighbours.dimension)},
          {"singular_values", json::value_from(diagnosis.attractor.singular_values)},
          {"dominant_singular_values", diagnosis.attractor.dominant},
          {"wings", diagnosis.attractor.wings > 0 ? diagnosis.attractor.wings : NAN},
          {"cycles", json::value_from(diagnosis.cycles)},
          {"noise", diagnosis.neighbours.noise * diagnosis.standard.scale},
          {"lyapunov_per_step", exponent},
          {"lyapunov_per_second", exponent / step_seconds},
          {"skilful_steps", findings.trial ? findings.trial->accuracy.skilful_steps : NAN},
          {"horizon_steps", findings.trial ? findings.trial->horizon_steps : NAN},
          {"mutual_information",
           {{"lags", json::value_from(information.lags)}, {"bits", json::value_from(information.bits)}}},
          {"false_neighbours", json::value_from(diagnosis.neighbours.shares)},
          {"divergence", DivergenceJson(diagnosis.divergence)}};
}

std::string FindingsPage(const Findings& findings, const FreeRuns& runs) {
  json::object page = PageHeading(findings.title, Verdict(findings), FactsOf(findings));
  page["history"] = HistoryJson(findings.series, findings.series.Readings());
  page["analysis"] = FindingsJson(findings);
  page["attractor"] = AttractorJson(findings.diagnosis.attractor);
  page["runs"] = {{"origin", runs.origin},
                  {"training_steps", runs.training_steps},
                  {"ridge", TrialJson(runs.ridge)},
                  {"mlp", TrialJson(runs.mlp)},
                  {"mlp_loss", json::value_from(runs.mlp_loss)}};
  if (findings.trial) page["status"] = StatusJson({.status = *findings.trial});
  return ReportPage(std::move(page));
}

}  // namespace takens::cli
