#include "requests.hpp"

#include <cstddef>
#include <utility>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "topiccomment/options/set_from_json.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;

std::vector<tc::Setting> request_settings(Arguments& call) {
  if (call.command == Command::comment) return tc::settings_of(call.suggest);
  return call.command == Command::rank ? tc::settings_of(call.rank) : tc::settings_of(call.reply);
}

std::size_t vector_length(const tc::Record& record) {
  return (record.article ? record.article->vector : record.comments.front().vector).size();
}

}  // namespace

Arguments with_options(Arguments call, const std::string& options) {
  constexpr std::size_t k_by_article = 3;
  tc::SuggestOptions& suggest = call.suggest;
  if (!options.empty()) {
    call.given.erase("beam-width");  // a request with no beam is not to blame for the flag
    std::vector<std::string>& blocked = suggest.filter.blocked;
    const std::vector<std::string> always = std::exchange(blocked, {});
    for (const std::string& flag : tc::set_from_json(request_settings(call), options))
      call.given.insert(flag);
    blocked.insert(blocked.begin(), always.begin(), always.end());
  }
  if (suggest.by_article && !call.given.contains("k")) suggest.count = k_by_article;
  require(suggest.count > 0, "-k must be at least 1");
  tc::check(suggest);
  tc::check(call.reply);
  return call;
}

void answer_requests(
    const Arguments& arguments, Terminal& terminal,
    const std::function<void(const Arguments&)>& check,
    const std::function<void(std::span<const tc::Record>, const Arguments&)>& answer) {
  Arguments call = with_options(arguments, "");
  check(call);
  std::string options;  // those of `call`
  std::vector<tc::Record> records;
  const auto flush = [&] {
    if (!records.empty()) answer(std::exchange(records, {}), call);
  };
  std::size_t refused = 0;
  const auto switch_to = [&](const tc::Record& record) {
    flush();
    try {
      Arguments asked = with_options(arguments, record.options);
      check(asked);
      call = std::move(asked);
      options = record.options;
      return true;
    } catch (const tc::ArgumentError& error) {
      Output(arguments.format).wrong_request(record, with_flags(error.diagnostic()));
      ++refused;
      return false;
    }
  };
  // A record that may yet be refused goes alone, so that the error names its line and costs no
  // other its answer: each one to rank, and one whose length of vector has not been answered yet.
  std::size_t good_length = 0;
  const auto take = [&](tc::Record record) {
    if (record.options != options && !switch_to(record)) return;
    const std::size_t length = vector_length(record);
    const bool goes_alone = call.command == Command::rank || (length != 0 && length != good_length);
    if (goes_alone) flush();
    records.push_back(std::move(record));
    if (goes_alone || records.size() == arguments.batch) flush();
    if (goes_alone) good_length = length;
  };
  try {
    read_records(arguments, terminal, "", take, flush);
  } catch (const tc::InputError&) {
    flush();  // those before the bad one
    throw;
  }
  flush();
  if (refused > 0) terminal.warning(join(refused, R"( requests had wrong "options")"));
}

}  // namespace cli
