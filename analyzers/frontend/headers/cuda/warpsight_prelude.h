// What nvcc gives every source without an #include: the runtime API, the device's built-in
// functions and a part of the C library. Every file pays for this parse, so it includes no header
// of the C++ library unless asked to.
#pragma once
#pragma clang system_header

// clang-format off
#include "../prelude/precompiled.h"
#include "../prelude/c_library.h"
// clang-format on

// nvcc includes these too, and some sources use std::numeric_limits or std::move on that account.
#ifdef __WARPSIGHT_STANDARD_LIBRARY__
#include <math.h>

#include <limits>
#include <type_traits>
#include <utility>
#endif
