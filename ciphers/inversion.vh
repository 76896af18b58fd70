// The nonlinear middle of an S-box that inverts in GF(256): 32 ANDs and 30 XORs, after Boyar and
// Peralta, "A new combinational logic minimization technique with applications to cryptology".
// It is a function, included in the S-box's module, so that the S-box compiles to one routine.
// Call it from a process: Yosys then keeps the order of its gates.
//
// A byte is a pair (A, B) over GF(16), and its inverse is the pair divided by its norm.
//   a, b    the nine sums of the bits of A and of B that a Karatsuba multiplication takes
//   q       the part of the norm that is linear in the byte
//   result  the partial products of B / norm and A / norm
// The S-box supplies the linear layers on both sides, with its basis and affine maps folded in.
function automatic [17:0] inversion(input [8:0] a, input [8:0] b, input [3:0] q);
  reg [8:0] r, ra, rb;
  reg [3:0] n;
  reg shared, even, odd, low, high, both, u, v, w;
  begin
    // The norm, n = A B + q
    shared = a[6] & b[6];
    even = shared ^ (a[7] & b[7]);
    odd = shared ^ (a[8] & b[8]);
    n = q ^ {odd, even, odd, even};
    shared = a[0] & b[0];
    n[0] = n[0] ^ shared ^ (a[1] & b[1]);
    n[1] = n[1] ^ shared ^ (a[2] & b[2]);
    shared = a[3] & b[3];
    n[2] = n[2] ^ shared ^ (a[4] & b[4]);
    n[3] = n[3] ^ shared ^ (a[5] & b[5]);

    // Its inverse, in five ANDs
    both = n[0] & n[2];
    low = n[0] ^ n[1];
    high = n[2] ^ n[3];
    u = n[3] ^ both;
    v = (n[1] ^ both) & high;
    r[5] = (low & u) ^ n[1];
    r[2] = v ^ n[3];
    w = n[3] & (u ^ r[2]);
    r[1] = v ^ high ^ w;
    r[4] = low ^ (r[5] & (u ^ w));

    // Its other Karatsuba sums and the products, in an order that keeps few values live
    r[0] = r[1] ^ r[2];
    {rb[0], ra[0]} = {b[0], a[0]} & {2{r[0]}};
    r[3] = r[4] ^ r[5];
    {rb[3], ra[3]} = {b[3], a[3]} & {2{r[3]}};
    r[6] = r[2] ^ r[5];
    {rb[2], ra[2]} = {b[2], a[2]} & {2{r[2]}};
    {rb[5], ra[5]} = {b[5], a[5]} & {2{r[5]}};
    r[8] = r[1] ^ r[4];
    {rb[1], ra[1]} = {b[1], a[1]} & {2{r[1]}};
    {rb[4], ra[4]} = {b[4], a[4]} & {2{r[4]}};
    r[7] = r[6] ^ r[8];
    rb[8:6] = b[8:6] & r[8:6];
    ra[8:6] = a[8:6] & r[8:6];
    inversion = {rb, ra};
  end
endfunction
