#include "base/assert.h"

#include <cstdio>
#include <cstdlib>

namespace stowage {

void FailAssertion(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
  std::abort();
}

}  // namespace stowage
