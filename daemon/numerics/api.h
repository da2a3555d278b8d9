#pragma once

// Marks what leaves the shared library. Everything else is hidden, because Eigen's types differ between
// instruction levels and must never be shared with the program.
#define TAKENS_NUMERICS __attribute__((visibility("default")))
