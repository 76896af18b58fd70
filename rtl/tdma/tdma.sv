// The transposing DMA: its registers and the course of a job. docs/hardware/tdma.md describes both.
module tdma
  import core_pkg::*;
  import tdma_pkg::*;
#(
    parameter word_t RamBase = 32'h8000_0000,
    parameter int RamBits = 17  // of a byte address
) (
    input logic clk_i,
    input logic rst_i,

    // Registers
    input  logic       read_i,
    input  logic       write_i,
    input  logic [2:0] register_i,
    input  word_t      write_data_i,
    output word_t      read_data_o,

    // RAM, which grants every access
    output logic               ram_read_o,
    output logic               ram_write_o,
    output logic [RamBits-3:0] ram_address_o,
    output word_t              ram_write_data_o,
    input  word_t              ram_read_data_i,

    // Masks
    input logic        seed_valid_i,
    input logic [79:0] seed_i,
    input logic        seed_failed_i,
    input logic        masks_off_i
);
  localparam logic [2:0] Source = 0, Shape = 1, Flags = 2, Seed = 3, Destination = 4;
  localparam logic [2:0] Status = 5, Busy = 6;

  // In Turn, the tile's last word is on its way from RAM.
  typedef enum logic [2:0] {
    Idle,
    Measure,
    Judge,
    Load,
    Turn,
    Store
  } state_e;

  state_e state_q;
  status_e status_q, verdict;
  word_t source_q, destination_q, random[1];
  shape_t shape_q;
  flags_t flags_q;
  logic [4:0] index, lane, row_q, lane_q;
  logic busy, write, random_ready, masks_off_q, arriving_q, disagree, last_word, last_tile;
  logic starved;

  assign busy = state_q != Idle;
  assign write = write_i && !busy;
  assign ram_read_o = state_q == Load;
  // SEC: no slice word leaves before the generator has warmed up.
  assign ram_write_o = state_q == Store && (random_ready || flags_q.reverse || shape_q.log_shares == 0);
  assign starved = state_q == Store && !ram_write_o && seed_failed_i;

  always_ff @(posedge clk_i) begin
    read_data_o <= '0;
    if (read_i) begin
      case (register_i)
        Source: read_data_o <= source_q;
        Shape: read_data_o <= shape_q;
        Flags: read_data_o <= 32'(flags_q);
        Destination: read_data_o <= destination_q;
        Status: read_data_o <= 32'(status_q);
        Busy: read_data_o <= 32'(busy);
        default: ;
      endcase
    end

    if (write) begin
      case (register_i)
        Source: {source_q, status_q} <= {write_data_i, NotRun};
        Shape: shape_q <= write_data_i;
        Flags: flags_q <= write_data_i[1:0];
        Destination: {destination_q, state_q} <= {write_data_i, Measure};
        default: ;
      endcase
    end

    if (busy) begin
      case (state_q)
        Measure: state_q <= Judge;
        Judge: state_q <= Load;
        Load: if (last_word) state_q <= Turn;
        Turn: state_q <= Store;
        default: if (last_word) state_q <= Load;
      endcase
      if (verdict != Ok) {state_q, status_q} <= {Idle, verdict};
      if (disagree) {state_q, status_q} <= {Idle, CopiesDisagree};
      if (starved) {state_q, status_q} <= {Idle, NoEntropy};
      if (ram_write_o && last_word && last_tile) {state_q, status_q} <= {Idle, Ok};
      {arriving_q, row_q, lane_q} <= {ram_read_o && !disagree, index, lane};
      masks_off_q <= masks_off_i;
    end

    if (rst_i) begin
      {state_q, status_q} <= {Idle, NotRun};
      {source_q, destination_q, shape_q, flags_q, arriving_q, masks_off_q} <= '0;
    end
  end

  tdma_check #(
      .RamBase(RamBase),
      .RamBits(RamBits)
  ) u_check (
      .clk_i,
      .source_i     (source_q),
      .destination_i(destination_q),
      .shape_i      (shape_q),
      .reverse_i    (flags_q.reverse),
      .measure_i    (state_q == Measure),
      .judge_i      (state_q == Judge),
      .verdict_o    (verdict)
  );

  tdma_walker #(
      .AddressBits(RamBits - 2)
  ) u_walker (
      .clk_i,
      .start_i         (state_q == Judge),
      .shape_i         (shape_q),
      .items_address_i (flags_q.reverse ? destination_q[RamBits-1:2] : source_q[RamBits-1:2]),
      .slices_address_i(flags_q.reverse ? source_q[RamBits-1:2] : destination_q[RamBits-1:2]),
      .step_i          (ram_read_o || ram_write_o),
      .sliced_i        (ram_read_o == flags_q.reverse),
      .storing_i       (ram_write_o),
      .address_o       (ram_address_o),
      .index_o         (index),
      .lane_o          (lane),
      .last_word_o     (last_word),
      .last_tile_o     (last_tile)
  );

  tdma_buffer u_buffer (
      .clk_i,
      .log_shares_i(shape_q.log_shares),
      .log_copies_i(shape_q.log_copies),
      .flags_i     (flags_q),
      // SEC: the buffer is wiped after every tile and when a job fails, so it keeps no secret.
      .clear_i     (rst_i || disagree || starved || (ram_write_o && last_word)),
      .load_i      (arriving_q),
      .row_i       (row_q),
      .load_lane_i (lane_q),
      .data_i      (ram_read_data_i),
      .disagree_o  (disagree),
      .store_i     (ram_write_o),
      .column_i    (index),
      .store_lane_i(lane),
      .random_i    (random[0]),
      .data_o      (ram_write_data_o)
  );

  // SEC: with the core's IV, it would repeat the core's masks.
  rbg #(
      .Words(1),
      .Iv   (1)
  ) u_rbg (
      .clk_i,
      .rst_i,
      .seed_valid_i,
      .seed_i,
      .mix_valid_i(write && register_i == Seed),
      .mix_i      (write && register_i == Seed ? write_data_i : '0),
      .step_i     (busy),
      .masks_off_i(masks_off_q),
      .ready_o    (random_ready),
      .random_o   (random)
  );

  `SEC_ASSERT(tdma_waits_for_the_seed,
              ram_write_o && !flags_q.reverse && shape_q.log_shares != 0 -> random_ready)
  `SEC_ASSERT(tdma_buffer_is_wiped,
              $past(ram_write_o && last_word) || ($past(busy) && !busy) -> u_buffer.tile_q == 0)
endmodule
