// The parts of the prelude that are the same on every machine and for every target. The build
// precompiles them, so they may include no system header and test no macro.
#pragma once
#pragma clang system_header

typedef __SIZE_TYPE__ size_t;

// Each part needs those before it.
// clang-format off
#include "../prelude/keywords.h"
#include "../common/basics.h"
#include "../prelude/math.h"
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
