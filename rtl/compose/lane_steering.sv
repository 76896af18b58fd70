// Chooses whose control and random words a lane obeys: its own hart's, or hart 0's.
module lane_steering
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter int Hart = 0
) (
    input logic clk_i,

    input group_t group_i,

    input early_command_t own_command_i,
    input late_command_t  own_late_command_i,
    input random_words_t  own_random_i,

    input early_command_t leader_command_i,
    input late_command_t  leader_late_command_i,
    input random_words_t  leader_random_i,

    output early_command_t command_o,
    output late_command_t  late_command_o,
    output random_words_t  random_o
);
  localparam logic [11:0] Mhartid = 12'hf14;

  logic follows, driven, wide, asks_number;
  logic [2:1] driven_q;  // as it was for the instructions in the memory and writeback stages

  assign follows = Hart != 0 && group_i.size != 0;
  assign driven = follows && is_driven(group_i);
  assign wide = is_in(group_i, Wide);
  assign asks_number = leader_command_i.op.csr && leader_command_i.immediate[11:0] == Mhartid;

  always_ff @(posedge clk_i) driven_q <= {driven_q[1], driven};

  always_comb begin
    command_o = driven ? leader_command_i : own_command_i;
    command_o.memory = driven_q[1] ? leader_command_i.memory : own_command_i.memory;
    command_o.writeback = driven_q[2] ? leader_command_i.writeback : own_command_i.writeback;
    if (wide && follows) command_o.operand_immediate = {32{leader_command_i.operand_immediate[31]}};
  end

  always_comb begin
    late_command_o = follows ? leader_late_command_i : own_late_command_i;
    if (!driven) begin
      late_command_o.issue = own_late_command_i.issue;
      late_command_o.hold  = own_late_command_i.hold;
    end
    if (driven && wide) late_command_o.csr_value = '0;
    else if (driven && asks_number) late_command_o.csr_value = Hart;
  end

  // SEC: with the same masks, redundant lanes can be compared share by share.
  assign random_o = follows && !driven ? leader_random_i : own_random_i;

  `SEC_ASSERT(redundant_lanes_share_masks,
              Hart != 0 && is_in(group_i, Redundant) -> random_o == leader_random_i)
endmodule
