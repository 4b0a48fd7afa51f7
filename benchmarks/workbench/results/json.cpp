#include <nlohmann/json.hpp>
#include <sstream>

#include "../../../cli/terminal.hpp"
#include "device.hpp"
#include "results/result.hpp"
#include "topiccomment/storage/file.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

/// Calls `field(name, member)` for each, so that writing and reading share one list.
void for_each_field(std::convertible_to<Result> auto& result, const auto& field) {
  field("kernel", result.kernel);
  field("shape", result.shape);
  field("device", result.device);
  field("hardware", result.hardware);
  field("threads", result.threads);
  field("rung", result.rung);
  field("role", result.role);
  field("status", result.status);
  field("message", result.message);
}

void for_each_field(std::convertible_to<Measurement> auto& measured, const auto& field) {
  field("seconds", measured.seconds);
  field("spread", measured.spread);
  field("bytes", measured.bytes);
  field("operations", measured.operations);
  field("arithmetic", measured.arithmetic);
  field("floor_seconds", measured.floor_seconds);
  field("bound", measured.bound);
  field("peak_operations_per_second", measured.peak_operations);
  field("memory_bytes_per_second", measured.memory_bytes_a_second);
}

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string dump(const std::vector<Json>& records, bool lines) {
  std::string text;
  for (const Json& record : records)
    text += (text.empty() ? "" : lines ? "\n" : ",\n ") + cli::printable(dump(record));
  return lines ? text + '\n' : join('[', text, "]\n");
}

Result read_result(const Json& record, const std::string& path) {
  const auto read = [&](const char* name, auto& member) { record.at(name).get_to(member); };
  Result result{};
  for_each_field(result, read);
  if (!record.contains("seconds")) return result;
  Measurement& m = result.measured.emplace(Measurement{});
  for_each_field(m, read);
  for (const double figure : {m.seconds, m.bytes, m.operations, m.floor_seconds, m.peak_operations,
                              m.memory_bytes_a_second}) {
    require<tc::InputError>(figure > 1e-20 && figure < 1e20, path, ": ", figure,
                            " is no time, count or rate of a run");
  }
  return result;
}

}  // namespace

std::string valid_text(const std::string& text) {
  return Json::parse(dump(text)).get<std::string>();
}

std::string as_json(const Results& results, bool lines) {
  std::vector<Json> records;
  for (const Result& result : results) {
    Json& record = records.emplace_back();
    const auto write = [&](const char* name, const auto& member) { record[name] = member; };
    for_each_field(result, write);
    if (!result.measured) continue;
    for_each_field(*result.measured, write);
    write("share", result.measured->share());
    if (result.measured->peer.empty()) continue;
    write("peer", result.measured->peer);
    write("ratio", result.measured->ratio);
  }
  return dump(records, lines);
}

std::string as_json(const Rates& roof, bool lines) {
  std::vector<Json> records;
  for (const Rate& rate : roof.rates) {
    records.push_back({{"device", roof.device},
                       {"hardware", roof.hardware},
                       {"threads", roof.threads},
                       {"resource", rate.resource},
                       {"instructions", rate.instructions},
                       {"working_set", rate.working_set},
                       {"per_second", rate.per_second}});
  }
  return dump(records, lines);
}

std::string as_json(const std::vector<Change>& changes, bool lines) {
  const auto figure = [](double value) { return value > 0 ? Json(value) : Json(); };
  std::vector<Json> records;
  for (const Change& change : changes) {
    records.push_back({{"kernel", change.kernel},
                       {"shape", change.shape},
                       {"device", change.device},
                       {"rung", change.rung},
                       {"before", figure(change.before)},
                       {"after", figure(change.after)},
                       {"speed_up", figure(change.after > 0 ? change.before / change.after : 0)},
                       {"within_spread", change.within_spread},
                       {"note", change.note}});
  }
  return dump(records, lines);
}

Results load_results(const std::string& path) {
  std::istringstream text{std::string(tc::detail::as_text(tc::detail::map_file(path).bytes))};
  Results results;
  try {
    while (!(text >> std::ws).eof()) {
      Json value;
      text >> value;
      if (!value.is_array()) results.push_back(read_result(value, path));
      for (std::size_t i = 0; value.is_array() && i < value.size(); ++i)
        results.push_back(read_result(value[i], path));
    }
  } catch (const Json::exception& error) {
    throw tc::InputError(
        join(path, ": is not a run that --save or --format jsonl wrote: ", error.what()));
  }
  require<tc::InputError>(!results.empty(), path, ": holds no results");
  return results;
}

}  // namespace bench
