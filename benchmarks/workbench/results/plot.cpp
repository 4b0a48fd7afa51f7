// The roofline plot: operations a second against operations a byte, both on log scales.

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <map>
#include <tuple>

#include "../../../cli/terminal.hpp"
#include "device.hpp"
#include "results/result.hpp"

namespace bench {
namespace {

constexpr double plot_left = 80, plot_right = 700, plot_top = 50, plot_bottom = 490;
constexpr double legend_left = 730, line_height = 18;
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#7a5195", "#333333"};

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char c : cli::printable(valid_text(text)))
    safe += c == '<' || c == '>' || c == '&' ? join("&#", int{c}, ';') : std::string(1, c);
  return safe;
}

/// Whole powers of ten around the values that it has been shown.
struct Axis {
  double start, end;  ///< In pixels.
  int low = 99, high = -99;

  void include(double value) {
    low = std::min(low, static_cast<int>(std::floor(std::log10(value) - 0.1)));
    high = std::max(high, static_cast<int>(std::ceil(std::log10(value) + 0.1)));
  }
  double operator()(double value) const {
    return start + (end - start) * (std::log10(value) - low) / (high - low);
  }
};

class Roofline {
 public:
  explicit Roofline(const Results& timed) : timed_(timed) {
    for (const Result& result : timed_) {
      const Measurement& m = *result.measured;
      x_.include(m.operations / m.bytes);
      x_.include(m.peak_operations / m.memory_bytes_a_second);
      y_.include(m.operations / m.seconds);
      y_.include(m.peak_operations);
    }
  }

  std::string draw() {
    draw_axes();
    draw_roofs();
    for (std::size_t i = 0; i < timed_.size(); ++i) draw_result(i);
    return join(
        R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12" )",
        "viewBox=\"0 0 1160 ", std::max(legend_y_, plot_bottom + 50) + 30, "\">\n",
        "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n", svg_, "</svg>\n");
  }

 private:
  void line(double x1, double y1, double x2, double y2, const char* colour, const char* more = "") {
    svg_ += join("<path d=\"M", x1, ' ', y1, 'L', x2, ' ', y2, "\" stroke=\"", colour, "\" ", more,
                 "/>\n");
  }
  void text(double x, double y, const std::string& words, const std::string& more = "") {
    svg_ += join("<text x=\"", x, "\" y=\"", y, "\" ", more, '>', escaped(words), "</text>\n");
  }
  /// It moves right until it is clear of the others.
  void label(double x, double y, const std::string& words) {
    const auto is_near = [&](auto other) {
      return std::abs(other.first - x) < 17 && std::abs(other.second - y) < 11;
    };
    while (std::ranges::any_of(labels_, is_near)) x += 18;
    labels_.emplace_back(x, y);
    text(x, y, words);
  }
  /// Ours are discs, variants are diamonds, and peers are rings.
  void mark(double x, double y, const std::string& role, const char* colour) {
    svg_ += role == "variant" ? join("<path d=\"M", x - 7, ' ', y, "l7 -7 7 7 -7 7z\"")
                              : join("<circle r=\"5\" cx=\"", x, "\" cy=\"", y, '"');
    svg_ += join(" stroke=\"", colour, "\" stroke-width=\"2\" fill=\"",
                 role == "peer" ? "white" : colour, "\"/>\n");
  }

