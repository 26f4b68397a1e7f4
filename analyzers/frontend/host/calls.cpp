// Entry points, and calls of functions with and without bodies.
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>

#include "analyzers/frontend/host/machine.h"

namespace warpsight {
namespace {

constexpr int64_t kEntriesInFull = 4;  // a unit's steps, as a multiple of one entry's
constexpr size_t kDeepestCall = 48;
constexpr size_t kMostExternalCalls = 2'000;
constexpr int kMostCallers = 8;

// Whether a callee may write to what it is given.
bool is_writable(clang::QualType type) {
  return (type->isPointerType() || type->isLValueReferenceType()) &&
         !type->getPointeeType().isConstQualified();
}

}  // namespace

HostResults run_host_code(Parse& parse, const Job& job, const Target& gpu, Terms& terms,
                          HostPurpose purpose) {
  HostRun run{parse, job, gpu, terms, purpose};
  Machine(run).run_entries();
  return std::move(run.results);
}

// First main; then, callers first, each function that leads to something not yet reached.
void Machine::run_entries() {
  std::vector<const clang::FunctionDecl*> entries = run_.graph.functions();
  std::ranges::stable_partition(entries, &clang::FunctionDecl::isMain);
  llvm::DenseSet<const clang::FunctionDecl*> called;
  for (const clang::FunctionDecl* function : entries) {
    for (const clang::FunctionDecl* callee : run_.graph.summary(function).callees) {
      if (callee != function) called.insert(callee);
    }
  }
  int64_t budget = kEntriesInFull * job_.limits.host_steps;
  const auto run_one = [&](const clang::FunctionDecl* function, const ExternalCall* caller) {
    const int64_t allowed = run_.steps_left = std::min(job_.limits.host_steps, budget / 2);
    run_entry(function, caller);
    if (run_.steps_left <= 0) {
      note_cut_short(function,
                     limit_gap(GapKind::HostLimit, parse_.range_of(function->getLocation()),
                               "`" + function->getNameAsString() +
                                   "` was not followed to its end, so launches may be missing",
                               "host_steps"));
    }
    budget -= allowed - std::max<int64_t>(run_.steps_left, 0);
  };
  for (const clang::FunctionDecl* function : entries) {
    const CallGraph::Summary& summary = run_.graph.summary(function);
    if (!run_.graph.has_events(summary)) continue;
    if (purpose_ == HostPurpose::RunWrappers) {
      if (!summary.kernels.empty() && !function->isMain()) run_one(function, nullptr);
      continue;
    }
    int callers = 0;
    const std::string symbol = job_.callers.empty() ? "" : symbol_of(function);
    for (const ExternalCall& caller : job_.callers) {
      if (purpose_ == HostPurpose::Check && caller.symbol == symbol && ++callers <= kMostCallers)
        run_one(function, &caller);
    }
    if (callers > kMostCallers) {
      Gap gap = make_gap(GapKind::HostLimit, parse_.range_of(function->getLocation()),
                         "`" + function->getNameAsString() + "` was followed from only " +
                             std::to_string(kMostCallers) + " of its calls in other files");
      gap.remedy = "state the launches that matter";
      note_cut_short(function, gap);
    }
    const bool open = llvm::any_of(summary.events, [&](const clang::CallExpr* event) {
      return !run_.reached.contains(event);
    });
    const bool is_root = !called.contains(function) ||
                         (run_.graph.is_only_named(function) && !run_.entered.contains(function));
    if (open || (callers == 0 && is_root)) run_one(function, nullptr);
  }
  launches_.finish();
}

void Machine::note_cut_short(const clang::FunctionDecl* entry, const Gap& gap) {
  const auto kernels = run_.graph.kernels_reached(run_.graph.summary(entry));
  for (const clang::FunctionDecl* kernel : kernels) run_.results.gaps.emplace_back(kernel, gap);
  if (kernels.empty()) run_.results.gaps.emplace_back(nullptr, gap);
}

void Machine::run_entry(const clang::FunctionDecl* function, const ExternalCall* caller) {
  const Join start = memory_.open();
  statics_.clear();
  contents_.start_entry();
  run_.pure_results.clear();
  run_.from_main = function->isMain();
  run_.on_device = !runs_on_host(function);
  run_.lost_a_free = false;
  const std::string owner =
      function->isExternallyVisible() && !run_.from_main && !caller && !run_.on_device
          ? name_of(function).str()
          : "";
  const bool is_input = !run_.from_main && !run_.on_device;
  tensors_.start_entry();
  run_.sets_device = false;
  std::vector<Term> arguments;
  for (const clang::ParmVarDecl* parameter : function->parameters()) {
    const QualType type = parameter->getType();
    const Term address = values_.fresh(
        context_.VoidPtrTy,
        {.name = parameter->getNameAsString(), .parameter_of = owner, .is_input = is_input});
    if (type->isScalarType()) {
      memory_.remember(*terms_.value(address), static_cast<int>(size_of(context_, type)),
                       values_.fresh(type, {.name = parameter->getNameAsString(),
                                            .parameter_of = owner,
                                            .is_input = is_input}));
    }
    arguments.push_back(address);
  }
  for (const KnownArgument& known : caller ? caller->arguments : std::vector<KnownArgument>{}) {
    if (static_cast<size_t>(known.parameter) >= arguments.size()) continue;
    memory_.remember(*terms_.value(arguments[known.parameter]) + known.offset, known.bytes,
                     number(known.value, known.bytes * 8));
  }
  if (run_.from_main && job_.argv && arguments.size() >= 2)
    command_line_.pass_command_line(arguments);
  HostFrame entry{
      .function = function,
      .self = values_.fresh(context_.VoidPtrTy, {.name = "this", .parameter_of = owner}),
      .result = values_.fresh(context_.VoidPtrTy, {})};
  run_body(function, entry, arguments);
  if (memory_.alive && run_.steps_left > 0 && !run_.lost_a_free && !run_.on_device)
    memory_calls_.find_leaks(start.objects, entry);
  memory_.rewind(start);
}

// For each parameter, the address of its value.
std::vector<Term> Machine::pass(const clang::FunctionDecl* callee,
                                llvm::ArrayRef<const Expr*> arguments) {
  std::vector<Term> addresses;
  for (const Expr* argument : arguments) {
    const clang::ParmVarDecl* parameter = callee && addresses.size() < callee->getNumParams()
                                              ? callee->getParamDecl(addresses.size())
                                              : nullptr;
    if (parameter ? parameter->getType()->isReferenceType() : argument->isGLValue()) {
      addresses.push_back(lvalue(argument));
    } else {
      addresses.push_back(
          values_.temporary(argument->getType(), parameter ? parameter->getNameAsString() : ""));
      if (parameter && parameter->getType()->isIntegerType() &&
          argument->getType()->isIntegerType()) {
        values_.store(addresses.back(), argument->getType(),
                      loose_sizes_.loosen(rvalue(argument), parameter));
      } else {
        initialize(addresses.back(), argument);
      }
    }
  }
  return addresses;
}

void Machine::run_body(const clang::FunctionDecl* definition, HostFrame& frame,
                       std::span<const Term> arguments) {
  for (size_t i = 0; i < std::min<size_t>(arguments.size(), definition->getNumParams()); ++i) {
    frame.variables[definition->getParamDecl(i)] = arguments[i];
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(definition);
  if (method && method->getParent()->isLambda() && frame.self != 0) {
    llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
    clang::FieldDecl* self = nullptr;
    method->getParent()->getCaptureFields(captures, self);
    const Term closure = frame.self;
    const auto captured = [&](const clang::FieldDecl* field, bool indirect,
                              const std::string& name) {
      const Term address = add(closure, offset_of(context_, field));
      return indirect ? values_.load(address, field->getType(), [&] { return name; }) : address;
    };
    // In field order, so that the numbering of what is made here never depends on a hash.
    for (const clang::FieldDecl* field : method->getParent()->fields()) {
      for (const auto& [variable, holder] : captures) {
        if (holder != field) continue;
        frame.variables[variable] =
            captured(field, field->getType()->isReferenceType(), variable->getNameAsString());
      }
    }
    if (self) frame.self = captured(self, self->getType()->isPointerType(), "this");
  }
  run_.entered.insert(definition);
  Join returns = memory_.open();
  frame.returns = &returns;
  run_.frames.push_back(&frame);
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition)) {
    for (const clang::CXXCtorInitializer* part : constructor->inits()) {
      if (const clang::FieldDecl* field = part->getMember(); field && !field->isBitField()) {
        initialize_member(add(frame.self, offset_of(context_, field)), field->getType(),
                          part->getInit());
      } else if (part->isDelegatingInitializer()) {
        initialize(frame.self, part->getInit());
      } else if (part->isBaseInitializer() && !part->isBaseVirtual() &&
                 !method->getParent()->isInvalidDecl()) {
        const auto offset = context_.getASTRecordLayout(method->getParent())
                                .getBaseClassOffset(part->getBaseClass()->getAsCXXRecordDecl());
        initialize(add(frame.self, offset.getQuantity()), part->getInit());
      }
    }
  }
  execute(definition->getBody());
  run_.frames.pop_back();
  frame.returns = nullptr;
  memory_.close(returns);
}

