#pragma once

#include "numerics/prior/candidates.h"

namespace takens::numerics::prior {

// The context as the candidates copy it, beside each value's departure from a smooth curve.
class Copies {
 public:
  Copies(const Context& context, const Candidates& candidates) : context_(context), candidates_(candidates) {
    const int last = context.size() - 1;
    const auto excess = [&](int age, auto at) {
      return 0.75F * at(age) - 0.25F * (at(age - 1) + at(age + 1)) - 0.125F * (at(age - 2) + at(age + 2));
    };
#pragma omp simd
    for (int age = 2; age < last - 1; ++age) excess_[age] = excess(age, [&](int i) { return context[i]; });
    for (const int age : {0, 1, std::max(last - 1, 0), last})
      excess_[age] = excess(age, [&](int i) { return context[std::clamp(i, 0, last)]; });
  }

  // One candidate's, for `count` slots from `first`.
  void Write(int candidate, int first, int count, float* values, float* excesses) const {
    for (int done = 0; done < count;) {
      const int slot = first + done;
      const int age = candidates_.SourceOf(candidate, slot);
      // A copy runs towards the present, unless it is still before the context's start.
      const int run = age == candidates_.SourceOf(candidate, slot + 1) ? 1 : std::min(count - done, age + 1);
      std::reverse_copy(context_.data() + age + 1 - run, context_.data() + age + 1, values + done);
      std::reverse_copy(excess_.data() + age + 1 - run, excess_.data() + age + 1, excesses + done);
      done += run;
    }
  }

 private:
  const Context& context_;
  const Candidates& candidates_;
  Floats<kLongestContext> excess_;
};

}  // namespace takens::numerics::prior
