// The part of PtxTranslator for loads, stores, atomics and asynchronous copies.
#include "analyzers/frontend/lower/fragments.h"
#include "analyzers/frontend/lower/ptx_translator.h"

namespace warpsight {
namespace {

using llvm::StringRef;

MemoryAccess access_of(const PtxStatement& statement, int bytes) {
  const StringRef name = statement.name();
  MemoryAccess access{.kind = name.starts_with("ld") ? AccessKind::Load
                              : name == "st"         ? AccessKind::Store
                                                     : AccessKind::Atomic,
                      .bytes = bytes,
                      .alignment = static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes))),
                      .value = statement.has("f") ? ValueKind::Float : ValueKind::Integer,
                      .window_address = statement.has("shared"),
                      .is_volatile = statement.has("volatile"),
                      .channel = statement.has("mbarrier") ? Channel::Barrier : Channel::Plain,
                      .scope = statement.has("cta")       ? Scope::Block
                               : statement.has("cluster") ? Scope::Cluster
                                                          : Scope::Device,
                      .ordered = statement.has("acq") || statement.has("release"),
                      .overwrites = statement.has("exch")};
  access.strong = access.kind != AccessKind::Atomic && (access.ordered || statement.has("relaxed"));
  access.overwrites |= access.kind == AccessKind::Store;
  if (statement.has("global")) access.space = MemorySpace::Global;
  if (statement.has("const")) access.space = MemorySpace::Constant;
  if (access.window_address) access.space = MemorySpace::Shared;
  return access;
}

}  // namespace

void PtxTranslator::move_data(const PtxStatement& statement) {
  if (statement.has("param") || statement.has("local") || statement.has("bulk"))
    return unknown(statement);
  const int element_bytes = std::max(1, statement.type_bits() / 8);
  const auto element_bits = static_cast<uint8_t>(std::min(element_bytes, 8) * 8);
  const MemoryAccess access =
      access_of(statement, std::clamp(statement.number("v", 1) * element_bytes, 1, 32));
  const bool has_result = statement.name() != "st" && statement.name() != "red";
  const Reg at = address(statement.operand(has_result ? 1 : 0));
  std::vector<Reg> values;
  for (const StringRef element : elements(statement.operand(has_result ? 2 : 1))) {
    if (access.kind != AccessKind::Load) values.push_back(read(element));
  }
  out_.access(access,
              {.a = at,
               .b = access.kind == AccessKind::Store ? out_.identity_of(values) : 0,
               .c = predicate_,
               .d = access.channel == Channel::Barrier ? address(statement.operand(2)) : 0});

  const Reg whole = access.window_address ? out_.shared_address(at) : at;
  if (out_.computes()) return move_values(statement, whole, values);
  const bool global = access.space == MemorySpace::Global;
  const bool adds =
      statement.has("add") && access.value == ValueKind::Integer && values.size() == 1;
  for (size_t i = 0; i < values.size() && !global; ++i) {
    Instruction change{
        .op = Op::Write, .bits = element_bits, .a = whole, .b = values[i], .c = predicate_};
    if (element_bytes > 8 || (access.kind == AccessKind::Atomic && !adds)) {
      change = {.op = Op::Clobber, .a = whole, .c = predicate_, .imm = access.bytes};
    } else if (adds) {
      change.op = Op::Increase;
    } else {
      change.imm = static_cast<int64_t>(i) * element_bytes;
    }
    out_.effect(change);
  }
  if (!has_result) return;
  // A loop that reads a flag is waiting for another warp to change it.
  const bool polls = (access.is_volatile || access.strong) &&
                     (has_loop_ || out_.program.blocks[out_.block].loop != kNone);
  write_each(statement.operand(0), [&](int bits, ValueKind kind, int index) {
    if (access.kind == AccessKind::Atomic) return out_.unknown(bits, kind);
    if (polls) return out_.opaque({&whole, 1}, bits, kind);
    return out_.emit({.op = Op::Read,
                      .bits = static_cast<uint8_t>(std::min<int>(bits, element_bits)),
                      .kind = kind,
                      .a = whole,
                      .object = global ? kGlobalMemory : kNone,
                      .imm = int64_t{index} * element_bytes});
  });
}

