#include "measure.hpp"

#include <algorithm>

#include "../../cli/terminal.hpp"
#include "crash_note.hpp"
#include "roof.hpp"
#include "topiccomment/core/names.hpp"
#include "trial.hpp"

namespace bench {
namespace {

constexpr tc::Names<Role, 4> role_names{{{"ours", Role::ours},
                                         {"variant", Role::variant},
                                         {"peer", Role::peer},
                                         {"peer", Role::products}}};

bool is_peer(const Implementation& one) {
  return one.role == Role::peer || one.role == Role::products;
}

Result start_result(const Machine& machine, const Kernel& kernel, const std::string& shape,
                    const Implementation& one) {
  return {kernel.name,
          shape,
          machine.name,
          machine.hardware,
          machine.device->threads.threads(),
          one.name,
          tc::name_of(role_names, one.role),
          "right"};
}

/// Records in `result` how `step` fails, if it does.
void attempt(Result& result, const std::string& shape, const Call& step) {
  const std::string where = shape == result.shape ? "" : join("on ", shape, ": ");
  const CrashNote note(
      cli::printable(join(result.rung, " crashed on ", result.kernel, ' ', shape)) + '\n');
  try {
    step();
  } catch (const Declined& reason) {
    result.status = "declined";
    result.message = where + reason.what();
  } catch (const std::exception& error) {
    // The library may refuse the user's data, which is no fault of a kernel. Ours is sound.
    if (where.empty() && dynamic_cast<const tc::InputError*>(&error) != nullptr) throw;
    result.status = "wrong";
    result.message = where + error.what();
  }
}

Measurement account(Roof& roof, const Cost& cost, const std::string& instructions,
                    const std::vector<double>& seconds) {
  const double median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
  double bytes = cost.writes.bytes;
  for (const Traffic traffic : cost.reads) bytes += traffic.bytes;
  const Floors floors = roof.floors(cost, instructions);
  const auto [floor, bound] = std::max<std::pair<double, std::string>>(
      {{floors.read, "read"}, {floors.write, "write"}, {floors.arithmetic, "arithmetic"}});
  return {median,
          (seconds.back() - seconds.front()) / median,
          bytes,
          2 * cost.products,
          cost.of_bytes ? "int8" : "float",
          floor,
          bound,
          2 * roof.products_per_second(cost.of_bytes, instructions),
          roof.bytes_per_second(Resource::read, 1e15)};
}

/// Each meets the quickest peer that has no wider instructions than its own, or else the narrowest.
void add_ratios(const Machine& machine, const std::vector<Implementation>& chosen,
                Results& results) {
  const auto width = [&](std::size_t i) {
    return std::ranges::find(machine.instruction_sets, chosen[i].instructions) -
           machine.instruction_sets.begin();
  };
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    std::vector<std::tuple<std::ptrdiff_t, double, std::string>> peers;
    for (std::size_t p = 0; p < chosen.size(); ++p) {
      if (is_peer(chosen[p]) && results[p].measured)
        peers.emplace_back(std::max(width(p), width(i)), results[p].measured->seconds,
                           chosen[p].name);
    }
    if (peers.empty() || !results[i].measured || is_peer(chosen[i])) continue;
    const auto [widest, seconds, name] = std::ranges::min(peers);
    results[i].measured->peer = name;
    results[i].measured->ratio = seconds / results[i].measured->seconds;
  }
}

}  // namespace

std::vector<Implementation> choose(const Machine& machine, const Kernel& kernel,
                                   const std::vector<std::string>& names, bool with_peers) {
  const auto is_named = [&](const std::string& name) {
    return std::ranges::count(names, name) > 0;
  };
  std::vector<Implementation> chosen;
  for (const Implementation& one : machine.implementations) {
    const bool is_best = one.role == Role::ours && one.name == machine.instruction_sets.back();
    const bool wanted = is_named(one.name) || (is_best && is_named("best")) ||
                        (is_peer(one) ? with_peers : names.empty());
    if (one.kernel != kernel.id || !wanted) continue;
    require(std::ranges::count(chosen, one.name, &Implementation::name) == 0, kernel.name,
            " has two implementations named ", one.name, "; rename the variant");
    chosen.push_back(one);
  }
  std::ranges::stable_sort(chosen, {}, &Implementation::role);
  return chosen;
}

Results check_awkward(const Machine& machine, const Kernel& kernel,
                      const std::vector<Implementation>& chosen) {
  Results results;
  for (const Implementation& one : chosen)
    results.push_back(
        start_result(machine, kernel, join(kernel.awkward.size(), " awkward shapes"), one));
  std::vector<std::size_t> declined(chosen.size());
  for (const Sizes& sizes : kernel.awkward) {
    Inputs inputs{sizes};
    const std::unique_ptr<Problem> problem = kernel.make(inputs, machine.device->threads);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (results[i].status == "wrong") continue;
      attempt(results[i], describe(kernel, {}, sizes),
              [&] { Trial(machine, *problem).check(chosen[i]); });
      if (results[i].status != "declined" || ++declined[i] == kernel.awkward.size()) continue;
      results[i].status = "right";
      results[i].message = join("it declined ", declined[i], " of the awkward shapes");
    }
  }
  return results;
}

Results measure(const Machine& machine, const Kernel& kernel, const Request& request,
                const std::vector<Implementation>& chosen, Timing timing) {
  const bool is_timed = machine.probes != nullptr;
  Inputs inputs = gather_inputs(kernel, request, is_timed ? kernel.usual : kernel.awkward.back());
  const std::unique_ptr<Problem> problem = kernel.make(inputs, machine.device->threads);
  const std::string shape = describe(kernel, request, inputs.sizes);

  Trial trial(machine, *problem);
  Results results;
  std::vector<Timed> timed;
  std::vector<std::size_t> owners;
  for (const Implementation& one : chosen) {
    Result& result = results.emplace_back(start_result(machine, kernel, shape, one));
    if (one.role == Role::variant) {
      const Result awkward = check_awkward(machine, kernel, {one})[0];
      result.message = awkward.message;
      if (awkward.status == "wrong") result.status = awkward.status;
    } else if (one.role == Role::products) {
      result.status = "unchecked";
      result.message = "only the products, which is less than the kernel does";
    }
    if (result.status == "wrong") continue;
    attempt(result, shape, [&] {
      const std::vector<Call> calls = trial.check(one);
      if (!is_timed) return;
      timed.push_back(trial.timed(one, calls));
      owners.push_back(results.size() - 1);
    });
    // With no result to get wrong, it can only have run out of memory.
    if (one.role == Role::products && result.status == "wrong") result.status = "declined";
  }

  const std::vector<std::vector<double>> seconds = time_side_by_side(timed, timing);
  Roof roof(machine);
  for (std::size_t t = 0; t < timed.size(); ++t) {
    const Implementation& one = chosen[owners[t]];
    results[owners[t]].measured =
        account(roof, problem->cost(one.codes), one.instructions, seconds[t]);
  }
  add_ratios(machine, chosen, results);
  return results;
}

}  // namespace bench