void Machine::invoke(const clang::FunctionDecl* callee, const Expr* call, Term self,
                     std::span<const Term> arguments, Term result) {
  if (!memory_.alive) return;
  const auto* method = dyn_cast_if_present<clang::CXXMethodDecl>(callee);
  // Device code is followed only towards its launches.
  const bool followed =
      callee && (!run_.on_device || runs_on_host(callee) ||
                 llvm::is_contained(run_.graph.functions(), callee->getDefinition()));
  const clang::FunctionDecl* definition =
      followed && !callee->isInvalidDecl() && !(method && method->isVirtual())
          ? parse_.definition_of(callee)
          : nullptr;
  const auto running = [&](const HostFrame* open) { return open->function == definition; };
  if (!definition || run_.frames.size() >= kDeepestCall ||
      llvm::count_if(run_.frames, running) > (run_.graph.summary(definition).launches ? 1 : 11)) {
    return call_unseen(callee, call, self, arguments, result);
  }
  HostFrame inner{.function = definition, .call = call, .self = self, .result = result};
  run_body(definition, inner, arguments);
}

void Machine::note_external(const clang::FunctionDecl* callee, const Expr* call,
                            std::span<const Term> arguments) {
  ExternalCall external{symbol_of(callee), parse_.range_of(call->getSourceRange())};
  for (size_t i = 0; i < std::min<size_t>(arguments.size(), callee->getNumParams()); ++i) {
    const auto address = terms_.value(arguments[i]);
    for (const Scalar& scalar :
         values_.scalars(callee->getParamDecl(i)->getType().getNonReferenceType())) {
      if (!address || !scalar.type->isIntegralOrEnumerationType()) continue;
      const auto bytes = static_cast<int>(size_of(context_, scalar.type));
      if (const auto value = terms_.value(memory_.load(*address + scalar.offset, bytes))) {
        external.arguments.push_back(
            {static_cast<int>(i), scalar.offset, bytes, static_cast<int64_t>(*value)});
      }
    }
  }
  std::vector<ExternalCall>& calls = run_.results.external_calls;
  if (!external.arguments.empty() && calls.size() < kMostExternalCalls &&
      !llvm::is_contained(calls, external)) {
    calls.push_back(std::move(external));
    run_.discoveries += !job_.find_calls_of.empty();
  }
}

