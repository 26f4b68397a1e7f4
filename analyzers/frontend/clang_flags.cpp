// The command line that makes Clang read a file as nvcc would.
#include <fmt/core.h>

#include "analyzers/frontend/files.h"
#include "analyzers/frontend/language_flags.h"
#include "analyzers/frontend/parse.h"
#include "analyzers/frontend/system_folders.h"

namespace warpsight {
namespace {

constexpr int kNewestToolkit = 13040;  // as CUDART_VERSION

// What nvcc defines to tell its version and its target.
void add_compiler_macros(const Job& job, const ParseSettings& settings,
                         std::vector<std::string>& flags) {
  const int version = job.toolkit_version == 0 ? kNewestToolkit : job.toolkit_version;
  flags.push_back(fmt::format("-D__CUDACC_VER_MAJOR__={}", version / 1000));
  flags.push_back(fmt::format("-D__CUDACC_VER_MINOR__={}", version % 1000 / 10));
  flags.push_back(fmt::format("-D__WS_CUDART_VERSION={}", version));
  flags.push_back(fmt::format("-D__CUDA_ARCH_LIST__={}0", settings.sm));
  if (settings.host_pass || settings.suffix == 0) return;
  flags.push_back(fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}0", settings.sm));
  // Clang has no `f` targets, so those are parsed as `a` targets without this macro.
  flags.push_back(settings.suffix == 'a' ? fmt::format("-D__CUDA_ARCH_SPECIFIC__={}0", settings.sm)
                                         : fmt::format("-U__CUDA_ARCH_FEAT_SM{}_ALL", settings.sm));
}

// It was made for one target, and holds that target's macros in place of those that Clang would
// define now. Nothing else in it depends on the target, so Clang is told not to compare them.
void add_precompiled_prelude(const ParseSettings& settings, bool cxx20,
                             std::vector<std::string>& flags) {
  flags.insert(flags.end(), {"-include-pch", precompiled_prelude(cxx20), "-fno-validate-pch",
                             fmt::format("-D__CUDA_ARCH__={}0", settings.sm)});
  if (settings.suffix == 'a')
    flags.push_back(fmt::format("-D__CUDA_ARCH_FEAT_SM{}_ALL", settings.sm));
}

void add_include_flags(const Job& job, JobFiles& files, const ParseSettings& settings,
                       std::vector<std::string>& flags) {
  const auto add = [&](const char* flag, const std::vector<std::string>& values) {
    for (const std::string& value : values) flags.insert(flags.end(), {flag, value});
  };
  // A database often names a toolkit's folder, whose headers must not mix with ours.
  const auto without_toolkits = [&](std::vector<std::string> folders) {
    std::erase_if(folders, [&](const std::string& folder) {
      return files.exists(folder + "/crt/host_defines.h") ||
             files.exists(folder + "/../crt/host_defines.h");
    });
    return folders;
  };
  add("-I", without_toolkits(job.options.include_dirs));
  add("-isystem", without_toolkits(job.options.system_include_dirs));
  const char* const system = "-internal-isystem";
  if (settings.toolkit_headers) {
    add(system, {kOurHeaders + "/compat"});
    add(system, toolkit_folders(job.toolkit));
    add("-include", {"__clang_cuda_runtime_wrapper.h", "warpsight_compat.h"});
  } else {
    add(system, {kOurHeaders + "/cuda"});
    add("-include", {"warpsight_prelude.h"});
  }
  const StandardFolders& standard = standard_folders();
  add(system, {kOurHeaders + "/libraries"});
  if (!standard.cxx.empty()) add(system, {kClangHeaders + "/cuda_wrappers"});
  add(system, standard.cxx);
  add(system, {kClangHeaders});
  add("-internal-externc-isystem", standard.c);
  if (standard.cxx.empty()) add(system, {kOurHeaders + "/fallback"});
  add("-include", job.options.forced_includes);
}

}  // namespace

std::vector<std::string> clang_flags(const Job& job, JobFiles& files,
                                     const ParseSettings& settings) {
  // Our headers need C++17, which accepts nearly all that older standards do.
  const bool cxx20 = settings.cxx20 || job.options.standard.find("++2") != std::string::npos;
  std::vector<std::string> flags =
      language_flags(cxx20, settings.host_pass ? 0 : settings.sm, settings.suffix != 0);
  if (!settings.host_pass && !settings.toolkit_headers)
    add_precompiled_prelude(settings, cxx20, flags);
  flags.insert(flags.end(),
               {// GCC's, for which Clang would search all its own attributes for a misspelling.
                "-D__externally_visible__=", "-D__WS_BAD_ASM(...)=(\"invalid_asm;\")",
                fmt::format("-D{0}=__attribute__((annotate(\"{0}\")))", kSharedMarker)});
  add_compiler_macros(job, settings, flags);
  if (settings.standard_library) flags.emplace_back("-D__WARPSIGHT_STANDARD_LIBRARY__");
  if (job.options.relocatable) flags.emplace_back("-D__CUDACC_RDC__");
  for (const std::string& name : job.options.defines) flags.insert(flags.end(), {"-D", name});
  for (const std::string& name : job.options.undefines) flags.insert(flags.end(), {"-U", name});
  add_include_flags(job, files, settings, flags);
  flags.insert(flags.end(), {"-x", "cuda", job.file});
  return flags;
}

}  // namespace warpsight
