// Address generation (for jalr too), the data port, and the alignment of loaded bytes.
module load_store
  import core_pkg::*;
(
    input logic clk_i,

    // Lane
    input  logic       load_i,
    input  logic       store_i,
    input  logic [2:0] funct3_i,
    input  word_t      base_i,
    input  word_t      offset_i,
    input  word_t      data_i,
    output logic       busy_o,
    output logic       misaligned_o,
    output word_t      late_result_o,

    // Data port; read data is zero in a cycle that follows no read.
    output access_t access_o,
    output word_t   address_o,
    output word_t   write_data_o,
    input  logic    grant_i,
    input  word_t   read_data_i
);
  logic is_word, is_half, aligned;
  logic [3:0] bytes;

  assign is_word = funct3_i[1];
  assign is_half = funct3_i[0];
  assign address_o = base_i + offset_i;
  assign aligned = is_word ? address_o[1:0] == 0 : !(is_half && address_o[0]);
  assign misaligned_o = (load_i || store_i) && !aligned;

  assign bytes = is_word ? 4'b1111 : (is_half ? 4'b0011 : 4'b0001) << address_o[1:0];
  assign access_o = '{read: load_i && aligned, write: bytes & {4{store_i && aligned}}};
  assign write_data_o = is_word ? data_i : is_half ? {2{data_i[15:0]}} : {4{data_i[7:0]}};
  assign busy_o = access_o != 0 && !grant_i;

  // SEC: a load passes only the bytes that it names, through gates of their own. The rest of the
  // word may hold their other shares, and a word load may hold both.
  logic word_q, signed_q;
  logic [1:0] halves_q;
  logic [3:0] bytes_q;
  word_t word, halves, each_byte;
  logic [15:0] half;
  logic [7:0] one_byte;

  always_ff @(posedge clk_i) begin
    word_q <= load_i && is_word;
    halves_q <= 2'(load_i && !is_word && is_half) << address_o[1];
    bytes_q <= 4'(load_i && !is_word && !is_half) << address_o[1:0];
    signed_q <= !funct3_i[2];
  end

  assign word = read_data_i & {32{word_q}};
  for (genvar i = 0; i < 2; i++) begin : g_half
    operand_gate #(16) u_part_gate (
        .enable_i(halves_q[i]),
        .value_i (read_data_i[16*i+:16]),
        .value_o (halves[16*i+:16])
    );
  end
  for (genvar i = 0; i < 4; i++) begin : g_byte
    operand_gate #(8) u_part_gate (
        .enable_i(bytes_q[i]),
        .value_i (read_data_i[8*i+:8]),
        .value_o (each_byte[8*i+:8])
    );
  end

  assign half = halves[31:16] | halves[15:0];
  assign one_byte = each_byte[31:24] | each_byte[23:16] | each_byte[15:8] | each_byte[7:0];
  assign late_result_o = word | {{16{signed_q && half[15]}}, half}
      | {{24{signed_q && one_byte[7]}}, one_byte};

  `SEC_ASSERT(load_passes_only_its_bytes, $onehot0({word_q, halves_q, bytes_q}))
endmodule
