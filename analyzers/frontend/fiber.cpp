#include "analyzers/frontend/fiber.h"

#include <sys/mman.h>

#include <new>

namespace warpsight {
namespace {

// Boost's own allocators map plain memory. MAP_GROWSDOWN makes this a stack, which the limit on a
// worker's data leaves out.
struct UncountedStack {
  static constexpr size_t kGuardBytes = size_t{1} << 20;

  static boost::context::stack_context allocate() {
    void* low =
        mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK | MAP_GROWSDOWN, -1, 0);
    if (low == MAP_FAILED) throw std::bad_alloc();
    mprotect(low, kGuardBytes, PROT_NONE);
    return {kStackBytes, static_cast<char*>(low) + kStackBytes};
  }

  static void deallocate(const boost::context::stack_context& stack) {
    munmap(static_cast<char*>(stack.sp) - stack.size, stack.size);
  }
};

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : own_(std::allocator_arg, UncountedStack(),
           [this, body = std::move(body)](boost::context::fiber&& caller) {
             caller_ = std::move(caller);
             body();
             return std::move(caller_);
           }) {}

}  // namespace warpsight
