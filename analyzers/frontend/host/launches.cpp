#include "analyzers/frontend/host/launches.h"

#include <llvm/ADT/SmallBitVector.h>

namespace warpsight {
namespace {

constexpr int kMostDecisions = 4;  // about one launch's sizes
// Enough for one switch within another. A choice past these stays in the sizes, as an unknown.
constexpr int kMostSplits = 512;
constexpr size_t kMostJudged = 1024;  // launches of one kernel, of which only some are run
// Of launches that differ only in arguments, as in a sweep over strides: the first few and the
// last.
constexpr size_t kMostOfOneShape = 4;
constexpr uint64_t kMaxDynamicSharedMemorySize = 8;  // of cudaFuncAttribute

// The layout of cudaLaunchConfig_t and cudaLaunchAttribute, and the ids of cudaLaunchAttributeID.
constexpr int64_t kAttributesOffset = 40;
constexpr int64_t kAttributeCountOffset = 48;
constexpr int64_t kAttributeBytes = 72;
constexpr int64_t kAttributeValueOffset = 8;
constexpr uint64_t kCooperative = 2;
constexpr uint64_t kClusterDimension = 4;

// What follows for other terms from `condition` being `holds`.
void learn(Terms& terms, Term condition, bool holds, std::unordered_map<Term, Term>& facts) {
  const TermNode node = terms[condition];
  facts[condition] = terms.constant(holds, 1);
  if (node.op == Op::Xor && terms.value(node.b)) learn(terms, node.a, !holds, facts);
  if (node.op == (holds ? Op::And : Op::Or)) {
    learn(terms, node.a, holds, facts);
    learn(terms, node.b, holds, facts);
  }
  if (node.op == Op::Eq && holds && terms.value(node.b)) {
    facts[node.a] = node.b;
    const TermNode& widened = terms[node.a];
    if (widened.op == Op::Copy || widened.op == Op::SExt) {
      const Term narrow = widened.a;
      facts[narrow] = terms.constant(*terms.value(node.b), terms.bits(narrow));
    }
  }
}

// The condition of the innermost choice in `roots` that is not just arithmetic on the values it
// chooses between, as a minimum is. 0 if there is none.
Term first_choice(const Terms& terms, std::span<const Term> roots) {
  llvm::DenseMap<Term, llvm::SmallBitVector> unknowns;  // those that each term is made from
  unsigned count = 0;
  for (const Term term : terms.closure(roots)) {
    const TermNode& node = terms[term];
    llvm::SmallBitVector own = unknowns.lookup(node.b);
    own |= unknowns.lookup(node.c);
    const llvm::SmallBitVector first = unknowns.lookup(node.a);
    if (node.op == Op::Select && node.value == 0 && !first.anyCommon(own)) return node.a;
    own |= first;
    if (node.op == Op::Symbol) {
      own.resize(count + 1);
      own.set(count++);
    }
    unknowns[term] = std::move(own);
  }
  return 0;
}

// Finds `(items + n - 1) / n` or `(items - 1) / n + 1` in the grid.
void find_rounding(const Terms& terms, LaunchSite& site) {
  const auto peel = [&](Term& term) {
    int64_t added = 0;
    for (;; term = terms[term].a) {
      const TermNode& node = terms[term];
      if (node.op == Op::Copy || node.op == Op::SExt) continue;
      if ((node.op != Op::Add && node.op != Op::Sub) || !terms.value(node.b)) return added;
      added += to_signed(*terms.value(node.b), node.bits) * (node.op == Op::Add ? 1 : -1);
    }
  };
  Term quotient = site.grid[0];
  const int64_t outside = peel(quotient);
  const TermNode& node = terms[quotient];
  if ((node.op != Op::UDiv && node.op != Op::SDiv) || !terms.value(node.b)) return;
  const auto divisor = static_cast<int64_t>(*terms.value(node.b));
  Term items = node.a;
  if (peel(items) + outside * divisor != divisor - 1) return;
  site.items = items;
  site.items_a_block = divisor;
}

// Such a value may well be made from the sizes, and keep the uneven ones away from this kernel.
bool has_unseen_dispatch(const Terms& terms, const LaunchSite& site) {
  std::vector<Term> sizes{site.dynamic_shared_bytes};
  for (const auto* part : {&site.grid, &site.block})
    sizes.insert(sizes.end(), part->begin(), part->end());
  const std::vector<Term> tested = terms.symbols_in(site.conditions);
  return std::ranges::any_of(terms.symbols_in(sizes), [&](Term unknown) {
    return !terms.symbol_of(unknown).is_input && std::ranges::count(tested, unknown) > 0;
  });
}

std::optional<Dim3> known_size(const Terms& terms, const std::array<Term, 3>& size) {
  Dim3 known{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!terms.value(size[axis])) return std::nullopt;
    known[axis] = static_cast<int64_t>(*terms.value(size[axis]));
  }
  return known;
}

}  // namespace

