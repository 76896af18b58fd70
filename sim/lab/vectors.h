// Marks a loop that is compiled twice, so that one library runs on every worker of a cluster.
#pragma once

#if defined(__x86_64__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
