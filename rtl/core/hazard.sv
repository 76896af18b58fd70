// Finds the youngest producer of each bank of one source operand.
//
// SEC: exactly one source is enabled, and none for a bank that the instruction does not use, so a
// register's stale value never appears on a read port.
module hazard
  import core_pkg::*;
(
    input  reg_ref_t source_i,
    input  reg_ref_t execute_i,
    input  reg_ref_t memory_i,
    input  reg_ref_t writeback_i,
    output read_t    read_o
);
  logic [1:0] in_execute, in_memory, in_writeback, in_registers;

  assign in_execute = source_i.banks & execute_i.banks & {2{source_i.pair == execute_i.pair}};
  assign in_memory = source_i.banks & memory_i.banks & {2{source_i.pair == memory_i.pair}}
      & ~in_execute;
  assign in_writeback = source_i.banks & writeback_i.banks & {2{source_i.pair == writeback_i.pair}}
      & ~in_execute & ~in_memory;
  assign in_registers = source_i.banks & ~in_execute & ~in_memory & ~in_writeback;

  assign read_o = {
    source_i.pair,
    {in_execute[1], in_memory[1], in_writeback[1], in_registers[1]},
    {in_execute[0], in_memory[0], in_writeback[0], in_registers[0]}
  };

  `SEC_ASSERT_COMB(one_source_at_most, $onehot0(read_o.bank[0]) && $onehot0(read_o.bank[1]))
  `SEC_ASSERT_COMB(source_only_if_used,
                   {read_o.bank[1] != 0, read_o.bank[0] != 0} == source_i.banks)
endmodule
