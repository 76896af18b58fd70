// A Kogge-Stone adder without masks, one step at a time. Bit i concerns the carry into bit i.
package carry_pkg;
  typedef struct packed {
    logic [31:0] g;  // the carry, unless one is propagated
    logic [31:0] p;  // propagate
  } carries_t;

  // One sum begins with step 1, and two interleaved ones with step 2.
  function automatic carries_t before_step(logic [31:0] left, logic [31:0] right, int step);
    return '{g: left << step, p: (left ^ right) << step};
  endfunction

  function automatic carries_t next_step(carries_t c, int step);
    int k = 1 << step - 1;
    return '{g: c.g ^ (c.p & (c.g ^ c.g << k)), p: c.p & c.p << k};
  endfunction

  function automatic logic [31:0] added(logic [31:0] left, logic [31:0] right, int first);
    carries_t c = before_step(left, right, first);
    for (int step = 1; step <= 5; step++) if (step >= first) c = next_step(c, step);
    return left ^ right ^ c.g;
  endfunction
endpackage
