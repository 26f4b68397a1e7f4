// What nvcc gives every source without an #include: the runtime API, the device's built-in
// functions and a part of the C library. Every file pays for this parse, so it includes no header
// of the C++ library unless asked to.
#pragma once
#pragma clang system_header

// Each part needs those before it.
// clang-format off
#include "../prelude/keywords.h"
#include "../common/basics.h"
#include "../prelude/math.h"
#include "../prelude/c_library.h"
#include "../prelude/vector_types.h"
#include "../prelude/errors.h"
#include "../prelude/devices.h"
#include "../prelude/runtime_types.h"
#include "../prelude/runtime_api.h"
#include "../prelude/graphs.h"
#include "../prelude/integer_intrinsics.h"
#include "../prelude/float_intrinsics.h"
#include "../prelude/synchronization.h"
#include "../prelude/clusters.h"
#include "../prelude/atomics.h"
#include "../prelude/textures.h"
#include "../common/cache_hints.h"
#include "../common/removed_calls.h"
// clang-format on

// nvcc includes these too, and some sources use std::numeric_limits or std::move on that account.
#ifdef __WARPSIGHT_STANDARD_LIBRARY__
#include <math.h>

#include <limits>
#include <type_traits>
#include <utility>
#endif
