#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <iostream>

#include "messages.hpp"

namespace cli {
namespace {

struct Character {
  unsigned code;
  std::size_t bytes;
};

/// The character that starts `text`, if a terminal would act on it; otherwise 0 bytes.
Character leading_control(std::string_view text) {
  const auto byte = [&](std::size_t i) {
    return i < text.size() ? unsigned{static_cast<unsigned char>(text[i])} : 0U;
  };
  if (byte(0) < 0x20 || byte(0) == 0x7f) return {byte(0), 1};
  if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) < 0xa0) return {byte(1), 2};
  if (byte(0) == 0xe2 && text.size() >= 3) {
    const unsigned code = 0x2000 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f);
    if ((code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069)) return {code, 3};
  }
  return {0, 0};
}

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds);
  return whole < 60 ? join(whole, " s") : join(whole / 60, " min ", whole % 60, " s");
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const Character control = leading_control(text);
    if (control.bytes == 0) {
      safe += text.front();
    } else if (control.code == '\n' || control.code == '\r' || control.code == '\t') {
      safe += ' ';
    } else {
      safe += join("\\u", std::hex, std::setw(4), std::setfill('0'), control.code);
    }
    text.remove_prefix(std::max<std::size_t>(control.bytes, 1));
  }
  return safe;
}

Terminal::Terminal(bool quiet) : quiet_(quiet), draws_(!quiet && isatty(STDERR_FILENO) != 0) {}

Terminal::~Terminal() { erase_bar(); }

void Terminal::progress(const topiccomment::Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.stage != stage_) {
    stage_ = progress.stage;
    stage_start_ = last_report_;  // its first piece of work is already done
  }
  last_report_ = now;

  std::string line = join(stage_, ' ', progress.done);
  if (progress.total > 0 && progress.done > 0) {
    constexpr std::size_t width = 30;
    const double share =
        std::min(1.0, static_cast<double>(progress.done) / static_cast<double>(progress.total));
    const double elapsed = std::chrono::duration<double>(now - stage_start_).count();
    const auto filled = static_cast<std::size_t>(share * width);
    time_left_ = duration_text(elapsed * (1 - share) / share) + " left";
    line = join(stage_, " [", std::string(filled, '#'), std::string(width - filled, '.'), "] ",
                static_cast<int>(100 * share), "%, ", time_left_);
  }
  if (!draws_ || (bar_shown_ && now - last_drawn_ < std::chrono::milliseconds(100))) return;
  std::cerr << "\r" + line + "\x1b[K";
  bar_shown_ = true;
  last_drawn_ = now;
}

void Terminal::note(const std::string& line) {
  if (quiet_) return;
  erase_bar();
  std::cerr << printable(line) + '\n';
}

void Terminal::warning(const std::string& line) {
  erase_bar();
  std::cerr << "warning: " + printable(line) + '\n';
}

topiccomment::Callbacks Terminal::callbacks() {
  const auto on_progress = [this](const topiccomment::Progress& now) {
    progress(now);
    return true;
  };
  const auto on_epoch = [this](const topiccomment::EpochReport& report) {
    const auto fixed = [](double value) { return join(std::fixed, std::setprecision(2), value); };
    const std::string kl =
        report.kl == 0 ? "" : "  KL " + fixed(report.kl) + "  KL weight " + fixed(report.kl_weight);
    const std::string validation =
        report.validation_loss ? "  validation " + fixed(*report.validation_loss) : "";
    note(join("epoch ", report.epoch, '/', report.epochs, "  loss ", fixed(report.loss), kl,
              validation, "  ", time_left_));
  };
  const auto on_warning = [this](const topiccomment::Diagnostic& line) {
    warning(with_flags(line));
  };
  return {on_progress, on_epoch, on_warning};
}

void Terminal::erase_bar() {
  if (bar_shown_) std::cerr << "\r\x1b[K";
  bar_shown_ = false;
}

}  // namespace cli
