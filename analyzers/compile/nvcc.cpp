// nvcc hands its arguments to a shell, between double quotes, when it runs the host compiler. So
// no argument may hold a character that is special there: macros with such characters go into a
// header, and paths with them are refused.
#include "analyzers/compile/nvcc.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "analyzers/compile/files.h"
#include "analyzers/compile/flags.h"
#include "analyzers/compile/machine_code.h"
#include "analyzers/compile/process.h"

namespace warpsight {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMacrosFile = "warpsight_macros.h";
constexpr const char* kDependenciesFile = "dependencies.d";

struct Invocation {
  std::vector<std::string> arguments;
  std::string macros;  // the text of kMacrosFile
};

bool holds_only(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](unsigned char c) {
    return std::isalnum(c) || c >= 0x80 || marks.find(static_cast<char>(c)) != std::string::npos;
  });
}

void add_macros(const CompileOptions& options, Invocation& invocation) {
  for (const std::string& define : options.defines) {
    if (holds_only(define, "_=.-")) {
      invocation.arguments.push_back("-D" + define);
      continue;
    }
    const std::string line = define.substr(0, define.find_first_of("\r\n"));
    const size_t equals = line.find('=');
    invocation.macros += fmt::format("#define {} {}\n\n", line.substr(0, equals),
                                     equals == std::string::npos ? "1" : line.substr(equals + 1));
  }
  for (const std::string& name : options.undefines) {
    if (holds_only(name, "_")) invocation.arguments.push_back("-U" + name);
  }
  if (!invocation.macros.empty())
    invocation.arguments.push_back(fmt::format("--pre-include={}", kMacrosFile));
}

Result<Invocation> invocation_for(const Toolkit& toolkit, const NvccRequest& request) {
  const CompileOptions& options = request.options;
  Invocation invocation{{toolkit.nvcc, "-cubin", "-Xptxas=-v", "-lineinfo", "-w",
                         "--expt-relaxed-constexpr", "--extended-lambda", "-x", "cu", "-o",
                         "kernels.cubin", "-MD", "-MF", kDependenciesFile,
                         "-arch=" + request.arch}};
  std::vector<std::string>& arguments = invocation.arguments;
  const bool modern = options.standard.find("++2") != std::string::npos;  // nvcc stops at C++20
  arguments.emplace_back(modern ? "-std=c++20" : "-std=c++17");
  if (options.max_registers > 0)
    arguments.push_back(fmt::format("-maxrregcount={}", options.max_registers));
  if (options.relocatable) arguments.emplace_back("-rdc=true");
  if (options.fast_math) arguments.emplace_back("--use_fast_math");
  add_macros(options, invocation);
  for (const auto& path : options.include_dirs) arguments.push_back("-I" + files::absolute(path));
  for (const auto& path : options.system_include_dirs)
    arguments.push_back("-isystem=" + files::absolute(path));
  for (const auto& path : options.forced_includes)
    arguments.push_back("--pre-include=" + files::absolute(path));
  arguments.push_back(files::absolute(request.file));

  for (size_t i = 1; i < arguments.size(); ++i) {
    if (holds_only(arguments[i], " /._-+@=~:()")) continue;
    return Error{
        fmt::format("nvcc was not run: it would pass '{}' through a shell; use a path of "
                    "letters, digits, spaces and ._-+@=~:() only",
                    arguments[i])};
  }
  return invocation;
}

// Not under the toolkit's root, which with conda holds only the headers and libraries.
std::string disassembler_of(const Toolkit& toolkit) {
  return files::absolute("nvdisasm", files::parent(toolkit.nvcc));
}

// nvcc's own file stands for its version, which would take a run to ask.
std::string cache_key(const Toolkit& toolkit, const Invocation& invocation) {
  std::error_code ignored;
  std::string key = fmt::format(
      "{} {} {}\n", toolkit.version, fs::file_size(toolkit.nvcc, ignored),
      static_cast<int64_t>(fs::last_write_time(toolkit.nvcc, ignored).time_since_epoch().count()));
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    if (const char* value = std::getenv(variable)) key += fmt::format("{}={}\n", variable, value);
  }
  for (const std::string& argument : invocation.arguments) key += argument + '\n';
  return key + invocation.macros + (files::exists(disassembler_of(toolkit)) ? "\nlisted" : "");
}

