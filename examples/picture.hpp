#pragma once

// Just enough SVG for the lessons' pictures.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace course {

/// Whatever a lesson writes goes into one folder.
inline std::string output_path(const std::string& name) {
  std::error_code reported_by_the_write;
  std::filesystem::create_directory("course-output", reported_by_the_write);
  return "course-output/" + name;
}

inline void save(const std::string& name, const std::string& content) {
  const std::string path = output_path(name);
  const bool written = (std::ofstream(path) << content << std::flush).good();
  std::printf(written ? "Wrote %s\n" : "Could not write %s\n", path.c_str());
}

struct Point {
  double x;
  double y;  ///< Downward.
};

class Picture {
 public:
  static constexpr double width = 720;

  Picture(const std::string& title, double height) {
    svg_ << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height
         << "' viewBox='0 0 " << width << ' ' << height
         << "' font-family='monospace' font-size='13'>\n"
         << "<rect width='100%' height='100%' fill='white'/>\n";
    text({16, 24}, title);
  }

  /// `anchor` is start, middle or end.
  void text(Point at, const std::string& words, const char* anchor = "start",
            const char* colour = "black") {
    svg_ << "<text x='" << at.x << "' y='" << at.y << "' text-anchor='" << anchor << "' fill='"
         << colour << "'>";
    for (const char c : words) svg_ << (c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c));
    svg_ << "</text>\n";
  }

  void line(const std::vector<Point>& points, const char* colour = "grey") {
    svg_ << "<polyline fill='none' stroke-width='1.5' stroke='" << colour << "' points='";
    for (const auto& [x, y] : points) svg_ << x << ',' << y << ' ';
    svg_ << "'/>\n";
  }

  void dot(Point at) {
    svg_ << "<circle cx='" << at.x << "' cy='" << at.y
         << "' r='1.6' fill='steelblue' opacity='0.5'/>\n";
  }

  /// A line of words, each shaded by its share, from 0 to 1. What does not fit is left out.
  void shaded_words(double y, const std::vector<std::string>& words,
                    const std::vector<double>& shares) {
    double x = 16;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const double room = 7.9 * static_cast<double>(words[i].size()) + 6;
      if (x + room > width) return;
      svg_ << "<rect x='" << x << "' y='" << y - 15 << "' width='" << room
           << "' height='21' fill='orange' opacity='" << shares[i] << "'/>\n";
      text({x + 3, y}, words[i]);
      x += room + 2;
    }
  }

  void save_as(const std::string& name) const { save(name, svg_.str() + "</svg>\n"); }

 private:
  std::ostringstream svg_;
};

/// A value for each step of training.
struct Curve {
  std::string name;
  std::vector<double> values;
};

/// Draws each curve in a panel of its own, side by side.
inline void plot(const std::string& file, const std::string& title,
                 const std::vector<Curve>& curves) {
  Picture picture(title, 290);
  const double panel = Picture::width / static_cast<double>(curves.size());
  double left = 64;
  for (const auto& [name, values] : curves) {
    const double right = left + panel - 88;
    const double most = std::ranges::max(values);
    std::vector<Point> points;
    for (const double value : values) {
      const double along =
          static_cast<double>(points.size()) / static_cast<double>(values.size() - 1);
      points.push_back({left + along * (right - left), 256 - 196 * value / most});
    }
    picture.line({{left, 60}, {left, 256}, {right, 256}});
    picture.line(points, "steelblue");
    picture.text({(left + right) / 2, 52}, name, "middle", "steelblue");
    picture.text({left - 6, 64}, std::to_string(most).substr(0, 4), "end");
    picture.text({left - 6, 260}, "0", "end");
    picture.text({right, 276}, "step " + std::to_string(values.size()), "end");
    left += panel;
  }
  picture.save_as(file);
}

}  // namespace course
