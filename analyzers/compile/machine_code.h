// Reads from nvdisasm's listing how many instructions a kernel's loops really have.
//
// An operation is an instruction that accesses memory or computes in floating point. We count those
// well without a compiler, but not the address arithmetic and the control around them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsight {

// A line of text for each source line of each kernel, to be kept beside ptxas's log.
std::string summarize_machine_code(std::string_view listing);

// From those lines, by kernel symbol: each source line, with the instructions for each operation in
// the loop that has most of that line's operations.
std::map<std::string, std::vector<std::pair<int, double>>> instructions_an_operation(
    std::string_view log);

}  // namespace warpsight
