// What the build gives Clang to precompile. Only an included file can be a system header.
#include "prelude/precompiled.h"
