// Compares every redundant hart with hart 0, and the mode bits of all harts at all times.
//
// SEC: mode bits that would turn a pair's comparison off differ from the other hart's. The comparison
// is share by share, so without a fault its XORs stay zero.
module lockstep_checker
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter int Harts = 4
) (
    input logic clk_i,
    input logic rst_i,

    input hart_state_t    hart_state_i[Harts],
    input hart_events_t   events_i    [Harts],
    input early_command_t command_i   [Harts],
    input lane_results_t  results_i   [Harts],
    input access_t        access_i    [Harts],
    input word_t          address_i   [Harts],
    input word_t          write_data_i[Harts],

    output logic blocked_o,  // in time to stop this cycle's access
    output logic mismatch_o
);
  logic [Harts-1:1] early, late;
  logic [Harts-1:1][7:0] words_q;
  logic watching, differs, mismatch_q;

  assign watching = !mismatch_o && !rst_i;

  for (genvar hart = 1; hart < Harts; hart++) begin : g_pair
    group_t expected, actual;
    logic checked, checked_q, modes, flow, csr, results, written, request;

    assign expected = covers(hart_state_i[0].group.size, hart) ? hart_state_i[0].group : '0;
    assign actual = hart_state_i[hart].group.size != 0 ? hart_state_i[hart].group : '0;
    assign modes = expected != actual;
    assign checked = is_in(actual, Redundant);

    // The instructions that composed the harts are still in the writeback stage in the first cycle.
    always_ff @(posedge clk_i) checked_q <= checked;

    assign flow = hart_state_i[hart].pc != hart_state_i[0].pc
        || hart_state_i[hart].executing != hart_state_i[0].executing
        || (hart_state_i[0].executing
            && hart_state_i[hart].execute_pc != hart_state_i[0].execute_pc);
    // SEC: every lane takes hart 0's CSR value, so a wrong one would show in no result.
    assign csr = command_i[hart].op.csr != command_i[0].op.csr || (command_i[0].op.csr
        && (command_i[hart].immediate[16:0] != command_i[0].immediate[16:0]
        || command_i[hart].op.funct3 != command_i[0].op.funct3));

    lane_results_t wrong;
    word_t wrong_data;

    difference #($bits(wrong) + 32) u_difference (
        .enable_i(checked),
        .a_i     ({results_i[hart], write_data_i[hart]}),
        .b_i     ({results_i[0], write_data_i[0]}),
        .bits_o  ({wrong, wrong_data})
    );

    // SEC: each result has its own tree and flip-flop, since glitches would carry both shares through
    // a common one. A store waits for it; see control.sv.
    always_ff @(posedge clk_i) begin
      for (int i = 0; i < 4; i++) begin
        words_q[hart][i]   <= watching && wrong.memory[i/2][i%2] != 0;
        words_q[hart][4+i] <= watching && checked_q && wrong.writeback[i/2][i%2] != 0;
      end
    end

    assign results = wrong.csr_operand != 0 || command_i[hart].memory != command_i[0].memory;
    assign written = command_i[hart].writeback != command_i[0].writeback;
    assign request = access_i[hart] != access_i[0] || (access_i[0] != 0
        && (address_i[hart] != address_i[0] || wrong_data != 0));

    assign early[hart] = modes
        || (checked && (flow || csr || results || request || (checked_q && written)));
    assign late[hart] = checked && (events_i[hart].retire != events_i[0].retire
        || events_i[hart].redirect != events_i[0].redirect
        || events_i[hart].dissolve != events_i[0].dissolve);

    `SEC_ASSERT(differing_modes_block,
                covers(hart_state_i[0].group.size, hart)
                && hart_state_i[hart].group != hart_state_i[0].group -> blocked_o)
    `SEC_ASSERT(differing_csr_blocks,
                checked && command_i[0].op.csr
                && command_i[hart].immediate[11:0] != command_i[0].immediate[11:0] -> blocked_o)
  end

  assign differs = early != 0 || late != 0;
  always_ff @(posedge clk_i) mismatch_q <= differs && watching;

  assign blocked_o  = early != 0 || mismatch_o;
  assign mismatch_o = mismatch_q || words_q != 0;
endmodule
