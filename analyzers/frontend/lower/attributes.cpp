#include "analyzers/frontend/lower/attributes.h"

#include <clang/AST/Attr.h>

namespace warpsight {
namespace {

std::optional<int> positive(const clang::ASTContext& context, const clang::Expr* expression) {
  if (!expression || expression->isValueDependent()) return std::nullopt;
  const auto value = expression->getIntegerConstantExpr(context);
  if (!value || !value->isStrictlyPositive()) return std::nullopt;
  return static_cast<int>(value->getLimitedValue(1 << 30));
}

Dim3 size_at(const std::vector<int>& numbers, size_t first) {
  Dim3 size{1, 1, 1};
  for (size_t i = first; i < std::min(first + 3, numbers.size()); ++i) size[i - first] = numbers[i];
  return size;
}

}  // namespace

// Our headers turn those that Clang lacks into annotations of the same names.
void read_attributes(const clang::FunctionDecl* kernel, KernelProgram& program) {
  const clang::ASTContext& context = kernel->getASTContext();
  if (const auto* bounds = kernel->getAttr<clang::CUDALaunchBoundsAttr>()) {
    program.max_threads = positive(context, bounds->getMaxThreads());
    program.min_blocks = positive(context, bounds->getMinBlocks());
  }
  for (const clang::AnnotateAttr* attribute : kernel->specific_attrs<clang::AnnotateAttr>()) {
    std::vector<int> numbers;
    for (const clang::Expr* argument : attribute->args()) {
      if (const auto number = positive(context, argument)) numbers.push_back(*number);
    }
    if (numbers.empty() || numbers.size() != attribute->args_size()) continue;
    const llvm::StringRef name = attribute->getAnnotation();
    if (name == "__maxnreg__") program.max_registers = numbers.front();
    if (name == "__cluster_dims__") program.cluster = size_at(numbers, 0);
    if (name != "__block_size__") continue;
    program.block_size = size_at(numbers, 0);
    program.grid_counts_clusters = numbers.size() > 3;
    if (program.grid_counts_clusters) program.cluster = size_at(numbers, 3);
  }
  if (program.cluster) program.least_target = {90, false, "a cluster"};
}

}  // namespace warpsight
