#include <fstream>
#include <nlohmann/json.hpp>

#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/operation_cases.hpp"
#include "topiccomment/models/topic_objective.hpp"

using namespace tc::detail;
using Exact = tc::Cpu<double>;

TEST_CASE("the loss, its gradients and the running statistics match PyTorch", "[network]") {
  const std::string kind = GENERATE("nvtm", "prodlda");
  const auto expected =
      nlohmann::json::parse(std::ifstream(SOURCE_DIR "/tests/models/reference.json")).at(kind);
  const Exact device;
  tc::TopicNetwork network(
      device,
      {kind == "nvtm" ? tc::ModelKind::nvtm : tc::ModelKind::prodlda, 7, 5, 3, {0.5, 1, 3}, 0.25});
  for (const auto& parameter : network.parameters()) {
    if (expected["states"].contains(parameter->name())) continue;
    const Numbers values = expected["weights"].at(parameter->name());
    REQUIRE(values.size() == parameter->value().size());
    device.upload(parameter->value().data, std::span(values));
  }
  tc::SparseMatrix<double> counts(7);
  for (const auto& row : expected["counts"]) {
    std::vector<tc::SparseMatrix<double>::Entry> entries;
    for (std::uint32_t w = 0; w < 7; ++w) {
      if (row[w] > 0) entries.push_back({w, row[w]});
    }
    counts.add_row(entries);
  }

  tc::TopicObjective objective(network, counts, counts, 4);
  objective.load(std::vector<std::size_t>{0, 1, 2, 3});
  tc::Tape tape(device);
  tape.set_step(0, 0);
  tc::DeviceValue<double, Exact> kl_weight(device);
  kl_weight.set(0.375);
  const auto terms = objective.loss(tape);
  tape.backward(add_scaled(tape, terms.reconstruction, terms.kl, kl_weight));

  constexpr double tolerance = 1e-5;  // the noise is drawn in float
  CHECK(relative_error({terms.reconstruction.value[0], terms.kl.value[0]},
                       expected["loss"].get<Numbers>()) < tolerance);
  for (const auto& parameter : network.parameters()) {
    const std::string& name = parameter->name();
    CAPTURE(kind, name);
    if (parameter->learning() != tc::Learning::none) {
      CHECK(relative_error(full_gradient(device, *parameter),
                           expected["gradients"].at(name).get<Numbers>()) < tolerance);
    } else if (expected["states"].contains(name)) {
      CHECK(relative_error(numbers(device, parameter->value()),
                           expected["states"][name].get<Numbers>()) < tolerance);
    }
  }
}

TEST_CASE("a prior needs positive alphas, one or one a topic", "[network]") {
  CHECK_FAILS(tc::ArgumentError, "not 2",
              tc::TopicNetwork(Exact(), {.words = 5, .topics = 3, .alpha = {1, 1}}));
  CHECK_FAILS(tc::ArgumentError, "positive", tc::TopicNetwork(Exact(), {.words = 5, .alpha = {0}}));
}
