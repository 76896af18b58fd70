// Ends a program whose RTL breaks an assertion. The message goes to the file that ASSERTION_REPORT
// names in the environment, or else to standard error.
#include "checks.h"

#include <cstdio>
#include <cstdlib>

void assertion_failed(const char *name) {
  const char *path = std::getenv("ASSERTION_REPORT");
  std::FILE *report = path ? std::fopen(path, "w") : nullptr;
  std::fprintf(report ? report : stderr, "the RTL broke its assertion %s\n", name);
  std::exit(EXIT_FAILURE);
}
