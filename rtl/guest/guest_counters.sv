// What our own core has in CSRs and in `rbgsamp`, as registers at the top of the address space.
// bsp/guest/guest.inc reaches each with one instruction. Read data is zero after no read.
module guest_counters
  import core_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input logic        seed_valid_i,
    input logic [79:0] seed_i,
    input logic        retire_i,

    // Bus
    input  logic       read_i,
    input  logic       write_i,
    input  logic [2:0] register_i,
    input  word_t      write_data_i,
    output word_t      read_data_o,

    // Stores to RAM. The lowest above the heap stands for the lowest stack pointer.
    input logic  stores_i,
    input word_t address_i
);
  typedef enum logic [2:0] {
    StackLowest = 2,
    StackLimit,
    Instructions,
    Cycles,
    RandomWords,
    Random
  } register_e;

  word_t random[1], cycles_q, instructions_q, random_words_q, limit_q, lowest_q;
  logic unused_ready, unused;
  logic [7:0] reads, writes;

  assign reads = 8'(read_i) << register_i;
  assign writes = 8'(write_i) << register_i;
  assign unused = ^{reads[1:0], writes};

  // It has warmed up long before a core can start a program.
  rbg #(
      .Words(1)
  ) u_rbg (
      .clk_i,
      .rst_i,
      .seed_valid_i,
      .seed_i,
      .mix_valid_i(1'b0),
      .mix_i      ('0),
      .step_i     (1'b1),
      .masks_off_i(1'b0),
      .ready_o    (unused_ready),
      .random_o   (random)
  );

  always_ff @(posedge clk_i) begin
    cycles_q <= writes[Cycles] ? write_data_i : cycles_q + 1;
    instructions_q <= writes[Instructions] ? write_data_i : instructions_q + 32'(retire_i);
    random_words_q <= random_words_q + 32'(reads[Random]);
    if (writes[StackLimit]) limit_q <= write_data_i;
    if (writes[StackLowest]) lowest_q <= write_data_i;
    if (stores_i && address_i >= limit_q && address_i < lowest_q) begin
      lowest_q <= {address_i[31:2], 2'b0};
    end
    if (rst_i) {cycles_q, instructions_q, random_words_q, limit_q, lowest_q} <= '0;

    read_data_o <= (random[0] & {32{reads[Random]}})
        | (cycles_q & {32{reads[Cycles]}})
        | (instructions_q & {32{reads[Instructions]}})
        | (random_words_q & {32{reads[RandomWords]}})
        | (limit_q & {32{reads[StackLimit]}})
        | (lowest_q & {32{reads[StackLowest]}});
  end
endmodule
