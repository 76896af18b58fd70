// The constants of Pi-Cipher's star operation. A side is 0 for mu and 1 for nu.
package pi_star_pkg;
  // Of the bytes with four bits set, in descending order
  function automatic logic [7:0] stream_byte(int index);
    int seen = 0;
    logic [7:0] found = '0;
    for (int value = 255; value >= 0; value--) begin
      if ($countones(value) == 4) begin
        if (seen == index) found = 8'(value);
        seen++;
      end
    end
    return found;
  endfunction

  // The stream is read as big-endian words: four for mu, then four for nu.
  function automatic logic [63:0] sum_constant(int width, int side, int sum);
    logic [63:0] word = '0;
    for (int i = 0; i < width / 8; i++) begin
      word = {word[55:0], stream_byte((4 * side + sum) * width / 8 + i)};
    end
    return word;
  endfunction

  // To the left
  function automatic int sum_rotation(int width, int side, int sum);
    case (4 * side + sum)
      0: return width == 16 ? 1 : 7;
      1: return width == 16 ? 4 : 19;
      2: return width == 16 ? 9 : 31;
      3: return width == 16 ? 11 : 53;
      4: return width == 16 ? 2 : 11;
      5: return width == 16 ? 5 : 23;
      6: return width == 16 ? 7 : 37;
      default: return width == 16 ? 13 : 59;
    endcase
  endfunction

  // A sum adds its constant to all the input words but this one.
  function automatic int word_left_out(int side, int sum);
    return side == 0 ? 3 - sum : sum ^ 1;
  endfunction

  // This side's part of an output word is the exclusive-or of all the sums but this one.
  function automatic int sum_left_out(int side, int word);
    return (side == 0 ? word + 3 : word + 1) % 4;
  endfunction
endpackage