  void draw_axes() {
    const char* middle = R"(text-anchor="middle")";
    for (int power = x_.low; power <= x_.high; ++power) {
      const double value = std::pow(10.0, power);
      line(x_(value), plot_top, x_(value), plot_bottom, "#ddd");
      text(x_(value), plot_bottom + 18, join(value), middle);
    }
    for (int power = y_.low; power <= y_.high; ++power) {
      const double value = std::pow(10.0, power);
      line(plot_left, y_(value), plot_right, y_(value), "#ddd");
      text(plot_left - 8, y_(value) + 4, with_prefix(value, ""), R"(text-anchor="end")");
    }
    text(plot_left, 28, "Operations a second, on " + timed_[0].hardware, R"(font-size="16")");
    text((plot_left + plot_right) / 2, plot_bottom + 40, "operations a byte", middle);
    text(plot_left, plot_bottom + 65,
         "A bar marks each result's own roof, for its instructions and the caches that its data "
         "fits in.",
         R"(fill="#555")");
  }

  /// For each device, main memory's slope up to the highest peak of each arithmetic.
  void draw_roofs() {
    std::map<std::string, double> memory;
    std::map<std::pair<std::string, std::string>, double> peaks;
    for (const Result& result : timed_) {
      const Measurement& m = *result.measured;
      memory[result.device] = std::max(memory[result.device], m.memory_bytes_a_second);
      double& peak = peaks[{result.device, m.arithmetic}];
      peak = std::max(peak, m.peak_operations);
    }
    const char* thick = R"(stroke-width="2")";
    for (const auto& [kind, peak] : peaks) {
      const double rate = memory[kind.first];
      const double ridge = peak / rate;
      const double first = std::max(std::pow(10.0, x_.low), std::pow(10.0, y_.low) / rate);
      line(x_(first), y_(first * rate), x_(ridge), y_(peak), "#222", thick);
      line(x_(ridge), y_(peak), plot_right, y_(peak), "#222", thick);
      text(plot_right - 4, y_(peak) - 6,
           join(kind.first, ", ", kind.second, ": ", with_prefix(peak, "")),
           R"(text-anchor="end")");
    }
    for (const auto& [device, rate] : memory) {
      text(legend_left, legend_y_ += line_height,
           join("The slope is main memory on ", device, ": ", with_prefix(rate, "B/s")));
    }
  }

  void draw_result(std::size_t i) {
    const Result& result = timed_[i];
    const Measurement& m = *result.measured;
    const auto problem = [](const Result& r) { return std::tie(r.kernel, r.shape, r.device); };
    if (i == 0 || problem(result) != problem(timed_[i - 1])) {
      text(legend_left, legend_y_ += 1.7 * line_height, join(result.kernel, " on ", result.device),
           R"(font-weight="bold")");
      for (std::size_t at = 0; at < result.shape.size();) {
        const std::size_t end = std::min(result.shape.find(" --", at + 40), result.shape.size());
        text(legend_left, legend_y_ += line_height, result.shape.substr(at, end - at),
             R"(fill="#555")");
        at = end;
      }
    }
    const char* colour = colours[i % colours.size()];
    const double x = x_(m.operations / m.bytes);
    const double y = y_(m.operations / m.seconds);
    const double roof = y_(m.operations / m.floor_seconds);
    line(x, y, x, roof, colour, R"(stroke-dasharray="2 3")");
    line(x - 8, roof, x + 8, roof, colour, R"(stroke-width="2")");
    mark(x, y, result.role, colour);
    label(x + 11, y + 4, join(i + 1));
    legend_y_ += line_height;
    mark(legend_left + 7, legend_y_ - 4, result.role, colour);
    text(legend_left + 20, legend_y_,
         join(i + 1, ". ", result.rung, ": ", with_prefix(m.seconds, "s"), ", ",
              std::setprecision(3), std::round(1000 * m.share()) / 10, "% of its roof"));
  }

  const Results& timed_;
  Axis x_{plot_left, plot_right}, y_{plot_bottom, plot_top};
  double legend_y_ = plot_top - 8;
  std::vector<std::pair<double, double>> labels_;
  std::string svg_;
};

}  // namespace

std::string as_svg(const Results& results) {
  Results timed = results;
  std::erase_if(timed, [](const Result& result) { return !result.measured; });
  require<tc::InputError>(!timed.empty(), "nothing was timed, so there is nothing to plot");
  return Roofline(timed).draw();
}

}  // namespace bench
