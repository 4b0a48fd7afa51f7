#include <fstream>
#include <nlohmann/json.hpp>

#include "support/test.hpp"
#include "topiccomment/autograd.hpp"
#include "topiccomment/eval/selftest/numbers.hpp"

using namespace tc::detail;
using Exact = tc::Cpu<double>;

namespace {

tc::Variable<double> input_from_json(tc::Tape<Exact>& tape, const nlohmann::json& rows) {
  const tc::Variable<double> x = tape.variable({rows.size(), rows[0].size()});
  for (std::size_t i = 0; i < x.value.size(); ++i) x.value[i] = rows[i / x.cols()][i % x.cols()];
  return x;
}

tc::Variable<double> apply_by_name(const std::string& name, tc::Tape<Exact>& tape,
                                   const std::vector<tc::Variable<double>>& x, tc::Ids labels,
                                   tc::Ids mask) {
  if (name == "cross_entropy") return cross_entropy(tape, x[0], labels);
  if (name == "transpose") return transpose(tape, x[0]);
  if (name == "linear_transposed") return linear_transposed(tape, x[0], x[1]);
  if (name == "multiply") return multiply(tape, x[0], x[1]);
  if (name == "masked_fill") return masked_fill(tape, x[0], mask, -7);
  if (name == "masked_fill by column")
    return softmax(tape, masked_fill(tape, x[0], mask.first(x[0].cols()), -HUGE_VAL));
  if (name == "layer_norm") return layer_norm(tape, x[0], x[1], x[2]);
  if (name == "exp") return exp(tape, x[0]);
  REQUIRE(name == "sigmoid");
  return sigmoid(tape, x[0]);
}

}  // namespace

TEST_CASE("single operations match PyTorch in double", "[operations]") {
  const auto reference =
      nlohmann::json::parse(std::ifstream(SOURCE_DIR "/tests/ops/reference.json"));
  const std::vector<std::uint32_t> labels = reference["labels"];
  const std::vector<std::uint32_t> mask = reference["mask"];
  REQUIRE(reference["cases"].size() == 9);
  const Exact device;
  for (const auto& item : reference["cases"].items()) {
    INFO(item.key());
    tc::Tape tape(device);
    std::vector<tc::Variable<double>> inputs;
    for (const auto& rows : item.value()["inputs"]) inputs.push_back(input_from_json(tape, rows));
    const auto y = apply_by_name(item.key(), tape, inputs, labels, mask);
    const auto weighed = multiply(tape, y, input_from_json(tape, item.value()["upstream"]));
    tape.backward(scale(tape, mean(tape, weighed), static_cast<double>(y.value.size())));

    std::vector<Numbers> results{numbers(device, y.value)};
    for (const auto& x : inputs) results.push_back(numbers(device, x.gradient));
    CHECK(relative_error(results, item.value()["results"].get<std::vector<Numbers>>()) < 1e-13);
  }
}
