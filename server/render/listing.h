// Source as HTML, with findings and the costs of accesses at their lines.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/render/kernel_html.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

class Listings {
 public:
  // These choose what is shown: a short file whole, and of a long one what surrounds them. What is
  // added must outlive this.
  void add(const Finding& finding);
  void add(const KernelReport& kernel, const std::string& address);  // of its details

  // "#..." if that line is shown, else empty. Call it only once all is added.
  std::string link_to(const SourceRange& range) const;

  std::string render(Sources& sources, const HtmlStyle& style) const;

 private:
  struct File {
    size_t number = 0;
    std::set<int> lines;
    std::map<int, std::string> kernels;  // the address for each line that names one
    std::map<int, std::vector<const Finding*>> findings;  // by line
    std::map<int, const AccessReport*> accesses;          // each line's most wasteful
  };

  File& show(const SourceRange& range, int margin);
  static std::string render_line(const File& file, const SourceText& source, int line,
                                 const HtmlStyle& style);

  std::map<std::string, File> files_;
};

}  // namespace warpsight
