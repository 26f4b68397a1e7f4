// Where this kind of machine keeps its headers. Host code is read as if it were compiled here.
#pragma once

#include <array>
#include <string>

namespace warpsight {

#ifdef __aarch64__
inline const std::string kProcessor = "aarch64";
// Servers, and then Jetson.
inline constexpr std::array kToolkitTargets{"/targets/sbsa-linux", "/targets/aarch64-linux"};
#else
inline const std::string kProcessor = "x86_64";
inline constexpr std::array kToolkitTargets{"/targets/x86_64-linux"};
#endif

}  // namespace warpsight
