// The field of AES, as FIPS 197 defines it, and linear maps of a byte.
package field_pkg;
  typedef logic [7:0] byte_t;
  typedef logic [7:0][7:0] matrix_t;  // byte i is the image of bit i

  // The image of the lowest `bits` bits of a vector
  function automatic byte_t image(matrix_t matrix, byte_t vector, int bits = 8);
    image = '0;
    for (int i = 0; i < bits; i++) image ^= matrix[i] & {8{vector[i]}};
  endfunction

  // a, ax, ax^2, ... modulo x^8 + x^4 + x^3 + x + 1
  function automatic matrix_t multiples(byte_t a);
    for (int i = 0; i < 8; i++) begin
      multiples[i] = a;
      a = {a[6:0], 1'b0} ^ (8'h1b & {8{a[7]}});
    end
  endfunction

  function automatic byte_t product(byte_t a, byte_t b);
    return image(multiples(a), b);
  endfunction
endpackage
