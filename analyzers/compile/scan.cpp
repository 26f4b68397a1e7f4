#include "analyzers/compile/scan.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <memory>
#include <set>

#include "analyzers/compile/files.h"

namespace warpsight {
namespace {

using SharedRules = std::shared_ptr<const IgnoreRules>;

SharedRules with_file(const SharedRules& rules, const std::string& folder, const char* name,
                      const ScanOptions& options) {
  const std::string path = folder + '/' + name;
  if (!files::is_readable(path, options.readable_roots)) return rules;
  const auto text = files::read(path, int64_t{1} << 20);
  if (!text) return rules;
  auto extended = std::make_shared<IgnoreRules>(*rules);
  extended->add(folder, *text);
  return extended;
}

// What the folders above `folder` say. Someone who names an ignored folder wants what is in it,
// so then they say nothing.
SharedRules inherited_rules(const std::string& folder, const ScanOptions& options) {
  auto none = std::make_shared<const IgnoreRules>();
  std::string at = files::project_root(folder);
  SharedRules rules = with_file(none, at, ".git/info/exclude", options);
  for (const std::string_view name :
       files::split(std::string_view(folder).substr(at.size()), "/")) {
    rules = with_file(rules, at, ".gitignore", options);
    at = files::absolute(name, at);
    if (rules->ignores(at, true)) return none;
  }
  return rules;
}

bool holds_no_sources(const std::string& folder) {
  const std::string_view name = files::name(folder);
  return name.starts_with('.') || name == "CMakeFiles" || name == "site-packages" ||
         name == "dist-packages" || name == "node_modules" || files::exists(folder + "/conda-meta");
}

class Walker {
 public:
  Walker(const std::string& top, const ScanOptions& options)
      : real_top_(files::resolve_links(top)), options_(options) {
    pending_.push_back({top, options.honour_gitignore ? inherited_rules(top, options)
                                                      : std::make_shared<const IgnoreRules>()});
  }

  // Breadth first, so that a limit cuts off the deepest; links last, so that real names win.
  Scan run() {
    while (!pending_.empty() || !links_.empty()) {
      std::deque<Entry>& queue = pending_.empty() ? links_ : pending_;
      const Entry entry = std::move(queue.front());
      queue.pop_front();
      visit(entry);
    }
    std::ranges::sort(scan_.files);
    return std::move(scan_);
  }

 private:
  struct Entry {
    std::string path;
    SharedRules rules;
  };

  void visit(const Entry& entry) {
    struct stat status = {};
    if (stat(entry.path.c_str(), &status) != 0) return;
    if (!seen_.emplace(status.st_dev, status.st_ino).second) return;
    if (S_ISREG(status.st_mode)) scan_.files.push_back(entry.path);
    if (!S_ISDIR(status.st_mode)) return;
    if (options_.max_entries != 0 && entries_ > options_.max_entries) return;

    const auto names = files::list(entry.path);
    if (!names) return scan_.problems.push_back(names.error().message);
    entries_ += names->size();
    const SharedRules rules = options_.honour_gitignore
                                  ? with_file(entry.rules, entry.path, ".gitignore", options_)
                                  : entry.rules;
    for (const std::string& name : *names) consider({files::absolute(name, entry.path), rules});
  }

  void consider(Entry entry) {
    struct stat status = {};
    if (lstat(entry.path.c_str(), &status) != 0) return;
    const bool is_link = S_ISLNK(status.st_mode);
    const bool is_folder = is_link ? files::is_folder(entry.path) : S_ISDIR(status.st_mode);
    if (is_folder ? holds_no_sources(entry.path) : kind_of(entry.path) == FileKind::Other) return;
    if (entry.rules->ignores(entry.path, is_folder)) return;
    if (options_.excludes.ignores(entry.path, is_folder)) return;
    if (is_link && files::is_within(real_top_, files::resolve_links(entry.path))) return;
    if (is_link && !files::is_readable(entry.path, options_.readable_roots)) return;
    (is_link ? links_ : pending_).push_back(std::move(entry));
  }

  const std::string real_top_;
  const ScanOptions& options_;
  std::deque<Entry> pending_;
  std::deque<Entry> links_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  size_t entries_ = 0;
  Scan scan_;
};

std::string type_of(std::string_view path) {
  std::string type(files::extension(path));
  for (char& c : type) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return type;
}

}  // namespace

std::optional<std::string_view> foreign_language(std::string_view path) {
  const std::string type = type_of(path);
  if (type == ".hip") return "HIP";
  if (type == ".ptx") return "PTX";
  return std::nullopt;
}

FileKind kind_of(std::string_view path) {
  const std::string type = type_of(path);
  if (type == ".py") return FileKind::Python;
  if (foreign_language(path)) return FileKind::Foreign;
  if (type == ".cu") return FileKind::Cuda;
  if (type == ".cuh") return FileKind::CudaHeader;
  if (type == ".cpp" || type == ".cc" || type == ".cxx") return FileKind::Cpp;
  if (type == ".h" || type == ".hpp" || type == ".hxx" || type == ".hh") return FileKind::Header;
  for (const char* fragment : {".c", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".txx", ".def"}) {
    if (type == fragment) return FileKind::Fragment;
  }
  return FileKind::Other;
}

Scan scan_folder(const std::string& folder, const ScanOptions& options) {
  return Walker(folder, options).run();
}

}  // namespace warpsight
