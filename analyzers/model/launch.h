// Launches: first as host code gives them, with unknowns, then with a number for everything.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/basics.h"
#include "analyzers/model/finding.h"
#include "analyzers/model/symbolic.h"

namespace warpsight {

// Symbol: the host's shadow of a __device__ or __constant__ variable, which only names it.
enum class Residence : uint8_t { Unknown, Pageable, Pinned, Device, Managed, Symbol };

struct Buffer {
  std::string name;
  Residence residence = Residence::Unknown;
  Term bytes = 0;
  SourceRange allocation;
  std::optional<SourceRange> freed_at;        // on every way to the launch
  bool fresh = false;                         // nothing can have written it since it was allocated
  std::map<uint64_t, uint64_t> tensor_maps;   // their first words, by address
  std::map<uint64_t, Term> tensor_map_words;  // all of them, for a run with real values
};

enum class HostFaultKind : uint8_t {
  Overrun,    // `bytes` bytes at `offset` of a buffer of `limit`
  WrongSide,  // a copy takes the buffer to be on the other side of the bus
  SymbolAddress,
  UseAfterFree,
  DoubleFree,
  Leak,
  LeakAtExit,
  AllocationInLoop,
  BlockingCopyInLoop,
  PageableAsyncCopy,
};

// Something that host code does to memory, which rules may object to.
struct HostFault {
  HostFaultKind kind = HostFaultKind::Overrun;
  SourceRange range;
  std::string function;  // of the runtime
  Buffer buffer;
  int64_t offset = 0;
  int64_t bytes = 0;
  int64_t limit = 0;
  std::vector<std::string> assumptions;
};

// How one host function's launches on PyTorch's tensors leave the caller's stream or device.
struct StreamFault {
  std::vector<SourceRange> on_default_stream;
  bool unguarded = false;
  std::vector<TextEdit> stream_edits;
  std::optional<TextEdit> guard_edit;
};

// A term of 0 is one that nothing is known of.
struct LaunchSite {
  LaunchOrigin origin = LaunchOrigin::Source;
  SourceRange range;
  std::optional<SourceRange> grid_range;  // where <<<>>> spells them
  std::optional<SourceRange> block_range;
  std::vector<SourceRange> callers;  // the calls that led here, innermost first

  std::array<Term, 3> grid{};
  std::array<Term, 3> block{};
  Term dynamic_shared_bytes = 0;
  std::vector<Term> arguments;         // one for each ParameterField
  std::vector<Term> conditions;        // all hold when host code gets here
  std::map<uint64_t, Buffer> buffers;  // by region, for arguments whose allocation was seen
  // Where grid.x is `items / items_a_block`, rounded up.
  Term items = 0;
  int64_t items_a_block = 0;
  bool unseen_dispatch = false;  // the result of a call that was not followed chooses and sizes it

  // The dynamic shared bytes that host code asks to allow this kernel. Unless `opt_in_known`, code
  // that we did not follow may have asked for more.
  std::vector<int64_t> opt_ins;
  bool opt_in_known = false;

  std::optional<bool> cooperative;  // none: not known
  std::optional<Dim3> cluster;      // from the launch's attributes
  bool from_device = false;
  std::optional<StreamFault> stream_fault;  // only on the first such launch of its function

  bool past_limit = false;  // it is only to be judged valid or not
  // It stands for launches of its shape that were left out, and that differ in these arguments.
  std::vector<int> varied_fields;
};

// The places of all its terms, for whatever rewrites them.
inline std::vector<Term*> terms_of(LaunchSite& site) {
  std::vector<Term*> places{&site.dynamic_shared_bytes, &site.items};
  for (const std::span<Term> list : {std::span<Term>(site.grid), std::span<Term>(site.block),
                                     std::span(site.arguments), std::span(site.conditions)}) {
    for (Term& term : list) places.push_back(&term);
  }
  for (auto& [region, buffer] : site.buffers) {
    places.push_back(&buffer.bytes);
    for (auto& [address, word] : buffer.tensor_map_words) places.push_back(&word);
  }
  return places;
}

// What a value rests on, beyond the program and the launch's known numbers.
enum Taint : uint8_t {
  kStandIn = 1,  // a number chosen for an unknown argument or size
  kFree = 2,     // such a number that nothing suggests is large; always with kStandIn
  kData = 4,     // a number chosen for loaded data
  kBlockIdx = 8,
  kThreadIdx = 16,
  kSkipped = 32,  // a jump over iterations of a loop
  kUnseen = 64,   // a pointer whose allocation was not seen, taken to be aligned and not null
};

struct Argument {
  uint64_t value = 0;
  uint8_t taint = 0;
};

struct ConcreteLaunch {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  int64_t dynamic_shared_bytes = 0;
  bool grid_known = true;
  bool block_known = true;
  bool shared_known = true;
  Dim3 cluster{1, 1, 1};
  bool cluster_known = true;
  std::vector<uint64_t> fresh_regions;       // buffers that nothing has written yet
  std::map<uint64_t, uint64_t> tensor_maps;  // in global memory, as in Buffer
  std::vector<Argument> arguments;           // one for each ParameterField
  std::map<uint64_t, int64_t> buffer_bytes;  // by region, where they and the shape are known
  bool large_data = false;  // loaded data stands in as large numbers rather than as 1
  int64_t items = 0;        // that the grid was rounded up to cover, if that is known
  int64_t launched_items = 0;
  bool cramped =
      false;  // the host's conditions left a size that divides an index implausibly small
  std::vector<std::string> assumptions;
  std::vector<int> free_fields;              // those whose value is kFree
  std::map<std::string, int64_t> stand_ins;  // as in LaunchReport
};

}  // namespace warpsight
