#pragma once

#include "numerics/matrix_product.h"
#include "numerics/prior/features.h"

namespace takens::numerics::prior {

// A dense layer, laid out as in the file of weights.
template <int Inputs, int Outputs>
struct Layer {
  Floats<Outputs> operator()(const Floats<Inputs>& input) const {
    Floats<Outputs> output;
    kernel::MultiplyRows<float, 1, 8>({input.data(), 0, 1}, &weights[0][0], output.data(), Inputs, Outputs);
    return output + Floats<Outputs>::Map(bias);
  }

  // For many rows at once. `shared` is added to each.
  template <int Rows>
  Floats<Rows, Outputs> ForRows(const Floats<Rows, Inputs>& input,
                                const Floats<Outputs>& shared = Floats<Outputs>::Zero()) const {
    Floats<Rows, Outputs> output;
    kernel::Multiply<float>({&weights[0][0], 1, Outputs}, input.data(), output.data(), Outputs, Inputs, Rows);
    for (int i = 0; i < Outputs; ++i) output.col(i) += bias[i] + shared[i];
    return output;
  }

  float weights[Inputs][Outputs];
  float bias[Outputs];
};

}  // namespace takens::numerics::prior
