#include "analyzers/compile/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <span>
#include <utility>

#include "analyzers/compile/files.h"
#include "analyzers/gpu/gpu.h"

namespace warpsight {
namespace {

constexpr int64_t kOptionsFileBytes = int64_t{4} << 20;

enum class Meaning {
  Include,
  SystemInclude,
  ForcedInclude,
  Define,
  Undefine,
  Standard,
  Architecture,
  MaxRegisters,
  Relocatable,
  Language,
  OptionsFile,
  Forwarded,  // flags for another tool, among which may be some of these
  Ignored,    // listed so that its value is not taken for a flag
};

struct Flag {
  std::string_view name;
  Meaning meaning;
  bool joins = false;  // the value may follow with no '=' between
};

// Flags that take a value. One that begins another and joins comes after it.
constexpr auto kFlags = std::to_array<Flag>({
    {"--include-path", Meaning::Include},
    {"--include-directory", Meaning::Include},
    {"-iquote", Meaning::Include, true},
    {"-I", Meaning::Include, true},
    {"--system-include", Meaning::SystemInclude},
    {"-isystem", Meaning::SystemInclude, true},
    {"-idirafter", Meaning::SystemInclude, true},
    {"-external:I", Meaning::SystemInclude, true},
    {"-imsvc", Meaning::SystemInclude, true},
    {"-include-pch", Meaning::Ignored},
    {"--pre-include", Meaning::ForcedInclude},
    {"--include", Meaning::ForcedInclude},
    {"-include", Meaning::ForcedInclude, true},
    {"-FI", Meaning::ForcedInclude, true},
    {"--define-macro", Meaning::Define},
    {"-D", Meaning::Define, true},
    {"--undefine-macro", Meaning::Undefine},
    {"-U", Meaning::Undefine, true},
    {"--std", Meaning::Standard},
    {"-std:", Meaning::Standard, true},
    {"-std", Meaning::Standard},
    {"--generate-code", Meaning::Architecture},
    {"-gencode", Meaning::Architecture},
    {"--gpu-architecture", Meaning::Architecture},
    {"-arch", Meaning::Architecture},
    {"--gpu-code", Meaning::Architecture},
    {"-code", Meaning::Architecture},
    {"--cuda-gpu-arch", Meaning::Architecture},
    {"--offload-arch", Meaning::Architecture},
    {"--maxrregcount", Meaning::MaxRegisters},
    {"-maxrregcount", Meaning::MaxRegisters},
    {"--relocatable-device-code", Meaning::Relocatable},
    {"-rdc", Meaning::Relocatable},
    {"--x", Meaning::Language},
    {"-x", Meaning::Language, true},
    {"--options-file", Meaning::OptionsFile},
    {"-optf", Meaning::OptionsFile},
    {"@", Meaning::OptionsFile, true},
    {"--compiler-options", Meaning::Forwarded},
    {"-Xcompiler", Meaning::Forwarded},
    {"--ptxas-options", Meaning::Forwarded},
    {"-Xptxas", Meaning::Forwarded},
    {"-Xcuda-ptxas", Meaning::Forwarded},
    {"-Xclang", Meaning::Ignored},
    {"-Xcudafe", Meaning::Ignored},
    {"-Xfatbin", Meaning::Ignored},
    {"-Xlinker", Meaning::Ignored},
    {"-Xnvlink", Meaning::Ignored},
    {"--compiler-bindir", Meaning::Ignored},
    {"-ccbin", Meaning::Ignored},
    {"-MF", Meaning::Ignored},
    {"-MT", Meaning::Ignored},
    {"-o", Meaning::Ignored},
});

// Sources are parsed against this machine's headers, where these would ask for <windows.h>.
constexpr auto kWindowsMacros =
    std::to_array<std::string_view>({"WIN32", "_WIN32", "WIN64", "_WIN64", "_WINDOWS"});

std::string_view macro_name(std::string_view define) {
  return define.substr(0, define.find_first_of("=("));
}

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// nvcc takes lists in one argument; "\," and a comma between double quotes are plain commas.
std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '"') quoted = !quoted;
    if (list.substr(i, 2) == "\\,") {
      items.back() += list[++i];
    } else if (list[i] == ',' && !quoted) {
      items.emplace_back();
    } else {
      items.back() += list[i];
    }
  }
  std::erase(items, "");
  return items;
}

