// The few shapes that pictures are made of. `kind` is a list of CSS classes; y grows downwards.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsight {

struct SvgPoint {
  double x = 0;
  double y = 0;
};

class Svg {
 public:
  void box(std::string_view kind, SvgPoint corner, SvgPoint size, std::string_view tooltip = {});
  void line(std::string_view kind, const std::vector<SvgPoint>& points);
  void dot(std::string_view kind, SvgPoint centre);
  void label(std::string_view kind, SvgPoint baseline, std::string_view text);

  // `kind` is "roomy" or "narrow" for a picture that is shown only in a view of that width.
  std::string image(SvgPoint size, std::string_view caption, std::string_view kind = "") const;
  std::string figure(SvgPoint size, std::string_view caption) const;

 private:
  std::string shapes_;
};

std::string figure_of(const std::string& images, std::string_view caption);

}  // namespace warpsight
