#include "numerics/prior/weights.h"

#include <bit>

static_assert(std::endian::native == std::endian::little &&
                  sizeof(takens::numerics::prior::Weights) == WEIGHTS_BYTES,
              "the weights do not fit the network: run scripts/train-prior");

// The assembler reads the file, which the compiler would take long to parse as numbers.
asm(".pushsection .rodata\n"
    ".balign 64\n"
    ".globl takens_prior_weights\n"
    ".hidden takens_prior_weights\n"
    "takens_prior_weights:\n"
    ".incbin \"" WEIGHTS_FILE
    "\"\n"
    ".popsection\n");
