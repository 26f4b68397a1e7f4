// Run by the build: writes prelude17.pch and prelude20.pch into the working folder.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>

#include "analyzers/frontend/embedded_files.h"
#include "analyzers/frontend/language_flags.h"

namespace warpsight {
namespace {

bool precompile(bool cxx20) {
  constexpr int kAnyTarget = 80;
  std::vector<std::string> flags = language_flags(cxx20, kAnyTarget, false);
  flags.insert(flags.end(), {"-internal-isystem", kClangHeaders, "-fno-pch-timestamp", "-emit-pch",
                             "-o", cxx20 ? "prelude20.pch" : "prelude17.pch", "-x", "cuda",
                             kOurHeaders + "/to_precompile.h"});
  std::vector<const char*> arguments;
  arguments.reserve(flags.size());
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());

  const auto files = embedded_files();
  if (files->setCurrentWorkingDirectory("/")) return false;
  clang::CompilerInstance compiler;
  clang::DiagnosticOptions options;
  clang::CompilerInvocation::CreateFromArgs(
      compiler.getInvocation(), arguments,
      *clang::CompilerInstance::createDiagnostics(*files, options));
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics();
  clang::GeneratePCHAction action;
  return compiler.ExecuteAction(action);
}

}  // namespace
}  // namespace warpsight

int main() { return warpsight::precompile(false) && warpsight::precompile(true) ? 0 : 1; }
