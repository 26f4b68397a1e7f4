// Marks a loop over lanes to be compiled twice, so that one program uses the wider vectors where
// the processor has them.
#pragma once

#ifdef __x86_64__
#define WARPSIGHT_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default")]] static
#else
#define WARPSIGHT_VECTORISED static
#endif