std::array<Term, 3> LaunchFinder::read_size(Term address, const std::string& name) {
  std::array<Term, 3> size{};
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = values_.load(add(address, int64_t{4} * axis), context_.UnsignedIntTy,
                              [&] { return name + "." + "xyz"[axis]; });
  }
  return size;
}

std::vector<const clang::FunctionDecl*> LaunchFinder::functions_in(Term pointer) {
  std::vector<const clang::FunctionDecl*> found;
  values_.for_each_object(pointer, [&](const HostObject& object) {
    if (object.function && is_kernel(object.function->getMostRecentDecl()))
      found.push_back(object.function);
  });
  return found;
}

void LaunchFinder::chevron_launch(const clang::CUDAKernelCallExpr* call) {
  const clang::CallExpr* sizes = call->getConfig();
  if (!sizes) return;
  // In a lambda, which might run on the device, Clang puts two arguments before the sizes.
  const unsigned first = name_of(sizes->getDirectCallee()) == "cudaLaunchDevice" ? 2 : 0;
  if (sizes->getNumArgs() < first + 3) return;
  LaunchSite site{.cooperative = false};
  const auto read = [&](unsigned index, std::optional<SourceRange>& range) {
    const clang::SourceRange tokens = sizes->getArg(index)->getSourceRange();
    range = parse_.range_of(tokens);
    return read_size(code_.lvalue(sizes->getArg(index)), parse_.text_of(tokens));
  };
  site.grid = read(first, site.grid_range);
  site.block = read(first + 1, site.block_range);
  site.dynamic_shared_bytes = code_.size_argument(sizes, first + 2);
  launch(call, code_.rvalue(call->getCallee()), site, [&](unsigned index, QualType) {
    return index < call->getNumArgs() ? code_.lvalue(call->getArg(index)) : 0;
  });
  streams_.note_stream(call, first, site);
}

void LaunchFinder::read_attributes(Term config, LaunchSite& site) {
  const auto known = [&](Term address, QualType type) {
    return terms_.value(values_.load(address, type, [] { return "attrs"; }));
  };
  const auto count = known(add(config, kAttributeCountOffset), context_.UnsignedIntTy);
  if (!count || *count > 16) return;
  const Term list =
      values_.load(add(config, kAttributesOffset), context_.VoidPtrTy, [] { return "attrs"; });
  site.cooperative = false;
  for (int64_t i = 0; i < static_cast<int64_t>(*count); ++i) {
    const auto id = known(add(list, i * kAttributeBytes), context_.IntTy);
    const Term value = add(list, i * kAttributeBytes + kAttributeValueOffset);
    if (id == kClusterDimension) site.cluster = known_size(terms_, read_size(value, "clusterDim"));
    if (id && id != kCooperative) continue;
    const auto flag = id ? known(value, context_.IntTy) : std::nullopt;
    site.cooperative = flag ? std::optional(*flag != 0) : std::nullopt;
  }
}

