#include "server/workspace/review/git.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "analyzers/compile/files.h"
#include "analyzers/compile/process.h"

namespace warpsight {
namespace {

constexpr auto kTimeLimit = std::chrono::minutes(5);
constexpr int64_t kMaxErrorBytes = 1 << 20;

// Runs in the scratch folder. With no protocol allowed, a partial clone cannot fetch what it lacks,
// which would start whatever its remotes name. A hook's GIT_DIR would hide the work tree's root.
constexpr const char* kScript =
    "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; export GIT_ALLOW_PROTOCOL= GIT_NO_LAZY_FETCH=1; "
    "exec git --no-pager -c core.fsmonitor=false \"$@\" <input 2>errors";

std::string chomped(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

// As git reads a path from a line.
std::string quoted_line(std::string_view path) {
  std::string out = "\"";
  for (const unsigned char c : path) {
    out += c < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c) : std::string(1, c);
  }
  return out + "\"\n";
}

}  // namespace

Result<std::string> GitRepository::run(const std::vector<std::string>& arguments,
                                       const std::string& input) const {
  const ScratchFolder scratch;
  if (scratch.path().empty() ||
      !(std::ofstream(scratch.path() + "/input") << input << std::flush)) {
    return Error{"cannot write a temporary file; is TMPDIR full or read-only?"};
  }
  std::vector<std::string> command{"/bin/sh", "-c", kScript, "sh", "-C", root_};
  command.insert(command.end(), arguments.begin(), arguments.end());
  Result<Finished> finished = run_program(command, scratch, kTimeLimit);
  if (!finished) return finished.error();
  if (finished->succeeded) return {boost::system::in_place_value, std::move(finished->output)};
  const Result<std::string> errors = files::read(scratch.path() + "/errors", kMaxErrorBytes);
  return Error{errors ? chomped(*errors) : errors.error().message};
}

Result<GitRepository> GitRepository::open(const std::string& path) {
  const GitRepository inside(files::is_folder(path) ? path : files::parent(path));
  const Result<std::string> root = inside.run({"rev-parse", "--show-toplevel"});
  if (!root) {
    return Error{fmt::format("cannot read a git repository at {}: {}", path, root.error().message)};
  }
  return GitRepository(chomped(*root));
}

Result<std::string> GitRepository::merge_base(const std::string& ref) const {
  const auto failure = [&](const std::string& cause, std::string_view advice) {
    const Result<std::string> shallow = run({"rev-parse", "--is-shallow-repository"});
    if (shallow && chomped(*shallow) == "true") {
      advice =
          "this is a shallow clone, so fetch its history: git fetch --unshallow, or fetch-depth: 0 "
          "on GitHub, or GIT_DEPTH: 0 on GitLab";
    }
    return Error{fmt::format("{}; {}", cause, advice)};
  };
  const auto commit_of = [&](const std::string& name) {
    return run({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  };
  const Result<std::string> commit = commit_of(ref);
  if (!commit || commit->starts_with('^')) {
    return failure(fmt::format("unknown ref '{}'", ref),
                   "name a branch, tag or commit that has been fetched, such as origin/main");
  }
  if (!commit_of("HEAD")) return Error{"the current branch has no commit yet"};
  const Result<std::string> base = run({"merge-base", chomped(*commit), "HEAD"});
  if (base) return {boost::system::in_place_value, chomped(*base)};
  const std::string& said = base.error().message;
  return failure(fmt::format("'{}' and HEAD have no merge base", ref),
                 said.empty() ? "their histories are unrelated" : std::string_view(said));
}

Result<std::map<std::string, TreeEntry>> GitRepository::tree(const std::string& commit) const {
  // Sizes are not asked for here, since a partial clone would need every blob for that.
  const Result<std::string> listing = run({"ls-tree", "-r", "-z", "--full-tree", commit});
  if (!listing) {
    return Error{
        fmt::format("cannot read commit {} of {}: {}", commit, root_, listing.error().message)};
  }
  std::map<std::string, TreeEntry> entries;
  for (const std::string_view line : files::split(*listing, std::string_view("\0", 1))) {
    const size_t tab = line.find('\t');
    const std::vector<std::string_view> fields = files::split(line.substr(0, tab), " ");
    if (fields.size() != 3 || fields[0] == "120000") continue;  // a symbolic link
    entries[files::absolute(line.substr(tab + 1), root_)] = {.object = std::string(fields[2]),
                                                             .is_submodule = fields[1] == "commit"};
  }
  return entries;
}

Result<std::vector<std::string>> GitRepository::hash(const std::vector<std::string>& paths) const {
  std::string input;
  for (const std::string& path : paths) input += quoted_line(path);
  const Result<std::string> output = run({"hash-object", "--no-filters", "--stdin-paths"}, input);
  if (!output) return output.error();
  const std::vector<std::string_view> lines = files::split(*output, "\n");
  if (lines.size() != paths.size()) return Error{"git hash-object gave an incomplete answer"};
  return std::vector<std::string>(lines.begin(), lines.end());
}

Result<std::vector<std::string>> GitRepository::read(
    const std::vector<std::string>& objects) const {
  const auto missing = [](const std::string& cause) {
    return Error{fmt::format(
        "cannot read the files of the merge base ({}); a partial clone lacks them, so clone "
        "without --filter",
        cause)};
  };
  std::string input;
  for (const std::string& object : objects) input += object + "\n";
  const Result<std::string> output = run({"cat-file", "--batch"}, input);
  if (!output) return missing(output.error().message);

  // Each is "OBJECT blob SIZE", a line feed, the bytes and a line feed.
  std::vector<std::string> texts;
  std::string_view rest = *output;
  for (const std::string& object : objects) {
    const std::string head = object + " blob ";
    if (!rest.starts_with(head)) return missing("git has no object " + object);
    size_t bytes = 0;
    std::from_chars(rest.data() + head.size(), rest.data() + rest.size(), bytes);
    rest.remove_prefix(rest.find('\n') + 1);
    texts.emplace_back(rest.substr(0, bytes));
    rest.remove_prefix(std::min(bytes + 1, rest.size()));
  }
  return texts;
}

}  // namespace warpsight
