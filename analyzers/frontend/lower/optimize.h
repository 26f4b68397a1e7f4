// Brings a kernel's IR near to what nvcc would make of it, as far as memory accesses go.
//
// LLVM's own -O3 will not do: it deletes loads that nvcc keeps, unrolls loops partly, merges the
// lines of different accesses, and rewrites the arithmetic that findings quote.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class CallBase;
class Function;
}  // namespace llvm

namespace warpsight {

// An attribute of a loop that nvcc would unroll fully, but that is too long for us to.
inline constexpr llvm::StringLiteral kUnrolledTurns = "warpsight.loop.turns";

// Leaves one return, no switches or traps, and reducible loops in simplified and LCSSA form.
// Returns false if a loop over a private array was left rolled only to bound the work.
// For a kernel that `computes`, assertions and printing stay, and every call is inlined.
bool optimize(llvm::Function& kernel, int sm, bool computes);

// Whether a call that was not inlined touches nothing but its caller's private variables.
bool is_self_contained(const llvm::CallBase& call);

// Followed by an array's name, this names a function (offset, array bytes, access bytes, is a
// store) that stands where optimisation would delete an access outside a private array.
inline constexpr llvm::StringLiteral kStrayAccess = "__warpsight_stray.";

}  // namespace warpsight
