// Shares the RAM's data port between the core and the T-DMA, which always wins.
module arbiter
  import core_pkg::*;
#(
    parameter int AddressBits = 15  // of a word address
) (
    input logic clk_i,

    // Core; the grant covers its accesses to every device.
    input  access_t                core_access_i,
    input  logic                   core_to_ram_i,
    input  logic [AddressBits-1:0] core_address_i,
    input  word_t                  core_write_data_i,
    output logic                   core_grant_o,
    output word_t                  core_read_data_o,

    // T-DMA
    input  logic                   tdma_read_i,
    input  logic                   tdma_write_i,
    input  logic [AddressBits-1:0] tdma_address_i,
    input  word_t                  tdma_write_data_i,
    output word_t                  tdma_read_data_o,

    // RAM
    output access_t                access_o,
    output logic [AddressBits-1:0] address_o,
    output word_t                  write_data_o,
    input  word_t                  read_data_i
);
  logic taken, elsewhere_q, tdma_read_q;

  // The core's address comes too late in the cycle to decide a stall. While the port is taken,
  // every access therefore waits a cycle, and then goes ahead if it was not for RAM.
  assign taken = tdma_read_i || tdma_write_i;
  assign core_grant_o = !taken || elsewhere_q;

  always_ff @(posedge clk_i) begin
    elsewhere_q <= core_access_i != 0 && !core_grant_o && !core_to_ram_i;
    tdma_read_q <= tdma_read_i;
  end

  assign access_o = taken ? {tdma_read_i, {4{tdma_write_i}}} : core_to_ram_i ? core_access_i : '0;
  assign address_o = taken ? tdma_address_i : core_address_i;
  assign write_data_o = taken ? tdma_write_data_i : core_write_data_i;

  // SEC: each side sees only the words that it read itself.
  assign core_read_data_o = tdma_read_q ? '0 : read_data_i;
  assign tdma_read_data_o = tdma_read_q ? read_data_i : '0;

  `SEC_ASSERT(core_sees_only_its_words, $past(tdma_read_i) -> core_read_data_o == 0)
  `SEC_ASSERT(tdma_sees_only_its_words, !$past(tdma_read_i) -> tdma_read_data_o == 0)
endmodule