void Machine::call_unseen(const clang::FunctionDecl* callee, const Expr* call, Term self,
                          std::span<const Term> arguments, Term result) {
  if (callee && callee->isNoReturn()) return void(memory_.alive = false);
  if (callee && run_.graph.is_external(callee)) note_external(callee, call, arguments);
  const bool users = !callee || parse_.is_users(callee->getLocation());
  const auto* method = dyn_cast_if_present<clang::CXXMethodDecl>(callee);
  if (users || TensorModel::may_write_tensor(*callee)) contents_.note_written(0);
  // What a pointer leads to may change, unless we know nothing of it anyway.
  const auto disturb = [&](Term pointer, QualType pointee) {
    const HostObject* object = values_.object_of(pointer);
    if (object && object->kind != Kind::Unseen)
      values_.forget(pointer, pointee->isRecordType() ? size_of(context_, pointee) : 0);
  };
  std::vector<uint64_t> key{reinterpret_cast<uintptr_t>(callee), self};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const QualType type = callee && i < callee->getNumParams() ? callee->getParamDecl(i)->getType()
                                                               : context_.VoidPtrTy;
    const auto at = terms_.value(arguments[i]);
    const QualType held = type.getNonReferenceType();
    const Term value = at && held->isScalarType()
                           ? memory_.load(*at, static_cast<int>(size_of(context_, held)))
                           : 0;
    key.push_back(value != 0 ? value : arguments[i]);
    if (held->isRecordType() && !held->isIncompleteType() && size_of(context_, held) >= 8 &&
        !(callee && callee->isInStdNamespace())) {
      contents_.note_written(0);
    } else if (value != 0 && !(held->isPointerType() && held->getPointeeType()->isCharType() &&
                               held->getPointeeType().isConstQualified())) {
      contents_.note_handed_over(value);
    }
    // A library keeps a pointer only in a container or a smart pointer.
    if (value != 0 && (users || method))
      values_.for_each_object(value, [](HostObject& object) { object.accounted_for = true; });
    run_.lost_a_free |= users && !held->isArithmeticType() &&
                        (!held->isPointerType() || !held->getPointeeType()->isArithmeticType());
    if (is_writable(type))
      disturb(type->isReferenceType() ? arguments[i] : value, type->getPointeeType());

    const clang::CXXRecordDecl* closure = held->getAsCXXRecordDecl();
    const clang::CXXMethodDecl* body =
        closure && closure->isLambda() ? closure->getLambdaCallOperator() : nullptr;
    if (body && body->hasBody() && !body->isDependentContext() && body->param_empty() &&
        run_.graph.has_events(run_.graph.summary(body))) {
      invoke(body, call, arguments[i], {}, values_.temporary(body->getReturnType()));
    }
  }
  if (method && self != 0 && !method->isConst() && !isa<clang::CXXConstructorDecl>(method)) {
    disturb(self, method->getFunctionObjectParameterType());
  }
  for (const clang::VarDecl* variable :
       users ? run_.graph.assigned() : llvm::DenseSet<const clang::VarDecl*>{}) {
    const bool reachable = !callee || callee->isDefined() || variable->isExternallyVisible();
    if (reachable && statics_.contains(variable) && variable->getType()->isArithmeticType())
      values_.forget(statics_[variable]);
  }
  const QualType type = call->isGLValue() ? context_.VoidPtrTy : call->getType();
  if (!type->isScalarType()) return;
  const bool pure =
      callee &&
      ((method && method->isConst()) ||
       (users && !arguments.empty() && llvm::none_of(callee->parameters(), [](auto* parameter) {
          return is_writable(parameter->getType());
        })));
  Term value = pure ? run_.pure_results[key] : 0;
  if (value == 0) value = values_.fresh(call);
  if (pure) run_.pure_results[key] = value;
  values_.store(result, type, value);
}