class Translator {
 public:
  Translator(const Command& command, DatabaseEntry& entry, std::vector<std::string>& problems)
      : command_(command), entry_(entry), problems_(problems) {
    for (const std::string& word : command.arguments) {
      if (word.starts_with('-')) break;  // wrappers such as ccache come before the compiler
      if (files::stem(word.substr(word.rfind('\\') + 1)) == "nvcc") nvcc_ = true;
    }
  }

  void translate() {
    read(command_.arguments);
    read(forwarded_, true);  // together, as a flag and its value may be forwarded separately
    // An old target beside newer ones is only their fallback.
    const bool matters =
        entry_.arch.empty() ||
        leading_number(unsupported_.substr(unsupported_.find('_') + 1)) > newest_.first;
    if (unsupported_.empty() || !matters) return;
    const std::string note = fmt::format(
        "the compilation database names {}, which is not a supported target, so another is used",
        unsupported_);
    if (std::ranges::count(problems_, note) == 0) problems_.push_back(note);
  }

 private:
  void read(std::span<const std::string> words, bool forwarded = false) {
    for (size_t i = 0; i < words.size(); ++i) {
      std::string word = words[i];
      if (word.starts_with('/') && command_.quoting == Quoting::Windows) word[0] = '-';
      if (!forwarded) read_switch(word);
      for (const Flag& flag : kFlags) {
        if (!word.starts_with(flag.name)) continue;
        std::string_view value = std::string_view(word).substr(flag.name.size());
        if (value.empty()) {
          if (++i == words.size()) return;
          value = words[i];
        } else if (value.starts_with('=')) {
          value.remove_prefix(1);
        } else if (!flag.joins) {
          continue;
        }
        if (!forwarded || applies_when_forwarded(flag.meaning)) apply(flag.meaning, value);
        break;
      }
    }
  }

  static bool applies_when_forwarded(Meaning meaning) {
    return meaning <= Meaning::Undefine || meaning == Meaning::MaxRegisters;
  }

  void read_switch(std::string_view word) {
    if (word == "-dc" || word == "--device-c" || word == "-fgpu-rdc" || word == "-fcuda-rdc") {
      entry_.options.relocatable = true;
    } else if (word == "--use_fast_math" || word == "-use_fast_math" ||
               (word == "-ffast-math" && !nvcc_)) {
      entry_.options.fast_math = true;
    }
  }

  void apply(Meaning meaning, std::string_view value) {
    if (meaning == Meaning::Forwarded) {
      for (const std::string& item : split_list(value)) {
        const std::vector<std::string> words = split_command(item, command_.quoting);
        forwarded_.insert(forwarded_.end(), words.begin(), words.end());
      }
    } else if (nvcc_) {
      for (const std::string& item : split_list(value)) apply_one(meaning, item);
    } else {
      apply_one(meaning, value);
    }
  }

  void apply_one(Meaning meaning, std::string_view value) {
    CompileOptions& options = entry_.options;
    switch (meaning) {
      case Meaning::Include: return add_path(options.include_dirs, value);
      case Meaning::SystemInclude: return add_path(options.system_include_dirs, value);
      case Meaning::ForcedInclude: return add_path(options.forced_includes, value);
      case Meaning::Define:
        if (std::ranges::count(kWindowsMacros, macro_name(value)) == 0) add_define(options, value);
        return;
      case Meaning::Undefine: return add_undefine(options, value);
      case Meaning::Standard: return set_standard(value);
      case Meaning::Architecture: return add_architectures(value);
      case Meaning::MaxRegisters:
        options.max_registers = std::max(leading_number(value), 0);
        return;
      case Meaning::Relocatable: options.relocatable = value == "true"; return;
      case Meaning::Language: entry_.cuda = value == "cu" || value == "cuda"; return;
      case Meaning::OptionsFile: return read_options_file(command_.locate(value));
      case Meaning::Forwarded:
      case Meaning::Ignored: return;
    }
  }

  void add_path(std::vector<std::string>& paths, std::string_view written) {
    std::string path = command_.locate(written);
    if (std::ranges::count(paths, path) == 0) paths.push_back(std::move(path));
  }

