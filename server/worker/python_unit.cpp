#include "server/worker/python_unit.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "analyzers/compile/files.h"
#include "analyzers/compile/flags.h"
#include "analyzers/model/source_text.h"
#include "analyzers/python/programs.h"
#include "server/worker/bytes.h"
#include "server/worker/wire.h"

namespace warpsight {
namespace {

using python::Program;

// The ways in which a string may need its characters written: for the quotes, then for a format.
using Escapes = std::vector<std::pair<std::string, std::string>>;
const Escapes kForQuotes[] = {{}, {{"\\", "\\\\"}, {"\n", "\\n"}, {"\"", "\\\""}}};
const Escapes kForFormats[] = {{}, {{"{", "{{"}, {"}", "}}"}}, {{"%", "%%"}}};

std::string without_returns(std::string text) {
  std::erase(text, '\r');
  return text;
}

template <class T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
}

class Relocation {
 public:
  Relocation(const std::string& file, const SourceText& python,
             const std::vector<Program>& programs, size_t index)
      : file_(file),
        python_(python),
        programs_(programs),
        index_(index),
        traced_(programs[index].source),
        cuda_(traced_.text) {}

  void apply(FileReport& report) const {
    for (KernelReport& kernel : report.kernels) {
      for (Finding& finding : kernel.findings) relocate_apart(finding);
      for (LaunchReport& launch : kernel.launches) {
        for (MixEntry& entry : launch.mix) relocate_line(entry.file, entry.line);
        for (auto* predicted : {&launch.predicted, &launch.predicted_as_profiled}) {
          if (!*predicted) continue;
          for (LineTime& time : (*predicted)->lines) relocate_line(time.file, time.line);
        }
      }
    }
    for (Finding& finding : report.host_findings) relocate_apart(finding);
    for_each_part<Gap>(report, [&](Gap& gap) { renumber(gap.range, gap.message); });
    for_each_part<SourceRange>(report, [&](SourceRange& range) { relocate(range); });
    for_each_part<TextEdit>(report, [&](TextEdit& edit) { edit.range.file = file_; });
    for (std::string& bytes : report.runnables) {
      Runnable runnable = decode_runnable(bytes);
      relocate(runnable.range);
      for (Site& site : runnable.program.sites) relocate(site.range);
      bytes = encode_runnable(runnable);
    }
    add_gaps(report);
  }

 private:
  void add_gaps(FileReport& report) const {
    std::vector<Gap> gaps;
    for (const auto& [kind, span, message] : programs_[index_].unfollowed)
      gaps.push_back(make_gap(kind, python_.range_of(file_, span.begin, span.end), message));
    for (KernelReport& kernel : report.kernels) {
      kernel.gaps.insert(kernel.gaps.end(), gaps.begin(), gaps.end());
      derive_from_gaps(kernel);
    }
    if (report.kernels.empty()) move_to_end(gaps, report.gaps);
  }

  void relocate(SourceRange& range) const {
    if (range.file != file_ || range.line == 0) return;
    const python::Span span = traced_.span_of(cuda_.offset(range.line, range.column),
                                              cuda_.offset(range.end_line, range.end_column));
    range = python_.range_of(file_, span.begin, span.end);
  }

  void relocate_line(const std::string& file, int& line) const {
    const size_t indent = cuda_.line(line).find_first_not_of(" \t");
    const int column = indent == std::string_view::npos ? 1 : static_cast<int>(indent) + 1;
    SourceRange start{file, line, column, line, column};
    relocate(start);
    line = start.line;
  }

  // Messages name other lines of the file that they are about.
  void renumber(const SourceRange& about, std::string& message) const {
    renumber_after("line ", about.file, message);
    renumber_after(std::string(files::name(file_)) + ':', file_, message);
  }

  void renumber_after(const std::string& word, const std::string& file,
                      std::string& message) const {
    for (size_t at = 0; (at = message.find(word, at)) != std::string::npos;) {
      at += word.size();
      int line = 0;
      const char* end = std::from_chars(&message[at], message.data() + message.size(), line).ptr;
      if (line <= 0) continue;
      relocate_line(file, line);
      message.replace(at, end - &message[at], std::to_string(line));
    }
  }

  // Its edits get their places in the Python at once, and have no file until the rest is moved.
  void relocate_apart(Finding& finding) const {
    renumber(finding.range, finding.message);
    renumber(finding.range, finding.remedy);
    for (RelatedLocation& related : finding.related) renumber(related.range, related.message);
    std::erase_if(finding.fixes, [&](Fix& fix) {
      renumber(finding.range, fix.title);
      return !rewrite(fix);
    });
  }