void LaunchFinder::runtime_launch(const clang::CallExpr* call, RuntimeForm form) {
  LaunchSite site;
  const bool configured = form == RuntimeForm::Configured || form == RuntimeForm::ConfiguredTyped;
  if (configured) {
    const Term config = code_.rvalue(call->getArg(0));  // gridDim, blockDim, dynamicSmemBytes
    site.grid = read_size(config, "gridDim");
    site.block = read_size(add(config, 12), "blockDim");
    site.dynamic_shared_bytes =
        values_.load(add(config, 24), context_.LongTy, [] { return "dynamicSmemBytes"; });
    read_attributes(config, site);
  } else {
    site.cooperative = form == RuntimeForm::Cooperative;
    site.grid = read_size(code_.lvalue(call->getArg(1)), "gridDim");
    site.block = read_size(code_.lvalue(call->getArg(2)), "blockDim");
    site.dynamic_shared_bytes = code_.size_argument(call, 4);
  }
  const Term kernel = code_.rvalue(call->getArg(configured ? 1 : 0));
  if (form != RuntimeForm::ConfiguredTyped) {
    const Term list = code_.size_argument(call, configured ? 2 : 3);
    return launch(call, kernel, site, [&](unsigned index, QualType) {
      return values_.load(add(list, int64_t{8} * index), context_.VoidPtrTy, [] { return "args"; });
    });
  }
  launch(call, kernel, site, [&](unsigned index, QualType type) -> Term {
    if (index + 2 >= call->getNumArgs()) return 0;
    const Expr* argument = call->getArg(index + 2);
    if (argument->getType()->isRecordType()) return code_.lvalue(argument);
    const Term address = values_.temporary(type);
    if (argument->getType()->isScalarType() && type->isScalarType()) {
      values_.store(address, type,
                    values_.convert(code_.rvalue(argument), argument->getType(), type));
    }
    return address;
  });
}

// `argument` gives the address of a parameter's value, or 0.
void LaunchFinder::launch(const clang::CallExpr* call, Term kernel, LaunchSite& site,
                          const std::function<Term(unsigned, QualType)>& argument) {
  const std::vector<const clang::FunctionDecl*> candidates = functions_in(kernel);
  if (candidates.empty()) return contents_.note_written(0);
  const clang::FunctionDecl* declaration = candidates.front();
  for (unsigned i = 0; i < declaration->getNumParams(); ++i) {
    const clang::ParmVarDecl* parameter = declaration->getParamDecl(i);
    const Term address = argument(i, parameter->getType());
    for (const Scalar& scalar : values_.scalars(parameter->getType())) {
      const auto name = [&] { return parameter->getNameAsString() + scalar.path; };
      site.arguments.push_back(
          address == 0 ? 0 : values_.load(add(address, scalar.offset), scalar.type, name));
    }
  }
  if (!memory_.alive || run_.steps_left <= 0) return;
  site.range = parse_.range_of(call->getSourceRange());
  for (const HostFrame* open : llvm::reverse(run_.frames)) {
    if (open->call && parse_.is_users(open->call->getExprLoc()))
      site.callers.push_back(parse_.range_of(open->call->getSourceRange()));
  }
  site.conditions = memory_.path();
  site.from_device = run_.on_device;
  tensors_.settle_sizes(site);
  site.unseen_dispatch = has_unseen_dispatch(terms_, site);
  // Code that did not compile may have set a size that looks like its initial 0.
  for (auto* size : {&site.grid, &site.block}) {
    for (Term& term : *size) {
      if (terms_.value(term) == 0 && !parse_.errors.empty()) term = terms_.symbol({"a size"}, 32);
    }
  }
  std::unordered_map<Term, Term> facts;
  for (const Term condition : site.conditions) learn(terms_, condition, true, facts);
  splits_left_ = kMostSplits;
  expand(kernel, site, std::move(facts), 0);
  contents_.note_launched(site);
}

