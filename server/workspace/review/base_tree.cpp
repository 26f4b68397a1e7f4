#include "server/workspace/review/base_tree.h"

#include <algorithm>
#include <optional>
#include <set>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"

namespace warpsight {
namespace {

// Works on paths whose links are resolved, as git's are.
struct BaseReader {
  std::set<std::string> used;
  std::set<std::string> added;  // the sources that no tree has had so far
  BaseTree base;

  bool uses_anything_in(const std::string& folder) const {
    const auto first = used.lower_bound(folder + "/");
    return first != used.end() && files::is_within(*first, folder);
  }

  std::optional<Error> read(const GitRepository& repository, const std::string& commit) {
    const Result<std::map<std::string, TreeEntry>> tree = repository.tree(commit);
    if (!tree) return tree.error();
    std::vector<std::string> present;
    std::vector<std::string> changed;
    for (const auto& [path, entry] : *tree) {
      added.erase(path);
      if (entry.is_submodule) {
        if (std::optional<Error> error = read_submodule(path, entry.object)) return error;
      } else if (kind_of(path) != FileKind::Other || used.contains(path)) {
        (files::is_file(path) ? present : changed).push_back(path);
      }
    }
    base.deleted.insert(base.deleted.end(), changed.begin(), changed.end());

    const Result<std::vector<std::string>> hashes = repository.hash(present);
    if (!hashes) return hashes.error();
    for (size_t i = 0; i < present.size(); ++i) {
      if ((*hashes)[i] != tree->at(present[i]).object) changed.push_back(present[i]);
    }
    std::vector<std::string> objects;
    objects.reserve(changed.size());
    for (const std::string& path : changed) objects.push_back(tree->at(path).object);
    Result<std::vector<std::string>> texts = repository.read(objects);
    if (!texts) return texts.error();
    for (size_t i = 0; i < changed.size(); ++i) base.texts[changed[i]] = std::move((*texts)[i]);
    return std::nullopt;
  }

  std::optional<Error> read_submodule(const std::string& folder, const std::string& commit) {
    if (!uses_anything_in(folder) || !files::exists(folder + "/.git")) return std::nullopt;
    const Result<GitRepository> submodule = GitRepository::open(folder);
    if (!submodule) return submodule.error();
    // git goes on upwards from a folder whose .git is broken.
    return submodule->root() == folder ? read(*submodule, commit) : std::nullopt;
  }
};

}  // namespace

Result<BaseTree> read_base_tree(const GitRepository& repository, const std::string& commit,
                                const std::vector<std::string>& used,
                                const std::vector<std::string>& sources) {
  BaseReader reader;
  for (const std::string& path : used) reader.used.insert(files::resolve_links(path));
  for (const std::string& path : sources) reader.added.insert(files::resolve_links(path));
  if (std::optional<Error> error = reader.read(repository, commit)) return *error;
  UnsavedFiles& texts = reader.base.texts;
  for (const std::string& path : reader.added) {
    if (files::is_within(path, repository.root())) texts[path] = "";
  }
  for (const std::string& path : used) {
    const auto text = texts.find(files::resolve_links(path));
    if (text != texts.end()) texts.emplace(path, text->second);
  }
  return std::move(reader.base);
}

}  // namespace warpsight