void Machine::call_function(const clang::CallExpr* call, const clang::FunctionDecl* callee,
                            Term result) {
  llvm::ArrayRef<const Expr*> arguments(call->getArgs(), call->getNumArgs());
  const auto* method = dyn_cast_if_present<clang::CXXMethodDecl>(callee);
  Term self = 0;
  if (const auto* member = dyn_cast<clang::CXXMemberCallExpr>(call);
      member && member->getImplicitObjectArgument()) {
    const Expr* object = member->getImplicitObjectArgument();
    self = object->getType()->isPointerType() ? rvalue(object) : lvalue(object);
  } else if (method && isa<clang::CXXOperatorCallExpr>(call)) {
    self = lvalue(arguments.front());
    arguments = arguments.drop_front();
  }
  const std::vector<Term> addresses = pass(callee, arguments);
  if (method && method->isTrivial() && self != 0 && addresses.size() == 1) {
    values_.copy(self, addresses[0], method->getFunctionObjectParameterType());
    return values_.store(result, context_.VoidPtrTy, self);
  }
  invoke(callee, call, self, addresses, result);
}

Term Machine::call(const clang::CallExpr* call, Term result) {
  const QualType type = call->isGLValue() ? context_.VoidPtrTy : call->getType();
  if (!memory_.alive) return number(0, values_.bits_of(type));
  run_.reached.insert(call);
  if (const auto* launch = dyn_cast<clang::CUDAKernelCallExpr>(call))
    return launches_.chevron_launch(launch), number(0);
  if (call->isTypeDependent()) return discard_broken(call), values_.fresh(call);
  if (const auto status = contents_.encode_tensor_map(call)) return *status;
  if (const auto value = tensors_.tensor_call(call, result)) return *value;
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee && !parse_.is_users(callee->getCanonicalDecl()->getLocation())) {
    if (const auto value = library_.library_call(call, callee)) return *value;
  }
  if (result == 0) result = values_.temporary(type);
  if (callee || isa<clang::CXXMemberCallExpr>(call)) {
    call_function(call, callee, result);
  } else {
    const std::function<void(Term)> through = [&](Term pointer) {
      const TermNode node = terms_[pointer];
      if (node.op == Op::Select)
        return branch(node.a, [&] { through(node.b); }, [&] { through(node.c); });
      const HostObject* target = values_.object_of(pointer);
      call_function(call, target ? target->function : nullptr, result);
    };
    through(rvalue(call->getCallee()));
  }
  if (!type->isScalarType()) return result;
  // The runtime's calls are taken to succeed.
  if (callee && !callee->isDefined() && type->isEnumeralType() &&
      name_of(callee).starts_with("cu")) {
    return number(0, values_.bits_of(type));
  }
  return values_.load(result, type, [&] { return spelling(call); });
}

void Machine::construct(Term address, const clang::CXXConstructExpr* construction) {
  const clang::CXXConstructorDecl* constructor = construction->getConstructor();
  const QualType type = construction->getType();
  if (construction->requiresZeroInitialization()) values_.zero(address, type);
  run_.sets_device |= constructor->getParent()->getIdentifier() &&
                      constructor->getParent()->getName().contains("Guard") &&
                      !constructor->getParent()->getName().contains("Grad");
  if (constructor->isTrivial()) {
    if (construction->getNumArgs() == 1)
      values_.copy(address, lvalue(construction->getArg(0)), type);
    return;
  }
  if (library_.construct_vector(address, construction)) return;
  const std::vector<Term> arguments =
      pass(constructor, {construction->getArgs(), construction->getNumArgs()});
  const int64_t step = size_of(context_, context_.getBaseElementType(type));
  const int64_t count = step == 0 ? 1 : std::min<int64_t>(size_of(context_, type) / step, 16);
  for (int64_t i = 0; i < count; ++i)
    invoke(constructor, construction, add(address, i * step), arguments, address);
}

}  // namespace warpsight
