// Which of our headers have invented bodies, and so prove nothing about a kernel that runs them.
#pragma once

#include <string_view>

namespace warpsight {

// The library that `file` stands in for, such as "CUB"; empty for any other file.
std::string_view stubbed_library(std::string_view file);

}  // namespace warpsight
