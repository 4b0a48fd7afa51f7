// Learns a weight by gradient descent, and searches with it.

#include <array>
#include <iostream>
#include <topiccomment/cpu/cpu.hpp>
#include <topiccomment/ops/add.hpp>
#include <topiccomment/ops/l2_penalty.hpp>
#include <topiccomment/optim/adam.hpp>
#include <topiccomment/search/vector_index.hpp>

namespace tc = topiccomment;

int main() {
  const std::array<float, 4> pool{1, 0, 0, 1};
  const tc::Cpu cpu;
  tc::Parameters parameters(cpu);
  const auto query = parameters.add("query", {1, 2}).variable();
  tc::Tape tape(cpu);
  tape.backward(tc::l2_penalty(tape, tc::add(tape, query, tape.input({&pool[2], 1, 2}), -1)));
  tc::Adam(parameters).step(0.1);
  const tc::VectorIndex index(cpu, {pool.data(), 2, 2});
  std::cout << "best row " << index.search(query.value)[0][0].row << '\n';
}
