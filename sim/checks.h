// What the RTL calls when an assertion fails; see checks.sv.
#pragma once

// A program's is in checks.cpp, and the simulator's library has its own. Since it never returns,
// the model is optimised as if the calls were not there.
[[noreturn, gnu::cold, gnu::noinline]] void assertion_failed(const char *name);
