#include "analyzers/frontend/lower/ptx.h"

#include <llvm/ADT/StringExtras.h>

#include "analyzers/frontend/lower/ptx_table.h"
#include "analyzers/frontend/lower/ptx_translator.h"

namespace warpsight {

void PtxTranslator::translate(const PtxStatement& statement) {
  // The first entry whose words begin the mnemonic. What only computes is in ptx_table.cpp.
  using T = PtxTranslator;
  static constexpr std::pair<llvm::StringLiteral, void (T::*)(const PtxStatement&)> kTable[] = {
      {"bra", &T::jump},
      {"exit", &T::exit},

      {"ld", &T::move_data},
      {"ldu", &T::move_data},
      {"st", &T::move_data},
      {"atom", &T::move_data},
      {"red", &T::move_data},
      {"ldmatrix", &T::move_matrix},
      {"stmatrix", &T::move_matrix},
      {"wmma.load", &T::move_fragment},
      {"wmma.store", &T::move_fragment},
      {"tex", &T::texture},
      {"tld4", &T::texture},
      {"suld", &T::texture},
      {"sust", &T::texture},

      {"cp.async.commit_group", &T::groups},
      {"cp.async.wait_group", &T::groups},
      {"cp.async.wait_all", &T::groups},
      {"cp.async.mbarrier.arrive", &T::mbarrier_arrive},
      {"cp.async.bulk.commit_group", &T::groups},
      {"cp.async.bulk.wait_group", &T::groups},
      {"cp.async.bulk.prefetch", &T::other},
      {"cp.async.bulk", &T::copy_bulk},
      {"cp.reduce.async.bulk", &T::copy_bulk},
      {"cp.async", &T::copy_async},

      {"membar", &T::fence},
      {"fence", &T::fence},
      {"griddepcontrol", &T::fence},
      {"barrier.cluster", &T::cluster_barrier},
      {"bar", &T::barrier},
      {"barrier", &T::barrier},
      {"mbarrier.init", &T::mbarrier_init},
      {"mbarrier.inval", &T::fence},
      {"mbarrier.arrive", &T::mbarrier_arrive},
      {"mbarrier.arrive_drop", &T::mbarrier_arrive},
      {"mbarrier.expect_tx", &T::mbarrier_arrive},
      {"mbarrier.complete_tx", &T::mbarrier_arrive},
      {"mbarrier.test_wait", &T::mbarrier_wait},
      {"mbarrier.try_wait", &T::mbarrier_wait},
      {"mbarrier.pending_count", &T::other},

      {"shfl", &T::shuffle},
      {"vote", &T::collective},
      {"match", &T::collective},
      {"redux", &T::collective},
      {"elect", &T::collective},

      {"mma", &T::other},
      {"wmma", &T::other},
      {"movmatrix", &T::other},
      {"wgmma.mma_async", &T::warpgroup_multiply},
      {"wgmma.fence", &T::collective},
      {"wgmma.commit_group", &T::groups},
      {"wgmma.wait_group", &T::groups},
      {"tcgen05.alloc", &T::tensor_allocate},
      {"tcgen05.dealloc", &T::collective},
      {"tcgen05.relinquish_alloc_permit", &T::collective},
      {"tcgen05.ld", &T::tensor_move},
      {"tcgen05.st", &T::tensor_move},
      {"tcgen05.wait", &T::collective},
      {"tcgen05.cp", &T::tensor_copy},
      {"tcgen05.mma", &T::tensor_multiply},
      {"tcgen05.fence", &T::fence},
      {"tcgen05.commit", &T::mbarrier_arrive},
  };

  for (const StringRef label : statement.labels) {
    passed_labels_.insert(label);
    jumps_.erase(label);
  }
  if (statement.name().empty()) {
    if (statement.has("shared") || statement.has("local") || statement.has("global"))
      out_.gap(GapKind::UnknownPtx, "memory that inline PTX declares is not modelled");
    return;
  }
  note_least_target(statement.mnemonic, out_);
  defines_predicate_ = statement.name() == "setp" || statement.words.back() == "pred";

  // Lanes that jumped ahead sit out what lies before their label.
  predicate_ = statement.guard.empty() ? 0 : nonzero(read(statement.guard));
  for (const auto& [label, taken] : jumps_)
    predicate_ = both(predicate_, nonzero(out_.negate(taken)));

  for (const auto& [start, lower] : kTable) {
    StringRef rest = statement.mnemonic;
    if (rest.consume_front(start) && (rest.empty() || rest[0] == '.' || rest[0] == ':'))
      return (this->*lower)(statement);
  }
  only_computes(statement.name()) ? compute(statement) : unknown(statement);
}

void PtxTranslator::run(std::span<const PtxStatement> statements) {
  std::set<StringRef> labels;
  for (const PtxStatement& statement : statements) {
    labels.insert(statement.labels.begin(), statement.labels.end());
    has_loop_ |= statement.name() == "bra" && labels.contains(statement.operand(0));
  }
  for (const PtxStatement& statement : statements) translate(statement);
  if (jumps_.empty()) return;
  out_.gap(GapKind::UnknownPtx, "a jump out of inline PTX is not modelled");
  out_.may_synchronize();
}

void PtxTranslator::jump(const PtxStatement& statement) {
  const StringRef label = statement.operand(0);
  out_.count(InstructionClass::Control);
  if (!passed_labels_.contains(label)) {
    Reg& taken = jumps_[label];
    taken = out_.binary(Op::Or, 1, predicate_ == 0 ? out_.constant(1) : predicate_, taken);
  } else if (!waits_) {
    out_.gap(GapKind::UnknownPtx, "a loop in inline PTX is not modelled");
    out_.may_synchronize();
  }
}

void PtxTranslator::exit(const PtxStatement&) {
  out_.exit(predicate_ == 0 ? out_.constant(1) : predicate_);
}

// It may touch any memory. It is taken to order threads only if its name could mean that.
void PtxTranslator::unknown(const PtxStatement& statement) {
  out_.gap(GapKind::UnknownPtx, "`" + statement.mnemonic.str() + "` is not modelled");
  if (may_order_threads(statement.mnemonic)) out_.may_synchronize();
  out_.effect({.op = Op::Clobber, .a = out_.shared_address(0)});
  other(statement);
}

// Of two predicates, where 0 is none.
Reg PtxTranslator::both(Reg a, Reg b) {
  return a == 0 ? b : b == 0 ? a : nonzero(out_.binary(Op::And, 1, a, b));
}

// Register 0 would mean no predicate at all.
Reg PtxTranslator::nonzero(Reg predicate) {
  return predicate != 0 ? predicate : out_.emit({.op = Op::Copy, .bits = 1});
}

PtxOperand* PtxTranslator::numbered(StringRef name) {
  size_t index = 0;
  const bool valid =
      name.consume_front("$") && !name.getAsInteger(10, index) && index < operands_.size();
  return valid ? &operands_[index] : nullptr;
}

Reg PtxTranslator::read(StringRef name) {
  name = name.trim();
  if (name.consume_front("!")) return out_.negate(read(name));
  if (const PtxOperand* operand = numbered(name)) return operand->reg;
  if (const auto local = locals_.find(name); local != locals_.end()) return local->second;
  if (int64_t number = 0; !name.rtrim('U').getAsInteger(0, number)) return out_.constant(number);
  // Beyond the largest signed number, or a real one as its bits: 0f3F800000.
  const bool real = name.starts_with_insensitive("0f") || name.starts_with_insensitive("0d");
  if (uint64_t bits = 0;
      !name.drop_front(real ? 2 : 0).rtrim('U').getAsInteger(real ? 16 : 0, bits))
    return out_.constant(bits);
  return out_.special(name.ltrim('%'));
}

// "[base]", "[base + offset]", or a tensor map's "[base, {coordinates}]".
Reg PtxTranslator::address(StringRef operand) {
  const auto [base, offset] = operand.split(',').first.trim("[] ").split('+');
  return offset.empty() ? read(base) : out_.binary(Op::Add, 64, read(base), read(offset));
}

void PtxTranslator::write(StringRef name, Reg value) {
  if (defines_predicate_) predicates_.insert(name);
  PtxOperand* operand = numbered(name);
  Reg& target = operand ? operand->reg : locals_[name];
  if (predicate_ != 0)
    value = out_.emit({.op = Op::Select, .a = predicate_, .b = value, .c = target});
  target = value;
}

void PtxTranslator::write_each(StringRef operand,
                               llvm::function_ref<Reg(int, ValueKind, int)> make) {
  int index = 0;
  for (const StringRef name : elements(operand)) {
    const PtxOperand* target = numbered(name);
    write(name,
          make(target ? target->bits : 32, target ? target->kind : ValueKind::Integer, index++));
  }
}

void translate_ptx(std::string_view text, std::span<PtxOperand> operands, Emitter& emitter) {
  const std::string plain = plain_ptx(text, [&](size_t index) {
    return index < operands.size() ? emitter.value_of(operands[index].reg) : std::nullopt;
  });
  PtxTranslator(operands, emitter).run(parse_ptx(plain));
}

}  // namespace warpsight
