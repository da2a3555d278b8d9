#pragma once

#include <string>
#include <vector>

namespace takens {

struct Band {
  double level = 0;
  std::vector<double> lower;
  std::vector<double> upper;

  bool operator==(const Band&) const = default;
};

// A finite forecast for each lead from 1, inside bands that nest in order of level.
struct Prediction {
  std::vector<double> values;
  std::vector<Band> bands;
  int skilful_steps = 0;  // Leads in a row, from 1, that have lately beaten naive significantly.
  std::string model;      // The model that carries the most weight.

  bool operator==(const Prediction&) const = default;
};

// How a stream's forecasts have lately fared against what arrived. Empty until outcomes have.
struct Accuracy {
  struct Share {
    std::string model;
    double weight = 0;
  };

  std::vector<double> error;        // Mean absolute error, by lead.
  std::vector<double> naive_error;  // The same for the best naive forecast.
  std::vector<double> coverage;     // The share of outcomes inside each band.
  std::vector<Share> models;        // Those with weight, heaviest first.
  double nonlinear_weight = 0;      // Nonlinear models' share of the weight that the prior leaves.
  int skilful_steps = 0;
};

}  // namespace takens
