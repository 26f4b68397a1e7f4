// Checks addresses against the ends of their arrays, their alignment, and 32-bit overflow.
#pragma once

#include "analyzers/warp/events.h"

namespace warpsight {

class BoundsListener final : public Listener {
 public:
  explicit BoundsListener(const Observatory& at) : at_(at) {}

  void on_request(const RequestEvent& request) override;
  void on_transfer(const TransferEvent& transfer) override;

  // Marks the lanes of `out` where 32-bit arithmetic on known numbers has just overflowed.
  void check_overflow(const Instruction& instruction, const Warp& warp, Value& out);

 private:
  struct Overflow {
    int site = 0;
    std::array<int64_t, kWarpSize> exact{};
  };

  std::optional<std::pair<uint64_t, int64_t>> bounds_of(const MemoryAccess& access,
                                                        uint64_t address) const;

  const Observatory& at_;
  std::vector<Overflow> overflows_;
};

}  // namespace warpsight
