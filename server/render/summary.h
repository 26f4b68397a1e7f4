// A review as a document for people.
#pragma once

#include <string>

#include "server/workspace/review/review.h"

namespace warpsight {

// For a pull request: short enough for a comment, however large the project.
std::string render_markdown_summary(const Review& review);

// One page that loads nothing and runs nothing.
std::string render_html_report(const Review& review);

}  // namespace warpsight
