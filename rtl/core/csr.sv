// The machine-mode CSRs. There are no interrupts, so mie and mip read as zero.
module csr
  import config_pkg::*;
  import core_pkg::*;
#(
    parameter config_t Config = DefaultConfig,
    parameter int Hart = 0
) (
    input logic clk_i,
    input logic rst_i,

    // The CSR instruction in the execute stage; kind is 1 for write, 2 for set and 3 for clear.
    input  logic        access_i,
    input  logic        write_i,
    input  logic [ 1:0] kind_i,
    input  logic [11:0] number_i,
    input  word_t       operand_i,
    output word_t       value_o,
    output logic        illegal_o,

    // Pipeline control
    input  logic        frozen_i,       // neither a write nor a trap changes anything
    input  logic        retire_i,
    input  logic        trap_i,
    input  cause_e      cause_i,
    input  logic [31:2] pc_i,
    input  word_t       trap_value_i,
    input  logic        trap_return_i,
    output word_t       trap_vector_o,
    output word_t       trap_pc_o,

    // Debug mode, which stops the counters, and the CSRs that other modules hold
    input  logic  debug_mode_i,
    input  logic  other_exists_i,
    input  word_t other_value_i,
    output word_t written_o,

    // Random generator
    input  logic [3:0] random_words_i,
    output logic       masks_off_o
);
  localparam logic [11:0] Mstatus = 12'h300, Misa = 12'h301, Mie = 12'h304, Mtvec = 12'h305;
  localparam logic [11:0] Mstatush = 12'h310, Mscratch = 12'h340, Mepc = 12'h341;
  localparam logic [11:0] Mcause = 12'h342, Mtval = 12'h343, Mip = 12'h344, Mhartid = 12'hf14;
  localparam logic [11:0] Mcycle = 12'hb00, Minstret = 12'hb02;
  localparam logic [11:0] Mcycleh = 12'hb80, Minstreth = 12'hb82;
  localparam logic [11:0] Cycle = 12'hc00, Instret = 12'hc02, Cycleh = 12'hc80, Instreth = 12'hc82;
  localparam logic [11:0] MasksOff = 12'h7c2, Extensions = 12'hfc0, RandomCount = 12'hfc1;

  localparam bit HasSwitch = Config.Xmask && Config.Eval;
  localparam word_t Built = 32'({
    Config.Xmask2,
    Config.Xmask && Config.XmaskField && !Config.Blinding,
    Config.Fused,
    Config.Arx,
    2'($clog2(Config.Harts)),
    Config.Tdma,
    Config.Xskiva,
    HasSwitch,
    Config.Xmask && Config.XmaskField,
    Config.Xmask
  });
  localparam word_t Isa = 32'h4000_1100 | (32'(Config.Xmask || Config.Xskiva) << 23);

  logic enable_q, previous_enable_q, masks_off_q;
  logic [31:2] vector_q, pc_q;
  logic [4:0] cause_q;
  word_t scratch_q, trap_value_q, random_count_q;
  logic [63:0] cycle_q, instret_q;

  logic exists, write;
  word_t written;

  // SEC: mscratch may hold a share; it shows only while an instruction reads it.
  always_comb begin
    exists  = 1;
    value_o = '0;
    if (access_i) begin
      unique case (number_i) inside
        Mstatus: value_o = {19'b0, 2'b11, 3'b0, previous_enable_q, 3'b0, enable_q, 3'b0};
        Misa: value_o = Isa;
        Mtvec: value_o = trap_vector_o;
        Mscratch: value_o = scratch_q;
        Mepc: value_o = trap_pc_o;
        Mcause: value_o = 32'(cause_q);
        Mtval: value_o = trap_value_q;
        Mcycle, Cycle: value_o = cycle_q[31:0];
        Mcycleh, Cycleh: value_o = cycle_q[63:32];
        Minstret, Instret: value_o = instret_q[31:0];
        Minstreth, Instreth: value_o = instret_q[63:32];
        Extensions: value_o = Built;
        CopiesDiffered: exists = Config.Fused;  // the lane has its value
        Mhartid: value_o = Hart;
        RandomCount: value_o = Config.Xmask ? random_count_q : '0;
        MasksOff: {exists, value_o[0]} = {HasSwitch, HasSwitch && masks_off_q};
        // The identification registers and the event counters
        Mie, Mip, Mstatush, [12'hf11 : 12'hf13], 12'hf15: ;
        [12'hb03 : 12'hb1f], [12'hb83 : 12'hb9f], [12'h323 : 12'h33f]: ;
        default: {exists, value_o} = {other_exists_i, other_value_i};
      endcase
    end
  end

  assign illegal_o = access_i && (!exists || (write_i && number_i[11:10] == 2'b11));
  assign write = access_i && write_i && !frozen_i;
  assign written = kind_i == 1 ? operand_i : kind_i == 2 ? value_o | operand_i : value_o & ~operand_i;

  always_ff @(posedge clk_i) begin
    // A write to either half of a counter takes the place of that cycle's count.
    if (write && number_i == Mcycle) cycle_q[31:0] <= written;
    else if (write && number_i == Mcycleh) cycle_q[63:32] <= written;
    else if (!debug_mode_i) cycle_q <= cycle_q + 1;

    if (write && number_i == Minstret) instret_q[31:0] <= written;
    else if (write && number_i == Minstreth) instret_q[63:32] <= written;
    else if (retire_i && !debug_mode_i) instret_q <= instret_q + 1;

    random_count_q <= random_count_q + 32'(random_words_i);
    masks_off_q <= masks_off_o;

    if (write) begin
      case (number_i)
        Mstatus: {previous_enable_q, enable_q} <= {written[7], written[3]};
        Mtvec: vector_q <= written[31:2];
        Mscratch: scratch_q <= written;
        Mepc: pc_q <= written[31:2];
        Mcause: cause_q <= written[4:0];
        Mtval: trap_value_q <= written;
        default: ;
      endcase
    end

    if (trap_i && !frozen_i) begin
      {previous_enable_q, enable_q} <= {enable_q, 1'b0};
      pc_q <= pc_i;
      cause_q <= cause_i;
      trap_value_q <= trap_value_i;
    end
    if (trap_return_i) {previous_enable_q, enable_q} <= {1'b1, previous_enable_q};

    if (rst_i) begin
      {enable_q, previous_enable_q, masks_off_q} <= '0;
      vector_q <= '0;
      cause_q <= '0;
      cycle_q <= '0;
      instret_q <= '0;
      random_count_q <= '0;
    end
  end

  assign written_o = written;
  assign trap_vector_o = {vector_q, 2'b00};
  assign trap_pc_o = {pc_q, 2'b00};

  // The generator registers its words, so it hears of a write a cycle before the next instruction.
  assign masks_off_o = HasSwitch && (write && number_i == MasksOff ? written[0] : masks_off_q);

  `SEC_ASSERT(unread_csr_shows_zero, !access_i -> value_o == 0)
endmodule
