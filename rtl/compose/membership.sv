// One hart's part in a composition: its CSRs, its mode bits, and when it stops and resumes.
//
// A write that composes, releases, offers or starts a hart empties the writer's pipeline, so no
// instruction is in flight across a change of mode.
module membership
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter int Harts = 4,
    parameter int Hart  = 0
) (
    input logic clk_i,
    input logic rst_i,

    // The instruction in the execute stage
    input  logic [11:0] number_i,
    input  logic        write_i,
    input  word_t       written_i,
    input  word_t       pc_i,
    input  logic        trap_i,
    output logic        exists_o,
    output word_t       value_o,
    output logic        illegal_o,
    output logic        flush_o,

    // The cluster, and hart 0 if this is another
    input cluster_status_t cluster_status_i,
    input hart_state_t     leader_state_i,
    input hart_events_t    leader_events_i,

    output group_t     group_o,
    output logic [1:0] wanted_o,
    output logic       stopped_o,
    output logic       available_o,
    output logic       idle_o,
    output word_t      resume_o,
    output logic       dissolve_o,
    output logic       wake_o
);
  localparam logic [11:0] Compose = 12'h7c0, Mode = 12'h7c1, Start = 12'h7c3;

  logic [1:0] size_q, mode_q;
  logic [31:2] resume_q;
  logic stopped_q, composed, possible, composes, starts, sets_mode;

  assign composed = size_q != 0;
  assign exists_o = number_i inside {Compose, Mode, Start};
  assign value_o = number_i == Compose ? 32'({size_q, 1'b0})
      : number_i == Mode ? 32'(mode_q) : number_i == Start ? 32'(cluster_status_i.idle) : '0;

  assign possible = Hart != 0 || written_i == 2 || (Harts == 4 && written_i == 4);
  assign illegal_o = write_i && exists_o && (number_i == Compose
      ? written_i != 0 && (composed || !possible)
      : composed || (number_i == Mode && written_i > 32'(Redundant)));
  assign flush_o = write_i && number_i inside {Compose, Start};

  assign composes = write_i && number_i == Compose && !trap_i;
  assign starts = write_i && number_i == Start && !trap_i;
  assign sets_mode = write_i && number_i == Mode && !trap_i;
  assign dissolve_o = composes || trap_i;
  assign wake_o = starts;

  if (Hart == 0) begin : g_leader
    logic [1:0] wanted_q;
    logic unused;

    always_ff @(posedge clk_i) begin
      stopped_q <= composes || starts || (wanted_q != 0 && !cluster_status_i.start);
      if (composes || starts) resume_q <= pc_i[31:2] + 1;
      if (sets_mode) mode_q <= written_i[1:0];
      if (cluster_status_i.start) {size_q, wanted_q} <= {wanted_q, 2'b00};
      if (composes) {size_q, wanted_q} <= {2'b00, written_i[2:1]};
      if (rst_i || trap_i) {size_q, wanted_q, stopped_q} <= '0;
      if (rst_i) mode_q <= Wide;
    end

    assign {wanted_o, available_o, idle_o} = {wanted_q, 2'b00};
    assign resume_o = {resume_q, 2'b00};
    assign unused = ^{leader_state_i, leader_events_i, cluster_status_i, pc_i[1:0]};
  end else begin : g_follower
    logic offered_q, idle_q, joins, released, woken, pauses, unused;

    assign joins = cluster_status_i.start && covers(leader_state_i.wanted, Hart);
    // SEC: either hart's mode bits are enough, since a fault may have cleared the other's.
    assign released = leader_events_i.dissolve
        && (composed || covers(leader_state_i.group.size, Hart));
    assign woken = leader_events_i.wake && leader_events_i.wake_address[1:0] == 2'(Hart) && idle_q;
    assign pauses = !composed && (composes || starts);

    always_ff @(posedge clk_i) begin
      stopped_q <= composed ? mode_q != Redundant : pauses || offered_q || idle_q;
      if (pauses) begin
        resume_q <= pc_i[31:2] + 1;
        {offered_q, idle_q} <= {composes && written_i != 0, starts};
      end
      if (sets_mode) mode_q <= written_i[1:0];
      if (woken) {resume_q, idle_q} <= {leader_events_i.wake_address[31:2], 1'b0};
      if (joins && !leader_events_i.dissolve) begin
        {size_q, mode_q, offered_q} <= {leader_state_i.wanted, leader_state_i.group.mode, 1'b0};
        stopped_q <= leader_state_i.group.mode != Redundant;
      end
      if (released) {size_q, stopped_q} <= {2'b00, 1'b1};
      if (rst_i) {size_q, mode_q, offered_q, idle_q, stopped_q} <= {2'b00, Wide, 3'b011};
    end

    assign {wanted_o, available_o, idle_o} = {2'b00, offered_q || idle_q, idle_q};
    assign resume_o = joins ? leader_state_i.resume : {resume_q, 2'b00};
    assign unused = ^{leader_state_i, leader_events_i, cluster_status_i, pc_i[1:0]};

    `SEC_ASSERT(either_hart_releases,
                $past(leader_events_i.dissolve
                      && (size_q != 0 || covers(leader_state_i.group.size, Hart)))
                -> size_q == 0 && stopped_q)
  end

  assign group_o   = {size_q, mode_q};
  assign stopped_o = stopped_q;
endmodule
