// The attributes that Clang lacks, or refuses on some targets. The front end reads the annotations.
#pragma once

#undef __managed__
#undef __maxnreg__
#undef __cluster_dims__
#undef __block_size__

#define __WS_ANNOTATE(...) __attribute__((annotate(__VA_ARGS__)))
#define __WS_ITEMS(...) __VA_ARGS__
#define __managed__ __attribute__((device)) __WS_ANNOTATE("__managed__")
#define __maxnreg__(count) __WS_ANNOTATE("__maxnreg__", count)
#define __cluster_dims__(...) __WS_ANNOTATE("__cluster_dims__" __VA_OPT__(, __VA_ARGS__))
#define __block_size__(block, ...) \
  __WS_ANNOTATE("__block_size__", __WS_ITEMS block __VA_OPT__(, __WS_ITEMS __VA_ARGS__))
