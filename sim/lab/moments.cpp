// Power sums of samples, from which tools/tessera/campaign/statistics.py computes t-tests.
#include <algorithm>

#include "../soc/simulator.h"
#include "vectors.h"

namespace {

constexpr size_t kTile = 512;

// Sums of squares of toggle counts fit in 32 bits for up to two million traces a call.
VECTORISED void add_first_order(const int16_t *samples, const int16_t *centre, size_t traces,
                                size_t cells, size_t width, double *sums) {
  int32_t linear[kTile] = {}, square[kTile] = {};
  for (size_t trace = 0; trace < traces; ++trace, samples += cells) {
    for (size_t i = 0; i < width; ++i) {
      const int16_t deviation = samples[i] - centre[i];
      linear[i] += deviation;
      square[i] += deviation * deviation;
    }
  }
  for (size_t i = 0; i < width; ++i) sums[i] += linear[i];
  for (size_t i = 0; i < width; ++i) sums[cells + i] += square[i];
}

VECTORISED void add_any_order(const int16_t *samples, const int16_t *centre, size_t traces,
                              size_t cells, size_t width, size_t powers, double *sums) {
  double deviation[kTile], term[kTile];
  for (size_t trace = 0; trace < traces; ++trace, samples += cells) {
    if (std::equal(samples, samples + width, centre)) continue;
    for (size_t i = 0; i < width; ++i) term[i] = deviation[i] = samples[i] - centre[i];
    for (size_t power = 0; power < powers; ++power) {
      for (size_t i = 0; i < width; ++i) {
        sums[power * cells + i] += term[i];
        term[i] *= deviation[i];
      }
    }
  }
}

}  // namespace

// sums[p][i] += (samples[trace][i] - centre[i]) ^ (p + 1), for every trace and p < powers
TESSERA_API void lab_accumulate(const int16_t *samples, const int16_t *centre, size_t traces,
                                size_t cells, size_t powers, double *sums) {
  for (size_t at = 0; at < cells; at += kTile) {
    const size_t width = std::min(kTile, cells - at);
    if (powers == 2) {
      add_first_order(samples + at, centre + at, traces, cells, width, sums + at);
    } else {
      add_any_order(samples + at, centre + at, traces, cells, width, powers, sums + at);
    }
  }
}
