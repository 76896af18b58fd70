// A Kogge-Stone adder without masks, one step at a time.
package carry_pkg;
  typedef struct packed {
    logic [31:0] g;  // generate
    logic [31:0] p;  // propagate
  } carries_t;

  function automatic carries_t first_step(logic [31:0] left, logic [31:0] right);
    return '{g: left & right, p: left ^ right};
  endfunction

  // Step 1 to 5
  function automatic carries_t next_step(carries_t c, int step);
    return '{g: c.g ^ (c.p & c.g << (1 << step - 1)), p: c.p & c.p << (1 << step - 1)};
  endfunction

  function automatic logic [31:0] last_step(logic [31:0] half_sum, carries_t c);
    return half_sum ^ c.g << 1;
  endfunction
endpackage