void LaunchFinder::expand(Term kernel, LaunchSite site, std::unordered_map<Term, Term> facts,
                          int decisions) {
  run_.steps_left -= 20;
  std::vector<Term> values{
      kernel,       site.block[0], site.block[1], site.block[2], site.dynamic_shared_bytes,
      site.grid[0], site.grid[1],  site.grid[2]};
  llvm::append_range(values, site.arguments);
  const std::vector<Term> before = values;
  terms_.substitute(values, facts);
  // A size of 0 on only some ways is nearly always an option's "not given", which other code rules
  // out.
  for (const size_t size : {1, 2, 3, 5, 6, 7}) {
    if (terms_.value(values[size]) == 0 && values[size] != before[size]) return;
  }
  kernel = values[0];
  site.block = {values[1], values[2], values[3]};
  site.dynamic_shared_bytes = values[4];
  site.grid = {values[5], values[6], values[7]};
  site.arguments.assign(values.begin() + 8, values.end());

  const bool chooses_kernel = terms_[kernel].op == Op::Select;
  Term choice = chooses_kernel ? terms_[kernel].a : 0;
  for (const size_t count : {4, 7}) {
    if (choice == 0 && decisions < kMostDecisions && splits_left_ > 0)
      choice = first_choice(terms_, std::span(values).subspan(1, count));
  }
  if (choice == 0 || run_.steps_left <= 0) {
    const HostObject* target = values_.object_of(kernel);
    if (target && target->function && is_kernel(target->function->getMostRecentDecl()))
      record(target->function, std::move(site));
    return;
  }
  splits_left_ -= !chooses_kernel;
  for (const bool holds : {true, false}) {
    LaunchSite variant = site;
    facts.clear();
    learn(terms_, choice, holds, facts);
    terms_.substitute(variant.conditions, facts);
    if (llvm::is_contained(variant.conditions, number(0, 1))) continue;
    llvm::erase(variant.conditions, number(1, 1));
    variant.conditions.push_back(holds ? choice : terms_.negate(choice));
    // The last arm of a chain of choices costs no decision, so that all of a switch is seen.
    expand(kernel, std::move(variant), facts, decisions + (holds && !chooses_kernel ? 2 : 0));
  }
}

void LaunchFinder::record(const clang::FunctionDecl* kernel, LaunchSite site) {
  const clang::FunctionDecl* pattern = kernel->getTemplateInstantiationPattern();
  if (!(pattern ? pattern : kernel)->isDefined()) {
    ExternalCall external{symbol_of(kernel),
                          site.range,
                          {},
                          known_size(terms_, site.grid),
                          known_size(terms_, site.block)};
    if (const auto bytes = terms_.value(site.dynamic_shared_bytes))
      external.dynamic_shared_bytes = *bytes;
    for (const auto [field, value] : llvm::zip(fields_of(kernel), site.arguments)) {
      if (field.kind == ValueKind::Pointer || !terms_.value(value)) continue;
      external.arguments.push_back(
          {field.parameter, field.offset, field.bytes, static_cast<int64_t>(*terms_.value(value))});
    }
    if (!llvm::is_contained(run_.results.external_calls, external))
      run_.results.external_calls.push_back(std::move(external));
    return;
  }
  find_rounding(terms_, site);
  for (const Term argument : site.arguments) {
    const auto buffer = terms_.value(argument) ? memory_calls_.buffer_of(argument) : std::nullopt;
    if (!buffer || terms_.bits(argument) != 64 || run_.on_device) continue;
    const uint64_t address = *terms_.value(argument);
    contents_.describe_contents(address, site.buffers[region_of(address)] = *buffer);
  }
  // Unknowns are made anew on each way here, so launches are told apart by their known sizes.
  const auto shape = [&](const LaunchSite& of) {
    const auto usable = llvm::count_if(of.buffers, [](const auto& entry) {
      return !entry.second.freed_at && entry.second.residence != Residence::Pageable &&
             entry.second.residence != Residence::Symbol;
    });
    return std::tuple(of.range, known_size(terms_, of.grid), known_size(terms_, of.block),
                      terms_.value(of.dynamic_shared_bytes), usable == std::ssize(of.buffers),
                      of.cluster);
  };
  std::vector<size_t>& seen = launches_of_[kernel];
  const auto is_symbol = [&](Term size) { return terms_[size].op == Op::Symbol; };
  size_t alike = 0;
  for (const size_t index : seen) {
    LaunchSite& other = run_.results.launches[index].site;
    // A wrapper that is run again without its callers can only know less.
    if (other.range == site.range && llvm::all_of(site.block, is_symbol)) return;
    if (shape(other) != shape(site)) continue;
    std::vector<int> differing = differing_arguments(other, site);
    if (differing.empty() || other.past_limit) return;
    if (purpose_ != HostPurpose::Check) return;
    if (++alike < kMostOfOneShape) continue;
    for (const int field : other.varied_fields) {
      if (!llvm::is_contained(differing, field)) differing.push_back(field);
    }
    site.varied_fields = std::move(differing);
    other = std::move(site);
    ++run_.variations;
    return;
  }
  if (seen.size() == kMostJudged) {
    run_.results.gaps.emplace_back(
        kernel, make_gap(GapKind::LaunchLimit, site.range, "there are too many launches to judge"));
    return;
  }
  site.past_limit = std::ssize(seen) >= job_.limits.launches;
  seen.push_back(run_.results.launches.size());
  run_.results.launches.push_back({kernel, std::move(site)});
  ++run_.discoveries;
}

