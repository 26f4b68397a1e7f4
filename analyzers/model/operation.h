// The operations that order memory. Inline PTX, NVVM's intrinsics and our headers all lower to
// these and to accesses, so the machine knows no spelling of them.
#pragma once

#include <bit>
#include <cstdint>

#include "analyzers/model/basics.h"

namespace warpsight {

enum class Scope : uint8_t { Block, Cluster, Device };

// What ends an access. All but a plain one last from their issue until a wait covers them.
enum class Channel : uint8_t {
  Plain,
  Copy,        // cp.async: its thread's groups, or an mbarrier that the thread ties it to
  BulkStore,   // its thread's bulk groups
  TensorCore,  // tcgen05: an mbarrier that its thread commits to
  Warpgroup,   // wgmma: the groups of its four warps
  Barrier,     // the phase of the mbarrier d that its bytes are credited to
};

// The bytes that an access covers, given its operands a to e.
enum class Footprint : uint8_t {
  Lanes,  // each lane's own, at a
  Span,   // b bytes from a; in each block of the mask e, if that is not 0
  Box,    // the same, where b is the first word of a tensor map
  // b rows from row e of the matrix that the descriptor a describes; d says that it is transposed.
  WarpgroupMatrix,
  TensorCoreMatrix,
  Columns,  // of tensor memory: b columns from address a, in d of its four bands of lanes
};

// A gate is a named barrier, or with Scope::Cluster the cluster's barrier.
enum class Action : uint8_t {
  Fence,
  ProxyFence,
  Unmodelled,   // something that may synchronise, in a way that is not known
  GridBarrier,  // the block barriers around it span the grid
  Commit,       // closes a group of the channel
  WaitGroups,   // until at most b groups of the channel are pending
  Allocate,     // dst = the first of b new columns of tensor memory
  GateArrive,   // at gate a, which counts b threads, or all if that is 0
  GateWait,     // until the gate a opens for the warp's last arrival
  Initialize,   // the mbarrier at a, for b arrivals a phase
  // b times at the mbarrier at a, in each block of the mask e, and it expects d more bytes. With a
  // channel, this happens once the thread's accesses on it have ended. dst = the phase's token.
  Arrive,
  WaitParity,  // dst = whether the mbarrier at a has left the phase of parity b
  WaitToken,   // the same for the phase whose token is b
};

struct alignas(8) Operation {
  Action action = Action::Fence;
  Channel channel = Channel::Plain;
  Scope scope = Scope::Block;
  bool relaxed = false;  // an arrival that releases no store of its own, unless a fence came first
  bool drops = false;    // an arrival that later phases no longer expect
  bool polls = false;    // a wait that may give up
  uint16_t unused = 0;
};

constexpr int64_t encoded(const Operation& operation) { return std::bit_cast<int64_t>(operation); }
constexpr Operation decoded(int64_t bits) { return std::bit_cast<Operation>(bits); }

struct ActionInfo {
  InstructionClass cost;
  bool observable;  // it is a gap if no sample runs it
  bool counted;     // other warps count on how often it runs, so no turn of it may be skipped
};

constexpr ActionInfo info_of(const Operation& operation) {
  using enum InstructionClass;
  switch (operation.action) {
    case Action::Fence:
    case Action::ProxyFence:
    case Action::Unmodelled:
    case Action::GridBarrier: return {Waiting, false, false};
    case Action::Allocate: return {Control, false, false};
    case Action::Commit:
    case Action::WaitGroups: return {Waiting, false, operation.channel == Channel::Warpgroup};
    case Action::Initialize:
    case Action::Arrive: return {Shared, true, true};
    case Action::GateArrive:
    case Action::GateWait:
    case Action::WaitParity:
    case Action::WaitToken: break;
  }
  return {Waiting, true, true};
}

// The first word of a tensor map, as host code that we followed leaves it: this mark, and the bytes
// of its box in the low half. The real contents are opaque, so no kernel can tell.
inline constexpr uint64_t kTensorMapMark = 0x7E450BA9ULL << 32;
constexpr bool is_tensor_map(uint64_t word) { return word >> 32 == kTensorMapMark >> 32; }

// In a cluster, an offset into shared memory carries its block's rank, as the hardware's does.
// Without the flag it means the block that uses it.
inline constexpr uint64_t kRankFlag = 1 << 28;
inline constexpr int kRankShift = 24;
inline constexpr uint64_t kRankBits = kRankFlag | 15 << kRankShift;

// Takes the rank out of a shared address.
constexpr int take_rank(uint64_t& address, int own_rank) {
  if ((address >> 28 & 15) != 1) return own_rank;
  const auto rank = static_cast<int>(address >> kRankShift & 15);
  address &= ~kRankBits;
  return rank;
}

}  // namespace warpsight
