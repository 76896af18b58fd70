// The C interface that tools/tessera/simulator/soc.py loads.
#include <algorithm>

#include "simulator.h"

TESSERA_API Simulator *sim_new() { return new Simulator; }
TESSERA_API void sim_delete(Simulator *sim) { delete sim; }
TESSERA_API size_t sim_ram_bytes(Simulator *sim) { return sim->ram.bytes(); }
TESSERA_API void sim_reset(Simulator *sim, const uint8_t *seed) { sim->reset(seed); }
TESSERA_API uint64_t sim_cycle(Simulator *sim) { return sim->cycle; }
TESSERA_API uint32_t sim_pc(Simulator *sim) { return sim->tracer.pc(); }
TESSERA_API int sim_exit_code(Simulator *sim) { return sim->soc.exit_code_o; }
TESSERA_API bool sim_trigger(Simulator *sim) { return sim->soc.trigger_o; }
TESSERA_API bool sim_waves(Simulator *sim, const char *path) { return sim->write_waves(path); }
TESSERA_API int sim_end_waves(Simulator *sim) { return sim->end_waves(); }
TESSERA_API void sim_start_trace(Simulator *sim) { sim->tracing = true; }
TESSERA_API const char *sim_broken(Simulator *sim) { return sim->broken_assertion; }

TESSERA_API void sim_read(Simulator *sim, size_t offset, uint8_t *out, size_t size) {
  sim->ram.read(offset, out, size);
}

TESSERA_API void sim_write(Simulator *sim, size_t offset, const uint8_t *data, size_t size) {
  sim->ram.write(offset, data, size);
}

// Copies a signal, and returns its size: 0 if this SoC lacks it.
TESSERA_API size_t sim_signal(Simulator *sim, const char *scope, const char *name, uint8_t *out,
                              size_t room) {
  if (!find_scope(sim->context, scope)) return 0;
  const std::string path = scope;
  const VerilatedVar &signal = find_variable(sim->context, path, name);
  std::copy_n(static_cast<const uint8_t *>(signal.datap()), std::min(room, signal.totalSize()),
              out);
  return signal.totalSize();
}

TESSERA_API void sim_break_at(Simulator *sim, uint32_t pc) { sim->breakpoint = pc; }

TESSERA_API Stop sim_run(Simulator *sim, uint64_t limit, bool until_frame) {
  return sim->run(limit, until_frame);
}

TESSERA_API void sim_send(Simulator *sim, const uint8_t *data, size_t size) {
  sim->uart.to_send.insert(sim->uart.to_send.end(), data, data + size);
}

// Moves up to `room` items from the front of a queue, and returns how many.
template <typename Queue>
static size_t take(Queue &queue, typename Queue::value_type *out, size_t room) {
  const size_t count = std::min(room, queue.size());
  std::copy_n(queue.begin(), count, out);
  queue.erase(queue.begin(), queue.begin() + count);
  return count;
}

TESSERA_API size_t sim_receive(Simulator *sim, uint8_t *out, size_t room) {
  return take(sim->uart.received, out, room);
}

TESSERA_API size_t sim_take_trace(Simulator *sim, TraceRecord *out, size_t room) {
  return take(sim->tracer.records, out, room);
}

TESSERA_API void sim_start_profile(Simulator *sim) { sim->profiling = true; }

// Ends the profile, and moves out the cycles of one address. It returns false if none is left.
TESSERA_API bool sim_take_profile(Simulator *sim, uint32_t *pc, uint64_t *cycles) {
  sim->profiling = false;
  if (sim->profiler.cycles.empty()) return false;
  const auto entry = sim->profiler.cycles.extract(sim->profiler.cycles.begin());
  *pc = entry.key();
  std::copy(entry.mapped().begin(), entry.mapped().end(), cycles);
  return true;
}

TESSERA_API bool sim_uart_has_room(Simulator *sim) {
  return sim->uart.to_send.empty() && !*find_signal<uint8_t>(sim->context, "u_uart", "full_q");
}
