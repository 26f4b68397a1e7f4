#include "analyzers/compile/include_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"

namespace warpsight {
namespace {

// A folder of data sets or build products must not hold up a search for one header.
constexpr size_t kIndexEntries = 200'000;

// Projects carry files of these names as shims for other platforms or as old vendored copies.
// Taking their folder for an include folder would hide the real header. CUDA's headers with
// plain names, such as `device_types.h`, are left out, since projects have their own of those
// names.
bool belongs_to_platform(std::string_view name) {
  static const std::vector<std::string_view> kNames = files::split(
      "assert.h complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h float.h getopt.h inttypes.h "
      "limits.h malloc.h math.h memory.h omp.h pthread.h signal.h stdarg.h stdbool.h stddef.h "
      "stdint.h stdio.h stdlib.h string.h strings.h time.h unistd.h windows.h "
      "builtin_types.h cooperative_groups.h cublas.h cublasLt.h cublas_v2.h cuComplex.h cuda.h "
      "cuda_bf16.h cuda_fp16.h cuda_fp8.h cuda_runtime.h cuda_runtime_api.h cufft.h curand.h "
      "curand_kernel.h device_functions.h device_launch_parameters.h driver_types.h "
      "cuda_awbarrier_primitives.h cuda_bf16.hpp cuda_device_runtime_api.h cuda_fp16.hpp "
      "cuda_fp4.h cuda_fp6.h cuda_gl_interop.h cuda_pipeline.h cuda_pipeline_primitives.h "
      "cuda_profiler_api.h cuda_texture_types.h cudaTypedefs.h "
      "math_constants.h mma.h vector_functions.h vector_types.h",
      " ");
  static const std::vector<std::string_view> kFolders =
      files::split("bits/ cooperative_groups/ crt/ cub/ nvtx3/ sys/ thrust/", " ");
  return kind_of(name) == FileKind::Other || std::ranges::count(kNames, name) > 0 ||
         std::ranges::any_of(kFolders, [&](auto folder) { return name.starts_with(folder); });
}

// Python's kernels lie within its strings.
Outline outline_of_file(const std::string& path, std::string text) {
  if (kind_of(path) != FileKind::Python) return outline_of(text);
  if (text.find("__global__") == std::string::npos) return {};
  std::ranges::replace_if(
      text, [](char c) { return std::string_view("'\"#/\\").find(c) != std::string_view::npos; },
      ' ');
  return outline_of(text);
}

}  // namespace

struct IncludeGraph::Walk {
  const std::string& file;
  const std::string& root;
  CompileOptions& options;
};

IncludeGraph::IncludeGraph(const std::map<std::string, std::string>& unsaved, int64_t source_bytes,
                           std::vector<std::string> readable_roots)
    : source_bytes_(source_bytes), readable_roots_(std::move(readable_roots)) {
  for (const auto& [path, text] : unsaved) {
    unsaved_[files::resolve_links(path)] = text;
    present_[path] = true;
  }
}

const Source& IncludeGraph::source(const std::string& path) {
  const Source*& known = sources_by_name_[path];
  if (known) return *known;
  const auto [entry, is_new] = sources_.try_emplace(files::resolve_links(path), Source{path, {}});
  if (is_new) {
    if (const auto unsaved = unsaved_.find(entry->first); unsaved != unsaved_.end()) {
      entry->second.outline = outline_of_file(path, unsaved->second);
    } else if (files::is_readable(path, readable_roots_)) {
      if (const auto text = files::read(path, source_bytes_))
        entry->second.outline = outline_of_file(path, *text);
    }
  }
  known = &entry->second;
  return *known;
}

Closure IncludeGraph::follow(const std::string& file, const std::string& root,
                             CompileOptions& options) {
  Walk walk{file, root, options};
  std::vector<std::pair<std::string, bool>> pending{{file, true}};
  for (const std::string& forced : options.forced_includes) pending.emplace_back(forced, true);

  Closure closure;
  for (size_t next = 0; next < pending.size(); ++next) {
    const auto [path, certain] = pending[next];
    const Source& includer = source(path);
    // A file is read again only when a certain way to it turns up after a conditional one.
    const auto [known, is_new] = closure.emplace(&includer, certain);
    if (!is_new && (known->second || !certain)) continue;
    known->second = certain;
    for (const IncludeLine& line : includer.outline.includes) {
      if (auto found = resolve(line, path, walk)) {
        pending.emplace_back(std::move(*found), certain && !line.conditional);
      }
    }
  }
  closure.erase(&source(file));
  return closure;
}

bool IncludeGraph::is_present(const std::string& path) {
  const auto [known, is_new] = present_.try_emplace(path);
  if (is_new) known->second = files::is_file(path) && files::is_readable(path, readable_roots_);
  return known->second;
}

std::optional<std::string> IncludeGraph::find_in(const std::vector<std::string>& folders,
                                                 const std::string& name) {
  for (const std::string& folder : folders) {
    const std::string path = name.starts_with('/') ? name : fmt::format("{}/{}", folder, name);
    if (is_present(path)) return files::absolute(path);
  }
  return std::nullopt;
}

std::optional<std::string> IncludeGraph::resolve(const IncludeLine& line,
                                                 const std::string& includer, Walk& walk) {
  if (line.quoted) {
    if (auto beside = find_in({files::parent(includer)}, line.name)) return beside;
  }
  if (auto found = find_in(walk.options.include_dirs, line.name)) return found;
  if (auto found = find_in(walk.options.system_include_dirs, line.name)) {
    return files::is_within(*found, walk.root) ? found : std::nullopt;
  }
  if (belongs_to_platform(line.name)) return std::nullopt;
  if (!line.quoted && files::is_file("/usr/include/" + line.name)) return std::nullopt;

  const std::string ending = files::absolute(line.name, "/");
  const auto nearness = [&](const std::string& folder) {
    const std::string path = folder + ending;
    const bool conventional = files::name(folder) == "include" || files::name(folder) == "inc";
    return std::tuple(files::shared_depth(path, includer), files::shared_depth(path, walk.file),
                      conventional, -std::ranges::count(folder, '/'));
  };
  // Generated headers lie in ignored folders, which are searched only for what is still missing.
  for (const bool honour_gitignore : {true, false}) {
    std::vector<std::string> folders;
    const auto [first, last] = index(walk.root, honour_gitignore).equal_range(files::name(ending));
    for (auto match = first; match != last; ++match) {
      const std::string& path = match->second;
      // A wrapper that includes its own name means the header that it wraps.
      if (!path.ends_with(ending) || path == includer) continue;
      std::string folder = path.substr(0, path.size() - ending.size());
      if (is_present(folder + '/' + line.name)) folders.push_back(std::move(folder));
    }
    if (folders.empty()) continue;
    walk.options.include_dirs.push_back(std::ranges::max(folders, {}, nearness));
    return walk.options.include_dirs.back() + ending;
  }
  return std::nullopt;
}

const IncludeGraph::FilesByName& IncludeGraph::index(const std::string& root,
                                                     bool honour_gitignore) {
  const auto [entry, is_new] = indexes_.try_emplace({root, honour_gitignore});
  if (is_new) {
    Scan scan = scan_folder(root, {.honour_gitignore = honour_gitignore,
                                   .max_entries = kIndexEntries,
                                   .readable_roots = readable_roots_});
    for (const std::string& path : scan.files) entry->second.emplace(files::name(path), path);
  }
  return entry->second;
}

}  // namespace warpsight
