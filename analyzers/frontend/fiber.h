// A function with a stack of its own, which can pause and be resumed. Unlike a thread, it survives
// fork().
#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <functional>

namespace warpsight {

// Clang recurses as deeply as the source nests.
inline constexpr size_t kStackBytes = size_t{256} << 20;

class Fiber {
 public:
  // `body` does not throw. Clang's frames cannot be unwound, so let it finish before the fiber is
  // destroyed.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;

  void resume() { own_ = std::move(own_).resume(); }       // until the body pauses or has finished
  void pause() { caller_ = std::move(caller_).resume(); }  // from within the body
  bool finished() const { return !own_; }

 private:
  boost::context::fiber own_;
  boost::context::fiber caller_;
};

}  // namespace warpsight
