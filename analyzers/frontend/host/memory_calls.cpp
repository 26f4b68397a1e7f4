#include "analyzers/frontend/host/memory_calls.h"

namespace warpsight {
namespace {

// A smaller copy from pageable memory is staged by the driver, and the host does not wait for it.
constexpr uint64_t kLargestStagedCopy = 64 << 10;

// Whether an allocation has been freed is kept just before it, so that it follows branches.
uint64_t freed_flag(uint64_t address) { return region_start(region_of(address)) - 1; }

// From the start of the first row to the end of the last.
Term extent_of_rows(Terms& terms, Term pitch, Term width, Term height) {
  if (terms.value(height) == 0) return height;
  const Term rows_before = terms.make(Op::Sub, 64, height, terms.constant(1, 64));
  return terms.make(Op::Add, 64, terms.make(Op::Mul, 64, rows_before, pitch), width);
}

}  // namespace

void MemoryCalls::fault(HostFault fault, const Expr* at, llvm::StringRef function) {
  fault.range = parse_.range_of(at->getSourceRange());
  fault.function = function.str();
  const auto same = [&](const HostFault& seen) {
    return seen.kind == fault.kind && seen.range == fault.range;
  };
  if (run_.steps_left > 0 && memory_.alive && !run_.on_device &&
      parse_.is_users(at->getExprLoc()) && llvm::none_of(run_.results.faults, same)) {
    run_.results.faults.push_back(std::move(fault));
  }
}

void MemoryCalls::note_operation(const Expr* call, const RuntimeFunction& function,
                                 MemoryOperation operation, Term bytes) {
  if (!parse_.is_users(call->getExprLoc()) || run_.steps_left <= 0 || run_.on_device) return;
  operation.range = parse_.range_of(call->getSourceRange());
  operation.function = function.name;
  operation.async = function.is_async();
  if (const auto known = terms_.value(bytes)) operation.bytes = static_cast<int64_t>(*known);
  const auto [entry, added] = operations_.try_emplace(call, run_.results.memory_operations.size());
  if (added) {
    run_.results.memory_operations.push_back(std::move(operation));
    ++run_.discoveries;
    return;
  }
  MemoryOperation& seen = run_.results.memory_operations[entry->second];
  if (seen.bytes != operation.bytes) seen.bytes.reset();
  if (seen.direction != operation.direction) seen.direction.reset();
}

std::optional<Buffer> MemoryCalls::buffer_of(Term pointer) {
  const HostObject* object = values_.object_of(pointer);
  if (!object || object->kind == Kind::Unseen || object->kind == Kind::Function)
    return std::nullopt;
  Buffer buffer = object->buffer;
  while (!terms_.value(pointer)) pointer = terms_[pointer].a;
  const uint64_t flag = freed_flag(*terms_.value(pointer));
  const Term freed = memory_.load(flag, 1);
  if (freed != 0 && memory_.decide(freed) == true) buffer.freed_at = frees_[flag];
  return buffer;
}

void MemoryCalls::check_use(const Expr* call, const RuntimeFunction& function, Term pointer,
                            Term bytes, std::optional<bool> on_device) {
  const llvm::StringRef name = function.name;
  const bool takes_symbol =
      function.form == RuntimeForm::ToSymbol || function.form == RuntimeForm::FromSymbol;
  const std::optional<Buffer> buffer = buffer_of(pointer);
  if (!buffer) return;
  if (buffer->freed_at)
    return fault({.kind = HostFaultKind::UseAfterFree, .buffer = *buffer}, call, name);
  if (buffer->residence == Residence::Symbol && !takes_symbol)
    return fault({.kind = HostFaultKind::SymbolAddress, .buffer = *buffer}, call, name);
  if (on_device && buffer->residence == (*on_device ? Residence::Pageable : Residence::Device)) {
    return fault({.kind = HostFaultKind::WrongSide, .buffer = *buffer}, call, name);
  }
  if (function.is_async() && function.role == RuntimeRole::Copy &&
      buffer->residence == Residence::Pageable &&
      terms_.value(bytes).value_or(~0ULL) > kLargestStagedCopy) {
    fault({.kind = HostFaultKind::PageableAsyncCopy, .buffer = *buffer}, call, name);
  }
  if (bytes == 0 || buffer->bytes == 0 || !terms_.value(pointer)) return;

  // Sizes in the same unknowns are compared for a small and a large value of each.
  const std::vector<Term> unknowns = terms_.symbols_in({&bytes, 1});
  if (unknowns != terms_.symbols_in({&buffer->bytes, 1})) return;
  HostFault overrun{.kind = HostFaultKind::Overrun,
                    .buffer = *buffer,
                    .offset = offset_of(*terms_.value(pointer))};
  for (const uint64_t stand_in : {3, 1024}) {
    std::unordered_map<Term, Term> values;
    for (const Term unknown : unknowns) values[unknown] = number(stand_in, terms_.bits(unknown));
    std::array sizes{bytes, buffer->bytes};
    terms_.substitute(sizes, values);
    overrun.bytes = static_cast<int64_t>(terms_.value(sizes[0]).value_or(0));
    overrun.limit = static_cast<int64_t>(terms_.value(sizes[1]).value_or(0));
    if (overrun.offset + overrun.bytes <= overrun.limit || overrun.limit == 0) return;
  }
  for (const Term unknown : unknowns)
    overrun.assumptions.push_back(terms_.symbol_of(unknown).name + " = 1024");
  fault(std::move(overrun), call, name);
}

void MemoryCalls::allocate(const clang::CallExpr* call, const RuntimeFunction& function) {
  const Term slot = code_.rvalue(call->getArg(0));
  Term bytes = 0;
  if (function.form == RuntimeForm::Rows) {
    // The pitch is the width, padded to the texture alignment.
    const Term pitch = terms_.make(
        Op::Mul, 64, terms_.make(Op::UDiv, 64, add(code_.size_argument(call, 2), 511), number(512)),
        number(512));
    values_.store(code_.rvalue(call->getArg(1)), context_.LongTy, pitch);
    bytes = terms_.make(Op::Mul, 64, pitch, code_.size_argument(call, 3));
  } else if (function.form == RuntimeForm::Opaque) {
    values_.forget(slot);
    return note_operation(call, function, {.kind = MemoryOperationKind::Allocate}, 0);
  } else {
    bytes = code_.size_argument(call, 1);
  }
  note_operation(call, function, {.kind = MemoryOperationKind::Allocate}, bytes);
  const Term address = values_.allocate(call, function.residence, bytes);
  const auto* target = dyn_cast<clang::UnaryOperator>(call->getArg(0)->IgnoreParenCasts());
  const HostObject* holder = values_.object_of(slot);
  values_.name_after(address, target   ? parse_.text_of(target->getSubExpr()->getSourceRange())
                              : holder ? holder->buffer.name
                                       : "");
  memory_.store(freed_flag(*terms_.value(address)), 1, number(0, 1));
  if (values_.object_of(address)->buffer.residence == Residence::Device)
    contents_.note_fresh(address);
  values_.store(slot, context_.VoidPtrTy, address);
}

void MemoryCalls::release(const Expr* call, const Expr* argument, const RuntimeFunction* function) {
  const Term pointer = code_.rvalue(argument);
  values_.for_each_object(pointer, [](HostObject& object) { object.accounted_for = true; });
  const std::optional<Buffer> buffer = buffer_of(pointer);
  const bool runtime = function != nullptr;
  const llvm::StringRef name = runtime ? function->name : "";
  if (runtime)
    note_operation(call, *function, {.kind = MemoryOperationKind::Free},
                   buffer ? buffer->bytes : 0);
  const auto address = terms_.value(pointer);
  if (!buffer || !address) {
    run_.lost_a_free |= runtime && address != 0;
    return;
  }
  if (runtime && buffer->freed_at)
    fault({.kind = HostFaultKind::DoubleFree, .buffer = *buffer}, call, name);
  if (runtime && !function->is_async() &&
      llvm::is_contained(run_.loops, values_.object_of(pointer)->loop)) {
    fault({.kind = HostFaultKind::AllocationInLoop, .buffer = *buffer}, call, name);
  }
  // Where the flag was never set, the ways on which it is not freed must be able to say so.
  if (memory_.load(freed_flag(*address), 1) == 0)
    memory_.remember(freed_flag(*address), 1, number(0, 1));
  memory_.store(freed_flag(*address), 1, number(1, 1));
  frees_[freed_flag(*address)] = parse_.range_of(call->getSourceRange());
}

void MemoryCalls::copy(const clang::CallExpr* call, const RuntimeFunction& function) {
  MemoryOperation operation{.kind = MemoryOperationKind::Copy};
  for (const Expr* argument : call->arguments()) {
    const clang::EnumDecl* type = argument->getType()->getAsEnumDecl();
    const auto kind = type && type->getName() == "cudaMemcpyKind"
                          ? terms_.value(code_.rvalue(argument))
                          : std::nullopt;
    if (kind && *kind <= 4) operation.direction = static_cast<CopyDirection>(*kind);
  }
  using enum RuntimeForm;
  const RuntimeForm form = function.form;
  if (form == Peer) operation.direction = CopyDirection::DeviceToDevice;
  const bool symbol = form == ToSymbol || form == FromSymbol;
  const bool rows = form == Rows;
  if (form == Opaque) {
    values_.forget(code_.size_argument(call, 0));
    contents_.note_written(0);
    return note_operation(call, function, operation, 0);
  }
  const auto pointer = [&](unsigned index) {
    const Expr* argument = call->getArg(index);
    return argument->isGLValue() ? code_.lvalue(argument) : code_.rvalue(argument);
  };
  const bool wide = rows || form == Peer;
  const Term to = pointer(0);
  const Term from = pointer(wide ? 2 : 1);
  Term bytes = code_.size_argument(call, wide ? 4 : 2);
  if (rows) bytes = terms_.make(Op::Mul, 64, bytes, code_.size_argument(call, 5));
  note_operation(call, function, operation, bytes);

  const CopyDirection way = operation.direction.value_or(CopyDirection::Default);
  const auto side = [&](CopyDirection crossing) -> std::optional<bool> {
    if (way == CopyDirection::Default || way == CopyDirection::HostToHost) return std::nullopt;
    return way == crossing || way == CopyDirection::DeviceToDevice;
  };
  const Term offset = symbol ? code_.size_argument(call, 3) : number(0);
  const auto extent = [&](unsigned pitch) {
    return rows ? extent_of_rows(terms_, code_.size_argument(call, pitch),
                                 code_.size_argument(call, 4), code_.size_argument(call, 5))
                : bytes;
  };
  check_use(call, function, form == ToSymbol ? terms_.make(Op::Add, 64, to, offset) : to, extent(1),
            form == ToSymbol ? std::nullopt : side(CopyDirection::HostToDevice));
  check_use(call, function, form == FromSymbol ? terms_.make(Op::Add, 64, from, offset) : from,
            extent(3), form == FromSymbol ? std::nullopt : side(CopyDirection::DeviceToHost));
  const bool crosses = way == CopyDirection::HostToDevice || way == CopyDirection::DeviceToHost;
  if (crosses && !run_.loops.empty() && !function.is_async())
    fault({.kind = HostFaultKind::BlockingCopyInLoop}, call, function.name);
  // Pointers copied to the device may be freed through the copy.
  if (const auto start = terms_.value(from)) {
    for (auto slot = memory_.slots().lower_bound(*start);
         slot != memory_.slots().end() && region_of(slot->first) == region_of(*start); ++slot) {
      values_.for_each_object(slot->second.term,
                              [](HostObject& object) { object.accounted_for = true; });
    }
  }
  values_.forget(to, static_cast<int64_t>(terms_.value(extent(1)).value_or(0)));
  if (way != CopyDirection::DeviceToHost) contents_.note_written(to);
  if (form == Plain) contents_.copy_tensor_maps(to, from, bytes);
}

void MemoryCalls::set(const clang::CallExpr* call, const RuntimeFunction& function) {
  const auto size = [&](unsigned index) { return code_.size_argument(call, index); };
  const bool rows = function.form == RuntimeForm::Rows;
  const Term bytes = function.form == RuntimeForm::Opaque ? 0
                     : rows ? terms_.make(Op::Mul, 64, size(3), size(4))
                            : size(2);
  note_operation(call, function, {.kind = MemoryOperationKind::Set}, bytes);
  const Term extent = rows ? extent_of_rows(terms_, size(1), size(3), size(4)) : bytes;
  const Term to = bytes == 0 ? 0 : code_.rvalue(call->getArg(0));
  if (bytes != 0) check_use(call, function, to, extent, true);
  contents_.note_written(to);
}

// A leak is an allocation of the runtime that no way frees and nothing outside still holds.
void MemoryCalls::find_leaks(size_t first_object, const HostFrame& entry) {
  for (size_t i = first_object; i < memory_.objects().size(); ++i) {
    const HostObject& object = memory_.objects()[i];
    const Residence residence = object.buffer.residence;
    if (object.kind != Kind::Allocation || object.accounted_for ||
        residence == Residence::Pageable || residence == Residence::Unknown) {
      continue;
    }
    const auto same = [&](const HostFault& seen) { return seen.range == object.buffer.allocation; };
    if (llvm::any_of(run_.results.faults, same)) continue;
    run_.results.faults.push_back(
        {.kind = entry.function->isMain() ? HostFaultKind::LeakAtExit : HostFaultKind::Leak,
         .range = object.buffer.allocation,
         .function = entry.function->getNameAsString(),
         .buffer = object.buffer});
  }
}

}  // namespace warpsight