// Empty if they are not known, or if one changed while nvcc ran.
std::vector<std::string> stable_dependencies(const ScratchFolder& scratch,
                                             fs::file_time_type started) {
  const auto rule =
      files::read(files::absolute(kDependenciesFile, scratch.path()), int64_t{16} << 20);
  if (!rule) return {};
  std::string escaped;  // make knows no quotes
  for (const char c : rule->substr(rule->find(':') + 1)) {
    if (c == '\'' || c == '"') escaped += '\\';
    escaped += c;
  }
  std::vector<std::string> paths = split_command(escaped, Quoting::Posix);
  std::erase_if(paths, [](const std::string& path) { return files::name(path) == kMacrosFile; });
  const bool stable = std::ranges::all_of(paths, [&](const std::string& path) {
    std::error_code error;
    return fs::last_write_time(path, error) <= started && !error;
  });
  return stable ? paths : std::vector<std::string>();
}

std::string content_stamp(const std::string& path) {
  constexpr int64_t kFileBytes = int64_t{256} << 20;
  const auto text = files::read(path, kFileBytes);
  return text ? fingerprint(*text) : "unreadable";
}

std::string_view first_error(std::string_view log) {
  const std::vector<std::string_view> lines = files::split(log, "\n");
  for (const std::string_view line : lines) {
    if (line.find("error") != std::string::npos || line.find("fatal") != std::string::npos)
      return line;
  }
  return lines.empty() ? "it gave no reason" : lines.back();
}

Result<std::string> list_machine_code(const Toolkit& toolkit, const ScratchFolder& scratch,
                                      std::chrono::seconds time_limit) {
  const Result<Finished> run =
      run_program({disassembler_of(toolkit), "-g", "-c", "kernels.cubin"}, scratch, time_limit);
  if (!run) return run.error();
  if (!run->succeeded) return Error{fmt::format("nvdisasm failed: {}", first_error(run->output))};
  return {boost::system::in_place_value, summarize_machine_code(run->output)};
}

}  // namespace

Result<NvccAnswer> run_nvcc(const Toolkit& toolkit, const NvccRequest& request) {
  if (toolkit.nvcc.empty()) {
    return Error{
        fmt::format("the toolkit at {} has no nvcc; set CUDA_HOME to one that has", toolkit.root)};
  }
  const Result<Invocation> invocation = invocation_for(toolkit, request);
  if (!invocation) return invocation.error();
  const std::string key = cache_key(toolkit, *invocation);
  if (auto log = request.cache.load(key, content_stamp)) return NvccAnswer{std::move(*log)};

  const ScratchFolder scratch;
  if (scratch.path().empty()) return Error{"cannot make a temporary folder for nvcc; check TMPDIR"};
  std::ofstream(files::absolute(kMacrosFile, scratch.path())) << invocation->macros;
  const auto started = fs::file_time_type::clock::now();
  Result<Finished> run = run_program(invocation->arguments, scratch, request.time_limit);
  if (!run) return run.error();
  if (!run->succeeded) return Error{fmt::format("nvcc failed: {}", first_error(run->output))};

  if (files::exists(disassembler_of(toolkit))) {
    const Result<std::string> listing = list_machine_code(toolkit, scratch, request.time_limit);
    if (!listing) return NvccAnswer{std::move(run->output), listing.error()};
    run->output += *listing;
  }
  Stamps stamps;
  for (const std::string& path : stable_dependencies(scratch, started))
    stamps[path] = content_stamp(path);
  if (!stamps.empty()) request.cache.store(key, stamps, run->output);
  return NvccAnswer{std::move(run->output)};
}

}  // namespace warpsight