  // Our headers need C++17, which accepts nearly all that was written for older dialects.
  void set_standard(std::string_view value) {
    const size_t pluses = value.find("++");
    if (pluses == std::string_view::npos) return;
    const std::string_view year = value.substr(pluses + 2);
    entry_.options.standard = year.starts_with('2') || year == "latest" ? "c++20" : "c++17";
  }

  // Of several targets the newest is taken: the older ones often get only fallback code.
  void add_architectures(std::string_view value) {
    for (const std::string_view word : files::split(value, "=,[]\"\\ ")) {
      if (!word.starts_with("sm_") && !word.starts_with("compute_")) continue;
      const Result<Target> gpu = find_gpu(word);
      if (!gpu) {
        unsupported_ = word;
        continue;
      }
      const std::pair rank(gpu->arch.sm, gpu->suffix == 'a' ? 2 : gpu->suffix == 'f' ? 1 : 0);
      if (rank <= newest_) continue;
      newest_ = rank;
      entry_.arch = arch_name(*gpu);
    }
  }

  void read_options_file(const std::string& path) {
    if (!options_files_.insert(files::resolve_links(path)).second) return;  // they may form a loop
    const Result<std::string> text = files::is_readable(path, command_.readable_roots)
                                         ? files::read(path, kOptionsFileBytes)
                                         : Error{path + " lies outside the root"};
    if (!text) {
      problems_.push_back(text.error().message + "; the flags in this options file are missing");
    } else if (text->find('\0') != std::string::npos) {
      problems_.push_back(
          fmt::format("the options file {} is not UTF-8 text; save it as such", path));
    } else {
      read(split_command(*text, command_.quoting));
    }
  }

  const Command& command_;
  DatabaseEntry& entry_;
  std::vector<std::string>& problems_;
  bool nvcc_ = false;
  std::pair<int, int> newest_;  // an architecture, and how specific its suffix is
  std::string unsupported_;
  std::vector<std::string> forwarded_;
  std::set<std::string> options_files_;
};

// Reads the backslashes at `text[at]` into `word`, and returns how many characters that took.
size_t read_escape(std::string_view text, size_t at, char quote, Quoting quoting,
                   std::string& word) {
  if (quoting == Quoting::Windows) {
    // They are plain unless a quote follows; then each pair is one, and an odd one escapes it.
    const size_t count = std::min(text.find_first_not_of('\\', at), text.size()) - at;
    const bool before_quote = text.substr(at + count, 1) == "\"";
    word.append(before_quote ? count / 2 : count, '\\');
    if (!before_quote || count % 2 == 0) return count;
    word += '"';
    return count + 1;
  }
  const std::string_view next = text.substr(at + 1, 1);
  const bool escapes = quote == 0 || (quote == '"' && next.find_first_of("\"\\$`") == 0);
  if (!escapes) {
    word += '\\';
    return 1;
  }
  if (next != "\n" && next != "\r") word += next;
  return 2;
}

}  // namespace

std::vector<std::string> split_command(std::string_view command, Quoting quoting) {
  std::vector<std::string> words;
  std::string word;
  char quote = 0;
  for (size_t at = 0; at < command.size();) {
    const char c = command[at];
    if (c == '\\') {
      at += read_escape(command, at, quote, quoting, word);
      continue;
    }
    ++at;
    if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || (c == '\'' && quoting == Quoting::Posix))) {
      quote = c;
    } else if (quote != 0 || (c != ' ' && c != '\t' && c != '\n' && c != '\r')) {
      word += c;
    } else if (!word.empty()) {
      words.push_back(std::exchange(word, {}));
    }
  }
  if (!word.empty()) words.push_back(std::move(word));
  return words;
}

void translate_flags(const Command& command, DatabaseEntry& entry,
                     std::vector<std::string>& problems) {
  Translator(command, entry, problems).translate();
}

void add_define(CompileOptions& options, std::string_view define) {
  const std::string_view name = macro_name(define);
  if (name.empty()) return;
  std::erase(options.undefines, name);
  std::erase_if(options.defines, [&](const std::string& old) { return macro_name(old) == name; });
  options.defines.emplace_back(define);
}

void add_undefine(CompileOptions& options, std::string_view name) {
  std::erase(options.undefines, name);
  std::erase_if(options.defines, [&](const std::string& old) { return macro_name(old) == name; });
  options.undefines.emplace_back(name);
}

}  // namespace warpsight
