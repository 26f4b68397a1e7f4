// The CUDA runtime's memory operations, and what can go wrong with them.
#include "analyzers/frontend/host/machine.h"

namespace warpsight {
namespace {

// Whether an allocation has been freed is kept just before it, so that it follows branches.
uint64_t freed_flag(uint64_t address) { return region_start(region_of(address)) - 1; }

// From the start of the first row to the end of the last.
Term extent_of_rows(Terms& terms, Term pitch, Term width, Term height) {
  if (terms.value(height) == 0) return height;
  const Term rows_before = terms.make(Op::Sub, 64, height, terms.constant(1, 64));
  return terms.make(Op::Add, 64, terms.make(Op::Mul, 64, rows_before, pitch), width);
}

}  // namespace

void Machine::fault(HostFault fault, const Expr* at, llvm::StringRef function) {
  fault.range = parse_.range_of(at->getSourceRange());
  fault.function = function.str();
  const auto same = [&](const HostFault& seen) {
    return seen.kind == fault.kind && seen.range == fault.range;
  };
  if (steps_left_ > 0 && memory_.alive && !on_device_ && parse_.is_users(at->getExprLoc()) &&
      llvm::none_of(results_.faults, same)) {
    results_.faults.push_back(std::move(fault));
  }
}

void Machine::note_operation(const Expr* call, MemoryOperation operation, Term bytes) {
  if (!parse_.is_users(call->getExprLoc()) || steps_left_ <= 0 || on_device_) return;
  operation.range = parse_.range_of(call->getSourceRange());
  operation.async = llvm::StringRef(operation.function).ends_with("Async");
  if (const auto known = terms_.value(bytes)) operation.bytes = static_cast<int64_t>(*known);
  const auto [entry, added] = operations_.try_emplace(call, results_.memory_operations.size());
  if (added) {
    results_.memory_operations.push_back(std::move(operation));
    ++discoveries_;
    return;
  }
  MemoryOperation& seen = results_.memory_operations[entry->second];
  if (seen.bytes != operation.bytes) seen.bytes.reset();
  if (seen.direction != operation.direction) seen.direction.reset();
}

Term Machine::size_argument(const clang::CallExpr* call, unsigned index) {
  if (index >= call->getNumArgs()) return number(0);
  return convert(rvalue(call->getArg(index)), call->getArg(index)->getType(), context_.LongTy);
}

std::optional<Buffer> Machine::buffer_of(Term pointer) {
  const HostObject* object = object_of(pointer);
  if (!object || object->kind == Kind::Unseen || object->kind == Kind::Function)
    return std::nullopt;
  Buffer buffer = object->buffer;
  while (!terms_.value(pointer)) pointer = terms_[pointer].a;
  const uint64_t flag = freed_flag(*terms_.value(pointer));
  const Term freed = memory_.load(flag, 1);
  if (freed != 0 && memory_.decide(freed) == true) buffer.freed_at = frees_[flag];
  return buffer;
}

void Machine::check_use(const Expr* call, llvm::StringRef name, Term pointer, Term bytes,
                        std::optional<bool> on_device) {
  const std::optional<Buffer> buffer = buffer_of(pointer);
  if (!buffer) return;
  if (buffer->freed_at)
    return fault({.kind = HostFaultKind::UseAfterFree, .buffer = *buffer}, call, name);
  if (buffer->residence == Residence::Symbol && !name.contains("Symbol"))
    return fault({.kind = HostFaultKind::SymbolAddress, .buffer = *buffer}, call, name);
  if (on_device && buffer->residence == (*on_device ? Residence::Pageable : Residence::Device)) {
    return fault({.kind = HostFaultKind::WrongSide, .buffer = *buffer}, call, name);
  }
  if (name.ends_with("Async") && name.contains("Memcpy") &&
      buffer->residence == Residence::Pageable &&
      terms_.value(bytes).value_or(~0ULL) > 65536) {  // smaller copies are staged without waiting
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

void Machine::runtime_allocate(const clang::CallExpr* call, llvm::StringRef name) {
  const Term slot = rvalue(call->getArg(0));
  Term bytes = 0;
  if (name == "cudaMallocPitch" && call->getNumArgs() == 4) {
    // The pitch is the width, padded to the texture alignment.
    const Term pitch = terms_.make(
        Op::Mul, 64, terms_.make(Op::UDiv, 64, add(size_argument(call, 2), 511), number(512)),
        number(512));
    store(rvalue(call->getArg(1)), context_.LongTy, pitch);
    bytes = terms_.make(Op::Mul, 64, pitch, size_argument(call, 3));
  } else if (name.contains("Array") || name.contains("3D")) {
    forget(slot);
    return note_operation(call, {.kind = MemoryOperationKind::Allocate, .function = name.str()}, 0);
  } else {
    bytes = size_argument(call, 1);
  }
  note_operation(call, {.kind = MemoryOperationKind::Allocate, .function = name.str()}, bytes);
  const Term address = allocate(call,
                                name.contains("Host")      ? Residence::Pinned
                                : name.contains("Managed") ? Residence::Managed
                                                           : Residence::Device,
                                bytes);
  const auto* target = dyn_cast<clang::UnaryOperator>(call->getArg(0)->IgnoreParenCasts());
  const HostObject* holder = object_of(slot);
  name_after(address, target   ? parse_.text_of(target->getSubExpr()->getSourceRange())
                      : holder ? holder->buffer.name
                               : "");
  memory_.store(freed_flag(*terms_.value(address)), 1, number(0, 1));
  if (object_of(address)->buffer.residence == Residence::Device) note_fresh(address);
  store(slot, context_.VoidPtrTy, address);
}

void Machine::release(const Expr* call, llvm::StringRef name, const Expr* argument) {
  const Term pointer = rvalue(argument);
  for_each_object(pointer, [](HostObject& object) { object.accounted_for = true; });
  const std::optional<Buffer> buffer = buffer_of(pointer);
  const bool runtime = name.starts_with("cuda");
  if (runtime)
    note_operation(call, {.kind = MemoryOperationKind::Free, .function = name.str()},
                   buffer ? buffer->bytes : 0);
  const auto address = terms_.value(pointer);
  if (!buffer || !address) {
    lost_a_free_ |= runtime && address != 0;
    return;
  }
  if (runtime && buffer->freed_at)
    fault({.kind = HostFaultKind::DoubleFree, .buffer = *buffer}, call, name);
  if (runtime && !name.ends_with("Async") && llvm::is_contained(loops_, object_of(pointer)->loop)) {
    fault({.kind = HostFaultKind::AllocationInLoop, .buffer = *buffer}, call, name);
  }
  // Where the flag was never set, the ways on which it is not freed must be able to say so.
  if (memory_.load(freed_flag(*address), 1) == 0)
    memory_.remember(freed_flag(*address), 1, number(0, 1));
  memory_.store(freed_flag(*address), 1, number(1, 1));
  frees_[freed_flag(*address)] = parse_.range_of(call->getSourceRange());
}

void Machine::runtime_copy(const clang::CallExpr* call, llvm::StringRef name) {
  MemoryOperation operation{.kind = MemoryOperationKind::Copy, .function = name.str()};
  for (const Expr* argument : call->arguments()) {
    const clang::EnumDecl* type = argument->getType()->getAsEnumDecl();
    const auto kind =
        type && type->getName() == "cudaMemcpyKind" ? terms_.value(rvalue(argument)) : std::nullopt;
    if (kind && *kind <= 4) operation.direction = static_cast<CopyDirection>(*kind);
  }
  llvm::StringRef form = name.drop_front(llvm::StringRef("cudaMemcpy").size());
  form.consume_back("Async");
  if (form == "Peer") operation.direction = CopyDirection::DeviceToDevice;
  const bool symbol = form.ends_with("Symbol");
  const bool rows = form == "2D";
  if (call->getNumArgs() < 3 || !(form.empty() || symbol || rows || form == "Peer")) {
    if (call->getNumArgs() > 0) forget(size_argument(call, 0));
    note_written(0);
    return note_operation(call, operation, 0);
  }
  const auto pointer = [&](unsigned index) {
    const Expr* argument = call->getArg(index);
    return argument->isGLValue() ? lvalue(argument) : rvalue(argument);
  };
  const bool wide = rows || form == "Peer";
  const Term to = pointer(0);
  const Term from = pointer(wide ? 2 : 1);
  Term bytes = size_argument(call, wide ? 4 : 2);
  if (rows) bytes = terms_.make(Op::Mul, 64, bytes, size_argument(call, 5));
  note_operation(call, operation, bytes);

  const CopyDirection way = operation.direction.value_or(CopyDirection::Default);
  const auto side = [&](CopyDirection crossing) -> std::optional<bool> {
    if (way == CopyDirection::Default || way == CopyDirection::HostToHost) return std::nullopt;
    return way == crossing || way == CopyDirection::DeviceToDevice;
  };
  const Term offset = symbol ? size_argument(call, 3) : number(0);
  const auto extent = [&](unsigned pitch) {
    return rows ? extent_of_rows(terms_, size_argument(call, pitch), size_argument(call, 4),
                                 size_argument(call, 5))
                : bytes;
  };
  check_use(call, name, form == "ToSymbol" ? terms_.make(Op::Add, 64, to, offset) : to, extent(1),
            form == "ToSymbol" ? std::nullopt : side(CopyDirection::HostToDevice));
  check_use(call, name, form == "FromSymbol" ? terms_.make(Op::Add, 64, from, offset) : from,
            extent(3), form == "FromSymbol" ? std::nullopt : side(CopyDirection::DeviceToHost));
  const bool crosses = way == CopyDirection::HostToDevice || way == CopyDirection::DeviceToHost;
  if (crosses && !loops_.empty() && !name.ends_with("Async"))
    fault({.kind = HostFaultKind::BlockingCopyInLoop}, call, name);
  // Pointers copied to the device may be freed through the copy.
  if (const auto start = terms_.value(from)) {
    for (auto slot = memory_.slots().lower_bound(*start);
         slot != memory_.slots().end() && region_of(slot->first) == region_of(*start); ++slot) {
      for_each_object(slot->second.term, [](HostObject& object) { object.accounted_for = true; });
    }
  }
  forget(to, static_cast<int64_t>(terms_.value(extent(1)).value_or(0)));
  if (way != CopyDirection::DeviceToHost) note_written(to);
  if (form.empty()) copy_tensor_maps(to, from, bytes);
}

bool Machine::runtime_call(const clang::CallExpr* call, llvm::StringRef name) {
  const unsigned count = call->getNumArgs();
  if (name.starts_with("cudaLaunch") && name.contains("Kernel") && count >= 2) {
    runtime_launch(call, name);
  } else if ((name.ends_with("FuncSetAttribute") || name == "cudaKernelSetAttributeForDevice") &&
             count >= 3) {
    note_opt_in(call);
  } else if ((name == "cudaGetFuncBySymbol" || name == "cudaGetKernel") && count == 2) {
    store(rvalue(call->getArg(0)), context_.VoidPtrTy, rvalue(call->getArg(1)));
  } else if ((name.starts_with("cudaMalloc") || name == "cudaHostAlloc") && count >= 2) {
    runtime_allocate(call, name);
  } else if (name.starts_with("cudaFree") && count >= 1) {
    release(call, name, call->getArg(0));
  } else if (name.starts_with("cudaMemcpy")) {
    runtime_copy(call, name);
  } else if (name.starts_with("cudaMemset") && count >= 3) {
    const Term bytes = name.contains("3D")   ? 0
                       : name.contains("2D") ? terms_.make(Op::Mul, 64, size_argument(call, 3),
                                                           size_argument(call, 4))
                                             : size_argument(call, 2);
    note_operation(call, {.kind = MemoryOperationKind::Set, .function = name.str()}, bytes);
    const Term extent = name.contains("2D")
                            ? extent_of_rows(terms_, size_argument(call, 1), size_argument(call, 3),
                                             size_argument(call, 4))
                            : bytes;
    const Term to = bytes == 0 ? 0 : rvalue(call->getArg(0));
    if (bytes != 0) check_use(call, name, to, extent, true);
    note_written(to);
  } else if ((name == "cudaHostRegister" || name == "cuMemHostRegister") && count >= 1) {
    for_each_object(rvalue(call->getArg(0)),
                    [](HostObject& object) { object.buffer.residence = Residence::Pinned; });
  } else {
    lost_an_opt_in_ |= name == "cuKernelSetAttribute";
    sets_device_ |= name == "cudaSetDevice";
    lost_a_free_ |= name == "cudaDeviceReset" || name == "cudaThreadExit";
    return false;
  }
  return true;
}

// A leak is an allocation of the runtime that no way frees and nothing outside still holds.
void Machine::find_leaks(size_t first_object, const Frame& entry) {
  for (size_t i = first_object; i < memory_.objects().size(); ++i) {
    const HostObject& object = memory_.objects()[i];
    const Residence residence = object.buffer.residence;
    if (object.kind != Kind::Allocation || object.accounted_for ||
        residence == Residence::Pageable || residence == Residence::Unknown) {
      continue;
    }
    const auto same = [&](const HostFault& seen) { return seen.range == object.buffer.allocation; };
    if (llvm::any_of(results_.faults, same)) continue;
    results_.faults.push_back(
        {.kind = entry.function->isMain() ? HostFaultKind::LeakAtExit : HostFaultKind::Leak,
         .range = object.buffer.allocation,
         .function = entry.function->getNameAsString(),
         .buffer = object.buffer});
  }
}

}  // namespace warpsight
