#include "analyzers/frontend/host/streams.h"

namespace warpsight {
namespace {

constexpr std::string_view kCurrentStream = "at::cuda::getCurrentCUDAStream()";

SourceRange end_of(SourceRange range) {
  range.line = range.end_line;
  range.column = range.end_column;
  return range;
}

bool is_tensor(clang::QualType type) {
  const clang::CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record && record->getQualifiedNameAsString() == "at::Tensor";
}

}  // namespace

void StreamWatch::note_stream(const clang::CUDAKernelCallExpr* call, unsigned first_size,
                              const LaunchSite& site) {
  const clang::CallExpr* sizes = call->getConfig();
  const bool uses_tensors = llvm::any_of(site.arguments, [&](Term argument) {
    const HostObject* object = terms_.bits(argument) == 64 ? values_.object_of(argument) : nullptr;
    return object && object->is_tensor;
  });
  if (!uses_tensors || site.range.line == 0 || run_.from_main ||
      sizes->getNumArgs() < first_size + 4)
    return;

  // The innermost function that is given tensors answers for it.
  const auto takes_tensor = [](const clang::ParmVarDecl* parameter) {
    return is_tensor(parameter->getType());
  };
  const auto open =
      std::ranges::find_if(run_.frames.rbegin(), run_.frames.rend(), [&](const HostFrame* frame) {
        return llvm::any_of(frame->function->parameters(), takes_tensor);
      });
  if (open == run_.frames.rend()) return;
  const clang::FunctionDecl* function = (*open)->function;
  const Expr* stream = sizes->getArg(first_size + 3);
  const bool on_default = terms_.value(code_.rvalue(stream)) == 0;
  if (run_.steps_left <= 0) return;  // every value reads as zero from then on
  // What did not compile may have been a guard, and an unseen caller of a hidden function is none.
  const bool unguarded = !run_.sets_device && parse_.missing_includes.empty() &&
                         !parse_.error_within(run_.frames.front()->function->getSourceRange());
  if (!on_default && !unguarded) return;

  const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  StreamFault& fault =
      stream_faults_.try_emplace(pattern ? pattern : function, site.range, StreamFault{})
          .first->second.second;
  if (unguarded && !fault.unguarded) {
    fault.unguarded = true;
    const auto* body = dyn_cast<clang::CompoundStmt>(function->getBody());
    if (body && body->getLBracLoc().isFileID()) {
      fault.guard_edit = {
          end_of(parse_.range_of(body->getLBracLoc())),
          "\n  const at::cuda::OptionalCUDAGuard device_guard(at::device_of(" +
              (*llvm::find_if(function->parameters(), takes_tensor))->getNameAsString() + "));"};
    }
  }
  if (!on_default || llvm::is_contained(fault.on_default_stream, site.range)) return;
  fault.on_default_stream.push_back(site.range);
  unsigned last = first_size + 3;
  while (last > first_size && sizes->getArg(last)->isDefaultArgument()) --last;
  const SourceRange written = parse_.range_of(sizes->getArg(last)->getSourceRange());
  if (last == first_size + 3)
    return fault.stream_edits.push_back({written, std::string(kCurrentStream)});
  fault.stream_edits.push_back(
      {end_of(written), (last == first_size + 1 ? ", 0, " : ", ") + std::string(kCurrentStream)});
}

void StreamWatch::settle_stream_faults() {
  for (const auto& [function, entry] : stream_faults_) {
    for (HostLaunch& launch : run_.results.launches) {
      if (launch.site.range == entry.first) launch.site.stream_fault = entry.second;
    }
  }
}

}  // namespace warpsight
