// What math functions are written against.
//
// A function is a template over a vector type `V` and sees no backend. The interpreter instantiates
// it with SIMD registers (pack.hpp) and the JIT with LLVM values, so both do the same operations
// in the same order. With V = Lanes<T>, T being float, double or a 16, 32 or 64-bit integer, and
// M = Lanes<bool>, a backend provides the following, with the meaning of the kernel::Prim of that
// name. Free functions are found by argument-dependent lookup. Operators, select, min, max and fma
// take a number in place of any V but one.
//
//   V::Element                         T
//   V::template As<U>                  Lanes<U>, with the same number of lanes
//   V(T)                               implicit: a constant in every lane. V is also copyable,
//                                      assignable and default-constructible.
//   + - * / and unary -                no `/` on integers
//   & | ^ ~                            on integers and on M
//   v << k, v >> k                     on integers, by an int constant
//   == != < <= > >=                    give a mask; masks of equally wide elements combine
//   select(mask, a, b)                 a and b as wide as what the mask compared
//   min max abs sqrt floor trunc round fma
//   bitcast<U>(v), convert<U>(v)       a float converted to an integer must be in its range
//   lookup(table, index)               table[index]: a `const T (&)[N]` with N up to 16, and an
//                                      integer vector as wide as T whose lanes are below N
//   rarely(mask, usual, careful)       the result of careful() if any lane of mask is set, else of
//                                      usual(). Both take nothing and return one V. Neighbours
//                                      differ between backends, so in a lane whose mask is clear
//                                      the two must give the same bits.
//   call_helper(Helper, a, b)          a precompiled scalar function (helpers.hpp) on each lane;
//                                      only inside careful()
//   call_helper(Helper, a, b, c)       the same, with c in the helper's `out` array beforehand
//
// functions.hpp offers `math::apply<kernel::Function::name>(V...)` for each row of functions.def.
// emulate.hpp offers `emulated_fma(a, b, c)`, `emulated_from_half(bits)` and `emulated_to_half(x)`,
// whose bits are in 32-bit unsigned lanes, for CPUs that lack those instructions.
#pragma once

// A call would send a pack of registers through memory.
#define SINTER_LANEWISE [[gnu::always_inline]] inline

namespace sinter::math {

template <class V>
concept Lanes = requires { typename V::Element; };

template <class U, Lanes V>
using As = typename V::template As<U>;

}  // namespace sinter::math