// Each lane of the first 8, 16 or 32 names one 16-byte row.
void PtxTranslator::move_matrix(const PtxStatement& statement) {
  const bool loads = statement.name() == "ldmatrix";
  const int rows = statement.number("x", 1) * (statement.has("m16n16") ? 16 : 8);
  const Reg at = address(statement.operand(loads ? 1 : 0));
  const Reg lanes = both(
      rows >= kWarpSize ? 0
                        : out_.pure(Op::Ult, 1, 32, out_.special("laneid"), out_.constant(rows)),
      predicate_);
  Reg stored = 0;
  if (!loads) {
    std::vector<Reg> values;
    for (const StringRef element : elements(statement.operand(1))) values.push_back(read(element));
    stored = out_.identity_of(values);
    if (!out_.computes()) stored = out_.unknown(32, ValueKind::Integer, stored);
  }
  meet();
  out_.access({.kind = loads ? AccessKind::Load : AccessKind::Store,
               .space = MemorySpace::Shared,
               .bytes = 16,
               .alignment = 16,
               .window_address = true,
               .matrix_rows = true},
              at, stored, lanes);
  meet();
  const Reg row = out_.shared_address(at);
  if (out_.computes()) return move_matrix_values(statement, row);
  if (!loads) return out_.effect({.op = Op::Clobber, .a = row, .c = lanes, .imm = 16});
  const Reg first_word = out_.emit({.op = Op::Read, .bits = 32, .a = row, .object = kGlobalMemory});
  write_each(statement.operand(0),
             [&](int bits, ValueKind kind, int) { return out_.unknown(bits, kind, first_word); });
}

void PtxTranslator::move_fragment(const PtxStatement& statement) {
  const bool loads = statement.has("load");
  const std::optional<Tile> tile = tile_of(statement);
  if (!tile) return unknown(statement);
  if (out_.computes()) return refuse(statement);
  Reg at = address(statement.operand(loads ? 1 : 0));
  MemoryAccess access{.kind = loads ? AccessKind::Load : AccessKind::Store};
  if (statement.has("global")) access.space = MemorySpace::Global;
  if (statement.has("shared")) at = out_.shared_address(at);
  move_tile(
      out_, access, *tile, at,
      statement.operands.size() > 2 ? read(statement.operand(2)) : out_.constant(tile->columns),
      predicate_);
  if (!loads) return;
  write_each(statement.operand(0),
             [&](int bits, ValueKind kind, int) { return out_.unknown(bits, kind); });
}

void PtxTranslator::texture(const PtxStatement& statement) {
  if (out_.computes()) return refuse(statement);
  out_.access({.kind = statement.name() == "sust" ? AccessKind::Store : AccessKind::Load,
               .space = MemorySpace::Texture,
               .bytes = 4,
               .opaque = true},
              0);
  if (statement.name() == "sust") return;
  write_each(statement.operand(0),
             [&](int bits, ValueKind kind, int) { return out_.unknown(bits, kind); });
}

