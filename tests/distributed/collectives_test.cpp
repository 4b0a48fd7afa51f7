#include "support/test.hpp"
#include "support/thread_team.hpp"
#include "topiccomment/distributed/gather_results.hpp"

TEST_CASE("an error of one rank reaches the others with the options that it names", "[teams]") {
  const auto said = support::on_ranks(3, [](const tc::Team& team) -> std::string {
    try {
      tc::detail::together(team, [&] {
        tc::detail::require<tc::DeviceError>(team.rank() != 1, "use ", tc::Option{"a", "b", "c"},
                                             '!');
      });
    } catch (const tc::DeviceError& error) {
      return error.diagnostic().with_names(
          [](const tc::Option& option) { return option.name + option.value + option.key; });
    }
    return "nothing";
  });
  CHECK(said == std::vector<std::string>(3, "use abc!"));
}

TEST_CASE("ranks gather values in their order, and all get the strings of rank 0", "[teams]") {
  using Strings = std::vector<std::string>;
  const auto heard = support::on_ranks(3, [](const tc::Team& team) {
    const std::vector<std::size_t> mine(team.rank(), team.rank());
    const auto all = tc::all_gather<std::size_t>(team, mine);
    return std::pair(all, tc::broadcast(team, Strings{"", std::to_string(team.rank())}));
  });
  for (const auto& [values, strings] : heard) {
    CHECK(values == std::vector<std::size_t>{1, 2, 2});
    CHECK(strings == Strings{"", "0"});
  }
}
