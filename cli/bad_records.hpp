#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "messages.hpp"
#include "terminal.hpp"

namespace cli {

/// Counts what --skip-bad passes over, and keeps the first message of each kind.
class BadRecords {
 public:
  void add(const std::string& message) {
    ++count_;
    const std::string wording = wording_of(message);
    const auto known = std::ranges::find(kinds_, wording, &Kind::wording);
    if (known != kinds_.end()) {
      ++known->count;
    } else if (kinds_.size() < most_kinds) {
      kinds_.push_back({wording, message, 1});
    }
  }

  std::size_t count() const { return count_; }

  /// Throws InputError if there is no good one among the `records`.
  void sum_up(Terminal& terminal, std::size_t records) const {
    if (count_ == 0) return;
    for (const auto& [wording, first, count] : kinds_)
      terminal.warning(count == 1 ? "skipped " + first : join("skipped ", count, " like ", first));
    require<topiccomment::InputError>(count_ < records, "all ", records, " records are bad");
    terminal.warning(join("skipped ", count_, " bad records of ", records));
  }

 private:
  static constexpr std::size_t most_kinds = 20;

  struct Kind {
    std::string wording;
    std::string first;
    std::size_t count;
  };

  /// How the cause starts, less what differs from record to record: numbers and quoted values.
  static std::string wording_of(std::string_view message) {
    std::string cause(message.substr(std::min(message.find(": "), message.size())));
    if (const std::size_t value = cause.find(" '"); value != std::string::npos)
      cause.erase(value, cause.rfind('\'') - value);
    std::erase_if(cause, [](char c) { return c >= '0' && c <= '9'; });
    return cause.substr(0, 40);
  }

  std::vector<Kind> kinds_;
  std::size_t count_ = 0;
};

}  // namespace cli