void PtxTranslator::copy_async(const PtxStatement& statement) {
  const auto bytes = static_cast<int>(out_.value_of(read(statement.operand(2))).value_or(0));
  if (bytes != 4 && bytes != 8 && bytes != 16) return unknown(statement);
  MemoryAccess access{.space = MemorySpace::Global, .bytes = bytes, .alignment = bytes};

  // A fourth operand, unless it is the cache policy, is how many bytes to read, or a predicate
  // that says to read none. The rest of the destination is cleared.
  Reg reads = predicate_;
  Reg size = 0;
  if (statement.operands.size() > (statement.has("L2::cache_hint") ? 4U : 3U)) {
    const StringRef fourth = statement.operand(3);
    access.sized = !predicates_.contains(fourth.ltrim('!'));
    size = access.sized ? read(fourth) : 0;
    reads = both(reads, nonzero(access.sized ? out_.pure(Op::Ne, 1, 32, size, 0)
                                             : out_.negate(read(fourth))));
  }
  const Reg from = address(statement.operand(1));
  out_.access(access, from, size, reads);

  // Copies from one place write the same, and so do copies of nothing.
  const Reg value =
      reads == predicate_ ? from : out_.emit({.op = Op::Select, .a = reads, .b = from});
  const Reg to = address(statement.operand(0));
  out_.access({.kind = AccessKind::Store,
               .space = MemorySpace::Shared,
               .bytes = bytes,
               .alignment = bytes,
               .window_address = true,
               .channel = Channel::Copy},
              to, value, predicate_);
  if (out_.computes()) {
    const Reg whole = out_.constant(bytes);
    return out_.perform({.task = Task::Copy}, {.a = out_.shared_address(to),
                                               .b = whole,
                                               .c = predicate_,
                                               .d = from,
                                               .e = access.sized ? size
                                                    : reads == 0 ? whole
                                                                 : out_.select(reads, whole, 0)});
  }
  out_.effect({.op = Op::Clobber, .a = out_.shared_address(to), .c = predicate_, .imm = bytes});
}

// [to], [from], then a size unless a tensor map gives it, and for a load [mbarrier] and a mask.
void PtxTranslator::copy_bulk(const PtxStatement& statement) {
  std::vector<MemorySpace> spaces;
  for (const StringRef word : statement.words) {
    if (word == "global") spaces.push_back(MemorySpace::Global);
    if (word.starts_with("shared")) spaces.push_back(MemorySpace::Shared);
  }
  const bool boxed = statement.has("tensor");
  const bool signals = statement.has("mbarrier");
  if (spaces.size() != 2 || (spaces[0] == MemorySpace::Shared) != signals)
    return unknown(statement);

  const std::array<Reg, 2> ends{address(statement.operand(0)), address(statement.operand(1))};
  const Reg size =
      boxed ? out_.emit({.op = Op::Read, .a = ends[signals ? 1 : 0], .object = kGlobalMemory})
            : read(statement.operand(2));
  size_t next = boxed ? 2 : 3;
  const Reg barrier = signals ? address(statement.operand(next++)) : 0;
  if (statement.operand(next).starts_with("{")) ++next;
  const Reg mask = statement.has("multicast") ? read(statement.operand(next)) : 0;

  for (const size_t end : {1, 0}) {
    const bool shared = spaces[end] == MemorySpace::Shared;
    out_.access({.kind = end == 1                  ? AccessKind::Load
                         : statement.has("reduce") ? AccessKind::Atomic
                                                   : AccessKind::Store,
                 .space = spaces[end],
                 .bytes = 16,
                 .alignment = 16,
                 .footprint = boxed ? Footprint::Box : Footprint::Span,
                 .channel = !signals ? Channel::BulkStore
                            : shared ? Channel::Barrier
                                     : Channel::Plain,
                 .pair = statement.has("cta_group::2"),
                 .element_bytes =
                     statement.has("tile::gather4") || statement.has("tile::scatter4") ? 4 : 1},
                {.a = ends[end],
                 .b = size,
                 .c = predicate_,
                 .d = shared ? barrier : 0,
                 .e = end == 0 ? mask : 0});
  }
  if (!out_.computes()) return;
  const auto whole = [&](size_t end) {
    return spaces[end] == MemorySpace::Shared ? out_.shared_address(ends[end]) : ends[end];
  };
  copy_bulk_values(statement, {whole(0), whole(1)}, mask);
}

}  // namespace warpsight
