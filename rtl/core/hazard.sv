// Finds the youngest producer of each bank of one source operand, and the way from there.
//
// SEC: exactly one source is enabled, and none for a bank that the instruction does not use, so a
// register's stale value never appears on a read port. Nor is a register read in the cycle in which
// it changes.
module hazard
  import core_pkg::*;
(
    input reg_ref_t   source_i,
    input logic       masked_i,    // it goes to the masked ALU
    input logic       constant_i,
    input logic [1:0] slot_i,      // one-hot

    input reg_ref_t  summing_i,
    input producer_t execute_i,
    input producer_t memory_i,
    input reg_ref_t  writeback_i,
    input reg_ref_t  written_i,

    output read_t read_o,
    output logic  waits_o
);
  logic [1:0] in_execute, in_memory, in_writeback, in_written, in_registers, by_port;
  logic in_adder, from_execute, from_late;
  reg_ref_t source;

  function automatic logic [1:0] named(reg_ref_t operand, reg_ref_t rd);
    return operand.banks & rd.banks & {2{operand.pair == rd.pair}};
  endfunction

  assign in_adder = named(source_i, summing_i) != 0;
  assign source = '{pair: source_i.pair, banks: in_adder ? '0 : source_i.banks};

  assign in_execute = named(source, execute_i.rd);
  assign in_memory = named(source, memory_i.rd) & ~in_execute;
  assign in_writeback = named(source, writeback_i) & ~in_execute & ~in_memory;
  assign in_written = named(source, written_i) & ~in_execute & ~in_memory & ~in_writeback;
  assign in_registers = source.banks & ~in_execute & ~in_memory & ~in_writeback & ~in_written;

  assign waits_o = in_adder || (in_execute != 0 && execute_i.late);
  assign from_execute = in_execute != 0 && !execute_i.late && !execute_i.masked && !masked_i;
  assign from_late = in_memory != 0 && memory_i.late && !memory_i.masked && !masked_i;
  assign by_port = source.banks & {2{!from_execute && !from_late}};

  for (genvar side = 0; side < 2; side++) begin : g_side
    assign read_o.bank[side] = '{
            registers: 16'(in_registers[side]) << source.pair,
            execute: slot_i & {2{in_execute[side] && by_port[side] && !execute_i.late}},
            memory: slot_i & {2{in_memory[side] && !memory_i.late}},
            late: in_memory[side] && by_port[side] && memory_i.late,
            writeback: slot_i & {2{in_writeback[side]}},
            written: slot_i & {2{in_written[side]}}
        };
  end

  for (genvar slot = 0; slot < 2; slot++) begin : g_slot
    assign read_o.take[slot] = {by_port != 0 && !masked_i, from_execute, from_late, constant_i}
        & {$bits(take_t) {slot_i[slot]}};
  end
endmodule