  // Nothing if it would replace a value that Python puts there.
  std::optional<TextEdit> in_python(const TextEdit& edit, const Escapes& quotes,
                                    const Escapes& format) const {
    const size_t from = cuda_.offset(edit.range.line, edit.range.column);
    const size_t to = cuda_.offset(edit.range.end_line, edit.range.end_column);
    if (edit.range.file != file_ ||
        !std::ranges::all_of(std::span(traced_.origins).subspan(from, to - from),
                             &python::Origin::is_literal))
      return std::nullopt;
    const python::Span span = traced_.span_of(from, to);
    TextEdit moved{python_.range_of("", span.begin, span.end), edit.text};
    for (const Escapes* escapes : {&quotes, &format}) {
      for (const auto& [plain, escaped] : *escapes) boost::replace_all(moved.text, plain, escaped);
    }
    return moved;
  }

  bool rewrite(Fix& fix) const {
    const std::string wanted = without_returns(edited_text(cuda_, fix.edits));
    for (const Escapes& quotes : kForQuotes) {
      for (const Escapes& format : kForFormats) {
        std::vector<TextEdit> edits;
        for (const TextEdit& edit : fix.edits) {
          const std::optional<TextEdit> moved = in_python(edit, quotes, format);
          if (!moved) return false;
          edits.push_back(*moved);
        }
        std::vector<Program> now = python::find_programs(edited_text(python_, edits));
        if (now.size() != programs_.size() || without_returns(now[index_].source.text) != wanted)
          continue;
        // Other programs may be built from the same string, and the fix was not verified on those.
        for (size_t i = 0; i < now.size(); ++i)
          fix.safe &= i == index_ || now[i].source.text == programs_[i].source.text;
        fix.edits = std::move(edits);
        return true;
      }
    }
    return false;
  }

  const std::string& file_;
  const SourceText& python_;
  const std::vector<Program>& programs_;
  size_t index_;
  const python::TracedText& traced_;
  SourceText cuda_;
};

Job job_for(const Program& program, Job job) {
  job.unsaved[job.file] = program.source.text;
  Command command{
      .arguments = {"nvcc"},
      .locate =
          [&](std::string_view path) { return files::absolute(path, files::parent(job.file)); },
      .readable_roots = job.readable_roots};
  for (const std::string& flag : program.flags) {
    std::ranges::move(split_command(flag, Quoting::Posix), std::back_inserter(command.arguments));
  }
  DatabaseEntry entry;
  std::vector<std::string> ignored;
  translate_flags(command, entry, ignored);
  const CompileOptions& own = entry.options;
  CompileOptions& options = job.options;
  options.defines.insert(options.defines.begin(), own.defines.begin(), own.defines.end());
  options.include_dirs.insert(options.include_dirs.end(), own.include_dirs.begin(),
                              own.include_dirs.end());
  if (options.standard.empty()) options.standard = own.standard;
  options.fast_math |= own.fast_math;
  return job;
}

}  // namespace

FileReport analyze_python(const Job& job, const std::string& text,
                          const std::function<FileReport(const Job&)>& analyze) {
  const std::vector<Program> programs = python::find_programs(text);
  const SourceText source(text);
  FileReport whole{.file = job.file};
  for (size_t i = 0; i < programs.size(); ++i) {
    FileReport part = analyze(job_for(programs[i], job));
    Relocation(job.file, source, programs, i).apply(part);
    move_to_end(part.errors, whole.errors);
    move_to_end(part.missing_includes, whole.missing_includes);
    move_to_end(part.dependencies, whole.dependencies);
    move_to_end(part.kernels, whole.kernels);
    move_to_end(part.device_functions, whole.device_functions);
    move_to_end(part.memory_operations, whole.memory_operations);
    move_to_end(part.host_findings, whole.host_findings);
    move_to_end(part.usage_errors, whole.usage_errors);
    move_to_end(part.excused_errors, whole.excused_errors);
    move_to_end(part.resolved_names, whole.resolved_names);
    move_to_end(part.gaps, whole.gaps);
    move_to_end(part.runnables, whole.runnables);
    whole.used_toolkit |= part.used_toolkit;
    if (part.needed_arch.empty()) continue;
    whole.needed_arch = part.needed_arch;
    whole.needed_for = part.needed_for;
  }
  return whole;
}

}  // namespace warpsight
