#include <algorithm>
#include <cmath>
#include <tuple>

#include "device.hpp"
#include "results/result.hpp"

namespace bench {

std::vector<Change> compare_runs(const Results& before, const Results& after) {
  const auto key = [](const Result& r) { return std::tie(r.kernel, r.shape, r.device, r.rung); };
  // Of several lines for one thing, the last counts.
  const auto last_in = [&](const Results& run, const Result& like) -> const Result* {
    const auto found = std::ranges::find(run.rbegin(), run.rend(), key(like), key);
    return found == run.rend() ? nullptr : &*found;
  };
  std::vector<Change> changes;
  const auto add = [&](const Result& like, const Result* first, const Result* second) {
    Change& change = changes.emplace_back(Change{like.kernel, like.shape, like.device, like.rung});
    if (first != nullptr && first->measured) change.before = first->measured->seconds;
    if (second != nullptr && second->measured) change.after = second->measured->seconds;
    if (first == nullptr || second == nullptr) {
      change.note = first == nullptr ? "only in the second run" : "only in the first run";
    } else if (!first->measured || !second->measured) {
      change.note = join(first->status, ", then ", second->status);
    } else {
      const double spread = (first->measured->spread + second->measured->spread) / 2;
      change.within_spread = std::abs(std::log(change.before / change.after)) <= std::log1p(spread);
      if (first->threads != second->threads)
        change.note = join(first->threads, ", then ", second->threads, " threads");
      if (first->hardware != second->hardware)
        change.note = join(first->hardware, ", then ", second->hardware);
    }
  };
  for (const Result& first : before) {
    if (last_in(before, first) == &first) add(first, &first, last_in(after, first));
  }
  for (const Result& second : after) {
    if (last_in(after, second) == &second && last_in(before, second) == nullptr)
      add(second, nullptr, &second);
  }
  require<tc::InputError>(
      std::ranges::any_of(changes, [](const Change& c) { return c.before > 0 && c.after > 0; }),
      "the two runs have no timing of the same kernel, shape, device and rung");
  return changes;
}

}  // namespace bench