// Those that are known in both. Pointers are alike if they lie as far into buffers of one size.
std::vector<int> LaunchFinder::differing_arguments(const LaunchSite& a, const LaunchSite& b) {
  std::vector<int> fields;
  for (const auto [index, x, y] : llvm::enumerate(a.arguments, b.arguments)) {
    if (x == y || !terms_.value(x) || !terms_.value(y)) continue;
    const HostObject* first = values_.object_of(x);
    const HostObject* second = values_.object_of(y);
    const auto size = [&](const HostObject* object) { return terms_.value(object->buffer.bytes); };
    const bool alike = first && second &&
                       offset_of(*terms_.value(x)) == offset_of(*terms_.value(y)) &&
                       (!size(first) || !size(second) || size(first) == size(second));
    if (!alike) fields.push_back(static_cast<int>(index));
  }
  return fields;
}

void LaunchFinder::note_opt_in(const clang::CallExpr* call) {
  const std::vector<const clang::FunctionDecl*> kernels =
      functions_in(code_.rvalue(call->getArg(0)));
  if (terms_.value(code_.rvalue(call->getArg(1))).value_or(kMaxDynamicSharedMemorySize) !=
      kMaxDynamicSharedMemorySize)
    return;
  lost_an_opt_in_ |= kernels.empty();
  for (const clang::FunctionDecl* kernel : kernels)
    opt_ins_.emplace(kernel, code_.size_argument(call, 2));
}

void LaunchFinder::finish() {
  streams_.settle_stream_faults();
  // An opt-in lasts, and is often made once somewhere else, so any in the unit counts.
  for (const clang::FunctionDecl* function : run_.graph.functions()) {
    for (const clang::CallExpr* event : run_.graph.summary(function).events) {
      const RuntimeFunction* called = find_runtime_function(name_of(event->getDirectCallee()));
      lost_an_opt_in_ |=
          called && called->role == RuntimeRole::OptIn && !run_.reached.contains(event);
    }
  }
  for (auto& [kernel, site] : run_.results.launches) {
    site.opt_in_known = !lost_an_opt_in_;
    for (const auto& [same, bytes] : llvm::make_range(opt_ins_.equal_range(kernel))) {
      site.opt_in_known &= terms_.value(bytes).has_value();
      const auto asked = static_cast<int64_t>(terms_.value(bytes).value_or(0));
      if (!llvm::is_contained(site.opt_ins, asked)) site.opt_ins.push_back(asked);
    }
  }
}

}  // namespace warpsight
