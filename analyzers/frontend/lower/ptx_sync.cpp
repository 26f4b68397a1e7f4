// The part of PtxTranslator for fences, barriers, waits and what a warp does as one.
#include "analyzers/frontend/lower/ptx_table.h"
#include "analyzers/frontend/lower/ptx_translator.h"

namespace warpsight {

void PtxTranslator::operate(Operation operation, Reg a, Reg b) {
  out_.operate(operation, {.a = a, .b = b, .c = predicate_});
}

// For an instruction that a warp's lanes run together.
void PtxTranslator::meet() { out_.effect({.op = Op::WarpSync, .a = out_.special("activemask")}); }

// Also for what orders nothing that we judge, such as griddepcontrol, which is about other grids.
void PtxTranslator::fence(const PtxStatement& statement) {
  const bool of_memory = (statement.name() == "fence" || statement.name() == "membar") &&
                         !statement.has("proxy") && !statement.has("mbarrier");
  operate(
      {.action = statement.mnemonic.contains("proxy.async") ? Action::ProxyFence : Action::Fence,
       .scope = !of_memory || statement.has("cta") ? Scope::Block
                : statement.has("cluster")         ? Scope::Cluster
                                                   : Scope::Device});
}

void PtxTranslator::barrier(const PtxStatement& statement) {
  if (statement.has("warp")) {
    const Reg mask = read(statement.operand(0));
    return predicate_ == 0 ? out_.warp_sync(mask, false) : meet();
  }
  // A reduction has a result before the barrier's number, and a predicate after its count.
  const size_t first = statement.has("red") ? 1 : 0;
  const Reg id = read(statement.operand(first));
  const bool counted = statement.operands.size() > 2 * first + 1;
  if (id == 0 && !counted && predicate_ == 0 && !statement.has("arrive")) {
    const bool aligned = statement.name() == "bar" || statement.has("aligned");
    const Gathering gathering = aligned ? Gathering::WholeWarps : Gathering::AnyLanes;
    if (first == 1 && out_.computes()) {
      const StringRef how = statement.has("popc") ? "popc" : statement.has("and") ? "and" : "or";
      return write(statement.operand(0),
                   out_.voting_barrier(how, read(statement.operand(2)), gathering));
    }
    out_.barrier(gathering);
  } else {
    operate({.action = Action::GateArrive}, id, counted ? read(statement.operand(first + 1)) : 0);
    if (!statement.has("arrive"))
      out_.operate({.action = Action::GateWait}, {.a = id, .c = predicate_}, false);
  }
  if (first == 0) return;
  write_each(statement.operand(0), [&](int bits, ValueKind kind, int) {
    return out_.opaque({}, statement.has("popc") ? bits : 1, kind);
  });
}

void PtxTranslator::cluster_barrier(const PtxStatement& statement) {
  operate({.action = statement.has("wait") ? Action::GateWait : Action::GateArrive,
           .scope = Scope::Cluster,
           .relaxed = statement.has("relaxed")});
}

void PtxTranslator::groups(const PtxStatement& statement) {
  const Channel channel = statement.name() == "wgmma" ? Channel::Warpgroup
                          : statement.has("bulk")     ? Channel::BulkStore
                                                      : Channel::Copy;
  if (!statement.has("wait_group")) operate({.action = Action::Commit, .channel = channel});
  if (statement.has("wait"))
    operate({.action = Action::WaitGroups, .channel = channel}, 0, read(statement.operand(0)));
}

void PtxTranslator::mbarrier_init(const PtxStatement& statement) {
  operate({.action = Action::Initialize}, address(statement.operand(0)),
          read(statement.operand(1)));
}

void PtxTranslator::mbarrier_arrive(const PtxStatement& statement) {
  const size_t first = statement.operand(0).starts_with("[") ? 0 : 1;
  const bool has_number = statement.operands.size() > first + 1;
  const Reg number = has_number ? read(statement.operand(first + 1)) : 0;
  Operation operation{.action = Action::Arrive,
                      .relaxed = statement.has("relaxed"),
                      .drops = statement.has("arrive_drop")};
  Instruction with{.a = address(statement.operand(first)), .b = out_.constant(1), .c = predicate_};
  if (statement.name() == "cp") {
    // Without .noinc, the arrival that it makes is one that it adds.
    operation.channel = Channel::Copy;
    if (!statement.has("noinc")) with.b = 0;
  } else if (statement.name() == "tcgen05") {
    operation.channel = Channel::TensorCore;
    with.e = number;
  } else if (statement.has("expect_tx") || statement.has("complete_tx")) {
    with.d = statement.has("expect_tx") ? number : out_.binary(Op::Sub, 32, 0, number);
    if (!statement.has("arrive")) with.b = 0;
  } else if (has_number) {
    with.b = number;
  }
  const bool has_token = first == 1 && statement.operand(0) != "_";
  if (has_token) with.dst = out_.fresh();
  out_.operate(operation, with);
  if (has_token) write(statement.operand(0), with.dst);
}

// In a loop within one asm statement it is one wait, which does not give up.
void PtxTranslator::mbarrier_wait(const PtxStatement& statement) {
  const Reg passed = has_loop_ ? 0 : out_.fresh();
  out_.operate({.action = statement.has("parity") ? Action::WaitParity : Action::WaitToken,
                .polls = !has_loop_},
               {.dst = passed,
                .a = address(statement.operand(1)),
                .b = read(statement.operand(2)),
                .c = predicate_});
  waits_ = defines_predicate_ = true;
  write(statement.operand(0), has_loop_ ? out_.constant(1) : passed);
}

void PtxTranslator::shuffle(const PtxStatement& statement) {
  if (predicate_ != 0) return unknown(statement);
  const auto results = elements(statement.operand(0));

  const StringRef mode = statement.has("up")     ? "up"
                         : statement.has("down") ? "down"
                         : statement.has("bfly") ? "bfly"
                                                 : "idx";
  if (results.size() > 1) {
    write(results[1], out_.computes() ? out_.source_is_valid(mode, read(statement.operand(2)),
                                                             read(statement.operand(3)))
                                      : out_.unknown(1, ValueKind::Integer));
  }
  const Reg mask = statement.has("sync") ? read(statement.operand(4)) : out_.special("activemask");
  write(results.front(),
        out_.shuffle(mode, mask, read(statement.operand(1)), read(statement.operand(2)),
                     read(statement.operand(3)), ValueKind::Integer));
}

void PtxTranslator::collective(const PtxStatement& statement) {
  const StringRef name = statement.name();
  if (name == "wgmma" || name == "tcgen05") {
    out_.count(InstructionClass::Waiting);
    return meet();
  }
  const bool masked = statement.has("sync") && predicate_ == 0 && !statement.operands.empty();
  const Reg mask = masked ? read(statement.operands.back()) : out_.special("activemask");
  const auto results = elements(statement.operand(0));
  if (name == "elect") {
    // Working kernels let the lane that it picks speak for its warp.
    out_.warp_sync(mask, false);
    const Reg leader = out_.binary(Op::Ctz, 32, mask, 0);
    write(results.front(), leader);
    defines_predicate_ = true;
    return write(results.back(), out_.pure(Op::Eq, 1, 32, out_.special("laneid"), leader));
  }
  if (name == "vote" && masked) {
    const StringRef mode = statement.has("ballot") ? "ballot"
                           : statement.has("any")  ? "any"
                           : statement.has("all")  ? "all"
                                                   : "uni";
    return write(results.front(), out_.vote(mode, mask, read(statement.operand(1))));
  }
  if (masked)
    out_.effect({.op = Op::WarpSync, .a = mask, .imm = static_cast<int>(Meeting::Exchange)});
  if (out_.computes() && name == "redux" && statement.words.size() == 4) {
    return write(results.front(), out_.evaluate({.task = Task::Reduce,
                                                 .name = statement.words[2].str(),
                                                 .type = type_named(statement.words[3])},
                                                read(statement.operand(1)), mask));
  }
  if (out_.computes() && name == "match" && statement.has("all")) {
    const Reg alike =
        out_.emit({.op = Op::Match, .bits = 32, .a = read(statement.operand(1)), .b = mask});
    const Reg all = out_.pure(Op::Eq, 1, 32, alike, mask);
    if (results.size() > 1) write(results[1], all);
    return write(results.front(), out_.select(all, mask, 0));
  }
  if (name != "match" || !statement.has("any")) return other(statement);
  out_.count(InstructionClass::Shared);
  write(results.front(),
        out_.emit({.op = Op::Match, .bits = 32, .a = read(statement.operand(1)), .b = mask}));
}

}  // namespace warpsight
