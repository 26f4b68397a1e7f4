// The C interface to asynchronous copies.
#pragma once

// The last `zeros` of the bytes are cleared instead of copied.
__WS_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                         size_t zeros = 0) {
  const unsigned shared = __cvta_generic_to_shared(to);
  const unsigned read = bytes - zeros;
  if (bytes == 4)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared), "l"(from),
                 "r"(read));
  if (bytes == 8)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(shared), "l"(from),
                 "r"(read));
  if (bytes == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared), "l"(from),
                 "r"(read));
}
__WS_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;"); }
__WS_DEVICE void __pipeline_wait_prior(size_t) { asm volatile("cp.async.wait_all;"); }
