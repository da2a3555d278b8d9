#pragma once

#include "numerics/prior/candidates.h"
#include "numerics/prior/prior.h"

namespace takens::numerics::prior {

// What the network is told of the context as a whole. It also measures the background, for at least so many
// leads.
Floats<kContextFeatures> DescribeContext(const Context& context, const LagScan& scan,
                                         const Candidates& candidates, size_t leads, Background& background);

}  // namespace takens::numerics::prior
